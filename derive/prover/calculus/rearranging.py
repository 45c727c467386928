"""Laws that relate several sums, series or integrals of a goal, whatever their terms."""

from itertools import combinations, permutations

from derive import terms
from derive.kernel import logic
from derive.kernel.axioms import analysis, limits
from derive.kernel.schematic import F, a, f, g, i, m, n
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.calculus import integrals, series
from derive.prover.calculus.aligning import term_by_term
from derive.prover.calculus.closed_form import worked_out
from derive.prover.calculus.deduction import SIDE_WORK, deduce, follows, holds, perhaps, within
from derive.prover.calculus.monomials import plain
from derive.prover.calculus.ranges import equation, existence, range_of, worth
from derive.prover.calculus.series import existing
from derive.prover.context import Context, attempt, lemma
from derive.prover.facts import atoms, relevant
from derive.prover.normal.algebra import moved
from derive.prover.rules import back, chain, instance, is_trivial, mp, need, right_of
from derive.terms import (
    ONE,
    ZERO,
    Integral,
    Series,
    Sum,
    Sym,
    Term,
    eq,
    for_each,
    lam,
)


def _related(context: Context, first: Term, second: Term) -> Theorem | None:
    """Two ranges of one function that share an end."""
    if type(first) is not type(second) or first.args[-1] != second.args[-1]:
        return None
    if isinstance(first, Series):
        return equation(series.started_at(context, existing(context, second), first.low))
    if first.args[1] == second.args[0] and first.args[1].sort == terms.REAL:
        return equation(
            integrals.joined(context, existing(context, first), existing(context, second))
        )
    if first.args[:2] == second.args[1::-1]:
        return equation(
            deduce(context, limits.INTEGRAL_REVERSED, existence(existing(context, first)))
        )
    if first.args[0] == second.args[0] and second.args[1].sort == terms.REAL:
        rest = first.rebuild([second.args[1], *first.args[1:]])
        return logic.conjoin(need(_related(context, second, rest)), _sign(context, rest))
    if first.args[1] == second.args[1] and second.args[0].sort == terms.REAL:
        rest = first.rebuild([first.args[0], second.args[0], first.args[2]])
        return logic.conjoin(need(_related(context, rest, second)), _sign(context, rest))
    return None


def _sign(context: Context, term: Term) -> Theorem:
    found = (attempt(term_by_term, context, claim) for claim in (eq(term, 0), term >= 0))
    return next(filter(None, found), None) or logic.tautology(terms.TRUE)


def _spread(context: Context, term: Term) -> Theorem:
    span, body = range_of(context, term)
    return equation((series if isinstance(term, Series) else integrals).by_linearity(span, body))


def _triangle(context: Context, term: Term) -> Theorem:
    span, body = range_of(context, term)
    size = existing(context, span.of(terms.Abs(body)))
    opposite = span.combined(-terms.Abs(body), [(-ONE, size)])
    bounds = [
        follows(context, each) for each in (body <= terms.Abs(body), -terms.Abs(body) <= body)
    ]
    known = [span.monotone(bound, existence(size), existence(opposite)) for bound in bounds]
    return follows(context, terms.Abs(term) <= worth(size), *known, opposite)


def by_operator_laws(context: Context, goal: Term) -> Theorem | None:
    """Linearity, monotonicity and splitting of series and integrals."""
    found: list[Term] = [atom for atom in atoms(goal) if isinstance(atom, Series | Integral)]
    if not found:
        return None
    if len(found) == 1 and (theorem := attempt(term_by_term, context, goal)):
        return theorem
    near = [a for fact in relevant(context, goal) for a in atoms(fact.conclusion)]
    near += [
        a
        for fact in context.known
        for a in atoms(fact)
        if not fact.symbols.isdisjoint(goal.symbols)
    ]
    every = list(dict.fromkeys([*found, *(a for a in near if isinstance(a, Series | Integral))]))[
        :5
    ]
    known = [attempt(_related, context, *pair) for pair in permutations(every, 2)]
    known += [attempt(_spread, context, term) for term in found]
    known += [attempt(_triangle, context, term) for term in found if terms.Abs(term) in goal.walk()]
    facts = [
        fact
        for fact in known
        if fact and not (isinstance(fact.conclusion, terms.Eq) and is_trivial(fact))
    ]
    inner = context.having_done(by_operator_laws).knowing(*facts)
    if not facts or by_operator_laws in context.done:
        return None
    facts = [
        mp(worked_out(inner, fact.conclusion), fact)
        for fact in facts
        if any(isinstance(a, Sum) for a in atoms(fact.conclusion))
    ]
    theorem = holds(inner.knowing(*facts), goal)
    return theorem and logic.because("linearity", theorem)


@lemma
def _reflected(context: Context) -> Theorem:
    """Σ f(a − i) from m to n is Σ f from a − n to a − m."""

    def empty(end: Term) -> list[Theorem]:
        return [instance(analysis.SUM_EMPTY, m=a - end, n=a - m)]

    def step(k: Term) -> list[Theorem]:
        low = a - (k + 1)
        return [
            instance(sums.sum_split(), a=low, m=a - k, n=a - m),
            instance(analysis.SUM_STEP, m=low, n=low - 1),
            instance(analysis.SUM_EMPTY, m=low, n=low - 1),
        ]

    claim = eq(Sum(m, n, lam(i, f(a - i))), Sum(a - n, a - m, F))
    return sums.by_induction(context, [terms.IsInt(a)], claim, empty, step)


def _reindexed(context: Context, term: Sum, like: Sum, reflect: bool) -> Theorem:
    """The sum over the range of `like`, which is as long."""
    offset = plain(term.high + like.low if reflect else term.low - like.low)
    law = deduce(
        context,
        _reflected() if reflect else sums.sum_shift(),
        m=like.low,
        n=like.high,
        a=offset,
        f=term.function,
    )
    return logic.symmetry(chain(law, moved(context, right_of(law), term.low, term.high)))


def by_reindexing(context: Context, goal: Term) -> Theorem | None:
    """Of two sums of one length, one is shifted or read backwards to meet the other."""
    found = [atom for atom in atoms(goal) if isinstance(atom, Sum)]
    if by_reindexing in context.done:
        return None
    for term, like in list(combinations(found, 2))[:3]:
        if plain(term.high - term.low - like.high + like.low) != ZERO:
            continue
        falling = any(
            isinstance(p, terms.Sub) and p.right.loose for each in (term, like) for p in each.walk()
        )
        for reflect in [False] * (term.low != like.low) + [True] * falling:
            form = logic.rewrite(goal, _reindexed(context, term, like, reflect))
            if theorem := within(context.having_done(by_reindexing), SIDE_WORK, right_of(form)):
                return logic.because("a change of index", back(form, theorem))
    return None


@lemma
def _cauchy_schwarz(context: Context) -> Theorem:
    h = Sym("h", f.signature)
    guard = for_each(i, m, n, (f(i) >= 0) & (g(i) >= 0) & (h(i) ** 2 <= f(i) * g(i)))

    def bounded(first: Term, second: Term, third: Term) -> Term:
        return (first >= 0) & (second >= 0) & (third**2 <= first * second)

    def step(k: Term) -> list[Theorem]:
        old, new = [Sum(m, k, lam(i, u(i))) for u in (f, g, h)], [u(k + 1) for u in (f, g, h)]
        cross = 2 * old[2] * new[2] <= old[0] * new[1] + old[1] * new[0]
        return [need(context.arith((bounded(*old) & bounded(*new)) >> cross, work=5_000_000))]

    return sums.by_induction(
        context, [guard], bounded(*(Sum(m, n, lam(i, u(i))) for u in (f, g, h))), step=step
    )


def by_cauchy_schwarz(context: Context, goal: Term) -> Theorem | None:
    found = [atom for atom in atoms(goal) if isinstance(atom, Sum)]
    curved = any(
        isinstance(p, terms.Pow | terms.Mul | terms.Div) and not set(found).isdisjoint(atoms(p))
        for p in goal.walk()
        if not p.loose
    )
    if not 2 <= len(found) <= 3 or not curved or len({s.args[:2] for s in found}) > 1:
        return None
    span, _ = range_of(context, found[0])
    bodies = [each.function(span.x) for each in found] + [ONE] * (len(found) == 2)
    for place, middle in enumerate(bodies):
        first, second = bodies[:place] + bodies[place + 1 :]
        each = perhaps(span.inner, middle**2 <= first * second) and holds(
            span.inner, (first >= 0) & (second >= 0) & (middle**2 <= first * second)
        )
        if each:
            known = [
                deduce(
                    context,
                    _cauchy_schwarz(),
                    span.each(each),
                    f=span.close(first),
                    g=span.close(second),
                    h=span.close(middle),
                )
            ]
            if len(found) == 2:
                known.append(deduce(context, sums.sum_constant(), m=span.low, n=span.high, c=ONE))
            if theorem := holds(context.knowing(*known), goal):
                return logic.because("the Cauchy–Schwarz inequality", theorem)
    return None
