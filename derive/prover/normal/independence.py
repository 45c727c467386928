"""Independence and equal laws: of functions of the variables, and what they give for E."""

from collections.abc import Iterator
from itertools import combinations

from derive.kernel import logic
from derive.kernel.axioms import probability
from derive.kernel.axioms.functions import PAIRING
from derive.kernel.schematic import X, Y, f
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.context import Context, attempt, lemma
from derive.prover.elementary import exp_of_sum
from derive.prover.facts import about, atoms, specialised
from derive.prover.normal import algebra
from derive.prover.normal.operators import Expectation, Summation, finite
from derive.prover.normal.separate import combination, separate
from derive.prover.rules import (
    Stuck,
    chain,
    discharge_all,
    instance,
    mp,
    need,
    parts,
    restated,
    right_of,
)
from derive.terms import (
    OMEGA,
    ZERO,
    App,
    Exp,
    First,
    Forall,
    Iff,
    Independent,
    IndependentFamily,
    Indicator,
    Lam,
    Max,
    Pair,
    Product,
    SameLaw,
    Second,
    Sum,
    Sym,
    Term,
    apply,
    eq,
    integrable,
    lam,
    replace,
)


def as_function(context: Context, body: Term, source: Term, outcome: Sym) -> tuple[Lam, Theorem]:
    """A function φ that is not random, and the theorem φ(source) = body."""
    argument = context.fresh("x")
    readings: dict[Term, Term] = {}
    equations: list[Theorem] = []

    def decode(part: Term, code: Term) -> None:
        """`code` reads this part off the argument."""
        readings[part] = code
        if isinstance(part, Indicator):
            readings[part.condition] = eq(code, 1)
            equations.append(need(context.arith(Iff(eq(part, 1), part.condition))))
        elif isinstance(part, Pair):
            equations.extend(parts(instance(PAIRING, x=part.left, y=part.right)))
            decode(part.left, First(code))
            decode(part.right, Second(code))

    decode(source, argument)
    function = lam(argument, replace(body, readings))
    if outcome in function.symbols:
        raise Stuck
    equation = logic.reflexivity(function(source))
    for _ in equations:
        equation = chain(equation, logic.rewrite(right_of(equation), *equations))
    if right_of(equation) != body:
        raise Stuck
    return function, equation


def _sources(term: Term, outcome: Sym) -> list[Term]:
    """The random variables and events that occur in the term, and its random sums."""
    return [atom for atom in atoms(term) if outcome in atom.symbols]


def _families(context: Context, high: Term, body: Term) -> Iterator[Theorem]:
    """Facts that a family in the body is independent; of a sequence, up to `high`."""
    for fact in about(context, (IndependentFamily, Forall), body):
        found = [fact]
        if isinstance(fact.conclusion, Forall):
            if not isinstance(fact.conclusion.predicate.body.args[-1], IndependentFamily):
                continue
            found = specialised(context, fact, high)
        yield from (each for each in found if isinstance(each.conclusion, IndependentFamily))


def _stated(context: Context, first: Term, second: Term, outcome: Sym) -> Iterator[Theorem]:
    """Independent pairs of which these two terms may be functions."""
    both = lam(outcome, first + second)
    for fact in about(context, Independent, both):
        yield fact
        u, v = fact.conclusion.args
        yield mp(instance(probability.INDEPENDENT_SYMMETRIC, X=u, Y=v), fact)
    for a, b in [(a, b) for a in _indices(first, outcome) for b in _indices(second, outcome)]:
        for top in [Max(a, b)] if a != b else ():
            for fact in _families(context, top, both):
                m, n, family = fact.conclusion.args
                rule = instance(probability.FAMILY_PAIRS, m=m, n=n, Xs=family, a=a, b=b)
                if pair := attempt(_easily, context, mp(rule, fact), 3):
                    yield pair


def _easily(context: Context, rule: Theorem, guards: int) -> Theorem:
    for _ in range(guards):
        rule = mp(rule, need(context.easy(rule.conclusion.args[0])))
    return rule


def _indices(term: Term, outcome: Sym) -> list[Term]:
    found = [a for s in _sources(term, outcome) if isinstance(s, App) for a in s.args[:-1]]
    return [index for index in dict.fromkeys(found) if outcome not in index.symbols]


def independent(mean: Expectation, first: Term, second: Term) -> Theorem:
    """That two terms are independent."""
    for fact in _stated(mean.context, first, second, mean.variable):
        if theorem := attempt(_of_functions, mean, fact, first, second):
            return theorem
    raise Stuck


def _of_functions(mean: Expectation, fact: Theorem, first: Term, second: Term) -> Theorem:
    pair = fact.conclusion
    if not isinstance(pair, Independent):
        raise Stuck
    outcome, (u, v) = mean.variable, (pair.first, pair.second)
    left, left_value = as_function(mean.context, first, u(outcome), outcome)
    right, right_value = as_function(mean.context, second, v(outcome), outcome)
    theorem = mp(instance(probability.INDEPENDENT_FUNCTIONS, X=u, Y=v, f=left, g=right), fact)
    same = [logic.abstract(outcome, each) for each in (left_value, right_value)]
    return restated(theorem, *same)


def independent_family(context: Context, low: Term, high: Term, family: Lam) -> Theorem:
    """That the members of a family are independent, each being a function of one that is."""
    index, outcome = context.fresh(family.name), context.fresh(OMEGA.name, OMEGA.sort)
    for fact in _families(context, high, family):
        m, n, source = fact.conclusion.args
        found = attempt(
            as_function, context, family(index, outcome), apply(source, [index, outcome]), outcome
        )
        if found:
            function, value = found
            theorem = context.apply(
                probability.FAMILY_FUNCTIONS,
                fact,
                m=m,
                n=n,
                a=low,
                b=high,
                Xs=source,
                h=lam(index, function),
            )
            same = logic.abstract(index, logic.abstract(outcome, value))
            return restated(theorem, same)
    raise Stuck


def prove_independent(context: Context, goal: Term) -> Theorem | None:
    match goal:
        case IndependentFamily(low, high, family):
            return independent_family(context, low, high, family)
        case Independent(first, second):
            mean = Expectation(context)
            return independent(mean, first(mean.variable), second(mean.variable))
    return None


def factorise(mean: Expectation, core: Term) -> Theorem | None:
    """A product of independent integrable factors is integrable, and E factors over it."""
    if not mean.context.search.has(Independent, IndependentFamily):
        return None
    split, pieces = _pieces(mean, core)
    for size in range(1, min(len(pieces) // 2, 3) + 1):
        for chosen in combinations(range(len(pieces)), size):
            first = algebra.product(pieces[k] for k in chosen)
            second = algebra.product(p for k, p in enumerate(pieces) if k not in chosen)
            if set(_sources(first, mean.variable)) & set(_sources(second, mean.variable)):
                continue
            if apart := attempt(independent, mean, first, second):
                rule = instance(
                    probability.INDEPENDENT_FACTORS, X=mean.close(first), Y=mean.close(second)
                )
                both = mp(rule, apart, mean.finite(first), mean.finite(second))
                grouped = algebra.identity(mean.inner, right_of(split), first * second)
                return mean.carry(chain(split, grouped), both)
    return _factorise_family(mean, core)


def _pieces(mean: Expectation, core: Term) -> tuple[Theorem, list[Term]]:
    """The core's factors, with the exponential of a sum as a product."""
    pieces, changes = [], []
    for atom, power in algebra.factors(core):
        if not isinstance(atom, Exp) or power != 1:
            pieces.append(algebra.monomial(((atom, power),)))
            continue
        exponent = separate(mean.inner, atom.operand, mean.variable)
        change = logic.congruence(atom, exponent.equation)
        for k, (weight, part) in enumerate(exponent.pairs):
            rest = combination(exponent.pairs[k + 1 :], exponent.constant)
            step = exp_of_sum(weight * part + rest, weight * part, rest)
            change = chain(change, logic.rewrite(right_of(change), step))
            pieces.append(Exp(weight * part))
        pieces[-1] *= Exp(exponent.constant)
        changes.append(change)
    return logic.rewrite(core, *changes), pieces


def _factorise_family(mean: Expectation, core: Term) -> Theorem | None:
    as_product = _as_product(mean, core)
    term = right_of(as_product)
    if not isinstance(term, Product) or mean.variable in term.low.symbols | term.high.symbols:
        return None
    each = Summation(mean.context, term.low, term.high, term.function.name)
    factor = mean.close(term.function(each.variable))
    apart = independent_family(mean.context, term.low, term.high, each.close(factor))
    finites = each.each(finite(each.inner, factor))
    both = each.law(probability.FAMILY_FACTORS, apart, finites, Xs=each.close(factor))
    return mean.carry(as_product, both)


def _as_product(mean: Expectation, core: Term) -> Theorem:
    """The core as one Π, where its factors are products and exponentials of sums on one range."""
    inner = mean.inner
    if isinstance(core, Exp):
        exponent = separate(inner, core.operand, mean.variable)
        ranges = {part.args[:2] if isinstance(part, Sum) else () for _, part in exponent.pairs}
        if len(ranges) != 1 or () in ranges or exponent.constant != ZERO:
            raise Stuck
        low, high = ranges.pop()
        total = Summation(inner, low, high)
        pairs = tuple(
            (w, s.function(total.variable)) for w, s in exponent.pairs if isinstance(s, Sum)
        )
        merged = chain(exponent.equation, logic.symmetry(total.linear(pairs, ZERO)))
        rule = total.law(sums.product_of_exps(), f=total.close(combination(pairs, ZERO)))
        return chain(logic.congruence(core, merged), logic.symmetry(rule))
    if len(algebra.factors(core)) < 2:
        return logic.reflexivity(core)
    halves = logic.congruence(core, *(_as_product(mean, half) for half in core.args))
    match right_of(halves).args:
        case Product(low, high, left), Product(m, n, right) if (low, high) == (m, n):
            rule = inner.apply(sums.product_multiply(), m=m, n=n, f=left, g=right)
            return chain(halves, logic.symmetry(rule))
    raise Stuck


def twins(mean: Expectation, body: Term) -> Iterator[tuple[Theorem, Lam, Theorem]]:
    """Each fact SameLaw(X, Y) with X ≠ Y such that the body is φ(X), with φ and φ(X) = body."""
    if not mean.context.search.has(SameLaw):
        return
    for fact in about(mean.context, SameLaw, mean.close(body)):
        first, second = fact.conclusion.args
        if first != second and isinstance(first, Lam):
            found = attempt(as_function, mean.context, body, first(mean.variable), mean.variable)
            if found:
                yield fact, *found


@lemma
def same_law_reversed(context: Context) -> Theorem:
    """SameLaw(X, Y) → f(X) is integrable → so is f(Y)."""
    given = [SameLaw(lam(OMEGA, X), lam(OMEGA, Y)), integrable(f(X))]
    swapped = mp(probability.SAME_LAW_SYMMETRIC, logic.assume(given[0]))
    rule = instance(probability.SAME_LAW, X=lam(OMEGA, Y), Y=lam(OMEGA, X))
    return discharge_all(given, logic.conjunct(mp(rule, swapped, logic.assume(given[1])), 0))


def same_law(mean: Expectation, core: Term) -> Theorem | None:
    """φ(X) is integrable with the mean of φ(Y), for the Y whose law X is said to have."""
    for fact, function, value in twins(mean, core):
        first, second = fact.conclusion.args
        values = {"X": first, "Y": second, "f": function}
        rule = mp(instance(probability.SAME_LAW, **values), fact)
        wanted = rule.conclusion.args[0]
        twin_finite = mean.context.home(wanted).prove(wanted)
        if twin_finite is None:
            own = mean.transfer(value, mean.finite(core))
            twin_finite = mp(instance(same_law_reversed(), **values), fact, logic.conjunct(own, 0))
        return mean.carry(logic.symmetry(value), mp(rule, twin_finite))
    return None
