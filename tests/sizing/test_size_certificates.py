"""What "holds from N on" means where a bound is awkward, and the enclosures behind it."""

import random
from fractions import Fraction

import mpmath
import pytest
import sympy
from flint import arb, ctx

import derive
from derive import terms as t
from derive.kernel.numbers import Undefined, Unknown
from derive.sizing.points import Condition
from derive.sizing.ties import is_zero
from derive.sizing.trends import Stretch
from derive.sizing.typed import N, read_bound


@pytest.mark.parametrize(
    ("bound", "least"),
    [
        ("1/4/(n*0.05**2) <= 0.01", 10_000),
        ("1/4/(n*0.05**2) < 0.01", 10_001),
        ("sqrt(2)/sqrt(n) <= 0.1", 200),
        ("sqrt(2)/sqrt(n) < 0.1", 201),
        ("log(8)/log(2) <= 1*n", 3),
        ("exp(-n*log(10)) <= 1e-7", 7),
        ("exp(-n/10) <= exp(-5)", 50),
        ("1/n <= 2*1", 1),
        ("1/(n - 50)**2 <= 2", 51),
        ("log(n - 7) >= -100", 8),
        ("exp(-(n - 10**9)**2) + 1/n <= 0.01", 10**9 + 3),
        ("1/n + exp(-n) <= 1e-6", 10**6 + 1),
        ("3**n*4**(-n) <= 1e-6", 49),
        ("ceiling((n + 1)*0.999999)/n <= 1", 999_999),
        ("10 <= 1*n <= n**2/30", 30),
    ],
)
def test_ties_holes_and_late_failures(bound, least):
    assert derive.size(bound).value == str(least)


def test_a_bound_that_first_fails_at_thirty_digits():
    with mpmath.workdps(60):
        root = -2 * mpmath.lambertw(-mpmath.sqrt(mpmath.mpf(1) / 10) / 2, -1) * 10**30
        least = str(int(mpmath.ceil(root.real)))
    assert derive.size("n**2*exp(-n/10**30) <= 10**59").value == least
    assert derive.size("n**2*exp(-n/10**30) + 2**(-n) <= 10**59").value == least


@pytest.mark.parametrize(
    ("bound", "reason"),
    [
        ("1/n + 0.1 <= 0.05", "fails for all large n"),
        ("1/n + n/10**9 <= 0.01", "starts to hold at n = 101, and ceases after 9999899"),
        ("1/log(log(n + 2)) <= 0.01", "still fails at 2^8192"),
        ("sqrt(100 - n) <= 5", "undefined"),
        (r"\binom{2n}{n}4^{-n} \le 0.01", "it holds at n = 3183"),
        (r"\sqrt{n+1} - \sqrt{n} \le 0.003", "it holds at n = 27778"),
        (r"\sin(n) \le 0.999", "No size is certified"),
        (r"\frac{1}{n}\sum_{i=1}^n \frac{1}{i} \le 0.1", "it holds at n = 44"),
    ],
)
def test_no_number_without_a_certificate(bound, reason):
    result = derive.size(bound)
    assert result.value is None
    assert reason in result.reason


def test_only_exact_zeros_are_ties():
    def vanishes(text):
        return is_zero(read_bound(text)[0].left, {})

    assert vanishes("log(6) - log(2) - log(3)")
    assert vanishes("(sqrt(2) + sqrt(3))**2 - 5 - 2*sqrt(6)")
    assert not vanishes("log(6) - log(2)*log(3)")
    assert not vanishes("sqrt(2) + sqrt(3) - sqrt(5)")
    assert not vanishes("sqrt((1 - sqrt(2))**2) - (1 - sqrt(2))")


def random_term(rng, depth):
    if depth == 0:
        return (
            N if rng.random() < 0.6 else t.Num(Fraction(rng.randint(-40, 90), rng.choice([1, 7])))
        )
    u, v = random_term(rng, depth - 1), random_term(rng, rng.randrange(depth))
    exponent = t.Num(rng.choice([2, 3, -1, Fraction(1, 2)]))
    plain = [u + v, u - v, u * v, u / v, u**exponent, t.Log(u), t.Min(u, v), t.Max(u, v), t.Abs(u)]
    steep = [t.Exp(-t.sqrt(t.Abs(u) + 1)), t.Erfc(u / 50), t.Tanh(u / 30)]
    whole = [t.Ceil(u), t.Floor(u), t.Binomial(N + 2, t.Num(3)) * u, t.Factorial(N) / u]
    return rng.choice(plain + steep + whole)


def test_enclosures_hold_the_values():
    rng, enclosed = random.Random(1), 0
    for _ in range(1500):
        term, low = random_term(rng, rng.randint(1, 3)), rng.randint(1, 120)
        high = rng.choice([None, low + rng.randint(1, 60)])
        condition = Condition(term <= 0, N, {})
        with ctx.workprec(100):
            try:
                trend = Stretch(condition, low, high, linear=rng.random() < 0.3).trend(term)
            except (Unknown, Undefined):
                continue
        enclosed += 1
        for n in (low, low + 1, rng.randint(low, high or 10**3), high or 10**4):
            with ctx.workprec(400):
                try:
                    value = arb(condition.point.value(t.substitute(term, {N: t.Num(n)})))
                except Unknown:
                    continue
            assert not value < trend.values.low, (term, low, high, n)
            assert not value > trend.values.high, (term, low, high, n)
            assert not (trend.sign and value * trend.sign <= 0), (term, low, high, n)
    assert enclosed > 800


def test_real_values_are_rounded_to_the_safe_side():
    hoeffding = r"2e^{-2n\epsilon^2} \le \delta"
    assert derive.size(hoeffding, n=500, delta=0.05, digits=3).value == "0.0608"
    assert derive.size(hoeffding, n=1000, epsilon=0.05, digits=3).value == "0.0135"
    assert derive.size("sigma**2/(n*0.01) <= 0.05", n=1000, digits=3).value == "0.707"
    assert derive.size("1/(n*epsilon**2) <= 0.01", n=10_000).value == "0.1"


def test_a_sufficient_formula_is_safe_and_says_what_it_wastes():
    result = derive.size(r"4(2n)^d e^{-n\epsilon^2/8} \le \delta", d=10, epsilon=0.05, delta=0.05)
    simple = result.as_json()["sufficient"]
    number = sympy.sympify(simple["formula"]).subs({"d": 10, "epsilon": 0.05, "delta": 0.05})
    assert "LambertW" not in simple["formula"]
    assert int(simple["value"]) == sympy.ceiling(number) > int(result.value)
    assert simple["waste"] == pytest.approx(int(simple["value"]) / 452_957 - 1, abs=1e-4)


def test_an_unknown_that_must_be_whole():
    scenario = r"\sum_{i=0}^{d-1}\binom{n}{i}\epsilon^i(1-\epsilon)^{n-i} \le \beta"
    for n, most in ((3768, "8"), (3767, "7")):
        result = derive.size(scenario, n=n, epsilon=0.01, beta=1e-9)
        assert (result.value, result.above) == (most, False)


def test_sympy_expressions_are_bounds():
    n, epsilon, delta = sympy.symbols("n epsilon delta", positive=True)
    result = derive.size(2 * sympy.exp(-2 * n * epsilon**2) <= delta, epsilon=0.05, delta=0.01)
    assert (result.value, result.formula) == ("1060", "log(2/delta)/(2*epsilon**2)")
