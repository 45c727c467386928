"""One step's searches: their share of the time limit, and what they know of earlier steps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import ParamSpec, TypeVar

from derive.checker.claim import Claim
from derive.checker.effort import Allowance, Meter, metered
from derive.checker.library import Shelf, library
from derive.checker.outline import Outline
from derive.checker.pool import Pool, Promise
from derive.checker.report import Verdict
from derive.checker.search import Screening
from derive.checker.support import Support

Inputs = ParamSpec("Inputs")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Options:
    strict: bool = False  # the rules of `--library`
    timeout: float = 30.0  # seconds for a step
    digits: int = 15
    explain: frozenset[int] = frozenset()  # lines whose proofs are wanted
    thorough: bool = False  # every step gets a full search, however long the document


@dataclass(frozen=True)
class Standing:
    """What later steps may know of a settled one. `support` is None if it is no fact at all."""

    verdict: Verdict
    support: Support | None


@dataclass
class Case:
    """What the steps of one document share."""

    outline: Outline
    pool: Pool
    options: Options
    screened: dict[int, Promise[Screening]] = field(default_factory=dict)
    settled: dict[int, Promise[Standing]] = field(default_factory=dict)

    def open(self, numbers: Iterable[int]) -> None:
        """These steps are about to be judged, so others must wait for them."""
        for number in numbers:
            self.screened[number], self.settled[number] = Promise(), Promise()

    def shelf(self, claim: Claim) -> Shelf:
        return self._strict_shelves[claim.number] if self.options.strict else Shelf()

    @cached_property
    def _strict_shelves(self) -> dict[int, Shelf]:
        """A step sees only the theorems before every library theorem that could rest on it.

        None of those may rest on a cited one, since the loaded library could not then say so.
        """
        positions = {name: position for position, name in enumerate(library())}
        shelves, shelf = {}, Shelf()
        for claim in reversed(self.outline.order):
            result = self.outline.result_of(claim)
            if result and result.name in positions:
                before = len(positions) if shelf.before is None else shelf.before
                shelf = Shelf(min(before, positions[result.name]), cited=False)
            shelves[claim.number] = shelf
        return shelves


class Inquiry:
    """Runs jobs for one step until its time is up. A job that fails gives None."""

    def __init__(self, case: Case, allowance: Allowance) -> None:
        self.case, self.meter = case, Meter(allowance)
        self.seconds = 0.0
        self.failure: str | None = None

    async def run(
        self, job: Callable[Inputs, Value], *inputs: Inputs.args, **named: Inputs.kwargs
    ) -> Value | None:
        left = self.case.options.timeout - self.seconds
        if self.failure or left <= 0:
            self.failure = self.failure or "the time limit was reached"
            return None
        outcome = await self.case.pool.submit(partial(job, *inputs, **named), left)
        self.seconds += outcome.seconds
        self.failure = outcome.failure
        return outcome.value

    async def search(
        self, job: Callable[Inputs, Value], *inputs: Inputs.args, **named: Inputs.kwargs
    ) -> Value | None:
        """A job that asks the prover, under what is left of the step's allowance."""
        if self.meter.is_spent:
            self.meter.cut_short = True
            return None
        whole = self.meter.allowance
        allowance = Allowance(whole.search, whole.step - self.meter.spent)
        if (found := await self.run(metered, partial(job, *inputs, **named), allowance)) is None:
            return None
        self.meter.spent += found[1].spent
        self.meter.cut_short |= found[1].cut_short
        return found[0]
