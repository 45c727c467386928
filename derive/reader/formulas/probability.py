"""E, P, Var, Cov and indicators, with conditioning."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

from derive.reader.formulas import functions, opaque, symbols
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import Declaration, family_key
from derive.reader.formulas.inference import base_letter, looks_random
from derive.reader.formulas.nodes import Node, Nodes, cut, find, has, only, source, split, walk
from derive.terms import (
    BOOL,
    OMEGA,
    OUTCOME,
    REAL,
    TWO,
    CondExpect,
    CondProb,
    Covariance,
    Exp,
    Indicator,
    Mul,
    Pair,
    Sym,
    Term,
    arrow,
    expect,
    lam,
    prob,
    sqrt,
    variance,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

OPERATORS = v.words("Var Cov Corr sd") | {v.EXPECTATION, v.PROBABILITY, v.INDICATOR}
_BRACKETS = ("(", "[", r"\{", "{")
_EVENT_SIGNS = v.LINKS | v.QUANTIFIERS | v.words(r"\cup \cap \setminus \bigcup \bigcap \neg")


def by_letter(parser: "Parser", node: Node) -> Term | None:
    """A bare E, P, D or I as an operator, and M_X(t) and F_X(x), where they are not declared."""
    text, following = node.text, parser.peek()
    if node.primes or (text in ("I", r"\chi") and following is None and node.sub is None):
        return None
    bracketed = following is not None and following.kind == "group" and following.text in _BRACKETS
    content = following.items if following is not None and bracketed else ()
    stated = has(content, _EVENT_SIGNS)
    if node.sub is not None and parser.declared(family_key(text)) is not None and not stated:
        return None
    if text in ("P", r"\mathcal{P}") and bracketed and (node.sub is None or stated):
        return operator(parser, node, v.PROBABILITY)
    if parser.table.plain or parser.events:
        return None
    if text == "p" and has(content, v.RELATIONS) and node.sub is None:
        return operator(parser, node, v.PROBABILITY)
    if text == "E" and (bracketed or (node.bare and parser.starts_factor())):
        return operator(parser, node, v.EXPECTATION)
    if text in ("I", r"\chi") and (stated or _names_event(parser, node.sub or content)):
        return operator(parser, node, v.INDICATOR)
    if (
        text in ("D", "V")
        and node.bare
        and following is not None
        and not has(content, symbols.SEPARATORS)
    ):
        operand = content or ([following] if not following.gap else [])
        if any(_is_variable(parser, item) for item in operand):
            parser.rely_on(f"{text} is the variance")
            parser.doubt(f"{text} is not defined, and is taken to be the variance")
            return operator(parser, node, "Var")
    if text in ("M", "F") and bracketed and node.sub is not None and node.sup is None:
        return _of_variable(parser, node)
    return None


def _is_variable(parser: "Parser", node: Node) -> bool:
    if node.kind != "letter":
        return False
    entry = parser.lookup(symbols.label(node)) or parser.lookup(family_key(node.text))
    return looks_random(node.text) if entry is None else entry.random and entry.kind != "event"


def _names_event(parser: "Parser", nodes: Nodes) -> bool:
    if len(nodes) != 1:
        return has(nodes, _EVENT_SIGNS)
    node = nodes[0]
    if node.kind == "group":
        return has(node.items, _EVENT_SIGNS)
    entry = parser.lookup(node.text if node.sub is None else family_key(node.text))
    return node.text in ("A", "B") if entry is None else entry.kind == "event"


def _of_variable(parser: "Parser", node: Node) -> Term | None:
    """The moment generating function or the distribution function of the subscript."""
    sub, brackets = node.sub or (), parser.nodes[parser.at]
    if not any(_is_variable(parser, item) for item in sub) or has(
        [*sub, *brackets.items], symbols.SEPARATORS
    ):
        return None
    parser.at += 1
    variable, point = parser.number(sub, node), parser.number(brackets.items, brackets)
    if OMEGA in point.symbols:
        return parser.scripted(opaque.term(parser, [node], [point], random=False), brackets)
    meaning = "moment generating function" if node.text == "M" else "distribution function"
    parser.rely_on(f"{node.text}_X is the {meaning} of X")
    parser.doubt(f"{symbols.label(node)} is not defined, and is taken to be the {meaning}")
    term = expect(Exp(point * variable)) if node.text == "M" else prob(variable <= point)
    return parser.scripted(term, brackets)


def under_operator(parser: "Parser", read: Callable[[], Term], near: Node) -> Term:
    """Read the operand of E, P or Var, noting which names may have to be random."""
    outer, parser.touched = parser.touched, []
    try:
        body = read()
        keys = list(dict.fromkeys(parser.touched))
    finally:
        parser.touched = outer
    if OMEGA not in body.symbols and keys:
        parser.inference.constant_bodies.append(keys)
        parser.doubt(f"nothing under {source([near.stripped()])} is known to be random")
    return body


def event(parser: "Parser", nodes: Nodes, near: Node) -> Term:
    """The content of P(…) or {…}, which may open with `ω :`."""
    colon = find(nodes, (":", v.MID))
    if colon is not None and source(nodes[:colon]) in (r"\omega", r"\omega\in\Omega"):
        nodes = nodes[colon + 1 :]
    return parser.formula(nodes, near)


def operator(parser: "Parser", node: Node, name: str) -> Term:
    if name == v.INDICATOR:
        return _indicator(parser, node)
    if node.primes:
        raise node.error("the meaning of its prime is not known")
    start = parser.at
    if node.sub is None:
        return parser.power(_applied(parser, node, name), node.sup, node)
    drawn = _drawn(parser, node.sub)
    outer = parser.bound
    parser.bound = outer | {entry.key: entry for entry in drawn}
    try:
        term = _applied(parser, node, name)
    finally:
        parser.bound = outer
    operand = parser.nodes[start : parser.at]
    if _covers(parser, node.sub, operand, term, drawn):
        parser.doubt(f"the subscript of {source([node])} is taken to name all that is random")
        return parser.power(term, node.sup, node)
    return opaque.term(parser, [node, *operand], random=_leaves_random(term, drawn))


def _drawn(parser: "Parser", sub: Nodes) -> list[Declaration]:
    """The x of E_{x∼D}: a random variable that only this law and this letter name."""
    sign = find(sub, (r"\sim", r"\gets", r"\leftarrow"))
    if sign is None:
        return []
    names = sub[0].items if sign == 1 and sub[0].kind == "group" else sub[:sign]
    letters = [only(piece, "letter") for piece in split(names)]
    law = [node for node in walk(sub[sign:]) if node.kind == "letter"]
    varying = any(node.text in parser.bound or node.sub is not None for node in law)
    if varying or not all(letter is not None and letter.bare for letter in letters):
        return []
    return [
        Declaration(letter.text, Sym(f"{letter.text}_{{{source(sub)}}}", arrow(OUTCOME, REAL)))
        for letter in letters
        if letter is not None
    ]


def _random_symbols(term: Term) -> set[Sym]:
    return {symbol for symbol in term.symbols if OUTCOME in symbol.domain}


def _leaves_random(term: Term, drawn: list[Declaration]) -> bool:
    return bool(_random_symbols(term) - {entry.symbol for entry in drawn})


def _covers(
    parser: "Parser", sub: Nodes, operand: Nodes, term: Term, drawn: list[Declaration]
) -> bool:
    """Whether the subscript names all that is random, so that the operator is the plain one."""
    if any(
        node.kind == "word" and node.sub is not None and node.text in OPERATORS - {v.INDICATOR}
        for node in walk(operand)
    ):
        return False
    random = _random_symbols(parser.table.expand(term))
    if drawn:
        names = {entry.key for entry in drawn}
        hidden = any(
            node.sub and any(item.text in names for item in walk(node.sub))
            for node in walk(operand)
        )
        return bool(random) and random <= {entry.symbol for entry in drawn} and not hidden
    letters = [only(piece, "letter") for piece in split(sub)]
    names = {symbols.label(letter) for letter in letters if letter is not None}
    return bool(random) and all(letters) and {symbol.name for symbol in random} == names


def _applied(parser: "Parser", node: Node, name: str) -> Term:
    brackets = parser.peek()
    if brackets is None or brackets.kind != "group" or brackets.text not in _BRACKETS:
        if name not in (v.EXPECTATION, "Var"):
            raise node.error("its argument needs brackets")
        return _moment(name, under_operator(parser, lambda: _next_factors(parser, node), node))
    parser.at += 1
    if name in ("Cov", "Corr"):
        return parser.scripted(_covariance(parser, node, name, brackets), brackets)
    content, condition = _conditioned(brackets.items)
    if name == v.PROBABILITY:
        return parser.scripted(_probability(parser, node, content, condition), brackets)
    if condition is None and _is_operand(parser, name, brackets):
        parser.at -= 1
        return _moment(name, under_operator(parser, lambda: _next_factors(parser, node), node))
    body = under_operator(parser, lambda: parser.number(content, brackets), node)
    if condition is None:
        return parser.scripted(_moment(name, body), brackets)
    mean = _conditional_mean(parser, condition, node)
    if name == v.EXPECTATION:
        return parser.scripted(mean(body), brackets)
    spread = mean(body**TWO) - mean(body) ** TWO
    return parser.scripted(spread if name == "Var" else sqrt(spread), brackets)


def _moment(name: str, body: Term) -> Term:
    if name == v.EXPECTATION:
        return expect(body)
    return variance(body) if name == "Var" else sqrt(variance(body))


def _is_operand(parser: "Parser", name: str, brackets: Node) -> bool:
    """E(X − μ)² is the mean of a square, but E(X)² and E[X]² are the square of a mean."""
    if name != v.EXPECTATION or symbols.is_atomic(brackets.items):
        return False
    if brackets.sub is not None or source(brackets.sup or ()) in ("+", "-"):
        return True
    following = parser.peek()
    summed = has(brackets.items[1:], v.SIGNS) or has(brackets.items, (r"\sum",))
    if brackets.sup is None:
        if not summed or brackets.text != "(" or following is None or following.text != "(":
            return False
        if following.gap >= v.THIN or not any(_is_variable(parser, n) for n in following.items):
            return False
        return not parser.choose(brackets, "the second bracket is outside the expectation")
    inside = summed and brackets.text == "("
    if not summed and brackets.text == "[":
        return False
    other = f"the exponent is {'outside' if inside else 'inside'} the expectation"
    return inside != parser.choose(brackets, other)


def _next_factors(parser: "Parser", node: Node) -> Term:
    """E XY: the next factor, and any plain ones after it that the mean could not do without."""
    body = parser.real(parser.factor(), node)
    while (following := parser.peek()) is not None and parser.starts_factor():
        if following.kind == "word" and following.text in OPERATORS - {v.INDICATOR}:
            break
        if following.text in ("E", "P", "D") and parser.declared(following.text) is None:
            break
        mark = parser.at
        factor = parser.real(parser.factor(), following)
        if OMEGA in body.symbols and OMEGA not in factor.symbols:
            parser.at = mark
            break
        body = Mul(body, factor)
    return body


def _conditioned(nodes: Nodes) -> tuple[Nodes, Nodes | None]:
    pieces, bars = cut(nodes, (v.MID,))
    if not bars or (pieces[0][:1] and pieces[0][0].text in (r"\omega", *v.QUANTIFIERS)):
        return nodes, None
    if len(bars) > 1:
        raise bars[1].error("there is a second condition")
    return pieces[0], pieces[1]


def _covariance(parser: "Parser", node: Node, name: str, brackets: Node) -> Term:
    pieces = split(brackets.items, (",", ";"))
    if len(pieces) != 2 or has(brackets.items, (v.MID,)):
        return opaque.term(
            parser, [node.stripped(), brackets.stripped()], random=has(brackets.items, (v.MID,))
        )
    first, second = (
        under_operator(parser, lambda piece=piece: parser.number(piece, brackets), node)  # type: ignore[misc]
        for piece in pieces
    )
    term = Covariance(lam(OMEGA, first), lam(OMEGA, second))
    return term if name == "Cov" else term / sqrt(variance(first) * variance(second))


def _is_event(parser: "Parser", nodes: Nodes) -> bool:
    """Whether these nodes are an event, and not a variable or a σ-algebra."""
    if has(nodes, functions.STATEMENT_SIGNS | _EVENT_SIGNS | {"text", "limsup", "liminf"}):
        return True
    node = nodes[0] if nodes else None
    if node is None or node.kind != "letter":
        return (
            (node is not None
            and _is_event(parser, node.parts[0] if node.parts else node.items))
            or source(nodes) == r"\emptyset"
        )
    plain = replace(node, text=node.text[5:-1]) if node.text.startswith(r"\bar{") else node
    for candidate in (node, plain):
        entry = parser.declared(symbols.spelling(parser, replace(candidate, primes=0)).key)
        if entry is not None:
            return entry.kind == "event"
    sigma_algebra = node.text in (r"\mathcal{F}", r"\mathcal{G}", r"\sigma", r"\mathcal{H}")
    lower_case = len(base_letter(node.text)) == 1 and base_letter(node.text).islower()
    return not (looks_random(node.text) or sigma_algebra or lower_case)


def _probability(parser: "Parser", node: Node, content: Nodes, condition: Nodes | None) -> Term:
    if not _is_event(parser, content):
        return _not_an_event(parser, node, content, condition)
    body = under_operator(parser, lambda: event(parser, content, node), node)
    if condition is None:
        return prob(body)
    if not all(
        _is_event(parser, piece) or has(condition, v.RELATIONS) for piece in split(condition)
    ):
        return _conditional_mean(parser, condition, node)(Indicator(body))
    given = under_operator(parser, lambda: event(parser, condition, node), node)
    return CondProb(lam(OMEGA, body), lam(OMEGA, given))


def _not_an_event(parser: "Parser", node: Node, content: Nodes, condition: Nodes | None) -> Term:
    """P[W] is an expectation, and P(x) a mass function."""
    brackets = parser.nodes[parser.at - 1]
    if brackets.text == "[" and condition is None and not has(content, (",",)):
        body = parser.number(content, node)
        if OMEGA in body.symbols:
            parser.rely_on("P[W] is the expectation of a random variable W")
            return expect(body)
    return opaque.term(parser, [node.stripped(), brackets.stripped()], random=False)


def _conditional_mean(parser: "Parser", condition: Nodes, node: Node) -> Callable[[Term], Term]:
    pieces = split(condition)
    if has(condition, v.RELATIONS) or all(_is_event(parser, piece) for piece in pieces):
        given = under_operator(parser, lambda: event(parser, condition, node), node)
        return lambda body: expect(body * Indicator(given)) / prob(given)
    if has(condition, (v.DOTS,)):
        generator = opaque.term(parser, condition, random=True)
    else:
        generator = reduce(Pair, [_generator(parser, piece, node) for piece in pieces])
    return lambda body: CondExpect(lam(OMEGA, body), lam(OMEGA, generator), OMEGA)


def _generator(parser: "Parser", nodes: Nodes, near: Node) -> Term:
    """A variable that generates the σ-algebra."""
    if len(nodes) == 2 and nodes[0].text == r"\sigma" and not has(nodes[1].items, (",",)):
        nodes = nodes[1].items
    letter = only(nodes, "letter")
    if letter is not None and parser.declared(symbols.spelling(parser, letter).key) is None:
        parser.inference.learn("random", symbols.spelling(parser, letter).key)
        if letter.text.startswith(r"\mathcal"):
            parser.doubt(f"nothing is known of the σ-algebra {source(nodes)}")
    term = under_operator(parser, lambda: parser.read(nodes, near), near)
    return Indicator(term) if term.sort == BOOL else parser.real(term, near)


def _indicator(parser: "Parser", node: Node) -> Term:
    following = parser.peek()
    bracketed = following is not None and following.kind == "group" and following.text in _BRACKETS
    if node.sub is None:
        if following is None or not bracketed:
            raise node.error("the event of this indicator is missing")
        parser.at += 1
        term = Indicator(event(parser, following.items, following))
        return parser.scripted(parser.power(term, node.sup, node), following)
    if following is not None and following.text == "(" and not _is_stated(node.sub):
        if source(following.items) == r"\omega":
            parser.at += 1
        elif symbols.is_atomic(following.items):
            parser.at += 1
            member = [
                *following.items,
                replace(node.stripped(), kind="sign", text=r"\in"),
                *node.sub,
            ]
            term = Indicator(parser.formula(member, node))
            return parser.scripted(parser.power(term, node.sup, node), following)
    elif following is not None and following.text == "(" and following.bare:
        inner = only(following.items, "letter")
        parser.at += inner is not None and (
            inner.text == r"\omega" or inner.text in {n.text for n in walk(node.sub)}
        )
    return parser.power(Indicator(event(parser, node.sub, node)), node.sup, node)


def _is_stated(nodes: Nodes) -> bool:
    return any(node.text in v.RELATIONS for node in walk(nodes))
