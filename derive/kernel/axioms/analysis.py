"""What finite sums, extrema, limits and shapes mean, and the mean value theorem."""

from derive.kernel.axioms._axiom import axiom
from derive.kernel.schematic import (
    F,
    P,
    a,
    approach,
    b,
    c,
    epsilon,
    f,
    g,
    i,
    m,
    n,
    p,
    t,
    x,
    y,
)
from derive.terms import (
    ALONG_INTEGERS,
    DOWNWARD,
    UPWARD,
    Above,
    Abs,
    Below,
    Between,
    ContinuousOn,
    Convex,
    Derivative,
    Eventually,
    HasDerivative,
    Iff,
    Increasing,
    Inf,
    InRange,
    IsInt,
    Limit,
    Maximum,
    MaxOver,
    Minimum,
    MinOver,
    Near,
    NonDecreasing,
    Product,
    Series,
    Sum,
    Summable,
    Sup,
    Tends,
    TendsToInfinity,
    eq,
    exists,
    for_some,
    forall,
    lam,
)

SUM_EMPTY = axiom(n < m, eq(Sum(m, n, F), 0))
SUM_STEP = axiom(IsInt(n), m <= n + 1, eq(Sum(m, n + 1, F), Sum(m, n, F) + f(n + 1)))
PRODUCT_EMPTY = axiom(n < m, eq(Product(m, n, F), 1))
PRODUCT_STEP = axiom(IsInt(n), m <= n + 1, eq(Product(m, n + 1, F), Product(m, n, F) * f(n + 1)))

FINITE_BOUNDS = axiom(InRange(a, m, n), (Minimum(m, n, F) <= f(a)) & (f(a) <= Maximum(m, n, F)))
MAXIMUM_ATTAINED = axiom(IsInt(m), m <= n, for_some(i, m, n, eq(Maximum(m, n, F), f(i))))
MINIMUM_ATTAINED = axiom(IsInt(m), m <= n, for_some(i, m, n, eq(Minimum(m, n, F), f(i))))

SUPREMUM = axiom(p(a), forall(x, p(x) >> (f(x) <= b)), (f(a) <= Sup(P, F)) & (Sup(P, F) <= b))
INFIMUM = axiom(p(a), forall(x, p(x) >> (b <= f(x))), (b <= Inf(P, F)) & (Inf(P, F) <= f(a)))
MAX_IS_SUP = axiom(eq(MaxOver(P, F), Sup(P, F)))
MIN_IS_INF = axiom(eq(MinOver(P, F), Inf(P, F)))

EVENTUALLY_ALONG_INTEGERS = axiom(
    Iff(Eventually(ALONG_INTEGERS, P), exists(t, forall(n, (IsInt(n) & (t <= n)) >> p(n))))
)
EVENTUALLY_UPWARD = axiom(Iff(Eventually(UPWARD, P), exists(t, forall(x, (t <= x) >> p(x)))))
EVENTUALLY_DOWNWARD = axiom(Iff(Eventually(DOWNWARD, P), exists(t, forall(x, (x <= t) >> p(x)))))
EVENTUALLY_ABOVE = axiom(
    Iff(Eventually(Above(a), P), exists(t, (a < t) & forall(x, Between(x, a, t) >> p(x))))
)
EVENTUALLY_BELOW = axiom(
    Iff(Eventually(Below(a), P), exists(t, (t < a) & forall(x, Between(x, t, a) >> p(x))))
)
EVENTUALLY_NEAR = axiom(
    Iff(Eventually(Near(a), P), Eventually(Above(a), P) & Eventually(Below(a), P))
)
TENDS = axiom(
    Iff(
        Tends(approach, F, c),
        forall(epsilon, (epsilon > 0) >> Eventually(approach, lam(x, Abs(f(x) - c) < epsilon))),
    )
)
TENDS_TO_INFINITY = axiom(
    Iff(TendsToInfinity(approach, F), forall(b, Eventually(approach, lam(x, b <= f(x)))))
)
LIMIT = axiom(Tends(approach, F, c), eq(Limit(approach, F), c))
SUMMABLE = axiom(Iff(Summable(m, F), Tends(ALONG_INTEGERS, lam(n, Sum(m, n, F)), Series(m, F))))
SERIES = axiom(eq(Series(m, F), Limit(ALONG_INTEGERS, lam(n, Sum(m, n, F)))))

HAS_DERIVATIVE = axiom(
    Iff(HasDerivative(F, a, c), Tends(Near(a), lam(x, (f(x) - f(a)) / (x - a)), c))
)
DERIVATIVE = axiom(HasDerivative(F, a, c), eq(Derivative(F, a), c))
MEAN_VALUE = axiom(
    a < b,
    ContinuousOn(a, b, F),
    forall(x, Between(x, a, b) >> HasDerivative(F, x, g(x))),
    exists(x, Between(x, a, b) & eq(f(b) - f(a), g(x) * (b - a))),
)

NON_DECREASING = axiom(Iff(NonDecreasing(F), forall(x, forall(y, (x <= y) >> (f(x) <= f(y))))))
INCREASING = axiom(Iff(Increasing(F), forall(x, forall(y, (x < y) >> (f(x) < f(y))))))
SUPPORTING_LINES = axiom(
    Iff(Convex(F), forall(a, exists(c, forall(x, f(a) + c * (x - a) <= f(x)))))
)
