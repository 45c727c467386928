"""The Cauchy–Schwarz inequality for means, and Jensen's inequality for weighted sums."""

from collections.abc import Iterator
from itertools import combinations, product

from derive.kernel import logic
from derive.kernel.derivative import derivative
from derive.kernel.schematic import X, Y, Z, a, b, t, x
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import by_replacing, follows, holds, perhaps
from derive.prover.context import Context, attempt, lemma
from derive.prover.elementary import basic_facts
from derive.prover.facts import atoms, relevant
from derive.prover.normal import algebra
from derive.prover.normal.form import unfold
from derive.prover.normal.operators import Expectation, Summation
from derive.prover.normal.separate import combination
from derive.prover.probability.pointwise import briefly
from derive.prover.probability.settle import signs_in
from derive.prover.real.decide import plausible
from derive.prover.rules import Stuck, chain, discharge_all, instance, need, rewritten, right_of
from derive.prover.surely import surely
from derive.terms import (
    OMEGA,
    ONE,
    ZERO,
    Abs,
    App,
    Covariance,
    Eq,
    Expect,
    Le,
    Prob,
    Sum,
    Term,
    Variance,
    almost_surely,
    apply,
    expect,
    implication,
    integrable,
    lam,
    replace,
    sqrt,
    substitute,
)

POINT_WORK = 150
_MEANS = (Expect, Prob, Variance, Covariance)


@lemma
def _cauchy_schwarz(context: Context) -> Theorem:
    """If X, Y ≥ 0 and Z² ≤ XY, then (E Z)² ≤ E X·E Y, as t²X − 2tZ + Y ≥ 0 for each t."""
    sure = almost_surely((X >= 0) & (Y >= 0) & (Z**2 <= X * Y))
    given = [integrable(X), integrable(Y), integrable(Z), sure]
    mean = Expectation(context.assuming(*given))
    x, y, z = (lam(OMEGA, each)(mean.variable) for each in (X, Y, Z))
    pairs = ((t**2, x), (-2 * t, z), (ONE, y))
    spread, zero = mean.linear(pairs, ZERO), mean.linear((), ZERO)

    def average(body: Term) -> Theorem:
        there = context.arith(body >= 0, *mean.inner.facts, work=2_000_000)
        return rewritten(mean.monotone(need(there)), zero)

    parabola = rewritten(average(combination(pairs, ZERO)), spread)
    a, b, c = expect(X), expect(Y), expect(Z)
    facts = [average(x), average(y), *(instance(parabola, t=v) for v in (c / a, (b + 1) / (2 * c)))]
    claim = (a >= 0) & (b >= 0) & (c**2 <= a * b)
    return discharge_all(given, need(context.arith(claim, *facts, work=2_000_000)))


@lemma
def _below_roots(context: Context) -> Theorem:
    guards, bound = [a >= 0, b >= 0, x**2 <= a * b], sqrt(a) * sqrt(b)
    claim = implication(guards, Abs(x) <= bound)
    return need(context.arith(claim, *basic_facts(bound), work=2_000_000))


def _is_curved(goal: Le, atom: Term) -> bool:
    """Whether the atom stands under a root or a power, or is multiplied by another mean."""
    line = algebra.coefficients(goal.right - goal.left, atom)
    if line is None or len(line) != 2 or atom in atoms(line[0] + line[1]):
        return True
    return any(isinstance(each, _MEANS) for each in atoms(line[1]))


def by_cauchy_schwarz(context: Context, goal: Term) -> Theorem | None:
    """A mean against the root of a product of two others, or of one."""
    if context.outcomes or not isinstance(goal, Le):
        return None
    found = [atom for atom in atoms(goal) if isinstance(atom, _MEANS)]
    large = [atom for atom in found if atom in atoms(goal.right) and _is_curved(goal, atom)]
    small = [atom for atom in found if atom in atoms(goal.left) and atom not in large]
    if not large:
        large = [atom for atom in found if atom in atoms(goal.right)]
        small = [atom for atom in small if _is_curved(goal, atom)]
    if not large and small:
        return _by_stated_square(context, goal, small[0])
    if not 0 < len(large) < 4:
        return None
    if len(large) == 3 and not small:  # as in a variance under a tilted law, which is at least 0
        small = large
    pairs = [*combinations(large, 2), *((atom, ONE) for atom in large if len(large) == 1)]
    for sides, middle in product(pairs, small[:3]):
        if middle not in sides and (law := attempt(_instance, context, middle, *sides)):
            known = context.knowing(law)
            if ONE not in sides:
                known = known.knowing(known.apply(_below_roots(), x=middle, a=sides[0], b=sides[1]))
            theorem = known.easy(goal) or briefly(known, goal, POINT_WORK)
            if theorem is None and len(small) > 1 and small != large:
                root = briefly(known, middle <= sqrt(algebra.product(sides)), POINT_WORK)
                theorem = by_replacing(context, goal, middle, need(root))
            return theorem and logic.because("the Cauchy–Schwarz inequality", theorem)
    return None


def _by_stated_square(context: Context, goal: Term, atom: Term) -> Theorem | None:
    """(E U)² ≤ E U², where only a fact speaks of the latter."""
    if not isinstance(atom, Expect) or atom**2 not in goal.walk():
        return None
    mean = Expectation(context)
    square = algebra.simplified(atom.variable(mean.variable) ** 2)
    if not relevant(context, mean.of(square), rounds=1):
        return None
    return context.knowing(_instance(context, atom, mean.of(square), ONE)).easy(goal)


def _instance(context: Context, *terms: Term) -> Theorem:
    """first ≥ 0, second ≥ 0 and middle² ≤ first·second."""
    mean = Expectation(context)
    one = logic.symmetry(mean.linear((), ONE))
    same = [one if t == ONE else unfold(t) or logic.reflexivity(t) for t in terms]
    z, x, y = (apply(right_of(each).args[0], [mean.variable]) for each in same)
    claims = (x >= 0, y >= 0, z**2 <= x * y)
    if not all(plausible(mean.inner, claim) for claim in claims[::-1]):
        raise Stuck
    first, second, third = (need(holds(mean.inner, claim)) for claim in claims)
    sure = surely(context, mean.variable, logic.conjoin(logic.conjoin(first, second), third))
    law = context.apply(_cauchy_schwarz(), sure, X=mean.close(x), Y=mean.close(y), Z=mean.close(z))
    middle, left, right = terms
    claim = (left >= 0) & (right >= 0) & (middle**2 <= algebra.product([left, right]))
    return follows(context, claim, law, *same)


def _weights(total: Summation) -> Iterator[tuple[Term, Theorem]]:
    """Terms whose sum over the range is 1."""
    context = total.context
    for fact in context.facts:
        match fact.conclusion:
            case Eq(Sum(_, _, weight) as whole, one) if one == ONE:
                if whole.args[:2] == (total.low, total.high):
                    yield weight(total.variable), fact
    share = 1 / algebra.simplified(total.unit)
    spread = total.linear((), share)
    yield share, chain(spread, algebra.identity(context, right_of(spread), ONE))


def by_weighted_tangent(context: Context, goal: Term, slope: Term | None = None) -> Theorem | None:
    """ψ(Σ wᵢxᵢ) against Σ wᵢψ(xᵢ), by the tangent of ψ at the weighted mean, or a given line."""
    if not isinstance(goal, Le):
        return None
    gap = goal.right - goal.left
    inside = [a for call in atoms(gap) if isinstance(call, App) for a in atoms(call.args[0])]
    found = [atom for atom in (*atoms(gap), *inside) if isinstance(atom, Sum)]
    curved = [atom for atom in found if atom in inside or _is_curved(goal, atom)]
    if len(found) != 2 or len(curved) != 1 or found[0].args[:2] != found[1].args[:2]:
        return None
    (inner,), (outer,) = curved, [atom for atom in found if atom not in curved]
    line = algebra.coefficients(gap, outer)
    if line is None or len(line) != 2:
        return None
    rest, scale = line
    if slope is None:
        point = context.fresh("x")
        slope = derivative(replace(rest, {inner: point}), point)[0]
        slope = algebra.simplified(substitute(slope, {point: inner}))
    total = Summation(context.knowing(*signs_in(context, inner)), inner.low, inner.high)
    terms = [each.function(total.variable) for each in (outer, inner)]
    for weight, whole in _weights(total):
        pairs = ((scale, terms[0]), (slope, terms[1]), (rest - slope * inner, weight))
        if each := perhaps(total.inner, combination(pairs, ZERO) >= 0):
            spread = total.linear(pairs, ZERO)
            spread = chain(spread, logic.rewrite(right_of(spread), whole))
            same = chain(spread, algebra.identity(context, right_of(spread), gap))
            theorem = follows(context, goal, total.monotone(each), total.linear((), ZERO), same)
            return logic.because("Jensen's inequality, by the tangent at the mean", theorem)
    return None
