"""Cutting prose into sentences. A display is part of its sentence, and so are the words in it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

from derive.reader.formulas import Statement, split_display
from derive.reader.items import Break, Directive, Item, ListItem, Math, Span, Text
from derive.reader.model import Notice
from derive.reader.prose.joining import whole_formulas
from derive.reader.prose.lexicon import Lexicon, Word
from derive.reader.prose.notation import heads, is_name, letters, sides, spelled
from derive.reader.tokens import Token

_LONGEST_QUOTE = 300
# With a capital letter these begin a sentence, even where the full stop before them is missing.
_BEGINNERS = {"let", "assume", "define", "set", "choose", "then", "thus", "since", "have", "if"}
_BEGINNERS |= {"all", "for", "now", "by", "write", "consider", "denote"}
_AFTER_DISPLAY = {"where", "such_that", "then", "and", "comma", "stop", "almost_surely"}
_AT_END = {" ", "\\,", "\\;", "\\:", "\\!", "\\ ", "\\quad", "\\qquad", "\\\\", "}", "&"}
_BOUND = re.compile(r"\(?(\\[a-z]+|[a-z])(?:[<>]|\\[lg](?:eq?|t))-?\d+\)?")
_BEFORE_LIST = {"is", "has", "if"}
_MARKS = {".": "stop", "。": "stop", ",": "comma", "，": "comma", ";": "semicolon"}


@dataclass(eq=False)
class Formula:
    """One statement of a display, or of inline mathematics."""

    math: Math
    statement: Statement
    tag: ClassVar[str] = "formula"

    def __post_init__(self) -> None:
        self.tokens = self.statement.tokens
        self.is_relation = self.statement.has_relation
        self.displayed = self.math.display
        self.text = spelled(self.tokens)


Piece = Word | Formula


@dataclass
class Sentence:
    pieces: list[Piece] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)

    @property
    def formulas(self) -> list[Formula]:
        return formulas_in(self.pieces)

    @cached_property
    def tags(self) -> set[str]:
        return {piece.tag for piece in self.pieces}

    @cached_property
    def text(self) -> str:
        text = " ".join("".join(self.parts).split())
        return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"


def _statements(tokens: Sequence[Token]) -> list[Statement]:
    """`Aᵢ, i ∈ [n]` is a family with its range, and does not put Aᵢ in [n]."""
    found = split_display(tokens)
    if len(found) != 1 or not found[0].has_relation or "," not in spelled(tokens):
        return found
    left = sides(tokens)[0][0]
    commas = [index for index, token in enumerate(left) if token.text == ","]
    if len(commas) == 1:
        family, index = left[: commas[0]], letters(left[commas[0] :])
        is_index = len(spelled(left[commas[0] + 1 :])) == 1 and is_name(family)
        if is_index and index and index <= letters(family) - heads(family):
            parts = split_display(family) + split_display(tokens[commas[0] + 1 :])
            return [replace(part, is_condition=bool(k)) for k, part in enumerate(parts)]
    return found


def _is_bound(statement: Statement) -> bool:
    """Whether it is like `x > 1`, which after another statement is a condition on it."""
    return _BOUND.fullmatch(spelled(statement.tokens)) is not None


def _is_range(statement: Statement, indices: set[str]) -> bool:
    """Whether it is like `i ∈ [n]`, for an index of the statement before."""
    text = spelled(statement.tokens[:4])
    return text[:1] in indices and text[1:].startswith("\\in")


def formulas_in(pieces: Iterable[Piece]) -> list[Formula]:
    return [piece for piece in pieces if isinstance(piece, Formula)]


def sentences(items: Iterable[Item], lexicon: Lexicon) -> Iterator[Sentence | Item]:
    """The items, with prose and mathematics gathered into sentences."""
    cutter = _Cutter(lexicon)
    for item in whole_formulas(items):
        if isinstance(item, Text):
            cutter.add_text(item)
        elif isinstance(item, Math):
            cutter.add_math(item)
        elif isinstance(item, Break):
            cutter.pause = None if cutter.in_list and not cutter.stopped else item
        elif isinstance(item, ListItem) and cutter.awaits_item():
            cutter.add_item()
        else:
            interrupts = isinstance(item, Directive | Notice) and not cutter.stopped
            if not interrupts or (cutter.pause is not None and cutter.after_display):
                cutter.finish()
            cutter.done.append(item)
        yield from cutter.done
        cutter.done.clear()
    cutter.finish()
    yield from cutter.done


@dataclass
class _Cutter:
    lexicon: Lexicon
    done: list[Sentence | Item] = field(default_factory=list)
    current: Sentence = field(default_factory=Sentence)
    pause: Break | None = None  # Markdown has one on each side of a display, even in a sentence
    after_display: bool = False
    stopped: bool = False
    in_list: bool = False  # the items of a list go on with the sentence

    def awaits_item(self) -> bool:
        """As after "If X and Y are"."""
        tags = [piece.tag for piece in self.current.pieces if piece.tag != "colon"]
        if self.stopped or "if" not in tags or "then" in tags[tags.index("if") :]:
            return False
        return self.in_list or tags[-1] in _BEFORE_LIST

    def add_item(self) -> None:
        pieces = self.current.pieces
        while pieces[-1].tag in ("colon", "comma", "semicolon", "and"):
            pieces.pop()
        pieces += [Word("and")] * self.in_list
        self.current.parts.append(" ")
        self.in_list, self.pause = True, None

    def finish(self) -> None:
        if self.current.pieces:
            self.done.append(self.current)
        if self.pause is not None:
            self.done.append(self.pause)
        self.current, self.pause = Sentence(), None
        self.after_display = self.stopped = self.in_list = False

    def add_text(self, item: Text) -> None:
        quoted = searched = start = 0
        last = ""
        for word in self.lexicon.words(item.text):
            first, _, rest = word.text.partition(" ")
            if word.text != last:  # a phrase with two meanings comes twice
                start, last = max(item.text.find(first, searched), searched), word.text
            may_begin = self.stopped or self.after_display or self.pause or word.tag in _BEGINNERS
            if may_begin and self._begins(word):
                self.current.parts.append(item.text[quoted:start])
                quoted = start
                self.finish()
            searched = start + (0 if rest else len(first))
            self.pause, self.after_display, self.stopped = None, False, word.tag == "stop"
            if not self.stopped:
                self.current.pieces.append(word)
                self.current.spans.append(item.span)
        self.current.parts.append(item.text[quoted:])

    def _begins(self, word: Word) -> bool:
        if self.after_display:
            if word.tag == "where":
                return False
            if self.stopped or word.text[0].isupper():
                return True
            return not (word.text[0].islower() or word.tag in _AFTER_DISPLAY)
        if self.stopped or self.pause is not None:
            return True
        if not (word.tag in _BEGINNERS and word.text[0].isupper() and self.current.pieces):
            return False
        last = self.current.pieces[-1]
        return last.tag == "formula" or last.text.endswith(".")

    def add_math(self, item: Math) -> None:
        pieces = list(self._pieces(item))
        if not pieces:
            return
        if self.stopped or (not item.display and self.pause is not None):
            self.finish()
        self.current.pieces += pieces
        self.current.spans.append(item.span)
        self.current.parts.append(f" {item.span.text} " if item.display else item.span.text)
        last = next((t.text for t in reversed(item.tokens) if t.text not in _AT_END), "")
        closes_bracket = [t.text for t in item.tokens[-4:]].count("\\right") > 0
        mark = None if closes_bracket and last == "." else _MARKS.get(last)
        if mark in ("comma", "semicolon"):
            self.current.pieces.append(Word(mark))
        self.pause, self.after_display, self.stopped = None, item.display, mark == "stop"

    def _pieces(self, item: Math) -> Iterator[Piece]:
        after_condition = after_bound = False
        indices: set[str] = set()
        statements = _statements(item.tokens)
        for number, statement in enumerate(statements):
            lead = self._inner_words(statement.lead)
            if statement.qualifies_next:
                lead = [Word("and")] * bool(number) + (lead or [Word("for")])
            elif (
                number
                and not lead
                and (
                    statement.is_condition
                    or _is_range(statement, indices)
                    or (_is_bound(statement) and not after_bound)
                )
            ):
                lead = [Word("for")]
            elif number and not lead and not after_condition:
                lead = [Word("and")]
            after_condition = statement.qualifies_next
            tokens = statement.tokens if len(statements) > 1 else ()
            indices = letters(tokens) - heads(tokens)
            after_bound = (
                len(statements) > 1
                and _is_bound(statement)
                and not (lead and lead[-1].tag == "for")
            )
            yield from lead
            if statement.comments and any(map(self._is_proviso, statement.comments.values())):
                yield Word("loosely")
            if statement.tokens:
                yield Formula(item, statement)
            yield from self._inner_words(statement.trail)
            if statement.qualifies_next:
                yield Word("comma")

    def _is_proviso(self, comments: list[str]) -> bool:
        """As "(if independent)" is, which stands where a reason would."""
        openings = (self._inner_words(comment.strip("() "))[:1] for comment in comments)
        return any(word.tag == "if" for opening in openings for word in opening)

    def _inner_words(self, text: str) -> list[Word]:
        return [word for word in self.lexicon.words(text) if word.tag != "stop"] if text else []
