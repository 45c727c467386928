"""Damaged documents are read or refused, and no formula of theirs is lost in silence."""

import random

import pytest

from derive.reader.document import read_text
from derive.reader.items import Begin, End, Math, Notice
from derive.reader.limits import ReadError
from derive.reader.scanner import scan_text

MARKUP = r"""
$ $ $$ \( \) \[ \] { } { } [ ] ( ) % & \\ # #1 ~ ^ _ * ** ` ``` > - 1. ::: <!-- --> <b> </b> | \ é ∎
\begin{align} \end{align} \begin{proof} \end{proof} \begin{lemma} \end{lemma} \begin{cases}
\end{cases} \begin{verbatim} \begin{document} \end{document} \item \section \footnote \label \ref
\tag \text \textbf \verb \newcommand \renewcommand \def \let \newenvironment \DeclareMathOperator
\f \g \iffalse \ifmmode \else \fi \input \left \right \hspace \kern \ensuremath \E \abs derive:
Let let where if then for and Proof. Lemma X x = < , .
"""
PIECES = [*MARKUP.split(), " ", " ", "\n", "\n\n", "\n    ", "\n# ", "\ufeff"]
DOCUMENTS = {
    "latex": r"""\newcommand{\f}[2][a]{#1 + #2} \def\g#1{\left(#1\right)}
\section{Tails} \begin{lemma}[Tails]\label{k} Let $X_1, \dots, X_n$ be i.i.d.\ with mean $\mu$.
For all $t > 0$, \[ \P(|X_1 - \mu| \ge t) \le \f{t} \quad \text{if $t < 1$}. \] \end{lemma}
\begin{proof} Put $S = \sum_x x \P(X_1 = x)$. % derive: Let $c > 0$.
\begin{align} \E S &= \g{\E X_1} && \text{(by \ref{k})} \\ &\le c \tag{1} \end{align}
where $c = 2$.\footnote{So $c > 1$.} \end{proof}""",
    "markdown": r"""# Tails
**Lemma 1 (Two moments).** Let $X \ge 0$ be a *random variable*, and suppose that $E X = 1$.

> Then $$P(X \ge t) \le 1/t$$ for $t > 0$. <!-- derive: Let $c > 0$. -->

::: {.proof}
1. If $t < 1$, then `code` and \(E[X \mid X > t] = \int_t^\infty x \, dF(x)\).
2. Otherwise $$\begin{aligned} a &= b \\ &< c. \end{aligned}$$ ∎
:::
""",
}


def damaged(seed, count):
    chance = random.Random(seed)
    for _ in range(count):
        format, text = chance.choice(list(DOCUMENTS.items()))
        for _ in range(chance.randint(1, 5)):
            at = chance.randrange(len(text))
            patch = "".join(chance.choices(PIECES, k=chance.randint(0, 3)))
            text = text[:at] + patch + text[at + chance.choice([0, 1, 4, 20]) :]
        yield format, text
        yield format, "".join(chance.choices(PIECES, k=chance.randint(1, 25)))


def read_through(format, text):
    try:
        items, document = scan_text(text, format=format), read_text(text, format=format)
    except ReadError as refusal:
        assert str(refusal).startswith("<text>:")
        return
    depth = 0
    for item in items:
        depth += isinstance(item, Begin) - isinstance(item, End)
        assert depth >= 0
        if isinstance(item, Math):
            assert all(0 <= token.offset < len(text) for token in item.tokens)
    assert depth == 0
    for step in document.steps:
        assert (step.claim is None) != (step.unread is None)
        assert step.claim is None or not step.claim.loose
        assert 1 <= step.place.line <= text.count("\n") + 1


@pytest.mark.parametrize("seed", range(2))
def test_nothing_crashes(seed):
    for format, text in damaged(seed, 60):
        read_through(format, text)


@pytest.mark.parametrize("format", DOCUMENTS)
def test_a_formula_is_scanned_whole_or_reported(format):
    """Whatever stands between two marks inside a display, both are there or there is a notice."""
    hiding = ("%", "$", "$$", "\\]", "\\begin{document}", "\\end{document}")
    chance, pieces = random.Random(0), [piece for piece in PIECES if piece not in hiding]
    for _ in range(400):
        text = rf"\[ \aleph {' '.join(chance.choices(pieces, k=2))} {{}}{{}}{{}} \beth \]"
        items = scan_text(text, format=format)
        found = {token.text for item in items if isinstance(item, Math) for token in item.tokens}
        reported = any(isinstance(item, Notice) for item in items)
        assert reported or {"\\aleph", "\\beth"} <= found, text
