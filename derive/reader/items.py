"""What the scanner makes of a file: a flat stream of items, each with its place in the raw file."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from derive.reader.model import Notice, Place
from derive.reader.tokens import Token

Format = Literal["latex", "markdown", "notebook", "text"]
BlockKind = Literal["theorem", "definition", "example", "exercise", "remark", "proof"]

REFERENCE = "REF"  # the word that stands in prose for a cross-reference or a citation


@dataclass(frozen=True, eq=False)
class Source:
    """The text that offsets count in: a file, or one Markdown cell of a notebook.

    For a cell, `anchors` holds the offset, line and column at which each run of characters starts
    that the JSON text has one for one.
    """

    path: str
    text: str
    cell: int | None = None
    anchors: Sequence[tuple[int, int, int]] = ()

    @cached_property
    def _runs(self) -> Sequence[tuple[int, int, int]]:
        if self.anchors:
            return self.anchors
        runs, offset = [], 0
        for number, line in enumerate(self.text.split("\n"), 1):
            runs.append((offset, number, 1))
            offset += len(line) + 1
        return runs

    def place(self, offset: int) -> Place:
        start, line, column = self._runs[max(bisect_right(self._runs, (offset + 1,)) - 1, 0)]
        return Place(self.path, line, column + offset - start, self.cell)


@dataclass(slots=True)
class Span:
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def place(self) -> Place:
        return self.source.place(self.start)


@dataclass(slots=True)
class Text:
    """Prose without markup. White space is single spaces, and is kept at both ends."""

    span: Span
    text: str


@dataclass(slots=True)
class Math:
    """One formula. Its span includes the delimiters, and token offsets count in `span.source`.

    The tokens hold neither the delimiters nor the outer environment, whose name, without a star,
    is `environment`. Labels and tags are taken out of them, and come with their offsets.
    """

    span: Span
    tokens: list[Token]
    display: bool = False
    environment: str | None = None
    labels: tuple[Token, ...] = ()
    tags: tuple[Token, ...] = ()


@dataclass(slots=True)
class Break:
    """The end of a paragraph, or of a cell of a notebook or a table."""

    span: Span


@dataclass(slots=True)
class ListItem:
    """The start of an item. A `Break` follows the last one of a list."""

    span: Span
    label: str = ""


@dataclass(slots=True)
class Heading:
    """A smaller level is a larger part: `#` and `\\chapter` are 1, `##` and `\\section` 2."""

    span: Span
    level: int
    title: str


@dataclass(slots=True)
class Begin:
    """The opening marker of a block. Each has its `End`, and blocks nest properly.

    `name` is the English word ("lemma", "corollary", "solution"); a solution has the kind "proof".
    `references` are the labels, or the numbers, that a title such as "Proof of Lemma 2" names.
    """

    span: Span
    kind: BlockKind
    name: str
    title: str = ""
    number: str = ""
    label: str = ""
    references: tuple[str, ...] = ()


@dataclass(slots=True)
class End:
    """The closing marker, empty if the text has none. `body` is the block's content as written."""

    span: Span
    kind: BlockKind
    body: str = ""


@dataclass(slots=True)
class Directive:
    """A `derive:` comment. `text` follows the colon, and `items` is that text, scanned."""

    span: Span
    text: str
    items: list[Text | Math]


Item = Text | Math | Break | ListItem | Heading | Begin | End | Directive | Notice
