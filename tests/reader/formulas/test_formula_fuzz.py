"""Whatever is typed gives links or an error with a place, and is never read in part."""

import random

import pytest

from derive.reader.formulas import (
    Declarations,
    FormulaError,
    close,
    read_definition,
    read_formula,
    read_function,
    read_hypothesis,
    read_law,
    read_names,
    read_statement,
    split_display,
    subjects,
)
from derive.reader.scanner import tokenize

SIGNS = r"""
a b x n i j e d E P D I X Y A h f u \mu \omega \Omega \mathcal{H} \hat{R} \bar{X} X_i X_1 a_n G_n v
0 1 2 0.5 1e-3 \infty + - - / \cdot ! ^ _ ^2 _i _{i=1}^n ^c ' , , ; : . \dots | | \| \mid & \\ \quad
( ) ( ) [ ] \{ \} { } \left( \right) \left. \right| \lfloor \rfloor \langle \rangle \% α ² √ M
= = \le < > \ne := \approx \in \sim \subseteq \to \perp \implies \iff \forall \exists \land \neg
\cup \cap \setminus \sum \prod \int \max \sup \lim \limsup \bigcup \arg\min \log \exp \sin \circ dx
\frac \frac{d}{dx} \sqrt \binom \mathbb{E} \Pr \operatorname{Var} \operatorname{Cov} \mathbf{1} dP
\mathbb{R} \mathbb{N} N(0,1) \text{and} \text{if} \text{i.o.} \text{a.s.} \text{(why)} \text \pm $
\overset \underbrace \xrightarrow{P} \begin{cases} \end{cases} _{n\to\infty} _{h\in\mathcal{H}}
"""
PIECES = SIGNS.split()
SEEDS = [
    r"P(|X - \mu| \ge t) \le \frac{\operatorname{Var}(X)}{t^2}, \quad t > 0",
    r"E\left[\prod_{i=1}^n e^{s X_i}\right] &= \prod_i E e^{sX_i} && \text{(by Y)} \\ &\le 1",
    r"P(\exists h \in \mathcal{H} : \hat{R}(h) > a \mid A) \le \sum_h P(A_1 \cup \dots \cup A_n)",
    r"u(x) := \begin{cases} \int_0^x f(t) \, dt & \text{if } x > 0 \\ 1 & \text{else} \end{cases}",
    r"X_1, \dots, X_n \sim N(0, 1) \implies \max_{i \le n} X_i \xrightarrow{P} \lim_n a_n",
    r"1 - x + x^2 - \dots = \underbrace{p + \dots + p}_k \approx 0,5 \le a_1 \le \dots \le a_n",
    r"E X = \sum_{x : x > a} x P(X = x) + \sum_{\omega \in A} X(\omega) p(\omega) = \sum_i x_i p_i",
    r"\sum_x x \sum_{y \in R_Y} f_{X,Y}(x, y) \le \int_a^b x \, dF(x) = [u = x] = \int_0^1 dx \, x",
    r"X = \begin{cases} 1 & \text{w.p. } p \\ 0 & \text{else} \end{cases} \in L^2 \quad (a)",
    r"E_\theta[X_i] \le D^m(\{S : X \in a \pm b\}) + \#\{i : X_i > 0\} + (2k)!! \sigma_X {}_nC_k",
    r"\sum_{(i, j) \in T} \|X\|_p \le P(A / B) + \Sigma a_i + \sum_1^n n^{\underline{k}} M_X'(t)",
    r"\{U_i(h)\}_{i=1}^n, u_1, u_2, \dots, f : [0, 1] \to \mathbb{R}",
    r"\hat{h} \in \arg\min_{h \in \mathcal{H}} E_{u \sim D}[1_{[0, 1)}(u)] \left[ x^2 \right]_0^1",
]


def formulas(seed, count):
    """Random strings of pieces, and good formulas with a few tokens changed."""
    chance = random.Random(seed)
    for _ in range(count):
        yield " ".join(chance.choices(PIECES, k=chance.randint(1, 9)))
        tokens = [token.text for token in tokenize(chance.choice(SEEDS))]
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(tokens))
            tokens[at : at + chance.randint(0, 4)] = chance.choices(PIECES, k=chance.randint(0, 2))
        yield "".join(f"{token} " if token[1:].isalpha() else token for token in tokens)


def read_in_every_way(latex, table):
    tokens = tokenize(latex)
    subjects(tokens, table)
    for statement in split_display(tokens):
        for link in read_statement(statement, table).links:
            assert (link.claim is None) != (link.error is None)
            assert 0 <= link.offset < len(latex)
            if link.claim is not None:
                claim = close(link.claim)
                assert claim.sort == "bool"
                assert not claim.loose
                assert all(symbol.serial >= 0 for symbol in claim.symbols)
                assert str(claim)
    for read in (read_hypothesis, read_names, read_definition, read_law, read_function):
        try:
            read(tokens, table)
        except FormulaError as error:
            assert 0 <= error.offset <= len(latex)


@pytest.mark.parametrize("seed", range(2))
def test_nothing_crashes(table, seed):
    for latex in formulas(seed, 200):
        read_in_every_way(latex, table)
        read_in_every_way(latex, Declarations())


def test_a_script_that_is_only_an_invisible_bracket(table):
    read_in_every_way(r"1 + x^\left. + y_{\left.} = 2", table)


def test_nothing_is_read_in_part(table):
    """Wherever a symbol is put, it is in the term, or the formula is refused."""
    chance = random.Random(0)
    pieces = [piece for piece in PIECES if piece not in (r"\underbrace", r"\overset", r"\text")]
    read = 0
    for _ in range(6000):
        parts = chance.choices(pieces, k=chance.randint(1, 4))
        parts.insert(chance.randint(0, len(parts)), r"\zeta")
        latex = " ".join(parts)
        try:
            term = read_formula(latex, table)
        except FormulaError:
            continue
        read += 1
        assert "zeta" in repr(term) or r"\mathbb{R}" in latex or r"\infty" in latex, latex
    assert read > 300


@pytest.mark.parametrize(
    "shape",
    [
        "({})",
        "|{}|",
        "-{}",
        "E X f({})",
        r"P(0 < {} < 1)",
        r"\sum_i {}",
        r"\log {}",
        "x^{{{}}}",
        r"\cot({})",
        r"\neg {}",
        r"\forall x : {}",
        "1/{}",
        r"\hat{{{}}}",
    ],
)
@pytest.mark.parametrize("depth", [30, 1500])
def test_deep_input_ends(table, shape, depth):
    before, after = shape.format("@").split("@")
    read_in_every_way(before * depth + "x" + after * depth + " = 1", table)


@pytest.mark.parametrize(
    ("start", "unit", "end"),
    [
        ("", "x/", "x = 1"),
        ("", "|x", "= 1"),
        ("E", " X", "= 1"),
        ("E[X |", " Y,", "Y] = 1"),
        (r"x \in ", r"[0, 1] \cap ", "[0, 1]"),
        (r"\prod_i ", r"a_i \cdot ", "b = 1"),
    ],
)
@pytest.mark.parametrize("count", [450, 1500])
def test_long_input_is_refused(links, start, unit, end, count):
    (link,) = links(start + unit * count + end)
    assert link.claim is None
