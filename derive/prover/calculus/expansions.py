"""Asymptotic expansions, with proof: a term is eventually Σ coefficient·e^rate.

Each coefficient converges, and the rates fall by amounts that tend to ∞. The rate of xᵃ is a·log x.
"""

from dataclasses import dataclass
from functools import cmp_to_key
from typing import TYPE_CHECKING

from derive import terms
from derive.kernel import logic
from derive.kernel.axioms import functions
from derive.kernel.ring import ring, whole_exponent
from derive.kernel.theorem import Theorem
from derive.prover.calculus import laws, rates
from derive.prover.calculus.convergence import tidied
from derive.prover.calculus.deduction import cost, deduce, follows, strict_sign
from derive.prover.calculus.laws import body_of, value_of
from derive.prover.elementary import exp_of_zero
from derive.prover.normal import algebra
from derive.prover.rules import Stuck, chain, instance, left_of, right_of
from derive.terms import ONE, ZERO, Exp, Log, Term, eq, rational

if TYPE_CHECKING:
    from derive.prover.calculus.limits import Limits

Pair = tuple[Term, Term]  # a rate and its coefficient
DEEPEST = 40


class Indeterminate(Stuck):
    """The leading coefficient tends to 0. An expansion to a higher order may tell."""


@dataclass(frozen=True)
class Expansion:
    pairs: list[Pair]
    equation: Theorem


class Expander:
    """Expands with Taylor polynomials of one `order`."""

    def __init__(self, limits: "Limits", order: int) -> None:
        self.limits, self.order = limits, order
        self.scope, self.context = limits.scope, limits.scope.context
        self.expansions: dict[Term, Expansion] = {}
        self._directions: dict[Term, Theorem] = {}
        self._rates: set[Term] = set()
        self._depth = 0

    def scale(self, rate: Term) -> Term:
        """e^rate, which from now on is its own expansion."""
        self._rates.add(rate)
        return ONE if rate == ZERO else Exp(rate)

    def written(self, pairs: list[Pair]) -> Term:
        return algebra.total(algebra.product([u, self.scale(rate)]) for rate, u in pairs)

    def canonical(self, term: Term) -> Term:
        return right_of(algebra.canonical(self.context, term))

    def expand(self, term: Term) -> Expansion:
        if term not in self.expansions:
            if self._depth > DEEPEST:
                raise Stuck
            self.context.search.spend(cost(term))
            self._depth += 1
            try:
                self.expansions[term] = self._expanded(term)
            finally:
                self._depth -= 1
        return self.expansions[term]

    def through(self, equation: Theorem) -> Expansion:
        found = self.expand(right_of(equation))
        return Expansion(found.pairs, chain(equation, found.equation))

    def _expanded(self, term: Term) -> Expansion:
        limits, same = self.limits, logic.reflexivity(term)
        if self.scope.x not in term.symbols:
            value = limits.constant(term)
            return self._collected(value, [(ZERO, right_of(value))])
        if term in limits.sealed:
            return Expansion([(ZERO, term)], same)
        if term in limits.large:
            return Expansion([(Log(term), ONE)], limits.logged(term, self))
        match term:
            case Exp(rate) if rate in self._rates:
                return Expansion([(rate, ONE)], same)
            case terms.Add() | terms.Sub() | terms.Neg():
                parts = [self.expand(arg) for arg in term.args]
                pairs = [*parts[0].pairs] if len(parts) == 2 else []
                pairs += [(g, u if isinstance(term, terms.Add) else -u) for g, u in parts[-1].pairs]
                return self._collected(logic.congruence(term, *(p.equation for p in parts)), pairs)
            case terms.Mul():
                return self._product(term)
            case terms.Div(top, bottom) if top != ONE:
                return self.through(ring(term, top * (1 / bottom)))
            case terms.Pow(base) if 0 <= (power := whole_exponent(term) or -1) <= 4:
                return self.through(ring(term, algebra.product([base] * power)))
        return rates.expand_function(self, term)

    def times(self, first: Term, second: Term) -> tuple[Term, Theorem]:
        """The sum of two rates, and that their scales multiply to its scale."""
        if ZERO in (first, second):
            rate = first if second == ZERO else second
            return rate, ring(self.scale(first) * self.scale(second), self.scale(rate))
        total = algebra.canonical(self.context, first + second)
        steps = [logic.symmetry(instance(functions.EXP_ADD, x=first, y=second))]
        steps.append(logic.congruence(Exp(first + second), total))
        self.scale(right_of(total))
        return right_of(total), chain(*steps, *([exp_of_zero()] if right_of(total) == ZERO else []))

    def _product(self, term: Term) -> Expansion:
        left, right = (self.expand(arg) for arg in term.args)
        inside = logic.congruence(term, left.equation, right.equation)
        parts = [(u * v, *self.times(g, h)) for g, u in left.pairs for h, v in right.pairs]
        spread = algebra.total(weight * left_of(law) for weight, _, law in parts)
        merged = [logic.congruence(weight * left_of(law), law) for weight, _, law in parts]
        equation = chain(inside, ring(right_of(inside), spread), logic.rewrite(spread, *merged))
        return self._collected(equation, [(rate, weight) for weight, rate, _ in parts])

    def _collected(self, equation: Theorem, pairs: list[Pair]) -> Expansion:
        """Like rates merged and put in order. The smallest terms join the last that is kept."""
        self.context.search.spend(len(pairs) * cost(right_of(equation)) / 4)
        weights: dict[Term, Term] = {}
        for rate, weight in pairs:
            weights[rate] = weights[rate] + weight if rate in weights else weight
        merged = [(g, u) for g, w in weights.items() if (u := self.canonical(w)) != ZERO]
        merged.sort(key=cmp_to_key(self._precedence))
        kept, dropped = merged[: self.order + 3], merged[self.order + 3 :]
        equation = chain(
            equation, algebra.identity(self.context, right_of(equation), self.written(merged))
        )
        if dropped:
            last, weight = kept[-1]
            gaps = [(self.canonical(rate - last), u) for rate, u in dropped]
            small = [self.limits.seal(self.scale(gap), self._vanishing(gap)) for gap, _ in gaps]
            splits = [logic.symmetry(self.times(gap, last)[1]) for gap, _ in gaps]
            splits = [
                chain(split, logic.congruence(right_of(split), name))
                for split, name in zip(splits, small, strict=True)
            ]
            rest = [u * right_of(name) for (_, u), name in zip(gaps, small, strict=True)]
            scaled = [u * left_of(split) for (_, u), split in zip(gaps, splits, strict=True)]
            tail = logic.rewrite(algebra.total(scaled), *map(logic.congruence, scaled, splits))
            regrouped = ring(right_of(equation), self.written(kept) + left_of(tail))
            equation = chain(equation, regrouped, logic.congruence(right_of(regrouped), tail))
            kept[-1] = last, algebra.total([weight, *rest])
            equation = chain(equation, ring(right_of(equation), self.written(kept)))
        return Expansion(kept, equation)

    def _precedence(self, one: Pair, other: Pair) -> int:
        return self.sign(self.canonical(other[0] - one[0]))

    def sign(self, rate: Term) -> int:
        """1 for a rate that tends to ∞, −1 for one that tends to −∞, and 0 for 0."""
        if rate == ZERO:
            return 0
        match algebra.leaves(rate):
            case [leaf] if leaf in self.limits.large:
                if (slope := rational(algebra.simplified(rate / leaf))) is not None:
                    return 1 if slope > 0 else -1
        return 1 if body_of(self.direction(rate), self.scope.x) == rate else -1

    def direction(self, rate: Term) -> Theorem:
        """That the rate, or its negative, tends to ∞."""
        if rate not in self._directions:
            found = self.limits.large.get(rate) or self.limits.lag(rate) or self.outcome(rate)
            if isinstance(found.conclusion, terms.Tends):
                raise Indeterminate
            self._directions[rate] = found
        return self._directions[rate]

    def _vanishing(self, rate: Term) -> Theorem:
        return deduce(self.context, laws.exp_vanishes(), self.direction(rate))

    def factor(self, term: Term) -> tuple[Term, Term, Theorem]:
        """A rate, a convergent w, and that the term is w·e^rate."""
        found = self.expand(term)
        rate, weight = found.pairs[0] if found.pairs else (ZERO, ZERO)
        if len(found.pairs) < 2:
            return (
                rate,
                weight,
                chain(found.equation, ring(right_of(found.equation), weight * self.scale(rate))),
            )
        if rate == ZERO:
            return rate, term, ring(term, term * ONE)
        opposite = self.canonical(-rate)
        cancel = self.times(opposite, rate)[1]
        weight = term * self.scale(opposite)
        steps = (
            ring(term, term * ONE),
            logic.symmetry(logic.congruence(term * left_of(cancel), cancel)),
        )
        return rate, weight, chain(*steps, ring(term * left_of(cancel), weight * self.scale(rate)))

    def limit(self, term: Term) -> Theorem:
        """The tidy limit of a term whose leading rate is 0 or falls."""
        found = self.expand(term)
        for rate, _ in found.pairs:
            if self.sign(rate) > 0:
                raise Indeterminate
            if rate != ZERO:
                self.limits.known.setdefault(Exp(rate), self._vanishing(rate))
        limit = tidied(self.context, self.limits.through(found.equation))
        self.limits.known[term] = limit
        return limit

    def leading(self, term: Term) -> tuple[Term, Term, Theorem, int]:
        """`factor`, and the sign of the limit of w, which is not 0."""
        rate, weight, equation = self.factor(term)
        value = value_of(self.limit(weight))
        if value == ZERO and weight != ZERO:
            raise Indeterminate
        if not (sign := strict_sign(self.context, value)):
            raise Stuck
        return rate, weight, equation, sign

    def outcome(self, term: Term) -> Theorem:
        """That the term converges, or that it or its negative tends to ∞."""
        pairs = self.expand(term).pairs
        if not pairs or self.sign(pairs[0][0]) <= 0:
            return self.limit(term)
        rate, weight, equation, sign = self.leading(term)
        factor = self.limit(weight)
        if sign < 0:
            factor = deduce(self.context, laws.unary(terms.Neg), factor)
        scale = deduce(self.context, laws.exp_grows(), self.direction(rate))
        large = deduce(self.context, laws.scaled(), factor, scale)
        same = eq(term if sign > 0 else -term, body_of(large, self.scope.x))
        return self.limits.carried(follows(self.context, same, equation), large)
