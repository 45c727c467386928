"""Side conditions: one or two small queries on the facts at hand."""

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.context import Context
from derive.prover.elementary import basic_facts
from derive.prover.facts import instances, is_arithmetic, relevant
from derive.prover.rules import need
from derive.terms import And, InRange, IsInt, Term


def easy(context: Context, goal: Term) -> Theorem | None:
    if isinstance(goal, And):
        return logic.conjoin(need(context.easy(goal.left)), need(context.easy(goal.right)))
    if not is_arithmetic(goal):
        return next((fact for fact in instances(context, goal) if fact.conclusion == goal), None)
    return from_facts(context, goal, relevant(context, goal, rounds=2))


def from_facts(context: Context, goal: Term, facts: list[Theorem]) -> Theorem | None:
    """Arithmetic with the signs of elementary functions, over the reals and then the integers."""
    terms = (goal, *(fact.conclusion for fact in facts))
    premises = [*facts, *dict.fromkeys(fact for term in terms for fact in basic_facts(term))]
    theorem = context.arith(goal, *premises)
    if theorem is None and any(isinstance(fact.conclusion, IsInt | InRange) for fact in facts):
        return context.arith(goal, *premises, integers=True, work=5_000)
    return theorem
