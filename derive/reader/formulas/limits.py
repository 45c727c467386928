"""Limits, and the events "infinitely often" and "eventually"."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from derive.reader.formulas import binders, extents
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import Kind
from derive.reader.formulas.inference import COUNT_LETTERS
from derive.reader.formulas.nodes import Node, Nodes, cut, mentions, only, walk
from derive.reader.formulas.spelling import label, plain_letter
from derive.terms import (
    ALONG_INTEGERS,
    DOWNWARD,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    UPWARD,
    Above,
    Below,
    Limit,
    Near,
    Sym,
    Term,
    for_each,
    for_some,
    lam,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

_SIDES = {"+": Above, r"\downarrow": Above, "-": Below, r"\uparrow": Below}


def limit(parser: "Parser", node: Node, head: Nodes) -> Term:
    if not head:
        return binders.unknown(parser, node, extents.take_operand(parser, node, ()))
    letter, way = approach(parser, head, node, parser.nodes[parser.at :])
    body = extents.take_operand(parser, node, (letter.text,))
    if node.text == "lim" and not parser.events:
        variable, term = varying(parser, letter, way, partial(parser.number, body, node))
        return Limit(way, lam(variable, term))
    if node.text != "lim" and parser.events and way == ALONG_INTEGERS:
        variable, term = varying(parser, letter, way, partial(parser.event, body, node))
        return often(variable, term, node.text == "limsup")
    return binders.unknown(parser, node, body)


def approach(parser: "Parser", head: Nodes, near: Node, body: Nodes) -> tuple[Node, Term]:
    """The variable of `x → a`, and how it moves."""
    sides, signs = cut(head, (*v.ARROWS, "="))
    letter = plain_letter(sides[0])
    if letter is None or len(signs) > 1 or not sides[-1]:
        raise near.error("the variable of the limit is not clear")
    if not signs:
        return letter, ALONG_INTEGERS
    target, side = list(sides[1]), signs[0].text
    mark = only(target[-1].sup or target[-1].sub, "sign")
    if mark is not None and mark.text in _SIDES:
        side, target[-1] = mark.text, target[-1].stripped()
    elif target[-1].text in _SIDES and len(target) > 1:
        side = target.pop().text
    point = parser.end(target, near)
    if point == INFINITY:
        counted = _counts(parser, letter, body, signed=target[0].text == "+")
        return letter, ALONG_INTEGERS if counted else UPWARD
    return letter, DOWNWARD if point == MINUS_INFINITY else _SIDES.get(side, Near)(point)


def _counts(parser: "Parser", letter: Node, body: Nodes, signed: bool) -> bool:
    """Whether a variable goes to ∞ through the integers."""
    if letter.text == "n" or any(
        node.sub and mentions(node.sub, (letter.text,))
        for node in walk(body)
        if node.kind == "letter"
    ):
        return True
    entry = parser.declared(letter.text)
    return letter.text in COUNT_LETTERS and not signed if entry is None else entry.kind == "integer"


def varying(
    parser: "Parser", letter: Node, way: Term, read: Callable[[], Term]
) -> tuple[Sym, Term]:
    """Read a term as a function of the variable of a limit."""
    kind: Kind = "integer" if way == ALONG_INTEGERS else "real"
    with parser.binding(label(letter), kind) as variable:
        body = parser.capture(variable, read(), likely=True)
    if variable not in body.symbols and any(symbol.domain for symbol in body.symbols):
        raise letter.error("it is not known how the term depends on this variable")
    named = any(symbol.name.startswith(f"{letter.text}_") for symbol in body.symbols)
    if named or (variable not in body.symbols and body.symbols):
        parser.doubt(f"the term may depend on {letter.text} in a way that is not written")
    return variable, body


def often(index: Sym, event: Term, infinitely: bool) -> Term:
    """Infinitely often, or from some point on."""
    start = Sym("m", serial=index.serial - 1)
    if infinitely:
        return for_each(start, ONE, INFINITY, for_some(index, start, INFINITY, event))
    return for_some(start, ONE, INFINITY, for_each(index, start, INFINITY, event))
