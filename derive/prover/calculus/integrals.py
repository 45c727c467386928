"""Integrals: the fundamental theorem, pieces, the Gamma and Beta integrals, and existence."""

from collections.abc import Iterator

from derive import terms
from derive.kernel import derivative, logic
from derive.kernel.axioms import limits, table
from derive.kernel.theorem import Theorem
from derive.prover.calculus.antiderivatives import antiderivative
from derive.prover.calculus.convergence import differentiated
from derive.prover.calculus.deduction import deduce, follows, holds, last_changed, perhaps, within
from derive.prover.calculus.discrete import same
from derive.prover.calculus.limits import limit_of
from derive.prover.calculus.monomials import E, Monomial, expanded, plain, single
from derive.prover.calculus.ranges import Range, existence, looser, range_of, using, worth
from derive.prover.calculus.series import itself
from derive.prover.calculus.values import PIECEWISE, branches, resolved
from derive.prover.context import Context, attempt, remembered
from derive.prover.facts import about, is_opaque, relevant
from derive.prover.isolate import isolate
from derive.prover.rules import Stuck, need, right_of
from derive.terms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    REAL,
    ZERO,
    Abs,
    Between,
    Exp,
    HasIntegral,
    Integral,
    Lam,
    Log,
    Term,
    eq,
    ne,
)


def joined(context: Context, first: Theorem, second: Theorem) -> Theorem:
    law = deduce(context, limits.INTEGRAL_JOINED, existence(first), existence(second))
    return using(law, first, second)


def _halves(span: Range, body: Term, point: Term) -> Theorem:
    context, function = span.context, span.close(body)
    ends = (span.low, point), (point, span.high)
    return joined(context, *(need(integral_value(context, *each, function)) for each in ends))


def fundamental(span: Range, body: Term, primitive: Term) -> Theorem:
    """The evaluation by an antiderivative. The ends differ, and one at least is real."""
    context, total = span.context, span.close(primitive)
    slope = differentiated(span.inner, total, span.x)
    slope = last_changed(slope, same(span.inner, slope.conclusion.args[2], body))
    ways: list[Term] = [terms.Above(span.low) if span.low.sort == REAL else terms.DOWNWARD]
    ways.append(terms.Below(span.high) if span.high.sort == REAL else terms.UPWARD)
    rule = (
        limits.FUNDAMENTAL_THEOREM if span.low.sort == REAL else limits.FUNDAMENTAL_THEOREM_DOWNWARD
    )
    rule = rule if span.high.sort == REAL else limits.FUNDAMENTAL_THEOREM_UPWARD
    ends = [need(limit_of(context, way, total)) for way in ways]
    order = [span.ordered()] if rule is limits.FUNDAMENTAL_THEOREM else []
    found = deduce(context, rule, *order, span.each(slope), *ends)
    return logic.because("the fundamental theorem of calculus", found)


def _by_antiderivative(span: Range, body: Term) -> Theorem | None:
    primitive = antiderivative(span.inner, body, span.x)
    if primitive is None:
        return None
    if REAL not in (span.low.sort, span.high.sort):
        return _halves(span, body, ZERO)
    return fundamental(span, body, primitive)


def _inside(span: Range, point: Term) -> Term:
    pairs = (span.low, point), (point, span.high)
    return terms.conjunction(u <= v for u, v in pairs if u.sort == v.sort)


def _by_pieces(span: Range, body: Term) -> Theorem | None:
    x, context = span.x, span.context
    pieces = [p for p in body.walk() if isinstance(p, PIECEWISE) and x in p.symbols and not p.loose]
    for piece in pieces:
        if branch := attempt(resolved, span.inner, piece):
            change = logic.rewrite(body, branch)
            simpler = integral_value(context, span.low, span.high, span.close(right_of(change)))
            return span.congruent(change, need(simpler))
    tests = [
        p
        for piece in pieces
        for p in branches(piece)[0].walk()
        if isinstance(p, terms.Relation | Between)
    ]
    for test in tests:
        for other in test.args[1:] if x in test.symbols else ():
            point = isolate(x, test.args[0], other) if other.sort == REAL else None
            if point is None or (point := plain(point)) in (span.low, span.high):
                continue
            if perhaps(context, _inside(span, point)) and not span.inner.easy(ne(x, point)):
                return _halves(span, body, point)
    return None


def _entry(span: Range, part: Monomial) -> tuple[Term, Theorem]:
    """The monomial as a multiple of a Gamma or Beta integrand."""
    x, context = span.x, span.context
    first, rest = plain(part.exponent(x) + 1), part.without(x)
    match rest.powers:
        case [(base, exponent)] if base == E and span.high == INFINITY:
            decay = single(exponent, x)
            if not decay.without(x).powers:
                values = {"a": first, "b": decay.exponent(x), "c": plain(-decay.coefficient)}
                return part.coefficient, deduce(context, table.GAMMA_INTEGRAL, **values)
        case [(base, exponent)] if base == plain(1 - x) and span.high == ONE:
            return part.coefficient, deduce(
                context, table.BETA_INTEGRAL, a=first, b=plain(exponent + 1)
            )
    raise Stuck


def _by_table(span: Range, body: Term) -> Theorem | None:
    if span.low != ZERO:
        return None
    parts = [_entry(span, part) for part in expanded(body, span.x)]
    return logic.because("a standard integral", span.combined(body, parts))


def substituted(span: Range, body: Term, inner: Term, target: Range, known: Theorem) -> Theorem:
    """From an evaluation over `target`, that of the body, by the substitution u = inner(x)."""
    context, u = span.context, target.x
    back, forth = isolate(span.x, inner, u), span.close(inner)
    if back is None:
        raise Stuck
    slope = differentiated(span.inner, forth, span.x)

    def between(inside: Context, point: Term, ends: Range) -> Theorem:
        pairs = (ends.low, point), (point, ends.high)
        bounds = [need(holds(inside, v < w)) for v, w in pairs if v.sort == w.sort]
        return follows(context, Between(point, ends.low, ends.high), *bounds)

    into = logic.conjoin(
        need(holds(span.inner, ne(slope.conclusion.args[2], 0))), between(span.inner, inner, target)
    )
    onto = logic.conjoin(between(target.inner, back, span), same(target.inner, forth(back), u))
    premises = (
        span.each(slope),
        span.each(into),
        target.each(onto),
        span.ordered(),
        target.ordered(),
    )
    law = deduce(context, limits.INTEGRAL_SUBSTITUTION, *premises, existence(known))
    return logic.because("substitution", span.combined(body, [(ONE, using(law, known))]))


def _by_substitution(span: Range, body: Term) -> Theorem | None:
    """u = log(c/x) turns a power of a logarithm into a Gamma integrand, and u = −x reflects."""
    x, context = span.x, span.context
    target = Range(context, Integral, ZERO, INFINITY, "u")
    u = target.x
    inner: Term
    logs = [p for p in body.walk() if isinstance(p, Log) and x in p.symbols and not p.loose]
    if span.low == ZERO and span.high.sort == REAL and logs:
        inner, point = Log(span.high / x), span.high * Exp(-u)
        signs = {each: single(each.operand, x).exponent(x) for each in logs}
        outer = (
            terms.substitute(
                terms.replace(body, {k: plain(-v * u) for k, v in signs.items()}), {x: point}
            )
            * point
        )
    elif span.low == MINUS_INFINITY and span.high == ZERO:
        inner, outer = -x, terms.substitute(body, {x: -u})
    elif span.low == MINUS_INFINITY and span.high == INFINITY:
        return _halves(span, body, ZERO)
    else:
        return None
    return substituted(span, body, inner, target, need(_by_table(target, outer)))


def _in_order(context: Context, low: Term, high: Term, function: Lam) -> Theorem | None:
    span = Range(context, Integral, low, high, function.name)
    body = function(span.x)
    if any(isinstance(p, PIECEWISE) and span.x in p.symbols for p in body.walk()):
        return attempt(_by_pieces, span, body)
    methods = (
        (_by_table, _by_antiderivative) if high == INFINITY else (_by_antiderivative, _by_table)
    )
    return next(
        filter(None, (attempt(each, span, body) for each in (*methods, _by_substitution))), None
    )


def _reversed(context: Context, evaluation: Theorem | None) -> Theorem:
    known = need(evaluation)
    return using(deduce(context, limits.INTEGRAL_REVERSED, existence(known)), known)


@remembered
def integral_value(context: Context, low: Term, high: Term, function: Lam) -> Theorem | None:
    """An evaluation whose value has no integral."""
    if low == INFINITY or high == MINUS_INFINITY:
        return (
            None
            if low == high
            else attempt(_reversed, context, integral_value(context, high, low, function))
        )
    if low.sort != REAL or high.sort != REAL or perhaps(context, low < high):
        return _in_order(context, low, high, function)
    if empty := context.easy(eq(low, high)):
        return deduce(context, limits.INTEGRAL_EMPTY, empty, f=function)
    if perhaps(context, high < low):
        return attempt(_reversed, context, _in_order(context, high, low, function))
    return attempt(_in_any_order, context, low, high, function)


def _in_any_order(context: Context, low: Term, high: Term, function: Lam) -> Theorem:
    """One value that is right whichever end is the greater."""
    possible = [case for case in (low < high, high < low) if not context.easy(~case)]
    found = [need(integral_value(context.assuming(case), low, high, function)) for case in possible]
    value = worth(found[0])
    found.append(deduce(context, limits.INTEGRAL_EMPTY, logic.assume(eq(low, high)), f=function))
    goal, each = limits.has_integral(low, high, function, value), []
    for case, evaluation in zip([*possible, eq(low, high)], found, strict=True):
        agree = same(context.assuming(case), worth(evaluation), value)
        each.append(logic.discharge(case, follows(context, goal, evaluation, agree)))
    covered = need(context.easy(terms.disjunction([*possible, eq(low, high)])))
    return logic.tautology(goal, covered, *each)


def _stated(span: Range, body: Term) -> Theorem:
    """The same integrand is known to be integrable over a range that includes this one."""
    context, function = span.context, span.close(body)
    for fact in about(context, HasIntegral, function):
        low, high, other = fact.conclusion.args
        if other == function and (low, high) == (span.low, span.high):
            return fact
        if other == function and (inside := span.inner.easy(Between(span.x, low, high))):
            return deduce(
                context, limits.INTEGRAL_RESTRICTED, fact, span.ordered(), span.each(inside)
            )
    raise Stuck


def by_linearity(span: Range, body: Term) -> Theorem:
    """The integral in terms of integrals of the integrand's monomials, each known or worked out."""
    if exists := attempt(_stated, span, body):
        return itself(exists)
    pieces = []
    for part in expanded(body, span.x):
        found = integral_value(span.context, span.low, span.high, span.close(part.core))
        pieces.append((part.coefficient, found or itself(_stated(span, part.core))))
    return span.combined(body, pieces)


def _continuous(span: Range, body: Term) -> Theorem | None:
    if span.low.sort != REAL or span.high.sort != REAL:
        return None
    unbroken = span.context.apply(derivative.continuity(span.low, span.high, span.close(body)))
    return deduce(span.context, limits.INTEGRAL_CONTINUOUS, unbroken)


def majorants(span: Range, body: Term) -> Iterator[Term]:
    """Guesses of something integrable that is no less than |body|."""
    stated = (span.context.search.problem.claim, *span.context.known)
    for part in dict.fromkeys(p for formula in stated for p in formula.walk()):
        if (
            isinstance(part, Integral | HasIntegral)
            and not part.loose
            and part.function(span.x) != body
        ):
            yield part.function(span.x)
    for piece in (p for p in body.walk() if isinstance(p, terms.Min) and not p.loose):
        yield from (terms.replace(body, {piece: side}) for side in piece.args)
    for fact in relevant(span.inner, body, rounds=1) if is_opaque(body) else ():
        if isinstance(fact.conclusion, terms.Le | terms.Lt) and fact.conclusion.left == body:
            yield fact.conclusion.right
            yield terms.Min(ONE, fact.conclusion.right)
    yield from looser(span, body)


def _dominated(span: Range, body: Term) -> Theorem | None:
    context = span.context
    for size in list(dict.fromkeys(majorants(span, body)))[:6]:
        exists = attempt(_stated, span, size)
        if exists is None and (
            found := integral_value(context, span.low, span.high, span.close(size))
        ):
            exists = existence(found)
        if exists and (bound := within(span.inner, 200, Abs(body) <= size)):
            return deduce(
                context, limits.INTEGRAL_DOMINATED, span.each(bound), span.ordered(), exists
            )
    return None


def prove_has_integral(context: Context, goal: HasIntegral) -> Theorem | None:
    span, body = range_of(context, goal)
    if exists := attempt(_stated, span, body):
        return exists
    if found := integral_value(context, goal.low, goal.high, goal.function):
        return existence(found)
    exists = attempt(_continuous, span, body) or attempt(_dominated, span, body)
    return exists or existence(by_linearity(span, body))
