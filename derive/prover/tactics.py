"""The order in which tactics are tried. Each returns at once from a goal that is not its kind."""

from derive.kernel.theorem import Theorem
from derive.prover.abstraction import by_abstraction
from derive.prover.absurd import at_some_outcome, contradiction
from derive.prover.calculus.aligning import by_aligning, by_cutting_sums
from derive.prover.calculus.changes import by_change_of_variable
from derive.prover.calculus.factors import by_constant_factors
from derive.prover.calculus.support import by_supporting_line
from derive.prover.calculus.tactic import (
    by_closed_form,
    by_discrete_methods,
    by_factorials,
    by_recurrence,
    prove_analytic,
)
from derive.prover.citing import by_lemma, cite_exactly
from derive.prover.context import Context, Tactic, attempt
from derive.prover.convergence.interchange import by_interchange
from derive.prover.convergence.layers import by_layers
from derive.prover.convergence.means import compare_limits
from derive.prover.convergence.modes import prove_convergence
from derive.prover.convergence.series import by_series_of_probabilities
from derive.prover.definitions import by_definition
from derive.prover.first_order import by_nested_quantifiers
from derive.prover.goals import introduce
from derive.prover.laws.densities import by_density
from derive.prover.laws.expectation import by_distribution
from derive.prover.laws.recognise import prove_law
from derive.prover.laws.values import by_values
from derive.prover.likeness import by_like_parts, by_likeness
from derive.prover.normal.independence import prove_independent
from derive.prover.probability.compare import compare
from derive.prover.probability.conditioning import by_conditioning
from derive.prover.probability.families import by_counting
from derive.prover.probability.integrability import prove_integrable
from derive.prover.probability.pointwise import event_by_event
from derive.prover.probability.settle import by_normal_form
from derive.prover.probability.tails import by_union_bound
from derive.prover.quantifiers import name_indices
from derive.prover.real.decide import prove_elementary, prove_real
from derive.terms import Term

DEEPEST = 24

TACTICS: tuple[Tactic, ...] = (
    Context.easy,
    by_likeness,
    cite_exactly,
    by_supporting_line,
    by_factorials,
    event_by_event,
    prove_elementary,
    introduce,
    by_constant_factors,
    by_change_of_variable,
    by_aligning,
    by_layers,
    by_interchange,
    by_series_of_probabilities,
    prove_analytic,
    prove_integrable,
    prove_independent,
    by_abstraction,
    prove_law,
    prove_convergence,
    by_normal_form,
    by_cutting_sums,
    by_like_parts,
    by_values,
    by_density,
    by_distribution,
    by_union_bound,
    by_counting,
    by_conditioning,
    by_nested_quantifiers,
    name_indices,
    compare_limits,
    by_closed_form,
    compare,
    by_recurrence,
    prove_real,
    by_discrete_methods,
    by_lemma,
    by_definition,
    at_some_outcome,
    contradiction,
)


def dispatch(context: Context, goal: Term) -> Theorem | None:
    if context.search.depth > DEEPEST:
        return None
    context.search.spend(0.5 + goal.size / 200)
    for tactic in TACTICS:
        if theorem := attempt(tactic, context, goal):
            return theorem
    return None
