"""The search for a proof in one scope, from the cheap methods to the dear."""

from collections.abc import Iterator
from itertools import islice

from derive.kernel import logic
from derive.kernel.enclose import evaluate
from derive.kernel.schematic import proposition, x
from derive.kernel.theorem import Theorem
from derive.prover.context import attempt
from derive.prover.real import boxes, forms, splits, substitution
from derive.prover.real.descent import by_descent
from derive.prover.real.factors import by_discriminant, by_factors
from derive.prover.real.field import is_plain
from derive.prover.real.leaf import Family, inner_atoms, leaf, normal_formula, prepare
from derive.prover.real.lemmas import schema
from derive.prover.real.mean_value import by_mean_value
from derive.prover.real.plans import Planner
from derive.prover.real.points import draw, points_of
from derive.prover.real.scope import Scope, Solve
from derive.prover.rules import back, cases, mp, need, right_of
from derive.terms import FALSE, And, Eq, Iff, Implies, Le, Lt, Not, Num, Or, Relation, Term

MOST_FACTS = 60  # so that splitting ends
MOST_CUTS = 6
MOST_REFUTED = 3


def solve(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    """`depth` is how many derivatives may still be taken. The goal's terms need not be normal."""
    if theorem := scope.aside.get(goal):
        return theorem
    key = (solve, goal)
    if scope.memory.get(key, -1) >= depth or scope.fails(goal):
        return None
    scope.memory[key] = depth
    scope.search.spend(1)
    theorem = attempt(_solve, scope, goal, depth)
    if theorem is not None:
        scope.aside[goal] = theorem
    return theorem


def _to_depth(depth: int) -> Solve:
    return lambda scope, goal: solve(scope, goal, depth)


def _solve(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    if not goal.symbols and (theorem := attempt(evaluate, goal)):
        return theorem
    if isinstance(goal, Le | Eq) and goal.left == goal.right:
        return logic.instantiate(schema(type(goal)(x, x)), {x: goal.left})
    if found := splits.solution(scope, goal.symbols):
        form = logic.rewrite(goal, found.equation)
        return back(form, need(solve(splits.eliminated(scope, found), right_of(form), depth)))
    if bounds := list(splits.integer_bounds(scope)):
        return solve(scope.within([*scope.facts, *bounds], scope.columns), goal, depth)
    if isinstance(goal, And):
        return logic.conjoin(*(need(solve(scope, part, depth)) for part in goal.args))
    if isinstance(goal, Implies):
        inner = scope.supposing(goal.left)
        return logic.discharge(goal.left, need(solve(inner, goal.right, depth)))
    prepare(scope)
    if not scope.points.size and (theorem := _absurd(scope, goal, depth)):
        return theorem
    if not isinstance(goal, Relation):
        return _compound(scope, goal, depth)
    return by_descent(scope, goal, _to_depth(0)) or _relation(scope, goal, depth)


def _absurd(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    """No point meets the facts, so try to refute one of the latest from the others."""
    false = leaf(scope, FALSE, Family.ORDER)
    hard = [fact for fact in reversed(scope.facts) if not is_plain(fact.conclusion)]
    for fact in hard[:MOST_REFUTED]:
        others = [each for each in scope.facts if each is not fact]
        columns = draw(tuple(each.conclusion for each in others), fact.conclusion)
        if false is None and points_of(columns).size:
            inner = Scope(scope.search, scope.provers, others, columns, {})
            refuted = solve(inner, ~fact.conclusion, depth)
            false = refuted and scope.arith(FALSE, fact, refuted)
    return false and mp(
        logic.instantiate(logic.tautology(FALSE >> proposition), {proposition: goal}), false
    )


def _compound(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    form = normal_formula(scope, goal, simplify=True)
    if isinstance(goal, Iff) and len(set(right_of(form).args)) == 1:
        return back(form, logic.reflexivity(right_of(form).args[0]))
    if theorem := leaf(scope, right_of(form), Family.ORDER):
        return back(form, theorem)
    for parts in _sufficient(goal):
        if not any(map(scope.fails, parts)) and all(solve(scope, each, depth) for each in parts):
            return scope.arith(goal, *(scope.aside[part] for part in parts))
    return None


def _sufficient(goal: Term) -> list[list[Term]]:
    """Sets of simpler goals, any one of which gives this one."""
    match goal:
        case Iff(left, right):
            return [[left >> right, right >> left]]
        case Or(left, right):
            return [[left], [right], [~left >> right], [~right >> left]]
        case Not(Eq(left, right)):
            return [[left < right], [right < left]]
        case Not(Le(left, right)):
            return [[right < left]]
        case Not(Lt(left, right)):
            return [[right <= left]]
        case Not(And(left, right)):
            return [[left >> ~right]]
        case Not(Or(left, right)):
            return [[~left, ~right]]
        case Not(Not(inner)):
            return [[inner]]
    return []


def _relation(scope: Scope, written: Term, depth: int) -> Theorem | None:
    form = forms.standard(scope, written)
    goal = right_of(form)
    theorem = attempt(by_factors, scope, goal, _to_depth(depth)) or _shallow(scope, goal)
    if theorem is None and (condition := splits.kink(scope, goal)) is not None:
        general = attempt(substitution.without_absolute_values, scope, written, _to_depth(depth))
        return general or _by_cases(scope, condition, written, depth)
    theorem = theorem or leaf(scope, goal, Family.TANGENTS)
    if theorem is None and depth and goal.symbols:
        theorem = next(filter(None, _deep(scope, goal, depth, written)), None)
    return back(form, theorem) if theorem else by_descent(scope, written, _to_depth(depth))


def _shallow(scope: Scope, goal: Term) -> Theorem | None:
    """A leaf on some form of the goal."""
    for form in forms.every(scope, goal):
        for family in (Family.SIGNS, Family.ORDER):
            if theorem := leaf(scope, right_of(form), family):
                return back(form, theorem)
    return None


def _deep(scope: Scope, goal: Term, depth: int, written: Term) -> Iterator[Theorem | None]:
    """The outcome of each dear method in turn, for a standard comparison."""
    same, lower = _to_depth(depth), _to_depth(depth - 1)
    if goal in scope.false_over_reals:
        yield _by_counting(scope, goal, depth)
        return
    if isinstance(goal, Lt) and scope.points.ties_at_round_point(goal):
        return
    if isinstance(goal, Eq):
        sides = [goal.left <= goal.right, goal.right <= goal.left]
        if all(same(scope, side) for side in sides):
            yield scope.arith(goal, *(scope.aside[side] for side in sides))
        return
    algebraic = all(a in scope.tower.reductions or not a.symbols for a in inner_atoms(goal))
    for condition in islice(splits.sign_changes(scope, goal), 1):
        if not scope.has_decided(condition):
            yield attempt(_by_cases, scope, condition, goal, depth)
            return
    if algebraic:
        yield attempt(by_discriminant, scope, goal, same)
        yield attempt(_squared, scope, goal, depth)
        if change := next(substitution.roots(scope, goal), None):
            yield attempt(substitution.changed, scope, goal, change, same)
        yield leaf(scope, goal, Family.SIGNS, patient=True)
    yield boxes.by_intervals(scope, goal)
    if change := substitution.tail(scope, goal):
        yield attempt(substitution.changed, scope, goal, change, same)
        return
    if not scope.points.size or not splits.is_resolved(scope, goal):
        return
    planner = Planner(scope, goal, written)
    if planner.prefers_cases():
        for condition in islice(planner.conditions(), 1):
            yield attempt(_by_cases, scope, condition, goal, depth - 1)
    yield by_mean_value(planner, lower)
    yield _by_counting(scope, goal, depth)
    for variable in planner.reciprocals():
        if change := substitution.reciprocal(scope, variable):
            yield attempt(substitution.changed, scope, goal, change, lower)
    if len(goal.symbols) == 1:
        (symbol,) = goal.symbols
        cuts = boxes.cuts(scope, symbol, goal, planner.functions()[:3])
        if 0 < len(cuts) <= MOST_CUTS:
            yield attempt(_in_pieces, scope, [symbol <= Num(cut) for cut in cuts], goal, depth - 1)
    for condition in islice(planner.conditions(), 2):
        yield attempt(_by_cases, scope, condition, goal, depth - 1)


def _by_counting(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    condition = splits.smallest_count(scope, goal) if scope.points.size else None
    return None if condition is None else attempt(_by_cases, scope, condition, goal, depth)


def _squared(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    """Rid an algebraic inequality of a root, after a split if one side may be negative."""
    for form in forms.simpler(scope, goal):
        if theorem := solve(scope, right_of(form), depth):
            return back(form, theorem)
    for _, sides in forms.around_roots(scope, goal):
        condition = sides[0] >= 0
        if not scope.has_decided(condition) and scope.fails(condition):
            return _by_cases(scope, condition, goal, depth)
    return None


def _by_cases(scope: Scope, condition: Term, goal: Term, depth: int) -> Theorem | None:
    return _in_pieces(scope, [condition], goal, depth) if len(scope.known) < MOST_FACTS else None


def _in_pieces(scope: Scope, conditions: list[Term], goal: Term, depth: int) -> Theorem:
    """Where the first condition holds, where it fails and the second holds, and so on."""
    if not conditions:
        return need(solve(scope, goal, depth))
    first, *others = conditions
    inside = need(solve(scope.supposing(first), goal, depth))
    return cases(first, inside, _in_pieces(scope.supposing(~first), others, goal, depth))
