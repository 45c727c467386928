"""Walk the body of a LaTeX document. Markdown may hold the same commands, and builds on this."""

import re
import unicodedata

from derive.reader import limits
from derive.reader.items import REFERENCE, Begin, Directive, Math, Span, Text
from derive.reader.model import Notice
from derive.reader.scanner import markers, vocabulary
from derive.reader.scanner.context import (
    INPUTS,
    PACKAGES,
    Context,
    included_name,
    load_packages,
    read_definitions,
)
from derive.reader.scanner.cursor import LATEX, PARAGRAPH, Cursor, spell
from derive.reader.scanner.definitions import DEFINERS, define
from derive.reader.scanner.formula import DISPLAYS, INVISIBLE, QED, Formula, read_formula
from derive.reader.scanner.macros import CONTROL, Macro, expand, follow_control, read_arguments
from derive.reader.scanner.stream import Stream
from derive.reader.tokens import Token

_CLOSERS = {"$": "$", "$$": "$$", "\\(": "\\)", "\\[": "\\]"}
_BEGIN_DOCUMENT = re.compile(r"^[^%\n]*\\begin[ \t]*\{document\}", re.M)
_REST_OF_PARAGRAPH = re.compile(r"(?>(?:[^\n]|\n(?![ \t]*\n)){0,2000})(?=\n[ \t]*\n|\Z)")
_DOLLAR = re.compile(r"(?<!\\)\$")
_OPENING_DOLLAR = re.compile(r"(?<=[^\W\d_]{2}[ \n]\$)[\w\\|(]|(?<=[.,;:][ \n]\$)[\w\\|(]")
_PLAIN_MARKER = re.compile(
    r"[ \t\n]*(?=[^\W\d_a-z])([^\W\d_]+(?: of \w+)?(?: ?\d+(?:\.\d+)*)?(?: ?\([^()\n]*\))?)"
    r"(?:[.:](?=\s)|[：。])"
)
_TITLE_AFTER_MARKER = re.compile(r"[ \t]*[(（]([^()（）\n]*)[)）][.:：。]?|[ \t]*[.:：。]")
_QED_WORD = re.compile(r"(?:Q\.?E\.?D\b|证毕|CQFD|c\.v\.d|C\.V\.D|ч\.т\.д|Ч\.т\.д)\.?")
_BRACED_TITLE = re.compile(r"\{[^{}$\\\n%]{0,80}\}")
_PROOF_OF = re.compile(
    r"\s*\(?(?:[Pp]roof |We (?:now |will |shall )*(?=prove ))?"
    r"((?:[Oo]f|prove) (?:[A-Z][a-z]+[ ~])?\\[a-zA-Z]*ref\{[^{}]*\})"
)
_END_OF_FOOTNOTE = "\\end of footnote"


class LatexWalker:
    # Atomic groups, since before Python 3.11.5 a possessive one keeps part of a failed repeat.
    # They take memory for each repeat, so the count is bounded.
    plain = re.compile(r"(?>(?:[^\\$%{}~&\n∎□■◻◼▢]++|\n(?![^\S\n]*\n)){1,5000})")

    def __init__(self, cursor: Cursor, context: Context) -> None:
        self.cursor = cursor
        self.context = context
        self.source = cursor.source
        self.macros = context.macros
        self._outer_streams: list[Stream] = []
        self._saved_macros: list[tuple[str, dict[str, Macro]]] = []

    @property
    def stream(self) -> Stream:
        return self.context.stream

    def span(self, start: int) -> Span:
        return Span(self.source, start, max(start, self.cursor.position))

    def write(self, text: str, start: int) -> None:
        self.stream.write(text, self.source, start, self.cursor.position)

    def walk_file(self) -> None:
        cursor = self.cursor
        if "{document}" in cursor.text and _BEGIN_DOCUMENT.search(cursor.text):
            read_definitions(cursor, self.context, stop="\\begin{document}")
            cursor.conditions.clear()
        self.walk()

    def walk(self) -> None:
        cursor = self.cursor
        while True:
            if not cursor.pending and self.read_raw():
                continue
            token = cursor.next()
            if cursor.directives:
                self._pass_directives()
            if token is None:
                break
            self.handle(token)
        while self._outer_streams:
            self._end_footnote(cursor.position)

    def read_raw(self) -> bool:
        """Read a run of plain prose, if one comes next."""
        cursor, start = self.cursor, self.cursor.position
        match = self.plain.match(cursor.text, start, cursor.end)
        if match is None:
            return False
        if self.stream.at_paragraph_start() and self._plain_marker(start):
            return True
        for qed in _QED_WORD.finditer(cursor.text, start, match.end()):
            self.stream.write(cursor.text[start : qed.start()], self.source, start, qed.start())
            self.stream.end_of_proof(Span(self.source, *qed.span()))
            start = qed.end()
        cursor.position = match.end()
        self.write(cursor.text[start : match.end()], start)
        return True

    def _plain_marker(self, start: int) -> bool:
        found = _PLAIN_MARKER.match(self.cursor.text, start, self.cursor.end)
        begin = found and markers.marker(Span(self.source, found.start(1), found.end()), found[1])
        if found and begin:
            self.cursor.position = found.end()
            self.stream.begin_unclosed(begin)
        return bool(begin)

    def emphasised_marker(self, start: int, text: str) -> bool:
        """Open the block that bold or italic `text` names, taking in a title that follows."""
        begin = markers.marker(self.span(start), text)
        if begin is None:
            return False
        cursor = self.cursor
        after = _TITLE_AFTER_MARKER.match(cursor.text, cursor.position)
        # Brackets with a formula in them may hold a hypothesis, and stay in the prose.
        if after and not cursor.pending and "$" not in after[0]:
            begin.span.end = cursor.position = after.end()
            begin.title = begin.title or markers.plain_title(after[1] or "")
        self.stream.begin_unclosed(begin)
        return True

    def _pass_directives(self) -> None:
        found, self.cursor.directives = self.cursor.directives, {}
        for start, (first, last) in found.items():
            self.directive(Span(self.source, start, last), first, last)

    def directive(self, span: Span, start: int, end: int) -> None:
        context = Context(self.macros)
        type(self)(Cursor(self.source, self.cursor.pattern, start, end), context).walk()
        scanned = context.stream.finish(span)
        items = [item for item in scanned if isinstance(item, Text | Math)]
        self.stream.add(Directive(span, " ".join(self.source.text[start:end].split()), items))
        for item in scanned:
            if isinstance(item, Notice):
                self.stream.add(item)

    def handle(self, token: Token) -> None:
        text, start = token
        macro = self.macros.table.get(text)
        if macro and macro.alias:
            text, macro = macro.alias, None
            token = Token(text, start)
        if text in vocabulary.SILENT or text in vocabulary.REFERENCES:
            self._command(token)  # however the author has restyled it
        elif text == "$":
            double = (
                self.cursor.pending[-1].text == "$" if self.cursor.pending else self._next_is("$")
            )
            self.math("$$" if double and self.cursor.next() else "$", start)
        elif text in _CLOSERS or text in DISPLAYS:
            self.math(text, start)
        elif text in QED:
            self.stream.end_of_proof(self.span(start))
        elif text == "{" and self.cursor.peek() in vocabulary.FONTS:
            self._emphasis(start, self.cursor.until("}"))
        elif len(text) == 1:
            if text not in "{}":
                self.write(" " if text == "&" else text, start)
        elif text.startswith("\\begin{"):
            self._begin(token, macro)
        elif text.startswith("\\end{"):
            self._end(token, macro)
        elif macro is None or macro.usual or not expand(self.cursor, token, macro):
            self._command(token)

    def _next_is(self, text: str) -> bool:
        return self.cursor.text.startswith(text, self.cursor.position, self.cursor.end)

    def math(self, opener: str, start: int) -> None:
        cursor = self.cursor
        resume, pending = cursor.position, bool(cursor.pending)
        closer = _CLOSERS.get(opener) or opener.replace("begin", "end", 1)
        formula = read_formula(cursor, self.macros, opener, closer)
        if formula is None or (opener == "$" and not pending and self._misplaced_dollar()):
            cursor.pending.clear()
            cursor.rewind(resume)
            self.unclosed(opener, start)
        else:
            self.add_formula(formula, start, opener not in ("$", "\\(", "\\begin{math}"))

    def add_formula(self, formula: Formula, start: int, display: bool) -> None:
        if self.cursor.directives:
            self._pass_directives()
        span = self.span(start)
        if formula.tokens:
            labels, tags = tuple(formula.labels), tuple(formula.tags)
            self.stream.add(Math(span, formula.tokens, display, formula.environment, labels, tags))
        if formula.ends_proof:
            self.stream.end_of_proof(self.span(span.end) if formula.tokens else span)

    def _misplaced_dollar(self) -> bool:
        """Whether the `$` just read opens the next formula, in a paragraph that is one short."""
        text, position = self.cursor.text, self.cursor.position
        if not _OPENING_DOLLAR.match(text, position):
            return False
        rest = _REST_OF_PARAGRAPH.match(text, position, self.cursor.end)
        return rest is not None and len(_DOLLAR.findall(rest[0])) % 2 == 1

    def unclosed(self, opener: str, start: int) -> None:
        message = f"this {opener} is never closed, so its formula is not read"
        self.context.notice(self.source.place(start), message)

    def _command(self, token: Token) -> None:
        cursor, (text, start) = self.cursor, token
        if text == PARAGRAPH:
            self.stream.paragraph(self.span(start))
        elif text in vocabulary.WORDS:
            self.write(vocabulary.WORDS[text], start)
            if text == "\\\\" and self._next_is("["):
                cursor.delimited()
        elif text in vocabulary.EMPHASIS:
            self._emphasis(start, cursor.argument())
        elif text in vocabulary.REFERENCES:
            cursor.skip_arguments(1)
            self.write(REFERENCE, start)
        elif text in vocabulary.ACCENTS:
            letter = cursor.word().removeprefix("\\")
            self.write(unicodedata.normalize("NFC", letter + vocabulary.ACCENTS[text]), start)
        elif text == "\\label":
            self.stream.label(cursor.word())
        elif text in vocabulary.SILENT or text in INVISIBLE:
            cursor.skip_arguments(vocabulary.SILENT.get(text) or INVISIBLE.get(text, 0))
        elif text == "\\item":
            label = spell(cursor.delimited() or ()) if "$" not in self._option_ahead() else ""
            self.stream.list_item(self.span(start), markers.plain_title(label))
        elif text in vocabulary.HEADINGS:
            cursor.accept("*")
            cursor.delimited()
            title = cursor.word()
            self.heading(start, vocabulary.HEADINGS[text], title)
        elif text == "\\ensuremath":
            cursor.push([Token("\\(", start), *(cursor.argument() or ()), Token("\\)", start)])
        elif text in vocabulary.ASIDES:
            self._begin_footnote(start)
        elif text == _END_OF_FOOTNOTE:
            self._end_footnote(start)
        elif text in vocabulary.VERBATIM:
            self._verbatim(text, start)
        else:
            self._programming(token)

    def _option_ahead(self) -> str:
        cursor = self.cursor
        return cursor.text[cursor.position : cursor.position + 80].partition("]")[0]

    def _programming(self, token: Token) -> None:
        cursor, (text, start) = self.cursor, token
        if text in DEFINERS:
            self._remember_macros()
            define(cursor, token, self.macros)
        elif text in self.macros.flags:
            # What a switch hides, such as solutions, is still the author's to check.
            cursor.conditions.append(False)
        elif text in CONTROL:
            follow_control(cursor, token, self.macros, in_math=False)
        elif text in PACKAGES:
            load_packages(cursor, token, self.context)
        elif text in INPUTS:
            name = included_name(cursor, text, self.macros)
            with self.context.included(name, ".tex", self.source.place(start)) as source:
                if source:
                    LatexWalker(Cursor(source, LATEX), self.context).walk_file()
        elif text == "\\endinput" and not cursor.conditions:
            cursor.position = cursor.end
        elif not text[1].isalpha():
            self.write(text[1:] if text[1] != "@" else "", start)
        elif (self._next_is("{}") or cursor.peek() not in ("{", "[")) and "@" not in text:
            # It may stand for a word that matters, as \iid does.
            self.write(text[1:], start)

    def heading(self, start: int, level: int, title: str) -> None:
        span = self.span(start)
        self.stream.heading(span, level, markers.plain_title(title), markers.marker(span, title))

    def _emphasis(self, start: int, content: list[Token] | None) -> None:
        if content is None:
            return
        line = self.cursor.text[max(start - 20, 0) : start].rpartition("\n")[2]
        text = spell(token for token in content if token.text not in vocabulary.FONTS).strip("{}")
        leading = self.stream.at_paragraph_start() or (
            line.strip() in ("", "\\noindent") and text.endswith((".", ":"))
        )
        if not (leading and self.emphasised_marker(start, text)):
            self.cursor.push(content)

    def _verbatim(self, command: str, start: int) -> None:
        cursor = self.cursor
        if cursor.pending:
            cursor.argument()
        else:
            cursor.position += self._next_is("*")
            delimiter = cursor.text[cursor.position : cursor.position + 1]
            cursor.position += 1
            cursor.skip_past("}" if delimiter == "{" else delimiter)
        self.write("" if command == "\\href" else REFERENCE, start)

    def _begin_footnote(self, start: int) -> None:
        self.cursor.delimited()
        content = self.cursor.argument() or []
        self.cursor.push([*content, Token(_END_OF_FOOTNOTE, start)])
        self._outer_streams.append(self.stream)
        self.context.stream = Stream()

    def _end_footnote(self, start: int) -> None:
        if self._outer_streams:
            footnote = self.stream.finish(self.span(start))
            self.context.stream = self._outer_streams.pop()
            self.stream.set_aside(footnote)

    def _remember_macros(self) -> None:
        """A redefinition lasts to the end of its environment."""
        if self._saved_macros and not self._saved_macros[-1][1]:
            self._saved_macros[-1][1].update(self.macros.table)

    def _begin(self, token: Token, macro: Macro | None) -> None:
        cursor, (text, start) = self.cursor, token
        name = text[len("\\begin{") : -1]
        closer = f"\\end{{{name}}}"
        printed = self.macros.theorems.get(name)
        inner = [part for part in macro.body if isinstance(part, str)] if macro else []
        hidden = name.rstrip("*") in vocabulary.SKIPPED or "\\begin{comment}" in inner
        if hidden and printed is None:
            if not cursor.skip_past(closer):
                self.context.notice(self.source.place(start), f"this {text} is never closed")
            return
        if len(self._saved_macros) >= limits.MAX_NESTING:
            del self._saved_macros[0]
        self._saved_macros.append((closer, {}))
        if name == "restatable":
            title, name = spell(cursor.delimited() or ()), cursor.word()
            printed = self.macros.theorems.get(name)
            cursor.argument()
        else:
            title = ""
        found = markers.classify(name, printed or "")
        if found is None and printed is not None:
            found = ("remark", "remark")
        if found and not any(part in DISPLAYS for part in inner):
            self._begin_block(token, markers.block(self.span(start), *found, title), macro)
        elif macro:
            expand(cursor, token, macro)
        elif name in vocabulary.LAYOUTS:
            cursor.skip_arguments(vocabulary.LAYOUTS[name])
            cursor.delimited()

    def _begin_block(self, token: Token, begin: Begin, macro: Macro | None) -> None:
        cursor = self.cursor
        if macro and macro.parameters:
            parts = read_arguments(cursor, macro, token.offset) or []
        else:
            parts = [cursor.delimited() or []]
            while not cursor.pending and _BRACED_TITLE.match(cursor.text, cursor.position):
                parts.append(cursor.argument() or [])
        title = " ".join([begin.title, *map(spell, parts)])
        if begin.kind == "proof" and not title.strip() and not cursor.pending:
            opening = _PROOF_OF.match(cursor.text, cursor.position, cursor.end)
            title = opening[1] if opening else title
        titled = markers.block(self.span(token.offset), begin.kind, begin.name, title)
        self.stream.begin(titled, token.text.replace("begin", "end", 1))

    def _end(self, token: Token, macro: Macro | None) -> None:
        text, start = token
        if self._saved_macros and self._saved_macros[-1][0] == text:
            self.macros.table.update(self._saved_macros.pop()[1])
        if text == "\\end{document}":
            self.cursor.end = start
        elif self.stream.end(text, self.span(start)):
            return
        elif macro:
            expand(self.cursor, token, macro)
        elif text[len("\\end{") : -1] in vocabulary.LISTS:
            self.stream.paragraph(self.span(start))
