"""Limits, series, integrals, extrema and quantifiers at a point: by enclosure, or by the prover."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from typing import Any, cast

from flint import arb, fmpq

from derive import terms
from derive.kernel import numbers
from derive.kernel.definedness import obligations
from derive.kernel.evaluate import every
from derive.kernel.intervals import holds_on_box
from derive.kernel.numbers import Number, OutOfReach, Undefined, Unknown
from derive.prover.calculus.closed_form import closed_form
from derive.prover.context import OutOfWork, attempt
from derive.prover.problem import Problem
from derive.prover.prove import prove, start
from derive.refuter import integrals, limits, nodes
from derive.refuter.extrema import Supremum, span_of
from derive.refuter.point import Analyst, Point
from derive.terms import Lam, Num, Sym, Term

_PROBES = [
    fmpq(0),
    *(
        fmpq(s * p, q)
        for p, q in ((1, 1), (2, 1), (1, 2), (3, 1), (10, 1), (1, 10))
        for s in (1, -1)
    ),
]
_PROOF_EFFORT = 0.3


class FullAnalyst(Analyst):
    """Its work is counted over all the points of one search."""

    def __init__(self, fuel: int = 250_000, proofs: int = 2) -> None:
        self.fuel, self.proofs = fuel, proofs
        self.proved: dict[Term, bool] = {}

    def spend(self, fuel: int) -> None:
        self.fuel -= fuel
        if self.fuel < 0:
            raise OutOfReach

    def value(self, point: Point, term: Term) -> Number:
        if (rule := _VALUES.get(type(term))) is None:
            raise OutOfReach
        term = _closed(point, term)
        try:
            return rule(point, term)
        except Unknown:
            if self.proofs <= 0:
                raise
        self.proofs -= 1
        term = concrete(point, term)
        with suppress(OutOfWork):
            guess = attempt(closed_form, start(Problem(terms.TRUE), _PROOF_EFFORT), term)
            # Proved once more as a claim, which shows that the term is defined.
            if guess and prove(
                Problem(equation := terms.eq(term, guess.conclusion.args[1])), _PROOF_EFFORT
            ):
                return point.value(equation.args[1])
        raise OutOfReach

    def truth(self, point: Point, formula: Term) -> bool | None:
        if isinstance(formula, nodes.Undecided):
            raise OutOfReach
        formula = _closed(point, formula)
        try:
            rule = _TRUTHS.get(type(formula))
            if rule and (verdict := rule(point, formula)) is not None:
                return verdict
        except Unknown:
            pass
        if self.proves(point, formula):
            return True
        raise OutOfReach

    def proves(self, point: Point, formula: Term) -> bool:
        if not self.proofs and not self.proved:
            return False
        statement = concrete(point, formula)
        if statement not in self.proved and self.proofs:
            self.proofs -= 1
            self.proved[statement] = prove(Problem(statement), _PROOF_EFFORT) is not None
        return self.proved.get(statement, False)


def _closed(point: Point, term: Term) -> Term:
    """With the present values of the bound variables that it sees."""
    if not (depth := term.loose):
        return term
    values = point.bound[-depth:]
    if len(values) < depth or not all(map(numbers.is_exact, values)):
        raise OutOfReach
    for _ in values:
        term = Lam(term, terms.REAL, "")
    return terms.apply(term, [Num(numbers.fraction(number)) for number in values])


def concrete(point: Point, term: Term) -> Term:
    """A closed term at this point: no symbols, no nodes of the refuter's, and numbers folded."""

    def visit(part: Term) -> Term:
        if isinstance(part, nodes.Attempt):
            return visit(part.operand)
        if isinstance(part, nodes.Unreached | nodes.Undecided | nodes.Wobble):
            raise OutOfReach
        if not part.loose and part.sort == terms.REAL and part in point.known:
            if numbers.is_exact(number := point.known[part]):
                return Num(numbers.fraction(number))
            if isinstance(part, Sym):
                raise OutOfReach
        args = [visit(arg) for arg in part.args]
        if isinstance(part, nodes.Finite):
            return terms.eq(args[0], args[0])  # which a proof shows to be defined
        if isinstance(part, nodes.Both):
            return terms.And(*args) & terms.Iff(args[1], args[1])
        return _folded(part.rebuild(args)) if args else part

    return visit(term)


def _folded(term: Term) -> Term:
    if term.loose or term.symbols or term.sort != terms.REAL:
        return term
    try:
        number = Point(Analyst()).value(term)
    except (Undefined, Unknown):
        return term
    return Num(numbers.fraction(number)) if numbers.is_exact(number) else term


def _extremum(point: Point, term: terms.Extremum) -> Number:
    domain, function = (cast(Lam, concrete(point, arg)) for arg in term.args)
    if (
        exponent := nodes.logarithm(function.body)
    ) is not None:  # which stays within reach for longer
        with suppress(Unknown):
            return arb(_extremum(point, type(term)(domain, Lam(exponent, terms.REAL, "x")))).exp()
    x, sign = Sym("x"), 1 if isinstance(term, terms.Sup | terms.MaxOver) else -1
    body = function(x)
    search = Supremum(Point(point.analyst), x, domain(x), body if sign > 0 else -body)
    upper = search.upper()
    if not isinstance(upper, Fraction) or not isinstance(search.lower, Fraction):
        raise OutOfReach
    if upper == search.lower:
        return sign * numbers.exact(upper)
    return sign * numbers.hull(numbers.exact(search.lower), numbers.exact(upper))


def _universal(point: Point, formula: terms.Forall) -> bool | None:
    if not _is_nested(formula) and every(point.at(formula.predicate, z) for z in _PROBES) is False:
        return False
    x = Sym("x")
    body, guards = terms.apply(concrete(point, formula.predicate), [x]), []
    while isinstance(body, terms.Implies):
        guards.append(body.left)
        body = body.right
    guard = terms.conjunction(guards)
    if any(duty.symbols for duty in obligations(guard)):
        return None
    return all(_always(point, x, guard, part) for part in terms.conjuncts(body)) or None


def _is_nested(formula: terms.Forall) -> bool:
    """Inner quantifiers would call the prover at each probe."""
    return any(
        isinstance(x, terms.Forall | terms.Exists) for x in nodes.subterms([formula.predicate])
    )


def _always(point: Point, x: Sym, guard: Term, claim: Term) -> bool:
    span = span_of(x, guard)
    point.analyst.spend(100 * claim.size)
    if span.low <= span.high and holds_on_box(claim, {x: (span.low, span.high)}, 8):
        return True
    if not isinstance(claim, terms.Le | terms.Lt):
        return False
    upper = Supremum(Point(point.analyst), x, guard, claim.left - claim.right).upper()
    return upper < 0 or (upper == 0 and isinstance(claim, terms.Le))


def _existential(point: Point, formula: terms.Exists) -> bool | None:
    body = formula.predicate.body
    opposite = (
        body.left >> _opposite(body.right) if isinstance(body, terms.And) else _opposite(body)
    )
    verdict = _universal(
        point, terms.Forall(terms.Lam(opposite, terms.REAL, formula.predicate.name))
    )
    return numbers.negation(verdict)


def _opposite(formula: Term) -> Term:
    match formula:
        case terms.Le(left, right):
            return right < left
        case terms.Lt(left, right):
            return right <= left
    return ~formula


def _shape(point: Point, formula: terms.Shape) -> bool | None:
    """Only ever false: two or three points show that."""

    def f(z: Number) -> Number:
        return point.at(formula.function, z)

    for a, b in combinations(sorted(_PROBES), 2):
        if isinstance(formula, terms.Convex):
            holds = numbers.at_most(2 * f((a + b) / 2), f(a) + f(b))
        else:
            holds = (numbers.less if isinstance(formula, terms.Increasing) else numbers.at_most)(
                f(a), f(b)
            )
        if holds is False:
            return False
    return None


def _exists(rule: Callable[[Point, Any], Number]) -> Callable[[Point, Any], bool]:
    def converges(point: Point, formula: Term) -> bool:
        try:
            rule(point, formula)
        except nodes.Diverges:
            return False
        return True

    return converges


def _has_derivative(point: Point, formula: terms.HasDerivative) -> bool | None:
    slope = terms.Derivative(formula.function, formula.point)
    try:
        return point.truth(terms.eq(slope, formula.value))
    except Undefined:
        quotient = limits.difference_quotient(slope)
        return limits.tends(point, terms.Tends(terms.Near(slope.point), quotient, formula.value))


_VALUES: dict[type[Term], Callable[[Point, Any], Number]] = {
    terms.Limit: limits.limit,
    terms.Series: limits.series,
    terms.Derivative: limits.slope,
    terms.Integral: integrals.integral,
    **dict.fromkeys(terms.Extremum.__subclasses__(), _extremum),
}
_TRUTHS: dict[type[Term], Callable[[Point, Any], bool | None]] = {
    terms.Tends: limits.tends,
    terms.TendsToInfinity: limits.tends_to_infinity,
    terms.Eventually: limits.eventually,
    terms.Summable: _exists(limits.series),
    terms.HasIntegral: _exists(integrals.integral),
    terms.HasDerivative: _has_derivative,
    terms.Forall: _universal,
    terms.Exists: _existential,
    **dict.fromkeys(terms.Shape.__subclasses__(), _shape),
}
