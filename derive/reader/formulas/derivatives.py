"""Derivatives: primes, d/dx and ∂/∂x."""

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reader.formulas import extents, opaque, symbols
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import Declaration
from derive.reader.formulas.nodes import Node, Nodes, bracket, find, has, joined, only, source
from derive.reader.formulas.spelling import is_atomic, label, spelling
from derive.terms import REAL, Derivative, Lam, Sym, Term, lam

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

MAX_ORDER = 6


def _derivative(body: Term, variable: Sym, order: int, point: Term, near: Node) -> Term:
    if order > MAX_ORDER:
        raise near.error(f"a derivative has order at most {MAX_ORDER}")
    for _ in range(order - 1):
        body = Derivative(lam(variable, body), variable)
    return Derivative(lam(variable, body), point)


def primed(parser: "Parser", node: Node) -> Term | None:
    """f′(x), unless f′ is a name of its own."""
    brackets = parser.peek()
    if brackets is None or brackets.text != "(" or parser.declared(spelling(parser, node).key):
        return None
    name = spelling(parser, replace(node, primes=0))
    entry = parser.lookup(name.key)
    function = entry is not None and entry.arity == 1 and not entry.random
    if not function and (parser.declared(name.key) or not is_atomic(brackets.items)):
        return None
    point = parser.number(parser.take().items, brackets)
    indices = [parser.number(index, node) for index in name.indices]
    with parser.binding("x") as variable:
        if node.text in ("M", "F") and has(node.sub or (), "XYZ") and not parser.declared(name.key):
            argument = bracket([replace(node.stripped(), text="x")], node)
            body = parser.number([replace(node, primes=0, sup=None), argument], node)
        else:
            body = parser.real(symbols.applied(parser, node, name, indices, [variable]), node)
    term = _derivative(body, variable, node.primes, point, node)
    return parser.scripted(parser.power(term, name.exponent, node), brackets)


def of_order(parser: "Parser", node: Node) -> Term | None:
    """f⁽³⁾(x), where f is a function that the text defines."""
    mark, entry = only(node.sup, "group"), parser.lookup(label(node.unraised()))
    order = source(mark.items) if mark is not None and mark.text == "(" else ""
    if order not in tuple("123456") or entry is None or entry.value is None or entry.arity != 1:
        return None
    parser.rely_on("f⁽ᵏ⁾ is a derivative")
    return primed(parser, replace(node, sup=None, primes=int(order)))


def of_group(parser: "Parser", body: Term, node: Node) -> Term:
    """(…)′ is a derivative in x, or in the only variable that there is."""
    body = parser.table.expand(body)
    free = [symbol for symbol in body.symbols if symbol.signature == REAL]
    free = [symbol for symbol in free if symbol.name == "x"] or free
    if len(free) != 1 or node.sub is not None:
        raise node.error("it is not clear in which variable this is differentiated")
    parser.doubt(f"a prime on a bracket is taken to be a derivative in {free[0].name}")
    return parser.power(_derivative(body, free[0], node.primes, free[0], node), node.sup, node)


def fraction(parser: "Parser", node: Node) -> Term | None:
    """The derivative that this fraction is, if it is one."""
    top, bottom = node.parts
    if not top or len(bottom) < 2 or top[0].text != bottom[0].text or not bottom[0].bare:
        return None
    sign = top[0]
    if sign.text != r"\partial" and (sign.text != "d" or (parser.declared("d") and not sign.note)):
        return None
    order = source(sign.sup or ()) or "1"
    single = len(bottom) == 2 and bottom[1].kind == "letter"
    if not single or order != (source(bottom[1].sup or ()) or "1"):
        return _unknown(parser, node) if sign.text == r"\partial" else None
    if not order.isdigit() or len(order) > 2 or order == "0":
        return _unknown(parser, node)
    name = bottom[1].unraised()
    start, point = parser.at, parser.number([name], node)
    with parser.binding(label(name)) as variable:
        body = parser.capture(variable, _operand(parser, top[1:], name, node), likely=True)
    if variable not in body.symbols and body.symbols:
        return opaque.term(parser, [node, *parser.nodes[start : parser.at]])
    return parser.scripted(_derivative(body, variable, int(order), point, node), node)


def subscripted(parser: "Parser", sign: Node) -> Term:
    """∂ₜ is ∂/∂t."""
    plain = sign.stripped()
    parts = [[plain], [plain, *(sign.sub or ())]]
    quotient = replace(plain, kind="command", text=r"\frac", parts=parts)
    term = fraction(parser, quotient) if only(sign.sub, "letter") and not sign.sup else None
    if term is None:
        raise sign.unsupported("operations of this kind")
    return term


def _unknown(parser: "Parser", node: Node) -> Term:
    operand = extents.take_operand(parser, node, ()) if len(node.parts[0]) == 1 else ()
    if len(node.parts[0]) == 1 and not operand:
        raise node.error("nothing follows it")
    return opaque.term(parser, [node, *operand])


def _operand(parser: "Parser", nodes: Nodes, variable: Node, near: Node) -> Term:
    if not nodes:
        return parser.number(_take_product(parser, near), near)
    function = only(nodes, "letter")
    entry = None if function is None else parser.lookup(label(function))
    if entry is not None and entry.arity:
        nodes = [*nodes, bracket(_parameters(entry, variable), variable)]
    return parser.number(nodes, near)


def _take_product(parser: "Parser", near: Node) -> Nodes:
    """What d/dx applies to: a bracket, or else the whole product that follows."""
    rest = parser.nodes[parser.at :]
    end = find(rest[1:], (*v.SIGNS, v.EVALUATED))
    operand = rest if end is None else rest[: end + 1]
    if len(operand) > 1 and operand[0].kind == "group":
        whole = parser.choose(near, "the derivative is also of what follows its bracket")
        operand = operand if whole else operand[:1]
    parser.at += len(operand)
    return operand


def _parameters(function: Declaration, variable: Node) -> Nodes:
    """The arguments that go without saying in ∂f/∂x: those of the definition."""
    letters: list[Node] = []
    value = function.value
    while isinstance(value, Lam) and len(letters) < function.arity:
        letters.append(replace(variable.stripped(), text=value.name))
        value = value.body
    return joined([[letter] for letter in letters], variable) if function.arity > 1 else [variable]
