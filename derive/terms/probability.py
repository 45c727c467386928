"""Nodes of probability. Each operator binds the sample point ω; every function is measurable."""

from typing import Annotated

from derive.terms.core import Binary, Formula, Real, Term, Unary
from derive.terms.sorts import BOOL, LAW, OUTCOME, REAL, arrow
from derive.terms.variables import Function, Lam

Variable = Annotated[Lam, arrow(OUTCOME, REAL)]
Event = Annotated[Lam, arrow(OUTCOME, BOOL)]
Family = Annotated[Lam, arrow(REAL, OUTCOME, REAL)]


class Expect(Term):
    variable: Variable


class Prob(Term):
    event: Event


class CondProb(Term):
    event: Event
    given: Event


class Variance(Term):
    variable: Variable


class Covariance(Term):
    first: Variable
    second: Variable


class CondExpect(Term):
    """E[variable | given] at `outcome`. A σ-algebra is a variable that generates it."""

    variable: Variable
    given: Variable
    outcome: Annotated[Term, OUTCOME]


class Pair(Binary):
    """A fixed measurable bijection ℝ² → ℝ, which lets one variable stand for several."""


class First(Unary): ...


class Second(Unary): ...


class AlmostSurely(Formula):
    """A hypothesis or claim about random variables, an inclusion of events too, is one of these."""

    event: Event


class Integrable(Formula):
    variable: Variable


class Independent(Formula):
    """Of two variables. Events are independent through their indicators.

    X, Y, Z are independent when each is independent of the `Pair` of the others.
    """

    first: Variable
    second: Variable


class IndependentFamily(Formula):
    """Mutual independence over the integers from `low` to `high`. A sequence is so for all n."""

    low: Real
    high: Real
    family: Family


class SameLaw(Formula):
    first: Variable
    second: Variable


class SubGaussian(Formula):
    """E exp(λ(X − EX)) ≤ exp(λ²·proxy/2) for all real λ, each expectation finite."""

    variable: Variable
    proxy: Real


class Law(Term):
    sort = LAW


class BernoulliLaw(Law):
    success: Real


class RademacherLaw(Law): ...


class BinomialLaw(Law):
    trials: Real
    success: Real


class GeometricLaw(Law):
    """The number of trials up to and including the first success: 1, 2, …"""

    success: Real


class PoissonLaw(Law):
    rate: Real


class DiscreteUniformLaw(Law):
    """On the integers from `low` to `high`."""

    low: Real
    high: Real


class UniformLaw(Law):
    low: Real
    high: Real


class ExponentialLaw(Law):
    rate: Real


class NormalLaw(Law):
    mean: Real
    variance: Real


class DensityLaw(Law):
    """The law with this density on the whole line."""

    density: Function


class HasLaw(Formula):
    """False where the parameters give no law. A normal variance and each rate are positive."""

    variable: Variable
    law: Annotated[Term, LAW]


class ConvergesAlmostSurely(Formula):
    sequence: Family
    target: Variable


class ConvergesInProbability(Formula):
    sequence: Family
    target: Variable


class ConvergesInMean(Formula):
    """E|Xₙ − X|^order is eventually finite, and tends to 0."""

    sequence: Family
    target: Variable
    order: Real


class ConvergesInDistribution(Formula):
    """P(Xₙ ≤ x) → cdf(x) wherever cdf is continuous. For a variable X, cdf is x ↦ P(X ≤ x)."""

    sequence: Family
    cdf: Function
