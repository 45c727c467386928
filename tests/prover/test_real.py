"""The prover for elementary real goals, on terms that are built by hand."""

from fractions import Fraction

import numpy as np
import pytest

from derive.kernel.theorem import Theorem
from derive.prover.context import Context
from derive.prover.explain import methods
from derive.prover.problem import Problem
from derive.prover.prove import start
from derive.prover.real import decide
from derive.prover.real.decide import plausible, prove_real
from derive.prover.real.points import Points, draw, points_of
from derive.terms import (
    HALF,
    OMEGA,
    ONE,
    PI,
    ZERO,
    Abs,
    Arccos,
    Arcsin,
    Arctan,
    Ceil,
    Cos,
    Cosh,
    Exp,
    Floor,
    Iff,
    Indicator,
    IsInt,
    Ite,
    Log,
    LogBase,
    Max,
    Min,
    NormalCdf,
    Num,
    Sin,
    Sym,
    Tanh,
    Term,
    conjuncts,
    eq,
    expect,
    ne,
    sqrt,
)

a, b, c, d, k, n, p, q, t, x, y = map(Sym, "abcdknpqtxy")
THIRD, TWO = Fraction(1, 3), Num(2)


def count(symbol):
    return IsInt(symbol) & (symbol >= 1)


def unit(symbol):
    return (symbol > 0) & (symbol < 1)


def divergence(p, q):
    return p * Log(p / q) + (1 - p) * Log((1 - p) / (1 - q))


def bennett(u):
    return (1 + u) * Log(1 + u) - u


def context_of(hypotheses, goal) -> Context:
    return start(Problem(goal, tuple(part for h in hypotheses for part in conjuncts(h))))


def proof(hypotheses, goal, deep=True) -> Theorem | None:
    context = context_of(hypotheses, goal)
    theorem = prove_real(context, goal, deep)
    if theorem is not None:
        assert theorem.conclusion == goal
        assert theorem.hypotheses <= context.known.keys()
    return theorem


SHALLOW = {
    "exponents add": ([], eq(Exp(x / 2) * Exp(x / 3) * Exp(x / 6), Exp(x))),
    "powers commute": ([a > 0, b > 0], eq(a ** Log(b), b ** Log(a))),
    "a radius meets its risk": (
        [count(n), unit(d), eq(t, sqrt(Log(2 / d) / (2 * n)))],
        eq(2 * Exp(-2 * n * t**2), d),
    ),
    "roots of several degrees": ([x > 0], eq(sqrt(x) * x**THIRD, x ** Fraction(5, 6))),
    "a square under a root": ([], eq(sqrt(x**2), Abs(x))),
    "a square under a logarithm": ([ne(x, 0)], eq(Log(x**2), 2 * Log(Abs(x)))),
    "an odd root of either sign": ([], eq((x**3) ** THIRD, x)),
    "an exact tie": ([], eq(LogBase(Num(4), Num(32)), Fraction(5, 2))),
    "a nested root": ([], eq(sqrt(3 + 2 * sqrt(2)), 1 + sqrt(2))),
    "a close constant": ([], Exp(PI) - PI < 20),
    "a base of any sign": ([count(n)], eq(x ** (n + 1), x * x**n)),
    "parity": ([count(n)], eq((-1) ** (n + 1), -((-1) ** n))),
    "a base that may vanish": ([count(n), x >= 0, x <= 1], (1 - x) ** n <= Exp(-n * x)),
    "a half angle": ([], eq(1 - Cos(x), 2 * Sin(x / 2) ** 2)),
    "special angles": ([], eq(Arcsin(HALF) + Arctan(-ONE) + Arccos(ZERO), 5 * PI / 12)),
    "a hyperbolic function": ([], eq(Tanh(x / 2), 2 / (1 + Exp(-x)) - 1)),
    "the normal law is symmetric": ([], eq(1 - NormalCdf(x), NormalCdf(-x))),
    "the normal law increases": ([], Iff(x <= y, NormalCdf(x) <= NormalCdf(y))),
    "an indicator": ([a > 0], Indicator(x >= t) <= Exp(a * (x - t))),
    "cases": ([x >= 0], Ite(x <= 1, x**2 / 2, x - HALF) <= x**2 / 2),
    "an inverted bound": (
        [count(n), t > 0, unit(d)],
        Iff(sqrt(Log(1 / d) / (2 * n)) <= t, Exp(-2 * n * t**2) <= d),
    ),
    "a rounded size": ([count(k), unit(d)], (k >= Ceil(LogBase(TWO, 1 / d))) >> (2**-k <= d)),
    "a floor": ([count(k), 2**k <= x, x < 2 ** (k + 1), x > 0], k <= Floor(LogBase(TWO, x))),
    "integers are apart": ([count(n), count(k), n < k], 2 * 2**n <= 2**k),
    "a soft maximum": ([], Log(Exp(a) + Exp(b)) <= Max(a, b) + Log(TWO)),
    "one of two tails": (
        [t > 0, a > 0, b > 0],
        Exp(-(t**2) / (2 * (a + b * t))) <= Exp(-(t**2) / (4 * a)) + Exp(-t / (4 * b)),
    ),
    "contradictory hypotheses": ([x > 0, Log(x) > x], x < 0),
}
DEEP = {
    "Hoeffding": ([p >= 0, p <= 1], Log(1 - p + p * Exp(t)) - p * t <= t**2 / 8),
    "Hoeffding on an interval": (
        [a <= 0, b >= 0, a < b],
        b / (b - a) * Exp(t * a) - a / (b - a) * Exp(t * b) <= Exp(t**2 * (b - a) ** 2 / 8),
    ),
    "Pinsker with 0 log 0": ([p >= 0, p <= 1, unit(q)], divergence(p, q) >= 2 * (p - q) ** 2),
    "Bennett gives Bernstein": (
        [n > 0, a > 0, b > 0, t > 0],
        Exp(-n * a / b**2 * bennett(b * t / a)) <= Exp(-n * t**2 / (2 * (a + b * t / 3))),
    ),
    "Chernoff": ([a > 0, d > 0], (Exp(d) / (1 + d) ** (1 + d)) ** a <= Exp(-(d**2) * a / (2 + d))),
    "Young": ([a >= 0, b >= 0, p > 1, q > 1, eq(1 / p + 1 / q, 1)], a * b <= a**p / p + b**q / q),
    "a strict bound": ([x > 0], Sin(x) < x),
    "a constant function": ([x > 0], eq(Arctan(x) + Arctan(1 / x), PI / 2)),
    "tight at infinity": ([x > 0], Log(1 + 1 / x) <= 1 / sqrt(x**2 + x)),
    "a Gaussian tail": ([x > 0], 1 - NormalCdf(x) <= Exp(-(x**2) / 2) / (x * sqrt(2 * PI))),
    "two tight points": ([x <= 1], Exp(x) <= 1 + x + (Exp(ONE) - 2) * x**2),
    "a concave function": ([x >= 0, x <= PI / 2], Sin(x) >= 2 * x / PI),
    "false between integers": ([count(n)], 2**n >= 2 * n),
    "absolute values": ([p >= 2], Abs(x + y) ** p <= 2 ** (p - 1) * (Abs(x) ** p + Abs(y) ** p)),
    "a kink in the bound": ([x >= 0], bennett(x) >= Min(x, x**2) / 3),
    "means": ([a >= 0, b >= 0, c >= 0], (a * b * c) ** THIRD <= (a + b + c) / 3),
    "triangle": ([], sqrt((a + c) ** 2 + (b + d) ** 2) <= sqrt(a**2 + b**2) + sqrt(c**2 + d**2)),
}
FALSE_GOALS = {
    "a wrong constant": ([], Cosh(x) <= Exp(Fraction(49, 100) * x**2)),
    "not strict": ([], 1 + x < Exp(x)),
    "across a pole": ([ne(x, 0), x <= 1], -1 / x <= -1),
    "a sign is missing": ([], eq(sqrt(x**2), x)),
    "a domain is missing": ([], eq(Exp(Log(x)), x)),
    "only for integers": ([x >= 1], 2**x >= 2 * x),
    "a gap in the domain": ([x**2 >= 1], Exp(x) >= 2),
}


@pytest.mark.parametrize("name", SHALLOW)
def test_is_proved_without_derivatives(name):
    assert proof(*SHALLOW[name], deep=False) is not None


@pytest.mark.parametrize("name", DEEP)
def test_is_proved(name):
    assert proof(*DEEP[name]) is not None


@pytest.mark.parametrize("name", FALSE_GOALS)
def test_false_goal_is_not_proved_even_unpruned(name, monkeypatch):
    assert proof(*FALSE_GOALS[name]) is None
    monkeypatch.setattr(decide, "is_plausible", lambda *_: True)
    monkeypatch.setattr(decide, "DEEP_WORK", 200)
    monkeypatch.setattr(Points, "fails", lambda self, _: np.full(self.size, False))
    assert proof(*FALSE_GOALS[name]) is None


def test_samples_drop_a_false_goal_at_once():
    hypotheses, goal = FALSE_GOALS["a wrong constant"]
    context = context_of(hypotheses, goal)
    before = context.search.work
    assert not plausible(context, goal)
    assert prove_real(context, goal) is None
    assert before - context.search.work < 10


@pytest.mark.parametrize(
    ("hypotheses", "goal"),
    [
        ([a > 0], Iff(x >= t, Exp(a * x) >= Exp(a * t))),
        ([a > 0], Indicator(Exp(a * x) >= Exp(a * t)) <= Indicator(x >= t)),
        ([a > 0, p > 1], eq((a**p) ** (1 / p), a)),
        ([x > 0], Floor(1 - Exp(-x)) <= 0),
    ],
)
def test_rounding_and_underflow_refute_nothing(hypotheses, goal):
    assert plausible(context_of(hypotheses, goal), goal)


def test_points_meet_the_hypotheses():
    hypotheses = (IsInt(n), n >= 1, d > 0, d < 1, Exp(-n * t) <= d)
    points = points_of(draw(hypotheses, t > 0))
    assert points.size >= 20
    assert all(points.holds(each).all() for each in hypotheses)


def test_the_method_is_named():
    goal = Cosh(x) <= Exp(x**2 / 2)
    assert proof([], goal, deep=False) is None
    assert "mean value theorem" in methods(proof([], goal))
    roomy = Exp(x) + Cos(x) <= Fraction(33, 10)
    assert "interval arithmetic" in methods(proof([x >= 0, x <= 1], roomy))


def test_opaque_atoms_and_events_are_variables():
    mean: Term = expect(Sym("X", "outcome>real")(OMEGA))
    event = Sym("A", "outcome>bool")(OMEGA)
    assert proof([mean >= 0], Log(1 + mean) >= mean - mean**2 / 2) is not None
    assert proof([event >> (x >= 1)], Indicator(event) <= Exp(x - 1)) is not None
    assert proof([], Indicator(event) <= Exp(x - 1)) is None


def test_idle_hypotheses_are_not_used():
    idle = [Log(y) <= x**2 + 3, y > 0, Exp(x + a) <= b]
    theorem = proof([x >= 0, *idle], Log(1 + x) >= x - x**2 / 2)
    assert theorem.hypotheses == {x >= 0}


def test_work_repeats():
    spent = []
    for _ in range(2):
        hypotheses, goal = DEEP["Chernoff"]
        context = context_of(hypotheses, goal)
        assert prove_real(context, goal) is not None
        spent.append(context.search.work)
    assert spent[0] == spent[1]
