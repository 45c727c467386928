"""A claim and its hypotheses in one layout, as a question about real parameters."""

from collections.abc import Iterator

from derive import terms
from derive.refuter import nodes
from derive.refuter.grounding import Grounding
from derive.refuter.layouts import Layout
from derive.refuter.members import Members
from derive.refuter.structure import Structure
from derive.terms import Term


class Instance:
    """Wherever `hypotheses` hold, the layout is a model of the original ones.

    Raises `Unsupported` past `outcomes` in one expectation, or `work` nodes in all.
    """

    def __init__(
        self, structure: Structure, layout: Layout, outcomes: int, work: int, meter: nodes.Meter
    ) -> None:
        members = Members(structure, layout, outcomes, work)
        self.ground = ground = Grounding(members)
        self.plain = not (structure.probabilistic or structure.fixed)
        statement = structure.statement
        try:
            self.claim, *stated = statement if self.plain else map(ground, statement)
        finally:
            meter.work += 50 + 4 * (work - members.space.work)
        self.hypotheses = [x for h in (*members.constraints, *stated) for x in _sufficient(h)]
        if terms.FALSE in self.hypotheses or nodes.UNDECIDED in self.hypotheses:
            raise nodes.Unsupported
        self.variables = [*members.parameters, *(x for x in structure.scalars if ground(x) == x)]
        self.varied = list(dict.fromkeys(members.varied))
        members.space.work = work  # for showing the result


def _sufficient(hypothesis: Term) -> Iterator[Term]:
    """Conjuncts that imply the hypothesis, without the unknown part of a sufficient condition."""
    for part in terms.conjuncts(hypothesis):
        if isinstance(part, terms.Or) and part.right == nodes.UNDECIDED:
            yield from _sufficient(part.left)
        else:
            yield part
