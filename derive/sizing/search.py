"""Bisection over the integers, however far apart the ends are."""

from collections.abc import Callable


def first_true(test: Callable[[int], bool], bad: int, good: int, guess: int | None = None) -> int:
    """An integer that passes, while its neighbour towards `bad` fails.

    `bad` is taken to fail and `good` to pass. A `guess` that is off by at most 1 ends the search.
    """
    probes = [] if guess is None else [guess + 1, guess - 1, guess]
    while abs(good - bad) > 1:
        low, high = sorted((bad, good))
        if probes:
            middle = probes.pop()
            if not low < middle < high:
                continue
        else:
            middle = halfway(low, high)
        bad, good = (bad, middle) if test(middle) else (middle, good)
    return good


def halfway(low: int, high: int) -> int:
    """On a logarithmic scale, where the ends are positive and far apart."""
    if low > 0 and high > 8 * low:
        return 1 << (low.bit_length() + high.bit_length() - 1) // 2
    return (low + high) // 2
