"""Exact binomial sizes against full scans in rationals."""

import random
from fractions import Fraction
from math import ceil, comb, log

import pytest
from flint import arb, ctx

import derive
from derive.kernel.numbers import exact
from derive.sizing.binomial import _by_halving, exact_size
from derive.sizing.binomial_tails import Tail, at_most, precise_risk, tails
from derive.sizing.worst_case import _tail_bound, worst_size


def true_risk(n, p, epsilon, sides=2):
    a, b = p.as_integer_ratio()
    high, low = n * (p + epsilon), n * (p - epsilon) if sides == 2 else -1
    bad = [*range(0, int(low // 1) + 1), *range(ceil(high), n + 1)]
    return Fraction(sum(comb(n, k) * a**k * (b - a) ** (n - k) for k in bad), b**n)


def scan(fails, epsilon, delta):
    hoeffding = ceil(log(2 / delta) / (2 * epsilon**2))
    return 1 + next((n for n in range(hoeffding, 0, -1) if fails(n)), 0)


@pytest.mark.parametrize(
    ("p", "epsilon", "delta", "least", "worst"),
    [
        ("1/2", "0.05", "0.01", "681", "681"),
        ("1/2", "0.02", "0.05", "2451", "2451"),
        ("0.9", "0.01", "0.05", "3501", "9701"),
        ("1/2", "0.005", "0.01", "66500", "66501"),
        ("1/2", "0.001", "0.01", "1659500", "1659501"),
    ],
)
def test_known_sizes(p, epsilon, delta, least, worst):
    assert derive.size("binomial", p=p, epsilon=epsilon, delta=delta).value == least
    assert derive.size("binomial", epsilon=epsilon, delta=delta).value == worst


@pytest.mark.parametrize("seed", range(80))
def test_a_given_p_against_a_scan(seed):
    rng = random.Random(seed)
    p, epsilon = Fraction(rng.randint(0, 20), 20), Fraction(rng.randint(2, 12), 20)
    delta, sides = Fraction(rng.randint(1, 60), rng.choice([64, 1000])), rng.choice([1, 2])
    if seed % 3 == 0:  # an exact tie
        delta = min(true_risk(rng.randint(2, 30), p, epsilon, sides), Fraction(1, 2)) or delta
    expected = scan(lambda n: true_risk(n, p, epsilon, sides) > delta, epsilon, delta)
    assert exact_size(p, epsilon, delta, sides) == expected
    with ctx.workprec(128):
        assert _by_halving(3 * expected + 40, tails(p, epsilon, sides), delta) + 1 == expected


@pytest.mark.parametrize("seed", range(16))
def test_the_worst_p_against_a_scan(seed):
    rng = random.Random(seed)
    epsilon, delta = Fraction(rng.randint(7, 24), 40), Fraction(rng.randint(2, 60), 100)
    sides = rng.choice([1, 2])

    def fails(n):
        jumps = {Fraction(k, n) + side * epsilon for k in range(n + 1) for side in (1, -1)}
        shares = jumps | {Fraction(k, 17) for k in range(18)}
        return any(true_risk(n, p, epsilon, sides) > delta for p in shares if 0 <= p <= 1)

    assert worst_size(epsilon, delta, sides) == scan(fails, epsilon, delta)


def test_the_bound_on_a_range_of_p_is_above_each_tail():
    rng = random.Random(0)
    with ctx.workprec(128):
        for _ in range(1500):
            n = int(10 ** rng.uniform(0.5, 6))
            distance = Fraction(rng.uniform(0.05, 2.5) / n**0.5).limit_denominator(10**6)
            k = rng.choice([rng.randrange(n), max(0, round(n * (0.5 - distance)))])
            p = Fraction(k, n) + distance
            if p < 1:
                least = max(distance, p - rng.choice([0, 0, Fraction(1, 50)]))
                most = p + (1 - p) * rng.choice([0, 0, Fraction(1, 30)])
                bound = _tail_bound(n, *(arb(exact(x)) for x in (least, most, distance)))
                assert not bound < at_most(n, k, p), (n, k, distance)


def test_a_tail_summed_in_doubles_is_a_tight_enclosure():
    rng = random.Random(0)
    with ctx.workprec(128):
        for _ in range(200):
            n, p = int(10 ** rng.uniform(0, 5)), Fraction(rng.randint(1, 999), 1000)
            tail = Tail(p, p * Fraction(rng.choice([1, 10, 100, 900]), 1000))
            quick = at_most(n, tail.cutoff(n), p)
            assert quick.overlaps(precise_risk(n, [tail]))
            assert quick.rel_accuracy_bits() > 30


def test_risk_and_radius():
    coin = derive.size("binomial", p=0.5, n=1000, epsilon=0.05, digits=20)
    assert coin.value == "0.0017305360849763176083"
    radius = Fraction(derive.size("binomial", p=0.5, n=100, delta=0.05, digits=4).value)
    assert radius == Fraction("0.1001")
    assert (
        true_risk(100, Fraction(1, 2), radius)
        <= 0.05
        < true_risk(100, Fraction(1, 2), Fraction(1, 10))
    )


def test_rare_events_and_extreme_risks():
    assert derive.size("binomial", p="1e-6", epsilon="1e-7", delta=0.05).value == "390000001"
    assert derive.size("binomial", p=0.3, epsilon=1.5, delta=0.05).value == "1"
    least = int(derive.size("binomial", p=0.5, epsilon=0.4, delta="1e-400").value)
    half, epsilon = Fraction(1, 2), Fraction(2, 5)
    assert (
        true_risk(least, half, epsilon)
        <= Fraction(1, 10**400)
        < true_risk(least - 1, half, epsilon)
    )
