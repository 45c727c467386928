"""Integrals over the line and over the sample space, and a primitive between its limits."""

from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from derive.reader.formulas import events, extents, opaque, probability, sets
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.nodes import Node, Nodes, cut, has, mentions, only, source, walk
from derive.reader.formulas.spelling import is_atomic, is_variable, label, plain_letter
from derive.terms import (
    BOOL,
    DOWNWARD,
    END,
    INFINITY,
    MINUS_INFINITY,
    OMEGA,
    ONE,
    REAL,
    TRUE,
    UPWARD,
    Indicator,
    Integral,
    Lam,
    Limit,
    Sym,
    Term,
    conjunction,
    expect,
    lam,
    prob,
    substitute,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

_PROBABILITIES = ("P", r"\mathcal{P}", v.PROBABILITY)
_MEASURES = ("F", "Q", r"\mu", r"\nu", r"\omega", *_PROBABILITIES)
_USUAL_VARIABLES = ("x", "t", "u", "y", "s", "z")


def integral(parser: "Parser", node: Node) -> Term:
    start = parser.at
    body, differential = _integrand(parser, node)
    if _is_over_outcomes(parser, node, body, differential):
        return _expectation(parser, node, body)
    measure = plain_letter(differential)
    if (
        measure is not None
        and measure.text != "F"
        and (node.sup is not None or measure.text not in _MEASURES)
    ):
        return _over_line(parser, node, body, measure)
    if (term := _against_law(parser, node, body, differential)) is not None:
        return term
    return opaque.term(parser, [node, *parser.nodes[start : parser.at]])


def _is_over_outcomes(parser: "Parser", node: Node, body: Nodes, differential: Nodes) -> bool:
    if node.sup is not None:
        return False
    if differential and differential[0].text != r"\omega":
        return differential[0].text in _PROBABILITIES and differential[0].bare
    if not any(is_variable(parser, item) for item in walk(body)):
        return False
    parser.doubt("the integral is taken to be against the probability")
    return True


def _over_line(parser: "Parser", node: Node, body: Nodes, letter: Node) -> Term:
    ends, interval = None, only(node.sub, "group")
    if node.sup is not None:
        ends = parser.end(node.sub or (), node), parser.end(node.sup, node)
    elif interval is not None and interval.bare:
        ends = sets.interval_ends(parser, interval)
    elif node.sub is None:
        parser.doubt("an integral without limits is taken over the whole line")
    with parser.binding(label(letter)) as variable:
        term = parser.number(body, node) if body else ONE
        term = parser.capture(variable, term, likely=False)
        if ends is None:
            term = _restricted(term, _region(parser, node, variable))
    low, high = ends or (MINUS_INFINITY, INFINITY)
    return Integral(low, high, lam(variable, term))


def _restricted(term: Term, region: Term) -> Term:
    return (
        term if region == TRUE else Indicator(region) if term == ONE else term * Indicator(region)
    )


def _region(parser: "Parser", node: Node, variable: Sym) -> Term:
    sub, braced = node.sub, only(node.sub, "group")
    if sub is None:
        return TRUE
    if (
        braced is not None
        and has(braced.items, v.RELATIONS)
        and not has(braced.items, (":", v.MID))
    ):
        sub = braced.items
    if has(sub, v.RELATIONS):
        return parser.formula(sub, node)
    if sets.named_class(parser, sub) is not None:
        # The same letter was summed over. Here it is no finite set, whose integrals are all 0.
        return opaque.term(parser, sub, [variable], BOOL, random=False)
    return sets.membership(parser, sub, node)(variable)


def _differential_at(nodes: Nodes, at: int) -> int:
    """The number of nodes of the differential that starts here, such as dx or dP(ω), or 0."""
    if nodes[at].text != "d" or not nodes[at].bare or at + 1 == len(nodes):
        return 0
    variable = nodes[at + 1]
    if (variable.kind != "letter" and variable.text != v.PROBABILITY) or variable.text == "d":
        return 0
    following = nodes[at + 2] if at + 2 < len(nodes) else None
    if following is None or following.kind in ("sign", "word") or following.text == "d":
        return 2
    if following.text == "(" and is_atomic(following.items) and not following.gap:
        return 3
    return 2 if following.gap or nodes[at].note else 0


def _is_numerator(node: Node) -> bool:
    """Whether this is a fraction with a differential on top, as in dx/x."""
    top = node.parts[0] if node.text == r"\frac" else ()
    return len(top) > 1 and _differential_at(top, len(top) - 2) == 2


def _integrand(parser: "Parser", node: Node) -> tuple[Nodes, Nodes]:
    """The integrand, and what follows its d. Integrals inside it have their own differentials."""
    rest = parser.nodes[parser.at :]
    for at, (measure, point) in enumerate(pairwise(rest)):
        if measure.text in _PROBABILITIES and source(point.items) == r"d\omega" and point.bare:
            parser.at += at + 2
            return rest[:at], [measure]
    own = [at for at in range(len(rest)) if _differential_at(rest, at)]
    integrals = sum(item.text == r"\int" for item in rest) + 1
    inner = 0
    for at, item in enumerate(rest):
        inner += item.text == r"\int"
        if at not in own and not (len(own) < integrals and _is_numerator(item)):
            continue
        if inner:
            inner -= 1
            continue
        length = _differential_at(rest, at) or 1
        parser.at += at + length
        if length == 1:
            top = item.parts[0][:-2] or [replace(item.parts[0][0], kind="number", text="1")]
            return [*rest[:at], replace(item, parts=[top, item.parts[1]])], item.parts[0][-1:]
        if not at and parser.starts_factor() and mentions(rest[length:], (rest[1].text,)):
            if has(rest, (r"\int",)):
                raise node.error("write the differentials after the integrand")
            return extents.take_operand(parser, node, (rest[1].text,)), rest[1:length]
        body = rest[: at - (at > 0 and rest[at - 1].text in v.TIMES)]
        return body, rest[at + 1 : at + length]
    if not rest or has(rest[1:], v.SIGNS):
        raise node.error("its differential is missing")
    parser.at += len(rest)
    return rest, ()


def _expectation(parser: "Parser", node: Node, body: Nodes) -> Term:
    term: Term = ONE
    if body:
        term = probability.under_operator(parser, partial(parser.number, body, node), node)
    region = TRUE if node.sub is None else events.event(parser, node.sub, node)
    return expect(_restricted(term, region))


def _against_law(parser: "Parser", node: Node, body: Nodes, differential: Nodes) -> Term | None:
    """∫ g(x) dF_X(x) is E g(X)."""
    name = _distributed(parser, differential) if differential else None
    if name is None:
        return None
    letter = source(differential[1].items) if len(differential) > 1 else name.text.lower()
    # Some authors write the variable itself in lower case.
    small = replace(name, text=letter)
    undeclared = parser.declared(name.text) is None
    random = parser.number([small if undeclared and is_variable(parser, small) else name], node)
    with parser.binding(letter) as variable:
        term = parser.number(body, node) if body else ONE
        region = _between(parser, node, variable) if node.sup else _region(parser, node, variable)
        term = _restricted(term, region)
    if OMEGA in term.symbols:
        return None
    parser.rely_on(f"{label(differential[0])} is the law of {label(name)}")
    return expect(substitute(term, {variable: random}))


def _distributed(parser: "Parser", differential: Nodes) -> Node | None:
    """The X of dF_X, dP_X or dP^X, or of dF(x) in a statement about X."""
    law = differential[0]
    if law.text not in ("F", r"\mu", *_PROBABILITIES):
        return None
    if parser.table.constrains(label(law)):
        return None
    name = plain_letter(law.sub or law.sup)
    if law.bare and law.text == "F":
        entry, variable = parser.declared("F"), replace(law, text="X")
        point = Sym("x", serial=-1)
        if entry is not None and isinstance(entry.value, Lam):
            known = entry.value(point) == prob(parser.number([variable], law) <= point)
        else:
            alone = mentions(parser.statement, ("X",)) and not mentions(parser.statement, "YZ")
            known = alone and entry is None
            parser.doubt("F is taken to be the distribution function of X")
        name = variable if known else None
    return name if name is not None and is_variable(parser, name) else None


def _between(parser: "Parser", node: Node, variable: Sym) -> Term:
    """The limits of an integral against a law. The text seldom says if the lower one is in."""
    low, high = parser.end(node.sub or (), node), parser.end(node.sup or (), node)
    bounds = [] if high == INFINITY else [variable <= parser.real(high, node)]
    if low != MINUS_INFINITY:
        parser.doubt("an integral against a law is taken to include its limits")
        low = parser.real(low, node)
        is_open = parser.choose("open", "an integral against a law leaves out its lower limit")
        bounds.insert(0, variable > low if is_open else variable >= low)
    return conjunction(bounds)


def evaluated(parser: "Parser", term: Term, node: Node) -> Term:
    """[F(x)] from a to b, or F(x)| at x = a."""
    term = parser.table.expand(parser.real(term, node))
    scripts = [cut(script, ("=",))[0] for script in (node.sub, node.sup) if script is not None]
    named = [label(sides[0][0]) for sides in scripts if len(sides) == 2 and plain_letter(sides[0])]
    ends = [parser.end(sides[-1], node) for sides in scripts]
    fixed = frozenset() if named else frozenset().union(*[end.symbols for end in ends])
    free = {symbol.name: symbol for symbol in term.symbols - fixed if symbol.signature == REAL}
    candidates = named[:1] or [name for name in _USUAL_VARIABLES if name in free]
    if not candidates or candidates[0] not in free or not (named or len(ends) == 2):
        raise node.error("it is not clear in which variable this is evaluated")
    if len(candidates) > 1:
        parser.doubt(f"the limits are taken to be those of {candidates[0]}")
    low, *high = (_at(term, free[candidates[0]], end) for end in ends)
    return high[0] - low if high else low


def _at(term: Term, variable: Sym, point: Term) -> Term:
    if point.sort == END:
        return Limit(UPWARD if point == INFINITY else DOWNWARD, lam(variable, term))
    return lam(variable, term)(point)
