"""What the parser returns, and the error that it raises."""

from dataclasses import dataclass

from derive.reader.formulas.declarations import Declaration, Name
from derive.reader.model import Reading
from derive.terms import Term


class FormulaError(Exception):
    """A formula is not understood. `offset` is that of `token` in the source text."""

    def __init__(self, reason: str, token: str = "", offset: int = 0) -> None:
        super().__init__(reason, token, offset)
        self.reason, self.token, self.offset = reason, token, offset

    def __str__(self) -> str:
        return f"at `{self.token}`: {self.reason}" if self.token else self.reason


class UnsupportedError(FormulaError):
    """Sound mathematics that is out of scope. An event or a sum around it can still be opaque."""


@dataclass(frozen=True)
class Parsed:
    """A term or a formula. It is open in ω, and has defined symbols as they are written.

    `inferred` holds the names that the table lacks, or has only as inferred in another way.
    """

    term: Term
    inferred: tuple[Declaration, ...] = ()
    readings: tuple[Reading, ...] = ()
    conventions: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Defining:
    """`name = body`, where the body does not use the name. `explicit` is set for `:=` and its kin.

    `declaration` has the value, with definitions written out. It is not yet in any table.
    """

    name: Name
    declaration: Declaration
    body: Parsed
    explicit: bool


@dataclass(slots=True)
class Link:
    """One step of a statement. `claim` is None exactly when `error` says why.

    `offset` is that of the sign, and the link's text runs from `start` to the token at `last`.
    `claim`, `written`, `so_far` and the readings are open in ω, and have defined symbols as they
    are written. Only `written` keeps ≈ where the claim is about rounding.
    """

    offset: int
    position: int
    relation: str
    start: int
    last: int
    claim: Term | None = None
    written: Term | None = None
    so_far: Term | None = None
    error: FormulaError | None = None
    readings: tuple[Reading, ...] = ()
    conventions: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    defines: Defining | None = None  # where the link has the shape of a definition


@dataclass(frozen=True)
class Chain:
    links: tuple[Link, ...]
    inferred: tuple[Declaration, ...] = ()
