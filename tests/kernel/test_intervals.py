import random
from fractions import Fraction
from math import inf

import pytest

from derive import terms as t
from derive.kernel.evaluate import truth
from derive.kernel.intervals import enclosure, holds_on_box
from derive.terms import Exp, Log, Num, Sym, sqrt

x = Sym("x")
UNARY = [t.Exp, t.Log, t.Abs, t.Neg, t.Floor, t.Ceil, t.Sin, t.Cos, t.Tan, t.Arcsin, t.Arccos]
UNARY += [t.Arctan, t.Sinh, t.Cosh, t.Tanh, t.Erfc, t.NormalCdf]
BINARY = [t.Add, t.Sub, t.Mul, t.Div, t.Pow, t.Min, t.Max, t.LogBase]


@pytest.mark.parametrize(
    ("formula", "low", "high", "expected"),
    [
        (Exp(x) >= 1, 0, inf, True),
        (Exp(x) > 1, 0, inf, False),
        (x**2 >= 0, -inf, inf, True),
        (sqrt(x - Fraction(1, 10)) >= 0, Fraction(1, 10), 1, True),
        (sqrt(x) >= 0, -1, 1, False),
        (0 * (1 / x) <= 1, -1, 1, False),
        (Log(x) <= 0, 0, 1, False),
        (t.ne(t.Cos(x), 0), -1, Fraction(3, 2), True),
        (t.ne(t.Cos(x), 0), -1, 2, False),
        (t.Tan(x) <= 100, 1, 2, False),
        (Exp(Exp(x)) > 0, 0, 20, True),
    ],
)
def test_one_box(formula, low, high, expected):
    assert holds_on_box(formula, {x: (low, high)}) is expected


def test_bisection():
    box = {x: (-inf, 1)}
    assert not holds_on_box(Exp(x) >= x + Fraction(9, 10), box)
    assert holds_on_box(Exp(x) >= x + Fraction(9, 10), box, 200)
    assert not holds_on_box(Exp(x) >= x + Fraction(101, 100), box, 200)


def random_term(rng, depth):
    if depth == 0:
        return x if rng.random() < 0.6 else Num(Fraction(rng.randint(-4, 4), rng.randint(1, 3)))
    if rng.random() < 0.5:
        return rng.choice(UNARY)(random_term(rng, depth - 1))
    return rng.choice(BINARY)(random_term(rng, depth - 1), random_term(rng, rng.randrange(depth)))


def test_enclosures_hold_the_values():
    rng, checked = random.Random(0), 0
    for _ in range(1200):
        term = random_term(rng, rng.randint(1, 2))
        low = Fraction(rng.randint(-12, 12), 4)
        high = low + Fraction(rng.randint(0, 16), 4)
        box = (rng.choice([low, low, -inf]), rng.choice([high, high, inf]))
        if (bounds := enclosure(term, {x: box})) is None:
            continue
        checked += 1
        for share in (0, Fraction(1, 3), Fraction(1, 2), 1):
            there = t.substitute(term, {x: Num(low + share * (high - low))})
            assert truth(t.eq(there, there))
            assert bounds.low == -inf or truth(there >= bounds.low) is not False
            assert bounds.high == inf or truth(there <= bounds.high) is not False
    assert checked > 500
