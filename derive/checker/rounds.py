"""A document's steps are judged in rounds: all briefly, then the open ones with more search.

Most steps are settled at once, and most of the rest are out of reach at any cost. So the rounds
end when the document's budget for search that settles nothing is spent.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from derive.checker.claim import Claim
from derive.checker.effort import BRIEF, DEEP, FULL, GLANCE, MODERATE, UNLIMITED, Allowance
from derive.checker.inquiry import Case
from derive.checker.judge import Judgement, judge
from derive.checker.pool import together
from derive.checker.report import CheckedStep

FEW_STEPS = 6  # a document this short needs no rounds
# Past these many steps, the first round only glances at a lone relation, and at a link of a chain.
MANY_STEPS, VERY_MANY_STEPS = 30, 60
FRUITLESS = 9.0  # full searches that a document may spend in vain
LEAST_FRUITLESS = 3.5  # of them after the first round
OVERHEAD = 0.04  # what the refuter adds to a step, in full searches
REFUND = 0.3  # the share of a search that paid, which is added to the budget
CUT_SHORT = "the search was cut short, as the document is long; --thorough goes on with it"
_RANK = {"unread": 0, "undecided": 0, "conditional": 1, "refuted": 2, "proved": 2}


async def judge_all(case: Case, on_first_verdict: Callable[[], None]) -> dict[int, CheckedStep]:
    rounds = _Rounds(case, on_first_verdict)
    claims = list(case.outline.claims.values())
    await rounds.judge(claims)
    open_ones = (found for found in rounds.found.values() if found.report.verdict != "proved")
    budget = max(FRUITLESS - sum(found.spent + OVERHEAD for found in open_ones), LEAST_FRUITLESS)
    for allowance, share in ((BRIEF, 2 / 3), (MODERATE, 2 / 3), (DEEP, 1)):
        claims.sort(key=rounds.promise, reverse=True)
        budget = (1 - share) * budget + await rounds.raise_to(allowance, claims, share * budget)
    return {number: rounds.report(number) for number in rounds.found}


class _Rounds:
    def __init__(self, case: Case, on_first_verdict: Callable[[], None]) -> None:
        self.case, self.on_first_verdict = case, on_first_verdict
        self.found: dict[int, Judgement] = {}
        self.seconds = dict.fromkeys(case.outline.claims, 0.0)
        self.allowances = {n: self._first(claim) for n, claim in case.outline.claims.items()}

    def _first(self, claim: Claim) -> Allowance:
        options = self.case.options
        if options.strict or options.thorough or claim.step.place.line in options.explain:
            return UNLIMITED
        outline = self.case.outline
        if len(outline.claims) <= FEW_STEPS:
            return FULL
        many = VERY_MANY_STEPS if outline.is_link(claim) else MANY_STEPS
        return BRIEF if len(outline.claims) <= many else GLANCE

    async def judge(self, claims: Sequence[Claim]) -> None:
        self.case.open(claim.number for claim in claims)
        await together([self._judge(claim) for claim in claims])

    async def _judge(self, claim: Claim) -> None:
        found = await judge(self.case, claim, self.allowances[claim.number])
        if claim.number not in self.found:
            self.on_first_verdict()
        self.found[claim.number] = found
        self.seconds[claim.number] += found.report.seconds

    def promise(self, claim: Claim) -> tuple[int, int]:
        """First a likely error, then a link that may be true, is open and is understood."""
        found, is_link = self.found[claim.number], self.case.outline.is_link(claim)
        is_open = found.report.verdict == "undecided"
        score = 4 * is_link + 3 * (not found.is_false) + 2 * is_open + (not claim.step.doubts)
        return score + 8 * found.is_suspect, -claim.formula.size

    def _wants_more(self, number: int, allowance: Allowance) -> bool:
        return self.found[number].cut_short and self.allowances[number].search < allowance.search

    async def raise_to(self, allowance: Allowance, claims: Sequence[Claim], budget: float) -> float:
        """Judge again those that were cut short, and return what is left of the budget."""
        waiting = [claim for claim in claims if self._wants_more(claim.number, allowance)]
        gains = 0
        while waiting and budget > 0:
            # Where more search pays, the batches grow, so that there are few of them.
            size = max(int(budget / allowance.step), 1 + (budget > allowance.search), gains)
            batch, waiting = waiting[:size], waiting[size:]
            before = {claim.number: self.found[claim.number] for claim in batch}
            self.allowances |= dict.fromkeys(before, allowance)
            await self.judge(batch)
            changed = {n for n, old in before.items() if self.found[n].standing != old.standing}
            for number, old in before.items():
                new = self.found[number]
                is_gain = _RANK[new.report.verdict] > _RANK[old.report.verdict]
                gains = max(gains + (1 if is_gain else -1), 0)
                budget += REFUND * new.spent if is_gain else -new.spent - OVERHEAD
            await self._follow(changed)
            waiting = [claim for claim in waiting if self._wants_more(claim.number, allowance)]
        return budget

    async def _follow(self, changed: set[int]) -> None:
        """Judge again the steps that took one of these as unproved, until nothing changes."""
        while changed:
            before = {n: found for n, found in self.found.items() if found.rests_on & changed}
            await self.judge([self.case.outline.claims[number] for number in before])
            changed = {n for n, old in before.items() if self.found[n].standing != old.standing}

    def report(self, number: int) -> CheckedStep:
        report = replace(self.found[number].report, seconds=self.seconds[number])
        if report.verdict == "undecided" and self._wants_more(number, DEEP):
            return replace(report, notes=(*report.notes, (CUT_SHORT,)))
        return report
