"""An integral against a density that has no formula, as an expectation."""

from derive.kernel import logic
from derive.kernel.axioms import laws
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, attempt
from derive.prover.facts import about, atoms, is_arithmetic
from derive.prover.laws import table
from derive.prover.normal import algebra
from derive.prover.rules import Stuck, back, need, right_of
from derive.terms import REAL, App, Between, DensityLaw, HasIntegral, HasLaw, Integral, Term, lam


def _as_mean(context: Context, integral: Integral | HasIntegral) -> list[Theorem]:
    """That it exists, which expectation it is, and that the variable avoids its ends."""
    low, high, x = integral.low, integral.high, context.fresh("x")
    for fact in about(context, HasLaw, integral):
        law = table.law_in(fact)
        if not isinstance(law, DensityLaw) or not isinstance(weight := law.density(x), App):
            continue
        factor = algebra.simplified(integral.function(x) / weight)
        if weight in atoms(factor):
            continue
        same = algebra.identity(context, factor * weight, integral.function(x))
        each = logic.generalise(x, logic.discharge(Between(x, low, high), same))
        values = {"f": lam(x, factor), "integrand": integral.function, "low": low, "high": high}
        both = context.apply(table.entry(laws.DENSITY_MEAN, fact, **values), each)
        ends = (table.entry(laws.DENSITY, fact, t=end) for end in (low, high) if end.sort == REAL)
        value = logic.symmetry(logic.conjunct(both, 1))
        return [logic.conjunct(both, 0), value, *(logic.conjunct(each, 1) for each in ends)]
    raise Stuck


def by_density(context: Context, goal: Term) -> Theorem | None:
    if not context.search.has(DensityLaw):
        return None
    if isinstance(goal, HasIntegral):
        return _as_mean(context, goal)[0]
    integrals = [atom for atom in atoms(goal) if isinstance(atom, Integral)]
    found = [facts for each in integrals if (facts := attempt(_as_mean, context, each))]
    if not found or not is_arithmetic(goal):
        return None
    means = logic.rewrite(goal, *(facts[1] for facts in found))
    inner = context.knowing(*(fact for facts in found for fact in facts[2:]))
    return logic.because("the density", back(means, need(inner.prove(right_of(means)))))
