"""The Chernoff method, from a law or from a bound on a moment generating function."""

from collections.abc import Iterator
from dataclasses import replace

from derive import terms as t
from derive.checker.support import core
from derive.errors import InputError
from derive.kernel.derivative import derivative
from derive.prover.context import attempt
from derive.prover.guessing import stationary
from derive.sizing.algebra import factors, product, tidy
from derive.terms import Sym, Term
from derive.workbench.exponential_bounds import entropy
from derive.workbench.forward import Fact, Given
from derive.workbench.neatness import neat
from derive.workbench.tails import INDEX, Tail, ceiling_of, is_numeric, provided

_TILTS = (r"\lambda", "s", r"\theta", "u", r"\eta", r"\tau")


def has_transform(tail: Tail) -> bool:
    """Whether there is a law, or a hypothesis about some E e^(…)."""
    parts = (part for each in tail.given.hypotheses for part in each.walk())
    return any(isinstance(part, t.HasLaw) or _is_transform(part) for part in parts)


def _is_transform(term: Term) -> bool:
    return isinstance(term, t.Expect) and isinstance(term.variable.body, t.Exp)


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
    signed = -tilt if isinstance(tail.member, t.Neg) else tilt
    stated = list(_stated_at(tail.given, signed))
    domain = [tilt > 0, *(condition for conditions, _ in stated for condition in conditions)]
    domain += _finite_if(tail.law, tilt) if signed == tilt else []
    most = ceiling_of(provided(tail.given, *domain), t.expect(t.Exp(tilt * variable)))
    if most is None:
        most = _from_logarithm(tail, [claim for _, claim in stated])
    if tail.assumed_mean is not None:
        slope = _slope(_multiplied_out(tail, most), tilt)
        tail = replace(tail, assumed_mean=neat(slope / tail.total(t.ONE)))
    level, given = tail.total(tail.threshold), provided(_within_the_law(tail), *domain)
    instance = given.apply("chernoff", X=variable, t=level, lambda_=tilt)
    chain = given.start(tail.probability).at_most(instance.last, instance)
    is_plain = isinstance(neat(variable), t.App) or isinstance(neat(-variable), t.App)
    if isinstance(tail.law, t.BinomialLaw) and is_plain:
        return _for_coins(tail, tail.law, chain, tilt)
    if isinstance(most, t.Product):
        chain = chain.at_most(t.Exp(-(tilt * level)) * most)
    last = _one_exponential(t.Exp(-(tilt * level)) * _multiplied_out(tail, most))
    chain = chain.equals(last) if isinstance(most, t.Product) else chain.at_most(last)
    if (best := stationary(chain.last, tilt)) is None:
        raise InputError("no best parameter was found")
    best = neat(best)
    if not given.follows(best > 0):
        given = provided(given, *(base > 0 for base in factors(best)[1] if isinstance(base, Sym)))
    needs = (t.substitute(each, {tilt: best}) for each in domain if each in given.hypotheses)
    return replace(chain, given=provided(given, *needs)).optimise(tilt)


def _from_logarithm(tail: Tail, claims: list[Term]) -> Term:
    """A bound on the moment generating function, from one on the cumulant generating function."""
    for claim in claims:
        match core(claim):
            case t.Le(t.Log(mean), most) | t.Eq(t.Log(mean), most) if _is_transform(mean):
                if not most.loose:
                    return t.Exp(tail.total(most))
    raise InputError("the moment generating function is not known")


def _multiplied_out(tail: Tail, transform: Term) -> Term:
    if not isinstance(transform, t.Product):
        return transform
    factor = transform.function(INDEX)
    if isinstance(factor, t.Exp):
        return t.Exp(tail.total(factor.operand))
    return transform if INDEX in factor.symbols else factor**transform.high


def _slope(transform: Term, tilt: Sym) -> Term:
    """At 0. Where the transform is exact, this is the mean."""
    found = attempt(derivative, transform, tilt)
    return t.ZERO if found is None else t.substitute(found[0], {tilt: t.ZERO})


def _stated_at(given: Given, parameter: Term) -> Iterator[tuple[list[Term], Term]]:
    """What the hypotheses say of a transform at this parameter, and under which conditions."""
    for each in given.hypotheses:
        if isinstance(each, t.Forall) and any(map(_is_transform, each.walk())):
            conditions: list[Term] = []
            claim = each.predicate(parameter)
            while isinstance(claim, t.Implies) and not isinstance(claim.args[0], t.InRange):
                conditions += t.conjuncts(claim.args[0])
                claim = claim.args[1]
            yield conditions, claim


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
