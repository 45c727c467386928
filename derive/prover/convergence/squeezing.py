"""Showing that a probability or an expectation settles, by a bound that tends to 0."""

from collections.abc import Iterator
from itertools import islice

from derive.kernel import logic
from derive.kernel.axioms import analysis
from derive.kernel.schematic import G, approach, c, epsilon, f, g, h, x
from derive.kernel.theorem import Theorem
from derive.prover.calculus import laws
from derive.prover.calculus.deduction import deduce, follows, holds, last_changed
from derive.prover.calculus.eventually import Scope
from derive.prover.calculus.laws import body_of, value_of
from derive.prover.calculus.limits import Limits, limits_along
from derive.prover.calculus.values import tidy
from derive.prover.context import Context, attempt, lemma
from derive.prover.convergence.library import cited
from derive.prover.convergence.settling import conditions
from derive.prover.facts import (
    about,
    atoms,
    is_elementary,
)
from derive.prover.isolate import isolate
from derive.prover.matching import match
from derive.prover.normal import algebra
from derive.prover.probability.estimates import LOWER, UPPER, bound_in, estimates
from derive.prover.probability.indicators import event_in
from derive.prover.probability.pointwise import under_one_expectation
from derive.prover.probability.settle import settle, signs_in
from derive.prover.probability.signs import signs
from derive.prover.rules import (
    Stuck,
    back,
    discharge_all,
    need,
    parts,
    right_of,
)
from derive.prover.schemas import from_facts, function_symbols
from derive.prover.surely import at_outcome
from derive.terms import (
    ONE,
    REAL,
    TWO,
    ZERO,
    Above,
    Abs,
    Eventually,
    Expect,
    Le,
    Lt,
    Min,
    Pow,
    Prob,
    Relation,
    Sub,
    Sym,
    Tends,
    Term,
    apply,
    eq,
    expect,
    forall,
    lam,
    replace,
    sqrt,
    substitute,
)

ESTIMATE_WORK = 200
MOST_ESTIMATES = 5
SLACK = 16  # a threshold is shared among the errors that may add up to it


def squeezed(limits: Limits, atom: Term, value: Term, size: Term, *facts: Theorem) -> Theorem:
    """atom → value, where the facts give |atom − value| ≤ size, which tends to 0."""
    scope, context = limits.scope, limits.scope.context
    for fact in signs_in(scope.inner, size):
        scope.know(fact)
    null = limits.finite(size)
    vanishes = eq(value_of(null), ZERO)
    decide = holds if is_elementary(vanishes) else settle
    null = last_changed(null, need(decide(context, vanishes)))
    close = follows(context, Abs(atom - value) <= size, *facts, *signs(scope.inner, atom))
    return deduce(context, laws.squeezed(), scope.eventually(close), null)


def _either_way(limits: Limits, atom: Term, size: Term) -> Theorem:
    """The event, or else its complement, is so small that `size` bounds its probability."""
    for value, small in ((ZERO, atom), (ONE, 1 - atom)):
        if bound := attempt(under_one_expectation, limits.scope.inner, small <= size, slopes=False):
            return squeezed(limits, atom, value, size, bound)
    raise Stuck


def by_small_events(limits: Limits, atom: Prob) -> Theorem | None:
    """From facts that P(|Xₙ − X| > δ) → 0 for every δ > 0, at a δ that is small enough."""
    scope, context = limits.scope, limits.scope.context
    outcome, _ = at_outcome(context)
    schemas = [
        schema
        for schema in from_facts(context, function_symbols(atom))
        if isinstance(schema.conclusion, Tends) and len(schema.unknowns) <= 1
        if schema.conclusion.args[::2] == (scope.approach, ZERO)
        if isinstance(schema.conclusion.function.body, Prob)
    ][:3]
    events = [event_in(apply(each.conclusion.args[1], [scope.x]), outcome) for each in schemas]
    if not events:
        return None
    for radius in _radii(limits, atom.event(outcome), events, outcome):
        nulls = [
            context.apply(logic.instantiate(each.theorem, dict.fromkeys(each.unknowns, radius)))
            for each in schemas
        ]
        limits.known.update((body_of(null, scope.x), null) for null in nulls)
        total = algebra.total(body_of(null, scope.x) for null in nulls)
        if theorem := attempt(_either_way, limits, atom, total):
            return theorem
    return None


def _ends(errors: list[Term], x: Sym, outcome: Sym) -> dict[Term, Term]:
    """The values of the moving variables at which the errors vanish."""
    ends = {}
    for error in (each for each in errors if not each.loose):
        moving = [atom for atom in atoms(error) if {x, outcome} <= atom.symbols]
        if moving and (end := isolate(moving[0], error, ZERO)) is not None:
            ends[moving[0]] = end
    return ends


def _radii(limits: Limits, event: Term, small: list[Term], outcome: Sym) -> list[Term]:
    """How far the event is from happening once each error is 0, cut down."""
    x, context = limits.scope.x, limits.scope.context
    errors = [part.operand for each in small for part in each.walk() if isinstance(part, Abs)]
    ends = _ends(errors, x, outcome)
    gaps = [c.right - c.left for c in conditions(event) if isinstance(c, Relation)]
    # A variable that has two limits is put at each in turn.
    endings = [ends, *(ends | _ends([error], x, outcome) for error in errors)]
    gaps = [Abs(replace(gap, each)) for gap in gaps for each in endings]
    gaps = [right_of(tidy(context, gap)) for gap in dict.fromkeys(gaps)]
    gaps = [gap for gap in gaps if gap != ZERO and gap.symbols.isdisjoint((x, outcome))]
    if not gaps:
        return [ONE]
    least = gaps[0] if len(set(gaps)) == 1 else Min(gaps[0], gaps[-1])
    scales = sorted((s for s in event.symbols - least.symbols - {x} if s.sort == REAL), key=hash)
    return [least / SLACK, Min(least, ONE) / (SLACK * algebra.total([ONE, *map(Abs, scales)]))]


def _deviation(event: Term, outcome: Sym) -> tuple[Term, Term]:
    """U and t, for an event that compares |U| with a threshold t."""
    match event:
        case Le(Abs(error), level) | Lt(Abs(error), level) if outcome not in level.symbols:
            return error, level
        case Le(level, Abs(error)) | Lt(level, Abs(error)) if outcome not in level.symbols:
            return error, level
    raise Stuck


def _by_stated_moment(context: Context, atom: Prob) -> Theorem | None:
    """Markov's inequality for a power whose mean a fact bounds."""
    outcome, _ = at_outcome(context)
    _, level = _deviation(atom.event(outcome), outcome)
    for fact in about(context, Le, atom):
        moment, bound = fact.conclusion.args
        if isinstance(moment, Expect) and isinstance(power := moment.variable(outcome), Pow):
            scale = level**power.right
            markov = need(under_one_expectation(context, atom <= moment / scale, slopes=False))
            return follows(
                context, atom <= bound / scale, markov, fact, need(holds(context, scale > 0))
            )
    return None


def by_moments(limits: Limits, atom: Prob) -> Theorem | None:
    """Chebyshev's or Markov's inequality, for an event that compares |U| with a threshold."""
    outcome, _ = at_outcome(limits.scope.context)
    error, level = _deviation(atom.event(outcome), outcome)
    stated = about(limits.scope.context, Tends, atom)
    bodies = [body_of(fact, limits.scope.x) for fact in stated]
    orders = [each.variable.body for each in bodies if isinstance(each, Expect)]
    powers = [each.right for each in orders if isinstance(each, Pow) and not each.right.loose]
    sizes = [(Abs(error) ** power, level**power) for power in powers if power != TWO]
    sizes += [(error**2, level**2), (Abs(error), level)]
    for size, scale in sizes:
        moment = expect(size, outcome)
        null = attempt(limits.finite, moment / scale)
        if (
            null
            and value_of(null) == ZERO
            and (found := attempt(_either_way, limits, atom, moment / scale))
        ):
            return logic.because("Markov's inequality", found)
    return None


def by_stated_bound(limits: Limits, atom: Term) -> Theorem | None:
    """From a fact whose smaller side is this very probability."""
    for schema in from_facts(limits.scope.context, function_symbols(atom)):
        if isinstance(schema.conclusion, Le) and schema.unknowns:
            values = match(schema.conclusion.left, atom, schema.unknowns)
            if values and len(values) == len(schema.unknowns):
                bound = limits.scope.inner.apply(logic.instantiate(schema.theorem, values))
                return squeezed(limits, atom, ZERO, bound.conclusion.args[1], bound)
    return None


def by_estimates(limits: Limits, atom: Term) -> Theorem | None:
    """By a bound that a fact or the library gives."""
    inner = limits.scope.inner
    if not isinstance(atom, Prob) and not (isinstance(atom, Expect) and signs(inner, atom)):
        return None
    for direction, value in ((UPPER, ZERO), (LOWER, ONE))[: 1 + isinstance(atom, Prob)]:
        for theorem, bound in bounds_on(inner, atom, direction):
            size = bound if direction == UPPER else 1 - bound
            if found := attempt(squeezed, limits, atom, value, size, theorem):
                return found
    return None


def bounds_on(context: Context, atom: Term, direction: int) -> Iterator[tuple[Theorem, Term]]:
    """The first few plain bounds, each found on a share of the work."""
    stream = estimates(context, atom, direction)
    if (
        isinstance(atom, Prob)
        and direction == UPPER
        and (markov := attempt(_by_stated_moment, context, atom))
    ):
        yield markov, markov.conclusion.args[1]

    def following() -> Theorem | None:
        with context.limited(ESTIMATE_WORK):
            return next(stream, None)

    for theorem in islice(iter(lambda: attempt(following), None), MOST_ESTIMATES):
        bound = bound_in(theorem, atom, direction)
        if bound is not None and atom not in atoms(bound):
            yield theorem, bound


def by_mean_error(limits: Limits, atom: Term) -> Theorem | None:
    """|E U − E V| ≤ E|U − V| ≤ √E(U − V)², where a fact says that U − V is small in mean."""
    if not isinstance(atom, Expect):
        return None
    scope, (outcome, _) = limits.scope, at_outcome(limits.scope.context)
    body = atom.variable(outcome)
    for fact in about(scope.context, Tends, atom):
        small = body_of(fact, scope.x)
        if fact.conclusion.args[::2] != (scope.approach, ZERO) or not isinstance(small, Expect):
            continue
        size = small.variable(outcome)
        squared = isinstance(size, Pow) and size.right == TWO
        if not squared and not isinstance(size, Abs):
            continue
        error, reach = size.args[0], sqrt(small) if squared else small
        end = right_of(tidy(scope.context, replace(body, _ends([error], scope.x, outcome))))
        if scope.x in end.symbols:
            continue
        mean = expect(Abs(error), outcome)
        facts = [cited(scope.inner, "lyapunov", X=lam(outcome, error))] if squared else []
        value = expect(end, outcome) if outcome in end.symbols else end
        for gap in (atom - value, value - atom):
            facts.append(need(under_one_expectation(scope.inner, gap <= mean, slopes=False)))
        return squeezed(limits, atom, value, reach, *facts)
    return None


@lemma
def _within_any_tolerance(context: Context) -> Theorem:
    """If |f − c| ≤ h(ε, x) → g(ε) for each ε > 0, and g(ε) → 0, then f → c."""
    close = Eventually(approach, lam(x, Abs(f(x) - c) <= h(epsilon, x)))
    each = forall(
        epsilon, (epsilon > 0) >> (close & Tends(approach, lam(x, h(epsilon, x)), g(epsilon)))
    )
    given, level = [each, Tends(Above(ZERO), G, ZERO)], context.fresh("level")
    small = Scope(context.assuming(level > 0), Above(ZERO))
    slack = small.use(laws.closer_than(small.context, logic.assume(given[1]), level / 2))
    bound, limit = parts(small.inner.apply(logic.specialise(logic.assume(each), small.x)))
    scope = Scope(small.inner, approach)
    known = [scope.use(bound), scope.use(laws.closer_than(small.context, limit, level / 2)), slack]
    near = scope.eventually(follows(context, Abs(f(scope.x) - c) < level, *known))
    every = logic.generalise(level, logic.discharge(level > 0, small.somewhere(near)))
    return discharge_all(given, back(analysis.TENDS, every))


def by_tolerance(limits: Limits, atom: Term) -> Theorem | None:
    """From a fact |atom − c| ≤ B(ε) for each ε > 0, by letting ε go to 0 last."""
    context, way = limits.scope.context, limits.scope.approach
    for schema in from_facts(context, function_symbols(atom)):
        match schema.conclusion:
            case Le(Abs(Sub(pattern, _)), _):
                values = match(pattern, atom, schema.unknowns) or {}
            case _:
                continue
        free = [each for each in schema.unknowns if each not in values]
        if not values or len(free) != 1:
            continue
        tolerance = context.fresh(free[0].name)
        there = limits_along(context.assuming(tolerance > 0), way)
        values = {u: substitute(v, {limits.scope.x: there.scope.x}) for u, v in values.items()}
        bound = there.scope.inner.apply(
            logic.instantiate(schema.theorem, values | {free[0]: tolerance})
        )
        limit = there.finite(bound.conclusion.args[1])
        both = logic.conjoin(there.scope.eventually(bound), limit)
        each = logic.generalise(tolerance, logic.discharge(tolerance > 0, both))
        null = need(context.prove(Tends(Above(ZERO), lam(tolerance, value_of(limit)), ZERO)))
        return deduce(context, _within_any_tolerance(), each, null)
    return None
