"""Formulas: quantifiers, connectives, lists of subjects, and chains as conjunctions."""

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reader.formulas import binders, convergence, domains, dots, relations, sets, symbols
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.inference import INDEX_LETTERS
from derive.reader.formulas.nodes import Node, Nodes, cut, find, has, only, source, split, walk
from derive.reader.formulas.numbers import continues_numeral
from derive.terms import (
    ALONG_INTEGERS,
    BOOL,
    INFINITY,
    OMEGA,
    ONE,
    TRUE,
    And,
    Forall,
    HasLaw,
    Iff,
    Implies,
    IndependentFamily,
    Not,
    Term,
    almost_surely,
    conjunction,
    disjunction,
    exists,
    for_each,
    forall,
    lams,
    unbind,
)

if TYPE_CHECKING:
    from derive.reader.formulas.parser import Parser

MAX_PARTS = 200  # relations in one formula
_STATED = v.LINKS | v.QUANTIFIERS
_CONNECTIVES = v.IMPLICATIONS | {v.AND, v.OR, r"\neg"}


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
        case And(left, right) if OMEGA not in left.symbols & right.symbols or isinstance(
            left, Forall
        ):
            return close(left) & close(right)
    return almost_surely(formula)


def formula(parser: "Parser", nodes: Nodes, near: Node, mode: str | None = None) -> Term:
    if not nodes:
        raise near.error("a statement is missing here")
    if sum(node.text in _STATED or node.text == "," for node in nodes) > MAX_PARTS:
        raise near.error(f"a formula has at most {MAX_PARTS} parts")
    last = nodes[-1]
    if nodes[0].text in v.QUANTIFIERS:
        head, body = _head_and_body(nodes)
        return _quantified(parser, nodes[0], head, body)
    if last.text in (v.OFTEN, v.EVENTUALLY):
        return _often(parser, _trimmed(nodes[:-1]), last)
    if last.kind == "text" and len(nodes) > 1 and (named := convergence.mode_of(last.note)):
        if has(nodes, v.ARROWS):
            return formula(parser, _trimmed(nodes[:-1]), near, named)
        if named == convergence.SURELY:
            return close(parser.formula(_trimmed(nodes[:-1]), near))
    for at in range(len(nodes) - 1, 0, -1):
        if nodes[at].text in v.QUANTIFIERS and _is_postfix(nodes, at):
            return _quantified(parser, nodes[at], nodes[at + 1 :], _trimmed(nodes[:at]))
    quantifier = find(nodes, v.QUANTIFIERS)
    scope = nodes if quantifier is None else nodes[: quantifier + 1]
    if (at := find(scope, v.IMPLICATIONS)) is not None:
        left, right = (
            parser.formula(nodes[:at], nodes[at]),
            parser.formula(nodes[at + 1 :], nodes[at]),
        )
        return implies(left, nodes[at], right)
    for signs, join in (((v.OR, r"\cup"), disjunction), ((v.AND, r"\cap"), conjunction)):
        pieces, found = cut(scope, signs)
        pieces[-1] = [*pieces[-1], *nodes[len(scope) :]]
        worded = any(sign.kind == "text" for sign in found)
        if found and (worded or all(_is_statement(piece) for piece in pieces)):
            return join([parser.formula(piece, found[0]) for piece in pieces])
    if nodes[0].text == r"\neg" and (has(nodes, _STATED) or nodes[0].kind == "text"):
        return Not(parser.formula(nodes[1:], nodes[0]))
    return conditions(parser, nodes, near, mode)


def implies(left: Term, sign: Node, right: Term) -> Term:
    if sign.text == v.IFF:
        return Iff(left, right)
    return Implies(left, right) if sign.text == v.IMPLIES else Implies(right, left)


def _is_statement(nodes: Nodes) -> bool:
    inner = nodes[-1].items if nodes and len(nodes) <= 1 + (nodes[0].text == r"\neg") else ()
    return has(nodes, _STATED) or (has(inner, _STATED) and nodes[-1].text == "(")


def _trimmed(nodes: Nodes) -> Nodes:
    return nodes[:-1] if nodes and nodes[-1].text in (",", ";") else nodes


def _is_postfix(nodes: Nodes, at: int) -> bool:
    return nodes[at - 1].text not in (*_CONNECTIVES, ":") and not has(nodes[at:], (":",))


def _head_and_body(nodes: Nodes) -> tuple[Nodes, Nodes]:
    """Part `∀ i ≤ n, φ` at its colon, or else where the range is complete."""
    rest = nodes[1:]
    for at, node in enumerate(rest):
        if node.text in (":", v.MID, ".") or (at and node.text in v.QUANTIFIERS):
            return _trimmed(rest[:at]), rest[at + (node.text not in v.QUANTIFIERS) :]
    for at, node in enumerate(rest[1:], 1):
        stated = has(rest[:at], v.RELATIONS)
        later = split(rest[at + 1 :], (",", ";"))[0]
        if (
            node.text in (",", ";")
            and stated
            and _is_statement(later)
            and rest[at - 1].text != v.DOTS
        ):
            return rest[:at], rest[at + 1 :]
        apart = node.gap >= v.THIN or (at > 1 and rest[at - 2].text == r"\in")
        if (
            apart
            and node.kind != "sign"
            and rest[at - 1].kind != "sign"
            and _is_statement(rest[at:])
        ):
            return rest[:at], rest[at:]
    commas = [
        at for at, node in enumerate(rest) if node.text == "," and not has(rest[:at], _STATED)
    ]
    if commas:
        return rest[: commas[-1]], rest[commas[-1] + 1 :]
    if len(rest) > 1 and _is_statement(rest[-1:]):
        return rest[:-1], rest[-1:]
    raise nodes[0].error("it is not clear where its range ends")


def _quantified(parser: "Parser", sign: Node, head: Nodes, body: Nodes) -> Term:
    ranges, term = domains.read(parser, head, None, body, lambda: parser.formula(body, sign), sign)
    for found in reversed(ranges):
        if found.discrete and found.low is None and not domains.listed_values(found):
            parser.doubt(f"the range of {found.variable.name} is not given")
            found = (
                replace(found, low=ONE) if found.high is None and not found.conditions else found
            )
        guard = found.guard
        if sign.text == v.FORALL:
            term = forall(found.variable, term if guard == TRUE else guard >> term)
        else:
            term = exists(found.variable, term if guard == TRUE else guard & term)
    return term


def _often(parser: "Parser", nodes: Nodes, sign: Node) -> Term:
    indices = [node for node in walk(nodes) if node.text in INDEX_LETTERS and node.kind == "letter"]
    subscripts = [
        index
        for node in walk(nodes)
        for index in node.sub or ()
        if index in indices and node.kind == "letter"
    ]
    letter = next(
        (node for node in indices if node.text == "n"), subscripts[0] if subscripts else None
    )
    if letter is None:
        raise sign.error("the index that it speaks of is not clear")
    index, event = binders.varying(
        parser, letter.stripped(), ALONG_INTEGERS, lambda: parser.formula(nodes, sign)
    )
    return binders.often(parser, index, event, sign.text == v.OFTEN)


def comma_pieces(nodes: Nodes) -> list[Nodes]:
    """Parted at commas, but not inside a number."""
    pieces: list[list[Node]] = [[]]
    for at, node in enumerate(nodes):
        if node.text not in (",", ";") or is_decimal_comma(nodes, at):
            pieces[-1].append(node)
        else:
            pieces.append([])
    return list(pieces)


def is_decimal_comma(nodes: Nodes, at: int) -> bool:
    """Not in `i = 1,2`, `k = 0,1,…` or `x > 0,0 < y`."""
    if not 0 < at < len(nodes) - 1 or not continues_numeral(*nodes[at - 1 : at + 2]):
        return False
    whole, digits = nodes[at - 1].text, nodes[at + 1].text
    if len(digits) > 1:
        return True
    around = [node.text for node in (*nodes[max(at - 2, 0) : at - 1], *nodes[at + 2 : at + 3])]
    if "," in around or v.DOTS in around:
        return False
    counted = at > 2 and nodes[at - 3].text in INDEX_LETTERS and nodes[at - 2].text == "="
    return not (counted and whole.isdigit() and len(whole) < 3 and int(digits) == int(whole) + 1)


def clauses(nodes: Nodes) -> list[tuple[list[Nodes], Nodes, list[Nodes]]]:
    """Each relation of a list, with the bare items before it and, after `=`, those behind it."""
    found: list[tuple[list[Nodes], Nodes, list[Nodes]]] = []
    waiting: list[Nodes] = []
    for piece in comma_pieces(nodes):
        if has(piece, _STATED):
            found.append((waiting, piece, []))
            waiting = []
        elif found and not waiting and _takes_values(found[-1][1], found[-1][2], piece):
            found[-1][2].append(piece)
        else:
            waiting.append(piece)
    return found + [([], piece, []) for piece in waiting]


def _takes_values(clause: Nodes, taken: list[Nodes], piece: Nodes) -> bool:
    sides, signs = cut(clause, v.RELATIONS)
    if (
        len(signs) != 1
        or signs[0].text not in ("=", r"\in")
        or not only(sides[0], "letter")
        or not piece
    ):
        return False
    after_dots = bool(taken) and taken[-1][-1].text == v.DOTS
    return (
        after_dots
        or piece[0].kind == "number"
        or piece[0].text in (v.DOTS, "-")
        or has(piece, (v.DOTS,))
        or (
            sides[1][:1]
            and sides[1][0].text == piece[0].text
            and len(piece) > 1
            and not piece[0].sub
        )
    )


def conditions(parser: "Parser", nodes: Nodes, near: Node, mode: str | None = None) -> Term:
    """Relations and events with commas between them."""
    if not has(nodes, (",", ";")):
        return _chain(parser, nodes, near, mode)
    parts = []
    for subjects, clause, values in _shared_bounds(parser, clauses(nodes)):
        if values or (
            has(clause, (v.DOTS,)) and has(clause, ("=",)) and not has(clause, v.OPERATIONS)
        ):
            parts += _among(parser, subjects, clause, values)
        else:
            parts += _for_subjects(parser, subjects, clause, near, mode)
    return conjunction(part for part in parts if part != TRUE)


Clauses = list[tuple[list[Nodes], Nodes, list[Nodes]]]


def _shared_bounds(parser: "Parser", found: Clauses) -> Clauses:
    """0 < a, b < 1 gives both bounds to both."""
    if len(found) != 2 or found[0][0] or found[0][2] or found[1][2] or parser.touched is not None:
        return found
    (low, *first), rising = cut(found[0][1], v.ORDERS)
    (second, *high), falling = cut(found[1][1], v.ORDERS)
    if len(rising) != 1 or len(falling) != 1 or {rising[0].text, falling[0].text} - {"<", r"\le"}:
        return found
    names = [first[0], *found[1][0], second]
    if has(low, ("-",)) + (only(low, "number") is not None) == 0 or not all(
        only(name, "letter") or source(name) == v.DOTS for name in names
    ):
        return found
    parser.rely_on("in 0 < a, b < 1 both bounds hold for both")
    return [
        (
            names[:-1],
            [*second, replace(rising[0], text=">" if rising[0].text == "<" else r"\ge"), *low],
            [],
        ),
        (names[:-1], [*second, falling[0], *high[0]], []),
    ]


def _among(
    parser: "Parser", subjects: list[Nodes], clause: Nodes, values: list[Nodes]
) -> list[Term]:
    (last, first), (sign,) = cut(clause, ("=", r"\in"))
    comma = replace(sign.stripped(), text=",")
    items = [*first, *(node for piece in values for node in (comma, *piece))]
    contains = sets.listed(parser, items, sign)
    return [contains(parser.number(name, sign)) for name in (*subjects, last)]


def _for_subjects(
    parser: "Parser", subjects: list[Nodes], clause: Nodes, near: Node, mode: str | None
) -> list[Term]:
    at = find(clause, v.RELATIONS)
    events = [piece for piece in subjects if _is_event(parser, piece)]
    if at is None or len(events) == len(subjects) or has(clause, v.QUANTIFIERS):
        parts = [parser.event(piece, near) for piece in subjects]
        stated = has(clause, v.QUANTIFIERS | v.IMPLICATIONS)
        return [
            *parts,
            parser.formula(clause, near) if stated else _chain(parser, clause, near, mode),
        ]
    sign, names = clause[at], [*subjects, clause[:at]]
    if not any(has(name, (v.DOTS,)) for name in names):
        parts = [_chain(parser, [*name, *clause[at:]], near, mode) for name in names]
        return parts + _jointly(parser, parts, sign)
    return _for_family(parser, names, clause[at:], near)


def _is_event(parser: "Parser", nodes: Nodes) -> bool:
    letter = only(nodes, "letter")
    if letter is None:
        return len(nodes) == 1 and has(nodes[0].items, _STATED)
    entry = parser.declared(symbols.spelling(parser, letter).key)
    if entry is None:
        return parser.touched is not None and letter.text in "ABCDEFG"
    return entry.kind == "event"


def _is_iid(sign: Node) -> bool:
    text = source(sign.sup or sign.sub or ()).lower().replace(".", "").replace(" ", "")
    return sign.text == r"\sim" and ("iid" in text or "ind" in text)


def _jointly(parser: "Parser", parts: list[Term], sign: Node) -> list[Term]:
    if not _is_iid(sign):
        return []
    variables = [part.variable(OMEGA) for part in parts if isinstance(part, HasLaw)]
    return relations.independent(variables)


def _for_family(parser: "Parser", names: list[Nodes], rest: Nodes, near: Node) -> list[Term]:
    """X₁, …, Xₙ ≥ 0."""
    sign = rest[0]
    comma = replace(sign.stripped(), text=",")
    run = dots.listed(parser, [node for name in names for node in (*name, comma)], sign)
    if run.body.sort == BOOL or has(rest[1:], v.RELATIONS):
        raise sign.error("it is not understood after a list with dots")
    body = relations.about(parser, run.body, sign, rest[1:])
    parts = [for_each(run.index, run.low, run.high, body)]
    if _is_iid(sign):
        family = lams([run.index, OMEGA], run.body)
        if run.high != INFINITY:
            return [*parts, IndependentFamily(run.low, run.high, family)]
        with parser.binding("n") as last:
            parts.append(
                for_each(last, run.low, INFINITY, IndependentFamily(run.low, last, family))
            )
    return parts


def _chain(parser: "Parser", nodes: Nodes, near: Node, mode: str | None) -> Term:
    sides, signs = cut(nodes, v.RELATIONS)
    if not signs:
        return parser.event(nodes, near)
    if len(signs) == 1:
        return relations.relate(parser, sides[0], signs[0], sides[1], mode)
    links = [
        relations.relate(parser, sides[at], sign, sides[at + 1], mode)
        for at, sign in enumerate(signs)
    ]
    return conjunction(link for link in links if link != TRUE)
