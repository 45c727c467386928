"""Finite maxima and quantifiers over a range, each named by an index at which it is decided."""

from collections.abc import Callable

from derive.kernel import logic
from derive.kernel.axioms import analysis
from derive.kernel.schematic import P, p, x
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, attempt, for_range, lemma
from derive.prover.facts import atoms, is_arithmetic, specialised
from derive.prover.rules import (
    back,
    cases,
    eliminate,
    instance,
    mp,
    need,
    parts,
    rewritten,
    right_of,
    witness,
)
from derive.terms import (
    ZERO,
    And,
    Exists,
    Forall,
    Iff,
    Implies,
    InRange,
    Lam,
    Maximum,
    Minimum,
    Sym,
    Term,
    apply,
    lam,
)

MOST_INDICES = 6

Ends = tuple[Term, Term]


@lemma
def decisive(context: Context, kind: Callable[[Lam], Term]) -> Theorem:
    """Some x decides the quantifier: it holds exactly if p(x) does."""
    whole = kind(P)
    decides = lam(x, Iff(whole, p(x)))
    constant = context.fresh("c")

    def at(value: Term, *facts: Theorem) -> Theorem:
        return witness(decides, value, logic.tautology(decides(value), *facts))

    if kind is Exists:
        some = eliminate(
            logic.assume(whole), constant, at(constant, *map(logic.assume, (whole, p(constant))))
        )
        first = logic.discharge(p(ZERO), witness(P, ZERO, logic.assume(p(ZERO))))
        return cases(whole, some, at(ZERO, logic.assume(~whole), first))
    every = at(ZERO, logic.assume(whole), logic.specialise(logic.assume(whole), ZERO))
    found = logic.discharge(~p(constant), at(constant, *map(logic.assume, (~whole, ~p(constant)))))
    absent = logic.assume(~Exists(decides))
    always = logic.generalise(constant, logic.tautology(p(constant), found, absent))
    forced = logic.tautology(
        Exists(decides), logic.discharge(absent.conclusion, always), logic.assume(~whole)
    )
    return cases(whole, every, forced)


def range_of(term: Term) -> Ends | None:
    """The ends, for a finite maximum or minimum, or a quantifier over integers."""
    match term:
        case Maximum(low, high) | Minimum(low, high):
            return low, high
        case Forall(Lam(Implies(InRange(_, low, high), _))) | Exists(
            Lam(And(InRange(_, low, high), _))
        ) if not (low.loose or high.loose):
            return low, high
    return None


def attained(context: Context, atom: Term) -> Theorem:
    match atom:
        case Maximum(low, high, function) | Minimum(low, high, function):
            rule = (
                analysis.MAXIMUM_ATTAINED
                if isinstance(atom, Maximum)
                else analysis.MINIMUM_ATTAINED
            )
            return context.apply(rule, m=low, n=high, f=function)
    return instance(decisive(type(atom)), p=atom.args[0])


def _for_all(context: Context, atom: Term, equation: Theorem) -> Theorem:
    """What the naming index tells of every other one in the range."""
    low, high = range_of(atom) or (ZERO, ZERO)
    index = context.fresh("i")
    inside = logic.assume(InRange(index, low, high))
    match atom:
        case Maximum(_, _, function) | Minimum(_, _, function):
            both = mp(instance(analysis.FINITE_BOUNDS, a=index, m=low, n=high, f=function), inside)
            each = logic.conjunct(both, int(isinstance(atom, Maximum)))
        case Forall():
            each = logic.discharge(atom, mp(logic.specialise(logic.assume(atom), index), inside))
        case Exists(predicate):
            holds = predicate(index).args[1]
            found = witness(predicate, index, logic.conjoin(inside, logic.assume(holds)))
            each = logic.discharge(holds, found)
    return for_range(index, low, high, rewritten(each, equation))


def _is_stated_for_all(fact: Term) -> bool:
    return isinstance(fact, Forall) or (isinstance(fact, Implies) and not is_arithmetic(fact.right))


def name_indices(context: Context, goal: Term) -> Theorem | None:
    """Replace each such atom by its value at an index, and try the indices in the facts."""
    if isinstance(goal, Forall) or not context.search.has(Maximum, Minimum, Forall, Exists):
        return None
    functions = {symbol for symbol in goal.symbols if symbol.domain}
    facts = [
        fact
        for fact in context.facts
        if not functions.isdisjoint(fact.conclusion.symbols)
        and not _is_stated_for_all(fact.conclusion)
    ]
    stated = [goal, *(fact.conclusion for fact in facts)]
    found = [atom for formula in stated for atom in atoms(formula) if range_of(atom)]
    found = [a for a in dict.fromkeys(found) if a not in context.done or a in atoms(goal)]
    if not found:
        return None
    named: list[tuple[Theorem, Sym]] = []
    equations, inner = [], context.having_done(*found)
    for atom in found:
        existence, constant = attained(context, atom), context.fresh("c")
        supposed = parts(logic.assume(apply(existence.conclusion.args[0], [constant])))
        equation = supposed[-1]
        named.append((existence, constant))
        equations.append(equation)
        inner = inner.knowing(*supposed, _for_all(context, atom, equation))
    inner = inner.knowing(*(rewritten(fact, *equations) for fact in facts))
    inner = _instantiated(inner, found, [constant for _, constant in named])
    simpler = logic.rewrite(goal, *equations)
    theorem = back(simpler, need(inner.prove(right_of(simpler))))
    for existence, constant in reversed(named):
        theorem = eliminate(existence, constant, theorem)
    return theorem


def _instantiated(context: Context, found: list[Term], constants: list[Sym]) -> Context:
    """With each universal fact over these ranges put at each index that may lie there."""
    new: list[Theorem] = []
    for ends in dict.fromkeys(map(range_of, found)):
        indices: list[Term] = [
            c for c, atom in zip(constants, found, strict=True) if range_of(atom) == ends
        ]
        indices += [f.index for f in context.known if isinstance(f, InRange) and f.args[1:] == ends]
        for fact in context.facts:
            if isinstance(fact.conclusion, Forall) and range_of(fact.conclusion) == ends:
                for index in list(dict.fromkeys(indices))[:MOST_INDICES]:
                    new += attempt(specialised, context, fact, index) or []
    return context.knowing(*new)
