"""The leaves of the search: one query on the normal facts and a family of laws about the atoms."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, permutations
from math import floor, isfinite, log2

from derive import terms
from derive.kernel import logic
from derive.kernel.axioms import functions
from derive.kernel.enclose import evaluate
from derive.kernel.theorem import Theorem
from derive.prover.context import attempt
from derive.prover.elementary import basic_facts
from derive.prover.floats import Floats
from derive.prover.normal.algebra import operands
from derive.prover.real import circle, forms, lemmas
from derive.prover.real.field import is_plain
from derive.prover.real.monotone import order_of
from derive.prover.real.points import comparisons
from derive.prover.real.scope import Scope
from derive.prover.real.signs import sign
from derive.prover.rules import back, chain, instance, left_of, mp, right_of
from derive.terms import REAL, Relation, Sym, Term

LEAF_WORK, PATIENT_WORK = 12_000, 600_000
WORK_PER_UNIT = 2000  # of z3's resource, where it runs out
LARGEST_GOAL = 600  # past this, one step of z3 can take seconds that its limit does not count
CONSTANT_BITS = 24
MOST_ORDERED = 8  # pairs compared with each other
MOST_TANGENT = 4


class Family(IntEnum):
    """Which laws of exp a query gets, besides the signs."""

    SIGNS = 0
    ORDER = 1  # monotonicity, and the tangents at 0
    TANGENTS = 2  # the tangent at each exponent, at each other one


def normal_formula(scope: Scope, formula: Term, simplify: bool = False) -> Theorem:
    """formula ↔ the same with each comparison in standard form, or else in its simplest."""
    changes = []
    for part in dict.fromkeys(comparisons(formula)):
        if isinstance(part, Relation) and (form := attempt(forms.standard, scope, part)):
            for _ in range(3 * simplify):
                if (step := next(forms.simpler(scope, right_of(form)), None)) is None:
                    break
                form = chain(form, step)
            changes.append(form)
    return logic.rewrite(formula, *changes)


def prepare(scope: Scope) -> None:
    """Put the facts in normal form, the small ones first because the large need their signs."""
    others = [fact for fact in scope.facts if not is_plain(fact.conclusion)]
    for fact in sorted(others, key=lambda fact: fact.conclusion.size):
        if fact.conclusion not in scope.normal_facts:
            shapes = [normal_formula(scope, fact.conclusion, each) for each in (False, True)]
            distinct = {right_of(shape): shape for shape in shapes}
            found = [mp(shape, fact) for shape in distinct.values()]
            scope.normal_facts[fact.conclusion] = found if found[0].conclusion.symbols else [fact]


def settle(scope: Scope, goal: Term) -> Theorem | None:
    """A side condition, without any search."""
    form = normal_formula(scope, goal)
    if theorem := leaf(scope, right_of(form), Family.ORDER):
        return back(form, theorem)
    simplest = normal_formula(scope, goal, simplify=True)
    if right_of(simplest) == right_of(form):
        return None
    theorem = leaf(scope, right_of(simplest), Family.ORDER)
    return theorem and back(simplest, theorem)


@lru_cache(maxsize=16384)
def inner_atoms(term: Term) -> tuple[Term, ...]:
    """What the solver takes for variables, other than symbols."""
    transparent = terms.Abs | terms.Min | terms.Max | terms.Ite | terms.Indicator | Sym
    if term.sort == REAL and operands(term) is None and not isinstance(term, transparent):
        return (term,)
    return tuple(dict.fromkeys(atom for arg in term.args for atom in inner_atoms(arg)))


def _closure(formulas: Iterable[Term]) -> dict[Term, None]:
    found: dict[Term, None] = {}
    pending = list(formulas)
    while pending:
        new = [atom for atom in inner_atoms(pending.pop(0)) if atom not in found]
        found.update(dict.fromkeys(new))
        pending += [arg for atom in new for arg in atom.args]
    return found


def _facts(scope: Scope, goal: Term) -> list[Theorem]:
    """Of the forms of each fact, the simplest, and the others if they speak of the goal's atoms."""
    wanted = set(inner_atoms(goal))
    found = []
    for fact in scope.facts:
        *others, simplest = scope.normal_facts.get(fact.conclusion, [fact])
        own = set(inner_atoms(simplest.conclusion))
        found += [simplest, *(t for t in others if wanted & set(inner_atoms(t.conclusion)) - own)]
    return found


def leaf(scope: Scope, goal: Term, family: Family, patient: bool = False) -> Theorem | None:
    """For a goal in normal form."""
    if not goal.symbols and (theorem := attempt(evaluate, goal)):
        return theorem
    if goal.size > LARGEST_GOAL and inner_atoms(goal):
        return None
    facts = _facts(scope, goal)
    if theorem := next((fact for fact in facts if fact.conclusion == goal), None):
        return theorem
    atoms = _closure([goal, *(fact.conclusion for fact in facts)])
    premises = [*facts, *_about_atoms(scope, atoms), *_about_pairs(scope, atoms, family)]
    discrete = family == Family.ORDER and _is_discrete(goal, premises)
    key = (leaf, goal, patient, discrete, frozenset(premise.conclusion for premise in premises))
    if key in scope.memory:
        return scope.memory[key]  # type: ignore[no-any-return]
    scope.search.spend(sum(premise.conclusion.size for premise in premises) / 100)
    theorem = scope.arith(goal, *premises, work=PATIENT_WORK if patient else LEAF_WORK)
    if theorem is None and scope.search.solver.last_answer != "sat":
        scope.search.spend((PATIENT_WORK if patient else LEAF_WORK) / WORK_PER_UNIT)
    elif theorem is None and all(_is_root(scope, atom) for atom in atoms):
        scope.false_over_reals.add(goal)
    if theorem is None and discrete:
        theorem = scope.arith(goal, *premises, integers=True, work=LEAF_WORK // 2)
    if theorem and len(premises) > len(facts) and any(atom.symbols for atom in atoms):
        theorem = logic.because("laws of the elementary functions", theorem)
    scope.memory[key] = theorem
    return theorem


def _is_root(scope: Scope, atom: Term) -> bool:
    return isinstance(atom, terms.Pow) and atom in scope.tower.reductions and bool(atom.symbols)


def _is_discrete(goal: Term, premises: list[Theorem]) -> bool:
    """Whether the integers may matter: they seldom do beside a transcendental function."""
    whole = terms.IsInt | terms.InRange
    rounding = [isinstance(atom, terms.Floor | terms.Ceil) for atom in inner_atoms(goal)]
    if any(rounding) or any(isinstance(part, whole) for part in comparisons(goal)):
        return True
    return not rounding and any(isinstance(each.conclusion, whole) for each in premises)


def _about_atoms(scope: Scope, atoms: dict[Term, None]) -> Iterator[Theorem]:
    """The laws of each atom. Those that a law brings in are added to `atoms`."""
    pending = list(atoms)
    while pending:
        for law in _about_atom(scope, pending.pop(0)):
            new = [atom for atom in _closure([law.conclusion]) if atom not in atoms]
            atoms.update(dict.fromkeys(new))
            pending += new
            yield law
    rounded = [atom for atom in atoms if isinstance(atom, terms.Floor | terms.Ceil)]
    counts = [fact.operand for fact in scope.known if isinstance(fact, terms.IsInt)]
    for place, atom in enumerate(rounded[:MOST_TANGENT]):
        for other in (terms.ZERO, *rounded[:place], *counts[:MOST_TANGENT]):
            yield instance(lemmas.integers_apart(), a=atom, b=other)
    for kind in (terms.Erfc, terms.Arctan):
        operands = [atom.args[0] for atom in atoms if isinstance(atom, kind)]
        for low, high in combinations([terms.ZERO, *operands][:MOST_ORDERED], 2):
            yield instance(order_of(kind), x=low, y=high)
        if operands:
            yield evaluate(terms.eq(kind(terms.ZERO), int(kind is terms.Erfc)))


def _about_atom(scope: Scope, atom: Term) -> Iterator[Theorem]:
    rule = scope.tower.reductions.get(atom)
    if rule is not None:
        yield rule.theorem
    if not atom.symbols:
        yield from enclosed(atom)
        return
    match atom:
        case terms.Floor(operand):
            yield instance(functions.FLOOR, x=operand)
        case terms.Ceil(operand):
            yield instance(functions.CEILING, x=operand)
        case terms.Sin(operand):
            yield instance(circle.sine_sign(), x=operand)
            yield instance(functions.PYTHAGORAS, x=operand)
        case terms.Cos(operand):
            yield instance(circle.cosine_sign(), x=operand)
        case terms.Arctan(operand):
            yield logic.conjunct(instance(functions.ARCTAN, x=operand), 1)
        case terms.Arcsin(operand):
            yield instance(circle.arcsine_range(), x=operand)
        case terms.Erfc(operand):
            yield instance(lemmas.erfc_range(), x=operand)
        case _ if rule is not None or isinstance(atom, terms.Exp):
            yield from filter(None, [sign(scope, atom).theorem])
        case _ if atom not in scope.tower.logs:
            yield from basic_facts(atom)


@lru_cache(maxsize=1024)
def enclosed(constant: Term) -> tuple[Theorem, ...]:
    """Short rational bounds on a closed term."""
    near = float(Floats({}, 1).values(constant)[0])
    if not isfinite(near) or not near or abs(log2(abs(near))) > 200:
        return basic_facts(constant)
    step = Fraction(2) ** (floor(log2(abs(near))) - CONSTANT_BITS)
    middle = round(Fraction(near) / step)
    bounds = (constant > (middle - 1) * step) & (constant < (middle + 1) * step)
    return tuple(filter(None, [attempt(evaluate, bounds)]))


def _about_pairs(scope: Scope, atoms: dict[Term, None], family: Family) -> Iterator[Theorem]:
    pairs = [
        pair
        for exponent, pair in scope.tower.pairs.items()
        if all(atom in atoms for side in (exponent, right_of(pair)) for atom in inner_atoms(side))
    ]
    varying = [pair for pair in pairs if left_of(pair).symbols]
    for pair in varying:
        yield _law(lemmas.pair_sign(), pair)
        if family >= Family.ORDER:
            yield _law(lemmas.pair_tangents_at_zero(), pair)
    if family == Family.ORDER and len(pairs) <= MOST_ORDERED:
        for first, second in combinations(pairs, 2):
            if first in varying or second in varying:
                yield _law(lemmas.pair_order(), first, second)
    if family == Family.TANGENTS and len(pairs) <= MOST_TANGENT:
        for first, second in permutations(pairs, 2):
            if first in varying or second in varying:
                yield _law(lemmas.pair_tangent(), first, second)


def _law(law: Theorem, *pairs: Theorem) -> Theorem:
    values = [side for pair in pairs for side in (left_of(pair).args[0], right_of(pair))]
    return mp(instance(law, **dict(zip("axby", values, strict=False))), *pairs)
