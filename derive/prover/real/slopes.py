"""Derivatives without proofs, to judge and to anchor the plans of the mean value rule."""

from derive.kernel.derivative import derivative
from derive.kernel.ring import Quotient
from derive.prover.isolate import isolate
from derive.prover.real.algebra import reduced
from derive.prover.real.field import Field, Poly
from derive.prover.real.scope import Scope
from derive.terms import Pow, Sym, Term, rational, replace


class Slopes:
    """Derivatives without proofs, in a field where everything may be divided by."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self.field = scope, Field(lambda _: True)
        for atom in scope.field.atoms:
            self.field.quotient(atom)
        self._slopes: dict[tuple[Term, Sym], Quotient] = {}

    def _of_atom(self, atom: Term, variable: Sym) -> Quotient:
        if (atom, variable) not in self._slopes:
            roots = [
                p for p in atom.walk() if isinstance(p, Pow) and p in self.scope.tower.reductions
            ]
            lower = {r.left ** ((rational(r.right) or 0) - 1): r / r.left for r in roots}
            slope = replace(derivative(atom, variable)[0], lower)
            self._slopes[atom, variable] = self.field.quotient(slope)
        return self._slopes[atom, variable]

    def _of_poly(self, poly: Poly, variable: Sym) -> Quotient:
        top, bottom = 0 * poly, self.field.one
        for atom in self.field.degrees(poly):
            if variable in atom.symbols:
                above, below = self._of_atom(atom, variable)
                partial = poly.derivative(self.field.atoms.index(atom)) * above
                common = bottom.gcd(below)
                top = top * (below / common) + partial * (bottom / common)
                bottom *= below / common
        return top, bottom

    def factors(self, function: Quotient, variable: Sym) -> list[Poly]:
        """Those factors of the derivative's numerator that depend on the variable."""
        self.scope.search.spend(0.5)
        top, bottom = function
        (a, b), (c, d) = self._of_poly(top, variable), self._of_poly(bottom, variable)
        slope = a * d * bottom - c * b * top
        slope = reduced(self.scope, slope / slope.gcd(b * d * bottom * bottom))[0]
        found = [
            factor for factor, _ in self.field.factors(slope)[1] if self._moving(factor, variable)
        ]
        return found or [self.field.one]

    def _moving(self, poly: Poly, variable: Sym) -> dict[Term, int]:
        degrees = self.field.degrees(poly)
        return {atom: degree for atom, degree in degrees.items() if variable in atom.symbols}

    def difficulty(self, factors: list[Poly], variable: Sym) -> float:
        """Grows with the transcendental terms that are left, and with what multiplies them."""
        total = 0.0
        for factor in factors:
            degrees = self.field.degrees(factor)
            hard = [
                atom
                for atom in degrees
                if atom.symbols and atom.args and atom not in self.scope.tower.reductions
            ]
            if len(factor) > 1:
                weight = sum(degrees[atom] * (3 + (variable in atom.symbols)) for atom in hard)
                beside = sum(
                    self._moving(each, variable).get(variable, 0)
                    for atom in hard
                    for k, each in self.field.coefficients(factor, atom).items()
                    if k
                )
                mixed = len(self._moving(factor, variable)) > 1
                total += weight * (1 + mixed) + beside + len(factor) / 10
        return total

    def root(self, factor: Poly, variable: Sym) -> Term | None:
        """Where a factor vanishes, if the variable can be isolated."""
        moving = self._moving(factor, variable)
        if len(moving) != 1:
            return None
        (atom,) = moving
        coefficients = self.field.coefficients(factor, atom)
        degree = max(coefficients)
        if not coefficients.keys() <= {0, degree}:
            return None
        value = self.field.ratio(-coefficients.get(0, 0 * factor), coefficients[degree])
        return isolate(variable, atom if degree == 1 else atom**degree, value)
