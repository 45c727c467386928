"""The trusted composition of steps, on terms built by hand."""

import pytest

from derive.checker.support import (
    Offer,
    Support,
    granted,
    hypotheses_used,
    unmet,
    with_finiteness,
)
from derive.kernel import logic
from derive.kernel.definedness import defined
from derive.kernel.theorem import RuleError
from derive.prover.problem import Problem
from derive.terms import (
    INFINITY,
    OMEGA,
    And,
    Exp,
    ExponentialLaw,
    HasLaw,
    Not,
    SameLaw,
    Sym,
    almost_surely,
    eq,
    expect,
    for_each,
    forall,
    integrable,
    lam,
    ne,
    prob,
)

t, s, k = Sym("t"), Sym("s"), Sym("k")
X, Y = (Sym(name, "outcome>real")(OMEGA) for name in "XY")
EXPONENTIAL = HasLaw(lam(OMEGA, X), ExponentialLaw(s))


def test_a_theorem_must_answer_the_problem():
    claim = 1 / t > 0
    whole = And(defined(claim), claim)
    assert hypotheses_used(logic.assume(whole), Problem(claim, (whole,))) == {whole}
    with pytest.raises(RuleError):
        hypotheses_used(logic.assume(whole), Problem(claim, (t > 0,)))
    with pytest.raises(RuleError):
        hypotheses_used(logic.assume(claim), Problem(claim, (claim,)))


def test_a_hypothesis_grants_its_definedness():
    assert granted([(1 / t > 1) & (s > 0)]) == (1 / t > 1, s > 0, ne(t, 0))


def test_an_expectation_of_open_law_is_finite():
    assert with_finiteness(expect(Exp(t * Y)) > 0, [EXPONENTIAL])[-1] == integrable(Exp(t * Y))


@pytest.mark.parametrize(
    "hypotheses",
    [
        [HasLaw(lam(OMEGA, Y), ExponentialLaw(s))],
        [SameLaw(lam(OMEGA, Y), lam(OMEGA, X)), EXPONENTIAL],
        [almost_surely(eq(Y, 2 * X)), EXPONENTIAL],
        [for_each(k, 1, INFINITY, eq(prob(eq(Y, k)), 2**-k))],
        [Not(integrable(Y))],
    ],
)
def test_a_fixed_law_gets_no_finiteness(hypotheses):
    assert with_finiteness(expect(Exp(t * Y)) > 0, hypotheses) == tuple(hypotheses)


def test_a_condition_on_a_local_symbol_is_owed_for_all_its_values():
    offer = Offer((0,), expect(Exp(s * X)) > 0, (s > 0,), (s,))
    finite = integrable(Exp(s * X))
    support = offer.support(Support(frozenset([s > 0, t > 0, finite])))
    assert support == Support(frozenset([t > 0, forall(s, (s > 0) >> finite)]))


def test_a_lemma_that_rests_on_more_than_it_states_is_unproved():
    offer = Offer((3,), t * s > 0, (t > 0,), name="lemma")
    assert offer.support(Support(frozenset([t > 0]))) == Support()
    assert offer.support(Support(frozenset([t > 0, s > 0]))).unproved == {3}


def test_only_a_theorem_owes_the_finiteness_of_earlier_lines():
    support = Support(frozenset([integrable(X), t > 0]))
    assert unmet(support, {t > 0}, [], is_exacting=False) == set()
    assert unmet(support, {t > 0}, [], is_exacting=True) == {integrable(X)}
    assert unmet(support, set(), [EXPONENTIAL], is_exacting=False) == support.formulas
