"""A Pratt parser for terms. It reads a stretch of nodes to its end, or raises `FormulaError`."""

from collections.abc import Callable

from derive.reader.formulas import (
    binders,
    derivatives,
    dots,
    extents,
    factorials,
    functions,
    indicators,
    integrals,
    logic,
    numbers,
    opaque,
    sets,
    symbols,
)
from derive.reader.formulas import vocabulary as v
from derive.reader.formulas.context import Context, Notes
from derive.reader.formulas.inference import base_letter
from derive.reader.formulas.nodes import Node, Nodes, bracket, has, source, trimmed, walk
from derive.reader.formulas.results import FormulaError
from derive.terms import (
    BOOL,
    END,
    FALSE,
    INFINITY,
    MINUS_INFINITY,
    REAL,
    ZERO,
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
    Term,
)

# How tightly each sign binds. Products bind more tightly than any of them.
_POWERS = dict.fromkeys(v.SET_OPERATIONS, 1) | {r"\cap": 2, v.AND: 2} | dict.fromkeys(v.SIGNS, 3)
_OPERAND_SIGNS = v.BINDERS | v.words(r"\infty \emptyset \neg \partial \complement \#")
_PROBABILITIES = ("P", r"\mathcal{P}", v.PROBABILITY)
_ON_NUMBERS: dict[str, Callable[[Term, Term], Term]] = {"+": Add, "-": Sub, v.AND: Min, v.OR: Max}
_ON_EVENTS: dict[str, Callable[[Term, Term], Term]] = (
    dict.fromkeys((r"\cap", v.AND), And)
    | dict.fromkeys((r"\cup", v.OR, "+"), Or)
    | {sign: lambda left, right: left & ~right for sign in (r"\setminus", "-")}
    | {r"\triangle": lambda left, right: ~Iff(left, right)}
)


class Parser(Context):
    """`events` is set where an undeclared name is an event, and `dotted` is a list with dots."""

    nodes: Nodes = ()
    at = 0
    events = False
    dotted: Nodes = ()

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
        saved = self.nodes, self.at, self.events, self.dotted, self.depth
        self.nodes, self.at, self.events = nodes, 0, events
        try:
            if len(nodes) == 1:
                return self.factor()
            texts = {node.text for node in nodes}
            self.events |= not v.OF_SETS.isdisjoint(texts) and texts.isdisjoint(_PROBABILITIES)
            self.dotted = nodes if v.DOTS in texts else self.dotted
            term = self.expression(0)
            if self.at < len(nodes):
                raise _unexpected(nodes[self.at])
            return term
        finally:
            self.nodes, self.at, self.events, self.dotted, self.depth = saved

    def side(self, nodes: Nodes, sign: Node, events: bool) -> Term:
        """One side of a relation. The next link of a chain need not read it again."""
        if self.depth or self.bound or self.flipped is not None:
            return self.read(nodes, sign, events)
        key, notes = (nodes[0], nodes[-1], events), self.notes
        if key not in self.sides:
            self.notes = Notes()
            try:
                self.sides[key] = self.read(nodes, sign, events), self.notes
            finally:
                self.notes = notes
        term, own = self.sides[key]
        notes.include(own)
        return term

    def is_counted(self, letter: Node) -> bool:
        """Whether dots run over this letter's subscript, so that x₁ is a member of a family."""
        base = base_letter(letter.text)
        others = (
            node.sub for node in walk(self.dotted) if node.sub and base_letter(node.text) == base
        )
        subscripts = set(map(source, others))
        return len(subscripts) > 1 or (bool(subscripts) and trimmed(self.dotted)[-1].text == v.DOTS)

    def number(self, nodes: Nodes, near: Node) -> Term:
        return self.real(self.read(nodes, near), nodes[0])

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
        if (number := symbols.as_sort(self, term, REAL)) is not None:
            return number
        raise node.error("an event or a statement stands where a number is needed")

    def boolean(self, term: Term, node: Node) -> Term:
        event = term if term.sort == BOOL else symbols.as_sort(self, term, BOOL)
        if event is None:
            raise node.error("a number stands where an event or a statement is needed")
        return event

    def expression(self, floor: int) -> Term:
        """The operations that bind more tightly than `floor`."""
        left = self.signed_product()
        if self.at == len(self.nodes):
            return left
        while (sign := self.peek()) is not None and (power := _POWERS.get(sign.text, 0)) > floor:
            operands: list[Term | None] = [left]
            signs: list[Node] = []
            while (sign := self.peek()) is not None and _POWERS.get(sign.text) == power:
                signs.append(self.take())
                self.count(sign, len(signs))
                operands.append(None if self.accept(v.DOTS) else self.expression(power))
                if operands[-1] is None and self.starts_factor():
                    signs.append(sign)  # the sign after the dots is left out
                    operands.append(self.expression(power))
            if signs[-1].text in v.SIGNS and self.ends_sum() and self.accept(v.DOTS):
                signs.append(signs[-1])  # the sign before the dots is left out
                operands.append(None)
            terms, signs = dots.fold(self, operands, signs)
            left = self.combine(terms, signs)
        return left

    def ends_sum(self) -> bool:
        """Whether the last node is dots, after three or more terms with the same sign."""
        if self.at != len(self.nodes) - 1 or self.nodes[-1].text != v.DOTS:
            return False
        signs = [node.text for node in self.nodes if node.text in v.SIGNS]
        return len(signs) > 1 and len(set(signs)) == 1

    def combine(self, terms: list[Term], signs: list[Node]) -> Term:
        """Sums nest to the left, and unions and intersections to the right."""
        if len(signs) > 1 and {sign.text for sign in signs} in ({r"\cup"}, {r"\cap"}):
            return self.operation(signs[0], terms[0], self.combine(terms[1:], signs[1:]))
        left = terms[0]
        for sign, right in zip(signs, terms[1:], strict=True):
            left = self.operation(sign, left, right)
        return left

    def operation(self, sign: Node, left: Term, right: Term) -> Term:
        if not sign.bare:
            raise sign.error("an operation between two terms has a script")
        if sign.text in (r"\pm", r"\mp"):
            raise sign.error("a term with two values is not supported")
        of_events = left.sort == right.sort == BOOL and (self.events or sign.text not in v.SIGNS)
        if sign.text in _ON_NUMBERS and not of_events:
            return _ON_NUMBERS[sign.text](self.real(left, sign), self.real(right, sign))
        return _ON_EVENTS[sign.text](self.boolean(left, sign), self.boolean(right, sign))

    def signed_product(self) -> Term:
        """−2a is the product of −2 and a, and −ab the negative of ab."""
        ahead = self.nodes[self.at].text if self.at < len(self.nodes) else ""
        self.at += ahead in ("+", "-")
        if ahead != "-":
            return self.product(self.factor())
        sign, start = self.nodes[self.at - 1], self.peek()
        first = self.factor()
        if first == INFINITY:
            return MINUS_INFINITY
        if isinstance(first, Num) and first.value > 0 and start and start.kind != "group":
            return self.product(numbers.negated(first))
        return Neg(self.real(self.product(first), sign))

    def signed_factor(self) -> Term:
        if not self.accept("-"):
            return self.factor()
        sign = self.nodes[self.at - 1]
        return numbers.negated(self.real(self.factor(), sign))

    def starts_factor(self) -> bool:
        node = self.peek()
        if node is None:
            return False
        if node.kind == "sign":
            return node.text in _OPERAND_SIGNS
        return node.kind != "text" or node.text == "text"

    def product(self, first: Term) -> Term:
        if self.at == len(self.nodes) or self.nodes[self.at].text in v.SIGNS:
            return first
        factors: list[Term | None] = [first]
        signs: list[Node] = []
        start = self.at
        while (node := self.peek()) is not None:
            if node.text in ("/", v.EVALUATED):
                self.count(node, self.at - start)
                left = self.multiply(factors, signs)
                close = self.divide if node.text == "/" else self.evaluate
                factors, signs = [close(left, self.take())], []
                continue
            if node.text in v.TIMES or (node.text == "." and self.peek(1) is not None):
                self.at += 1
                factor = None if self.accept(v.DOTS) else self.signed_factor()
            elif node.text == v.DOTS and not self.ends_sum():
                self.at += 1
                factor = None
            elif self.starts_factor():
                factor = self.juxtaposed(factors[-1], node)
            else:
                break
            signs.append(node)
            factors.append(factor)
            self.count(node, len(signs))
        return self.multiply(factors, signs)

    def juxtaposed(self, before: Term | None, node: Node) -> Term:
        previous = self.nodes[self.at - 1]
        for words in (previous, node):
            if words.kind == "text" and " " in words.note:
                raise _unexpected(words)
        if previous.kind != "number" or not previous.bare:
            return self.factor()
        if node.kind == "number" and node.bare and not indicators.is_indicator(self, node, 1):
            raise node.error("two numbers stand side by side")
        factor = self.factor()
        if node.text == r"\frac" and isinstance(before, Num) and isinstance(factor, Num):
            return self.after_whole(before, factor, [previous, node])
        return factor

    def after_whole(self, whole: Num, fraction: Num, nodes: Nodes) -> Term:
        """The factor that makes 2½ of 2, or 1. In a claim, neither is taken for granted."""
        if (numbers.integer(whole) or 0) <= 0 or not 0 < fraction.value < 1:
            return fraction
        if self.choose("mixed", f"{source(nodes)} is a mixed number"):
            return Num(1 + fraction.value / whole.value)
        if not self.is_claim or self.choose("product", f"{source(nodes)} is a product"):
            return fraction
        return opaque.term(self, [bracket(nodes, nodes[0])], random=False) / whole

    def multiply(self, factors: list[Term | None], signs: list[Node]) -> Term:
        terms, signs = dots.fold(self, factors, signs, multiplying=True)
        left = terms[0]
        for sign, right in zip(signs, terms[1:], strict=True):
            if left.sort == right.sort == BOOL or self.events:
                left = And(self.boolean(left, sign), self.boolean(right, sign))
            else:
                left = Mul(self.real(left, sign), self.real(right, sign))
        return left

    def evaluate(self, term: Term, bar: Node) -> Term:
        if has(self.nodes[1 : self.at], v.SIGNS):
            self.doubt("it is not clear how much the bar evaluates")
        return integrals.evaluated(self, term, bar)

    def divide(self, top: Term, slash: Node) -> Term:
        """What is juxtaposed after a slash is the denominator: a/2n is a/(2n)."""
        start = self.at
        bottom = self.real(self.signed_factor(), slash)
        while (node := self.peek()) is not None and self.joins_denominator(top, bottom, node):
            self.count(node, self.at - start)
            self.at += node.text in v.TIMES
            bottom = Mul(bottom, self.real(self.juxtaposed(None, node), node))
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
        elif node.gap or node.kind == "group" or node.text == "e":
            likely = not (node.text == "e" and self.nodes[self.at - 1].text == r"\sqrt")
        else:
            self.rely_on("what is juxtaposed after a slash is in the denominator")
            return True
        shown = source(self.nodes[self.at + (node.text in v.TIMES) :][:1])
        other = f"{shown} is {'not ' if likely else ''}part of the denominator"
        return likely != self.choose(node, other)

    def factor(self) -> Term:
        node = self.take()
        self.descend(node)
        term = self.atom(node)
        self.ascend(node, term)
        if self.at < len(self.nodes) and self.nodes[self.at].text == "!":
            sign = self.take()
            if self.accept("!"):
                product = self.real(term, sign)
                return self.scripted(factorials.double(product, sign), self.nodes[self.at - 1])
            return self.scripted(Factorial(self.real(term, sign)), sign)
        return term

    def atom(self, node: Node) -> Term:
        if node.kind == "letter":
            return symbols.letter(self, node)
        if node.kind == "number":
            indicates = indicators.is_indicator(self, node, 0)
            return (indicators.indicator if indicates else numbers.numeral)(self, node)
        if node.kind == "group":
            return functions.group(self, node)
        if node.kind == "command":
            return functions.command(self, node)
        if extents.is_binder(node):
            return binders.binder(self, node)
        if node.kind == "word":
            return functions.word(self, node)
        if node.text == "text":
            return symbols.phrase(self, node)
        if node.text in (r"\neg", v.COMPLEMENT):
            self.events = True
            return Not(self.boolean(self.factor(), node))
        if node.text == r"\partial":
            return derivatives.subscripted(self, node)
        if node.text == r"\#":
            counted = self.take()
            count = sets.size(self, [counted], counted)
            return opaque.term(self, [node, counted]) if count is None else count
        if node.text in (r"\infty", r"\emptyset"):
            return INFINITY if node.text == r"\infty" else FALSE
        raise _unexpected(node)

    def scripted(self, term: Term, node: Node) -> Term:
        """The term under the scripts of its last node."""
        if node.sub is None and not node.primes:
            return self.power(term, node.sup, node)
        if term.sort == BOOL and node.primes == 1 and node.sub is node.sup is None:
            return Not(term)
        if node.primes and node.kind == "group":
            return derivatives.of_group(self, self.real(term, node), node)
        raise node.error(
            f"the meaning of its {'prime' if node.primes else 'subscript'} is not known"
        )

    def power(self, base: Term, exponent: Nodes | None, node: Node) -> Term:
        if exponent is None:
            return base
        first = exponent[0]
        if (base.sort == BOOL or self.events) and source(exponent) in v.COMPLEMENTS:
            return Not(self.boolean(base, node))
        if len(exponent) == 1 and first.text in ("+", "-"):
            return self.signed_part(base, first)
        if len(exponent) == 1 and (count := factorials.underlined(first)) is not None:
            return factorials.falling(self, self.real(base, node), self.number(count, node))
        upright = first.text == "T" and first.note
        if len(exponent) == 1 and (
            upright or (first.kind != "letter" and source(exponent) in v.TRANSPOSES)
        ):
            raise node.unsupported("vectors and matrices")
        if source(exponent) == "T" and self.declared("T") is None and node.text.isupper():
            self.doubt("the exponent T may be a transpose")
        return Pow(self.real(base, node), self.number(exponent, node))

    def signed_part(self, term: Term, sign: Node) -> Term:
        self.rely_on("x⁺ is max(x, 0), and x⁻ is max(−x, 0)")
        term = self.real(term, sign)
        return Max(term if sign.text == "+" else Neg(term), ZERO)


def _unexpected(node: Node) -> FormulaError:
    if node.kind == "text":
        return node.error("words inside a term are not understood")
    if node.text == v.DOTS:
        return node.error(dots.UNCLEAR)
    if node.text in (r"\nabla", r"\otimes", r"\odot", r"\top", ","):
        return node.unsupported("lists, vectors and matrices")
    if node.text in v.OUT_OF_SCOPE:
        return node.unsupported("operations of this kind")
    if node.text[1:].isalpha() and node.kind == "sign" and node.text not in v.KNOWN_SIGNS:
        return node.error(v.NO_SUCH_COMMAND)
    return node.error("it is not expected here")
