"""Goals that a sequence of random variables converges."""

from itertools import permutations

from derive.kernel import logic
from derive.kernel.axioms import analysis, functions, probability
from derive.kernel.schematic import X, X_i, epsilon, i, m
from derive.kernel.theorem import Theorem
from derive.prover.calculus.limits import limit_of
from derive.prover.citing import same_arguments
from derive.prover.context import Context, Tactic, attempt, for_range, lemma
from derive.prover.convergence.library import by_limit_law, cited, first_moment, sample_sums
from derive.prover.convergence.weak import STRONGER, weak_limit
from derive.prover.definitions import consequences, meaning
from derive.prover.facts import about
from derive.prover.first_order import by_witnesses
from derive.prover.normal.operators import Expectation
from derive.prover.probability.indicators import null_event
from derive.prover.rules import Stuck, back, instance, mp, need, right_of
from derive.prover.schemas import from_facts, function_symbols
from derive.prover.surely import at_outcome, surely
from derive.terms import (
    ALONG_INTEGERS,
    INFINITY,
    OMEGA,
    ONE,
    Abs,
    Ceil,
    ConvergesAlmostSurely,
    ConvergesInDistribution,
    ConvergesInMean,
    ConvergesInProbability,
    Eventually,
    Expect,
    Forall,
    InRange,
    Lam,
    Prob,
    Term,
    apply,
    eq,
    expect,
    for_each,
    for_some,
    forall,
    lam,
    prob,
    replace,
)

MODES = (*STRONGER, ConvergesInDistribution)
SHARE = 500  # of the work, for one way to prove convergence
MOST_FACTS = 4
_MAPPING: dict[type, str] = {
    ConvergesInProbability: "continuous-mapping",
    ConvergesInDistribution: "continuous-mapping-distribution",
}


def prove_convergence(context: Context, goal: Term) -> Theorem | None:
    if not isinstance(goal, MODES):
        return None
    for method in _METHODS[type(goal)]:
        if theorem := attempt(_on_a_share, context, method, goal):
            return theorem
    return None


def _on_a_share(context: Context, method: Tactic, goal: Term) -> Theorem | None:
    with context.limited(SHARE):
        return method(context, goal)


def _from_another_mode(context: Context, goal: Term) -> Theorem | None:
    """One library theorem, all of whose premises of convergence are facts."""
    facts = about(context, MODES, goal)
    for lemma_ in context.search.problem.lemmas if facts else ():
        wanted = [each for each in lemma_.hypotheses if isinstance(each, MODES)]
        if type(lemma_.conclusion) is not type(goal):
            continue
        for premises in permutations(facts[:MOST_FACTS], len(wanted)) if wanted else ():
            if [type(each.conclusion) for each in premises] != [type(each) for each in wanted]:
                continue
            theorem = attempt(cited, context, lemma_.name, *premises)
            if theorem and (same := attempt(same_arguments, context, theorem.conclusion, goal)):
                return mp(same, theorem)
    return None


def _by_mapping(context: Context, goal: Term) -> Theorem | None:
    """A continuous function of one sequence that converges in the same mode."""
    count, point, (outcome, _) = context.fresh("n"), context.fresh("x"), at_outcome(context)
    body, name = apply(goal.args[0], [count, outcome]), _MAPPING[type(goal)]
    for fact in about(context, type(goal), goal):
        function = lam(
            point, replace(body, {apply(fact.conclusion.args[0], [count, outcome]): point})
        )
        if function.symbols.isdisjoint((count, outcome)):
            theorem = cited(context, name, fact, g=function)
            return mp(same_arguments(context, theorem.conclusion, goal), theorem)
    return None


def _by_definition(context: Context, goal: Term) -> Theorem:
    if isinstance(goal, ConvergesInMean) and about(context, ConvergesAlmostSurely, goal):
        # Dominated convergence also shows, and remembers, that the limit has this moment.
        count, (outcome, _) = context.fresh("n"), at_outcome(context)
        member = goal.sequence(count, outcome)
        moment = expect(member if goal.order == ONE else member**goal.order, outcome)
        limit_of(context, ALONG_INTEGERS, lam(count, moment))
    definition = need(meaning(goal))
    return back(definition, need(context.prove(right_of(definition))))


def _by_large_numbers(context: Context, goal: Term) -> Theorem | None:
    """Learn where each sample mean in the sequence goes, and then use the definition."""
    count, (outcome, _) = context.fresh("n"), at_outcome(context)
    found = []
    for total in sample_sums(apply(goal.args[0], [count, outcome]), count, outcome):
        average = lam(count, lam(outcome, 1 / count * total))
        centre = lam(outcome, first_moment(context, Expect, total, outcome))
        kinds = [ConvergesInProbability] * isinstance(goal, ConvergesInProbability)
        laws_ = (
            attempt(by_limit_law, context, kind(average, centre))
            for kind in (*kinds, ConvergesAlmostSurely)
        )
        found.append(need(next(filter(None, laws_), None)))
    if not found or all(each.conclusion in context.known for each in found):
        return None
    inner = context.knowing(*found, *(c for fact in found for c in consequences(context, fact)))
    return inner.known.get(goal) or _by_definition(inner, goal)


def _weakly(context: Context, goal: Term) -> Theorem:
    sequence = goal.args[0]
    if not isinstance(sequence, Lam):
        raise Stuck
    theorem = weak_limit(context, sequence)
    return mp(same_arguments(context, theorem.conclusion, goal), theorem)


def _from_probability(context: Context, goal: Term) -> Theorem | None:
    point, (outcome, _) = context.fresh("x"), at_outcome(context)
    chance = apply(goal.args[1], [point])
    if not isinstance(chance, Prob) or not isinstance(goal, ConvergesInDistribution):
        return None
    target = lam(outcome, chance.event(outcome).args[0])
    stronger = need(context.prove(ConvergesInProbability(goal.sequence, target)))
    theorem = cited(context, "probability-implies-distribution", stronger)
    return theorem if theorem.conclusion == goal else None


def _often(level: Term) -> Term:
    return for_each(m, 1, INFINITY, for_some(i, m, INFINITY, level < Abs(X_i - X)))


@lemma
def _errors_are_rare(context: Context) -> Theorem:
    """If for each ε > 0 the error exceeds ε infinitely often with probability 0, it tends to 0."""
    given = forall(epsilon, (epsilon > 0) >> eq(prob(_often(epsilon)), 0))
    index, inner = context.ranging(ONE, INFINITY)
    null = inner.apply(logic.specialise(logic.assume(given), 1 / index))
    never = mp(instance(null_event(), A=lam(OMEGA, _often(1 / index))), null)
    mean = Expectation(context.knowing(for_range(index, ONE, INFINITY, never)))
    (each,) = (fact for fact in mean.inner.facts if mean.variable in fact.conclusion.symbols)
    level, whole = context.fresh("level"), context.fresh("k")
    large = logic.assume(InRange(whole, ONE, INFINITY) & (1 / whole < level))
    rare = mp(logic.specialise(each, whole), logic.conjunct(large, 0))
    sequence, target = lam(i, lam(OMEGA, X_i)(mean.variable)), lam(OMEGA, X)(mean.variable)
    close = Eventually(ALONG_INTEGERS, lam(i, Abs(sequence(i) - target) < level))
    # With a letter for 1/k the arithmetic is linear.
    small = context.fresh("d")
    general = logic.assume(lam(OMEGA, ~_often(small))(mean.variable) & (small < level))
    rule = logic.discharge(general.conclusion, by_witnesses(context, close, general))
    there = mp(
        logic.instantiate(rule, {small: 1 / whole}), logic.conjoin(rare, logic.conjunct(large, 1))
    )
    there = logic.instantiate(
        logic.discharge(large.conclusion, there), {whole: Ceil(1 / level) + 1}
    )
    positive = context.assuming(level > 0).knowing(instance(functions.CEILING, x=1 / level))
    every = logic.generalise(level, logic.discharge(level > 0, positive.apply(there)))
    tends = back(instance(analysis.TENDS, approach=ALONG_INTEGERS, f=sequence, c=target), every)
    sure = surely(mean.context, mean.variable, tends)
    return logic.discharge(given, back(probability.CONVERGES_ALMOST_SURELY, sure))


def _from_rare_errors(context: Context, goal: Term) -> Theorem | None:
    """Where a fact speaks of what happens infinitely often."""
    stated = (schema.conclusion for schema in from_facts(context, function_symbols(goal)))
    chances = (part for each in stated for part in each.walk() if isinstance(part, Prob))
    if not any(isinstance(each.event.body, Forall) for each in chances):
        return None
    return context.apply(_errors_are_rare(), Xs=goal.args[0], X=goal.args[1])


_METHODS: dict[type, tuple[Tactic, ...]] = {
    ConvergesAlmostSurely: (
        _from_another_mode,
        _from_rare_errors,
        _by_large_numbers,
        _by_definition,
    ),
    ConvergesInMean: (_from_another_mode, _by_definition),
    ConvergesInProbability: (_from_another_mode, _by_definition, _by_large_numbers, _by_mapping),
    ConvergesInDistribution: (
        _from_another_mode,
        _weakly,
        _from_probability,
        _by_mapping,
        _by_definition,
    ),
}
