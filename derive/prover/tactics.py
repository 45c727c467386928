"""The order in which tactics are tried. Each returns at once from a goal that is not its kind."""

from derive.kernel.theorem import Theorem
from derive.prover.context import Context, Tactic, attempt
from derive.prover.goals import introduce
from derive.terms import Term

DEEPEST = 24

TACTICS: tuple[Tactic, ...] = (
    Context.easy,
    introduce,
)


def dispatch(context: Context, goal: Term) -> Theorem | None:
    if context.search.depth > DEEPEST:
        return None
    context.search.spend(1)
    for tactic in TACTICS:
        if theorem := attempt(tactic, context, goal):
            return theorem
    return None
