"""A goal with symbols in place of its opaque atoms, and the facts that it seems to need."""

import numpy as np

from derive.kernel import logic
from derive.kernel.definedness import obligations
from derive.kernel.schematic import proposition
from derive.kernel.theorem import Theorem
from derive.prover import facts, floats
from derive.prover.context import Context
from derive.prover.real.field import is_plain
from derive.prover.real.lemmas import schema
from derive.prover.real.points import draw, points_of
from derive.prover.rules import back, discharge_all, mp, rewritten, right_of
from derive.terms import BOOL, Iff, Implies, Indicator, Sym, Term, conjuncts, replace

MOST_ROUNDS = 8
SMALL = 12  # a polynomial hypothesis of this size is cheap enough to keep


class Question:
    """`hypotheses` and `goal` mention real symbols only. An event A is first read as 0 < 1{A}."""

    def __init__(self, goal: Term, given: list[Theorem]) -> None:
        stated = [goal, *(fact.conclusion for fact in given)]
        events = dict.fromkeys(a for term in stated for a in facts.atoms(term) if a.sort == BOOL)
        meaning = schema(Iff(proposition, Indicator(proposition) > 0)) if events else None
        laws = [logic.instantiate(meaning, {proposition: e}) for e in events] if meaning else []
        self._restated = logic.rewrite(goal, *laws) if laws else logic.reflexivity(goal)
        if laws:
            given = [rewritten(fact, *laws) for fact in given]
            stated = [right_of(self._restated), *(fact.conclusion for fact in given)]
        opaque = [atom for atom in floats.unknowns(stated) if not isinstance(atom, Sym)]
        opaque += map(Indicator, events)
        # Fresh symbols count upward, so these meet none of them.
        lowest = min((s.serial for term in stated for s in term.symbols), default=0)
        names: dict[Term, Term] = {}
        self._values: dict[Sym, Term] = {}
        for place, atom in enumerate(opaque):
            symbol = names[atom] = Sym(r"\xi", serial=min(lowest, 0) - 1 - place)
            self._values[symbol] = atom
        self.goal, *hypotheses = [replace(term, names) for term in stated] if names else stated
        self.hypotheses = dict(zip(hypotheses, given, strict=True))

    def answered(self, theorem: Theorem) -> Theorem:
        """From a proof of `goal` that assumes some `hypotheses`, one of the goal as it was put."""
        used = [each for each in self.hypotheses if each in theorem.hypotheses]
        general = discharge_all(used, theorem)
        special = logic.instantiate(general, self._values) if self._values else general
        return back(self._restated, mp(special, *(self.hypotheses[each] for each in used)))


def is_plausible(hypotheses: tuple[Term, ...], goal: Term) -> bool:
    """Antecedents become hypotheses, so that the points satisfy even those that are equations."""
    match goal:
        case Implies(left, right):
            return is_plausible((*hypotheses, *conjuncts(left)), right)
        case Iff(left, right):
            return all(is_plausible(hypotheses, half) for half in (left >> right, right >> left))
    return not points_of(draw(hypotheses, goal)).fails(goal).any()


def needed(context: Context, hypotheses: tuple[Term, ...], goal: Term) -> tuple[Term, ...]:
    """The ranges of the symbols, and enough other hypotheses to rule out each failing point."""
    ranges = [h for h in hypotheses if _is_range(h)]
    duties = obligations(goal)
    small = [h for h in hypotheses if is_plain(h) and h.size <= SMALL and h.symbols <= goal.symbols]
    chosen = [h for h in small if h not in ranges and h not in duties]
    others = sorted((h for h in hypotheses if h not in ranges + chosen), key=lambda h: h.size)
    symbols = tuple(sorted({s for h in others for s in h.symbols}, key=hash))
    for _ in range(MOST_ROUNDS):
        if not others:
            break
        context.search.spend(2)
        columns = draw((*ranges, *chosen), goal, symbols)
        points = points_of(columns)
        bad = points.fails(goal) | (np.isnan(points.margins(goal)) & points.is_moderate())
        if not bad.any():
            break
        best = max(others, key=lambda h: np.count_nonzero(bad & ~points.surely(h)))
        if not (bad & ~points.surely(best)).any():
            break
        chosen.append(best)
        others.remove(best)
    used = goal.symbols.union(*(h.symbols for h in chosen))
    return tuple(h for h in hypotheses if h in chosen or (h in ranges and h.symbols <= used))


def _is_range(hypothesis: Term) -> bool:
    """It compares one symbol with numbers, or says that it is an integer."""
    sides = [side for side in hypothesis.args if side.symbols]
    return len(sides) == 1 and isinstance(sides[0], Sym)
