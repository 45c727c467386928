"""Integrals over the line, and over the sample space."""

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reader.formulas import opaque, probability, sets, symbols
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.nodes import Node, Nodes, has, mentions, only, source
from derive.terms import (
    INFINITY,
    MINUS_INFINITY,
    OMEGA,
    ONE,
    TRUE,
    Indicator,
    Integral,
    Term,
    expect,
    lam,
    substitute,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

_MEASURES = ("P", r"\mathcal{P}", v.PROBABILITY)


def integral(parser: "Parser", node: Node) -> Term:
    start = parser.at
    body, differential = _integrand(parser, node)
    measure = differential[0]
    if measure.text in _MEASURES and measure.sub is None:
        return _expectation(parser, node, body)
    if measure.text == "F" and only(measure.sub, "letter") and node.sup is None:
        if (term := _against_law(parser, node, body, differential)) is not None:
            return term
    over_outcomes = measure.text == r"\omega" and node.sup is None
    if (
        len(differential) > 1
        or measure.kind != "letter"
        or over_outcomes
        or (measure.text in ("F", r"\mu", r"\nu")
        and node.sup is None)
        or measure.sup is not None
    ):
        return opaque.term(parser, [node, *parser.nodes[start : parser.at]])
    ends = None
    if node.sup is not None:
        ends = parser.end(node.sub or (), node), parser.end(node.sup, node)
    elif (
        node.sub is not None
        and len(node.sub) == 1
        and node.sub[0].kind == "group"
        and node.sub[0].bare
    ):
        ends = sets.interval_ends(parser, node.sub[0])
    elif node.sub is None:
        parser.doubt("an integral without limits is taken over the whole line")
    with parser.binding(symbols.label(measure)) as variable:
        term = parser.capture(variable, parser.number(body, node) if body else ONE)
        if ends is None and node.sub is not None:
            inside = _region(parser, node, node.sub, variable)
            term = term if inside == TRUE else term * Indicator(inside)
    low, high = ends or (MINUS_INFINITY, INFINITY)
    return Integral(low, high, lam(variable, term))


def _region(parser: "Parser", node: Node, sub: Nodes, variable: Term) -> Term:
    braced = only(sub, "group")
    if (
        braced is not None
        and has(braced.items, v.RELATIONS)
        and not has(braced.items, (":", v.MID))
    ):
        sub = braced.items
    if has(sub, v.RELATIONS):
        return parser.formula(sub, node)
    return sets.membership(parser, sub, node)(variable)


def _differential_at(nodes: Nodes, at: int) -> int:
    """The number of nodes of the differential that starts here, such as dx or dP(ω), or 0."""
    if nodes[at].text != "d" or not nodes[at].bare or at + 1 == len(nodes):
        return 0
    if nodes[at + 1].kind != "letter" and nodes[at + 1].text != v.PROBABILITY:
        return 0
    following = nodes[at + 2] if at + 2 < len(nodes) else None
    if (
        following is not None
        and following.text == "("
        and symbols.is_atomic(following.items)
        and not following.gap
    ):
        return 3
    if following is None or following.kind in ("sign", "word") or nodes[at].note:
        return 2
    if following.text == "d":
        return 2 if nodes[at + 1].text != "d" and _differential_at(nodes, at + 2) else 0
    return 2 if following.gap and nodes[at + 1].text != "d" else 0


def _integrand(parser: "Parser", node: Node) -> tuple[Nodes, Nodes]:
    """The integrand and what follows its d. Integrals inside it have differentials of their own."""
    rest, inner = parser.nodes[parser.at :], 0
    for at, item in enumerate(rest):
        inner += item.text == r"\int"
        top = item.parts[0] if item.text == r"\frac" else ()
        in_fraction = len(top) > 1 and _differential_at(top, len(top) - 2) == 2
        length = _differential_at(rest, at)
        if in_fraction and any(
            _differential_at(rest, later)
            for later in range(at + 1, len(rest))
            if not has(rest[at:later], (r"\int",))
        ):
            continue
        if (length or in_fraction) and inner:
            inner -= 1
        elif in_fraction:
            parser.at += at + 1
            numerator = top[:-2] or [replace(top[0], kind="number", text="1")]
            return [*rest[:at], replace(item, parts=[numerator, item.parts[1]])], top[-1:]
        elif length:
            parser.at += at + length
            differential = rest[at + 1 : at + length]
            if (
                not at
                and parser.starts_factor()
                and mentions(rest[length:], (differential[0].text,))
            ):
                raise node.error("write the differential after the integrand")
            body = rest[:at]
            return body[:-1] if body and body[-1].text in v.TIMES else body, differential
    raise node.error("its differential is missing")


def _expectation(parser: "Parser", node: Node, body: Nodes) -> Term:
    if node.sup is not None:
        raise node.error("an integral over the sample space has no limits")
    term = probability.under_operator(
        parser, lambda: parser.number(body, node) if body else ONE, node
    )
    region = TRUE if node.sub is None else probability.event(parser, node.sub, node)
    if region != TRUE:
        term = term * Indicator(region) if body else Indicator(region)
    return expect(term)


def _against_law(parser: "Parser", node: Node, body: Nodes, differential: Nodes) -> Term | None:
    """∫ g(x) dF_X(x) is E g(X)."""
    name = differential[0].sub or ()
    letter = source(differential[1].items) if len(differential) > 1 else source(name).lower()
    random = parser.number(name, node)
    if OMEGA not in random.symbols:
        return None
    with parser.binding(letter) as variable:
        term = parser.number(body, node) if body else ONE
        inside = TRUE if node.sub is None else _region(parser, node, node.sub, variable)
    if OMEGA in term.symbols or OMEGA in inside.symbols:
        return None
    parser.rely_on("F_X is the distribution function of X")
    term = term if inside == TRUE else term * Indicator(inside)
    return expect(substitute(term, {variable: random}))
