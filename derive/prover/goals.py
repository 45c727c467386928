"""Taking a goal's connectives and quantifiers apart."""

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.context import Context
from derive.prover.definitions import supposing
from derive.prover.rules import need
from derive.prover.surely import at_outcomes, prove_surely
from derive.terms import AlmostSurely, And, Forall, Iff, Implies, Term, Truth


def introduce(context: Context, goal: Term) -> Theorem | None:
    """The introduction rule of the goal's outermost symbol, where it has one."""
    match goal:
        case Truth():
            return logic.tautology(goal)
        case And(left, right):
            first = need(context.prove(left))
            return logic.conjoin(first, need(context.knowing(first).prove(right)))
        case Implies(left, right):
            inner = supposing(context, left).knowing(*at_outcomes(context, logic.assume(left)))
            return logic.discharge(left, need(inner.prove(right)))
        case Iff(left, right):
            halves = need(context.prove(left >> right)), need(context.prove(right >> left))
            return context.arith(goal, *halves)
        case Forall(predicate):
            variable = context.fresh(predicate.name)
            return logic.generalise(variable, need(context.prove(predicate(variable))))
        case AlmostSurely(event):
            return prove_surely(context, event)
    return None


def basic(context: Context, goal: Term) -> Theorem | None:
    """Logic and side conditions alone. Lemmas are proved so, and cannot depend on their users."""
    return context.easy(goal) or introduce(context, goal)
