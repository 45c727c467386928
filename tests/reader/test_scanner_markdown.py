import json
import random

import pytest

from derive.reader.items import Begin, Directive, End, Heading, Math, Notice, Text
from derive.reader.limits import ReadError
from derive.reader.scanner import scan_text


def only(kind, text, format="markdown"):
    return [item for item in scan_text(text, "a", format) if isinstance(item, kind)]


def formulas(text, format="markdown"):
    found = only(Math, text, format)
    return ["".join(token.text for token in math.tokens).replace(" ", "") for math in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("So\n$$\na\n=\nb\n+ c\n> d\n$$", ["a=b+c>d"]),
        ("$$a$$ and $$b$$", ["a", "b"]),
        ("$$\na\n\n=b\n$$", ["a=b"]),
        ("> $$\n> a\n> = b\n> $$", ["a=b"]),
        (r"\(a\) \\(b\\) $ c $ $`d`$ {math}`e`", ["a", "b", "c", "d", "e"]),
        ("| $|x|$ | $y$ |\n|---|---|", ["|x|", "y"]),
        ("<details>$a$</details>", ["a"]),
        ("```math\na=b\n```", ["a=b"]),
        ("```{math}\n:label: k\na=b\n```", ["a=b"]),
        ("```python\nx = '$a$'\n```\n`$b$` <!-- $c$ --> $d$", ["d"]),
        ("Run\n\n    echo $HOME\n\n$a$", ["a"]),
        ("It costs $5 and then $10, so $a$.", ["a"]),
        ("$2 x$ and $3$ and $1 - p$ and $0, 1$ and $2 n $", ["2x", "3", "1-p", "0,1", "2n"]),
        ("---\ntitle: $t$\n---\n$a$", ["a"]),
        (r"$\newcommand{\f}{g}$ so $\f$", ["g"]),
        (r"$x\_1 = 5%$ of 10% $y$", [r"x_1=5\%", "y"]),
        ("---\nmath:\n  '\\f': '\\mathrm{g}(#1)'\n---\n$\\f a$", [r"\mathrm{g}(a)"]),
    ],
)
def test_formulas(text, expected):
    assert formulas(text) == expected
    assert only(Notice, text) == []


def test_prose_is_cleaned():
    [text] = only(Text, "Two [**independent**](a/b_(c))\n_fair_&nbsp;coins[^1], 5% [@key].")
    assert text.text == "Two independent fair coins, 5% REF."


@pytest.mark.parametrize(
    ("text", "name", "title", "label"),
    [
        ("**Lemma 1 (Tail).** Body.", "lemma", "Tail", ""),
        ("**Lemma 1** (Tail). Body.", "lemma", "Tail", ""),
        ("Lemma 1 (Tail). Body.", "lemma", "Tail", ""),
        ("> **Satz.** Body.\n\nAfter.", "theorem", "", ""),
        ("## Corollary 2: Tail\nBody.\n## Next", "corollary", "Tail", ""),
        ("*Proof.* Body. ∎\n\nAfter.", "proof", "", ""),
        ("**Proof:** Body. $\\blacksquare$ After.", "proof", "", ""),
        ("Proof. Body. QED\n\nAfter.", "proof", "", ""),
        ("### 证明\n\nBody.\n\n## Next", "proof", "", ""),
        ("::: {#thm-k}\n## Tail\nBody.\n:::\nAfter.", "theorem", "Tail", "thm-k"),
        ('::: {.lemma #k name="Tail"}\nBody.\n:::', "lemma", "Tail", "k"),
        ('```{theorem, k, name="Tail"}\nBody.\n```', "theorem", "Tail", "k"),
        ("```{prf:lemma} Tail\nBody.\n```", "lemma", "Tail", ""),
        (":::{admonition} Exercise\nBody.\n:::", "exercise", "", ""),
        ('!!! note "Proof"\n    Body.\n\nAfter.', "proof", "", ""),
    ],
)
def test_blocks(text, name, title, label):
    [begin], [end] = only(Begin, text), only(End, text)
    assert (begin.name, begin.title, begin.label, end.body) == (name, title, label, "Body.")


@pytest.mark.parametrize(
    "text", ["**Lemma 2** gives it.", "Lemma 2 gives it.", "**Proof by hand is hard** here."]
)
def test_a_mention_opens_no_block(text):
    assert only(Begin, text) == []


def test_a_heading_inside_a_proof_starts_no_section():
    text = "# Top\n## Proof\nA.\n### Step 1\nB.\n## Next"
    assert [heading.title for heading in only(Heading, text)] == ["Top", "Next"]


def test_a_claim_stays_inside_its_proof():
    text = "**Proof.** A.\n\n**Claim.** B.\n\n*Proof.* C. ∎\n\nD. ∎"
    assert [end.body[0] for end in only(End, text)] == ["B", "C", "A"]


def test_directive_over_several_lines():
    [directive] = only(Directive, "<!-- derive: Let\n$t>0$. -->")
    assert directive.text == "Let $t>0$."
    assert [type(item) for item in directive.items] == [Text, Math, Text]


def test_places_in_a_notebook_are_in_its_json():
    cells = [
        {"cell_type": "code", "source": ["'$x$'"]},
        {"cell_type": "markdown", "source": ["**Proof.** é😀\n", '"a" $\\alpha \\le b$']},
        {"cell_type": "markdown", "source": "Done. ∎"},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    [math] = only(Math, text, "notebook")
    place = math.span.source.place(math.tokens[2].offset)
    assert place.cell == 2
    assert text.split("\n")[place.line - 1][place.column - 1 :].startswith("\\\\le b")
    assert only(End, text, "notebook")[0].body.endswith("b$\n\nDone.")


@pytest.mark.parametrize("text", ["{", "[]", '{"cells": [1]}', "[" * 5000], ids=range(4))
def test_a_broken_notebook_is_refused(text):
    with pytest.raises(ReadError):
        scan_text(text, "a", "notebook")


@pytest.mark.parametrize("format", ["latex", "markdown"])
def test_blocks_stay_balanced_on_garbled_input(format):
    words = (
        r"$ $$ { } [ ] \[ \] \( \\ \ % # #1 * ** ` ``` ::: > <!-- --> derive: Proof. Lemma 1 ∎ a "
        r"\def \let \f \newcommand \begin{proof} \end{proof} \begin{align} \end{align} \text \abs "
        r"\footnote \iffalse \else \fi \verb \item \section \input \label \right \left | . \emph "
        r"\end{document} \begin{document} \newenvironment \kern \' \tag \square"
    )
    pieces = words.split() + ["\n", "\n\n", " "] * 4
    generator = random.Random(0)
    for _ in range(1500):
        text = "".join(generator.choices(pieces, k=25))
        try:
            kinds = [type(item) for item in scan_text(text, "a", format)]
        except ReadError:
            continue
        assert kinds.count(Begin) == kinds.count(End), text
