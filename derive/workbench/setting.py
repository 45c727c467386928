"""Hypotheses: reading formulas under them, and having the kernel prove things from them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

from derive import terms as t
from derive.checker.search import contradiction
from derive.checker.support import granted, hypotheses_used
from derive.errors import InputError
from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.problem import Lemma, Problem
from derive.prover.prove import prove
from derive.reader.document import read_claim
from derive.reader.limits import ReadError
from derive.reader.model import Step
from derive.refuter.refute import refute
from derive.refuter.witness import Counterexample
from derive.terms import OMEGA, Sym, Term
from derive.terms.latex import to_latex
from derive.terms.names import unicode_name
from derive.terms.sympy_bridge import from_sympy


class StepError(InputError):
    """The kernel did not get a theorem. A `counterexample` shows that there is none to get."""

    def __init__(self, what: str, claim: Term, counterexample: Counterexample | None) -> None:
        self.claim, self.counterexample = claim, counterexample
        super().__init__(f"{what} {claim}, which {_fault(counterexample)}")


def _fault(found: Counterexample | None) -> str:
    if found is None:
        return "was neither proved nor refuted; add a hypothesis, or take a smaller step"
    values = "; ".join(f"{unicode_name(name)} = {value}" for name, value in found.values.items())
    sides = f": the left side is {found.left}, the right side {found.right}" if found.left else ""
    state = "undefined" if found.kind == "undefined" else "false"
    return f"is {state}{' if ' * bool(values)}{values}{sides}"


def as_latex(formula: object) -> str:
    """SymPy goes through LaTeX, so that its plain symbols mean what the hypotheses declare."""
    try:
        return formula if isinstance(formula, str) else to_latex(from_sympy(formula))
    except t.SortError as error:
        raise InputError(str(error)) from error


def listed(given: object) -> list[object]:
    """Hypotheses come singly or in a list."""
    return list(given) if isinstance(given, list | tuple) else [given]


@dataclass(frozen=True)
class Setting:
    """`text` says what symbols mean. A setting with `diagnoses` looks for why a step fails."""

    text: str = ""
    hypotheses: tuple[Term, ...] = ()
    diagnoses: bool = True

    def let(self, *sentences: object) -> Self:
        """With more declarations, definitions and hypotheses: sentences, or bare formulas."""
        written = [text for text in map(as_latex, sentences) if text.strip()]
        more = [self._sentence(text) for text in written]
        wider = replace(self, text=" ".join([self.text, *more]).strip())
        before, step = self._assumed(), wider._step("0 < 1")
        if step.doubts:
            raise InputError(f"not understood: {step.doubts[0]}")
        result = wider.assuming(*(each for each in wider._assumed() if each not in before))
        if clash := contradiction(result.hypotheses):
            raise InputError(f"the hypotheses contradict each other: {'; '.join(map(str, clash))}")
        return result

    def _sentence(self, text: str) -> str:
        if any(mark in text for mark in ("$", r"\(", r"\[")):
            return text
        sentence = f"Assume ${text}$."
        step = Setting(sentence)._step("0 < 1")
        if not (step.assumptions or step.definitions or step.doubts):
            raise InputError(f"not understood: {text}; among words, put formulas between $ signs")
        return sentence

    def assuming(self, *formulas: Term) -> Self:
        return replace(self, hypotheses=tuple(dict.fromkeys([*self.hypotheses, *formulas])))

    def without(self, symbol: Sym) -> Self:
        kept = tuple(each for each in self.hypotheses if symbol not in each.symbols)
        return replace(self, hypotheses=kept)

    def formula(self, formula: object) -> Term:
        return formula if isinstance(formula, Term) else self._claim(as_latex(formula))

    def term(self, term: object) -> Term:
        """A number or a random variable. An index that the hypotheses range over is left free."""
        if isinstance(term, Term):
            return term
        claim = self._claim(rf"{as_latex(term)} \le 0")
        while isinstance(claim, t.AlmostSurely | t.Forall | t.Implies):
            inner = claim.args[-1]
            if isinstance(inner, t.Lam):
                inner = inner(OMEGA if inner.over == t.OUTCOME else Sym(inner.name))
            claim = inner
        if not isinstance(claim, t.Le) or claim.right != t.ZERO:
            raise InputError(f"{term} is not a term")
        return claim.left

    def _assumed(self) -> list[Term]:
        assumed = self._step("0 < 1").assumptions
        return [part for each in assumed for part in t.conjuncts(each.formula)]

    def _claim(self, latex: str) -> Term:
        step = self._step(latex)
        if step.claim is None:
            raise InputError(f"not understood: {step.unread}")
        return step.claim

    def _step(self, latex: str) -> Step:
        try:
            steps = read_claim(latex, self.text).steps
        except ReadError as error:
            raise InputError(str(error)) from error
        if len(steps) != 1:
            unread = next((step.unread for step in steps if step.unread), None)
            raise InputError(f"not understood: {unread or 'give one term, or one link of a chain'}")
        return steps[0]

    def theorem(
        self,
        claim: Term,
        premises: Sequence[Theorem] = (),
        lemmas: Iterable[Lemma] = (),
        effort: float = 1.0,
    ) -> Theorem | None:
        """The claim, seen to be defined. The premises' own hypotheses stand in for them."""
        hypotheses = granted(self.hypotheses)
        if claim in hypotheses:
            return logic.assume(claim)
        if same := next((each for each in premises if each.conclusion == claim), None):
            return same
        lines = tuple(premise.conclusion for premise in premises)
        theorem = _proved(Problem(claim, hypotheses, lines, tuple(lemmas)), effort)
        return theorem and cut(theorem, premises)

    def failure(self, what: str, claim: Term) -> StepError:
        found = refute(claim, self.hypotheses, thorough=True) if self.diagnoses else None
        return StepError(what, claim, found)


@lru_cache(maxsize=256)  # theorems that are applied in one setting share most side conditions
def _proved(problem: Problem, effort: float) -> Theorem | None:
    if (theorem := prove(problem, effort)) is None:
        return None
    hypotheses_used(theorem, problem)
    return logic.conjunct(theorem, 1)


def cut(theorem: Theorem, premises: Iterable[Theorem]) -> Theorem:
    """With each hypothesis that a premise proves replaced by that premise's hypotheses."""
    for premise in premises:
        if premise.conclusion in theorem.hypotheses:
            theorem = logic.modus_ponens(logic.discharge(premise.conclusion, theorem), premise)
    return theorem
