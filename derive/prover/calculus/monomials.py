"""A term as a sum of products of powers, for guessing. Nothing here is a proof."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from derive import terms
from derive.kernel.ring import RationalFunctions, whole_exponent
from derive.prover.normal import algebra
from derive.prover.rules import Stuck
from derive.terms import ONE, REAL, ZERO, Exp, Num, Pow, Sym, Term, rational, substitute

E = Exp(ONE)
MOST_MONOMIALS = 40


@lru_cache(maxsize=4096)
def plain(term: Term) -> Term:
    """Canonical at every depth outside binders, if no denominator is 0."""
    changes = {
        leaf: leaf.rebuild([plain(arg) if arg.sort == REAL else arg for arg in leaf.args])
        for leaf in algebra.leaves(term)
        if leaf.args
    }
    return algebra.simplified(terms.replace(term, changes))


def at(term: Term, x: Sym, value: Term) -> Term:
    return plain(substitute(term, {x: value}))


def raised(base: Term, exponent: Term) -> Term:
    exponent = plain(exponent)
    if exponent == ZERO or base == ONE:
        return ONE
    return base if exponent == ONE else Exp(exponent) if base == E else base**exponent


def polynomial(term: Term, x: Sym) -> list[Term] | None:
    """Its coefficients, the constant first."""
    found = algebra.coefficients(term, x)
    return None if found is None or any(x in each.symbols for each in found) else found


def linear(term: Term, x: Sym) -> tuple[Term, Term] | None:
    """The slope, which is not 0, and the intercept."""
    found = polynomial(term, x)
    return (found[1], found[0]) if found and len(found) == 2 else None


def factored(term: Term) -> list[tuple[Term, int]]:
    """The irreducible factors of a rational function of leaves, and its constant."""
    field = RationalFunctions([term], lambda _: True)
    found: list[tuple[Term, int]] = []
    for part, sign in zip(field.quotient(term), (1, -1), strict=True):
        constant, factors = part.factor()
        found.append((Num(Fraction(int(constant.p), int(constant.q))), sign))
        found += [(algebra.written(algebra.monomials(field, f)), sign * int(k)) for f, k in factors]
    return found


@dataclass(frozen=True)
class Monomial:
    """coefficient · Π baseᵉˣᵖᵒⁿᵉⁿᵗ. The variable is in each base or in its exponent."""

    coefficient: Term
    powers: tuple[tuple[Term, Term], ...] = ()

    def times(self, other: "Monomial") -> "Monomial":
        powers = dict(self.powers)
        for base, exponent in other.powers:
            powers[base] = plain(powers[base] + exponent) if base in powers else exponent
        kept = sorted(
            (p for p in powers.items() if p[1] != ZERO), key=lambda p: algebra.order(p[0])
        )
        return Monomial(plain(self.coefficient * other.coefficient), tuple(kept))

    def to(self, exponent: Term) -> "Monomial":
        powers = tuple((base, plain(power * exponent)) for base, power in self.powers)
        return Monomial(raised(self.coefficient, exponent), powers)

    def exponent(self, base: Term) -> Term:
        return dict(self.powers).get(base, ZERO)

    def without(self, *bases: Term) -> "Monomial":
        return Monomial(self.coefficient, tuple(p for p in self.powers if p[0] not in bases))

    @property
    def core(self) -> Term:
        return algebra.product(raised(base, exponent) for base, exponent in self.powers)

    @property
    def term(self) -> Term:
        return algebra.product([self.coefficient, self.core])


def _merged(parts: list[Monomial]) -> list[Monomial]:
    weights: dict[tuple[tuple[Term, Term], ...], Term] = {}
    for part in parts:
        weights[part.powers] = plain(weights.get(part.powers, ZERO) + part.coefficient)
    if len(weights) > MOST_MONOMIALS:
        raise Stuck
    return [Monomial(weight, powers) for powers, weight in weights.items() if weight != ZERO]


def expanded(term: Term, x: Sym) -> list[Monomial]:
    """With products of sums multiplied out."""
    if x in term.symbols:
        match term:
            case terms.Add(left, right):
                return _merged(expanded(left, x) + expanded(right, x))
            case terms.Sub(left, right):
                return expanded(left + -1 * right, x)
            case terms.Neg(operand):
                return expanded(-1 * operand, x)
            case terms.Mul(left, right):
                return _merged([u.times(v) for u in expanded(left, x) for v in expanded(right, x)])
            case terms.Div(top, bottom):
                below = single(bottom, x).to(Num(-1))
                return _merged([part.times(below) for part in expanded(top, x)])
            case Pow(base) if 1 <= (power := whole_exponent(term) or 0) <= 8:
                return expanded(algebra.product([base] * power), x)
            case terms.Cosh(u) | terms.Sinh(u):
                return expanded(
                    (Exp(u) + (1 if isinstance(term, terms.Cosh) else -1) * Exp(-u)) / 2, x
                )
    return _merged([single(term, x)])


def single(term: Term, x: Sym) -> Monomial:
    """As one product, with sums factored."""
    if x not in term.symbols:
        return Monomial(term)
    match term:
        case terms.Mul(left, right):
            return single(left, x).times(single(right, x))
        case terms.Div(top, bottom):
            return single(top, x).times(single(bottom, x).to(Num(-1)))
        case terms.Neg(operand):
            return single(-1 * operand, x)
        case Exp(exponent):
            return Monomial(ONE, ((E, plain(exponent)),))
        case Pow(base, exponent) if x in exponent.symbols:
            return Monomial(ONE, ((base, plain(exponent)),))
        case Pow(terms.Add() | terms.Sub() as base, exponent) if whole_exponent(term) is None:
            return Monomial(ONE, ((plain(base), plain(exponent)),))
        case Pow(base, exponent):
            return single(base, x).to(exponent)
        case terms.Add() | terms.Sub():
            parts = [(factor, power) for factor, power in factored(plain(term)) if factor != ONE]
            product = Monomial(ONE)
            for factor, power in parts:
                whole = isinstance(factor, terms.Add) and x in factor.symbols
                part = Monomial(ONE, ((factor, ONE),)) if whole else single(factor, x)
                product = product.times(part.to(Num(power)))
            return product
    return Monomial(ONE, ((plain(term), ONE),))


def natural_number(term: Term) -> int | None:
    value = rational(term)
    return int(value) if value is not None and value.denominator == 1 and value >= 0 else None


def geometric(part: Monomial, x: Sym) -> tuple[Term, Monomial]:
    """A ratio r, and the monomial divided by rˣ."""
    ratio: Term = ONE
    rest = Monomial(part.coefficient)
    for base, exponent in part.powers:
        line = None if x in base.symbols else linear(exponent, x)
        ratio = ratio * raised(base, line[0]) if line else ratio
        rest = rest.times(
            Monomial(raised(base, line[1])) if line else Monomial(ONE, ((base, exponent),))
        )
    return plain(ratio), rest


def partial_fractions(term: Term, x: Sym) -> list[Term] | None:
    """A rational function as multiples of powers of its linear factors, and the rest."""
    if any(x in leaf.symbols for leaf in algebra.leaves(term) if leaf != x):
        return None
    found, rest = [], plain(term)
    for factor, power in factored(rest):
        line = linear(factor, x) if power < 0 else None
        for k in range(-power, 0, -1) if line else ():
            residue = at(plain(rest * factor**k), x, -line[1] / line[0]) if line else ZERO
            found.append(residue / factor**k)
            rest = plain(rest - found[-1])
    return [*found, rest]
