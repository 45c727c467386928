"""What the reader makes of a file: steps, each with everything that is in scope at it.

Every formula here is closed (ω is under `AlmostSurely`), and has the document's definitions
written out, except `Step.written`.
"""

from dataclasses import dataclass, field
from typing import Literal

from derive.terms import Sym, Term


@dataclass(frozen=True)
class Place:
    """In the raw file, from 1. In a notebook, in the JSON text."""

    path: str
    line: int
    column: int
    cell: int | None = None


@dataclass(frozen=True)
class Notice:
    """Something to tell the user that is not a step: an unclosed `$`, a refused include."""

    place: Place
    message: str


@dataclass(frozen=True)
class Assumption:
    """One hypothesis. A `supposition` is made inside a proof, and its theorem does not have it."""

    formula: Term
    place: Place
    text: str
    kind: Literal["hypothesis", "supposition"] = "hypothesis"


@dataclass(frozen=True)
class Definition:
    """`value` is a `Lam` where the symbol is a function or is random."""

    symbol: Sym
    value: Term
    place: Place
    text: str


@dataclass(frozen=True)
class Reading:
    """Another meaning that a careful reader might give a step, with its further hypotheses."""

    claim: Term
    description: str
    assumptions: tuple[Assumption, ...] = ()
    doubts: tuple[str, ...] | None = None  # its own, if it is sure enough to show an error


@dataclass(frozen=True)
class Caveat:
    """Where the reading may say more than the text, which bars `proved`.

    `probe` is the claim with 1/1{domain} for a function. It is defined if the caveat is needless.
    """

    text: str
    probe: Term | None = None


@dataclass(frozen=True)
class Step:
    """One link of a chain, or a stated relation. `claim` is None exactly when `unread` says why."""

    place: Place
    position: int
    source: str
    claim: Term | None
    written: Term | None = None  # with defined symbols and ≈ as the author has them
    unread: str | None = None
    # The links of one chain share this number; `so_far` relates its first term to this link's last.
    chain: int = 0
    so_far: Term | None = None
    readings: tuple[Reading, ...] = ()
    assumptions: tuple[Assumption, ...] = ()
    definitions: tuple[Definition, ...] = ()  # those that the step uses
    undeclared: frozenset[Sym] = frozenset()  # symbols of which the text never says what they are
    # Assuming sentences and opaque notation that were not understood. Any of them bars `refuted`.
    doubts: tuple[str, ...] = ()
    caveats: tuple[Caveat, ...] = ()
    conventions: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()  # reasons that the author gives
    choices: tuple[Term, ...] = ()  # values that the author has picked, as in "take λ = 4t/n"
    states: int | None = None  # index in `Document.results` of the result that this step states
    proves: int | None = None  # index of the result in whose proof it stands


@dataclass(frozen=True)
class Result:
    """A theorem, lemma or corollary.

    `statement` and `proof` are Markdown or LaTeX as written. `name` is the library name, from a
    `derive: name NAME` comment, and `cited` the reference of a `derive: cited REFERENCE` comment.
    """

    place: Place
    kind: str
    title: str
    statement: str
    proof: str | None = None
    name: str | None = None
    cited: str | None = None
    choices: tuple[Term, ...] = ()  # values picked in the statement and its proof


@dataclass
class Document:
    """One file with those that it includes. Steps are in reading order."""

    path: str
    steps: list[Step] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    skipped: list[Place] = field(default_factory=list)
    absurdities: list[Place] = field(default_factory=list)  # where it speaks of a contradiction
