"""A proof without the premises that the solver was given and did not need."""

from collections.abc import Sequence
from typing import Any

from derive.kernel import logic
from derive.kernel.arith import arith
from derive.kernel.theorem import Theorem
from derive.prover.context import attempt
from derive.terms import Term

MOST_QUERIES = 40
QUERY_WORK = 4000


def pruned(theorem: Theorem, spare: Sequence[Term]) -> Theorem:
    """The same conclusion, from as few of these hypotheses as will do. The first go first."""
    return _Pruner(spare).rebuilt(theorem)


class _Pruner:
    def __init__(self, spare: Sequence[Term]) -> None:
        self.ranks = {formula: rank for rank, formula in enumerate(spare)}
        self.done: dict[Theorem, Theorem] = {}
        self.queries = 0

    def _rank(self, theorem: Theorem) -> int | None:
        return min((self.ranks[h] for h in theorem.hypotheses if h in self.ranks), default=None)

    def rebuilt(self, theorem: Theorem) -> Theorem:
        if theorem not in self.done:
            is_clean = self.ranks.keys().isdisjoint(theorem.hypotheses)
            self.done[theorem] = theorem if is_clean else self._again(theorem) or theorem
        return self.done[theorem]

    def _again(self, theorem: Theorem) -> Theorem | None:
        if theorem.rule == "arith":
            theorem = self._lighter(theorem)
        rule: Any = arith if theorem.rule == "arith" else getattr(logic, theorem.rule, None)
        inputs = [self.rebuilt(x) if isinstance(x, Theorem) else x for x in theorem.inputs]
        if rule is None or all(new is old for new, old in zip(inputs, theorem.inputs, strict=True)):
            return theorem
        result: Theorem | None = attempt(rule, *inputs)
        return result

    def _lighter(self, theorem: Theorem) -> Theorem:
        ranks = {p: rank for p in theorem.premises if (rank := self._rank(p)) is not None}
        return self._without(theorem, sorted(ranks, key=ranks.__getitem__))

    def _without(self, theorem: Theorem, unwanted: list[Theorem]) -> Theorem:
        """Drop them all, or else what can be dropped of each half."""
        if not unwanted or self.queries >= MOST_QUERIES:
            return theorem
        self.queries += 1
        solver, work, integers, goal = theorem.inputs[:4]
        kept = (premise for premise in theorem.premises if premise not in unwanted)
        if lighter := attempt(arith, solver, min(work, QUERY_WORK), integers, goal, *kept):
            return lighter
        if half := len(unwanted) // 2:
            return self._without(self._without(theorem, unwanted[:half]), unwanted[half:])
        return theorem
