"""A bound as a mathematician would write it. This only suggests: the kernel proves the step."""

import operator
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce

import sympy

from derive import terms as t
from derive.sizing.algebra import add, factored, factors, mul, product, summands, tidy
from derive.terms import Term
from derive.terms.names import class_name

MOST_NODES = 80  # of a term that is factorised
MOST_BITS = 100  # of a number that is worked out; (5/4)¹⁰⁰ stays a power
_SMALL_POWERS = tuple(t.Num(k) for k in (2, 3, 4))
_OPERATIONS: dict[type, Callable[..., sympy.Expr]] = {
    t.Add: operator.add,
    t.Sub: operator.sub,
    t.Mul: operator.mul,
    t.Div: operator.truediv,
    t.Neg: operator.neg,
}


def neat(term: Term) -> Term:
    """The shortest of its tidied, expanded and factorised forms, with Latin letters first."""
    tidied = tidy(term)
    return term if _bits(tidied) > max(MOST_BITS, _bits(term)) else _ordered(_shortest(tidied))


def _bits(term: Term) -> int:
    numbers = (part.value for part in term.walk() if isinstance(part, t.Num))
    return max(((abs(x.numerator) | x.denominator).bit_length() for x in numbers), default=0)


@lru_cache(maxsize=4096)
def _shortest(term: Term) -> Term:
    if not term.args or any(isinstance(arg, t.Lam) for arg in term.args):
        return term
    term = tidy(term.rebuild([_shortest(arg) for arg in term.args]))
    if term.sort != t.REAL:
        return term
    match term:
        case t.Pow(t.Abs(inner), t.Num(order)) if order % 2 == 0:
            return tidy(inner**term.right)
    expanded = _expanded(term)
    return min(_factorised(term), term, expanded, factored(expanded), key=lambda each: each.size)


def _factorised(term: Term) -> Term:
    """As a product of irreducible polynomials in its atoms, where that has fewer signs."""
    atoms: dict[Term, sympy.Dummy] = {}

    def rational(part: Term) -> sympy.Expr:
        if isinstance(part, t.Num):
            return sympy.Rational(part.value)
        if isinstance(part, t.Pow) and part.right in _SMALL_POWERS:
            return rational(part.left) ** rational(part.right)
        if type(part) in _OPERATIONS:
            return _OPERATIONS[type(part)](*map(rational, part.args))
        return atoms.setdefault(part, sympy.Dummy())

    def written(polynomial: sympy.Poly) -> Term:
        return add(
            *(
                mul(int(weight), *(atom**k for atom, k in zip(atoms, orders, strict=True) if k))
                for orders, weight in polynomial.terms()
            )
        )

    if term.size > MOST_NODES or not any(isinstance(p, t.Add | t.Sub) for p in term.walk()):
        return term
    halves = sympy.fraction(sympy.together(rational(term)))
    if not atoms:
        return term
    if sympy.expand(halves[0]) == 0:
        return t.ZERO
    coefficient, powers = Fraction(1), Counter[Term]()
    for half, side in zip(halves, (1, -1), strict=True):
        weight, parts = sympy.Poly(half, *atoms.values(), domain="QQ").factor_list()
        coefficient *= Fraction(weight.p, weight.q) ** side
        for part, times in parts:
            powers[written(part)] += side * times
    odd = [base for base, times in powers.items() if times % 2 and isinstance(base, t.Sub)]
    # A probability is taken from 1, and a sign goes into a difference.
    flipped = [base for base in odd if base.args[1] == t.ONE and len(odd) > 1]
    if (coefficient < 0) != len(flipped) % 2:
        flipped = flipped[:-1] or odd[-1:] * (not flipped)
    for base in flipped:
        powers[add(-base)], coefficient = powers.pop(base), -coefficient
    tidied = product(coefficient, {base: Fraction(k) for base, k in powers.items() if k})
    return term if tidied.size == term.size and isinstance(term, t.Mul | t.Div | t.Neg) else tidied


def _expanded(term: Term) -> Term:
    parts: list[Term] = []
    for key, weight in summands(term).items():
        sums = [b for b, power in factors(key)[1].items() if power == 1 and len(summands(b)) > 1]
        if sums:
            rest = mul(weight, key / sums[0])
            parts += [mul(rest, inner, times) for inner, times in summands(sums[0]).items()]
        else:
            parts.append(mul(weight, key))
    return add(*parts)


def _ordered(term: Term) -> Term:
    if isinstance(term, t.Mul):
        return reduce(t.Mul, sorted(map(_ordered, _multiplied(term)), key=_place))
    if not term.args or any(isinstance(arg, t.Lam) for arg in term.args):
        return term
    return term.rebuild([_ordered(arg) for arg in term.args])


def _multiplied(term: Term) -> list[Term]:
    if isinstance(term, t.Mul):
        return _multiplied(term.left) + _multiplied(term.right)
    return [term]


def _place(factor: Term) -> int:
    base = factor.left if isinstance(factor, t.Pow) else factor
    if isinstance(base, t.Sym):
        return 1 if class_name(base) else 2 + base.name.startswith("\\")
    return 0 if isinstance(factor, t.Num) else 4
