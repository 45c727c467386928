"""That a random variable has a finite mean."""

from collections.abc import Callable

from derive.kernel import logic
from derive.kernel.axioms import probability
from derive.kernel.ring import whole_exponent
from derive.kernel.schematic import A, X, Y
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.context import Context, attempt, lemma
from derive.prover.elementary import basic_facts
from derive.prover.facts import about, atoms, relevant
from derive.prover.normal import algebra, independence, moments
from derive.prover.normal.form import normalise
from derive.prover.normal.operators import Expectation, Summation
from derive.prover.normal.separate import Separation, combination, separate
from derive.prover.probability.ranges import bounded, picks
from derive.prover.quantifiers import attained
from derive.prover.rules import (
    Stuck,
    chain,
    discharge_all,
    eliminate,
    instance,
    mp,
    need,
    parts,
    right_of,
)
from derive.prover.schemas import conclude_from_facts
from derive.prover.surely import surely
from derive.terms import (
    OMEGA,
    ONE,
    ZERO,
    Abs,
    Add,
    App,
    Ceil,
    CondExpect,
    Div,
    Exp,
    Floor,
    Indicator,
    InRange,
    Integrable,
    Ite,
    Le,
    Log,
    Lt,
    Max,
    Maximum,
    Min,
    Minimum,
    Mul,
    Neg,
    Pow,
    Sub,
    Sum,
    Term,
    apply,
    integrable,
    lam,
    replace,
)

_CLOSED = (Add, Sub, Neg, Abs, Min, Max)  # each Lᵖ is closed under these


def prove_integrable(context: Context, goal: Term) -> Theorem | None:
    if not isinstance(goal, Integrable):
        return None
    mean = Expectation(context)
    body = goal.variable(mean.variable)
    if mean.variable not in body.symbols:
        return mean.finite(body)
    if isinstance(body, Indicator):
        return instance(_indicator(), A=mean.close(body.condition))
    for method in _METHODS:
        if theorem := attempt(method, mean, body):
            return theorem
    return None


def _dominated(mean: Expectation, body: Term, limit: Term, *premises: Theorem) -> Theorem:
    """By |body| ≤ |limit|, which follows from the premises by arithmetic, or else is proved."""
    limit_finite = mean.finite(limit)
    goal = Abs(body) <= Abs(limit)
    there = mean.inner.arith(goal, *premises, work=100_000) or mean.inner.prove(goal)
    rule = instance(probability.DOMINATED, X=mean.close(body), Y=mean.close(limit))
    return mp(rule, limit_finite, surely(mean.context, mean.variable, need(there)))


@lemma
def _indicator(context: Context) -> Theorem:
    mean = Expectation(context)
    return _dominated(mean, Indicator(lam(OMEGA, A)(mean.variable)), ONE)


def _power(base: Term, power: int) -> Term:
    return base if power == 1 else base**power


@lemma
def _closure(context: Context, kind: Callable[..., Term], power: int) -> Theorem:
    """If the operands' powers are integrable, so is the result's. The power is 1 or even."""
    operands = [X] if kind in (Neg, Abs) else [X, Y]
    given = [integrable(_power(each, power)) for each in operands]
    mean = Expectation(context.assuming(*given))
    there = [apply(lam(OMEGA, each), [mean.variable]) for each in operands]
    sizes = [each**power if power > 1 else Abs(each) for each in there]
    if power == 1:
        mean.context.remember(*(_dominated(mean, Abs(each), each) for each in there))
    pairs = tuple((ONE * 2**power, size) for size in sizes)
    mean.linear(pairs, ZERO)
    result = _dominated(mean, _power(kind(*there), power), combination(pairs, ZERO))
    return discharge_all(given, result)


def _by_closure(mean: Expectation, body: Term) -> Theorem | None:
    power = whole_exponent(body) or 1
    base = body.args[0] if power > 1 and power % 2 == 0 else body
    if not isinstance(base, _CLOSED):
        return None
    power = 1 if base is body else power
    finites = [mean.finite(_power(arg, power)) for arg in base.args]
    values = dict(zip("XY", map(mean.close, base.args), strict=False))
    return mp(instance(_closure(type(base), power), **values), *finites)


def _by_bound(mean: Expectation, body: Term) -> Theorem:
    bound = bounded(mean.inner, body, mean.variable)
    return _dominated(mean, body, bound.conclusion.args[1], bound)


def _by_structure(mean: Expectation, body: Term) -> Theorem | None:
    outcome = mean.variable
    match body:
        case Mul(left, right) if outcome not in left.symbols:
            rule = instance(probability.EXPECT_SCALE, c=left, X=mean.close(right))
            return logic.conjunct(mp(rule, mean.finite(right)), 0)
        case Floor(inner) | Ceil(inner):
            return _dominated(mean, body, Abs(inner) + 1, *basic_facts(body))
        case Ite(_, then, otherwise):
            return _dominated(mean, body, Abs(then) + Abs(otherwise))
        case Sum():
            return logic.conjunct(moments.expect_of_sum(mean, body), 0)
        case CondExpect(variable, given):
            return logic.conjunct(mean.context.apply(probability.TOWER, X=variable, Z=given), 0)
    return None


def _separated(mean: Expectation, body: Term) -> Separation:
    normal = normalise.without_lookup()(mean.inner, body)
    pieces = separate(mean.inner, right_of(normal), mean.variable)
    return Separation(pieces.pairs, pieces.constant, chain(normal, pieces.equation))


def _by_expansion(mean: Expectation, body: Term) -> Theorem | None:
    pieces = _separated(mean, body)
    if pieces.pairs == ((ONE, body),) and pieces.constant == ZERO:
        return None
    mean.linear(pieces.pairs, pieces.constant)
    return logic.conjunct(mean.transfer(pieces.equation, mean.finite(right_of(pieces.equation))), 0)


def _known(mean: Expectation, body: Term) -> list[Term]:
    """What is said to be integrable and has a random symbol of the body."""
    random = {symbol for symbol in body.symbols if OMEGA.sort in symbol.domain}
    found = about(mean.context, Integrable, mean.close(body))
    bodies = [apply(fact.conclusion.args[0], [mean.variable]) for fact in found]
    mean.context.remember(*found)
    return [each for each in dict.fromkeys(bodies) if not random.isdisjoint(each.symbols)]


def _isolated(mean: Expectation, core: Term, whole: Term) -> Theorem:
    """core = (whole − the rest)/c, where the core occurs in the expansion of the whole."""
    pieces = _separated(mean, whole)
    weight = next((weight for weight, each in pieces.pairs if each == core), None)
    if weight is None:
        raise Stuck
    need(algebra.nonzero(mean.inner, weight))
    others = tuple(pair for pair in pieces.pairs if pair[1] != core)
    rest = combination(others, pieces.constant)
    expanded = (1 / weight) * (right_of(pieces.equation) - rest)
    return chain(
        algebra.identity(mean.inner, core, expanded),
        logic.rewrite(expanded, logic.symmetry(pieces.equation)),
    )


def _by_isolation(mean: Expectation, body: Term) -> Theorem | None:
    """From a known Z or Zᵏ of which the body, or its base, is one term."""
    power = whole_exponent(body) or 1
    for known in _known(mean, body):
        tries = [(body, known, 1)]
        if power > 1 and whole_exponent(known) == power:
            tries.insert(0, (body.args[0], known.args[0], power))
        for core, whole, exponent in tries:
            if core != whole and (equation := attempt(_isolated, mean, core, whole)):
                if exponent > 1:
                    equation = logic.congruence(body, equation)
                if other := attempt(mean.finite, right_of(equation)):
                    return logic.conjunct(mean.transfer(equation, other), 0)
    return None


def _by_product(mean: Expectation, body: Term) -> Theorem | None:
    """A bounded factor times an integrable one, or two square-integrable ones."""
    power = whole_exponent(body) or 0
    if power > 1 and isinstance(product := body.args[0], Mul):
        spread = product.left**power * product.right**power
        equation = algebra.identity(mean.inner, body, spread)
        return logic.conjunct(mean.transfer(equation, mean.finite(spread)), 0)
    if not isinstance(body, Mul):
        return None
    for small, other in (body.args, body.args[::-1]):
        if mean.variable not in small.symbols and not attempt(mean.finite, other):
            return None
        if (bound := attempt(bounded, mean.inner, small, mean.variable)) and attempt(
            mean.finite, other
        ):
            return _dominated(mean, body, bound.conclusion.args[1] * other, bound)
    return _dominated(mean, body, body.left**2 + body.right**2)


def _by_higher_moment(mean: Expectation, body: Term) -> Theorem | None:
    power = whole_exponent(body) or 1
    base = body.args[0] if power > 1 else body
    if power < 1 or not isinstance(base, App):
        return None
    higher = {whole_exponent(known) or 1 for known in _known(mean, body)}
    for exponent in sorted(each for each in higher if each > power):
        if attempt(mean.finite, base**exponent):
            return _dominated(mean, body, 1 + Abs(base**exponent))
    return None


def _size(term: Term) -> tuple[Term, int]:
    """u and k such that |term| is |u|ᵏ."""
    power = max(whole_exponent(term) or 1, 1)
    base = term.args[0] if power > 1 or isinstance(term, Abs) else term
    if base is term:
        return algebra.simplified(term), 1
    core, inner = _size(base)
    return core, power * inner


def _by_known_size(mean: Expectation, body: Term) -> Theorem | None:
    """|u|ʲ, where |u|ᵏ is said to be integrable for some k ≥ j."""
    core, power = _size(body)
    for known in _known(mean, body):
        other, higher = _size(known)
        if other in (core, algebra.simplified(-core)) and higher >= power and body != Abs(known):
            return _dominated(mean, body, 1 + Abs(known))
    return None


def _by_stated_bound(mean: Expectation, body: Term) -> Theorem | None:
    """From a fact such as |X| ≤ Y, where Y is integrable."""
    if not isinstance(body, App):
        return None
    for fact in relevant(mean.inner, body, rounds=1):
        match fact.conclusion:
            case Le(small, limit) | Lt(small, limit) if small in (body, Abs(body)):
                if mean.variable in limit.symbols and body not in atoms(limit):
                    return _dominated(mean, body, limit)
    return None


def _by_law(mean: Expectation, body: Term) -> Theorem | None:
    """Through a sum, a variable with the same law, or independent factors."""
    for step in (
        moments.through_sum,
        moments.named_law,
        independence.factorise,
        independence.same_law,
    ):
        if both := attempt(step, mean, body):
            return logic.conjunct(both, 0)
    return None


def _among_all(
    mean: Expectation, member: Term, index: Term, low: Term, high: Term
) -> tuple[Term, Theorem]:
    """The sum of the sizes of a family, and that one member is at most that if it is in range."""
    total = Summation(mean.inner, low, high)
    size = total.close(Abs(replace(member, {index: total.variable})))
    return Sum(low, high, size), total.law(sums.term_of_sum(), a=index, f=size)


def _by_extremes(mean: Expectation, body: Term) -> Theorem | None:
    """A finite maximum or minimum is one of its terms."""
    for atom in atoms(body):
        if isinstance(atom, Maximum | Minimum) and mean.variable in atom.symbols:
            existence, index = attained(mean.inner, atom), mean.context.fresh("c")
            inside, same = parts(logic.assume(apply(existence.conclusion.args[0], [index])))
            member = right_of(change := logic.rewrite(body, same))
            total, bound = _among_all(mean, member, index, atom.low, atom.high)
            there = mean.inner.arith(Abs(body) <= Abs(total), bound, inside, change)
            return _dominated(mean, body, total, eliminate(existence, index, need(there)))
    return None


def _by_selection(mean: Expectation, body: Term) -> Theorem | None:
    """A member of a finite family that is picked at random is at most the sum of all."""
    for pick, low, high in picks(mean.inner, body, mean.variable):
        total, bound = _among_all(mean, body, pick, low, high)
        return _dominated(mean, body, total, bound, need(mean.inner.easy(InRange(pick, low, high))))
    return None


def _by_growth(mean: Expectation, body: Term) -> Theorem | None:
    """A function that grows no faster than something known, as √X or e^(X/2) beside e^X."""
    if not any(isinstance(leaf, Exp | Log | Pow | Abs | Div) for leaf in algebra.leaves(body)):
        return None
    sources = set(atoms(body))
    for known in _known(mean, body)[:4]:
        if known != body and {a for a in atoms(known) if mean.variable in a.symbols} <= sources:
            with mean.context.limited(40):
                if theorem := attempt(_dominated, mean, body, 1 + Abs(known)):
                    return theorem
    return None


def _by_general_fact(mean: Expectation, body: Term) -> Theorem | None:
    """From "for all λ, … is integrable", at the λ that fits."""
    if not any(isinstance(leaf, Exp) for leaf in algebra.leaves(body)):
        return None
    for fact in conclude_from_facts(mean.context, Integrable(mean.close(body))):
        mean.context.remember(fact)
        whole = apply(fact.conclusion.args[0], [mean.variable])
        if whole == body:
            return fact
        if equation := attempt(_isolated, mean, body, whole):
            other = mean.context.knowing(fact).prove(Integrable(mean.close(right_of(equation))))
            return logic.conjunct(mean.transfer(equation, need(other)), 0)
    return None


_METHODS = (
    _by_known_size,
    _by_bound,
    _by_structure,
    _by_extremes,
    _by_closure,
    _by_expansion,
    _by_isolation,
    _by_higher_moment,
    _by_stated_bound,
    _by_general_fact,
    _by_law,
    _by_product,
    _by_selection,
    _by_growth,
)
