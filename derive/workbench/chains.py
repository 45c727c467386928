"""Chains of equations and inequalities: how links join, and how they are set in rows."""

import re
from collections.abc import Sequence

from derive import terms as t
from derive.errors import InputError
from derive.terms import Term
from derive.terms.latex import to_latex

Row = tuple[Term | None, str, Term, str]  # the left side in the first row, sign, right side, reason

WIDE = 45  # nodes in a row; past this its first term gets a row of its own
LONG = 30  # nodes in a sum; past this it is broken
_WORD = re.compile("[A-Za-zÀ-ÖØ-öø-ÿ0-9,.;:'+=/-]+")
_SIGNS = {"≤": r"\le", "≥": r"\ge"}


def _is_downward(relation: Term) -> bool:
    return isinstance(relation, t.Le | t.Lt) and relation.flipped


def sides(relation: Term) -> tuple[Term, Term]:
    """As they are written."""
    if not isinstance(relation, t.Relation):
        raise InputError(f"{relation} is not a chain of equations and inequalities")
    left, right = relation.args
    return (right, left) if _is_downward(relation) else (left, right)


def sign(relation: Term) -> str:
    signs: dict[type, str] = {t.Eq: "==", t.Le: "≤≥", t.Lt: "<>"}
    return signs[type(relation)][_is_downward(relation)]


def joined(one: Term, other: Term) -> Term:
    first, last, signs = sides(one)[0], sides(other)[1], {sign(one), sign(other)} - {"="}
    if not signs:
        return t.eq(first, last)
    if signs <= {"≤", "<"}:
        return first < last if "<" in signs else first <= last
    if signs <= {"≥", ">"}:
        return first > last if ">" in signs else first >= last
    raise InputError("a chain cannot go both up and down")


def aligned(links: Sequence[Row], ending: str = ".") -> str:
    first = links[0][0]
    is_wide = first is not None and first.size + max(link[2].size for link in links) > WIDE
    rows = [f"{_SIGNS.get(sign, sign)} {_broken(right)}" for _, sign, right, _ in links]
    rows[-1] += ending
    start = "" if first is None else to_latex(first)
    return display(start, list(zip(rows, (link[3] for link in links), strict=True)), is_wide)


def display(first: str, rows: Sequence[tuple[str, str]], is_wide: bool) -> str:
    """A chain in Markdown, from the LaTeX of its first term and of each row with its reason."""
    start = r"&\quad " if is_wide else "&"
    lines = [start + row + rf" && \text{{({_words(why)})}}" * bool(why) for row, why in rows]
    lines = [f"&{first}", *lines] if is_wide else [f"{first} {lines[0]}", *lines[1:]]
    return "$$\n\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}\n$$"


def _words(reason: str) -> str:
    """Only what TeX, MathJax and MathML all take as text."""
    return " ".join(_WORD.findall(reason.replace("–", "-")))


def _broken(term: Term) -> str:
    """A long sum goes on in a new row."""
    if isinstance(term, t.Add) and term.size > LONG and not isinstance(term.right, t.Neg):
        return f"{_broken(term.left)} \\\\\n&\\qquad + {to_latex(term.right)}"
    return to_latex(term)
