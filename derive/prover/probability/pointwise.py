"""Bring both sides under one E or one Σ, and compare what is inside."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from derive.kernel import logic
from derive.kernel.axioms.probability import EXPECT_FAITHFUL
from derive.kernel.derivative import derivative
from derive.kernel.evaluate import truth
from derive.kernel.ring import whole_exponent
from derive.kernel.schematic import X, x, y
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.context import Context, attempt, lemma
from derive.prover.facts import atoms, contains, is_arithmetic, is_elementary
from derive.prover.normal import algebra
from derive.prover.normal.form import unfold
from derive.prover.normal.moments import expect_of_sum
from derive.prover.normal.operators import Expectation, Operator, Summation
from derive.prover.normal.separate import Pairs, combination
from derive.prover.probability.ranges import value_range
from derive.prover.real.decide import prove_real
from derive.prover.rules import (
    Stuck,
    back,
    chain,
    discharge_all,
    mp,
    need,
    right_of,
)
from derive.prover.shapes import apparent_sign, negated
from derive.prover.surely import surely
from derive.terms import (
    ONE,
    TRUE,
    ZERO,
    Abs,
    App,
    Eq,
    Expect,
    Iff,
    Indicator,
    Le,
    Log,
    Lt,
    Pow,
    Relation,
    Sum,
    Sym,
    Term,
    almost_surely,
    apply,
    conjunction,
    expect,
    implication,
    integrable,
    replace,
    substitute,
)

SHALLOW_WORK = 80


@lemma
def expect_positive(context: Context) -> Theorem:
    """Integrable X → X > 0 almost surely → E X > 0."""
    given = [integrable(X), almost_surely(X > 0)]
    mean = Expectation(context.assuming(*given, expect(X) <= 0))
    absurd = Expectation(mean.context.knowing(mean.context.apply(EXPECT_FAITHFUL)))
    constants = [absurd.linear((), each) for each in (ZERO, ONE)]
    wrong = absurd.monotone(need(absurd.inner.arith(ONE <= ZERO, *absurd.inner.facts)))
    conclusion = context.arith(expect(X) > 0, logic.discharge(expect(X) <= 0, wrong), *constants)
    return discharge_all(given, need(conclusion))


def as_it_stands(context: Context, goal: Term, deep: bool = False) -> Theorem | None:
    """With each expectation and sum taken for a variable."""
    if theorem := attempt(event_by_event, context, goal):
        return theorem
    if (theorem := context.easy(goal)) or deep or is_elementary(goal):
        return theorem or prove_real(context, goal, deep)
    return briefly(context, goal, SHALLOW_WORK)


def _is_high(term: Term) -> bool:
    return isinstance(term, Pow) and whole_exponent(term) not in (-2, -1, 0, 1, 2)


@lemma
def _even_power(context: Context, power: int) -> Theorem:
    pairs = (((Abs(x), y), (x**power, y**power)), ((y, Abs(x)), (y**power, x**power)))
    claim = conjunction(Iff(a <= b, c <= d) for (a, b), (c, d) in pairs)
    return need(context.arith((y >= 0) >> claim, work=1_000_000))


def _raised(context: Context, one: Indicator, goal: Term) -> Theorem | None:
    """A bound on |u| as one on uᵏ, where the goal has that even power."""
    test = one.condition
    powers = [whole_exponent(p) or 1 for p in goal.walk() if _is_high(p)]
    sizes = [side for side in test.args if isinstance(side, Abs)]
    power = max(powers, default=1)
    if not isinstance(test, Le | Lt) or len(sizes) != 1 or power not in (4, 6, 8):
        return None
    (size,), (level,) = sizes, (side for side in test.args if side not in sizes)
    law = context.apply(_even_power(power), x=size.operand, y=level)
    if contains(size.operand, Abs):
        return None
    sides = [(size.operand if side == size else side) ** power for side in test.args]
    return context.arith(Iff(test, test.rebuild(sides)), law)


def event_by_event(context: Context, goal: Term) -> Theorem | None:
    """High powers defeat the solver, and real analysis does better without the indicators."""
    if not isinstance(goal, Relation):
        return None
    ones = [leaf for leaf in algebra.leaves(goal.right - goal.left) if isinstance(leaf, Indicator)]
    if not 0 < len(ones) < 3 or not all(is_arithmetic(each.condition) for each in ones):
        return None
    if raised := [same for one in ones if (same := attempt(_raised, context, one, goal))]:
        form = logic.rewrite(goal, *raised)
        return back(form, need(event_by_event(context, right_of(form))))
    inside = [part for each in ones for part in each.walk()]
    if not any(_is_high(part) or (isinstance(part, Log) and len(ones) > 1) for part in inside):
        return None
    tests = [one.condition for one in ones]
    if len(ones) == 2 and (same := briefly(context, Iff(*tests), SHALLOW_WORK)):
        form = logic.rewrite(goal, same)
        return back(form, need(as_it_stands(context, right_of(form))))
    theorems = []
    for values in product((ONE, ZERO), repeat=len(ones)):
        chosen = dict(zip(ones, values, strict=True))
        *given, last = [t if v == ONE else negated(t) for t, v in zip(tests, values, strict=True)]
        claim = replace(goal, dict(chosen.items()))
        claim = last >> claim if claim.symbols else negated(last) if truth(claim) is False else TRUE
        if claim != TRUE:
            theorems.append(need(briefly(context, implication(given, claim), SHALLOW_WORK)))
    # What is left is logic, once a letter stands for each high power.
    claim = implication([theorem.conclusion for theorem in theorems], goal)
    powers = [p for p in claim.walk() if _is_high(p) and not p.loose]
    letters = {power: context.fresh("u") for power in dict.fromkeys(powers)}
    rule = need(context.arith(replace(claim, dict(letters.items()))))
    return mp(logic.instantiate(rule, {u: power for power, u in letters.items()}), *theorems)


def briefly(context: Context, goal: Term, work: int, deep: bool = False) -> Theorem | None:
    """Real analysis, within this much work."""
    with suppress(Stuck), context.limited(work):
        return prove_real(context, goal, deep)
    return None


def _as_expectation(context: Context, term: Term) -> Theorem | None:
    """P, Var, Cov and sums of multiples of them, as expectations."""
    if not isinstance(term, Sum):
        return unfold(term)
    total = Summation(context, term.low, term.high, term.function.name)
    body = _unfolded(total.inner, term.function(total.variable))
    mean = Expectation(total.inner)
    pairs, constant = _linear_in(right_of(body), Expect, mean)
    if not pairs:
        return None
    merged = _merged(mean, right_of(body), pairs, constant)
    outer = Expectation(context)
    inside = substitute(combination(pairs, constant), {mean.variable: outer.variable})
    swapped = logic.conjunct(expect_of_sum(outer, total.of(inside)), 1)
    return chain(total.congruent(chain(body, merged)), logic.symmetry(swapped))


def _unfolded(context: Context, term: Term) -> Theorem:
    # A sum that also stands inside another atom must keep its form, to be recognised there.
    inside = {part for atom in atoms(term) for arg in atom.args for part in arg.walk()}
    outer = [atom for atom in atoms(term) if not (isinstance(atom, Sum) and atom in inside)]
    changes = [attempt(_as_expectation, context, atom) for atom in outer]
    return logic.rewrite(term, *filter(None, changes))


def _linear_in(
    gap: Term, kind: type, operator: Operator, fixed: frozenset[Term] = frozenset()
) -> tuple[Pairs, Term]:
    """The gap as a combination of the operator's values, by their bodies, the largest first."""
    pairs: list[tuple[Term, Term]] = []
    leaves = [leaf for leaf in algebra.leaves(gap) if isinstance(leaf, kind) and leaf not in fixed]
    for leaf in sorted(leaves, key=algebra.order, reverse=True):
        body = apply(leaf.args[-1], [operator.variable])
        hidden = any(leaf in atoms(other) for other in algebra.leaves(gap) if other != leaf)
        if operator.of(body) != leaf or hidden or any(leaf in atoms(w) for w, _ in pairs):
            continue
        match algebra.coefficients(gap, leaf):
            case [gap_without, weight]:
                pairs.append((weight, body))
                gap = gap_without
    return tuple(pairs), algebra.simplified(gap / operator.unit)


def _merged(operator: Operator, gap: Term, pairs: Pairs, constant: Term) -> Theorem:
    """gap = the operator on the combination."""
    spread = operator.linear(pairs, constant)
    return chain(algebra.identity(operator.context, gap, right_of(spread)), logic.symmetry(spread))


def as_one_mean(context: Context, term: Term, index: Sym) -> Theorem:
    """term = E[…], where it is linear in the means that depend on the index."""
    moving = [leaf for leaf in algebra.leaves(term) if index in leaf.symbols]
    spelled = logic.rewrite(term, *filter(None, map(unfold, moving)))
    mean = Expectation(context)
    fixed = frozenset(algebra.leaves(term)).difference(moving)
    pairs, constant = _linear_in(right_of(spelled), Expect, mean, fixed)
    if not pairs:
        raise Stuck
    return chain(spelled, _merged(mean, right_of(spelled), pairs, constant))


def on_two_sides(pairs: Pairs, constant: Term) -> tuple[Term, Term]:
    """The combination as one side less the other, as a fact or a lemma would have it."""
    sides: dict[int, list[Term]] = {-1: [], 1: []}
    for weight, body in (*pairs, (constant, ONE)):
        side = apparent_sign(weight)
        size = weight if side > 0 else algebra.simplified(-weight)
        sides[side] += [] if weight == ZERO else [algebra.product([size, body])]
    return algebra.total(sides[-1]), algebra.total(sides[1])


def _compare(
    operator: Operator, goal: Relation, pairs: Pairs, constant: Term, quick: bool = False
) -> Theorem:
    inside = combination(pairs, constant)
    with operator.context.limited(operator.context.search.work * 0.6):
        prove = as_it_stands if quick else Context.prove
        there = need(prove(operator.inner, type(goal)(*on_two_sides(pairs, constant))))
    low, high = there.conclusion.args
    regrouped = algebra.identity(operator.inner, high - low, inside)
    there = need(operator.inner.arith(type(goal)(ZERO, inside), there, regrouped))
    merged = _merged(operator, goal.right - goal.left, pairs, constant)
    zero = operator.linear((), ZERO)
    if isinstance(goal, Eq):
        outside = operator.congruent(there)
    elif isinstance(goal, Le):
        outside = operator.monotone(there)
    elif isinstance(operator, Summation):
        outside = operator.termwise(sums.sum_strictly_monotone(), there)
    else:
        sure = surely(operator.context, operator.variable, there)
        outside = operator.context.apply(expect_positive(), sure, X=operator.close(inside))
    return need(operator.context.arith(goal, merged, zero, outside))


def under_one_expectation(
    context: Context, goal: Term, slopes: bool = True, quick: bool = False
) -> Theorem | None:
    if not isinstance(goal, Relation):
        return None
    unfolding = _unfolded(context, goal)
    goal = right_of(unfolding)
    mean = Expectation(context)
    if not isinstance(goal, Relation):
        raise Stuck
    gap = goal.right - goal.left
    pairs, constant = _linear_in(gap, Expect, mean)
    if not pairs:
        return None
    # A mean that also stands inside another is often meant as a mere number.
    inner = frozenset(part for _, body in pairs for part in body.walk() if isinstance(part, Expect))
    for each in dict.fromkeys([(pairs, constant), _linear_in(gap, Expect, mean, inner)]):
        if each[0] and (theorem := attempt(_compare, mean, goal, *each, quick)):
            return logic.because("monotonicity of expectation", back(unfolding, theorem))
    for reason, slope, source in lines(mean, combination(pairs, constant)) if slopes else ():
        centred = (*pairs, (-slope, source)), constant + slope * mean.of(source)
        if isinstance(goal, Le) and (theorem := attempt(_compare, mean, goal, *centred)):
            return logic.because(reason, back(unfolding, theorem))
    return None


def lines(mean: Expectation, inside: Term) -> Iterator[tuple[str, Term, Term]]:
    """Slopes of lines in a random variable, which change nothing on average."""
    point = mean.context.fresh("x")
    for atom in (each for each in atoms(inside) if isinstance(each, Expect)):
        source = atom.variable(mean.variable)
        # For ψ(E U) against a mean, with U more than a plain variable: the tangent of ψ.
        if not isinstance(source, App) and (
            found := attempt(derivative, replace(inside, {atom: point}), point)
        ):
            slope = algebra.simplified(-substitute(found[0], {point: atom}))
            if mean.variable not in slope.symbols and slope != ZERO:
                yield "Jensen's inequality, by the tangent at the mean", slope, source
    sources = [atom for atom in atoms(inside) if mean.variable in atom.symbols]
    jumps = contains(inside, Indicator)
    if jumps or len(sources) != 1 or not attempt(mean.finite, sources[0]):
        return
    (source,) = sources
    curve = replace(inside, {source: point})
    if found := attempt(derivative, curve, point):
        slope = algebra.simplified(substitute(found[0], {point: mean.of(source)}))
        yield "Jensen's inequality, by the tangent at the mean", slope, source
    low, high = value_range(mean.inner, source, mean.variable)
    if low is not None and high is not None and low != high:
        rise = substitute(curve, {point: high}) - substitute(curve, {point: low})
        yield "the chord over the range", algebra.simplified(rise / (high - low)), source


def under_one_sum(context: Context, goal: Term) -> Theorem | None:
    if not isinstance(goal, Relation):
        return None
    gap = goal.right - goal.left
    found = [leaf for leaf in algebra.leaves(gap) if isinstance(leaf, Sum)]
    for low, high in dict.fromkeys(each.args[:2] for each in found):
        total = Summation(context, low, high, found[0].function.name)
        pairs, constant = _linear_in(gap, Sum, total)
        if isinstance(goal, Eq) and any(isinstance(a, Sum) for a in algebra.leaves(constant)):
            continue  # no term is an equal share of a sum over another range
        if pairs and (theorem := attempt(_compare, total, goal, pairs, constant)):
            return logic.because("term by term", theorem)
    return None
