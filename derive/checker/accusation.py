"""Whether a counterexample shows an error, or only something that the reader has missed."""

from collections.abc import Sequence

from derive.checker.claim import Claim
from derive.checker.conditions import (
    Guess,
    excuse,
    guess,
)
from derive.checker.findings import Finding
from derive.checker.inquiry import Inquiry
from derive.checker.proving import Prover
from derive.checker.report import Phrase, listed
from derive.checker.search import CHEAP, Question, answer, contradiction
from derive.checker.support import random_symbols
from derive.refuter.refute import refute
from derive.refuter.witness import Counterexample
from derive.terms import OMEGA, AlmostSurely, Sym, Term, almost_surely, lams, substitute


class Accusation:
    def __init__(self, inquiry: Inquiry, claim: Claim) -> None:
        self.inquiry, self.run, self.case, self.claim = inquiry, inquiry.run, inquiry.case, claim
        self.scope = (*claim.related, *claim.finite)

    async def finding(self, found: Guess) -> Finding:
        """Unless the text may have said something that the counterexample does not meet."""
        claim = self.claim
        if claim.step.doubts:
            return Finding("undecided", notes=left_out(claim), is_false=True)
        unknown = claim.particulars()
        if len(unknown) > 0 and await self.run(is_case_slip, self._question(), unknown):
            return Finding("refuted", None, found.counterexample)
        if unknown and not await self._are_general(unknown):
            note = ("not true in general, but the text never says what ", *listed(unknown))
            note = (*note, " is" if len(unknown) == 1 else " are")
            return Finding("undecided", notes=(note,), is_false=True)
        if claim.unrelated() and (clash := await self.run(contradiction, claim.unrelated())):
            return contradictory(clash)
        counterexample = found.counterexample
        if (everything := (*claim.all_related(), *await self._asserted())) != claim.related:
            scope = (*everything, *claim.finite, *found.conditions)
            counterexample = await self.run(refute, claim.formula, scope, thorough=True)
            if not is_fatal(counterexample):
                note = ("not true in general, but it may follow from what the text says earlier",)
                return Finding("undecided", notes=(note,))
        is_in_text = len(self.case.outline.claims) > 1 and not self.case.options.strict
        if is_in_text and (
            meant := await self.run(excuse, claim.formula, self.scope, claim.undeclared)
        ):
            note = ("not true in general, but it may be meant for ", *listed(meant))
            return Finding("undecided", notes=(note,))
        return Finding("refuted", None, counterexample)

    async def _are_general(self, symbols: list[Sym]) -> bool:
        """Whether they are parameters of the theorem, which holds whatever they are."""
        proves = self.claim.step.proves
        for statement in [] if proves is None else self.case.outline.statements.get(proves, []):
            if statement.formula.symbols.issuperset(symbols):
                scope = (*statement.related, *statement.finite)
                found = await self.run(
                    guess, statement.formula, scope, statement.undeclared, 1, False
                )
                return found is not None and not is_fatal(found.counterexample)
        return False

    def _question(self) -> Question:
        return Prover(self.inquiry, self.claim).question(self.case.shelf(self.claim))

    async def _asserted(self) -> list[Term]:
        """Earlier lines that are false in general and yet no errors: they say what things are."""
        found = []
        for line in self.case.outline.neighbours(self.claim):
            if is_fatal((await self.case.screened[line.number]).counterexample):
                standing = await self.case.settled[line.number]
                is_open = standing.support is not None and bool(standing.support.unproved)
                together = (*self.claim.related, line.formula)
                if is_open and not await self.run(contradiction, together):
                    found.append(line.formula)
        return found


def is_case_slip(question: Question, symbols: Sequence[Sym]) -> bool:
    """Whether these are slips for variables of the other case, and the step is an error.

    An x for X is one if the step then holds. Xᵢ for xᵢ is plainly meant, so it must then fail too.
    """
    claim, given = question.problem.claim, question.problem.hypotheses
    known = {x for term in (claim, *given) for x in random_symbols(term)}.difference(symbols)
    twins = {(x.name.swapcase(), x.signature): x for x in known if len(x.name) == 1}
    families: dict[Sym, Term] = {}
    numbers: dict[Sym, Term] = {}
    for symbol in symbols:
        if (twin := twins.get((symbol.name, symbol.signature))) is not None:
            places = [*(Sym("i", serial=k) for k in range(len(twin.domain) - 1)), OMEGA]
            families[symbol] = lams(places, twin(*places))
        elif not symbol.domain and (symbol.name, "outcome>real") in twins:
            numbers[symbol] = twins[symbol.name, "outcome>real"](OMEGA)
    if len(families) + len(numbers) < len(symbols):
        return False
    mended = substitute(claim, families)
    if not numbers:
        return is_fatal(refute(mended, given, tidy=False))
    if not isinstance(mended, AlmostSurely):
        return False
    mended = almost_surely(substitute(mended.event(OMEGA), numbers))
    return answer(question.about(mended), CHEAP) is not None


def left_out(claim: Claim) -> tuple[Phrase, ...]:
    quoted = ((f"“{doubt}”",) for doubt in claim.step.doubts)
    return ("false as far as it was understood, which leaves out:",), *quoted


def is_fatal(counterexample: Counterexample | None) -> bool:
    return counterexample is not None and (
        counterexample.kind == "false" or not counterexample.defined_somewhere
    )


def contradictory(clash: tuple[Term, ...]) -> Finding:
    note = ("the hypotheses contradict each other, and prove nothing: ", *listed(clash))
    return Finding("undecided", notes=(note,), is_fact=False)
