"""Proving a step from earlier ones, and again without those that turn out not to be proved."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from derive.checker.attempts import Attempt, attempt, redundant
from derive.checker.claim import Claim
from derive.checker.inquiry import Inquiry
from derive.checker.library import Shelf
from derive.checker.ordering import in_order
from derive.checker.search import CHEAP, Proof, Question, answer, contradiction
from derive.checker.support import Offer, Support, core, granted, unmet
from derive.prover.problem import Problem
from derive.reader.model import Result
from derive.terms import Integrable, Term


@dataclass(frozen=True)
class Argument:
    """A proof, with the earlier steps that it used accounted for."""

    proof: Proof
    support: Support
    needs: tuple[Term, ...] = ()
    leaned: tuple[int, ...] = ()  # the steps that it used directly
    open: tuple[int, ...] = ()  # those of them that rest on something unproved
    doubtful: tuple[Term, ...] = ()

    @property
    def is_complete(self) -> bool:
        return not (self.needs or self.support.unproved)

    @property
    def shortfall(self) -> tuple[bool, bool, int]:
        return bool(self.doubtful), bool(self.support.unproved), len(self.needs) + len(self.open)


def best(*arguments: Argument | None) -> Argument | None:
    return min(filter(None, arguments), key=lambda argument: argument.shortfall, default=None)


class Prover:
    """Looks for arguments for one step."""

    def __init__(self, inquiry: Inquiry, claim: Claim) -> None:
        self.inquiry, self.case, self.claim = inquiry, inquiry.case, claim

    def question(self, shelf: Shelf | None, offers: Sequence[Offer] = ()) -> Question:
        step = self.claim.step
        lines = tuple(dict.fromkeys(offer.formula for offer in offers if offer.name is None))
        problem = Problem(
            self.claim.formula,
            self.claim.hypotheses_beside(lines) if lines else self.claim.hypotheses,
            lines,
            tuple(offer.lemma for offer in offers if offer.name is not None),
            self._choices() if offers else (),
            step.hints,
        )
        # A theorem is proved from its own proof, even where there is a shorter way.
        spare = () if self.case.options.strict or step.states is not None else lines
        return Question(problem, shelf, step.place.line in self.case.options.explain, spare)

    def _choices(self) -> tuple[Term, ...]:
        result = self.case.outline.result_of(self.claim)
        return tuple(dict.fromkeys((*self.claim.step.choices, *(result.choices if result else ()))))

    async def offers(self) -> list[Offer]:
        """The outline's offers, but for those that a first look has discredited."""
        return [offer for offer in self.case.outline.offers(self.claim) if await self._fit(offer)]

    async def _fit(self, offer: Offer) -> bool:
        for number in offer.sources:
            source, look = self.case.outline.claims[number], await self.case.screened[number]
            if look.contradiction:
                return False
            if look.counterexample is None or look.counterexample.kind != "false":
                continue
            # It may still hold of the particular things that the author has in mind.
            if not source.is_open_ended or (offer.name and source.step.states is None):
                return False
        return True

    async def argue(
        self,
        shelf: Shelf,
        offers: list[Offer],
        conditions: tuple[Term, ...],
        fails: bool,
        effort: float = 1.0,
    ) -> Argument | None:
        """`fails` says that the claim is known to need more than its hypotheses."""
        search = partial(self._once, shelf, conditions, fails)
        found, used = await search(offers, effort)
        argument = found
        while argument is not None and not argument.is_complete:
            # A step that needs conditions anyway may as well have those of earlier lines.
            owed = {need for need in argument.needs if not fails or _is_finiteness(need)}
            sure = [offer for offer in offers if await self._is_sure(offer, fails, owed)]
            if all(offer in sure for offer in used):
                break
            unsure = [offer for offer in used if offer not in sure]
            argument, used = await search(sure, effort)
            if argument is None and found is not None and len(found.open) > 1:
                # A proof keeps premises that it does not need. The last line is often enough.
                nearest = [offer for offer in unsure if found.open[-1] in offer.sources]
                shorter, _ = await search(sure + nearest, CHEAP)
                found = best(found, shorter)
            found, offers = best(found, argument), sure
        return found if found is None or await self._is_consistent(found) else None

    async def _once(
        self,
        shelf: Shelf,
        conditions: tuple[Term, ...],
        fails: bool,
        offers: list[Offer],
        effort: float,
    ) -> tuple[Argument | None, list[Offer]]:
        """An argument that leans on nothing refuted, and the offers that it used."""
        while True:
            question = self.question(shelf, offers)
            tried = await self.inquiry.search(attempt, question, conditions, fails, effort)
            if tried is None:
                return None, []
            taken = tried.proof.used.difference(question.problem.hypotheses)
            supports = {o: await self._support(o) for o in offers if o.formula in taken}
            void = [offer for offer, support in supports.items() if support is None]
            if not void:
                return await self._account(tried, shelf, offers, supports), list(supports)
            offers = [offer for offer in offers if offer not in void]

    async def _is_consistent(self, argument: Argument) -> bool:
        """Unproved lines that contradict each other would give any step."""
        claims = [self.case.outline.claims[number] for number in argument.open]
        lines = [c.formula for c in claims if all(f in self.claim for f in c.granted)]
        if not lines or (self.claim.supposed and self.case.outline.seeks_absurdity(self.claim)):
            return True
        together = (*self.claim.related, *argument.needs, *lines)
        return not await self.inquiry.run(contradiction, together)

    async def tidied(self, argument: Argument) -> Argument:
        """Without the needs that follow from the others."""
        support = argument.support
        for need, proof in (
            await self.inquiry.run(redundant, argument.needs, self.claim.hypotheses) or ()
        ):
            support = support.cut(need, Support(proof.used))
        return replace(argument, support=support, needs=self._needs(support))

    def alone(self, proof: Proof) -> Argument:
        """For a proof from the hypotheses and the library."""
        support = Support(proof.used, cited=proof.cited)
        return Argument(proof, support, self._needs(support))

    def on_authority(self, result: Result) -> Argument:
        """For a statement whose proof is a reference."""
        name = result.name or result.title or result.kind
        used = frozenset(self.claim.hypotheses)
        return self.alone(Proof(used, (), frozenset([name]), (f"cited from {result.cited}",)))

    async def _support(self, offer: Offer) -> Support | None:
        """What the offer rests on, or None if it may not be used."""
        total = Support()
        for number in offer.sources:
            standing = await self.case.settled[number]
            if standing.support is None:
                return None
            total |= standing.support
        if len(offer.sources) > 1 and not await self._follows_from_links(offer):
            return None
        support = offer.support(total)
        is_line = self.case.outline.claims[offer.sources[-1]].step.states is None
        return None if offer.name and is_line and support.unproved else support

    async def _follows_from_links(self, offer: Offer) -> bool:
        links = granted(self.case.outline.claims[number].formula for number in offer.sources)
        question = Question(Problem(offer.claim, links), None)
        return await self.inquiry.run(answer, question, CHEAP) is not None

    async def _is_sure(self, offer: Offer, conditions_allowed: bool, owed: set[Term]) -> bool:
        for number in offer.sources:
            standing = await self.case.settled[number]
            support = standing.support and offer.support(standing.support)
            if support is None or support.unproved or not owed.isdisjoint(support.formulas):
                return False
            if standing.verdict != "proved" and not conditions_allowed:
                return False
        return True

    async def _account(
        self,
        tried: Attempt,
        shelf: Shelf,
        offers: list[Offer],
        supports: dict[Offer, Support | None],
    ) -> Argument:
        support = self._total(tried.proof, supports)
        for debt in self._needs(support):
            is_offered = any(offer.formula == debt for offer in supports)
            if _is_finiteness(debt) and (is_offered or debt not in tried.proof.used):
                support = await self._shown_finite(debt, support, shelf, offers)
        leaned = _sources(supports)
        unsure = _sources(offer for offer, own in supports.items() if own and own.unproved)
        settled = [(number, await self.case.settled[number]) for number in unsure]
        unsure = tuple(n for n, standing in settled if standing.verdict != "proved") or unsure
        return Argument(tried.proof, support, self._needs(support), leaned, unsure, tried.doubtful)

    @staticmethod
    def _total(proof: Proof, supports: dict[Offer, Support | None]) -> Support:
        known = {offer.formula: own for offer, own in supports.items() if own is not None}
        total = Support(proof.used.difference(known), cited=proof.cited)
        for own in known.values():
            total |= own
        return total

    async def _shown_finite(
        self, debt: Term, support: Support, shelf: Shelf, offers: list[Offer]
    ) -> Support:
        """Prove that an expectation which only earlier lines write is finite."""
        clean: dict[Offer, Support | None] = {}
        for offer in offers:
            if len(offer.sources) == 1 and await self._is_sure(offer, False, set()):
                own = await self._support(offer)
                if own is not None and not self._needs(own):
                    clean[offer] = own
        question = self.question(shelf, list(clean))
        proof = await self.inquiry.search(answer, replace(question.about(debt), explain=False))
        if proof is None:
            return support
        used = {offer: own for offer, own in clean.items() if offer.formula in proof.used}
        return support.cut(debt, self._total(proof, used))

    def _needs(self, support: Support) -> tuple[Term, ...]:
        claim = self.claim
        if support.formulas.issubset(claim.hypotheses):
            return ()
        is_exacting = claim.step.states is not None or claim.may_lack_means
        laws = claim.about_laws(support.formulas)
        return tuple(in_order(unmet(support, claim, laws, is_exacting)))


def _is_finiteness(formula: Term) -> bool:
    return isinstance(core(formula), Integrable)


def _sources(offers: Iterable[Offer]) -> tuple[int, ...]:
    return tuple(sorted({number for offer in offers for number in offer.sources}))
