"""What a counterexample says, and what must never count as one."""

from itertools import permutations

import pytest

from derive import terms as t
from derive.reader.document import read_claim
from derive.refuter.classics import CLASSICS, MIRROR
from derive.refuter.functions import FUNCTIONS
from derive.refuter.modes import findings, separating
from derive.refuter.refute import find_model, refute

x, y = t.Sym("x"), t.Sym("y")
VARIABLE = "Let $X$ be a random variable. "
MOMENTS = r"Let $X$ be a random variable with mean $\mu$ and variance $\sigma^2$. "


def read(claim, given):
    (step,) = read_claim(claim, given).steps
    return step.claim, [assumption.formula for assumption in step.assumptions]


def test_simplest_point_and_sides_as_written():
    found = refute(x >= x**2, [x > 0])
    assert (found.kind, found.values, found.left, found.right) == ("false", {"x": "2"}, "2", "4")


def test_law_in_words():
    given = "Let $X$ be a random variable taking values in $[0,1]$."
    found = refute(*read(r"\mathrm{Var}(X) \le 1/5", given))
    assert found.values == {"X": "1 with probability 1/2, else 0"}
    assert (found.left, found.right) == ("1/4", "1/5")


def test_undefined_names_the_term():
    found = refute(t.eq((x - 2) / (x - 2), 1), thorough=True)
    assert (found.kind, found.values) == ("undefined", {"x": "2"})
    assert found.undefined == (x - 2) / (x - 2)
    assert found.defined_somewhere
    assert not refute(t.Log(x) <= 0, [x < 0]).defined_somewhere


def test_narrow_domain_is_not_nowhere():
    found = refute(t.sqrt(1 - 10**6 * t.Abs(x - 73)) >= 0)
    assert found.kind == "undefined"
    assert found.defined_somewhere


def test_constant_variable_is_told_apart():
    step = read(r"P(|X - \mu| \ge 2\sigma) \le 1/4", MOMENTS + r"Assume $\sigma \ge 0$.")
    assert refute(*step).kind == "constant"
    assert refute(*step, nonconstant=True) is None


def test_unrelated_hypotheses_need_a_model():
    assert refute(x > 0, [y > 1])
    assert refute(x > 0, [y > 1, y < 0]) is None
    assert refute(x > 0, [t.Log(y) < 0, y < 0]) is None


def test_models():
    assert find_model([x > 1, t.eq(x, 10 * t.Log(x))]).values["x"].startswith("≈")
    assert find_model([t.eq(x**2, -1)], thorough=True) is None
    assert find_model([t.eq(t.Floor(x), t.HALF)], thorough=True) is None


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"P(X \ge a) = P(e^{tX} > e^{ta})", VARIABLE + "Let $t, a > 0$."),
        (r"P(X - a \ge t) = P(e^X > e^a e^t)", VARIABLE + "Let $t, a > 0$."),
        (r"E[X] = p^2", r"Let $X \sim \mathrm{Bernoulli}(P(X = 1))$. Set $p = P(X = 1)$."),
        (r"\sqrt{2}\sqrt{3} < \sqrt{6}", ""),
        (r"\frac{d^2}{dx^2} e^{2x} = 2e^{2x}", r"Let $x \in \mathbb{R}$."),
        (r"X + Y \sim N(0,1)", "Let $X, Y$ be independent standard normal random variables."),
        (r"E[t^X] = e^t", r"Let $X \sim \mathrm{Poisson}(1)$. Let $t > 1$."),
        (r"E[X] = \int_0^\infty t P(X > t)\,dt", VARIABLE + r"Assume $X \ge 0$."),
        (
            r"\lim_{n \to \infty} P(|\frac1n \sum_{i=1}^n X_i - \mu| > 1) = 1",
            r"Let $X_1, X_2, \dots$ be i.i.d. random variables with mean $\mu$.",
        ),
    ],
)
def test_false(claim, given):
    assert refute(*read(claim, given), thorough=True).kind == "false"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\frac{X}{X} = 1", r"Let $X \sim N(0,1)$."),
        (r"\int_{-1}^{1} \frac{\sin x}{x}\,dx \le 2", ""),
        (r"\sum_{k=1}^\infty \frac{(-1)^{k+1}}{k} = \ln 2", ""),
        (r"\lim_{x \to 0} x \sin(1/x) = 0", ""),
        (r"\lim_{n \to \infty} \frac{n!}{\sqrt{2 \pi n}\,(n/e)^n} = 1", ""),
        (r"\lim_{n \to \infty} \sin(\pi n) = 0", ""),
        (r"\sup_{x > 0} \frac{x}{1+x} = 1", ""),
        (
            r"\frac{1}{\sqrt{n}} \sum_{i=1}^n X_i \xrightarrow{d} N(0,4)",
            r"Let $X_1, X_2, \dots$ be i.i.d. random variables with mean $0$ and variance $4$.",
        ),
    ],
)
def test_true(claim, given):
    assert refute(*read(claim, given), thorough=True) is None


def test_one_member_does_not_stand_for_a_family_that_takes_turns():
    i, z = t.Sym("i"), t.Sym("Z", "real>outcome>real", subscripts=1)
    above = t.for_each(i, 1, t.INFINITY, t.almost_surely(z(1, t.OMEGA) <= z(i, t.OMEGA)))
    assert refute(t.almost_surely(z(1, t.OMEGA) <= z(3, t.OMEGA)), [above], thorough=True) is None


def test_many_random_arguments_are_bounded_work():
    f, variable = t.Sym("f", ">".join(["real"] * 13), subscripts=1), t.Sym("X", "outcome>real")
    mean = t.expect(f(*[variable(t.OMEGA)] * 12))
    assert refute(mean <= mean + 1) is None


def test_listed_shapes_hold():
    for candidate in FUNCTIONS:
        for shape, negated in candidate.shapes:
            body = -candidate.at(x) if negated else candidate.at(x)
            gap = t.substitute(body, {x: y}) - body
            claim = {
                t.Convex: 2 * t.substitute(body, {x: (x + y) / 2}) <= 2 * body + gap,
                t.NonDecreasing: gap >= 0,
                t.Increasing: gap > 0,
            }[shape]
            assert refute(claim, [x < y]) is None


def test_classics_separate_exactly_the_modes_that_differ():
    implied = {("almost-sure", "probability"), ("l2", "l1"), ("l2", "probability")}
    implied |= {("l1", "probability")}
    modes = list(findings(CLASSICS[0]))
    implied |= {(mode, "distribution") for mode in modes}
    for pair in permutations(modes, 2):
        assert (separating(*pair) is None) == (pair in implied)
        constant = separating(*pair, constant_limit=True)
        assert (constant is None) == (pair in implied or pair == ("distribution", "probability"))
        assert constant != MIRROR
