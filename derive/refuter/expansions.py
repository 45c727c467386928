"""Rigorous asymptotic expansions: a function of x, for all x ≥ start, as a few ordered terms.

A term is a coefficient times a scale, exp(a·x² + b·x·ln x + c·x) · xᵈ · (ln x)ᵉ. Only the last
coefficient may vary with x, within its ball, and so it is the remainder.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import factorial
from typing import NamedTuple

from flint import arb, fmpq

from derive.kernel import numbers
from derive.kernel.numbers import NIL, UNIT, Number, Unknown, hull, settle

Scale = tuple[Number, ...]
_KEPT = 6


def power_scale(power: int, logarithms: int = 0) -> Scale:
    return NIL, NIL, NIL, fmpq(power), fmpq(logarithms)


CONSTANT = power_scale(0)
# The logarithms of the first four factors of a scale, as scales.
_EXPONENTS = (power_scale(2), power_scale(1, 1), power_scale(1), power_scale(0, 1))


class Part(NamedTuple):
    scale: Scale
    factor: Number
    steady: bool = True  # whether the factor is a constant


def compare(first: Scale, second: Scale) -> int | None:
    """The sign of the difference in growth."""
    for a, b in zip(first, second, strict=True):
        if a is not b and (side := numbers.sign(a - b)) != 0:
            return side
    return 0


def _product(first: Scale, second: Scale, power: Number = UNIT) -> Scale:
    """first·second^power. A rate stays the same object where it can, which `compare` sees."""

    def rate(a: Number, b: Number) -> Number:
        if numbers.sign(b) == 0:
            return a
        if numbers.sign(a) == 0 and power is UNIT:
            return b
        return NIL if a is b and power == -1 else settle(a + power * b)

    return tuple(map(rate, first, second))


@dataclass(frozen=True)
class Expansion:
    start: int  # at least 16, so that ln ln x ≥ 0
    parts: tuple[Part, ...] = ()

    def of(self, parts: Iterable[Part]) -> "Expansion":
        ordered: list[Part] = []
        for part in parts:
            _insert(ordered, part)
        last = next((k for k, part in enumerate(ordered) if not part.steady), _KEPT)
        if (last := min(last, _KEPT)) < len(ordered) - 1:
            ordered[last:] = [self._absorbed(ordered[last:])]
        return Expansion(self.start, tuple(ordered))

    def constant(self, number: Number, steady: bool = True) -> "Expansion":
        return self.of([Part(CONSTANT, number, steady)])

    def _absorbed(self, parts: list[Part] | tuple[Part, ...]) -> Part:
        scale, factor, steady = parts[0]
        for other in parts[1:]:
            factor += other.factor * hull(NIL, self._ceiling(_product(other.scale, scale, -UNIT)))
        return Part(scale, settle(factor), steady and len(parts) == 1)

    def _size(self, scale: Scale, x: int) -> Number:
        log = arb(x).log()
        logs = (x * x, x * log, x, log, log.log())
        return settle(arb(sum(rate * value for rate, value in zip(scale, logs, strict=True))).exp())

    def _steepness(self, scale: Scale) -> Number:
        """Shows that m falls, by a bound on x·m′/m that holds from `start` on unless m is (ln x)ᵉ.

        Looking at `start` is enough: each slope is an ever smaller share of the one before.
        """
        x, log = self.start, arb(self.start).log()
        slopes = (2 * x * x, x * (log + 1), x, 1, 1 / log)
        lead = next(k for k, rate in enumerate(scale) if numbers.sign(rate) != 0)
        rest = (numbers.maximum(scale[k], NIL) * slopes[k] for k in range(lead + 1, 5))
        steepness = scale[lead] * slopes[lead] + sum(rest)
        if not steepness < 0:
            raise Unknown
        return steepness

    def _ceiling(self, scale: Scale) -> Number:
        """The largest value of a scale that does not grow."""
        if compare(scale, CONSTANT) == 0:
            return UNIT
        self._steepness(scale)
        return self._size(scale, self.start)

    def __add__(self, other: "Expansion") -> "Expansion":
        return self.of(self.parts + other.parts)

    def __neg__(self) -> "Expansion":
        return self.scaled(-UNIT)

    def __sub__(self, other: "Expansion") -> "Expansion":
        return self + -other

    def __mul__(self, other: "Expansion") -> "Expansion":
        sums: dict[tuple[int, ...], Number] = {}

        def scale(first: Scale, second: Scale) -> Scale:
            """The same two balls give the same ball, so that their parts can still be ordered."""
            rates = zip(first, second, _product(first, second), strict=True)
            return tuple(sums.setdefault((id(a), id(b)), total) for a, b, total in rates)

        return self.of(
            Part(scale(a.scale, b.scale), settle(a.factor * b.factor), a.steady and b.steady)
            for a in self.parts
            for b in other.parts
        )

    def scaled(self, factor: Number) -> "Expansion":
        return self.of(part._replace(factor=settle(part.factor * factor)) for part in self.parts)

    def sign(self) -> int:
        """The same for all x ≥ start."""
        side = numbers.sign(self._absorbed(self.parts).factor) if self.parts else 0
        if side is None:
            raise Unknown
        return side

    def growth(self) -> int:
        """Positive if it may be unbounded, negative if it tends to 0."""
        growth = compare(self.parts[0].scale, CONSTANT) if self.parts else -1
        if growth is None:
            raise Unknown
        return growth

    def values(self) -> Number:
        """A ball that holds every value of a bounded function."""
        if self.growth() > 0:
            raise Unknown
        return self._absorbed([Part(CONSTANT, NIL), *self.parts[self.growth() == 0 :]]).factor + (
            self.parts[0].factor if self.growth() == 0 else NIL
        )

    def upper(self) -> Number:
        """An upper bound on the values."""
        if self.growth() < 0 and self.parts and self._absorbed(self.parts).factor <= 0:
            return NIL
        if self.growth() <= 0:
            return arb(self.values()).upper()
        scale, factor, _ = self._absorbed(self.parts)
        if not factor < 0:
            raise Unknown
        return arb(factor / self._ceiling(_product(CONSTANT, scale, -UNIT))).upper()

    def limit(self) -> Number | None:
        """Of a bounded function, if it is known to exist."""
        if self.growth() < 0:
            return NIL
        return self.parts[0].factor if self.growth() == 0 and self.parts[0].steady else None

    def smooth(self, derivative: Callable[[int, Number], Number], order: int = 4) -> "Expansion":
        """f of a bounded function, by Taylor's theorem. `derivative(k, z)` is the k-th of f."""
        values, centre = self.values(), self.limit()
        if centre is None:
            return self.constant(settle(derivative(0, values)), steady=False)
        step, power = self.of(self.parts[self.growth() == 0 :]), self.constant(UNIT)
        total = self.of([])
        for k in range(order + 1):
            factor = settle(derivative(k, centre if k < order else hull(values, centre)))
            total += power * self.constant(factor / factorial(k), steady=k < order)
            if not (power := power * step).parts:
                break
        return total

    def _split(self) -> tuple[Part, "Expansion"]:
        """The leading term of a positive function, and the quotient by it, which is near 1."""
        if self.sign() != 1:
            raise Unknown
        scale, factor, _ = lead = self.parts[0]
        rest = (
            Part(_product(s, scale, -UNIT), c / factor, steady) for s, c, steady in self.parts[1:]
        )
        return lead, self.of([Part(CONSTANT, UNIT), *rest])

    def power(self, exponent: Number) -> "Expansion":
        """Of a positive function."""

        def derivative(k: int, z: Number) -> Number:
            return (
                numbers.power(z, exponent)
                if k == 0
                else (exponent - k + 1) * derivative(k - 1, z) / z
            )

        (scale, factor, steady), rest = self._split()
        lead = Part(
            _product(CONSTANT, scale, exponent), settle(numbers.power(factor, exponent)), steady
        )
        return self.of([lead]) * rest.smooth(derivative)

    def log(self) -> "Expansion":
        def derivative(k: int, z: Number) -> Number:
            return numbers.log(z) if k == 0 else -factorial(k - 1) / (-z) ** k

        (scale, factor, steady), rest = self._split()
        if numbers.sign(scale[4]) != 0:
            raise Unknown
        lead = self.of(map(Part, _EXPONENTS, scale))
        return lead + self.constant(settle(numbers.log(factor)), steady) + rest.smooth(derivative)

    def exp(self) -> "Expansion":
        rates, bounded = [NIL] * 5, self
        while bounded.growth() > 0:
            scale, factor, steady = bounded.parts[0]
            place = next((k for k, x in enumerate(_EXPONENTS) if compare(scale, x) == 0), None)
            if place is None or not steady:
                return self._vanishing_exp()
            rates[place], bounded = factor, self.of(bounded.parts[1:])
        return self.of([Part(tuple(rates), UNIT)]) * bounded.smooth(lambda _, z: arb(z).exp())

    def _vanishing_exp(self) -> "Expansion":
        """Only an upper bound, where the exponent falls in a way that no scale has."""
        scale, factor, _ = self._absorbed(self.parts)
        place = next((k for k, x in enumerate(_EXPONENTS) if compare(scale, x) in (0, 1)), None)
        if place is None or not factor < 0:
            raise Unknown
        rates = [NIL] * 5
        rate = factor / self._ceiling(_product(_EXPONENTS[place], scale, -UNIT))
        rates[place] = settle(arb(numbers.maximum(rate, fmpq(-1000))).upper())
        return self.of([Part(tuple(rates), hull(NIL, UNIT), False)])

    def diverges(self) -> bool:
        """Whether its integral and its series certainly do."""
        if not self.parts or compare(self.parts[0].scale, power_scale(-1, -1)) not in (0, 1):
            return False
        return numbers.sign(self.parts[0].factor) is not None

    def tail(self, discrete: bool) -> Number:
        """The integral from `start`, or the sum over the integers beyond it."""
        total = NIL
        for scale, factor, _ in self.parts:
            slope = self._steepness(scale) if compare(scale, power_scale(-1)) == -1 else NIL
            if not slope < -1:
                raise Unknown
            first = self.start + discrete
            upper, lower = (self._size(scale, x) * x / (-1 - slope) for x in (self.start, first))
            is_power = all(numbers.sign(scale[k]) == 0 for k in (0, 1, 2, 4))
            total += factor * hull(lower if is_power else NIL, upper)
        return total


def _insert(ordered: list[Part], part: Part) -> None:
    if numbers.sign(part.factor) == 0:
        return
    for place, other in enumerate(ordered):
        side = compare(part.scale, other.scale)
        if side == 1:
            ordered.insert(place, part)
            return
        if side == 0:
            del ordered[place]
            merged = Part(
                other.scale, settle(part.factor + other.factor), part.steady and other.steady
            )
            _insert(ordered, merged)
            return
        if side is None:  # too close to order: both are at most a scale that is above each
            del ordered[place]
            above = (
                arb(numbers.maximum(a, b)).upper()
                for a, b in zip(part.scale, other.scale, strict=True)
            )
            factor = hull(NIL, part.factor) + hull(NIL, other.factor)
            _insert(ordered, Part(tuple(map(settle, above)), factor, False))
            return
    ordered.append(part)
