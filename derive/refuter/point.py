"""Certified evaluation of a ground statement at one point."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from flint import arb, ctx

from derive import terms
from derive.kernel import numbers
from derive.kernel.evaluate import Evaluator, every
from derive.kernel.numbers import Number, OutOfReach, Undefined, Unknown
from derive.prover.samples import Recipe
from derive.refuter import crossing, nodes
from derive.terms import Lam, Term

_WORK = 150_000
_JUMPS = (terms.Floor, terms.Ceil, terms.Ite, terms.Indicator, Lam)


def node_cost() -> int:
    """Exact numbers may grow with the precision, and arithmetic on them faster still."""
    return max(1, (int(ctx.prec) // 96) ** 2)


class Analyst:
    """Knows what takes more than evaluation: limits, integrals, quantifiers. This one does not."""

    def spend(self, fuel: int) -> None:
        raise OutOfReach

    def proves(self, point: "Point", formula: Term) -> bool:
        return False

    def value(self, point: "Point", term: Term) -> Number:
        raise OutOfReach

    def truth(self, point: "Point", formula: Term) -> bool | None:
        raise OutOfReach


class Point(Evaluator):
    """Each symbol has one real value, known exactly or within a ball."""

    def __init__(self, analyst: Analyst, values: Mapping[Term, Number] | None = None) -> None:
        super().__init__(_WORK // node_cost())
        self.analyst = analyst
        self.values: dict[Term, Number] = dict(values or {})
        self.known = dict(self.values)
        self.facts: set[Term] = set()  # equations that hold by the choice of an irrational value

    def value(self, term: Term) -> Number:
        if term.loose:
            return super().value(term)
        if (number := self.known.get(term)) is None:
            if type(term) is terms.Tan and self.known.get(terms.Cos(term.operand)) == 0:
                raise Undefined
            number = self.known[term] = super().value(term)
        return number

    def truth(self, formula: Term) -> bool | None:
        verdict = formula in self.facts or super().truth(formula)
        if verdict is None and isinstance(formula, terms.Relation) and self._same(*formula.args):
            return not isinstance(formula, terms.Lt)
        return verdict

    def _same(self, left: Term, right: Term) -> bool:
        """Equal rationals, or one function of the same arguments: a tie that balls cannot show."""
        if left == right:
            return not any(isinstance(part, nodes.Wobble) for part in nodes.subterms([left]))
        if numbers.equal(self.value(left), self.value(right)):
            return True
        exponents = [nodes.logarithm(side) for side in (left, right)]
        if exponents[0] is not None and exponents[1] is not None:
            return self._same(exponents[0], exponents[1])
        kind = type(left)
        if kind is not type(right) or not (kind in numbers.FUNCTIONS or kind is terms.Pow):
            return False
        orders = [right.args, right.args[::-1]] if kind in (terms.Add, terms.Mul) else [right.args]
        with suppress(Undefined):  # of the logarithm in 0·log 0
            return any(all(map(self._same, left.args, args)) for args in orders)
        return False

    def other_value(self, term: Term) -> Number:
        if isinstance(term, crossing.Crossing):
            return crossing.exact(self, term)
        if isinstance(term, nodes.Wobble):
            return arb(0, 1)
        if isinstance(term, nodes.Attempt):
            try:
                return self.value(term.operand)
            except Undefined:
                raise OutOfReach from None
        return self.analyst.value(self, term)

    def other_truth(self, formula: Term) -> bool | None:
        if isinstance(formula, nodes.Both):
            return every(map(self.truth, formula.args))
        if isinstance(formula, nodes.Finite):
            return self._converges(formula.mean)
        return self.analyst.truth(self, formula)

    def _converges(self, mean: Term) -> bool:
        try:
            self.value(mean)
        except Undefined as failure:
            if isinstance(failure, nodes.Diverges) or failure.term == nodes.DIVERGES:
                return False
            raise
        return True

    def assign(self, symbol: Term, number: Number) -> None:
        self.values[symbol] = self.known[symbol] = number

    def moved(self, symbol: Term, number: Number) -> "Point":
        return Point(self.analyst, {**self.values, symbol: number})


def locate(
    recipes: Sequence[Recipe], guesses: Mapping[Term, Fraction | Term], analyst: Analyst
) -> Point:
    """The point with these coordinates, but for those that an equation determines."""
    point = Point(analyst)
    for recipe in recipes:
        guess = guesses[recipe.variable]
        number = point.value(guess) if isinstance(guess, Term) else numbers.exact(guess)
        if recipe.equation is not None:
            number = _solve(point, recipe, recipe.equation, number)
        point.assign(recipe.variable, number)
    return point


def _solve(point: Point, recipe: Recipe, equation: Term, guess: Number) -> Number:
    x, gap = recipe.variable, terms.Sub(*equation.args)
    if recipe.solution is not None:
        try:
            guess = point.value(recipe.solution)
        except (Undefined, Unknown):
            return guess  # the equation is then checked like any other hypothesis
        if {x, recipe.solution} == set(equation.args):
            point.facts.add(equation)
            return guess
    if numbers.is_exact(guess) and numbers.sign(point.moved(x, guess).value(gap)) == 0:
        return guess
    root = _bracket(point, x, gap, arb(guess).mid())
    point.facts.add(equation)
    for side, other in (equation.args, equation.args[::-1]):
        if x not in other.symbols:
            point.known[side] = point.value(other)
    return root


def _bracket(point: Point, x: Term, gap: Term, start: Number) -> Number:
    """A ball on which `gap` is continuous and changes sign, and which so holds a root."""
    if any(isinstance(part, _JUMPS) and x in part.symbols for part in nodes.subterms([gap])):
        raise OutOfReach

    def at(number: Number) -> Number:
        return point.moved(x, number).value(gap)

    radius = (abs(start) * arb(2) ** (-ctx.prec * 2 // 3)).mid()
    for _ in range(8):
        low, high = (start - radius).mid(), (start + radius).mid()
        before, after = at(low), at(high)
        if before * after < 0:
            at(numbers.hull(low, high))  # raises unless defined throughout
            return numbers.hull(low, high)
        start = arb(numbers.settle(low - before * (high - low) / (after - before))).mid()
    raise Unknown
