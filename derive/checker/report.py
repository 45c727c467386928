"""What a check finds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from derive.reader.model import Definition, Notice, Place
from derive.refuter.witness import Counterexample
from derive.terms import Term

Verdict = Literal["proved", "conditional", "refuted", "undecided", "unread"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

Phrase = tuple[str | Term, ...]  # words with formulas among them, which each format prints its way


def listed(terms: Sequence[Term]) -> Phrase:
    return tuple(part for term in terms for part in (", ", term))[1:]


@dataclass(frozen=True)
class CheckedStep:
    """A step and its verdict. `claim` is the step as it was read, and is None if it was not."""

    place: Place
    position: int
    source: str
    claim: Term | None
    verdict: Verdict
    given: tuple[Term, ...] = ()  # the hypotheses that bear on it
    by: tuple[str, ...] = ()
    cited: tuple[str, ...] = ()
    needs: tuple[Phrase, ...] = ()
    repair: Phrase | None = None
    counterexample: Counterexample | None = None
    notes: tuple[Phrase, ...] = ()
    sides: tuple[str, str] | None = None  # the two values, where both sides are numbers
    conventions: tuple[str, ...] = ()
    proof: tuple[Phrase, ...] = ()  # only where an explanation was asked for
    seconds: float = 0.0


@dataclass
class FileReport:
    """`errors` say why the file, or a part that strict mode requires, could not be checked."""

    path: str
    steps: list[CheckedStep] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    skipped: list[Place] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    text: str | None = None  # of a document that is in no file


@dataclass
class Report:
    files: list[FileReport]
    opened: Sequence[Path] = ()  # includes and files of macros, with steps or without

    @property
    def steps(self) -> list[CheckedStep]:
        return [step for file in self.files for step in file.steps]

    @property
    def errors(self) -> list[str]:
        return [error for file in self.files for error in file.errors]

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(step.verdict for step in self.steps)

    @property
    def status(self) -> int:
        """The exit status of `derive check`."""
        counts = self.counts
        if self.errors:
            return 2
        if counts["refuted"]:
            return 1
        return 0 if set(counts) == {"proved"} else 3

    @property
    def proved(self) -> bool:
        """Whether there are steps, and all of them are proved."""
        return self.status == 0
