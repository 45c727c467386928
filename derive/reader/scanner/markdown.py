"""Walk Markdown, in its Quarto, bookdown, MyST and MkDocs dialects too.

Formulas are found in the same pass as blocks, since a line of a display may look like a list
item, a quotation or the underline of a heading.
"""

import html
import re

from derive.reader.items import REFERENCE, Begin, Math, Span
from derive.reader.scanner import markers
from derive.reader.scanner.configuration import read_settings
from derive.reader.scanner.context import Context
from derive.reader.scanner.cursor import MARKDOWN, QUOTED_MARKDOWN, Cursor
from derive.reader.scanner.formula import Formula, read_formula
from derive.reader.scanner.latex import LatexWalker
from derive.reader.tokens import Token

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w#\"'-]+.*:|#).*?\n(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_LINE = re.compile(
    r"(?P<quote>(?>(?:[ \t]*>){0,99}))(?P<indent>[ \t]*+)(?:(?P<blank>$)"
    r"|(?P<fence>```++(?=[^`\n]*$)|~~~+|:::+)(?P<info>.*)"
    r"|(?P<hashes>#{1,6})[ \t]+(?P<title>.*)"
    r"|(?P<rule>(?>(?:[-*_][ \t]*+){3,999})$)"
    r"|(?:!!!|\?\?\?\+?)[ \t]+(?P<admonition>.*)"
    r"|(?P<item>[-+*]|\d{1,3}[.)])[ \t]+"
    r"|(?P<hidden>\[[^\]\n^]+\]:[ \t].*|\([\w:-]+\)=[ \t]*$"
    r"|\|?(?>(?:[ :]*+-++[ :]*+\|){1,999})[ :-]*+$)"
    r"|:(?P<option>[a-z-]+):(?P<value>[ \t].*|$)"
    r"|(?P<underlined>[^\s$\\][^\n$]*+)\n(?P<underline>===+|---+)[ \t]*$)?",
    re.M,
)
_INLINE = re.compile(
    r"(?P<comment><!--)"
    r"|(?P<script><(?P<element>script|style|pre|code)\b)"
    r"|\$`(?P<github>[^`\n]+)`\$|\{math\}`(?P<role>[^`\n]+)`"
    r"|\\\\\((?P<doubled>[^\n]{1,2000}?)\\\\\)|\\\\\[(?P<doubled_display>(?s:.){1,5000}?)\\\\\]"
    r"|(?P<reference>(?:\{[a-z:]+\})?(?P<ticks>`++)[^\n]{0,2000}?(?P=ticks)|\[-?@[^\]\n]{1,200}\]"
    r"|\\@ref\([^()\n]*\)|(?<!\w)@[a-z]+-[\w-]+|<https?:[^<>\s]*>|https?://[^\s<>)]*)"
    r"|\{\{<\s*include\s+(?P<include>[^\s<>]+)\s*>\}\}"
    r"|<h(?P<level>[1-6])[^<>]*>(?P<title>[^\n]{0,300}?)</h[1-6]>"
    r"|(?P<paragraph></?(?:p|div|li|ul|ol|tr|td|details|summary|blockquote)\b[^<>$]*>)"
    r"|(?P<struck>~~[^\s~][^\n]{0,2000}?(?<=\S)~~|<(?P<bar>del|s)>[^\n]{0,2000}?</(?P=bar)>)"
    r"|(?P<space><br ?/?>|\|)"
    r"|(?P<entity>&#?\w{1,10};)"
    r"|(?P<hidden></?(?:[a-z]{2,}|[abiu])(?:\s+[\w-]+=[^<>]*)?\s*/?>|!\[[^\]\n]{0,300}\]\([^()\n]*\)"
    r"|\[\^[^\]\n]{1,50}\]:?|\{[#.:%][^{}\n]*\}|\[(?=[^\[\]]{0,300}\][(\[])"
    r"|\](?:\((?>(?:[^()\s]++|\([^()\s]*\))*)(?: \"[^\"\n]*\")?\)|\[[^\[\]\n]*\])"
    r"|(?!(?<=\d)\*\d)(?:(?<!\s)\*++|\*++(?!\s))|(?<![^\W_])_++|_++(?![^\W_]))"
)
_EMPHASISED = re.compile(
    r"(?P<sign>\*{1,3}|_{1,3})(?P<text>[^\W_][^\n]{0,200}?)(?P=sign)"
    r"|<(?P<tag>b|strong|em|i)>(?P<tagged>[^\n]{1,200}?)</(?P=tag)>"
)
_DIRECTIVE = re.compile(r"\s*derive:\s*")
_FENCE_NAME = re.compile(r"[.#]?(?:prf:)?([A-Za-z]+)")
_ATTRIBUTE_TITLE = re.compile(r"""\b(?:name|title)\s*=\s*(["'])(.*?)\1|^\w+\s+(["'])(.*)\3""")
_ATTRIBUTE_LABEL = re.compile(
    r"#([\w:.-]+)|^\{\w+[, ]\s*(?:label\s*=\s*)?[\"']?([\w:-]+)[\"']?\s*[,}]"
)
_EQUATION_LABEL = re.compile(r"[ \t]*(?:\{#([\w:-]+)\}|\(([a-z][\w:-]{2,})\)(?=[ \t]*$))", re.M)
_PROSE_FENCES = re.compile(
    r"\{(?:note|tip|hint|important|warning|admonition|dropdown|margin|toggle|seealso|=latex|=tex)\}"
)
_INDENTED_CODE = re.compile(r"(?:(?: {4}|\t).*\n?)+")
_OPTIONS = re.compile(r"(?:\s*:[a-z-]+:.*)*")
_PRICE = re.compile(
    r"\d[\d,.]*+[kKMB]?(?:[\s.,;:)/-]|$)[^\\=<>^_$\n]*+(?:$|\$(?=\d)|(?<=\s)\$(?=[\w\\]))", re.M
)


class MarkdownWalker(LatexWalker):
    plain = re.compile(r"(?>(?:[^\\$%{}~&\n∎□■◻◼▢<`*_\[\]!@|h]++|h(?!ttps?://)){1,5000})")

    def __init__(self, cursor: Cursor, context: Context) -> None:
        super().__init__(cursor, context)
        self._line_read = -1
        self._content_start = -1
        self._after_blank = True
        self._in_list = self._in_table = False
        self._quote_start: int | None = None
        self._fences: list[str] = []
        self._admonitions: list[int] = []

    def walk_file(self) -> None:
        if front := _FRONT_MATTER.match(self.cursor.text):
            read_settings(self.source, 0, front.end(), self.context)
            self.cursor.position = front.end()
        self.walk()
        self._leave_quote(self.cursor.end)
        self._leave_admonitions(0, self.cursor.end)
        self.stream.paragraph(self.span(self.cursor.end))

    def read_raw(self) -> bool:
        cursor = self.cursor
        text, start = cursor.text, cursor.position
        if start >= cursor.end:
            return False
        if (start == 0 or text[start - 1] == "\n") and self._line_read != start:
            self._line_read = start
            if line := _LINE.match(text, start, cursor.end):
                self._line(line)
            self._content_start = cursor.position
            return True
        if super().read_raw():
            return True
        character = text[start]
        if character in "*_<" and self._emphasised_marker(start):
            return True
        if inline := _INLINE.match(text, start, cursor.end):
            cursor.position = inline.end()
            self._inline(inline)
        elif character in "\\$∎□■◻◼▢":
            return False
        else:
            cursor.position += 1
            self.write({"{": "", "}": "", "~": " "}.get(character, character), start)
        return True

    def _emphasised_marker(self, start: int) -> bool:
        cursor = self.cursor
        opens_paragraph = self.stream.at_paragraph_start()
        if not (opens_paragraph or start == self._content_start):
            return False
        found = _EMPHASISED.match(cursor.text, start, cursor.end)
        if found is None:
            return False
        text = found["text"] or found["tagged"]
        # A wrapped line may start with "**Lemma 2** gives".
        closed = text.endswith((".", ":", "：")) or cursor.text.startswith((".", ":"), found.end())
        if not closed and (
            not opens_paragraph or re.match(r" [a-z]", cursor.text[found.end() : found.end() + 2])
        ):
            return False
        cursor.position = found.end()
        if not self.emphasised_marker(start, text):
            cursor.position = start
        return cursor.position != start

    def _line(self, line: re.Match[str]) -> None:
        cursor, start = self.cursor, line.start()
        cursor.position = line.end()
        self._in_table = cursor.text.startswith("|", line.end("indent"))
        if not line["quote"] and (line["blank"] is not None or self._after_blank):
            self._leave_quote(start)
        elif line["quote"] and self._quote_start is None:
            self._quote_start, cursor.pattern = start, QUOTED_MARKDOWN
        after_blank, self._after_blank = self._after_blank, line["blank"] is not None
        if line["blank"] is not None:
            self.stream.paragraph(self.span(start))
            return
        indent = len(line["indent"].expandtabs(4))
        self._leave_admonitions(indent, start)
        if after_blank and indent == 0:
            self._in_list = False
        if line["fence"]:
            self._fence(line["fence"], line["info"].strip(), start)
        elif line["hashes"]:
            self._heading(start, len(line["hashes"]), line["title"])
        elif line["underline"] and after_blank:
            self._heading(start, 1 if "=" in line["underline"] else 2, line["underlined"])
        elif line["rule"]:
            self.stream.paragraph(self.span(start))
        elif line["admonition"]:
            self._admonitions.append(indent)
            self._open_block(line["admonition"], f"indent {indent}", start)
        elif line["item"]:
            self._in_list = True
            self.stream.list_item(self.span(start), line["item"].strip("-+*"))
        elif line["option"] and self._fences:
            if line["option"] in ("label", "name"):
                self.stream.label(line["value"].strip())
        elif not line["hidden"]:
            cursor.position = line.end("indent")
            if after_blank and indent >= 4 and not line["quote"]:
                self._skip_indented_code(start)

    def _skip_indented_code(self, start: int) -> None:
        code = _INDENTED_CODE.match(self.cursor.text, start, self.cursor.end)
        nested = self._in_list or self._admonitions or self._fences
        # Authors also indent formulas, and the prose around them.
        if code and not nested and not re.search(r"\$\$|\\[A-Za-z\[(]{2}|\$[^$\s]+\$", code[0]):
            self.cursor.position = code.end()

    def _leave_quote(self, offset: int) -> None:
        if self._quote_start is not None:
            self.stream.close_from(self._quote_start, Span(self.source, offset, offset))
            self._quote_start, self.cursor.pattern = None, MARKDOWN

    def _leave_admonitions(self, indent: int, offset: int) -> None:
        while self._admonitions and self._admonitions[-1] >= indent:
            self.stream.end(f"indent {self._admonitions.pop()}", Span(self.source, offset, offset))

    def _heading(self, start: int, level: int, title: str) -> None:
        title = re.sub(r"\{[#.-][^{}]*\}$", "", title.rstrip(" #\t"))
        last = self.stream.items[-1] if self.stream.items else None
        if self._fences and isinstance(last, Begin) and self.stream.at_paragraph_start():
            # Quarto gives a block its title in this way.
            last.title, last.span.end = markers.plain_title(title), self.cursor.position
        else:
            self.heading(start, level, title)

    def _fence(self, fence: str, info: str, start: int) -> None:
        cursor = self.cursor
        if not info.strip(":") and self._fences and self._fences[-1][0] == fence[0]:
            if not self.stream.end(f"fence {len(self._fences)}", self.span(start)):
                self.stream.paragraph(self.span(start))
            self._fences.pop()
            return
        name = re.match(r"\{?(?:prf:)?([A-Za-z]*)", info)
        word = name[1] if name else ""
        block = info.startswith("{") and markers.classify(word) is not None
        if word != "math" and (fence[0] == ":" or block or _PROSE_FENCES.match(info)):
            self._fences.append(fence)
            self._open_block(info, f"fence {len(self._fences)}", start)
            return
        closing = re.compile(rf"^[ \t>]*{re.escape(fence)}+[ \t]*$", re.M)
        found = closing.search(cursor.text, cursor.position, cursor.end)
        content, (end, cursor.position) = (
            cursor.position,
            found.span() if found else (cursor.end,) * 2,
        )
        if found is None:
            self.context.notice(self.source.place(start), f"this {fence} is never closed")
        elif word == "math":
            options = _OPTIONS.match(cursor.text, content, end)
            self._math_between(start, options.end() if options else content, end, display=True)

    def _open_block(self, info: str, closer: str, start: int) -> None:
        span = self.span(start)
        quoted = _ATTRIBUTE_TITLE.search(info)
        title = (quoted[2] or quoted[4] or "") if quoted else info.partition("}")[2].strip()
        names = _FENCE_NAME.findall(re.split(r"[=\"'},]", info)[0])
        found = next(filter(None, map(markers.classify, names[:3])), None)
        begin = markers.block(span, *found, title) if found else markers.marker(span, title)
        if begin is None:
            self.stream.paragraph(span)
            return
        label = _ATTRIBUTE_LABEL.search(info)
        begin.label = (label[1] or label[2]) if label else ""
        self.stream.begin(begin, closer)

    def _inline(self, found: re.Match[str]) -> None:
        start, kind = found.start(), found.lastgroup
        if kind == "comment":
            self._comment(start)
        elif kind == "script":
            if self.cursor.skip_past(f"</{found['element']}>") and found["element"] == "script":
                read_settings(self.source, start, self.cursor.position, self.context)
        elif kind in ("github", "role", "doubled", "doubled_display"):
            self._math_between(start, *found.span(kind), display=kind == "doubled_display")
        elif kind == "include":
            with self.context.included(found[kind], ".qmd", self.source.place(start)) as source:
                if source:
                    MarkdownWalker(Cursor(source, MARKDOWN), self.context).walk_file()
        elif kind == "title":
            self.heading(start, int(found["level"]), found["title"])
        elif kind == "paragraph":
            self.stream.paragraph(self.span(start))
        elif kind == "entity":
            self.write(html.unescape(found[0]), start)
        elif kind != "hidden":
            self.write(REFERENCE if kind == "reference" else " ", start)

    def _comment(self, start: int) -> None:
        cursor = self.cursor
        content = cursor.position
        if not cursor.skip_past("-->"):
            self.context.notice(self.source.place(start), "this <!-- is never closed")
        elif directive := _DIRECTIVE.match(cursor.text, content, cursor.position):
            self.directive(self.span(start), directive.end(), cursor.position - len("-->"))

    def _math_between(self, start: int, first: int, last: int, display: bool) -> None:
        inner = Cursor(self.source, self.cursor.pattern, first, last)
        if formula := read_formula(inner, self.macros, "", ""):
            self.add_formula(formula, start, display)

    def add_formula(self, formula: Formula, start: int, display: bool) -> None:
        if self._in_table:  # where a bar has to be escaped
            formula.tokens = [
                Token("|", t.offset) if t.text == "\\|" else t for t in formula.tokens
            ]
        super().add_formula(formula, start, display)

    def math(self, opener: str, start: int) -> None:
        cursor = self.cursor
        price = opener == "$" and _PRICE.match(cursor.text, cursor.position, cursor.end)
        if price and not cursor.pending and not re.search(r"[-+*/(]\s*\$?$|^\S+\s*\$$", price[0]):
            self.write("$", start)
            return
        super().math(opener, start)
        last = self.stream.items[-1] if self.stream.items else None
        label = opener == "$$" and _EQUATION_LABEL.match(cursor.text, cursor.position, cursor.end)
        if label and isinstance(last, Math):
            last.labels += (Token(label[1] or label[2], label.start()),)
            cursor.position = label.end()
