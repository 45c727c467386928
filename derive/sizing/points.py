"""Certified values of bounds and of their inverses, where each symbol has a number."""

from collections.abc import Mapping
from fractions import Fraction

from flint import arb, ctx

from derive import terms as t
from derive.kernel import numbers
from derive.kernel.evaluate import PRECISIONS, Evaluator
from derive.kernel.numbers import Number, OutOfReach, Undefined, Unknown
from derive.sizing.algebra import sub
from derive.sizing.ties import is_zero
from derive.terms import Sym, Term

_FUNCTION = t.arrow(t.REAL, t.REAL)
LAMBERT_PRINCIPAL = Sym("W_0", _FUNCTION)
LAMBERT_LOWER = Sym("W_{-1}", _FUNCTION)
QUANTILE = Sym(r"\Phi^{-1}", _FUNCTION)

_TIES_FROM = 1000  # bits to which two sides agree before a tie is looked for
_WORK = 100_000  # nodes under sums, in one evaluation


def parameters(term: Term) -> frozenset[Sym]:
    """The symbols that stand for numbers, as the inverse functions do not."""
    return frozenset(symbol for symbol in term.symbols if not symbol.domain)


class Point(Evaluator):
    """Symbols have fixed values. What does not hold a `moving` symbol is computed only once."""

    def __init__(self, values: Mapping[Sym, Fraction]) -> None:
        super().__init__()
        self.values = {symbol: numbers.exact(value) for symbol, value in values.items()}
        self.moving: dict[Sym, Number] = {}
        self._known: dict[tuple[Term, int], Number] = {}

    def value(self, term: Term) -> Number:
        if term.loose or not term.args or not term.symbols.isdisjoint(self.moving):
            return super().value(term)
        key = term, ctx.prec
        if key not in self._known:
            self._known[key] = super().value(term)
        return self._known[key]

    def other_value(self, term: Term) -> Number:
        match term:
            case Sym() if term in self.moving:
                return self.moving[term]
            case Sym() if term in self.values:
                return self.values[term]
            case t.App(head, (operand,)) if head in (LAMBERT_PRINCIPAL, LAMBERT_LOWER):
                point, lower = arb(self.value(operand)), head == LAMBERT_LOWER
                numbers.require(numbers.at_most(-arb(-1).exp(), point))
                numbers.require(not lower or numbers.less(point, numbers.NIL))
                return point.lambertw(-1 if lower else 0)
            case t.App(head, (level,)) if head == QUANTILE:
                tail = arb(self.value(sub(1, level)))
                numbers.require(numbers.less(abs(2 * tail - 1), numbers.UNIT) is not False)
                return arb(2).sqrt() * (2 * tail).erfcinv()
        raise OutOfReach

    def number(self, term: Term, bits: int = 20) -> Number | None:
        """The value, good to `bits` bits. None where it is undefined or cannot be told from 0."""
        for precision in (bits + 108, 2 * bits + 512, 2 * bits + 8192):
            self.work = _WORK
            try:
                with ctx.workprec(precision):
                    found = self.value(term)
            except (Undefined, OutOfReach):
                return None
            except Unknown:
                continue
            if numbers.is_exact(found) or found.rel_accuracy_bits() >= bits:
                return found
        return None

    def approximate(self, term: Term, bits: int) -> Fraction | None:
        """None also for a number too large or too small to write out."""
        found = self.number(term, bits)
        if found is None or numbers.is_exact(found):
            return None if found is None else numbers.fraction(found)
        mantissa, exponent = map(int, found.mid().man_exp())
        return mantissa * Fraction(2) ** exponent if abs(exponent) < 2**20 else None

    def sign(self, term: Term) -> int | None:
        found = self.number(term)
        return None if found is None else numbers.sign(found)


class Undecided(Exception):
    """The message says what could not be certified."""


class Condition:
    """An inequality in one unknown, with a number for every other symbol."""

    def __init__(self, formula: Term, unknown: Sym, values: Mapping[Sym, Fraction]) -> None:
        self.formula, self.unknown = _uncancelled(formula), unknown
        self.values = values
        self.point = Point(values)
        self.work = 15 * _WORK  # for all evaluations together
        self.precision = 0  # the most that a decision has needed

    def holds(self, at: Fraction | int) -> bool | None:
        """None where the inequality is undefined."""
        self.point.moving = {self.unknown: numbers.exact(at)}
        for precision in PRECISIONS:
            allowed = self.point.work = min(_WORK, self.work)
            try:
                with ctx.workprec(precision):
                    verdict = self.point.truth(self.formula)
                    if verdict is None and precision > _TIES_FROM:
                        verdict = self._closely(at)
            except Undefined:
                return None
            except OutOfReach:
                raise Undecided("the bound is too long a sum, or cannot be evaluated") from None
            except Unknown:
                continue
            finally:
                self.work -= allowed - self.point.work
            if verdict is not None:
                self.precision = max(self.precision, precision)
                return verdict
        raise Undecided(f"{PRECISIONS[-1]} bits do not tell the two sides of the bound apart")

    def _closely(self, at: Fraction | int) -> bool | None:
        """An exact tie, or a tie but for a term too small to be seen beside the others."""
        if not isinstance(self.formula, t.Le | t.Lt):
            return None
        gap = self.formula.right - self.formula.left
        if is_zero(gap, {**self.values, self.unknown: Fraction(at)}):
            return isinstance(self.formula, t.Le)
        parts = [self.point.value(part) for part in _signed_parts(gap)]
        sign = numbers.sign(sum(sorted(parts, key=numbers.is_exact, reverse=True), numbers.NIL))
        return sign > 0 if sign else None


def _signed_parts(term: Term) -> list[Term]:
    if not isinstance(term, t.Add | t.Sub):
        return [term]
    rest = _signed_parts(term.right)
    return _signed_parts(term.left) + (rest if isinstance(term, t.Add) else [-p for p in rest])


def _uncancelled(term: Term) -> Term:
    """1 − Φ(x) is Φ(−x), and 1 − erf x is erfc x. In a far tail that saves thousands of bits."""
    match term:
        case t.Sub(one, t.NormalCdf(operand)) if one == t.ONE:
            return t.NormalCdf(-_uncancelled(operand))
        case t.Sub(one, t.Sub(again, operand)) if one == again == t.ONE:
            return _uncancelled(operand)
    return term.rebuild([_uncancelled(arg) for arg in term.args]) if term.args else term
