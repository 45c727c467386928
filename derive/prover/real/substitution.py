"""Changes of variable: a root becomes a symbol, or infinity becomes 0."""

from collections.abc import Iterator
from dataclasses import dataclass

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.real.leaf import inner_atoms
from derive.prover.real.scope import Scope, Solve
from derive.prover.real.signs import NONNEGATIVE, POSITIVE, Sign, has_sign, sign, statement
from derive.prover.rules import back, discharge_all, mp, need, rewritten, right_of
from derive.terms import IsInt, Pow, Sym, Term, eq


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


def reciprocals(scope: Scope, goal: Term) -> Iterator[Change]:
    """For each positive symbol that may be large."""
    for symbol in sorted(goal.symbols, key=hash):
        turned = ("reciprocal", symbol) in scope.done
        large = scope.points.size and scope.columns[symbol].max() > 100
        if large and not turned and has_sign(scope, symbol, POSITIVE):
            new = scope.fresh(symbol.name)
            yield Change(symbol, 1 / new, new, 1 / symbol, POSITIVE)


def changed(scope: Scope, goal: Term, change: Change, solve: Solve) -> Theorem:
    guards = [eq(change.old, change.value), statement(change.new, change.sign)]
    equation, signed = map(logic.assume, guards)
    facts = [
        rewritten(fact, equation) if change.old in fact.conclusion.symbols else fact
        for fact in scope.facts
        if fact.conclusion != IsInt(change.old)
    ]
    inner = scope.within(
        [signed, *facts], {**scope.columns, change.new: scope.points.values(change.inverse)}
    )
    inner.done |= {("reciprocal", change.new)}
    form = logic.rewrite(goal, equation)
    general = discharge_all(guards, back(form, need(solve(inner, right_of(form)))))
    special = logic.instantiate(general, {change.new: change.inverse})
    undone = need(scope.provers.settle(scope, special.conclusion.args[0]))
    return mp(special, undone, need(has_sign(scope, change.inverse, change.sign)))
