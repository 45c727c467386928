"""`closed_form`: a sum, product, series, integral, limit, derivative or extremum, worked out."""

from derive import terms
from derive.kernel import logic
from derive.kernel.axioms import analysis
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import deduce
from derive.prover.calculus.derivatives import derivative_at
from derive.prover.calculus.discrete import unfolded
from derive.prover.calculus.extrema import extremum_value
from derive.prover.calculus.finite import product_value, sum_value
from derive.prover.calculus.integrals import integral_value
from derive.prover.calculus.limits import limit_of
from derive.prover.calculus.ranges import equation, finite, range_of
from derive.prover.calculus.series import series_value
from derive.prover.calculus.values import tidy
from derive.prover.context import Context, attempt, remembered
from derive.prover.facts import atoms
from derive.prover.normal import algebra
from derive.prover.normal.form import normalise
from derive.prover.normal.indexed import MOST_TERMS
from derive.prover.rules import evaluated, is_trivial, need, right_of, then
from derive.terms import Term, rational

OPERATORS = (
    terms.Sum,
    terms.Product,
    terms.Series,
    terms.Integral,
    terms.Limit,
    terms.Derivative,
    terms.Extremum,
)


OPAQUE_WORK = 60  # for the extremum of a function that has no formula


def closed_form(context: Context, term: Term) -> Theorem | None:
    """term = its value, or None. What is left of the operator is a finite sum at most."""
    return attempt(_closed_form, context, term) if isinstance(term, OPERATORS) else None


@remembered
def _closed_form(context: Context, term: Term) -> Theorem | None:
    context.search.spend(2)
    found = attempt(_outermost, context, term) or _after_inner(context, term)
    if found is None or is_trivial(found):
        return None
    found = then(found, lambda value: worked_out(context, value))
    return then(
        then(found, lambda value: unfolded(context, value)), lambda value: tidy(context, value)
    )


def worked_out(context: Context, term: Term) -> Theorem:
    """The term, or formula, equals itself with each closed form that is found put in."""
    values = [value for atom in atoms(term) if (value := closed_form(context, atom))]
    return logic.rewrite(term, *values)


def _outermost(context: Context, term: Term) -> Theorem | None:
    match term:
        case terms.Sum(low, high) | terms.Product(low, high):
            length = rational(algebra.simplified(high - low + 1))
            if length is not None and length <= MOST_TERMS:
                return None if is_trivial(form := normalise(context, term)) else form
            if not term.symbols and (value := evaluated(term)):
                return value
            return (
                sum_value(context, term)
                if isinstance(term, terms.Sum)
                else product_value(context, term)
            )
        case terms.Series(low, function):
            return equation(need(series_value(context, low, function)))
        case terms.Integral(low, high, function):
            return equation(need(integral_value(context, low, high, function)))
        case terms.Limit(approach, function):
            return deduce(context, analysis.LIMIT, need(limit_of(context, approach, function)))
        case terms.Derivative(function, point):
            return deduce(
                context, analysis.DERIVATIVE, need(derivative_at(context, function, point))
            )
        case terms.Extremum():
            with context.limited(OPAQUE_WORK if _is_opaque(term.function) else context.search.work):
                return extremum_value(context, term)
    return None


def _is_opaque(function: terms.Lam) -> bool:
    return any(isinstance(part, terms.App) and part.loose for part in function.walk())


def _after_inner(context: Context, term: Term) -> Theorem | None:
    """A sum of sums: the inner one first."""
    if not isinstance(term, terms.Sum) or not any(
        isinstance(p, OPERATORS) for p in term.function.walk()
    ):
        return None
    span, body = range_of(context, term)
    inside = worked_out(span.inner, body)
    if is_trivial(inside):
        return None
    return equation(
        span.congruent(inside, finite(need(closed_form(context, span.of(right_of(inside))))))
    )
