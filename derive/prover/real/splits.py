"""Cases that remove a kink, a power of zero or a logarithm of zero, and equations solved away."""

from collections.abc import Iterator
from math import ceil, floor
from typing import NamedTuple

from derive import terms
from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.context import attempt
from derive.prover.floats import Floats
from derive.prover.real.field import is_plain, structure
from derive.prover.real.forms import polynomial, standard
from derive.prover.real.leaf import inner_atoms
from derive.prover.real.normal import turning
from derive.prover.real.scope import Scope
from derive.prover.real.signs import NONNEGATIVE, NONPOSITIVE, NONZERO, guess, nonzero, sign
from derive.prover.rules import mp, need, rewritten, right_of
from derive.terms import Eq, Num, Sym, Term, eq, rational

MOST_PEELED = 20  # an integer is tried value by value up to here


def kink(scope: Scope, goal: Term) -> Term | None:
    """Where to split a standard goal. The solver itself deals with a fact's outermost kinks."""
    inner = [a for forms in scope.normal_facts.values() for a in inner_atoms(forms[0].conclusion)]
    found = (condition for term in (goal, *inner) for condition in _kinks(scope, term))
    return next((each for each in found if not scope.has_decided(each)), None)


def _kinks(scope: Scope, term: Term) -> Iterator[Term]:
    """Conditions on which to split a normal term or formula, the innermost first."""
    if is_plain(term) or not term.symbols:
        return
    for arg in term.args:
        yield from _kinks(scope, arg)
    match term:
        case terms.Abs() | terms.Min() | terms.Max():
            gap = attempt(standard, scope, turning(term) >= 0)
            yield from sign_changes(scope, right_of(gap)) if gap else ()
            # If one case is empty, let it be the strict one, which is easier to refute.
            yield turning(term) >= 0 if 1 in guess(scope, turning(term)) else turning(term) <= 0
        case terms.Ite() | terms.Indicator():
            yield term.condition
        case terms.Log(operand) if term not in scope.tower.logs:
            yield from _zeros(scope, operand)
        case terms.Pow(base, exponent) if term not in scope.tower.reductions:
            literal = rational(exponent)
            if literal is None or literal.denominator > 1 or abs(literal) > 64:
                yield from _zeros(scope, base if base.symbols else exponent)


def is_resolved(scope: Scope, goal: Term) -> bool:
    """Whether the normal form found each logarithm and power of a standard goal to be defined."""
    tower = scope.tower
    open_ended = [a for a in inner_atoms(goal) if isinstance(a, terms.Log | terms.Pow)]
    return all(atom in tower.logs or atom in tower.reductions for atom in open_ended)


def sign_changes(scope: Scope, relation: Term) -> Iterator[Term]:
    """For a standard comparison of several factors, the sign of each that takes both."""
    factors = scope.field.factors(polynomial(scope, relation))[1]
    odd = [scope.field.term(factor) for factor, times in factors if times % 2]
    for factor in sorted(odd, key=lambda factor: factor.size) if len(odd) > 1 else ():
        if guess(scope, factor) >= NONZERO:
            yield factor >= 0


def _zeros(scope: Scope, term: Term) -> Iterator[Term]:
    """Where a factor vanishes or changes sign."""
    for factor, _ in scope.field.factors(scope.field.poly(term))[1]:
        base = scope.field.term(factor)
        side = sign(scope, base).sign
        if side in (NONNEGATIVE, NONPOSITIVE):
            yield eq(base, 0)
        elif len(side) > 1:
            yield base > 0


class Solution(NamedTuple):
    equation: Theorem  # symbol = value
    source: Theorem  # the fact that says no more than that


def solution(scope: Scope, among: frozenset[Sym]) -> Solution | None:
    """From an equation that is linear in one of these symbols. A count is solved for last."""
    for fact in scope.facts:
        equation = fact.conclusion
        symbols = equation.symbols & among if isinstance(equation, Eq) else ()
        for symbol in sorted(symbols, key=lambda s: (s not in equation.args, hash(s))):
            counts = {s for s in equation.symbols if terms.IsInt(s) in scope.known}
            if symbol in counts and counts != equation.symbols:
                continue
            if theorem := attempt(_solved, scope, fact, symbol):
                return Solution(theorem, fact)
    return None


def _solved(scope: Scope, fact: Theorem, symbol: Sym) -> Theorem | None:
    field, (left, right) = scope.field, fact.conclusion.args
    for side, other in ((left, right), (right, left)):
        if side == symbol and symbol not in other.symbols:
            return fact if side is left else logic.symmetry(fact)
    if any(symbol in atom.symbols for atom in structure(left, right)[0] if atom != symbol):
        return None
    fact = mp(standard(scope, fact.conclusion), fact)
    coefficients = field.coefficients(polynomial(scope, fact.conclusion), symbol)
    if max(coefficients, default=0) != 1:
        return None
    value = field.ratio(-coefficients.get(0, 0 * field.one), coefficients[1])
    return scope.arith(eq(symbol, value), fact, need(nonzero(scope, field.term(coefficients[1]))))


def eliminated(scope: Scope, found: Solution) -> Scope:
    """The scope with a value in place of a symbol."""
    symbol, value = found.equation.conclusion.args

    def without(fact: Theorem) -> Theorem:
        return rewritten(fact, found.equation) if symbol in fact.conclusion.symbols else fact

    facts = [without(fact) for fact in scope.facts if fact is not found.source]
    # The value is defined, and that may have been known only through the equation.
    facts += filter(None, (nonzero(scope, bottom) for bottom in structure(value)[1]))
    inner = scope.within(facts, scope.columns)
    for fact in map(without, list(scope.aside.values())):
        inner.aside.setdefault(fact.conclusion, fact)
    return inner


def smallest_count(scope: Scope, goal: Term) -> Term | None:
    """n = its least value, for an integer n, where the goal may fail between small integers."""
    for symbol in sorted(goal.symbols, key=hash):
        column = scope.columns[symbol]
        if terms.IsInt(symbol) not in scope.known or not abs(least := column.min()) < MOST_PEELED:
            continue
        between = Floats({**scope.columns, symbol: column + 0.5}, len(column)).fails(goal)
        failing = column[between & (column < column.max())]
        if (len(failing) and failing.max() < MOST_PEELED) or column.max() < MOST_PEELED:
            return eq(symbol, int(least))
    return None


def integer_bounds(scope: Scope) -> Iterator[Theorem]:
    """What strict facts say of integers, as bounds that serve arguments about reals too."""
    for formula in scope.known:
        match formula:
            case terms.Not(Eq(Sym() as n, Num(k))) | terms.Lt(Num(k), Sym() as n):
                wishes = [n >= floor(k) + 1]
            case terms.Lt(Sym() as n, Num(k)):
                wishes = [n <= ceil(k) - 1]
            case terms.Lt(Sym() as n, Sym() as m) if terms.IsInt(m) in scope.known:
                wishes = [n + 1 <= m]
            case _:
                continue
        for wish in wishes if terms.IsInt(n) in scope.known else ():
            if wish not in scope.known and not scope.fails(wish):
                yield from filter(None, [scope.arith(wish, *scope.plain, integers=True)])
