"""What the facts say about the limit of a term that is not elementary, such as P(Aₙ) or aₙ."""

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING

from derive import terms
from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.calculus import laws
from derive.prover.calculus.deduction import deduce, follows, holds, last_changed, perhaps
from derive.prover.calculus.laws import body_of, value_of
from derive.prover.context import attempt
from derive.prover.facts import about, atoms, is_opaque, relevant
from derive.prover.isolate import isolate, occurs
from derive.prover.normal.form import normalise
from derive.prover.probability.signs import signs
from derive.prover.rules import Stuck, is_trivial, need, right_of
from derive.terms import (
    ONE,
    ZERO,
    Abs,
    App,
    Eq,
    Near,
    Relation,
    Tends,
    TendsToInfinity,
    Term,
    eq,
    lam,
)

if TYPE_CHECKING:
    from derive.prover.calculus.limits import Limits

MOST_BOUNDS = 4


def stated(limits: "Limits", term: Term) -> list[Theorem]:
    """The facts that give a limit, along this approach, of something with the term in it."""
    scope = limits.scope
    return [
        fact
        for fact in about(scope.context, (Tends, TendsToInfinity), scope.close(term))
        if fact.conclusion.args[0] == scope.approach and occurs(term, body_of(fact, scope.x))
        if fact not in limits.unnamed.values()
    ]


def limit_of_atom(limits: "Limits", atom: Term) -> Theorem:
    from derive.prover.convergence.means import limit_of_mean

    for fact in stated(limits, atom):
        if isinstance(fact.conclusion, Tends) and body_of(fact, limits.scope.x) == atom:
            return fact
    if found := attempt(_composed, limits, atom) or attempt(limit_of_mean, limits, atom):
        return found
    for equation in equations(limits, atom):
        if limit := attempt(limits.finite, right_of(equation)):
            return limits.carried(equation, limit)
    return need(sandwiched(limits, atom) or limits.unnamed.get(atom))


def _composed(limits: "Limits", atom: Term) -> Theorem | None:
    """g(u(x)), where u moves as the variable of a known limit of g does."""
    scope, context = limits.scope, limits.scope.context
    indices = [
        index
        for part in atom.walk()
        if isinstance(part, App | terms.Sum | terms.Series)
        for index in part.args
        if index.sort == terms.REAL and not index.loose and scope.x in index.symbols
    ]
    for index in list(dict.fromkeys(indices))[:2]:
        variable = context.fresh("u")
        outer = lam(variable, terms.replace(atom, {index: variable}))
        if scope.x in outer.symbols or (moving := attempt(limits.outcome, index)) is None:
            continue
        if isinstance(moving.conclusion, Tends):
            point = value_of(moving)
            if unbroken := _continuous(limits, outer, point):
                return deduce(context, laws.continuous(), moving, unbroken)
        elif body_of(moving, scope.x) == index and (found := _far(limits, outer, moving, index)):
            return found
    return None


def _continuous(limits: "Limits", outer: terms.Lam, point: Term) -> Theorem | None:
    context = limits.scope.context
    wanted = Tends(Near(point), outer, outer(point))
    for fact in about(context, (Tends, terms.HasDerivative), wanted):
        if fact.conclusion == wanted:
            return fact
        if fact.conclusion.args[:2] == (outer, point):
            return deduce(
                context, laws.differentiable(), deduce(context, laws.moves(Near), a=point), fact
            )
    return None


def _far(limits: "Limits", outer: terms.Lam, moving: Theorem, index: Term) -> Theorem | None:
    from derive.prover.calculus.series import partial_sums_converge

    scope, context = limits.scope, limits.scope.context
    known = [fact for fact in about(context, Tends, outer) if fact.conclusion.args[1] == outer]
    known = [fact for fact in known if fact not in limits.unnamed.values()]
    for fact in known or filter(None, [attempt(partial_sums_converge, context, outer)]):
        way = fact.conclusion.args[0]
        if way == terms.UPWARD:
            return deduce(context, laws.composed(way), moving, fact)
        if way == terms.ALONG_INTEGERS and (whole := scope.inner.easy(terms.IsInt(index))):
            return deduce(context, laws.composed(way), moving, fact, scope.eventually(whole))
    return None


def equations(limits: "Limits", atom: Term) -> Iterator[Theorem]:
    """Other ways to write the atom, eventually."""
    from derive.prover.calculus.closed_form import closed_form
    from derive.prover.calculus.series import tail_by_head

    scope = limits.scope
    for fact in stated(limits, atom):
        if isinstance(fact.conclusion, Tends) and (found := attempt(_solved, limits, atom, fact)):
            yield found
    for fact in relevant(scope.inner, atom, rounds=1):
        if isinstance(fact.conclusion, Eq) and atom in fact.conclusion.args:
            equation = fact if fact.conclusion.left == atom else logic.symmetry(fact)
            if not occurs(atom, right_of(equation)):
                yield equation
    if value := closed_form(scope.inner, atom):
        yield value
    elif isinstance(atom, terms.Series):
        yield from filter(None, [attempt(tail_by_head, scope.inner, atom)])
    elif not is_trivial(form := normalise(scope.inner, atom)):
        yield form


def _solved(limits: "Limits", atom: Term, limit: Theorem) -> Theorem | None:
    """The atom in terms of something that is known to converge."""
    scope, context = limits.scope, limits.scope.context
    body = body_of(limit, scope.x)
    if body == atom:
        return None
    if isinstance(body, Abs) and value_of(limit) == ZERO:
        close = scope.eventually(follows(context, Abs(body.operand - 0) <= body))
        body, limit = body.operand, deduce(context, laws.squeezed(), close, limit)
    name = limits.seal(body, limit)
    variable = context.fresh("u")
    value = isolate(atom, body, variable)
    if value is None:
        return None
    return holds(scope.inner, eq(atom, terms.substitute(value, {variable: right_of(name)})))


def bounds(limits: "Limits", term: Term) -> tuple[list[Theorem], list[Theorem]]:
    """Theorems low ≤ term, and term ≤ high, that eventually hold."""
    from derive.prover.calculus.estimates import integral_bounds

    inner = limits.scope.inner
    if isinstance(term, terms.Sum | terms.Series) and all(found := integral_bounds(inner, term)):
        return found
    inner = inner.knowing(*(fact for atom in atoms(term) for fact in signs(inner, atom)))
    guesses: list[Term] = []
    for fact in relevant(inner, term, rounds=1) if is_opaque(term) else ():
        if isinstance(fact.conclusion, Relation):
            left, right = fact.conclusion.args
            edge = isolate(term, left, right)
            if isinstance(left, Abs):
                guesses += [g for g in [isolate(term, left.operand, -right)] if g is not None]
            guesses += [] if edge is None else [edge]
    guesses.sort(key=lambda guess: limits.scope.x not in guess.symbols)
    guesses = list(dict.fromkeys([*guesses[: 2 * MOST_BOUNDS], ZERO, ONE, -ONE]))
    lows = [low for guess in guesses if (low := perhaps(inner, guess <= term))]
    highs = [high for guess in guesses if (high := perhaps(inner, term <= guess))]
    return lows[:MOST_BOUNDS], highs[:MOST_BOUNDS]


def sizes(limits: "Limits", term: Term) -> Iterator[Theorem]:
    """Theorems |term| ≤ size."""
    for low, high in product(*bounds(limits, term)):
        ends = low.conclusion.args[0], high.conclusion.args[1]
        size = ends[1] if ends[0] in (ZERO, -ends[1]) else Abs(ends[0]) + Abs(ends[1])
        yield follows(limits.scope.context, Abs(term) <= size, low, high)


def sandwiched(limits: "Limits", term: Term) -> Theorem | None:
    scope, context = limits.scope, limits.scope.context
    for low, high in product(*bounds(limits, term)):
        below = attempt(limits.finite, low.conclusion.args[0])
        above = below and attempt(limits.finite, high.conclusion.args[1])
        if below and above and (same := perhaps(context, eq(value_of(above), value_of(below)))):
            between = scope.eventually(logic.conjoin(low, high))
            return deduce(context, laws.sandwiched(), between, below, last_changed(above, same))
    return None


def growth(limits: "Limits", atom: Term) -> Theorem:
    """That the atom tends to ∞: as a fact, or because a lower bound does."""
    scope = limits.scope
    wanted = TendsToInfinity(scope.approach, scope.close(atom))
    if wanted in scope.context.known:
        return scope.context.known[wanted]
    for low in bounds(limits, atom)[0]:
        bound = low.conclusion.args[0]
        found = attempt(limits.outcome, bound)
        if found and found.conclusion == TendsToInfinity(scope.approach, scope.close(bound)):
            return deduce(scope.context, laws.pushed(), scope.eventually(low), found)
    raise Stuck
