"""What holds of an expectation or a sum whatever the goal: its sign and its range."""

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.context import Context, attempt, remembered
from derive.prover.facts import atoms
from derive.prover.normal.form import unfold
from derive.prover.normal.operators import Expectation, Summation
from derive.prover.probability.pointwise import expect_positive
from derive.prover.probability.ranges import value_range
from derive.prover.real.decide import prove_real
from derive.prover.rules import rewritten, right_of
from derive.prover.surely import surely
from derive.terms import ZERO, Expect, Product, Sum, Term


def signs(context: Context, atom: Term) -> list[Theorem]:
    return attempt(_signs, context.home(atom), atom) or []


@remembered
def _signs(context: Context, atom: Term) -> list[Theorem]:
    if (definition := unfold(atom)) and isinstance(right_of(definition), Expect):
        found = signs(context, right_of(definition))
        return [rewritten(fact, logic.symmetry(definition)) for fact in found]
    if isinstance(atom, Expect):
        return _of_expectation(Expectation(context), atom)
    if isinstance(atom, Sum | Product):
        return _of_indexed(Summation(context, atom.low, atom.high, atom.function.name), atom)
    return []


def _cheaply(context: Context, goal: Term) -> Theorem | None:
    """With the signs of inner atoms, but no search."""
    inner = [fact for atom in atoms(goal) for fact in signs(context, atom)]
    return context.easy(goal) or prove_real(context.knowing(*inner), goal, deep=False)


def _of_expectation(mean: Expectation, atom: Expect) -> list[Theorem]:
    body = atom.variable(mean.variable)
    low, high = value_range(mean.inner, body, mean.variable)
    if low is None and mean.inner.easy(body >= 0):
        low = ZERO
    found = []
    for end, below in ((low, True), (high, False)):
        if end is not None and (
            there := _cheaply(mean.inner, end <= body if below else body <= end)
        ):
            found.append(rewritten(mean.monotone(there), mean.linear((), end)))
    if low is not None and (positive := mean.inner.easy(body > 0)):
        sure = surely(mean.context, mean.variable, positive)
        found.append(mean.context.apply(expect_positive(), sure, X=atom.variable))
    return found


def _of_indexed(total: Summation, atom: Sum | Product) -> list[Theorem]:
    body, f = atom.function(total.variable), atom.function
    weak = _cheaply(total.inner, body >= 0)
    if weak is None:
        return []
    strict = _cheaply(total.inner, body > 0)
    if isinstance(atom, Product):
        if strict:
            return [total.law(sums.product_positive(), total.each(strict), f=f)]
        return [logic.conjunct(total.law(sums.product_monotone(), f=f, g=f), 0)]
    zero = total.linear((), ZERO)
    found = [rewritten(total.monotone(weak), zero)]
    if strict and total.context.easy(total.low <= total.high):
        found.append(rewritten(total.termwise(sums.sum_strictly_monotone(), strict), zero))
    return found
