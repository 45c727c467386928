"""Guessing T with T(k + 1) − T(k), or T(k + 1)/T(k), equal to a given term."""

from derive.prover.calculus.monomials import (
    at,
    expanded,
    factored,
    geometric,
    linear,
    natural_number,
    partial_fractions,
    plain,
    polynomial,
    raised,
    single,
)
from derive.prover.context import attempt
from derive.prover.normal import algebra
from derive.prover.rules import Stuck
from derive.terms import ONE, ZERO, Add, Binomial, Factorial, Log, Mul, Num, Sym, Term, rational

FURTHEST_SHIFT = 3
HIGHEST_DEGREE = 8


def antidifference(term: Term, k: Sym) -> Term | None:
    for method in (_of_powers, _by_cancelling, _hypergeometric):
        if (found := attempt(method, term, k)) is not None:
            return found
    return None


def _of_powers(term: Term, k: Sym) -> Term:
    """Polynomials times rᵏ: the highest power is removed, again and again."""
    found = []
    for part in expanded(term, k):
        ratio, rest = geometric(part, k)
        left = polynomial(rest.core, k)
        if left is None or len(left) > HIGHEST_DEGREE:
            raise Stuck
        result: Term = ZERO
        remainder = rest.core
        while remainder != ZERO and left is not None:
            size = len(left)
            piece = left[-1] * (k**size / size if ratio == ONE else k ** (size - 1) / (ratio - 1))
            result = plain(result + piece)
            remainder = plain(remainder - ratio * at(piece, k, k + 1) + piece)
            left = polynomial(remainder, k)
        found.append(result * part.without(k).term)
    return algebra.total(found)


def _cancelled(parts: dict[Term, Term], k: Sym) -> tuple[list[tuple[Term, Term]], dict[Term, Term]]:
    """Σ weight·core is the difference of the first result, plus the second."""
    found, left = [], dict(parts)
    for shift in range(FURTHEST_SHIFT, 0, -1):
        for _ in range(len(parts)):
            pairs = [(core, at(core, k, k + shift)) for core in left]
            pair = next((p for p in pairs if p[1] in left and p[0] != p[1]), None)
            if pair is None:
                break
            earlier, later = pair
            weight = left.pop(later)
            found += [(weight, at(earlier, k, k + step)) for step in range(shift)]
            left[earlier] = plain(left[earlier] + weight)
            left = {core: each for core, each in left.items() if each != ZERO}
    return found, left


def _scaled(factor: Term, k: Sym) -> tuple[Term, Term]:
    """A linear factor as its slope times a monic one."""
    line = linear(factor, k)
    return (line[0], plain(factor / line[0])) if line else (ONE, factor)


def _summands(term: Term, k: Sym) -> dict[Term, Term]:
    parts: dict[Term, Term] = {}
    pairs: list[tuple[Term, Term]]
    for piece in partial_fractions(term, k) or [term]:
        for part in expanded(piece, k):
            match part.powers:
                case [(Log(inner), exponent)] if exponent == ONE:
                    pairs = [(Log(f), part.coefficient * n) for f, n in factored(inner) if f != ONE]
                case [(base, exponent)] if linear(base, k) and natural_number(plain(-exponent)):
                    slope, monic = _scaled(base, k)
                    pairs = [(plain(monic**exponent), part.coefficient * slope**exponent)]
                case _:
                    pairs = [(part.core, part.coefficient)]
            for core, weight in pairs:
                parts[plain(core)] = plain(parts.get(plain(core), ZERO) + weight)
    return parts


def _by_cancelling(term: Term, k: Sym) -> Term:
    found, left = _cancelled(_summands(term, k), k)
    rest = algebra.total(weight * core for core, weight in left.items())
    if not found:
        raise Stuck
    return algebra.total(weight * core for weight, core in found) + _of_powers(rest, k)


def _rising(count: Term, k: Sym) -> Term:
    """(count at k + 1)! / count!."""
    steps = rational(plain(at(count, k, k + 1) - count))
    if steps is None or steps.denominator != 1 or abs(steps) > FURTHEST_SHIFT:
        raise Stuck
    if steps >= 0:
        return algebra.product(count + j for j in range(1, int(steps) + 1))
    return 1 / algebra.product(count - j for j in range(-int(steps)))


def _hypergeometric(term: Term, k: Sym) -> Term | None:
    """The term times a linear factor of its ratio, or over one."""
    ratio, rest = geometric(single(term, k), k)
    for base, exponent in rest.powers:
        match base:
            case Factorial(count):
                step = _rising(count, k)
            case Binomial(top, bottom):
                step = _rising(top, k) / _rising(bottom, k) / _rising(top - bottom, k)
            case _:
                step = at(base, k, k + 1) / base
        ratio = ratio * step**exponent
    factors = [at(f, k, k - int(n < 0)) for f, n in factored(plain(ratio)) if k in f.symbols]
    for multiple in [*factors, *(u / v for u in (ONE, *factors) for v in factors)]:
        scale = plain(at(multiple, k, k + 1) * ratio - multiple)
        if k not in scale.symbols and scale != ZERO:
            product = single(term, k).times(single(plain(multiple / scale), k))
            return product.term
    return None


def _looks_negative(term: Term) -> bool:
    """Whether a symbolic term starts with a minus sign."""
    while isinstance(term, Add | Mul):
        term = term.left
        if isinstance(term, Num):
            return term.value < 0
    return False


def antiquotient(term: Term, k: Sym) -> Term | None:
    part = single(term, k)
    result: Term = ONE
    constant, factors = part.coefficient, {}
    for base, exponent in part.powers:
        if k in exponent.symbols:
            total = None if k in base.symbols else antidifference(exponent, k)
            if total is None:
                return None
            result = result * raised(base, total)
        else:
            slope, monic = _scaled(base, k)
            constant, factors[monic] = constant * raised(slope, exponent), exponent
    found, left = _cancelled(factors, k)
    for base, exponent in left.items():
        if not linear(base, k):
            return None
        falls = _looks_negative(plain(base - k))
        constant = constant * raised(Num(-1), exponent) if falls else constant
        found.append(
            (-exponent, Factorial(plain(-base)))
            if falls
            else (exponent, Factorial(plain(base - 1)))
        )
    powers = [raised(base, exponent) for exponent, base in found]
    return algebra.product([result, raised(plain(constant), k), *powers])
