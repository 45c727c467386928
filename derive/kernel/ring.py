"""Identities of rational functions over opaque atoms, decided on FLINT polynomials."""

from collections.abc import Callable, Iterable

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from derive.kernel.theorem import RuleError, Theorem, inference
from derive.terms import ONE, Add, Div, Eq, Mul, Neg, Num, Pow, Sub, Term, ne, rational

HIGHEST_POWER = 64  # a higher literal power is an atom

Quotient = tuple[fmpq_mpoly, fmpq_mpoly]


def whole_exponent(term: Term) -> int | None:
    """k, for a power with a small literal integer exponent k."""
    exponent = rational(term.right) if isinstance(term, Pow) else None
    if exponent is None or exponent.denominator != 1 or abs(exponent) > HIGHEST_POWER:
        return None
    return int(exponent)


class RationalFunctions:
    """The field in which some terms live. `atoms[k]` is its k-th variable.

    Only an `invertible` denominator is divided by. Any other, b, gives the atom 1/b.
    """

    def __init__(self, terms: Iterable[Term], invertible: Callable[[Term], bool]) -> None:
        self._invertible = invertible
        found: dict[Term, None] = {}
        for term in terms:
            self._collect(term, found)
        self.atoms = list(found)
        self.ring = fmpq_mpoly_ctx.get(("x", max(len(found), 1)), "lex")
        self._one = self.ring.constant(1)
        self._known = {
            atom: (variable, self._one)
            for atom, variable in zip(found, self.ring.gens(), strict=False)
        }

    def _divides(self, denominator: Term) -> bool:
        return bool(rational(denominator)) or self._invertible(denominator)

    def _collect(self, term: Term, found: dict[Term, None]) -> None:
        if isinstance(term, Num | Add | Sub | Mul | Neg):
            for arg in term.args:
                self._collect(arg, found)
        elif isinstance(term, Div):
            self._collect(term.left, found)
            self._collect_inverse(term.right, found)
        elif (exponent := whole_exponent(term)) is None:
            found[term] = None
        elif exponent >= 0:
            self._collect(term.args[0], found)
        else:
            self._collect_inverse(term.args[0], found)

    def _collect_inverse(self, denominator: Term, found: dict[Term, None]) -> None:
        if self._divides(denominator):
            self._collect(denominator, found)
        else:
            found[Div(ONE, denominator)] = None

    def quotient(self, term: Term) -> Quotient:
        """Numerator and denominator, without a common factor."""
        if (known := self._known.get(term)) is None:
            top, bottom = self._compute(term)
            if not bottom.is_one():
                common = top.gcd(bottom)
                common *= (bottom / common).leading_coefficient()
                top, bottom = top / common, bottom / common
            known = self._known[term] = top, bottom
        return known

    def _inverse(self, denominator: Term) -> Quotient:
        if not self._divides(denominator):
            return self._known[Div(ONE, denominator)]
        top, bottom = self.quotient(denominator)
        if top.is_zero():
            raise RuleError(f"{denominator!r} is 0")
        return bottom, top

    def _compute(self, term: Term) -> Quotient:
        match term:
            case Num(value):
                return self.ring.constant(fmpq(value.numerator, value.denominator)), self._one
            case Neg(operand):
                a, b = self.quotient(operand)
                return -a, b
            case Add(left, right) | Sub(left, right):
                (a, b), (c, d) = self.quotient(left), self.quotient(right)
                return (a * d + c * b if isinstance(term, Add) else a * d - c * b), b * d
            case Mul(left, right) | Div(left, right):
                a, b = self.quotient(left)
                c, d = self.quotient(right) if isinstance(term, Mul) else self._inverse(right)
                return a * c, b * d
            case Pow(base, _) if (exponent := whole_exponent(term)) is not None:
                a, b = self.quotient(base) if exponent >= 0 else self._inverse(base)
                return a ** abs(exponent), b ** abs(exponent)
        raise RuleError(f"{term!r} is not in this field")


@inference
def ring(left: Term, right: Term, *nonzero: Theorem) -> Term:
    """left = right as rational functions. A denominator b cancels only given the premise b ≠ 0."""
    given = {premise.conclusion for premise in nonzero}
    field = RationalFunctions((left, right), lambda denominator: ne(denominator, 0) in given)
    (a, b), (c, d) = field.quotient(left), field.quotient(right)
    if a * d != c * b:
        raise RuleError(f"{left!r} and {right!r} are different rational functions")
    return Eq(left, right)
