"""Series: their values, their convergence, and comparisons."""

from collections.abc import Sequence

from derive import terms
from derive.kernel import logic
from derive.kernel.axioms import analysis, limits, table
from derive.kernel.schematic import F, a, f, i, m, n
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.calculus import laws
from derive.prover.calculus.deduction import deduce, follows, perhaps, within
from derive.prover.calculus.eventually import Scope
from derive.prover.calculus.finite import moment, sum_value
from derive.prover.calculus.laws import body_of, value_of
from derive.prover.calculus.limits import limit_of, limits_along
from derive.prover.calculus.monomials import Monomial, at, expanded, geometric, linear, plain
from derive.prover.calculus.opaque import sizes
from derive.prover.calculus.ranges import (
    Range,
    by_partial_sums,
    equation,
    existence,
    partial_sums,
    range_of,
    series_as_limit,
    sum_nonnegative,
    using,
)
from derive.prover.context import Context, attempt, lemma, remembered
from derive.prover.facts import about, atoms, contains
from derive.prover.rules import Stuck, back, discharge_all, instance, need, right_of
from derive.terms import (
    ALONG_INTEGERS,
    INFINITY,
    ONE,
    ZERO,
    Abs,
    Factorial,
    IsInt,
    Lam,
    Num,
    Series,
    Sum,
    Summable,
    Term,
    eq,
    for_each,
    lam,
    rational,
)

_COMPARISON_POWERS = (Num(2), 1 + terms.HALF / 8)


def _fixed(value: Term) -> Theorem:
    return instance(laws.constant(), approach=ALONG_INTEGERS, c=value)


def large_scope(context: Context, guards: Sequence[Term], start: Term, name: str = "x") -> Scope:
    """An integer that tends to ∞, and so is at least `start`."""
    scope = Scope(context.assuming(*guards), ALONG_INTEGERS, name)
    scope.learn(laws.at_least(laws.moves(terms.AlongIntegers), start))
    return scope


@lemma
def _tail(context: Context, shorter: bool) -> Theorem:
    """For a ≤ m: the series from m by that from a if `shorter`, else the other way."""
    guards = [IsInt(a), IsInt(m), a <= m, Summable(a if shorter else m, F)]
    scope, head = large_scope(context, guards, m), Sum(a, m - 1, F)
    operation = terms.Sub if shorter else terms.Add
    limit = deduce(
        context, laws.binary(operation), partial_sums(logic.assume(guards[3])), _fixed(head)
    )
    split = scope.inner.apply(sums.sum_split(), n=scope.x)
    agree = follows(
        context, eq(Sum(m if shorter else a, scope.x, F), body_of(limit, scope.x)), split
    )
    return discharge_all(guards, by_partial_sums(scope, agree, limit))


@lemma
def shift(context: Context) -> Theorem:
    """Σ f(i + a) from m is Σ f from m + a."""
    guards = [IsInt(m), IsInt(a), Summable(m + a, F)]
    scope = large_scope(context, guards, m)
    far = _by_offset(scope, a)
    whole = scope.eventually(need(scope.inner.easy(IsInt(scope.x + a))))
    limit = deduce(
        context, laws.composed(ALONG_INTEGERS), far, partial_sums(logic.assume(guards[2])), whole
    )
    return discharge_all(
        guards, by_partial_sums(scope, scope.inner.apply(sums.sum_shift(), n=scope.x), limit)
    )


def _by_offset(scope: Scope, offset: Term) -> Theorem:
    """n + offset → ∞."""
    level, x = scope.context.fresh("level"), scope.x
    far = scope.use(laws.at_least(laws.moves(terms.AlongIntegers), level - offset))
    each = scope.eventually(follows(scope.context, level <= x + offset, far))
    meaning = instance(
        analysis.TENDS_TO_INFINITY, approach=ALONG_INTEGERS, f=scope.close(x + offset)
    )
    return back(meaning, logic.generalise(level, each))


@lemma
def partial_sum_below(context: Context) -> Theorem:
    """A partial sum of non-negative terms is at most their series."""
    guards = [IsInt(m), IsInt(n), for_each(i, m, INFINITY, f(i) >= 0), Summable(m, F)]
    scope = large_scope(context, guards, n)
    start = terms.Max(m, n + 1)
    known = [scope.inner.apply(sum_nonnegative(), m=low, n=scope.x) for low in (m, start)]
    known += [instance(sums.sum_split(), a=m, m=start, n=scope.x), analysis.SUM_EMPTY]
    below = follows(context, Sum(m, n, F) <= Sum(m, scope.x, F), *known, *scope.inner.facts)
    sums_tend = partial_sums(logic.assume(guards[3]))
    return discharge_all(
        guards,
        deduce(context, laws.order(), _fixed(Sum(m, n, F)), sums_tend, scope.eventually(below)),
    )


def itself(exists: Theorem) -> Theorem:
    """The evaluation of a series or integral that exists, as itself."""
    kind: type[Term] = Series if isinstance(exists.conclusion, Summable) else terms.Integral
    return logic.conjoin(exists, logic.reflexivity(kind(*exists.conclusion.args)))


def started_at(context: Context, evaluation: Theorem, low: Term) -> Theorem:
    """The evaluation of the same series from another index."""
    start = evaluation.conclusion.args[0].args[0]
    if start == low:
        return evaluation
    if later := context.easy(start <= low):
        return using(deduce(context, _tail(True), later, existence(evaluation)), evaluation)
    if earlier := context.easy(low <= start):
        return using(deduce(context, _tail(False), earlier, existence(evaluation)), evaluation)
    return started_at(context, started_at(context, evaluation, terms.Min(start, low)), low)


def _entries(context: Context, part: Monomial, k: terms.Sym) -> list[tuple[Term, Theorem]]:
    """The monomial as a weighted sum of series of the table."""
    ratio, rest = geometric(part, k)
    weight, others = rest.coefficient, rest.without(k).powers
    if not others and rest.exponent(k) == Num(-2) and ratio == ONE:
        return [(weight, table.BASEL)]
    if not others and rest.exponent(k) == Num(-1):
        return [(weight, deduce(context, table.LOG_SERIES, x=ratio))]
    if rest.powers == ((Factorial(plain(2 * k)), Num(-1)),):
        square = isinstance(ratio, terms.Pow) and ratio.right == terms.TWO
        return [
            (weight, instance(table.COSH_SERIES, x=ratio.args[0] if square else terms.sqrt(ratio)))
        ]
    if others not in ((), ((Factorial(k), Num(-1)),)):
        raise Stuck
    rule = table.EXPONENTIAL_SERIES if others else table.GEOMETRIC_SERIES
    return [(count * weight, deduce(context, rule, j=j, x=ratio)) for j, count in moment(rest, k)]


def _by_table(span: Range, body: Term) -> Theorem:
    context, k = span.context, span.x
    parts = [pair for part in expanded(body, k) for pair in _entries(context, part, k)]
    moved = [(weight, started_at(context, entry, span.low)) for weight, entry in parts]
    return logic.because("a standard series", span.combined(body, moved))


def _by_shifted_table(span: Range, body: Term) -> Theorem:
    """The index is moved to stand alone in a factorial or a denominator, or else to start at 0."""
    context, k = span.context, span.x
    bases = [base for part in expanded(body, k) for base, _ in part.powers if k in base.symbols]
    inner = [base.args[0] for base in bases if isinstance(base, Factorial)] or bases
    lines = [line for each in inner if each != k and (line := linear(each, k))]
    factorial = any(isinstance(base, Factorial) for base in bases)
    if not lines and (factorial or (k in bases and rational(span.low) is not None)):
        return _by_table(span, body)
    offset = plain(lines[0][1] / lines[0][0] if lines else -span.low)
    if offset == ZERO:
        return _by_table(span, body)
    moved = Range(context, Series, span.low + offset, INFINITY, k.name)
    found = _by_table(moved, at(body, k, moved.x - offset))
    return span.combined(body, [(ONE, using(deduce(context, shift(), existence(found)), found))])


def _by_partial_sums(span: Range, body: Term) -> Theorem:
    context, function = span.context, span.close(body)
    scope = large_scope(context, [], span.low)
    partial = need(sum_value(scope.inner, Sum(span.low, scope.x, function)))
    limit = need(limit_of(context, ALONG_INTEGERS, scope.close(right_of(partial))))
    value_of(limit)
    return by_partial_sums(scope, partial, limit)


def _stated(span: Range, body: Term) -> Theorem:
    """By the facts: the same series from any index, or the limit of its partial sums."""
    context, function = span.context, span.close(body)
    for fact in about(context, (Summable, terms.Tends), function):
        if isinstance(fact.conclusion, Summable) and fact.conclusion.function == function:
            return started_at(context, itself(fact), span.low)
        if fact.conclusion.args[:2] == (ALONG_INTEGERS, lam(n, Sum(span.low, n, function))):
            return deduce(context, series_as_limit(), fact)
    raise Stuck


@remembered
def series_value(context: Context, low: Term, function: Lam) -> Theorem | None:
    """An evaluation whose value has no series."""
    from derive.prover.convergence.series import count_of_levels

    if counted := attempt(count_of_levels, context, low, function):
        return counted
    span, body = range_of(context, Series(low, function))
    found = attempt(_by_shifted_table, span, body) or attempt(_by_partial_sums, span, body)
    if found is None and (found := attempt(_stated, span, body)):
        return None if contains(found.conclusion.args[1].args[1], Series) else found
    return found


def by_linearity(span: Range, body: Term) -> Theorem:
    """The series in terms of series of the summand's monomials, each known or worked out."""
    if found := attempt(_stated, span, body):
        return found
    parts = expanded(body, span.x)
    pieces = []
    for part in parts:
        found = attempt(_stated, span, part.core) or series_value(
            span.context, span.low, span.close(part.core)
        )
        if found is None and (len(parts) > 1 or part.coefficient != ONE):
            found = itself(need(span.context.prove(Summable(span.low, span.close(part.core)))))
        pieces.append((part.coefficient, need(found)))
    return span.combined(body, pieces)


def _p_series(context: Context, power: Term) -> Theorem:
    return back(instance(table.P_SERIES, a=power), need(perhaps(context, power > 1)))


def _compared(span: Range, bound: Theorem, larger: Theorem) -> Theorem:
    larger = existence(started_at(span.context, itself(larger), span.low))
    return logic.because(
        "comparison of series", deduce(span.context, limits.SERIES_COMPARISON, bound, larger)
    )


def _by_comparison(span: Range, body: Term) -> Theorem | None:
    """With a bound that the facts give, or else with Σ 1/nᵖ."""
    context, function = span.context, span.close(body)
    along = limits_along(context, ALONG_INTEGERS)
    scope, term = along.scope, function(along.scope.x)
    facts = [fact for fact in context.facts if isinstance(fact.conclusion, Summable)]
    for fact in facts[-4:] if any(atom.args for atom in atoms(term)) else ():
        if bound := within(scope.inner, 100, Abs(term) <= fact.conclusion.args[1](scope.x)):  # type: ignore[operator]
            return _compared(span, scope.eventually(bound), fact)
    exponents = [e for part in expanded(term, scope.x) if (e := part.exponent(scope.x)).symbols]
    for power in (*(plain((1 - e) / 2) for e in exponents[:1]), *_COMPARISON_POWERS):
        small = attempt(along.finite, term * scope.x**power)
        if small and value_of(small) == ZERO and (larger := attempt(_p_series, context, power)):
            close = scope.use(laws.closer_than(context, small, ONE))
            positive = need(scope.inner.easy(scope.x**power > 0))
            bound = follows(context, Abs(term) <= 1 / scope.x**power, close, positive)
            return _compared(span, scope.eventually(bound), larger)
    for bound in sizes(along, term) if term in atoms(term) else ():
        size = bound.conclusion.args[1]
        if scope.x in size.symbols and (
            larger := context.prove(Summable(span.low, scope.close(size)))
        ):
            return _compared(span, scope.eventually(bound), larger)
    return None


def prove_summable(context: Context, goal: Summable) -> Theorem | None:
    span, body = range_of(context, goal)
    found = attempt(_stated, span, body) or series_value(context, goal.low, goal.function)
    if found is None and (compared := attempt(_by_comparison, span, body)):
        return compared
    return existence(found or by_linearity(span, body))


def partial_sums_converge(context: Context, function: Lam) -> Theorem | None:
    """For n ↦ Σ up to n of a convergent series, its limit."""
    match function.body:
        case Sum(low, terms.Bound(), Lam() as summand) if not (low.loose or summand.loose):
            return partial_sums(need(context.prove(Summable(low, summand))))
    return None


def tail_by_head(context: Context, term: Series) -> Theorem | None:
    """A series from a moving index, as a whole series less a finite sum."""
    for fact in about(context, Summable, term.function):
        if fact.conclusion.args[1] == term.function and fact.conclusion.args[0] != term.low:
            return equation(started_at(context, itself(fact), term.low))
    whole = need(context.prove(Summable(ONE, term.function)))
    return None if term.low == ONE else equation(started_at(context, itself(whole), term.low))


def existing(context: Context, term: Term) -> Theorem:
    """The evaluation of a series or an integral as itself."""
    kind: type[Term] = Summable if isinstance(term, Series) else terms.HasIntegral
    return itself(need(context.prove(kind(*term.args))))
