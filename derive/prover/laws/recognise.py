"""Finding the law of a random term."""

from collections.abc import Iterator

from derive.kernel import logic
from derive.kernel.axioms import laws, probability
from derive.kernel.theorem import Theorem
from derive.prover.citing import same_arguments
from derive.prover.context import Context, attempt, remembered
from derive.prover.facts import about
from derive.prover.laws.table import definition, entry, law_in
from derive.prover.normal import algebra
from derive.prover.normal.form import normalise
from derive.prover.normal.independence import independent, independent_family, twins
from derive.prover.normal.operators import Expectation, Summation
from derive.prover.normal.separate import separate
from derive.prover.rules import Stuck, back, instance, mp, need, restated, right_of
from derive.terms import (
    ONE,
    ZERO,
    App,
    BernoulliLaw,
    HasLaw,
    Lam,
    NormalLaw,
    Num,
    PoissonLaw,
    RademacherLaw,
    SameLaw,
    Sum,
    Term,
    lam,
    replace,
)


def _stated(context: Context, variable: Lam) -> Theorem | None:
    found = about(context, HasLaw, variable)
    return next((fact for fact in found if fact.conclusion.args[0] == variable), None)


def _same_named_law(variable: Term, fact: Theorem) -> Theorem:
    """X has the law that the fact gives Y exactly if X and Y have the same law."""
    other, law = fact.conclusion.args
    return mp(instance(laws.SAME_NAMED_LAW, X=variable, Y=other, law=law), fact)


def _inherited(context: Context, variable: Lam) -> Theorem | None:
    for fact in about(context, SameLaw, variable):
        first, second = fact.conclusion.args
        swapped = mp(instance(probability.SAME_LAW_SYMMETRIC, X=first, Y=second), fact)
        for same in (fact, swapped):
            own, twin = same.conclusion.args
            if own == variable and isinstance(twin, Lam) and (known := _stated(context, twin)):
                return back(_same_named_law(variable, known), same)
    return None


@remembered
def law_of(context: Context, variable: Lam) -> Theorem:
    """That the variable has some law of the table."""
    if theorem := _stated(context, variable) or _inherited(context, variable):
        return theorem
    mean = Expectation(context)
    body = variable(mean.variable)
    return _of_sum(mean, body) if isinstance(body, Sum) else _of_combination(mean, body)


def _of_sum(mean: Expectation, body: Sum) -> Theorem:
    if body.low != ONE or mean.variable in body.high.symbols:
        raise Stuck
    total = Summation(mean.context, body.low, body.high, body.function.name)
    term = mean.close(body.function(total.variable))
    each = law_of(total.inner, term)
    values: dict[str, Term]
    match law_in(each):
        case BernoulliLaw(success) if total.variable not in success.symbols:
            rule, values = laws.BERNOULLI_SUM, {"c": success}
        case PoissonLaw(rate):
            rule, values = laws.POISSON_SUM, {"f": total.close(rate)}
        case NormalLaw(centre, spread):
            rule, values = laws.NORMAL_SUM, {"f": total.close(centre), "g": total.close(spread)}
        case _:
            raise Stuck
    apart = independent_family(mean.context, body.low, body.high, total.close(term))
    values |= {"n": body.high, "Xs": total.close(term)}
    return _tidied(mean.context, mean.context.apply(rule, apart, total.each(each), **values))


def _tidied(context: Context, fact: Theorem) -> Theorem:
    """With the law's parameters in normal form."""
    law = law_in(fact)
    same = logic.congruence(law, *(normalise.canonical(context, arg) for arg in law.args))
    return restated(fact, same)


def _renamed(mean: Expectation, fact: Theorem, body: Term) -> Theorem:
    """The fact, for another way to write its variable."""
    same = same_arguments(mean.context, fact.conclusion.args[0], mean.close(body))
    return _tidied(mean.context, restated(fact, same))


def _of_combination(mean: Expectation, body: Term) -> Theorem:
    context, outcome = mean.context, mean.variable
    split = separate(mean.inner, right_of(normalise(mean.inner, body)), outcome)
    if not split.pairs or not all(isinstance(core, App | Sum) for _, core in split.pairs):
        raise Stuck
    if len(split.pairs) == 1:
        ((weight, core),) = split.pairs
        fact = law_of(context, mean.close(core))
        if (weight, split.constant) != (ONE, ZERO):
            if not isinstance(law_in(fact), NormalLaw):
                raise Stuck
            fact = context.apply(entry(laws.NORMAL_AFFINE, fact, c=weight, t=split.constant))
        return _renamed(mean, fact, body)
    for whole in _as_sums(mean, [core for _, core in split.pairs]):
        if summed := attempt(_of_sum, mean, whole):
            fact, weight = summed, split.pairs[0][0]
            if (weight, split.constant) != (ONE, ZERO) and isinstance(law_in(fact), NormalLaw):
                fact = context.apply(entry(laws.NORMAL_AFFINE, fact, c=weight, t=split.constant))
            if renamed := attempt(_renamed, mean, fact, body):
                return renamed
    first = algebra.simplified(split.pairs[0][0] * split.pairs[0][1])
    return _renamed(mean, _of_two(mean, first, algebra.simplified(body - first)), body)


def _as_sums(mean: Expectation, cores: list[Term]) -> Iterator[Sum]:
    """X₁ + X₂ + X₃, which the normal form writes out, as a Σ again."""
    index = mean.context.fresh("i")
    for core in cores:
        if isinstance(core, App) and ONE in core.args:
            function = lam(index, replace(core, {ONE: index}))
            if {function(k + 1) for k in range(len(cores))} == set(cores):
                yield Sum(ONE, Num(len(cores)), function)


def _of_two(mean: Expectation, first: Term, second: Term) -> Theorem:
    facts = [law_of(mean.context, mean.close(each)) for each in (first, second)]
    values: dict[str, Term]
    match tuple(map(law_in, facts)):
        case NormalLaw(a, b), NormalLaw(x, y):
            rule, values = laws.NORMAL_ADD, {"a": a, "b": b, "x": x, "y": y}
        case PoissonLaw(c), PoissonLaw(t):
            rule, values = laws.POISSON_ADD, {"c": c, "t": t}
        case _:
            raise Stuck
    rule = instance(rule, X=mean.close(first), Y=mean.close(second), **values)
    return mp(rule, independent(mean, first, second), *facts)


def _with_law(context: Context, variable: Lam, law: Term) -> Theorem:
    fact = law_of(context, variable)
    return mp(logic.congruence(fact.conclusion, same_arguments(context, law_in(fact), law)), fact)


def prove_law(context: Context, goal: Term) -> Theorem | None:
    match goal:
        case HasLaw(variable, law):
            if theorem := attempt(_with_law, context, variable, law):
                return logic.because("the table of laws", theorem)
            if isinstance(law, BernoulliLaw | RademacherLaw):
                meaning = need(definition(goal))
                return back(meaning, need(context.prove(right_of(meaning))))
        case SameLaw(first, second):
            if theorem := _of_twins(context, first, second):
                return theorem
            if context.search.has(HasLaw):
                known = law_of(context, second)
                return mp(_same_named_law(first, known), _with_law(context, first, law_in(known)))
    return None


def _of_twins(context: Context, first: Lam, second: Lam) -> Theorem | None:
    """The same function of two variables with the same law."""
    mean = Expectation(context)
    for fact, function, _ in twins(mean, first(mean.variable)):
        own, twin = fact.conclusion.args
        theorem = mp(instance(laws.SAME_LAW_FUNCTIONS, X=own, Y=twin, f=function), fact)
        if same := attempt(same_arguments, context, theorem.conclusion, SameLaw(first, second)):
            return mp(same, theorem)
    return None
