"""Suprema of one variable: branch and bound inside, and expansions at open or infinite ends."""

import heapq
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor, inf

from flint import arb

from derive import terms
from derive.kernel import numbers
from derive.kernel.derivative import derivative
from derive.kernel.intervals import End, enclosure, holds_on_box
from derive.kernel.numbers import Number, OutOfReach, Undefined, Unknown
from derive.kernel.theorem import RuleError
from derive.refuter.asymptotics import Expander, running
from derive.refuter.nodes import Attempt
from derive.refuter.point import Point
from derive.terms import Sym, Term

_SPLITS = 70


@dataclass
class Span:
    """A closed interval that holds the points where a guard on x is true."""

    low: End = -inf
    high: End = inf
    whole: bool = False


def span_of(x: Sym, guard: Term) -> Span:
    """For a guard whose only symbol is x."""
    span = Span()
    bounds: list[tuple[Term, Term]] = []
    for part in terms.conjuncts(guard):
        match part:
            case terms.InRange(_, low, high) | terms.Between(_, low, high) if part.args[0] == x:
                bounds += [(low, x), (x, high)]
            case terms.Le(terms.Abs(inner), limit) | terms.Lt(terms.Abs(inner), limit):
                bounds += [(-limit, inner), (inner, limit)]
            case terms.Le(left, right) | terms.Lt(left, right):
                bounds.append((left, right))
        span.whole |= isinstance(part, terms.InRange | terms.IsInt) and part.args[0] == x
    for left, right in bounds:
        if right == x and left.sort == terms.REAL and (known := enclosure(left, {})):
            span.low = max(span.low, known.low)
        if left == x and right.sort == terms.REAL and (known := enclosure(right, {})):
            span.high = min(span.high, known.high)
    return span


class Supremum:
    """Bounds on `body` where `guard` holds. Their only symbol is x.

    `lower` is a bound on a value that is taken, if one has been found.
    """

    def __init__(self, point: Point, x: Sym, guard: Term, body: Term) -> None:
        self.point, self.x, self.guard, self.body = point, x, guard, body
        self.lower: End = -inf
        self.slope: tuple[Term, list[Term]] | None
        try:
            self.slope = derivative(body, x)
        except (RuleError, ValueError):
            self.slope = None

    def upper(self) -> End:
        span = span_of(self.x, self.guard)
        if span.low > span.high:
            return -inf
        (low, left), (high, right) = self._tail(span, -1), self._tail(span, 1)
        if low > high:
            raise OutOfReach
        if span.whole and high - low < 2500:
            inside = [self._sample(Fraction(k)) for k in range(ceil(low), floor(high) + 1)]
            return max(left, right, *inside)
        for end in (low, high):
            self._sample(end)
        return max(left, right, self._branch(low, high))

    def _tail(self, span: Span, side: int) -> tuple[Fraction, End]:
        """Where the search stops short of an end, and a bound beyond."""
        end = span.high if side > 0 else span.low
        if not isinstance(end, float) and (
            span.whole or enclosure(self.body, {self.x: (end, end)})
        ):
            return end, -inf
        reach = 16 + sum(int(abs(x)) for x in (span.low, span.high) if not isinstance(x, float))
        for start in (16 * reach, 2**16 * reach) if span.whole else (2**20 * reach,):
            if isinstance(end, float):
                course, stop = running(start, side), Fraction(side * start)
            else:
                course, stop = (
                    running(start, -side, numbers.exact(end), -1),
                    end - Fraction(side, start),
                )
            try:
                beyond = _upper(Expander(self.point, self.x, course)(self.body).upper())
            except (Unknown, Undefined):
                continue
            # The expansion leaves out the end itself, where the body may jump.
            return stop, beyond if isinstance(end, float) else max(beyond, self._sample(end))
        raise OutOfReach

    def _sample(self, at: Fraction) -> End:
        """A bound on the value at one point, which may raise `lower`."""
        self.point.analyst.spend(self.body.size)
        there = self.point.moved(self.x, numbers.exact(at))
        if (inside := there.truth(self.guard)) is False:
            return -inf
        value = there.value(self.body if inside else Attempt(self.body))
        if inside:
            self.lower = max(self.lower, -_upper(-value))
        return _upper(value)

    def _bound(self, low: Fraction, high: Fraction) -> End:
        self.point.analyst.spend(25 * self.body.size)
        box, middle = {self.x: (low, high)}, (low + high) / 2
        self._sample(middle)
        if (natural := enclosure(self.body, box)) is None:
            return inf
        smooth = self.slope and all(holds_on_box(condition, box) for condition in self.slope[1])
        slopes = enclosure(self.slope[0], box) if self.slope and smooth else None
        if slopes is None or inf in (-slopes.low, slopes.high):
            return natural.high
        centre = high if slopes.low >= 0 else low if slopes.high <= 0 else middle
        rise = max(Fraction(slopes.high) * (high - centre), Fraction(slopes.low) * (low - centre))
        self._sample(centre)
        value = enclosure(self.body, {self.x: (centre, centre)})
        return (
            natural.high
            if value is None or value.high == inf
            else min(natural.high, value.high + rise)
        )

    def _branch(self, low: Fraction, high: Fraction) -> End:
        heap = [(-self._bound(low, high), low, high)]
        for _ in range(_SPLITS):
            top, low, high = heap[0]
            if (
                top != -inf
                and self.lower != -inf
                and -top - self.lower <= (max(top, -top) + 1) / 10**7
            ):
                break
            heapq.heappop(heap)
            cut = _cut(low, high)
            for a, b in ((low, cut), (cut, high)):
                heapq.heappush(heap, (-self._bound(a, b), a, b))
        return -heap[0][0]


def _cut(low: Fraction, high: Fraction) -> Fraction:
    """At 0, or at about the geometric mean where the ends differ in scale."""
    if low < 0 < high:
        return Fraction(0)
    if high <= 0:
        return -_cut(-high, -low)
    if high > 8 * max(low, 1 if low == 0 else 0):
        ratio = high / (low or 1)
        return (low or Fraction(1)) * (1 << int(ratio).bit_length() // 2)
    return (low + high) / 2


def _upper(number: Number) -> End:
    if numbers.is_exact(number):
        return numbers.fraction(number)
    if abs(number) < 1e-200:
        return Fraction(1, 10**200)
    if not abs(number) < 1e200:
        return Fraction(-(10**199)) if number < -1e199 else inf
    mantissa, exponent = map(int, arb(number).upper().man_exp())
    return mantissa * Fraction(2) ** exponent
