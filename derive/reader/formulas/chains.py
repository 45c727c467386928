"""A statement as links. A side that cannot be read leaves only its own links unread."""

from dataclasses import replace
from functools import partial

from derive.reader.formulas import convergence, definitions, logic, numbers, relations
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.context import Notes
from derive.reader.formulas.declarations import Declarations
from derive.reader.formulas.nodes import Nodes, cut, has, source
from derive.reader.formulas.parser import Parser
from derive.reader.formulas.plans import Plan, plans_of, with_implications
from derive.reader.formulas.readings import other_readings, within_limits
from derive.reader.formulas.results import Chain, Defining, FormulaError, Link
from derive.reader.formulas.statements import Statement
from derive.terms import REAL, Approx, Eq, Iff, Implies, Le, Lt, Term


def read_statement(
    statement: Statement,
    table: Declarations,
    previous: Statement | None = None,
    mode: str | None = None,
) -> Chain:
    """`previous` is the statement that this one may go on from, and `mode` that of plain arrows."""
    nodes = _continued(statement, previous)
    nodes = with_implications(nodes) if not statement.conditions else nodes
    for condition in statement.conditions:
        nodes = convergence.along(nodes, condition) if has(condition, v.ARROWS) else nodes
    plans = plans_of(nodes)
    if not plans:
        return _hidden_link(statement)
    parser = Parser(table, nodes)
    parser.is_claim = True
    read = partial(_read, parser, mode or convergence.mode_of(statement.trail))

    def attempt(plan: Plan) -> tuple[Term | FormulaError, Notes]:
        parser.notes = notes = Notes()
        try:
            return within_limits(read(plan), plan.sign), notes
        except FormulaError as error:
            return error, notes

    try:
        outcomes = parser.settled(lambda: [attempt(plan) for plan in plans])
    except FormulaError as error:
        outcomes = [(error, Notes())] * len(plans)
    inferred = tuple(parser.inference.found.values())
    defines = None if statement.continues else _defining(plans[0], table)
    links: list[Link] = []
    so_far = None
    for plan, (written, notes) in zip(plans, outcomes, strict=True):
        link = partial(Link, *_place(statement, plan), defines=None if links else defines)
        if isinstance(written, FormulaError):
            links.append(link(error=written))
            so_far = None
            continue
        claim = _rounded(table, written, notes)
        so_far = claim if plan.position == 1 else _composed(so_far, claim)
        others = other_readings(parser, notes, written, partial(read, plan))
        links.append(
            link(
                claim=claim,
                written=written,
                so_far=so_far,
                readings=tuple(replace(r, claim=_rounded(table, r.claim, Notes())) for r in others),
                conventions=tuple(notes.conventions),
                doubts=(*notes.doubts, *statement.doubts),
                hints=_hints(statement, plan),
            )
        )
    return Chain(tuple(links), inferred)


def _hidden_link(statement: Statement) -> Chain:
    """A relation inside a bracket that is never closed is reported all the same."""
    bad = next((node for node in statement.nodes if node.kind == "bad" and node.items), None)
    if bad is None or not statement.has_relation:
        return Chain(())
    start, last = statement.tokens[0].offset, statement.tokens[-1].offset
    return Chain((Link(bad.offset, 1, "", start, last, error=bad.error("")),))


def _continued(statement: Statement, previous: Statement | None) -> Nodes:
    nodes = statement.nodes
    if len(nodes) > 1 and nodes[-1].text in v.LINKS:
        nodes = nodes[:-1]  # the next formula has the other side
    if previous is None:
        return nodes
    sides, signs = cut(previous.nodes, v.LINKS)
    if statement.continues:
        return [*next((side for side in reversed(sides) if side), ()), *nodes]
    dangling = bool(signs) and not sides[-1] and signs[-1].text in v.RELATIONS
    return [*sides[-2], signs[-1], *nodes] if dangling else nodes


def _read(parser: Parser, mode: str | None, plan: Plan) -> Term:
    left, sign, right = plan.left, plan.sign, plan.right
    if len(left) > 2 and left[0].text == "+":
        raise left[0].error("this goes on with a term of an earlier formula")
    if plan.whole and sign.text in v.IMPLICATIONS and not has(left[:1], v.QUANTIFIERS):
        return logic.implies(parser, left, sign, right, mode)
    if plan.whole:
        claim = logic.formula(parser, [*left, sign, *right], sign, mode)
    else:
        claim = relations.relate(parser, left, sign, right, mode)
    return claim if plan.antecedent is None else Implies(parser.formula(*plan.antecedent), claim)


def _rounded(table: Declarations, written: Term, notes: Notes) -> Term:
    if isinstance(written, Implies):
        return Implies(written.left, _rounded(table, written.right, notes))
    if not isinstance(written, Approx):
        return written
    claim = numbers.rounding(written.left, written.right)
    if claim is None:
        return written
    notes.conventions["≈ means correctly rounded to the digits shown"] = None
    if any(symbol.signature == REAL for symbol in table.expand(claim).symbols):
        notes.doubts["≈ may be meant only for some values of the symbols"] = None
    return claim


def _place(statement: Statement, plan: Plan) -> tuple[int, int, str, int, int]:
    """The first fields of a link. Its left side may lie in an earlier statement."""
    sign, tokens, origin = plan.sign, statement.tokens, statement.nodes[0].first
    borrowed = not plan.left or (statement.continues and plan.position == 1)
    first = sign if borrowed else plan.left[0]
    end = (plan.right[-1] if plan.right else sign).last - origin
    last = tokens[min(max(end, 0), len(tokens) - 1)].offset
    return sign.offset, plan.position, sign.text, first.offset, last


def _hints(statement: Statement, plan: Plan) -> tuple[str, ...]:
    sign = plan.sign
    hints = list(statement.comments.get(sign.offset, ()))
    if sign.sup and sign.text not in v.ARROWS:
        hints.append(" ".join(n.note if n.kind == "text" else source([n]) for n in sign.sup))
    if statement.trail and plan.right and plan.right[-1] is statement.nodes[-1]:
        hints.append(statement.trail)
    return tuple(hints)


def _defining(plan: Plan, table: Declarations) -> Defining | None:
    if plan.sign.text not in relations.EQUALITIES or plan.whole or plan.antecedent is not None:
        return None
    name = plan.right if plan.sign.text == "=:" else plan.left
    if not name or len(name) > 2 or name[0].kind not in ("letter", "text"):
        return None
    try:
        return definitions.define(plan.left, plan.sign, plan.right, table)
    except FormulaError:
        return None


def _composed(first: Term | None, second: Term) -> Term | None:
    """The relation of the first one's left side to the second one's right side."""
    if isinstance(first, Eq | Le | Lt) and isinstance(second, Eq | Le | Lt):
        start, middle = first.args[::-1] if first.flipped else first.args
        again, end = second.args[::-1] if second.flipped else second.args
        ways = {part.flipped for part in (first, second) if not isinstance(part, Eq)}
        if middle != again or len(ways) > 1:
            return None
        kind = Lt if Lt in (type(first), type(second)) else Le if ways else Eq
        return kind(end, start, True) if True in ways else kind(start, end)
    if not (isinstance(first, Implies | Iff) and isinstance(second, Implies | Iff)):
        return None
    if first.right == second.left:
        return (Iff if type(first) is type(second) is Iff else Implies)(first.left, second.right)
    if type(first) is type(second) is Implies and first.left == second.left:
        rest = _composed(first.right, second.right)
        return None if rest is None else Implies(first.left, rest)
    return None
