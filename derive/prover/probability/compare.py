"""The order of attack on a comparison that holds expectations, probabilities or finite sums."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, Tactic, attempt
from derive.prover.facts import (
    about,
    atoms,
    contains,
    is_arithmetic,
    is_elementary,
    is_opaque,
    relevant,
)
from derive.prover.normal import algebra
from derive.prover.normal.form import unfold
from derive.prover.normal.operators import Summation
from derive.prover.probability.convexity import by_cauchy_schwarz, by_weighted_tangent
from derive.prover.probability.estimates import LOWER, UPPER, estimates, factorwise, single_terms
from derive.prover.probability.pointwise import as_it_stands, under_one_expectation, under_one_sum
from derive.prover.probability.settle import by_summands, leaves_of, settle, signs_in
from derive.prover.probability.signs import signs
from derive.prover.rules import back, is_trivial, left_of, need, right_of
from derive.prover.shapes import directions, polarities
from derive.terms import (
    REAL,
    ZERO,
    Abs,
    Add,
    CondProb,
    Eq,
    Exp,
    Expect,
    HasLaw,
    Indexed,
    Indicator,
    InRange,
    Le,
    Lt,
    Max,
    Min,
    Mul,
    Prob,
    Product,
    Sum,
    Term,
    replace,
)

MOST_ESTIMATES = 8  # for one atom
EQUATION_WORK = PART_WORK = 200


def compare(context: Context, goal: Term) -> Theorem | None:
    if not is_arithmetic(goal):
        return None
    if is_elementary(goal):
        near = relevant(context, goal, rounds=1)
        stated = [pair for fact in near for pair in polarities(fact.conclusion, -1)]
        if not stated:
            return None
        totals = [
            pair for pair in dict.fromkeys(stated) if isinstance(pair[0], Sum) and pair[1] > 0
        ]
        terms = (fact for total, _ in totals[:2] for fact in single_terms(context, total))
        return settle(context, goal) or (context.knowing(*terms).easy(goal) if totals else None)
    if theorem := as_it_stands(context, goal):
        return theorem
    found = list(dict.fromkeys(polarities(goal)))
    active = found
    if context.outcomes:
        # What is not random here, or only decides an event, is left to the facts.
        outcome, events = context.outcomes[-1], [t for t in goal.walk() if isinstance(t, Indicator)]
        visible = atoms(replace(goal, dict.fromkeys((t for t in events if not t.loose), ZERO)))
        active = [pair for pair in found if outcome in pair[0].symbols and pair[0] in visible]
    # A sum or a moment inside an exponential is a parameter of the bound, if a tail is in sight.
    if any(isinstance(leaf, Prob) for leaf in leaves_of(goal)):
        found = active = [pair for pair in active if pair[0] in leaves_of(goal)]
    methods: list[Tactic] = [settle]
    if active:
        estimating = partial(_estimating, active=active)
        methods += [
            _cleared,
            _with_stated_means,
            _merging,
            _factorwise,
            _beside_a_fact,
            estimating,
        ]
        kinds, sides = {type(atom) for atom, _ in found}, {polarity for _, polarity in found}
        if len(sides) == 1 and 0 not in sides and all(_is_tail_or_transform(a) for a, _ in found):
            methods.insert(int(_has_one_law(context, goal)), methods.pop())
        elif not context.outcomes and kinds <= {Prob, Expect}:
            methods.insert(0, _briefly_merging)
        elif kinds == {Sum} and not isinstance(goal, Eq):
            methods.insert(0, _briefly_summing)
        elif kinds == {Product} and sides == {UPPER, LOWER}:
            methods.insert(0, methods.pop(methods.index(_factorwise)))
        if Sum in kinds:
            methods.insert(0, _by_one_term)
        if not context.outcomes and not kinds.isdisjoint((Prob, Expect)):
            methods.insert(0, partial(under_one_expectation, slopes=False, quick=True))
    first: list[Tactic] = [
        _in_halves,
        _by_inner_parts,
        _side_by_side,
        by_cauchy_schwarz,
        by_weighted_tangent,
    ]
    theorems = (attempt(method, context, goal) for method in [*first, *methods])
    return next(filter(None, theorems), None)


def _differing(left: Term, right: Term) -> tuple[Term, Term]:
    """The one pair of parts in which two terms differ, the presumably smaller one first."""
    if type(left) is not type(right) or is_opaque(left) or isinstance(left, Indicator | Abs):
        return left, right
    places = [k for k, (u, v) in enumerate(zip(left.args, right.args, strict=True)) if u != v]
    if isinstance(left, Mul) and len(places) == 2 and not set(left.args).isdisjoint(right.args):
        return _differing(left, right.rebuild(right.args[::-1]))
    if len(places) != 1 or left.args[places[0]].sort != REAL:
        return left, right
    pair = left.args[places[0]], right.args[places[0]]
    return _differing(*pair[:: directions(left, 1)[places[0]] or 1])


def _by_inner_parts(context: Context, goal: Term) -> Theorem | None:
    """Both sides are one function, which is taken to be monotone, of different parts."""
    if not isinstance(goal, Le | Lt):
        return None
    parts = _differing(goal.left, goal.right)
    if set(parts) == set(goal.args):
        return None
    with context.limited(max(PART_WORK, context.search.work / 2)):
        inner = need(context.prove(goal.rebuild(parts)))
    shared = context.knowing(inner, *signs_in(context, goal))
    return as_it_stands(shared, goal) or settle(context, goal, [inner])


def _side_by_side(context: Context, goal: Term) -> Theorem | None:
    """Two probabilities, each against its own bound."""
    match goal:
        case Le(Add(Prob() as first, Prob() as second), Add(one, other)) if not any(
            isinstance(atom, Prob) for atom in atoms(goal.right)
        ):
            with context.limited(context.search.work * 0.7):
                halves = need(context.prove(first <= one)), need(context.prove(second <= other))
            return context.arith(goal, *halves)
    return None


def _with_stated_means(context: Context, goal: Term) -> Theorem | None:
    """With E X² in place of the σ² that a fact calls it, and so on, under one expectation."""
    named = [
        fact if is_elementary(fact.conclusion.args[0]) else logic.symmetry(fact)
        for fact in about(context, Eq, goal)
        if sum(map(is_elementary, fact.conclusion.args)) == 1
    ]
    form = logic.rewrite(goal, *(fact for fact in named if left_of(fact).symbols))
    if context.outcomes or is_trivial(form) or not isinstance(goal, Le):
        return None
    with context.limited(2 * PART_WORK):
        return back(form, need(under_one_expectation(context, right_of(form), slopes=False)))


def _in_halves(context: Context, goal: Term) -> Theorem | None:
    """|a| ≤ b, max(a, b) ≤ c and c ≤ min(a, b), each as two comparisons."""
    match goal:
        case Le(Abs(inner), bound) | Lt(Abs(inner), bound):
            halves = [(inner, bound), (-bound, inner)]
        case Le(Max(first, second), bound) | Lt(Max(first, second), bound):
            halves = [(first, bound), (second, bound)]
        case Le(bound, Min(first, second)) | Lt(bound, Min(first, second)):
            halves = [(bound, first), (bound, second)]
        case _:
            return None
    return context.arith(goal, *(need(context.prove(goal.rebuild(half))) for half in halves))


def _by_one_term(context: Context, goal: Term) -> Theorem | None:
    """A sum against its own term, at an index that the goal mentions."""
    ranges = {
        f.args[1:] for f in context.known if isinstance(f, InRange) and f.index in goal.symbols
    }
    for atom, polarity in dict.fromkeys(polarities(goal)):
        if isinstance(atom, Sum) and polarity == LOWER and atom.args[:2] in ranges:
            return context.knowing(*islice(single_terms(context, atom), 3)).easy(goal)
    return None


def _cleared(context: Context, goal: Term) -> Theorem | None:
    """With both sides multiplied by a positive probability or mean that divides one of them."""
    if context.outcomes or not isinstance(goal, Le | Lt):
        return None
    given = [same for atom in atoms(goal) if isinstance(atom, CondProb) and (same := unfold(atom))]
    if given and any(isinstance(atom, Expect) for atom in atoms(goal)):
        form = logic.rewrite(goal, *given)
        return back(form, need(_cleared(context, right_of(form))))
    found = algebra.denominators(goal.right - goal.left)
    for bottom in (each for each in found if isinstance(each, Prob | Expect)):
        positive = need(context.knowing(*signs(context, bottom)).easy(bottom > 0))
        sides = [algebra.simplified(side * bottom) for side in goal.args]
        scaled = map(partial(algebra.identity, context), (u * bottom for u in goal.args), sides)
        theorem = need(_briefly_merging(context, goal.rebuild(sides)))
        return context.arith(goal, theorem, positive, *scaled)
    return None


def _beside_a_fact(context: Context, goal: Term) -> Theorem | None:
    """The goal has at least the slack that a given bound on a mean or a probability has."""
    if context.outcomes or not isinstance(goal, Le):
        return None
    facts = [f for f in about(context, Le, goal) if not is_elementary(f.conclusion)]
    for fact in facts[-3:]:
        low, high = fact.conclusion.args
        slack = high - low <= goal.right - goal.left
        if theorem := attempt(under_one_expectation, context, slack, slopes=False, quick=True):
            return context.arith(goal, theorem, fact)
    return None


def _has_one_law(context: Context, goal: Term) -> bool:
    """Whether the table may give the atoms' values, which is better than bounding them."""
    return context.search.has(HasLaw) and not contains(goal, Indexed)


def _is_tail_or_transform(atom: Term) -> bool:
    return isinstance(atom, Prob) or (
        isinstance(atom, Expect) and isinstance(atom.variable.body, Exp)
    )


def _briefly_summing(context: Context, goal: Term) -> Theorem | None:
    with context.limited(context.search.work / 2):
        return under_one_sum(context, goal)


def _briefly_merging(context: Context, goal: Term) -> Theorem | None:
    with context.limited(100):
        return under_one_expectation(context, goal, slopes=False) or under_one_sum(context, goal)


def _merging(context: Context, goal: Term) -> Theorem | None:
    theorem = None if context.outcomes else attempt(under_one_expectation, context, goal)
    return theorem or by_summands(context, goal)


def _factorwise(context: Context, goal: Term) -> Theorem | None:
    """Products over one range, or the same monotone function of two atoms, compared in pairs."""
    found = list(dict.fromkeys(polarities(goal)))
    pairs = [
        (small, large)
        for small, down in found
        for large, up in found
        if type(small) is type(large) and small != large and down < up
    ]
    facts = []
    for small, large in pairs[:4]:
        if isinstance(small, Product) and isinstance(large, Product):
            facts.append(attempt(_of_products, context, small, large))
        elif (small <= large) != goal:
            facts.append(attempt(_briefly_merging, context, small <= large))
    return settle(context, goal, list(filter(None, facts))) if any(facts) else None


def _of_products(context: Context, small: Product, large: Product) -> Theorem | None:
    if small.args[:2] != large.args[:2]:
        return None
    total = Summation(context, small.low, small.high, small.function.name)
    each = small.function(total.variable) <= large.function(total.variable)
    return factorwise(total, need(total.inner.prove(each)))


def _estimating(context: Context, goal: Term, active: list[tuple[Term, int]]) -> Theorem | None:
    """An equation seldom follows from bounds, unless at once."""
    with context.limited(EQUATION_WORK if isinstance(goal, Eq) else context.search.work):
        return _in_turn(context, goal, active)


def _in_turn(context: Context, goal: Term, active: list[tuple[Term, int]]) -> Theorem | None:
    """Bound the atoms in turn, until the bounds so far settle the goal."""
    streams: list[Iterator[Theorem]] = [
        islice(estimates(context, atom, direction), MOST_ESTIMATES)
        for atom, polarity in sorted(active, key=lambda pair: (pair[1], -pair[0].size))[:4]
        for direction in ((polarity,) if polarity else (UPPER, LOWER))
    ]
    latest: dict[int, Theorem] = {}
    exhausted: set[int] = set()
    while len(exhausted) < len(streams):
        for k, stream in enumerate(streams):
            context.search.wanted = goal
            theorem = None if k in exhausted else attempt(next, stream, None)
            if theorem is None:
                exhausted.add(k)
            elif theorem.conclusion not in context.known:
                latest[k] = theorem
                if found := attempt(settle, context, goal, list(latest.values())):
                    return found
    return None
