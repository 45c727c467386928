"""The mean of a function of one variable whose law is known, in closed form where there is one."""

from derive.kernel import logic
from derive.kernel.axioms import analysis, functions, laws
from derive.kernel.axioms.probability import EXPECT_CONSTANT
from derive.kernel.schematic import t, x
from derive.kernel.theorem import Theorem
from derive.prover.calculus.closed_form import closed_form
from derive.prover.calculus.deduction import follows
from derive.prover.calculus.discrete import known_of, unfolded
from derive.prover.calculus.values import tidy
from derive.prover.context import Context, attempt, lemma
from derive.prover.elementary import exp_increasing, exp_positive
from derive.prover.laws import counting, table
from derive.prover.laws.spread import Spread
from derive.prover.normal import algebra
from derive.prover.normal.form import normalise
from derive.prover.normal.operators import Expectation
from derive.prover.probability.indicators import (
    body_in,
    combined,
    mean_in,
    scaled_indicator,
    valued,
)
from derive.prover.rules import Stuck, chain, instance, left_of, mp, need, right_of, then
from derive.terms import (
    ONE,
    REAL,
    TWO,
    ZERO,
    Binomial,
    BinomialLaw,
    Eq,
    Exp,
    ExponentialLaw,
    GeometricLaw,
    Lam,
    Log,
    NormalLaw,
    Num,
    PoissonLaw,
    Pow,
    Sum,
    Term,
    apply,
    eq,
    lam,
    rational,
    sqrt,
)

HIGHEST_MOMENT = 12

_MOMENTS: dict[type, Theorem] = {
    BinomialLaw: laws.BINOMIAL_MOMENTS,
    GeometricLaw: laws.GEOMETRIC_MOMENTS,
    PoissonLaw: laws.POISSON_MOMENTS,
    ExponentialLaw: laws.EXPONENTIAL_MOMENTS,
}
_GENERATING: dict[type, Theorem] = {
    BinomialLaw: laws.BINOMIAL_GENERATING,
    GeometricLaw: laws.GEOMETRIC_GENERATING,
    PoissonLaw: laws.POISSON_GENERATING,
}


def mean_of(mean: Expectation, fact: Theorem, function: Lam) -> Theorem:
    """That f(X) is integrable, and its mean, where the fact gives X a law."""
    masses = table.masses(fact)
    if masses and isinstance(masses.conclusion, Eq):
        both = _of_two_values(mean, fact, function, masses)
    else:
        tabled = attempt(_tabled, mean, fact, function)
        both = tabled or _by_pieces(mean, fact, function)
    return valued(both, worked_out(mean.context, mean_in(both)))


def worked_out(context: Context, value: Term) -> Theorem:
    found = (closed_form(context, leaf) for leaf in algebra.leaves(value) if not _is_short(leaf))
    closed = logic.rewrite(value, *filter(None, found))
    written_out = then(closed, lambda each: normalise.without_lookup()(context, each))
    plain = then(written_out, lambda each: tidy(context, each))
    ends = [each for each in algebra.leaves(right_of(plain)) if _is_near_an_end(each)]
    inner = context.knowing(*(fact for each in ends for fact in known_of(context, eq(each, 0))))
    values = (then(unfolded(context, each), lambda value: tidy(inner, value)) for each in ends)
    return chain(plain, logic.rewrite(right_of(plain), *values))


def _is_short(term: Term) -> bool:
    """Whether this is a sum with symbols, which the normal form writes out as it stands."""
    if not isinstance(term, Sum) or not term.symbols:
        return False
    return rational(algebra.simplified(term.high - term.low)) is not None


def _is_near_an_end(term: Term) -> bool:
    """Whether this is a binomial coefficient such as C(n, 1) or C(n, n), which is a polynomial."""
    if not isinstance(term, Binomial):
        return False
    return any(
        rational(algebra.simplified(k)) is not None for k in (term.bottom, term.top - term.bottom)
    )


def _of_two_values(mean: Expectation, fact: Theorem, function: Lam, mass: Theorem) -> Theorem:
    support = need(table.support(fact))
    first, second = (each.args[1] for each in support.conclusion.args[0].args[0].args)
    values = {"X": fact.conclusion.args[0], "f": function, "a": first, "b": second}
    both = mp(instance(counting.two_values(), **values), support)
    return valued(both, logic.rewrite(mean_in(both), mass))


@lemma
def _power_of_exp(context: Context) -> Theorem:
    """e^(tx) = (e^t)^x."""
    positive, inverse = instance(exp_positive(), x=t), instance(functions.EXP_LOG, x=Exp(t))
    orders = [instance(exp_increasing(), x=u, y=v) for u, v in ((t, Log(Exp(t))), (Log(Exp(t)), t))]
    cancel = follows(context, eq(Log(Exp(t)), t), positive, inverse, *orders)
    power = mp(instance(functions.POWER_OF_POSITIVE, x=Exp(t), y=x), positive)
    exponent = follows(context, eq(x * Log(Exp(t)), t * x), cancel)
    return logic.symmetry(chain(power, logic.congruence(right_of(power), exponent)))


def _tabled(mean: Expectation, fact: Theorem, function: Lam) -> Theorem | None:
    """A polynomial, an exponential or a power with a fixed base, by the table."""
    context, kind = mean.context, type(table.law_in(fact))
    point, letter = apply(fact.conclusion.args[0], [mean.variable]), context.fresh("x")
    body = function(letter)
    if letter not in body.symbols:
        return instance(EXPECT_CONSTANT, c=body)
    match body:
        case Pow(base, exponent) if exponent == letter and letter not in base.symbols:
            return (
                context.apply(table.entry(_GENERATING[kind], fact, t=base))
                if kind in _GENERATING
                else None
            )
        case Pow(base, order) if (
            base == letter and kind is ExponentialLaw and letter not in order.symbols
        ):
            return context.apply(table.entry(laws.EXPONENTIAL_MOMENTS, fact, m=order))
        case Exp(exponent):
            rate = algebra.simplified(exponent / letter)
            same = algebra.identity(mean.inner, lam(letter, exponent)(point), rate * point)
            if letter not in rate.symbols and (both := _generating(mean, fact, rate, point)):
                return mean.carry(logic.congruence(function(point), same), both)
            return None
    if [leaf for leaf in algebra.leaves(body) if letter in leaf.symbols] != [letter]:
        return None
    return _of_polynomial(mean, fact, function, point) if kind in (*_MOMENTS, NormalLaw) else None


def _generating(mean: Expectation, fact: Theorem, rate: Term, point: Term) -> Theorem | None:
    kind = type(table.law_in(fact))
    if kind is NormalLaw:
        return table.entry(laws.NORMAL_GENERATING, fact, t=rate)
    if kind not in _GENERATING:
        return None
    both = mean.context.apply(table.entry(_GENERATING[kind], fact, t=Exp(rate)))
    return mean.carry(instance(_power_of_exp(), t=rate, x=point), both)


def _moment(mean: Expectation, fact: Theorem, order: int) -> Theorem:
    """The table's mean of some polynomial of this degree, whose leading coefficient is 1."""
    kind = type(table.law_in(fact))
    if kind is NormalLaw:
        rule = laws.NORMAL_ODD_MOMENTS if order % 2 else laws.NORMAL_EVEN_MOMENTS
        return mean.context.apply(table.entry(rule, fact, m=order // 2))
    both = mean.context.apply(table.entry(_MOMENTS[kind], fact, m=order))
    if kind is ExponentialLaw:
        return both
    falling = body_in(mean, both)
    factors = logic.reflexivity(falling)
    for last in range(order, -1, -1):
        factors = chain(factors, logic.rewrite(right_of(factors), _peeled(mean, falling, last)))
    return mean.carry(logic.symmetry(factors), both)


def _peeled(mean: Expectation, product: Term, last: int) -> Theorem:
    """The product up to `last`, with that factor taken out."""
    function = product.args[2]
    if not last:
        return mean.context.apply(analysis.PRODUCT_EMPTY, m=1, n=0, f=function)
    step = mean.context.apply(analysis.PRODUCT_STEP, m=1, n=last - 1, f=function)
    end = algebra.identity(mean.context, left_of(step).args[1], Num(last))
    return chain(logic.symmetry(logic.congruence(left_of(step), end)), step)


def _of_polynomial(mean: Expectation, fact: Theorem, function: Lam, point: Term) -> Theorem:
    rest, parts = function(point), []
    while len(weights := algebra.coefficients(rest, point) or []) > 1:
        if len(weights) > HIGHEST_MOMENT + 1:
            raise Stuck
        both = _moment(mean, fact, len(weights) - 1)
        parts.append((weights[-1], both))
        rest = algebra.simplified(rest - weights[-1] * body_in(mean, both))
    if not weights:
        raise Stuck
    whole = combined(mean, parts, rest)
    return mean.carry(algebra.identity(mean.inner, function(point), body_in(mean, whole)), whole)


def _by_pieces(mean: Expectation, fact: Theorem, function: Lam) -> Theorem:
    spread = Spread(mean, fact, function)
    steps = all(piece.x not in right_of(piece.formula).symbols for piece in spread.pieces)
    if steps and isinstance(table.law_in(fact), NormalLaw):
        return _normal_steps(spread, fact)
    if spread.density or len(spread.pieces) == 1:
        return spread.mean_beside()
    # Over the integers the longest piece is left to the table, so that the sums are short.
    long = [
        piece.function
        for piece in spread.pieces
        if piece.high.sort != REAL or rational(algebra.simplified(piece.high - piece.low)) is None
    ]
    if not long or long[-1].body == ZERO:
        return spread.mean_beside()
    return spread.mean_beside(long[-1], mean_of(mean, fact, long[-1]))


def _normal_steps(spread: Spread, fact: Theorem) -> Theorem:
    """A step function is its last value plus multiples of 1{X ≤ cut}."""
    mean, context, variance = spread.mean, spread.context, table.law_in(fact).args[1]
    root = variance.args[0] if isinstance(variance, Pow) and variance.right == TWO else None
    if root is None or not context.easy(root > 0):
        root = sqrt(variance)
    levels = [right_of(piece.formula) for piece in spread.pieces]
    parts: list[tuple[Term, Theorem]] = []
    for piece, level, following in zip(spread.pieces, levels, levels[1:], strict=False):
        below = context.apply(table.entry(laws.NORMAL_DISTRIBUTION, fact, c=root, t=piece.high))
        jump = instance(scaled_indicator(), c=level - following, A=left_of(below).args[0])
        parts.append((ONE, valued(jump, logic.rewrite(mean_in(jump), below))))
    whole = combined(mean, parts, levels[-1])
    facts = [
        logic.specialise(each.everywhere(each.formula), spread.point) for each in spread.pieces
    ]
    there = eq(spread.function(spread.point), body_in(mean, whole))
    return mean.carry(follows(context, there, *facts, *spread.covered()), whole)
