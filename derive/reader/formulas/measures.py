"""E and P with a subscript. They are the plain operators if it names all that is random."""

from collections.abc import Callable, Container
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reader.formulas import opaque, probability
from derive.reader.formulas.declarations import Declaration
from derive.reader.formulas.nodes import Node, Nodes, find, has, mentions, source, split, walk
from derive.reader.formulas.results import UnsupportedError
from derive.reader.formulas.spelling import is_variable, label, plain_letter
from derive.terms import OMEGA, OUTCOME, REAL, Sym, Term, arrow, lam, substitute

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

_STAND_IN = -1  # the serial of a bound symbol


def subscripted(parser: "Parser", node: Node, sub: Nodes, read: Callable[[], Term]) -> Term:
    start, outer, drawn = parser.at, parser.bound, _drawn(sub)
    # Until it is known that the operator is the plain one, each of them has a stand-in.
    signature = arrow(OUTCOME, REAL)
    standing = {letter.text: Sym(letter.text, signature, _STAND_IN) for letter in drawn}
    parser.bound = outer | {key: Declaration(key, symbol) for key, symbol in standing.items()}
    try:
        term = read()
    except UnsupportedError:
        if parser.at != start + 1 or parser.nodes[start].kind != "group":
            raise
        return opaque.term(parser, [node, parser.nodes[start]], random=True)
    finally:
        parser.bound = outer
    operand = parser.nodes[start : parser.at]
    random = {symbol for symbol in parser.table.expand(term).symbols if OUTCOME in symbol.domain}
    others = random - (set(standing.values()) if drawn else _named(sub, random))
    varying = any(is_variable(parser, item) and item.text not in standing for item in walk(sub))
    if others or not random or (drawn and varying) or _hides_randomness(operand, standing):
        return opaque.term(parser, [node, *operand], random=bool(others or (drawn and varying)))
    parser.doubt(f"the subscript of {source([node])} is taken to name all that is random")
    values = {
        standing[letter.text]: lam(
            OMEGA, opaque.term(parser, [replace(letter, sub=sub)], random=True)
        )
        for letter in drawn
    }
    return parser.power(substitute(term, values), node.sup, node)


def _drawn(sub: Nodes) -> list[Node]:
    """The x of E_{x∼D}: a random variable that only this subscript names."""
    sign = find(sub, (r"\sim", r"\gets", r"\leftarrow"))
    if sign is None or has(sub[sign:], (",",)):
        return []
    names = split(sub[0].items if sign == 1 and sub[0].kind == "group" else sub[:sign])
    letters = [letter for name in names if (letter := plain_letter(name)) and letter.bare]
    return letters if len(letters) == len(names) else []


def _named(sub: Nodes, random: set[Sym]) -> set[Sym]:
    """The variables that E_{X,Y} lists, if it lists nothing else. E_{Xᵢ} is over one member."""
    letters = [plain_letter(piece) for piece in split(sub)]
    names = {label(letter) for letter in letters if letter is not None}
    return {
        symbol
        for symbol in random
        if symbol.name in names and not symbol.subscripts and all(letters)
    }


def _hides_randomness(operand: Nodes, drawn: Container[str]) -> bool:
    """L_S depends on S through its label, and an inner E_y leaves the outer x random."""
    return any(
        node.sub is not None and (node.text in probability.AVERAGES or mentions(node.sub, drawn))
        for node in walk(operand)
    )
