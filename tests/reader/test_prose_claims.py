"""Which formulas are steps, and under which conditions."""

import pytest

from derive.reader.document import read_text


def read(text: str) -> list[tuple[str, set[str]]]:
    steps = read_text(text).steps
    return [(str(step.claim), {str(a.formula) for a in step.assumptions}) for step in steps]


@pytest.mark.parametrize(
    "text",
    [
        "For $x > 1$, $x^2 > x$.",
        "For all $x > 1$ we have\n\n$$x^2 > x.$$",
        "If $x > 1$, then $x^2 > x$.",
        "We have $x^2 > x$ whenever $x > 1$.",
        "Then\n\n$$x^2 > x$$\n\nfor every $x > 1$.",
        "Then\n\n$$x^2 > x,$$\n\nwhere $x > 1$.",
        r"$$x^2 > x \quad \text{for } x > 1$$",
        r"$$x^2 > x, \qquad x > 1.$$",
        r"$$x^2 > x \hspace{1cm} (x > 1)$$",
        r"$$\forall x > 1: \quad x^2 > x$$",
        "$x > 1$ implies $x^2 > x$.",
        "当 $x > 1$ 时，有 $x^2 > x$。",
    ],
)
def test_a_condition_before_or_after_the_step(text: str) -> None:
    assert read(text) == [("x² > x", {"x > 1"})]


def test_a_description_after_for_is_a_condition() -> None:
    found = read(r"For a non-negative random variable $X$ and $t > 0$, $$t E[X] \ge 0.$$")
    assert found == [("t·E[X] ≥ 0", {"X ≥ 0", "t > 0"})]


def test_the_links_after_a_definition_are_claims() -> None:
    assert read("Let $y = x + x = 3x$.") == [("x + x = 3x", set())]


def test_to_write_or_consider_a_formula_is_not_to_assume_it() -> None:
    assert read("Write $$x^2 - 1 = (x - 1)^2.$$") == [("x² − 1 = (x − 1)²", set())]
    assert read("Consider the event $X > t$. Then $P(X > t) = 1$.") == [("P(X > t) = 1", set())]


@pytest.mark.parametrize(
    "lead",
    [
        "Differentiating suggests the choice $u = 2$, and with it",
        "If we take expectations,",
        "So we are left with",
        "There is nothing special about $x$ here, so",
        "It is enough to note that",
        "Let $B$ and $C$ be events, one for each voter. Then",
    ],
)
def test_commentary_neither_assumes_nor_doubts(lead: str) -> None:
    [step] = read_text(f"{lead} $$x^2 + P(B) > x.$$").steps
    assert (str(step.claim), step.assumptions, step.doubts) == ("x² + P(B) > x", (), ())


def test_the_numbers_of_an_example_end_with_it() -> None:
    found = read("Let $n > 0$. With $n = 10$, $$n^2 = 100.$$ In general $$n^2 > 0.$$")
    assert found == [("n² = 100", {"n > 0", "n = 10"}), ("n² > 0", {"n > 0"})]


def test_each_claim_has_its_own_condition() -> None:
    found = read("We have $x^3 > 0$ for $x > 0$, and $x^3 < 0$ for $x < 0$.")
    assert found == [("x³ > 0", {"x > 0"}), ("x³ < 0", {"x < 0"})]


def test_a_condition_in_a_display_stays_there() -> None:
    found = read(r"$$x^2 \ge 0$$ $$x^3 > 0 \quad \text{where } x > 0$$")
    assert found == [("x² ≥ 0", set()), ("x³ > 0", {"x > 0"})]


def test_a_range_after_a_family_is_its_range() -> None:
    [(_, assumed)] = read(r"Let $a_i, i \in [n]$ be positive. Then $a_1 + a_n > 0$.")
    assert "∀i ∈ {1, …, n}: aᵢ > 0" in assumed


def test_a_definition_after_the_step() -> None:
    assert read("Then $$u^2 > 3,$$ where $u = 2$.") == [("2² > 3", set())]


def test_a_plain_equation_defines_a_new_name_only() -> None:
    document = read_text("Let $x > 0$. So $$y = x + x = 2x.$$ Hence $$y = 3x.$$")
    assert [definition.symbol.name for definition in document.definitions] == ["y"]
    assert [(step.position, str(step.claim)) for step in document.steps] == [
        (2, "x + x = 2x"),
        (1, "x + x = 3x"),
    ]


def test_a_chain_goes_on_in_the_next_formula() -> None:
    first, second = read_text("So $1 + 1 = 2$ $< 3$.").steps
    assert (str(second.claim), second.chain) == ("2 < 3", first.chain)


def test_a_probability_wraps_the_whole_chain() -> None:
    text = r"With probability at least $1 - \delta$, $$X \le a \le Y.$$"
    given = "Let $X, Y$ be random variables. "
    assert [claim for claim, _ in read(given + text)] == [
        "P(X ≤ a) ≥ 1 − δ",
        "P(X ≤ a ≤ Y) ≥ 1 − δ",
    ]


def test_the_order_of_quantifiers_is_kept() -> None:
    assert read(r"There exists $c > 0$ such that for all $x > 0$, $x \le c$.") == [
        ("∃c > 0: ∀x > 0: x ≤ c", set())
    ]
    assert read(r"For all $x > 0$ there exists $c > 0$ such that $x \le c$.") == [
        ("∃c > 0: x ≤ c", {"x > 0"})
    ]


def test_a_random_condition_is_read_pointwise() -> None:
    given = "Let $X$ be a random variable. "
    assert read(given + "If $X > 1$, then $X^2 > 1$.") == [("X > 1 ⇒ X² > 1", set())]
    assert read(given + "If $X > 1$, then $E[X] > 1$.") == [("E[X] > 1", {"X > 1"})]


def test_equivalences_and_limits_in_words() -> None:
    assert read("So $x > 0$ if and only if $x^3 > 0$.") == [("x > 0 ⇔ x³ > 0", set())]
    assert read(r"Then $e^x \to 1$ as $x \to 0$.") == read(r"$$\lim_{x \to 0} e^x = 1$$")


def test_claims_in_words() -> None:
    found = read("Let $X, Y$ be random variables. Then $X + Y$ is integrable.")
    assert found == [("E|X + Y| < ∞", set())]


def test_a_mention_is_no_step() -> None:
    assert read("We study the event $X > t$ in the regime $t > 1$.") == []


@pytest.mark.parametrize(
    "text", [r"We want $$2e^{-n} \le d.$$", "It is not true that $x^2 > x$.", "Solve $x^2 = 4$."]
)
def test_a_wish_or_a_denial_cannot_be_refuted(text: str) -> None:
    assert all(step.doubts for step in read_text(text).steps)


def test_arithmetic_is_checked_wherever_it_stands() -> None:
    assert read("The width for each model is $1/4 = 0.25$.") == [("1/4 = 0.25", set())]
    assert read("Suppose $1 + 1 = 3$.") == [("1 + 1 = 3", set())]


def test_a_quantity_of_a_variable_is_no_function_of_a_number() -> None:
    assert not read_text("Let $S$ be a random variable. We know $K(S) = 3$.").definitions


@pytest.mark.parametrize("text", ["So $2x$ = $x + x$.", "$$2x$$ $$= x + x$$"])
def test_a_relation_may_be_spread_over_formulas(text: str) -> None:
    assert read(text) == [("2x = x + x", set())]


def test_a_comma_in_a_subscript_parts_nothing() -> None:
    [step] = read_text(r"Then $$\max_{p \in (0,1)} p(1 - p) = 1/4$$").steps
    assert step.claim is not None


def test_matrices_are_not_taken_for_numbers() -> None:
    [step] = read_text("Let $A, B$ be matrices. Then $$AB = BA.$$").steps
    assert step.claim is None


def test_a_letter_may_take_another_meaning() -> None:
    *_, step = read_text(r"Let $A$ be a set. Then $$P(A) \le 1.$$").steps
    assert step.claim is not None
    assert step.doubts


def test_a_skipped_step_is_counted() -> None:
    document = read_text("<!-- derive: skip -->\n\n$$1 = 2$$\n\n$$2 = 2$$")
    assert [str(step.claim) for step in document.steps] == ["2 = 2"]
    assert [place.line for place in document.skipped] == [3]


def test_a_comment_that_is_not_understood_says_so() -> None:
    assert read_text("<!-- derive: Let $p$ be a prime. -->").notices
