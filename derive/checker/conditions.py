"""The conditions that authors leave unsaid: which are plausible, and which would do."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, permutations

from derive.checker.ordering import by_name, symbols_of
from derive.checker.support import core, random_symbols
from derive.kernel.definedness import obligations
from derive.refuter.refute import fails, find_model, refute
from derive.refuter.witness import Counterexample
from derive.terms import (
    OMEGA,
    OUTCOME,
    REAL,
    Eq,
    Independent,
    IndependentFamily,
    Indexed,
    Indicator,
    IsInt,
    Sym,
    Term,
    almost_surely,
    forall,
    fresh,
    lam,
    lams,
    variance,
)

_COUNT = re.compile(r"([nmkNMKTdij]|\\ell)(_.*)?|\|.*\|")
_FRACTION = re.compile(r"(\\(hat|bar|tilde)\{)?([pq]|\\(delta|alpha))\b.*|[pq]_.*")
_TOLERANCE = re.compile(r"(\\(hat|bar|tilde)\{)?\\(var)?epsilon\b")
MOST_GUESSES = 14
LARGE = 100


@dataclass(frozen=True)
class Guess:
    """Plausible conditions, with the counterexample that is left under them, if any."""

    conditions: tuple[Term, ...] = ()
    counterexample: Counterexample | None = None


def guess(
    claim: Term, scope: tuple[Term, ...], undeclared: frozenset[Sym], most: int, thorough: bool
) -> Guess:
    """The first plausible conditions under which no counterexample is found.

    Failing those, the most plausible ones, with a counterexample that meets them.
    """
    testable = find_model(scope) is not None
    found: list[Guess] = []
    for conditions in islice(_plausible(claim, scope, undeclared), most):
        counterexample = refute(claim, (*scope, *conditions), thorough=thorough, tidy=not found)
        if counterexample is None and testable and find_model((*scope, *conditions)) is None:
            conditions = _compatible(conditions, scope)
            counterexample = refute(claim, (*scope, *conditions), thorough=thorough, tidy=not found)
        if counterexample is None:
            return Guess(conditions)
        if counterexample.kind != "false" and counterexample.defined_somewhere:
            tidy = refute(claim, (*scope, *conditions), thorough=thorough) if found else None
            return Guess(conditions, tidy or counterexample)
        found.append(Guess(conditions, counterexample))
    return found[0]


def usual_conditions(
    claim: Term, scope: tuple[Term, ...], undeclared: frozenset[Sym]
) -> tuple[Term, ...]:
    """For a claim that has no counterexample even without them."""
    conditions = next(_plausible(claim, scope, undeclared))
    spoken = symbols_of(scope)
    may_clash = any(not spoken.isdisjoint(condition.symbols) for condition in conditions)
    if may_clash and find_model(scope) is not None and find_model((*scope, *conditions)) is None:
        return _compatible(conditions, scope)
    return conditions


def excuse(claim: Term, scope: tuple[Term, ...], undeclared: frozenset[Sym]) -> tuple[Term, ...]:
    """A less usual range of the undeclared numbers, in which no counterexample is found."""
    numbers = [s for s in by_name(undeclared & claim.symbols) if s.signature == REAL][:4]
    if not numbers or isinstance(core(claim), Eq):
        return ()
    usual = next(_plausible(claim, scope, undeclared))
    ranges = [*(x < y for x, y in permutations(numbers, 2)), *(x < 0 for x in numbers)]
    ranges += [x >= LARGE for x in numbers if not _TOLERANCE.match(x.name)]
    ranges += [(x > 0) & (x * LARGE <= 1) for x in numbers]
    for condition in ranges:
        is_order = len(condition.symbols) > 1
        others = [c for c in usual if is_order or c.symbols.isdisjoint(condition.symbols)]
        meant = (*scope, *others, condition, *obligations(claim))
        may_hold = not fails(claim, meant) and find_model(meant) is not None
        if may_hold and not fails(claim, meant, thorough=True):
            return (condition,)
    return ()


def _compatible(conditions: Sequence[Term], scope: tuple[Term, ...]) -> tuple[Term, ...]:
    kept: tuple[Term, ...] = ()
    for condition in conditions:
        if find_model((*scope, *kept, condition)) is not None:
            kept += (condition,)
    return kept


def _plausible(
    claim: Term, scope: Sequence[Term], undeclared: frozenset[Sym]
) -> Iterator[tuple[Term, ...]]:
    """First each symbol's usual range, then other ranges for one of them, then for all."""
    symbols = [symbol for symbol in by_name(undeclared) if symbol.result == REAL]
    whole = symbols_of(
        duty for term in (claim, *scope) for duty in obligations(term) if isinstance(duty, IsInt)
    )
    spoken = symbols_of(scope)  # of these the text has said most of what it means
    ranges = [_ranges(s, s in whole)[: 1 if s in spoken else None] for s in symbols]
    apart = independence(claim, random_symbols(claim) & undeclared)
    choices = [[0] * len(symbols)]
    for option in (1, 2):
        choices += [[option * (k == j) for k in range(len(symbols))] for j in range(len(symbols))]
        choices.append([option] * len(symbols))
    sets = (
        tuple(c for k, own in zip(choice, ranges, strict=True) for c in own[min(k, len(own) - 1)])
        for choice in choices
    )
    return iter(dict.fromkeys((*conditions, *apart) for conditions in sets))


def _ranges(symbol: Sym, whole: bool) -> list[list[Term]]:
    """The ranges that the author may have had in mind, the likeliest first."""

    def each(*conditions: Callable[[Term], Term]) -> list[Term]:
        return [everywhere(symbol, condition) for condition in conditions]

    if OUTCOME in symbol.domain:
        return [each(lambda x: x >= 0), each(lambda x: x >= 0, lambda x: x <= 1)]
    positive = each(lambda x: x > 0)
    count = each(IsInt, lambda x: x >= 1)
    fraction = each(lambda x: x > 0, lambda x: x < 1)
    if whole or (not symbol.domain and _COUNT.fullmatch(symbol.name)):
        return [count] if whole else [count, fraction]
    if _TOLERANCE.match(symbol.name):
        return [fraction]
    if _FRACTION.fullmatch(symbol.name):
        return [fraction, each(lambda x: x >= 1)]
    return [positive, fraction, each(lambda x: x >= 1)]


def everywhere(symbol: Sym, condition: Callable[[Term], Term]) -> Term:
    """The condition on a number, or on each value of a family or a random variable."""
    indices: list[Sym] = []
    for sort, name in zip(symbol.domain, "ijklm", strict=False):
        indices.append(OMEGA if sort == OUTCOME else fresh(name, [symbol, *indices]))
    formula = condition(symbol(*indices) if indices else symbol)
    for index in reversed(indices):
        if index in formula.symbols:
            formula = almost_surely(formula) if index == OMEGA else forall(index, formula)
    return formula


def independence(claim: Term, symbols: set[Sym]) -> list[Term]:
    """That these variables are independent in pairs, and each family over the claim's range."""
    single = [
        lam(OMEGA, symbol(OMEGA) if symbol.result == REAL else Indicator(symbol(OMEGA)))
        for symbol in by_name(symbols)
        if symbol.domain == (OUTCOME,)
    ]
    found: list[Term] = [Independent(*pair) for pair in islice(combinations(single, 2), 6)]
    for node in claim.walk():
        if isinstance(node, Indexed) and not (node.low.loose or node.high.loose):
            for symbol in by_name(symbols & node.symbols):
                if symbol.domain == (REAL, OUTCOME) and symbol.result == REAL:
                    index = fresh("i", [claim])
                    family = lams([index, OMEGA], symbol(index, OMEGA))
                    found.append(IndependentFamily(node.low, node.high, family))  # type: ignore[arg-type]
    return list(dict.fromkeys(found))


def not_constant(claim: Term) -> tuple[Term, ...]:
    variables = [symbol for symbol in by_name(random_symbols(claim)) if symbol.result == REAL]
    return tuple(everywhere(symbol, lambda x: variance(x) > 0) for symbol in variables)
