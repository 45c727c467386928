"""Functions that have no formula, and are said to be convex or concave."""

from derive.kernel import logic
from derive.kernel.axioms.analysis import HAS_DERIVATIVE, SUPPORTING_LINES
from derive.kernel.schematic import F, a, b, c, f, x
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import deduce, follows
from derive.prover.calculus.laws import closer_than
from derive.prover.calculus.transforms import either_side
from derive.prover.context import Context, attempt, lemma
from derive.prover.facts import about, atoms
from derive.prover.normal import algebra
from derive.prover.probability.convexity import by_weighted_tangent
from derive.prover.rules import (
    discharge_all,
    eliminate,
    instance,
    mp,
)
from derive.terms import (
    Abs,
    App,
    Convex,
    HasDerivative,
    Le,
    Neg,
    Sum,
    Term,
    apply,
    eq,
    forall,
)


@lemma
def _slope_of_support(context: Context) -> Theorem:
    """A line that touches a graph from below has the slope of the graph, if that has one."""
    guards = [forall(x, f(a) + c * (x - a) <= f(x)), HasDerivative(F, a, b)]
    limit = mp(instance(HAS_DERIVATIVE, c=b), logic.assume(guards[1]))
    near = closer_than(context.assuming(~eq(b, c)), limit, Abs(b - c))
    around, step = deduce(context, either_side(), near), context.fresh("h")
    facts = [logic.specialise(logic.assume(guards[0]), point) for point in (a + step, a - step)]
    there = logic.assume(apply(around.conclusion.args[0], [step]))
    same = eliminate(around, step, follows(context, eq(b, c), there, *facts))
    return discharge_all(guards, follows(context, eq(b, c), logic.discharge(~eq(b, c), same)))


def by_supporting_line(context: Context, goal: Term) -> Theorem | None:
    """For a function that is said to be convex or concave, by its line of support at one point."""
    if not isinstance(goal, Le) or not context.search.has(Convex):
        return None
    for fact in about(context, Convex, goal):
        (function,) = fact.conclusion.args
        concave = isinstance(function.args[0], Neg)
        side = goal.right if concave else goal.left
        calls = [p for p in atoms(side) if isinstance(p, App) and p.head in function.symbols]
        if not calls or len(calls[0].args) != 1:
            continue
        point, slope = calls[0].args[0], context.fresh("c")
        lines = logic.specialise(mp(instance(SUPPORTING_LINES, f=function), fact), point)
        line = logic.assume(apply(lines.conclusion.args[0], [slope]))
        stated = (each for each in context.facts if isinstance(each.conclusion, HasDerivative))
        tangents = [attempt(deduce, context, _slope_of_support(), line, each) for each in stated]
        inner = context.knowing(line, *filter(None, tangents))
        totals = [each for each in atoms(point) if isinstance(each, Sum)]
        theorem = inner.easy(goal)
        if theorem is None and totals:
            rate = algebra.simplified(-slope * point / totals[0])
            theorem = by_weighted_tangent(inner, goal, rate)
        return theorem and logic.because("convexity", eliminate(lines, slope, theorem))
    return None
