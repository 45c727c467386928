"""The questions that are put to the prover. They run in a worker, and answer with plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from derive.checker.effort import UNLIMITED, meter, metering
from derive.checker.library import Shelf, library
from derive.checker.ordering import in_order
from derive.checker.report import Phrase
from derive.checker.support import core, hypotheses_used, random_symbols
from derive.prover.explain import methods, reasons
from derive.prover.problem import Lemma, Problem
from derive.prover.prove import search
from derive.prover.pruning import pruned
from derive.refuter.refute import find_model, refute
from derive.refuter.witness import Counterexample
from derive.terms import (
    FALSE,
    Covariance,
    Exp,
    Expect,
    Log,
    Not,
    Num,
    Prob,
    Relation,
    Sym,
    Term,
    Valid,
    Variance,
)

CHEAP = 0.25  # of the prover's full effort
MOST_DENIALS = 3
MOST_REASONS = 40  # in an explanation


@dataclass(frozen=True)
class Proof:
    """A kernel theorem, without its derivation. `used` are its hypotheses but for the library's."""

    used: frozenset[Term]
    theorems: tuple[str, ...] = ()
    cited: frozenset[str] = frozenset()
    methods: tuple[str, ...] = ()
    outline: tuple[Phrase, ...] = ()
    effort: float = 0.0

    def cut(self, formula: Term, proof: "Proof") -> "Proof":
        """With one hypothesis replaced by those of its own proof."""
        return replace(
            self,
            used=(self.used - {formula}) | proof.used,
            theorems=tuple(dict.fromkeys(self.theorems + proof.theorems)),
            cited=self.cited | proof.cited,
        )


@dataclass(frozen=True)
class Question:
    """A problem, with the part of the library that may be added to it."""

    problem: Problem
    shelf: Shelf | None
    explain: bool = False
    spare: tuple[Term, ...] = ()  # hypotheses that a proof should do without, if it can

    def about(self, claim: Term) -> "Question":
        return replace(self, problem=replace(self.problem, claim=claim))

    def assuming(self, formulas: Sequence[Term]) -> "Question":
        hypotheses = tuple(dict.fromkeys([*self.problem.hypotheses, *formulas]))
        return replace(self, problem=replace(self.problem, hypotheses=hypotheses))

    def allowing(self, formulas: Sequence[Term]) -> "Question":
        return replace(self.assuming(formulas), spare=(*self.spare, *formulas))

    @property
    def is_random(self) -> bool:
        return any(map(random_symbols, (self.problem.claim, *self.problem.hypotheses)))


def answer(question: Question, effort: float = 1.0) -> Proof | None:
    own = meter()
    granted = own.grant(effort)
    problem, shelved = question.problem, _shelved(question, granted)
    problem = replace(problem, lemmas=(*problem.lemmas, *shelved.values()))
    theorem, spent = search(problem, granted) if granted else (None, 0.0)
    own.spent += spent
    if theorem is None:
        # A tactic that gets a share of the work may run out of it before the search does.
        own.cut_short |= granted < effort and spent >= granted / 2
        return None
    if question.spare:
        theorem = pruned(theorem, question.spare)
    used = hypotheses_used(theorem, problem)
    names = tuple(dict.fromkeys(lemma.name for key, lemma in shelved.items() if key in used))
    outline: list[Phrase] = []
    if question.explain:
        outline = [(step.conclusion, f"   by {step.inputs[0]}") for step in reasons(theorem)]
        outline = outline or [(problem.claim, "   by arithmetic")]
    return Proof(
        used.difference(shelved),
        names,
        frozenset(name for name in names if library()[name].cited),
        tuple(methods(theorem)),
        tuple(dict.fromkeys(outline))[-MOST_REASONS:],
        spent,
    )


def _shelved(question: Question, effort: float) -> dict[Valid, Lemma]:
    """A first try at a step about real numbers does not pay for loading the library."""
    is_random = question.is_random
    if question.shelf is None or (effort <= CHEAP and not is_random):
        return {}
    own = {lemma.validity for lemma in question.problem.lemmas}
    return {
        lemma.validity: lemma
        for lemma in question.shelf.lemmas()
        if lemma.validity not in own and (is_random or not random_symbols(lemma.validity.statement))
    }


@dataclass(frozen=True)
class Screening:
    """What a first look at a step shows, from the hypotheses alone."""

    counterexample: Counterexample | None = None
    proof: Proof | None = None
    contradiction: tuple[Term, ...] = ()
    twins: frozenset[str] = frozenset()  # the library's versions of a theorem's statement


def screen(claim: Term, scope: tuple[Term, ...], standing: tuple[Term, ...]) -> Screening:
    """`scope` must hold in a counterexample. `standing` is its part that nobody merely supposed."""
    if (counterexample := refute(claim, scope)) is not None:
        return Screening(counterexample)
    return Screening(contradiction=contradiction(standing))


def first_try(question: Question, effort: float, find_twins: bool) -> Screening:
    proof = answer(question, effort)
    is_wanted = find_twins and question.is_random
    return Screening(
        proof=proof, twins=_twins(question.problem.claim, proof) if is_wanted else frozenset()
    )


@lru_cache(maxsize=1024)
def contradiction(formulas: tuple[Term, ...]) -> tuple[Term, ...]:
    """Those of the formulas that are proved to contradict each other, if any are."""
    if not formulas or find_model(formulas) is not None:
        return ()
    # The prover works backwards from a goal, and FALSE alone gives it little to go on.
    denials = [(Not(f), {f}) for f in formulas if isinstance(f, Relation)][-MOST_DENIALS:]
    for goal, denied in [(FALSE, set()), *reversed(denials)]:
        with metering(UNLIMITED):  # what is remembered must not depend on who asked first
            proof = answer(Question(Problem(goal), None).allowing(formulas), CHEAP / 4)
        if proof is not None:
            return tuple(in_order(proof.used | denied))
    return ()


def _twins(claim: Term, proof: Proof | None) -> frozenset[str]:
    """The theorems of the claim's own shape, and a like one that gives it single-handed."""
    alone = proof.theorems if proof and len(proof.theorems) == 1 else ()
    shape, features = _shape(claim), _features(claim)
    return frozenset(
        name
        for name, entry in library().items()
        for conclusion in entry.conclusions
        if _shape(conclusion) == shape or (name in alone and _features(conclusion) == features)
    )


def _shape(formula: Term) -> list[object]:
    return [node.value if isinstance(node, Num) else type(node) for node in core(formula).walk()]


def _features(formula: Term) -> set[type[Term]]:
    kinds = {type(node) for node in formula.walk() if not isinstance(node, Sym)}
    return kinds & {Prob, Expect, Variance, Covariance, Exp, Log}
