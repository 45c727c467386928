"""The named laws: what each one means, and the standard facts that are long to derive."""

from derive.kernel.axioms._axiom import axiom, has_mean
from derive.kernel.schematic import FAMILY, G, X, X_i, Y, a, b, c, f, g, i, k, m, n, t, x, y
from derive.terms import (
    END,
    HALF,
    INFINITY,
    LAW,
    OMEGA,
    ONE,
    PI,
    REAL,
    ZERO,
    Abs,
    BernoulliLaw,
    Between,
    Binomial,
    BinomialLaw,
    DensityLaw,
    DiscreteUniformLaw,
    Exp,
    ExponentialLaw,
    Factorial,
    GeometricLaw,
    HasIntegral,
    HasLaw,
    Iff,
    Independent,
    IndependentFamily,
    Indicator,
    InRange,
    Integral,
    IsInt,
    Ite,
    NormalCdf,
    NormalLaw,
    PoissonLaw,
    Product,
    RademacherLaw,
    SameLaw,
    Sum,
    Sym,
    Term,
    UniformLaw,
    almost_surely,
    arrow,
    eq,
    expect,
    for_each,
    forall,
    integrable,
    lam,
    ne,
    prob,
    sqrt,
)

_low, _high, _law = Sym("low", END), Sym("high", END), Sym("law", LAW)
_integrand = Sym("integrand", arrow(REAL, REAL))


def _has(law: Term, variable: Term = X) -> Term:
    return HasLaw(lam(OMEGA, variable), law)


def _same_law(first: Term, second: Term) -> Term:
    return SameLaw(lam(OMEGA, first), lam(OMEGA, second))


def _two_valued(law: Term, other: int, chance_of_one: Term) -> Term:
    support = almost_surely(eq(X, other) | eq(X, 1))
    valid = (chance_of_one >= 0) & (chance_of_one <= 1)
    return Iff(_has(law), valid & support & eq(prob(eq(X, 1)), chance_of_one))


def _counting(law: Term, valid: Term, low: Term, high: Term, mass: Term) -> Term:
    masses = for_each(k, low, high, eq(prob(eq(X, k)), mass))
    return Iff(_has(law), valid & almost_surely(InRange(X, low, high)) & masses)


def _continuous(law: Term, valid: Term, low: Term, high: Term, density: Term) -> Term:
    inside = lam(x, Ite(Between(x, low, high), density, ZERO))
    return Iff(_has(law), valid & almost_surely(Between(X, low, high)) & _has(DensityLaw(inside)))


def _falling(top: Term) -> Term:
    """top·(top − 1)···(top − m + 1)."""
    return Product(ONE, m, lam(i, top - i + 1))


_ORDER = InRange(m, ZERO, INFINITY)
_BINOMIAL, _GEOMETRIC, _POISSON = BinomialLaw(n, c), GeometricLaw(c), PoissonLaw(c)
_EXPONENTIAL, _NORMAL = ExponentialLaw(c), NormalLaw(a, b)

# Definitions.
BERNOULLI_LAW = axiom(_two_valued(BernoulliLaw(c), 0, c))
RADEMACHER_LAW = axiom(_two_valued(RademacherLaw(), -1, HALF))
BINOMIAL_LAW = axiom(
    _counting(
        _BINOMIAL,
        IsInt(n) & (n >= 0) & (c >= 0) & (c <= 1),
        ZERO,
        n,
        Binomial(n, k) * c**k * (1 - c) ** (n - k),
    )
)
GEOMETRIC_LAW = axiom(
    _counting(_GEOMETRIC, (c > 0) & (c <= 1), ONE, INFINITY, (1 - c) ** (k - 1) * c)
)
POISSON_LAW = axiom(_counting(_POISSON, c > 0, ZERO, INFINITY, Exp(-c) * c**k / Factorial(k)))
DISCRETE_UNIFORM_LAW = axiom(
    _counting(DiscreteUniformLaw(a, b), IsInt(a) & IsInt(b) & (a <= b), a, b, 1 / (b - a + 1))
)
UNIFORM_LAW = axiom(_continuous(UniformLaw(a, b), a < b, a, b, 1 / (b - a)))
EXPONENTIAL_LAW = axiom(_continuous(_EXPONENTIAL, c > 0, ZERO, INFINITY, c * Exp(-c * x)))
_BELL = lam(x, Exp(-((x - a) ** 2) / (2 * b)) / sqrt(2 * PI * b))
NORMAL_LAW = axiom(Iff(_has(_NORMAL), (b > 0) & _has(DensityLaw(_BELL))))
SAME_NAMED_LAW = axiom(_has(_law, Y), Iff(_has(_law), _same_law(X, Y)))
SAME_LAW_FUNCTIONS = axiom(_same_law(X, Y), _same_law(f(X), f(Y)))

# Densities.
_DENSITY, _INTEGRAND = _has(DensityLaw(G)), lam(x, _integrand(x))
_PART = f(X) * Indicator(Between(X, _low, _high))
DENSITY = axiom(_DENSITY, (g(t) >= 0) & almost_surely(ne(X, t)))
DENSITY_MEAN = axiom(
    _DENSITY,
    forall(x, ~Between(x, _high, _low)),
    forall(x, Between(x, _low, _high) >> eq(f(x) * g(x), _integrand(x))),
    integrable(_PART),
    HasIntegral(_low, _high, _INTEGRAND) & eq(expect(_PART), Integral(_low, _high, _INTEGRAND)),
)
DENSITY_INTEGRABLE = axiom(
    _DENSITY,
    forall(x, Between(x, _low, _high) >> (Abs(f(x)) * g(x) <= _integrand(x))),
    HasIntegral(_low, _high, _INTEGRAND),
    integrable(_PART),
)

# Moments and generating functions.
BINOMIAL_MOMENTS = axiom(_has(_BINOMIAL), _ORDER, has_mean(_falling(X), _falling(n) * c**m))
BINOMIAL_GENERATING = axiom(_has(_BINOMIAL), has_mean(t**X, (1 - c + c * t) ** n))
GEOMETRIC_MOMENTS = axiom(
    _has(_GEOMETRIC), _ORDER, has_mean(_falling(X - 1), Factorial(m) * ((1 - c) / c) ** m)
)
GEOMETRIC_GENERATING = axiom(
    _has(_GEOMETRIC), Abs(t) * (1 - c) < 1, has_mean(t**X, c * t / (1 - (1 - c) * t))
)
POISSON_MOMENTS = axiom(_has(_POISSON), _ORDER, has_mean(_falling(X), c**m))
POISSON_GENERATING = axiom(_has(_POISSON), has_mean(t**X, Exp(c * (t - 1))))
EXPONENTIAL_MOMENTS = axiom(_has(_EXPONENTIAL), _ORDER, has_mean(X**m, Factorial(m) / c**m))
NORMAL_EVEN_MOMENTS = axiom(
    _has(_NORMAL), _ORDER, has_mean((X - a) ** (2 * m), Product(ONE, m, lam(i, 2 * i - 1)) * b**m)
)
NORMAL_ODD_MOMENTS = axiom(_has(_NORMAL), _ORDER, has_mean((X - a) ** (2 * m + 1), ZERO))
NORMAL_GENERATING = axiom(_has(_NORMAL), has_mean(Exp(t * X), Exp(t * a + t**2 * b / 2)))
NORMAL_DISTRIBUTION = axiom(
    _has(_NORMAL), c > 0, eq(c**2, b), eq(prob(t >= X), NormalCdf((t - a) / c))
)

# The laws of sums.
_APART = Independent(lam(OMEGA, X), lam(OMEGA, Y))
_SAMPLE = (InRange(n, ONE, INFINITY), IndependentFamily(ONE, n, FAMILY))
_TOTAL = Sum(ONE, n, lam(i, X_i))
_MEANS, _VARIANCES = Sum(ONE, n, lam(i, f(i))), Sum(ONE, n, lam(i, g(i)))
BERNOULLI_SUM = axiom(
    *_SAMPLE, for_each(i, 1, n, _has(BernoulliLaw(c), X_i)), _has(_BINOMIAL, _TOTAL)
)
POISSON_ADD = axiom(_APART, _has(_POISSON), _has(PoissonLaw(t), Y), _has(PoissonLaw(c + t), X + Y))
POISSON_SUM = axiom(
    *_SAMPLE, for_each(i, 1, n, _has(PoissonLaw(f(i)), X_i)), _has(PoissonLaw(_MEANS), _TOTAL)
)
NORMAL_AFFINE = axiom(_has(_NORMAL), ne(c, 0), _has(NormalLaw(c * a + t, c**2 * b), c * X + t))
NORMAL_ADD = axiom(
    _APART, _has(_NORMAL), _has(NormalLaw(x, y), Y), _has(NormalLaw(a + x, b + y), X + Y)
)
NORMAL_SUM = axiom(
    *_SAMPLE,
    for_each(i, 1, n, _has(NormalLaw(f(i), g(i)), X_i)),
    _has(NormalLaw(_MEANS, _VARIANCES), _TOTAL),
)
