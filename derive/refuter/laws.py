"""Expectations under the named laws, as real terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from math import factorial
from operator import add, mul

from derive import terms
from derive.kernel.definedness import obligations
from derive.prover.isolate import degree
from derive.refuter.nodes import DIVERGES, UNDECIDED, Attempt, alternates, comparisons, subterms
from derive.terms import HALF, ONE, ZERO, Exp, IsInt, Ite, Num, Sym, Term, lam, substitute

Monomials = list[tuple[Term, int, Term]]  # (c, k, s) for c·xᵏ·eˢˣ
Spans = list[tuple[int, Term, Term]]  # ± the indicator of a range of quantiles
_DEGREE = 8


class _NoClosedForm(Exception): ...


def is_a_law(law: Term) -> Term:
    """The condition on the parameters."""
    match law:
        case terms.BernoulliLaw(p):
            return (p >= 0) & (p <= 1)
        case terms.BinomialLaw(n, p):
            return IsInt(n) & (n >= 0) & (p >= 0) & (p <= 1)
        case terms.GeometricLaw(p):
            return (p > 0) & (p <= 1)
        case terms.PoissonLaw(scale) | terms.ExponentialLaw(scale) | terms.NormalLaw(_, scale):
            return scale > 0
        case terms.DiscreteUniformLaw(low, high):
            return IsInt(low) & IsInt(high) & (low <= high)
        case terms.UniformLaw(low, high):
            return low < high
        case terms.DensityLaw(density):
            x, height = terms.unbind(density)
            mass = terms.Integral(terms.MINUS_INFINITY, terms.INFINITY, density)
            return terms.forall(x, height >= 0) & terms.eq(mass, 1)
    return terms.TRUE


def few_atoms(law: Term) -> list[tuple[Term, Term]] | None:
    """Values with their probabilities, which may be 0, for a law that has few."""
    match law:
        case terms.BernoulliLaw(p):
            return [(ZERO, 1 - p), (ONE, p)]
        case terms.RademacherLaw():
            return [(Num(-1), HALF), (ONE, HALF)]
        case terms.DiscreteUniformLaw(Num(low), Num(high)) if 0 <= high - low < 12:
            return [(Num(low + k), Num(1 / (high - low + 1))) for k in range(int(high - low) + 1)]
    return None


@dataclass(frozen=True)
class Distribution:
    """The variable `x`, with a valid `law`."""

    x: Sym
    law: Term

    def expect(self, body: Term) -> Term:
        try:
            if isinstance(body, terms.Indicator):
                spans = self._spans(body.condition)
                return reduce(add, [sign * terms.Max(b - a, ZERO) for sign, a, b in spans])
            parts = _expand(self.x, body)
            rates = {s for _, _, s in parts if s != ZERO}
            if len(rates) > 1 and isinstance(self.law, terms.ExponentialLaw | terms.GeometricLaw):
                raise _NoClosedForm  # divergent parts might cancel
            return reduce(add, [self._monomial(*part) for part in parts])
        except _NoClosedForm:
            return self._integral(body)

    def is_finite(self) -> bool:
        """Whether it has finitely many values."""
        return isinstance(self.law, terms.BinomialLaw | terms.DiscreteUniformLaw)

    def is_tame(self, body: Term) -> bool:
        """Whether the body is a polynomial in x, and x has every moment."""
        try:
            rates = {rate for _, _, rate in _expand(self.x, body)}
        except _NoClosedForm:
            return False
        return rates == {ZERO} and not isinstance(self.law, terms.DensityLaw)

    def surely(self, formula: Term) -> Term:
        match self.law:
            case terms.BinomialLaw() | terms.DiscreteUniformLaw():
                low, high, mass = self._density()
                return terms.for_each(self.x, low, high, (mass > 0) >> formula)
            case terms.DensityLaw():
                return UNDECIDED
        low, high, _ = self._density()
        inside = terms.InRange if self._is_discrete() else terms.Between
        everywhere = terms.forall(self.x, inside(self.x, low, high) >> formula)
        certain = Attempt(terms.Indicator(everywhere)) >= 1  # it may be undefined on a null set
        try:
            self._spans(formula)
        except _NoClosedForm:
            return certain | UNDECIDED
        return (self.expect(terms.Indicator(~formula)) <= 0) & (certain | UNDECIDED)

    def _is_discrete(self) -> bool:
        return isinstance(self.law, terms.PoissonLaw | terms.GeometricLaw)

    def _density(self) -> tuple[Term, Term, Term]:
        """The ends of the support, and the density or mass at x."""
        x, infinity = self.x, terms.INFINITY
        match self.law:
            case terms.BinomialLaw(n, p):
                return ZERO, n, terms.Binomial(n, x) * p**x * (1 - p) ** (n - x)
            case terms.DiscreteUniformLaw(low, high):
                return low, high, 1 / (high - low + 1)
            case terms.GeometricLaw(p):
                return ONE, infinity, p * (1 - p) ** (x - 1)
            case terms.PoissonLaw(rate):
                return ZERO, infinity, Exp(-rate) * rate**x / terms.Factorial(x)
            case terms.UniformLaw(low, high):
                return low, high, 1 / (high - low)
            case terms.ExponentialLaw(rate):
                return ZERO, infinity, rate * Exp(-rate * x)
            case terms.NormalLaw(mean, variance):
                height = Exp(-((x - mean) ** 2) / (2 * variance)) / terms.sqrt(
                    2 * terms.PI * variance
                )
                return terms.MINUS_INFINITY, infinity, height
        return terms.MINUS_INFINITY, infinity, terms.apply(self.law.args[0], [x])

    def _integral(self, body: Term) -> Term:
        low, high, density = self._density()
        if self.is_finite():
            return terms.Sum(low, high, lam(self.x, weighted(density, body)))
        if self._is_discrete():
            mean, size = (
                terms.Series(low, lam(self.x, weighted(density, y)))
                for y in (body, terms.Abs(body))
            )
            # A series that converges only conditionally is no expectation.
            return mean + 0 * size if alternates(self.x, body) else mean
        vanishes = isinstance(self.law, terms.DensityLaw)
        return terms.Integral(
            low, high, lam(self.x, weighted(density, body) if vanishes else density * body)
        )

    def _monomial(self, factor: Term, power: int, rate: Term) -> Term:
        """Tilting by eˢˣ gives a law of the same family, scaled by the generating function."""
        if rate == ZERO:
            return factor * _moment(self.law, power)
        growth = Exp(rate)
        match self.law:
            case terms.NormalLaw(mean, variance):
                scale: Term = Exp(mean * rate + variance * rate**2 / 2)
                return (
                    factor
                    * scale
                    * _moment(terms.NormalLaw(mean + variance * rate, variance), power)
                )
            case terms.PoissonLaw(mean):
                return (
                    factor
                    * Exp(mean * (growth - 1))
                    * _moment(terms.PoissonLaw(mean * growth), power)
                )
            case terms.BinomialLaw(n, p):
                scale = 1 - p + p * growth
                return factor * scale**n * _moment(terms.BinomialLaw(n, p * growth / scale), power)
            case terms.ExponentialLaw(decay):
                slack = decay - rate
                value = decay / slack * _moment(terms.ExponentialLaw(slack), power)
            case terms.GeometricLaw(p):
                slack = 1 - (1 - p) * growth
                value = p * growth / slack * _moment(terms.GeometricLaw(slack), power)
            case _:
                raise _NoClosedForm
        return Ite(terms.eq(factor, 0), ZERO, Ite(slack > 0, factor * value, DIVERGES))

    def _cdf(self, point: Term, strict: bool) -> Term:
        last = terms.Ceil(point) - 1 if strict else terms.Floor(point)
        match self.law:
            case terms.UniformLaw(low, high):
                return terms.Min(terms.Max((point - low) / (high - low), ZERO), ONE)
            case terms.ExponentialLaw(rate):
                return 1 - Exp(-rate * terms.Max(point, ZERO))
            case terms.NormalLaw(mean, variance):
                return terms.NormalCdf((point - mean) / terms.sqrt(variance))
            case terms.GeometricLaw(p):
                return 1 - (1 - p) ** terms.Max(last, ZERO)
            case terms.PoissonLaw():
                return terms.Sum(ZERO, last, lam(self.x, self._density()[2]))
        raise _NoClosedForm

    def _spans(self, event: Term) -> Spans:
        if self.x not in event.symbols:
            return [(1, ZERO, terms.Indicator(event))]
        match event:
            case terms.Not(operand):
                return [(1, ZERO, ONE), *[(-sign, a, b) for sign, a, b in self._spans(operand)]]
            case terms.And(left, right):
                pairs = [(s, t) for s in self._spans(left) for t in self._spans(right)]
                return [
                    (s[0] * t[0], terms.Max(s[1], t[1]), terms.Min(s[2], t[2])) for s, t in pairs
                ]
            case terms.Between():
                return self._spans(comparisons(event))
            case terms.Or(left, right):
                return self._spans(~(~left & ~right))
            case terms.Implies(left, right):
                return self._spans(~(left & ~right))
            case terms.Eq(left, right):
                return self._spans((left <= right) & (right <= left))
            case terms.Relation(terms.Abs(inner), right):
                return self._spans(event.rebuild([inner, right]) & event.rebuild([-inner, right]))
            case terms.Relation(left, terms.Abs(inner)):
                return self._spans(event.rebuild([left, inner]) | event.rebuild([left, -inner]))
            case terms.Relation(left, right) if degree(self.x, left - right) == 1:
                start, end = (substitute(left - right, {self.x: at}) for at in (ZERO, ONE))
                slope, strict = end - start, isinstance(event, terms.Lt)
                below, above = (self._cdf(-start / slope, side) for side in (strict, not strict))
                flat = terms.Indicator(event.rebuild([start, ZERO]))
                return [
                    (
                        1,
                        Ite(slope < 0, above, ZERO),
                        Ite(slope > 0, below, Ite(slope < 0, ONE, flat)),
                    )
                ]
        raise _NoClosedForm


def merge_normals(
    laws: Mapping[Sym, terms.NormalLaw], body: Term
) -> tuple[Distribution, Term] | None:
    """The body in terms of one variable, if it sees these independent ones through one affine sum.

    That variable is normal, provided that its variance is not 0.
    """
    z = terms.fresh("z", [body, *laws.values()])
    z = Sym(z.name, serial=-z.serial)
    for part in subterms([body]):
        total = part.left - part.right if isinstance(part, terms.Relation) else part
        if total.loose or total.sort != terms.REAL or any(degree(x, total) != 1 for x in laws):
            continue
        merged = terms.replace(body, {part: z if total is part else part.rebuild([z, ZERO])})
        slopes = {x: substitute(total, {x: ONE}) - substitute(total, {x: ZERO}) for x in laws}
        origin: dict[Sym, Term] = dict.fromkeys(laws, ZERO)
        if (
            merged.symbols.isdisjoint(laws)
            and degree(z, substitute(total, dict.fromkeys(laws, z))) == 1
        ):
            mean = substitute(total, {x: law.mean for x, law in laws.items()})
            variance = reduce(
                add, [substitute(slopes[x], origin) ** 2 * laws[x].variance for x in laws]
            )
            return Distribution(z, terms.NormalLaw(mean, variance)), merged
    return None


def weighted(weight: Term, value: Term) -> Term:
    """weight·value, where the value need not be defined if the weight is 0."""
    return Ite(weight > 0, weight * value, ZERO) if obligations(value) else weight * value


def _moment(law: Term, power: int) -> Term:
    if power == 0:
        return ONE
    match law:
        case terms.NormalLaw(mean, variance):
            previous = (power - 1) * variance * _moment(law, power - 2) if power > 1 else ZERO
            return mean * _moment(law, power - 1) + previous
        case terms.ExponentialLaw(rate):
            return factorial(power) / rate**power
        case terms.UniformLaw(low, high):
            return (high ** (power + 1) - low ** (power + 1)) / ((power + 1) * (high - low))
    return reduce(add, [_stirling(power, k) * _falling_moment(law, k) for k in range(1, power + 1)])


def _falling_moment(law: Term, k: int) -> Term:
    """E[X(X − 1)…(X − k + 1)]."""
    match law:
        case terms.PoissonLaw(rate):
            return rate**k
        case terms.BinomialLaw(n, p):
            return reduce(mul, [n - j for j in range(k)], p**k)
        case terms.GeometricLaw(p):
            return factorial(k) * (1 - p) ** (k - 1) / p**k
    raise _NoClosedForm


def _stirling(n: int, k: int) -> int:
    return 1 if k in (1, n) else k * _stirling(n - 1, k) + _stirling(n - 1, k - 1)


def _expand(x: Sym, term: Term) -> Monomials:
    if x not in term.symbols:
        return [(term, 0, ZERO)]
    match term:
        case Sym():
            return [(ONE, 1, ZERO)]
        case terms.Neg(operand):
            return [(-c, k, s) for c, k, s in _expand(x, operand)]
        case terms.Add(left, right):
            return _collect(_expand(x, left) + _expand(x, right))
        case terms.Sub(left, right):
            return _expand(x, left + -right)
        case terms.Mul(left, right):
            return _times(_expand(x, left), _expand(x, right))
        case terms.Div(left, right) if x not in right.symbols:
            return [(c / right, k, s) for c, k, s in _expand(x, left)]
        case terms.Pow(base, Num(power)) if power in range(1, _DEGREE + 1):
            even = isinstance(base, terms.Abs) and power % 2 == 0
            return reduce(_times, [_expand(x, base.args[0] if even else base)] * int(power))
        case terms.Pow(Num(base), exponent) if base > 0:
            return _expand(x, Exp(terms.Log(Num(base)) * exponent))
        case Exp(exponent) if degree(x, exponent) == 1:
            start, end = (substitute(exponent, {x: at}) for at in (ZERO, ONE))
            return [(Exp(start), 0, end - start)]
    raise _NoClosedForm


def _times(left: Monomials, right: Monomials) -> Monomials:
    def rate(s: Term, t: Term) -> Term:
        return t if s == ZERO else s if t == ZERO else s + t

    product = _collect([(c * d, j + k, rate(s, t)) for c, j, s in left for d, k, t in right])
    if len(product) > 2 * _DEGREE or any(power > _DEGREE for _, power, _ in product):
        raise _NoClosedForm
    return product


def _collect(parts: Monomials) -> Monomials:
    factors: dict[tuple[int, Term], Term] = {}
    for factor, power, rate in parts:
        known = factors.get((power, rate))
        factors[power, rate] = factor if known is None else known + factor
    return [(factor, power, rate) for (power, rate), factor in factors.items()]
