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

PIECES = [
    r"a",
    r"b",
    r"x",
    r"n",
    r"i",
    r"j",
    r"e",
    r"d",
    r"E",
    r"P",
    r"D",
    r"I",
    r"X",
    r"Y",
    r"A",
    r"h",
    r"f",
    r"u",
    r"\mu",
    r"\omega",
    r"\Omega",
    r"\mathcal{H}",
    r"\hat{R}",
    r"\bar{X}",
    r"X_i",
    r"X_1",
    r"a_n",
    r"G_n",
    r"v",
    r"0",
    r"1",
    r"2",
    r"0.5",
    r"1e-3",
    r"\infty",
    r"+",
    r"-",
    r"-",
    r"/",
    r"\cdot",
    r"!",
    r"^",
    r"_",
    r"^2",
    r"_i",
    r"_{i=1}^n",
    r"^c",
    r"'",
    r",",
    r",",
    r";",
    r":",
    r".",
    r"\dots",
    r"|",
    r"|",
    r"\|",
    r"\mid",
    r"&",
    r"\\",
    r"\quad",
    r"(",
    r")",
    r"(",
    r")",
    r"[",
    r"]",
    r"\{",
    r"\}",
    r"{",
    r"}",
    r"\left(",
    r"\right)",
    r"\left.",
    r"\right|",
    r"\lfloor",
    r"\rfloor",
    r"\langle",
    r"\rangle",
    r"\%",
    r"α",
    r"²",
    r"√",
    r"=",
    r"=",
    r"\le",
    r"<",
    r">",
    r"\ne",
    r":=",
    r"\approx",
    r"\in",
    r"\sim",
    r"\subseteq",
    r"\to",
    r"\perp",
    r"\implies",
    r"\iff",
    r"\forall",
    r"\exists",
    r"\land",
    r"\neg",
    r"\cup",
    r"\cap",
    r"\setminus",
    r"\sum",
    r"\prod",
    r"\int",
    r"\max",
    r"\sup",
    r"\lim",
    r"\limsup",
    r"\bigcup",
    r"\arg\min",
    r"\log",
    r"\exp",
    r"\sin",
    r"\circ",
    r"dx",
    r"dP",
    r"\frac",
    r"\frac{d}{dx}",
    r"\sqrt",
    r"\binom",
    r"\mathbb{E}",
    r"\Pr",
    r"\operatorname{Var}",
    r"\operatorname{Cov}",
    r"\mathbf{1}",
    r"\mathbb{R}",
    r"\mathbb{N}",
    r"N(0,1)",
    r"\text{and}",
    r"\text{if}",
    r"\text{i.o.}",
    r"\text{a.s.}",
    r"\text{(why)}",
    r"\text",
    r"\overset",
    r"\underbrace",
    r"\xrightarrow{P}",
    r"\begin{cases}",
    r"\end{cases}",
    r"_{n\to\infty}",
    r"_{h\in\mathcal{H}}",
    r"_{x\sim}",
    r"\pm",
    r"$",
]
SEEDS = r"""
P(|X - \mu| \ge t) \le \frac{\operatorname{Var}(X)}{t^2}, \quad t > 0
E\left[\prod_{i=1}^n e^{s X_i}\right] &= \prod_i E e^{sX_i} && \text{(by independence)} \\ &\le 1
P(\exists h \in \mathcal{H} : \hat{R}(h) > a \mid A) \le \sum_{h \in \mathcal{H}} P(A_1 \cup \dots \cup A_n)
u(x) := \begin{cases} \int_0^x f(t) \, dt & \text{if } x > 0 \\ \lim_{n \to \infty} a_n & \text{otherwise} \end{cases}
X_1, \dots, X_n \sim N(0, 1) \implies \max_{i \le n} X_i \xrightarrow{P} 1 + x + \dots + x^n \approx 0,5
\{U_i(h)\}_{i=1}^n, u_1, u_2, \dots, f : [0, 1] \to \mathbb{R}
\hat{h} \in \arg\min_{h \in \mathcal{H}} E_{u \sim D}[\mathbf{1}_{[0, 1)}(u)] \left[ x^2 \right]_0^1
""".strip().splitlines()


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


@pytest.mark.parametrize("seed", range(3))
def test_nothing_crashes(table, seed):
    for latex in formulas(seed, 300):
        read_in_every_way(latex, table)
        read_in_every_way(latex, Declarations())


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
