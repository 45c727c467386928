"""Proving a step under conditions, and then under as few of them as will do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive.checker.effort import UNLIMITED, metering
from derive.checker.ordering import in_order
from derive.checker.search import CHEAP, Proof, Question, answer, contradiction
from derive.checker.support import conventional, core
from derive.kernel.definedness import domain, obligations
from derive.prover.problem import Problem
from derive.prover.provisos import provisos
from derive.refuter.refute import fails, find_model
from derive.refuter.witness import Counterexample
from derive.terms import (
    ONE,
    ZERO,
    Abs,
    AlmostSurely,
    App,
    Div,
    Eq,
    Eventually,
    Forall,
    HasIntegral,
    Implies,
    Indicator,
    Integrable,
    IsInt,
    Lam,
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
    ne,
)

_EXISTENCE = Integrable | Summable | HasIntegral | Tends
MOST_NEEDS = 12
MOST_WEAKENINGS = 6
TRIFLE = 0.03  # of a full search


@dataclass(frozen=True)
class Attempt:
    """A proof. `doubtful` are conditions among its hypotheses for which no model was found."""

    proof: Proof
    doubtful: tuple[Term, ...] = ()


def attempt(
    question: Question, conditions: tuple[Term, ...], needs_more: bool, effort: float
) -> Attempt | None:
    """Prove the claim under as few of the conditions, and of its own obligations, as will do.

    All of them are assumed at first, so that a step which is out of reach costs one search.
    `needs_more` says that the claim is known to need something.
    """
    given = question.problem.hypotheses
    claim = question.problem.claim
    duties = [duty for duty in (*obligations(claim), *provisos(claim)) if duty not in given]
    conditions = tuple(condition for condition in conditions if condition not in given)
    proof = answer(question.allowing([*conditions, *duties]), effort)
    if proof is None:
        return None
    proof = _weakened(question, proof, conditions, duties)
    proof = _discharged(question, proof, conditions, duties, needs_more)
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
            if not fails(claim, (*given, *trial, *duties)):
                yield trial

    least = kept
    if kept and not fails(claim, (*given, *duties)):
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
    needs_more: bool,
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
        if (inside := core(duty)) != duty and not inside.loose and _is_numeric(inside):
            trials.append([*needed, inside])  # ε ≠ 0, rather than that for each x
        if (own := _at_once(question.about(duty), needed)) is not None:
            proof = proof.cut(duty, own)
            continue
        for extra in trials:
            if fails(duty, (*problem.hypotheses, *extra)):
                continue
            # Once the step is known to be conditional, a shorter list is only a courtesy.
            if own := answer(
                question.about(duty).allowing(extra), 2 * TRIFLE if needs_more else 1.0
            ):
                proof = proof.cut(duty, own)
                break
        else:
            needs_more = True
    return proof


def _at_once(question: Question, allowed: Sequence[Term]) -> Proof | None:
    """Most obligations are trifles, and must not be left over for lack of allowance."""
    if isinstance(core(question.problem.claim), _EXISTENCE):
        return None
    plain = Question(Problem(question.problem.claim, question.problem.hypotheses), None)
    with metering(UNLIMITED):
        return answer(plain.allowing(allowed), TRIFLE / 2)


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
    if isinstance(core(need), _EXISTENCE):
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
                if (model := find_model(scope, thorough=True, tidy=True)) is None:
                    return None
                return Counterexample(
                    model.values, kind="undefined", undefined=term, defined_somewhere=False
                )
    return None


def stays_in_domain(question: Question, probe: Term) -> bool:
    """Whether the condition of each 1/1{…} in the probe of a caveat is proved."""
    tests = [test for duty in obligations(probe) if (test := _indicated(duty)) is not None]
    return all(answer(question.about(test), CHEAP / 4) for test in tests)


def _indicated(duty: Term) -> Term | None:
    match duty:
        case Not(Eq(Indicator(condition), _)):
            return condition
        case Implies() | Forall() | AlmostSurely() | Eventually() | Lam():
            inner = _indicated(duty.args[-1])
            return None if inner is None else duty.rebuild([*duty.args[:-1], inner])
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
    numeric = [need for need in needs if _is_numeric(need) and core(need) == need]
    about_numbers = (*filter(_is_numeric, scope), *numeric)
    return find_model(about_numbers) is not None and not contradiction((*scope, *needs))


def _is_numeric(formula: Term) -> bool:
    return not any(isinstance(node, App) for node in formula.walk())
