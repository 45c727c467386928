import pytest

from derive.reader.items import Begin, Directive, End, Heading, ListItem, Math, Notice, Text
from derive.reader.limits import ReadError
from derive.reader.scanner import scan_text, tokenize


def only(kind, text):
    return [item for item in scan_text(text, "a.tex", "latex") if isinstance(item, kind)]


def spelled(tokens):
    return "".join(token.text for token in tokens).replace(" ", "")


def formulas(text):
    return [spelled(item.tokens) for item in only(Math, text)]


@pytest.mark.parametrize(
    ("text", "environment"),
    [
        ("$$a=b$$", None),
        (r"\[a=b\]", None),
        (r"\begin{equation*}a=b\end{equation*}", "equation"),
        (r"\begin{alignat}{2}a=b\end{alignat}", "alignat"),
        (r"\[\begin{aligned}[t]a=b\end{aligned}\]", "aligned"),
        (r"\begin{equation}\label{k}\begin{split}a=b\end{split}\end{equation}", "split"),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}}\be a=b \ee", "equation"),
        (r"\newcommand{\al}[1]{\begin{align*}#1\end{align*}}\al{a=b}", "align"),
        (r"\newenvironment{q}{\begin{gather}}{\end{gather}}\begin{q}a=b\end{q}", "gather"),
    ],
)
def test_display_forms(text, environment):
    [math] = only(Math, text)
    assert (spelled(math.tokens), math.display, math.environment) == ("a=b", True, environment)


@pytest.mark.parametrize(
    ("definition", "call", "meaning"),
    [
        (r"\newcommand\f[2][n]{#2_#1}", r"\f{x}+\f[k]y", "x_n+y_k"),
        (r"\def\f(#1,#2){#2-#1}", r"\f(a,b+c)", "b+c-a"),
        (r"\def\f{a}\providecommand\f{b}", r"\f", "a"),
        (r"\def\f{a}\let\g=\f\def\f{b}", r"\g\f", "ab"),
        (r"\let\t\phi\let\phi\varphi\let\varphi\t", r"\phi\varphi", r"\varphi\phi"),
        (r"\let\old\log\renewcommand\log{\old_2}", r"\log x", r"\log_2x"),
        (r"\DeclareMathOperator*{\f}{med}", r"\f", r"\operatorname{med}"),
        (r"\DeclarePairedDelimiter\f{(}{)}", r"\f*{a}\f[\big]b", r"\left(a\right)\left(b\right)"),
        (r"\NewDocumentCommand\f{o m}{g\IfValueT{#1}{_#1}(#2)}", r"\f{a}\f[k]b", "g(a)g_k(b)"),
        (r"\def\f{\@ifstar{a}{b}}", r"\f*\f", "ab"),
        (r"\def\f{\ifmmode a\else b\fi}", r"\f", "a"),
        (r"\def\f{\ensuremath{a}\xspace}", r"\f", "a"),
        (r"\def\E{\expandafter\csname x\endcsname}", r"\E X", r"\mathbb{E}X"),
        (r"\def\f{a}\def\f{\ifx\a\b c\else d\fi}", r"\f", r"\f"),
        (r"\renewcommand\frac[2]{#1}\def\le{<}", r"\frac12\le1", r"\frac12\le1"),
        (r"\def\P{Q}", r"\P", "Q"),
        (r"\def\f{a}\begin{proof}\def\f{b}\end{proof}", r"\f", "a"),
        ("", r"\Prob{A}\abs{\eps}", r"\mathbb{P}\left(A\right)\left|\varepsilon\right|"),
        ("", r"\mystery{a}", r"\mystery{a}"),
        ("", r"a\\[2pt]b\\[c]", r"a\\b\\[c]"),
        ("", r"\textcolor{red}{a}\phantom{=}\nonumber\hspace*{1cm}", "{a}"),
        ("", r"a\text{if $b$}", r"a\text{if$b$}"),
    ],
)
def test_macros(definition, call, meaning):
    assert formulas(f"{definition} ${call}$") == [meaning]


def test_a_macro_has_the_place_of_its_call_and_its_argument_its_own():
    [math] = only(Math, "\\def\\f#1{=#1}\n$a \\f{<}$")
    places = {token.text: math.span.source.place(token.offset) for token in math.tokens}
    assert [(places[sign].line, places[sign].column) for sign in "=<"] == [(2, 4), (2, 7)]


def test_labels_and_tags_leave_the_tokens():
    [math] = only(Math, r"\begin{align}a&=b\label{one}\\&=c\tag{ii}\end{align}")
    assert spelled(math.tokens) == r"a&=b\\&=c"
    assert (math.labels[0].text, math.tags[0].text) == ("one", "ii")


@pytest.mark.parametrize(
    "hidden",
    [
        "% $x$\n",
        r"\verb|$x|",
        r"\url{a%b$}",
        r"\iffalse $x$ \ifx ab $y$ \fi $a \iff b$ \fi",
        r"\begin{lstlisting} $x % \end{lstlisting}",
        r"\begin{tikzpicture}\node{$x$};\end{tikzpicture}",
        r"costs \$5",
    ],
)
def test_what_is_not_typeset_as_a_formula_is_skipped(hidden):
    assert formulas(f"{hidden} $z$") == ["z"]


def test_only_the_body_is_read():
    text = "\\title{$t$}\\def\\f{a}\n\\begin{document}$\\f$\\end{document}$b$"
    assert formulas(text) == ["a"]


def test_prose_is_cleaned():
    [text] = only(Text, "By~\\eqref{k}, the \\emph{ind\\'ependant}\\index{i} % no\n  i.i.d.\\ case")
    assert text.text == "By REF, the indépendant i.i.d. case"


def test_a_footnote_follows_its_paragraph():
    texts = only(Text, "One\\footnote{Aside.} two.\n\nThree.")
    assert [text.text for text in texts] == ["One two.", "Aside.", "Three."]


def test_headings_and_items():
    text = r"\section*{Tails}\begin{enumerate}\item[(a)] x \item y\end{enumerate}"
    assert [(item.level, item.title) for item in only(Heading, text)] == [(2, "Tails")]
    assert [item.label for item in only(ListItem, text)] == ["(a)", ""]


def test_blocks_have_titles_labels_and_bodies():
    text = (
        r"\newtheorem{zz}{Lemme}\begin{zz}[Tail]\label{k} So $a$.\end{zz}"
        r"\begin{proof}[Proof of Lemma~\ref{k}] Clear.\end{proof}"
    )
    lemma, proof = only(Begin, text)
    assert (lemma.kind, lemma.name, lemma.title, lemma.label) == ("theorem", "lemma", "Tail", "k")
    assert proof.references == ("k",)
    assert [end.body for end in only(End, text)] == [r"\label{k} So $a$.", "Clear."]


def test_blocks_marked_by_hand():
    text = "\\noindent{\\bf Lemma 3.} A.\n\n\\textit{Proof.} B. \\hfill$\\square$\n\nAfter."
    assert [begin.name for begin in only(Begin, text)] == ["lemma", "proof"]
    assert [end.body for end in only(End, text)] == ["A.", r"B. \hfill"]


def test_directives():
    first, second = only(Directive, "% derive: Let $t>0$.\n\\[a % derive: skip\n=b\\]")
    assert spelled(first.items[1].tokens) == "t>0"
    assert second.text == "skip"


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("Take $a=b here.\n\nThen $c$.", 6),
        ("Take $a=b and then $c$.", 6),
        ("So \\[ a=b\n\nThen we get $c$.", 4),
        ("So $$ a=b\n\nThen $c$.", 4),
    ],
)
def test_an_unclosed_formula_gives_one_notice_and_reading_goes_on(text, column):
    [notice] = only(Notice, text)
    assert (notice.place.line, notice.place.column) == (1, column)
    assert formulas(text) == ["c"]


@pytest.mark.parametrize(
    "text",
    [
        r"\def\f{\f}$\f$",
        r"\def\f{\f\f}\f",
        r"\def\f#1{\f{#1#1}}$\f a$",
        r"$\abs" + "{" * 300 + "}" * 300 + "$",
        r"\begin{proof}" * 300,
        r"\emph{a{}" * 20_000,
    ],
    ids=range(6),
)
def test_input_past_a_limit_is_refused(text):
    with pytest.raises(ReadError, match=r"a\.tex:1: "):
        scan_text(text, "a.tex", "latex")


def test_tokenize():
    assert [tuple(token) for token in tokenize(r"5% \le  \eps")] == [
        ("5", 0),
        ("\\%", 1),
        (" ", 2),
        ("\\le", 3),
        (" ", 6),
        ("\\varepsilon", 8),
    ]


def test_a_group_after_an_opening_marker_stays_in_the_text():
    assert formulas(r"\begin{lemma}{Let $x>0$.} So.\end{lemma}") == ["x>0"]


@pytest.mark.parametrize(("title", "numbers"), [("Proof of Theorem 2.1", ("2.1",)), ("Step 1", ())])
def test_a_proof_names_a_result_by_its_number(title, numbers):
    [proof] = only(Begin, rf"\begin{{proof}}[{title}]\end{{proof}}")
    assert proof.references == numbers


def test_an_undefined_command_in_prose_stays_as_a_word():
    [text] = only(Text, r"They are \indep{} and \iid.")
    assert text.text == "They are indep and iid."


@pytest.mark.parametrize(
    ("opening", "references"),
    [
        (r"(of Lemma~\ref{k})", ("k",)),
        (r"We now prove \cref{k}.", ("k",)),
        (r"By Lemma~\ref{k},", ()),
    ],
)
def test_a_proof_names_its_statement_in_its_first_words(opening, references):
    [proof] = only(Begin, rf"\begin{{proof}} {opening} Clear. \end{{proof}}")
    assert proof.references == references
