"""The tactics of this package, by the kind of goal."""

from derive import terms
from derive.kernel.theorem import Theorem
from derive.prover.calculus.closed_form import OPERATORS, worked_out
from derive.prover.calculus.deduction import within
from derive.prover.calculus.derivatives import prove_convex, prove_derivative
from derive.prover.calculus.discrete import decided, nodes
from derive.prover.calculus.estimates import by_estimates
from derive.prover.calculus.extrema import by_position, compare_extremum
from derive.prover.calculus.induction import by_induction
from derive.prover.calculus.integrals import prove_has_integral
from derive.prover.calculus.limits import prove_limit
from derive.prover.calculus.rearranging import by_cauchy_schwarz, by_operator_laws, by_reindexing
from derive.prover.calculus.series import prove_summable
from derive.prover.calculus.witnesses import prove_exists
from derive.prover.context import Context, attempt, remembered
from derive.prover.facts import atoms, is_arithmetic, is_elementary
from derive.prover.rules import back, is_trivial, right_of
from derive.terms import Term

CLOSED_FORM_WORK = 800
DEEPEST = 5


def prove_analytic(context: Context, goal: Term) -> Theorem | None:
    """The predicates of analysis."""
    match goal:
        case terms.Summable():
            return prove_summable(context, goal)
        case terms.HasIntegral():
            return prove_has_integral(context, goal)
        case terms.HasDerivative():
            return prove_derivative(context, goal)
        case terms.Convex():
            return prove_convex(context, goal)
        case terms.Exists():
            return prove_exists(context, goal)
    return prove_limit(context, goal)


def _left_to_probability(goal: Term) -> bool:
    """Whether the goal is random, and has no operator but finite sums and products."""
    found = [atom for atom in atoms(goal) if isinstance(atom, OPERATORS)]
    random = [atom for atom in found if any(terms.OUTCOME in s.domain for s in atom.symbols)]
    return (
        bool(found) and found == random and all(isinstance(atom, terms.Indexed) for atom in found)
    )


def by_closed_form(context: Context, goal: Term) -> Theorem | None:
    """A comparison of sums, series, integrals, limits, derivatives or extrema."""
    if not is_arithmetic(goal) or not any(isinstance(atom, OPERATORS) for atom in atoms(goal)):
        return None
    if _left_to_probability(goal):
        return None
    if not isinstance(goal, terms.Eq) and (found := attempt(compare_extremum, context, goal)):
        return found
    if isinstance(goal, terms.Le | terms.Lt) and (
        found := attempt(by_cauchy_schwarz, context, goal)
    ):
        return found
    form = worked_out(context, goal)
    # erfc is only another name for an integral, which is easier to compare as it stands.
    special = not isinstance(goal, terms.Eq) and any(
        isinstance(p, terms.Erfc) for p in right_of(form).walk()
    )
    if special and (found := by_discrete_methods(context, goal)):
        return found
    if not is_trivial(form) and (found := within(context, CLOSED_FORM_WORK, right_of(form))):
        return back(form, found)
    for extremum in [atom for atom in atoms(goal) if isinstance(atom, terms.Extremum)][:1]:
        if found := attempt(by_position, context, goal, extremum):
            return found
    if isinstance(goal, terms.Eq):
        return compare_extremum(context, goal)
    # One concrete sum has nothing to be compared with term by term, so it is estimated at once.
    concrete = not any(symbol.domain for symbol in goal.symbols)
    lone = sum(isinstance(atom, OPERATORS) for atom in atoms(goal)) == 1
    return by_discrete_methods(context, goal) if concrete and lone else None


def by_recurrence(context: Context, goal: Term) -> Theorem | None:
    """A comparison of neighbouring factorials, binomials, whole powers or sums."""
    found = (
        [node for node in nodes(goal) if not isinstance(node, terms.App)]
        if is_arithmetic(goal) and not _left_to_probability(goal)
        else []
    )
    return decided(context, goal) if found else None


@remembered
def by_discrete_methods(context: Context, goal: Term) -> Theorem | None:
    """The costly methods, which are kept for goals near the root of the search."""
    if (
        context.search.depth > DEEPEST
        or context.outcomes[1:]
        or not isinstance(goal, terms.Relation)
    ):
        return None
    if _left_to_probability(goal):
        return by_induction(context, goal)
    for method in (by_operator_laws, by_reindexing, by_estimates, by_induction):
        if theorem := attempt(method, context, goal):
            return theorem
    return None


def by_factorials(context: Context, goal: Term) -> Theorem | None:
    """Real analysis knows nothing of factorials, binomials and Γ, so this comes before it."""
    special = terms.Factorial | terms.Binomial | terms.Gamma
    if isinstance(goal, terms.And | terms.Implies) or not is_elementary(goal):
        return None
    if not any(isinstance(node, special) for node in nodes(goal)):
        return None
    return attempt(decided, context, goal, deep=False) or by_discrete_methods(context, goal)
