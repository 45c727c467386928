"""Rational functions over a growing list of atoms, and the way back from them to terms."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from derive.kernel.numbers import exact, fraction
from derive.kernel.ring import Quotient, RationalFunctions, whole_exponent
from derive.prover.normal.algebra import operands, product
from derive.prover.rules import Stuck
from derive.terms import ONE, REAL, ZERO, Add, Div, Mul, Neg, Num, Sub, Sym, Term, rational

MOST_ATOMS = 48
MOST_MONOMIALS = 400

Poly: TypeAlias = fmpq_mpoly
Factors: TypeAlias = tuple[Fraction, list[tuple[Poly, int]]]


def structure(*terms: Term) -> tuple[list[Term], list[Term]]:
    """The atoms of these rational functions, and their denominators, the inner ones first."""
    atoms: dict[Term, None] = {}
    denominators: dict[Term, None] = {}

    def visit(term: Term) -> None:
        children = operands(term)
        if children is None:
            atoms[term] = None
            return
        for child in children:
            visit(child)
        if isinstance(term, Div) or (whole_exponent(term) or 0) < 0:
            denominators[children[-1]] = None

    for term in terms:
        visit(term)
    return list(atoms), [each for each in denominators if not rational(each)]


def power(base: Term, exponent: int) -> Term:
    return base if exponent == 1 else base**exponent if exponent else ONE


class Field(RationalFunctions):
    """Equal polynomials give equal terms, because an atom keeps its place once it has one."""

    def __init__(self, invertible: Callable[[Term], bool]) -> None:
        super().__init__((), invertible)
        self.ring = fmpq_mpoly_ctx.get(("x", MOST_ATOMS), "lex")
        self.one = self._one = self.ring.constant(1)

    def _compute(self, term: Term) -> Quotient:
        if operands(term) is not None:
            top, bottom = super()._compute(term)
            if len(top) + len(bottom) > MOST_MONOMIALS:
                raise Stuck
            return top, bottom
        return self._new(term)

    def _new(self, atom: Term) -> Quotient:
        if len(self.atoms) == MOST_ATOMS:
            raise Stuck
        self.atoms.append(atom)
        self._known[atom] = self.ring.gen(len(self.atoms) - 1), self.one
        return self._known[atom]

    def _inverse(self, denominator: Term) -> Quotient:
        if self._divides(denominator):
            return super()._inverse(denominator)
        return self._known.get(Div(ONE, denominator)) or self._new(Div(ONE, denominator))

    def poly(self, term: Term) -> Poly:
        """The numerator."""
        return self.quotient(term)[0]

    def degrees(self, poly: Poly) -> dict[Term, int]:
        """The atoms that occur, each with its degree."""
        return {atom: int(k) for atom, k in zip(self.atoms, poly.degrees(), strict=False) if k > 0}

    def coefficients(self, poly: Poly, atom: Term) -> dict[int, Poly]:
        """As a polynomial in this atom, without the zero ones."""
        found, variable, degree = {}, self.poly(atom), 0
        while not poly.is_zero():
            poly, remainder = divmod(poly, variable)
            if not remainder.is_zero():
                found[degree] = remainder
            degree += 1
        return found

    def factors(self, poly: Poly) -> Factors:
        """A constant, and the irreducible factors with their multiplicities."""
        if poly.is_constant():
            return constant(poly), []
        # FLINT's time grows with the number of variables, even of those that do not occur.
        places = [place for place, degree in enumerate(poly.degrees()) if degree]
        outward: dict[str | int, str | int] = dict(enumerate(places))
        inward = {place: k for k, place in outward.items()}
        used = fmpq_mpoly_ctx.get(("x", len(places)), "lex")
        content, factors = poly.project_to_context(used, inward).factor()
        lifted = [(f.project_to_context(self.ring, outward), int(k)) for f, k in factors]
        return fraction(content), lifted

    def term(self, poly: Poly) -> Term:
        """A sum of monomials."""
        total: Term | None = None
        for exponents, coefficient in poly.terms():
            value = fraction(coefficient)
            powers = [power(a, int(k)) for a, k in zip(self.atoms, exponents, strict=False) if k]
            if total is None:
                total = product([Num(value), *powers])
            else:
                monomial = product([Num(abs(value)), *powers])
                total = total + monomial if value > 0 else total - monomial
        if total is None:
            return ZERO
        self._known.setdefault(total, (poly, self.one))
        return total

    def factored(self, poly: Poly) -> Term:
        content, factors = self.factors(poly)
        return product([Num(content), *(power(self.term(f), k) for f, k in factors)])

    def ratio(self, top: Poly, bottom: Poly) -> Term:
        """In lowest terms. The denominator is factored, which makes its sign easy to prove."""
        if not bottom.is_one():
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
        content, factors = self.factors(bottom)
        numerator = self.term(top / exact(content))
        if not factors:
            return numerator
        return numerator / product(power(self.term(f), k) for f, k in factors)


def constant(poly: Poly) -> Fraction:
    """The constant term."""
    return fraction(poly[(0,) * MOST_ATOMS])


@lru_cache(maxsize=16384)
def is_plain(term: Term) -> bool:
    """Polynomial in the symbols, so that the solver needs nothing else to understand it."""
    if isinstance(term, Div):
        return bool(rational(term.right)) and is_plain(term.left)
    if term.sort != REAL or isinstance(term, Sym | Num | Add | Sub | Mul | Neg):
        return all(map(is_plain, term.args))
    return (whole_exponent(term) or -1) > 0 and is_plain(term.args[0])
