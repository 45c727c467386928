"""How steps lean on each other, and on the library."""

import pytest

from derive.checker.library import library
from derive.checker.run import check_text
from derive.errors import InputError
from derive.render.phrases import plain

# No prover knows what g is, so a line about it is undecided, and other lines can lean on it.
OPAQUE = r"Let $g$ be a function. Assume $g$ is suitably tame. Let $x > 0$."


def verdicts(text, strict=False):
    return [step.verdict for step in check_text(text, strict=strict).steps]


def test_a_refuted_line_is_never_a_fact():
    text = r"Let $x > 0$. Then $$x \le 2.$$ Hence $$x \le 3.$$"
    assert verdicts(text) == ["refuted", "refuted"]


def test_a_step_that_follows_from_an_undecided_line_needs_it():
    first, second = check_text(OPAQUE + "\n\n$$g(x) \\le x.$$\n\nHence\n$$g(x) \\le 2x.$$").steps
    assert (first.verdict, second.verdict) == ("undecided", "conditional")
    assert [plain(need) for need in second.needs] == ["line 3"]


def test_a_step_that_holds_anyway_does_not_need_the_line_before():
    text = OPAQUE + r" Then $$g(x) = x.$$ Hence $$g(x)^2 \ge 0.$$"
    assert verdicts(text) == ["undecided", "proved"]


def test_lines_that_contradict_each_other_give_nothing():
    text = OPAQUE + r" Then $$g(x) > x.$$ Also $$g(x) < 0.$$ Hence $$g(x) = 7.$$"
    assert verdicts(text) == ["undecided"] * 3


def test_a_statement_is_no_fact_in_its_own_proof():
    text = OPAQUE + "\n\n**Theorem.** We have $$g(x) \\le x.$$\n\n*Proof.* $$g(x) \\le x.$$ ∎"
    statement, line = check_text(text).steps
    assert line.verdict == "undecided"
    assert statement.verdict != "proved"


def test_a_supposition_must_be_discharged():
    text = r"""**Theorem.** Let $x \in \mathbb{R}$. Then $$|x| = x.$$

*Proof.* Suppose $x \ge 0$. Then $$|x| = x.$$ ∎"""
    assert verdicts(text) == ["refuted", "proved"]


def test_an_absurd_supposition_refutes_nothing():
    text = r"""**Theorem.** Let $x > 1$. Then $$x^2 > 1.$$

*Proof.* Suppose for contradiction that $x^2 \le 1$. Then $$1 < 0.$$ ∎"""
    statement, line = check_text(text).steps
    assert (statement.verdict, line.verdict) == ("proved", "proved")
    assert "cannot all hold" in plain(line.notes[0])


CHERNOFF = r"""**Theorem.** Let $X$ be a random variable and let $t > 0$. Assume
$\mathbb{E}[e^{sX}] \le e^{s^2/2}$ for all $s \in \mathbb{R}$. Then
$$\mathbb{P}(X \ge t) \le e^{-t^2/2}.$$

*Proof.* Fix $\lambda > 0$. Then
$$\mathbb{P}(X \ge t) \le e^{-\lambda t}\,\mathbb{E}[e^{\lambda X}]
\le e^{-\lambda t + \lambda^2/2}.$$
Set $\lambda_0 = t$. ∎
"""


def test_a_parameter_that_the_proof_fixes_and_then_chooses():
    report = check_text(CHERNOFF, strict=True)
    assert report.proved
    assert report.steps[0].by[0] == "its own proof"


def test_an_expectation_that_only_the_proof_writes_must_be_finite():
    text = r"""**Theorem.** Let $X$ be a random variable. Then $$\mathbb{E}[X^2] < \infty.$$

*Proof.* We have $$\mathbb{E}[X^2] \ge 0.$$ ∎"""
    statement, line = check_text(text).steps
    assert line.verdict == "proved"
    assert statement.verdict != "proved"


HOEFFDING = r"""**Theorem.** Let $a \le b$ be real numbers, let $Y$ be a random variable taking
values in $[a, b]$, and let $s$ be a real number. Then
$$\mathbb{E}[e^{s (Y - \mathbb{E}[Y])}] \le e^{s^2 (b - a)^2/8}.$$
"""


def test_a_statement_without_a_proof_comes_from_the_library():
    (statement,) = check_text(HOEFFDING).steps
    assert statement.verdict == "proved"
    assert statement.by[:2] == ("the library", "hoeffding-lemma")


def test_a_proof_that_only_repeats_the_theorem_is_reported():
    repeated = HOEFFDING[HOEFFDING.index("$$") :]
    _, line = check_text(f"{HOEFFDING}\n*Proof.* Clearly {repeated} ∎").steps
    assert line.verdict == "proved"
    assert "hoeffding-lemma" in plain(line.notes[0])


def test_strict_mode_hides_a_theorem_from_its_own_proof():
    named = HOEFFDING.replace("**Theorem.**", "**Theorem.** <!-- derive: name hoeffding-lemma -->")
    repeated = HOEFFDING[HOEFFDING.index("$$") :]
    assert not check_text(f"{named}\n*Proof.* Clearly {repeated} ∎", strict=True).proved


def test_only_strict_mode_accepts_a_reference_for_a_proof():
    text = "**Theorem (Euler).** <!-- derive: cited Euler, 1735 --> Let $x > 1$. Then $$x^2 > @.$$"
    (step,) = check_text(text.replace("@", "1")).steps
    assert step.cited == ()
    (step,) = check_text(text.replace("@", "1"), strict=True).steps
    assert (step.verdict, step.cited) == ("proved", ("Euler",))
    assert verdicts(text.replace("@", "2"), strict=True) == ["refuted"]
    vague = text.replace("@", "1").replace("Then", "Assume $x$ is suitably tame. Then")
    assert verdicts(vague, strict=True) == ["undecided"]


def test_strict_mode_allows_no_skip():
    text = "$$1 + 1 = 2$$\n\n<!-- derive: skip -->\n$$1 = 2$$"
    assert check_text(text).status == 0
    assert check_text(text, strict=True).status == 2


def written(name):
    entry = library()[name]
    return f"**Theorem.** <!-- derive: name {name} -->\n{entry.statement}\n\n", entry.proof


CHANGES = {
    "chebyshev-mean": [
        (r"\frac{\sigma^2}{n\epsilon^2}", r"\frac{\sigma^2}{2n\epsilon^2}"),
        ("uncorrelated ", ""),
    ],
    "hoeffding": [("2t^2", "3t^2"), ("independent ", "")],
    "pac": [(r"{2\epsilon^2}", r"{4\epsilon^2}"), ("i.i.d. ", "identically distributed ")],
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_library_theorem_needs_its_constant_its_hypotheses_and_its_proof(name):
    statement, proof = written(name)
    proof = f"*Proof.* {proof}"
    assert check_text(statement + proof, strict=True).status == 0
    assert check_text(statement, strict=True).status == 3
    assert check_text(f"{statement}*Proof.* $$1 + 1 = 2.$$", strict=True).status == 3
    for old, new in CHANGES[name]:
        assert old in statement
        assert check_text(statement.replace(old, new) + proof, strict=True).status in (1, 3)


def test_the_loaded_statements_are_those_that_are_proved():
    names = [name for chapter in library().chapters for name in chapter.names]
    assert names == library().names() != []
    for chapter in library().chapters:
        in_full = chapter.read(chapter.text)
        assert list(in_full) == chapter.names
        for name, entry in in_full.items():
            assert library()[name].lemmas == entry.lemmas
            assert len(entry.lemmas) == len(entry.steps) > 0


def test_an_unknown_name_gets_near_ones():
    with pytest.raises(InputError, match="hoeffding"):
        library()["hoefding"]
