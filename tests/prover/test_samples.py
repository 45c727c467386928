from fractions import Fraction

import numpy as np
import pytest

from derive import terms as t
from derive.prover.floats import Floats, NotNumeric, unknowns
from derive.prover.samples import sample
from derive.terms import OMEGA, ONE, Exp, IsInt, Log, Sym, eq, lam

x, y, n, k = map(Sym, "xynk")
MEAN = t.expect(Sym("X", "outcome>real")(OMEGA))
NAN = float("nan")


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (x / x, [1, NAN, 1]),
        (x * Log(x), [NAN, 0, 3 * np.log(3)]),
        (Log(x) ** 0, [NAN, NAN, 1]),
        (x ** Fraction(1, 3), [-2, 0, 3 ** (1 / 3)]),
        (t.Sum(ONE, x, lam(k, k * x)), [0, 0, 18]),
        (t.Maximum(ONE, x, lam(k, t.Sum(ONE, k, lam(n, n)))), [NAN, NAN, 6]),
        (t.Binomial(x, ONE) + t.Factorial(x), [NAN, 1, 9]),
        (t.Ite(x > 0, 1 / x, x), [-8, 0, 1 / 3]),
        (t.Indicator(t.for_some(k, 1, x, eq(k, 2))), [0, 0, 1]),
    ],
)
def test_values(term, expected):
    floats = Floats({x: np.array([-8.0, 0.0, 3.0])}, 3)
    np.testing.assert_allclose(floats.values(term), expected)


def test_cancellation_is_not_failure():
    points = sample([], [x], 2000)
    assert not points.fails(Exp(x) - 1 - x >= 0).any()
    assert not points.fails(eq((x + 1) ** 2 - x**2 - 1, 2 * x)).any()
    assert points.fails(Exp(x) <= 1 + x + x**2).any()


def test_opaque_atoms():
    assert unknowns([MEAN**2 + x <= Exp(MEAN)]) == [MEAN, x]
    assert (sample([x < MEAN]).values(MEAN - x) > 0).all()
    with pytest.raises(NotNumeric):
        sample([x > 0]).values(MEAN)


@pytest.mark.parametrize(
    "hypotheses",
    [
        [x > 0, x < y, y < 1],
        [IsInt(n), x > 0, x < 1, y > 0, y < 1, n >= Log(2 / y) / (2 * x**2)],
        [eq(x + y, 1), x >= 0, y >= 0],
        [eq(x**2 + y**2, 1)],
        [x > 1, eq(x, 10 * Log(x))],
        [t.Abs(x - 1000) <= Fraction(1, 1000)],
        [t.InRange(k, ONE, n), IsInt(n), n <= 7],
    ],
)
def test_points_satisfy_hypotheses(hypotheses):
    points = sample(hypotheses)
    assert points.size >= 30
    assert points.holds(t.conjunction(hypotheses)).all()
    first = unknowns(hypotheses)[0]
    assert (points.values(first) == sample(hypotheses).values(first)).all()


def test_boundaries_and_scales():
    values = sample([x >= 2], count=1000).values(x)
    assert values.min() == 2
    assert values.max() > 1e6
    assert sample([x > 1, x < 0]).size == 0
