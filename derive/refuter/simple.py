"""Round numbers: how easy a point is to check on paper, and easier ones nearby."""

from collections.abc import Mapping
from fractions import Fraction

import numpy as np
from flint import arb

from derive.kernel.numbers import Number
from derive.prover.floats import Array
from derive.prover.samples import Points
from derive.terms import Term

_DENOMINATORS = np.array([*range(1, 13), 16, 20, 25, 50, *10.0 ** np.arange(2, 16)])[:, None]
_PLAIN = (0, 1, -1, 2, 1 / 2, -2, 3, 4, 1 / 4, 1 / 3, 3 / 4, 1 / 10, 9 / 10, 10)


def rational(number: float) -> Fraction:
    """The rational that a float most likely stands for."""
    if number.is_integer() and abs(number) < 1e15:
        return Fraction(int(number))
    for guess in (Fraction(number).limit_denominator(10_000), Fraction(f"{number:.11g}")):
        if abs(float(guess) - number) <= 1e-15 * abs(number):
            return guess
    return Fraction(repr(float(number)))


def coordinates(values: Mapping[Term, Number]) -> dict[Term, float]:
    return {x: float(arb(number)) for x, number in values.items()}


def _costs(numbers: Array) -> Array:
    """About the bits that it takes to write each number."""
    with np.errstate(all="ignore"):
        scaled = np.abs(numbers) * _DENOMINATORS
        whole = np.abs(scaled - np.rint(scaled)) <= 1e-14 * scaled
        bits = np.where(whole, np.log2((1 + scaled) * _DENOMINATORS), np.inf).min(axis=0)
        return np.asarray(
            np.minimum(bits, 100 + np.abs(np.log2(np.abs(numbers)))) + (numbers < 0) / 2
        )


def costs(points: Points) -> Array:
    return sum(map(_costs, points.columns.values()), np.zeros(len(points.origins)))


def cost(point: Mapping[Term, float]) -> float:
    return float(_costs(np.array(list(point.values()))).sum())


def roundings(
    point: Mapping[Term, float], count: int, rng: np.random.Generator
) -> dict[Term, Array]:
    """Points with a few or many coordinates rounded. Equal coordinates often move together."""
    share, together = rng.random(count) ** 2, rng.random(count) < 0.5
    # Some rows shrink every large coordinate by one factor, as a homogeneous claim allows.
    shrink = rng.choice([1, 2, 4, 10], count) / max(*map(abs, point.values()), 10.0)
    shrunk = rng.random(count) < 0.15
    columns: dict[Term, Array] = {}
    twins: dict[float, Array] = {}
    for x, number in point.items():
        grid = _DENOMINATORS[[0, 1, 2, 3, 4, 7, 9, 13], 0]
        digits = [float(f"{number:.{places}e}") for places in (0, 0, 1, 1, 2, 3, 5, 8)]
        with np.errstate(all="ignore"):
            near = [np.floor(number * grid) / grid, np.ceil(number * grid) / grid]
        options = np.concatenate([_PLAIN, digits, *near, [number / 2, number / 10, -number]])
        moves = rng.random(count) < np.maximum(share, 1 / len(point))
        column = np.where(moves, rng.choice(options, count), number)
        if abs(number) > 4:
            column = np.where(shrunk, np.floor(number * shrink + rng.random(count)), column)
        columns[x] = np.where(together, twins.setdefault(number, column), column)
    return columns
