"""What each verdict means, on single steps."""

import pytest

from derive.checker.inquiry import Options
from derive.checker.run import Checker
from derive.render.phrases import plain


def step(formula, given="", **options):
    (only,) = Checker(Options(**options), jobs=0).formula(formula, [given]).steps
    return only


def needs(checked):
    return sorted(map(plain, checked.needs))


def test_a_declared_symbol_is_taken_at_its_word():
    assert step(r"2t \ge t", "Let $t > 0$.").verdict == "proved"
    refuted = step(r"2t \ge t", r"Let $t \in \mathbb{R}$.")
    assert refuted.verdict == "refuted"
    assert refuted.counterexample.values["t"].startswith(("-", "−"))


@pytest.mark.parametrize(
    ("formula", "wanted"),
    [
        (r"2t \ge t", ["t ≥ 0"]),
        (r"2t > t", ["t > 0"]),
        (r"x^2 \le x", ["x ≤ 1", "x ≥ 0"]),
        (r"\frac{x}{x} = 1", ["x ≠ 0"]),
        (r"\ln(ab) = \ln a + \ln b", ["a > 0", "b > 0"]),
        (r"n^3 \ge n^2", ["n ≥ 1"]),
    ],
)
def test_an_undeclared_symbol_gets_the_least_condition(formula, wanted):
    checked = step(formula)
    assert (checked.verdict, needs(checked)) == ("conditional", wanted)


def test_no_condition_is_named_where_none_is_needed():
    checked = step(r"(a + b)^2 \le 2a^2 + 2b^2")
    assert (checked.verdict, checked.needs) == ("proved", ())


def test_a_slip_survives_every_plausible_condition():
    checked = step("(a + b)^2 = a^2 + b^2")
    assert checked.verdict == "refuted"
    assert not any(value.startswith(("-", "−")) for value in checked.counterexample.values.values())


def test_a_statement_about_unknown_particulars_is_no_error():
    assert step(r"P(X \ge 3) \le \frac{1}{4}").verdict == "undecided"


def test_undeclared_variables_may_be_independent():
    checked = step(r"\mathbb{E}[XY] = \mathbb{E}[X]\,\mathbb{E}[Y]")
    assert checked.verdict == "conditional"
    assert len(checked.needs) == 1
    assert "independent" in needs(checked)[0]


def test_a_step_that_fails_only_where_undefined_is_conditional():
    checked = step(r"\frac{x - 2}{x - 2} = 1", "Let $x > 0$.")
    assert checked.verdict == "conditional"
    assert checked.counterexample.values == {"x": "2"}


def test_a_step_that_is_defined_nowhere_is_refuted():
    assert step(r"\ln x = \ln x", "Let $x < 0$.").verdict == "refuted"


def test_a_divergent_series_is_not_conditional_on_converging():
    checked = step(r"\sum_{k=1}^{\infty} k - \sum_{k=1}^{\infty} k = 0")
    assert checked.verdict in ("refuted", "undecided")


def test_a_fixed_law_must_show_finiteness():
    given = r"Let $X$ be exponentially distributed with rate $1$. Let $t \in \mathbb{R}$."
    assert step(r"\mathbb{E}[e^{tX}] \ge 0", given).verdict != "proved"


def test_contradictory_hypotheses_prove_nothing():
    checked = step("x = 7", "Let $x > 1$. Assume $x < 0$.")
    assert checked.verdict == "undecided"
    assert "contradict" in plain(checked.notes[0])


def test_a_hypothesis_that_was_not_understood_bars_refutation():
    checked = step(r"x \le 1", r"Let $x \in \mathbb{R}$. Assume $x$ is suitably tame.")
    assert checked.verdict == "undecided"
    assert any("suitably tame" in plain(note) for note in checked.notes)


def test_a_step_true_on_another_reading_is_conditional_on_it():
    checked = step(r"2^{\log x} = x", "Let $x > 0$.")
    assert checked.verdict == "conditional"
    assert "2" in needs(checked)[0]


def test_numbers_are_shown_to_the_digits_asked():
    checked = step(r"\sqrt{2} < 1.5", digits=30)
    assert checked.sides == ("1.41421356237309504880168872421", "1.5")


POWERS = "Let $n$ be a positive integer and let $x > 1$."
EVENTS = "Let $A, B$ be events."
VARIABLES = "Let $X, Y$ be random variables. Let $t > 0$."


@pytest.mark.parametrize(
    ("formula", "given", "wanted"),
    [
        (r"P(A \cup B) = P(A) + P(B)", EVENTS, "≤"),
        (r"(a + b)^2 = a^2 + 4ab + b^2", r"Let $a, b \in \mathbb{R}$.", "2ab"),
        (r"p(1 - p) \le \frac{1}{8}", r"Let $p \in [0, 1]$.", "1/4"),
        (r"\sum_{k=1}^{n} x^k = \frac{1 - x^{n+1}}{1 - x}", POWERS, "Σₖ₌₀"),
        (r"\ln 40 = 3.69", "", "only after rounding"),
        (r"\frac{1}{0.25}(\ln 7 + \ln 30) = 4(1.9 + 3.4)", "", "only after rounding"),
        (r"\ln 40 \approx 3.79", "", "3.69"),
        (r"P(X \ge t) \le \frac{\mathbb{E}[X]}{t}", VARIABLES, "assume X ≥ 0"),
        (r"\mathbb{E}[XY] = \mathbb{E}[X]\,\mathbb{E}[Y]", VARIABLES, "independent"),
    ],
)
def test_repair(formula, given, wanted):
    checked = step(formula, given)
    assert checked.verdict == "refuted"
    assert wanted in plain(checked.repair).replace("·", "")


def test_a_forgotten_union_bound_is_repaired():
    given = (
        r"Let $n$ be a positive integer and let $A_1, \dots, A_n$ be events. Let $\delta > 0$."
        r" Assume $P(A_i) \le \delta$ for all $i$."
    )
    checked = step(r"P(\bigcup_{i=1}^n A_i) \le \delta", given)
    assert "union bound" in plain(checked.repair)


ERM = r"""
Let $\mathcal{H}$ be a finite non-empty set and let $n$ be a positive integer. For each
$h \in \mathcal{H}$, let $Z_1(h), \dots, Z_n(h)$ be i.i.d. random variables taking values in
$[0,1]$. For each $h \in \mathcal{H}$, define
$\hat{R}(h) = \frac{1}{n}\sum_{i=1}^n Z_i(h)$ and
$R(h) = \mathbb{E}[Z_1(h)]$. Let $\hat{h}$ be a minimizer of $\hat{R}$ over $\mathcal{H}$.
Let $g \in \mathcal{H}$ and let $\epsilon > 0$.
"""


def test_the_bound_for_one_hypothesis_does_not_hold_for_the_minimiser():
    bound = r"\mathbb{P}(|\hat{R}(@) - R(@)| > \epsilon) \le 2e^{-2n\epsilon^2}"
    assert step(bound.replace("@", "g"), ERM).verdict == "proved"
    assert step(bound.replace("@", r"\hat{h}"), ERM).verdict in ("refuted", "undecided")
