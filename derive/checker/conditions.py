"""The conditions that authors leave unsaid: which are plausible, and which a proof needs."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, permutations

from derive.checker.ordering import by_name, in_order, symbols_of
from derive.checker.search import CHEAP, Proof, Question, answer, contradiction
from derive.checker.support import conventional, core, random_symbols
from derive.kernel.definedness import domain, obligations
from derive.prover.problem import Problem
from derive.refuter.refute import find_model, refute
from derive.refuter.witness import Counterexample
from derive.terms import (
    OMEGA,
    ONE,
    OUTCOME,
    REAL,
    ZERO,
    Abs,
    App,
    Div,
    Eq,
    HasIntegral,
    Independent,
    IndependentFamily,
    Indexed,
    Indicator,
    Integrable,
    IsInt,
    Le,
    Lt,
    Mul,
    Neg,
    Not,
    Num,
    Or,
    Pow,
    Relation,
    Summable,
    Sym,
    Tends,
    Term,
    almost_surely,
    forall,
    fresh,
    lam,
    lams,
    ne,
    variance,
)

_COUNT = re.compile(r"([nmkNMKTdij]|\\ell)(_.*)?|\|.*\|")
_FRACTION = re.compile(
    r"(\\(hat|bar|tilde)\{)?([pq]|\\(delta|alpha|epsilon|varepsilon))\b.*|[pq]_.*"
)
MOST_GUESSES = 14
LARGE = 100
MOST_NEEDS = 12
MOST_WEAKENINGS = 6
TRIFLE = 0.03  # of a full search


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
    found = []
    for conditions in islice(_plausible(claim, scope, undeclared), most):
        counterexample = refute(claim, (*scope, *conditions), thorough=thorough)
        if counterexample is None and testable and find_model((*scope, *conditions)) is None:
            conditions = _compatible(conditions, scope)
            counterexample = refute(claim, (*scope, *conditions), thorough=thorough)
        if counterexample is None:
            return Guess(conditions)
        found.append(Guess(conditions, counterexample))
        if counterexample.kind != "false" and counterexample.defined_somewhere:
            return found[-1]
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
    ranges += [x >= LARGE for x in numbers] + [(x > 0) & (x * LARGE <= 1) for x in numbers]
    for condition in ranges:
        is_order = len(condition.symbols) > 1
        others = [c for c in usual if is_order or c.symbols.isdisjoint(condition.symbols)]
        meant = (*scope, *others, condition, *obligations(claim))
        may_hold = refute(claim, meant) is None and find_model(meant) is not None
        if may_hold and refute(claim, meant, thorough=True) is None:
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


@dataclass(frozen=True)
class Attempt:
    """A proof. `doubtful` are conditions among its hypotheses for which no model was found."""

    proof: Proof
    doubtful: tuple[Term, ...] = ()


def attempt(
    question: Question, conditions: tuple[Term, ...], fails: bool, effort: float
) -> Attempt | None:
    """Prove the claim under as few of the conditions, and of its own obligations, as will do.

    All of them are assumed at first, so that a step which is out of reach costs one search.
    `fails` says that the claim is known to need something.
    """
    given = question.problem.hypotheses
    duties = [duty for duty in obligations(question.problem.claim) if duty not in given]
    conditions = tuple(condition for condition in conditions if condition not in given)
    proof = answer(question.allowing([*conditions, *duties]), effort)
    if proof is None:
        return None
    proof = _weakened(question, proof, conditions, duties)
    proof = _discharged(question, proof, conditions, duties, fails)
    needs = tuple(in_order(proof.used.difference(given, question.problem.lines, _lemmas(question))))
    return Attempt(proof, () if _has_model(needs, given) else needs)


def _lemmas(question: Question) -> list[Term]:
    return [lemma.validity for lemma in question.problem.lemmas]


def _weakened(
    question: Question, proof: Proof, conditions: Sequence[Term], duties: Sequence[Term]
) -> Proof:
    """Drop or weaken all the conditions that no counterexample needs, or else one at a time."""
    claim, given = question.problem.claim, question.problem.hypotheses
    kept = [c for c in conditions if c in proof.used and c not in duties]
    effort = 2 * proof.effort + TRIFLE  # a proof from less is seldom much longer

    def lighter(held: list[Term], condition: Term) -> Iterator[list[Term]]:
        others = [other for other in held if other != condition]
        for trial in (others, *([*others, weaker] for weaker in _weaker(condition))):
            if refute(claim, (*given, *trial, *duties)) is None:
                yield trial

    least = kept
    if kept and refute(claim, (*given, *duties)) is None:
        least = []
    for condition in least[::-1]:
        least = next(lighter(least, condition), least)
    if least == kept:
        return proof
    if better := answer(question.allowing([*least, *duties]), effort):
        return better
    for condition in kept[::-1][:MOST_WEAKENINGS]:
        for trial in lighter(kept, condition) if condition in kept else ():
            if trial != least and (better := answer(question.allowing([*trial, *duties]), effort)):
                proof, kept = better, [other for other in trial if other in better.used]
                break
    return proof


def _weaker(condition: Term) -> list[Term]:
    match condition:
        case Le(low, Sym() as x) if low == ONE:
            return [x >= 0, x > 0]
        case Lt(low, Sym() as x) if low == ZERO:
            return [x >= 0]
        case Lt(Sym() as x, high) if high == ONE:
            return [x <= 1]
    return []


def _discharged(
    question: Question,
    proof: Proof,
    conditions: Sequence[Term],
    duties: Sequence[Term],
    fails: bool,
) -> Proof:
    """Prove each obligation that was assumed, the longest first, from whatever is still assumed."""
    problem = question.problem
    known = {*problem.hypotheses, *problem.lines, *_lemmas(question)}
    pending = in_order(duties)
    while pending:
        if (duty := pending.pop()) not in proof.used:
            continue
        needed = [*in_order(proof.used - known - {duty}), *pending]
        trials = [needed]
        # x > 0 reads better than all the cases in which a power of x is defined.
        if conditions and not isinstance(duty, Relation | Not | IsInt | Integrable):
            trials.append([*conditions, *pending])
        for extra in trials:
            if refute(duty, (*problem.hypotheses, *extra)) is not None:
                continue
            # Once the step is known to be conditional, a shorter list is only a courtesy.
            if own := answer(question.about(duty).allowing(extra), 2 * TRIFLE if fails else 1.0):
                proof = proof.cut(duty, own)
                break
        else:
            fails = True
    return proof


def _plainer(duty: Term) -> list[Term]:
    """(kσ)² ≠ 0 is better said as k ≠ 0 and σ ≠ 0."""
    match duty:
        case Not(Eq(Mul(left, right) | Div(left, right), zero)) if zero == ZERO:
            parts = [*_plainer(ne(left, 0)), *_plainer(ne(right, 0))]
            return [part for part in parts if part.symbols]
        case Not(Eq(Pow(base, Num()) | Neg(base) | Abs(base), zero)) if zero == ZERO:
            return _plainer(ne(base, 0))
        case Or(Lt(zero, base), Or()) if zero == ZERO:
            return [base > 0]
    return [duty]


def redundant(needs: tuple[Term, ...], given: tuple[Term, ...]) -> list[tuple[Term, Proof]]:
    """The needs that follow at once from the rest, or from plainer ones, each with its proof."""
    kept, found = in_order(needs), []
    numeric = tuple(filter(_is_numeric, given))
    for need in kept[::-1][:MOST_NEEDS]:
        others = [other for other in kept if other != need]
        for trial in _in_place_of(need, others, numeric):
            if proof := answer(Question(Problem(need, numeric), None).allowing(trial), TRIFLE / 2):
                found.append((need, proof))
                kept = in_order({*others, *proof.used.difference(numeric)})
                break
    # x ≠ 0 may have given way to x > 0, which makes x ≥ 0 needless too.
    return found + redundant(tuple(kept), given) if not set(kept) <= set(needs) else found


def _in_place_of(need: Term, others: list[Term], given: tuple[Term, ...]) -> Iterator[list[Term]]:
    if isinstance(core(need), Integrable | Summable | HasIntegral | Tends):
        return
    yield others
    match need:
        case Not(Eq(Sym() as x, zero)) if zero == ZERO and (x >= 0) in others:
            yield [x > 0]
        case _ if (plainer := _plainer(need)) != [need] and find_model((*given, *plainer)):
            yield plainer


def defined_nowhere(question: Question, scope: tuple[Term, ...]) -> Counterexample | None:
    """Any model of the hypotheses, if the kernel shows that some term has a value in none."""
    duties = obligations(question.problem.claim)
    for term in question.problem.claim.walk():
        for duty in [] if term.loose else domain(term):
            if duty in duties and answer(question.about(Not(duty)), CHEAP) is not None:
                if (model := find_model(scope, thorough=True)) is None:
                    return None
                return Counterexample(
                    model.values, kind="undefined", undefined=term, defined_somewhere=False
                )
    return None


def _has_model(needs: tuple[Term, ...], scope: tuple[Term, ...]) -> bool:
    if not needs:
        return True
    if find_model((*scope, *needs)) is not None:
        return True
    # The refuter knows few laws and no unspecified function, so ask of it what it can answer.
    finite = [need for need in needs if isinstance(core(need), Integrable)]
    if len(conventional(finite, scope)) < len(finite):
        return False
    numeric = [need for need in needs if _is_numeric(need)]
    about_numbers = (*filter(_is_numeric, scope), *numeric)
    return find_model(about_numbers) is not None and not contradiction((*scope, *needs))


def _is_numeric(formula: Term) -> bool:
    return not any(isinstance(node, App) for node in formula.walk())
