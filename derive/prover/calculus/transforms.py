"""Differentiating a moment generating function under its expectation."""

from derive.kernel import logic
from derive.kernel.axioms import analysis, functions, passage
from derive.kernel.axioms.probability import DOMINATED, EXPECT_ADD, EXPECT_SCALE
from derive.kernel.derivative import differentiate
from derive.kernel.ring import ring
from derive.kernel.schematic import P, X, Y, a, b, c, p, t, x, y
from derive.kernel.theorem import Theorem
from derive.prover.calculus import laws
from derive.prover.calculus.deduction import deduce, follows
from derive.prover.calculus.eventually import Scope, definition, past
from derive.prover.calculus.limits import limits_along
from derive.prover.context import Context, lemma
from derive.prover.elementary import exp_of_sum, exp_of_zero, exp_positive
from derive.prover.normal import algebra
from derive.prover.normal.operators import Expectation, finite
from derive.prover.normal.separate import combination
from derive.prover.rules import (
    back,
    chain,
    discharge_all,
    eliminate,
    instance,
    mp,
    need,
    parts,
    restated,
    rewritten,
    right_of,
    witness,
)
from derive.terms import (
    OMEGA,
    ZERO,
    Above,
    Abs,
    Below,
    Eventually,
    Exp,
    Expect,
    Integrable,
    Lam,
    Min,
    Near,
    Term,
    apply,
    expect,
    implication,
    integrable,
    lam,
    ne,
)


@lemma
def _secant(context: Context) -> Theorem:
    """|t| ≤ 1 → |e^(tx) − 1| ≤ |t|·(eˣ + e⁻ˣ), by the tangents of exp at 0 and at tx."""
    facts = [exp_of_zero(), instance(functions.EXP_TANGENT, x=t * x)]
    scale = instance(exp_positive(), x=t * x)
    for point in (x, -x, ZERO):
        gap = point - t * x
        known = instance(functions.EXP_TANGENT, x=gap), exp_of_sum(point, t * x, gap), scale
        facts.append(follows(context, Exp(t * x) * (1 + gap) <= Exp(point), *known))
    facts += [
        instance(rule, x=u) for rule in (exp_positive(), functions.EXP_TANGENT) for u in (x, -x)
    ]
    halves = []
    for side, u, v in ((t, x, -x), (-t, -x, x)):
        guard = (side >= 0) & (side <= 1)
        for bound in (Exp(t * x) - 1 <= side * Exp(u), 1 - Exp(t * x) <= side * Exp(v)):
            halves.append(need(context.arith(guard >> bound, *facts, work=2_000_000)))
    claim = (Abs(t) <= 1) >> (Abs(Exp(t * x) - 1) <= Abs(t) * (Exp(x) + Exp(-x)))
    return need(context.arith(claim, *halves, *facts[-4:-2], work=2_000_000))


@lemma
def either_side(context: Context) -> Theorem:
    """What holds near a holds at a − t and at a + t, for some t > 0."""
    given = Eventually(Near(a), P)
    sides = parts(mp(definition(Near(a), P), logic.assume(given)))
    ends = [
        mp(definition(way(a), P), side) for way, side in zip((Above, Below), sides, strict=True)
    ]
    names = [context.fresh("end") for _ in ends]
    step = Min(names[0] - a, a - names[1]) / 2
    facts = []
    for end, name, point in zip(ends, names, (a + step, a - step), strict=True):
        order, inside = parts(logic.assume(apply(end.conclusion.args[0], [name])))
        facts += [order, logic.specialise(inside, point)]
    claim = lam(t, (t > 0) & p(a + t) & p(a - t))
    theorem = witness(claim, step, follows(context, claim(step), *facts))
    for end, name in zip(ends, names, strict=True):
        theorem = eliminate(end, name, theorem)
    return logic.discharge(given, theorem)


@lemma
def _scaled(context: Context) -> Theorem:
    guards = [a > 0, ne(t, 0), b > 0, c > 0, Abs(x - 1) <= Abs(t / a) * (b + c)]
    claim = Abs((y * x - y) / t) <= (1 / a) * (Abs(y * b) + Abs(y * c))
    return need(context.arith(implication(guards, claim), work=5_000_000))


def _tilted(point: Term) -> Term:
    return Y * Exp(point * X)


def _quotient_bound(context: Context, point: Term, step: Term) -> Theorem:
    """The difference quotient is at most the sizes at a ± step, over the step."""
    ratio, reach = (point - a) / step, step * X
    secant = context.apply(_secant(), t=ratio, x=reach)
    values: dict[str, Term] = {"x": Exp(ratio * reach), "b": Exp(reach), "c": Exp(-reach)}
    values |= {"y": _tilted(a), "t": point - a, "a": step}
    signs = (instance(exp_positive(), x=each) for each in (reach, -reach))
    bound = context.apply(_scaled(), secant, *signs, **values)
    for place, move in ((point, ratio * reach), (a + step, reach), (a - step, -reach)):
        exponent = algebra.identity(context, place * X, a * X + move)
        product = instance(functions.EXP_ADD, x=a * X, y=move)
        product = chain(logic.congruence(Exp(place * X), exponent), product)
        split = logic.congruence(_tilted(place), product)
        whole = chain(split, algebra.identity(context, right_of(split), _tilted(a) * Exp(move)))
        bound = rewritten(bound, logic.symmetry(whole))
    return bound


def _sizes_finite(context: Context, step: Term) -> Theorem:
    ends = [_tilted(a + step), _tilted(a - step)]
    values = [(lam(OMEGA, Abs(end)), lam(OMEGA, end)) for end in ends]
    inner = context.knowing(*(context.apply(DOMINATED, X=size, Y=end) for size, end in values))
    total = inner.apply(EXPECT_ADD, X=values[0][0], Y=values[1][0])
    scaled = inner.knowing(total).apply(
        EXPECT_SCALE, c=1 / step, X=total.conclusion.args[0].args[0]
    )
    return logic.conjunct(scaled, 0)


@lemma
def _derivative(context: Context) -> Theorem:
    """If Y·e^(xX) is integrable at a and near it, its mean has the derivative E[Y·X·e^(aX)]."""
    given = [integrable(_tilted(a)), Eventually(Near(a), lam(x, integrable(_tilted(x))))]
    around, step = deduce(context, either_side(), logic.assume(given[1])), context.fresh("h")
    context = context.assuming(given[0], apply(around.conclusion.args[0], [step]))
    scope = Scope(context, Near(a))
    scope.learn(logic.assume(given[1]))
    scope.learn(past(context, Near(a), lam(x, Abs(x - a) <= step), step))
    point, mean = scope.x, Expectation(scope.inner)

    bounded = logic.generalise(OMEGA, _quotient_bound(scope.inner, point, step))
    slope = differentiate(lam(x, _tilted(x)), a)
    value = slope.conclusion.args[2]
    meaning = instance(analysis.HAS_DERIVATIVE, f=lam(x, _tilted(x)), c=value)
    pointwise = logic.generalise(OMEGA, mp(meaning, slope))
    known = _sizes_finite(context, step), scope.eventually(bounded), pointwise
    limit = deduce(context, passage.DOMINATED_LIMIT, *known)

    there, here = (lam(OMEGA, _tilted(each))(mean.variable) for each in (point, a))
    pairs = ((1 / (point - a), there), (-1 / (point - a), here))
    spread = mean.linear(pairs, ZERO)
    inside = algebra.identity(mean.inner, (there - here) / (point - a), combination(pairs, ZERO))
    quotient = (mean.of(there) - mean.of(here)) / (point - a)
    outside = algebra.identity(scope.inner, right_of(spread), quotient)
    same = scope.eventually(logic.symmetry(chain(mean.congruent(inside), spread, outside)))
    tends = deduce(context, laws.congruent(), same, logic.conjunct(limit, 1))
    meaning = instance(analysis.HAS_DERIVATIVE, f=lam(x, expect(_tilted(x))), c=expect(value))
    both = logic.conjoin(back(meaning, tends), logic.conjunct(limit, 0))
    return discharge_all(given, eliminate(around, step, both))


def of_transform(context: Context, function: Lam, point: Term) -> Theorem | None:
    """`HasDerivative` for t ↦ E[Y·e^(tX)]."""
    if not isinstance(function.body, Expect):
        return None
    scope, outcome = limits_along(context, Near(point)).scope, context.fresh("w", OMEGA.sort)
    body = apply(function(scope.x).args[0], [outcome])
    tilts = [leaf for leaf in algebra.leaves(body) if scope.x in leaf.symbols]
    if len(tilts) != 1 or not isinstance(tilts[0], Exp):
        return None
    weight, variable = map(algebra.simplified, (body / tilts[0], tilts[0].operand / scope.x))
    if scope.x in weight.symbols | variable.symbols:
        return None
    exponent = logic.congruence(tilts[0], ring(tilts[0].operand, scope.x * variable))
    change = logic.rewrite(body, exponent)
    change = chain(change, ring(right_of(change), weight * right_of(exponent)))
    same, tilted = logic.abstract(outcome, change), lam(outcome, body)
    each = logic.congruence(Integrable(tilted), same)
    near = scope.eventually(mp(each, finite(scope.inner, tilted)))
    each = logic.instantiate(each, {scope.x: point})
    here = mp(each, need(context.prove(each.conclusion.args[0])))
    values = {"X": lam(outcome, variable), "Y": lam(outcome, weight), "a": point}
    both = deduce(context, _derivative(), here, near, **values)
    means = logic.abstract(scope.x, logic.congruence(function(scope.x), same))
    found = restated(logic.conjunct(both, 0), logic.symmetry(means))
    context.remember(logic.conjunct(both, 1))
    return logic.because("dominated convergence", found)
