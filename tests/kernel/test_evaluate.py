from fractions import Fraction

import pytest

from derive import terms as t
from derive.kernel.evaluate import truth, value
from derive.kernel.numbers import Undefined, Unknown, fraction
from derive.terms import ONE, PI, TWO, ZERO, Exp, Log, Num, Sym, eq, lam, sqrt

k = Sym("k")
THIRD, TEN = Num(Fraction(1, 3)), Num(10)
TIE = sqrt(2) * sqrt(2) - 2  # zero, but no ball shows it


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (ZERO**ZERO, 1),
        (ZERO**PI, 0),
        (Num(-8) ** THIRD, -2),
        (Num(-8) ** (2 * THIRD), 4),
        (sqrt(Fraction(9, 4)), Fraction(3, 2)),
        (ZERO * Log(ZERO), 0),
        (ZERO * t.LogBase(TWO, ZERO), 0),
        (t.LogBase(Num(4), Num(8)), Fraction(3, 2)),
        (t.Sum(Num(5), TWO, lam(k, k)), 0),
        (t.Product(ONE, Num(5), lam(k, k)), 120),
        (t.Maximum(ONE, Num(5), lam(k, k * (4 - k))), 4),
        (t.Binomial(Num(5), Num(7)), 0),
        (t.Binomial(Num(100), Num(98)), 4950),
        (t.Gamma(Num(5)), 24),
        (t.Ceil(100 * Exp(ONE)), 272),
        (t.Floor(-PI), -4),
        (t.NormalCdf(ZERO), Fraction(1, 2)),
        (t.Ite(ONE < 2, ONE, ONE / 0), 1),
        (Num(-1) ** (TEN**30 + 1), -1),
    ],
)
def test_exact_values(term, expected):
    assert fraction(value(term)) == expected


@pytest.mark.parametrize(
    "term",
    [
        ZERO / 0,
        ZERO ** Num(-1),
        sqrt(-1) ** 0,
        Num(-8) ** PI,
        Num(-8) ** t.Abs(THIRD),
        ONE * Log(ZERO),
        ZERO * Log(Num(-1)),
        ZERO * t.LogBase(ONE, ZERO),
        Log(ZERO) * 0,
        t.LogBase(ONE, TWO),
        t.Arcsin(TWO),
        t.Factorial(THIRD),
        t.Gamma(ZERO),
        t.Binomial(Num(-1), ONE),
        t.Sum(ONE, PI, lam(k, k)),
        t.Minimum(ONE, ZERO, lam(k, k)),
    ],
)
def test_undefined(term):
    with pytest.raises(Undefined):
        value(term)
    assert truth(eq(term, term)) is None


@pytest.mark.parametrize("term", [1 / TIE, sqrt(TIE), Log(TIE), t.Tan(PI / 2), (1 / TIE) ** 0, k])
def test_unknown_is_not_undefined(term):
    with pytest.raises(Unknown):
        value(term)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (Log(1 + TEN**-40) > 0, True),
        (Log(1 + Exp(Num(-30))) <= Exp(Num(-31)), False),
        (eq(t.Floor(1 - t.Erfc(Num(30))), 0), True),
        (TEN ** (TEN**10) > 1, True),
        (1 / Exp(ONE) > (1 - TEN**-6) ** (TEN**6), True),
        (t.Binomial(TEN**7, 5 * TEN**6) > t.Factorial(TEN**5), True),
        (t.Floor(Exp(Exp(Num(20)))) > 0, True),
        (TIE < 0, None),
        (~(TIE < 0), None),
        (eq(TIE**2, 0), None),
        (eq(PI, PI), True),
        ((TIE < 0) & (ONE < 0), False),
        ((TIE < 0) | (ONE / 0 < 0), None),
        ((ONE < 0) >> (ONE / 0 < 0), True),
        ((ONE / 0 < 0) | t.TRUE, None),
        (t.for_each(k, 1, 4, k * k <= 16), True),
        (t.for_each(k, 1, 4, 1 / (k - 4) > 0), None),
        (t.for_each(k, 1, k, t.FALSE), None),
        (t.for_some(k, THIRD, PI, eq(k, 3)), True),
        (t.for_each(k, 1, t.INFINITY, k > 0), None),
        (t.Between(ONE, t.INFINITY, t.INFINITY), False),
        (t.Sum(ONE, TEN**12, lam(k, k)) > 0, None),
    ],
)
def test_truth(formula, expected):
    assert truth(formula) is expected
