"""Showing that the facts contradict each other."""

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, attempt
from derive.prover.easy import from_facts
from derive.prover.facts import (
    MOST_FACTS,
    atoms,
    instances,
    is_arithmetic,
    is_elementary,
    relevant,
    specialised,
)
from derive.prover.normal.operators import Expectation
from derive.prover.probability.settle import in_normal_form, signs_in
from derive.prover.quantifiers import range_of
from derive.prover.real.decide import prove_real
from derive.prover.rules import need
from derive.prover.surely import at_outcome
from derive.terms import FALSE, ONE, ZERO, AlmostSurely, Forall, Not, Relation, Term


def contradiction(context: Context, goal: Term) -> Theorem | None:
    """A goal without atoms, which no fact bears on in the usual way."""
    if atoms(goal):
        return None
    absurd = _absurd(context) or attempt(_absurd_at_an_outcome, context)
    return absurd and context.arith(goal, absurd)


def at_some_outcome(context: Context, goal: Term) -> Theorem | None:
    """What is not random may follow from almost sure facts, as a ≤ b does from a ≤ X ≤ b."""
    if context.outcomes or not (isinstance(goal, Relation | Not) and is_elementary(goal)):
        return None
    if not context.search.has(AlmostSurely):
        return None
    outcome, inner = at_outcome(context)
    if not any(outcome in fact.conclusion.symbols for fact in relevant(inner, goal, rounds=1)):
        return None
    mean = Expectation(context)
    there = need(inner.arith(ONE <= ZERO, need(inner.easy(goal)), logic.assume(~goal)))
    return context.arith(goal, logic.discharge(~goal, _on_average(mean, there)))


def _on_average(mean: Expectation, there: Theorem) -> Theorem:
    """1 ≤ 0 at an outcome is absurd."""
    constants = mean.linear((), ZERO), mean.linear((), ONE)
    return need(mean.context.arith(FALSE, *constants, mean.monotone(there)))


def _absurd(context: Context) -> Theorem | None:
    facts = context.facts
    for fact in context.facts:
        if isinstance(fact.conclusion, Forall) and (ends := range_of(fact.conclusion)):
            facts += attempt(specialised, context, fact, ends[0]) or []
    facts += instances(context, *(f.conclusion for f in facts if is_arithmetic(f.conclusion)))
    facts = [fact for fact in facts if is_arithmetic(fact.conclusion)][-MOST_FACTS:]
    facts += signs_in(context, *(fact.conclusion for fact in facts))
    facts += in_normal_form(context, facts)
    if theorem := from_facts(context, FALSE, facts):
        return theorem
    for fact in context.facts[-3:]:
        if is_arithmetic(fact.conclusion) and (opposite := prove_real(context, ~fact.conclusion)):
            return context.arith(FALSE, fact, opposite)
    return None


def _absurd_at_an_outcome(context: Context) -> Theorem | None:
    if context.outcomes or not context.search.has(AlmostSurely):
        return None
    mean = Expectation(context)
    there = need(mean.inner.arith(ONE <= ZERO, need(_absurd(mean.inner))))
    return _on_average(mean, there)
