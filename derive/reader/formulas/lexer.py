"""Tokens to nodes. What cannot be understood becomes a bad node, which spoils only its own term."""

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.brackets import INVISIBLE, pair
from derive.reader.formulas.characters import spelled_out
from derive.reader.formulas.nodes import Node, NodeKind, Nodes, cut, has, only, source
from derive.reader.formulas.results import FormulaError
from derive.reader.tokens import Token

MAX_TOKENS = 20_000
MAX_DEPTH = 40  # brackets and braces inside one another

_END = ""
_DIGITS = frozenset("0123456789")
_TABLES = v.words("cases dcases rcases array")
_LAYOUTS = v.words("aligned split gathered alignedat subarray align gather multlined eqnarray")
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
_BIG_LETTERS = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}
_JOINED_WORDS = {("lim", "sup"), ("lim", "inf"), ("arg", "min"), ("arg", "max")}
_TAKES_SCRIPTS = v.LINKS | v.BINDERS | v.words(r") ] \} | \| \mid \rvert \rfloor \rceil \rangle !")
_TAKES_SCRIPTS |= v.words(r"\cup \cap \land \lor \partial \nabla")


def lex(tokens: Sequence[Token]) -> Nodes:
    if len(tokens) > MAX_TOKENS:
        raise FormulaError(f"a formula has at most {MAX_TOKENS:,} tokens", "", tokens[0].offset)
    return pair(_Lexer(tokens).sequence(_END, closed=False), MAX_DEPTH)


class _Lexer:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.texts = [v.SYNONYMS.get(text, text) for text, _ in tokens]
        self.origins: Sequence[int] = range(len(tokens))
        if not "".join(self.texts).isascii():
            self.texts, self.origins = spelled_out(self.texts)
        self.texts.append(_END)
        self.at = self.depth = 0

    def node(self, kind: NodeKind, text: str, start: int) -> Node:
        """A node for the tokens from `start` to the cursor."""
        first = self.origins[start]
        return Node(kind, text, self.tokens[first].offset, first, self.origins[self.at - 1])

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
        while (text := texts[self.at]) != end and text != _END:
            if text == " ":
                self.at += 1
                gap |= v.TYPED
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
        if text != _END:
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
            if text in _DIGITS:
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
        while len(texts[end]) == 1 and texts[end].isalpha():
            end += 1
        nodes, run = [], "".join(texts[start:end])
        word = _word_in(run, texts[end]) if len(run) > 1 else ""
        for index in range(start, end - len(word)):
            self.at = index + 1
            nodes.append(self.node("letter", texts[index], index))
        self.at = end
        return [*nodes, self.word(word, end - len(word))] if word else nodes

    def word(self, name: str, start: int) -> Node:
        if name in v.OPERATOR_NAMES or name == "arg":
            return self.node("word", v.OPERATOR_NAMES.get(name, name), start)
        return self.node("letter", rf"\mathrm{{{name}}}", start)

    def number(self, start: int) -> Node:
        texts = self.texts
        while True:
            while texts[self.at] in _DIGITS:
                self.at += 1
            ahead = texts[self.at : self.at + 5]
            if ahead[0] == "." and ahead[1] in _DIGITS:
                self.at += 1
            elif ahead[:3] in (["{", ",", "}"], ["{", ".", "}"]) and ahead[3] in _DIGITS:
                self.at += 3
            elif ahead[0] in (r"\,", " ", r"\;", "\\ ") and _is_thousand(ahead[1:]):
                self.at += 1
            else:
                digits = (text for text in texts[start : self.at] if text in "0123456789.,")
                return self.node("number", "".join(digits), start)

    def full_stop(self, start: int, previous: Node | None) -> Node:
        if self.texts[self.at] == ".":
            while self.texts[self.at] == ".":
                self.at += 1
            return self.node("sign", v.DOTS, start)
        after_operand = previous is not None and (previous.kind != "sign" or previous.text in ")]")
        if self.texts[self.at] in _DIGITS and not after_operand:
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
        if ahead not in ("^", "_", "'"):
            return nodes
        if not nodes:
            return (
                [self.bad(start, "a script before a symbol is not understood")]
                if ahead == "_"
                else []
            )
        taken = nodes[0].sub if ahead == "_" else nodes[0].sup
        return nodes if len(nodes) == 1 and taken is None else [self.enclose(nodes, start)]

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
        nodes = self.sequence("}")
        pieces, signs = cut(nodes, (r"\over", r"\choose"))
        if len(signs) != 1:
            return nodes
        node = self.node("command", r"\frac" if signs[0].text == r"\over" else r"\binom", start)
        node.parts = [self.paired(piece) for piece in pieces]
        return [node]

    def argument(self) -> list[Node]:
        text = self.peek()
        if text in (_END, "}", "^", "_", "&", v.ROW):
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
        if not nodes or (nodes[-1].kind == "sign" and nodes[-1].text not in _TAKES_SCRIPTS):
            nodes.append(self.bad(start, "a script is attached to nothing that can have one"))
        base = nodes[-1]
        content = [] if mark == "'" else self.script(base)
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
            if base.text in _BIG_LETTERS and has(content, v.RELATIONS):
                base.kind, base.text = "sign", _BIG_LETTERS[base.text]

    def script(self, base: Node) -> list[Node]:
        """TeX takes one digit of 2^10, but its author means both."""
        if self.peek() in _DIGITS and self.texts[self.at + 1] in _DIGITS:
            if base.kind == "number" or base.text in (r"\sum", r"\prod"):
                return self.item(None)
            if base.text not in (r"\int", "log"):
                return [self.item(None)[0].spoiled("a script of several digits needs braces")]
        return self.argument()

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
        if text in v.WRAPPERS:
            return self.wrapped(text, start)
        if text in (r"\underbrace", r"\overbrace", r"\underbracket", r"\overbracket"):
            return self.annotated(start)
        if text in (r"\overset", r"\underset", r"\xrightarrow", r"\xRightarrow", r"\xlongequal"):
            return self.stacked(text, start)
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
        if self.tokens[self.origins[start]].text == "√" and self.peek() in _DIGITS:
            return self.item(None)
        if self.peek() != "(":
            return self.argument()
        nodes: list[Node] = []
        depth = 0
        while self.peek() != _END and (depth or not nodes):
            if self.texts[self.at] in ("^", "_", "'"):
                self.attach(nodes)
            else:
                depth += (self.texts[self.at] == "(") - (self.texts[self.at] == ")")
                nodes += self.item(None)
        return nodes

    def sized(self, size: str, start: int) -> list[Node]:
        bracket = self.peek()
        if bracket in (_END, "}"):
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
        return [replace(self.node("sign", bracket, start), note=size)]

    def raw(self) -> str:
        """An argument as it was typed."""
        if self.peek() == _END:
            return ""
        start, depth = self.at, 0
        while (text := self.texts[self.at]) != _END:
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
        if (operator := v.OPERATOR_LETTERS.get(f"{font}{{{name}}}")) is not None:
            return [self.node("word", operator, start)]
        if name in v.GREEK or (len(name) == 1 and name.isalpha()):
            node = self.node("letter", name if font == r"\mathrm" else f"{font}{{{name}}}", start)
            return [replace(node, note=font)]
        if (joined := name.replace(" ", "")) in v.OPERATOR_NAMES:
            return [self.word(joined, start)]
        if name.isalpha() and v.phrase_key(name) not in v.PHRASES:
            return [self.word(name, start)]
        self.at = opening
        return self.prose(start) if _WORDS.fullmatch(name) else self.argument()

    def accented(self, accent: str, start: int) -> Node:
        content = self.argument()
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
        if name in (".", ",", ";", ":", "%", r"\%"):
            return [self.node("sign", v.SYNONYMS.get(name, name), start)]
        node = self.node("text", v.PHRASES.get(v.phrase_key(name), "text"), start)
        node.note = f"({name})" if own_row else words
        if "$" in name:
            node.items = self.formulas_between(opening, end)
            lead, *rest = name.split("$")
            sense = v.PHRASES.get(v.phrase_key(lead))
            if len(rest) == 2 and not v.phrase_key(rest[1]) and not own_row and (sense or not lead):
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
        if len(nodes) != 1 or not (nodes[0].kind == "word" or nodes[0].text in _TAKES_SCRIPTS):
            return [self.bad(start, "it is understood only on a relation or an operator")]
        whole, base = self.node("sign", "", start), nodes[0]
        base.sup, base.sub = over or base.sup, under or base.sub
        base.first, base.last, base.note = whole.first, whole.last, v.STACKED
        if base.text == "=" and _DEFINING.search(source(base.sup or ())):
            base.text = ":="
        return nodes

    def environment(self, name: str, start: int, previous: Node | None) -> list[Node]:
        kind = name.rstrip("*")
        if kind in ("array", "subarray", "alignedat"):
            self.raw()
        nodes = self.sequence(rf"\end{{{name}}}")
        braced = previous is not None and previous.text == r"\{" and previous.note == r"\left"
        if previous is not None and braced and self.peek() == r"\right":
            previous.note = "cases"
        elif kind in _LAYOUTS or kind == "array":
            return nodes
        elif kind not in _TABLES:
            return [self.bad(start, "matrices are not supported")]
        return [replace(self.node("command", "cases", start), items=self.paired(nodes))]


_MARKUP = v.FONTS | v.IGNORED - {"$"} | {r"\text", *v.FONT_SWITCHES}
_WORDS = re.compile(r"[^\W\d_]{2,}[\w .,()'-]*|([^\W\d_]\.? ?){2,}|\(.*[^\W\d_]{3}.*\)")
_DEFINING = re.compile(r"(?i)d[eé]f|\\(big)?triangle|\\Delta")


def _is_thousand(texts: Sequence[str]) -> bool:
    return len(texts) == 4 and _DIGITS.issuperset(texts[:3]) and texts[3] not in (*_DIGITS, "^")


def _word_in(run: str, following: str) -> str:
    """The end of a run of letters that is a word, such as `log` typed without its backslash."""
    if run in v.SHORT_WORDS or run in v.BARE_NAMES:
        return run
    if len(run) < 3:
        return ""
    for start in range(max(len(run) - 8, 0), len(run) - 2):
        if run[start:] in v.OPERATOR_NAMES and start < 3:
            return run[start:]
    if run.endswith("ln") and following == "(":
        return "ln"
    body = run.removesuffix("e") if following == "^" else run
    spoken = len(body) > 3 and body[1:].islower() and not set("aeiou").isdisjoint(body[1:])
    return run if spoken or not run.isascii() else ""


def _join(previous: Node, new: list[Node]) -> bool:
    """Make one node of two that spell one thing. Says whether `new` is used up."""
    node = new[0]
    if len(new) > 1 or not previous.bare:
        return False
    if previous.kind == "word" and (previous.text, node.text) in _JOINED_WORDS:
        previous.text += node.text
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
