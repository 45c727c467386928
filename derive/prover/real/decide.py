"""The entry to the prover for elementary real goals."""

from derive.kernel.theorem import Theorem
from derive.prover.context import Context
from derive.prover.easy import from_facts
from derive.prover.facts import is_arithmetic, relevant
from derive.prover.floats import is_elementary
from derive.prover.samples import sample
from derive.terms import Term


def plausible(context: Context, goal: Term) -> bool:
    """False only if the goal fails at a sample point of the facts that bear on it."""
    if not is_elementary(goal):
        return True
    facts = [fact.conclusion for fact in relevant(context, goal)]
    return not sample(facts, [goal]).fails(goal).any()


def prove_real(context: Context, goal: Term, deep: bool = True) -> Theorem | None:
    if not (is_arithmetic(goal) and plausible(context, goal)):
        return None
    return from_facts(context, goal, relevant(context, goal))
