"""Collect items: join runs of prose, keep blocks nested, put footnotes after their paragraph."""

import unicodedata
from dataclasses import dataclass

from derive.reader import limits
from derive.reader.items import Begin, Break, End, Heading, Item, ListItem, Source, Span, Text
from derive.reader.limits import ReadError

_NO_HEADING = 99
_BOUNDARIES = frozenset({Break, Begin, End, Heading, ListItem})


@dataclass
class _Open:
    begin: Begin
    closer: str | None  # None where the text has no closing marker
    level: int  # of the heading that opened it
    cell: int


class Stream:
    def __init__(self) -> None:
        self.items: list[Item] = []
        self.cells: list[Source] = []
        self._open: list[_Open] = []
        self._words: list[str] = []
        self._span: Span | None = None
        self._footnotes: list[Item] = []

    def write(self, text: str, source: Source, start: int, end: int) -> None:
        if self._span is not None and self._span.source is not source:
            self._flush()
        if self._span is None:
            self._span = Span(source, start, end)
        self._span.end = max(self._span.end, end)
        self._words.append(text)

    def _flush(self) -> None:
        if self._span is None:
            return
        raw, span = "".join(self._words), self._span
        self._words, self._span = [], None
        text = unicodedata.normalize("NFC", " ".join(raw.split()))
        if not self._after_boundary() and raw[:1].isspace():
            text = " " + text
        if text.strip() and raw[-1].isspace():
            text += " "
        if text:
            self.items.append(Text(span, text))

    def _after_boundary(self) -> bool:
        return not self.items or type(self.items[-1]) in _BOUNDARIES

    def at_paragraph_start(self) -> bool:
        return self._after_boundary() and not any(word.strip() for word in reversed(self._words))

    def add(self, item: Item) -> None:
        self._flush()
        self.items.append(item)

    def _end_paragraph(self, span: Span) -> None:
        self._flush()
        if self.items and isinstance(last := self.items[-1], Text) and last.text == " ":
            self.items.pop()
        if self._footnotes:
            self.items += [Break(span), *self._footnotes]
            self._footnotes = []

    def paragraph(self, span: Span) -> None:
        self._end_paragraph(span)
        if not self._after_boundary():
            self.items.append(Break(span))

    def list_item(self, span: Span, label: str) -> None:
        self._end_paragraph(span)
        self.items.append(ListItem(span, label))

    def set_aside(self, footnote: list[Item]) -> None:
        self._footnotes += footnote

    def heading(self, span: Span, level: int, title: str, opens: Begin | None) -> None:
        """A heading inside a proof only divides it, and "Proof" as a heading starts no section."""
        if opens and opens.kind == "proof":
            self.begin_unclosed(opens, level)
            return
        while self._innermost_unclosed() and not self._open[-1].level < level:
            self._close(_empty(span))
        if opens is None and self._open and self._open[-1].begin.kind == "proof":
            self.paragraph(span)
            return
        self.close_unclosed(span)
        self._end_paragraph(span)
        self.items.append(Heading(span, level, title))
        if opens:
            self.begin(opens, None, level)

    def begin(self, begin: Begin, closer: str | None, level: int = _NO_HEADING) -> None:
        if len(self._open) >= limits.MAX_NESTING:
            place = begin.span.place
            raise ReadError(
                f"{place.path}:{place.line}: blocks nest past the limit of {limits.MAX_NESTING}"
            )
        if closer is not None:
            self._make_room(begin)
        self._end_paragraph(begin.span)
        self.items.append(begin)
        self._open.append(_Open(begin, closer, level, len(self.cells)))

    def begin_unclosed(self, begin: Begin, level: int = _NO_HEADING) -> None:
        """Open a block that lasts until an end-of-proof sign, a heading or the next marker."""
        last = self.items[-1] if self.items else None
        if isinstance(last, Begin) and last.kind == begin.kind and self.at_paragraph_start():
            last.title, last.number = last.title or begin.title, last.number or begin.number
            return
        self._make_room(begin)
        self.begin(begin, None, level)

    def _make_room(self, begin: Begin) -> None:
        """A claim inside a proof stays inside it, and so does the proof of that claim."""
        names = [entry.begin.name for entry in self._open]
        if begin.name == "claim" and "proof" in names:
            while self._innermost_unclosed() and len(self._open) > names.index("proof") + 1:
                self._close(_empty(begin.span))
        elif begin.kind == "proof" and names[-2:] == ["proof", "claim"]:
            if self._innermost_unclosed():
                self._close(_empty(begin.span))
        else:
            self.close_unclosed(begin.span)

    def _innermost_unclosed(self) -> bool:
        return bool(self._open) and self._open[-1].closer is None

    def close_unclosed(self, span: Span) -> None:
        while self._innermost_unclosed():
            self._close(_empty(span))

    def close_from(self, offset: int, span: Span) -> None:
        """End the blocks without closing markers that began at `offset` or later."""
        while self._innermost_unclosed() and self._open[-1].begin.span.start >= offset:
            self._close(_empty(span))

    def end_of_proof(self, span: Span) -> None:
        if self._innermost_unclosed():
            self._close(span)

    def end(self, closer: str, span: Span) -> bool:
        if all(entry.closer != closer for entry in self._open):
            return False
        while self._open[-1].closer != closer:
            self._close(_empty(span))
        self._close(span)
        return True

    def label(self, name: str) -> None:
        """A label names the innermost block, unless it has one or belongs to an item of a list."""
        if (
            self._open
            and not self._open[-1].begin.label
            and not isinstance(self.items[-1], ListItem)
        ):
            self._open[-1].begin.label = name

    def _close(self, span: Span) -> None:
        self._end_paragraph(span)
        entry = self._open.pop()
        opening = entry.begin.span
        if opening.source is span.source:
            parts = [span.source.text[opening.end : span.start]]
        else:
            between = [cell.text for cell in self.cells[entry.cell : -1]]
            parts = [opening.source.text[opening.end :], *between, span.source.text[: span.start]]
        self.items.append(End(span, entry.begin.kind, "\n\n".join(parts).strip()))

    def finish(self, span: Span) -> list[Item]:
        while self._open:
            self._close(span)
        self._end_paragraph(span)
        return self.items


def _empty(span: Span) -> Span:
    return Span(span.source, span.start, span.start)
