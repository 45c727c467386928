"""Changes of variable: a subterm becomes a symbol, or infinity becomes 0."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.real.leaf import inner_atoms
from derive.prover.real.points import draw
from derive.prover.real.scope import Scope, Solve
from derive.prover.real.signs import (
    ANY,
    NONNEGATIVE,
    POSITIVE,
    Sign,
    has_sign,
    nonzero,
    sign,
    statement,
)
from derive.prover.rules import back, discharge_all, mp, need, rewritten, right_of
from derive.terms import TRUE, Abs, Erfc, IsInt, Pow, Sym, Term, eq, replace

MOST_ABSOLUTE = 4


@dataclass(frozen=True)
class Change:
    """old = value, in terms of new = inverse, which has this sign."""

    old: Sym
    value: Term
    new: Sym
    inverse: Term
    sign: Sign


def roots(scope: Scope, goal: Term) -> Iterator[Change]:
    """For each root of a symbol, and for a sole root that is linear in one."""
    field = scope.field
    atoms = [a for a in inner_atoms(goal) if isinstance(a, Pow) and a in scope.tower.reductions]
    for atom in sorted(atoms, key=lambda atom: atom.size):
        for symbol in sorted(atom.symbols, key=hash):
            radicand = field.poly(atom.left)
            coefficients = field.coefficients(radicand, symbol)
            others = [a for a in field.degrees(radicand) if a != symbol and symbol in a.symbols]
            shared = any(symbol in other.symbols for other in atoms if other != atom)
            if others or max(coefficients) != 1 or not coefficients[1].is_constant():
                continue
            if atom.left == symbol or not shared:
                new = scope.fresh(symbol.name)
                rest = field.term(coefficients.get(0, 0 * radicand))
                value = (new ** scope.tower.reductions[atom].degree - rest) / field.term(
                    coefficients[1]
                )
                side = POSITIVE if sign(scope, atom).sign == POSITIVE else NONNEGATIVE
                yield Change(symbol, value, new, atom, side)
                break


def tail(scope: Scope, goal: Term) -> Change | None:
    """For a sole erfc whose operand is a multiple of a symbol."""
    field, atoms = scope.field, [a for a in inner_atoms(goal) if isinstance(a, Erfc) and a.symbols]
    if len(atoms) != 1 or isinstance(operand := atoms[0].operand, Sym):
        return None
    for symbol in sorted(operand.symbols, key=lambda s: (IsInt(s) in scope.known, hash(s))):
        top, bottom = field.quotient(operand)
        multiple = field.coefficients(top, symbol)
        scale = field.ratio(bottom, multiple[1]) if multiple.keys() == {1} else symbol
        if symbol not in scale.symbols and nonzero(scope, scale):
            new = scope.fresh(symbol.name)
            return Change(symbol, scale * new, new, operand, sign(scope, operand).sign)
    return None


def reciprocal(scope: Scope, symbol: Sym) -> Change | None:
    """For a positive symbol that is not itself a reciprocal."""
    if ("reciprocal", symbol) in scope.done or not has_sign(scope, symbol, POSITIVE):
        return None
    new = scope.fresh(symbol.name)
    return Change(symbol, 1 / new, new, 1 / symbol, POSITIVE)


def changed(scope: Scope, goal: Term, change: Change, solve: Solve) -> Theorem:
    guards = [
        eq(change.old, change.value),
        TRUE if change.sign == ANY else statement(change.new, change.sign),
    ]
    equation, sign_of_new = map(logic.assume, guards)
    facts = [
        rewritten(fact, equation) if change.old in fact.conclusion.symbols else fact
        for fact in scope.facts
        if fact.conclusion != IsInt(change.old)
    ]
    inner = scope.within(
        [sign_of_new, *facts], {**scope.columns, change.new: scope.points.values(change.inverse)}
    )
    inner.done |= {("reciprocal", change.new)}
    form = logic.rewrite(goal, equation)
    general = discharge_all(guards, back(form, need(solve(inner, right_of(form)))))
    special = logic.instantiate(general, {change.new: change.inverse})
    undone = need(scope.provers.settle(scope, special.conclusion.args[0]))
    signed = (
        logic.tautology(TRUE)
        if change.sign == ANY
        else has_sign(scope, change.inverse, change.sign)
    )
    return mp(special, undone, need(signed))


def without_absolute_values(scope: Scope, goal: Term, solve: Solve) -> Theorem | None:
    """Prove the goal for symbols in place of absolute values, bound by the triangle inequality.

    That spares a split on each sign, which is dear where the values are inside other functions.
    """
    inside = (part for atom in inner_atoms(goal) for part in atom.walk())
    if not any(isinstance(part, Abs) for part in inside):
        return None
    found = list(dict.fromkeys(p for p in goal.walk() if isinstance(p, Abs) and p.symbols))
    names: dict[Term, Term] = {atom: scope.fresh("r") for atom in found[:MOST_ABSOLUTE]}
    general = replace(goal, names)
    wishes = [atom >= 0 for atom in names]
    wishes += [u <= v + w for u, v, w in permutations(names, 3) if hash(v) < hash(w)]
    wishes += [u <= v for u, v in permutations(names, 2)]
    wishes += [atom > 0 for atom in names]
    plain = [wish for wish in wishes if not scope.fails(wish)]
    proofs = [*filter(None, (scope.provers.settle(scope, wish) for wish in plain)), *scope.facts]
    known = {replace(proof.conclusion, names): proof for proof in proofs}
    guards = [guard for guard in known if guard.symbols <= general.symbols]
    columns = draw(tuple(guards), general)
    inner = scope.within(map(logic.assume, guards), columns)
    inner.aside = dict(inner.known)
    theorem = discharge_all(guards, need(solve(inner, general)))
    values = {name: atom for atom, name in names.items() if isinstance(name, Sym)}
    return mp(logic.instantiate(theorem, values), *(known[guard] for guard in guards))
