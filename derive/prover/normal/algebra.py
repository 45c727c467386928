"""Rational functions of atoms, written in one canonical way."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

from flint import fmpq_mpoly

from derive.kernel import logic
from derive.kernel.ring import RationalFunctions, ring, whole_exponent
from derive.kernel.theorem import Theorem
from derive.prover.context import Context
from derive.prover.rules import is_trivial
from derive.terms import (
    ONE,
    ZERO,
    Add,
    App,
    Bound,
    Div,
    Mul,
    Neg,
    Num,
    Sub,
    Sym,
    Term,
    conjunction,
    eq,
    ne,
    rational,
)

Powers = tuple[tuple[Term, int], ...]


@lru_cache(maxsize=65536)
def order(term: Term) -> tuple[Any, ...]:
    """A total order on terms, small ones first.

    A variable that a binder was opened at is newer than every other, so the order of what is under
    a binder does not depend on which variable that was.
    """
    label: object = ()
    if isinstance(term, Sym | App):
        symbol = term.head if isinstance(term, App) else term
        label = (symbol.serial, symbol.name)
    elif isinstance(term, Num | Bound):
        label = term.label
    return (term.size, type(term).__name__, label, *map(order, term.args))


def operands(term: Term) -> tuple[Term, ...] | None:
    """The children of a node that rational functions compute with. An atom gives None."""
    if isinstance(term, Num | Add | Sub | Mul | Div | Neg):
        return term.args
    return term.args[:1] if whole_exponent(term) is not None else None


def leaves(term: Term) -> list[Term]:
    """The atoms of the term as a rational function."""
    if (children := operands(term)) is None:
        return [term]
    return list(dict.fromkeys(leaf for child in children for leaf in leaves(child)))


def denominators(term: Term) -> list[Term]:
    found = [each for operand in operands(term) or () for each in denominators(operand)]
    if isinstance(term, Div):
        found.append(term.right)
    elif (whole_exponent(term) or 0) < 0:
        found.append(term.args[0])
    return [each for each in dict.fromkeys(found) if rational(each) is None]


def nonzero(context: Context, term: Term) -> Theorem | None:
    goal = ne(term, 0)
    return context.known.get(goal) or context.home(goal).easy(goal) or context.easy(goal)


def identity(context: Context, left: Term, right: Term) -> Theorem:
    """left = right as rational functions, cancelling what is easily not 0."""
    context.search.spend((left.size + right.size) / 400)
    proofs = {each: nonzero(context, each) for each in denominators(left - right)}
    known = list(filter(None, proofs.values()))
    for each, proof in proofs.items():
        # A denominator that was only rearranged is as little 0 as the one it came from.
        if known and proof is None and (derived := context.arith(ne(each, 0), *known)):
            context.remember(derived)
            proofs[each] = derived
    return ring(left, right, *filter(None, proofs.values()))


def total(terms: Iterable[Term]) -> Term:
    parts = list(terms)
    return reduce(Add, parts) if parts else ZERO


def product(factors: Iterable[Term]) -> Term:
    parts = [factor for factor in factors if factor != ONE]
    return reduce(Mul, parts) if parts else ONE


def monomial(powers: Powers) -> Term:
    return product(atom if power == 1 else atom**power for atom, power in powers)


def factors(term: Term) -> Powers:
    """Undo `monomial`."""
    if isinstance(term, Mul):
        return factors(term.left) + factors(term.right)
    power = whole_exponent(term)
    return ((term.args[0], power),) if power and power > 0 else ((term, 1),)


def monomials(field: RationalFunctions, polynomial: fmpq_mpoly) -> list[tuple[Fraction, Powers]]:
    """In canonical order, the highest first."""
    atoms = sorted(enumerate(field.atoms), key=lambda pair: order(pair[1]))
    found = [
        (
            Fraction(int(coefficient.p), int(coefficient.q)),
            tuple((atom, int(exponents[k])) for k, atom in atoms if exponents[k]),
        )
        for exponents, coefficient in polynomial.terms()
    ]
    return sorted(found, key=lambda m: [(order(a), k) for a, k in reversed(m[1])], reverse=True)


def written(terms: Iterable[tuple[Fraction, Powers]], scale: Fraction = Fraction(1)) -> Term:
    return total(product([Num(c * scale), monomial(powers)]) for c, powers in terms)


def written_quotient(field: RationalFunctions, top: fmpq_mpoly, bottom: fmpq_mpoly) -> Term:
    common = top.gcd(bottom)
    below = monomials(field, bottom / common)
    scale = 1 / below[0][0]
    numerator = written(monomials(field, top / common), scale)
    denominator = written(below, scale)
    return numerator if denominator == ONE else numerator / denominator


def simplified(term: Term) -> Term:
    """The canonical form if no denominator is 0. A guess: `identity` proves it."""
    field = RationalFunctions([term], lambda _: True)
    return written_quotient(field, *field.quotient(term))


def canonical(context: Context, term: Term) -> Theorem:
    field = RationalFunctions([term], lambda each: nonzero(context, each) is not None)
    return identity(context, term, written_quotient(field, *field.quotient(term)))


def coefficients(term: Term, atom: Term) -> list[Term] | None:
    """The term as a polynomial in one of its leaves, the constant first. A guess."""
    field = RationalFunctions([term, atom], lambda _: True)
    top, bottom = field.quotient(term)
    place = field.atoms.index(atom)
    if bottom.degrees()[place] > 0:
        return None
    found = []
    for power in range(max(top.degrees()[place], 0) + 1):
        found.append(written_quotient(field, top.subs({place: 0}), bottom))
        top = top.derivative(place) / (power + 1)
    return found


def keep_nonzero(context: Context, term: Term, changes: list[Theorem]) -> None:
    """A denominator such as P(B) that is not 0 can still be cancelled in its normal form."""
    for bottom in denominators(term):
        same = logic.rewrite(ne(bottom, 0), *changes)
        if not is_trivial(same) and (known := nonzero(context, bottom)):
            found = logic.modus_ponens(same, known)
            context.home(conjunction([found.conclusion, *found.hypotheses])).remember(found)


def moved(context: Context, term: Term, *args: Term) -> Theorem:
    """The term equals the same node with these first arguments, which equal its own."""
    names = [context.fresh("v") for _ in args]
    others = [context.fresh("w") for _ in args]
    same = [eq(name, other) for name, other in zip(names, others, strict=True)]
    rule = logic.congruence(
        term.rebuild([*names, *term.args[len(args) :]]), *map(logic.assume, same)
    )
    for each in reversed(same):
        rule = logic.discharge(each, rule)
    rule = logic.instantiate(
        rule, dict(zip([*names, *others], [*term.args[: len(args)], *args], strict=True))
    )
    for old, new in zip(term.args, args, strict=False):
        rule = logic.modus_ponens(rule, identity(context, old, new))
    return rule
