"""Certified binomial tails, and the risk P(|X/n − p| ≥ ε) that two of them make up."""

from dataclasses import dataclass
from fractions import Fraction
from math import inf, log, sqrt

import numpy as np
from flint import arb, ctx, fmpq, fmpz

from derive.kernel.numbers import exact, fraction
from derive.sizing.points import Undecided

PRECISION = 128
_LONGEST_SERIES = 4_000_000
_EXACT_WORK = 10**9  # terms times bits
_ROUNDING = 2.0**-53


@dataclass(frozen=True)
class Tail:
    """P(X ≤ n·(p − distance)) for X ~ Bin(n, p). An upper tail is the lower tail of n − X."""

    p: Fraction
    distance: Fraction

    def cutoff(self, n: int) -> int:
        (a, b), (c, d) = self.p.as_integer_ratio(), self.distance.as_integer_ratio()
        return n * (a * d - c * b) // (b * d)


def tails(p: Fraction, epsilon: Fraction, sides: int) -> list[Tail]:
    """Those that can occur. One side is the upper one."""
    shares = [1 - p, p][:sides]
    return [Tail(share, epsilon) for share in shares if epsilon <= share < 1]


def mass(n: int, k: int, p: Fraction) -> arb:
    """P(X = k)."""
    success, failure = arb(exact(p)), arb(exact(1 - p))
    ways = arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()
    return (ways + k * success.log() + (n - k) * failure.log()).exp()


def at_most(n: int, k: int, p: Fraction) -> arb:
    """P(X ≤ k), to about 10 digits."""
    if k < 0 or k >= n:
        return arb(int(k >= 0))
    if k > n * p:
        return 1 - at_most(n, n - k - 1, 1 - p)
    return mass(n, k, p) * _series(n, k, p)


def _series(n: int, k: int, p: Fraction) -> arb:
    """P(X ≤ k)/P(X = k) for k ≤ np, whose terms fall by ever smaller ratios.

    In doubles, for speed. All terms are positive, and each has met at most 8 roundings a step, the
    summation included, so the ball allows 10 a step. Underflow loses far less than that.
    """
    if k == 0:
        return arb(1)
    first = float(k * (1 - p) / ((n - k + 1) * p))
    decay = -log(first) if first else inf
    spread = 1 / k + 1 / (n - k + 1)  # the second difference of the logarithm of the terms
    length = min(k, 8 + int(56 / (decay + sqrt(decay * decay + 56 * spread)) * 1.1))
    if length > _LONGEST_SERIES or n >= 2**53:
        raise Undecided("the binomial distribution is too wide to sum")
    steps = np.arange(length + 1, dtype=np.float64)
    ratios = (k - steps) / (n - k + 1 + steps) * float((1 - p) / p)
    terms = np.cumprod(ratios[:-1])
    total = arb(1.0 + float(terms.sum()))
    rest = arb(float(terms[-1])) * float(ratios[-1]) / (1 - arb(float(ratios[-1])))
    return total * arb(1, 10 * (length + 1) * _ROUNDING) + arb(0, (2 * rest).upper())


def risk(n: int, parts: list[Tail]) -> arb:
    with ctx.workprec(PRECISION):
        each = {tail: at_most(n, tail.cutoff(n), tail.p) for tail in set(parts)}
        return sum((each[tail] for tail in parts), arb(0))


def is_within(n: int, parts: list[Tail], delta: Fraction) -> bool:
    """Whether the risk is at most δ. A tie is settled in rationals."""
    with ctx.workprec(PRECISION):
        ball, limit = risk(n, parts), arb(exact(delta))
    if ball <= limit or ball > limit:
        return bool(ball <= limit)
    if (rational := exact_risk(n, parts)) is not None:
        return rational <= delta
    with ctx.workprec(4 * PRECISION):
        ball, limit = precise_risk(n, parts), arb(exact(delta))
    if ball <= limit or ball > limit:
        return bool(ball <= limit)
    raise Undecided(f"at n = {n} the risk agrees with delta to 100 digits")


def exact_risk(n: int, parts: list[Tail]) -> Fraction | None:
    """None where that would take too long."""
    if any(n * n * tail.p.denominator.bit_length() > _EXACT_WORK for tail in parts):
        return None
    return fraction(sum((_exactly(n, tail) for tail in parts), fmpq(0)))


def precise_risk(n: int, parts: list[Tail]) -> arb:
    """To nearly the working precision."""
    return sum((_precisely(n, tail) for tail in parts), arb(0))


def _exactly(n: int, tail: Tail) -> fmpq:
    a, b = tail.p.as_integer_ratio()
    term, total = fmpz(b - a) ** n, fmpz(0)
    for i in range(tail.cutoff(n) + 1):
        total += term
        term = term * ((n - i) * a) // ((i + 1) * (b - a))
    return fmpq(total, fmpz(b) ** n)


def _precisely(n: int, tail: Tail) -> arb:
    k, odds = tail.cutoff(n), arb(exact((1 - tail.p) / tail.p))
    if k < 0:
        return arb(0)
    term, total, small = arb(1), arb(1), arb(2) ** -ctx.prec
    for i in range(k, 0, -1):
        if term < small:  # the i terms that are left are smaller still
            total += arb(0, (i * term).upper())
            break
        term = term * odds * i / (n - i + 1)
        total += term
    return mass(n, k, tail.p) * total
