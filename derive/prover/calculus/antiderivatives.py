"""Guessing an antiderivative. The kernel differentiates the guess."""

from derive import terms
from derive.kernel.derivative import derivative
from derive.prover.calculus.monomials import (
    E,
    Monomial,
    expanded,
    linear,
    natural_number,
    partial_fractions,
    plain,
    polynomial,
    raised,
    single,
)
from derive.prover.context import Context, attempt
from derive.prover.normal import algebra
from derive.prover.rules import Stuck
from derive.terms import ONE, PI, ZERO, Exp, Log, Num, Sym, Term, sqrt

DEEPEST = 8
_BY_PARTS = (Log, terms.Erfc, terms.NormalCdf, terms.Arctan)  # simpler once differentiated


class Integrator:
    """`context` has the range of x, and is asked for signs."""

    def __init__(self, context: Context, x: Sym, depth: int = 0) -> None:
        self.context, self.x, self.depth = context, x, depth

    def __call__(self, term: Term) -> Term:
        if self.depth > DEEPEST:
            raise Stuck
        self.context.search.spend(2)
        deeper = Integrator(self.context, self.x, self.depth + 1)
        parts = expanded(term, self.x)
        found = attempt(lambda: algebra.total([deeper._monomial(part) for part in parts]))
        if found is None and len(parts) > 1:
            return deeper._substituting(single(term, self.x))
        if found is None:
            raise Stuck
        return found

    def _monomial(self, part: Monomial) -> Term:
        for method in (
            self._power,
            self._exponential,
            self._rational,
            self._substituting,
            self._by_parts,
        ):
            if (found := attempt(method, part)) is not None:
                return found
        raise Stuck

    def _power(self, part: Monomial) -> Term | None:
        """A power of a linear function, perhaps times a whole power of x."""
        x = self.x
        if not part.powers:
            return part.coefficient * x
        others = part.without(x).powers or part.powers
        base, exponent = others[0]
        if len(others) > 1 or x in exponent.symbols:
            return None
        if isinstance(base, terms.Sin | terms.Cos) and part.powers == ((base, ONE),):
            other = (
                terms.Sin(base.operand) if isinstance(base, terms.Cos) else -terms.Cos(base.operand)
            )
            return (
                None
                if (line := linear(base.operand, x)) is None
                else part.coefficient * other / line[0]
            )
        if (line := linear(base, x)) is None:
            return None
        if len(part.powers) > 1:
            if natural_number(part.exponent(x)) is None:
                return None
            u = self.context.fresh("u")
            moved = ((u - line[1]) / line[0]) ** part.exponent(x)
            pieces = [each.times(Monomial(ONE, ((u, exponent),))) for each in expanded(moved, u)]
            powers = [Monomial(each.coefficient, ((base, each.exponent(u)),)) for each in pieces]
            return part.coefficient * algebra.total(self._monomial(each) for each in powers)
        if exponent == Num(-1):
            return part.coefficient * Log(-base if self.context.easy(base < 0) else base) / line[0]
        return part.coefficient * raised(base, exponent + 1) / plain(line[0] * (exponent + 1))

    def _exponential(self, part: Monomial) -> Term | None:
        """xᵏ times the exponential of a linear or quadratic function."""
        x, rest = self.x, part.without(self.x)
        degree = natural_number(part.exponent(x))
        if degree is None or not rest.powers or any(x in base.symbols for base, _ in rest.powers):
            return None
        logs = (power if base == E else power * Log(base) for base, power in rest.powers)
        exponent = polynomial(algebra.total(logs), x)

        def lower(by: int) -> Term:
            if degree < by:
                return ZERO
            return self._monomial(rest.times(Monomial(ONE, ((x, Num(degree - by)),))))

        match exponent:
            case [_, slope]:
                return (part.term - degree * lower(1)) / slope
            case [_, slope, curve] if degree:
                boundary = rest.term * raised(x, Num(degree - 1))
                middle = ZERO if slope == ZERO else slope * lower(1)
                return (boundary - (degree - 1) * lower(2) - middle) / (2 * curve)
            case [constant, slope, curve]:
                width = sqrt(plain(-curve))
                height = part.coefficient * Exp(plain(constant - slope**2 / (4 * curve)))
                return (
                    -height
                    * sqrt(PI)
                    / (2 * width)
                    * terms.Erfc(width * plain(x + slope / (2 * curve)))
                )
        return None

    def _rational(self, part: Monomial) -> Term | None:
        x = self.x
        match part.powers:
            case [(base, exponent)] if (
                exponent == Num(-1) and len(c := polynomial(base, x) or []) == 3
            ):
                root = sqrt(plain(4 * c[0] * c[2] - c[1] ** 2))
                return 2 * part.coefficient / root * terms.Arctan((2 * c[2] * x + c[1]) / root)
        pieces = partial_fractions(part.term, x)
        if pieces is None or len(pieces) < 2:
            return None
        return algebra.total(self(piece) for piece in pieces)

    def _substituting(self, part: Monomial) -> Term:
        """f(u)·u′, for each u in the term."""
        x, term = self.x, part.term
        inner = [
            u for base, power in part.powers for u in (base, *base.args, power, raised(base, power))
        ]
        for u in dict.fromkeys(u for u in inner if x in u.symbols and u.sort == terms.REAL):
            if linear(u, x) or (slope := attempt(derivative, u, x)) is None:
                continue
            variable = self.context.fresh("u")
            quotient = part.times(single(slope[0], x).to(Num(-1))).term
            outer = terms.replace(quotient, {u: variable})
            if x not in outer.symbols and outer.size < term.size:
                found = attempt(Integrator(self.context, variable, self.depth + 2), outer)
                if found is not None:
                    return terms.substitute(found, {variable: u})
        raise Stuck

    def _by_parts(self, part: Monomial) -> Term | None:
        x = self.x
        chosen = [base for base, _ in part.powers if isinstance(base, _BY_PARTS)]
        waves = any(isinstance(base, terms.Sin | terms.Cos) for base, _ in part.powers)
        base = chosen[0] if chosen else x
        if not (chosen or waves) or not natural_number(part.exponent(base)):
            return None
        factor = raised(base, part.exponent(base))
        primitive = self._monomial(part.without(base))
        return factor * primitive - self(derivative(factor, x)[0] * primitive)


def antiderivative(context: Context, term: Term, x: Sym) -> Term | None:
    return attempt(Integrator(context, x), term)
