"""Reading the kernel's table of laws."""

from derive import terms
from derive.kernel import logic
from derive.kernel.axioms import laws
from derive.kernel.schematic import t
from derive.kernel.theorem import Theorem
from derive.prover.context import Context
from derive.prover.rules import instance, mp, parts
from derive.terms import AlmostSurely, DensityLaw, Eq, Forall, HasLaw, Operand, Term

# Each law's definition, and the letters that the table uses for its parameters.
_DEFINITIONS: dict[type, tuple[Theorem, str]] = {
    terms.BernoulliLaw: (laws.BERNOULLI_LAW, "c"),
    terms.RademacherLaw: (laws.RADEMACHER_LAW, ""),
    terms.BinomialLaw: (laws.BINOMIAL_LAW, "nc"),
    terms.GeometricLaw: (laws.GEOMETRIC_LAW, "c"),
    terms.PoissonLaw: (laws.POISSON_LAW, "c"),
    terms.DiscreteUniformLaw: (laws.DISCRETE_UNIFORM_LAW, "ab"),
    terms.UniformLaw: (laws.UNIFORM_LAW, "ab"),
    terms.ExponentialLaw: (laws.EXPONENTIAL_LAW, "c"),
    terms.NormalLaw: (laws.NORMAL_LAW, "ab"),
}


def law_in(fact: Theorem) -> Term:
    return fact.conclusion.args[1]


def _at(rule: Theorem, statement: Term, **values: Operand) -> Theorem:
    variable, law = statement.args
    letters = "g" if isinstance(law, DensityLaw) else _DEFINITIONS[type(law)][1]
    return instance(rule, X=variable, **dict(zip(letters, law.args, strict=True)), **values)


def entry(rule: Theorem, fact: Theorem, **values: Operand) -> Theorem:
    """An entry whose first guard is that X has a law, for the variable of this fact."""
    return mp(_at(rule, fact.conclusion, **values), fact)


def definition(statement: Term) -> Theorem | None:
    """What it means that a variable has a named law."""
    found = _DEFINITIONS.get(type(statement.args[1]))
    return _at(found[0], statement) if found else None


def _spelled_out(fact: Theorem) -> list[Theorem]:
    meaning = definition(fact.conclusion)
    return parts(mp(meaning, fact) if meaning else fact)


def _part(fact: Theorem, kind: type | tuple[type, ...]) -> Theorem | None:
    return next((each for each in _spelled_out(fact) if isinstance(each.conclusion, kind)), None)


def support(fact: Theorem) -> Theorem | None:
    """Where the variable almost surely lies, if the law says."""
    return _part(fact, AlmostSurely)


def masses(fact: Theorem) -> Theorem | None:
    """P(X = k) for each k in the support, or P(X = 1) for a law with two values."""
    return _part(fact, (Forall, Eq))


def density(fact: Theorem) -> Theorem | None:
    """The same law, given by its density."""
    return _part(fact, HasLaw)


def plain_consequences(context: Context, fact: Theorem) -> list[Theorem]:
    """The ranges of the parameters and of the variable, or the sign of a density."""
    if isinstance(law_in(fact), DensityLaw):
        point = context.fresh(t.name)
        return [logic.generalise(point, logic.conjunct(entry(laws.DENSITY, fact, t=point), 0))]
    return [t for t in _spelled_out(fact) if not isinstance(t.conclusion, Forall | Eq | HasLaw)]
