"""The steps from a bound to its formula, as a document that `derive check` reads."""

from typing import Literal

from derive.sizing.derivation import derivation
from derive.sizing.results import Size
from derive.sizing.values import COUNTS
from derive.terms import IsInt, Sym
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
    counts = [
        symbol for symbol in steps.symbols if symbol.name in COUNTS and _is_whole(size, symbol)
    ]
    reals = [to_latex(s) for s in steps.symbols if not class_name(s) and s not in counts]
    # A count's declaration and a class's say all that these would.
    said = {claim for n in counts for claim in (IsInt(n), n >= 1, n > 0)}
    hypotheses = [h for h in steps.hypotheses if h not in said and not class_name(h.args[-1])]
    kind = "real numbers" if reals[1:] else "a real number"
    statement = [
        *(f"Let ${name}$ be a finite non-empty set." for name in classes),
        *(f"Let ${to_latex(symbol)}$ be a positive integer." for symbol in counts),
        *[f"Let ${', '.join(reals)}$ be {kind}."] * bool(reals),
        *(f"Assume ${to_latex(each)}$." for each in hypotheses),
        f"Assume\n{formula}\nThen\n{lines[-1]}",
    ]
    proof = "From the assumptions,\n" + "\nHence\n".join(lines)
    template = _LATEX if format == "latex" else _MARKDOWN
    return template.format(statement="\n".join(statement), proof=proof)


def _is_whole(size: Size, symbol: Sym) -> bool:
    return symbol == size.symbol or size.sample[symbol].denominator == 1
