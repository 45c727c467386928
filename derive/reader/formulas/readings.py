"""Running the parser: the likeliest reading of a formula, and the others."""

from collections.abc import Callable
from functools import partial

from derive.reader.formulas.context import Notes
from derive.reader.formulas.declarations import Declarations
from derive.reader.formulas.functions import BASE_TWO
from derive.reader.formulas.nodes import Node, Nodes
from derive.reader.formulas.parser import Parser
from derive.reader.formulas.results import FormulaError, Parsed
from derive.reader.model import Reading
from derive.terms import Term

MAX_READINGS = 4
MAX_TERM_DEPTH = 250


def parsed(table: Declarations, nodes: Nodes, read: Callable[[Parser], Term]) -> Parsed:
    parser = Parser(table, nodes)
    term = within_limits(parser.settled(partial(read, parser)), nodes[0])
    notes, inferred = parser.notes, tuple(parser.inference.found.values())
    others = other_readings(parser, notes, term, partial(read, parser))
    # A log in a hypothesis or a definition is natural. Only a step may turn out to be in base 2.
    others = tuple(other for other in others if other.description != BASE_TWO)
    return Parsed(term, inferred, others, tuple(notes.conventions), tuple(notes.doubts))


def other_readings(
    parser: Parser, notes: Notes, first: Term, read: Callable[[], Term]
) -> tuple[Reading, ...]:
    """Read again, deciding one doubtful point the other way each time."""
    found: dict[Term, str] = {}
    for point, description in list(notes.alternatives.items())[:MAX_READINGS]:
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


def within_limits(term: Term, near: Node) -> Term:
    level = [term] if term.size > MAX_TERM_DEPTH else []
    for _ in range(MAX_TERM_DEPTH if level else 0):
        level = [arg for part in level for arg in part.args]
    if level:
        raise near.error(f"the term is more than {MAX_TERM_DEPTH} operations deep")
    return term
