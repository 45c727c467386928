"""Grounding the nodes of probability."""

from collections.abc import Callable
from itertools import combinations
from typing import TYPE_CHECKING, Any

from derive import terms
from derive.kernel.definedness import obligations
from derive.refuter import laws, nodes
from derive.refuter.nodes import UNDECIDED, Unsupported
from derive.terms import OMEGA, TRUE, Num, Term, eq, rational, substitute

if TYPE_CHECKING:
    from derive.refuter.grounding import Grounding


def _mean(ground: "Grounding", x: Term) -> Term:
    known = ground.members.moments.get(x)
    return known[0] if known else ground.space.expect(x)


def _covariance(ground: "Grounding", x: Term, y: Term) -> Term:
    if x == y and (known := ground.members.moments.get(x)):
        return known[1]
    space = ground.space
    finite = all(source.law is None for source in space.touched(x, y))
    if finite and space.disjoint([x], [y]) and not obligations(x * y):
        return terms.ZERO
    return space.expect(x * y) - _mean(ground, x) * _mean(ground, y)


def _variance(ground: "Grounding", x: Term) -> Term:
    return _covariance(ground, x, x)


def _components(variable: Term) -> list[Term]:
    if isinstance(variable, terms.Pair):
        return _components(variable.left) + _components(variable.right)
    return [variable]


def _conditional_probability(ground: "Grounding", term: terms.CondProb) -> Term:
    event, given = ground.sample(term.event), ground.sample(term.given)
    return ground.space.probability(nodes.Both(given, event)) / ground.space.probability(given)


def _conditional_expectation(ground: "Grounding", term: terms.CondExpect) -> Term:
    space, x, given = (
        ground.space,
        ground.sample(term.variable),
        _components(ground.sample(term.given)),
    )
    if term.outcome != OMEGA or any(source.law is not None for source in space.touched(*given)):
        raise Unsupported
    seen = [ground.open("y") for _ in given]
    same = terms.Indicator(terms.conjunction(map(eq, given, seen)))
    return substitute(
        space.expect(same * x) / space.expect(same), dict(zip(seen, given, strict=True))
    )


def _integrable(ground: "Grounding", formula: terms.Integrable) -> Term:
    x = ground.sample(formula.variable)
    if all(source.law is None for source in ground.space.touched(x)) and not obligations(x):
        return TRUE
    return nodes.Finite(ground.space.expect(x))


def _apart(ground: "Grounding", first: list[Term], second: list[Term]) -> Term:
    space = ground.space
    if space.disjoint(first, second):
        return nodes.each(space.surely(eq(x, x)) for x in (*first, *second) if obligations(x))
    if any(source.law is not None for source in space.touched(*first, *second)):
        # Independent variables stay so under bounded functions.
        events = [nodes.each(x <= 1 for x in side) for side in (first, second)]
        together = space.probability(nodes.Both(*events))
        return eq(together, space.probability(events[0]) * space.probability(events[1])) & UNDECIDED
    return space.independent(first, second)


def _independent(ground: "Grounding", formula: terms.Independent) -> Term:
    return _apart(ground, *[_components(ground.sample(x)) for x in formula.args])


def _independent_family(ground: "Grounding", formula: terms.IndependentFamily) -> Term:
    low, high = rational(ground(formula.low)), rational(ground(formula.high))
    if low is not None and high is not None and low.denominator == 1 and high - low < 12:
        members = [ground.sample(formula.family(Num(low + k))) for k in range(int(high - low + 1))]
        parts = [_components(member) for member in members]
        return nodes.each(
            _apart(ground, parts[k], [x for earlier in parts[:k] for x in earlier])
            for k in range(len(parts))
        )
    i = ground.open("i", ground.least(ground(formula.low)))
    member = ground.sample(formula.family(i))
    sources = ground.space.sources(member)
    if obligations(member) or not all(s.independent and i in s.index for s in sources):
        raise Unsupported
    if len({(source.tag, source.index.index(i)) for source in sources}) > len(
        {s.tag for s in sources}
    ):
        raise Unsupported
    return TRUE


def _same_moments(ground: "Grounding", x: Term, y: Term) -> Term:
    """Necessary for equal laws."""
    means = [nodes.Attempt(_mean(ground, z)) for z in (x, y)]
    variances = [nodes.Attempt(_variance(ground, z)) for z in (x, y)]
    return eq(*means) & eq(*variances) & UNDECIDED


def same_law(ground: "Grounding", first: list[Term], second: list[Term]) -> Term:
    space = ground.space

    def description(variable: list[Term]) -> object:
        return [(weight, values) for weight, values in space.outcomes_of(*variable)]

    if len(first) != len(second):
        raise Unsupported
    if any(source.law is not None for source in space.touched(*first, *second)):
        x, y = first[0], second[0]
        if len(first) == 1 and x in ground.laws and ground.laws[x] == ground.laws.get(y):
            return TRUE
        return _same_moments(ground, x, y)
    if description(first) == description(second) and not any(map(obligations, first)):
        return TRUE
    return space.same_law(first, second)


def _has_law(ground: "Grounding", formula: terms.HasLaw) -> Term:
    x, law = ground.sample(formula.variable), ground(formula.law)
    if x in ground.laws and ground.laws[x] == law:
        return TRUE  # the parameters are among the constraints
    twin = next(iter(ground.members.source_with(law, object(), ()).values))
    return laws.is_a_law(law) & same_law(ground, [x], [twin])


def _sub_gaussian(ground: "Grounding", formula: terms.SubGaussian) -> Term:
    """The variance is a lower bound on the proxy, and Hoeffding's lemma gives an upper one."""
    x, proxy = ground.sample(formula.variable), ground(formula.proxy)
    necessary = _variance(ground, x) <= proxy
    if isinstance(ground.laws.get(x), terms.NormalLaw):
        return necessary
    if any(source.law is not None for source in ground.space.touched(x)):
        return necessary & UNDECIDED
    values = [value for (value,) in ground.space.atoms([x])]
    if len(values) > 9:
        return necessary & UNDECIDED
    narrow = nodes.each((a - b) ** 2 <= 4 * proxy for a, b in combinations(values, 2))
    return necessary & (narrow | UNDECIDED)


RULES: dict[type[Term], Callable[["Grounding", Any], Term]] = {
    terms.Expect: lambda ground, x: _mean(ground, ground.sample(x.variable)),
    terms.Prob: lambda ground, x: ground.space.probability(ground.sample(x.event)),
    terms.Variance: lambda ground, x: _variance(ground, ground.sample(x.variable)),
    terms.Covariance: lambda ground, x: _covariance(ground, *map(ground.sample, x.args)),
    terms.CondProb: _conditional_probability,
    terms.CondExpect: _conditional_expectation,
    terms.AlmostSurely: lambda ground, x: ground.space.surely(ground.sample(x.event)),
    terms.Integrable: _integrable,
    terms.Independent: _independent,
    terms.IndependentFamily: _independent_family,
    terms.SameLaw: lambda ground, x: same_law(
        ground, *[_components(ground.sample(y)) for y in x.args]
    ),
    terms.HasLaw: _has_law,
    terms.SubGaussian: _sub_gaussian,
}
