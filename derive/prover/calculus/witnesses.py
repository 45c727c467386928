"""Existence over the reals, by a guessed witness. Extrema are defined by such claims."""

from collections.abc import Iterator

from derive import terms
from derive.kernel import derivative, logic
from derive.kernel.axioms.functions import CEILING
from derive.kernel.axioms.limits import EXTREME_VALUE
from derive.kernel.definedness import domain
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import deduce, follows, perhaps, within, worth_trying
from derive.prover.calculus.eventually import definition
from derive.prover.calculus.extrema import (
    POINT_WORK,
    by_position,
    inward,
    is_upper,
    landscape,
    optimum,
)
from derive.prover.calculus.limits import eventually, limit_of
from derive.prover.calculus.optimisers import ends, plain_points, roots
from derive.prover.context import Context, attempt
from derive.prover.facts import atoms, is_elementary, relevant
from derive.prover.isolate import isolate
from derive.prover.matching import match
from derive.prover.normal import algebra
from derive.prover.rules import Stuck, eliminate, instance, mp, need, witness
from derive.terms import (
    ONE,
    ZERO,
    Exists,
    Extremum,
    Forall,
    Implies,
    Inf,
    Lam,
    MaxOver,
    MinOver,
    Sup,
    Term,
    lam,
)

MOST_WITNESSES = 12


def _extremum(context: Context, goal: Exists) -> Extremum | None:
    """The extremum that the goal says is bounded, or is attained."""
    y, x = context.fresh("y"), context.fresh("x")
    body = goal.predicate(y)
    attained = isinstance(body, terms.And)
    every = body.args[1] if attained else body
    match every.predicate(x) if isinstance(every, Forall) else None:
        case Implies(inside, terms.Le(left, right)):
            kinds = (MaxOver, MinOver) if attained else (Sup, Inf)
            for kind, value in zip(kinds, (left, right), strict=True):
                term = kind(lam(x, inside), lam(x, value))
                if y not in term.symbols and domain(term)[-1] == goal:
                    return term
    return None


def _on_closed_interval(context: Context, goal: Exists, term: Extremum) -> Theorem:
    """A continuous function attains its extremes there."""
    view = landscape(context, term)
    lows, highs = ends(view.inside, view.x)
    if len(lows) != 1 or len(highs) != 1:
        raise Stuck
    function = term.function if is_upper(type(term)) else lam(view.x, -view.body)
    unbroken = context.apply(derivative.continuity(lows[0], highs[0], function))
    peak, point = deduce(context, EXTREME_VALUE, unbroken), context.fresh("y")
    if not isinstance(peak.conclusion, Exists):
        raise Stuck
    given = logic.assume(peak.conclusion.predicate(point))
    there = logic.specialise(logic.conjunct(given, 1), view.x)
    attained = isinstance(term, MaxOver | MinOver)
    value = term.function(point)
    each = view.each(
        follows(context, inward(type(term), view.body, value), there, logic.assume(view.inside))
    )
    if attained:
        each = logic.conjoin(follows(context, term.domain(point), logic.conjunct(given, 0)), each)
    found = witness(goal.predicate, point if attained else value, each)
    return logic.because("the extreme value theorem", eliminate(peak, point, found))


def _bounds(context: Context, term: Extremum) -> Iterator[Term]:
    """Guesses of a bound on the values, from the claim, the facts and the ends."""
    view, problem = landscape(context, term), context.search.problem
    yield from (ZERO, ONE, -ONE)
    for part in problem.claim.walk():
        compares = isinstance(part, terms.Relation) and not part.loose and term in atoms(part)
        if compares and (value := isolate(term, *part.args)) is not None:
            yield value
    opaque = [atom for atom in atoms(view.body) if atom.args and view.x in atom.symbols]
    near = [fact.conclusion for fact in relevant(view.inner, view.body, rounds=1)] if opaque else []
    sizes = [
        s for f in near if isinstance(f, terms.Relation) for s in f.args if view.x not in s.symbols
    ]
    yield from sizes
    if sizes:
        total = (1 + len(opaque)) * algebra.total(terms.Abs(size) for size in dict.fromkeys(sizes))
        yield total if is_upper(type(term)) else -total
    for way in view.approaches() if is_elementary(view.body) else ():
        if (limit := limit_of(context, way, term.function)) and isinstance(
            limit.conclusion, terms.Tends
        ):
            yield limit.conclusion.value


def _defined(context: Context, goal: Exists, term: Extremum) -> Theorem | None:
    view, attained = landscape(context, term), isinstance(term, MaxOver | MinOver)
    if found := attempt(_on_closed_interval, context, goal, term):
        return found
    if not attained and (sign := perhaps(view.inner, inward(type(term), view.body, ZERO))):
        return witness(goal.predicate, ZERO, view.each(sign))
    if is_elementary(view.body) and (best := optimum(context, term)):
        point, inside, bound = best
        if attained:
            return witness(goal.predicate, point, logic.conjoin(inside, bound))
        return witness(goal.predicate, term.function(point), bound)
    for value in () if attained else _bounds(context, term):
        if each := view.bound(value):
            return witness(goal.predicate, value, each)
    return None


def _from_some_index(context: Context, goal: Exists) -> Theorem | None:
    """ "There is an N past which P holds" is "eventually P"."""
    start, n = context.fresh("N"), context.fresh("n")
    body = goal.predicate(start)
    every = body.args[1] if isinstance(body, terms.And) else body
    each = every.predicate(n) if isinstance(every, Forall) else None
    if (
        not isinstance(each, Implies)
        or start in each.right.symbols
        or start not in each.left.symbols
    ):
        return None
    whole = context.arith(terms.IsInt(n), logic.assume(each.left))
    way, predicate = terms.ALONG_INTEGERS if whole else terms.UPWARD, lam(n, each.right)
    late, threshold = (
        mp(definition(way, predicate), need(eventually(context, way, predicate))),
        context.fresh("t"),
    )
    if not isinstance(late.conclusion, Exists):
        raise Stuck
    value = terms.Ceil(terms.Abs(threshold)) + 1
    chosen, rounding = goal.predicate(value), instance(CEILING, x=terms.Abs(threshold))
    there = logic.specialise(logic.assume(late.conclusion.predicate(threshold)), n)
    found = logic.generalise(
        n, follows(context, terms.substitute(each, {start: value}), there, rounding)
    )
    if isinstance(chosen, terms.And):
        found = logic.conjoin(follows(context, chosen.left, rounding), found)
    return eliminate(late, threshold, witness(goal.predicate, value, found))


def _guesses(context: Context, predicate: Lam) -> Iterator[Term]:
    x = context.fresh(predicate.name)
    body = predicate(x)
    for part in terms.conjuncts(body):
        if x not in part.symbols:
            continue
        if isinstance(part, terms.Eq):
            yield from attempt(roots, part.left - part.right, x) or ()
        if not is_elementary(part) or isinstance(part, terms.App):
            yield from (values[x] for fact in context.known if (values := match(part, fact, [x])))
    yield from context.search.problem.choices
    yield from plain_points(body, x)


def prove_exists(context: Context, goal: Exists) -> Theorem | None:
    if (term := _extremum(context, goal)) is not None:
        return _defined(context, goal, term) or by_position(context, goal, term)
    if found := attempt(_from_some_index, context, goal):
        return found
    for value in list(dict.fromkeys(_guesses(context, goal.predicate)))[:MOST_WITNESSES]:
        claim = goal.predicate(value)
        if worth_trying(context, claim) and (found := within(context, POINT_WORK / 2, claim)):
            return witness(goal.predicate, value, found)
    return None
