"""Sums, series and integrals over different ranges, cut or shifted until their ranges agree."""

from itertools import pairwise

from derive.kernel import logic
from derive.kernel.axioms import analysis, limits
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.calculus import series
from derive.prover.calculus.deduction import SIDE_WORK, deduce, follows, within
from derive.prover.calculus.finite import telescoped
from derive.prover.calculus.integrals import joined
from derive.prover.calculus.monomials import plain
from derive.prover.calculus.ranges import Range, equation, existence, range_of, worth
from derive.prover.calculus.series import existing
from derive.prover.context import Context, attempt
from derive.prover.facts import atoms, binds
from derive.prover.likeness import alike
from derive.prover.normal import algebra
from derive.prover.normal.algebra import moved
from derive.prover.normal.indexed import written_out
from derive.prover.probability.pointwise import on_two_sides
from derive.prover.rules import Stuck, back, chain, is_trivial, need, right_of, then
from derive.terms import (
    INFINITY,
    MINUS_INFINITY,
    OMEGA,
    OUTCOME,
    REAL,
    ZERO,
    Between,
    Eq,
    Integral,
    Lam,
    Le,
    Product,
    Relation,
    Series,
    Sub,
    Sum,
    Sym,
    Term,
    apply,
    rational,
)

MOST_POINTS = 5
CUT_WORK = 300


def _in_order(context: Context, points: list[Term]) -> list[Term]:
    def at_most(left: Term, right: Term) -> bool:
        gap = rational(algebra.simplified(right - left))
        return gap >= 0 if gap is not None else context.easy(left <= right) is not None

    real = [point for point in dict.fromkeys(points) if point.sort == REAL]
    ordered: list[Term] = []
    for point in real[:MOST_POINTS]:
        place = sum(at_most(other, point) for other in ordered)
        if place < len(ordered) and not at_most(point, ordered[place]):
            raise Stuck
        ordered.insert(place, point)
    if len(ordered) < len(real):
        raise Stuck
    return [MINUS_INFINITY, *ordered, INFINITY]


def restricted(context: Context, exists: Theorem, low: Term, high: Term) -> Theorem:
    """From the existence of an integral, that over a part of its range."""
    span = Range(context, Integral, low, high, "x")
    inside = need(span.inner.easy(Between(span.x, *exists.conclusion.args[:2])))
    return deduce(context, limits.INTEGRAL_RESTRICTED, exists, span.ordered(), span.each(inside))


def _cut_integral(context: Context, term: Term, points: list[Term]) -> Theorem:
    own = points[points.index(term.args[0]) : points.index(term.args[1]) + 1]
    if len(own) < 3:
        return logic.reflexivity(term)
    exists = existence(existing(context, term))
    pieces = [restricted(context, exists, *ends) for ends in pairwise(own)]
    context.remember(*pieces)
    whole = series.itself(pieces[0])
    for piece in pieces[1:]:
        whole = joined(context, whole, series.itself(piece))
    return equation(whole)


def _cut_series(context: Context, term: Series, start: Term) -> Theorem:
    tail = existence(series.started_at(context, existing(context, term), start))
    context.remember(tail)
    return equation(series.started_at(context, series.itself(tail), term.low))


def _shifted_series(context: Context, term: Series, start: Term) -> Theorem:
    if term.low == start:
        return logic.reflexivity(term)
    offset = plain(term.low - start)
    whole = series.started_at(context, existing(context, term), start + offset)
    shifted = deduce(context, series.shift(), existence(whole))
    context.remember(existence(shifted))
    same = moved(context, right_of(equation(shifted)), term.low)
    return logic.symmetry(chain(equation(shifted), same))


def _cut_indexed(context: Context, term: Term, points: list[Term]) -> Theorem:
    """`points` are where the pieces start, and one past where the last ends."""
    low, high, function = term.args
    own = points[points.index(plain(low)) + 1 : points.index(plain(high + 1))]
    if not own:
        return logic.reflexivity(term)
    last = plain(own[-1] - 1)
    if isinstance(term, Product) and plain(own[-1] - high) == ZERO:
        step = deduce(context, analysis.PRODUCT_STEP, m=low, n=last, f=function)
        step = chain(moved(context, term, low, last + 1), step)
    elif isinstance(term, Sum):
        step = deduce(context, sums.sum_split(), a=low, m=own[-1], n=high, f=function)
        head = moved(context, right_of(step).args[0], low, last)
        step = chain(step, logic.congruence(right_of(step), head))
    else:
        raise Stuck
    earlier = _cut_indexed(context, right_of(step).args[0], points)
    return chain(step, logic.congruence(right_of(step), earlier))


def signed_part(context: Context, kind: type[Relation], parts: list[tuple[Term, Term]]) -> Theorem:
    """That a weighted sum of series or integrals over one range is 0, or at least 0."""
    span, _ = range_of(context, parts[0][1])
    pairs = tuple((weight, apply(term.args[-1], [span.x])) for weight, term in parts)
    body = algebra.total(weight * each for weight, each in pairs)
    low, high = on_two_sides(pairs, ZERO)
    there = need(within(span.inner, 2 * SIDE_WORK, kind(low, high)))
    each = follows(context, kind(ZERO, body), there, algebra.identity(span.inner, high - low, body))
    whole = span.combined(body, [(weight, existing(context, term)) for weight, term in parts])
    zero = span.combined(ZERO, [(ZERO, whole)])
    if kind is Eq:
        law = equation(span.congruent(logic.symmetry(each), zero))
    else:
        law = span.monotone(each, existence(zero), existence(whole))
    total = algebra.total(weight * term for weight, term in parts)
    nothing = chain(equation(zero), algebra.identity(context, worth(zero), ZERO))
    value = chain(equation(whole), algebra.identity(context, worth(whole), total))
    return follows(context, kind(ZERO, total), law, value, nothing)


def term_by_term(context: Context, goal: Term) -> Theorem:
    """Over each range the bodies compare as the goal needs, and so does all that is left."""
    gap = rest = goal.args[1] - goal.args[0]
    groups: dict[tuple[Term, ...], list[tuple[Term, Term]]] = {}
    for term in _infinite(gap):
        match algebra.coefficients(rest, term):
            case [rest]:
                pass
            case [rest, weight] if not _infinite(weight):
                groups.setdefault(term.args[:-1], []).append((weight, term))
            case _:
                raise Stuck
    kind: type[Relation] = Eq if isinstance(goal, Eq) else Le
    facts = [signed_part(context, kind, parts) for parts in groups.values()]
    whole = algebra.total([*(fact.conclusion.args[1] for fact in facts), rest])
    others = need(within(context, 2 * SIDE_WORK, type(goal)(*_opposed(rest))))
    low, high = others.conclusion.args
    same = algebra.identity(context, gap, whole), algebra.identity(context, rest, high - low)
    return logic.because("comparison term by term", follows(context, goal, others, *same, *facts))


def _opposed(rest: Term) -> tuple[Term, Term]:
    """low and high, where the term is high − low."""
    pairs = []
    for leaf in (each for each in algebra.leaves(rest) if binds(each)):
        match algebra.coefficients(rest, leaf):
            case [rest, weight]:
                pairs.append((weight, leaf))
    return on_two_sides(tuple(pairs), rest)


def _infinite(term: Term) -> list[Term]:
    return [leaf for leaf in algebra.leaves(term) if isinstance(leaf, Series | Integral)]


def _after(context: Context, goal: Term, changes: list[Theorem]) -> Theorem:
    form = logic.rewrite(goal, *changes)
    return back(form, term_by_term(context, right_of(form)))


def by_aligning(context: Context, goal: Term) -> Theorem | None:
    """A comparison of several series, or of several integrals."""
    found = _infinite(goal.right - goal.left) if isinstance(goal, Relation) else []
    if len(found) < 2 or len(set(map(type, found))) > 1:
        return None
    if isinstance(found[0], Integral):
        points = _in_order(context, [end for term in found for end in term.args[:2]])
        return _after(context, goal, [_cut_integral(context, term, points) for term in found])
    own = [term for term in found if isinstance(term, Series)]
    start = _in_order(context, [term.low for term in own])[-2]
    theorem = attempt(_after, context, goal, [_cut_series(context, term, start) for term in own])
    if theorem or all(term.low == start for term in own):
        return theorem
    return _after(context, goal, [_shifted_series(context, term, start) for term in own])


def by_cutting_sums(context: Context, goal: Term) -> Theorem | None:
    """Finite sums or products of one family whose ranges overlap, also under an expectation."""
    if not isinstance(goal, Relation) or by_cutting_sums in context.done:
        return None
    outcome = context.fresh(OMEGA.name, OUTCOME)
    variables = [arg for atom in atoms(goal) for arg in atom.args if isinstance(arg, Lam)]
    bodies = [variable(outcome) for variable in variables if variable.over == OUTCOME]
    found = _indexed([goal, *bodies], outcome)
    overlapping = [term for term in found if any(_overlap(term, other) for other in found)]
    if not overlapping:
        return None
    points = _in_order(context, [plain(e) for t in overlapping for e in (t.low, t.high + 1)])
    cuts = [_cut_indexed(context, term, points) for term in overlapping]
    cuts = [then(cut, lambda pieces: _short_ones(context, pieces)) for cut in cuts]
    inside = [logic.abstract(outcome, logic.rewrite(body, *cuts)) for body in bodies]
    form = logic.rewrite(goal, *cuts, *(each for each in inside if not is_trivial(each)))
    if is_trivial(form):
        return None
    theorem = need(within(context.having_done(by_cutting_sums), CUT_WORK, right_of(form)))
    return logic.because("splitting a sum", back(form, theorem))


def _short_ones(context: Context, term: Term) -> Theorem:
    """With each sum or product of a few terms written out."""
    found = (written_out(context, atom) for atom in atoms(term) if isinstance(atom, Sum | Product))
    step = logic.rewrite(term, *filter(None, found))
    return step if is_trivial(step) else then(step, lambda each: _short_ones(context, each))


def _indexed(terms: list[Term], outcome: Sym) -> list[Sum | Product]:
    found = dict.fromkeys(atom for term in terms for atom in atoms(term))
    own = (atom for atom in found if isinstance(atom, Sum | Product))
    return [each for each in own if outcome not in each.low.symbols | each.high.symbols]


def _overlap(first: Sum | Product, second: Sum | Product) -> bool:
    """Whether two ranges are worth cutting: the terms are akin, or one range is a little longer."""
    gaps = {rational(plain(u - v)) for u, v in zip(first.args[:2], second.args, strict=False)}
    if gaps == {0}:
        return False
    random = {symbol for symbol in first.function.symbols if OUTCOME in symbol.domain}
    akin = first.function == second.function or not random.isdisjoint(second.function.symbols)
    return akin or (0 in gaps and None not in gaps)


def of_differences(context: Context, term: Sum) -> Theorem | None:
    """Σ (T(k + 1) − T(k)) or its negative, where T may be anything, such as a mean."""
    span, body = range_of(context, term)
    if not isinstance(body, Sub):
        return None
    for total in (span.close(body.right), span.close(-body.left)):
        if agree := attempt(alike, span.inner, body, total(span.x + 1) - total(span.x)):
            return telescoped(span, total, agree)
    return None
