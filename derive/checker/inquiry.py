"""One step's searches: their share of the time limit, and what they know of earlier steps."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import ParamSpec, TypeVar

from derive.checker.claim import Claim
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
    screened: dict[int, Promise[Screening]] = field(init=False)
    settled: dict[int, Promise[Standing]] = field(init=False)

    def __post_init__(self) -> None:
        self.screened = {number: Promise() for number in self.outline.claims}
        self.settled = {number: Promise() for number in self.outline.claims}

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

    def __init__(self, case: Case) -> None:
        self.case = case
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
