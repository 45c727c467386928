"""Dominated convergence, which for indicators is the continuity of probability."""

from collections.abc import Iterator

from derive.kernel import logic
from derive.kernel.axioms import passage
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import deduce, last_changed, within
from derive.prover.calculus.laws import value_of
from derive.prover.calculus.limits import Limits, limits_along
from derive.prover.context import Context, attempt
from derive.prover.convergence.settling import settled
from derive.prover.facts import (
    atoms,
    contains,
    is_opaque,
    relevant,
)
from derive.prover.normal import algebra
from derive.prover.normal.form import unfold
from derive.prover.normal.operators import Expectation
from derive.prover.probability.ranges import bounded
from derive.prover.rules import (
    need,
    right_of,
)
from derive.prover.schemas import function_symbols
from derive.prover.surely import surely
from derive.terms import (
    ONE,
    REAL,
    Abs,
    AlmostSurely,
    Expect,
    Indicator,
    Integrable,
    Lam,
    Pow,
    Prob,
    Sym,
    Tends,
    Term,
    prob,
    substitute,
)


def by_domination(limits: Limits, atom: Term) -> Theorem | None:
    scope, context = limits.scope, limits.scope.context
    definition = unfold(atom) or logic.reflexivity(atom)
    expectation = right_of(definition)
    if not isinstance(expectation, Expect) or (
        definition.rule != "reflexivity" and not isinstance(atom, Prob)
    ):
        return None
    mean = Expectation(context)
    if not _may_converge(context, expectation.variable(mean.variable), scope.x, mean.variable):
        return None
    there = limits_along(mean.inner, scope.approach)
    body = substitute(expectation.variable(mean.variable), {scope.x: there.scope.x})
    same = settled(there, body)
    pointwise = there.carried(same, there.finite(right_of(same)))
    size, size_finite = _dominating(limits, expectation, mean.close(value_of(pointwise)))
    sure = surely(context, mean.variable, pointwise)
    both = deduce(context, passage.DOMINATED_LIMIT, size_finite, scope.eventually(size), sure)
    context.remember(logic.conjunct(both, 0))
    limit = limits.carried(definition, logic.conjunct(both, 1))
    if isinstance(atom, Prob) and isinstance(value_of(pointwise), Indicator):
        named = need(unfold(prob(value_of(pointwise).args[0], mean.variable)))
        limit = last_changed(limit, logic.symmetry(named))
    elif mean.variable not in value_of(pointwise).symbols:
        limit = last_changed(limit, mean.linear((), value_of(pointwise)))
    reason = "continuity of probability" if isinstance(atom, Prob) else "dominated convergence"
    return logic.because(reason, limit)


def _dominating(limits: Limits, atom: Expect, limit: Lam) -> tuple[Theorem, Theorem]:
    """That almost surely |X| ≤ Y, for a Y that does not move, and that Y is integrable."""
    x, mean = limits.scope.x, Expectation(limits.scope.inner)
    fixed = Expectation(limits.scope.context)
    body = atom.variable(mean.variable)
    size = attempt(bounded, mean.inner, body, mean.variable)
    if size is None or x in size.conclusion.args[1].symbols:
        near = [fact.conclusion for fact in relevant(mean.inner, body, rounds=1)]
        candidates = [limit(mean.variable), *(p for each in (body, *near) for p in _still(each, x))]
        if contains(body, Pow):
            candidates += [each**2 for each in candidates]
        random = (
            mean.close(each) for each in dict.fromkeys(candidates) if mean.variable in each.symbols
        )
        finite = [each for each in random if within(fixed.context, 40, Integrable(each))]
        total = algebra.total([ONE, *(2 * Abs(each(mean.variable)) for each in finite)])
        size = need(within(mean.inner, 100, Abs(body) <= total))
    bound = mean.close(size.conclusion.args[1])
    return surely(mean.context, mean.variable, size), fixed.finite(bound(fixed.variable))


def _still(term: Term, x: Sym) -> Iterator[Term]:
    """The largest real subterms without x."""
    if x not in term.symbols and term.sort == REAL:
        yield term
    elif not is_opaque(term):
        for arg in term.args:
            yield from _still(arg, x)


def _may_converge(context: Context, body: Term, x: Sym, outcome: Sym) -> bool:
    """Whether something is known of where each moving random variable goes."""
    moving = [a for a in atoms(body) if a.sort == REAL and {x, outcome} <= a.symbols]
    limits = [
        formula.symbols
        for formula in context.known
        if isinstance(formula, AlmostSurely) and isinstance(formula.event.body, Tends)
    ]
    return all(any(function_symbols(atom) & each for each in limits) for atom in moving)
