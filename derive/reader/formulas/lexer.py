"""Tokens to nodes. What cannot be understood becomes a bad node, which spoils only its own term."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_letters

from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.brackets import INVISIBLE, pair
from derive.reader.formulas.characters import spelled_out
from derive.reader.formulas.nodes import Node, NodeKind, Nodes, cut, has, only, source, split
from derive.reader.formulas.results import FormulaError
from derive.reader.tokens import Token

MAX_SYMBOLS = 1_000
MAX_DEPTH = 40  # brackets and braces inside one another

EOF = ""
DIGITS = frozenset("0123456789")
_COMPOUNDS = {
    (":", "="): ":=",
    (":", ":"): ":",
    ("=", ":"): "=:",
    ("<", "="): r"\le",
    (">", "="): r"\ge",
    ("=", ">"): v.IMPLIES,
    ("-", ">"): r"\to",
    (r"\perp", r"\perp"): r"\perp",
}
_FIRST_HAN = "\u3400"
_INFIX_FRACTIONS = v.words(r"\over \choose")
_BIG_LETTERS = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}
# A function without its backslash, run together with a letter or two: xlnx, VarX.
_UNMARKED = re.compile(
    r".{0,2}?([Vv]ar|[Cc]ov|exp|log|ln|sinh?|cosh?|tanh?|max|min)([A-Z]{0,2}|[xn])"
)
_JOINED_WORDS = {("lim", "sup"), ("lim", "inf"), ("arg", "min"), ("arg", "max")}
# Tokens that are a node each, and never the second half of one.
_SIMPLE: dict[str, NodeKind] = {
    **dict.fromkeys([*ascii_letters, *v.GREEK], "letter"),
    **dict.fromkeys(v.words(r"( ) [ ] + - / | , < \le \ge \in \sum \cdot \dots"), "sign"),
}
TAKES_SCRIPTS = v.LINKS | v.BINDERS | v.words(r") ] \} | \| \mid \rvert \rfloor \rceil \rangle !")
TAKES_SCRIPTS |= v.words(r"\cup \cap \land \lor \partial \nabla")


class Lexer(ABC):
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.texts = [v.SYNONYMS.get(text, text) for text, _ in tokens]
        self.origins: Sequence[int] = range(len(tokens))
        if not "".join(self.texts).isascii():
            self.texts, self.origins = spelled_out(self.texts)
        self.has_infix = not _INFIX_FRACTIONS.isdisjoint(self.texts)
        self.texts.append(EOF)
        self.at = self.depth = 0

    def node(self, kind: NodeKind, text: str, start: int) -> Node:
        """A node for the tokens from `start` to the cursor."""
        first = self.origins[start]
        return Node(kind, text, self.tokens[first][1], first, self.origins[self.at - 1])

    def bad(self, start: int, reason: str) -> Node:
        return self.node("sign", self.texts[start], start).spoiled(reason)

    def peek(self) -> str:
        while self.texts[self.at] == " ":
            self.at += 1
        return self.texts[self.at]

    def descend(self) -> None:
        self.depth += 1
        if self.depth > 2 * MAX_DEPTH:
            reason = f"the formula is nested more than {MAX_DEPTH} deep"
            raise FormulaError(reason, "", self.tokens[self.origins[self.at - 1]].offset)

    def sequence(self, end: str, closed: bool = True) -> list[Node]:
        """The nodes up to the token `end`, which is consumed. Brackets are not yet paired."""
        self.descend()
        nodes: list[Node] = []
        texts, gap, start = self.texts, 0, self.at
        while (text := texts[self.at]) != end and text != EOF:
            if text == " ":
                self.at += 1
                gap |= v.TYPED
            elif (kind := _SIMPLE.get(text)) and (
                len(text) > 1 or not texts[self.at + 1].isalpha()
            ):
                at = self.origins[self.at]
                self.at += 1
                node = Node(kind, text, self.tokens[at][1], at, at, gap)
                gap = 0
                if not (nodes and nodes[-1].note == "cases" and _join(nodes[-1], [node])):
                    nodes.append(node)
            elif text in v.SPACES:
                self.at += 1
                gap += v.SPACES[text]
            elif text in v.IGNORED:
                self.at += 1
            elif text in ("^", "_", "'"):
                self.attach(nodes)
                gap = 0
            elif new := self.item(nodes[-1] if nodes else None):
                new[0].gap += gap
                gap = 0
                if not (nodes and _join(nodes[-1], new)):
                    nodes += new
        if len(nodes) > MAX_SYMBOLS and any(
            len(side) > MAX_SYMBOLS for side in split(nodes, v.LINKS)
        ):
            raise nodes[0].error(f"one side of a relation has at most {MAX_SYMBOLS:,} symbols")
        if text != EOF:
            self.at += 1
        elif closed:
            nodes = [self.bad(start - 1, "it is never closed")]
        self.depth -= 1
        return nodes

    def item(self, previous: Node | None, single: bool = False) -> list[Node]:
        """What starts at the cursor. As an argument, `single`, a digit or letter stands alone."""
        start = self.at
        text = self.texts[start]
        self.at += 1
        if len(text) == 1:
            if text.isalpha():
                return [self.node("letter", text, start)] if single else self.letters(start)
            if text in DIGITS:
                return [self.node("number", text, start) if single else self.number(start)]
            if text == "{":
                return self.braces(start, previous)
            if text == "." and not single:
                return [self.full_stop(start, previous)]
            if text == "}":
                return [self.bad(start, "it closes nothing")]
            return [self.node("sign", text, start)]
        if text in v.GREEK:
            return [self.node("letter", text, start)]
        self.descend()
        nodes = self.command(text, start, previous)
        self.depth -= 1
        return nodes

    def letters(self, start: int) -> list[Node]:
        texts, end = self.texts, self.at
        foreign = _is_foreign(texts[start])
        while len(texts[end]) == 1 and texts[end].isalpha() and _is_foreign(texts[end]) == foreign:
            end += 1
        run = "".join(texts[start:end])
        if foreign and (len(run) > 1 or run >= _FIRST_HAN):
            self.at = end
            return [replace(self.node("text", v.PHRASES.get(run, "text"), start), note=run)]
        if run in v.PLAIN_WORDS and self.is_spaced(start, end):
            self.at = end
            words = self.node("text", v.PHRASES.get(run, "text"), start)
            words.note = f" {run} "
            return [words]
        word = _word_in(run, texts[end]) if len(run) > 1 else range(0)
        nodes = []
        for index in range(len(run)):
            self.at = start + index + 1
            if index not in word:
                nodes.append(self.node("letter", run[index], start + index))
            elif index == word[-1]:
                nodes.append(self.word(run[word.start : word.stop], start + word.start))
        return nodes

    def is_spaced(self, start: int, end: int) -> bool:
        """Whether there is a space that shows on both sides of these tokens."""
        before = [text for text in self.texts[max(start - 2, 0) : start] if text != " "]
        after = [text for text in self.texts[end : end + 2] if text != " "]
        opens = not before or before[-1] in v.SPACES or before[-1] in "(&"
        return opens and bool(after) and after[0] in v.SPACES

    def word(self, name: str, start: int) -> Node:
        if name in v.OPERATOR_NAMES or name == "arg":
            return self.node("word", v.OPERATOR_NAMES.get(name, name), start)
        return self.node("letter", rf"\mathrm{{{name}}}", start)

    def number(self, start: int) -> Node:
        texts = self.texts
        while True:
            while texts[self.at] in DIGITS:
                self.at += 1
            ahead = texts[self.at : self.at + 5]
            if ahead[0] == "." and ahead[1] in DIGITS:
                self.at += 1
            elif ahead[:3] in (["{", ",", "}"], ["{", ".", "}"]) and ahead[3] in DIGITS:
                self.at += 3
            elif ahead[0] in (r"\,", " ", r"\;", "\\ ") and _is_thousand(ahead[1:]):
                self.at += 1
            else:
                digits = [text for text in texts[start : self.at] if text in "0123456789.,"]
                return self.node("number", "".join(digits), start)

    def full_stop(self, start: int, previous: Node | None) -> Node:
        if self.texts[self.at] == ".":
            while self.texts[self.at] == ".":
                self.at += 1
            return self.node("sign", v.DOTS, start)
        after_operand = previous is not None and (previous.kind != "sign" or previous.text in ")]")
        if self.texts[self.at] in DIGITS and not after_operand:
            return self.number(start)
        return self.node("sign", ".", start)

    def braces(self, start: int, previous: Node | None) -> list[Node]:
        """Braces do not show, so they group only as an operator's argument or under a script."""
        nodes = self.braced(start)
        wanted = previous is not None and (
            previous.kind == "word"
            or previous.text in v.BINDERS - {r"\int"}
            or previous.text == "/"
        )
        if len(nodes) > 1 and wanted and nodes[-1].text not in v.LINKS:
            return [self.enclose(nodes, start)]
        return self.under_script(nodes, start)

    def under_script(self, nodes: list[Node], start: int) -> list[Node]:
        ahead = self.texts[self.at]
        if not nodes and ahead in ("_", "^") and (binomial := self.combinations(start)):
            return binomial
        if not nodes and ahead == "_":
            return [self.bad(start, "a script before a symbol is not understood")]
        if not nodes or ahead not in ("^", "_", "'"):
            return nodes
        if len(nodes) > 1 and all(node.text == r"\sum" for node in nodes):
            return nodes
        taken = nodes[0].sub if ahead == "_" else nodes[0].sup
        return nodes if len(nodes) == 1 and taken is None else [self.enclose(nodes, start)]

    def combinations(self, start: int) -> list[Node]:
        """C with n before it and k after it."""
        opening = self.at
        self.at += 1
        top = self.argument()
        if self.peek() == "C" and self.texts[self.at + 1] == "_":
            self.at += 2
            parts = [self.paired(top), self.paired(self.argument())]
            return [replace(self.node("command", r"\binom", start), parts=parts)]
        self.at = opening
        return []

    def enclose(self, nodes: list[Node], start: int) -> Node:
        group = self.node("group", "{", start)
        group.items, group.note = self.paired(nodes), "}"
        inner = only(group.items, "group")
        if inner is not None and inner.bare:
            return replace(inner, first=group.first, last=group.last)
        return group

    def paired(self, nodes: Nodes) -> Nodes:
        return nodes if len(nodes) == 1 and nodes[0].kind != "sign" else pair(nodes, MAX_DEPTH)

    def braced(self, start: int) -> list[Node]:
        if (font := v.FONT_SWITCHES.get(self.peek())) is not None:
            self.texts[self.at] = "{"
            return self.styled(font, start)
        return self.with_infix(self.sequence("}"), start)

    def formula(self) -> list[Node]:
        nodes = self.sequence(EOF, closed=False)
        return nodes if has(nodes, v.LINKS) else self.with_infix(nodes, 0)

    def with_infix(self, nodes: list[Node], start: int) -> list[Node]:
        if not self.has_infix:
            return nodes
        pieces, signs = cut(nodes, _INFIX_FRACTIONS)
        if len(signs) != 1:
            return nodes
        node = self.node("command", r"\frac" if signs[0].text == r"\over" else r"\binom", start)
        node.parts = [self.paired(piece) for piece in pieces]
        return [node]

    def argument(self) -> list[Node]:
        text = self.peek()
        if text in (EOF, "}", "^", "_", "&", v.ROW):
            return [self.bad(self.at - 1, "an argument is missing")]
        if text != "{":
            return self.item(None, single=True)
        self.at += 1
        return self.braced(self.at - 1)

    def optional(self) -> Nodes:
        if self.peek() != "[":
            return ()
        self.at += 1
        return self.paired(self.sequence("]"))

    def attach(self, nodes: list[Node]) -> None:
        start, mark = self.at, self.texts[self.at]
        self.at += 1
        if not nodes or (nodes[-1].kind == "sign" and nodes[-1].text not in TAKES_SCRIPTS):
            nodes.append(self.bad(start, "a script is attached to nothing that can have one"))
        base = nodes[-1]
        content = [] if mark == "'" else self.script(base)
        content = [] if all(node.text == INVISIBLE for node in content) else content
        base.last = self.origins[self.at - 1]
        while content and content[0].text == r"\prime":
            base.primes += 1
            content = content[1:]
        if mark == "'":
            base.primes += 1
        elif content and (base.sup if mark == "^" else base.sub) is not None:
            nodes[-1] = base.spoiled("it has two scripts in one place")
        elif content and mark == "^":
            base.sup = self.paired(content)
        elif content:
            base.sub = self.paired(content)
            if base.text == "E" and (name := source(content)) in ("in", "out"):
                base.sub = [replace(content[0], text=rf"\mathrm{{{name}}}")]  # an error rate
            if base.text in _BIG_LETTERS and has(content, v.RELATIONS):
                base.kind, base.text = "sign", _BIG_LETTERS[base.text]

    def script(self, base: Node) -> list[Node]:
        """TeX takes one character of 2^10 or 10^-3, but its author means all."""
        if self.peek() == "-" and self.texts[self.at + 1] in DIGITS:
            return [*self.item(None), *self.item(None)]
        if self.peek() in DIGITS and self.texts[self.at + 1] in DIGITS:
            if base.kind == "number":
                return self.item(None)
            if base.text not in (r"\int", "log"):
                return [self.item(None)[0].spoiled("a script of several digits needs braces")]
        return self.argument()

    @abstractmethod
    def command(self, text: str, start: int, previous: Node | None) -> list[Node]:
        """The command at `start`, whose arguments are at the cursor."""

    @abstractmethod
    def styled(self, font: str, start: int) -> list[Node]:
        """The argument at the cursor, in this font."""


def _is_foreign(letter: str) -> bool:
    """Cyrillic and Chinese, which are typed in a formula only as words."""
    return letter >= _FIRST_HAN or "а" <= letter.lower() <= "ё"


def _is_thousand(texts: Sequence[str]) -> bool:
    return len(texts) == 4 and DIGITS.issuperset(texts[:3]) and texts[3] not in (*DIGITS, "^")


def _word_in(run: str, following: str) -> range:
    """The part of a run of letters that is a word, such as `log` typed without its backslash."""
    whole = range(len(run))
    if run in v.SHORT_WORDS or run in v.BARE_NAMES or (len(run) > 2 and run in v.OPERATOR_NAMES):
        return whole
    if found := _UNMARKED.fullmatch(run):
        return range(*found.span(1))
    body = run.removesuffix("e") if following == "^" else run
    spoken = len(body) > 3 and body[1:].islower() and not set("aeiou").isdisjoint(body[1:])
    return whole if spoken or not run.isascii() else range(0)


def _join(previous: Node, new: list[Node]) -> bool:
    """Make one node of two that spell one thing. Says whether `new` is used up."""
    node = new[0]
    if len(new) > 1 or not previous.bare:
        return False
    if previous.kind == "word" and (previous.text, node.text) in _JOINED_WORDS:
        previous.text += node.text
    elif previous.text == "1" and node.text == "1" and not node.gap:
        previous.kind, previous.text = "word", v.INDICATOR  # two ones, set on top of each other
    elif previous.kind != "sign":
        return False
    elif (previous.text, node.text) in _COMPOUNDS and (not node.gap or node.text == r"\perp"):
        previous.text = _COMPOUNDS[previous.text, node.text]
    elif previous.note == "cases":
        previous.kind, previous.text, previous.items = node.kind, node.text, node.items
    else:
        return False
    previous.last, previous.sub, previous.sup = node.last, node.sub, node.sup
    return True
