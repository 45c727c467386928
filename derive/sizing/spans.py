"""Closed intervals whose ends are exact Arb numbers or infinite.

The kernel's boxes round what lies beyond 2^±1024 and work at one precision. A size needs neither
limit: a VC bound multiplies n^1000 by e^(−n/10000), and N may have hundreds of digits.
"""

from collections.abc import Callable
from dataclasses import dataclass

from flint import arb

from derive.kernel.numbers import Number, Unknown

UP, DOWN, NOUGHT = arb.pos_inf(), arb.neg_inf(), arb(0)


@dataclass(frozen=True, slots=True)
class Span:
    """An infinite end is never attained, so 0·∞ is 0. Ends are exact, and so compare exactly."""

    low: arb
    high: arb

    def __neg__(self) -> "Span":
        return Span(self.high.neg(exact=True), self.low.neg(exact=True))

    def __add__(self, other: "Span") -> "Span":
        return Span(_below(self.low + other.low), _above(self.high + other.high))

    def __sub__(self, other: "Span") -> "Span":
        return self + -other

    def __mul__(self, other: "Span") -> "Span":
        if self.low >= NOUGHT and other.low >= NOUGHT:
            low = _below(_times(self.low, other.low))
            return Span(max(low, NOUGHT), _above(_times(self.high, other.high)))
        if self.high <= NOUGHT and self.low < NOUGHT:
            return -(-self * other)
        if other.high <= NOUGHT and other.low < NOUGHT:
            return -(self * -other)
        low = min(_below(_times(self.low, other.high)), _below(_times(self.high, other.low)))
        high = max(_above(_times(self.low, other.low)), _above(_times(self.high, other.high)))
        return Span(low, high)

    def __and__(self, other: "Span") -> "Span":
        return Span(max(self.low, other.low), min(self.high, other.high))

    def __or__(self, other: "Span") -> "Span":
        return Span(min(self.low, other.low), max(self.high, other.high))

    @property
    def sign(self) -> int:
        """0 unless every member has the same strict sign."""
        return 1 if self.low > NOUGHT else -1 if self.high < NOUGHT else 0

    def rising(self, function: Callable[[arb], arb], least: arb, most: arb) -> "Span":
        """The image under an increasing function whose values lie between `least` and `most`."""
        low = _below(function(self.low)) if self.low.is_finite() else least
        high = _above(function(self.high)) if self.high.is_finite() else most
        return Span(max(low, least), min(high, most))

    def exp(self) -> "Span":
        return self.rising(arb.exp, NOUGHT, UP)

    def log(self) -> "Span":
        """Of the positive members."""
        return self.rising(arb.log, DOWN, UP)

    def inverse(self, sign: int) -> "Span":
        """Of the members that have this sign."""
        if sign < 0:
            return -(-self).inverse(1)
        low = _below(1 / self.high) if self.high.is_finite() else NOUGHT
        return Span(max(low, NOUGHT), _above(1 / self.low) if self.low > NOUGHT else UP)


def around(number: Number | int) -> Span:
    ball = arb(number)
    if not ball.is_finite():
        raise Unknown
    return Span(ball.lower(), ball.upper())


def _times(left: arb, right: arb) -> arb:
    return NOUGHT if left.is_zero() or right.is_zero() else left * right


# Whatever is not finite, nan included, becomes the infinite end that says nothing.
def _below(ball: arb) -> arb:
    return ball.lower() if ball.is_finite() else DOWN


def _above(ball: arb) -> arb:
    return ball.upper() if ball.is_finite() else UP


ZERO, ONE = Span(NOUGHT, NOUGHT), Span(arb(1), arb(1))
POSITIVE, ANYTHING = Span(NOUGHT, UP), Span(DOWN, UP)
