"""Hypotheses: reading formulas under them, and having the kernel prove things from them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import sympy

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
from derive.terms.names import GREEK, unicode_name
from derive.terms.sympy_bridge import from_sympy

_SIGNS = {
    "positive": "> 0",
    "negative": "< 0",
    "nonnegative": r"\ge 0",
    "nonpositive": r"\le 0",
    "nonzero": r"\ne 0",
}


class StepError(InputError):
    """The kernel did not get a theorem. A `counterexample` shows that there is none to get."""

    def __init__(
        self, message: str, claim: Term, counterexample: Counterexample | None = None
    ) -> None:
        super().__init__(message)
        self.claim, self.counterexample = claim, counterexample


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


def declarations(*expressions: object) -> Iterator[str]:
    """What SymPy's symbols assume, as in `Symbol("p", positive=True)`, in sentences."""
    ordinary = [x for x in expressions if isinstance(x, sympy.Basic) and not isinstance(x, Term)]
    for symbol in sorted({s for each in ordinary for s in each.free_symbols}, key=str):
        name = as_latex(symbol)
        if symbol.is_integer:
            yield f"Let ${name}$ be an integer."
        signs = [sign for word, sign in _SIGNS.items() if symbol.assumptions0.get(word)]
        yield from (f"Assume ${name} {sign}$." for sign in signs[:1])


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
        stated = [as_latex(each) for each in sentences if not isinstance(each, sympy.Symbol)]
        more = [*declarations(*sentences), *(self._sentence(s) for s in stated if s.strip())]
        wider = replace(self, text=" ".join([self.text, *more]).strip())
        before = self._assumed()
        result = wider.assuming(*(each for each in wider._assumed() if each not in before))
        if clash := contradiction(result.hypotheses):
            raise InputError(f"the hypotheses contradict each other: {'; '.join(map(str, clash))}")
        return result

    def knowing(self, *expressions: object) -> Self:
        """With what the symbols of these SymPy expressions assume."""
        unsaid = [each for each in declarations(*expressions) if each not in self.text]
        return self.let(*unsaid) if unsaid else self

    @property
    def symbols(self) -> set[Sym]:
        return {symbol for each in self.hypotheses for symbol in each.symbols}

    @property
    def warnings(self) -> list[str]:
        """One for each sentence that was not understood."""
        return [f"Not understood: “{doubt}”" for doubt in _doubts(self.text)]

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
        if self.diagnoses and self.warnings:  # a counterexample might break what was not read
            return StepError(f"{what} {claim}, which was not proved. {self.warnings[0]}", claim)
        found = refute(claim, self.hypotheses, thorough=True) if self.diagnoses else None
        return StepError(f"{what} {claim}, which {_fault(found)}", claim, found)


@lru_cache(maxsize=64)
def _doubts(text: str) -> tuple[str, ...]:
    """The reader tells of such a sentence at each step with one of its letters."""
    formulas = " ".join(re.findall(r"\$+[^$]*\$+|\\[(\[].*?\\[)\]]", text, re.DOTALL))
    names = dict.fromkeys(re.findall(r"\\[A-Za-z]+|[A-Za-z]", formulas))
    letters = [name for name in names if len(name) == 1 or GREEK.fullmatch(name[1:])]
    steps = read_claim(r", \quad ".join(f"{name}_0 < 1" for name in letters), text).steps
    sentences = " ".join(text.split())
    return tuple(dict.fromkeys(d for step in steps for d in step.doubts if d in sentences))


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
