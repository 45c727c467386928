"""Convergence in distribution: from facts, the central limit theorem and Slutsky's theorem."""

from collections.abc import Iterator

from derive.kernel import logic
from derive.kernel.axioms.probability import CONVERGES_IN_DISTRIBUTION
from derive.kernel.schematic import x
from derive.kernel.theorem import Theorem
from derive.prover.calculus import laws
from derive.prover.calculus.deduction import deduce, holds, strict_sign
from derive.prover.calculus.eventually import Scope
from derive.prover.calculus.limits import Limits, limit_of
from derive.prover.citing import same_arguments
from derive.prover.context import Context, attempt, remembered
from derive.prover.convergence.library import by_limit_law, cited, first_moment, sample_sums
from derive.prover.facts import about
from derive.prover.normal import algebra
from derive.prover.normal.form import unfold
from derive.prover.normal.operators import Expectation
from derive.prover.probability.pointwise import under_one_expectation
from derive.prover.rules import Stuck, back, chain, instance, mp, need
from derive.prover.surely import at_outcome
from derive.terms import (
    ALONG_INTEGERS,
    HALF,
    ONE,
    TWO,
    ZERO,
    Abs,
    And,
    ConvergesAlmostSurely,
    ConvergesInDistribution,
    ConvergesInMean,
    ConvergesInProbability,
    Expect,
    Indicator,
    Lam,
    Le,
    Lt,
    NormalCdf,
    Or,
    Pow,
    Prob,
    Sym,
    Term,
    Variance,
    apply,
    eq,
    lam,
    prob,
    replace,
    sqrt,
)

STRONGER = (ConvergesInProbability, ConvergesAlmostSurely, ConvergesInMean)


def _meaning(statement: Term) -> Theorem:
    return instance(CONVERGES_IN_DISTRIBUTION, Xs=statement.args[0], f=statement.args[1])


def _at_point(context: Context, weak: Theorem, point: Term) -> Theorem:
    """P(Xₙ ≤ point) → F(point)."""
    rule = logic.specialise(mp(_meaning(weak.conclusion), weak), point)
    return mp(rule, need(context.prove(rule.conclusion.args[0])))


def _rewritten(context: Context, weak: Theorem, sequence: Lam) -> Theorem:
    """The same limit for a sequence that is eventually equal."""
    other, cdf = weak.conclusion.args
    if other == sequence:
        return weak
    point, scope = context.fresh("x"), Scope(context, ALONG_INTEGERS)
    mean = Expectation(scope.inner)
    mine, theirs = (apply(each, [scope.x, mean.variable]) for each in (sequence, other))
    same = need(holds(mean.inner, eq(mine, theirs)))
    events = logic.congruence(Indicator(mine <= point), logic.congruence(mine <= point, same))
    ends = [need(unfold(prob(each <= point, mean.variable))) for each in (mine, theirs)]
    equal = chain(ends[0], mean.congruent(events), logic.symmetry(ends[1]))
    rule = logic.specialise(mp(_meaning(weak.conclusion), weak), point)
    unbroken = rule.conclusion.args[0]
    limit = deduce(
        context, laws.congruent(), scope.eventually(equal), mp(rule, logic.assume(unbroken))
    )
    each = logic.generalise(point, logic.discharge(unbroken, limit))
    return back(_meaning(weak.conclusion.rebuild([sequence, cdf])), each)


def _known(context: Context, sequence: Lam) -> Iterator[Theorem]:
    """Limits in distribution of sequences that this one may be an affine function of."""
    yield from about(context, ConvergesInDistribution, sequence)
    count, (outcome, _) = context.fresh("n"), at_outcome(context)
    for total in sample_sums(sequence(count, outcome), count, outcome):
        centre, variance = (
            first_moment(context, each, total, outcome) for each in (Expect, Variance)
        )
        squared = isinstance(variance, Pow) and variance.right == TWO
        spread = (
            variance.args[0] if squared and context.easy(variance.args[0] > 0) else sqrt(variance)
        )
        standard = lam(count, lam(outcome, (total - count * centre) / (spread * sqrt(count))))
        if theorem := attempt(
            by_limit_law, context, ConvergesInDistribution(standard, lam(x, NormalCdf(x)))
        ):
            yield theorem


def _constant_limit(context: Context, body: Term, count: Sym, outcome: Sym) -> Theorem:
    """That the sequence converges in probability to a number, which is guessed first."""
    ends: dict[Term, Term] = {}
    for fact in about(context, STRONGER, body):
        own, end = (
            apply(fact.conclusion.args[0], [count, outcome]),
            apply(fact.conclusion.args[1], [outcome]),
        )
        ends[own] = end
    for total in sample_sums(replace(body, ends), count, outcome):
        ends[total] = count * first_moment(context, Expect, total, outcome)
    guess = replace(body, ends)
    if outcome in guess.symbols:
        raise Stuck
    value = laws.value_of(need(limit_of(context, ALONG_INTEGERS, lam(count, guess))))
    return need(
        context.prove(ConvergesInProbability(lam(count, lam(outcome, body)), lam(outcome, value)))
    )


@remembered
def weak_limit(context: Context, sequence: Lam) -> Theorem:
    """That the sequence converges in distribution, to whatever it does."""
    for weak in _known(context, sequence):
        if theorem := attempt(_affine_image, context, weak, sequence):
            return theorem
    raise Stuck


def _affine_image(context: Context, weak: Theorem, sequence: Lam) -> Theorem:
    count, (outcome, _) = context.fresh("n"), at_outcome(context)
    body, core = sequence(count, outcome), apply(weak.conclusion.args[0], [count, outcome])
    if body == core:
        return weak
    leaf = next((each for each in algebra.leaves(core) if outcome in each.symbols), ONE)
    match algebra.coefficients(body, leaf), algebra.coefficients(core, leaf):
        case [rest, weight], [core_rest, core_weight]:
            scale = algebra.simplified(weight / core_weight)
            shift = algebra.simplified(rest - scale * core_rest)
        case _:
            raise Stuck
    if outcome not in scale.symbols | shift.symbols and (
        same := attempt(_rewritten, context, weak, sequence)
    ):
        return same
    ends = [_constant_limit(context, each, count, outcome) for each in (scale, shift)]
    cdf = weak.conclusion.args[1].args[0]
    if isinstance(cdf, Prob):
        return _rewritten(context, cited(context, "slutsky", weak, *ends), sequence)
    return _rewritten(
        context, cited(context, "slutsky-normal", _spelled_normal(context, weak), *ends), sequence
    )


def _spelled_normal(context: Context, weak: Theorem) -> Theorem:
    """With the standard normal limit written as N(0, 1) with its parameters."""
    if weak.conclusion.args[1] != lam(x, NormalCdf(x)):
        return weak
    spelled = lam(x, NormalCdf((x - 0) / sqrt(1)))
    return mp(
        logic.congruence(
            weak.conclusion, same_arguments(context, weak.conclusion.args[1], spelled)
        ),
        weak,
    )


def by_distribution_function(limits: Limits, atom: Prob) -> Theorem | None:
    """The limit of the probability that a sequence lies in an interval."""
    scope, context = limits.scope, limits.scope.context
    if scope.approach != ALONG_INTEGERS:
        return None
    outcome, _ = at_outcome(context)
    event = atom.event(outcome)
    for weak in about(context, ConvergesInDistribution, atom):
        member = apply(weak.conclusion.args[0], [scope.x, outcome])
        if (
            isinstance(event, Le)
            and event.left == member
            and event.right.symbols.isdisjoint((scope.x, outcome))
        ):
            return _at_point(context, weak, event.right)
    if not about(context, ConvergesInDistribution, atom) and not _is_central(scope, event, outcome):
        return None
    return _of_interval(limits, atom, event, outcome)


def _is_central(scope: Scope, event: Term, outcome: Sym) -> bool:
    """Whether the event looks at a sample's sum on the scale of √n."""
    roots = (part for part in event.walk() if isinstance(part, Pow) and part.right == HALF)
    scaled = any(scope.x in root.symbols for root in roots)
    return scaled and bool(list(sample_sums(event, scope.x, outcome)))


def _standard(scope: Scope, gap: Term, outcome: Sym) -> Term:
    """A positive multiple of the gap, in which a sample's sum is divided by √n."""
    for total in sample_sums(gap, scope.x, outcome):
        match algebra.coefficients(gap, total):
            case [_, weight] if sign := strict_sign(scope.inner, weight):
                return gap / (sign * weight * sqrt(scope.x))
    return gap


def _of_interval(limits: Limits, atom: Prob, event: Term, outcome: Sym) -> Theorem | None:
    scope = limits.scope

    def chance(each: Term) -> Term:
        return prob(each, outcome)

    match event:
        case Le(Abs(inner), high) | Lt(Abs(inner), high):
            value = chance(event.rebuild([inner, high])) + chance(event.rebuild([-high, inner])) - 1
        case Le(low, Abs(inner)) | Lt(low, Abs(inner)):
            value = chance(event.rebuild([low, inner])) + chance(event.rebuild([inner, -low]))
        case And(left, right):
            value = chance(left) + chance(right) - 1
        case Or(left, right):
            value = chance(left) + chance(right)
        case Lt(left, right):
            value = 1 - chance(right <= left)
        case Le(left, right):
            fixed = right.symbols.isdisjoint((scope.x, outcome))
            body, point = (
                (left, right) if fixed else (_standard(scope, left - right, outcome), ZERO)
            )
            limit = _at_point(
                scope.context, weak_limit(scope.context, lam(scope.x, lam(outcome, body))), point
            )
            if laws.body_of(limit, scope.x) == atom:
                return limit
            limits.known[value := laws.body_of(limit, scope.x)] = limit
        case _:
            return None
    same = need(under_one_expectation(scope.inner, eq(atom, value), slopes=False))
    return limits.carried(same, limits.finite(value))
