"""Each entry of the table, and each law of integrals, against mpmath where its guards hold."""

from fractions import Fraction
from itertools import product

import mpmath as mp
import pytest

from derive import terms as t
from derive.kernel.axioms import limits, table
from derive.kernel.schematic import x
from derive.kernel.theorem import Theorem
from derive.prover.rules import instance

TOLERANCE = 1e-6
FUNCTIONS = {
    t.Add: lambda a, b: a + b,
    t.Sub: lambda a, b: a - b,
    t.Mul: lambda a, b: a * b,
    t.Neg: lambda a: -a,
    # Outside its domain a function has some value, and an entry must hold whatever that is.
    t.Div: lambda a, b: a / b if b else mp.mpf(17),
    t.Pow: lambda a, b: a**b if a or b >= 0 else mp.mpf(17),
    t.Exp: mp.exp,
    t.Log: mp.log,
    t.Abs: abs,
    t.Cosh: mp.cosh,
    t.Erfc: mp.erfc,
    t.Arctan: mp.atan,
    t.Gamma: mp.gamma,
    t.Factorial: mp.factorial,
    t.Binomial: mp.binomial,
    t.Pi: lambda: +mp.pi,
    t.Infinity: lambda: mp.inf,
    t.MinusInfinity: lambda: -mp.inf,
    t.Eq: lambda a, b: abs(a - b) <= TOLERANCE * (1 + abs(a)),
    t.Le: lambda a, b: a <= b,
    t.Lt: lambda a, b: a < b,
    t.Not: lambda a: not a,
    t.And: lambda a, b: a and b,
    t.Iff: lambda a, b: a == b,
    t.InRange: lambda k, low, high: k == int(k) and low <= k <= high,
}


def value(term, bound=()):
    def at(function):
        return lambda point: value(function.body, (point, *bound))

    match term:
        case t.Num(number):
            return mp.mpf(number.numerator) / number.denominator
        case t.Bound(index):
            return bound[index]
        case t.Sum(low, high, function):
            ends = int(value(low, bound)), int(value(high, bound)) + 1
            return mp.fsum(at(function)(mp.mpf(k)) for k in range(*ends))
        case t.Series(low, function):
            # Extrapolation is misled by zeros at the start.
            head = t.Sum(low, low + 4, function)
            return value(head, bound) + mp.nsum(at(function), [value(low, bound) + 5, mp.inf])
        case t.Summable(_, function):
            far, further = (k * at(function)(mp.mpf(k)) for k in (10**3, 10**6))
            return abs(further) <= abs(far) / 2 or far * at(function)(mp.mpf(10**3 + 1)) < 0
        case t.Integral(low, high, function):
            return mp.quad(at(function), [value(low, bound), value(high, bound)])
        case t.HasIntegral(low, high, function):
            ends = [value(low, bound), value(high, bound)]
            return mp.quad(at(function), ends, error=True)[1] < TOLERANCE
        case t.Tends(t.Upward(), function, limit):
            return abs(at(function)(mp.mpf(10**4)) - value(limit, bound)) < TOLERANCE
    return FUNCTIONS[type(term)](*(value(arg, bound) for arg in term.args))


def split(theorem):
    guards, claim = [], theorem.conclusion
    while isinstance(claim, t.Implies):
        guards, claim = [*guards, claim.left], claim.right
    return guards, claim


ENTRIES = {name: entry for name, entry in vars(table).items() if isinstance(entry, Theorem)}
WHOLE = (-1, 0, 1, 3)
FRACTIONAL = (-1, 0, Fraction(3, 4), 1, 2)


@pytest.mark.parametrize("name", ENTRIES)
def test_entry_holds_wherever_its_guards_do(name):
    symbols = sorted(symbol.name for symbol in ENTRIES[name].conclusion.symbols)
    checked = 0
    for point in product(*(WHOLE if symbol in "jmn" else FRACTIONAL for symbol in symbols)):
        guards, claim = split(instance(ENTRIES[name], **dict(zip(symbols, point, strict=True))))
        if all(map(value, guards)):
            assert value(claim), point
            checked += 1
    assert checked


@pytest.mark.parametrize(
    ("entry", "point"),
    [
        (table.GEOMETRIC_SERIES, {"j": 0, "x": 2}),
        (table.GAMMA_INTEGRAL, {"a": 1, "b": -2, "c": 1}),
        (table.BETA_INTEGRAL, {"a": Fraction(-1, 2), "b": 1}),
        (table.ARCTAN_RECIPROCAL, {"x": -1}),
    ],
)
def test_entry_fails_without_its_guard(entry, point):
    guards, claim = split(instance(entry, **point))
    assert not all(map(value, guards))
    assert not value(claim)


def of(body):
    return t.lam(x, body)


BELL, DECAY, UP = of(1 / (1 + x**2)), of(t.Exp(-x)), t.INFINITY
HALF_LINE = {"low": 0, "high": UP}
INSTANCES = [
    (
        limits.FUNDAMENTAL_THEOREM,
        {"a": 0, "b": 1, "f": BELL, "g": of(t.Arctan(x)), "m": 0, "n": t.PI / 4},
    ),
    (limits.FUNDAMENTAL_THEOREM_UPWARD, {"a": 0, "f": DECAY, "g": of(-t.Exp(-x)), "m": -1, "n": 0}),
    (
        limits.FUNDAMENTAL_THEOREM_DOWNWARD,
        {"b": 0, "f": of(t.Exp(x)), "g": of(t.Exp(x)), "m": 0, "n": 1},
    ),
    (limits.INTEGRAL_EMPTY, {"a": 2, "b": 2, "f": BELL}),
    (limits.INTEGRAL_REVERSED, {**HALF_LINE, "f": DECAY}),
    (limits.INTEGRAL_LINEAR, {**HALF_LINE, "a": 2, "b": -3, "f": DECAY, "g": BELL}),
    (limits.INTEGRAL_JOINED, {**HALF_LINE, "c": -1, "f": DECAY}),
    (limits.INTEGRAL_MONOTONE, {**HALF_LINE, "f": DECAY, "g": BELL}),
    (
        limits.INTEGRAL_SUBSTITUTION,
        {"low": 0, "high": 1, "start": 0, "stop": UP, "f": of(x * t.Exp(-x)), "g": of(-t.Log(x))}
        | {"slope": of(-1 / x), "inverse": DECAY},
    ),
]


@pytest.mark.parametrize(("law", "values"), INSTANCES)
def test_law_of_integrals_at_an_instance_that_meets_its_guards(law, values):
    assert value(split(instance(law, **values))[1])
