"""Exact ties between irrational numbers, such as √2/√200 = 1/10, which balls never resolve.

A number is written as a rational combination of products of atoms: roots of primes, logarithms of
primes, π and e. Only "zero" is a result.
"""

from collections.abc import Mapping
from fractions import Fraction
from math import floor

from flint import fmpz

from derive import terms as t
from derive.terms import Sym, Term

Atom = tuple[str, int]  # ("prime", p), ("log", p), ("pi", 0) or ("e", 0)
Monomial = frozenset[tuple[Atom, Fraction]]
Combination = dict[Monomial, Fraction]

_CONSTANT: Monomial = frozenset()
_E: Atom = ("e", 0)
_ONE = Fraction(1)
_LARGEST_EXPONENT = 4096
_MOST_PRODUCTS = 256


class _Opaque(Exception):
    """The number has no such form, or too long a one."""


def is_zero(term: Term, values: Mapping[Sym, Fraction]) -> bool:
    """True only if the term, which must be defined, is exactly 0."""
    try:
        return not _form(term, values)
    except _Opaque:
        return False


def _form(term: Term, values: Mapping[Sym, Fraction]) -> Combination:
    match term, *(_form(arg, values) for arg in term.args):
        case (t.Num(value),):
            return _sum({_CONSTANT: value})
        case (Sym() as symbol,):
            return _sum({_CONSTANT: values[symbol]})
        case (t.Pi(),):
            return _monomial({("pi", 0): _ONE})
        case t.Neg(), dict(u):
            return _negated(u)
        case t.Add(), dict(u), dict(v):
            return _sum(u, v)
        case t.Sub(), dict(u), dict(v):
            return _sum(u, _negated(v))
        case t.Mul(), dict(u), dict(v):
            return _product(u, v)
        case t.Div(), dict(u), dict(v):
            return _quotient(u, v)
        case t.Pow(), dict(u), dict(v):
            return _power(u, v[_CONSTANT]) if set(v) == {_CONSTANT} else _exp(_product(v, _log(u)))
        case t.Exp(), dict(u):
            return _exp(u)
        case t.Log(), dict(u):
            return _log(u)
        case t.LogBase(), dict(base), dict(u):
            return _quotient(_log(u), _log(base))
    raise _Opaque


def _sum(*parts: Combination) -> Combination:
    total: Combination = {}
    for part in parts:
        for monomial, weight in part.items():
            total[monomial] = total.get(monomial, 0) + weight
    return {monomial: weight for monomial, weight in total.items() if weight}


def _negated(u: Combination) -> Combination:
    return {monomial: -weight for monomial, weight in u.items()}


def _monomial(powers: Mapping[Atom, Fraction], weight: Fraction = _ONE) -> Combination:
    """Whole powers of primes go into the weight."""
    kept = {}
    for atom, exponent in powers.items():
        if atom[0] == "prime":
            if abs(exponent) > _LARGEST_EXPONENT:
                raise _Opaque
            weight *= Fraction(atom[1]) ** floor(exponent)
            exponent %= 1
        if exponent:
            kept[atom] = exponent
    return {frozenset(kept.items()): weight}


def _product(u: Combination, v: Combination) -> Combination:
    if len(u) * len(v) > _MOST_PRODUCTS:
        raise _Opaque
    parts = []
    for first, a in u.items():
        for second, b in v.items():
            powers = dict(first)
            for atom, exponent in second:
                powers[atom] = powers.get(atom, 0) + exponent
            parts.append(_monomial(powers, a * b))
    return _sum(*parts)


def _quotient(u: Combination, v: Combination) -> Combination:
    for monomial in v.keys() & u.keys():
        ratio = {_CONSTANT: u[monomial] / v[monomial]}
        if _product(ratio, v) == u:
            return ratio
    return _product(u, _power(v, -_ONE))


def _atoms(u: Combination) -> dict[Atom, Fraction]:
    """A positive product, as powers of atoms alone. Every atom is positive."""
    if len(u) != 1 or min(u.values()) < 0:
        raise _Opaque
    [(monomial, weight)] = u.items()
    powers = dict(monomial)
    for number, side in ((weight.numerator, 1), (weight.denominator, -1)):
        if number.bit_length() > _LARGEST_EXPONENT:
            raise _Opaque
        # A large factor may stay composite, which can only hide a tie.
        for prime, times in fmpz(number).factor_smooth(20):
            atom = ("prime", int(prime))
            powers[atom] = powers.get(atom, Fraction(0)) + side * times
    return powers


def _power(u: Combination, exponent: Fraction) -> Combination:
    if exponent == 2:
        return _product(u, u)
    return _monomial({atom: times * exponent for atom, times in _atoms(u).items()})


def _log(u: Combination) -> Combination:
    powers = _atoms(u)
    parts = [{_CONSTANT: powers.pop(_E, Fraction(0))}]
    if any(kind != "prime" for kind, _ in powers):
        raise _Opaque
    return _sum(*parts, *(_monomial({("log", p): _ONE}, k) for (_, p), k in powers.items()))


def _exp(u: Combination) -> Combination:
    powers: dict[Atom, Fraction] = {}
    for monomial, weight in u.items():
        match list(monomial):
            case []:
                powers[_E] = weight
            case [(("log", prime), 1)]:
                powers["prime", prime] = weight
            case _:
                raise _Opaque
    return _monomial(powers)
