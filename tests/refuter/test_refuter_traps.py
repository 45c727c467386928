"""True statements on which a shortcut in certifying would give a counterexample."""

import pytest

from derive import terms as t
from derive.refuter.analyst import FullAnalyst
from derive.refuter.point import Point
from derive.refuter.refute import refute
from derive.terms import HALF, OMEGA, ONE, ZERO, Exp, eq, expect, integrable, lam

a, i, k, n, s, x = map(t.Sym, "aiknsx")
X, Y = (t.Sym(name, "outcome>real")(OMEGA) for name in "XY")


def has(variable, law):
    return t.HasLaw(lam(OMEGA, variable), law)


def independent(first, second):
    return t.Independent(lam(OMEGA, first), lam(OMEGA, second))


def supremum(high, body):
    return t.Sup(lam(x, (x >= 0) & (x <= high)), lam(x, body))


WAITING = has(Y, t.ExponentialLaw(ONE))
APART = independent(X, Y)
SURELY_ONE = has(X, t.BernoulliLaw(ONE))


@pytest.mark.parametrize(
    "claim",
    [
        supremum(1, t.Ite(x > 0, x, 2 + x * t.Log(x))) >= 2,
        supremum(1, t.Floor(x**x) * (1 - x)) >= 1,
        supremum(HALF, t.Indicator(x * t.Log(x) >= 0)) >= 1,
    ],
)
def test_a_supremum_includes_a_closed_end(claim):
    assert refute(claim, thorough=True) is None
    assert refute(~claim, thorough=True).kind == "false"


@pytest.mark.parametrize(
    ("claim", "hypotheses"),
    [
        (~integrable(Exp(Y)), [WAITING]),
        (t.Iff(integrable(Exp(s * Y)), s < 1), [WAITING]),
        (~t.HasDerivative(lam(x, t.Abs(x)), ZERO, a), []),
        (eq(t.Limit(t.UPWARD, lam(x, t.Arcsin(x / t.Abs(x)))), t.PI / 2), []),
        (t.prob((a > 0) & (1 / a < Y)) <= 1, [WAITING]),
        (t.SameLaw(lam(OMEGA, 1 / X), lam(OMEGA, X)), [SURELY_ONE]),
        (t.SubGaussian(lam(OMEGA, 1 / X), ONE), [SURELY_ONE]),
    ],
)
def test_a_defined_claim_is_not_called_undefined(claim, hypotheses):
    assert refute(claim, hypotheses) is None
    assert refute(claim, hypotheses, thorough=True) is None


def test_a_mean_that_diverges_makes_finiteness_false():
    assert refute(integrable(Exp(Y)), [WAITING]).kind == "false"
    assert refute(s < 2, [WAITING, ~integrable(Exp(s * Y))], thorough=True).kind == "false"
    assert refute(expect(Exp(Y)) > 0, [WAITING]).kind == "undefined"


@pytest.mark.parametrize("law", [t.RademacherLaw(), t.NormalLaw(ZERO, ONE)])
def test_symmetry_does_not_cancel_an_infinite_mean(law):
    hypotheses = [has(X, law), WAITING, APART, eq(expect(X * Exp(s * Y)), 0)]
    assert refute(s < 1, hypotheses, thorough=True) is None
    assert refute(s < 0, hypotheses, thorough=True).kind == "false"


def test_a_conditionally_convergent_series_is_no_mean():
    swinging = t.Num(-1) ** X * 2**X / X
    claim = ~integrable(t.Num(-1) ** X * t.Factorial(X) / (X + 1))
    assert refute(claim, [has(X, t.PoissonLaw(ONE))], thorough=True) is None
    assert refute(~integrable(swinging), [has(X, t.GeometricLaw(HALF))], thorough=True) is None


def test_a_long_head_of_a_series_is_not_dropped():
    term = t.Sym("a", "real>real", subscripts=1)
    squares = lam(k, term(k) ** 2)
    claim = t.Sum(ONE, n, squares) <= t.Series(ZERO, squares)
    found = refute(claim, [t.IsInt(n), n >= 11, t.Summable(ZERO, squares)], thorough=True)
    assert found is None


def test_the_rows_of_an_array_are_no_running_count():
    z = t.Sym("Z", "real>real>outcome>real", subscripts=2)
    fair = t.forall(k, t.forall(i, has(z(k, i, OMEGA), t.BernoulliLaw(HALF))))
    first, second, third = (z(*index, OMEGA) for index in ((1, 1), (2, 1), (2, 2)))
    apart = [independent(first, t.Pair(second, third)), independent(second, third)]
    full_row = t.for_some(k, 1, n, t.Sum(ONE, k, lam(i, z(k, i, OMEGA))) >= k)
    # With one row the chance is 1/2, and a running count would never add to it.
    claim = t.prob(full_row) > HALF
    hypotheses = [fair, *apart, t.IsInt(n), n >= 13]
    assert refute(claim, hypotheses, thorough=True) is None


def test_arcsine_at_the_end_of_its_domain():
    limit = t.Limit(t.UPWARD, lam(x, t.Arcsin(t.Min(x, ONE))))
    assert Point(FullAnalyst(proofs=0)).truth(t.Abs(limit - t.PI / 2) < t.Num(10) ** -9)
