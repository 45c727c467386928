"""The asymptotic expansion of each function, from that of its argument."""

from typing import TYPE_CHECKING

from derive import terms
from derive.kernel import logic
from derive.kernel.axioms import functions, table
from derive.kernel.axioms.limits import TENDS_PRODUCT
from derive.kernel.enclose import evaluate
from derive.kernel.ring import ring, whole_exponent
from derive.kernel.schematic import a, b, c, k, n
from derive.kernel.theorem import Theorem
from derive.prover.calculus import integers, laws, opaque
from derive.prover.calculus.convergence import branch_taken, outer_function
from derive.prover.calculus.deduction import deduce, follows, last_changed, perhaps
from derive.prover.calculus.laws import body_of, value_of
from derive.prover.calculus.taylor import taylor
from derive.prover.calculus.values import PIECEWISE
from derive.prover.context import Context, attempt, lemma
from derive.prover.elementary import exp_increasing, exp_of_sum, exp_of_zero, exp_positive
from derive.prover.facts import is_elementary, is_opaque
from derive.prover.normal import algebra
from derive.prover.rules import Stuck, chain, instance, left_of, need, right_of
from derive.terms import ONE, ZERO, Abs, Exp, Log, Term, eq, lam

if TYPE_CHECKING:
    from derive.prover.calculus.expansions import Expander, Expansion

_DEFINITIONS: dict[type, Theorem] = {
    terms.Sinh: functions.SINH,
    terms.Cosh: functions.COSH,
    terms.Tanh: functions.TANH,
    terms.NormalCdf: functions.NORMAL_CDF,
}


@lemma
def _log_of_scaled(context: Context) -> Theorem:
    whole = a * Exp(b)
    known = [instance(functions.EXP_LOG, x=each) for each in (a, whole)]
    known += [instance(functions.EXP_ADD, x=b, y=Log(a)), instance(exp_positive(), x=b)]
    known.append(instance(exp_increasing(), x=Log(whole), y=b + Log(a)))
    return follows(context, (a > 0) >> eq(Log(whole), b + Log(a)), *known)


@lemma
def _power_of_scaled(context: Context) -> Theorem:
    """(a·eᵇ)ᶜ = aᶜ·eᶜᵇ, for a > 0, and for a = 0 < c."""
    whole = a * Exp(b)
    known = [instance(exp_positive(), x=b), exp_of_sum(c * (b + Log(a)), c * Log(a), c * b)]
    for rule in (functions.POWER_OF_POSITIVE, functions.POWER_OF_ZERO):
        known += [instance(rule, x=each, y=c) for each in (a, whole)]
    logged = deduce(context.assuming(a > 0), _log_of_scaled(), a=a, b=b)
    known.append(logic.discharge(a > 0, logic.rewrite(Exp(c * Log(whole)), logged)))
    guard = (a > 0) | ((a >= 0) & (c > 0))
    return follows(context, guard >> eq(whole**c, a**c * Exp(c * b)), *known)


@lemma
def _reciprocal_of_scaled(context: Context) -> Theorem:
    known = exp_of_sum(ZERO, b, -b), exp_of_zero()
    return follows(context, ~eq(a, 0) >> eq(1 / (a * Exp(b)), 1 / a * Exp(-b)), *known)


@lemma
def _size_of_scaled(context: Context) -> Theorem:
    return follows(context, eq(Abs(a * Exp(b)), Abs(a) * Exp(b)), instance(exp_positive(), x=b))


@lemma
def _binomial_growth(context: Context) -> Theorem:
    """C(n, k)/nᵏ → 1/k!, for a natural k."""
    from derive.prover.calculus.limits import Limits

    def share(top: Term, bottom: Term) -> Term:
        return terms.Binomial(top, bottom) / top**bottom

    def along(inner: Context) -> tuple[Limits, Term, Theorem]:
        limits = Limits(inner, terms.ALONG_INTEGERS, "n")
        x = limits.scope.x
        return limits, x, need(limits.eventual(terms.InRange(x, ONE, terms.INFINITY)))

    def step(j: Term, inner: Context) -> Theorem:
        limits, x, whole = along(inner)
        factor = (1 - j / x) / (j + 1)
        known = [
            limits.scope.inner.apply(integers.binomial_next_bottom(), n=x, k=j),
            instance(functions.POWER_STEP, x=x, n=j),
            deduce(limits.scope.inner, functions.POWER_OF_POSITIVE, x=x, y=j),
            instance(exp_positive(), x=j * Log(x)),
        ]
        same = follows(
            inner, eq(share(x, j + 1), share(x, j) * factor), whole, *known, *inner.facts
        )
        product = deduce(inner, TENDS_PRODUCT, logic.assume(claim(j)), limits.finite(factor))
        rules = functions.FACTORIAL_STEP, integers.factorial_positive()
        counts = [inner.apply(rule, n=j) for rule in rules]
        value = follows(inner, eq(value_of(product), claim(j + 1).args[2]), *counts, *inner.facts)
        return last_changed(limits.carried(same, product), value)

    claim = lam(k, terms.Tends(terms.ALONG_INTEGERS, lam(n, share(n, k)), 1 / terms.Factorial(k)))
    limits, x, _ = along(context)
    one = limits.scope.inner.apply(integers.binomial_of_zero(), n=x)
    start = evaluate(eq(1, 1 / terms.Factorial(ZERO)))
    base = limits.through(follows(context, eq(share(x, ZERO), right_of(start)), one, start))
    return logic.specialise(integers.induct(context, claim, base, ZERO, step), k)


def expand_function(expander: "Expander", term: Term) -> "Expansion":
    limits, x = expander.limits, expander.scope.x
    if term == x:
        return expander.through(limits.variable())
    if is_opaque(term):
        return _atom(expander, term)
    if isinstance(term, PIECEWISE):
        return _piecewise(expander, term)
    match term:
        case terms.Div() | Log():
            return _homogeneous(expander, term, len(term.args) - 1)
        case terms.Pow():
            return _power(expander, term)
        case Exp(exponent):
            return _exponential(expander, exponent)
        case terms.LogBase(base, operand):
            return expander.through(instance(functions.LOG_BASE, y=base, x=operand))
        case terms.Factorial(count):
            return _factorial(expander, count)
        case terms.Binomial(top, bottom) if top == x and x not in bottom.symbols:
            return _fixed_choice(expander, term)
        case terms.Binomial(top, bottom):
            inside = need(limits.eventual(terms.IsInt(top) & terms.InRange(bottom, ZERO, top)))
            guards = logic.conjunct(inside, 0), logic.conjunct(inside, 1)
            return expander.through(deduce(expander.context, functions.BINOMIAL, *guards))
        case terms.Floor() | terms.Ceil():
            return _rounding(expander, term)
        case terms.Unary(operand):
            pairs = expander.expand(operand).pairs
            if pairs and expander.sign(pairs[0][0]) > 0:
                return _at_infinity(expander, term)
            return _smooth(expander, term, 0)
    raise Stuck


def _whole(expander: "Expander", term: Term) -> "Expansion":
    """A convergent term as one coefficient."""
    return expander.through(expander.limits.seal(term, expander.limits.regular(term)))


def _smooth(expander: "Expander", term: Term, place: int) -> "Expansion":
    """A function of an argument that converges."""
    argument, context = term.args[place], expander.context
    found = expander.expand(argument)
    if expander.scope.x not in right_of(found.equation).symbols:
        return expander.through(logic.congruence(term, found.equation))
    limit = expander.limit(argument)
    outer = outer_function(context, term, place)
    order = expander.order
    series = attempt(taylor, context, outer, argument, limit, order) if order else None
    if not series:
        return _whole(expander, term)
    formula, last = series
    expander.limits.admit(last)
    return expander.through(formula)


def _homogeneous(expander: "Expander", term: Term, place: int) -> "Expansion":
    """1/u, log u and uᶜ: the leading scale of u comes out, and what is left converges."""
    from derive.prover.calculus.expansions import Indeterminate

    limits, context = expander.limits, expander.context
    rate, weight, equation = expander.factor(term.args[place])
    vanishes = value_of(expander.limit(weight)) == ZERO
    root = isinstance(term, terms.Pow) and perhaps(context, term.right > 0)
    if vanishes and not (root and (rate == ZERO or expander.sign(rate) < 0)):
        raise Indeterminate
    if rate == ZERO:
        return _smooth(expander, term, place)
    if isinstance(term, terms.Pow):
        positive = None if vanishes else limits.eventual(weight > 0)
        known = [positive] if positive else [need(limits.eventual(weight >= 0)), need(root or None)]
        guard = follows(context, (weight > 0) | ((weight >= 0) & (term.right > 0)), *known)
        law = deduce(context, _power_of_scaled(), guard, b=rate)
    elif isinstance(term, Log):
        law = deduce(context, _log_of_scaled(), need(limits.eventual(weight > 0)), b=rate)
    else:
        apart = need(limits.eventual(~eq(weight, 0)))
        law = deduce(context, _reciprocal_of_scaled(), apart, b=rate)
    return expander.through(chain(logic.congruence(term, equation), law))


def _power(expander: "Expander", term: terms.Pow) -> "Expansion":
    limits, context = expander.limits, expander.context
    base, exponent = term.args
    if (power := whole_exponent(term)) is not None:
        if power < 0:
            return expander.through(ring(term, (1 / base) ** -power))
        return expander.through(ring(term, base ** (power // 2) * base ** (power - power // 2)))
    if expander.scope.x not in exponent.symbols:
        return _homogeneous(expander, term, 0)
    if positive := limits.eventual(base > 0):
        return expander.through(deduce(context, functions.POWER_OF_POSITIVE, positive, y=exponent))
    if expander.scope.x in base.symbols:
        raise Stuck
    size = (1 + Abs(base)) / 2 if perhaps(context, Abs(base) <= 1) else 1 + Abs(base)
    whole = need(limits.eventual(integers.natural(exponent)))
    return _dominated(expander, deduce(context, integers.power_bound(), whole, a=base, b=size))


def _exponential(expander: "Expander", exponent: Term) -> "Expansion":
    found, context = expander.expand(exponent), expander.context
    large = [pair for pair in found.pairs if expander.sign(pair[0]) > 0]
    if not large:
        return _smooth(expander, Exp(exponent), 0)
    # e^(log log x) is written log x, so that each scale has one name.
    plain = [
        logic.symmetry(expander.limits.logged(rate.operand, expander))
        for rate, _ in large
        if isinstance(rate, Log)
        and isinstance(rate.operand, Log)
        and rate.operand in expander.limits.large
    ]
    head = logic.rewrite(expander.written(large), *plain)
    head = chain(head, algebra.canonical(context, right_of(head)))
    rest = expander.written(found.pairs[len(large) :])
    expander.scale(right_of(head))
    split = chain(found.equation, ring(right_of(found.equation), left_of(head) + rest))
    split = chain(split, logic.congruence(right_of(split), head))
    law = instance(functions.EXP_ADD, x=right_of(head), y=rest)
    return expander.through(chain(logic.congruence(Exp(exponent), split), law))


def _piecewise(expander: "Expander", term: Term) -> "Expansion":
    if branch := attempt(branch_taken, expander.limits, term):
        return expander.through(branch)
    if isinstance(term, Abs):
        rate, weight, equation = expander.factor(term.operand)
        expander.limit(weight)
        if rate != ZERO:
            law = instance(_size_of_scaled(), a=weight, b=rate)
            return expander.through(chain(logic.congruence(term, equation), law))
    elif isinstance(term, terms.Min | terms.Max):
        left, right = term.args
        gap = Abs(left - right) if isinstance(term, terms.Max) else -Abs(left - right)
        return expander.through(follows(expander.context, eq(term, (left + right + gap) / 2)))
    return attempt(_whole, expander, term) or _bounded(expander, term)


def _rounding(expander: "Expander", term: terms.Unary) -> "Expansion":
    if found := attempt(_whole, expander, term):
        return found
    rule = functions.FLOOR if isinstance(term, terms.Floor) else functions.CEILING
    return _close_to(expander, term, term.operand, ONE, instance(rule, x=term.operand))


def _close_to(
    expander: "Expander", term: Term, centre: Term, size: Term, *known: Theorem
) -> "Expansion":
    """A term that is known to be within `size` of the centre."""
    error = right_of(expander.limits.named(term - centre))
    small = follows(expander.context, Abs(error) <= size, *known)
    expander.expansions[error] = _dominated(expander, small)
    return expander.through(follows(expander.context, eq(term, centre + error)))


def _between(expander: "Expander", term: Term) -> "Expansion | None":
    match opaque.bounds(expander.limits, term):
        case [low, *_], [high, *_] if is_elementary(term.args[-1].args[0]):
            least, most = low.conclusion.args[0], high.conclusion.args[1]
            return _close_to(expander, term, least, most - least, low, high)
    return None


def _factorial(expander: "Expander", count: Term) -> "Expansion":
    """By Stirling's formula."""
    limits, context, term = expander.limits, expander.context, terms.Factorial(count)
    whole = need(limits.eventual(terms.InRange(count, ONE, terms.INFINITY)))
    low, high = (logic.conjunct(deduce(context, table.STIRLING, whole), k) for k in (0, 1))
    error, size = high.conclusion.args
    small = limits.scope.eventually(follows(context, Abs(error - 0) <= size, low, high, whole))
    name = limits.seal(error, deduce(context, laws.squeezed(), small, limits.finite(size)))
    exponent = follows(context, eq(Log(term), error.args[1] + right_of(name)))
    known = (
        whole,
        instance(integers.factorial_positive(), n=count),
        instance(functions.EXP_LOG, x=term),
    )
    logged = follows(context, eq(term, Exp(Log(term))), *known)
    return expander.through(chain(logged, logic.congruence(Exp(Log(term)), exponent)))


def _fixed_choice(expander: "Expander", term: terms.Binomial) -> "Expansion":
    """C(n, k) is nᵏ times something that converges, where k stays fixed."""
    limits, context, (top, bottom) = expander.limits, expander.context, term.args
    name = limits.seal(term / top**bottom, deduce(context, _binomial_growth(), k=bottom))
    positive = need(limits.eventual(top**bottom > 0))
    return expander.through(follows(context, eq(term, right_of(name) * top**bottom), positive))


def _at_infinity(expander: "Expander", term: terms.Unary) -> "Expansion":
    limits, context, operand = expander.limits, expander.context, term.operand
    if type(term) in _DEFINITIONS:
        return expander.through(instance(_DEFINITIONS[type(term)], x=operand))
    if not isinstance(term, terms.Erfc | terms.Arctan):
        return _bounded(expander, term)
    large = expander.outcome(operand)
    size = body_of(large, expander.scope.x)
    positive = need(limits.eventual(size > 0))
    if isinstance(term, terms.Arctan):
        law = deduce(context, table.ARCTAN_RECIPROCAL, positive)
        value = right_of(logic.conjunct(law, 0))
        if size == operand:
            return expander.through(logic.conjunct(law, 0))
        same = logic.congruence(term, ring(operand, -size))
        return expander.through(follows(context, eq(term, -value), law, same))
    if size != operand:
        reflection = instance(functions.ERFC_REFLECTION, x=operand)
        return expander.through(follows(context, eq(term, 2 - terms.Erfc(size)), reflection))
    tail = deduce(context, laws.composed(terms.UPWARD), large, table.ERFC_TAIL)
    name = limits.seal(body_of(tail, expander.scope.x), tail)
    value = right_of(name) / (operand * Exp(operand**2))
    known = positive, instance(exp_positive(), x=operand**2)
    return expander.through(follows(context, eq(term, value), *known))


def _atom(expander: "Expander", atom: Term) -> "Expansion":
    """By the most exact thing that is known of it."""
    limits, x = expander.limits, expander.scope.x
    for fact in opaque.stated(limits, atom):
        if body_of(fact, x) == atom and isinstance(fact.conclusion, terms.Tends):
            return _whole(expander, atom)
        if body_of(fact, x) == -atom and not isinstance(fact.conclusion, terms.Tends):
            limits.large[-atom] = fact
            return expander.through(ring(atom, terms.Neg(-atom)))
    for equation in opaque.equations(limits, atom):
        if found := attempt(expander.through, equation):
            return found
    if isinstance(atom, terms.Sum | terms.Series) and (found := attempt(_between, expander, atom)):
        return found
    for size in opaque.sizes(limits, atom):
        limit = attempt(limits.finite, size.conclusion.args[1])
        if limit and value_of(limit) == ZERO and (found := attempt(_dominated, expander, size)):
            return found
    if found := attempt(_whole, expander, atom):
        return found
    if large := attempt(opaque.growth, limits, atom):
        limits.large[atom] = large
        return expander.expand(atom)
    return _bounded(expander, atom)


def _bounded(expander: "Expander", term: Term) -> "Expansion":
    for size in opaque.sizes(expander.limits, term):
        if found := attempt(_dominated, expander, size):
            return found
    raise Stuck


def _dominated(expander: "Expander", bound: Theorem) -> "Expansion":
    """From |u| ≤ size: u vanishes against the scale of `size` times log log x."""
    limits, context = expander.limits, expander.context
    term, size = bound.conclusion.args[0].args[0], bound.conclusion.args[1]
    rate = expander.canonical(expander.factor(size)[0] + limits.slowest(expander))
    opposite = expander.canonical(-rate)
    small, scale = expander.scale(opposite), expander.scale(rate)
    close = follows(
        context, Abs(term * small - 0) <= size * small, bound, instance(exp_positive(), x=opposite)
    )
    limit = deduce(
        context, laws.squeezed(), limits.scope.eventually(close), expander.limit(size * small)
    )
    name = limits.seal(term * small, limit)
    cancel = expander.times(opposite, rate)[1]
    return expander.through(follows(context, eq(term, right_of(name) * scale), cancel))
