"""How long a hypothesis lasts."""

from derive.reader.document import read_text
from derive.reader.items import Format


def scopes(text: str, format: Format = "markdown") -> list[set[str]]:
    steps = read_text(text, format=format).steps
    return [{str(assumption.formula) for assumption in step.assumptions} for step in steps]


def test_a_proof_inherits_from_its_theorem_and_nothing_leaks_out() -> None:
    text = (
        "**Theorem.** Let $a > 0$. For $t > 1$, $at > a$.\n\n*Proof.* Fix $s < 0$. So $ats < 0$. ∎"
    )
    assert scopes(text + "\n\nThen $$ats < 1.$$") == [
        {"a > 0", "t > 1"},
        {"a > 0", "t > 1", "s < 0"},
        set(),
    ]
    statement, line = read_text(text).steps
    assert (statement.states, line.proves) == (0, 0)
    assert [a.kind for a in line.assumptions] == ["hypothesis", "hypothesis", "supposition"]


def test_a_remark_after_a_theorem_may_lean_on_it() -> None:
    theorem = r"\begin{theorem} Let $X$ be centred. Then $E[2X] = 0$. \end{theorem}"
    *_, remark = read_text(theorem + r" Likewise \[E[3X] = 0.\]", format="latex").steps
    assert (remark.assumptions, bool(remark.doubts)) == ((), True)


def test_a_mean_that_is_never_introduced_bars_refutation() -> None:
    [step] = read_text(r"Let $X$ be a random variable. Then $$E[X - \mu] \le \mu^2.$$").steps
    assert step.doubts


def test_a_proof_may_come_later() -> None:
    text = r"""
    \begin{theorem}\label{one} Let $a > 0$. Then $a^3 > 0$. \end{theorem}
    \begin{theorem} Let $a < 0$. Then $a^3 < 0$. \end{theorem}
    \begin{proof}[Proof of Theorem \ref{one}] We have $a^5 > 0$. \end{proof}"""
    assert scopes(text, "latex")[-1] == {"a > 0"}


def test_conclusions_do_not_share_their_conditions() -> None:
    text = "**Lemma.** If $a > 0$, then $a^3 > 0$. If $a < 0$, then $a^3 < 0$."
    text += "\n\n*Proof.* So $a^2 > 0$. ∎"
    assert scopes(text) == [{"a > 0"}, {"a < 0"}, set()]


def test_an_assertion_in_a_proof_is_a_claim() -> None:
    text = "*Proof.* Let $X$ be a random variable. Since $X$ is positive, $E[X] > 0$. ∎"
    assert scopes(text) == [set(), set()]


def test_a_case_ends_at_the_next() -> None:
    text = (
        r"*Proof.* Case 1: suppose $a > 0$. Then $|a| = a$. Case 2: $a \le 0$. Then $|a| = -a$. ∎"
    )
    assert scopes(text) == [{"a > 0"}, {"a ≤ 0"}]
    assert not any(step.doubts for step in read_text(text).steps)


def test_otherwise_ends_a_supposition() -> None:
    text = "*Proof.* Suppose $a > 0$. Then $|a| = a$. Otherwise $|a| = -a$. ∎"
    assert scopes(text) == [{"a > 0"}, set()]


def test_without_loss_of_generality_is_a_supposition() -> None:
    text = r"*Proof.* Without loss of generality, assume $a \le b$. Then $|a - b| = b - a$. ∎"
    [step] = read_text(text).steps
    assert [(str(a.formula), a.kind) for a in step.assumptions] == [("a ≤ b", "supposition")]


def test_a_chosen_value_keeps_no_hypothesis() -> None:
    text = r"Let $a$ be real and $s > 0$. Then $s^3 > 0$. Now choose $s = a$. Then $s^3 > 0$."
    step = read_text(text).steps[-1]
    assert (str(step.claim), step.assumptions) == ("a³ > 0", ())
    assert [str(choice) for choice in step.choices] == ["a"]


def test_a_symbol_that_is_bound_again_is_new() -> None:
    assert scopes("Let $s > 0$. Then $s^3 > 0$. Now let $s < 0$. Then $s^3 < 0$.")[-1] == {"s < 0"}
    [step] = read_text(r"Let $s > 0$. For all $s \in \mathbb{R}$, $s^3 > 0$.").steps
    assert step.claim is not None
    assert all(step.claim.symbols.isdisjoint(a.formula.symbols) for a in step.assumptions)


def test_a_condition_ends_with_its_sentence_or_paragraph() -> None:
    assert scopes("If $x > 0$, then $x^3 > 0$. Also $x^5 > 0$.")[-1] == set()
    assert scopes("For $x > 0$, $x^3 > 0$. Also $x^5 > 0$.\n\nAnd $x^7 > 0$.")[1:] == [
        {"x > 0"},
        set(),
    ]


def test_a_section_that_only_sets_up_lasts() -> None:
    text = "## Setting\n\nLet $a > 0$.\n\n## One\n\nLet $b > 0$. Then $ab > 0$."
    text += "\n\n## Two\n\nThen $ab > 1$."
    assert scopes(text) == [{"a > 0", "b > 0"}, {"a > 0"}]


def test_a_function_outlives_its_section() -> None:
    text = "## One\n\nLet $g(x) = x^2$. Then $g(1) = 1$.\n\n## Two\n\nThen $g(2) = 4$."
    assert str(read_text(text).steps[-1].claim) == "2² = 4"


def test_an_exercise_has_its_own_symbols() -> None:
    text = (
        "**Exercise 1.** Let $a > 0$. Show that $a^3 > 0$.\n\n**Exercise 2.** Show that $a^5 > 0$."
    )
    assert scopes(text) == [{"a > 0"}, set()]


def test_steps_of_one_scope_share_their_assumptions() -> None:
    first, second = read_text("Let $a > 0$. Then $a^3 > 0$. Also $a^5 > 0$.").steps
    assert first.assumptions is second.assumptions


def test_names_and_citations_of_results() -> None:
    text = "**Theorem (T).** <!-- derive: name cube --> Then $1 < 2$. <!-- derive: cited A book -->"
    [result] = read_text(text).results
    assert (result.title, result.name, result.cited) == ("T", "cube", "A book")
