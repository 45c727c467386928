"""Markdown with LaTeX formulas, as LaTeX or as HTML. It is for text that derive wrote itself."""

import re
from collections.abc import Callable, Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from derive.render import mathml
from derive.render.escape import latex_text

DISPLAY = re.compile(r"\$\$(.+?)\$\$", re.DOTALL)
_VERBATIM = re.compile(r"\$\$.+?\$\$|(?<!\\)\$(?:\\.|[^$\\])+\$|<!--.*?-->", re.DOTALL)
_SLOT = re.compile("\ue000(\\d+)\ue001")
_ALIGNED = re.compile(
    r"\\begin\{aligned\}((?:(?!\\begin\{aligned\}).)*)\\end\{aligned\}", re.DOTALL
)
_REASON = re.compile(r"&& \\text\{(\([^{}]*\))\}")
_COMMANDS = {
    "em_open": r"\emph{",
    "strong_open": r"\textbf{",
    "em_close": "}",
    "strong_close": "}",
    "softbreak": "\n",
    "hardbreak": "\n",
    "paragraph_close": "\n\n",
    "heading_open": r"\subsection*{",
    "heading_close": "}\n\n",
    "bullet_list_open": "\\begin{itemize}\n",
    "bullet_list_close": "\\end{itemize}\n\n",
    "ordered_list_open": "\\begin{enumerate}\n",
    "ordered_list_close": "\\end{enumerate}\n\n",
    "list_item_open": r"\item ",
}
# Signs in prose that pdfLaTeX has no glyph for.
_SIGNS = str.maketrans(
    {"’": "'", "‘": "`", "“": "``", "”": "''"}
    | {"–": "--", "—": "---", "−": "$-$", "≤": r"$\le$", "≥": r"$\ge$", "⇒": r"$\Rightarrow$"}
    | {"ε": r"$\epsilon$", "δ": r"$\delta$", "λ": r"$\lambda$", "σ": r"$\sigma$", "Σ": r"$\Sigma$"}
    | {"²": r"\textsuperscript{2}", "¹": r"\textsuperscript{1}"}
)


def to_latex(markdown: str) -> str:
    return _converted(markdown, lambda text: "".join(_latex(_parser().parse(text))), _latex_formula)


def to_html(markdown: str, inline: bool = False) -> str:
    render = _parser().renderInline if inline else _parser().render
    return _converted(markdown, render, _html_formula)


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "typographer": True})
    return parser.enable("smartquotes").disable(["image", "code"])


def _converted(markdown: str, prose: Callable[[str], str], formula: Callable[[str], str]) -> str:
    """Formulas are set aside while the prose is converted, so that `_` and `\\\\` survive."""
    aside: list[str] = []

    def slot(match: re.Match[str]) -> str:
        aside.append(match[0])
        return f"\ue000{len(aside) - 1}\ue001"

    text = prose(_VERBATIM.sub(slot, _SLOT.sub("", markdown)))
    return _SLOT.sub(lambda match: formula(aside[int(match[1])]), text).strip()


def _latex(tokens: Sequence[Token]) -> Iterator[str]:
    for token in tokens:
        if token.children:
            yield from _latex(token.children)
        elif token.type == "text":
            yield latex_text(token.content).translate(_SIGNS)
        elif token.type in ("code_inline", "fence"):
            yield rf"\texttt{{{latex_text(token.content)}}}"
        else:
            yield _COMMANDS.get(token.type, "")


def _latex_formula(source: str) -> str:
    if source.startswith("<!--"):
        return f"% {' '.join(source[4:-3].split())}\n"
    source = re.sub(r"(\\[bB]igg?)(?=[(\[]-)", r"\1l", source)  # else that minus is spaced out
    if not source.startswith("$$"):
        return source
    body = source[2:-2].strip()
    if (rows := _ALIGNED.fullmatch(body)) is None:
        return f"\\[\n{body}\n\\]"
    # amsmath moves a tag to the next line when the row leaves no room for it.
    body = _REASON.sub(r"\\tag*{\\footnotesize\1}", rows[1].strip())
    return f"\\begin{{align*}}\n{body}\n\\end{{align*}}"


def _html_formula(source: str) -> str:
    if source.startswith("<!--"):
        return ""
    if not source.startswith("$$"):
        return mathml.formula(source[1:-1])
    body = source[2:-2].strip()
    if (rows := _ALIGNED.fullmatch(body)) is not None:
        body = rf"\begin{{align*}}{rows[1].strip()}\end{{align*}}"
    return mathml.formula(body, display=True)
