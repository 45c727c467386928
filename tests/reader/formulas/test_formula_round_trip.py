"""Reading a printed term gives the same term, so that an exported proof checks again."""

import random
from fractions import Fraction

import pytest

from derive import terms as t
from derive.reader.formulas import read_formula
from derive.terms import OMEGA, Num, Sym, lam
from derive.terms.latex import to_latex

UNARY = [t.Neg, t.Exp, t.Log, t.Abs, t.Floor, t.Ceil, t.Sin, t.Cos, t.Tan, t.Arcsin, t.Arctan]
UNARY += [t.Sinh, t.Cosh, t.Tanh, t.Erfc, t.NormalCdf, t.Gamma, t.Factorial, t.sqrt]
BINARY = [t.Add, t.Sub, t.Mul, t.Mul, t.Mul, t.Div, t.Pow, t.Min, t.Max, t.Binomial, t.LogBase]


class Terms:
    """Random terms over the names of a table."""

    def __init__(self, table, seed):
        self.chance = random.Random(seed)
        self.symbol = lambda key: table.get(key).symbol
        self.leaves = [self.symbol(key) for key in ("a", "b", "x", "t", "n", r"\mu", r"\lambda")]
        self.leaves += [t.ZERO, t.ONE, t.TWO, Num(-3), t.HALF, Num(Fraction(-2, 3)), t.PI]
        self.leaves += [Num(Fraction(1, 20), "0.050"), Num(Fraction(1, 1000), "1e-3")]
        self.bound = []

    def under(self, name, build):
        variable = Sym(name, serial=len(self.bound) + 1)
        self.bound.append(variable)
        function = lam(variable, build(variable))
        self.bound.pop()
        return function

    def number(self, depth, random_too=False):
        pick = self.chance.choice
        if depth <= 0:
            variables = [self.symbol(key)(OMEGA) for key in "XY"] * 4 * random_too
            return pick(self.leaves + self.bound * 4 + variables)

        def part():
            return self.number(depth - self.chance.randint(1, 2), random_too)

        def function(name):
            return self.under(name, lambda variable: pick([t.Add, t.Mul])(part(), variable))

        def variable():
            return lam(OMEGA, self.symbol("Z")(OMEGA) * self.number(depth - 1, True))

        def event():
            return lam(OMEGA, self.event(depth - 1))

        def condition():
            return part() < part()

        n, positive = self.symbol("n"), self.under("u", lambda u: u > 0)
        common = [lambda: pick(UNARY)(part())] * 4 + [lambda: pick(BINARY)(part(), part())] * 12
        rare = [
            lambda: self.symbol("f")(part()),
            lambda: self.symbol("a_")(pick([t.ONE, n, n + 1])),
            lambda: pick([t.Sum, t.Product, t.Maximum, t.Minimum])(t.ONE, n, function("i")),
            lambda: t.Series(t.ZERO, function("j")),
            lambda: pick([t.Sup, t.Inf, t.MaxOver, t.MinOver])(positive, function("u")),
            lambda: t.Integral(part(), pick([t.INFINITY, n]), function("u")),
            lambda: t.Limit(
                pick([t.UPWARD, t.DOWNWARD, t.Near(n), t.Above(t.ZERO)]), function("u")
            ),
            lambda: t.Limit(t.ALONG_INTEGERS, function("k")),
            lambda: t.Derivative(function("u"), part()),
            lambda: t.Ite(condition(), part(), part()),
            lambda: t.Indicator(condition()),
            lambda: pick([t.Expect, t.Variance])(variable()),
            lambda: t.Covariance(variable(), variable()),
            lambda: t.Prob(event()),
            lambda: t.CondProb(event(), event()),
        ]
        return pick(common + rare)()

    def event(self, depth):
        pick = self.chance.choice

        def comparison():
            left = self.symbol("Z")(OMEGA) + self.number(depth - 1, True)
            kind = pick([t.Le, t.Lt, t.Eq])
            return kind(left, self.number(depth - 1), kind is not t.Eq and pick([True, False]))

        def indexed(index):
            guard, body = t.InRange(index, t.ONE, self.symbol("n")), self.event(depth - 1)
            return guard & (self.symbol("A_")(index, OMEGA) | body)

        simple = [comparison, comparison, lambda: self.symbol(pick("AB"))(OMEGA)]
        compound = [
            lambda: pick([t.And, t.Or])(self.event(depth - 1), self.event(depth - 1)),
            lambda: ~self.event(depth - 1),
            lambda: t.Exists(self.under("i", indexed)),
        ]
        return pick(simple + compound * (depth > 0))()


def as_read(term):
    """The reader takes a leading minus out of a product, and makes one number of −2 and of ⅓."""
    term = term.rebuild([as_read(arg) for arg in term.args]) if term.args else term
    match term:
        case t.Mul(t.Neg(left), right):
            return as_read(t.Neg(left * right))
        case t.Neg(t.Mul(left, right)) if not isinstance(negative := as_read(-left), t.Neg):
            return negative * right
        case t.Neg(Num(value)) if value > 0:
            return Num(-value)
        case t.Div(Num(top, None), Num(bottom, None)) if bottom > 1 and top:
            lowest = Fraction(top, bottom)
            return Num(lowest) if (lowest.numerator, lowest.denominator) == (top, bottom) else term
    return term


@pytest.mark.parametrize("seed", range(4))
def test_printed_terms_are_read_back(table, seed):
    terms = Terms(table, seed)
    for _ in range(200):
        term = terms.number(terms.chance.randint(1, 4))
        latex = to_latex(term)
        assert as_read(read_formula(latex, table)) == as_read(term), latex


@pytest.mark.parametrize(
    "latex",
    [
        r"0 \le X \le 1",
        r"A \subseteq B",
        r"\{X > 1\} \subseteq \{X > 0\} \cup A",
        r"A \cap B = \emptyset",
        r"P(\Omega) = 1 + P(\emptyset)",
        r"x > 0 \implies (a < b \lor a \ne x)",
        r"\forall i \le n : X_i \in [0, 1]",
        r"\forall t > 0 : \exists k \in \mathbb{N} : 1/k < t",
        r"\forall h \in \mathcal{H} : \hat{R}(\hat{h}) \le R(h) + h",
        r"P(G_n \text{ i.o.}) = 0",
        r"E[X \mid Y, Z] = E[X \mid A]",
        r"E[X^2] < \infty",
        r"\sum_n P(G_n) < \infty",
        r"\int_0^1 f(x) dx < \infty",
        r"X \sim \mathrm{Bin}(n, p) \land Y \sim U\{1, \dots, n\} \land Z \sim \mathrm{Rad}",
        r"X \overset{d}{=} Y",
        r"W_n \xrightarrow{d} N(0, 1)",
        r"W_n \xrightarrow{d} X",
        r"W_n \xrightarrow{L^2} X",
        r"W_n \xrightarrow{a.s.} X",
        r"\|v\|_2 + E_\theta[X] \le f^{-1}(x)",
    ],
)
def test_printed_statements_are_read_back(table, latex):
    formula = read_formula(latex, table)
    assert read_formula(to_latex(formula), table) == formula
