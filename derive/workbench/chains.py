"""Chains of equations and inequalities: how links join, and how they are set in rows."""

from collections.abc import Sequence

from derive import terms as t
from derive.errors import InputError
from derive.terms import Term
from derive.terms.latex import to_latex

Row = tuple[Term | None, str, Term, str]  # the left side in the first row, sign, right side, reason

WIDE = 45  # nodes in a row; past this its first term gets a row of its own
LONG = 30  # nodes in a sum; past this it is broken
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
    rows = [
        ("&\\quad " if is_wide else "&") + f"{_SIGNS.get(sign, sign)} {_broken(right)}"
        for _, sign, right, _ in links
    ]
    rows[-1] += ending
    rows = [
        row + rf" && \text{{({reason})}}" * bool(reason)
        for row, (*_, reason) in zip(rows, links, strict=True)
    ]
    start = "" if first is None else to_latex(first)
    rows = [f"&{start}", *rows] if is_wide else [f"{start} {rows[0]}", *rows[1:]]
    return "$$\n\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}\n$$"


def _broken(term: Term) -> str:
    """A long sum goes on in a new row."""
    if isinstance(term, t.Add) and term.size > LONG and not isinstance(term.right, t.Neg):
        return f"{_broken(term.left)} \\\\\n&\\qquad + {to_latex(term.right)}"
    return to_latex(term)
