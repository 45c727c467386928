"""A sum over the values of a variable, weighted by their probabilities, as an expectation."""

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.calculus.deduction import follows
from derive.prover.context import Context, attempt, remembered
from derive.prover.facts import about, atoms, binds, is_arithmetic
from derive.prover.normal import algebra
from derive.prover.normal.form import normalise, unfold
from derive.prover.normal.moments import expect_of_sum
from derive.prover.normal.operators import Expectation, Summation
from derive.prover.probability.pointwise import as_one_mean
from derive.prover.rules import (
    Stuck,
    back,
    chain,
    eliminate,
    left_of,
    need,
    parts,
    right_of,
    then,
)
from derive.terms import (
    ONE,
    TRUE,
    ZERO,
    AlmostSurely,
    And,
    App,
    CondProb,
    Eq,
    Exists,
    Expect,
    Indicator,
    InRange,
    Integrable,
    Ite,
    Lam,
    Prob,
    Sum,
    Term,
    apply,
    conjunction,
    conjuncts,
    eq,
    lam,
    ne,
    replace,
)


def _listed(fact: Term) -> tuple[Term, Term] | None:
    """The range of i, if the fact says that a variable is one of the numbers v(i)."""
    match fact:
        case Exists(Lam(And(InRange(_, low, high), Eq()))):
            return low, high
        case AlmostSurely(event):
            return _listed(event.body)
    return None


def _picked(context: Context, term: Sum, listing: Theorem) -> Theorem:
    """Σ g(vᵢ)·1{X = vᵢ} = g(X), at an outcome where X is one of the distinct vᵢ."""
    chosen = context.fresh("c")
    inside, hit = parts(logic.assume(apply(listing.conclusion.args[0], [chosen])))
    hit = logic.symmetry(hit) if chosen in right_of(hit).symbols else hit
    value = logic.rewrite(term.function(chosen), hit)
    outcome = context.outcomes[-1]
    captured = any(binds(atom) and outcome in atom.symbols for atom in atoms(right_of(value)))
    if captured or chosen in right_of(value).symbols:
        raise Stuck
    total = Summation(context.knowing(inside, hit), term.low, term.high)
    index = total.variable
    others = total.inner.assuming(ne(index, chosen))
    apart = need(others.easy(ne(lam(chosen, left_of(hit))(index), left_of(hit))))
    nothing = follows(context, eq(term.function(index), ZERO), apart, hit)
    each = total.each(logic.discharge(ne(index, chosen), nothing))
    rule = total.law(sums.sum_except(), each, a=chosen, f=term.function, g=lam(index, ZERO))
    single = follows(context, eq(term, term.function(chosen)), rule, inside, total.linear((), ZERO))
    same = then(chain(single, value), lambda body: _without_sure_events(context, body))
    return eliminate(listing, chosen, same)


def _without_sure_events(context: Context, term: Term) -> Theorem:
    """With X = X, which picking a term leaves behind, taken out."""
    changes = []
    for leaf in (each for each in algebra.leaves(term) if isinstance(each, Indicator)):
        tests = [part for part in leaf.walk() if isinstance(part, Eq) and not part.loose]
        same = (test for test in tests if algebra.simplified(test.left - test.right) == ZERO)
        sure: dict[Term, Term] = dict.fromkeys(same, TRUE)
        rest = [part for part in conjuncts(replace(leaf.condition, sure)) if part != TRUE]
        if sure:
            changes.append(
                follows(context, eq(leaf, Indicator(conjunction(rest)) if rest else ONE))
            )
    return then(logic.rewrite(term, *changes), lambda each: algebra.canonical(context, each))


def _in_means(context: Context, leaf: Term) -> Theorem | None:
    """A leaf of a summand in terms of expectations."""
    match leaf:
        case Sum():
            return _as_mean(context, leaf)
        case App():
            stated = (f for f in about(context, Eq, leaf) if leaf in f.conclusion.args)
            masses = (f if f.conclusion.args[0] == leaf else logic.symmetry(f) for f in stated)
            change = next((f for f in masses if isinstance(right_of(f), Prob | CondProb)), None)
        case Ite(test, value, otherwise) if otherwise == ZERO:
            change = follows(context, eq(leaf, Indicator(test) * value))
        case _:
            change = unfold(leaf) if isinstance(leaf, Prob | CondProb) else None
    return change and then(change, lambda value: _spelled_out(context, value))


def _spelled_out(context: Context, term: Term) -> Theorem:
    changes = [c for leaf in algebra.leaves(term) if (c := attempt(_in_means, context, leaf))]
    algebra.keep_nonzero(context, term, changes)
    return logic.rewrite(term, *changes)


@remembered
def _as_mean(context: Context, term: Sum) -> Theorem:
    """The sum equals an expectation, which is finite."""
    mean = Expectation(context)
    there = (fact for fact in mean.inner.facts if isinstance(fact.conclusion, Exists))
    listings = [fact for fact in there if _listed(fact.conclusion) == term.args[:2]]
    if not listings:
        raise Stuck
    total = Summation(context, term.low, term.high, term.function.name)
    body = _spelled_out(total.inner, term.function(total.variable))
    body = chain(body, as_one_mean(total.inner, right_of(body), total.variable))
    inside = Sum(term.low, term.high, total.close(apply(right_of(body).args[0], [mean.variable])))
    swapped = expect_of_sum(mean, inside)
    for listing in listings:
        if picked := attempt(_picked, mean.inner, inside, listing):
            both = mean.carry(logic.symmetry(picked), swapped)
            context.remember(logic.conjunct(both, 0))
            return chain(total.congruent(body), logic.symmetry(logic.conjunct(both, 1)))
    raise Stuck


def by_values(context: Context, goal: Term) -> Theorem | None:
    if context.outcomes or not is_arithmetic(goal) or by_values in context.done:
        return None
    ranges = set(filter(None, map(_listed, context.known)))
    if not any(isinstance(atom, Sum) and atom.args[:2] in ranges for atom in atoms(goal)):
        return None
    form = _summed(context, goal)
    if any(isinstance(atom, Sum) for atom in atoms(right_of(form))):
        form = then(normalise(context, goal), lambda normal: _summed(context, normal))
    means = [part for part in right_of(form).walk() if isinstance(part, Expect) and not part.loose]
    finites = filter(None, (context.recall(Integrable(each.variable)) for each in means))
    inner = context.having_done(by_values).knowing(*finites)
    return logic.because("summing over the values", back(form, need(inner.prove(right_of(form)))))


def _summed(context: Context, formula: Term) -> Theorem:
    found = (attempt(_as_mean, context, atom) for atom in atoms(formula) if isinstance(atom, Sum))
    return logic.rewrite(formula, *filter(None, found))
