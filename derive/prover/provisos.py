"""What a step takes for granted without writing it: finiteness, and the signs of factors."""

from derive.prover.facts import atoms
from derive.terms import (
    OUTCOME,
    Abs,
    Expect,
    Le,
    Lt,
    Product,
    Series,
    Summable,
    Sym,
    Term,
    almost_surely,
    for_each,
    fresh,
    integrable,
    lam,
    replace,
)


def random_terms(series: Series, outcome: Sym) -> Series | None:
    """Σ Xᵢ, for a series Σ E Xᵢ whose terms are multiples of one expectation."""
    index = fresh(series.function.name, [series, outcome])
    term = series.function(index)
    means = [atom for atom in atoms(term) if isinstance(atom, Expect) and index in atom.symbols]
    if len(means) != 1:
        return None
    return Series(series.low, lam(index, replace(term, {means[0]: means[0].variable(outcome)})))


def sizes(series: Series) -> Series:
    index = fresh(series.function.name, [series])
    return Series(series.low, lam(index, Abs(series.function(index))))


def provisos(claim: Term) -> list[Term]:
    return [*_for_exchange(claim), *_for_factors(claim)]


def _for_factors(claim: Term) -> list[Term]:
    """No factor is negative, where one product is compared with another."""
    match claim:
        case Le(Product(low, high, factor), Product()) | Lt(Product(low, high, factor), Product()):
            index = fresh(factor.name, [claim])
            return [for_each(index, low, high, factor(index) >= 0)]
    return []


def _for_exchange(claim: Term) -> list[Term]:
    """E Σ|Xᵢ| < ∞, where the claim exchanges an expectation with a series Σ E Xᵢ."""
    found = atoms(claim)
    if not any(isinstance(atom, Expect) for atom in found):
        return []
    outcome = fresh(r"\omega", [claim], OUTCOME)
    inside = [random_terms(atom, outcome) for atom in found if isinstance(atom, Series)]
    match [sizes(each) for each in inside if each is not None]:
        case [total]:
            converges = Summable(total.low, total.function)
            return [almost_surely(converges, outcome), integrable(total, outcome)]
    return []
