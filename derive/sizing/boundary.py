"""The boundary of a bound in a real unknown, as a decimal on the safe side of it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor

from derive.kernel.numbers import Number
from derive.sizing.points import Condition, Point, Undecided
from derive.sizing.search import first_true
from derive.sizing.values import decade, decimal
from derive.terms import Relation

MOST_DIGITS = 1_000
_TWO, _TEN = Fraction(2), Fraction(10)
_NEAR = [_TWO**k for k in (*range(-24, -8, 4), *range(-8, 8), *range(8, 41, 4))] + [
    Fraction(k, 16) for k in (3, 6, 10, 12, 14, 15)
]
_FAR = [_TWO ** (side << k) for k in range(5, 19) for side in (1, -1)] + [
    1 - _TWO ** -(1 << k) for k in range(3, 11)
]
_WHOLE = [0, *(1 << k for k in (*range(12), *range(12, 65, 4)))]
_EDGE_STEPS = 48


@dataclass(frozen=True)
class Crossing:
    """The bound fails at `bad` and holds at `good`."""

    bad: Fraction
    good: Fraction

    @property
    def above(self) -> bool:
        return self.good > self.bad


def crossings(condition: Condition, hints: Iterable[Fraction], end: int | None) -> list[Crossing]:
    """Changes of truth between 0 and `end`, in order, as far as a grid and the hints show them."""
    near_hints = [hint * (1 + side * _TWO**-80) for hint in hints for side in (1, -1)]
    seen: dict[Fraction, bool | None] = {}
    for grid in (_NEAR + near_hints, _FAR):
        points = {point if end is None else min(point, Fraction(end)) for point in grid}
        seen |= {point: _verdict(condition, point) for point in points}
        if found := list(_changes(condition, seen)):
            return found
    return []


def whole_crossings(condition: Condition) -> list[Crossing]:
    """The same for an unknown that must be whole. Each is a pair of neighbours."""
    seen: list[tuple[int, bool]] = []
    for count in _WHOLE:
        try:
            seen.append((count, condition.holds(count) is True))
        except Undecided:
            break
    found = []
    for (low, first), (high, second) in pairwise(seen):
        if first != second:
            bad, good = (high, low) if first else (low, high)
            good = first_true(lambda count: condition.holds(count) is True, bad, good)
            found.append(Crossing(Fraction(good + (1 if first else -1)), Fraction(good)))
    return found


def _verdict(condition: Condition, point: Fraction) -> bool | None:
    try:
        return condition.holds(point)
    except Undecided:
        return None


def _changes(condition: Condition, seen: dict[Fraction, bool | None]) -> Iterator[Crossing]:
    for low, high in pairwise(sorted(seen)):
        inside, outside = (high, low) if seen[low] is None else (low, high)
        verdict, other = seen[inside], seen[outside]
        if verdict is None:
            continue
        # A change may hide just inside the edge of the domain.
        for _ in range(_EDGE_STEPS if other is None else 0):
            middle = (inside + outside) / 2
            other = _verdict(condition, middle)
            inside, outside = (middle, outside) if other == verdict else (inside, middle)
            if other not in (None, verdict):
                break
        if other not in (None, verdict):
            yield Crossing(outside, inside) if verdict else Crossing(inside, outside)


def is_smooth(condition: Condition, crossing: Crossing) -> bool:
    """Whether the sides meet there, as they do not at a pole or a stray point of the domain."""

    def gap(at: Fraction) -> Number | None:
        sides = condition.formula.args
        return Point({**condition.values, condition.unknown: at}).number(sides[0] - sides[1])

    if not isinstance(condition.formula, Relation):
        return True
    bad, good = crossing.bad, crossing.good
    for _ in range(12):
        middle = (bad + good) / 2
        verdict = _verdict(condition, middle)
        if verdict is None:
            return False
        bad, good = (bad, middle) if verdict else (middle, good)
    before, after = gap(crossing.bad), gap(bad)
    return before is None or after is None or not abs(after) > 2 * abs(before)


def safe_decimal(
    holds: Callable[[Fraction], bool], crossing: Crossing, digits: int, hint: Fraction | None = None
) -> str:
    """A decimal at which the bound holds, and fails one unit of the last digit further on.

    It has more digits than asked only where the bound holds on too short a range for fewer.
    """
    low, high = sorted((crossing.bad, crossing.good))

    def past(point: Fraction) -> bool:
        return point >= high or (point > low and holds(point) == crossing.above)

    tens = first_true(lambda e: past(_TEN**e), decade(low) - 1, decade(high) + 1) - 1
    unit = _TEN ** (tens - digits + 1)
    first, last = max(low, _TEN**tens), min(high, _TEN ** (tens + 1))
    guess = None if hint is None else ceil(hint / unit)
    steps = first_true(
        lambda k: past(k * unit), ceil(first / unit) - 1, floor(last / unit) + 1, guess
    )
    value = (steps if crossing.above else steps - 1) * unit
    if holds(value):
        return decimal(value, digits + 1)
    if digits > MOST_DIGITS:
        raise Undecided("the bound holds on too short a range")
    return safe_decimal(holds, crossing, 2 * digits, hint)
