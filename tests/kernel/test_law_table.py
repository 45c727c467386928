"""The table of laws, against sums and quadrature over masses and densities written out here."""

from fractions import Fraction
from itertools import product

import mpmath
import pytest

from derive.kernel.axioms import laws, trusted
from derive.kernel.evaluate import truth, value
from derive.prover.rules import instance
from derive.terms import (
    OMEGA,
    BernoulliLaw,
    BinomialLaw,
    DiscreteUniformLaw,
    Exp,
    ExponentialLaw,
    GeometricLaw,
    Implies,
    NormalLaw,
    Num,
    PoissonLaw,
    RademacherLaw,
    Sym,
    UniformLaw,
    conjuncts,
    lam,
    replace,
)

X = Sym("X", "outcome>real")(OMEGA)
CHANCES = (0, Fraction(1, 3), 1)
PARAMETERS = {
    "BERNOULLI": [{"c": c} for c in CHANCES],
    "RADEMACHER": [{}],
    "BINOMIAL": [{"n": n, "c": c} for n in (0, 1, 5) for c in CHANCES],
    "GEOMETRIC": [{"c": c} for c in (Fraction(2, 3), 1)],
    "POISSON": [{"c": c} for c in (Fraction(1, 2), 3)],
    "DISCRETE_UNIFORM": [{"a": -2, "b": b} for b in (-2, 3)],
    "UNIFORM": [{"a": -1, "b": 3}],
    "EXPONENTIAL": [{"c": Fraction(3, 2)}],
    "NORMAL": [{"a": -1, "b": Fraction(9, 4)}],
}
ORDERS, POINTS = (0, 1, 2, 3), (Fraction(-1), Fraction(0), Fraction(1, 2), Fraction(3, 2))


def number(term):
    found = value(term)
    return float(found.mid()) if hasattr(found, "mid") else int(found.p) / int(found.q)


def masses(law):
    parameters = list(map(number, law.args))
    match law, *parameters:
        case BernoulliLaw(), p:
            return {0: 1 - p, 1: p}
        case (RademacherLaw(),):
            return {-1: 0.5, 1: 0.5}
        case BinomialLaw(), n, p:
            return convolved(*[{0: 1 - p, 1: p}] * int(n))
        case GeometricLaw(), p:
            return {k + 1: p * (1 - p) ** k for k in range(80)}
        case PoissonLaw(), rate:
            return {k: mpmath.exp(-rate) * rate**k / mpmath.factorial(k) for k in range(60)}
        case DiscreteUniformLaw(), low, high:
            points = range(int(low), int(high) + 1)
            return dict.fromkeys(points, 1 / len(points))
    return None


def convolved(*laws_):
    total = {0: 1.0}
    for law in laws_:
        pairs, total = product(total.items(), law.items()), {}
        for (j, p), (k, q) in pairs:
            total[j + k] = total.get(j + k, 0) + p * q
    return total


def density(law):
    match law, *map(number, law.args):
        case UniformLaw(), low, high:
            return (lambda x: 1 / (high - low) if low < x < high else 0), [low, high]
        case ExponentialLaw(), rate:
            return (lambda x: rate * mpmath.exp(-rate * x) if x > 0 else 0), [0, 5, 60]
        case NormalLaw(), mean, variance:
            return (lambda x: mpmath.npdf(x, mean, mpmath.sqrt(variance))), [-30, -4, 0, 4, 30]
    raise AssertionError(law)


def mean(law, body):
    def at(point):
        return number(replace(body, {X: Num(Fraction(float(point)))}))

    if weights := masses(law):
        return sum(at(k) * weight for k, weight in weights.items() if weight)
    function, points = density(law)
    return mpmath.quad(lambda x: at(x) * function(x), points, method="gauss-legendre", maxdegree=4)


def guards_and_claim(theorem):
    guards, claim = [], theorem.conclusion
    while isinstance(claim, Implies):
        guards, claim = [*guards, claim.left], claim.right
    return guards, claim


def instances(name):
    rule = getattr(laws, name)
    law = next(each for each in sorted(PARAMETERS, key=len)[::-1] if name.startswith(each))
    free = {symbol.name for symbol in rule.conclusion.symbols}
    others = [{"m": m} for m in ORDERS] if "m" in free else [{}]
    others = [{"t": t} for t in POINTS] if "t" in free else others
    return [instance(rule, **own, **other) for own in PARAMETERS[law] for other in others]


MEANS = [name for name in vars(laws) if name.endswith(("_MOMENTS", "_GENERATING"))]


@pytest.mark.parametrize("name", MEANS)
def test_a_tabled_mean_is_the_sum_or_integral(name):
    checked = 0
    for theorem in instances(name):
        (has_law, *guards), claim = guards_and_claim(theorem)
        if all(truth(guard) for guard in guards):
            expectation, stated = claim.right.args
            found = mean(has_law.law, expectation.variable(OMEGA))
            assert found == pytest.approx(number(stated), rel=1e-6, abs=1e-7), theorem
            checked += 1
    assert checked


@pytest.mark.parametrize("name", ["BINOMIAL", "GEOMETRIC", "POISSON", "DISCRETE_UNIFORM"])
def test_a_law_on_the_integers_has_the_usual_masses(name):
    for theorem in instances(f"{name}_LAW"):
        has_law, meaning = theorem.conclusion.args
        *valid, support, each = conjuncts(meaning)
        assert all(map(truth, valid))
        weights = masses(has_law.law)
        for k in range(-3, 9):
            inside, mass = each.predicate(k).args
            assert (
                truth(inside) == (k in weights) == truth(replace(support.event(OMEGA), {X: Num(k)}))
            )
            if k in weights:
                assert number(mass.right) == pytest.approx(weights[k])


@pytest.mark.parametrize("name", ["BERNOULLI", "RADEMACHER"])
def test_a_law_with_two_values_has_the_usual_masses(name):
    for theorem in instances(f"{name}_LAW"):
        has_law, meaning = theorem.conclusion.args
        *valid, support, mass = conjuncts(meaning)
        weights = masses(has_law.law)
        assert all(map(truth, valid))
        assert {number(case.right) for case in support.event.body.args} == set(weights)
        assert number(mass.right) == pytest.approx(weights[1])


@pytest.mark.parametrize("name", ["UNIFORM", "EXPONENTIAL", "NORMAL"])
def test_a_continuous_law_has_the_usual_density(name):
    for theorem in instances(f"{name}_LAW"):
        has_law, meaning = theorem.conclusion.args
        stated, (usual, _) = conjuncts(meaning)[-1].law.density, density(has_law.law)
        for point in (Fraction(-3), *POINTS, Fraction(4)):
            assert number(stated(point)) == pytest.approx(usual(float(point)))


def test_the_normal_distribution_function_integrates_the_density():
    for point in POINTS:
        values = {"a": -1, "b": Fraction(9, 4), "c": Fraction(3, 2), "t": point}
        (has_law, *guards), claim = guards_and_claim(instance(laws.NORMAL_DISTRIBUTION, **values))
        assert all(map(truth, guards))
        found = mpmath.quad(density(has_law.law)[0], [-30, -4, float(point)])
        assert number(claim.right) == pytest.approx(found)


def test_the_laws_of_discrete_sums_are_convolutions():
    def resulting(rule, **values):
        return masses(guards_and_claim(instance(rule, **values))[1].law)

    i, third = Sym("i"), Fraction(1, 3)
    one, two, three = (masses(PoissonLaw(Num(rate))) for rate in (1, 2, 3))
    for stated, found in (
        (resulting(laws.POISSON_ADD, c=1, t=2), convolved(one, two)),
        (resulting(laws.POISSON_SUM, n=3, f=lam(i, i)), convolved(one, two, three)),
        (
            resulting(laws.BERNOULLI_SUM, n=4, c=third),
            convolved(*[masses(BernoulliLaw(Num(third)))] * 4),
        ),
    ):
        assert [stated[k] for k in range(5)] == pytest.approx([found[k] for k in range(5)])


def test_the_laws_of_normal_sums_have_the_right_generating_function():
    def generating(law, rate=Fraction(1, 2)):
        return mean(law, Exp(rate * X))

    def resulting(rule, **values):
        return generating(guards_and_claim(instance(rule, **values))[1].law)

    i, first, second = Sym("i"), NormalLaw(Num(1), Num(2)), NormalLaw(Num(2), Num(3))
    both = generating(first) * generating(second)
    assert resulting(laws.NORMAL_ADD, a=1, b=2, x=2, y=3) == pytest.approx(both, rel=1e-6)
    assert resulting(laws.NORMAL_SUM, n=2, f=lam(i, i), g=lam(i, i + 1)) == pytest.approx(
        both, rel=1e-6
    )
    moved = mean(first, Exp((-2 * X + 3) / 2))
    assert resulting(laws.NORMAL_AFFINE, a=1, b=2, c=-2, t=3) == pytest.approx(moved, rel=1e-6)


def test_the_table_is_listed_as_trusted():
    assert trusted()["normal-generating"] is laws.NORMAL_GENERATING
