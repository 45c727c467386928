"""A statement as links. A side that cannot be read leaves only its own links unread."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

from derive.reader.formulas import convergence, definitions, logic, numbers, relations
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import Declarations
from derive.reader.formulas.functions import BASE_TWO
from derive.reader.formulas.nodes import Node, Nodes, cut, has, only, source, walk
from derive.reader.formulas.parser import Notes, Parser
from derive.reader.formulas.results import Chain, Defining, FormulaError, Link, Parsed
from derive.reader.formulas.statements import Statement
from derive.reader.model import Reading
from derive.terms import REAL, Approx, Eq, Iff, Implies, Le, Lt, Term

MAX_READINGS = 4
MAX_TERM_DEPTH = 250
_WHOLE = v.QUANTIFIERS | {v.OR, v.AND, v.OFTEN, v.EVENTUALLY, r"\neg"}


@dataclass(frozen=True)
class _Plan:
    """A link to read: `sign` between `left` and `right`, given the statement `antecedent`."""

    sign: Node
    position: int
    left: Nodes
    right: Nodes
    antecedent: tuple[Nodes, Node] | None = None
    whole: bool = False  # the sides and the sign are one formula, with no chain in it


def read_statement(
    statement: Statement,
    table: Declarations,
    previous: Statement | None = None,
    mode: str | None = None,
    serial: int = 0,
) -> Chain:
    nodes = _with_approach(statement, _continued(statement, previous))
    plans = _plans(nodes)
    if not plans:
        bad = next((node for node in nodes if node.kind == "bad"), None)
        if bad is None or not statement.has_relation:
            return Chain(())
        return Chain((Link(bad.offset, 1, "", nodes[0].offset, bad.offset, error=bad.error("")),))
    mode = mode or convergence.mode_of(statement.trail)
    parser = Parser(table)
    parser.endless = any(node.text in (r"\infty", "lim") for node in walk(nodes))

    def attempt(plan: _Plan) -> tuple[Term | FormulaError, Notes]:
        parser.notes = Notes()
        try:
            return within_limits(_read(parser, plan, mode), plan.sign), parser.notes
        except FormulaError as error:
            return error, parser.notes

    try:
        outcomes = parser.settled(lambda: [attempt(plan) for plan in plans])
    except FormulaError as error:
        outcomes = [(error, Notes())] * len(plans)
    inferred = tuple(parser.inference.found.values())
    links: list[Link] = []
    for plan, (outcome, notes) in zip(plans, outcomes, strict=True):
        link = _link(statement, plan, outcome, notes, parser, mode)
        if not links and plan.antecedent is None and not (plan.whole or statement.continues):
            link = replace(link, defines=_defining(plan, table, serial))
        links.append(replace(link, so_far=_so_far(links[-1] if links else None, link)))
    return Chain(tuple(links), inferred)


def within_limits(term: Term, near: Node) -> Term:
    level = [term] if term.size > MAX_TERM_DEPTH else []
    for _ in range(MAX_TERM_DEPTH if level else 0):
        level = [arg for part in level for arg in part.args]
    if level:
        raise near.error(f"the term is more than {MAX_TERM_DEPTH} operations deep")
    return term


def _continued(statement: Statement, previous: Statement | None) -> Nodes:
    nodes = statement.nodes
    if len(nodes) > 1 and nodes[-1].text in v.LINKS:
        nodes = nodes[:-1]
    if previous is None:
        return nodes
    sides, signs = cut(previous.nodes, v.LINKS)
    if statement.continues:
        return [*next((side for side in reversed(sides) if side), ()), *nodes]
    return [*sides[-2], signs[-1], *nodes] if signs and not sides[-1] else nodes


def _with_approach(statement: Statement, nodes: Nodes) -> Nodes:
    """Put a trailing "as n → ∞" under each arrow."""
    head = next((item for item in statement.conditions if has(item, v.ARROWS)), None)
    if head is None:
        return nodes
    return [
        replace(node, sub=head) if node.text in v.ARROWS and not node.sub else node
        for node in nodes
    ]


def _plans(nodes: Nodes) -> list[_Plan]:
    stages, arrows = cut(nodes, v.IMPLICATIONS)
    if arrows and not stages[0]:
        stages, arrows = stages[1:], arrows[1:]
    if not arrows or any(node.text in v.QUANTIFIERS for node in nodes):
        return _chain_plans(nodes if arrows else stages[0], None)
    plans = _chain_plans(stages[0], None) if _is_derivation(stages[0]) else []
    position = 0
    for before, arrow, after in zip(stages, arrows, stages[1:], strict=False):
        links = _chain_plans(after, (before, arrow))
        if arrow.text == v.IMPLIES and len(links) > 1 and not _is_range(after):
            plans += links
            position = 0
        else:
            position += 1
            plans.append(_Plan(arrow, position, before, after, whole=True))
    return plans


def _is_range(nodes: Nodes) -> bool:
    """a ≤ x ≤ b is one statement about x."""
    sides, signs = cut(nodes, v.RELATIONS)
    return (
        len(signs) == 2
        and all(s.text in v.ORDERS for s in signs)
        and bool(only(sides[1], "letter"))
    )


def _is_derivation(nodes: Nodes) -> bool:
    """An antecedent with several links is argued for, unless it only states a range."""
    sides, signs = cut(nodes, v.RELATIONS)
    return len(signs) > 1 and has(signs, ("=",)) and sum(len(side) > 1 for side in sides) > 1


def _chain_plans(nodes: Nodes, antecedent: tuple[Nodes, Node] | None) -> list[_Plan]:
    sides, signs = cut(nodes, v.LINKS)
    if not signs:
        return []
    listed = any(len(logic.comma_pieces(side)) > 1 for side in sides if has(side, (",", ";")))
    joined = any(
        node.text in _WHOLE and (node.kind == "text" or node.text in v.QUANTIFIERS)
        for node in nodes
    )
    joined |= (
        len(signs) > 1
        and any(has(side, (v.AND, v.OR)) for side in sides[1:-1])
        and not has(signs, ("=",))
    )
    if listed or joined:
        sign = signs[-1] if nodes[0].text in v.QUANTIFIERS else signs[0]
        at = nodes.index(sign)
        return [_Plan(sign, 1, nodes[:at], nodes[at + 1 :], antecedent, whole=True)]
    return [
        _Plan(sign, at + 1, sides[at], sides[at + 1], antecedent) for at, sign in enumerate(signs)
    ]


def _read(parser: Parser, plan: _Plan, mode: str | None) -> Term:
    if plan.left and plan.left[0].text == "+" and len(plan.left) > 2:
        raise plan.left[0].error("this goes on with a term of an earlier formula")
    if plan.whole and plan.sign.text in v.IMPLICATIONS:
        left, right = (
            logic.formula(parser, side, plan.sign, mode) for side in (plan.left, plan.right)
        )
        return logic.implies(left, plan.sign, right)
    if plan.whole:
        claim = logic.formula(parser, [*plan.left, plan.sign, *plan.right], plan.sign, mode)
    else:
        claim = relations.relate(parser, plan.left, plan.sign, plan.right, mode)
    return claim if plan.antecedent is None else Implies(parser.formula(*plan.antecedent), claim)


def _rounded(parser: Parser, written: Term, notes: Notes) -> Term:
    if isinstance(written, Implies):
        return Implies(written.left, _rounded(parser, written.right, notes))
    if not isinstance(written, Approx):
        return written
    claim = numbers.rounding(written.left, written.right)
    if claim is None:
        return written
    notes.conventions["≈ means correctly rounded to the digits shown"] = None
    if any(symbol.signature == REAL for symbol in parser.table.expand(claim).symbols):
        notes.doubts["≈ may be meant only for some values of the symbols"] = None
    return claim


def _link(
    statement: Statement,
    plan: _Plan,
    outcome: Term | FormulaError,
    notes: Notes,
    parser: Parser,
    mode: str | None,
) -> Link:
    sign = plan.sign
    first = plan.left[0] if plan.left and plan.left[0] in statement.nodes else sign
    tokens, origin = statement.tokens, statement.nodes[0].first
    end = max((node.last for node in plan.right), default=sign.last) - origin
    last = tokens[min(max(end, 0), len(tokens) - 1)].offset if tokens else sign.offset
    hints = list(statement.comments.get(sign.offset, ()))
    if sign.sup and sign.text not in v.ARROWS:
        hints.append(
            " ".join(node.note if node.kind == "text" else source([node]) for node in sign.sup)
        )
    if statement.trail and plan.right and plan.right[-1] is statement.nodes[-1]:
        hints.append(statement.trail)
    link = Link(sign.offset, plan.position, sign.text, first.offset, last, hints=tuple(hints))
    if isinstance(outcome, FormulaError):
        return replace(link, error=outcome)
    claim = _rounded(parser, outcome, notes)
    others = readings(
        parser, notes, outcome, lambda: _rounded(parser, _read(parser, plan, mode), Notes())
    )
    doubts = (*notes.doubts, *statement.doubts)
    return replace(
        link,
        claim=claim,
        written=outcome,
        readings=others,
        conventions=tuple(notes.conventions),
        doubts=doubts,
    )


def readings(
    parser: Parser, notes: Notes, first: Term, read: Callable[[], Term]
) -> tuple[Reading, ...]:
    """Read again, deciding one doubtful point the other way each time."""
    found: dict[Term, str] = {}
    points: list[tuple[Hashable, str]] = list(notes.alternatives.items())
    for point, description in points[:MAX_READINGS]:
        if point == BASE_TWO and not first.symbols:
            continue
        parser.flipped, parser.notes = point, Notes()
        try:
            found.setdefault(read(), description)
        except FormulaError:
            continue
        finally:
            parser.flipped = None
    return tuple(Reading(claim, text) for claim, text in found.items() if claim != first)


def parsed(table: Declarations, near: Node, read: Callable[[Parser], Term]) -> Parsed:
    parser = Parser(table)
    parser.endless = True
    term = within_limits(parser.settled(lambda: read(parser)), near)
    notes, inferred = parser.notes, tuple(parser.inference.found.values())
    others = readings(parser, notes, term, lambda: read(parser))
    return Parsed(term, inferred, others, tuple(notes.conventions), tuple(notes.doubts))


def _defining(plan: _Plan, table: Declarations, serial: int) -> Defining | None:
    if plan.sign.text not in relations.EQUALITIES:
        return None
    try:
        return definitions.define(plan.left, plan.sign, plan.right, table, serial)
    except FormulaError:
        return None


def _so_far(before: Link | None, link: Link) -> Term | None:
    """The relation of the chain's first term to this link's last."""
    if link.position == 1 or before is None:
        return link.claim
    return (
        None
        if before.so_far is None or link.claim is None
        else _composed(before.so_far, link.claim)
    )


def _composed(first: Term, second: Term) -> Term | None:
    if isinstance(first, Eq | Le | Lt) and isinstance(second, Eq | Le | Lt):
        start, middle = first.args[::-1] if first.flipped else first.args
        again, end = second.args[::-1] if second.flipped else second.args
        ways = {part.flipped for part in (first, second) if not isinstance(part, Eq)}
        if middle != again or len(ways) > 1:
            return None
        if not ways:
            return Eq(start, end)
        kind = Lt if isinstance(first, Lt) or isinstance(second, Lt) else Le
        return kind(end, start, True) if True in ways else kind(start, end)
    if isinstance(first, Implies | Iff) and isinstance(second, Implies | Iff):
        both = isinstance(first, Iff) and isinstance(second, Iff)
        if first.right == second.left:
            return (Iff if both else Implies)(first.left, second.right)
        if isinstance(first, Implies) and isinstance(second, Implies) and first.left == second.left:
            rest = _composed(first.right, second.right)
            return None if rest is None else Implies(first.left, rest)
    return None
