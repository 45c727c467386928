"""The exact binomial answer for n, δ or ε, at a given p or at the worst."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import count

from flint import arb, ctx

from derive.errors import InputError
from derive.sizing.binomial import exact_size
from derive.sizing.binomial_tails import PRECISION, exact_risk, is_within, precise_risk, risk, tails
from derive.sizing.boundary import Crossing, safe_decimal
from derive.sizing.points import Undecided
from derive.sizing.values import Values, decimal, decimal_above, written
from derive.sizing.worst_case import is_always_within, worst_risk, worst_size

UNKNOWNS = ("n", "delta", "epsilon")
_WORST_DIGITS = 8
_LARGEST_N = 10**13


@dataclass(frozen=True)
class Binomial:
    """Trials with success probability `p`, or with the worst p if that is None."""

    p: Fraction | None
    sides: int = 2

    def __post_init__(self) -> None:
        if self.p is not None and not 0 <= self.p <= 1:
            raise InputError(f"p is a probability, between 0 and 1, but is {written(self.p)}")

    def solve(self, unknown: str, values: Values, digits: int) -> str:
        """Raises `Undecided` past the limits of the method."""
        if unknown == "n":
            return str(self.size(values["epsilon"], values["delta"]))
        n = int(values["n"])
        if n > _LARGEST_N:
            raise Undecided(f"the exact binomial needs n ≤ {_LARGEST_N:.0e}")
        if self.p is None:
            digits = min(digits, _WORST_DIGITS)
        if unknown == "delta":
            return self.risk(n, values["epsilon"], digits)
        return self.radius(n, values["delta"], digits)

    def size(self, epsilon: Fraction, delta: Fraction) -> int:
        if self.p is None:
            return worst_size(epsilon, delta, self.sides)
        return exact_size(self.p, epsilon, delta, self.sides)

    def holds(self, n: int, epsilon: Fraction, delta: Fraction) -> bool:
        if self.p is None:
            return is_always_within(n, epsilon, delta, self.sides, count())
        return is_within(n, tails(self.p, epsilon, self.sides), delta)

    def risk(self, n: int, epsilon: Fraction, digits: int) -> str:
        """Rounded up."""
        with ctx.workprec(PRECISION + 4 * digits):
            if self.p is None:
                ball = worst_risk(n, epsilon, self.sides)
            else:
                parts = tails(self.p, epsilon, self.sides)
                if (rational := exact_risk(n, parts)) is not None:
                    return decimal(rational, digits)
                ball = precise_risk(n, parts) if digits > _WORST_DIGITS else risk(n, parts)
            return decimal_above(ball.min(arb(1)), digits)

    def radius(self, n: int, delta: Fraction, digits: int) -> str:
        """The risk falls in steps as ε grows, and the answer lies just above one of them."""
        tiny = Fraction(1, 10 ** (digits + 20))
        if self.holds(n, tiny, delta):
            return decimal(tiny, digits)
        return safe_decimal(
            lambda at: self.holds(n, at, delta), Crossing(tiny, Fraction(2)), digits
        )

    def assumptions(self) -> tuple[str, ...]:
        event = "two-sided: P(|X/n − p| ≥ ε)" if self.sides == 2 else "one-sided: P(X/n − p ≥ ε)"
        share = "whatever p is" if self.p is None else f"p = {written(self.p)}"
        return f"{event} ≤ δ, exactly", f"X ~ Binomial(n, p), {share}"
