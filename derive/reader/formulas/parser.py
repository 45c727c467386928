"""A Pratt parser for terms. It reads a stretch of nodes to its end, or raises `FormulaError`."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from derive.reader.formulas import binders, dots, functions, logic, numbers, symbols
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.declarations import Declaration, Declarations, Kind
from derive.reader.formulas.inference import Inference
from derive.reader.formulas.nodes import Node, Nodes, has, only, source
from derive.reader.formulas.results import FormulaError
from derive.terms import (
    BOOL,
    END,
    FALSE,
    INFINITY,
    MINUS_INFINITY,
    REAL,
    Add,
    And,
    Factorial,
    Iff,
    Max,
    Min,
    Mul,
    Neg,
    Not,
    Num,
    Or,
    Pow,
    Sub,
    Sym,
    Term,
    substitute,
)

MAX_OPERANDS = 200  # in one sum or product
MAX_NESTING = 64  # operators inside one another
_MAX_PASSES = 5

_UNION, _INTERSECTION, _SUM = 1, 2, 3
_POWERS = dict.fromkeys(v.SET_OPERATIONS, _UNION) | dict.fromkeys(v.SIGNS, _SUM)
_POWERS |= {r"\cap": _INTERSECTION, v.AND: _INTERSECTION}
_OPERAND_SIGNS = v.BINDERS | v.words(r"\infty \emptyset \neg \partial")
_EVENT_SIGNS = v.words(r"\cup \cap \setminus \bigcup \bigcap \emptyset")

Result = TypeVar("Result")


@dataclass
class Notes:
    """What the reading of one term relied on, was unsure of, and might have done otherwise."""

    conventions: dict[str, None] = field(default_factory=dict)
    doubts: dict[str, None] = field(default_factory=dict)
    alternatives: dict[Hashable, str] = field(default_factory=dict)


class Parser:
    """`events` is set where an undeclared name is an event, and `dotted` in a list with dots."""

    def __init__(self, table: Declarations) -> None:
        self.table = table
        self.inference = Inference(table)
        self.notes = Notes()
        self.flipped: Hashable = None
        self.bound: dict[str, Declaration] = {}
        self.nodes: Nodes = ()
        self.at = self.depth = 0
        self.events = self.dotted = False
        self.endless = False  # the statement mentions ∞, so a sum without limits is a series
        self.touched: list[str] | None = None  # the names under the innermost E, P or Var

    def settled(self, read: Callable[[], Result]) -> Result:
        """Read again until every use of a name agrees with what is inferred of it."""
        for _ in range(_MAX_PASSES):
            self.inference.restart()
            self.notes = Notes()
            try:
                result = read()
            except FormulaError:
                if not self.inference.revised:
                    raise
                continue
            self.inference.choose_random()
            if not self.inference.revised:
                return result
        raise FormulaError("its undeclared symbols are used in ways that do not agree")

    def choose(self, point: Hashable, other: str) -> bool:
        """Note that another reading is possible here, and say whether to take it."""
        self.notes.alternatives.setdefault(point, other)
        return point == self.flipped

    def rely_on(self, convention: str) -> None:
        self.notes.conventions[convention] = None

    def doubt(self, reason: str) -> None:
        self.notes.doubts[reason] = None

    def lookup(self, key: str) -> Declaration | None:
        return self.bound.get(key) or self.table.get(key)

    def declared(self, key: str) -> Declaration | None:
        entry = self.lookup(key)
        return None if entry is None or entry.inferred else entry

    def declaration_of(self, symbol: Sym) -> Declaration | None:
        local = self.bound.get(symbol.name)
        return local if local is not None and local.symbol == symbol else self.table.of(symbol)

    @contextmanager
    def binding(
        self, key: str, kind: Kind = "real", member_of: Declaration | None = None
    ) -> Iterator[Sym]:
        """A bound variable. Its negative serial is that of no symbol of the text."""
        outer = self.bound
        serial = min((entry.symbol.serial for entry in outer.values()), default=0) - 1
        variable = Sym(key, REAL, serial)
        self.bound = outer | {key: Declaration(key, variable, kind, member_of=member_of)}
        try:
            yield variable
        finally:
            self.bound = outer

    def capture(self, variable: Sym, body: Term) -> Term:
        """A definition that mentions n varies with n under a limit or a sum over n."""
        outer = self.table.get(variable.name)
        hidden = Sym(variable.name) if outer is None else outer.symbol
        expanded = self.table.expand(body)
        if expanded is body or hidden.signature != REAL or hidden not in expanded.symbols:
            return body
        return substitute(expanded, {hidden: variable})

    def peek(self, ahead: int = 0) -> Node | None:
        at = self.at + ahead
        return self.nodes[at] if at < len(self.nodes) else None

    def accept(self, text: str) -> bool:
        found = self.at < len(self.nodes) and self.nodes[self.at].text == text
        self.at += found
        return found

    def take(self) -> Node:
        if self.at == len(self.nodes):
            raise self.nodes[-1].error("nothing follows it")
        self.at += 1
        return self.nodes[self.at - 1]

    def read(self, nodes: Nodes, near: Node, events: bool = False) -> Term:
        """All these nodes as one term, of any sort. `near` is blamed if there are none."""
        if not nodes:
            raise near.error("a term is missing here")
        saved = self.nodes, self.at, self.events, self.dotted
        self.nodes, self.at, self.events = nodes, 0, events
        if len(nodes) > 1:
            self.events |= has(nodes, _EVENT_SIGNS)
            self.dotted |= has(nodes, (v.DOTS,))
        try:
            term = self.expression(0)
            if self.at < len(nodes):
                raise _unexpected(nodes[self.at])
            return term
        finally:
            self.nodes, self.at, self.events, self.dotted = saved

    def number(self, nodes: Nodes, near: Node) -> Term:
        term = self.read(nodes, near)
        return term if term.sort == REAL else self.real(term, nodes[0])

    def end(self, nodes: Nodes, near: Node) -> Term:
        """A number or ±∞."""
        term = self.read(nodes, near)
        return term if term.sort == END else self.real(term, nodes[0])

    def event(self, nodes: Nodes, near: Node) -> Term:
        return self.boolean(self.read(nodes, near, events=True), nodes[0])

    def formula(self, nodes: Nodes, near: Node) -> Term:
        with self.nested(near):
            return logic.formula(self, nodes, near)

    def real(self, term: Term, node: Node) -> Term:
        if term.sort == REAL:
            return term
        if term.sort == END:
            raise node.error("∞ is not a number, and takes no part in arithmetic")
        raise node.error("an event or a statement stands where a number is needed")

    def boolean(self, term: Term, node: Node) -> Term:
        if term.sort != BOOL:
            raise node.error("a number stands where an event or a statement is needed")
        return term

    @contextmanager
    def nested(self, node: Node) -> Iterator[None]:
        if self.depth == MAX_NESTING:
            raise node.error(f"operators are nested more than {MAX_NESTING} deep")
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    def expression(self, floor: int) -> Term:
        """The operations that bind more tightly than `floor`."""
        left = self.signed_product()
        while (sign := self.peek()) is not None and (power := _POWERS.get(sign.text, 0)) > floor:
            operands: list[Term | None] = [left]
            signs: list[Node] = []
            while (sign := self.peek()) is not None and _POWERS.get(sign.text) == power:
                self.at += 1
                signs.append(self.counted(sign, signs))
                operands.append(None if self.lone_dots() else self.expression(power))
            left = self.combine(operands, signs)
        return left

    def counted(self, sign: Node, earlier: Sequence[object]) -> Node:
        if len(earlier) == MAX_OPERANDS:
            raise sign.error(f"a sum or a product has at most {MAX_OPERANDS} terms")
        if sign.kind == "sign" and not sign.bare and sign.text in v.OPERATIONS:
            raise sign.error("an operation between two terms has a script")
        return sign

    def lone_dots(self) -> bool:
        following = self.peek(1)
        return (following is None or following.text in _POWERS) and self.accept(v.DOTS)

    def combine(self, operands: list[Term | None], signs: list[Node]) -> Term:
        terms, signs = dots.fold(self, operands, signs)
        left = terms[0]
        for sign, right in zip(signs, terms[1:], strict=True):
            left = self.operation(sign, left, right)
        return left

    def operation(self, sign: Node, left: Term, right: Term) -> Term:
        text = sign.text
        if text in ("+", "-"):
            return (Add if text == "+" else Sub)(self.real(left, sign), self.real(right, sign))
        if text in v.SIGNS:
            raise sign.error("a term with two values is not supported")
        if text in (v.AND, v.OR) and left.sort == right.sort == REAL:
            return (Min if text == v.AND else Max)(left, right)
        left, right = self.boolean(left, sign), self.boolean(right, sign)
        if text == r"\setminus":
            return And(left, Not(right))
        if text == r"\triangle":
            return Not(Iff(left, right))
        return (And if _POWERS[text] == _INTERSECTION else Or)(left, right)

    def signed_product(self) -> Term:
        sign = self.peek()
        if sign is None or sign.text not in ("+", "-"):
            return self.product(self.factor())
        self.at += 1
        start = self.peek()
        first = self.factor()
        if sign.text == "+":
            return self.product(first)
        if first == INFINITY:
            return MINUS_INFINITY
        if isinstance(first, Num) and first.value > 0 and start and start.kind != "group":
            return self.product(numbers.negated(first))
        return Neg(self.real(self.product(first), sign))

    def starts_factor(self) -> bool:
        node = self.peek()
        if node is None:
            return False
        if node.kind == "sign":
            return node.text in _OPERAND_SIGNS
        return node.kind != "text" or node.text == "text"

    def product(self, first: Term) -> Term:
        factors: list[Term | None] = [first]
        signs: list[Node] = []
        while (node := self.peek()) is not None:
            if node.text == "/":
                self.at += 1
                factors, signs = [self.divide(self.multiply(factors, signs), node)], []
                continue
            following = self.peek(1)
            if node.text in v.TIMES or (node.text == "." and following is not None):
                self.at += 1
                factor = None if self.accept(v.DOTS) else self.signed_factor()
            elif self.accept(v.DOTS):
                factor = None
            elif self.starts_factor():
                factor = self.juxtaposed(factors, node)
            else:
                break
            signs.append(self.counted(node, signs))
            factors.append(factor)
        return (
            self.multiply(factors, signs)
            if signs
            else factors[0]
            if factors[0] is not None
            else first
        )

    def juxtaposed(self, factors: list[Term | None], node: Node) -> Term:
        previous = self.nodes[self.at - 1]
        if previous.kind == node.kind == "number" and previous.bare and node.sup is None:
            raise node.error("two numbers stand side by side")
        if node.kind == "text" and node.note != node.note.strip():
            raise _unexpected(node)
        factor = self.factor()
        whole = factors[-1]
        mixed = previous.kind == "number" and node.text == r"\frac" and isinstance(factor, Num)
        if mixed and isinstance(whole, Num) and isinstance(factor, Num) and whole.value > 0:
            other = f"{source([previous, node])} is a mixed number"
            if factor.value < 1 and self.choose(node, other):
                return Num(1 + factor.value / whole.value)
        return factor

    def multiply(self, factors: list[Term | None], signs: list[Node]) -> Term:
        terms, signs = dots.fold(self, factors, signs, multiplying=True)
        left = terms[0]
        for sign, right in zip(signs, terms[1:], strict=True):
            if left.sort == right.sort == BOOL:
                left = And(left, right)
            else:
                left = Mul(self.real(left, sign), self.real(right, sign))
        return left

    def signed_factor(self) -> Term:
        sign = self.peek()
        if sign is None or not self.accept("-"):
            return self.factor()
        factor = self.real(self.factor(), sign)
        positive = isinstance(factor, Num) and factor.value > 0
        return numbers.negated(factor) if positive and isinstance(factor, Num) else Neg(factor)

    def divide(self, top: Term, slash: Node) -> Term:
        """What is juxtaposed after a slash is the denominator: a/2n is a/(2n)."""
        if top.size > 20 * MAX_OPERANDS:
            raise slash.error("the term is too long")
        bottom = self.real(self.signed_factor(), slash)
        count = 0
        while (node := self.peek()) is not None and self.joins_denominator(top, bottom, node):
            self.at += node.text in v.TIMES
            self.counted(node, range(count := count + 1))
            bottom = Mul(bottom, self.real(self.juxtaposed([None], node), node))
        return numbers.quotient(self.real(top, slash), bottom)

    def joins_denominator(self, top: Term, bottom: Term, node: Node) -> bool:
        if node.text in v.TIMES:
            likely = False
        elif not self.starts_factor():
            return False
        elif node.gap >= v.THIN or node.kind in ("word", "sign") or node.text == r"\frac":
            likely = False
        elif isinstance(top, Num) and isinstance(bottom, Num):
            likely = not node.gap
        elif node.gap or node.kind == "group":
            likely = True
        else:
            self.rely_on("what is juxtaposed after a slash is in the denominator")
            return True
        shown = source(self.nodes[self.at + (node.text in v.TIMES) :][:1])
        other = f"{shown} is {'not ' if likely else ''}part of the denominator"
        return likely != self.choose(node, other)

    def factor(self) -> Term:
        node = self.take()
        if node.kind == "number":
            term = numbers.numeral(self, node)
        elif node.kind == "letter" and node.sub is None and self.peek() is None:
            term = symbols.letter(self, node)
        else:
            with self.nested(node):
                term = self.atom(node)
        if (sign := self.peek()) is not None and sign.text == "!":
            self.at += 1
            if self.accept("!"):
                raise sign.error("double factorials are not supported")
            return self.scripted(Factorial(self.real(term, sign)), sign)
        return term

    def atom(self, node: Node) -> Term:
        if node.kind == "letter":
            return symbols.letter(self, node)
        if node.kind == "group":
            return functions.group(self, node)
        if node.kind == "command":
            return functions.command(self, node)
        if node.text in v.BINDERS or (node.text in v.SET_OPERATIONS and node.sub is not None):
            return binders.binder(self, node)
        if node.kind == "word":
            return functions.word(self, node)
        if node.kind == "text" and node.text == "text":
            return symbols.phrase(self, node)
        if node.text == r"\infty":
            return INFINITY
        if node.text == r"\emptyset":
            return FALSE
        if node.text == r"\neg":
            self.events = True
            return Not(self.boolean(self.factor(), node))
        raise _unexpected(node)

    def scripted(self, term: Term, node: Node) -> Term:
        """The term under the scripts of its last node, which can only be a power."""
        if node.sub is not None:
            raise node.error("the meaning of its subscript is not known")
        if node.primes:
            if term.sort == BOOL and node.primes == 1 and node.sup is None:
                return Not(term)
            raise node.error("the meaning of its prime is not known")
        return self.power(term, node.sup, node)

    def power(self, base: Term, exponent: Nodes | None, node: Node) -> Term:
        if exponent is None:
            return base
        if base.sort == BOOL and is_complement(exponent):
            return Not(base)
        letter = only(exponent, "letter")
        upright = letter is not None and letter.text == "T" and bool(letter.note)
        if upright or source(exponent) in (r"\top", r"\text{T}", r"\dagger"):
            raise node.error("vectors and matrices are not supported")
        return Pow(self.real(base, node), self.number(exponent, node))


def is_complement(exponent: Nodes) -> bool:
    return source(exponent) in ("c", "C", v.COMPLEMENT, r"\text{c}", r"\text{C}", r"\mathcal{C}")


def _unexpected(node: Node) -> FormulaError:
    if node.kind == "text":
        return node.error("words inside a term are not understood")
    if node.text == v.DOTS:
        return node.error("the terms that the dots stand for are not clear")
    if node.text in (r"\nabla", r"\otimes", r"\top"):
        return node.error("vectors and matrices are not supported")
    known = node.text in v.LINKS or node.text in v.OPERATIONS or node.text in v.SYNONYMS.values()
    if node.text[1:].isalpha() and node.kind == "sign" and not known:
        return node.error("this command is not known, and no macro defines it")
    return node.error("it is not expected here")
