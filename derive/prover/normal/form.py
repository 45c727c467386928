"""`normalise`: E and Σ pushed down to monomials, and the arguments of every atom made canonical."""

from math import factorial

from derive.kernel import logic
from derive.kernel.axioms import probability
from derive.kernel.enclose import evaluate
from derive.kernel.schematic import x
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, attempt, lemma, remembered
from derive.prover.elementary import exp_of_zero
from derive.prover.facts import binds
from derive.prover.normal import algebra, conditional, indexed, moments
from derive.prover.rules import chain, instance, is_trivial, need, right_of, then
from derive.terms import (
    BOOL,
    ONE,
    REAL,
    ZERO,
    Abs,
    And,
    Between,
    CondExpect,
    CondProb,
    Connective,
    Covariance,
    Eq,
    Exp,
    Expect,
    Factorial,
    Falsity,
    Implies,
    Indicator,
    Ite,
    Le,
    Lt,
    Not,
    Num,
    Or,
    Pow,
    Prob,
    Product,
    Relation,
    Sum,
    Sym,
    Term,
    Truth,
    Variance,
    eq,
)

MOST_FACTORS = 20  # of a factorial that is multiplied out


class Normaliser:
    """With `lookup`, an expectation whose value the facts give is replaced by that value."""

    def __init__(self, lookup: bool) -> None:
        self.lookup = lookup

    def __call__(self, context: Context, term: Term) -> Theorem:
        """term = the same term with each leaf in normal form. For a formula, ↔."""
        if term.sort == REAL:
            changes = [_leaf(context.home(leaf), leaf, self) for leaf in algebra.leaves(term)]
        elif isinstance(term, Connective | Not | Relation):
            changes = [self(context, arg) for arg in term.args]
        else:
            changes = []
        if all(map(is_trivial, changes)):
            return logic.reflexivity(term)
        if term.sort == REAL:
            algebra.keep_nonzero(context, term, changes)
        # A leaf that is normal already is listed too, so that the others stay out of it.
        return logic.rewrite(term, *changes)

    def canonical(self, context: Context, term: Term) -> Theorem:
        """The same, and then as one canonical rational function."""
        if not term.args:
            return logic.reflexivity(term)
        return then(self(context, term), lambda each: algebra.canonical(context, each))

    def without_lookup(self) -> "Normaliser":
        return _plain


normalise, _plain = Normaliser(lookup=True), Normaliser(lookup=False)


def unfold(term: Term) -> Theorem | None:
    """The definition of P, Var or Cov."""
    match term:
        case Prob(event):
            return instance(probability.PROBABILITY, A=event)
        case CondProb(event, given):
            return instance(probability.CONDITIONAL_PROBABILITY, A=event, B=given)
        case Variance(variable):
            return instance(probability.VARIANCE, X=variable)
        case Covariance(first, second):
            return instance(probability.COVARIANCE, X=first, Y=second)
    return None


@remembered
def _leaf(context: Context, term: Term, form: Normaliser) -> Theorem:
    context.search.spend(term.size / 100)
    return attempt(_convert, context, term, form) or logic.reflexivity(term)


def _convert(context: Context, term: Term, form: Normaliser) -> Theorem | None:
    if not term.args:
        return None
    if definition := unfold(term):
        return then(definition, lambda meaning: form(context, meaning))
    match term:
        case Expect(variable):
            return moments.expectation(context, variable, form)
        case CondExpect():
            return conditional.conditional_expectation(context, term, form)
        case Sum():
            return indexed.summation(context, term, form)
        case Product():
            return indexed.multiplication(context, term, form)
        case Indicator(condition):
            return _indicator(context, condition, form)
        case Ite(condition, value, otherwise) if otherwise == ZERO:
            product = Indicator(condition) * value
            return chain(instance(_restriction(), A=condition, x=value), form(context, product))
    if binds(term):
        return None
    changes = [form.canonical(context, arg) for arg in term.args if arg.sort == REAL]
    inside = logic.congruence(term, *changes)
    outside = attempt(_simplify, context, right_of(inside))
    return chain(inside, outside) if outside else inside


@lemma
def _restriction(context: Context) -> Theorem:
    condition = Sym("A", BOOL)
    return need(context.arith(eq(Ite(condition, x, ZERO), Indicator(condition) * x)))


def _simplify(context: Context, term: Term) -> Theorem | None:
    match term:
        case Factorial(Num(count)) if count.denominator == 1 and 0 <= count <= MOST_FACTORS:
            return evaluate(eq(term, factorial(int(count))))
        case Exp(exponent) if exponent == ZERO:
            return exp_of_zero()
        case Abs(inner):
            scale, primitive = _primitive(inner)
            if primitive == ONE:
                return context.arith(eq(term, abs(scale.value)))
            if scale != ONE:
                return context.arith(eq(term, abs(scale.value) * Abs(primitive)))
    return None


def _primitive(term: Term) -> tuple[Num, Term]:
    """A canonical term as its leading coefficient times what is left."""
    leading = term
    while leading.args and leading not in algebra.leaves(leading) and not isinstance(leading, Pow):
        leading = leading.args[0]
    scale = leading if isinstance(leading, Num) and leading != ZERO else ONE
    return scale, algebra.simplified(term / scale)


def _indicator(context: Context, condition: Term, form: Normaliser) -> Theorem | None:
    """A polynomial in indicators of `u ≤ 0`, `u = 0` and opaque events."""
    term = Indicator(condition)
    if isinstance(condition, Relation):
        return _comparison(context, condition, form)
    ones = [Indicator(arg) for arg in condition.args if isinstance(condition, Connective | Not)]
    match condition:
        case Truth() | Falsity():
            value: Term = ONE if isinstance(condition, Truth) else ZERO
        case Not():
            value = 1 - ones[0]
        case And():
            value = ones[0] * ones[1]
        case Or():
            value = ones[0] + ones[1] - ones[0] * ones[1]
        case Implies():
            value = 1 - ones[0] + ones[0] * ones[1]
        case Between(point, low, high):
            ends = ((low, point), (point, high))
            value = algebra.product(Indicator(u < v) for u, v in ends if u.sort == v.sort)
        case _:
            return None
    return chain(need(context.arith(eq(term, value))), form(context, value))


def _comparison(context: Context, condition: Relation, form: Normaliser) -> Theorem:
    gap = form.canonical(context, condition.left - condition.right)
    scale, primitive = _primitive(right_of(gap))
    if isinstance(condition, Eq):
        value: Term = Indicator(eq(primitive, 0))
    else:
        upward = (scale.value > 0) == isinstance(condition, Le)
        value = Indicator(primitive <= 0 if upward else primitive >= 0)
        value = 1 - value if isinstance(condition, Lt) else value
    scaled = then(gap, lambda each: algebra.identity(context, each, scale * primitive))
    return need(context.arith(eq(Indicator(condition), value), scaled))
