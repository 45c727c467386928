"""The limit of a probability or an expectation."""

from collections.abc import Callable, Iterator
from typing import Any

from derive.kernel import logic
from derive.kernel.axioms import analysis
from derive.kernel.axioms.limits import TENDS_PRODUCT
from derive.kernel.theorem import Theorem
from derive.prover.calculus import laws
from derive.prover.calculus.deduction import deduce, holds, last_changed, within
from derive.prover.calculus.laws import body_of, value_of
from derive.prover.calculus.limits import Limits, limits_along
from derive.prover.context import Context, attempt
from derive.prover.convergence import squeezing
from derive.prover.convergence.dominated import by_domination
from derive.prover.convergence.weak import by_distribution_function
from derive.prover.facts import (
    about,
    atoms,
    binds,
    is_elementary,
)
from derive.prover.matching import match
from derive.prover.normal import algebra
from derive.prover.normal.form import normalise
from derive.prover.quantifiers import range_of
from derive.prover.rules import (
    Stuck,
    chain,
    instance,
    left_of,
    need,
    right_of,
)
from derive.terms import (
    ALONG_INTEGERS,
    INFINITY,
    OMEGA,
    ZERO,
    Abs,
    Add,
    Covariance,
    Div,
    Eq,
    Exists,
    Expect,
    Forall,
    HasLaw,
    Lam,
    Le,
    Limit,
    Lt,
    Mul,
    Near,
    Neg,
    Prob,
    Sub,
    Tends,
    Term,
    Variance,
    eq,
    for_each,
    for_some,
    fresh,
    lam,
    prob,
    replace,
    substitute,
    unbind,
)

COMPARISON_WORK = 250

Method = Callable[[Limits, Any], Theorem | None]


def limit_of_mean(limits: Limits, atom: Term) -> Theorem | None:
    """`Tends` for a probability, an expectation or a variance in the moving variable."""
    if not isinstance(atom, Expect | Prob | Variance | Covariance):
        return None
    inner, methods = limits.scope.inner, _OF_PROBABILITY if isinstance(atom, Prob) else _OF_MOMENT
    if inner.search.has(HasLaw) or not isinstance(atom, Prob):
        value = right_of(normalise(inner, atom))
        if not any(binds(each) and limits.scope.x in each.symbols for each in atoms(value)):
            return None  # its normal form tells
    return next(filter(None, (attempt(method, limits, atom) for method in methods)), None)


def compare_limits(context: Context, goal: Term) -> Theorem | None:
    """Limits keep ≤ and =, whether or not their values can be found."""
    found = [atom for atom in atoms(goal) if isinstance(atom, Limit)]
    if not isinstance(goal, Le | Eq) or len({each.approach for each in found}) != 1:
        return None
    unknown = any(symbol.domain for each in found for symbol in each.symbols)
    asks_for_value = len(found) == 1 and (
        isinstance(goal, Eq) or any(map(is_elementary, goal.args))
    )
    is_countable = any(_truncated(side) is not None for side in goal.args)
    if not unknown or (asks_for_value and not is_countable):
        return None
    scope = limits_along(context, found[0].approach).scope
    ends = [_built(context, scope.approach, side) for side in goal.args]
    bodies = goal.rebuild([body_of(end, scope.x) for end in ends])
    each = scope.eventually(need(within(scope.inner, COMPARISON_WORK, bodies)))
    if isinstance(goal, Le):
        return deduce(context, laws.order(), *ends, each)
    values = (ends[0], deduce(context, laws.congruent(), each, ends[1]))
    first, second = (deduce(context, analysis.LIMIT, value) for value in values)
    return chain(logic.symmetry(first), second)


def _truncated(term: Term) -> Lam | None:
    """For the probability of a countable union or intersection, that of its first members."""
    event = term.event(OMEGA) if isinstance(term, Prob) else None
    if not isinstance(event, Exists | Forall) or not (ends := range_of(event)):
        return None
    index, body = unbind(event.predicate)
    if ends[1] != INFINITY or INFINITY in body.args[1].walk():
        return None
    end, quantified = fresh("n", [body]), for_some if isinstance(event, Exists) else for_each
    return lam(end, prob(quantified(index, ends[0], end, body.args[1])))


def _built(context: Context, way: Term, term: Term) -> Theorem:
    """That the term is the limit of itself with a function in place of each limit."""
    if way == ALONG_INTEGERS and (finite := _truncated(term)) is not None:
        return need(within(context, 2 * COMPARISON_WORK, Tends(way, finite, term)))
    if not any(isinstance(atom, Limit) for atom in atoms(term)):
        return instance(laws.constant(), approach=way, c=term)
    if isinstance(term, Limit):
        return need(context.prove(Tends(way, term.function, term)))
    if isinstance(term, Div):
        scale = instance(laws.constant(), approach=way, c=1 / term.right)
        product = deduce(context, TENDS_PRODUCT, _built(context, way, term.left), scale)
        return last_changed(product, algebra.identity(context, value_of(product), term))
    if not isinstance(term, Add | Sub | Mul | Neg | Abs):
        raise Stuck
    law = laws.unary if isinstance(term, Neg | Abs) else laws.binary
    rule = TENDS_PRODUCT if isinstance(term, Mul) else law(type(term))
    return deduce(context, rule, *(_built(context, way, arg) for arg in term.args))


def _by_continuity(limits: Limits, atom: Term) -> Theorem | None:
    """From a fact that the same probability is continuous in its threshold."""
    context = limits.scope.context
    point = context.fresh("u")
    for fact in about(context, Tends, atom):
        match fact.conclusion:
            case Tends(Near(place), function, value) if value == function(place):
                found = match(function(point), atom, [point])
                if found and (moving := attempt(limits.finite, found[point])):
                    same = need(holds(context, eq(value_of(moving), place)))
                    return deduce(context, laws.continuous(), last_changed(moving, same), fact)
    return None


def _bounded_moments(limits: Limits, atom: Term) -> Iterator[Theorem]:
    """The limit of each moment that a fact bounds by something that tends to 0."""
    scope = limits.scope
    for fact in about(scope.inner, (Le, Lt, Eq), atom):
        moment, bound = fact.conclusion.args
        if (
            isinstance(moment, Expect | Variance)
            and scope.x in bound.symbols
            and is_elementary(bound)
        ):
            yield from filter(
                None, [attempt(squeezing.squeezed, limits, moment, ZERO, bound, fact)]
            )


def _by_elimination(limits: Limits, atom: Term) -> Theorem | None:
    """Write the atom's normal form in terms of moments whose limits are given."""
    scope, inner = limits.scope, limits.scope.inner
    stated = [
        f for f in about(scope.context, Tends, atom) if f.conclusion.args[0] == scope.approach
    ]
    stated = [fact for fact in stated if fact not in limits.unnamed.values()]
    stated += _bounded_moments(limits, atom)
    limits.known.update((body_of(fact, scope.x), fact) for fact in stated)
    own = normalise(inner, atom)
    forms = [normalise(inner, body_of(fact, scope.x)) for fact in stated]
    solved = []
    for form in forms:
        moving = [a for a in algebra.leaves(right_of(form)) if binds(a) and scope.x in a.symbols]
        solved += [(max(moving, key=algebra.order), form)] if moving else []
    value, letters = right_of(own), {}
    for leaf, form in sorted(solved, key=lambda pair: algebra.order(pair[0]), reverse=True):
        match algebra.coefficients(right_of(form), leaf):
            case [rest, weight] if leaf in algebra.leaves(value):
                letter = scope.context.fresh("u")
                letters[letter] = form
                value = algebra.simplified(replace(value, {leaf: (letter - rest) / weight}))
    if any(binds(leaf) and scope.x in leaf.symbols for leaf in algebra.leaves(value)):
        return None
    named = substitute(value, {letter: left_of(form) for letter, form in letters.items()})
    spread = logic.rewrite(named, *letters.values())
    same = chain(
        own, algebra.identity(inner, right_of(own), right_of(spread)), logic.symmetry(spread)
    )
    return limits.carried(same, limits.finite(named))


_OF_PROBABILITY: tuple[Method, ...] = (
    _by_continuity,
    squeezing.by_tolerance,
    squeezing.by_small_events,
    squeezing.by_stated_bound,
    by_distribution_function,
    by_domination,
    squeezing.by_moments,
    squeezing.by_estimates,
)
_OF_MOMENT: tuple[Method, ...] = (
    _by_elimination,
    by_domination,
    squeezing.by_mean_error,
    squeezing.by_estimates,
)
