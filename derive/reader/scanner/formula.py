"""Read one formula to its closing delimiter: expand macros, and drop what only affects looks."""

import html
import re
from dataclasses import dataclass, field

from derive.reader.scanner.cursor import LATEX, PARAGRAPH, Cursor, spell
from derive.reader.scanner.definitions import DEFINERS, define
from derive.reader.scanner.macros import (
    CONTROL,
    OTHER_CONDITIONS,
    Macros,
    commands,
    expand,
    follow_control,
)
from derive.reader.tokens import Token

_ROWS = "align aligned alignat alignedat flalign gather gathered multline multlined split eqnarray"
_DISPLAYS = f"{_ROWS} equation displaymath math dmath IEEEeqnarray xalignat empheq"
DISPLAYS = {f"\\begin{{{name}{star}}}": name for name in _DISPLAYS.split() for star in ("", "*")}
_WITH_COLUMNS = frozenset({"alignat", "alignedat", "xalignat", "IEEEeqnarray", "empheq"})
QED = commands("square blacksquare Box qed qedsymbol QED") | frozenset("∎□■◻◼▢")

_TEXT = commands(
    "text textrm textit textbf textsf texttt textnormal textup textsc emph mbox hbox fbox "
    "intertext shortintertext"
)
_WIDTH = re.compile(r"\s*(\d*\.?\d+)\s*(em|ex|pt|cm|mm|in|mu)")
_EMS = {"em": 1, "ex": 0.43, "pt": 0.1, "cm": 2.85, "mm": 0.285, "in": 7.2, "mu": 1 / 18}
_END_OF_TEXT = "\\end of text"
# With the number of arguments that go with each.
INVISIBLE = (
    dict.fromkeys(
        commands(
            "nonumber notag qedhere protect relax xspace strut mathstrut allowbreak nobreak "
            "displaybreak allowdisplaybreaks ignorespaces unskip leavevmode global long noindent "
            "begingroup endgroup hfill hfil nonscript delimsize footnotemark makeatletter "
            "makeatother tiny scriptsize footnotesize small normalsize large Large LARGE huge "
            "Huge boldmath unboldmath smallskip medskip bigskip"
        ),
        0,
    )
    | dict.fromkeys(
        commands(
            "color textcolor colorbox phantom hphantom vphantom hspace vspace index "
            "raisebox scalebox noalign stepcounter refstepcounter require"
        ),
        1,
    )
    | dict.fromkeys(
        commands("rule settoheight settowidth setlength addtolength setcounter addtocounter"), 2
    )
)
_KERNS = commands("kern mkern hskip mskip vskip")
_TRANSPARENT = commands("ensuremath lefteqn smash mathclap mathllap mathrlap shoveleft shoveright")
_MARKDOWN_ESCAPES = {"\\_": "_", "\\*": "*", "%": "\\%", "\\[": "[", "\\]": "]"}
_NEVER_IN_MATH = commands("item section subsection subsubsection chapter paragraph [")
_STOPS = (
    CONTROL
    | DEFINERS
    | _TEXT
    | _KERNS
    | _TRANSPARENT
    | _NEVER_IN_MATH
    | {*INVISIBLE, *_MARKDOWN_ESCAPES, "$", "&"}
    | commands("label tag eqno footnote par \\ ) ] right")
)
_ENTITY = re.compile(r"(?:lt|gt|amp);")
_DOUBLED = re.compile(r"[,;!%}]|\{(?=[^$]{0,2000}?\\\\\})")
_LENGTH = re.compile(r"-?[\d.]*\s*(?:pt|em|ex|mm|cm|in|mu|bp|\\[a-z]*(?:skip|jot|amount)[a-z]*)")
_PROSE = re.compile(r"\s*(?:#|\*\*|[A-Z][a-z]+[ ,]|[^\W\d_]{3,},? [^\W\d_]{2,}|[\u4e00-\u9fff])")


@dataclass
class Formula:
    tokens: list[Token] = field(default_factory=list)
    labels: list[Token] = field(default_factory=list)
    tags: list[Token] = field(default_factory=list)
    environment: str | None = None
    ends_proof: bool = False


def read_formula(cursor: Cursor, macros: Macros, opener: str, closer: str) -> Formula | None:
    """None if the formula is never closed. With no `closer` it runs to the cursor's end."""
    reader = _Reader(cursor, macros, closer)
    if opener in DISPLAYS:
        reader.formula.environment = DISPLAYS[opener]
        _skip_layout(cursor, DISPLAYS[opener])
    return _trimmed(reader.formula) if reader.read() else None


def _skip_layout(cursor: Cursor, environment: str) -> None:
    if environment.endswith("ed") and re.match(
        r"\[[tcb]?\]", cursor.text[cursor.position : cursor.position + 3]
    ):
        cursor.delimited()
    if environment in _WITH_COLUMNS:
        cursor.skip_arguments(1)


class _Reader:
    def __init__(self, cursor: Cursor, macros: Macros, closer: str) -> None:
        self.cursor = cursor
        self.macros = macros
        self.closer = closer
        self.formula = Formula()
        self.out = self.formula.tokens
        self.in_text = 0
        self.environments = 0
        self.past_paragraph = False

    def read(self) -> bool:
        cursor, table, out = self.cursor, self.macros.table, self.out
        while True:
            if not cursor.pending:
                cursor.copy_until(out, _STOPS, table)
            token = cursor.next()
            if token is None:
                return not self.closer
            if macro := table.get(token.text):
                if macro.alias:
                    token = Token(macro.alias, token.offset)
                elif expand(cursor, token, macro):
                    continue
            text = token.text
            if text == " " and cursor.text.startswith("~~~", token.offset):
                token, text = Token("\\quad", token.offset), "\\quad"
            if text not in _STOPS and text[-1] != "}" and text != _END_OF_TEXT:
                if text != " " or (out and out[-1].text != " "):
                    out.append(token)
            elif self._closes(text):
                return True
            elif self.closer and self._interrupts(text):
                return False
            else:
                self._command(token)

    def _closes(self, text: str) -> bool:
        if self.in_text:
            return False
        if self.closer == "$$":
            return text == "$" and self.cursor.accept("$")
        return text == self.closer and not (self.environments and text.startswith("\\end{"))

    def _interrupts(self, text: str) -> bool:
        """Whether the text has plainly gone on as prose."""
        cursor = self.cursor
        if text == PARAGRAPH:
            self.past_paragraph = True
            inline = self.closer in ("$", "\\)")
            return not cursor.pending and (
                inline or bool(_PROSE.match(cursor.text, cursor.position))
            )
        if text == "$":
            return self.past_paragraph and not self.in_text
        if text.startswith("\\end{"):
            return self.environments == 0
        # In Markdown a bracket may be escaped for the renderer's sake.
        escaped = text == "\\[" and cursor.pattern is not LATEX and self.closer != "\\]"
        return text in _NEVER_IN_MATH and not self.in_text and not escaped

    def _length(self) -> str:
        if self.cursor.peek() == "*":
            self.cursor.argument()
        return "".join(token.text for token in self.cursor.argument() or ())

    def _command(self, token: Token) -> None:
        cursor, out, text = self.cursor, self.out, token.text
        if text in ("\\hspace", "\\mspace"):
            out.append(Token(_space(self._length()), token.offset))
        elif text in INVISIBLE:
            self.formula.ends_proof |= text == "\\qedhere"
            cursor.skip_arguments(INVISIBLE[text])
        elif text in CONTROL and text not in OTHER_CONDITIONS:
            follow_control(cursor, token, self.macros, in_math=not self.in_text)
        elif text in DEFINERS:
            define(cursor, token, self.macros)
        elif text in ("\\label", "\\tag", "\\eqno", "\\footnote"):
            self._annotation(token)
        elif text in _TEXT:
            out.append(token)
            if cursor.peek() == "{" and (content := cursor.argument()) is not None:
                self.in_text += 1
                closing = [Token("}", token.offset), Token(_END_OF_TEXT, token.offset)]
                cursor.push([Token("{", token.offset), *content, *closing])
        elif text == _END_OF_TEXT:
            self.in_text -= 1
        elif text in _TRANSPARENT:
            shift = [Token("$", token.offset)] if self.in_text and text == "\\ensuremath" else []
            cursor.push([*shift, *(cursor.argument() or ()), *shift])
        elif text in _KERNS:
            self._skip_length()
        elif text == PARAGRAPH:
            out.append(Token(" ", token.offset))
        elif text == "\\\\" and (escaped := self._doubled_backslash()):
            out.append(Token(escaped, token.offset))
        elif text == "&":
            entity = None if cursor.pending else _ENTITY.match(cursor.text, cursor.position)
            cursor.position = entity.end() if entity else cursor.position
            out.append(Token(html.unescape(f"&{entity[0]}") if entity else text, token.offset))
        elif text == "\\\\":
            out.append(token)
            self._skip_row_spacing()
        elif text == "\\right" and self._after_lone_bar() and cursor.accept("."):
            # `\left|\right.` around nothing is one tall bar.
            while (removed := out.pop()).text != "\\left":
                pass
            out.append(Token("\\mid", removed.offset))
        elif text in _MARKDOWN_ESCAPES and cursor.pattern is not LATEX and not self.in_text:
            out.append(Token(_MARKDOWN_ESCAPES[text], token.offset))
        else:
            self.environments += text.startswith("\\begin{") - text.startswith("\\end{")
            out.append(token)
            if text in DISPLAYS:
                _skip_layout(cursor, DISPLAYS[text])

    def _doubled_backslash(self) -> str:
        """Markdown eats one backslash, so its authors write two before a brace or a space."""
        cursor = self.cursor
        if cursor.pattern is LATEX or cursor.pending:
            return ""
        found = _DOUBLED.match(cursor.text, cursor.position, cursor.end)
        if found is None or (found[0] == "}" and all(t.text != "\\{" for t in self.out[-2000:])):
            return ""
        cursor.position = found.end()
        return "\\" + found[0]

    def _after_lone_bar(self) -> bool:
        recent = [token.text for token in self.out[-4:] if token.text != " "]
        return recent[-2:] in (["\\left", "|"], ["\\left", "\\vert"])

    def _annotation(self, token: Token) -> None:
        self.cursor.accept("*")
        if token.text == "\\eqno" and self.cursor.peek() == "(":
            content = spell(self.cursor.delimited("(", ")") or ())
        else:
            content = self.cursor.word()
        if content.strip("$ ") in QED:
            self.formula.ends_proof = True
        elif token.text == "\\label":
            self.formula.labels.append(Token(content, token.offset))
        elif token.text != "\\footnote":
            self.formula.tags.append(Token(content, token.offset))

    def _skip_length(self) -> None:
        while (following := self.cursor.peek()) and following in "+-.0123456789":
            self.cursor.next_visible()
        unit = self.cursor.next_visible()
        if unit and not unit.text.startswith("\\"):
            self.cursor.next()

    def _skip_row_spacing(self) -> None:
        cursor = self.cursor
        if not cursor.pending and cursor.text.startswith("*", cursor.position):
            cursor.next()
        if cursor.peek() == "[" and (opener := cursor.next_visible()):
            content = cursor.until("]")
            if content is None:
                cursor.push([opener])
            elif not _LENGTH.fullmatch(spell(content)):
                cursor.push([opener, *content, Token("]", opener.offset)])


_PADDING = commands("quad qquad , ; : !") | {" ", "\\ "}


def _trimmed(formula: Formula) -> Formula:
    """Without white space at the ends, an end-of-proof sign, or environments around the whole."""
    tokens = formula.tokens
    while True:
        while tokens and tokens[-1].text in _PADDING:
            tokens.pop()
        while tokens and tokens[0].text == " ":
            del tokens[0]
        if not tokens:
            return formula
        if tokens[-1].text in QED and (len(tokens) == 1 or _stands_apart(tokens)):
            formula.ends_proof = True
            tokens.pop()
        elif tokens[0].text in DISPLAYS and (end := _end_of_whole(tokens)):
            formula.environment = DISPLAYS[tokens[0].text]
            del tokens[end], tokens[0]
        else:
            return formula


def _stands_apart(tokens: list[Token]) -> bool:
    """A square after a relation or an operator is a blank to fill in."""
    before = spell(tokens[-3:-1])
    return not before.endswith(
        ("=", "+", "-", "<", ">", "^", "_", "\\le", "\\leq", "\\ge", "\\geq")
    )


def _end_of_whole(tokens: list[Token]) -> int | None:
    closer = tokens[0].text.replace("begin", "end", 1)
    depth = 0
    for index, token in enumerate(tokens):
        depth += (token.text == tokens[0].text) - (token.text == closer)
        if depth == 0:
            rest = tokens[index + 1 :]
            return index if all(t.text in _PADDING or t.text in ".,;" for t in rest) else None
    return None


def _space(length: str) -> str:
    """A wide space parts two statements, as `\\quad` does."""
    match = _WIDTH.match(length)
    return "\\quad" if match and float(match[1]) * _EMS[match[2]] >= 0.8 else " "
