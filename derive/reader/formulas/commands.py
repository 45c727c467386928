"""The LaTeX commands that take arguments: fractions, fonts, accents, words and environments."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.brackets import INVISIBLE, pair
from derive.reader.formulas.lexer import DIGITS, EOF, MAX_DEPTH, TAKES_SCRIPTS, Lexer
from derive.reader.formulas.nodes import Node, Nodes, has, only, source, split
from derive.reader.formulas.results import FormulaError
from derive.reader.tokens import Token

MAX_TOKENS = 20_000

_TABLES = v.words("cases dcases rcases array")
_LAYOUTS = v.words("aligned split gathered alignedat subarray align gather multlined eqnarray")
_MARKUP = v.FONTS | v.IGNORED - {"$"} | {r"\text", *v.FONT_SWITCHES}
_WORDS = re.compile(r"[^\W\d_]{2,}[\w .,()'-]*|([^\W\d_]\.? ?){2,}|\(.*[^\W\d_]{3}.*\)")
_NUMERAL = re.compile(r"(?!0\d)\d+([.,]\d+)*(\\?%)?")
_SPLIT_NAMES = {"V": "ar", "C": "ov", "P": "r"}  # as in \mathbb{V}ar
_DEFINING = re.compile(r"(?i)d[eé]f|\\(big)?triangle|\\Delta")


def _counts(rows: Sequence[Nodes]) -> bool:
    """A column of two is a binomial coefficient if it is made of counts, and else a vector."""
    letters = [node for row in rows for node in row if node.kind == "letter"]
    return bool(letters) and letters[0].text in "nNm" and all(node.bare for node in letters)


def lex(tokens: Sequence[Token]) -> Nodes:
    if len(tokens) > MAX_TOKENS:
        raise FormulaError(f"a formula has at most {MAX_TOKENS:,} tokens", "", tokens[0].offset)
    return _lexed(tuple(tokens))


@lru_cache(maxsize=64)
def _lexed(tokens: tuple[Token, ...]) -> Nodes:
    """A formula of a sentence is asked for again as names, a definition and a hypothesis."""
    return pair(_Commands(tokens).formula(), MAX_DEPTH)


class _Commands(Lexer):
    def command(self, text: str, start: int, previous: Node | None) -> list[Node]:
        if text in v.SIZES:
            return self.sized(text, start)
        if text in (r"\frac", r"\binom", r"\sqrt"):
            degree = self.optional() if text == r"\sqrt" else ()
            count = 1 if text == r"\sqrt" else 2
            parts = [self.radicand(start) if count == 1 else self.argument() for _ in range(count)]
            node = self.node("command", text, start)
            node.items, node.parts = degree, [self.paired(part) for part in parts]
            return [node]
        if text in v.FONTS:
            self.at += self.peek() == "*"
            return self.styled(text, start)
        if text in v.ACCENTS:
            return [self.accented(text, start)]
        if text in (r"\text", r"\intertext"):
            return self.prose(start, own_row=text == r"\intertext")
        if text[1:] in v.OPERATOR_NAMES or text == r"\arg":
            return [self.word(text[1:], start)]
        if text == r"\unicode" and self.raw().upper() in ("X1D7D9", "120793"):
            return [self.node("word", v.INDICATOR, start)]
        if text == r"\cancelto":
            self.argument()
        if text in v.WRAPPERS or text == r"\cancelto":
            return self.wrapped(text, start)
        if text in (r"\underbrace", r"\overbrace", r"\underbracket", r"\overbracket"):
            return self.annotated(start)
        if text in (r"\overset", r"\underset", r"\xrightarrow", r"\xRightarrow", r"\xlongequal"):
            return self.stacked(text, start)
        if text == r"\cases":
            return [
                replace(self.node("command", "cases", start), items=self.paired(self.argument()))
            ]
        if text.startswith(r"\begin{"):
            return self.environment(text[7:-1], start, previous)
        if text == r"\not" and self.peek() in v.NEGATIONS:
            self.at += 1
            return [self.node("sign", v.NEGATIONS[self.texts[self.at - 1]], start)]
        if text in (r"\ref", r"\eqref", r"\cref", r"\Cref", r"\cite", r"\autoref"):
            self.raw()
            return [replace(self.node("text", "text", start), note=v.REFERENCE)]
        return [self.node("sign", text, start)]

    def radicand(self, start: int) -> list[Node]:
        """The character √ covers a whole number or bracket."""
        if self.tokens[self.origins[start]].text == "√" and self.peek() in DIGITS:
            return self.item(None)
        if self.peek() != "(":
            return self.argument()
        nodes: list[Node] = []
        depth = 0
        while self.peek() != EOF and (depth or not nodes):
            if self.texts[self.at] in ("^", "_", "'"):
                self.attach(nodes)
            else:
                depth += (self.texts[self.at] == "(") - (self.texts[self.at] == ")")
                nodes += self.item(None)
        return nodes

    def sized(self, size: str, start: int) -> list[Node]:
        bracket = self.peek()
        if bracket in (EOF, "}"):
            return [self.bad(start, "its bracket is missing")]
        self.at += 1
        if bracket == ".":
            return [self.node("sign", INVISIBLE, start)] if size == r"\left" else []
        if size in (r"\left", r"\right") and bracket in "<>":
            bracket = r"\langle" if bracket == "<" else r"\rangle"
        elif bracket in ("|", v.MID):
            sides = {"l": r"\lvert", "r": r"\rvert", "m": v.MID}
            side = size[1] if size in (r"\left", r"\right", r"\middle") else size[-1]
            bracket = sides.get(side, bracket)
        node = self.node("sign", bracket, start)
        node.note = size
        return [node]

    def raw(self) -> str:
        """An argument as it was typed."""
        if self.peek() == EOF:
            return ""
        start, depth = self.at, 0
        while (text := self.texts[self.at]) != EOF:
            self.at += 1
            depth += (text == "{") - (text == "}")
            if depth <= 0:
                break
        inner = self.tokens[self.origins[start] : self.origins[self.at - 1] + 1]
        pieces = (" " if text in v.SPACES else text for text, _ in inner if text not in "{}")
        return "".join(piece for piece in pieces if v.SYNONYMS.get(piece, piece) not in _MARKUP)

    def styled(self, font: str, start: int) -> list[Node]:
        opening = self.at
        name = self.raw().strip()
        if not name.isascii() and len(name) == 1:
            name = self.texts[self.at - 1 - (self.texts[self.at - 1] == "}")]
        name = v.SYNONYMS.get(name, name)
        if name in _SPLIT_NAMES and self.accept_letters(_SPLIT_NAMES[name]):
            return [self.word(name + _SPLIT_NAMES[name], start)]
        if (operator := v.OPERATOR_LETTERS.get(f"{font}{{{name}}}")) is not None:
            node = self.node("word", operator, start)
            node.note = "D" if name == "D" else ""
            return [node]
        if name in v.GREEK or (len(name) == 1 and name.isalpha()):
            node = self.node("letter", name if font == r"\mathrm" else f"{font}{{{name}}}", start)
            node.note = font
            return [node]
        if (joined := name.replace(" ", "")) in v.OPERATOR_NAMES:
            return [self.word(joined, start)]
        if name.isalpha() and v.phrase_key(name) not in v.PHRASES:
            return [self.word(name, start)]
        self.at = opening
        return self.prose(start) if _WORDS.fullmatch(name) else self.argument()

    def accept_letters(self, letters: str) -> bool:
        if self.texts[self.at] not in (letters[0], r"\mathrm", r"\text"):
            return False
        upright = [[font, "{", *letters, "}"] for font in (r"\mathrm", r"\text")]
        for spelled in ([*letters], *upright):
            if self.texts[self.at : self.at + len(spelled)] == spelled:
                self.at += len(spelled)
                return True
        return False

    def accented(self, accent: str, start: int) -> Node:
        content = self.argument()
        if (words := only(content, "text")) is not None and words.note.strip().isalpha():
            content = [replace(words, kind="letter", text=rf"\mathrm{{{words.note.strip()}}}")]
        letter = only(content, "letter")
        if letter is not None and letter.sup is None and not letter.primes:
            node = self.node("letter", f"{accent}{{{letter.text}}}", start)
            node.sub = letter.sub
            return node
        if accent in (r"\bar", r"\underline") and [node.text for node in content] == ["lim"]:
            return self.node("word", "limsup" if accent == r"\bar" else "liminf", start)
        return replace(self.node("command", accent, start), parts=[self.paired(content)])

    def prose(self, start: int, own_row: bool = False) -> list[Node]:
        opening = self.at
        words = self.raw()
        end, name = self.at, words.strip()
        if not name:
            return []
        if name.replace(" ", "") in v.OPERATOR_NAMES or (len(words) == 1 and words in "EP1Ide"):
            self.at = opening
            if name != "e" or self.texts[end] == "^":
                return self.styled(r"\mathrm", start)
            self.at = end
        if _NUMERAL.fullmatch(name):
            self.at = opening
            return self.argument()
        if name in v.SCALES:
            power = self.node("number", "10", start)
            power.sup = [self.node("number", v.SCALES[name], start)]
            return [self.node("sign", r"\cdot", start), power]
        if name in (".", ",", ";", ":", "%", r"\%"):
            return [self.node("sign", v.SYNONYMS.get(name, name), start)]
        node = self.node("text", v.PHRASES.get(v.phrase_key(name), "text"), start)
        node.note = f"({name})" if own_row else words
        if "$" in name:
            node.items = self.formulas_between(opening, end)
            lead, *rest = name.split("$")
            sense = v.PHRASES.get(v.phrase_key(lead))
            if (
                len(rest) == 2
                and v.phrase_key(rest[1]) in ("", "occurs")
                and not own_row
                and (sense or not lead)
            ):
                word = replace(node, text=sense or "", note=lead, items=(), last=node.first)
                comma = [self.node("sign", ",", start)] if "," in rest[1] else []
                return [word, *node.items, *comma] if lead else [*node.items, *comma]
        return [node, self.node("sign", v.ROW, start)] if own_row else [node]

    def formulas_between(self, start: int, end: int) -> list[Node]:
        dollars = [index for index in range(start, end) if self.texts[index] == "$"]
        nodes: list[Node] = []
        for opening in dollars[:-1:2]:
            self.at = opening + 1
            nodes += self.paired(self.sequence("$"))
        self.at = end
        return nodes

    def wrapped(self, command: str, start: int) -> list[Node]:
        nodes = self.argument()
        if command == r"\substack":
            nodes = [replace(node, text=",") if node.text == v.ROW else node for node in nodes]
        return self.under_script(nodes, start)

    def annotated(self, start: int) -> list[Node]:
        """What is written at a brace is a comment, unless it counts the terms of dots."""
        nodes = self.argument()
        if self.peek() in ("^", "_"):
            self.at += 1
            count = [node for node in self.argument() if node.kind != "text"]
            for node in nodes:
                node.parts = [self.paired(count)] if node.text == v.DOTS and count else node.parts
        if any(node.text in v.SIGNS or node.text == v.DOTS for node in nodes[1:]):
            return [self.enclose(nodes, start)]
        return nodes

    def stacked(self, command: str, start: int) -> list[Node]:
        if command in (r"\overset", r"\underset"):
            label, nodes = self.paired(self.argument()), self.argument()
            over, under = (label, None) if command == r"\overset" else (None, label)
        else:
            under, over = self.optional(), self.paired(self.argument())
            sign = {r"\xrightarrow": r"\to", r"\xRightarrow": v.IMPLIES}.get(command, "=")
            nodes = [self.node("sign", sign, start)]
        doubled = nodes[:-1] if all(node.text == r"\sum" for node in nodes) else []
        nodes = nodes[len(doubled) :]
        if len(nodes) != 1 or not (nodes[0].kind == "word" or nodes[0].text in TAKES_SCRIPTS):
            return [self.bad(start, "it is understood only on a relation or an operator")]
        whole, base = self.node("sign", "", start), nodes[0]
        base.sup, base.sub = over or base.sup, under or base.sub
        base.first, base.last, base.note = whole.first, whole.last, v.STACKED
        if base.text == "=" and _DEFINING.search(source(base.sup or ())):
            base.text = ":="
        return [*doubled, base]

    def environment(self, name: str, start: int, previous: Node | None) -> list[Node]:
        kind = name.rstrip("*")
        if kind in ("array", "subarray", "alignedat"):
            self.raw()
        nodes = self.sequence(rf"\end{{{name}}}")
        braced = previous is not None and previous.text == r"\{" and previous.note == r"\left"
        rows = [row for row in split(nodes, (v.ROW,)) if row]
        is_layout = kind in _LAYOUTS or (kind in ("array", "matrix") and has(nodes, v.LINKS))
        in_brackets = kind == "pmatrix" or (previous is not None and previous.text == "(")
        if previous is not None and braced and self.peek() in (r"\right", EOF):
            previous.note = "cases"
        elif in_brackets and len(rows) == 2 and not has(nodes, v.LINKS | {"&"}) and _counts(rows):
            return [
                replace(self.node("command", r"\binom", start), parts=[*map(self.paired, rows)])
            ]
        elif is_layout or (kind == "array" and (len(rows) < 2 or has(rows[1][:2], v.OPERATIONS))):
            return nodes
        elif kind == "array" or kind not in _TABLES:
            return [self.bad(start, "matrices are not supported")]
        return [replace(self.node("command", "cases", start), items=self.paired(nodes))]
