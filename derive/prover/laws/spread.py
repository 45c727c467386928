"""E f(X) as sums, series and integrals over the pieces of the support."""

from dataclasses import dataclass
from itertools import pairwise

from derive.kernel import logic
from derive.kernel.axioms import laws
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import follows, holds
from derive.prover.calculus.ranges import Range
from derive.prover.calculus.values import PIECEWISE, tidy
from derive.prover.context import Context, attempt
from derive.prover.facts import contains
from derive.prover.laws import counting, table
from derive.prover.laws.pieces import cuts
from derive.prover.normal import algebra
from derive.prover.normal.operators import Expectation
from derive.prover.normal.separate import combination
from derive.prover.probability.indicators import combined, restriction_finite
from derive.prover.probability.ranges import bounded
from derive.prover.rules import Stuck, discharge_all, instance, left_of, mp, need, right_of
from derive.prover.surely import at_outcomes
from derive.terms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    REAL,
    ZERO,
    Abs,
    App,
    Between,
    Indicator,
    InRange,
    Integrable,
    Integral,
    IsInt,
    Lam,
    Sym,
    Term,
    apply,
    eq,
    lam,
)


@dataclass(frozen=True)
class Piece:
    """An interval, a point `x` of it, and the theorem that f(x) has one formula there."""

    low: Term
    high: Term
    x: Sym
    inner: Context
    member: Term
    formula: Theorem

    @property
    def function(self) -> Lam:
        return lam(self.x, right_of(self.formula))

    def holds_at(self, point: Term) -> Term:
        return lam(self.x, self.member)(point)

    def everywhere(self, theorem: Theorem) -> Theorem:
        return logic.generalise(self.x, logic.discharge(self.member, theorem))


class Spread:
    """A variable with a law on the integers or with a density, and a function of it."""

    def __init__(
        self, mean: Expectation, fact: Theorem, function: Lam, variable: Term | None = None
    ) -> None:
        """The fact gives a law, or else the range and the masses of `variable`."""
        self.mean, self.context, self.function = mean, mean.context, function
        self.variable = fact.conclusion.args[0] if variable is None else variable
        self.point = apply(self.variable, [mean.variable])
        self.masses, self.density = table.masses(fact), table.density(fact)
        self.sure = [each] if (each := table.support(fact)) else []
        ends = self.sure[0].conclusion.args[0].args[0].args[1:] if self.sure else ()
        self.low, self.high = ends or (MINUS_INFINITY, INFINITY)
        self.pieces = self._cut()

    def _weight(self, x: Term) -> Term:
        return apply(table.law_in(need(self.density)).args[0], [x])

    def _cut(self) -> list[Piece]:
        context, whole = self.context, self.density is None
        x = context.fresh("k" if whole else "x")
        body = self.function(x) if whole else self.function(x) * self._weight(x)
        inside = cuts(context, body, x, self.low, self.high, whole)
        found = []
        for place, (low, high) in enumerate(pairwise([self.low, *inside, self.high])):
            start = algebra.simplified(low + 1) if whole and place else low
            member = InRange(x, start, high) if whole else Between(x, start, high)
            inner = context.assuming(member)
            formula = logic.reflexivity(self.function(x))
            if contains(self.function, PIECEWISE):
                formula = tidy(inner, self.function(x))
            found.append(Piece(start, high, x, inner, member, formula))
        return found

    def mean_beside(self, other: Lam | None = None, known: Theorem | None = None) -> Theorem:
        """That f(X) is integrable, and its mean. `known` says so of another function."""
        context, x = self.context, self.pieces[0].x
        base = lam(x, ZERO) if other is None else other
        gap = self.function if other is None else lam(x, self.function(x) - other(x))
        # The sum of the parts is checked with a letter for each function's value.
        u, v = context.fresh("u"), context.fresh("v")
        values = {u: self.function(self.point), v: base(self.point)}
        parts: list[tuple[Term, Theorem]] = [(ONE, known)] if known else []
        pairs: list[tuple[Term, Term]] = [(ONE, v)] if known else []
        guards, proofs = [], []
        for piece in self.pieces:
            member = piece.holds_at(self.point)
            if piece.function == base:
                guards.append(member >> eq(u, v if known else ZERO))
                proofs.append(logic.specialise(piece.everywhere(piece.formula), self.point))
            else:
                parts.append((ONE, self._part(piece, gap)))
                pairs.append((ONE, (u - v if known else u) * Indicator(member)))
        facts = [*map(logic.assume, guards), *self.covered()]
        whole = follows(context, eq(u, combination(tuple(pairs), ZERO)), *facts)
        there = mp(logic.instantiate(discharge_all(guards, whole), values), *proofs)
        return self.mean.carry(there, combined(self.mean, parts))

    def covered(self) -> list[Theorem]:
        """Facts at the outcome from which it follows that X lies in exactly one piece."""
        sure, facts = list(self.sure), []
        for piece in self.pieces[:-1]:
            if self.density:
                avoided = table.entry(laws.DENSITY, self.density, t=piece.high)
                sure.append(logic.conjunct(avoided, 1))
            else:
                facts.append(need(self.context.easy(IsInt(piece.high))))
        for piece in self.pieces if len(self.pieces) > 1 else ():
            if piece.low.sort == piece.high.sort == REAL:
                start = piece.low if self.density else piece.low - 1
                facts.append(need(holds(self.context, start <= piece.high)))
        there = [each for fact in sure for each in at_outcomes(self.mean.inner, fact)]
        return facts + [each for each in there if self.mean.variable in each.conclusion.symbols]

    def _part(self, piece: Piece, gap: Lam) -> Theorem:
        """The integrability and the mean of gap(X) on one piece."""
        values: dict[str, Term] = {"f": gap}
        if self.density:
            each = tidy(piece.inner, gap(piece.x) * self._weight(piece.x))
            values |= {"low": piece.low, "high": piece.high}
            rule = table.entry(
                laws.DENSITY_MEAN, self.density, integrand=_body(piece, each), **values
            )
            ordered = Range(self.context, Integral, piece.low, piece.high, "x").ordered()
            finite = self._finite(piece, gap)
            both = self.context.apply(rule, ordered, piece.everywhere(each), finite)
            self.context.remember(logic.conjunct(both, 0))
            return logic.conjoin(finite, logic.conjunct(both, 1))
        each = self._weighted(piece, gap(piece.x))
        values |= {"X": self.variable, "m": piece.low, "g": _body(piece, each)}
        if piece.high != INFINITY:
            return self.context.apply(
                counting.range_mean(), piece.everywhere(each), n=piece.high, **values
            )
        finite = self._finite(piece, gap)
        both = self.context.apply(counting.series_mean(), piece.everywhere(each), finite, **values)
        self.context.remember(logic.conjunct(both, 0))
        return logic.conjoin(finite, logic.conjunct(both, 1))

    def _weighted(self, piece: Piece, value: Term) -> Theorem:
        """value·P(X = x), with the mass written out."""
        mass = piece.inner.apply(logic.specialise(need(self.masses), piece.x))
        branching = contains(value, PIECEWISE)
        plain = tidy(piece.inner, value) if branching else logic.reflexivity(value)
        return logic.congruence(value * left_of(mass), plain, mass)

    def _finite(self, piece: Piece, gap: Lam) -> Theorem:
        value, member = gap(self.point), piece.holds_at(self.point)
        whole = Integrable(self.mean.close(value))
        finite = self.context.recall(whole)
        size = None if finite else attempt(bounded, self.mean.inner, value, self.mean.variable)
        if size is not None:
            finite = self.context.prove(whole)
        if not finite and (theorem := attempt(self._converges, piece, gap)):
            return theorem
        rule = instance(restriction_finite(), X=whole.variable, A=self.mean.close(member))
        return mp(rule, finite or self.mean.finite(value))

    def _converges(self, piece: Piece, gap: Lam) -> Theorem:
        """The part is integrable because its sum or integral converges absolutely."""
        size = Abs(gap(piece.x))
        if self.density is None:
            each = self._weighted(piece, size)
            values = {"X": self.variable, "m": piece.low, "f": gap, "g": _body(piece, each)}
            return self.context.apply(counting.series_finite(), piece.everywhere(each), **values)
        if isinstance(self._weight(piece.x), App):
            raise Stuck  # an integral against an unknown density exists only because a mean does
        each = tidy(piece.inner, size * self._weight(piece.x))
        if any(isinstance(leaf, Abs) for leaf in algebra.leaves(right_of(each))):
            raise Stuck
        values = {"f": gap, "low": piece.low, "high": piece.high, "integrand": _body(piece, each)}
        rule = table.entry(laws.DENSITY_INTEGRABLE, self.density, **values)
        bound = follows(self.context, left_of(each) <= right_of(each), each)
        return self.context.apply(rule, piece.everywhere(bound))


def _body(piece: Piece, equation: Theorem) -> Lam:
    return lam(piece.x, right_of(equation))
