"""A tail event taken apart, and what the hypotheses say of the variable in it."""

from dataclasses import dataclass
from functools import cached_property

from derive import terms as t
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
from derive.terms import OMEGA, Sym, Term
from derive.workbench.forward import Given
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
    return neat(right_of(found)) if found and is_numeric(right_of(found)) else None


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

    @cached_property
    def each(self) -> Given:
        """The setting in which to speak of the member."""
        if self.count is None:
            return self.given
        return self.given.assuming(t.InRange(INDEX, t.ONE, self.count))

    @cached_property
    def mean(self) -> Term:
        found = value_of(self.each, t.expect(self.member))
        if found is None or INDEX in found.symbols:
            return t.expect(self.variable) if self.centre is None else self.centre
        return found

    @cached_property
    def deviation(self) -> Term:
        """How far from its mean the event puts the variable, at least."""
        if self.centre is None:
            return neat(self.threshold - self.mean)
        offset = neat(self.centre - self.mean)
        is_centred = offset == t.ZERO or self.given.follows(t.eq(self.centre, self.mean))
        return self.threshold if is_centred else self.threshold - t.Abs(offset)

    @cached_property
    def variance(self) -> Term | None:
        """At least that of each member."""
        found = ceiling_of(self.each, t.variance(self.member))
        return None if found is None or INDEX in found.symbols else found

    @cached_property
    def range(self) -> tuple[Term | None, Term | None]:
        """Of each member."""
        outcome, inner = at_outcome(context_of(self.each, t.expect(self.member)))
        try:
            ends = value_range(inner, t.lam(OMEGA, self.member)(outcome), outcome)
        except OutOfWork:
            return None, None
        low, high = (neat(e) if e is not None and is_numeric(e) else None for e in ends)
        return low, high

    @property
    def proxy(self) -> Term | None:
        """A variance proxy that the hypotheses state."""
        stated = (core(each) for each in self.given.hypotheses)
        return next(
            (e.proxy for e in stated if isinstance(e, t.SubGaussian) and not e.proxy.loose), None
        )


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
        member = _signed(first.function(INDEX), direction)
        variable = 1 / count * t.Sum(t.ONE, count, t.lam(INDEX, member))
    level = neat(-constant / scale)
    threshold, centre = (neat(event.left / scale), level) if is_double else (level, None)
    return Tail(given, probability, variable, threshold, centre, member, count)


def _signed(term: Term, direction: int) -> Term:
    return term if direction > 0 else -term
