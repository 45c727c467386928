"""The steps from a bound to its formula, as a document that `derive check` reads."""

from typing import Literal

from derive.sizing.derivation import derivation
from derive.sizing.results import Size
from derive.terms.latex import to_latex
from derive.terms.names import class_name

_MARKDOWN = "**Theorem (Solving a bound).**\n{statement}\n\n*Proof.* {proof}\n∎\n"
_LATEX = r"""\documentclass{{article}}
\usepackage{{amsmath,amssymb,amsthm}}
\newtheorem{{theorem}}{{Theorem}}
\begin{{document}}

\begin{{theorem}}[Solving a bound]
{statement}
\end{{theorem}}

\begin{{proof}}
{proof}
\end{{proof}}

\end{{document}}
"""


def proof_document(size: Size, format: Literal["latex", "markdown"]) -> str:
    steps = derivation(size)
    opening, closing = (r"\[ ", r" \]") if format == "latex" else ("$$", "$$")
    formula, *lines = (f"{opening}{to_latex(line)}.{closing}" for line in steps.lines)
    classes = [name for name in map(class_name, steps.symbols) if name]
    reals = [to_latex(symbol) for symbol in steps.symbols if not class_name(symbol)]
    hypotheses = [each for each in steps.hypotheses if not class_name(each.args[-1])]
    statement = [
        *(f"Let ${name}$ be a finite non-empty set." for name in classes),
        f"Let ${', '.join(reals)}$ be {'real numbers' if reals[1:] else 'a real number'}.",
        *(f"Assume ${to_latex(each)}$." for each in hypotheses),
        f"Assume\n{formula}\nThen\n{lines[-1]}",
    ]
    proof = "By the last assumption,\n" + "\nHence\n".join(lines)
    template = _LATEX if format == "latex" else _MARKDOWN
    return template.format(statement="\n".join(statement), proof=proof)
