"""Monotonicity from the sign of the derivative."""

from derive.kernel import logic
from derive.kernel.axioms.analysis import EVENTUALLY_DOWNWARD, EVENTUALLY_UPWARD, MEAN_VALUE, TENDS
from derive.kernel.derivative import continuity, differentiate
from derive.kernel.enclose import evaluate
from derive.kernel.schematic import F, a, b, c, f, g, t, x, y
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, lemma
from derive.prover.elementary import basic_facts
from derive.prover.real.lemmas import follows
from derive.prover.rules import discharge_all, eliminate, instance, mp
from derive.terms import (
    DOWNWARD,
    PI,
    UPWARD,
    ZERO,
    Between,
    ContinuousOn,
    Erfc,
    HasDerivative,
    Iff,
    Lt,
    Max,
    Min,
    Relation,
    Tends,
    Term,
    forall,
    lam,
)
from derive.terms.binding import apply


@lemma
def monotone(context: Context, order: type[Relation], rising: bool) -> Theorem:
    """a ⋈ b → f is continuous → g = f′ has a sign inside → f(a) ⋈ f(b), or the reverse."""

    def compared(low: Term, high: Term) -> Term:
        return order(low, high) if rising else order(high, low)

    smooth = HasDerivative(F, x, g(x))
    signed = forall(x, Between(x, a, b) >> (smooth & compared(ZERO, g(x))))
    guards = [order(a, b), ContinuousOn(a, b, F), signed]
    ordered, continuous, inside = map(logic.assume, guards)
    derivable = logic.tautology(Between(x, a, b) >> smooth, logic.specialise(inside, x))
    somewhere = mp(MEAN_VALUE, logic.assume(a < b), continuous, logic.generalise(x, derivable))
    claim, there = compared(f(a), f(b)), logic.assume(at(somewhere.conclusion, c))
    found = follows(context, [], claim, there, logic.specialise(inside, c))
    apart = logic.discharge(a < b, eliminate(somewhere, c, found))
    return discharge_all(guards, follows(context, [], claim, apart, ordered))


def at(quantified: Term, value: Term) -> Term:
    """The body of a universal or existential formula."""
    return apply(quantified.args[0], [value])


@lemma
def order_of(context: Context, kind: type[Term]) -> Theorem:
    """x < y ↔ f(x) < f(y) and the same for ≤, for the arctangent. For erfc they are reversed."""
    function, rising = lam(t, kind(t)), kind is not Erfc
    smooth = differentiate(function, t)
    slope = smooth.conclusion.args[2]
    facts = [evaluate(PI > 3), *basic_facts(slope)]
    signed = follows(context, [], slope > 0 if rising else slope < 0, *facts)
    inside = logic.generalise(t, logic.discharge(Between(t, x, y), logic.conjoin(smooth, signed)))
    continuous = continuity(x, y, function)
    everywhere = logic.generalise(t, logic.tautology(at(continuous.conclusion.args[0], t)))
    law = instance(monotone(Lt, rising), a=x, b=y, f=function, g=lam(t, slope))
    apart = logic.discharge(x < y, mp(law, logic.assume(x < y), mp(continuous, everywhere), inside))
    low, high = (kind(x), kind(y)) if rising else (kind(y), kind(x))
    claim = Iff(x < y, low < high) & Iff(x <= y, low <= high)
    return follows(context, [], claim, apart, instance(apart, x=y, y=x))


@lemma
def above_its_limit(context: Context, side: int) -> Theorem:
    """What tends to 0 at ∞ (1) or −∞ (−1), and is no greater beyond a than at a, is ≥ 0 at a."""
    approach, furthest = (UPWARD, Max) if side > 0 else (DOWNWARD, Min)
    beyond = a <= y if side > 0 else y <= a
    guards = [Tends(approach, F, ZERO), forall(y, beyond >> (f(y) <= f(a)))]
    limit, falls = map(logic.assume, guards)
    near = logic.specialise(mp(instance(TENDS, approach=approach, c=0), limit), -f(a))
    near = mp(near, logic.assume(-f(a) > 0))
    meaning = EVENTUALLY_UPWARD if side > 0 else EVENTUALLY_DOWNWARD
    somewhere = mp(instance(meaning, p=near.conclusion.args[1]), near)
    there = logic.assume(at(somewhere.conclusion, t))
    premises = [logic.specialise(each, furthest(a, t)) for each in (there, falls)]
    absurd = eliminate(somewhere, t, follows(context, [], f(a) >= 0, *premises))
    return discharge_all(
        guards, follows(context, [], f(a) >= 0, logic.discharge(-f(a) > 0, absurd))
    )
