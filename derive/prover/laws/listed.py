"""A variable whose probabilities are stated: value by value, or by a formula over a range."""

from collections.abc import Sequence

from derive.kernel import logic
from derive.kernel.axioms.probability import PROBABILITY
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import follows, within
from derive.prover.context import Context, attempt, for_range, remembered
from derive.prover.facts import about, relevant
from derive.prover.laws.counting import range_mean, series_mean
from derive.prover.laws.moments import worked_out
from derive.prover.laws.spread import Spread
from derive.prover.normal.operators import Expectation
from derive.prover.normal.separate import combination
from derive.prover.probability.indicators import (
    body_in,
    combined,
    indicator_finite,
    mean_in,
    null_event,
    valued,
)
from derive.prover.rules import Stuck, instance, left_of, mp, need, right_of
from derive.prover.surely import at_outcomes
from derive.terms import (
    INFINITY,
    ONE,
    REAL,
    ZERO,
    AlmostSurely,
    Bound,
    Eq,
    Forall,
    Implies,
    Indicator,
    InRange,
    Lam,
    Prob,
    Term,
    conjuncts,
    disjunction,
    eq,
    lam,
    ne,
    prob,
    replace,
)

MOST_VALUES = 12
TOTAL_WORK = 300  # to show that the masses add up to 1
_REASON = "summing over the values"


def _masses(context: Context, variable: Lam) -> dict[Term, Theorem]:
    """For each value a, the fact P(X = a) = p."""
    found: dict[Term, Theorem] = {}
    for fact in about(context, Eq, variable):
        match fact.conclusion.args:
            case Prob(Lam(Eq(taker, value))), _ if taker == variable.body and not value.loose:
                found.setdefault(value, fact)
    return found


def _mean_of_cases(mean: Expectation, source: Term, heights: dict[Term, Term]) -> Theorem:
    """Σ hₖ·1{X = aₖ} is integrable, with mean Σ hₖ·P(X = aₖ)."""
    parts = [(height, _chance(mean, eq(source, value))) for value, height in heights.items()]
    return combined(mean, parts)


def _chance(mean: Expectation, event: Term) -> Theorem:
    rules = indicator_finite(), logic.symmetry(PROBABILITY)
    return logic.conjoin(*(instance(rule, A=mean.close(event)) for rule in rules))


@remembered
def _table(context: Context, variable: Lam) -> tuple[dict[Term, Theorem], Theorem, list[Theorem]]:
    """The masses, that they leave no other value, and that the values differ."""
    masses, mean = _masses(context, variable), Expectation(context)
    if not 1 < len(masses) <= MOST_VALUES:
        raise Stuck
    source, values = variable(mean.variable), list(masses)
    apart = [need(context.easy(ne(a, b))) for k, a in enumerate(values) for b in values[:k]]
    other = ~disjunction(eq(source, value) for value in values)
    rest = combined(mean, [(-ONE, _chance(mean, eq(source, value))) for value in values], ONE)
    body = body_in(mean, rest)
    null = mean.carry(follows(context, eq(Indicator(other), body), *apart), rest)
    given = [*masses.values(), *relevant(context, *map(right_of, masses.values()), rounds=1)]
    return masses, _never(mean, other, null, given), apart


def supports(context: Context, formulas: Sequence[Term]) -> list[Theorem]:
    """That a variable has no other values, where the masses in these formulas add up to 1."""
    chances = (part.left for f in formulas for part in conjuncts(f) if isinstance(part, Eq))
    events = [x.event for x in chances if isinstance(x, Prob) and isinstance(x.event.body, Eq)]
    variables = dict.fromkeys(event.rebuild(event.body.args[:1]) for event in events)
    tables = (attempt(_table, context, x) for x in variables if isinstance(x, Lam))
    return [table[1] for table in tables if table]


def _never(mean: Expectation, event: Term, both: Theorem, given: list[Theorem]) -> Theorem:
    """Almost surely not the event, if the mean of its indicator is 0 by these facts."""
    facts = (logic.conjunct(each, 1) for each in (both, _chance(mean, event)))
    null = follows(mean.context, eq(prob(event, mean.variable), ZERO), *facts, *given)
    return mp(instance(null_event(), A=mean.close(event)), null)


@remembered
def _formula(context: Context, variable: Lam) -> Theorem:
    """That the variable lies in a range, and its masses there, if those add up to 1."""
    for fact in context.facts:
        match fact.conclusion:
            case Forall(Lam(Implies(InRange(Bound(0), low, high), Eq(Prob(Lam(event)), _)))):
                if event == Eq(variable.body, Bound(1, REAL)) and not (low.loose or high.loose):
                    inside = _inside(Expectation(context), variable, fact, low, high)
                    return logic.conjoin(inside, fact)
    raise Stuck


def _inside(mean: Expectation, variable: Lam, masses: Theorem, low: Term, high: Term) -> Theorem:
    context = mean.context
    index, inner = context.ranging(low, high, "k")
    mass = inner.apply(logic.specialise(masses, index))
    term = follows(context, eq(1 * left_of(mass), right_of(mass)), mass)
    each = for_range(index, low, high, term)
    values = {"X": variable, "m": low, "f": lam(index, ONE), "g": lam(index, right_of(mass))}
    member = InRange(variable(mean.variable), low, high)
    if high == INFINITY:
        finite = mean.finite(1 * Indicator(member))
        part = context.apply(series_mean(), each, finite, **values)
        part = logic.conjoin(finite, logic.conjunct(part, 1))
    else:
        part = context.apply(range_mean(), each, n=high, **values)
    whole = need(within(context, TOTAL_WORK, eq(mean_in(part), ONE)))
    rest = combined(mean, [(-ONE, part)], ONE)
    null = mean.carry(follows(context, eq(Indicator(~member), body_in(mean, rest))), rest)
    never = _never(mean, ~member, null, [whole])
    return need(context.knowing(never).prove(AlmostSurely(mean.close(member))))


def by_formula(mean: Expectation, core: Term, source: Term) -> Theorem:
    """That a function of the source is integrable, and its mean as a sum or a series."""
    variable, x = mean.close(source), mean.context.fresh("x")
    function = lam(x, replace(core, {source: x}))
    both = Spread(mean, _formula(mean.context, variable), function, variable).mean_beside()
    return logic.because(_REASON, valued(both, worked_out(mean.context, mean_in(both))))


def by_listed_values(mean: Expectation, core: Term, source: Term) -> Theorem | None:
    """That a function of the source is integrable, and its mean."""
    table = attempt(_table, mean.context, mean.close(source))
    if table is None:
        return None
    masses, support, apart = table
    cases = {value: eq(source, value) for value in masses}
    there = {value: logic.rewrite(core, logic.assume(case)) for value, case in cases.items()}
    heights = {value: right_of(same) for value, same in there.items()}
    if any(mean.variable in height.symbols for height in heights.values()):
        return None
    total = combination(tuple((heights[a], Indicator(cases[a])) for a in masses), ZERO)
    facts = [logic.discharge(cases[value], same) for value, same in there.items()]
    split = follows(
        mean.context, eq(core, total), *at_outcomes(mean.inner, support), *apart, *facts
    )
    both = _mean_of_cases(mean, source, heights)
    both = valued(both, logic.rewrite(mean_in(both), *masses.values()))
    return logic.because(_REASON, mean.carry(split, both))
