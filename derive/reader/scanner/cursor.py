"""A position in a text, read a token at a time, with room for what macros expand to."""

import re
from collections.abc import Container, Iterable, Sequence

from derive.reader import limits
from derive.reader.items import Source
from derive.reader.limits import ReadError
from derive.reader.tokens import Token

PARAGRAPH = "\\par"
_BREAK, _SPACE, _COMMENT, _ENVIRONMENT = 1, 2, 3, 4
_DIRECTIVE = re.compile(r"%+\s*derive:[ \t]*(.*)")


def _token_pattern(line_start: str, comment: str) -> re.Pattern[str]:
    blank = r"(?:[^\S\n]|[\u200b\ufeff])"
    newline = rf"\n{line_start}"
    return re.compile(
        rf"[!-$&-\[\]-}}]| (?!\s)|({blank}*+{newline}{blank}*+\n)"
        rf"|({blank}*+{newline}{blank}*+|{blank}++|~|\\(?=\n))|({comment})"
        r"|(\\(?:begin|end)[ \t]*\{[^{}\n\\#]{1,80}\})|\\[A-Za-z@]+|\\.|."
    )


LATEX = _token_pattern("", r"%[^\n]*+(?:\n[ \t]*+(?!\n))?")
# In Markdown nobody means "5%" as a comment, or a comment to hide the end of its formula.
_MARKDOWN_COMMENT = r"(?<![0-9])%[^\n$]*+"
MARKDOWN = _token_pattern("", _MARKDOWN_COMMENT)
QUOTED_MARKDOWN = _token_pattern(r"(?>(?:[ \t]*>){0,99})", _MARKDOWN_COMMENT)


def spell(tokens: Iterable[Token]) -> str:
    return "".join([token.text for token in tokens]).strip()


class Cursor:
    """`pending` is a stack of tokens that come before the text at `position`."""

    def __init__(
        self, source: Source, pattern: re.Pattern[str], start: int = 0, end: int | None = None
    ) -> None:
        self.source = source
        self.text = source.text
        self.pattern = pattern
        self.position = start
        self.end = len(self.text) if end is None else end
        self.pending: list[Token] = []
        self.directives: dict[int, tuple[int, int]] = {}  # comments passed, and their contents
        self.conditions: list[bool] = []  # for each open \if, whether it is known to be true
        self._work = 0
        self._call_work = 0
        self._call_position = -1

    def refusal(self, offset: int, reason: str) -> ReadError:
        place = self.source.place(offset)
        return ReadError(f"{place.path}:{place.line}: {reason}")

    def next(self) -> Token | None:
        if self.pending:
            return self.pending.pop()
        while match := self.pattern.match(self.text, self.position, self.end):
            start, self.position = match.span()
            kind, text = match.lastindex, match[0]
            if kind == _COMMENT:
                if directive := _DIRECTIVE.match(self.text, start, self.position):
                    self.directives[start] = directive.span(1)
                continue
            if kind == _BREAK:
                text = PARAGRAPH
                self.position -= 1  # the next line is still seen to start
            elif kind == _SPACE:
                text = " "
            elif kind == _ENVIRONMENT:
                text = "".join(text.split())
            return tuple.__new__(Token, (text, start))
        return None

    def copy_until(self, out: list[Token], stops: Container[str], more: Container[str]) -> None:
        """Move the ordinary tokens that come next in the text to `out`: the reader's inner loop."""
        append, new = out.append, tuple.__new__
        for match in self.pattern.finditer(self.text, self.position, self.end):
            text = match[0]
            if match.lastindex or text in stops or text in more:
                self.position = match.start()
                return
            append(new(Token, (text, match.start())))
        self.position = max(self.position, self.end)

    def push(self, tokens: Sequence[Token]) -> None:
        self.pending.extend(reversed(tokens))

    def push_expansion(self, tokens: Sequence[Token], call: Token) -> None:
        if self._call_position != self.position:
            self._call_position, self._call_work = self.position, 0
        self._call_work += len(tokens) + 1
        reason = f"{call.text} expands past the limit of {limits.MAX_EXPANDED_TOKENS:,} tokens"
        if self._call_work > limits.MAX_EXPANDED_TOKENS:
            raise self.refusal(call.offset, reason)
        self.charge(len(tokens) + 1, call.offset, reason)
        self.push(tokens)

    def charge(self, work: int, offset: int, reason: str) -> None:
        """Count work beyond one pass over the text, so that reading stays linear."""
        self._work += work
        if self._work > limits.MAX_EXPANDED_TOKENS + limits.WORK_PER_CHARACTER * self.position:
            raise self.refusal(offset, reason)

    def rewind(self, position: int) -> None:
        """Go back after a search for a closing delimiter that failed."""
        distance, self.position = self.position - position, position
        self.charge(distance // 4, position, "too many braces or formulas are never closed")

    def _undo(self, taken: list[Token], position: int, pending: int) -> None:
        self.rewind(position)
        self.push(taken[:pending])

    def peek(self) -> str:
        """The next token that is not a space, which stays unread."""
        for token in reversed(self.pending):
            if token.text != " ":
                return token.text
        character = self.text[self.position : min(self.position + 1, self.end)]
        if character in "{}[]()^_$*,.=":
            return character
        position, pending, self.pending = self.position, self.pending, []
        following = self.next_visible()
        self.position, self.pending = position, pending
        return following.text if following else ""

    def next_visible(self) -> Token | None:
        while (token := self.next()) and token.text == " ":
            pass
        return token

    def accept(self, text: str) -> bool:
        return self.peek() == text and self.next_visible() is not None

    def until(self, closer: str, opener: str = "") -> list[Token] | None:
        """The tokens before `closer`, outside braces. If there is none, nothing is read."""
        position, pending = self.position, len(self.pending)
        taken: list[Token] = []
        depth = inner = 0
        while token := self.next():
            text = token.text
            if depth == 0 and text == closer:
                if inner == 0:
                    return taken
                inner -= 1
            taken.append(token)
            if text == "{":
                depth += 1
                if depth > limits.MAX_NESTING:
                    reason = f"braces nest past the limit of {limits.MAX_NESTING}"
                    raise self.refusal(token.offset, reason)
            elif text == "}":
                depth -= 1
            elif depth == 0 and text == opener:
                inner += 1
            if depth < 0 or (text == PARAGRAPH and depth == 0 and closer != "}"):
                break
        self._undo(taken, position, pending)
        return None

    def delimited(self, opener: str = "[", closer: str = "]") -> list[Token] | None:
        """An argument between delimiters, if one comes next."""
        if self.peek() != opener or (first := self.next_visible()) is None:
            return None
        tokens = self.until(closer, opener if opener != "{" else "")
        if tokens is None:
            self.pending.append(first)
        return tokens

    def argument(self) -> list[Token] | None:
        """A group without its braces, or one token."""
        following = self.peek()
        if following == "{":
            return self.delimited("{", "}")
        if following in ("", "}", "$", PARAGRAPH):
            return None
        token = self.next_visible()
        return [token] if token else None

    def word(self) -> str:
        return spell(self.argument() or ())

    def skip_arguments(self, count: int) -> None:
        """Pass a star, and `count` arguments with the optional ones before them."""
        if count:
            self.accept("*")
        for _ in range(count):
            while self.delimited() is not None:
                pass
            self.argument()

    def skip_past(self, text: str) -> bool:
        """Pass raw text, in which no character is special."""
        while self.pending:
            if self.pending.pop().text == text:
                return True
        found = self.text.find(text, self.position, self.end)
        if found < 0:
            position, self.position = self.position, self.end
            self.rewind(position)
            return False
        self.position = found + len(text)
        return True
