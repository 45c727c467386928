"""Reasoning at one sample point, where almost sure facts hold.

Only countably many null sets can be left out, so a fact "for all t, almost surely" holds at the
point for all t only where t is an integer.
"""

from collections.abc import Callable

from derive.kernel import logic
from derive.kernel.axioms.probability import SURE_CONSEQUENCE, SURE_COUNTABLY
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, for_range, remembered
from derive.prover.rules import Stuck, cases, discharge_all, instance, mp, need, parts
from derive.terms import (
    INFINITY,
    OUTCOME,
    AlmostSurely,
    And,
    Forall,
    Implies,
    InRange,
    Sym,
    Term,
    conjunction,
    forall,
    lam,
    unbind,
)


def _pointwise(formula: Term, outcome: Sym) -> Term | None:
    """What an almost sure fact, under ranges and guards, says at one outcome."""
    match formula:
        case AlmostSurely(event):
            return event(outcome)
        case Implies(guard, body) if (inner := _pointwise(body, outcome)) is not None:
            return guard >> inner
        case And():
            found = [p for part in formula.args if (p := _pointwise(part, outcome)) is not None]
            return conjunction(found) if found else None
        case Forall(predicate):
            index, body = unbind(predicate, outcome)
            if _range_of(index, body) and (inner := _pointwise(body, outcome)) is not None:
                return forall(index, inner)
    return None


def _range_of(index: Sym, body: Term) -> list[Term]:
    match body:
        case Implies(InRange(subject, low, _), _) if subject == index and index not in low.symbols:
            return [low]
    return []


def is_countable(formula: Term) -> bool:
    """Whether this is a statement about all integers of a range."""
    return isinstance(formula, Forall) and bool(_range_of(*unbind(formula.predicate)))


def at_outcomes(context: Context, fact: Theorem) -> list[Theorem]:
    """The fact at each outcome that the context has fixed."""
    return [part for outcome in context.outcomes for part in _at(context, fact, outcome)]


def _at(context: Context, fact: Theorem, outcome: Sym) -> list[Theorem]:
    if outcome in fact.conclusion.symbols:
        return []
    if (formula := _pointwise(fact.conclusion, outcome)) is None:
        return []
    context.search.sources.setdefault(formula, fact)
    return parts(logic.assume(formula))


@remembered
def at_outcome(context: Context) -> tuple[Sym, Context]:
    """An arbitrary outcome and what is known there. Close what is proved with `surely`."""
    outcome = context.fresh(r"\omega", OUTCOME)
    context.search.spend(sum(fact.size for fact in context.known) / 250)
    facts = tuple(part for fact in context.facts for part in _at(context, fact, outcome))
    inner = Context(context.search, facts, context)
    inner.outcomes += (outcome,)
    inner.introduces = outcome
    return outcome, inner


def surely(context: Context, outcome: Sym, theorem: Theorem) -> Theorem:
    """From A(ω), proved at the outcome of `at_outcome`, conclude that A holds almost surely."""
    used = sorted((h for h in theorem.hypotheses if outcome in h.symbols), key=hash)
    if any(formula not in context.search.sources for formula in used):
        raise Stuck
    lifted = [_lift(context, outcome, context.search.sources[formula]) for formula in used]
    return _consequence(outcome, theorem, lifted)


def prove_surely(context: Context, claim: Callable[[Sym], Term]) -> Theorem:
    outcome, inner = at_outcome(context)
    return surely(context, outcome, need(inner.prove(claim(outcome))))


def _consequence(outcome: Sym, theorem: Theorem, sure: list[Theorem]) -> Theorem:
    """From A₁(ω), …, Aₖ(ω) ⊢ B(ω) with each Aᵢ almost sure, conclude that B is."""
    formulas = [_event(each, outcome) for each in sure]
    result = logic.generalise(outcome, discharge_all(formulas, theorem))
    for each in sure:
        first, rest = (lam(outcome, part) for part in _event(result, outcome).args)
        result = mp(instance(SURE_CONSEQUENCE, A=first, B=rest), result, each)
    return result


def _event(theorem: Theorem, outcome: Sym) -> Term:
    if not isinstance(theorem.conclusion, AlmostSurely):
        raise Stuck
    return theorem.conclusion.event(outcome)


def _lift(context: Context, outcome: Sym, fact: Theorem) -> Theorem:
    """The fact's pointwise form, under one "almost surely"."""
    formula = fact.conclusion
    goal = _pointwise(formula, outcome)
    if goal is None or isinstance(formula, AlmostSurely):
        return fact
    if isinstance(formula, Forall):
        return _lift_range(context, outcome, fact, formula)
    if isinstance(formula, Implies):
        guard = formula.left
        inner = _lift(context, outcome, mp(fact, logic.assume(guard)))
        weakened = logic.discharge(guard, logic.assume(_event(inner, outcome)))
        vacuous = logic.generalise(outcome, need(context.arith(goal, logic.assume(~guard))))
        return cases(guard, _consequence(outcome, weakened, [inner]), vacuous)
    halves = [logic.conjunct(fact, side) for side in (0, 1)]
    sure = [
        _lift(context, outcome, half)
        for half in halves
        if _pointwise(half.conclusion, outcome) is not None
    ]
    there = [logic.assume(_event(each, outcome)) for each in sure]
    return _consequence(outcome, there[0] if len(there) == 1 else logic.conjoin(*there), sure)


def _lift_range(context: Context, outcome: Sym, fact: Theorem, formula: Forall) -> Theorem:
    index = context.fresh(formula.predicate.name)
    (low,) = _range_of(index, formula.predicate(index))
    each = _lift(context, outcome, logic.specialise(fact, index))
    guarded = _event(each, outcome)
    rule = instance(SURE_COUNTABLY, m=low, As=lam(index, lam(outcome, guarded)))
    everywhere = mp(rule, for_range(index, low, INFINITY, each))
    unbounded = logic.specialise(logic.assume(_event(everywhere, outcome)), index)
    bounded = logic.generalise(index, need(context.arith(guarded, unbounded)))
    return _consequence(outcome, bounded, [everywhere])
