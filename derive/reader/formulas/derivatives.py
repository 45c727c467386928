"""Derivatives: primes, d/dx and ∂/∂x."""

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reader.formulas import symbols
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.nodes import Node, Nodes, has, only
from derive.terms import REAL, Derivative, Sym, Term, fresh, lam, substitute

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

MAX_ORDER = 6
_DIFFERENTIALS = ("d", r"\partial")


def derivative(body: Term, variable: Sym, order: int, point: Term) -> Term:
    for _ in range(order - 1):
        body = Derivative(lam(variable, body), variable)
    return Derivative(lam(variable, body), point)


def primed(parser: "Parser", node: Node) -> Term | None:
    """f′(x), unless f′ is a name of its own."""
    brackets = parser.peek()
    if brackets is None or brackets.text != "(" or parser.declared(symbols.label(node)):
        return None
    name = symbols.spelling(parser, replace(node, primes=0))
    entry = parser.lookup(name.key)
    known = entry is not None and entry.arity == 1
    if not known and (parser.declared(name.key) or not symbols.is_atomic(brackets.items)):
        return None
    if node.primes > MAX_ORDER:
        raise node.error(f"a derivative has order at most {MAX_ORDER}")
    point = parser.number(parser.take().items, brackets)
    indices = [parser.number(index, node) for index in name.indices]
    with parser.binding("x") as variable:
        body = parser.real(symbols.applied(parser, node, name, indices, [variable]), node)
    term = derivative(body, variable, node.primes, point)
    return parser.scripted(parser.power(term, name.exponent, node), brackets)


def of_group(parser: "Parser", body: Term, node: Node) -> Term:
    """(…)′, where only one variable can be meant."""
    free = [symbol for symbol in body.symbols if symbol.signature == REAL]
    if len(free) != 1 or node.primes > MAX_ORDER or node.sup is not None:
        raise node.error("it is not clear in which variable this is differentiated")
    parser.doubt("a prime on a bracket is taken to be a derivative")
    return derivative(body, free[0], node.primes, free[0])


def fraction(parser: "Parser", node: Node) -> Term | None:
    top, bottom = node.parts
    if not top or len(bottom) != 2 or bottom[1].kind != "letter":
        return None
    if top[0].text not in _DIFFERENTIALS or bottom[0].text != top[0].text or not bottom[0].bare:
        return None
    if top[0].text == "d" and not top[0].note and parser.declared("d") is not None:
        return None
    order = "1" if top[0].sup is None else top[0].sup[0].text
    lower = "1" if bottom[1].sup is None else bottom[1].sup[0].text
    if order != lower or not order.isdigit() or not 0 < int(order) <= MAX_ORDER:
        return None
    name = replace(bottom[1], sup=None)
    point = parser.number([name], node)
    with parser.binding(symbols.label(name)) as variable:
        body = parser.capture(variable, _operand(parser, top[1:], name, node))
    if variable not in body.symbols and body.symbols:
        raise node.error(f"it is not known how this depends on {name.text}")
    if len(top) == 1 and (following := parser.peek()) is not None and following.text in v.TIMES:
        parser.doubt("it is not clear how much is differentiated")
    shown = fresh(variable.name, [body, point])
    body = substitute(body, {variable: shown})
    return parser.scripted(derivative(body, shown, int(order), point), node)


def _operand(parser: "Parser", nodes: Nodes, variable: Node, near: Node) -> Term:
    if not nodes:
        return parser.real(parser.product(parser.factor()), near)
    function = only(nodes, "letter")
    entry = None if function is None else parser.lookup(symbols.label(function))
    if function is not None and entry is not None and entry.arity == 1:
        nodes = [
            function,
            replace(variable.stripped(), kind="group", text="(", items=[variable], note=")", gap=0),
        ]
    return parser.number(nodes, near)


def slashed(parser: "Parser", node: Node) -> Term | None:
    """Refuse dy/dx, which would otherwise be read as a quotient of products."""
    ahead = parser.nodes[parser.at : parser.at + 4]
    slash = next((at for at, item in enumerate(ahead) if item.text == "/"), None)
    if slash is not None and has(ahead[slash + 1 : slash + 2], ("d",)) and len(ahead) > slash + 2:
        raise node.error("write a derivative with \\frac")
    return None
