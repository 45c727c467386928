"""The exact size and risk for the worst p.

For each n the risk is greatest at some p = k/n ± ε (X. Chen, arXiv 0707.2113), and by symmetry the
plus sign is enough. Ranges of k are cleared by a bound, and what is left is summed.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import count
from math import ceil, floor

from flint import arb, ctx

from derive.kernel.numbers import exact
from derive.sizing.binomial import safe_start
from derive.sizing.binomial_tails import PRECISION, Tail, is_within, risk, tails
from derive.sizing.points import Undecided

SMALLEST_EPSILON = Fraction(1, 10_000)
_MOST_SUMS = 100_000
_SHORT = 3  # a range of k that is cheaper to sum than to bound


def worst_size(epsilon: Fraction, delta: Fraction, sides: int = 2) -> int:
    if epsilon >= 1:
        return 1
    if epsilon < SMALLEST_EPSILON:
        raise Undecided(f"the worst p needs epsilon ≥ {float(SMALLEST_EPSILON):g}; give p")
    with ctx.workprec(PRECISION):
        limit, radius = arb(exact(delta)), arb(exact(epsilon))

        def is_safe(n: int) -> bool:
            """Zubkov and Serov's bound with Pinsker's inequality, which holds for every p."""
            return bool(sides * (arb(2 * n).sqrt() * (radius - arb(1) / n)).erfc() / 2 <= limit)

        counts = range(safe_start(is_safe, epsilon, delta), 0, -1)
    sums = count()
    failures = (n for n in counts if not is_always_within(n, epsilon, delta, sides, sums))
    return 1 + next(failures, 0)


def is_always_within(
    n: int, epsilon: Fraction, delta: Fraction, sides: int, sums: Iterator[int]
) -> bool:
    """`sums` counts the work, over as many calls as share it."""
    with ctx.workprec(PRECISION):
        limit = arb(exact(delta))
        suspects = _Candidates(n, epsilon, sides).uncleared(lambda: limit, sums)
        return all(is_within(n, parts, delta) for parts in suspects)


def worst_risk(n: int, epsilon: Fraction, sides: int) -> arb:
    """An enclosure of the greatest risk."""
    worst = arb(0)
    with ctx.workprec(PRECISION):
        suspects = _Candidates(n, epsilon, sides).uncleared(lambda: worst, count())
        for parts in suspects:
            worst = worst.max(risk(n, parts))
    return worst


class _Candidates:
    """At p = k/n + ε the lower tail ends at k, and the upper starts ⌈2nε⌉ above it.

    One-sided, it is the lower tail that is kept: the upper is its mirror image.
    """

    def __init__(self, n: int, epsilon: Fraction, sides: int) -> None:
        self.n, self.epsilon, self.sides = n, epsilon, sides
        self.radius = arb(exact(epsilon))
        self.other_radius = arb(ceil(2 * n * epsilon)) / n - self.radius

    def uncleared(self, limit: Callable[[], arb], sums: Iterator[int]) -> Iterator[list[Tail]]:
        """The tails at each p whose risk may exceed the limit, from the middle outwards."""
        last = ceil(self.n * (1 - self.epsilon)) - 1  # p = 1 has no risk
        centre = min(max(floor(self.n * (Fraction(1, 2) - self.epsilon)), 0), last)
        pending = [(0, centre), (centre + 1, last)]
        while pending:
            low, high = pending.pop()
            if low > high or self._bound(low, high) <= limit():
                continue
            if high - low >= _SHORT:
                middle = (low + high) // 2
                halves = [(low, middle), (middle + 1, high)]
                pending += halves if high <= centre else halves[::-1]
                continue
            for k in range(low, high + 1):
                yield tails(1 - Fraction(k, self.n) - self.epsilon, self.epsilon, self.sides)
                if next(sums) > _MOST_SUMS:
                    raise Undecided("too many values of p come close to the worst; give p")

    def _bound(self, low: int, high: int) -> arb:
        least, most = (arb(k) / self.n + self.radius for k in (low, high))
        total = _tail_bound(self.n, least, most, self.radius)
        if self.sides == 2:
            total += _tail_bound(self.n, 1 - most, 1 - least, self.other_radius)
        return total


def _tail_bound(n: int, least: arb, most: arb, distance: arb) -> arb:
    """At least P(X ≤ k) for k = n(p − d), wherever p lies in [least, most].

    Write v(x) = x(1 − x) and r = (k + 1)/(n + 1). The tail is a beta integral over u ≥ p. By
    Stirling's formula and the substitution w = √(2·KL(r, u)) it is at most the normal tail at
    √(n + 1)·w(p), times the greatest max(1, √(v(r)/v(u))). That is taken up to a point beyond which
    Hoeffding's inequality leaves almost nothing. Far from 1/2, Zubkov and Serov's bound is better.
    """

    def normal_tail(trials: int, gap: arb) -> arb:
        if not gap > 0:
            return arb(1)
        return (trials * _least_divergence(least, most, gap / trials)).sqrt().erfc() / 2

    coarse = normal_tail(n, n * distance - 1)
    reach = (distance**2 * (1 + distance**2) + arb(9) / n).sqrt()
    far = most + reach - distance
    if not far < 1:
        return coarse
    skew = (reach * (far - 0.5).max(arb(0)) / (far * (1 - far))).exp()
    fine = skew * normal_tail(n + 1, n * distance - 1 + least) + (-2 * n * reach * reach).exp()
    return fine if fine < coarse else coarse


def _least_divergence(least: arb, most: arb, gap: arb) -> arb:
    """At most KL(p − gap, p), which is convex: by the greatest variance, or by a tangent."""
    off_centre = (least - gap - 0.5).max(0.5 - most).max(arb(0))
    quadratic = gap * gap / (0.5 - 2 * off_centre * off_centre)
    p = (least + most) / 2
    r = p - gap
    if not (least > gap and most < 1):
        return quadratic
    down, up = (r / p).log(), ((1 - r) / (1 - p)).log()
    slope = down - up + gap / (p * (1 - p))
    return quadratic.max(r * down + (1 - r) * up - abs(slope) * (most - least) / 2)
