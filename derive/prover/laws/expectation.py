"""Using a known law on an expectation: in the normal form, and as the sum or integral it is."""

from collections.abc import Iterator

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.calculus.values import PIECEWISE
from derive.prover.context import Context, attempt
from derive.prover.facts import atoms, binds, is_arithmetic
from derive.prover.laws import table
from derive.prover.laws.listed import by_formula, by_listed_values
from derive.prover.laws.moments import mean_of
from derive.prover.laws.recognise import law_of
from derive.prover.laws.spread import Spread
from derive.prover.normal import algebra
from derive.prover.normal.form import unfold
from derive.prover.normal.operators import Expectation
from derive.prover.rules import Stuck, back, chain, need, right_of
from derive.prover.shapes import affine, rescaled
from derive.prover.surely import at_outcomes
from derive.terms import (
    OUTCOME,
    REAL,
    App,
    Eq,
    Expect,
    HasLaw,
    Independent,
    IndependentFamily,
    Indicator,
    InRange,
    Integral,
    Lam,
    Num,
    Or,
    Series,
    Sum,
    Sym,
    Term,
    eq,
    lam,
    replace,
)

MOST_VALUES = 20  # of a variable that is taken value by value


def _sources(term: Term, outcome: Sym) -> list[Term]:
    """The random variables and random sums of which the term is a function."""
    if outcome not in term.symbols:
        return []
    if binds(term) or (isinstance(term, App) and OUTCOME in term.head.domain):
        return [term]
    return list(dict.fromkeys(each for arg in term.args for each in _sources(arg, outcome)))


def _is_curved(core: Term) -> bool:
    """Whether linearity and independence alone cannot take the core apart."""
    return any(isinstance(leaf, PIECEWISE) for leaf in algebra.leaves(core))


def _linear_parts(term: Term, sources: list[Term], outcome: Sym) -> Iterator[Term]:
    """The largest subterms that are affine in the sources."""
    if outcome not in term.symbols:
        return
    if term.sort == REAL and all(core in sources for _, core in affine(term, outcome)[0]):
        yield term
    elif term not in sources:
        for arg in term.args:
            yield from _linear_parts(arg, sources, outcome)


def _as_function(mean: Expectation, core: Term) -> tuple[Theorem, Lam, Theorem]:
    """The law of some T, a function f, and the theorem core = f(T)."""
    outcome, x = mean.variable, mean.context.fresh("x")
    sources = _sources(core, outcome)
    if any(source.sort != REAL for source in sources) or not sources:
        raise Stuck
    if len(sources) == 1:
        fact = law_of(mean.context, mean.close(sources[0]))
        return fact, lam(x, replace(core, {sources[0]: x})), logic.reflexivity(core)
    linear = list(_linear_parts(core, sources, outcome))
    pairs = affine(linear[0], outcome)[0] if linear else []
    if not pairs:
        raise Stuck
    whole, first = rescaled(pairs, pairs[0][0]), pairs[0][1]
    readings = {
        each: algebra.simplified(replace(each, {first: x - whole + first})) for each in linear
    }
    function = lam(x, replace(core, readings))
    if outcome in function.symbols:
        raise Stuck
    fact = law_of(mean.context, mean.close(whole))
    same = (algebra.identity(mean.inner, u, lam(x, v)(whole)) for u, v in readings.items())
    return fact, function, logic.rewrite(core, *same)


def by_law(mean: Expectation, core: Term) -> Theorem | None:
    """That a function of a variable with a known law is integrable, and its mean."""
    sources = _sources(core, mean.variable)
    if not (_is_curved(core) or (len(sources) == 1 and isinstance(sources[0], App))):
        return None
    if found := attempt(_as_function, mean, core):
        fact, function, same = found
        return logic.because("the table of laws", mean.carry(same, mean_of(mean, fact, function)))
    if len(sources) > 1 and mean.context.search.has(Independent, IndependentFamily):
        return _value_by_value(mean, core)
    return None


def by_masses(mean: Expectation, core: Term) -> Theorem | None:
    """The same for a variable whose probabilities are stated."""
    match _sources(core, mean.variable):
        case [App() as source] if source.sort == REAL:
            return attempt(by_listed_values, mean, core, source) or attempt(
                by_formula, mean, core, source
            )
    return None


def _values(support: Term) -> list[Term]:
    """All that a variable with this support can be, if they are few."""
    match support:
        case Or(Eq(_, first), Eq(_, second)):
            return [first, second]
        case InRange(_, Num(low), Num(high)) if high - low < MOST_VALUES:
            return [Num(value) for value in range(int(low), int(high) + 1)]
    return []


def _value_by_value(mean: Expectation, core: Term) -> Theorem | None:
    """g(X, Y) = Σ 1{X = k}·g(k, Y), whose terms factor if X and Y are independent."""
    groups = (_sources(leaf, mean.variable) for leaf in algebra.leaves(core))
    for source in (each for group in groups if len(group) > 1 for each in group):
        fact = attempt(law_of, mean.context, mean.close(source)) if source.sort == REAL else None
        support = fact and table.support(fact)
        there = at_outcomes(mean.inner, support)[-1] if support else None
        if there and (values := _values(there.conclusion)):
            cases = [eq(source, value) for value in values]
            each = [logic.rewrite(core, logic.assume(case)) for case in cases]
            terms = [
                Indicator(case) * right_of(same) for case, same in zip(cases, each, strict=True)
            ]
            facts = [logic.discharge(case, same) for case, same in zip(cases, each, strict=True)]
            total = algebra.total(terms)
            split = need(
                mean.context.arith(eq(core, total), there, *facts, integers=True, work=400_000)
            )
            return mean.transfer(split, mean.finite(total))
    return None


def _written_out(context: Context, atom: Term) -> Theorem | None:
    """An expectation, probability or variance as sums or integrals over the law."""
    definition = unfold(atom) or logic.reflexivity(atom)
    expectation = right_of(definition)
    if not isinstance(expectation, Expect):
        return None
    mean = Expectation(context)
    fact, function, same = _as_function(mean, expectation.variable(mean.variable))
    masses = table.masses(fact)
    if masses and isinstance(masses.conclusion, Eq):
        return None
    both = mean.carry(same, Spread(mean, fact, function).mean_beside())
    return chain(definition, logic.conjunct(both, 1))


def by_distribution(context: Context, goal: Term) -> Theorem | None:
    """A comparison of an expectation with a sum, a series or an integral."""
    if not context.search.has(HasLaw) or not is_arithmetic(goal):
        return None
    if not any(isinstance(a, Sum | Series | Integral) for a in atoms(goal)):
        return None
    changes = [each for atom in atoms(goal) if (each := attempt(_written_out, context, atom))]
    if not changes:
        return None
    written = logic.rewrite(goal, *changes)
    tidy = logic.because("the definition of the law", written)
    return back(tidy, need(context.prove(right_of(written))))
