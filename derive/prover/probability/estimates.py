"""Bounds on one atom, from facts, lemmas and its own structure, the cheapest first."""

from collections.abc import Iterator

from derive.kernel import logic
from derive.kernel.axioms.analysis import SUPPORTING_LINES
from derive.kernel.axioms.functions import EXP_TANGENT
from derive.kernel.schematic import F, X, f
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.calculus.deduction import follows
from derive.prover.context import Context, attempt, lemma
from derive.prover.facts import atoms
from derive.prover.normal import algebra
from derive.prover.normal.form import normalise, unfold
from derive.prover.normal.operators import Expectation, Summation
from derive.prover.probability.pointwise import under_one_expectation
from derive.prover.probability.settle import settle
from derive.prover.probability.signs import signs
from derive.prover.rules import discharge_all, eliminate, instance, mp, need, right_of
from derive.prover.schemas import Schema, from_facts, from_lemmas, function_symbols
from derive.prover.shapes import polarities
from derive.terms import (
    OMEGA,
    Add,
    App,
    CondProb,
    Convex,
    Eq,
    Exp,
    Expect,
    InRange,
    Le,
    Prob,
    Product,
    Relation,
    Sub,
    Sum,
    Term,
    apply,
    expect,
    integrable,
    lam,
    replace,
)

UPPER, LOWER = -1, 1  # the polarity that the atom has in a bound of this kind


def ordered(term: Term, bound: Term, direction: int) -> Term:
    return Le(term, bound) if direction == UPPER else Le(bound, term)


def bound_in(theorem: Theorem, term: Term, direction: int) -> Term | None:
    """B, if the theorem is plainly this bound B on the term."""
    if not isinstance(theorem.conclusion, Relation):
        return None
    own, other = theorem.conclusion.args[::-direction]
    if isinstance(theorem.conclusion, Eq) and other == term:
        return own
    return other if own == term else None


def estimates(context: Context, atom: Term, direction: int) -> Iterator[Theorem]:
    """Theorems that may bound the atom in this direction, plainly where that is possible."""
    from derive.prover.probability.tails import tail_estimates

    context = context.home(atom)
    if isinstance(atom, Prob):
        yield from tail_estimates(context, atom, direction)
        return
    if isinstance(atom, CondProb) and direction == LOWER:
        definition = need(unfold(atom))
        both, given = right_of(definition).args
        facts = context.knowing(definition, *signs(context, both), *signs(context, given))
        yield need(facts.easy(both <= atom))
    for schema in from_facts(context, function_symbols(atom)):
        yield from _by_schema(context, schema, atom, direction)
    if (
        isinstance(atom, Product)
        and direction == UPPER
        and isinstance(atom.function.body, Add | Sub)
    ):
        yield from filter(None, [attempt(by_exponential, context, atom)])
    if isinstance(atom, Sum | Product):
        yield from termwise(context, atom, direction)
    if direction == LOWER:
        yield from single_terms(context, atom)
    if isinstance(atom, Expect):
        yield from _jensen(context, atom)
    for schema in from_lemmas(context, type(atom)):
        yield from _by_schema(context, schema, atom, direction)
    yield from _of_normal_form(context, atom, direction)


def _by_schema(context: Context, schema: Schema, atom: Term, direction: int) -> Iterator[Theorem]:
    for pattern, polarity in schema.atoms:
        if type(pattern) is type(atom) and polarity in (direction, 0):
            inner = context.having_done(schema.name) if schema.name else context
            for guess, theorem in schema.instances(inner, pattern, atom):
                twin = guess.fill(pattern)
                plain = attempt(_transferred, context, theorem, twin, atom, direction)
                yield plain or theorem


def _transferred(
    context: Context, theorem: Theorem, twin: Term, atom: Term, direction: int
) -> Theorem | None:
    """A plain bound on the twin, as one on the atom: a multiple of it, or within it."""
    bound = bound_in(theorem, twin, direction)
    if bound is None or twin == atom:
        return None
    forms = [normalise(context, each) for each in (atom, twin)]
    ratio = algebra.simplified(right_of(forms[0]) / right_of(forms[1]))
    if not any(
        each in atoms(ratio) for each in atoms(right_of(forms[1])) if each.size >= twin.size // 2
    ):
        same = algebra.identity(context, right_of(forms[0]), ratio * right_of(forms[1]))
        positive = context.easy(ratio >= 0)
        goal = ordered(atom, ratio * bound, direction)
        if positive and (scaled := context.arith(goal, theorem, *forms, same, positive)):
            return scaled
    within = need(under_one_expectation(context, ordered(atom, twin, direction), slopes=False))
    return context.arith(ordered(atom, bound, direction), within, theorem)


def improvements(context: Context, term: Term, direction: int) -> Iterator[Theorem]:
    """Plain bounds on a term, each from a bound on its largest atom."""
    candidates = sorted(dict.fromkeys(polarities(term)), key=lambda pair: -pair[0].size)
    for atom, polarity in candidates[:1]:
        wanted = direction * (polarity or 1)
        for theorem in estimates(context, atom, wanted):
            if (bound := bound_in(theorem, atom, wanted)) is not None:
                goal = ordered(term, replace(term, {atom: bound}), direction)
                if improved := attempt(settle, context, goal, [theorem]):
                    yield improved


def termwise(context: Context, atom: Sum | Product, direction: int) -> Iterator[Theorem]:
    total = Summation(context, atom.low, atom.high, atom.function.name)
    for each in improvements(total.inner, atom.function(total.variable), direction):
        step = total.monotone if isinstance(atom, Sum) else lambda t: factorwise(total, t)
        if theorem := attempt(step, each):
            yield theorem


def factorwise(total: Summation, inequality: Theorem) -> Theorem:
    """From 0 ≤ a ≤ b for each index, conclude Π a ≤ Π b."""
    low, high = inequality.conclusion.args
    both = logic.conjoin(need(total.inner.prove(low >= 0)), inequality)
    rule = total.law(
        sums.product_monotone(), total.each(both), f=total.close(low), g=total.close(high)
    )
    return logic.conjunct(rule, 1)


def by_exponential(context: Context, term: Product) -> Theorem:
    """Each factor u is at most exp(u − 1)."""
    total = Summation(context, term.low, term.high, term.function.name)
    factor = term.function(total.variable)
    each = follows(context, factor <= Exp(factor - 1), instance(EXP_TANGENT, x=factor - 1))
    return logic.because("1 + x ≤ eˣ", factorwise(total, each))


def single_terms(context: Context, atom: Term) -> Iterator[Theorem]:
    """A sum of non-negative terms is at least each of them."""
    if not isinstance(atom, Sum):
        return
    stated = [part for formula in context.known for part in formula.walk()]
    indices = [
        part.index
        for part in stated
        if isinstance(part, InRange) and not part.loose and part.args[1:] == atom.args[:2]
    ]
    total = Summation(context, atom.low, atom.high, atom.function.name)
    each = total.inner.prove(atom.function(total.variable) >= 0)
    for index in dict.fromkeys([*reversed(indices), atom.low, atom.high]) if each else ():
        rule = instance(sums.term_of_sum(), m=atom.low, n=atom.high, a=index, f=atom.function)
        if theorem := attempt(context.apply, rule, total.each(need(each))):
            yield theorem


@lemma
def _jensen_lemma(context: Context) -> Theorem:
    """Convex f → Integrable X → Integrable f(X) → f(E X) ≤ E f(X)."""
    given = [Convex(F), integrable(X), integrable(f(X))]
    line = logic.specialise(mp(SUPPORTING_LINES, logic.assume(given[0])), expect(X))
    slope = context.fresh("c")
    below = logic.assume(apply(line.conclusion.args[0], [slope]))
    mean = Expectation(context.assuming(*given))
    x = lam(OMEGA, X)(mean.variable)
    pairs, constant = ((slope, x),), f(expect(X)) - slope * expect(X)
    spread = mean.linear(pairs, constant)
    there = need(mean.inner.arith(slope * x + constant <= f(x), logic.specialise(below, x)))
    theorem = need(context.arith(f(expect(X)) <= expect(f(X)), spread, mean.monotone(there)))
    return discharge_all(given, eliminate(line, slope, theorem))


def _jensen(context: Context, atom: Expect) -> Iterator[Theorem]:
    """For each function that is said to be convex or concave, and is applied in the atom."""
    mean = Expectation(context)
    calls = [each for each in atoms(atom.variable(mean.variable)) if isinstance(each, App)]
    for fact in context.facts:
        for call in calls if isinstance(fact.conclusion, Convex) else ():
            if call.head in fact.conclusion.symbols and len(call.args) == 1:
                values = {"f": fact.conclusion.args[0], "X": mean.close(call.args[0])}
                if theorem := attempt(context.apply, _jensen_lemma(), fact, **values):
                    yield logic.because("Jensen's inequality", theorem)


def _of_normal_form(context: Context, atom: Term, direction: int) -> Iterator[Theorem]:
    """Where independence has turned an expectation into a product."""
    form = normalise(context, atom)
    value = right_of(form)
    if isinstance(atom, Expect) and any(isinstance(each, Product) for each in atoms(value)):
        for theorem in improvements(context, value, direction):
            bound = bound_in(theorem, value, direction)
            if bound is not None:
                yield need(context.arith(ordered(atom, bound, direction), form, theorem))
