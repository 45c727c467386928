"""Equations whose sides have one shape: strip what they share, and compare the rest."""

from itertools import islice, product

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import within
from derive.prover.calculus.extrema import landscape
from derive.prover.calculus.ranges import equation, range_of
from derive.prover.calculus.series import existing
from derive.prover.context import Context, attempt
from derive.prover.facts import is_elementary
from derive.prover.normal import algebra
from derive.prover.normal.operators import Expectation, Summation
from derive.prover.rules import Stuck, chain, need, right_of
from derive.prover.sums import product_congruent
from derive.terms import (
    REAL,
    ZERO,
    Eq,
    Expect,
    Extremum,
    Indexed,
    Integral,
    Lam,
    Product,
    Series,
    Sum,
    Term,
    eq,
    replace,
)

MOST_PAIRINGS = 16
PART_WORK = 250


def by_likeness(context: Context, goal: Term) -> Theorem | None:
    """The sides differ by algebra alone, at any depth. No normal form or finiteness is needed."""
    if not isinstance(goal, Eq) or is_elementary(goal):
        return None
    return alike(context, *goal.args)


def alike(context: Context, left: Term, right: Term) -> Theorem:
    return _Comparison(searching=False).equal(context, left, right)


def by_like_parts(context: Context, goal: Term) -> Theorem | None:
    """The same, where it takes a search to show that two parts are equal."""
    if not isinstance(goal, Eq) or is_elementary(goal):
        return None
    return _Comparison(searching=True, goal=goal).equal(context, *goal.args)


def _pairing(context: Context, left: Term, right: Term) -> dict[Term, Term]:
    """Leaves of the right side in place of like ones of the left, which make the sides agree."""
    mine, theirs = algebra.leaves(left), algebra.leaves(right)
    own = [leaf for leaf in mine if leaf not in theirs and leaf.args]
    options = [
        [o for o in theirs if o not in mine and type(o) is type(leaf) and o.label == leaf.label]
        or [leaf]
        for leaf in own
    ]
    for leaf, others in zip(own, options, strict=True):
        others.sort(key=lambda other: len(other.symbols ^ leaf.symbols))
    letters: dict[Term, Term] = {leaf: context.fresh("u") for leaf in (*mine, *theirs)}
    for choice in islice(product(*options), MOST_PAIRINGS):
        context.search.spend(0.3)
        pairs = dict(zip(own, choice, strict=True))
        renamed = letters | {leaf: letters[other] for leaf, other in pairs.items()}
        if algebra.simplified(replace(left, renamed) - replace(right, letters)) == ZERO:
            return {leaf: other for leaf, other in pairs.items() if leaf != other}
    raise Stuck


def _at_leaves(term: Term, changes: dict[Term, Theorem]) -> Theorem:
    """Unlike a rewrite, this leaves alone what also occurs inside another leaf."""
    if term in changes or not term.args or algebra.leaves(term) == [term]:
        return changes.get(term) or logic.reflexivity(term)
    return logic.congruence(term, *(_at_leaves(arg, changes) for arg in term.args))


class _Comparison:
    def __init__(self, searching: bool, goal: Term | None = None) -> None:
        self.searching, self.goal = searching, goal

    def equal(self, context: Context, left: Term, right: Term) -> Theorem:
        if left == right:
            return logic.reflexivity(left)
        if left.sort != REAL or right.sort != REAL:
            return self._parts(context, left, right)
        pairs = _pairing(context, left, right)
        changes = {leaf: self._leaves(context, leaf, other) for leaf, other in pairs.items()}
        changed = _at_leaves(left, changes)
        return chain(changed, algebra.identity(context, right_of(changed), right))

    def _leaves(self, context: Context, left: Term, right: Term) -> Theorem:
        if not self.searching:
            return self._parts(context, left, right)
        if eq(left, right) != self.goal:
            return need(within(context, PART_WORK, eq(left, right)))
        if any(isinstance(arg, Lam) and arg.over != REAL for arg in left.args):
            raise Stuck  # comparing under one expectation does this and more
        return self._parts(context, left, right)

    def _part(self, context: Context, left: Term, right: Term) -> Theorem:
        if self.searching and left != right and left.sort == right.sort == REAL:
            return need(within(context, PART_WORK, eq(left, right)))
        return self.equal(context, left, right)

    def _parts(self, context: Context, left: Term, right: Term) -> Theorem:
        if type(left) is not type(right) or left.label != right.label or not left.args:
            raise Stuck
        if isinstance(left, Lam) and isinstance(right, Lam):
            variable = context.fresh(right.name, right.over)
            return logic.abstract(variable, self._part(context, left(variable), right(variable)))
        if left.args[:-1] == right.args[:-1] and (inside := self._bodies(context, left, right)):
            return inside
        pairs = zip(left.args, right.args, strict=True)
        same = logic.congruence(left, *(self._part(context, a, b) for a, b in pairs if a != b))
        if right_of(same) != right:
            raise Stuck
        return same

    def _bodies(self, context: Context, left: Term, right: Term) -> Theorem | None:
        """Under an operator, with what is known of its variable."""
        match left, right:
            case Expect(first), Expect(second):
                mean = Expectation(context)
                there = self._part(mean.inner, first(mean.variable), second(mean.variable))
                return mean.congruent(there)
            case Indexed(low, high, first), Indexed(_, _, second) if type(left) in (Sum, Product):
                total = Summation(context, low, high, first.name)
                each = self._part(total.inner, first(total.variable), second(total.variable))
                if isinstance(left, Sum):
                    return total.congruent(each)
                return total.termwise(product_congruent(), each)
            case (Series() | Integral(), Series(function=second) | Integral(function=second)):
                span, body = range_of(context, left)
                each = self._part(span.inner, body, second(span.x))
                if anywhere := attempt(logic.abstract, span.x, each):
                    return logic.congruence(left, anywhere)
                return equation(span.congruent(each, existing(context, right)))
            case Extremum(), Extremum():
                view = landscape(context, left)
                each = self._part(view.inner, view.body, right.function(view.x))
                if anywhere := attempt(logic.abstract, view.x, each):
                    return logic.congruence(left, anywhere)
                return view.congruent(right, each)
        return None
