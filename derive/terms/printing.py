"""The one traversal that prints a term. It picks constructs, and a `Notation` spells them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal

from derive import terms as t
from derive.terms.core import Term
from derive.terms.names import class_name, in_order, is_enumerator, is_opaque, primed, unused_name
from derive.terms.notation import Construct, Level, Notation, Piece
from derive.terms.variables import Lam, Sym

_DECIMAL = re.compile(r"\d*(\.|\{,\})?\d+(\\%)?")


def show(term: Term, notation: Notation) -> str:
    names = _free_names(term.symbols)
    # A bound i beside a free symbol named a_i would seem to bind it.
    indices = re.findall(r"_\{?([a-z])\b", " ".join(n for n in names.values() if n[0] != "{"))
    outcome = next((symbol for symbol in names if symbol.sort == t.OUTCOME), None)
    printer = _Printer(notation, names, frozenset([*names.values(), *indices]), outcome)
    if isinstance(term, t.AlmostSurely):
        return printer.pointwise(term.event).text
    return printer.show(term).text


def _free_names(symbols: Iterable[Sym]) -> dict[Sym, str]:
    """Different symbols that would look alike are told apart by primes."""
    names, ordered = {}, in_order(symbols)
    written = {symbol.name for symbol in ordered}
    seen: Counter[tuple[str, int]] = Counter()
    for symbol in ordered:
        look = symbol.name, symbol.domain.count(t.REAL)
        while seen[look] and primed(symbol.name, seen[look]) in written:
            seen[look] += 1
        names[symbol] = primed(symbol.name, seen[look])
        seen[look] += 1
    return names


def _digits(number: int) -> Piece:
    # Through Decimal, because str() refuses an integer of more than 4,300 digits.
    return Piece(str(Decimal(number)))


def _is_set(term: Term) -> bool:
    """Whether a formula is made of event symbols alone."""
    match term:
        case t.App(head):
            return head.result == t.BOOL and head.domain[-1] == t.OUTCOME
        case t.And() | t.Or() | t.Not():
            return all(map(_is_set, term.args))
        case t.Forall(Lam(t.Implies(t.InRange(t.Bound(0), low, high), body))) | t.Exists(
            Lam(t.And(t.InRange(t.Bound(0), low, high), body))
        ):
            return t.Bound(0, t.REAL) not in [*low.walk(), *high.walk()] and _is_set(body)
    return False


@dataclass(frozen=True)
class _Printer:
    notation: Notation
    names: Mapping[Sym, str]
    taken: frozenset[str]
    outcome: Sym | None  # the sample point that goes without saying

    def write(self, construct: Construct, *parts: Term | Piece) -> Piece:
        return self.notation.write(construct, *map(self.show, parts))

    def listed(self, parts: Iterable[Term | Piece]) -> Piece:
        return Piece(", ".join(self.show(part).text for part in parts))

    def open(self, function: Term) -> tuple["_Printer", Sym, Term]:
        """The printer for a binder's body, its variable, and the body."""
        if not isinstance(function, Lam):
            raise t.SortError(f"{function!r} is not a binder")
        name = unused_name(function.name, self.taken)
        variable = t.fresh(name, self.names, function.over)
        inner = _Printer(
            self.notation,
            {**self.names, variable: name},
            self.taken | {name},
            variable if function.over == t.OUTCOME else self.outcome,
        )
        return inner, variable, function(variable)

    def bound(self, function: Term) -> tuple[Piece, Piece]:
        """A binder's body, then its variable."""
        inner, variable, body = self.open(function)
        return inner.show(body), inner.show(variable)

    def show(self, term: Term | Piece) -> Piece:
        match term:
            case Piece():
                return term
            case Sym() if is_opaque(term):
                return self.write("opaque", Piece(term.name[1:-1]))
            case Sym():
                return self.name(self.names[term])
            case t.Bound(index):
                return Piece(f"@{index}")
            case t.App():
                return self.application(term)
            case Lam():
                body, variable = self.bound(term)
                return body if term.over == t.OUTCOME else self.write(Lam, body, variable)
        special = self.formula(term) if term.sort == t.BOOL else self.arithmetic(term)
        return special or self.calculus(term) or self.plain(term)

    def plain(self, term: Term) -> Piece:
        if type(term) in self.notation.forms:
            return self.write(type(term), *term.args)
        return self.write("named", Piece(type(term).__name__), self.listed(term.args))

    def name(self, latex: str) -> Piece:
        raised = "^" in latex or latex.endswith("'")
        return Piece(self.notation.spell(latex), Level.FACTOR if raised else Level.ATOM)

    def application(self, term: t.App) -> Piece:
        head, name = term.head, self.names[term.head]
        if is_enumerator(head):
            return self.show(term.args[0])
        if is_opaque(head):  # its subscripts are the variables that its name already shows
            return self.called(self.show(head), term)
        if head.signature == t.arrow(t.REAL, t.BOOL):
            return self.write("member", term.args[0], self.name(name))
        piece = self.name(name)
        if indices := term.args[: head.subscripts]:
            base = self.name(f"{{{name}}}") if "_" in name else piece
            piece = replace(self.write("subscript", base, self.listed(indices)), level=piece.level)
        return self.called(piece, term)

    def called(self, function: Piece, term: t.App) -> Piece:
        rest = [arg for arg in term.args[term.head.subscripts :] if arg != self.outcome]
        return self.write("call", function, self.listed(rest)) if rest else function

    def arithmetic(self, term: Term) -> Piece | None:
        if (magnitude := self.without_sign(term)) is not None:
            return self.write(t.Neg, magnitude)
        match term:
            case t.Num(_, str(text)) if _DECIMAL.fullmatch(text):
                level = Level.FACTOR if text.endswith("%") else Level.ATOM
                return Piece(self.notation.spell(text), level)
            case t.Num(value) if value.denominator == 1:
                return _digits(value.numerator)
            case t.Num(value):
                return self.write(t.Div, _digits(value.numerator), _digits(value.denominator))
            case t.Mul(left, right):
                return self.product(left, right)
            case t.Pow(base, t.Num(value, None)) if value == t.HALF.value:
                return self.write("square root", base)
            case t.Exp(operand):
                return self.exponential(operand)
            case t.Abs(t.App(head) | (Sym() as head)) if head.name.startswith(r"{\|"):
                return self.show(term.operand)  # the reader's way to say that a norm is ≥ 0
            case t.Min() | t.Max():
                return self.write(type(term), self.listed(term.args))
            case t.Unary(operand) if type(term) in self.notation.functions:
                return self.function(Piece(self.notation.functions[type(term)]), operand)
            case t.LogBase(base, operand):
                return self.function(self.write(t.LogBase, base), operand)
            case t.CondExpect(variable, given, outcome):
                piece = self.write(t.CondExpect, variable, given)
                return piece if outcome == self.outcome else self.write("call", piece, outcome)
        return None

    def without_sign(self, term: Term) -> Term | None:
        """What follows a leading minus: (−a)·b is written −a·b."""
        slashed = self.notation.forms[t.Div].level < Level.PRODUCT
        match term:
            case t.Neg(operand):
                return operand
            case t.Num(value, text) if value < 0:
                return t.Num(-value, text and text.removeprefix("-"))
            case t.Mul(left, right) | t.Div(left, right) if slashed or isinstance(term, t.Mul):
                magnitude = self.without_sign(left)
                return None if magnitude is None else term.rebuild([magnitude, right])
        return None

    def product(self, left: Term, right: Term) -> Piece:
        first, second = self.show(left), self.show(right)
        neighbour = left.right if isinstance(left, t.Mul) else left

        def times(last: Piece) -> Piece:
            bare = self.notation.juxtaposes(neighbour, right, last.text)
            return self.write("juxtaposed" if bare else t.Mul, first, last)

        closed = times(self.notation.fit(second, Level.FACTOR))
        if second.level == Level.OPEN and not isinstance(right, t.Mul):
            return Piece(times(second).text, Level.OPEN, closed if second.closed else None)
        return closed

    def exponential(self, operand: Term) -> Piece:
        exponent = self.show(operand)
        if "e" not in self.taken:
            if operand == t.ONE:
                return Piece("e")
            if self.notation.raises_e_to(exponent.text):
                return self.write(t.Pow, Piece("e"), exponent)
        return self.write(t.Exp, exponent)

    def function(self, name: Piece, operand: Term) -> Piece:
        argument = self.show(operand)
        closed = replace(self.write("call", name, argument), level=Level.FACTOR)
        if isinstance(operand, Sym | t.Num | t.Abs) and argument.level == Level.ATOM:
            return replace(self.write("bare call", name, argument), closed=closed)
        return closed

    def calculus(self, term: Term) -> Piece | None:
        """The nodes whose binder shows as a variable beside the body."""
        match term:
            case t.Indexed(low, high, function):
                return self.ranged(type(term), *self.bound(function), low, high)
            case t.Series(low, function):
                return self.ranged(t.Sum, *self.bound(function), low, t.INFINITY)
            case t.Summable(low, function):
                return self.write(t.Summable, t.Series(low, function))
            case t.HasIntegral(low, high, function):
                return self.write(t.HasIntegral, t.Integral(low, high, function))
            case t.Extremum(domain, function):
                inner, variable, body = self.open(function)
                condition = domain(variable)
                return inner.write(type(term), body, variable if condition == t.TRUE else condition)
            case t.Tends(approach, function, value):
                return self.write(t.Eq, t.Limit(approach, function), value)
            case t.TendsToInfinity(approach, function):
                return self.write(t.Eq, t.Limit(approach, function), t.INFINITY)
            case t.Limit(approach, function) | t.Eventually(approach, function):
                return self.write(type(term), *self.bound(function), approach)
            case t.Integral(low, high, function) | t.ContinuousOn(low, high, function):
                return self.write(type(term), *self.bound(function), low, high)
            case t.IndependentFamily(low, high, family):
                return self.write(t.IndependentFamily, *self.bound(family), low, high)
            case t.Derivative(function, point):
                return self.derivative(function, point)
            case t.HasDerivative(function, point, value):
                return self.write(t.Eq, t.Derivative(function, point), value)
            case t.ConvergesInDistribution(sequence, cdf):
                return self.convergence_in_distribution(sequence, cdf)
            case t.ConvergesAlmostSurely() | t.ConvergesInProbability() | t.ConvergesInMean():
                return self.write(type(term), self.bound(term.args[0])[0], *term.args[1:])
        return None

    def ranged(self, kind: Construct, body: Piece, index: Piece, low: Term, high: Term) -> Piece:
        if members := self.finite_class(low, high):
            limits = self.write("below", self.write("member", index, members))
        elif kind in (t.Maximum, t.Minimum):
            limits = self.write("below", self.write("from to", index, low, high))
        else:
            limits = self.write("limits", index, low, high)
        return self.write(kind, body, limits)

    def finite_class(self, low: Term, high: Term) -> Piece | None:
        name = class_name(high)
        return self.name(name) if name and low == t.ONE else None

    def derivative(self, function: Lam, point: Term) -> Piece:
        if isinstance(point, Sym) and point not in function.symbols:
            return self.write(t.Derivative, function(point), point)
        body, variable = self.bound(function)
        return self.write("at", self.write(t.Derivative, body, variable), variable, point)

    def convergence_in_distribution(self, sequence: Lam, cdf: Lam) -> Piece:
        member = self.bound(sequence)[0]
        _, point, value = self.open(cdf)
        match value:
            case t.Prob(Lam(t.Le(variable, right)) as event) if (
                right == point and point not in variable.symbols
            ):
                return self.write(t.ConvergesInDistribution, member, event.rebuild([variable]))
            case t.NormalCdf(operand) if operand == point:
                return self.write(t.ConvergesInDistribution, member, t.NormalLaw(t.ZERO, t.ONE))
        return self.write(t.ConvergesInDistribution, member, self.write("law with cdf", cdf))

    def formula(self, term: Term) -> Piece | None:
        match term:
            case t.Relation():
                return self.comparison(term, term.flipped)
            case t.Truth() | t.Falsity() if self.outcome is not None:
                return self.write("sure" if term == t.TRUE else "impossible")
            case t.Not(t.Eq(left, right, flipped)):
                return self.write("≠", *((right, left) if flipped else (left, right)))
            case t.Not(operand) if _is_set(operand):
                return self.write("complement", operand)
            case t.And(
                t.Le(_, middle) | t.Lt(_, middle) as first,
                t.Le(again, right) | t.Lt(again, right) as second,
            ) if middle == again:
                return self.write(type(second), self.comparison(first, flipped=False), right)
            case t.And() | t.Or():
                return self.junction(term)
            case t.InRange(index, low, high):
                return self.write("member", index, self.integers(low, high))
            case t.Forall(predicate) | t.Exists(predicate):
                return self.quantified(term, predicate)
            case t.AlmostSurely(event):
                return self.write(t.AlmostSurely, self.pointwise(event))
            case t.Valid(_, name):
                return self.write(t.Valid, Piece(re.sub(r"[\W_]+", " ", name)))
        return None

    def comparison(self, term: t.Relation, flipped: bool) -> Piece:
        if not flipped:
            return self.write(type(term), term.left, term.right)
        mirrors: dict[type[Term], Construct] = {t.Le: "≥", t.Lt: ">"}
        return self.write(mirrors.get(type(term), type(term)), term.right, term.left)

    def junction(self, term: t.Connective) -> Piece:
        kind: Construct = type(term)
        if _is_set(term):
            kind = "∩" if isinstance(term, t.And) else "∪"
        rest = self.show(term.right)
        if type(term.right) is type(term):
            rest = replace(rest, level=Level.ATOM)  # a list nests to the right
        return self.write(kind, term.left, rest)

    def integers(self, low: Term, high: Term) -> Piece:
        if high != t.INFINITY:
            return self.finite_class(low, high) or self.write("range", low, high)
        following = t.Num(low.value + 1) if isinstance(low, t.Num) else low + 1
        return self.write("endless range", low, following)

    def quantified(self, term: Term, predicate: Lam) -> Piece:
        inner, variable, body = self.open(predicate)
        universal = isinstance(term, t.Forall)
        if isinstance(body, t.Implies if universal else t.And):
            guard, claim = body.args
            if _is_set(term):
                _, low, high = guard.args
                parts = inner.show(claim), inner.show(variable)
                return self.ranged("⋂" if universal else "⋃", *parts, low, high)
            if scope := inner.scope(variable, guard):
                return inner.write(type(term), scope, claim)
        return inner.write(type(term), variable, body)

    def scope(self, variable: Sym, guard: Term) -> Piece | None:
        """A guard that can stand in place of its variable after a quantifier: ∀t > 0."""
        places = [place for place, arg in enumerate(guard.args) if variable in arg.symbols]
        if len(places) != 1 or guard.args[places[0]] != variable:
            return None
        if isinstance(guard, t.Le | t.Lt):
            return self.comparison(guard, flipped=places == [1])
        in_class = isinstance(guard, t.App) and len(guard.args) == 1
        in_numbers = isinstance(guard, t.InRange | t.IsInt | t.Between) and places == [0]
        return self.show(guard) if in_class or in_numbers else None

    def pointwise(self, event: Lam) -> Piece:
        """What holds almost surely. Of events, that is a relation between sets."""
        inner, _, body = self.open(event)
        match body:
            case t.Implies(left, right) | t.Iff(left, right) if _is_set(left) and _is_set(right):
                return inner.write("⊆" if isinstance(body, t.Implies) else t.Eq, left, right)
            case t.Not(operand) if _is_set(operand):
                return inner.write("empty", operand)
        return inner.show(body)
