"""The laws of limits, series and integrals that are not derived from their definitions.

The integral is the gauge integral of a measurable function. It is Lebesgue's wherever that exists,
includes the improper integrals, and integrates every derivative.
"""

from derive.kernel.axioms._axiom import axiom
from derive.kernel.schematic import F, G, P, Q, a, approach, b, c, f, g, m, n, p, q, x, y
from derive.terms import (
    ALONG_INTEGERS,
    DOWNWARD,
    END,
    FALSE,
    INFINITY,
    MINUS_INFINITY,
    REAL,
    UPWARD,
    ZERO,
    Above,
    Abs,
    Below,
    Between,
    ContinuousOn,
    Eventually,
    HasDerivative,
    HasIntegral,
    InRange,
    Integral,
    Lam,
    Near,
    Summable,
    Sym,
    Tends,
    Term,
    arrow,
    eq,
    exists,
    forall,
    lam,
    ne,
)

low, high, start, stop = (Sym(name, END) for name in ("low", "high", "start", "stop"))
slope, inverse = (Sym(name, arrow(REAL, REAL)) for name in ("slope", "inverse"))


def has_integral(first: Term, last: Term, function: Lam, value: Term) -> Term:
    return HasIntegral(first, last, function) & eq(Integral(first, last, function), value)


def _inside(first: Term, last: Term, body: Term) -> Term:
    return forall(x, Between(x, first, last) >> body)


def _ordered(first: Term, last: Term) -> Term:
    """first ≤ last, for ends that may be infinite."""
    return forall(x, ~Between(x, last, first))


def _fundamental(first: Term, last: Term) -> tuple[Term, ...]:
    return (
        *([_ordered(first, last), ne(first, last)] if first.sort == last.sort == REAL else []),
        _inside(first, last, HasDerivative(G, x, f(x))),
        Tends(Above(first) if first.sort == REAL else DOWNWARD, G, m),
        Tends(Below(last) if last.sort == REAL else UPWARD, G, n),
        has_integral(first, last, F, n - m),
    )


# Each approach is a proper filter.
EVENTUALLY_ALWAYS = axiom(forall(x, p(x)), Eventually(approach, P))
EVENTUALLY_CONSEQUENCE = axiom(
    Eventually(approach, lam(x, p(x) >> q(x))), Eventually(approach, P), Eventually(approach, Q)
)
EVENTUALLY_PROPER = axiom(~Eventually(approach, lam(x, FALSE)))

TENDS_PRODUCT = axiom(
    Tends(approach, F, a), Tends(approach, G, b), Tends(approach, lam(x, f(x) * g(x)), a * b)
)
TENDS_CONTINUOUS = axiom(
    ContinuousOn(a, b, G),
    Tends(approach, F, c),
    Eventually(approach, lam(x, (a <= f(x)) & (f(x) <= b))),
    Tends(approach, lam(x, g(f(x))), g(c)),
)
L_HOPITAL = axiom(
    InRange(n, ZERO, INFINITY),
    Eventually(Near(a), lam(x, HasDerivative(F, x, g(x)))),
    Tends(Near(a), F, ZERO),
    Tends(Near(a), lam(x, g(x) / (x - a) ** n), c),
    Tends(Near(a), lam(x, f(x) / (x - a) ** (n + 1)), c / (n + 1)),
)
EXTREME_VALUE = axiom(
    ContinuousOn(a, b, F),
    a <= b,
    exists(y, (a <= y) & (y <= b) & forall(x, ((a <= x) & (x <= b)) >> (f(x) <= f(y)))),
)
SERIES_COMPARISON = axiom(
    Eventually(ALONG_INTEGERS, lam(x, Abs(f(x)) <= g(x))), Summable(m, G), Summable(m, F)
)

FUNDAMENTAL_THEOREM = axiom(*_fundamental(a, b))
FUNDAMENTAL_THEOREM_UPWARD = axiom(*_fundamental(a, INFINITY))
FUNDAMENTAL_THEOREM_DOWNWARD = axiom(*_fundamental(MINUS_INFINITY, b))

_OF_F, _OF_G = Integral(low, high, F), Integral(low, high, G)
INTEGRAL_EMPTY = axiom(eq(a, b), has_integral(a, b, F, ZERO))
INTEGRAL_REVERSED = axiom(HasIntegral(low, high, F), has_integral(high, low, F, -_OF_F))
INTEGRAL_LINEAR = axiom(
    HasIntegral(low, high, F),
    HasIntegral(low, high, G),
    has_integral(low, high, lam(x, a * f(x) + b * g(x)), a * _OF_F + b * _OF_G),
)
INTEGRAL_JOINED = axiom(
    HasIntegral(low, c, F),
    HasIntegral(c, high, F),
    has_integral(low, high, F, Integral(low, c, F) + Integral(c, high, F)),
)
INTEGRAL_RESTRICTED = axiom(
    HasIntegral(low, high, F),
    _ordered(start, stop),
    _inside(start, stop, Between(x, low, high)),
    HasIntegral(start, stop, F),
)
INTEGRAL_CONGRUENT = axiom(
    forall(x, (Between(x, low, high) | Between(x, high, low)) >> eq(f(x), g(x))),
    HasIntegral(low, high, G),
    has_integral(low, high, F, _OF_G),
)
INTEGRAL_MONOTONE = axiom(
    _inside(low, high, f(x) <= g(x)),
    _ordered(low, high),
    HasIntegral(low, high, F),
    HasIntegral(low, high, G),
    _OF_F <= _OF_G,
)
INTEGRAL_DOMINATED = axiom(
    _inside(low, high, Abs(f(x)) <= g(x)),
    _ordered(low, high),
    HasIntegral(low, high, G),
    HasIntegral(low, high, F),
)
INTEGRAL_CONTINUOUS = axiom(ContinuousOn(a, b, F), a <= b, HasIntegral(a, b, F))
# A derivative that is never 0 keeps its sign, so g maps one interval monotonely onto the other.
INTEGRAL_SUBSTITUTION = axiom(
    _inside(low, high, HasDerivative(G, x, slope(x))),
    _inside(low, high, ne(slope(x), 0) & Between(g(x), start, stop)),
    forall(y, Between(y, start, stop) >> (Between(inverse(y), low, high) & eq(g(inverse(y)), y))),
    _ordered(low, high),
    _ordered(start, stop),
    HasIntegral(start, stop, F),
    has_integral(low, high, lam(x, f(g(x)) * Abs(slope(x))), Integral(start, stop, F)),
)
