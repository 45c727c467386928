"""Comparisons of conditional expectations, and what one says of the plain mean."""

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, attempt
from derive.prover.facts import about, atoms, is_arithmetic
from derive.prover.normal import algebra
from derive.prover.normal.conditional import Conditional
from derive.prover.normal.operators import Expectation
from derive.prover.probability.pointwise import lines, under_one_expectation
from derive.prover.probability.settle import settle
from derive.prover.rules import Stuck, need
from derive.terms import (
    ZERO,
    Abs,
    AlmostSurely,
    CondExpect,
    Le,
    Relation,
    Sym,
    Term,
    apply,
    replace,
    substitute,
)


def by_conditioning(context: Context, goal: Term) -> Theorem | None:
    if not context.search.has(CondExpect) or not is_arithmetic(goal):
        return None
    if not context.outcomes:
        return _by_averaging(context, goal)
    if not isinstance(goal, Le):
        return None
    sides = [goal.left.operand, -goal.left.operand] if isinstance(goal.left, Abs) else [goal.left]
    facts = [_not_negative(context, goal.right - side) for side in sides]
    return logic.because(
        "monotonicity of conditional expectation", need(settle(context, goal, facts))
    )


def _not_negative(context: Context, gap: Term) -> Theorem:
    """0 ≤ E[G | Z], where G is the gap with its conditional means opened."""
    found = [leaf for leaf in algebra.leaves(gap) if isinstance(leaf, CondExpect)]
    if not found:
        raise Stuck
    given = Conditional(context, found[0])
    outcome, same = given.mean.variable, [each for each in found if each.given == given.given]
    letters = {each: context.fresh("u") for each in same}
    values: dict[Sym, Term] = {letter: each.variable(outcome) for each, letter in letters.items()}
    renamed: dict[Term, Term] = dict(letters.items())
    inside = substitute(replace(gap, renamed), values | {context.outcomes[-1]: outcome})
    if there := given.mean.inner.prove(inside >= ZERO):
        return given.monotone(there)
    for _, slope, source in lines(given.mean, inside):
        # A line in a variable whose conditional mean is 0 changes nothing on average.
        if there := given.mean.inner.prove(inside - slope * source >= 0):
            return given.monotone(there)
    raise Stuck


def _by_averaging(context: Context, goal: Term) -> Theorem | None:
    """Take the mean of both sides of each fact about a conditional expectation."""
    mean = Expectation(context)
    facts: list[Theorem] = []
    for fact in about(context, AlmostSurely, goal):
        relation = apply(fact.conclusion.args[0], [mean.variable])
        if isinstance(relation, Relation) and any(
            isinstance(a, CondExpect) for a in atoms(relation)
        ):
            means = relation.rebuild([mean.of(side) for side in relation.args])
            facts += filter(None, [attempt(under_one_expectation, context, means, slopes=False)])
    theorem = settle(context, goal, facts) if facts else None
    return theorem and logic.because("the tower rule", theorem)
