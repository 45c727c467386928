"""`derive.bound`: each tail bound that the hypotheses allow, derived forwards."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from derive import terms as t
from derive.checker.search import contradiction
from derive.checker.support import core
from derive.errors import InputError
from derive.kernel import logic
from derive.prover.guessing import stationary
from derive.prover.rules import mp
from derive.sizing.algebra import factors
from derive.sizing.algebra import product as multiplied
from derive.sizing.results import Size
from derive.sizing.typed import DELTA
from derive.sizing.values import COUNTS
from derive.terms import Sym, Term
from derive.terms.latex import to_latex
from derive.workbench.forward import Fact, Given, Link
from derive.workbench.neatness import neat
from derive.workbench.shelf import theorems
from derive.workbench.tails import INDEX, Tail, ceiling_of, is_numeric, read_tail, value_of

_TILTS = (r"\lambda", "s", r"\theta", "u", r"\eta", r"\tau")


@dataclass(frozen=True)
class Bound:
    """`conditions` are what it assumes of the parameters, beyond what was given."""

    title: str
    fact: Fact
    conditions: tuple[Term, ...]

    @property
    def latex(self) -> str:
        return to_latex(self.fact.statement)

    @cached_property
    def size(self) -> Size | None:
        """The sample size from which it is at most δ, where there is a formula for one."""
        bound = self.fact.last
        counts = [name for name in COUNTS if Sym(name) in bound.symbols]
        if not counts or DELTA in bound.symbols or not is_numeric(bound):
            return None
        try:
            found = self.fact.size(counts[0])
        except InputError:
            return None
        if found.boundary is None or not found.above:
            return None
        return replace(found, boundary=neat(found.boundary))


@dataclass(frozen=True, repr=False)
class Bounds:
    """`advice` says which further hypothesis would give another bound."""

    probability: Term
    bounds: tuple[Bound, ...]
    advice: tuple[str, ...]

    def __iter__(self) -> Iterator[Bound]:
        return iter(self.bounds)

    def __len__(self) -> int:
        return len(self.bounds)

    def __getitem__(self, index: int) -> Bound:
        return self.bounds[index]

    def as_json(self) -> dict[str, Any]:
        rows = [
            {
                "by": each.fact.by,
                "latex": each.latex,
                "title": each.title,
                "bound": to_latex(each.fact.last),
                "conditions": [to_latex(condition) for condition in each.conditions],
                "size": each.size and each.size.latex,
            }
            for each in self
        ]
        return {"bounds": rows, "advice": list(self.advice)}

    def __repr__(self) -> str:
        blocks = ["\n".join(_described(each)) for each in self]
        blocks = blocks or [f"No bound on {self.probability} was found."]
        return "\n\n".join([*blocks, "\n".join(self.advice)]).strip()

    def _repr_markdown_(self) -> str:
        blocks = []
        for each in self:
            needs = "".join(f", for ${to_latex(condition)}$" for condition in each.conditions)
            enough = f"At most $\\delta$ once ${each.size.latex}$." if each.size else ""
            blocks.append(f"**{each.title}**{needs}:\n{each.fact._repr_latex_()}\n{enough}")
        return "\n\n".join([*(blocks or ["No bound was found."]), *self.advice])


def _described(bound: Bound) -> Iterator[str]:
    yield bound.title
    yield f"   bound   {bound.fact.statement}"
    if bound.conditions:
        yield f"   if      {', '.join(map(str, bound.conditions))}"
    if bound.size and bound.size.boundary is not None:
        yield f"   size    at most δ once {bound.size.beyond(bound.size.boundary)}"
    yield from _steps(bound.fact)


def _steps(fact: Fact) -> Iterator[str]:
    for earlier in fact.support:
        yield from _steps(earlier)
    yield from (f"   note    {each}" for each in fact.noted)
    yield from (f"   choose  {symbol} = {value}" for symbol, value in fact.choices)
    for left, relation, right, reason in fact.rows():
        yield from [f"   proof   {left}"] * (left is not None)
        yield f"           {relation} {right}   ({reason})"


def bound(probability: object, given: str | Sequence[object] = ()) -> Bounds:
    """Every bound on a tail probability that the hypotheses allow, the crudest first."""
    setting = Given(diagnoses=False).let(*([given] if isinstance(given, str) else given))
    asked = setting.term(probability)
    tail = read_tail(setting, asked)
    found: list[Bound] = []
    for title, method in _METHODS.items():
        try:
            fact = method(tail)
        except InputError:  # a hypothesis of the method is not met
            continue
        if fact is not None:
            added = (each for each in fact.given.hypotheses if each not in setting.hypotheses)
            found.append(Bound(title, fact, tuple(added)))
    return Bounds(asked, tuple(found), tuple(_advice(tail)))


def _provided(given: Given, *conditions: Term) -> Given:
    """With those conditions on the parameters that do not follow already."""
    wider = given.assuming(*(each for each in conditions if not given.follows(each)))
    if wider != given and contradiction(tuple(filter(is_numeric, wider.hypotheses))):
        raise InputError("the conditions cannot be met")
    return wider


def _beyond_the_mean(tail: Tail) -> Given:
    if not is_numeric(tail.deviation):
        raise InputError("the mean is not known")
    if isinstance(tail.deviation, t.Div) and tail.deviation.right == tail.count:
        return _provided(tail.given, tail.deviation.left > 0)
    is_difference = tail.centre is None and tail.deviation.size > tail.threshold.size
    return _provided(
        tail.given, tail.threshold > tail.mean if is_difference else tail.deviation > 0
    )


def _by_instance(tail: Tail, given: Given, name: str, **values: Term) -> Fact:
    instance = given.apply(name, **values)
    return given.start(tail.probability).at_most(neat(instance.last), instance)


def _markov(tail: Tail) -> Fact | None:
    low = tail.range[0]
    if tail.centre is not None or low is None or not tail.given.follows(low >= 0):
        return None
    given = _provided(tail.given, tail.threshold > 0)
    mean = ceiling_of(given, t.expect(tail.variable))
    if mean is None:
        return None
    instance = given.apply("markov", X=tail.variable, a=tail.threshold)
    chain = given.start(tail.probability).at_most(instance.last, instance)
    return chain.at_most(neat(mean / tail.threshold))


def _by_variance(tail: Tail, name: str) -> Fact | None:
    """Chebyshev or Cantelli at the true variance, which is then worked out or bounded."""
    if (known := _spread(tail)) is None:
        return None
    given, spread = known.given, t.variance(tail.variable)
    instance = given.apply(
        name, X=tail.variable, mu=tail.mean, sigma=t.sqrt(spread), t=tail.deviation
    )
    chain = given.start(tail.probability).at_most(instance.last, instance)
    step = chain.equals if isinstance(known.statement, t.Eq) else chain.at_most
    return step(neat(t.replace(instance.last, {spread: known.last})), known)


def _spread(tail: Tail) -> Fact | None:
    """The variance of the tail's variable, or a bound on it, from that of each member."""
    if tail.count is not None and not _is_uncorrelated(tail):
        return None
    own, (low, high) = t.variance(tail.member), tail.range
    given = _beyond_the_mean(tail)
    if tail.variance is None and low is not None and high is not None:
        given = _provided(given, low < high)
    each = given.assuming(*tail.each.hypotheses)
    if tail.variance is not None:
        is_exact = value_of(each, own) is not None
        member = each.have(t.eq(own, tail.variance) if is_exact else own <= tail.variance)
    elif low is not None and high is not None:
        instance = each.apply("popoviciu", X=tail.member, a=low, b=high)
        member = each.start(own).at_most(neat(instance.last), instance)
    else:
        return None
    if tail.count is None:
        return member
    return _of_the_mean(tail.variable, tail.count, member)


def _of_the_mean(mean: Term, n: Term, member: Fact) -> Fact:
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
    return given.start(t.variance(mean)).then(summed).equals(neat(member.last / n))


def _chebyshev(tail: Tail) -> Fact | None:
    exact = value_of(tail.each, t.variance(tail.member))
    is_plain = tail.count is not None and _is_uncorrelated(tail)
    if is_plain and exact is not None and INDEX not in exact.symbols:
        given = _provided(_beyond_the_mean(tail), exact >= 0)
        return _for_a_mean(tail, "chebyshev-mean", given, sigma=t.sqrt(exact))
    return _by_variance(tail, "chebyshev")


def _cantelli(tail: Tail) -> Fact | None:
    return _by_variance(tail, "cantelli") if tail.centre is None and tail.count is None else None


def _for_a_mean(tail: Tail, name: str, given: Given, **values: Term) -> Fact | None:
    if tail.count is None:
        return None
    values |= {"X": tail.member, "n": tail.count, "mu": tail.mean, "epsilon": tail.deviation}
    is_one_sided = tail.centre is None and f"{name}-upper" in theorems
    return _by_instance(tail, given, name + "-upper" * is_one_sided, **values)


def _hoeffding(tail: Tail) -> Fact | None:
    low, high = tail.range
    if low is None or high is None or not _is_independent(tail):
        return None
    given = _provided(_beyond_the_mean(tail), low < high)
    return _for_a_mean(tail, "hoeffding-mean", given, a=low, b=high)


def _bernstein(tail: Tail) -> Fact | None:
    low, high = tail.range
    if high is None or tail.variance is None or not _is_independent(tail):
        return None
    reach = neat(high - tail.mean if low is None else high - low)
    if low is not None and neat(low + high - 2 * tail.mean) == t.ZERO:
        reach = neat(high - tail.mean)
    sigma, signed = t.sqrt(tail.variance), tail.variance
    if isinstance(tail.variance, t.Pow) and tail.variance.right == t.TWO:
        sigma = signed = tail.variance.left
    given = _provided(_beyond_the_mean(tail), reach > 0, signed >= 0)
    return _for_a_mean(tail, "bernstein-mean", given, sigma=sigma, b=reach)


def _sub_gaussian(tail: Tail) -> Fact | None:
    if tail.proxy is None:
        return None
    given = _provided(_beyond_the_mean(tail), tail.proxy > 0)
    if tail.count is not None:
        values = {"X": tail.member, "n": tail.count, "mu": tail.mean, "epsilon": tail.deviation}
        return _by_instance(tail, given, "sub-gaussian-mean", sigma=t.sqrt(tail.proxy), **values)
    one = neat(t.Exp(-(tail.deviation**2) / (2 * tail.proxy)))
    most = one if tail.centre is None else 2 * one
    return given.start(tail.probability).at_most(most, "sub-gaussian-tail")


def _chernoff(tail: Tail) -> Fact | None:
    """For a law, or a hypothesis about some E e^(…)."""
    parts = [part for each in tail.given.hypotheses for part in each.walk()]
    means = [part.variable.body for part in parts if isinstance(part, t.Expect)]
    if not any(isinstance(p, t.HasLaw) for p in parts) and t.Exp not in map(type, means):
        return None
    has_mean = is_numeric(tail.mean)
    given = _beyond_the_mean(tail) if has_mean else _provided(tail.given, tail.threshold > 0)
    taken = {part.name for part in (*parts, *tail.probability.walk()) if isinstance(part, Sym)}
    tilts = (Sym(name) for name in _TILTS if name not in taken)
    total = tail.variable if tail.count is None else tail.variable.args[1]
    scale = t.ONE if tail.count is None else tail.count
    if tail.centre is None:
        return _tilted(given, tail.probability, total, neat(scale * tail.threshold), next(tilts))
    halves = []
    for variable, centre in ((total, tail.centre), (-total, -tail.centre)):
        level = neat(scale * (centre + tail.threshold))
        halves.append(_tilted(given, t.prob(variable >= level), variable, level, next(tilts)))
    upper, lower = halves
    given = upper.given.assuming(*lower.given.hypotheses)
    chain = given.start(tail.probability).at_most(upper.first + lower.first, "union-bound")
    return chain.at_most(neat(upper.last + lower.last), halves)


def _tilted(given: Given, probability: Term, variable: Term, level: Term, tilt: Sym) -> Fact:
    """P(R ≥ t) ≤ e^(−λt)·E e^(λR), at the best λ."""
    given = given.assuming(tilt > 0)
    for law in (part for each in given.hypotheses for part in each.walk()):
        if isinstance(law, t.ExponentialLaw) and not law.loose:  # its transform is finite only here
            given = given.assuming(tilt < law.args[0])
    transform = t.expect(t.Exp(tilt * variable))
    if (most := ceiling_of(given, transform)) is None:
        raise InputError("the moment generating function is not known")
    instance = given.apply("chernoff", X=variable, t=level, lambda_=tilt)
    chain = given.start(probability).at_most(instance.last, instance)
    chain = chain.at_most(_one_exponential(t.Exp(-(tilt * level)) * most))
    best = stationary(chain.last, tilt)
    if best is not None and not given.follows(best > 0):
        positive = (factor > 0 for factor in factors(neat(best))[1] if isinstance(factor, Sym))
        chain = replace(chain, given=_provided(given, *positive))
    return chain.optimise(tilt)


def _one_exponential(product: Term) -> Term:
    coefficient, powers = factors(product)
    exponents = [b.operand * powers.pop(b) for b in list(powers) if isinstance(b, t.Exp)]
    return neat(multiplied(coefficient, powers) * t.Exp(sum(exponents, t.ZERO)))


_METHODS: dict[str, Callable[[Tail], Fact | None]] = {
    "Markov's inequality": _markov,
    "Chebyshev's inequality": _chebyshev,
    "Cantelli's inequality": _cantelli,
    "Hoeffding's inequality": _hoeffding,
    "Bernstein's inequality": _bernstein,
    "The sub-Gaussian tail": _sub_gaussian,
    "The Chernoff method": _chernoff,
}


def _is_independent(tail: Tail) -> bool:
    return any(isinstance(core(each), t.IndependentFamily) for each in tail.given.hypotheses)


def _is_uncorrelated(tail: Tail) -> bool:
    """Whether the hypotheses may say so. The kernel decides if they do."""
    kinds = (t.IndependentFamily, t.Independent, t.Covariance)
    return any(isinstance(part, kinds) for each in tail.given.hypotheses for part in each.walk())


def _advice(tail: Tail) -> Iterator[str]:
    has_law = any(isinstance(core(each), t.HasLaw) for each in tail.given.hypotheses)
    if not is_numeric(tail.mean):
        yield "Give the mean: the bounds measure the distance from it."
    if tail.count is not None and not _is_uncorrelated(tail):
        yield "Uncorrelated variables, with a variance or a range, would give Chebyshev's bound."
    if tail.count is not None and not _is_independent(tail):
        yield "Mutual independence, with a range, would give Hoeffding's exponential bound."
    elif tail.count is not None and None in tail.range and not has_law:
        yield "A range for the variables would give Hoeffding's exponential bound."
    elif tail.count is None and not has_law and tail.proxy is None:
        yield "A law or a moment generating function would give a bound by the Chernoff method."
    if tail.variance is None and None not in tail.range and tail.count is not None:
        yield "A variance would give Bernstein's bound, which is better where it is small."
    elif tail.variance is None:
        yield "A variance would give Chebyshev's bound."
    elif tail.count is not None and None not in tail.range and not has_law:
        yield "The law of the variables would give the best exponent, by the Chernoff method."
