"""Short ways to build and take apart common shapes."""

from collections.abc import Iterable
from fractions import Fraction
from functools import reduce

from derive.terms.analysis import InRange
from derive.terms.binding import lam
from derive.terms.core import (
    FALSE,
    HALF,
    TRUE,
    Add,
    And,
    Div,
    Eq,
    Implies,
    Mul,
    Neg,
    Not,
    Num,
    Operand,
    Or,
    Sub,
    Term,
    as_term,
)
from derive.terms.probability import AlmostSurely, Expect, Integrable, Prob, Variance
from derive.terms.sorts import OUTCOME
from derive.terms.variables import Exists, Forall, Sym

# The sample point of a formula that is still open. The builders below bind it unless told another.
OMEGA = Sym(r"\omega", OUTCOME)


def eq(left: Operand, right: Operand) -> Term:
    return Eq(as_term(left), as_term(right))


def ne(left: Operand, right: Operand) -> Term:
    return Not(eq(left, right))


def sqrt(radicand: Operand) -> Term:
    return as_term(radicand) ** HALF


def conjunction(formulas: Iterable[Term]) -> Term:
    parts = list(formulas)
    return reduce(lambda rest, part: And(part, rest), reversed(parts)) if parts else TRUE


def disjunction(formulas: Iterable[Term]) -> Term:
    parts = list(formulas)
    return reduce(lambda rest, part: Or(part, rest), reversed(parts)) if parts else FALSE


def implication(premises: Iterable[Term], conclusion: Term) -> Term:
    """p₁ → (p₂ → … conclusion)."""
    return reduce(lambda rest, part: Implies(part, rest), reversed(list(premises)), conclusion)


def conjuncts(formula: Term) -> list[Term]:
    if isinstance(formula, And):
        return conjuncts(formula.left) + conjuncts(formula.right)
    return [] if formula == TRUE else [formula]


def forall(variable: Sym, body: Term) -> Term:
    return Forall(lam(variable, body))


def exists(variable: Sym, body: Term) -> Term:
    return Exists(lam(variable, body))


def for_each(index: Sym, low: Operand, high: Operand, body: Term) -> Term:
    return forall(index, InRange(index, as_term(low), as_term(high)) >> body)


def for_some(index: Sym, low: Operand, high: Operand, body: Term) -> Term:
    return exists(index, InRange(index, as_term(low), as_term(high)) & body)


def expect(body: Term, outcome: Sym = OMEGA) -> Term:
    return Expect(lam(outcome, body))


def prob(body: Term, outcome: Sym = OMEGA) -> Term:
    return Prob(lam(outcome, body))


def variance(body: Term, outcome: Sym = OMEGA) -> Term:
    return Variance(lam(outcome, body))


def almost_surely(body: Term, outcome: Sym = OMEGA) -> Term:
    return AlmostSurely(lam(outcome, body))


def integrable(body: Term, outcome: Sym = OMEGA) -> Term:
    return Integrable(lam(outcome, body))


def rational(term: Term) -> Fraction | None:
    """The value of a term made of numbers, +, −, × and division by what is not 0."""
    if isinstance(term, Num):
        return term.value
    if not isinstance(term, Neg | Add | Sub | Mul | Div) or term.symbols:
        return None
    match term, *map(rational, term.args):
        case Neg(), Fraction() as value:
            return -value
        case Add(), Fraction() as left, Fraction() as right:
            return left + right
        case Sub(), Fraction() as left, Fraction() as right:
            return left - right
        case Mul(), Fraction() as left, Fraction() as right:
            return left * right
        case Div(), Fraction() as left, Fraction() as right if right:
            return left / right
    return None
