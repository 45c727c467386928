"""Terms as Unicode text, for the terminal."""

import re
from collections.abc import Sequence

from derive import terms as t
from derive.terms.core import Term
from derive.terms.names import script, unicode_name
from derive.terms.notation import (
    Construct,
    Form,
    Level,
    Notation,
    connective,
    factor,
    operator,
    relation,
)
from derive.terms.printing import show

FORMS: dict[Construct, Form] = {
    "brackets": Form("(#1)"),
    "call": Form("#1(#2)"),
    "bare call": Form("#1 #2", Level.OPEN),
    "named": factor("#1(#2)"),
    "opaque": Form("⟦#1⟧"),
    "subscript": Form("#1_{#2}"),
    t.Lam: Form("(#2 ↦ #1)"),
    t.Add: Form("#1 + #2", Level.SUM, (Level.SUM, Level.OPEN)),
    t.Sub: Form("#1 − #2", Level.SUM, (Level.SUM, Level.OPEN)),
    t.Neg: Form("−#1", Level.NEGATIVE, (Level.OPEN,)),
    t.Mul: Form("#1·#2", Level.PRODUCT, (Level.PRODUCT,)),
    "juxtaposed": Form("#1#2", Level.PRODUCT, (Level.PRODUCT,)),
    t.Div: Form("#1/#2", Level.QUOTIENT, (Level.PRODUCT, Level.FACTOR)),
    t.Pow: factor("#1^{#2}", Level.ATOM),
    "square root": factor("√#1", Level.ATOM),
    t.Exp: factor("exp(#1)"),
    t.LogBase: Form("log_{#1}"),
    t.Abs: Form("|#1|"),
    t.Min: factor("min(#1)"),
    t.Max: factor("max(#1)"),
    t.Floor: Form("⌊#1⌋"),
    t.Ceil: Form("⌈#1⌉"),
    t.Erfc: factor("erfc(#1)"),
    t.NormalCdf: Form("Φ(#1)"),
    t.Gamma: Form("Γ(#1)"),
    t.Factorial: factor("#1!", Level.ATOM),
    t.Binomial: Form("C(#1, #2)"),
    t.Ite: Form("(#2 if #1, else #3)"),
    t.Indicator: factor("1{#1}"),
    t.Pi: Form("π"),
    t.Infinity: Form("∞"),
    t.MinusInfinity: Form("−∞", Level.NEGATIVE),
    "below": Form("_{#1}"),
    "limits": Form("_{#1=#2}^{#3}"),
    "from to": relation("#2 ≤ #1 ≤ #3"),
    t.Sum: operator("Σ#2 #1"),
    t.Product: operator("Π#2 #1"),
    t.Maximum: operator("max#2 #1"),
    t.Minimum: operator("min#2 #1"),
    t.Sup: operator("sup_{#2} #1"),
    t.Inf: operator("inf_{#2} #1"),
    t.MaxOver: operator("max_{#2} #1"),
    t.MinOver: operator("min_{#2} #1"),
    t.Integral: operator("∫_{#3}^{#4} #1 d#2"),
    t.Limit: operator("lim_{#2 → #3} #1"),
    t.Derivative: Form("d/d#2 #1", Level.OPEN, (Level.FACTOR,)),
    "at": factor("(#1 at #2 = #3)"),
    t.AlongIntegers: Form("∞"),
    t.Upward: Form("+∞"),
    t.Downward: Form("−∞"),
    t.Near: Form("#1"),
    t.Above: factor("#1⁺", Level.ATOM),
    t.Below: factor("#1⁻", Level.ATOM),
    t.Eq: relation("#1 = #2"),
    t.Le: relation("#1 ≤ #2"),
    t.Lt: relation("#1 < #2"),
    "≥": relation("#1 ≥ #2"),
    ">": relation("#1 > #2"),
    "≠": relation("#1 ≠ #2"),
    t.Approx: relation("#1 ≈ #2"),
    "member": relation("#1 ∈ #2"),
    "range": Form("{#1, …, #2}"),
    "endless range": Form("{#1, #2, …}"),
    t.IsInt: relation("#1 ∈ ℤ"),
    t.Between: relation("#1 ∈ (#2, #3)"),
    t.Truth: Form("true"),
    t.Falsity: Form("false"),
    t.Not: Form("¬#1", Level.RELATION, (Level.ATOM,)),
    t.And: connective("#1 and #2"),
    t.Or: connective("#1 or #2"),
    t.Implies: connective("#1 ⇒ #2", Level.IMPLICATION),
    t.Iff: connective("#1 ⇔ #2", Level.IMPLICATION),
    t.Forall: Form("∀#1: #2", Level.CLAUSE),
    t.Exists: Form("∃#1: #2", Level.CLAUSE),
    t.Valid: Form("[#1]"),
    "∩": Form("#1 ∩ #2", Level.SUM, (Level.FACTOR, Level.OPEN)),
    "∪": Form("#1 ∪ #2", Level.SUM, (Level.FACTOR, Level.OPEN)),
    "⋂": operator("⋂#2 #1"),
    "⋃": operator("⋃#2 #1"),
    "complement": factor("#1ᶜ", Level.ATOM),
    "⊆": relation("#1 ⊆ #2"),
    "sure": Form("Ω"),
    "impossible": Form("∅"),
    "empty": relation("#1 = ∅"),
    t.Summable: relation("#1 converges"),
    t.HasIntegral: relation("#1 converges"),
    t.Eventually: Form("#1 eventually as #2 → #3", Level.CLAUSE, (Level.RELATION,)),
    t.ContinuousOn: relation("#1 is continuous in #2 ∈ [#3, #4]"),
    t.Convex: relation("#1 is convex"),
    t.NonDecreasing: relation("#1 is non-decreasing"),
    t.Increasing: relation("#1 is increasing"),
    t.Expect: factor("E[#1]"),
    t.Prob: factor("P(#1)"),
    t.CondProb: factor("P(#1 | #2)"),
    t.CondExpect: factor("E[#1 | #2]"),
    t.Variance: factor("Var(#1)"),
    t.Covariance: factor("Cov(#1, #2)"),
    t.Pair: Form("(#1, #2)"),
    t.First: factor("first(#1)"),
    t.Second: factor("second(#1)"),
    t.AlmostSurely: Form("#1 a.s.", Level.RELATION, (Level.RELATION,)),
    t.Integrable: relation("E|#1| < ∞"),
    t.Independent: relation("#1 and #2 are independent"),
    t.IndependentFamily: relation("(#1)_{#2=#3}^{#4} are independent"),
    t.SameLaw: relation("#1 has the law of #2"),
    t.SubGaussian: relation("#1 is sub-Gaussian with variance proxy #2"),
    t.HasLaw: relation("#1 ~ #2"),
    t.BernoulliLaw: Form("Bernoulli(#1)"),
    t.RademacherLaw: Form("Rademacher"),
    t.BinomialLaw: Form("Binomial(#1, #2)"),
    t.GeometricLaw: Form("Geometric(#1)"),
    t.PoissonLaw: Form("Poisson(#1)"),
    t.DiscreteUniformLaw: Form("Uniform{#1, …, #2}"),
    t.UniformLaw: Form("Uniform(#1, #2)"),
    t.ExponentialLaw: Form("Exponential(#1)"),
    t.NormalLaw: Form("N(#1, #2)"),
    t.DensityLaw: Form("the law with density #1"),
    "law with cdf": Form("the law with distribution function #1"),
    t.ConvergesAlmostSurely: relation("#1 → #2 almost surely"),
    t.ConvergesInProbability: relation("#1 → #2 in probability"),
    t.ConvergesInMean: relation("#1 → #2 in L^{#3}"),
    t.ConvergesInDistribution: relation("#1 → #2 in distribution"),
}
FUNCTIONS: dict[type[Term], str] = {
    t.Log: "ln",
    t.Sin: "sin",
    t.Cos: "cos",
    t.Tan: "tan",
    t.Arcsin: "arcsin",
    t.Arccos: "arccos",
    t.Arctan: "arctan",
    t.Sinh: "sinh",
    t.Cosh: "cosh",
    t.Tanh: "tanh",
}

_LONGEST_EXPONENT = 3


class _Text(Notation):
    forms = FORMS
    functions = FUNCTIONS

    def spell(self, latex: str) -> str:
        return unicode_name(latex)

    def fill(self, template: str, parts: Sequence[str]) -> str:
        def filled(found: re.Match[str]) -> str:
            if found[1]:
                return script(found[1], self.fill(found[2], parts))
            return parts[int(found[3]) - 1]

        if template == FORMS["bare call"].template and parts[1].startswith("|"):
            return "".join(parts)  # ln|H|
        return re.sub(r"([_^])\{([^}]*)\}|#(\d)", filled, template)

    def juxtaposes(self, left: Term, right: Term, right_text: str) -> bool:
        base = right.left if isinstance(right, t.Pow) else right
        whole = isinstance(left, t.Num) and left.value.denominator == 1
        return whole and isinstance(base, t.Sym | t.Pi) and right_text[0].isalpha()

    def raises_e_to(self, exponent: str) -> bool:
        return len(exponent) <= _LONGEST_EXPONENT and not script("^", exponent).startswith("^(")


def to_text(term: Term) -> str:
    """The term on one line: P(S ≥ u) + P(S ≤ −u) = 2·P(S ≥ u)."""
    return show(term, _Text())
