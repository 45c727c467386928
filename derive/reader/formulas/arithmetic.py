"""The little arithmetic that reading needs, to compare the terms at dots and to shift limits."""

from fractions import Fraction
from math import factorial

from derive.terms import ONE, ZERO, Add, Div, Exp, Factorial, Mul, Neg, Num, Pow, Sub, Term

Linear = dict[Term, Fraction]  # coefficients of atoms, with the constant under ONE
_SMALL = 64


def linear(term: Term) -> Linear:
    match term:
        case Num(value):
            return {ONE: value} if value else {}
        case Add(left, right):
            return _combined(linear(left), linear(right), 1)
        case Sub(left, right):
            return _combined(linear(left), linear(right), -1)
        case Neg(operand):
            return _combined({}, linear(operand), -1)
        case Mul(Num(value), other) | Mul(other, Num(value)):
            return _combined({}, linear(other), value)
    return {term: Fraction(1)}


def _combined(first: Linear, second: Linear, factor: Fraction | int) -> Linear:
    total = {atom: first.get(atom, 0) + factor * second.get(atom, 0) for atom in first | second}
    return {atom: Fraction(value) for atom, value in total.items() if value}


def difference(left: Term, right: Term) -> Fraction | None:
    """left − right, where that is a number."""
    rest = linear(left - right)
    return rest.get(ONE, Fraction(0)) if rest.keys() <= {ONE} else None


def shifted(term: Term, by: Fraction | int) -> Term:
    match term:
        case Num(value):
            return Num(value + by)
        case Add(left, Num(value)):
            return shifted(left, by + value)
        case Sub(left, Num(value)):
            return shifted(left, by - value)
    return term if not by else term + Num(by) if by > 0 else term - Num(-by)


def folded(term: Term) -> Term:
    """With small constants worked out, and x¹, x⁰, 1·x, x/1 and x ± 0 simplified."""
    if not term.args:
        return term
    term = term.rebuild([folded(arg) for arg in term.args])
    match term:
        case Add(_, Num(value)) | Sub(_, Num(value)):
            return shifted(term, 0)
        case Neg(Num(value)):
            return Num(-value)
        case Mul(Num(left), Num(right)):
            return Num(left * right)
        case Div(Num(left), Num(right)) if right:
            return Num(left / right)
        case Factorial(Num(value)) if value in range(_SMALL):
            return Num(factorial(int(value)))
        case Pow(Num(base), Num(power)) if base and power in range(-_SMALL, _SMALL):
            small = max(abs(base.numerator), base.denominator) < 10**_SMALL
            return Num(base ** int(power)) if small else term
        case Pow(_, Num(0)) | Pow(Num(1), _) | Exp(Num(0)):
            return ONE
        case Mul(Num(0), _) | Mul(_, Num(0)):
            return ZERO
        case Pow(other, Num(1)) | Mul(Num(1), other) | Mul(other, Num(1)) | Div(other, Num(1)):
            return other
        case Mul(Num(-1), other):
            return Neg(other)
    return term
