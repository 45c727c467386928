"""The conditions under which a statement, as written, means something."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from derive.terms import (
    ALONG_INTEGERS,
    INFINITY,
    OUTCOME,
    REAL,
    Abs,
    AlmostSurely,
    And,
    Arccos,
    Arcsin,
    Between,
    Binomial,
    CondExpect,
    CondProb,
    ConvergesAlmostSurely,
    ConvergesInDistribution,
    ConvergesInMean,
    ConvergesInProbability,
    Cos,
    Covariance,
    Derivative,
    Div,
    Eq,
    Eventually,
    Expect,
    Extremum,
    Factorial,
    Forall,
    Gamma,
    HasDerivative,
    HasIntegral,
    Implies,
    IndependentFamily,
    Indexed,
    Inf,
    InRange,
    Integrable,
    Integral,
    IsInt,
    Ite,
    Lam,
    Le,
    Limit,
    Log,
    LogBase,
    Lt,
    Maximum,
    MaxOver,
    Minimum,
    MinOver,
    Mul,
    Near,
    Not,
    Num,
    Or,
    Pow,
    Prob,
    Series,
    Summable,
    Sup,
    Tan,
    Tends,
    TendsToInfinity,
    Term,
    Variance,
    conjunction,
    eq,
    exists,
    forall,
    fresh,
    integrable,
    lam,
    ne,
    rational,
    unbind,
)

Obligations = list[Term]


def defined(formula: Term) -> Term:
    """A step is proved when this and the step itself are."""
    return conjunction(obligations(formula))


def obligations(term: Term) -> Obligations:
    """Every condition, inner terms first, each under its binders and guards."""
    return list(_obligations(term))


def finiteness(term: Term) -> Obligations:
    """The obligations which say that an expectation is finite."""
    return [duty for duty in _obligations(term) if isinstance(_core(duty), Integrable)]


def _core(duty: Term) -> Term:
    while isinstance(duty, Implies | Forall | AlmostSurely | Eventually | Lam):
        duty = duty.args[-1]
    return duty


@lru_cache(maxsize=4096)
def _obligations(term: Term) -> tuple[Term, ...]:
    if isinstance(term, Mul) and isinstance(term.right, Log | LogBase):  # 0·log 0 = 0
        log = term.right
        *base, positive = domain(log)
        relaxed = positive | (eq(term.left, 0) & eq(log.operand, 0))
        found = [*_each((term.left, *log.args)), *base]
        found += [] if _is_plain(positive) else [relaxed]
    else:
        found = [*_inner(term), *domain(term)]
    return tuple(dict.fromkeys(duty for duty in found if not _is_plain(duty)))


def _is_plain(duty: Term) -> bool:
    """True of a few conditions on literals, which are not worth listing."""
    match duty:
        case IsInt(Num(value)):
            return value.denominator == 1
        case Not(Eq(Num(left), Num(right))):
            return left != right
        case Le(Num(left), Num(right)) | Lt(Num(left), Num(right)):
            return left < right
    return False


def domain(term: Term) -> Obligations:
    """The conditions of the outermost node alone."""
    match term:
        case Div(_, bottom):
            return [ne(bottom, 0)]
        case Pow(base, exponent):
            return _power_domain(base, exponent)
        case Log(x) | Gamma(x):
            return [x > 0]
        case LogBase(base, x):
            return [base > 0, ne(base, 1), x > 0]
        case Tan(x):
            return [ne(Cos(x), 0)]
        case Arcsin(x) | Arccos(x):
            return [Abs(x) <= 1]
        case Factorial(n):
            return [IsInt(n), n >= 0]
        case Binomial(n, k):
            return [IsInt(n), n >= 0, IsInt(k)]
        case Maximum(low, high) | Minimum(low, high):
            return [IsInt(low), IsInt(high), low <= high]
        case Indexed(low, high):
            return [IsInt(low), IsInt(high)]
        case Series(low, function):
            return [IsInt(low), Summable(low, function)]
        case Extremum():
            return _extremum_domain(term)
        case Integral(low, high, function):
            return [HasIntegral(low, high, function)]
        case Limit(approach, function):
            return [Tends(approach, function, term)]
        case Derivative(function, point):
            return [HasDerivative(function, point, term)]
        case Expect(variable) | CondExpect(variable):
            return [Integrable(variable)]
        case Variance(variable):
            outcome, x = unbind(variable)
            return [Integrable(variable), integrable(x**2, outcome)]
        case Covariance(first, second):
            outcome, x = unbind(first, second)
            return [Integrable(first), Integrable(second), integrable(x * second(outcome), outcome)]
        case CondProb(_, given):
            return [Prob(given) > 0]
    return []


def _power_domain(base: Term, exponent: Term) -> Obligations:
    literal = rational(exponent)
    if literal is None:
        whole = IsInt(exponent) & ((exponent >= 0) | ne(base, 0))
        return [(base > 0) | (((base >= 0) & (exponent >= 0)) | whole)]
    if literal.denominator % 2:
        return [ne(base, 0)] if literal < 0 else []
    return [base > 0] if literal < 0 else [base >= 0]


def _extremum_domain(term: Extremum) -> Obligations:
    x = fresh(term.function.name, [term])
    y = fresh("y", [term, x])
    inside, f = term.domain, term.function
    match term:
        case Sup():
            return [exists(x, inside(x)), exists(y, forall(x, inside(x) >> (f(x) <= y)))]
        case Inf():
            return [exists(x, inside(x)), exists(y, forall(x, inside(x) >> (y <= f(x))))]
        case MaxOver():
            return [exists(y, inside(y) & forall(x, inside(x) >> (f(x) <= f(y))))]
        case MinOver():
            return [exists(y, inside(y) & forall(x, inside(x) >> (f(y) <= f(x))))]
    raise TypeError(f"{term!r} is no known extremum")


def _inner(term: Term) -> Obligations:
    """The conditions of the children, which need to be defined only where they are looked at."""
    match term:
        case And(left, right) | Implies(left, right):
            return [*_obligations(left), *_given(left, right)]
        case Or(left, right):
            return [*_obligations(left), *_given(~left, right)]
        case Ite(test, then, otherwise):
            return [*_obligations(test), *_given(test, then), *_given(~test, otherwise)]
        case Indexed(low, high, f) | IndependentFamily(low, high, f):
            return [*_each((low, high)), *_where(term, f, lambda i: InRange(i, low, high))]
        case Series(low, f) | Summable(low, f):
            return [*_obligations(low), *_where(term, f, lambda i: InRange(i, low, INFINITY))]
        case Extremum(inside, f):
            return [*_obligations(inside), *_where(term, f, inside)]
        case Integral(low, high, f) | HasIntegral(low, high, f):
            found = [*_each((low, high)), *_where(term, f, lambda x: Between(x, low, high))]
            return found + _where(term, f, lambda x: Between(x, high, low))
        case (
            Limit(approach, f)
            | Tends(approach, f)
            | TendsToInfinity(approach, f)
            | Eventually(approach, f)
        ):
            return [*_each((approach, *term.args[2:])), *_eventually(approach, f)]
        case Derivative(f, point) | HasDerivative(f, point):
            return [*_each((*term.args[1:], f(point))), *_eventually(Near(point), f)]
        case (
            ConvergesAlmostSurely(f)
            | ConvergesInProbability(f)
            | ConvergesInMean(f)
            | ConvergesInDistribution(f)
        ):
            return [*_each(term.args[1:]), *_eventually(ALONG_INTEGERS, f)]
        case Lam():
            variable, body = unbind(term)
            close = Forall if term.over == REAL else AlmostSurely
            duties = _obligations(body)
            return [close(lam(variable, d)) if variable in d.symbols else d for d in duties]
    return _each(term.args)


def _each(terms: Iterable[Term]) -> Obligations:
    return [duty for term in terms for duty in _obligations(term)]


def _is_random(term: Term) -> bool:
    return any(symbol.sort == OUTCOME for symbol in term.symbols)


def _given(guard: Term, term: Term) -> Obligations:
    """A random guard does not excuse a condition on what is not random."""
    return [
        duty if _is_random(guard) and not _is_random(duty) else guard >> duty
        for duty in _obligations(term)
    ]


def _where(parent: Term, function: Lam, guard: Callable[[Term], Term]) -> Obligations:
    variable, body = unbind(function, parent)
    return [forall(variable, guard(variable) >> duty) for duty in _obligations(body)]


def _eventually(approach: Term, function: Lam) -> Obligations:
    variable, body = unbind(function)
    return [
        Eventually(approach, lam(variable, duty)) if variable in duty.symbols else duty
        for duty in _obligations(body)
    ]
