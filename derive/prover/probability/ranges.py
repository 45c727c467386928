"""Between which values a random term lies."""

from collections.abc import Iterator

from derive.kernel import logic
from derive.kernel.ring import whole_exponent
from derive.kernel.schematic import a, b, x, y
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.context import Context, attempt, lemma, remembered
from derive.prover.elementary import exp_increasing, exp_positive
from derive.prover.facts import atoms, relevant
from derive.prover.normal import algebra
from derive.prover.normal.operators import Summation
from derive.prover.normal.separate import separate
from derive.prover.rules import Stuck, discharge_all, instance, mp, need, restated
from derive.terms import (
    ONE,
    ZERO,
    Abs,
    Add,
    App,
    Between,
    Cos,
    Div,
    Eq,
    Exp,
    Indicator,
    InRange,
    Log,
    Max,
    Min,
    Mul,
    Neg,
    Num,
    Or,
    Pow,
    Relation,
    Sin,
    Sub,
    Sum,
    Sym,
    Term,
    rational,
    replace,
)

Range = tuple[Term | None, Term | None]


def sign(context: Context, term: Term) -> int:
    """1 if the term is easily at least 0, −1 if at most 0, else 0."""
    if (value := rational(term)) is not None:
        return 1 if value >= 0 else -1
    context = context.home(term)
    return 1 if context.easy(term >= 0) else -1 if context.easy(term <= 0) else 0


@remembered
def value_range(context: Context, term: Term, outcome: Sym) -> Range:
    """A guess at bounds that are not random, in a context that has fixed the outcome."""
    if outcome not in term.symbols:
        return term, term
    low, high = _stated(context, term, outcome)
    if low is None or high is None:
        below, above = attempt(_inferred, context, term, outcome) or (None, None)
        return below if low is None else low, above if high is None else high
    return low, high


def picks(context: Context, term: Term, outcome: Sym) -> Iterator[tuple[Term, Term, Term]]:
    """Each random index in the term, such as ĥ in R(ĥ), with the ends of its range."""
    arguments = (arg for part in term.walk() if isinstance(part, App) for arg in part.args)
    for pick in dict.fromkeys(arguments):
        if isinstance(pick, App) and outcome in pick.symbols and not pick.loose:
            low, high = value_range(context, pick, outcome)
            if low is not None and high is not None:
                yield pick, low, high


def _stated(context: Context, term: Term, outcome: Sym) -> Range:
    """Bounds from facts that are linear in the term."""
    lows: list[Term] = []
    highs: list[Term] = []
    sources = {atom for atom in atoms(term) if outcome in atom.symbols}
    for fact in relevant(context, term, rounds=1):
        if {atom for atom in atoms(fact.conclusion) if outcome in atom.symbols} != sources:
            continue
        for gap in _gaps(fact.conclusion):
            bound = attempt(_solved, context, gap, term, outcome)
            if bound is not None:
                (lows if bound[0] > 0 else highs).append(bound[1])
    return _tightest(lows, max), _tightest(highs, min)


def _tightest(bounds: list[Term], best: object) -> Term | None:
    numbers = [value for bound in bounds if (value := rational(bound)) is not None]
    if len(numbers) < len(bounds) or not bounds:
        return next((bound for bound in bounds if rational(bound) is None), None)
    return Num(max(numbers) if best is max else min(numbers))


def _gaps(fact: Term) -> list[Term]:
    """Terms that the fact says are at least 0."""
    match fact:
        case Eq(left, right):
            return [left - right, right - left]
        case Relation(Abs(inner), high):
            return [high - inner, high + inner]
        case Relation(low, high):
            return [high - low]
        case InRange(index, low, high):
            return [index - low, *([high - index] if high.sort == low.sort else [])]
        case Between(point, low, high):
            return [v - u for u, v in ((low, point), (point, high)) if u.sort == v.sort]
        case Or():
            values = [
                rational(part.args[1]) for part in _alternatives(fact) if isinstance(part, Eq)
            ]
            numbers = [value for value in values if value is not None]
            if len(numbers) == len(_alternatives(fact)):
                subject = _alternatives(fact)[0].args[0]
                return [subject - min(numbers), max(numbers) - subject]
    return []


def _alternatives(fact: Term) -> list[Term]:
    return [p for arg in fact.args for p in _alternatives(arg)] if isinstance(fact, Or) else [fact]


def _solved(context: Context, gap: Term, term: Term, outcome: Sym) -> tuple[int, Term] | None:
    """gap ≥ 0 as term ≥ bound (sign 1) or term ≤ bound (sign −1)."""
    given, wanted = separate(context, gap, outcome), separate(context, term, outcome)
    if not given.pairs or not wanted.pairs:
        return None
    ratio = algebra.simplified(given.dependent / wanted.dependent)
    if outcome in ratio.symbols or not (direction := sign(context, ratio)):
        return None
    return direction, algebra.simplified(wanted.constant - given.constant / ratio)


def _inferred(context: Context, term: Term, outcome: Sym) -> Range:
    def of(inner: Term) -> Range:
        return value_range(context, inner, outcome)

    match term:
        case Indicator():
            return ZERO, ONE
        case Sin() | Cos():
            return Num(-1), ONE
        case Exp(inner):
            low, high = of(inner)
            return ZERO if low is None else Exp(low), None if high is None else Exp(high)
        case Log(inner):
            low, high = of(inner)
            usable = low is not None and context.easy(low > 0)
            return Log(low) if low is not None and usable else None, None if high is None else Log(
                high
            )
        case Min(left, right) | Max(left, right):
            ends = zip(
                of(left), of(right), (isinstance(term, Max), isinstance(term, Min)), strict=True
            )
            low, high = (_either(term, u, v, one_enough) for u, v, one_enough in ends)
            return low, high
        case Sum(first, last, function):
            total = Summation(context, first, last, function.name)
            each = value_range(total.inner, function(total.variable), outcome)
            low, high = (end if end in (None, ZERO) else total.of(end) for end in each)
            return low, high
        case Abs(inner) | Pow(inner, _) if isinstance(term, Abs) or whole_exponent(term) == 2:
            low, high = of(inner)
            if low is None or high is None:
                return ZERO, None
            largest = high if sign(context, low + high) > 0 else Max(Abs(low), Abs(high))
            return ZERO, replace(term, {inner: largest})
    return _linear(context, term, outcome)


def _either(term: Term, left: Term | None, right: Term | None, one_enough: bool) -> Term | None:
    if left is not None and right is not None:
        return term.rebuild([left, right])
    return (left if right is None else right) if one_enough else None


def _linear(context: Context, term: Term, outcome: Sym) -> Range:
    parts = separate(context, term, outcome)
    if parts.pairs == ((ONE, term),):
        return _of_product(context, term, outcome)
    lows: list[Term | None] = [parts.constant]
    highs: list[Term | None] = [parts.constant]
    for weight, core in parts.pairs:
        low, high = value_range(context, core, outcome)
        direction = sign(context, weight)
        if direction:
            low, high = (low, high)[::direction]
            lows.append(None if low is None else weight * low)
            highs.append(None if high is None else weight * high)
        elif low is None or high is None:
            return None, None
        else:
            centre, radius = weight * (low + high) / 2, Abs(weight) * (high - low) / 2
            lows.append(centre - radius)
            highs.append(centre + radius)
    return _total(lows), _total(highs)


def _total(terms: list[Term | None]) -> Term | None:
    known = [term for term in terms if term is not None]
    return algebra.simplified(algebra.total(known)) if len(known) == len(terms) else None


def _of_product(context: Context, core: Term, outcome: Sym) -> Range:
    powers = algebra.factors(core)
    if powers == ((core, 1),):
        return None, None
    ranges = [(value_range(context, atom, outcome), power) for atom, power in powers]
    if not all(low is not None and sign(context, low) > 0 for (low, _), _ in ranges):
        return None, None
    highs = [high**power for (_, high), power in ranges if high is not None]
    return ZERO, algebra.simplified(algebra.product(highs)) if len(highs) == len(ranges) else None


@lemma
def bound_of(context: Context, kind: type[Term]) -> Theorem:
    """|x| ≤ a → |y| ≤ b → a bound on this operation of x and y."""
    given = [Abs(x) <= a, Abs(y) <= b]
    goal = Abs(kind(x, y)) <= (a * b if kind is Mul else a + b)
    return discharge_all(given, need(context.arith(goal, *map(logic.assume, given), work=500_000)))


@lemma
def _bound_of_exp(context: Context) -> Theorem:
    facts = instance(exp_increasing(), y=a), exp_positive()
    return need(context.arith((x <= a) >> (Abs(Exp(x)) <= Exp(a)), *facts))


@remembered
def bounded(context: Context, term: Term, outcome: Sym) -> Theorem:
    """|term| ≤ B at the outcome, for some B that is not random."""
    if outcome not in term.symbols:
        return need(context.arith(Abs(term) <= Abs(term)))
    if theorem := attempt(_bounded_parts, context, term, outcome):
        return theorem
    low, high = value_range(context, term, outcome)
    if low is None or high is None:
        raise Stuck
    return need(context.prove(Abs(term) <= Abs(low) + Abs(high)))


def _bounded_parts(context: Context, term: Term, outcome: Sym) -> Theorem | None:
    def limit(theorem: Theorem) -> Term:
        return theorem.conclusion.args[1]

    def like(other: Term) -> Theorem:
        theorem = bounded(context, other, outcome)
        return need(context.knowing(theorem).easy(Abs(term) <= limit(theorem)))

    match term:
        case Add(u, v) | Sub(u, v) | Mul(u, v) | Min(u, v) | Max(u, v):
            first, second = bounded(context, u, outcome), bounded(context, v, outcome)
            rule = instance(bound_of(type(term)), x=u, y=v, a=limit(first), b=limit(second))
            return mp(rule, first, second)
        case Neg(inner) | Abs(inner):
            return like(inner)
        case Div(top, bottom) if outcome not in bottom.symbols:
            return _same_bound(context, term, top * (1 / bottom), outcome)
        case Pow(base, _) if (power := whole_exponent(term) or 0) > 0:
            return _same_bound(context, term, algebra.product([base] * power), outcome)
        case Exp(inner):
            theorem = attempt(bounded, context, inner, outcome)
            high = limit(theorem) if theorem else value_range(context, inner, outcome)[1]
            if high is None:
                return None
            below = (
                context.arith(inner <= high, theorem) if theorem else context.prove(inner <= high)
            )
            return mp(instance(_bound_of_exp(), x=inner, a=high), need(below))
        case Sum(low, high, function) if outcome not in low.symbols | high.symbols:
            total = Summation(context, low, high, function.name)
            each = total.monotone(bounded(total.inner, function(total.variable), outcome))
            triangle = total.law(sums.sum_triangle(), f=function)
            return context.arith(Abs(term) <= limit(each), each, triangle)
    return None


def _same_bound(context: Context, term: Term, other: Term, outcome: Sym) -> Theorem:
    theorem = bounded(context, other, outcome)
    same = logic.congruence(Abs(other), algebra.identity(context, other, term))
    return restated(theorem, same)
