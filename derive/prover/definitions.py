"""Predicates that stand for a longer formula: unfolded in a goal, and spelled out in a fact."""

from collections.abc import Callable

from derive.kernel import logic
from derive.kernel.axioms import analysis, probability
from derive.kernel.ring import whole_exponent
from derive.kernel.schematic import A_i, X, X_i, i, m, n
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import deduce, follows
from derive.prover.context import Context, attempt, lemma
from derive.prover.laws.listed import supports
from derive.prover.laws.table import plain_consequences
from derive.prover.normal.operators import Expectation, Summation
from derive.prover.rules import (
    back,
    eliminate,
    instance,
    left_of,
    mp,
    need,
    parts,
    rewritten,
    right_of,
)
from derive.prover.sums import term_of_sum
from derive.terms import (
    OMEGA,
    ONE,
    REAL,
    TWO,
    ZERO,
    Abs,
    AlmostSurely,
    And,
    ConvergesAlmostSurely,
    ConvergesInDistribution,
    ConvergesInMean,
    ConvergesInProbability,
    Exists,
    Expect,
    Forall,
    HasLaw,
    Implies,
    Increasing,
    InRange,
    Integrable,
    Lam,
    NonDecreasing,
    Relation,
    SubGaussian,
    Sum,
    Term,
    almost_surely,
    apply,
    eq,
    for_some,
    lam,
)


@lemma
def _converges_plainly(context: Context, order: Term) -> Theorem:
    """Convergence in L¹ or L², with the error written |d| or d²."""
    rule, error = instance(probability.CONVERGES_IN_MEAN, c=order), X_i - X
    plain = need(context.arith(eq(Abs(error) ** order, Abs(error) if order == ONE else error**2)))
    same = logic.abstract(OMEGA, plain)
    both = (
        logic.abstract(i, logic.congruence(kind(lam(OMEGA, left_of(plain))), same))
        for kind in (Integrable, Expect)
    )
    return rewritten(rule, *both)


def meaning(formula: Term) -> Theorem | None:
    match formula:
        case SubGaussian(variable, proxy):
            return instance(probability.SUB_GAUSSIAN, X=variable, c=proxy)
        case NonDecreasing(function):
            return instance(analysis.NON_DECREASING, f=function)
        case Increasing(function):
            return instance(analysis.INCREASING, f=function)
        case ConvergesAlmostSurely(sequence, target):
            return instance(probability.CONVERGES_ALMOST_SURELY, Xs=sequence, X=target)
        case ConvergesInProbability(sequence, target):
            return instance(probability.CONVERGES_IN_PROBABILITY, Xs=sequence, X=target)
        case ConvergesInMean(sequence, target, order):
            if order in (ONE, TWO):
                return instance(_converges_plainly(order), Xs=sequence, X=target)
            return instance(probability.CONVERGES_IN_MEAN, Xs=sequence, X=target, c=order)
        case ConvergesInDistribution(sequence, cdf):
            return instance(probability.CONVERGES_IN_DISTRIBUTION, Xs=sequence, f=cdf)
    return None


def by_definition(context: Context, goal: Term) -> Theorem | None:
    definition = meaning(goal)
    return definition and back(definition, need(context.prove(right_of(definition))))


def _unfolded(context: Context, fact: Theorem) -> list[Theorem]:
    definition = meaning(fact.conclusion)
    found = parts(mp(definition, fact)) if definition else []
    match fact.conclusion:
        case ConvergesInMean(sequence, target, order) if order == TWO:  # it is written |d|² too
            rule = instance(probability.CONVERGES_IN_MEAN, Xs=sequence, X=target, c=order)
            found.append(logic.conjunct(mp(rule, fact), 1))
    return found


# What is added to the facts for each kind of fact.
_CONSEQUENCES: dict[type, Callable[[Context, Theorem], list[Theorem]]] = {
    SubGaussian: _unfolded,
    NonDecreasing: _unfolded,
    Increasing: _unfolded,
    ConvergesAlmostSurely: _unfolded,
    ConvergesInProbability: _unfolded,
    ConvergesInMean: _unfolded,
    HasLaw: plain_consequences,
}


def consequences(context: Context, fact: Theorem) -> list[Theorem]:
    """What the fact plainly says, also under its quantifiers and guards."""
    formula = fact.conclusion
    if spell_out := _CONSEQUENCES.get(type(formula)):
        return attempt(spell_out, context, fact) or []
    if not any(type(part) in _CONSEQUENCES for part in formula.walk()):
        return []
    match formula:
        case And():
            return [each for part in parts(fact) for each in consequences(context, part)]
        case Implies(guard, _):
            inside = consequences(context.assuming(guard), mp(fact, logic.assume(guard)))
            return [logic.discharge(guard, each) for each in inside]
        case Forall(predicate):
            variable = context.fresh(predicate.name)
            inside = consequences(context, logic.specialise(fact, variable))
            return [logic.generalise(variable, each) for each in inside]
    return []


@lemma
def _range_inhabited(context: Context) -> Theorem:
    """If almost surely some Aᵢ happens, the range of i is not empty."""
    given = almost_surely(for_some(i, m, n, A_i))
    mean, index = Expectation(context.assuming(given, ~(m <= n))), context.fresh("c")
    some = mean.inner.known[apply(given.args[0], [mean.variable])]
    found = logic.assume(apply(some.conclusion.args[0], [index]))
    there = need(context.arith(ONE <= ZERO, found, logic.assume(~(m <= n))))
    wrong = logic.discharge(~(m <= n), mean.monotone(eliminate(some, index, there)))
    constants = mean.linear((), ZERO), mean.linear((), ONE)
    return logic.discharge(given, need(context.arith(m <= n, wrong, *constants)))


def _terms_finite(context: Context, fact: Theorem) -> list[Theorem]:
    """Each square in an integrable sum of squares is integrable."""
    whole = fact.conclusion.variable(OMEGA) if isinstance(fact.conclusion, Integrable) else ONE
    if not isinstance(whole, Sum) or whole_exponent(whole.function.body) != 2:
        return []
    total = Summation(context, whole.low, whole.high)
    term = whole.function(total.variable)
    signs = total.each(follows(context, term >= 0))
    below = total.law(term_of_sum(), signs, a=total.variable, f=whole.function)
    inside = logic.assume(InRange(total.variable, whole.low, whole.high))
    size = logic.generalise(OMEGA, follows(context, Abs(term) <= Abs(whole), below, inside))
    return [total.each(deduce(context, probability.DOMINATED, fact, size))]


def _first_case(context: Context, fact: Theorem) -> list[Theorem]:
    """E Xᵢ = μ for each i says something of μ, also where no Xᵢ is in sight."""
    match fact.conclusion:
        case Forall(Lam(Implies(InRange(_, low, _), Relation() as body))) if not low.loose:
            if any(side.symbols and not side.loose for side in body.args):
                case = logic.specialise(fact, low)
                inside = context.easy(case.conclusion.args[0])
                return [mp(case, inside)] if inside else []
        case AlmostSurely(Lam(Exists(Lam(And(InRange(_, low, high), _))))) if high.sort == REAL:
            return list(filter(None, [attempt(deduce, context, _range_inhabited(), fact)]))
    return []


def supposing(context: Context, *formulas: Term) -> Context:
    """The context with these formulas assumed, and their consequences known."""
    inner = context.assuming(*formulas)
    assumed = [logic.assume(formula) for formula in formulas]
    inner = inner.knowing(*(case for fact in assumed for case in _first_case(inner, fact)))
    inner = inner.knowing(*(t for f in assumed for t in attempt(_terms_finite, inner, f) or ()))
    derived = [each for fact in assumed for each in consequences(inner, fact)]
    derived += supports(inner, formulas) if inner.search.has_masses else []
    return inner.knowing(*derived, *(case for f in derived for case in _first_case(inner, f)))
