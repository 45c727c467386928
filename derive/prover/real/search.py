"""The search for a proof in one scope, from the cheap methods to the dear."""

from derive.kernel import logic
from derive.kernel.enclose import evaluate
from derive.kernel.theorem import Theorem
from derive.prover.context import attempt
from derive.prover.real import forms, signs, splits
from derive.prover.real.algebra import identity
from derive.prover.real.field import power, product
from derive.prover.real.leaf import Family, inner_atoms, leaf, normal_formula, prepare
from derive.prover.real.mean_value import by_mean_value
from derive.prover.real.scope import Scope, is_plain
from derive.prover.rules import back, cases, mp, need, right_of
from derive.terms import ZERO, And, Eq, Iff, Implies, Le, Lt, Not, Or, Relation, Term

MOST_FACTS = 60  # so that splitting ends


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


def _solve(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    if not goal.symbols and (theorem := attempt(evaluate, goal)):
        return theorem
    for fact in scope.facts:
        if equation := splits.solution(scope, fact, goal.symbols):
            form = logic.rewrite(goal, equation)
            inner = splits.eliminated(scope, equation, fact)
            return back(form, need(solve(inner, right_of(form), depth)))
    if isinstance(goal, And):
        return logic.conjoin(*(need(solve(scope, part, depth)) for part in goal.args))
    if isinstance(goal, Implies):
        inner = scope.supposing(goal.left)
        return logic.discharge(goal.left, need(solve(inner, goal.right, depth)))
    prepare(scope)
    if isinstance(goal, Relation):
        form = forms.standard(scope, goal)
        return back(form, need(_standard(scope, right_of(form), depth, goal)))
    return _compound(scope, goal, depth)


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


def _standard(scope: Scope, goal: Term, depth: int, written: Term) -> Theorem | None:
    if not goal.symbols and (theorem := attempt(evaluate, goal)):
        return theorem
    if not is_plain(goal) and (theorem := attempt(_by_factors, scope, goal, depth)):
        return theorem
    if theorem := _shallow(scope, goal, 3):
        return theorem
    facts = [shapes[0].conclusion for shapes in scope.normal_facts.values()]
    for term in (goal, *facts):
        for condition in splits.kinks(scope, term):
            if condition not in scope.known and ~condition not in scope.known:
                return by_cases(scope, condition, goal, depth)
    if theorem := leaf(scope, goal, Family.TANGENTS):
        return theorem
    if not depth or not any(atom.symbols for atom in inner_atoms(goal)):
        return None
    if isinstance(goal, Eq):
        halves = [need(solve(scope, Le(*pair), depth)) for pair in (goal.args, goal.args[::-1])]
        return scope.arith(goal, *halves)
    return by_mean_value(scope, goal, written, lambda s, g: solve(s, g, depth - 1))


def _shallow(scope: Scope, goal: Term, changes: int) -> Theorem | None:
    """A leaf on the goal or on a simpler form of it."""
    for form in forms.simpler(scope, goal) if changes else ():
        if theorem := _shallow(scope, right_of(form), changes - 1):
            return back(form, theorem)
    return leaf(scope, goal, Family.SIGNS) or leaf(scope, goal, Family.ORDER)


def by_cases(scope: Scope, condition: Term, goal: Term, depth: int) -> Theorem | None:
    if len(scope.known) > MOST_FACTS:
        return None
    halves = [need(solve(scope.supposing(each), goal, depth)) for each in (condition, ~condition)]
    return cases(condition, *halves)


def _by_factors(scope: Scope, goal: Term, depth: int) -> Theorem | None:
    """Prove the sign of each factor that keeps one, and of the product of the others."""
    field = scope.field
    content, factors = field.factors(forms.polynomial(scope, goal))
    if isinstance(goal, Eq) or sum(times for _, times in factors) < 2:
        return None
    strict, together, parts = isinstance(goal, Lt), field.one * (1 if content > 0 else -1), []
    for factor, times in factors:
        seen = signs.guess(scope, field.term(factor)) - signs.NIL
        if times % 2 == 0:
            parts.append(power(field.term(factor), times))
        elif len(seen) == 1:
            (side,) = seen
            together *= side
            parts += [field.term(side * factor)] * times
        else:
            together *= factor**times
    parts += [] if together.is_one() else [field.term(together)]
    if len(parts) < 2 and not factors[0][1] % 2 == 0:
        return None
    wanted = signs.POSITIVE if strict else signs.NONNEGATIVE
    proofs = {}
    for part in sorted(dict.fromkeys(parts), key=lambda part: part.size):
        proof = signs.from_parts(part, lambda base: signs.sign(scope, base))
        easy = signs.weakened(part, proof, wanted)
        proofs[part] = easy or need(solve(scope, type(goal)(ZERO, part), depth))

    def signed(term: Term) -> signs.Signed:
        if term in proofs:
            return signs.Signed(wanted, proofs[term])
        return signs.from_parts(term, signed)

    whole = product(parts)
    scale = abs(content) * whole
    theorem = signs.from_parts(scale, lambda t: signed(t) if t == whole else signs.sign(scope, t))
    same = identity(scope, scale, goal.args[1])
    return mp(logic.congruence(need(theorem.theorem).conclusion, same), need(theorem.theorem))
