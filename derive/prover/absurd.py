"""Showing that the facts contradict each other."""

from derive.kernel.theorem import Theorem
from derive.prover.context import Context, attempt
from derive.prover.easy import from_facts
from derive.prover.facts import MOST_FACTS, atoms, instances, is_arithmetic, specialised
from derive.prover.normal.operators import Expectation
from derive.prover.probability.settle import in_normal_form, signs_in
from derive.prover.quantifiers import range_of
from derive.prover.real.decide import prove_real
from derive.prover.rules import need
from derive.terms import FALSE, ONE, ZERO, AlmostSurely, Forall, Term


def contradiction(context: Context, goal: Term) -> Theorem | None:
    """A goal without atoms, which no fact bears on in the usual way."""
    if atoms(goal):
        return None
    absurd = _absurd(context) or attempt(_absurd_at_an_outcome, context)
    return absurd and context.arith(goal, absurd)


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
    return context.arith(FALSE, mean.linear((), ZERO), mean.linear((), ONE), mean.monotone(there))
