"""Deciding a comparison from the facts alone, by the normal form and real analysis."""

from collections.abc import Sequence

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, attempt
from derive.prover.easy import from_facts
from derive.prover.facts import about, atoms, binds, is_arithmetic, is_elementary, relevant
from derive.prover.normal import algebra
from derive.prover.normal.form import normalise
from derive.prover.probability.pointwise import (
    as_it_stands,
    briefly,
    under_one_expectation,
    under_one_sum,
)
from derive.prover.probability.signs import signs
from derive.prover.rules import back, is_trivial, mp, need, right_of
from derive.prover.shapes import polarities
from derive.terms import REAL, Connective, Eq, Exp, Log, Not, Pow, Relation, Term, replace

MOST_FACTS = 12
SHORT_SEARCH, LONG_SEARCH = 250, 1400


def by_normal_form(context: Context, goal: Term) -> Theorem | None:
    """An equation whose sides have one normal form."""
    if not isinstance(goal, Eq) or is_elementary(goal):
        return None
    form = normalise(context, goal)
    same = algebra.identity(context, *right_of(form).args)
    return logic.because("linearity", back(form, same))


def leaves_of(formula: Term) -> list[Term]:
    if formula.sort == REAL:
        return algebra.leaves(formula)
    return [leaf for arg in formula.args if not binds(formula) for leaf in leaves_of(arg)]


def signs_in(context: Context, *formulas: Term) -> list[Theorem]:
    found = dict.fromkeys(atom for formula in formulas for atom in atoms(formula) if binds(atom))
    return [fact for atom in list(found)[:MOST_FACTS] for fact in signs(context, atom)]


def _bearing(context: Context, goal: Term, normal: Term) -> list[Theorem]:
    """The facts with binders that share an atom or a function symbol with the goal."""
    functions = {symbol for symbol in goal.symbols if symbol.domain}
    near = relevant(context, goal, rounds=2)
    near += [
        fact
        for fact in reversed(about(context, (Relation, Not, Connective), goal, normal))
        if is_arithmetic(fact.conclusion) and not functions.isdisjoint(fact.conclusion.symbols)
    ]
    return [fact for fact in dict.fromkeys(near) if not is_elementary(fact.conclusion)][:MOST_FACTS]


def in_normal_form(context: Context, facts: list[Theorem]) -> list[Theorem]:
    return [mp(normalise(context, fact.conclusion), fact) for fact in facts]


def normalised(context: Context, goal: Term) -> tuple[Context, Theorem]:
    """The context with the facts that bear on the goal in normal form, and goal ↔ its own."""
    form = normalise(context, goal)
    return context.knowing(*in_normal_form(context, _bearing(context, goal, right_of(form)))), form


def _deeply(context: Context, goal: Term) -> Theorem | None:
    """With atoms left in it the goal is seldom a hard inequality, and the search is kept short."""
    if is_elementary(goal):
        return as_it_stands(context, goal, deep=True)
    if not any(isinstance(leaf, Exp | Log | Pow) for leaf in leaves_of(goal)):
        return as_it_stands(context, goal)
    return context.easy(goal) or briefly(context, goal, SHORT_SEARCH, deep=True)


def by_summands(context: Context, goal: Term) -> Theorem | None:
    """Term by term, as the goal stands or in normal form."""
    if is_elementary(goal):
        return None
    if theorem := attempt(under_one_sum, context, goal):
        return theorem
    inner, form = normalised(context, goal)
    return None if is_trivial(form) else back(form, need(under_one_sum(inner, right_of(form))))


def _by_substitution(context: Context, goal: Term, known: Sequence[Theorem]) -> Theorem | None:
    """Prove the goal with the known bounds in place of its atoms, and then that this is enough."""
    bounds: dict[Term, Term] = {}
    for atom, polarity in polarities(goal):
        for fact in known:
            if isinstance(fact.conclusion, Relation) and polarity:
                own, other = fact.conclusion.args[::-polarity]
                if own == atom:
                    bounds[atom] = other
    if not bounds:
        return None
    wanted = replace(goal, bounds)
    stronger = settle(context, wanted)
    stronger = stronger or attempt(under_one_expectation, context, wanted, slopes=False, quick=True)
    if stronger is None:
        with context.limited(SHORT_SEARCH):
            stronger = need(by_summands(context, wanted))
    facts = [stronger, *known]
    if theorem := from_facts(context, goal, [*facts, *relevant(context, goal, rounds=1)]):
        return theorem
    return _deeply(context.knowing(*facts, *signs_in(context, goal)), goal)


def settle(context: Context, goal: Term, known: Sequence[Theorem] = ()) -> Theorem | None:
    """`known` are further facts, kept out of the context so that its normal forms are shared."""
    if theorem := attempt(_by_substitution, context, goal, known):
        return theorem
    bounded = {side for fact in known for side in fact.conclusion.args}
    if known and all(atom in bounded for atom, _ in polarities(goal)):
        return context.knowing(*known).easy(goal)
    if theorem := as_it_stands(context.knowing(*known), goal, deep=is_elementary(goal)):
        return theorem
    form = normalise(context, goal)
    normal = right_of(form)
    if theorem := as_it_stands(context, normal):
        return back(form, theorem)
    if any(
        isinstance(leaf, Exp | Log | Pow) and not is_elementary(leaf) for leaf in leaves_of(goal)
    ):
        signed = context.knowing(*known, *signs_in(context, goal))
        if theorem := signed.easy(goal) or briefly(signed, goal, LONG_SEARCH, deep=True):
            return theorem
    facts = [*known, *_bearing(context, goal, normal)]
    facts += signs_in(context, goal, *(fact.conclusion for fact in facts))
    normals = in_normal_form(context, facts)
    inner = context.knowing(*normals)
    theorem = _deeply(inner, normal)
    more = [] if theorem else signs_in(context, normal, *(fact.conclusion for fact in normals))
    if any(fact.conclusion not in inner.known for fact in more):
        theorem = _deeply(inner.knowing(*more), normal)
    return theorem and back(form, theorem)
