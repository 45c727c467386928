"""Standard sums, series, integrals and estimates, each with its side conditions.

The factor C(k, j) in a sum is 1 at j = 0. With j = 1, 2, … it gives the factorial moments.
"""

from derive.kernel.axioms._axiom import axiom
from derive.kernel.axioms.limits import has_integral
from derive.kernel.schematic import a, b, c, j, k, m, n, x
from derive.terms import (
    HALF,
    INFINITY,
    ONE,
    PI,
    UPWARD,
    ZERO,
    Abs,
    Arctan,
    Binomial,
    Cosh,
    Erfc,
    Exp,
    Factorial,
    Gamma,
    Iff,
    InRange,
    Log,
    Series,
    Sum,
    Summable,
    Tends,
    Term,
    eq,
    lam,
    sqrt,
)


def _natural(number: Term) -> Term:
    return InRange(number, ZERO, INFINITY)


def _has_sum(low: Term, body: Term, value: Term) -> Term:
    return Summable(low, lam(k, body)) & eq(Series(low, lam(k, body)), value)


BINOMIAL_THEOREM = axiom(
    _natural(n),
    _natural(j),
    eq(
        Sum(ZERO, n, lam(k, Binomial(k, j) * (Binomial(n, k) * a**k * b ** (n - k)))),
        Binomial(n, j) * a**j * (a + b) ** (n - j),
    ),
)
VANDERMONDE = axiom(
    _natural(m),
    _natural(n),
    _natural(j),
    eq(Sum(ZERO, j, lam(k, Binomial(m, k) * Binomial(n, j - k))), Binomial(m + n, j)),
)

GEOMETRIC_SERIES = axiom(
    _natural(j), Abs(x) < 1, _has_sum(ZERO, Binomial(k, j) * x**k, x**j / (1 - x) ** (j + 1))
)
EXPONENTIAL_SERIES = axiom(
    _natural(j),
    _has_sum(ZERO, Binomial(k, j) * (x**k / Factorial(k)), x**j * Exp(x) / Factorial(j)),
)
COSH_SERIES = axiom(_has_sum(ZERO, x ** (2 * k) / Factorial(2 * k), Cosh(x)))
LOG_SERIES = axiom(x >= -1, x < 1, _has_sum(ONE, x**k / k, -Log(1 - x)))
BASEL = axiom(_has_sum(ONE, 1 / k**2, PI**2 / 6))
P_SERIES = axiom(Iff(Summable(ONE, lam(k, 1 / k**a)), a > 1))

GAMMA_INTEGRAL = axiom(
    a > 0,
    b > 0,
    c > 0,
    has_integral(
        ZERO, INFINITY, lam(x, x ** (a - 1) * Exp(-c * x**b)), Gamma(a / b) / (b * c ** (a / b))
    ),
)
BETA_INTEGRAL = axiom(
    a > 0,
    b > 0,
    has_integral(
        ZERO, ONE, lam(x, x ** (a - 1) * (1 - x) ** (b - 1)), Gamma(a) * Gamma(b) / Gamma(a + b)
    ),
)
GAMMA_STEP = axiom(x > 0, eq(Gamma(x + 1), x * Gamma(x)) & (Gamma(x) > 0))
GAMMA_OF_HALF = axiom(eq(Gamma(HALF), sqrt(PI)))

_STIRLING_ERROR = Log(Factorial(n)) - (n * Log(n) - n + Log(n) / 2 + Log(2 * PI) / 2)
STIRLING = axiom(
    InRange(n, ONE, INFINITY),
    (1 / (12 * n + 1) < _STIRLING_ERROR) & (1 / (12 * n) > _STIRLING_ERROR),
)
ERFC_TAIL = axiom(Tends(UPWARD, lam(x, x * Exp(x**2) * Erfc(x)), 1 / sqrt(PI)))
ARCTAN_RECIPROCAL = axiom(x > 0, eq(Arctan(x), PI / 2 - Arctan(1 / x)) & eq(Arctan(-x), -Arctan(x)))
