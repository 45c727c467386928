"""Finding the facts that bear on a term, with universal ones put at its indices."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice, product
from types import UnionType

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, attempt, remembered
from derive.prover.matching import match
from derive.prover.rules import parts
from derive.prover.surely import at_outcomes, is_countable
from derive.terms import (
    BOOL,
    REAL,
    Add,
    AlmostSurely,
    And,
    App,
    Approx,
    Between,
    Bound,
    Connective,
    Div,
    Forall,
    Iff,
    Implies,
    InRange,
    IsInt,
    Lam,
    Mul,
    Neg,
    Not,
    Num,
    Or,
    Relation,
    Sub,
    Sym,
    Term,
    unbind,
)

MOST_INSTANCES = 6  # values tried for one quantified variable
MOST_STEPS = 2
MOST_FACTS = 40

Slot = tuple[Sym, int]  # a function symbol and one of its argument places
Kind = type | tuple[type, ...]
_ARITHMETIC = (Num, Add, Sub, Mul, Div, Neg)
_STRUCTURE = (Connective, Not, Relation, IsInt, InRange, Between)
_COMPARISONS = (Relation, Not, Or, Iff, IsInt, InRange, Between, App, Sym)


def binds(term: Term) -> bool:
    return any(isinstance(arg, Lam) for arg in term.args)


def contains(term: Term, kind: type | UnionType | tuple[type, ...]) -> bool:
    """Whether a node of this kind occurs, under binders too."""
    return any(isinstance(part, kind) for part in term.walk())


def is_opaque(term: Term) -> bool:
    """A symbol, an application, ≈ or a term with a binder: arithmetic does not look inside."""
    return isinstance(term, Sym | App | Approx) or binds(term)


@lru_cache(maxsize=16384)
def atoms(term: Term) -> tuple[Term, ...]:
    """The outermost opaque subterms, formulas among them, in order of appearance."""
    if is_opaque(term):
        return (term,)
    return tuple(dict.fromkeys(atom for arg in term.args for atom in atoms(arg)))


def is_elementary(term: Term) -> bool:
    """Without binders or ≈."""
    return all(isinstance(atom, Sym | App) and not contains(atom, Lam) for atom in atoms(term))


@lru_cache(maxsize=16384)
def is_arithmetic(formula: Term) -> bool:
    """Comparisons, ranges and event symbols under connectives. Its real atoms may be anything."""
    return all(atom.sort != BOOL or isinstance(atom, App | Sym) for atom in atoms(formula))


@lru_cache(maxsize=16384)
def _indices(term: Term) -> tuple[tuple[Slot, Term], ...]:
    """The closed real arguments of function symbols, at any depth."""
    found = [pair for arg in term.args for pair in _indices(arg)]
    if isinstance(term, App):
        found += [
            ((term.head, place), arg)
            for place, arg in enumerate(term.args)
            if arg.sort == REAL and not arg.loose
        ]
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=4096)
def _triggers(predicate: Lam) -> tuple[Sym, frozenset[Slot], tuple[Term, ...]]:
    """Where the quantified variable is an index; failing that, the subterms that determine it."""
    variable, body = unbind(predicate)
    slots = frozenset(slot for slot, index in _indices(body) if index == variable)
    patterns = [
        term
        for term in body.walk()
        if term.args and variable in term.symbols and not term.loose and not slots
        if not isinstance(term, _ARITHMETIC + _STRUCTURE) and term.sort != BOOL
    ]
    return variable, slots, tuple(dict.fromkeys(patterns))


@lru_cache(maxsize=16384)
def _matches(pattern: Term, variable: Sym, term: Term) -> tuple[Term, ...]:
    """The values of the variable at which the pattern occurs in the term."""
    if not term.args or not pattern.symbols - {variable} <= term.symbols:
        return ()
    fits = type(pattern) is type(term) and not term.loose
    own = match(pattern, term, [variable]) if fits else None
    inner = (value for arg in term.args for value in _matches(pattern, variable, arg))
    return tuple(dict.fromkeys([*(own or {}).values(), *inner]))


def _values(predicate: Lam, terms: tuple[Term, ...]) -> list[Term]:
    variable, slots, patterns = _triggers(predicate)
    values = [index for term in terms for slot, index in _indices(term) if slot in slots]
    values += [v for each, term in product(patterns, terms) for v in _matches(each, variable, term)]
    match predicate.body:
        case Implies(InRange(Bound(), low, _), claim) if not (low.loose or claim.loose):
            values = [low]  # the claim is the same for each index
    near = (value for value in dict.fromkeys(values) if _steps(value) <= MOST_STEPS)
    return list(islice(near, MOST_INSTANCES))


def _steps(index: Term) -> int:
    """How often a number was added last. A recurrence would go on to k + 1 + 1 + … for ever."""
    stepped = isinstance(index, Add | Sub) and isinstance(index.right, Num)
    return 1 + _steps(index.args[0]) if stepped else 0


@remembered
def specialised(context: Context, fact: Theorem, value: Term) -> list[Theorem]:
    """The conjuncts of a universal fact at a value, freed of each guard that is easily met."""
    theorem = logic.specialise(fact, value)
    context.search.spend(theorem.conclusion.size / 150)
    found = _unguarded(context, theorem)
    if is_countable(fact.conclusion):  # it is known at each outcome already, for all its values
        return found
    return found + [there for each in found for there in at_outcomes(context, each)]


def _unguarded(context: Context, fact: Theorem) -> list[Theorem]:
    found = []
    for part in parts(fact):
        guard = part.conclusion.left if isinstance(part.conclusion, Implies) else None
        if guard is not None and (proof := _guard(context, guard)):
            found += _unguarded(context, logic.modus_ponens(part, proof))
        else:
            found.append(part)
    return found


def _guard(context: Context, guard: Term) -> Theorem | None:
    if not is_arithmetic(guard):
        return context.known.get(guard) or context.prove(guard)
    return context.easy(guard)


@remembered
def _general(context: Context, kind: Kind) -> list[Theorem]:
    """Universal facts, and guarded ones that arithmetic cannot use as they stand."""
    return [
        fact
        for fact in context.facts
        if isinstance(fact.conclusion, Forall | Implies) and not is_arithmetic(fact.conclusion)
        if _may_give(fact.conclusion, kind)
    ]


@lru_cache(maxsize=16384)
def _may_give(formula: Term, kind: Kind) -> bool:
    """Whether an instance of the formula, or one at an outcome, may be of this kind."""
    if isinstance(formula, kind):
        return True
    if isinstance(formula, Forall | AlmostSurely | Lam | Implies | And):
        parts = formula.args if isinstance(formula, And) else formula.args[-1:]
        return any(_may_give(part, kind) for part in parts)
    return False


def instances(context: Context, *terms: Term, kind: Kind = Term) -> list[Theorem]:
    """The universal facts that may give this kind, at the indices that occur in these terms."""
    symbols = frozenset[Sym]().union(*(term.symbols for term in terms))
    pending = [
        fact
        for fact in _general(context, kind)
        if not symbols.isdisjoint(fact.conclusion.symbols) or not fact.conclusion.symbols
    ]
    found = []
    while pending:
        fact = pending.pop(0)
        context.search.spend(0.02)
        if isinstance(fact.conclusion, Forall):
            values = _values(fact.conclusion.predicate, terms)
            new = [t for v in values for t in attempt(specialised, context, fact, v) or ()]
        else:
            new = [each for each in attempt(_freed, context, fact) or () if each is not fact]
        found += new
        pending += [each for each in new if isinstance(each.conclusion, Forall)]
    return found


@remembered
def _freed(context: Context, fact: Theorem) -> list[Theorem]:
    return _unguarded(context, fact)


def about(context: Context, kind: Kind, *terms: Term) -> list[Theorem]:
    """Facts and instances of this kind that share a symbol with the terms."""
    symbols = frozenset[Sym]().union(*(term.symbols for term in terms))
    return [
        fact
        for fact in context.facts + instances(context, *terms, kind=kind)
        if isinstance(fact.conclusion, kind) and not symbols.isdisjoint(fact.conclusion.symbols)
    ]


@remembered
def _by_atom(context: Context) -> dict[Term, list[Theorem]]:
    index = defaultdict(list)
    for fact in context.facts:
        if is_arithmetic(fact.conclusion):
            for atom in atoms(fact.conclusion):
                index[atom].append(fact)
    return index


def relevant(context: Context, *terms: Term, rounds: int = 3) -> list[Theorem]:
    """Arithmetic facts that are linked to the terms by shared atoms, the nearest first."""
    context.search.spend(sum(term.size for term in terms) / 250)
    index = _by_atom(context)
    seen: dict[Term, None] = {}
    found: dict[Term, Theorem] = {}
    frontier = _atoms_and_indices(terms)
    for turn in range(rounds):
        seen.update(dict.fromkeys(frontier))
        new = [fact for atom in frontier for fact in index.get(atom, ())]
        indexed = [atom for atom in frontier if not isinstance(atom, Sym)]
        if turn < 2 and (sought := (*indexed, *(() if turn else terms))):
            wanted = set(frontier)
            new += [
                fact
                for fact in instances(context, *sought, kind=_COMPARISONS)
                if is_arithmetic(fact.conclusion) and not wanted.isdisjoint(atoms(fact.conclusion))
            ]
        for fact in new:
            found.setdefault(fact.conclusion, fact)
        frontier = [a for a in _atoms_and_indices(f.conclusion for f in new) if a not in seen]
    return list(found.values())[:MOST_FACTS]


def _atoms_and_indices(terms: Iterable[Term]) -> list[Term]:
    found = [atom for term in terms for atom in atoms(term)]
    indices = [arg for atom in found if isinstance(atom, App) for arg in atom.args]
    return list(dict.fromkeys(found + [a for i in indices if i.sort == REAL for a in atoms(i)]))
