"""Finite families of events: how many of them happen, and the product of their indicators."""

from collections.abc import Iterator

from derive.kernel import logic
from derive.kernel.axioms.probability import PROBABILITY
from derive.kernel.schematic import A_i, a, i, j, m, n, p
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.calculus.deduction import follows
from derive.prover.context import Context, attempt, lemma
from derive.prover.facts import atoms, is_arithmetic
from derive.prover.first_order import by_witnesses
from derive.prover.normal import algebra
from derive.prover.normal.form import normalise
from derive.prover.normal.operators import Expectation, Summation, expect_sum
from derive.prover.probability.indicators import indicator_finite
from derive.prover.probability.pointwise import under_one_expectation
from derive.prover.probability.settle import settle
from derive.prover.quantifiers import range_of
from derive.prover.rules import back, discharge_all, eliminate, instance, right_of
from derive.prover.shapes import polarities
from derive.prover.surely import at_outcome, surely
from derive.terms import (
    BOOL,
    INFINITY,
    OMEGA,
    OUTCOME,
    REAL,
    ZERO,
    Abs,
    CondProb,
    Eq,
    Exists,
    Expect,
    Forall,
    Iff,
    Indicator,
    InRange,
    IsInt,
    Lam,
    Le,
    Max,
    Maximum,
    Min,
    Minimum,
    Not,
    Prob,
    Product,
    Relation,
    Sum,
    Term,
    arrow,
    eq,
    expect,
    for_each,
    for_some,
    lam,
    ne,
    replace,
    substitute,
)

MOST_FAMILIES = 2
EVENTS = arrow(REAL, OUTCOME, BOOL)


def _some(end: Term) -> Term:
    return for_some(i, m, end, p(i))


def _count(end: Term) -> Term:
    return Sum(m, end, lam(i, Indicator(p(i))))


def _by_growing_range(context: Context, guards: list[Term], claim: Term) -> Theorem:
    """By induction, for a claim about "some p(i) up to n"."""

    def empty(end: Term) -> list[Theorem]:
        return [by_witnesses(context, (end < m) >> ~_some(end))]

    def step(k: Term) -> list[Theorem]:
        grown = Iff(_some(k + 1), _some(k) | p(k + 1))
        return [
            by_witnesses(
                context, grown, *map(logic.assume, (InRange(k, m - 1, INFINITY), IsInt(m)))
            )
        ]

    return sums.by_induction(context, guards, claim, empty, step)


@lemma
def count_of_events(context: Context) -> Theorem:
    """The number that happen is 0 if none does, and otherwise 1, or 2 or more."""
    count = _count(n)
    claim = (~_some(n) & eq(count, 0)) | (_some(n) & (eq(count, 1) | (count >= 2)))
    return _by_growing_range(context, [], claim)


@lemma
def union_bound(context: Context) -> Theorem:
    """P(some Aᵢ) ≤ Σ P(Aᵢ), also over an empty range."""
    given = [IsInt(m), IsInt(n)]
    mean = Expectation(context.assuming(*given))
    total, events = Summation(mean.context, m, n), lam(OMEGA, lam(i, A_i))(mean.variable)
    event = lam(OMEGA, lam(i, A_i)(total.variable))
    finites = total.each(instance(indicator_finite(), A=event))
    summed = total.law(expect_sum(), finites, Xs=lam(i, lam(OMEGA, Indicator(A_i))))
    union = lam(OMEGA, for_some(i, m, n, A_i))
    mean.context.remember(logic.conjunct(summed, 0), instance(indicator_finite(), A=union))
    count = mean.context.apply(count_of_events(), p=events)
    there = Indicator(union(mean.variable)) <= substitute(_count(n), {p: events})
    facts = [mean.monotone(follows(context, there, count)), instance(PROBABILITY, A=union), summed]
    facts.append(total.congruent(instance(PROBABILITY, A=event)))
    return discharge_all(given, follows(context, Prob(union) <= total.of(Prob(event)), *facts))


@lemma
def count_of_disjoint(context: Context) -> Theorem:
    """If no two happen together, at most one does."""
    apart = for_each(i, m, n, for_each(j, m, n, ne(i, j) >> ~(p(i) & p(j))))
    given = [IsInt(m), IsInt(n), apart]
    chosen = logic.assume(InRange(a, m, n) & p(a))
    inner = context.assuming(*given).knowing(chosen)
    total = Summation(inner, m, n)
    index = total.variable
    pair = logic.specialise(inner.apply(logic.specialise(logic.assume(apart), a)), index)
    others = follows(context, ne(index, a) >> eq(Indicator(p(index)), 0), pair, *total.inner.facts)
    values = {"f": lam(i, Indicator(p(i))), "g": lam(i, ZERO)}
    rule = total.law(sums.sum_except(), total.each(others), a=a, **values)
    one = follows(context, _count(n) <= 1, rule, total.linear((), ZERO), chosen)
    some = logic.discharge(_some(n), eliminate(logic.assume(_some(n)), a, one))
    return discharge_all(
        given, follows(context, _count(n) <= 1, some, inner.apply(count_of_events()))
    )


@lemma
def none_as_product(context: Context) -> Theorem:
    """1{some p(i)} = 1 − Π 1{¬p(i)}."""
    product = Product(m, n, lam(i, Indicator(~p(i))))
    return _by_growing_range(context, [], eq(Indicator(_some(n)), 1 - product))


def _member(context: Context, condition: Term) -> Iterator[tuple[Term, Term, Lam, bool]]:
    """A range and a p such that the condition may be "some p(i)" (True) or its negation."""
    index = context.fresh("i")
    if isinstance(condition, Exists | Forall) and (ends := range_of(condition)):
        each = condition.predicate(index).args[1]
        some = isinstance(condition, Exists)
        yield *ends, lam(index, each if some else ~each), some
    elif isinstance(condition, Relation):
        for atom, polarity in polarities(condition):
            if isinstance(atom, Maximum | Minimum) and polarity:
                each = replace(condition, {atom: atom.function(index)})
                some = isinstance(atom, Maximum) == (polarity > 0)
                yield atom.low, atom.high, lam(index, each if some else ~each), some


def _as_product(context: Context, indicator: Indicator) -> Theorem | None:
    for low, high, predicate, some in _member(context, indicator.condition):
        if high.sort == REAL:
            rule = context.apply(none_as_product(), m=low, n=high, p=predicate)
            union, value = rule.conclusion.args[0].args[0], right_of(rule)
            with context.limited(150):
                same = context.prove(Iff(indicator.condition, union if some else ~union))
            if same:
                return follows(context, eq(indicator, value if some else 1 - value), rule, same)
    return None


def _of_two(mean: Expectation, indicator: Indicator) -> Theorem | None:
    """A bound on the larger or the smaller of two variables is a bound on both, or on either."""
    condition = indicator.condition
    leaves = algebra.leaves(condition.left - condition.right) if isinstance(condition, Le) else []
    for leaf in leaves:
        if isinstance(leaf, Min | Max) and all(mean.variable in arg.symbols for arg in leaf.args):
            first, second = (replace(condition, {leaf: arg}) for arg in leaf.args)
            values = (Indicator(first & second), Indicator(first | second))
            return next(filter(None, (mean.inner.easy(eq(indicator, v)) for v in values)), None)
    return None


def by_product(mean: Expectation, core: Indicator) -> Theorem | None:
    """The indicator of a union, an intersection or a bound on a maximum, for independent events."""
    same = _of_two(mean, core) or _as_product(mean.inner, core)
    return same and mean.transfer(same, mean.finite(right_of(same)))


def _families(context: Context, goal: Term) -> list[tuple[Term, Term, Lam]]:
    """The finite unions and intersections of which the goal or a hypothesis speaks."""
    outcome, inner = at_outcome(context)
    functions = {symbol for symbol in goal.symbols if symbol.domain}
    stated = [fact for fact in context.known if not functions.isdisjoint(fact.symbols)]
    events = [
        part(outcome)
        for formula in (goal, *stated)
        for part in formula.walk()
        if isinstance(part, Lam) and part.over == outcome.sort and not part.loose
    ]
    found = [
        (low, high, predicate)
        for event in events
        for part in event.walk()
        if isinstance(part, Exists | Forall) and not part.loose and outcome in part.symbols
        for low, high, predicate, _ in _member(inner, part)
    ]
    index = context.fresh("i")
    for part in goal.walk():
        if isinstance(part, Sum) and not part.loose:
            heads = [each for each in part.symbols if each.signature == EVENTS]
            found += [(part.low, part.high, lam(index, head(index, outcome))) for head in heads]
    return [family for family in dict.fromkeys(found) if family[1].sort == REAL]


def by_counting(context: Context, goal: Term) -> Theorem | None:
    """A comparison of probabilities with sums over a family, from the number that happen."""
    if context.outcomes or not is_arithmetic(goal):
        return None
    found = [atom for atom in atoms(goal) if _sums_events(atom)]
    if not found or any(isinstance(side, Abs) for side in goal.args):
        return None
    if len(found) == 1 < len(atoms(goal)) and not (
        isinstance(goal, Eq) or said_disjoint(context, found[0])
    ):
        return None  # a bound on each term is meant
    outcome, inner = at_outcome(context)
    facts: list[Theorem] = []
    for low, high, predicate in _families(context, goal)[:MOST_FAMILIES]:
        for rule in (count_of_events(), count_of_disjoint()):
            facts += filter(None, [attempt(_briefly, inner, rule, low, high, predicate)])
    if not facts:
        return None
    counted = context.knowing(*(surely(context, outcome, fact) for fact in facts))
    form = normalise.without_lookup()(context, goal)
    normal = right_of(form)
    theorem = attempt(under_one_expectation, counted, normal, slopes=False)
    theorem = theorem or _over_partitions(counted, normal)
    return theorem and logic.because("counting the events that happen", back(form, theorem))


def _over_partitions(context: Context, normal: Term) -> Theorem | None:
    """With each Σ E[R·1_Bᵢ] replaced by E R, where that is its value."""
    outcome, _ = at_outcome(context)
    facts: list[Theorem] = []
    for atom in atoms(normal):
        index = context.fresh("i")
        if isinstance(atom, Sum) and isinstance(term := atom.function(index), Expect):
            factors = algebra.factors(term.variable(outcome))
            rest = algebra.monomial(tuple(f for f in factors if index not in f[0].symbols))
            total = eq(atom, expect(rest, outcome))
            facts += filter(None, [attempt(under_one_expectation, context, total, slopes=False)])
    return settle(context, normal, facts) if facts else None


def _sums_events(atom: Term) -> bool:
    """Whether this is a sum of probabilities, or the mean of a sum over events."""
    kinds = set(map(type, atom.walk()))
    if isinstance(atom, Sum) and not kinds.isdisjoint((Prob, CondProb)):
        return True
    is_counted = Sum in kinds and not kinds.isdisjoint((Expect, Prob))
    return is_counted and any(each.signature == EVENTS for each in atom.symbols)


def said_disjoint(context: Context, term: Term) -> bool:
    """Whether a fact may say that a family of events in the term is disjoint."""
    heads = {each for each in term.symbols if each.signature == EVENTS}
    return any(
        isinstance(fact, Forall) and heads & fact.symbols and Not in map(type, fact.walk())
        for fact in context.known
    )


def _briefly(context: Context, rule: Theorem, low: Term, high: Term, predicate: Lam) -> Theorem:
    with context.limited(80):
        return context.apply(rule, m=low, n=high, p=predicate)
