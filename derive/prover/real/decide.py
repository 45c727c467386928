"""The entry to the prover for elementary real goals."""

from derive.kernel import logic
from derive.kernel.definedness import obligations
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, attempt
from derive.prover.facts import is_arithmetic, is_elementary, relevant
from derive.prover.real.leaf import settle
from derive.prover.real.points import draw
from derive.prover.real.question import Question, is_plausible, needed
from derive.prover.real.scope import Provers, Scope
from derive.prover.real.search import solve
from derive.prover.real.signs import nonzero
from derive.prover.rules import need
from derive.terms import And, Implies, Term

DEPTH = 5  # how many derivatives may be taken, one after another
SHALLOW_WORK, DEEP_WORK = 300, 1600

_PROVERS = Provers(nonzero, settle)


def plausible(context: Context, goal: Term) -> bool:
    """False only if the goal fails at a sample point of the facts that bear on it."""
    if not is_arithmetic(goal):
        return True
    context.search.spend(2)
    question = Question(goal, relevant(context, goal))
    return is_plausible(tuple(question.hypotheses), question.goal)


def prove_real(context: Context, goal: Term, deep: bool = True) -> Theorem | None:
    """A formula of comparisons, whose opaque atoms are taken for variables.

    Unless `deep`, no derivative is taken and no interval is cut up.
    """
    key = (prove_real, goal, deep)
    if key not in context.memory and is_arithmetic(goal):
        context.memory[key] = attempt(_prove, context, goal, deep)
    return context.memory.get(key)


def prove_elementary(context: Context, goal: Term) -> Theorem | None:
    """The tactic for a goal without binders. Its conjuncts and antecedents are left to logic."""
    if isinstance(goal, And | Implies) or not is_elementary(goal):
        return None
    return prove_real(context, goal)


def _prove(context: Context, goal: Term, deep: bool) -> Theorem | None:
    if isinstance(goal, Implies):
        inner = prove_real(context.assuming(goal.left), goal.right, deep)
        return logic.discharge(goal.left, need(inner))
    context.search.spend(2)
    question = Question(goal, relevant(context, goal))
    everything = tuple(question.hypotheses)
    if not is_plausible(everything, question.goal):
        return None
    with context.limited(DEEP_WORK if deep else SHALLOW_WORK):
        chosen = needed(context, everything, question.goal)
        few = _scope(context, question, chosen)
        attempts = [(few, DEPTH * deep)]
        if set(everything).difference(chosen, obligations(question.goal)):
            # The samples may have missed the few points that another hypothesis rules out.
            full = _scope(context, question, everything)
            attempts = [(few, 0), (full, 0), *attempts, (full, int(deep))]
        for scope, depth in attempts:
            if theorem := solve(scope, question.goal, depth):
                return question.answered(theorem)
    return None


def _scope(context: Context, question: Question, chosen: tuple[Term, ...]) -> Scope:
    assumed = {each: logic.assume(each) for each in question.hypotheses}
    columns = draw(chosen, question.goal)
    aside = {each: fact for each, fact in assumed.items() if each.symbols <= columns.keys()}
    return Scope(context.search, _PROVERS, [assumed[each] for each in chosen], columns, aside)
