"""Axioms of probability. Expectation comes first, and P(A) is E 1_A."""

from derive.kernel.axioms._axiom import axiom, has_mean
from derive.kernel.schematic import (
    FAMILY,
    A,
    A_i,
    B,
    F,
    X,
    X_i,
    Xs,
    Y,
    Z,
    a,
    b,
    c,
    epsilon,
    f,
    g,
    h,
    i,
    m,
    n,
    t,
    x,
)
from derive.terms import (
    ALONG_INTEGERS,
    INFINITY,
    OMEGA,
    ZERO,
    Abs,
    CondExpect,
    CondProb,
    ConvergesAlmostSurely,
    ConvergesInDistribution,
    ConvergesInMean,
    ConvergesInProbability,
    Covariance,
    Eventually,
    Exp,
    Iff,
    Independent,
    IndependentFamily,
    Indicator,
    InRange,
    Lam,
    Near,
    Product,
    SameLaw,
    SubGaussian,
    Tends,
    Term,
    almost_surely,
    eq,
    expect,
    for_each,
    forall,
    integrable,
    lam,
    ne,
    prob,
    variance,
)


def _variable(body: Term) -> Lam:
    return lam(OMEGA, body)


def _independent(first: Term, second: Term) -> Term:
    return Independent(_variable(first), _variable(second))


def _given_z(body: Term) -> Term:
    return CondExpect(_variable(body), _variable(Z), OMEGA)


def _tends(body: Term, value: Term) -> Term:
    return Tends(ALONG_INTEGERS, lam(i, body), value)


# Definitions.
PROBABILITY = axiom(eq(prob(A), expect(Indicator(A))))
CONDITIONAL_PROBABILITY = axiom(eq(CondProb(_variable(A), _variable(B)), prob(A & B) / prob(B)))
VARIANCE = axiom(eq(variance(X), expect((X - expect(X)) ** 2)))
COVARIANCE = axiom(
    eq(Covariance(_variable(X), _variable(Y)), expect((X - expect(X)) * (Y - expect(Y))))
)
_TILTED = Exp(t * (X - expect(X)))
SUB_GAUSSIAN = axiom(
    Iff(
        SubGaussian(_variable(X), c),
        integrable(X) & forall(t, integrable(_TILTED) & (expect(_TILTED) <= Exp(t**2 * c / 2))),
    )
)

# Null sets.
SURE_CONSEQUENCE = axiom(almost_surely(A >> B), almost_surely(A), almost_surely(B))
SURE_COUNTABLY = axiom(
    for_each(i, m, INFINITY, almost_surely(A_i)), almost_surely(for_each(i, m, INFINITY, A_i))
)

# Expectation.
EXPECT_CONSTANT = axiom(has_mean(c, c))
EXPECT_ADD = axiom(integrable(X), integrable(Y), has_mean(X + Y, expect(X) + expect(Y)))
EXPECT_SCALE = axiom(integrable(X), has_mean(c * X, c * expect(X)))
EXPECT_MONOTONE = axiom(integrable(X), integrable(Y), almost_surely(X <= Y), expect(X) <= expect(Y))
EXPECT_FAITHFUL = axiom(
    integrable(X), almost_surely(X >= 0), expect(X) <= 0, almost_surely(eq(X, 0))
)
DOMINATED = axiom(integrable(Y), almost_surely(Abs(X) <= Abs(Y)), integrable(X))

# Independence and equal laws.
INDEPENDENT_SYMMETRIC = axiom(_independent(X, Y), _independent(Y, X))
INDEPENDENT_FUNCTIONS = axiom(_independent(X, Y), _independent(f(X), g(Y)))
INDEPENDENT_FACTORS = axiom(
    _independent(X, Y), integrable(X), integrable(Y), has_mean(X * Y, expect(X) * expect(Y))
)
FAMILY_FUNCTIONS = axiom(
    IndependentFamily(m, n, FAMILY),
    m <= a,
    b <= n,
    IndependentFamily(a, b, lam(i, _variable(h(i, X_i)))),
)
FAMILY_PAIRS = axiom(
    IndependentFamily(m, n, FAMILY),
    InRange(a, m, n),
    InRange(b, m, n),
    ne(a, b),
    _independent(Xs(a, OMEGA), Xs(b, OMEGA)),
)
FAMILY_FACTORS = axiom(
    IndependentFamily(m, n, FAMILY),
    for_each(i, m, n, integrable(X_i)),
    has_mean(Product(m, n, lam(i, X_i)), Product(m, n, lam(i, expect(X_i)))),
)
SAME_LAW_SYMMETRIC = axiom(SameLaw(_variable(X), _variable(Y)), SameLaw(_variable(Y), _variable(X)))
SAME_LAW = axiom(
    SameLaw(_variable(X), _variable(Y)), integrable(f(Y)), has_mean(f(X), expect(f(Y)))
)

# Conditional expectation.
TOWER = axiom(integrable(X), has_mean(_given_z(X), expect(X)))
CONDITIONAL_ADD = axiom(
    integrable(X), integrable(Y), almost_surely(eq(_given_z(X + Y), _given_z(X) + _given_z(Y)))
)
CONDITIONAL_MONOTONE = axiom(
    integrable(X), integrable(Y), almost_surely(X <= Y), almost_surely(_given_z(X) <= _given_z(Y))
)
CONDITIONAL_INDEPENDENT = axiom(
    integrable(X), _independent(X, Z), almost_surely(eq(_given_z(X), expect(X)))
)

# The modes of convergence.
_ERROR = Abs(X_i - X)
CONVERGES_ALMOST_SURELY = axiom(
    Iff(ConvergesAlmostSurely(FAMILY, _variable(X)), almost_surely(_tends(X_i, X)))
)
CONVERGES_IN_PROBABILITY = axiom(
    Iff(
        ConvergesInProbability(FAMILY, _variable(X)),
        forall(epsilon, (epsilon > 0) >> _tends(prob(epsilon < _ERROR), ZERO)),
    )
)
CONVERGES_IN_MEAN = axiom(
    Iff(
        ConvergesInMean(FAMILY, _variable(X), c),
        Eventually(ALONG_INTEGERS, lam(i, integrable(_ERROR**c))) & _tends(expect(_ERROR**c), ZERO),
    )
)
CONVERGES_IN_DISTRIBUTION = axiom(
    Iff(
        ConvergesInDistribution(FAMILY, F),
        forall(x, Tends(Near(x), F, f(x)) >> _tends(prob(X_i <= x), f(x))),
    )
)
