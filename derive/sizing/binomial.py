"""The exact size for a known p: the least N with P(|X/n − p| ≥ ε) ≤ δ for every n ≥ N.

The risk is saw-toothed in n, so bisection is wrong. A bound that falls with n covers all counts
from some start on, and the true risk is followed down from there until it first fails.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import repeat
from math import ceil, log

from flint import arb, ctx

from derive.kernel.numbers import exact
from derive.sizing.binomial_tails import PRECISION, Tail, at_most, is_within, mass, tails
from derive.sizing.points import Undecided

LONGEST_WALK = 1_000_000
_RARE = Fraction(1, 2000)  # below this p, a tooth of the saw is long enough to skip


def exact_size(p: Fraction, epsilon: Fraction, delta: Fraction, sides: int = 2) -> int:
    parts = tails(p, epsilon, sides)
    if not parts:
        return 1
    rare = min(p, 1 - p)
    if rare / epsilon > LONGEST_WALK * _RARE and 1 / epsilon > LONGEST_WALK:
        raise Undecided(f"the exact size needs epsilon ≥ {1 / LONGEST_WALK:g}, or a smaller p")
    with ctx.workprec(PRECISION):
        limit = arb(exact(delta))
        bounds = [_falling_bound(tail) for tail in parts]
        start = safe_start(lambda n: sum(bound(n) for bound in bounds) <= limit, epsilon, delta)
        search = _by_halving if rare < _RARE else _by_walking
        return search(start, parts, delta) + 1


def safe_start(is_safe: Callable[[int], bool], epsilon: Fraction, delta: Fraction) -> int:
    """A count, near the least, that passes a test which is monotone from 1/ε on."""
    low = ceil(1 / epsilon)
    high = 2 * low + ceil(Fraction(log(2 * delta.denominator) - log(delta.numerator)) / epsilon**2)
    while not is_safe(high):
        high *= 2
    while high - low > 1 / epsilon / 16 + 1:
        middle = (low + high) // 2
        low, high = (low, middle) if is_safe(middle) else (middle, high)
    return high


def _falling_bound(tail: Tail) -> Callable[[int], arb]:
    """Zubkov and Serov (2013): P(X ≤ k) ≤ Φ(−√(2n·KL((k + 1)/n, p))), for k + 1 < np.

    Here (k + 1)/n is at most p − ε + 1/n, and with that the bound falls once n > 1/ε.
    """
    p, q, edge = (arb(exact(x)) for x in (tail.p, 1 - tail.p, tail.p - tail.distance))

    def bound(n: int) -> arb:
        share = edge + arb(1) / n
        divergence = share * (share / p).log() + (1 - share) * ((1 - share) / q).log()
        return (n * divergence).sqrt().erfc() / 2

    return bound


def _by_walking(start: int, parts: list[Tail], delta: Fraction) -> int:
    """The last count up to `start` that fails, or 0."""
    distinct = list(dict.fromkeys(parts))
    limit = arb(exact(delta)) * len(distinct) / len(parts)  # equal tails are followed once
    first, *others = [_descent(start, tail) for tail in distinct]
    second = others[0] if others else repeat(arb(0))
    for n, lower, upper in zip(range(start, 0, -1), first, second, strict=False):
        total = lower + upper
        if not total <= limit and (total > limit or not is_within(n, parts, delta)):
            return n
    return 0


def _descent(n: int, tail: Tail) -> Iterator[arb]:
    """The tail at n, n − 1, …, 1, by recurrences for P(X ≤ k) and P(X = k)."""
    top, bottom = (tail.p - tail.distance).as_integer_ratio()
    p, inverse = arb(exact(tail.p)), arb(exact(1 / (1 - tail.p)))
    odds = arb(exact((1 - tail.p) / tail.p))
    k = tail.cutoff(n)
    total, point = at_most(n, k, tail.p), mass(n, k, tail.p)
    while True:
        yield total
        point = point * inverse * (n - k) / n
        total += p * point
        n -= 1
        if n * top < k * bottom:
            total -= point
            point = point * odds * k / (n - k + 1)
            k -= 1


def _by_halving(start: int, parts: list[Tail], delta: Fraction) -> int:
    """The same, where a cut-off seldom moves: whole ranges of counts are cleared at once."""
    limit, pending = arb(exact(delta)), [(1, start)]
    while pending:
        low, high = pending.pop()
        if not is_within(high, parts, delta):
            return high
        if low < high and not sum(_most(low, high, tail) for tail in parts) <= limit:
            middle = (low + high) // 2
            pending += [(low, middle), (middle + 1, high)]
    return 0


def _most(low: int, high: int, tail: Tail) -> arb:
    """More trials give no fewer successes, and no fewer failures."""
    if tail.p < Fraction(1, 2):
        return at_most(low, tail.cutoff(high), tail.p)
    return at_most(high, high - low + tail.cutoff(low), tail.p)
