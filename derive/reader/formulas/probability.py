"""E, P, Var and Cov, with conditioning."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import TYPE_CHECKING

from derive.reader.formulas import events, indicators, measures, opaque
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.nodes import Node, Nodes, cut, has, only, source, split
from derive.reader.formulas.spelling import is_atomic, is_variable, spelling
from derive.terms import (
    BOOL,
    OMEGA,
    TWO,
    CondExpect,
    CondProb,
    Covariance,
    Indicator,
    Not,
    Pair,
    Term,
    expect,
    lam,
    prob,
    sqrt,
    variance,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

AVERAGES = v.words("Var Cov Corr sd") | {v.EXPECTATION, v.PROBABILITY}


def under_operator(parser: "Parser", read: Callable[[], Term], near: Node) -> Term:
    """Read the operand of E, P or Var, noting which names may have to be random."""
    outer, parser.touched = parser.touched, []
    try:
        body = read()
        keys = list(dict.fromkeys(parser.touched))
    finally:
        parser.touched = outer
    if body.symbols and OMEGA not in body.symbols:
        parser.inference.constant_bodies.append(keys)
        if not any(map(parser.inference.is_constant, keys)):
            parser.doubt(f"nothing under {source([near.stripped()])} is known to be random")
    return body


def variable(parser: "Parser", nodes: Nodes, node: Node) -> Term:
    return under_operator(parser, partial(parser.number, nodes, node), node)


def event(parser: "Parser", nodes: Nodes, node: Node) -> Term:
    return under_operator(parser, partial(events.event, parser, nodes, node), node)


def operator(parser: "Parser", node: Node, name: str) -> Term:
    if name == v.INDICATOR:
        return indicators.indicator(parser, node)
    if node.primes:
        raise node.error("the meaning of its prime is not known")
    if name == v.PROBABILITY and source(node.sub or ()) == "r" and parser.lookup("r") is None:
        node = replace(node, sub=None)  # Pr, with its r set low
    read = partial(_applied, parser, node, name)
    if node.sub is not None:
        return measures.subscripted(parser, node, node.sub, read)
    if node.sup is None or node.sup[0].kind == "number":
        return parser.power(read(), node.sup, node)
    # Pⁿ is the law of a sample of n, and E^Q is under another measure.
    start, term = parser.at, read()
    if source(node.sup) not in ("n", "m", "N", r"\otimes n"):
        return opaque.term(
            parser, [node, *parser.nodes[start : parser.at]], random=OMEGA in term.symbols
        )
    parser.doubt(f"the superscript of {source([node])} is taken to be the size of a sample")
    return (
        parser.power(term, node.sup, node)
        if parser.choose(node, "the superscript is a power")
        else term
    )


def _applied(parser: "Parser", node: Node, name: str) -> Term:
    brackets = parser.peek()
    if brackets is None or brackets.text not in v.BRACKETS:
        return _without_brackets(parser, node, name)
    content, condition = _conditioned(_with_bar(parser, brackets.items, name))
    if condition is None and name == v.EXPECTATION and _is_factor(parser, brackets):
        return _without_brackets(parser, node, name)
    parser.at += 1
    if name == v.PROBABILITY and _is_complemented(parser, brackets) and condition is None:
        return prob(Not(event(parser, content, node)))
    if has(content, (r"\|",)) or (name in ("Cov", "Corr") and len(split(content)) != 2):
        term = opaque.term(parser, [node.stripped(), brackets.stripped()], random=bool(condition))
    elif name == v.PROBABILITY:
        term = _probability(parser, node, brackets, content, condition)
    elif condition is not None:
        term = _conditional_moment(parser, node, name, content, condition)
    elif name in ("Cov", "Corr"):
        first, second = (variable(parser, piece, node) for piece in split(content))
        term = Covariance(lam(OMEGA, first), lam(OMEGA, second))
        term = term if name == "Cov" else term / sqrt(variance(first) * variance(second))
    elif name == v.EXPECTATION and len(parts := split(content, _before_event(content))) == 2:
        part = Indicator(event(parser, parts[1], node))
        term = expect(variable(parser, parts[0], node) * part)
    else:
        term = _moment(name, variable(parser, content, node))
    return parser.scripted(term, brackets)


def _before_event(content: Nodes) -> tuple[str, ...]:
    """The signs that may part X from the event in E[X; X > a]."""
    return (";", ",") if has(content, v.ORDERS) else (";",)


def _is_complemented(parser: "Parser", brackets: Node) -> bool:
    """P(A ∪ B)ᶜ, where c is no number of the text."""
    mark = source(brackets.sup or ())
    return (
        mark in v.COMPLEMENTS
        and parser.lookup(mark) is None
        and has(brackets.items, v.OF_SETS | {"limsup", "liminf"})
    )


def _with_bar(parser: "Parser", nodes: Nodes, name: str) -> Nodes:
    """In P(A/B), P(X = x / Y = y) and E(X / Y = y), the slash is the bar of a condition."""
    pieces, slashes = cut(nodes, ("/",))
    if len(slashes) != 1 or not all(pieces) or has(nodes, (v.MID,)):
        return nodes
    left, right = pieces
    valued = has(right[1:2], ("=",)) and is_variable(parser, right[0])
    if name == v.PROBABILITY:
        named = all(events.is_named_event(parser, x) or source(x) in ("A", "B") for x in pieces)
        is_bar = named or (valued and has(left, ("=",)))
    else:
        is_bar = valued and not has(left, v.RELATIONS)
    return [*left, replace(slashes[0], text=v.MID), *right] if is_bar else nodes


def _moment(name: str, body: Term) -> Term:
    if name == v.EXPECTATION:
        return expect(body)
    return variance(body) if name == "Var" else sqrt(variance(body))


def _is_factor(parser: "Parser", brackets: Node) -> bool:
    """Whether a bracket only starts the operand. E(X − μ)² is the mean of a square, E(X)² not."""
    items = brackets.items
    if is_atomic(items):
        return False
    if brackets.sub is not None or source(brackets.sup or ()) in ("+", "-"):
        return True
    summed = has(items[1:], v.SIGNS) or has(items, (r"\sum",))
    if brackets.sup is not None:
        if not summed and brackets.text == "[":
            return False
        inside = summed and brackets.text == "(" and not _is_also_inside(parser, brackets)
        other = f"the exponent is {'outside' if inside else 'inside'} the expectation"
        return inside != parser.choose(brackets, other)
    following = parser.peek(1)
    if not summed or following is None or following.text != brackets.text:
        return False
    if following.gap >= v.THIN or not any(is_variable(parser, item) for item in following.items):
        return False
    return not parser.choose(brackets, "the second bracket is outside the expectation")


def _is_also_inside(parser: "Parser", power: Node) -> bool:
    """In E[(X + Y)²] − E(X + Y)², the second is the square of the mean."""
    text = source([power])
    return any(node.kind == "group" and source(node.items) == text for node in parser.nodes)


def _without_brackets(parser: "Parser", node: Node, name: str) -> Term:
    """E XY takes the next factor, and goes on to the last random one that follows it."""
    if name == v.PROBABILITY:
        was, parser.events = parser.events, True
        body = under_operator(parser, parser.factor, node)
        parser.events = was
        return prob(parser.boolean(body, node))
    if name in ("Cov", "Corr"):
        raise node.error("its arguments need brackets")
    outside: list[Term] = []

    def read() -> Term:
        body = parser.real(parser.factor(), node)
        start = parser.at
        while (following := _next_factor(parser)) is not None:
            parser.count(following, parser.at - start)
            factor = parser.real(parser.factor(), following)
            random = OMEGA in factor.symbols
            other = f"{source([following])} is outside the operator"
            if OMEGA in body.symbols and (not random or parser.choose(following, other)):
                outside.append(factor)
                break
            body *= factor
        return body

    term = _moment(name, under_operator(parser, read, node))
    return term * outside[0] if outside else term


def _next_factor(parser: "Parser") -> Node | None:
    """The start of the next factor, unless it is another average."""
    node, after = parser.peek(), parser.peek(1)
    if node is not None and node.text in v.TIMES and after is not None:
        random = is_variable(parser, after) or after.text == v.INDICATOR
        return after if random and parser.accept(node.text) else None
    if node is None or not parser.starts_factor() or node.text in AVERAGES:
        return None
    return None if node.text in ("E", "P", "D") and parser.declared(node.text) is None else node


def _conditioned(nodes: Nodes) -> tuple[Nodes, Nodes | None]:
    pieces, bars = cut(nodes, (v.MID,))
    if (
        not bars
        or nodes[0].text == r"\omega"
        or has(pieces[0], v.QUANTIFIERS) > has(pieces[0], (":",))
    ):
        return nodes, None
    if len(bars) > 1:
        raise bars[1].error("there is a second condition")
    return pieces[0], pieces[1]


def _is_condition_an_event(parser: "Parser", condition: Nodes) -> bool:
    pieces = split(condition)
    return events.is_event(parser, pieces[-1]) and (
        has(condition, v.RELATIONS) or all(events.is_event(parser, piece) for piece in pieces)
    )


def _probability(
    parser: "Parser", node: Node, brackets: Node, content: Nodes, condition: Nodes | None
) -> Term:
    parameters = split(content, (";",))[1:]
    if events.is_event(parser, content) and all(events.is_event(parser, x) for x in parameters):
        body = event(parser, content, node)
        if condition is None:
            return prob(body)
        if not _is_condition_an_event(parser, condition):
            return conditional_mean(parser, condition, node)(Indicator(body))
        return CondProb(lam(OMEGA, body), lam(OMEGA, event(parser, condition, node)))
    # P[W] is an expectation, and P(x) a mass function.
    if brackets.text == "[" and condition is None and not has(content, (",",)):
        body = parser.number(content, node)
        if OMEGA in body.symbols:
            parser.rely_on("P[W] is the expectation of a random variable W")
            return expect(body)
    return opaque.term(parser, [node.stripped(), brackets.stripped()])


def _conditional_moment(
    parser: "Parser", node: Node, name: str, content: Nodes, condition: Nodes
) -> Term:
    mean = conditional_mean(parser, condition, node)
    if name in ("Cov", "Corr"):
        first, second = (variable(parser, piece, node) for piece in split(content))
        if name == "Corr":
            raise node.unsupported("conditional correlations")
        return mean(first * second) - mean(first) * mean(second)
    body = variable(parser, content, node)
    if name == v.EXPECTATION:
        return mean(body)
    spread = mean(body**TWO) - mean(body) ** TWO
    return spread if name == "Var" else sqrt(spread)


def conditional_mean(parser: "Parser", condition: Nodes, node: Node) -> Callable[[Term], Term]:
    if _is_condition_an_event(parser, condition):
        given = event(parser, condition, node)
        if has(condition, ("=",)):
            parser.doubt("the event in the condition may be meant to have probability 0")
        return lambda body: expect(body * Indicator(given)) / prob(given)
    parser.inference.is_conditional = True
    if (group := only(condition, "group")) is not None and group.text == "(" and group.bare:
        condition = group.items
    if has(condition, (v.DOTS, *v.RELATIONS)):
        generator = opaque.term(parser, condition, random=True)
    else:
        parser.count(node, len(condition))
        generator = reduce(Pair, [_generator(parser, piece, node) for piece in split(condition)])
    return lambda body: CondExpect(lam(OMEGA, body), lam(OMEGA, generator), OMEGA)


def _generator(parser: "Parser", nodes: Nodes, near: Node) -> Term:
    """A variable that generates the σ-algebra."""
    if len(nodes) == 2 and nodes[0].text == r"\sigma" and nodes[1].bare:
        if has(nodes[1].items, (",", ":")):
            return opaque.term(parser, nodes, random=True)
        nodes = nodes[1].items
    if (letter := only(nodes, "letter")) is not None:
        key = spelling(parser, letter).key
        entry = parser.declared(key)
        if entry is None:
            parser.inference.learn("random", key)
        if entry is not None and entry.kind in ("class", "set", "unsupported"):
            return opaque.term(parser, nodes, random=True)
        if entry is None and letter.text.startswith(r"\mathcal"):
            parser.doubt(f"nothing is known of the σ-algebra {source(nodes)}")
    term = under_operator(parser, partial(parser.read, nodes, near), near)
    return Indicator(term) if term.sort == BOOL else parser.real(term, near)


def squared_deviation(parser: "Parser", node: Node) -> Term:
    """D²X is the variance, where D is the standard deviation."""
    if parser.choose("D²", "D² is the square of the variance"):
        return parser.power(operator(parser, node.unraised(), "Var"), node.sup, node)
    parser.rely_on("D² is the variance")
    return operator(parser, node.unraised(), "Var")
