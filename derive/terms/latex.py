"""Terms as LaTeX that compiles with amsmath and amssymb."""

import re
from collections.abc import Sequence

from derive import terms as t
from derive.terms.core import Term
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

# \left and \right are kept only around what is tall.
FORMS: dict[Construct, Form] = {
    "brackets": Form(r"\left(#1\right)"),
    "call": Form(r"#1\left(#2\right)"),
    "bare call": Form("#1 #2", Level.OPEN),
    "named": factor(r"\operatorname{#1}\left(#2\right)"),
    "opaque": Form("{#1}", Level.OPEN),
    "subscript": Form("#1_{#2}"),
    t.Lam: Form(r"\left(#2 \mapsto #1\right)"),
    t.Add: Form("#1 + #2", Level.SUM, (Level.SUM, Level.OPEN)),
    t.Sub: Form("#1 - #2", Level.SUM, (Level.SUM, Level.OPEN)),
    t.Neg: Form("-#1", Level.NEGATIVE, (Level.OPEN,)),
    t.Mul: Form(r"#1 \cdot #2", Level.PRODUCT, (Level.PRODUCT,)),
    "juxtaposed": Form("#1 #2", Level.PRODUCT, (Level.PRODUCT,)),
    t.Div: factor(r"\frac{#1}{#2}"),
    t.Pow: factor("#1^{#2}", Level.ATOM),
    "square root": factor(r"\sqrt{#1}"),
    t.Exp: factor(r"\exp\left(#1\right)"),
    t.LogBase: Form(r"\log_{#1}"),
    t.Abs: Form(r"\left|#1\right|"),
    t.Min: factor(r"\min\left(#1\right)"),
    t.Max: factor(r"\max\left(#1\right)"),
    t.Floor: Form(r"\left\lfloor #1 \right\rfloor"),
    t.Ceil: Form(r"\left\lceil #1 \right\rceil"),
    t.Erfc: factor(r"\operatorname{erfc}\left(#1\right)"),
    t.NormalCdf: Form(r"\Phi\left(#1\right)"),
    t.Gamma: Form(r"\Gamma\left(#1\right)"),
    t.Factorial: factor("#1!", Level.ATOM),
    t.Binomial: Form(r"\binom{#1}{#2}"),
    t.Ite: Form(
        r"\begin{cases} #2 & \text{if } #1 \\ #3 & \text{otherwise} \end{cases}", Level.OPEN
    ),
    t.Indicator: factor(r"\mathbf{1}\left\{#1\right\}"),
    t.Pi: Form(r"\pi"),
    t.Infinity: Form(r"\infty"),
    t.MinusInfinity: Form(r"-\infty", Level.NEGATIVE),
    "below": Form("_{#1}"),
    "limits": Form("_{#1=#2}^{#3}"),
    "from to": relation(r"#2 \le #1 \le #3"),
    t.Sum: operator(r"\sum#2 #1"),
    t.Product: operator(r"\prod#2 #1"),
    t.Maximum: operator(r"\max#2 #1"),
    t.Minimum: operator(r"\min#2 #1"),
    t.Sup: operator(r"\sup_{#2} #1"),
    t.Inf: operator(r"\inf_{#2} #1"),
    t.MaxOver: operator(r"\max_{#2} #1"),
    t.MinOver: operator(r"\min_{#2} #1"),
    t.Integral: operator(r"\int_{#3}^{#4} #1 \, d#2"),
    t.Limit: operator(r"\lim_{#2 \to #3} #1"),
    t.Derivative: Form(r"\frac{d}{d#2} #1", Level.OPEN, (Level.FACTOR,)),
    "at": factor(r"\left.#1\right|_{#2=#3}"),
    t.AlongIntegers: Form(r"\infty"),
    t.Upward: Form(r"+\infty"),
    t.Downward: Form(r"-\infty"),
    t.Near: Form("#1"),
    t.Above: factor("#1^+", Level.ATOM),
    t.Below: factor("#1^-", Level.ATOM),
    t.Eq: relation("#1 = #2"),
    t.Le: relation(r"#1 \le #2"),
    t.Lt: relation("#1 < #2"),
    "≥": relation(r"#1 \ge #2"),
    ">": relation("#1 > #2"),
    "≠": relation(r"#1 \ne #2"),
    t.Approx: relation(r"#1 \approx #2"),
    "member": relation(r"#1 \in #2"),
    "range": Form(r"\left\{#1, \dots, #2\right\}"),
    "endless range": Form(r"\left\{#1, #2, \dots\right\}"),
    t.IsInt: relation(r"#1 \in \mathbb{Z}"),
    t.Between: relation(r"#1 \in \left(#2, #3\right)"),
    t.Truth: Form(r"\top"),
    t.Falsity: Form(r"\bot"),
    t.Not: Form(r"\neg #1", Level.RELATION, (Level.ATOM,)),
    t.And: connective(r"#1 \text{ and } #2"),
    t.Or: connective(r"#1 \text{ or } #2"),
    t.Implies: connective(r"#1 \implies #2", Level.IMPLICATION),
    t.Iff: connective(r"#1 \iff #2", Level.IMPLICATION),
    t.Forall: Form(r"\forall #1 : #2", Level.CLAUSE),
    t.Exists: Form(r"\exists #1 : #2", Level.CLAUSE),
    t.Valid: Form(r"\text{[#1]}"),
    "∩": Form(r"#1 \cap #2", Level.SUM, (Level.FACTOR, Level.OPEN)),
    "∪": Form(r"#1 \cup #2", Level.SUM, (Level.FACTOR, Level.OPEN)),
    "⋂": operator(r"\bigcap#2 #1"),
    "⋃": operator(r"\bigcup#2 #1"),
    "complement": factor("#1^c", Level.ATOM),
    "⊆": relation(r"#1 \subseteq #2"),
    "sure": Form(r"\Omega"),
    "impossible": Form(r"\emptyset"),
    "empty": relation(r"#1 = \emptyset"),
    t.Summable: relation(r"#1 \text{ converges}"),
    t.HasIntegral: relation(r"#1 \text{ converges}"),
    t.Eventually: Form(r"#1 \text{ eventually as } #2 \to #3", Level.CLAUSE, (Level.RELATION,)),
    t.ContinuousOn: relation(r"#1 \text{ is continuous in } #2 \in \left[#3, #4\right]"),
    t.Convex: relation(r"#1 \text{ is convex}"),
    t.NonDecreasing: relation(r"#1 \text{ is non-decreasing}"),
    t.Increasing: relation(r"#1 \text{ is increasing}"),
    t.Expect: factor(r"\mathbb{E}\left[#1\right]"),
    t.Prob: factor(r"\mathbb{P}\left(#1\right)"),
    t.CondProb: factor(r"\mathbb{P}\left(#1 \mid #2\right)"),
    t.CondExpect: factor(r"\mathbb{E}\left[#1 \mid #2\right]"),
    t.Variance: factor(r"\operatorname{Var}\left(#1\right)"),
    t.Covariance: factor(r"\operatorname{Cov}\left(#1, #2\right)"),
    t.Pair: Form(r"\left(#1, #2\right)"),
    t.First: factor(r"\operatorname{first}\left(#1\right)"),
    t.Second: factor(r"\operatorname{second}\left(#1\right)"),
    t.AlmostSurely: Form(r"#1 \text{ a.s.}", Level.RELATION, (Level.RELATION,)),
    t.Integrable: relation(r"\mathbb{E}\left[\left|#1\right|\right] < \infty"),
    t.Independent: relation(r"#1 \text{ and } #2 \text{ are independent}"),
    t.IndependentFamily: relation(r"\left(#1\right)_{#2=#3}^{#4} \text{ are independent}"),
    t.SameLaw: relation(r"#1 \overset{d}{=} #2"),
    t.SubGaussian: relation(r"#1 \text{ is sub-Gaussian with variance proxy } #2"),
    t.HasLaw: relation(r"#1 \sim #2"),
    t.BernoulliLaw: Form(r"\operatorname{Bernoulli}\left(#1\right)"),
    t.RademacherLaw: Form(r"\operatorname{Rademacher}"),
    t.BinomialLaw: Form(r"\operatorname{Binomial}\left(#1, #2\right)"),
    t.GeometricLaw: Form(r"\operatorname{Geometric}\left(#1\right)"),
    t.PoissonLaw: Form(r"\operatorname{Poisson}\left(#1\right)"),
    t.DiscreteUniformLaw: Form(r"\operatorname{Uniform}\left\{#1, \dots, #2\right\}"),
    t.UniformLaw: Form(r"\operatorname{Uniform}\left(#1, #2\right)"),
    t.ExponentialLaw: Form(r"\operatorname{Exponential}\left(#1\right)"),
    t.NormalLaw: Form(r"\mathcal{N}\left(#1, #2\right)"),
    t.DensityLaw: Form(r"\text{the law with density } #1"),
    "law with cdf": Form(r"\text{the law with distribution function } #1"),
    t.ConvergesAlmostSurely: relation(r"#1 \xrightarrow{\text{a.s.}} #2"),
    t.ConvergesInProbability: relation(r"#1 \xrightarrow{P} #2"),
    t.ConvergesInMean: relation(r"#1 \xrightarrow{L^{#3}} #2"),
    t.ConvergesInDistribution: relation(r"#1 \xrightarrow{d} #2"),
}
FUNCTIONS: dict[type[Term], str] = {
    t.Log: r"\ln",
    t.Sin: r"\sin",
    t.Cos: r"\cos",
    t.Tan: r"\tan",
    t.Arcsin: r"\arcsin",
    t.Arccos: r"\arccos",
    t.Arctan: r"\arctan",
    t.Sinh: r"\sinh",
    t.Cosh: r"\cosh",
    t.Tanh: r"\tanh",
}

_TALL = re.compile(r"\\(frac|binom|sum|prod|int|bigcup|bigcap|begin|left)(?![a-z])")
# Letters that a reader takes for a number even before a bracket: λ(b − a).
_SCALAR = re.compile(r"[abckmnpqstxyz]|\\(lambda|alpha|beta|delta|(var)?epsilon|theta)")
_LONGEST_EXPONENT = 40


class _Latex(Notation):
    forms = FORMS
    functions = FUNCTIONS

    def spell(self, latex: str) -> str:
        return latex

    def fill(self, template: str, parts: Sequence[str]) -> str:
        nested_bars = "|" in template and any("|" in part for part in parts)
        if not (nested_bars or any(map(_TALL.search, parts))):
            template = re.sub(r"\\(left|right)", "", template)
        if len(parts) > 1 and len(parts[1]) == 1:
            template = re.sub(r"^#1([_^])\{#2\}", r"#1\1#2", template)
        return re.sub(r"#(\d)", lambda slot: parts[int(slot[1]) - 1], template)

    def juxtaposes(self, left: Term, right: Term, right_text: str) -> bool:
        if re.match(r"[\d.]", right_text):
            return False
        if right_text.startswith(r"\frac"):
            return not isinstance(left, t.Num | t.Div)  # 2½ is a mixed number
        if isinstance(left, t.Sym) and left.name in ("d", "E", "P", "D"):
            return False  # these would be read as operators
        if right_text.startswith(("(", r"\left(")) and isinstance(left, t.Sym | t.App):
            return isinstance(left, t.Sym) and bool(_SCALAR.fullmatch(left.name))
        return True

    def raises_e_to(self, exponent: str) -> bool:
        return len(exponent) <= _LONGEST_EXPONENT and not _TALL.search(exponent)


def to_latex(term: Term) -> str:
    """The term as it would be typeset, for use in math mode."""
    return show(term, _Latex())
