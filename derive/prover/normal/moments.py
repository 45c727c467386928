"""The normal form of an expectation: linearity, then equal laws, independence and known values."""

from typing import TYPE_CHECKING

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, attempt, remembered
from derive.prover.facts import about, atoms, is_elementary
from derive.prover.normal import algebra, conditional, independence
from derive.prover.normal.operators import Expectation, Summation, expect_sum, finite
from derive.prover.normal.separate import separate
from derive.prover.rules import Stuck, chain, rewritten, right_of, then
from derive.terms import (
    ZERO,
    Eq,
    Expect,
    HasLaw,
    Independent,
    IndependentFamily,
    Indicator,
    Lam,
    Sum,
    Term,
    eq,
)

if TYPE_CHECKING:
    from derive.prover.normal.form import Normaliser


def expectation(context: Context, variable: Lam, form: "Normaliser") -> Theorem:
    mean = Expectation(context)
    body = form(mean.inner, variable(mean.variable))
    parts = separate(mean.inner, right_of(body), mean.variable)
    linear = attempt(mean.linear, parts.pairs, parts.constant)
    if linear is None:  # some term may have no mean, though the whole has one
        whole = then(body, lambda each: algebra.canonical(mean.inner, each))
        value = attempt(_known_value, context, mean.of(right_of(whole)), form)
        return chain(mean.congruent(whole), value) if value else mean.congruent(whole)
    spread = chain(mean.congruent(chain(body, parts.equation)), linear)
    changes = [attempt(_moment, context, mean.close(core), form) for _, core in parts.pairs]
    return chain(spread, logic.rewrite(right_of(spread), *filter(None, changes)))


@remembered
def _moment(context: Context, variable: Lam, form: "Normaliser") -> Theorem | None:
    """The expectation of one core, where more can be said of it."""
    mean = Expectation(context)
    core = variable(mean.variable)
    for step in (
        through_sum,
        conditional.by_tower,
        named_law,
        _independent_events,
        independence.same_law,
        independence.factorise,
    ):
        if both := attempt(step, mean, core):
            return then(logic.conjunct(both, 1), lambda value: form(context, value))
    return _known_value(context, Expect(variable), form)


def through_sum(mean: Expectation, core: Term) -> Theorem | None:
    """E[R·Σ fᵢ] = Σ E[R·fᵢ], with the integrability of the left side."""
    outcome = mean.variable
    for leaf in algebra.leaves(core):
        if isinstance(leaf, Sum) and outcome not in leaf.low.symbols | leaf.high.symbols:
            rest = algebra.simplified(core / leaf)
            there = Summation(mean.inner, leaf.low, leaf.high, leaf.function.name)
            inside = there.linear(((rest, leaf.function(there.variable)),), ZERO)
            merged = chain(
                algebra.identity(mean.inner, core, right_of(inside)), logic.symmetry(inside)
            )
            return mean.carry(merged, expect_of_sum(mean, right_of(merged)))
    return None


def expect_of_sum(mean: Expectation, body: Term) -> Theorem:
    """A sum of integrable terms is integrable, and E Σ = Σ E."""
    if not isinstance(body, Sum) or mean.variable in body.low.symbols | body.high.symbols:
        raise Stuck
    total = Summation(mean.context, body.low, body.high, body.function.name)
    term = mean.close(body.function(total.variable))
    return total.law(expect_sum(), total.each(finite(total.inner, term)), Xs=total.close(term))


def named_law(mean: Expectation, core: Term) -> Theorem | None:
    search = mean.context.search
    if not (search.has(HasLaw) or search.has_masses):
        return None
    from derive.prover.laws.expectation import by_law, by_masses

    listed = by_masses(mean, core) if search.has_masses else None
    return listed or (by_law(mean, core) if search.has(HasLaw) else None)


def _independent_events(mean: Expectation, core: Term) -> Theorem | None:
    if not isinstance(core, Indicator) or not mean.context.search.has(
        Independent, IndependentFamily
    ):
        return None
    from derive.prover.probability.families import by_product

    return by_product(mean, core)


def _known_value(context: Context, atom: Term, form: "Normaliser") -> Theorem | None:
    """Solve a given equation for this expectation, if it is the largest one there."""
    if not form.lookup:
        return None
    for fact in about(context, Eq, atom):
        if is_elementary(fact.conclusion) or atom.symbols.isdisjoint(
            s for s in fact.conclusion.symbols if s.domain
        ):
            continue
        fact = rewritten(fact, form.without_lookup()(context, fact.conclusion))
        gap = algebra.simplified(fact.conclusion.args[0] - fact.conclusion.args[1])
        if atom != max(atoms(gap), key=algebra.order, default=None):
            continue
        match algebra.coefficients(gap, atom):
            case [constant, slope] if atom not in atoms(constant + slope):
                value = algebra.simplified(-constant / slope)
                if solved := context.knowing(fact).easy(eq(atom, value)):
                    return chain(solved, form(context, value))
    return None
