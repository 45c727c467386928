"""The tactics of this package, by the kind of goal."""

from derive import terms
from derive.kernel.theorem import Theorem
from derive.prover.calculus.closed_form import OPERATORS, worked_out
from derive.prover.calculus.deduction import within
from derive.prover.calculus.derivatives import prove_convex, prove_derivative
from derive.prover.calculus.discrete import decided, nodes
from derive.prover.calculus.estimates import by_estimates
from derive.prover.calculus.extrema import compare_extremum
from derive.prover.calculus.induction import by_induction
from derive.prover.calculus.integrals import prove_has_integral
from derive.prover.calculus.limits import prove_limit
from derive.prover.calculus.rearranging import by_cauchy_schwarz, by_operator_laws, by_reindexing
from derive.prover.calculus.series import prove_summable
from derive.prover.calculus.witnesses import prove_exists
from derive.prover.context import Context, attempt
from derive.prover.facts import atoms, is_arithmetic
from derive.prover.rules import back, is_trivial, right_of
from derive.terms import Term

CLOSED_FORM_WORK = 800
DEEPEST = 6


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


def by_closed_form(context: Context, goal: Term) -> Theorem | None:
    """A comparison of sums, series, integrals, limits, derivatives or extrema."""
    if not is_arithmetic(goal) or not any(isinstance(atom, OPERATORS) for atom in atoms(goal)):
        return None
    if not isinstance(goal, terms.Eq) and (found := attempt(compare_extremum, context, goal)):
        return found
    form = worked_out(context, goal)
    if not is_trivial(form) and (found := within(context, CLOSED_FORM_WORK, right_of(form))):
        return back(form, found)
    return compare_extremum(context, goal) if isinstance(goal, terms.Eq) else None


def by_recurrence(context: Context, goal: Term) -> Theorem | None:
    """A comparison of neighbouring factorials, binomials, whole powers or sums."""
    found = (
        [node for node in nodes(goal) if not isinstance(node, terms.App)]
        if is_arithmetic(goal)
        else []
    )
    return decided(context, goal) if found else None


def by_discrete_methods(context: Context, goal: Term) -> Theorem | None:
    """The costly methods, which are kept for goals near the root of the search."""
    if (
        context.search.depth > DEEPEST
        or context.outcomes[1:]
        or not isinstance(goal, terms.Relation)
    ):
        return None
    for method in (by_operator_laws, by_reindexing, by_cauchy_schwarz, by_induction, by_estimates):
        if theorem := attempt(method, context, goal):
            return theorem
    return None
