"""`closed_form`: a sum, product, series, integral, limit, derivative or extremum, worked out."""

from derive import terms
from derive.kernel.axioms import analysis
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import deduce
from derive.prover.calculus.limits import limit_of
from derive.prover.context import Context, attempt
from derive.prover.rules import need
from derive.terms import Term


def closed_form(context: Context, term: Term) -> Theorem | None:
    """term = a value without the term's own operator, or None."""
    if isinstance(term, terms.Limit):
        found = limit_of(context, term.approach, term.function)
        return found and attempt(deduce, context, analysis.LIMIT, found)
    return None
