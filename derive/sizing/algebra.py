"""Arithmetic on terms that cancels and collects as it builds. Symbols are taken to be positive.

It only suggests: a formula is tested against its bound before anyone sees it.
"""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import reduce
from math import gcd, lcm

from flint import fmpz

from derive import terms as t
from derive.terms import ONE, ZERO, Num, Operand, Term, as_term

Powers = dict[Term, Fraction]

E = t.Exp(ONE)
_LARGEST_BITS = 2_000  # of a number that a power is worked out to
_UNIT = Fraction(1)


def factors(term: Term) -> tuple[Fraction, Powers]:
    """The coefficient, and each base with its rational exponent."""
    powers: Powers = {}
    coefficient = _gather(term, 1, powers)
    return coefficient, {base: exponent for base, exponent in powers.items() if exponent}


def _gather(term: Term, times: int, powers: Powers) -> Fraction:
    exponent = Fraction(times)
    match term:
        case Num(value) if _is_small(value, times):
            return value**times
        case t.Neg(operand):
            return _gather(operand, times, powers) * (-1 if times % 2 else 1)
        case t.Mul(left, right):
            return _gather(left, times, powers) * _gather(right, times, powers)
        case t.Div(left, right):
            return _gather(left, times, powers) * _gather(right, -times, powers)
        case t.Pow(base, Num(value)):
            if value.denominator == 1:
                return _gather(base, times * value.numerator, powers)
            term, exponent = base, value * times
    total = powers[term] = powers.get(term, 0) + exponent
    compound = isinstance(term, Num | t.Neg | t.Mul | t.Div | t.Pow)
    if compound and exponent != times and total.denominator == 1:  # roots have met: √u·√u
        del powers[term]
        return _gather(term, total.numerator, powers)
    return _UNIT


def _is_small(value: Fraction, times: int) -> bool:
    bits = (abs(value.numerator) | value.denominator).bit_length()
    return abs(times) == 1 or bits * abs(times) < _LARGEST_BITS


def product(coefficient: Fraction, powers: Mapping[Term, Fraction]) -> Term:
    """One fraction, with its factors in a fixed order."""
    if not coefficient:
        return ZERO
    if not powers:
        return Num(coefficient)
    above: list[Term] = [Num(abs(coefficient.numerator))] * (abs(coefficient.numerator) != 1)
    below: list[Term] = [Num(coefficient.denominator)] * (coefficient.denominator != 1)
    for base in sorted(powers, key=_rank) if len(powers) > 1 else powers:
        size = abs(powers[base])
        (above if powers[base] > 0 else below).append(base if size == 1 else base ** Num(size))
    result = reduce(t.Mul, above) if above else ONE
    if below:
        result = result / reduce(t.Mul, below)
    return -result if coefficient < 0 else result


def _rank(base: Term) -> tuple[int, str, int, int]:
    if isinstance(base, t.Sym):
        return 1, base.name, 0, 0
    place = 0 if isinstance(base, Num | t.Pi) or base == E else 2
    return place + 2 * isinstance(base, t.Log | t.Exp | t.App), "", base.size, hash(base)


def mul(*parts: Operand) -> Term:
    return product(*factors(reduce(t.Mul, map(as_term, parts))))


def div(above: Operand, below: Operand) -> Term:
    return product(*factors(as_term(above) / below))


def summands(term: Term) -> dict[Term, Fraction]:
    """Each summand with its coefficient, the constant under ONE. Numbers go into brackets."""
    found: dict[Term, Fraction] = {}
    pending = [(term, _UNIT)]
    while pending:
        part, weight = pending.pop()
        if isinstance(part, t.Add | t.Sub):
            pending += [(part.right, weight if isinstance(part, t.Add) else -weight)]
            pending += [(part.left, weight)]
            continue
        coefficient, powers = factors(part)
        key = product(_UNIT, powers)
        if isinstance(key, t.Add | t.Sub):
            pending.append((key, weight * coefficient))
        else:
            found[key] = found.get(key, 0) + weight * coefficient
    return {key: weight for key, weight in found.items() if weight}


def add(*parts: Operand) -> Term:
    found = summands(reduce(t.Add, map(as_term, parts))) if parts else {}
    ordered = sorted(found.items(), key=lambda item: item[1] < 0)
    if not ordered:
        return ZERO
    total = mul(ordered[0][1], ordered[0][0])
    for key, weight in ordered[1:]:
        total = total + mul(weight, key) if weight > 0 else total - mul(-weight, key)
    return total


def sub(left: Operand, right: Operand) -> Term:
    return add(left, -as_term(right))


def power(base: Term, raised: Operand) -> Term:
    exponent = as_term(raised)
    if base == ONE:
        return ONE
    match base:
        case t.Exp(operand) if base != E or not isinstance(exponent, Num):
            return exp(mul(operand, exponent))
        case t.Pow(inner, first) if not isinstance(first, Num):
            return power(inner, mul(first, exponent))
    if not isinstance(exponent, Num):
        return base**exponent
    if exponent.value.denominator == 1:
        return mul(base**exponent)
    return _root(base, exponent.value)


def _root(base: Term, exponent: Fraction) -> Term:
    """Whole powers of what is positive come out; the rest stays under one root."""
    coefficient, powers = factors(base)
    if not coefficient:
        return ZERO
    degree = exponent.denominator
    outside: list[Term] = []
    for factor, times in list(powers.items()):
        lone = len(powers) == 1 and coefficient == 1
        if isinstance(factor, t.Sym | t.Pi | t.Exp) and (times % degree == 0 or lone):
            outside.append(factor ** Num(powers.pop(factor) * exponent))
    whole = Fraction(*(_root_part(abs(n), degree) for n in coefficient.as_integer_ratio()))
    rest = product(coefficient / whole**degree, powers)
    if rest != ONE:
        outside.append(rest ** Num(exponent))
    return mul(Num(whole) ** Num(exponent.numerator), *outside)


def _root_part(number: int, degree: int) -> int:
    """An r whose power r^degree divides the number."""
    if degree > 64 or number.bit_length() > 64:
        return 1
    return reduce(int.__mul__, (int(p) ** (k // degree) for p, k in fmpz(number).factor()), 1)


def exp(operand: Term) -> Term:
    """Logarithms in the exponent come down as powers."""
    bases: dict[Term, list[Term]] = {}
    rest: list[Term] = []
    for key, weight in summands(operand).items():
        powers = factors(key)[1]
        logs = [base for base in powers if isinstance(base, t.Log)]
        sums = any(isinstance(base, t.Add | t.Sub) and powers[base] > 0 for base in powers)
        if len(logs) == 1 and powers[logs[0]] == 1 and not sums:
            exponent = mul(weight, key / logs[0])
            base = logs[0].operand
            if isinstance(exponent, t.Neg) or (isinstance(exponent, Num) and exponent.value < 0):
                base, exponent = div(1, base), mul(-1, exponent)
            bases.setdefault(exponent, []).append(base)
        elif key == ONE and abs(weight) == 1:
            bases.setdefault(ONE, []).append(E ** Num(weight))
        else:
            rest.append(mul(weight, key))
    parts = [power(mul(*group), exponent) for exponent, group in bases.items()]
    return mul(1, *parts, *([t.Exp(add(*rest))] if rest else []))


def log(operand: Term) -> Term:
    """Exponentials and symbolic powers come out of the logarithm."""
    coefficient, powers = factors(operand)
    parts: list[Term] = []
    for base in list(powers):
        if isinstance(base, t.Exp) and (base != E or (len(powers) == 1 and coefficient == 1)):
            parts.append(mul(powers.pop(base), base.operand))
        elif isinstance(base, t.Pow) and not isinstance(base.right, Num):
            parts.append(mul(powers.pop(base), base.right, log(base.left)))
    rest = product(coefficient, powers)
    return add(*parts, *([] if rest == ONE else [t.Log(rest)]))


def factored(term: Term) -> Term:
    """A sum with what all of its summands share taken out, over a common denominator."""
    found = summands(term)
    if len(found) < 2:
        return term
    shared = common_powers(factors(key)[1] for key in found)
    top = gcd(*(weight.numerator for weight in found.values()))
    common = product(Fraction(top, lcm(*(w.denominator for w in found.values()))), shared)
    return mul(common, add(*(mul(weight, key / common) for key, weight in found.items())))


def common_powers(products: Iterable[Powers]) -> Powers:
    """The least exponent of each base."""
    listed = list(products)
    bases = dict.fromkeys(base for powers in listed for base in powers)
    least = {base: min(powers.get(base, Fraction(0)) for powers in listed) for base in bases}
    return {base: exponent for base, exponent in least.items() if exponent}


def _plain_exp(operand: Term) -> Term:
    if isinstance(operand, t.Log):
        return operand.operand
    return ONE if operand == ZERO else t.Exp(operand)


_BUILDERS: dict[type[Term], Callable[..., Term]] = {
    t.Add: add,
    t.Sub: sub,
    t.Mul: mul,
    t.Div: div,
    t.Neg: lambda operand: mul(-1, operand),
    t.Pow: power,
    t.Log: log,
    t.Exp: _plain_exp,
}


def tidy(term: Term) -> Term:
    """The same value, with numbers folded and like parts cancelled."""
    if not term.args or isinstance(term, t.Lam):
        return term
    args = [tidy(arg) for arg in term.args]
    builder = _BUILDERS.get(type(term))
    return builder(*args) if builder else term.rebuild(args)
