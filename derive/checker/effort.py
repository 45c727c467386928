"""How much search a step may have. It is counted in full searches, so that verdicts repeat."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TypeVar

Value = TypeVar("Value")


@dataclass(frozen=True)
class Allowance:
    search: float  # for one question to the prover
    step: float  # for all of a step's questions together


GLANCE = Allowance(0.03, 0.06)
BRIEF = Allowance(0.12, 0.3)
MODERATE = Allowance(0.4, 1.0)
DEEP = Allowance(1.0, 1.5)
FULL = Allowance(1.0, 3.0)
UNLIMITED = Allowance(1.0, math.inf)


@dataclass
class Meter:
    """`cut_short` is set once a search fails that a larger allowance would have let go on."""

    allowance: Allowance = UNLIMITED
    spent: float = 0.0
    cut_short: bool = False

    @property
    def is_spent(self) -> bool:
        return self.spent >= self.allowance.step

    @property
    def is_glance(self) -> bool:
        return self.allowance.search <= GLANCE.search

    def renew(self) -> None:
        """Leave room for one more search, as another reading of the step needs."""
        self.allowance = replace(
            self.allowance, step=max(self.allowance.step, self.spent + self.allowance.search)
        )

    def grant(self, wanted: float) -> float:
        return max(min(wanted, self.allowance.search, self.allowance.step - self.spent), 0.0)


_METER: ContextVar[Meter | None] = ContextVar("meter", default=None)


def meter() -> Meter:
    """That of the job under way."""
    return _METER.get() or Meter()


@contextmanager
def metering(allowance: Allowance) -> Iterator[Meter]:
    token = _METER.set(own := Meter(allowance))
    try:
        yield own
    finally:
        _METER.reset(token)


def metered(job: Callable[[], Value], allowance: Allowance) -> tuple[Value, Meter]:
    with metering(allowance) as own:
        return job(), own
