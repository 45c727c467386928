"""Taking what is constant out of iterated series and integrals."""

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import follows
from derive.prover.calculus.ranges import range_of
from derive.prover.calculus.series import existing
from derive.prover.context import Context, attempt
from derive.prover.facts import atoms
from derive.prover.likeness import alike
from derive.prover.normal import algebra
from derive.prover.normal.separate import separate
from derive.prover.rules import Stuck, back, cases, chain, right_of
from derive.terms import ZERO, Eq, Integral, Series, Term, eq


def _taken_out(context: Context, term: Term) -> Theorem:
    """∫ c·g = c·∫ g, from the inside out. Where c is 0, that ∫ g exists is not needed."""
    span, body = range_of(context, term)
    inside = _factored(span.inner, body)
    parts = separate(span.inner, right_of(inside), span.x)
    if len(parts.pairs) != 1 or parts.constant != ZERO:
        raise Stuck
    ((weight, core),), whole = parts.pairs, existing(context, term)
    product = algebra.identity(span.inner, right_of(parts.equation), weight * core)
    same = chain(inside, parts.equation, product)
    scaled = span.congruent(logic.symmetry(same), whole)
    goal = eq(term, weight * span.of(core))

    def case(condition: Term, wanted: Term, factor: Term) -> Theorem:
        own, _ = range_of(context.assuming(condition), term)
        found = own.combined(span.close(wanted)(own.x), [(factor, scaled)])
        return follows(context, goal, found, scaled, logic.assume(condition))

    null = eq(weight, 0)
    return cases(null, case(null, weight * core, ZERO), case(~null, core, 1 / weight))


def _factored(context: Context, term: Term) -> Theorem:
    found = (atom for atom in atoms(term) if isinstance(atom, Series | Integral))
    return logic.rewrite(term, *filter(None, (attempt(_taken_out, context, a) for a in found)))


def by_constant_factors(context: Context, goal: Term) -> Theorem | None:
    found = [atom for atom in atoms(goal) if isinstance(atom, Series | Integral)]
    nested = any(isinstance(p, Series | Integral) for a in found for p in a.function.walk())
    if not isinstance(goal, Eq) or not nested:
        return None
    form = _factored(context, goal)
    return logic.because("linearity", back(form, alike(context, *right_of(form).args)))
