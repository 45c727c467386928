"""Theorems and derivations as documents: Markdown, LaTeX, HTML and PDF."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from derive.errors import InputError
from derive.render import markup
from derive.render.mathml import text
from derive.render.page import page

KINDS = ("theorem", "lemma", "corollary", "proposition")
TEX_SECONDS = 300
PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[margin=2.4cm]{geometry}
\usepackage{amsmath,amssymb,amsthm}
\allowdisplaybreaks
\sloppy
\newtheorem{theorem}{Theorem}%s
\newtheorem{lemma}[theorem]{Lemma}
\newtheorem{corollary}[theorem]{Corollary}
\newtheorem{proposition}[theorem]{Proposition}
"""


@dataclass(frozen=True)
class Chapter:
    title: str


@dataclass(frozen=True)
class Passage:
    """A result. Its title, statement and proof are Markdown."""

    statement: str
    proof: str | None = None
    title: str = ""
    kind: str = "theorem"
    name: str | None = None
    cited: str | None = None

    @property
    def directives(self) -> list[str]:
        given = {"name": self.name, "cited": self.cited}
        return [f"derive: {key} {' '.join(value.split())}" for key, value in given.items() if value]

    @property
    def heading(self) -> str:
        return f"{self.kind.capitalize()}{f' ({self.title})' if self.title else ''}."


Part = Chapter | Passage | str  # a str is Markdown


def document(parts: Sequence[Part], format: str) -> str | bytes:
    match format:
        case "latex" | "fragment":
            return as_latex(parts, whole=format == "latex")
        case "markdown":
            return as_markdown(parts)
        case "html":
            titles = [part.title for part in parts if isinstance(part, Passage) and part.title]
            return as_html(parts, titles[0] if len(titles) == 1 else "Derivation")
        case "pdf":
            return as_pdf(as_latex(parts))
    raise InputError("the formats are latex, fragment, markdown, html and pdf")


def as_markdown(parts: Sequence[Part]) -> str:
    return "\n\n".join(map(_markdown, parts)) + "\n"


def _markdown(part: Part) -> str:
    if not isinstance(part, Passage):
        return part if isinstance(part, str) else f"# {part.title}"
    comments = "".join(f" <!-- {directive} -->" for directive in part.directives)
    proof = "" if part.proof is None else f"\n\n*Proof.* {part.proof}\n∎"
    source = f"\n\n*Source.* {part.cited}" if part.cited else ""
    return f"**{part.heading}**{comments}\n{part.statement}{proof}{source}"


def as_latex(parts: Sequence[Part], title: str | None = None, whole: bool = True) -> str:
    """A whole amsthm document, or a fragment for one. A `title` adds a table of contents."""
    body = "\n\n".join(map(_latex, parts)) + "\n"
    if not whole:
        return body
    preamble = PREAMBLE % ("[section]" if any(isinstance(p, Chapter) for p in parts) else "")
    if title is not None:
        preamble += f"\\title{{{markup.to_latex(title)}}}\n\\author{{}}\n\\date{{}}\n"
        body = f"\\maketitle\n\\tableofcontents\n\n{body}"
    return f"{preamble}\\begin{{document}}\n\n{body}\n\\end{{document}}\n"


def _latex(part: Part) -> str:
    if isinstance(part, str):
        return markup.to_latex(part)
    if isinstance(part, Chapter):
        return f"\\section{{{markup.to_latex(part.title)}}}"
    kind = part.kind if part.kind in KINDS else "theorem"
    title = f"[{markup.to_latex(part.title)}]" if part.title else ""
    lines = [f"\\begin{{{kind}}}{title}", *(f"% {directive}" for directive in part.directives)]
    lines += [markup.to_latex(part.statement), f"\\end{{{kind}}}"]
    if part.proof is not None:
        lines += ["", r"\begin{proof}", _with_end(markup.to_latex(part.proof)), r"\end{proof}"]
    if part.cited:
        lines += ["", rf"\noindent\emph{{Source.}} {markup.to_latex(part.cited)}"]
    return "\n".join(lines)


def _with_end(proof: str) -> str:
    """The box goes on the last row of a closing display, unless a reason is there."""
    body, _, last = proof.rpartition("\n")
    is_free = last in (r"\]", r"\end{align*}") and r"\tag" not in body.rpartition("\n")[2]
    return f"{body} \\qedhere\n{last}" if is_free else proof


def as_html(parts: Sequence[Part], title: str) -> str:
    return page(title, "\n".join(map(_html, parts)), "book")


def _html(part: Part) -> str:
    if not isinstance(part, Passage):
        return markup.to_html(_markdown(part))
    anchor = f' id="{text(part.name)}"' if part.name else ""
    body = markup.to_html(_markdown(part)).replace("∎", '<span class="end">∎</span>')
    return f"<section{anchor}>\n{body}\n</section>"


def as_pdf(latex: str) -> bytes:
    """Typeset by the user's TeX, which may run no program and open no file outside its folder."""
    program = shutil.which("pdflatex")
    if program is None:
        raise InputError("PDF needs pdflatex, which was not found; --format latex does not")
    command = [program, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "out.tex"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "out.tex").write_text(latex, encoding="utf-8")
        for _ in range(2 if r"\tableofcontents" in latex else 1):
            done = subprocess.run(
                command,
                cwd=folder,
                env=os.environ | {"openin_any": "p", "openout_any": "p"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=TEX_SECONDS,
                check=False,
            )
            if done.returncode:
                log = done.stdout.decode(errors="replace").splitlines()
                reason = next((line for line in log if line.startswith("!")), "no reason given")
                raise InputError(f"pdflatex failed: {reason}")
        return Path(folder, "out.pdf").read_bytes()
