"""The Chernoff method, from a law or from a bound on a moment generating function."""

from dataclasses import replace

from derive import terms as t
from derive.errors import InputError
from derive.prover.guessing import stationary
from derive.sizing.algebra import factors, product, tidy
from derive.terms import Sym, Term
from derive.workbench.exponential_bounds import entropy
from derive.workbench.forward import Fact, Given
from derive.workbench.neatness import neat
from derive.workbench.tails import Tail, ceiling_of, is_numeric, provided

_TILTS = (r"\lambda", "s", r"\theta", "u", r"\eta", r"\tau")


def has_transform(tail: Tail) -> bool:
    """Whether there is a law, or a hypothesis about some E e^(…)."""
    parts = [part for each in tail.given.hypotheses for part in each.walk()]
    means = [part.variable.body for part in parts if isinstance(part, t.Expect)]
    return any(isinstance(part, t.HasLaw) for part in parts) or t.Exp in map(type, means)


def chernoff(tail: Tail) -> Fact | None:
    is_coin_sum = isinstance(tail.law, t.BernoulliLaw) and tail.count is not None
    if not has_transform(tail) or is_coin_sum:  # the library has that case, by relative entropy
        return None
    taken = {s.name for each in (*tail.given.hypotheses, tail.probability) for s in each.symbols}
    tilts = (Sym(name) for name in _TILTS if name not in taken)
    if not is_numeric(tail.deviation):  # a bound on the transform says where its centre is
        tail = replace(tail, assumed_mean=t.ZERO if tail.centre is None else tail.centre)
    return tail.by_sides(lambda side: _one_side(side, next(tilts)))


def _one_side(tail: Tail, tilt: Sym) -> Fact:
    """P(R ≥ t) ≤ e^(−λt)·E e^(λR), at the best λ."""
    variable = tail.variable if tail.count is None else tail.variable.args[1]
    level, given = tail.total(tail.threshold), _within_the_law(tail).assuming(tilt > 0)
    if not isinstance(tail.member, t.Neg):
        given = given.assuming(*_finite_if(tail.law, tilt))
    if (most := ceiling_of(given, t.expect(t.Exp(tilt * variable)))) is None:
        raise InputError("the moment generating function is not known")
    instance = given.apply("chernoff", X=variable, t=level, lambda_=tilt)
    chain = given.start(tail.probability).at_most(instance.last, instance)
    is_plain = isinstance(neat(variable), t.App) or isinstance(neat(-variable), t.App)
    if isinstance(tail.law, t.BinomialLaw) and is_plain:
        return _for_coins(tail, tail.law, chain, tilt)
    chain = chain.at_most(_one_exponential(t.Exp(-(tilt * level)) * most))
    best = stationary(chain.last, tilt)
    if best is not None and not given.follows(best > 0):
        positive = (factor > 0 for factor in factors(neat(best))[1] if isinstance(factor, Sym))
        chain = replace(chain, given=provided(given, *positive))
    return chain.optimise(tilt)


def _finite_if(law: Term | None, tilt: Sym) -> list[Term]:
    """Where the law's transform is finite."""
    match law:
        case t.ExponentialLaw(rate):
            return [tilt < rate]
        case t.GeometricLaw(success):
            return [(1 - success) * t.Exp(tilt) < 1]
    return []


def _for_coins(tail: Tail, law: t.BinomialLaw, chain: Fact, tilt: Sym) -> Fact:
    """The same steps for a binomial variable, written as is usual: with a relative entropy."""
    side = -1 if isinstance(tail.member, t.Neg) else 1
    p, q = law.success, neat(side * tail.threshold / law.trials)
    transform = (neat(1 - p) + p * t.Exp(neat(side * tilt))) ** law.trials
    chain = chain.equals(neat(t.Exp(-(tilt * tail.threshold))) * transform)
    odds = tidy((q * neat(1 - p) / (p * neat(1 - q))) ** side)
    chain = chain.choose(tilt, t.Log(odds))
    if not odds.symbols and not law.trials.symbols:
        growth = neat((1 - p) / (1 - q)) ** law.trials
        return chain.equals(growth * t.Exp(neat(-tail.threshold * t.Log(odds))))
    return chain.equals(t.Exp(-(law.trials * entropy(q, p))))


def _within_the_law(tail: Tail) -> Given:
    """There is a best λ only between the mean and the variable's greatest value."""
    high, conditions = tail.range[1], []
    if high is not None and tail.law is not None:
        is_lower = isinstance(tail.member, t.Neg)
        inside = neat(-tail.threshold) > neat(-high) if is_lower else tail.threshold < high
        conditions.append(inside)
    if isinstance(tail.law, t.BernoulliLaw | t.BinomialLaw | t.GeometricLaw):
        conditions += [tail.law.success > 0, tail.law.success < 1]
    return provided(tail.beyond, *conditions)


def _one_exponential(term: Term) -> Term:
    coefficient, powers = factors(term)
    exponents = [b.operand * powers.pop(b) for b in list(powers) if isinstance(b, t.Exp)]
    return neat(product(coefficient, powers) * t.Exp(sum(exponents, t.ZERO)))
