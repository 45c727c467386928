"""From a step to its verdict: what is tried, in which order, and what each outcome means."""

from dataclasses import dataclass, replace

from derive.checker.accusation import Accusation, contradictory, is_fatal, left_out
from derive.checker.attempts import defined_nowhere, stays_in_domain
from derive.checker.claim import Claim
from derive.checker.conditions import (
    MOST_GUESSES,
    Guess,
    guess,
    not_constant,
    usual_conditions,
)
from derive.checker.effort import BRIEF, MODERATE, Allowance, Meter
from derive.checker.findings import Finding, step_report
from derive.checker.inquiry import Case, Inquiry, Standing
from derive.checker.pool import describe
from derive.checker.proving import Argument, Prover, best
from derive.checker.repairs import repair
from derive.checker.report import CheckedStep, listed
from derive.checker.search import CHEAP, Screening, contradiction, first_try, screen
from derive.checker.support import Offer, Support
from derive.checker.values import has_numeric_sides, sides
from derive.refuter.refute import find_model, refute
from derive.refuter.witness import Counterexample
from derive.terms import Term

THOROUGH_REFUTATION = 0.15  # costs about this much of a full search


@dataclass(frozen=True)
class Judgement:
    report: CheckedStep
    standing: Standing
    rests_on: frozenset[int]  # the earlier steps that it uses, and that are not proved
    spent: float
    cut_short: bool  # whether more search might give a better verdict
    is_false: bool  # on each of its readings, though not refuted
    is_suspect: bool  # false as it was read, and more search may show that it is an error


async def judge(case: Case, claim: Claim, allowance: Allowance) -> Judgement:
    """Never raises, and always lets the steps that wait for this one go on."""
    inquiry = Inquiry(case, allowance)
    try:
        finding = await _with_readings(inquiry, claim)
        if finding.argument is not None and claim.supposed and not case.options.strict:
            finding = await _noting_absurdity(inquiry, claim, finding, finding.argument)
        if finding.argument and (caveats := await _open_caveats(inquiry, claim, finding.argument)):
            reading = ", and ".join(filter(None, (finding.reading, *caveats)))
            finding = replace(finding, verdict="conditional", reading=reading)
    except Exception as error:
        finding, inquiry.failure = Finding("undecided"), describe(error)
    if not case.screened[claim.number].done():
        case.screened[claim.number].set_result(Screening())
    standing, meter = _standing(claim, finding), inquiry.meter
    case.settled[claim.number].set_result(standing)
    if finding.verdict == "undecided" and inquiry.failure:
        finding = replace(finding, notes=((inquiry.failure,),))
    is_open = finding.verdict in ("undecided", "conditional") and not inquiry.failure
    report = step_report(case.outline, claim, finding)
    if has_numeric_sides(claim.shown):
        report = replace(report, sides=await inquiry.run(sides, claim.shown, case.options.digits))
    if finding.verdict == "refuted":
        question, inquiry.meter = (
            Prover(inquiry, claim).question(case.shelf(claim)),
            Meter(MODERATE),
        )
        report = replace(report, repair=await inquiry.search(repair, question, claim.step))
    rests_on = frozenset[int]()
    if (argument := finding.argument) is not None:
        rests_on = argument.support.unproved.union(() if argument.is_complete else argument.leaned)
    report = replace(report, seconds=inquiry.seconds)
    cut_short = is_open and meter.cut_short
    return Judgement(
        report, standing, rests_on, meter.spent, cut_short, finding.is_false, finding.is_suspect
    )


async def _open_caveats(inquiry: Inquiry, claim: Claim, argument: Argument) -> list[str]:
    question = Prover(inquiry, claim).question(None).assuming(argument.needs)
    return [
        caveat.text
        for caveat in claim.step.caveats
        if caveat.probe is None or not await inquiry.run(stays_in_domain, question, caveat.probe)
    ]


async def _noting_absurdity(
    inquiry: Inquiry, claim: Claim, finding: Finding, argument: Argument
) -> Finding:
    """Anything follows from an absurd supposition. Unless that is the aim, it is a slip."""
    used = tuple(formula for formula in claim.granted if formula in argument.support.formulas)
    if clash := await inquiry.run(contradiction, used):
        if not inquiry.case.outline.seeks_absurdity(claim):
            return contradictory(clash)
        note = ("anything would follow here, since these cannot all hold: ", *listed(clash))
        return replace(finding, notes=(*finding.notes, note))
    return finding


def _standing(claim: Claim, finding: Finding) -> Standing:
    if not finding.is_fact or finding.verdict == "refuted":
        return Standing(finding.verdict, None)
    if finding.verdict == "undecided" or finding.reading or finding.argument is None:
        own = Support(frozenset(claim.hypotheses), frozenset([claim.number]))
        return Standing(finding.verdict, own)
    return Standing(finding.verdict, finding.argument.support)


async def _with_readings(inquiry: Inquiry, claim: Claim) -> Finding:
    """A step that holds on only one of its readings is conditional on that one."""
    trial = _Trial(inquiry, claim)
    look = await trial.look()
    inquiry.case.screened[claim.number].set_result(look)
    finding = await trial.decide(look)
    if finding.verdict in ("proved", "conditional") and not _leans_on_unproved(finding):
        return finding
    worse = None
    for reading in claim.step.readings:
        if finding.verdict != "refuted" and inquiry.meter.is_glance:
            inquiry.meter.cut_short = True
            return replace(finding, is_false=False)
        inquiry.meter.renew()
        trial = _Trial(inquiry, claim.read_as(reading))
        other = await trial.decide(await trial.look())
        if other.verdict in ("proved", "conditional") and not _leans_on_unproved(other):
            counterexample = finding.counterexample or other.counterexample or look.counterexample
            notes = other.notes
            return Finding(
                "conditional", other.argument, counterexample, notes, reading.description, False
            )
        is_open = finding.verdict == "undecided"
        if other.verdict == "refuted" and is_open and reading.doubts is not None:
            worse = replace(other, notes=(("it is false even if ", reading.description),))
        if finding.verdict == "refuted" and other.verdict != "refuted":
            note = ("false as it was read, but it may hold if ", reading.description)
            finding = Finding("undecided", notes=(note,), is_fact=False, is_suspect=True)
        elif finding.is_false and other.verdict != "refuted" and not other.is_false:
            finding = replace(finding, is_false=False, is_suspect=reading.doubts == ())
    return worse or finding


def _leans_on_unproved(finding: Finding) -> bool:
    return finding.argument is not None and bool(finding.argument.support.unproved)


class _Trial:
    """One reading of one step."""

    def __init__(self, inquiry: Inquiry, claim: Claim) -> None:
        self.run, self.case, self.claim = inquiry.run, inquiry.case, claim
        self.search, self.meter = inquiry.search, inquiry.meter
        self.prover, self.accusation = Prover(inquiry, claim), Accusation(inquiry, claim)
        self.strict = self.case.options.strict
        self.result = self.case.outline.result_of(claim)
        self.own_proof = self.case.outline.proof_of(claim)
        self.scope = (*claim.related, *claim.finite)
        self.shelf = self.case.shelf(claim)
        self.twins: frozenset[str] = frozenset()

    async def look(self) -> Screening:
        claim = self.claim
        if claim.step.proves is not None and not self.strict:
            for statement in self.case.outline.statements.get(claim.step.proves, []):
                if statement.number < claim.number:
                    self.twins |= (await self.case.screened[statement.number]).twins
        question = self.prover.question(replace(self.shelf, without=self.twins))
        standing = tuple(formula for formula in claim.related if formula not in claim.supposed)
        has_lines = any(offer.name is None for offer in self.case.outline.offers(claim))
        if self.strict:  # steps are expected to hold, and the refuter can wait
            look = Screening(contradiction=await self.run(contradiction, standing) or ())
            effort = 0.0 if self.result else CHEAP if has_lines else 1.0
        else:
            look = await self.run(screen, claim.formula, self.scope, standing) or Screening()
            # Earlier lines can lead a search astray, so this one without them is the longer.
            effort = min(2 * CHEAP if has_lines else CHEAP, self.meter.allowance.search / 2)
        if look.counterexample or look.contradiction or not effort:
            return look
        return await self.search(first_try, question, effort, bool(self.own_proof)) or look

    async def decide(self, look: Screening) -> Finding:
        if look.contradiction:
            return contradictory(look.contradiction)
        if look.proof and not self.own_proof:
            return self._argued(self.prover.alone(look.proof), None)
        is_aside = self.claim.step.doubts and not self.case.outline.is_link(self.claim)
        if is_aside and is_fatal(look.counterexample) and self.meter.is_glance:
            self.meter.cut_short = True
            return Finding("undecided", notes=left_out(self.claim), is_false=True)
        found = await self._under_conditions(look.counterexample, thorough=False)
        if is_fatal(found.counterexample) and not self.claim.is_open_ended:
            return await self.accusation.finding(found)
        if self.strict and self.result:
            return await self._strictly(found)
        if is_aside and self.meter.is_glance and self.claim.step.proves is None:
            self.meter.cut_short = True
            return await self._unproved(found)
        argument = await self._argue(look, found)
        if argument is None or argument.support.unproved or argument.doubtful:
            if not is_fatal(found.counterexample) and self.claim.is_refutable:
                found = await self._more_thoroughly(found)
            if _is_doubtful(argument) and not is_fatal(found.counterexample):
                question, scope = self.prover.question(None), (*self.scope, *found.conditions)
                nowhere = await self.run(defined_nowhere, question, scope)
                found = Guess(found.conditions, nowhere or found.counterexample)
            is_explained = argument is not None and self.claim.is_open_ended
            if is_fatal(found.counterexample) and (not is_explained or _is_doubtful(argument)):
                return await self.accusation.finding(found)
        if argument is None:
            return await self._unproved(found)
        if argument.needs and not (look.counterexample or self.claim.is_open_ended):
            found = await self._more_thoroughly(found)  # to show where it has no value
            if is_fatal(found.counterexample):
                return await self.accusation.finding(found)
        if argument.needs:
            argument = await self.prover.tidied(argument)
        return self._argued(argument, look.counterexample or found.counterexample)

    async def _under_conditions(self, first: Counterexample | None, thorough: bool) -> Guess:
        undeclared = self.claim.undeclared
        if not undeclared or self.strict:
            return Guess((), first)
        # Some range would make nearly any statement about particulars true.
        most = 1 if self.claim.particulars() else MOST_GUESSES
        if self.meter.allowance.search <= BRIEF.search and not self.claim.is_refutable:
            self.meter.cut_short |= most > 1 and first is not None
            most = 1
        if first is None:
            return Guess(
                await self.run(usual_conditions, self.claim.formula, self.scope, undeclared) or ()
            )
        found = await self.run(guess, self.claim.formula, self.scope, undeclared, most, thorough)
        return found or Guess()

    async def _more_thoroughly(self, found: Guess) -> Guess:
        if self.meter.allowance.search <= BRIEF.search:
            self.meter.cut_short |= self.claim.is_refutable
            return found
        self.meter.spent += THOROUGH_REFUTATION
        scope = (*self.scope, *found.conditions)
        counterexample = await self.run(refute, self.claim.formula, scope, thorough=True)
        if not is_fatal(counterexample):
            return Guess(found.conditions, counterexample or found.counterexample)
        return await self._under_conditions(counterexample, thorough=True)

    async def _argue(self, look: Screening, found: Guess) -> Argument | None:
        """From its own proof before the library, and from its theorem's twin last of all."""
        conditions, fails = found.conditions, look.counterexample is not None
        if found.counterexample is not None and found.counterexample.kind == "constant":
            conditions += not_constant(self.claim.formula)
        offers = await self.prover.offers()
        if is_fatal(found.counterexample):
            return await self._from_particulars(offers, conditions)
        twins = self.twins | look.twins
        shelf = replace(self.shelf, without=twins)
        # Lines that are not needed would bring conditions of their own.
        may_do_alone = offers and fails and not (self.own_proof or self.strict)
        if may_do_alone and (alone := await self.prover.argue(shelf, [], conditions, fails, CHEAP)):
            return alone
        # Where the verdict is known already, the lines get a short hearing.
        effort = CHEAP if look.proof else 1.0
        argument = await self.prover.argue(shelf, offers, conditions, fails, effort)
        if argument is not None and argument.is_complete:
            return argument
        if look.proof is not None:
            return self.prover.alone(look.proof)
        others = [offer for offer in offers if not self._is_own(offer)]
        is_settled = argument is not None and not argument.leaned
        if (twins or others != offers) and not is_settled:
            return best(argument, await self.prover.argue(self.shelf, others, conditions, fails))
        return argument

    async def _from_particulars(
        self, offers: list[Offer], conditions: tuple[Term, ...]
    ) -> Argument | None:
        """What is false in general can follow only from earlier lines that are so too."""
        kept = []
        for offer in offers:
            looks = [await self.case.screened[number] for number in offer.sources]
            if offer.name is None and not all(look.proof for look in looks):
                kept.append(offer)
        if not any(self.claim.is_addressed_by(offer.claim) for offer in kept):
            return None
        lines = tuple(offer.formula for offer in kept)
        scope = (*self.scope, *conditions, *lines)
        if is_fatal(await self.run(refute, self.claim.formula, scope, tidy=False)):
            return None
        return await self.prover.argue(self.shelf, kept, conditions, True, CHEAP)

    def _is_own(self, offer: Offer) -> bool:
        return any(line.number in offer.sources for line in self.own_proof)

    async def _strictly(self, found: Guess) -> Finding:
        """In strict mode a statement is cited, or follows from its own written proof."""
        if self.result is not None and self.result.cited:
            if self.claim.step.doubts:  # a hypothesis that is lost would make it claim too much
                notes = [(f"not understood: “{doubt}”",) for doubt in self.claim.step.doubts]
                return Finding("undecided", notes=tuple(notes))
            found = Guess((), await self.run(refute, self.claim.formula, self.scope))
            if is_fatal(found.counterexample):
                return await self.accusation.finding(found)
            if found.counterexample is not None:
                return await self._unproved(found)
            return self._argued(self.prover.on_authority(self.result), None)
        if not self.own_proof:
            return Finding("undecided", notes=(("it has no written proof with a step in it",),))
        argument = await self.prover.argue(self.shelf, await self.prover.offers(), (), False)
        if argument is None:
            found = await self._more_thoroughly(found)
            if is_fatal(found.counterexample):
                return await self.accusation.finding(found)
            return Finding("undecided", notes=(("it was not derived from its written proof",),))
        # The prover may find a shorter way than the lines that it was given.
        if not any(
            line.number in argument.leaned or line.parts & self.claim.parts
            for line in self.own_proof
        ):
            return Finding("undecided", notes=(("its written proof does not bear on it",),))
        return self._argued(argument, None)

    def _argued(self, argument: Argument, counterexample: Counterexample | None) -> Finding:
        if argument.doubtful:
            note = ("it would follow from ", *listed(argument.doubtful), ", which may never hold")
            return Finding("undecided", notes=(note,))
        notes = tuple(
            (f"closed only by {name}, the library's version of the theorem being proved",)
            for name in argument.proof.theorems
            if name in self.twins
        )
        if not argument.is_complete:
            return Finding("conditional", argument, counterexample, notes)
        if counterexample is not None and self.claim.all_related() == self.claim.related:
            note = ("internal error: both a proof and a counterexample were found",)
            return Finding("undecided", notes=(note,), is_fact=False)
        return Finding("proved", argument, None, notes)

    async def _unproved(self, found: Guess) -> Finding:
        counterexample = found.counterexample
        if counterexample is None:
            return Finding("undecided")
        if counterexample.kind == "constant":
            scope = (*self.scope, *found.conditions)
            if await self.run(_only_constants, scope):
                return await self.accusation.finding(found)
        rest = "for variables that are not constant"
        if counterexample.kind == "undefined":
            rest = "where it is defined"
        return Finding("undecided", None, counterexample, ((f"it was not decided {rest}",),))


def _only_constants(scope: tuple[Term, ...]) -> bool:
    return find_model(scope, thorough=True, nonconstant=True) is None


def _is_doubtful(argument: Argument | None) -> bool:
    return argument is not None and bool(argument.doubtful)
