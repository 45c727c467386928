"""The prover alone, with no refuter before it: true goals are proved, and near misses are not."""

import pytest

from derive import terms as t
from derive.prover.calculus.closed_form import closed_form
from derive.prover.problem import Problem
from derive.prover.prove import prove, start
from derive.prover.rules import right_of
from derive.terms import INFINITY, ONE, ZERO, Exp, eq, lam

a, b, c, k, n, x = map(t.Sym, "abcknx")
u, v = (t.Sym(name, "real>real", subscripts=1) for name in "uv")
COUNT = t.IsInt(n) & (n >= 1)


def tends(body, value):
    return t.Tends(t.ALONG_INTEGERS, lam(n, body), t.as_term(value))


def near(way, body, value):
    return t.Tends(way, lam(x, body), t.as_term(value))


def always(body):
    return t.for_each(n, 1, INFINITY, body)


def summable(body):
    return t.Summable(ONE, lam(n, body))


TRUE = {
    "algebra of limits": (tends(u(n) * v(n) + 1 / n, a * b), tends(u(n), a), tends(v(n), b)),
    "squeezing": (tends(u(n), a), always(t.Abs(u(n) - a) <= 1 / t.sqrt(n))),
    "shift": (tends(u(n + 1) - u(n), 0), tends(u(n), a)),
    "compound interest": (tends((1 + u(n) / n) ** n, Exp(a)), tends(u(n), a)),
    "cancellation": (tends(t.sqrt(n + 1) - t.sqrt(n), 0),),
    "ratio of any sign": (tends(n * c**n, 0), t.Abs(c) < 1),
    "rounding": (tends(t.Floor(n * c) / n, c),),
    "growth rates": (t.Eventually(t.ALONG_INTEGERS, lam(n, t.Log(n) ** 2 <= t.sqrt(n))),),
    "comparison": (summable(u(n)), always((u(n) >= 0) & (u(n) <= c / n**2))),
    "tails vanish": (tends(t.Series(n, lam(k, u(k))), 0), summable(u(n))),
    "convexity": (t.Convex(lam(x, Exp(c * x))),),
    "convexity with a kink": (t.Convex(lam(x, t.Abs(x))),),
    "a root under a series": (t.Series(ONE, lam(k, t.sqrt(k + 1) / 3**k)) <= 1,),
    "a steep exponent": (t.Integral(ONE, INFINITY, lam(x, Exp(-(x**3)))) <= Exp(-ONE),),
    "a binomial from below": (t.Binomial(2 * n, n) >= 4**n / t.sqrt(4 * t.PI * n), COUNT),
    "a fixed choice": (tends(t.Binomial(n, k) / 2**n, 0), t.IsInt(k), k >= 0),
    "witness": (t.exists(x, (x > 0) & eq(a * x, b)), a > 0, b > 0),
    "threshold": (t.exists(k, t.forall(x, (x >= k) >> (1 / (1 + x**2) < c))), c > 0),
}
FALSE = {
    "one side only": (near(t.Near(ZERO), t.Abs(x) / x, 1),),
    "a rate that may be 0": (near(t.UPWARD, 1 / (1 + a * x), 0), a >= 0),
    "ratio -1": (tends(c**n, 0), t.Abs(c) <= 1),
    "bounded on one side": (tends(u(n), 0), always(u(n) <= 1 / n)),
    "harmonic series": (summable(1 / n),),
    "geometric series beyond its radius": (eq(t.Series(ZERO, lam(k, 3**k)), -t.HALF),),
    "a pole inside": (eq(t.Integral(-ONE, ONE, lam(x, 1 / x**2)), -2),),
    "heavy tail": (t.HasIntegral(ONE, INFINITY, lam(x, 1 / x)),),
    "a reversed range": (eq(t.Sum(ONE, n, lam(k, k)), n * (n + 1) / 2), t.IsInt(n)),
    "a base case that fails": (2**n >= n**2, COUNT),
    "a steep exponent below 1": (t.Integral(ZERO, ONE, lam(x, Exp(-(x**2)))) <= 1 - Exp(-ONE),),
    "a first case that fails": (t.Factorial(n) < Exp(1 - n) * t.sqrt(n) * n**n, COUNT),
    "a choice that is not whole": (tends(t.Binomial(n, k) / n**k, 1 / t.Factorial(k)), k >= 0),
    "a choice from a real": (near(t.UPWARD, t.Binomial(x, t.TWO) / x**2, t.HALF),),
    "not attained": (eq(t.MinOver(lam(x, x > 0), lam(x, 1 / x)), 0),),
    "a kink": (t.HasDerivative(lam(x, t.Abs(x)), ZERO, ONE),),
    "not convex": (t.Convex(lam(x, x**3)),),
}


@pytest.mark.parametrize("name", TRUE)
def test_true_goal_is_proved(name):
    claim, *hypotheses = TRUE[name]
    theorem = prove(Problem(claim, tuple(hypotheses)))
    assert theorem is not None
    assert theorem.hypotheses <= set(hypotheses)


@pytest.mark.parametrize("name", FALSE)
def test_false_goal_is_not_proved(name):
    claim, *hypotheses = FALSE[name]
    assert prove(Problem(claim, tuple(hypotheses))) is None


@pytest.mark.parametrize(
    ("term", "value"),
    [
        (t.Series(ONE, lam(k, k / 2**k)), 2),
        (t.Integral(ZERO, INFINITY, lam(x, x**3 * Exp(-x))), 6),
        (t.Integral(t.TWO, ZERO, lam(x, x)), -2),
        (t.Limit(t.Near(ZERO), lam(x, t.Sin(3 * x) / x)), 3),
        (t.Derivative(lam(x, x * t.Abs(x)), ZERO), 0),
        (t.Sup(lam(x, t.TRUE), lam(x, 4 * x - x**2)), 4),
    ],
)
def test_closed_form(term, value):
    assert right_of(closed_form(start(Problem(term >= 0)), term)) == t.Num(value)
