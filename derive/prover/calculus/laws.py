"""The laws of limits, proved from the definitions. `approach` is any approach."""

from collections.abc import Callable

from derive.kernel import logic
from derive.kernel.axioms import analysis, functions, limits
from derive.kernel.axioms.table import ERFC_TAIL
from derive.kernel.schematic import G, P, a, approach, b, c, f, g, m, p, x
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import deduce, follows, last_changed
from derive.prover.calculus.eventually import Scope, definition, past
from derive.prover.context import Context, lemma
from derive.prover.elementary import exp_increasing, exp_of_sum, exp_positive, log_sign
from derive.prover.rules import Stuck, back, cases, discharge_all, eliminate, instance, mp, parts
from derive.terms import (
    ALONG_INTEGERS,
    ONE,
    UPWARD,
    ZERO,
    Above,
    Abs,
    Add,
    Below,
    Downward,
    Erfc,
    Eventually,
    Exists,
    Exp,
    HasDerivative,
    IsInt,
    Ite,
    Lam,
    Log,
    Max,
    Near,
    Sub,
    Sym,
    Tends,
    TendsToInfinity,
    Term,
    Upward,
    eq,
    lam,
    ne,
)

Reasons = Callable[[Scope, Term], list[Theorem]]


def closer_than(context: Context, limit: Theorem, distance: Term) -> Theorem:
    """From f → c, eventually |f − c| < distance."""
    way, function, value = limit.conclusion.args
    every = mp(instance(analysis.TENDS, approach=way, f=function, c=value), limit)
    return context.apply(logic.specialise(every, distance))


def at_least(limit: Theorem, bound: Term) -> Theorem:
    """From f → ∞, eventually bound ≤ f."""
    way, function = limit.conclusion.args
    every = mp(instance(analysis.TENDS_TO_INFINITY, approach=way, f=function), limit)
    return logic.specialise(every, bound)


def _near(scope: Scope, limit: Term, distance: Term) -> Theorem:
    return scope.use(closer_than(scope.context, logic.assume(limit), distance))


def _beyond(scope: Scope, limit: Term, bound: Term) -> Theorem:
    return scope.use(at_least(logic.assume(limit), bound))


def _using(scope: Scope, eventually: Term) -> Theorem:
    return scope.use(logic.assume(eventually))


def _tends(body: Term, value: Term, way: Term = approach) -> Term:
    return Tends(way, lam(x, body), value)


def _grows(body: Term, way: Term = approach) -> Term:
    return TendsToInfinity(way, lam(x, body))


def _eventually(body: Term) -> Term:
    return Eventually(approach, lam(x, body))


def _by_definition(context: Context, guards: list[Term], claim: Term, reasons: Reasons) -> Theorem:
    """guards → claim, where `reasons(scope, ε)` or `reasons(scope, bound)` give the estimate."""
    way, function = claim.args[:2]
    if not isinstance(function, Lam):
        raise Stuck
    level = context.fresh("level")
    scope = Scope(
        context.assuming(*guards, *([level > 0] if isinstance(claim, Tends) else [])), way
    )
    body, known = function(scope.x), reasons(scope, level)
    if isinstance(claim, Tends):
        close = follows(context, Abs(body - claim.value) < level, *known, logic.assume(level > 0))
        each = logic.discharge(level > 0, scope.eventually(close))
        meaning = instance(analysis.TENDS, approach=way, f=function, c=claim.value)
    else:
        each = scope.eventually(follows(context, level <= body, *known))
        meaning = instance(analysis.TENDS_TO_INFINITY, approach=way, f=function)
    return discharge_all(guards, back(meaning, logic.generalise(level, each)))


@lemma
def constant(context: Context) -> Theorem:
    return _by_definition(context, [], _tends(c, c), lambda scope, level: [])


@lemma
def moves(context: Context, kind: type[Term]) -> Theorem:
    """x → a, x → ∞ or −x → ∞, as the approach has it."""
    finite = kind in (Above, Below, Near)
    way = kind(a) if finite else kind()
    body = -x if kind is Downward else x

    def reasons(scope: Scope, level: Term) -> list[Theorem]:
        far = lam(x, Abs(x - a) < level if finite else level <= body)
        return [scope.use(past(scope.context, way, far, level))]

    return _by_definition(context, [], _tends(x, a, way) if finite else _grows(body, way), reasons)


@lemma
def binary(context: Context, operation: type[Term]) -> Theorem:
    """f → a, g → b give f + g → a + b. The same for −, min and max."""
    guards = [_tends(f(x), a), _tends(g(x), b)]
    claim = _tends(operation(f(x), g(x)), operation(a, b))
    return _by_definition(context, guards, claim, lambda s, e: [_near(s, t, e / 2) for t in guards])


@lemma
def unary(context: Context, operation: type[Term]) -> Theorem:
    """f → a gives −f → −a, and |f| → |a|."""
    guard, claim = _tends(f(x), a), _tends(operation(f(x)), operation(a))
    return _by_definition(context, [guard], claim, lambda s, e: [_near(s, guard, e)])


@lemma
def congruent(context: Context) -> Theorem:
    same, limit = _eventually(eq(f(x), g(x))), _tends(g(x), c)
    return _by_definition(
        context, [same, limit], _tends(f(x), c), lambda s, e: [_using(s, same), _near(s, limit, e)]
    )


@lemma
def squeezed(context: Context) -> Theorem:
    bound, limit = _eventually(Abs(f(x) - c) <= g(x)), _tends(g(x), ZERO)
    return _by_definition(
        context,
        [bound, limit],
        _tends(f(x), c),
        lambda s, e: [_using(s, bound), _near(s, limit, e)],
    )


@lemma
def sandwiched(context: Context) -> Theorem:
    """Between g and h, which both tend to c."""
    h = Sym("h", g.signature)
    guards = [_eventually((g(x) <= f(x)) & (f(x) <= h(x))), _tends(g(x), c), _tends(h(x), c)]

    def reasons(scope: Scope, level: Term) -> list[Theorem]:
        return [_using(scope, guards[0]), *(_near(scope, each, level) for each in guards[1:])]

    return _by_definition(context, guards, _tends(f(x), c), reasons)


@lemma
def pushed(context: Context) -> Theorem:
    """What is eventually no less than a function that tends to ∞, tends to ∞."""
    bound, limit = _eventually(g(x) <= f(x)), _grows(g(x))
    return _by_definition(
        context, [bound, limit], _grows(f(x)), lambda s, t: [_using(s, bound), _beyond(s, limit, t)]
    )


@lemma
def scaled(context: Context) -> Theorem:
    """f → c > 0 and g → ∞ give f·g → ∞."""
    guards = [_tends(f(x), c), _grows(g(x)), c > 0]

    def reasons(scope: Scope, level: Term) -> list[Theorem]:
        large = _beyond(scope, guards[1], 2 * Abs(level) / c)
        return [_near(scope, guards[0], c / 2), large, logic.assume(c > 0)]

    return _by_definition(context, guards, _grows(f(x) * g(x)), reasons)


@lemma
def exp_grows(context: Context) -> Theorem:
    def reasons(scope: Scope, level: Term) -> list[Theorem]:
        return [_beyond(scope, _grows(f(x)), level), instance(functions.EXP_TANGENT, x=f(scope.x))]

    return _by_definition(context, [_grows(f(x))], _grows(Exp(f(x))), reasons)


@lemma
def exp_vanishes(context: Context) -> Theorem:
    def reasons(scope: Scope, level: Term) -> list[Theorem]:
        order = instance(exp_increasing(), x=f(scope.x), y=Log(level))
        large = _beyond(scope, _grows(-f(x)), 1 - Log(level))
        positive = instance(exp_positive(), x=f(scope.x))
        return [large, order, positive, instance(functions.EXP_LOG, x=level)]

    return _by_definition(context, [_grows(-f(x))], _tends(Exp(f(x)), ZERO), reasons)


@lemma
def log_grows(context: Context) -> Theorem:
    def reasons(scope: Scope, level: Term) -> list[Theorem]:
        order = instance(exp_increasing(), x=level, y=Log(f(scope.x)))
        inverse = instance(functions.EXP_LOG, x=f(scope.x))
        large = _beyond(scope, _grows(f(x)), Exp(level))
        return [large, order, inverse, instance(exp_positive(), x=level)]

    return _by_definition(context, [_grows(f(x))], _grows(Log(f(x))), reasons)


@lemma
def log_lags(context: Context) -> Theorem:
    """f → ∞ gives f − log f → ∞, because eᵘ ≥ (1 + u/2)² for u ≥ 0."""

    def reasons(scope: Scope, level: Term) -> list[Theorem]:
        value = f(scope.x)
        half = Log(value) / 2
        large = _beyond(scope, _grows(f(x)), Max(2 * level, ONE))
        known = [exp_of_sum(Log(value), half, half), instance(functions.EXP_TANGENT, x=half)]
        known += [instance(rule, x=value) for rule in (functions.EXP_LOG, log_sign())]
        slow = follows(context, (value >= 1) >> (2 * Log(value) <= value), *known)
        return [large, slow]

    return _by_definition(context, [_grows(f(x))], _grows(f(x) - Log(f(x))), reasons)


@lemma
def reciprocal_grows(context: Context) -> Theorem:
    guards = [_tends(f(x), ZERO), _eventually(f(x) > 0)]

    def reasons(scope: Scope, level: Term) -> list[Theorem]:
        return [_near(scope, guards[0], 1 / (1 + Abs(level))), _using(scope, guards[1])]

    return _by_definition(context, guards, _grows(1 / f(x)), reasons)


@lemma
def order(context: Context) -> Theorem:
    """f → a, g → b and eventually f ≤ g give a ≤ b."""
    guards = [_tends(f(x), a), _tends(g(x), b), _eventually(f(x) <= g(x))]
    scope = Scope(context.assuming(~(a <= b)), approach)
    known = [*(_near(scope, limit, (a - b) / 2) for limit in guards[:2]), _using(scope, guards[2])]
    absurd = scope.somewhere(follows(context, a <= b, *known))
    return discharge_all(guards, cases(a <= b, logic.assume(a <= b), absurd))


@lemma
def both_sides(context: Context) -> Theorem:
    guards = [_tends(f(x), c, side(a)) for side in (Above, Below)]

    def reasons(scope: Scope, level: Term) -> list[Theorem]:
        halves = [closer_than(scope.context, logic.assume(each), level) for each in guards]
        meaning = definition(Near(a), lam(x, Abs(f(x) - c) < level))
        return [scope.use(back(meaning, logic.conjoin(*halves)))]

    return _by_definition(context, guards, _tends(f(x), c, Near(a)), reasons)


@lemma
def both_sides_grow(context: Context) -> Theorem:
    guards = [_grows(f(x), side(a)) for side in (Above, Below)]

    def reasons(scope: Scope, level: Term) -> list[Theorem]:
        halves = logic.conjoin(*(at_least(logic.assume(each), level) for each in guards))
        return [scope.use(back(definition(Near(a), lam(x, level <= f(x))), halves))]

    return _by_definition(context, guards, _grows(f(x), Near(a)), reasons)


def _reached(way: Term) -> tuple[Term, Term]:
    """That f moves as the approach does, and what else makes f(x) one of its points."""
    match way:
        case Above():
            return _tends(f(x), a), a < f(x)
        case Below():
            return _tends(f(x), a), f(x) < a
        case Near():
            return _tends(f(x), a), ne(f(x), a)
    return _grows(f(x)), IsInt(f(x)) if way == ALONG_INTEGERS else eq(ZERO, ZERO)


@lemma
def _carried(context: Context, way: Term) -> Theorem:
    """What eventually holds along `way` eventually holds of f(x), where f moves that way."""
    moving, member = _reached(way)
    guards, claim = [moving, Eventually(way, P)], lam(x, member >> p(f(x)))
    meaning = mp(definition(way, P), logic.assume(guards[1]))
    if isinstance(way, Near):
        scope = Scope(context, approach)
        sides = zip((Above(a), Below(a)), parts(meaning), strict=True)
        known = [scope.use(mp(_carried(side), logic.assume(moving), half)) for side, half in sides]
        return discharge_all(guards, scope.eventually(follows(context, claim(scope.x), *known)))
    if not isinstance(meaning.conclusion, Exists):
        raise Stuck
    threshold = context.fresh("t")
    *gap, every = parts(logic.assume(meaning.conclusion.predicate(threshold)))
    scope = Scope(context.knowing(*gap), approach)
    there = _near(scope, moving, Abs(threshold - a)) if gap else _beyond(scope, moving, threshold)
    each = follows(context, claim(scope.x), there, *gap, logic.specialise(every, f(scope.x)))
    return discharge_all(guards, eliminate(meaning, threshold, scope.eventually(each)))


def _through(scope: Scope, way: Term, level: Term) -> Theorem:
    close = closer_than(scope.context, logic.assume(Tends(way, G, c)), level)
    return scope.use(deduce(scope.context, _carried(way), logic.assume(_reached(way)[0]), close))


@lemma
def composed(context: Context, way: Term) -> Theorem:
    """f → ∞ and g → c along `way` give g∘f → c. Along the integers, f is eventually whole."""
    moving, member = _reached(way)
    guards = [moving, Tends(way, G, c), *([] if way == UPWARD else [_eventually(member)])]

    def reasons(scope: Scope, level: Term) -> list[Theorem]:
        return [_through(scope, way, level), *(_using(scope, each) for each in guards[2:])]

    return _by_definition(context, guards, _tends(g(f(x)), c), reasons)


@lemma
def patched(context: Context) -> Theorem:
    """f → a and g → c at a give g∘f → c, once g(a) is made c."""
    guards = [_tends(f(x), a), Tends(Near(a), G, c)]
    claim = _tends(Ite(eq(f(x), a), c, g(f(x))), c)
    return _by_definition(context, guards, claim, lambda s, e: [_through(s, Near(a), e)])


@lemma
def continuous(context: Context) -> Theorem:
    guards = [_tends(f(x), a), Tends(Near(a), G, g(a))]

    def reasons(scope: Scope, level: Term) -> list[Theorem]:
        close = closer_than(scope.context, logic.assume(guards[1]), level)
        there = scope.use(deduce(context, _carried(Near(a)), logic.assume(guards[0]), close))
        same = eq(f(scope.x), a)
        return [there, logic.discharge(same, logic.congruence(g(f(scope.x)), logic.assume(same)))]

    return _by_definition(context, guards, _tends(g(f(x)), g(a)), reasons)


@lemma
def differentiable(context: Context) -> Theorem:
    """f → a and a derivative of g at a give g∘f → g(a)."""
    guards = [_tends(f(x), a), HasDerivative(G, a, m)]
    quotient = mp(instance(analysis.HAS_DERIVATIVE, f=G, c=m), logic.assume(guards[1]))

    def fixed(value: Term) -> Theorem:
        return instance(constant(), approach=Near(a), c=value)

    step = deduce(context, binary(Sub), moves(Near), fixed(a))
    rise = deduce(context, limits.TENDS_PRODUCT, quotient, step)
    whole = deduce(context, binary(Add), rise, fixed(g(a)))
    scope = Scope(context, Near(a))
    same = follows(context, eq(g(scope.x), body_of(whole, scope.x)), *scope.inner.facts)
    limit = deduce(context, congruent(), scope.eventually(same), whole)
    limit = last_changed(limit, follows(context, eq(value_of(limit), g(a))))
    return discharge_all(guards, deduce(context, continuous(), logic.assume(guards[0]), limit))


def body_of(limit: Theorem, variable: Term) -> Term:
    function = limit.conclusion.args[1]
    if not isinstance(function, Lam):
        raise Stuck
    return function(variable)


def value_of(limit: Theorem) -> Term:
    if not isinstance(limit.conclusion, Tends):
        raise Stuck
    return limit.conclusion.value


@lemma
def erfc_vanishes(context: Context) -> Theorem:
    size = Abs(value_of(ERFC_TAIL)) + 1

    def reasons(scope: Scope, level: Term) -> list[Theorem]:
        known = [scope.use(closer_than(context, ERFC_TAIL, ONE))]
        known.append(scope.use(at_least(moves(Upward), size / level + 1)))
        known.append(instance(functions.EXP_TANGENT, x=scope.x**2))
        return [*known, logic.conjunct(instance(functions.ERFC_REFLECTION, x=scope.x), 1)]

    return _by_definition(context, [], _tends(Erfc(x), ZERO, UPWARD), reasons)
