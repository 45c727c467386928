"""Tail bounds from a mean, a variance or a higher moment. None means that one does not apply."""

from dataclasses import replace

from derive import terms as t
from derive.kernel import logic
from derive.prover.rules import mp
from derive.terms import OMEGA, Sym, Term
from derive.terms.names import in_order
from derive.workbench.forward import Fact, Given, Link
from derive.workbench.neatness import neat
from derive.workbench.tails import INDEX, Tail, ceiling_of, is_numeric, provided, value_of


def markov(tail: Tail) -> Fact | None:
    low = tail.range[0]
    if tail.centre is not None or low is None or not tail.each.follows(low >= 0):
        return None
    if not is_numeric(tail.threshold):
        return None
    is_sum = isinstance(tail.threshold, t.Div) and tail.threshold.right == tail.count
    given = provided(tail.given, (tail.threshold.args[0] if is_sum else tail.threshold) > 0)
    return _by_markov(tail, given, tail.variable, tail.threshold)


def higher_moment(tail: Tail) -> Fact | None:
    """Markov's inequality on the highest power, or the exponential, whose mean is given."""
    centred = tail.variable if tail.centre in (None, t.ZERO) else tail.variable - tail.centre
    stated = [part for each in tail.given.hypotheses for part in each.walk()]
    orders: dict[Term, Term] = {}
    for body in (p.variable(OMEGA) for p in stated if isinstance(p, t.Expect) and not p.loose):
        base, order = body.args if isinstance(body, t.Pow) else (body, t.ONE)
        if base in (centred, t.Abs(centred)) and body != centred and is_numeric(order):
            orders[body] = order
        elif isinstance(body, t.Exp) and is_numeric(_at(body, centred, t.ZERO)):
            orders[body] = t.INFINITY
    if not orders or not is_numeric(tail.threshold):
        return None
    best = max(orders, key=lambda body: (orders[body] == t.INFINITY, t.rational(orders[body]) or 0))
    if not isinstance(best, t.Exp):
        given = provided(tail.given, tail.threshold > 0, orders[best] > 0)
    else:
        rates = (symbol > 0 for symbol in in_order(best.symbols - centred.symbols))
        is_even = any(isinstance(part, t.Abs | t.Pow) for part in best.walk())
        given = provided(tail.given, *[tail.threshold > 0] * is_even, *rates)
    return _by_markov(tail, given, best, neat(_at(best, centred, tail.threshold)))


def _at(body: Term, variable: Term, value: Term) -> Term:
    return t.replace(t.replace(body, {t.Abs(variable): variable}), {variable: value})


def _by_markov(tail: Tail, given: Given, variable: Term, level: Term) -> Fact | None:
    if (mean := ceiling_of(given, t.expect(variable))) is None:
        return None
    instance = given.apply("markov", X=variable, a=level)
    return _from(tail, instance).at_most(neat(mean / level))


def _from(tail: Tail, instance: Fact) -> Fact:
    """The event is compared with the instance's on a line of its own, which is quicker too."""
    chain = instance.given.start(tail.probability)
    is_awkward = any(isinstance(p, t.Sub) and p.right == t.ZERO for p in instance.first.walk())
    if tail.centre is None and tail.probability != instance.first and not is_awkward:
        is_same = type(instance.first.args[0].args[0]) is type(tail.probability.args[0].args[0])
        is_same &= not any(isinstance(part, t.Abs | t.Pow) for part in instance.first.walk())
        return (chain.equals if is_same else chain.at_most)(instance.first).then(instance)
    return chain.at_most(instance.last, instance)


def chebyshev(tail: Tail) -> Fact | None:
    if tail.count is not None and tail.is_uncorrelated:
        exact = value_of(tail.each, t.variance(tail.member))
        if exact is not None and tail.is_alike(exact):
            values = {"X": tail.member, "n": tail.count, "mu": tail.mean, "epsilon": tail.deviation}
            given = provided(tail.beyond, exact >= 0)
            instance = given.apply("chebyshev-mean", sigma=root(exact), **values)
            return given.start(tail.probability).at_most(neat(instance.last), instance)
    return _by_variance(tail, "chebyshev")


def cantelli(tail: Tail) -> Fact | None:
    return _by_variance(tail, "cantelli") if tail.centre is None and tail.count is None else None


def ordered(low: Term, high: Term) -> Term:
    """That a range has room in it."""
    if INDEX in (high - low).symbols:
        return high >= 0 if neat(low + high) == t.ZERO else low <= high
    return high > 0 if neat(low + high) == t.ZERO else low < high


def root(variance: Term) -> Term:
    """What a theorem that speaks of σ² may call σ."""
    is_square = isinstance(variance, t.Pow) and variance.right == t.TWO
    return variance.args[0] if is_square else t.sqrt(variance)


def _by_variance(tail: Tail, name: str) -> Fact | None:
    """Chebyshev or Cantelli. A variance that is not given is then worked out or bounded."""
    if (known := _spread(tail)) is None:
        return None
    spread = t.variance(tail.variable)
    values = {"X": tail.variable, "mu": tail.mean, "t": tail.deviation}
    if isinstance(known.statement, t.Eq) and tail.count is None:
        instance = provided(known.given, known.last >= 0).apply(
            name, sigma=root(known.last), **values
        )
        chain = _from(tail, instance).simplify()
        return chain if tail.law is None else replace(chain, support=(known,))
    instance = known.given.apply(name, sigma=t.sqrt(spread), **values)
    chain = _from(tail, instance)
    step = chain.equals if isinstance(known.statement, t.Eq) else chain.at_most
    return step(neat(t.replace(instance.last, {spread: known.last})), known)


def _spread(tail: Tail) -> Fact | None:
    """The variance of the tail's variable, or a bound on it, from that of each member."""
    if tail.count is not None and not tail.is_uncorrelated:
        return None
    own, (low, high) = t.variance(tail.member), tail.range
    given = tail.beyond
    if tail.variance is None and low is not None and high is not None:
        given = provided(given, tail.for_all(ordered(low, high)))
    each = given.assuming(*tail.each.hypotheses)
    if tail.variance is not None:
        is_exact = value_of(each, own) is not None
        member = each.have(t.eq(own, tail.variance) if is_exact else own <= tail.variance)
        if tail.law is not None:
            member = member.because("from the law")
    elif low is not None and high is not None:
        instance = each.apply("popoviciu", X=tail.member, a=low, b=high)
        member = each.start(own).at_most(neat(instance.last), instance)
    else:
        return None
    return member if tail.count is None else _of_the_mean(tail, tail.count, member)


def _of_the_mean(tail: Tail, n: Term, member: Fact) -> Fact:
    """The sum is bounded over an unknown sequence, which spares the prover opening variances."""
    each, unknown = member.for_each(t.InRange(INDEX, t.ONE, n)), Sym("v", "real>real", serial=1)
    given, relation = each.given, type(member.statement)
    supposed = t.for_each(INDEX, 1, n, relation(unknown(INDEX), member.last))
    total = t.Sum(t.ONE, n, t.lam(INDEX, unknown(INDEX))) / n**2
    most = t.Sum(t.ONE, n, t.lam(INDEX, member.last)) / n**2
    general = given.assuming(supposed).have(relation(total, most)).theorem
    rule = logic.discharge(supposed, general)
    theorem = mp(logic.instantiate(rule, {unknown: t.lam(INDEX, member.first)}), each.theorem)
    summed = Fact(given, theorem, (Link(theorem.conclusion, "above"),), (each,))
    chain = given.start(t.variance(tail.variable)).then(summed)
    return chain.equals(neat(tail.total(member.last) / n**2))
