"""What a notation supplies to the printer: a form for each construct, and how tightly it binds."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import ClassVar

from derive.terms.core import Term


class Level(IntEnum):
    """From the loosest to the tightest."""

    CLAUSE = auto()
    IMPLICATION = auto()
    CONNECTIVE = auto()
    RELATION = auto()
    SUM = auto()
    NEGATIVE = auto()
    OPEN = auto()  # Σ aᵢ or ln x, which would swallow a factor that follows
    QUOTIENT = auto()
    PRODUCT = auto()
    FACTOR = auto()
    ATOM = auto()


@dataclass(frozen=True)
class Piece:
    """Printed text. `closed` is another spelling that binds tighter: ln(x) for ln x."""

    text: str
    level: Level = Level.ATOM
    closed: "Piece | None" = None


@dataclass(frozen=True)
class Form:
    """A template with slots #1, #2, …. A part that is looser than its slot `needs` is bracketed."""

    template: str
    level: Level = Level.ATOM
    needs: tuple[Level, ...] = ()


Construct = type[Term] | str


def relation(template: str) -> Form:
    return Form(template, Level.RELATION)


def factor(template: str, *needs: Level) -> Form:
    return Form(template, Level.FACTOR, needs)


def operator(template: str) -> Form:
    """Σ, sup, lim and their like. The first slot is the body."""
    return Form(template, Level.OPEN, (Level.OPEN,))


def connective(template: str, level: Level = Level.CONNECTIVE) -> Form:
    return Form(template, level, (Level(level + 1), Level(level + 1)))


class Notation(ABC):
    forms: ClassVar[Mapping[Construct, Form]]
    # The functions that are written like ln.
    functions: ClassVar[Mapping[type[Term], str]]

    @abstractmethod
    def spell(self, latex: str) -> str:
        """A symbol's name, or a decimal as it was typed."""

    @abstractmethod
    def fill(self, template: str, parts: Sequence[str]) -> str: ...

    @abstractmethod
    def juxtaposes(self, left: Term, right: Term, right_text: str) -> bool:
        """Whether two neighbouring factors are clear with no dot between them."""

    @abstractmethod
    def raises_e_to(self, exponent: str) -> bool:
        """Whether e^… reads better than exp(…)."""

    def write(self, construct: Construct, *parts: Piece) -> Piece:
        form = self.forms[construct]
        fitted = [*map(self.fit, parts, form.needs), *parts[len(form.needs) :]]
        return Piece(self.fill(form.template, [part.text for part in fitted]), form.level)

    def fit(self, piece: Piece, need: Level) -> Piece:
        if piece.level >= need:
            return piece
        if piece.closed and piece.closed.level >= need:
            return piece.closed
        return self.write("brackets", piece)
