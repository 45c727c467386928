"""Exponential tail bounds that the library has. None means that one does not apply."""

from derive import terms as t
from derive.terms import Term
from derive.workbench.forward import Fact, Given
from derive.workbench.moment_bounds import ordered, root
from derive.workbench.neatness import neat
from derive.workbench.tails import INDEX, Tail, is_numeric, provided, value_of


def _by(tail: Tail, given: Given, name: str, most: Term | None = None, **values: Term) -> Fact:
    """`most` is the theorem's bound, where tidying alone would not write it well."""
    instance = given.apply(name, **{"X": tail.member, "n": tail.count} | values)
    return given.start(tail.probability).at_most(
        neat(instance.last) if most is None else most, instance
    )


def _for_a_mean(tail: Tail, given: Given, name: str, **values: Term) -> Fact:
    name += "-upper" * (tail.centre is None)
    return _by(tail, given, name, mu=tail.mean, epsilon=tail.deviation, **values)


def _excess(tail: Tail) -> Term:
    """How far the sum is from its mean."""
    return tail.total(tail.deviation)


def _decay(tail: Tail, scale: Term) -> Term:
    """exp(−t²/scale) for each side."""
    one = t.Exp(-(_excess(tail) ** 2) / scale)
    return neat(one if tail.centre is None else 2 * one)


def hoeffding(tail: Tail) -> Fact | None:
    low, high = tail.range
    if low is None or high is None or tail.count is None or not tail.is_independent:
        return None
    if tail.is_alike(low, high):
        given = provided(tail.beyond, ordered(low, high))
        return _for_a_mean(tail, given, "hoeffding-mean", a=low, b=high)
    squares = tail.total((high - low) ** 2)
    is_varying = INDEX in (high - low).symbols
    given = provided(
        tail.beyond, _without_weight(squares) > 0 if is_varying else ordered(low, high)
    )
    name = "hoeffding" if tail.centre is None else "hoeffding-two-sided"
    return _by(tail, given, name, _decay(tail, squares / 2), a=low, b=high, t=_excess(tail))


def _without_weight(term: Term) -> Term:
    return term.right if isinstance(term, t.Mul) and isinstance(term.left, t.Num) else term


def bernstein(tail: Tail) -> Fact | None:
    (low, high), variance = tail.range, tail.variance
    if high is None or variance is None or tail.count is None or not tail.is_independent:
        return None
    mean = value_of(tail.each, t.expect(tail.member))
    reaches = [] if low is None else [neat(high - low)]
    if mean is not None:
        above = neat(high - mean)
        below = above if tail.centre is None else None if low is None else neat(mean - low)
        if below == above:
            reaches.append(above)
        elif below is not None and t.rational(above) and t.rational(below):
            reaches.append(max(above, below, key=lambda end: t.rational(end) or 0))
    # A reach that depends on the mean is sharper, but the range's width is the usual statement.
    reaches = [each for each in reaches if INDEX not in each.symbols]
    if not reaches:
        return None
    reach = min(reversed(reaches), key=lambda each: each.size)
    if tail.is_alike(variance):
        given = provided(tail.beyond, reach > 0, variance >= 0)
        return _for_a_mean(tail, given, "bernstein-mean", sigma=root(variance), b=reach)

    def one_side(side: Tail) -> Fact:
        given = provided(side.beyond, reach > 0, side.total(variance) >= 0)
        return _by(side, given, "bernstein", v=side.total(variance), b=reach, t=_excess(side))

    return tail.by_sides(one_side)


def sub_gaussian(tail: Tail) -> Fact | None:
    proxy = tail.proxy
    if proxy is None or (tail.count is not None and not tail.is_independent):
        return None
    total = tail.total(proxy)
    given = provided(tail.beyond, (total if INDEX in proxy.symbols else proxy) > 0)
    if tail.count is not None and tail.centre is not None and tail.is_alike(proxy):
        values = {"mu": tail.mean, "epsilon": tail.deviation, "sigma": t.sqrt(proxy)}
        return _by(tail, given, "sub-gaussian-mean", None, **values)

    def one_side(side: Tail) -> Fact:
        wider, most = given.assuming(*side.beyond.hypotheses), _decay(side, 2 * total)
        if side.count is not None:
            return _by(side, wider, "sub-gaussian-sum-tail", most, v=proxy, t=_excess(side))
        instance = wider.apply("sub-gaussian-tail", X=side.member, v=proxy, t=side.deviation)
        return wider.start(side.probability).at_most(most, instance)

    return tail.by_sides(one_side)


def _unsigned(tail: Tail) -> tuple[Term, bool] | None:
    """For one tail of independent terms in [0, 1]: the term, and whether it is the lower tail."""
    is_lower = isinstance(tail.member, t.Neg)
    unit = (t.Num(-1), t.ZERO) if is_lower else (t.ZERO, t.ONE)
    if tail.count is None or not tail.is_independent or tail.range != unit:
        return None
    return tail.member.args[0] if is_lower else tail.member, is_lower


def multiplicative(tail: Tail) -> Fact | None:
    """Where the event is a relative error, as in S ≥ (1 + γ)μ."""
    if tail.centre is not None or (found := _unsigned(tail)) is None:
        return None
    member, is_lower = found
    gamma = value_of(tail.given, (tail.threshold / tail.mean - 1) * (-1 if is_lower else 1))
    if gamma is None or not isinstance(gamma, t.Sym | t.Num):
        return None
    given = provided(tail.given, gamma >= 0, *[gamma < 1] * is_lower)
    if tail.common_mean is None:
        name = "chernoff-multiplicative" + "-below" * is_lower
        instance = given.apply(name, X=member, n=tail.count, gamma=gamma)
        return given.start(tail.probability).at_most(instance.last, instance)
    name = "chernoff-multiplicative-" + ("lower" if is_lower else "upper")
    mean = neat(-tail.mean) if is_lower else tail.mean
    return _by(tail, given, name, X=member, p=mean, gamma=gamma)


def relative_entropy(tail: Tail) -> Fact | None:
    """For coins, where it is what the Chernoff method gives."""
    return tail.by_sides(_by_entropy) if isinstance(tail.law, t.BernoulliLaw) else None


def _by_entropy(tail: Tail) -> Fact | None:
    if (found := _unsigned(tail)) is None or not tail.is_alike() or not is_numeric(tail.threshold):
        return None
    member, is_lower = found
    p, q = (neat(-each) if is_lower else each for each in (tail.mean, tail.threshold))
    inside = (p < 1, q > 0) if is_lower else (p > 0, q < 1)
    name = "chernoff-kl-lower" if is_lower else "chernoff-kl-upper"
    most = t.Exp(-(tail.total(t.ONE) * entropy(q, p)))
    return _by(
        tail, provided(tail.beyond, *inside), name, most, X=member, p=p, epsilon=tail.deviation
    )


def entropy(q: Term, p: Term) -> Term:
    """Of a coin with bias q, relative to one with bias p."""
    return q * t.Log(neat(q / p)) + neat(1 - q) * t.Log(neat((1 - q) / (1 - p)))
