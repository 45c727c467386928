"""Bounds on sums, series, integrals, factorials and binomials that have no closed form."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from derive import terms
from derive.kernel import derivative, logic
from derive.kernel.axioms import functions, table
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.calculus import integers, series
from derive.prover.calculus.antiderivatives import antiderivative
from derive.prover.calculus.closed_form import closed_form
from derive.prover.calculus.deduction import (
    SIDE_WORK,
    by_replacing,
    deduce,
    follows,
    holds,
    within,
)
from derive.prover.calculus.derivatives import increment
from derive.prover.calculus.discrete import decided, known_of, nodes
from derive.prover.calculus.finite import telescoped
from derive.prover.calculus.induction import after_first_case, by_induction
from derive.prover.calculus.integrals import fundamental
from derive.prover.calculus.limits import limit_of
from derive.prover.calculus.monomials import plain
from derive.prover.calculus.ranges import (
    Range,
    by_partial_sums,
    equation,
    existence,
    finite,
    looser,
    range_of,
    sum_nonnegative,
)
from derive.prover.context import Context, attempt
from derive.prover.elementary import exp_increasing
from derive.prover.facts import atoms, contains, is_elementary, relevant
from derive.prover.isolate import isolate
from derive.prover.normal.algebra import moved
from derive.prover.probability.estimates import by_exponential
from derive.prover.real.decide import plausible
from derive.prover.rules import Stuck, instance, need, right_of
from derive.prover.shapes import polarities
from derive.terms import (
    ONE,
    ZERO,
    Binomial,
    Exp,
    Factorial,
    Integral,
    Lam,
    Log,
    Series,
    Sum,
    Term,
    eq,
)

ESTIMATE_WORK = 1000
Estimate = Callable[[], Theorem | None]


def _toward(term: Term, bound: Term, upper: bool) -> Term:
    return term <= bound if upper else bound <= term


def _summed(span: Range, total: Lam) -> Theorem:
    """The evaluation of Σ (T(k + 1) − T(k))."""
    if span.kind is Sum:
        return finite(telescoped(span, total, logic.reflexivity(total(span.x + 1) - total(span.x))))
    scope = series.large_scope(span.context, [], span.low)
    head = equation(_summed(Range(scope.inner, Sum, span.low, scope.x, "k"), total))
    limit = need(limit_of(span.context, terms.ALONG_INTEGERS, scope.close(right_of(head))))
    return by_partial_sums(scope, head, limit)


def _against(span: Range, each: Theorem, other: Theorem, body: Term, upper: bool) -> Theorem:
    """From a comparison of the body with what is evaluated, a bound."""
    law = span.monotone(each, existence(other))
    return follows(
        span.context, _toward(span.of(body), right_of(equation(other)), upper), law, equation(other)
    )


def _by_increments(span: Range, body: Term, primitive: Lam, upper: bool, behind: bool) -> Theorem:
    """Each term against the integral over the unit interval behind it, or ahead of it."""
    k = span.x
    total = span.close(primitive(k - 1)) if behind else primitive
    low, high = (k - 1, k + 1 - 1) if behind else (k, k + 1)
    goal = _toward(body, total(k + 1) - total(k), upper)
    if not plausible(span.inner, goal):
        raise Stuck
    each = follows(span.context, goal, increment(span.inner, primitive, low, high, body, not upper))
    return logic.because(
        "comparison with an integral", _against(span, each, _summed(span, total), body, upper)
    )


def _after_first(
    span: Range, body: Term, estimate: Callable[[Range, Term], Theorem], upper: bool
) -> Theorem:
    """The first term as it is, and an estimate of the others."""
    context, function = span.context, span.close(body)
    rest = Range(context, span.kind, plain(span.low + 1), span.high, span.x.name)
    if span.kind is Sum:
        split = deduce(context, sums.sum_split(), a=span.low, m=rest.low, n=span.high, f=function)
    else:
        whole = series.itself(need(context.prove(terms.Summable(span.low, function))))
        split = equation(series.started_at(context, whole, rest.low))
    first = need(closed_form(context, Sum(span.low, rest.low - 1, function)))
    later = estimate(rest, function(rest.x))
    bound = right_of(first) + later.conclusion.args[upper]
    return follows(context, _toward(span.of(body), bound, upper), split, first, later)


def _integral_tests(span: Range, body: Term, upper: bool) -> Iterator[Estimate]:
    concrete = all(not atom.args for atom in atoms(body))
    if concrete and (primitive := antiderivative(span.inner, body, span.x)) is not None:
        for behind in (upper, not upper):
            test = partial(
                _by_increments, primitive=span.close(primitive), upper=upper, behind=behind
            )
            yield partial(test, span, body)
            yield partial(_after_first, span, body, test, upper)


def integral_bounds(context: Context, term: Term) -> tuple[list[Theorem], list[Theorem]]:
    """A lower and an upper bound on a sum or series, where its terms are monotone."""
    span, body = range_of(context, term)
    lows, highs = (
        list(islice(filter(None, map(attempt, _integral_tests(span, body, upper))), 1))
        for upper in (False, True)
    )
    return lows, highs


def _by_series(span: Range, body: Term) -> Theorem:
    context, function = span.context, span.close(body)
    whole = need(series.series_value(context, span.low, function))
    law = deduce(context, series.partial_sum_below(), existence(whole), n=span.high)
    return logic.because(
        "comparison with the series",
        follows(context, span.of(body) <= right_of(equation(whole)), law, equation(whole)),
    )


def _by_moving_end(span: Range, body: Term, bound: Term, upper: bool) -> Theorem | None:
    """The claimed bound, as a function of an end of the range, is taken for an antiderivative."""
    moving = [
        (end, sign) for end, sign in ((span.low, -1), (span.high, 1)) if len(end.symbols) == 1
    ]
    for end, sign in moving[:1]:
        (symbol,) = end.symbols
        place = isolate(symbol, end, span.x) if symbol.sort == terms.REAL else None
        if place is None or (span.kind is not Integral and sign > 0):
            return None
        primitive = sign * terms.substitute(bound, {symbol: place})
        total = span.close(primitive)
        other = (
            derivative.derivative(primitive, span.x)[0]
            if span.kind is Integral
            else total(span.x + 1) - primitive
        )
        each = need(holds(span.inner, _toward(body, other, upper)))
        known = (
            fundamental(span, other, primitive) if span.kind is Integral else _summed(span, total)
        )
        return _against(span, each, known, body, upper)
    return None


def _termwise(span: Range, body: Term, other: Term, upper: bool) -> Theorem:
    return span.monotone(need(within(span.inner, SIDE_WORK, _toward(body, other, upper))))


def _neighbours(span: Range, body: Term) -> Iterator[Term]:
    """Bodies to compare with: the facts' bound on an opaque part, or the body at an end."""
    for atom in (atom for atom in atoms(body) if atom.args and span.x in atom.symbols):
        for fact in relevant(span.inner, atom, rounds=1):
            value = (
                isolate(atom, *fact.conclusion.args)
                if isinstance(fact.conclusion, terms.Relation)
                else None
            )
            if value is not None:
                yield terms.replace(body, {atom: value})
    for piece in (p for p in body.walk() if isinstance(p, terms.Min | terms.Max) and not p.loose):
        yield from (terms.replace(body, {piece: side}) for side in piece.args)
    if span.low.sort == span.high.sort == terms.REAL:
        yield from (span.close(body)(end) for end in (span.low, span.high))


def _tilted(context: Context, term: Term, choose: Binomial, weight: Term) -> Theorem:
    """C(n, k), or the sum of those up to it, is at most (1 + x)ⁿ/xᵏ."""
    top, last = choose.args
    whole = Range(context, Sum, ZERO, top, "i")

    def tilted(index: Term) -> Term:
        summand = term.function(index) if isinstance(term, Sum) else Binomial(top, index)
        return summand if weight == ONE else summand * weight**index / weight**last

    def nonnegative(span: Range) -> Theorem:
        return span.each(need(decided(span.inner, tilted(span.x) >= 0)))

    value = need(closed_form(context, whole.of(tilted(whole.x))))
    if isinstance(term, Sum):
        span, body = range_of(context, term)
        known = [span.monotone(need(decided(span.inner, body <= tilted(span.x))))]
        function = span.close(tilted(span.x))
        for low, middle in ((ZERO, span.low), (span.low, last + 1)):
            known.append(deduce(context, sums.sum_split(), a=low, m=middle, n=top, f=function))
        for low, high in ((ZERO, span.low - 1), (last + 1, top)):
            each = nonnegative(Range(context, Sum, low, high, "i"))
            known.append(deduce(context, sum_nonnegative(), each))
        known.append(moved(context, Sum(span.low, last + 1 - 1, function), span.low, last))
    else:
        inside = need(context.easy(terms.InRange(last, ZERO, top)))
        known = [
            deduce(context, sums.term_of_sum(), nonnegative(whole), a=last),
            inside,
            need(context.easy(weight**last > 0)),
        ]
    return logic.because(
        "the binomial theorem", follows(context, term <= right_of(value), value, *known)
    )


def _tilts(context: Context, term: Term, choose: Binomial) -> Iterator[Estimate]:
    top, last = choose.args
    for weight in (last / top, ONE, last / (top - last)):
        if context.easy(weight > 0):
            yield partial(_tilted, context, term, choose, weight)


def _binomial_below(context: Context, term: Binomial) -> Theorem:
    top, bottom = term.args
    law = deduce(context, integers.binomial_ratio(), m=top, k=bottom, n=bottom, a=top / bottom)
    one = need(decided(context, eq(Binomial(bottom, bottom), 1)))
    return follows(context, (top / bottom) ** bottom <= term, law, one)


def _stirling(context: Context, term: Factorial, upper: bool) -> Theorem:
    law = logic.conjunct(deduce(context, table.STIRLING, n=term.operand), int(upper))
    error, size = law.conclusion.args if upper else law.conclusion.args[::-1]
    exponent = error.args[1] + size
    known = [
        law,
        instance(exp_increasing(), x=Log(term), y=exponent),
        instance(functions.EXP_LOG, x=term),
    ]
    bound = follows(context, _toward(term, Exp(exponent), upper), *known, *known_of(context, term))
    return logic.because("Stirling's formula", bound)


def _binomial_by_stirling(context: Context, term: Binomial, upper: bool) -> Theorem:
    top, bottom = term.args
    meaning = deduce(context, functions.BINOMIAL, n=top, k=bottom)
    factorials = [Factorial(count) for count in (top, bottom, top - bottom)]
    sides = (upper, not upper, not upper)
    bounds = [_stirling(context, *each) for each in zip(factorials, sides, strict=True)]
    ends = [bound.conclusion.args[side] for bound, side in zip(bounds, sides, strict=True)]
    known = [need(context.easy(end > 0)) for end in ends] + known_of(context, right_of(meaning))
    goal = _toward(term, ends[0] / (ends[1] * ends[2]), upper)
    return follows(context, goal, meaning, *bounds, *known)


def _of_operator(context: Context, goal: Term, term: Term, upper: bool) -> Iterator[Estimate]:
    span, body = range_of(context, term)
    concrete = all(not atom.args for atom in atoms(body))
    if concrete and isinstance(term, Sum) and upper:
        for node in nodes(body):
            if (
                isinstance(node, Binomial)
                and node.bottom == span.x
                and span.x not in node.top.symbols
            ):
                yield from _tilts(context, term, Binomial(node.top, term.high))
        yield partial(_by_series, span, body)
    if concrete and (bound := isolate(term, *goal.args)) is not None and is_elementary(bound):
        yield partial(_by_moving_end, span, body, bound, upper)
    if span.kind is not Integral:
        yield from _integral_tests(span, body, upper)
    for other in islice(looser(span, body), 2) if concrete and upper else ():
        yield partial(_termwise, span, body, other, upper)
    if concrete or span.kind is not Sum:
        for other in list(dict.fromkeys(_neighbours(span, body)))[:4]:
            yield partial(_termwise, span, body, other, upper)


def _estimates(context: Context, goal: Term) -> Iterator[tuple[Term, Estimate]]:
    special = [node for node in nodes(goal) if isinstance(node, Factorial | Binomial)]
    # In an opaque wrapping they are atoms, whose direction can be told.
    names: dict[Term, Term] = {
        node: terms.Limit(terms.UPWARD, Lam(node, terms.REAL, "x")) for node in special
    }
    meaning = {name: node for node, name in names.items()}
    for atom, sign in dict.fromkeys(polarities(terms.replace(goal, names))):
        term, upper = meaning.get(atom, atom), sign < 0
        if isinstance(term, Sum | Series | Integral):
            yield from ((term, each) for each in _of_operator(context, goal, term, upper))
        elif isinstance(term, terms.Product) and upper:
            yield term, partial(by_exponential, context, term)
        elif isinstance(term, Factorial):
            yield term, partial(_stirling, context, term, upper)
        elif isinstance(term, Binomial):
            found = (
                _tilts(context, term, term) if upper else [partial(_binomial_below, context, term)]
            )
            yield from ((term, each) for each in found)
            yield term, partial(_binomial_by_stirling, context, term, upper)


def _by_one_estimate(context: Context, goal: Term) -> Theorem | None:
    for term, estimate in _estimates(context, goal):
        if (bound := attempt(estimate)) and (theorem := by_replacing(context, goal, term, bound)):
            return theorem
    return None


def by_estimates(context: Context, goal: Term) -> Theorem | None:
    if isinstance(goal, terms.Eq):
        return None
    inner = context.having_done(by_induction)
    with context.limited(ESTIMATE_WORK):
        theorem = _by_one_estimate(inner, goal)
        if theorem is None and is_elementary(goal) and contains(goal, Factorial):
            # Stirling's bounds are loosest at the start, where a claim is often tight.
            return after_first_case(inner, goal, _by_one_estimate)
        return theorem
