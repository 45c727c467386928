"""Formulas: quantifiers, connectives, lists of subjects, and chains as conjunctions."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from derive.reader.formulas import (
    binders,
    convergence,
    domains,
    dots,
    events,
    finiteness,
    limits,
    lists,
    relations,
    sets,
)
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.inference import INDEX_LETTERS
from derive.reader.formulas.nodes import (
    Node,
    Nodes,
    bracket,
    cut,
    find,
    has,
    joined,
    split,
    trimmed,
    walk,
)
from derive.reader.formulas.spelling import is_variable
from derive.terms import (
    ALONG_INTEGERS,
    INFINITY,
    OMEGA,
    ONE,
    TRUE,
    And,
    Forall,
    Iff,
    Implies,
    Integral,
    Not,
    Series,
    Term,
    almost_surely,
    conjunction,
    disjunction,
    for_each,
    forall,
    unbind,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

_STATED = v.LINKS | v.QUANTIFIERS
_INDEPENDENT = ("independent", "are independent", "indep", "unabhängig", "indépendantes")
_BEFORE_PREFIX = v.IMPLICATIONS | {v.AND, v.OR, r"\neg", ":"}


def close(formula: Term) -> Term:
    """Bind ω by one "almost surely", inside whatever does not depend on it."""
    if OMEGA not in formula.symbols:
        return formula
    match formula:
        case Forall(predicate):
            variable, body = unbind(predicate)
            return forall(variable, close(body))
        case Implies(guard, body) if OMEGA not in guard.symbols:
            return guard >> close(body)
        case And(left, right) if not all(map(_is_pointwise, formula.args)):
            return close(left) & close(right)
    return almost_surely(formula)


def _is_pointwise(formula: Term) -> bool:
    return OMEGA in formula.symbols and not isinstance(formula, Forall)


def formula(parser: "Parser", nodes: Nodes, near: Node, mode: str | None = None) -> Term:
    """`mode` is that of an arrow without a label."""
    if not nodes:
        raise near.error("a statement is missing here")
    parser.count(near, sum(node.text in _STATED or node.text in (",", ";") for node in nodes))
    if nodes[0].text in v.QUANTIFIERS:
        return _quantified(parser, nodes[0], *_head_and_body(nodes))
    if (
        nodes[0].text in (r"\bigcup", r"\bigcap")
        and has(nodes, v.ORDERS)
        and parser.touched is not None
    ):
        return parser.event([nodes[0], bracket(nodes[1:], nodes[0])], near)  # ⋃ Xᵢ > a
    if (term := _with_suffix(parser, nodes, mode)) is not None:
        return term
    # A quantifier in the middle covers all that follows it.
    quantifier = find(nodes, v.QUANTIFIERS)
    scope = nodes if quantifier is None else nodes[: quantifier + 1]
    if (at := find(scope, v.IMPLICATIONS)) is not None:
        return implies(parser, nodes[:at], nodes[at], nodes[at + 1 :], mode)
    worded = any(node.text in (v.AND, v.OR) and node.kind == "text" for node in scope)
    for signs, join in (((v.OR, r"\cup"), disjunction), ((v.AND, r"\cap"), conjunction)):
        pieces, found = cut(scope, signs[:1] if worded else signs)
        pieces[-1] = [*pieces[-1], *nodes[len(scope) :]]
        if found and any(map(lists.is_dots, pieces)):
            dotted = [[bracket(x, near)] if has(x, _STATED) else x for x in pieces]
            signed = [
                node
                for sign, x in zip([None, *found], dotted, strict=True)
                for node in (sign, *x)
                if node
            ]
            return parser.event(signed, near)
        if found and (found[0].kind == "text" or all(map(_is_statement, pieces))):
            parser.count(near, len(found))
            return join([parser.formula(trimmed(piece), found[0]) for piece in pieces])
    if nodes[0].text == r"\neg" and (has(nodes, _STATED) or nodes[0].kind == "text"):
        return Not(parser.formula(nodes[1:], nodes[0]))
    return conditions(parser, nodes, near, mode)


def _with_suffix(parser: "Parser", nodes: Nodes, mode: str | None) -> Term | None:
    """A statement that ends in "i.o.", "a.s.", "as n → ∞" or "for all i"."""
    last = nodes[-1]
    if last.text in (v.OFTEN, v.EVENTUALLY):
        return _often(parser, trimmed(nodes[:-1]), last)
    if last.kind == "text" and v.phrase_key(last.note) == "converges":
        term = parser.number(nodes[:-1], last)
        if isinstance(term, Series | Integral):
            return finiteness.with_infinity(parser, term, replace(last, text="<"), INFINITY)
    if last.kind == "text" and v.phrase_key(last.note) in _INDEPENDENT:
        pair = split(nodes[:-1], (",", v.AND))
        if len(pair) == 2 and all(len(x) == 1 and is_variable(parser, x[0]) for x in pair):
            return relations.relate(parser, pair[0], replace(last, text=r"\perp"), pair[1])
    named = convergence.mode_of(last.note) if last.kind == "text" and len(nodes) > 1 else None
    if named is not None and has(nodes, v.ARROWS):
        with parser.nested(last):
            return formula(parser, trimmed(nodes[:-1]), last, named)
    if named == convergence.SURELY:
        return close(parser.formula(trimmed(nodes[:-1]), last))
    for at in range(len(nodes) - 1, 0, -1):
        node, rest = nodes[at], nodes[at + 1 :]
        if node.text == v.AS and has(rest, v.ARROWS):
            with parser.nested(node):
                return formula(parser, convergence.along(trimmed(nodes[:at]), rest), node, mode)
        postfix = nodes[at - 1].text not in _BEFORE_PREFIX and not has(rest, (":",))
        if node.text in v.QUANTIFIERS and postfix:
            return _quantified(parser, _meant(parser, node), rest, trimmed(nodes[:at]))
    return None


def _meant(parser: "Parser", sign: Node) -> Node:
    """In P(… for any i), one such i is enough."""
    if parser.touched is None or v.phrase_key(sign.note) != "for any":
        return sign
    return sign if parser.choose(sign, '"for any" means for all') else replace(sign, text=v.EXISTS)


def implies(parser: "Parser", left: Nodes, sign: Node, right: Nodes, mode: str | None) -> Term:
    """Between random variables, ⇒ is convergence in distribution."""
    unstated = bool(left and right) and not any(
        node.text in _STATED or node.kind == "text" for node in walk([*left, *right])
    )
    if (
        unstated
        and sign.text == v.IMPLIES
        and any(is_variable(parser, node) for node in walk(left))
    ):
        return relations.relate(parser, left, replace(sign, text=r"\to"), right, convergence.WEAKLY)
    with parser.nested(sign):
        first, second = (formula(parser, side, sign, mode) for side in (left, right))
    if sign.text == v.IFF:
        return Iff(first, second)
    return Implies(first, second) if sign.text == v.IMPLIES else Implies(second, first)


def _is_statement(nodes: Nodes) -> bool:
    if has(nodes, _STATED):
        return True
    alone = bool(nodes) and all(node.text == r"\neg" for node in nodes[:-1])
    return alone and nodes[-1].text in ("(", "[") and has(nodes[-1].items, _STATED)


def _head_and_body(nodes: Nodes) -> tuple[Nodes, Nodes]:
    """Part `∀ i ≤ n, φ` at its colon, or else where the range is complete."""
    rest = nodes[1:]
    for at, node in enumerate(rest):
        if node.text in (":", v.MID, ".") or (at and node.text in v.QUANTIFIERS):
            return trimmed(rest[:at]), rest[at + (node.text not in v.QUANTIFIERS) :]
    relation = find(rest, v.RELATIONS)
    for at, node in enumerate(rest[1:], 1):
        ranged = relation is not None and relation < at and rest[at - 1].text != v.DOTS
        if node.text in (",", ";") and ranged and _is_statement(split(rest[at + 1 :], (",",))[0]):
            return rest[:at], rest[at + 1 :]
        apart = node.gap >= v.THIN or (at > 1 and rest[at - 2].text == r"\in")
        if apart and "sign" not in (node.kind, rest[at - 1].kind) and _is_statement(rest[at:]):
            return rest[:at], rest[at:]
    commas = [at for at, node in enumerate(rest[:relation]) if node.text == ","]
    if relation is None and len(rest) > 1 and _is_statement(rest[-1:]):
        return trimmed(rest[:-1]), rest[-1:]
    if commas:
        return rest[: commas[-1]], rest[commas[-1] + 1 :]
    if len(rest) > 1 and _is_statement(rest[-1:]):
        return rest[:-1], rest[-1:]
    raise nodes[0].error("it is not clear where its range ends")


def _quantified(parser: "Parser", sign: Node, below: Nodes, body: Nodes) -> Term:
    head = domains.Head(sign, below, domains.variables_of(parser, below, body))
    ranges, term = domains.read(parser, head, body, partial(parser.formula, body, sign))
    for found in reversed(ranges):
        if found.discrete and found.low is None and not has(below, v.RELATIONS):
            parser.doubt(f"the range of {found.variable.name} is not given")
            counted = parser.touched is not None and has(list(walk(parser.statement)), (r"\sum",))
            found = binders.with_ends(parser, found) if counted else replace(found, low=ONE)
        term = binders.quantified(found, term, universal=sign.text == v.FORALL)
    return term


def _often(parser: "Parser", nodes: Nodes, sign: Node) -> Term:
    letters = [node for node in walk(nodes) if node.kind == "letter"]
    indices = [index for node in letters for index in node.sub or () if index.text in INDEX_LETTERS]
    letter = next((node for node in letters if node.text == "n"), indices[0] if indices else None)
    if letter is None:
        raise sign.error("the index that it speaks of is not clear")
    read = partial(parser.formula, nodes, sign)
    index, event = limits.varying(parser, letter.stripped(), ALONG_INTEGERS, read)
    return limits.often(index, event, sign.text == v.OFTEN)


def conditions(parser: "Parser", nodes: Nodes, near: Node, mode: str | None = None) -> Term:
    """Relations and events with commas between them."""
    if not has(nodes, (",", ";")):
        return _chain(parser, nodes, near, mode)
    if has(nodes, (v.DOTS,)):
        before, after = dots.around(nodes)
        if after and all(has(item, v.RELATIONS) for item in (*before, *after)):
            bracketed: list[Nodes] = [[bracket(item, near)] for item in (*before, *after)]
            return _each_of(parser, bracketed[: len(before)], bracketed[len(before) :], near)
    clauses = lists.clauses(nodes)
    if parser.touched is None and (shared := lists.with_shared_bounds(clauses)) is not None:
        parser.rely_on("in 0 < a, b < 1 both bounds hold for both")
        clauses = shared
    parts = [part for clause in clauses for part in _clause(parser, clause, near, mode)]
    return conjunction(part for part in parts if part != TRUE)


def _each_of(parser: "Parser", before: list[Nodes], after: list[Nodes], near: Node) -> Term:
    """X₁ > a, …, Xₙ > a."""
    first, last = dots.terms(parser, (before, after), near)
    run = dots.whole_run(first, last, near)
    return for_each(run.index, run.low, run.high, run.body)


def _clause(parser: "Parser", clause: lists.Clause, near: Node, mode: str | None) -> list[Term]:
    nodes, at = clause.nodes, find(clause.nodes, v.RELATIONS)
    separate = all(events.is_named_event(parser, piece) for piece in clause.subjects)
    if at is None or has(nodes, v.QUANTIFIERS | v.IMPLICATIONS) or (separate and not clause.values):
        stated = has(nodes, v.QUANTIFIERS | v.IMPLICATIONS)
        own = parser.formula(nodes, near) if stated else _chain(parser, nodes, near, mode)
        return [*(parser.event(piece, near) for piece in clause.subjects), own]
    sign, names = nodes[at], [*clause.subjects, nodes[:at]]
    if clause.values:
        contains = sets.listed(parser, joined([nodes[at + 1 :], *clause.values], sign), sign)
        return [contains(parser.number(name, sign)) for name in names]
    if any(has(name, (v.DOTS,)) for name in names):
        run = dots.listed(parser, joined(names, sign), sign)
        return relations.of_family(parser, run, sign, nodes[at + 1 :])
    parts = [_chain(parser, [*name, *nodes[at:]], near, mode) for name in names]
    return parts + relations.jointly(parts, sign)


def _is_numeral(node: Node) -> bool:
    return node.kind == "number" or node.text in (r"\frac", "/", "-")


def _chain(parser: "Parser", nodes: Nodes, near: Node, mode: str | None) -> Term:
    sides, signs = cut(nodes, v.RELATIONS)
    if not signs:
        return parser.event(nodes, near)
    gap = next((at for at, side in enumerate(sides) if lists.is_dots(side)), None)
    links, covered = [], range(0)
    if gap is not None:
        monotone, covered = relations.along_dots(parser, sides, signs, gap)
        links.append(monotone)
    # In P(A) = P(B) = 1/2, what is worth knowing of each is its value.
    valued = all(sign.text == "=" and sign.bare for sign in signs) and not covered
    valued = valued and len(signs) > 1 and all(map(_is_numeral, walk(sides[-1])))
    for at, sign in enumerate(signs):
        if at not in covered:
            right = sides[-1] if valued and sides[at + 1] else sides[at + 1]
            links.append(relations.relate(parser, sides[at], sign, right, mode))
    return conjunction(link for link in links if link != TRUE)
