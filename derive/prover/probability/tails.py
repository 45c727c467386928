"""Bounds on the probability of an event: lemmas, the union bound and the Chernoff method."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import by_replacing
from derive.prover.citing import cite_exactly
from derive.prover.context import Context, attempt
from derive.prover.facts import about, atoms, contains, is_elementary, relevant
from derive.prover.guessing import Guess, stationary
from derive.prover.normal.algebra import simplified
from derive.prover.normal.form import normalise
from derive.prover.normal.operators import Expectation
from derive.prover.probability.estimates import (
    LOWER,
    UPPER,
    bound_in,
    estimates,
    termwise,
)
from derive.prover.probability.families import union_bound
from derive.prover.probability.pointwise import under_one_expectation
from derive.prover.probability.ranges import picks, sign
from derive.prover.probability.settle import signs_in
from derive.prover.quantifiers import range_of
from derive.prover.real.decide import plausible
from derive.prover.rules import Stuck, need, right_of
from derive.prover.schemas import Schema, from_facts, from_lemmas, function_symbols
from derive.prover.shapes import affine, negated, polarities, rescaled
from derive.prover.surely import at_outcome
from derive.terms import (
    INFINITY,
    REAL,
    Abs,
    And,
    Exists,
    Exp,
    Expect,
    HasLaw,
    Le,
    Log,
    Lt,
    Maximum,
    Min,
    Minimum,
    Not,
    Or,
    Prob,
    Sum,
    Sym,
    Term,
    apply,
    expect,
    for_some,
    fresh,
    lam,
    prob,
    replace,
)

INCLUSION_WORK = 400


def tail_estimates(context: Context, atom: Prob, direction: int) -> Iterator[Theorem]:
    outcome, _ = at_outcome(context)
    event = atom.event(outcome)
    if direction == UPPER:
        yield from _upper(context, event, outcome)
        return
    rest = prob(negated(event), outcome)
    whole = attempt(_by_inclusion, context, 1 - rest <= atom)
    wanted = context.search.wanted
    if isinstance(wanted, Le | Lt) and wanted.right == atom:
        context.search.wanted = rest <= 1 - wanted.left
    for theorem in _upper(context, negated(event), outcome) if whole else ():
        if (bound := bound_in(theorem, rest, UPPER)) is not None:
            yield need(context.arith(1 - bound <= atom, theorem, need(whole)))


def _by_inclusion(context: Context, goal: Term) -> Theorem:
    if isinstance(goal, Le) and goal.left == goal.right:
        return need(context.arith(goal))
    with context.limited(INCLUSION_WORK):
        return need(under_one_expectation(context, goal, slopes=False) or context.easy(goal))


def _through(context: Context, atom: Term, middle: Term, bound: Term, *facts: Theorem) -> Theorem:
    """atom ≤ bound, given facts for middle ≤ bound, by comparing the events of atom and middle."""
    return need(context.arith(atom <= bound, _by_inclusion(context, atom <= middle), *facts))


def _upper(context: Context, event: Term, outcome: Sym, widen: bool = True) -> Iterator[Theorem]:
    """Each is P(event) ≤ B."""
    atom = prob(event, outcome)
    stated = from_facts(context, function_symbols(atom))
    # A line that bounds another event by further probabilities seldom leads anywhere.
    schemas = [each for each in stated if _is_direct(each, atom)]
    is_countable = isinstance(event, Exists) and INFINITY in (range_of(event) or ())
    lemmas = [] if is_countable else list(from_lemmas(context, Prob))
    # Where the data pick one of many, a theorem about a single variable is the last resort.
    is_picked = _any_of_them(context, event, outcome) is not None
    later = [
        each for each in lemmas if is_picked and not contains(each.conclusion, Maximum | Minimum)
    ]
    # So is one about moments, where an exponential bound is wanted.
    if contains(context.search.problem.claim, Exp | Log):
        later += [
            each
            for each in lemmas
            if not contains(each.conclusion, Exp | Log) and each not in later
        ]
    if widen and isinstance(event, Le | Lt):
        yield from _by_markov(context, atom, event, outcome)
    for schema in chain(schemas, (each for each in lemmas if each not in later)):
        yield from _by_schema(context, schema, atom, outcome)
    match event:
        case Or(left, right):
            yield from _union(context, atom, left, right, outcome)
        case Exists() if range_of(event):
            yield from _indexed_union(context, event, outcome)
        case Le() | Lt():
            yield from _chernoff(context, atom, event.right - event.left, outcome)
    for wider in _wider(context, event, outcome, widen):
        middle = prob(wider, outcome)
        for theorem in _upper(context, wider, outcome, widen=False):
            bound = theorem.conclusion.args[1]
            if not (found := attempt(_through, context, atom, middle, bound, theorem)):
                break
            yield found
    if widen and (second := attempt(_by_second_moment, context, event, outcome)):
        yield second
    for schema in later + [each for each in stated if each not in schemas]:
        yield from _by_schema(context, schema, atom, outcome)


def _by_markov(context: Context, atom: Term, event: Term, outcome: Sym) -> Iterator[Theorem]:
    """Where a fact bounds the mean of the variable, or the goal names a Chernoff parameter."""
    level, random = event.args
    mean, wanted = expect(random, outcome), context.search.wanted
    bounds: list[Term] = []
    if outcome not in level.symbols and any(
        mean in f.conclusion.args for f in about(context, Le, mean)
    ):
        bounds.append(mean / level)
    if isinstance(wanted, Le) and wanted.left == atom and _knows_transform(context):
        exponents = [p.operand for p in wanted.right.walk() if isinstance(p, Exp) and not p.loose]
        symbols = [u for u in exponents if isinstance(u, Sym) and u not in atom.symbols]
        # e^(−λt) beside a transform, or over the line, tells λ.
        rates = [simplified(u / level) for u in exponents if level.symbols & u.symbols]
        rates = [u * sign(context, u) for u in rates if level.symbols.isdisjoint(u.symbols)]
        tilts = rates if contains(wanted.right, Expect) else symbols
        bounds += [expect(Exp(tilt * (random - level)), outcome) for tilt in tilts[:1]]
    for bound in bounds:
        if theorem := attempt(_by_inclusion, context, atom <= bound):
            yield logic.because("Markov's inequality", theorem)


def _by_second_moment(context: Context, event: Term, outcome: Sym) -> Theorem | None:
    """P(|U| ≥ t) ≤ E U²/t², whatever the mean of U is."""
    match event:
        case Le(level, Abs(error)) | Lt(level, Abs(error)) if outcome not in level.symbols:
            Expectation(context).finite(error**2)
            bound = expect(error**2, outcome) / level**2
            markov = _by_inclusion(context, prob(event, outcome) <= bound)
            return logic.because("Markov's inequality", markov)
    return None


def _is_direct(schema: Schema, atom: Term) -> bool:
    others = [each for each, _ in schema.atoms if contains(each, Prob)]
    return len(others) == 1 or atom in others


def _by_schema(context: Context, schema: Schema, atom: Term, outcome: Sym) -> Iterator[Theorem]:
    """A bound from above on a larger event, or from below on one that excludes this."""
    inner = context.having_done(schema.name) if schema.name else context
    if schema.name and sum(isinstance(atom, Prob) for atom, _ in schema.atoms) > 1:
        return  # it relates events, which inclusion and the union bound do directly
    for pattern, polarity in schema.atoms:
        for direction in (UPPER, LOWER) if isinstance(pattern, Prob) else ():
            if polarity not in (direction, 0) or not isinstance(pattern, Prob):
                continue
            shape = (
                pattern if direction == UPPER else prob(negated(pattern.event(outcome)), outcome)
            )
            promising = partial(_is_promising, context, schema, pattern, atom)
            for guess, theorem in schema.instances(inner, shape, atom, promising):
                twin = guess.fill(pattern)
                bound = bound_in(theorem, twin, direction)
                bound = twin if bound is None else bound
                middle, bound = (twin, bound) if direction == UPPER else (1 - twin, 1 - bound)
                if found := attempt(_through, context, atom, middle, bound, theorem):
                    yield found


def _is_promising(
    context: Context, schema: Schema, pattern: Term, atom: Term, guess: Guess
) -> bool:
    """False if sample points show this bound too weak for the goal, before anything is proved."""
    wanted, claim = context.search.wanted, schema.conclusion
    if not isinstance(wanted, Le | Lt) or wanted.left != atom or claim.args[:1] != (pattern,):
        return True
    enough = right_of(normalise(context, guess.fill(claim.args[1]) <= wanted.right))
    if not is_elementary(enough):
        return True
    # The range of a mean is no fact yet, and samples outside it would condemn a good bound.
    near = (fact.conclusion for fact in relevant(context, enough, rounds=1))
    return plausible(context.knowing(*signs_in(context, *near)), enough)


def _union(
    context: Context, atom: Term, left: Term, right: Term, outcome: Sym
) -> Iterator[Theorem]:
    middle = prob(left, outcome) + prob(right, outcome)
    halves = (_upper(context, half, outcome, widen=False) for half in (left, right))
    for first, second in zip(*halves, strict=False):
        bound = first.conclusion.args[1] + second.conclusion.args[1]
        yield logic.because("union bound", _through(context, atom, middle, bound, first, second))


def _indexed_union(context: Context, event: Exists, outcome: Sym) -> Iterator[Theorem]:
    low, high = range_of(event) or (event, event)
    if high.sort != REAL:
        from derive.prover.convergence.unions import countable_union

        yield from countable_union(context, event, low, outcome)
        return
    union = _finite_union(context, event, outcome)
    yield union
    atom, each = union.conclusion.args
    for theorem in termwise(context, each, UPPER) if isinstance(each, Sum) else ():
        yield need(context.arith(atom <= theorem.conclusion.args[1], union, theorem))


def _finite_union(context: Context, event: Term, outcome: Sym) -> Theorem:
    low, high = range_of(event) or (event, event)
    index = context.fresh("i")
    events = lam(index, lam(outcome, apply(event.args[0], [index]).args[1]))
    union = context.apply(union_bound(), m=low, n=high, As=events)
    return logic.because("union bound", cite_exactly(context, union.conclusion) or union)


def by_union_bound(context: Context, goal: Term) -> Theorem | None:
    """The probability that some member of a family does something, against a sum over it."""
    found = list(dict.fromkeys(polarities(goal)))
    ranges = {a.args[:2] for a, side in found if isinstance(a, Sum) and side == LOWER}
    if context.outcomes or not ranges:
        return None
    outcome, _ = at_outcome(context)
    for atom in (a for a, side in found if isinstance(a, Prob) and side == UPPER):
        event = atom.event(outcome)
        some = event if isinstance(event, Exists) else _any_of_them(context, event, outcome)
        if some is not None and range_of(some) in ranges:
            middle, bound = (union := _finite_union(context, some, outcome)).conclusion.args
            return by_replacing(context, goal, atom, _through(context, atom, middle, bound, union))
    return None


def _any_of_them(context: Context, event: Term, outcome: Sym) -> Term | None:
    """For an event about a maximum or a random member of a family, that it holds of some member."""
    _, inner = at_outcome(context)
    index = fresh("i", [event])
    for atom in (each for each in atoms(event) if outcome in each.symbols):
        if isinstance(atom, Maximum | Minimum):
            return for_some(
                index, atom.low, atom.high, replace(event, {atom: atom.function(index)})
            )
    for pick, low, high in picks(inner, event, outcome):
        return for_some(index, low, high, replace(event, {pick: index}))
    return None


def _wider(context: Context, event: Term, outcome: Sym, two_sided: bool) -> Iterator[Term]:
    """Events that probably contain this one, and are of a kind that can be bounded."""
    if (some := _any_of_them(context, event, outcome)) is not None:
        yield some
        return
    match event:
        case Not(inside) if not isinstance(negated(inside), Not):
            yield negated(inside)
        case And(left, right):
            yield from (left, right)
        case Le(limit, Abs(inside)) | Lt(limit, Abs(inside)):
            event = event.rebuild([limit, inside]) | event.rebuild([inside, -limit])
            yield event
    if two_sided and (centred := attempt(_around_the_mean, context, event, outcome)) is not None:
        yield centred


def _around_the_mean(context: Context, event: Term, outcome: Sym) -> Term:
    """|R − E R| ≥ t, for one tail of R or two opposite ones."""
    tails = event.args if isinstance(event, Or) else (event,)
    if not all(isinstance(tail, Le | Lt) for tail in tails):
        raise Stuck
    forms = [affine(tail.args[1] - tail.args[0], outcome) for tail in tails]
    if not all(pairs for pairs, _ in forms):
        raise Stuck
    random = rescaled(forms[0][0], forms[0][0][0][0])
    mean = Expectation(context)
    mean.finite(random)
    distances = []
    for pairs, constant in forms:
        weight = pairs[0][0]
        distance = (-constant / weight - mean.of(random)) * sign(context, weight)
        distances.append(simplified(right_of(normalise(context, distance))))
    least = distances[0] if len(set(distances)) == 1 else Min(*distances)
    return Abs(random - mean.of(random)) >= least


def _knows_transform(context: Context) -> bool:
    """Whether a law, or a fact about some E e^(…), may say more than the library's theorems."""
    means = (p for fact in context.known for p in fact.walk() if isinstance(p, Expect))
    return context.search.has(HasLaw) or any(isinstance(m.variable.body, Exp) for m in means)


def _chernoff(context: Context, atom: Term, gap: Term, outcome: Sym) -> Iterator[Theorem]:
    """P(R ≥ t) ≤ e^(−λt)·E e^(λR) at the best λ, for each known bound on that expectation."""
    pairs, constant = affine(gap, outcome)
    if not pairs or "chernoff" in context.done or not _knows_transform(context):
        return
    if any(isinstance(core, Abs) for _, core in pairs):
        return  # each side has its own parameter
    scale = pairs[0][0] * (sign(context, pairs[0][0]) or 1)
    random, threshold = rescaled(pairs, scale), simplified(-constant / scale)
    tilt = context.fresh(r"\lambda")
    tilted = context.having_done("chernoff").assuming(tilt > 0)
    transform = expect(Exp(tilt * random), outcome)
    markov = attempt(_by_inclusion, tilted, atom <= Exp(-tilt * threshold) * transform)
    if markov is None:
        return
    for theorem in chain([normalise(tilted, transform)], estimates(tilted, transform, UPPER)):
        bound = bound_in(theorem, transform, UPPER)
        if bound is None or any(
            tilt in a.symbols and not isinstance(a, Sym | Sum) for a in atoms(bound)
        ):
            continue
        bound = Exp(-tilt * threshold) * bound
        best = stationary(right_of(normalise(tilted, bound)), tilt)
        general = tilted.knowing(markov, theorem).easy(atom <= bound)
        if best is not None and general:
            rule = logic.instantiate(logic.discharge(tilt > 0, general), {tilt: best})
            if found := attempt(context.apply, rule):
                yield logic.because("the Chernoff method", found)
