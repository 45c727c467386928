"""A tail event taken apart, and what the hypotheses say of the variable in it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from derive import terms as t
from derive.checker.search import contradiction
from derive.checker.support import core, granted
from derive.errors import InputError
from derive.prover.context import Context, OutOfWork, attempt
from derive.prover.normal.form import normalise
from derive.prover.probability.estimates import UPPER, bound_in, estimates
from derive.prover.probability.ranges import sign, value_range
from derive.prover.problem import Problem
from derive.prover.prove import start
from derive.prover.rules import right_of
from derive.prover.shapes import affine, rescaled
from derive.prover.surely import at_outcome
from derive.sizing.algebra import factors, product
from derive.terms import OMEGA, Sym, Term
from derive.workbench.forward import Fact, Given
from derive.workbench.neatness import neat

INDEX = Sym("i")


def context_of(given: Given, about: Term) -> Context:
    return start(Problem(t.eq(about, about), granted(given.hypotheses)), 0.5)


def is_numeric(term: Term) -> bool:
    """Whether it is made of parameters alone."""
    return not any(OMEGA in (s,) or t.OUTCOME in s.domain for s in term.symbols)


def value_of(given: Given, quantity: Term) -> Term | None:
    """An expectation or a variance in terms of parameters, if the hypotheses fix it."""
    try:
        found = attempt(normalise, context_of(given, quantity), quantity)
    except OutOfWork:
        return None
    value = None if found is None else neat(right_of(found))
    return value if value is not None and is_numeric(value) else None


def ceiling_of(given: Given, quantity: Term) -> Term | None:
    """Its value, or else a bound from above in terms of parameters."""
    if (value := value_of(given, quantity)) is not None:
        return value
    try:
        for theorem in estimates(context_of(given, quantity), quantity, UPPER):
            if (bound := bound_in(theorem, quantity, UPPER)) is not None and is_numeric(bound):
                return neat(bound)
    except OutOfWork:
        pass
    return None


def provided(given: Given, *conditions: Term) -> Given:
    """With those conditions on the parameters that do not follow already."""
    wider = given
    for condition in conditions:
        if not wider.follows(condition):
            wider = wider.assuming(*_plainer(wider, condition))
    if wider != given and contradiction(tuple(filter(is_numeric, wider.hypotheses))):
        raise InputError("the conditions cannot be met")
    return wider


def _plainer(given: Given, condition: Term) -> list[Term]:
    """What implies it, as one would write that: ε > 0 for nε > 0, and a < b for 0 < b − a."""
    if not isinstance(condition, t.Lt) or not is_numeric(condition):
        return [condition]
    small, large = condition.args
    for base, times in factors(large)[1].items():
        is_shared = small == t.ZERO or factors(small)[1].get(base) == times
        if is_shared and given.follows(base > 0):
            small, large = (neat(side / base ** t.Num(times)) for side in (small, large))
    if small == t.ZERO and isinstance(large, t.Sub):
        return [large.right < large.left]
    if small == t.ZERO and isinstance(large, t.Mul) and {Sym} == set(map(type, large.args)):
        return [factor > 0 for factor in large.args]
    return [condition.rebuild([small, large])]


@dataclass(frozen=True)
class Tail:
    """The event `variable ≥ threshold`, or with two sides `|variable − centre| ≥ threshold`.

    Where the variable is the mean of `count` terms, `member` is the i-th. Else it is the variable.
    """

    given: Given
    probability: Term
    variable: Term
    threshold: Term
    centre: Term | None
    member: Term
    count: Term | None
    assumed_mean: Term | None = None  # where none is stated, the point to measure deviations from

    @cached_property
    def each(self) -> Given:
        """The setting in which to speak of the member."""
        if self.count is None:
            return self.given
        return self.given.assuming(t.InRange(INDEX, t.ONE, self.count))

    def total(self, term: Term) -> Term:
        """The sum over the members."""
        count, (weight, powers) = t.ONE if self.count is None else self.count, factors(neat(term))
        varying = {base: powers.pop(base) for base in list(powers) if INDEX in base.symbols}
        summed = (
            t.Sum(t.ONE, count, t.lam(INDEX, product(Fraction(1), varying))) if varying else count
        )
        return neat(product(weight, powers) * summed)

    def for_all(self, formula: Term) -> Term:
        if self.count is None or INDEX not in formula.symbols:
            return formula
        return t.for_each(INDEX, 1, self.count, formula)

    @cached_property
    def common_mean(self) -> Term | None:
        found = value_of(self.each, t.expect(self.member))
        return None if found is None or INDEX in found.symbols else found

    @property
    def mean(self) -> Term:
        known = (self.common_mean, self.assumed_mean, t.expect(self.variable))
        return next(each for each in known if each is not None)

    def _above_the_mean(self, level: Term) -> Term:
        gap = neat(level - self.mean)
        known = gap if is_numeric(gap) else value_of(self.given, gap)
        return gap if known is None else known

    @cached_property
    def deviation(self) -> Term:
        """How far from its mean the event puts the variable, at least."""
        if self.centre is None:
            return self._above_the_mean(self.threshold)
        offset = self._above_the_mean(self.centre)
        is_centred = offset == t.ZERO or self.given.follows(t.eq(self.centre, self.mean))
        return self.threshold if is_centred else self.threshold - t.Abs(offset)

    @cached_property
    def beyond(self) -> Given:
        """The setting in which the event lies beyond the mean."""
        if not is_numeric(self.deviation):
            raise InputError("the mean is not known")
        if isinstance(self.deviation, t.Div) and self.deviation.right == self.count:
            return provided(self.given, self.deviation.left > 0)
        is_difference = self.centre is None and self.deviation.size > self.threshold.size
        is_plain = is_difference and is_numeric(self.threshold - self.mean)
        if is_plain and isinstance(self.threshold, t.Neg):  # a lower tail
            return provided(self.given, self.threshold.operand < neat(-self.mean))
        return provided(self.given, self.threshold > self.mean if is_plain else self.deviation > 0)

    @cached_property
    def variance(self) -> Term | None:
        """At least that of the member."""
        return ceiling_of(self.each, t.variance(self.member))

    @cached_property
    def range(self) -> tuple[Term | None, Term | None]:
        """Of the member."""
        outcome, inner = at_outcome(context_of(self.each, t.expect(self.member)))
        try:
            ends = value_range(inner, t.lam(OMEGA, self.member)(outcome), outcome)
        except OutOfWork:
            return None, None
        low, high = (neat(e) if e is not None and is_numeric(e) else None for e in ends)
        return low, high

    def is_alike(self, *terms: Term | None) -> bool:
        """Whether the members have one mean, and these terms are the same for all of them."""
        return self.common_mean is not None and not any(
            term is not None and INDEX in term.symbols for term in terms
        )

    def stated(self, kind: type[Term]) -> list[Term]:
        """The hypotheses of this kind about the variable, at the member's index."""
        found = []
        for formula in self.given.hypotheses:
            if isinstance(core(formula), kind) and formula.symbols & self._random:
                if isinstance(formula, t.Forall):
                    formula = formula.predicate(INDEX)
                found.append(core(formula))
        return [each for each in found if not each.loose]

    @property
    def _random(self) -> set[Sym]:
        return {symbol for symbol in self.member.symbols if t.OUTCOME in symbol.domain}

    @property
    def law(self) -> Term | None:
        return next((each.args[1] for each in self.stated(t.HasLaw)), None)

    @property
    def proxy(self) -> Term | None:
        """The member's variance proxy, from one that the hypotheses state."""
        pairs, _ = affine(self.member, OMEGA)
        stated = self.stated(t.SubGaussian)
        return neat(pairs[0][0] ** 2 * stated[0].args[1]) if stated and len(pairs) == 1 else None

    @property
    def is_independent(self) -> bool:
        return any(isinstance(core(each), t.IndependentFamily) for each in self.given.hypotheses)

    @property
    def is_uncorrelated(self) -> bool:
        """Whether the hypotheses may say so. The kernel decides if they do."""
        parts = (part for each in self.given.hypotheses for part in each.walk())
        return any(isinstance(p, t.IndependentFamily | t.Independent | t.Covariance) for p in parts)

    def by_sides(self, method: Callable[["Tail"], Fact | None]) -> Fact | None:
        """A method for one tail, used on each tail that the event has."""
        if self.centre is None:
            return method(self)
        given, halves = self.beyond, []
        for direction in (1, -1):
            level = neat(self.centre + direction * self.threshold)
            event = self.variable >= level if direction > 0 else self.variable <= level
            side = read_tail(given, t.prob(event))
            if self.assumed_mean is not None:
                side = replace(side, assumed_mean=neat(direction * self.assumed_mean))
            if (half := method(side)) is None:
                return None
            given = half.given
            halves.append(half)
        upper, lower = halves
        chain = given.start(self.probability).at_most(upper.first + lower.first)
        return chain.because("one tail or the other").at_most(neat(upper.last + lower.last), halves)


def read_tail(given: Given, probability: Term) -> Tail:
    event = probability.event(OMEGA) if isinstance(probability, t.Prob) else None
    if not isinstance(event, t.Le | t.Lt) or is_numeric(event):
        raise InputError(f"{probability} is not a tail, such as P(X ≥ t) or P(|X − μ| ≥ t)")
    is_double = isinstance(event.right, t.Abs) and OMEGA not in event.left.symbols
    gap = event.right.args[0] if is_double else event.right - event.left
    pairs, constant = affine(gap, OMEGA)
    if not pairs:
        raise InputError(f"nothing in {probability} is random")
    weight, first = pairs[0]
    direction = sign(context_of(given, probability), weight) or 1
    scale, count = weight * direction, None
    variable = member = rescaled(pairs, scale) if pairs[1:] else _signed(first, direction)
    if len(pairs) == 1 and isinstance(first, t.Sum) and first.low == t.ONE:
        count, scale = first.high, scale * first.high
        given = provided(given, t.IsInt(count), count >= 1)
        member = _signed(first.function(INDEX), direction)
        variable = 1 / count * t.Sum(t.ONE, count, t.lam(INDEX, member))
    level = neat(-constant / scale)
    threshold, centre = (neat(event.left / scale), level) if is_double else (level, None)
    return Tail(given, probability, variable, threshold, centre, member, count)


def _signed(term: Term, direction: int) -> Term:
    return term if direction > 0 else -term
