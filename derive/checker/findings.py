"""What was found about a step, and how the report words it."""

from dataclasses import dataclass, replace

from derive.checker.claim import Claim
from derive.checker.ordering import by_name
from derive.checker.outline import Outline
from derive.checker.proving import Argument
from derive.checker.report import CheckedStep, Phrase, Verdict, listed
from derive.checker.support import core
from derive.refuter.witness import Counterexample
from derive.terms import Approx, Integrable, IsInt, Sym, Term, conjuncts

FINITE = "an expectation that the text writes is finite, unless its law is given"


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    argument: Argument | None = None
    counterexample: Counterexample | None = None
    notes: tuple[Phrase, ...] = ()
    reading: str | None = None  # the reading that the verdict is conditional on
    is_fact: bool = True  # whether later steps may lean on the claim
    is_false: bool = False  # whether it has a counterexample, which the author may have ruled out
    is_suspect: bool = False  # whether only an untested reading keeps it from being refuted


def step_report(outline: Outline, claim: Claim, finding: Finding) -> CheckedStep:
    step, argument = claim.step, finding.argument
    shown = CheckedStep(
        step.place,
        step.position,
        step.source,
        claim.shown,
        finding.verdict,
        given=claim.related,
        counterexample=finding.counterexample,
        notes=finding.notes,
        conventions=step.conventions,
    )
    if argument is None:
        return shown if finding.verdict != "undecided" else _undecided(shown, claim)
    needs: list[Phrase] = [(finding.reading,)] if finding.reading else []
    needs += map(_worded, argument.needs)
    needs += [(outline.name(number, claim),) for number in argument.open]
    assumed = argument.support.formulas.difference(argument.needs, claim.granted)
    finite = any(isinstance(core(formula), Integrable) for formula in assumed)
    return replace(
        shown,
        by=_by(outline, claim, argument),
        cited=tuple(sorted(argument.support.cited)),
        needs=tuple(dict.fromkeys(needs)),
        conventions=(*step.conventions, FINITE) if finite else step.conventions,
        proof=_explanation(claim, argument),
    )


def _worded(need: Term) -> Phrase:
    match need:
        case IsInt(Sym() as size) if size.name.startswith("|"):
            return size, " is finite"
    return (need,)


def _by(outline: Outline, claim: Claim, argument: Argument) -> tuple[str, ...]:
    own = {line.number for line in outline.proof_of(claim)}
    source = []
    if not own.isdisjoint(argument.leaned):
        source = ["its own proof"]
    elif claim.step.states is not None and argument.proof.theorems:
        source = ["the library"]
    lines = [outline.name(number, claim) for number in argument.leaned if number not in own]
    return tuple(
        dict.fromkeys([*source, *lines, *argument.proof.theorems, *argument.proof.methods])
    )


def _explanation(claim: Claim, argument: Argument) -> tuple[Phrase, ...]:
    if not argument.proof.outline:
        return ()
    given = [part for f in claim.related for part in conjuncts(f) if part in argument.proof.used]
    return (*((formula, "   by hypothesis") for formula in given), *argument.proof.outline)


def _undecided(shown: CheckedStep, claim: Claim) -> CheckedStep:
    if shown.notes:
        return shown
    if any(isinstance(node, Approx) for node in claim.formula.walk()):
        return replace(shown, notes=(("≈ is decided only where it rounds to decimals",),))
    notes: list[Phrase] = [("neither a proof nor a counterexample was found",)]
    notes += [(f"not understood: “{doubt}”",) for doubt in claim.step.doubts]
    if claim.undeclared:
        notes.append(("never declared: ", *listed(by_name(claim.undeclared))))
    return replace(shown, notes=tuple(notes))
