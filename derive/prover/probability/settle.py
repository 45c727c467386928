"""Deciding a comparison from the facts alone, by the normal form and real analysis."""

from collections.abc import Sequence

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.context import Context
from derive.prover.facts import about, atoms, is_arithmetic, is_elementary, relevant
from derive.prover.normal import algebra
from derive.prover.normal.form import normalise
from derive.prover.probability.signs import signs
from derive.prover.real.decide import prove_real
from derive.prover.rules import back, mp, right_of
from derive.prover.shapes import binds
from derive.terms import REAL, Connective, Eq, Exp, Log, Not, Pow, Relation, Term

MOST_FACTS = 12


def by_normal_form(context: Context, goal: Term) -> Theorem | None:
    """An equation whose sides have one normal form."""
    if not isinstance(goal, Eq) or is_elementary(goal):
        return None
    form = normalise(context, goal)
    same = algebra.identity(context, *right_of(form).args)
    return logic.because("linearity", back(form, same))


def _leaves(formula: Term) -> list[Term]:
    if formula.sort == REAL:
        return algebra.leaves(formula)
    return [leaf for arg in formula.args if not binds(formula) for leaf in _leaves(arg)]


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


def as_it_stands(context: Context, goal: Term, deep: bool = False) -> Theorem | None:
    return context.easy(goal) or prove_real(context, goal, deep)


def settle(context: Context, goal: Term, known: Sequence[Theorem] = ()) -> Theorem | None:
    """`known` are further facts, kept out of the context so that its normal forms are shared."""
    if theorem := as_it_stands(context.knowing(*known), goal, deep=True):
        return theorem
    if any(isinstance(leaf, Exp | Log | Pow) and not is_elementary(leaf) for leaf in _leaves(goal)):
        signed = context.knowing(*known, *signs_in(context, goal))
        if theorem := as_it_stands(signed, goal, deep=True):
            return theorem
    form = normalise(context, goal)
    normal = right_of(form)
    facts = [*known, *_bearing(context, goal, normal)]
    facts += signs_in(context, goal, *(fact.conclusion for fact in facts))
    normals = in_normal_form(context, facts)
    inner = context.knowing(*normals)
    theorem = as_it_stands(inner, normal, deep=True)
    if theorem is None and (more := signs_in(context, normal, *(f.conclusion for f in normals))):
        theorem = as_it_stands(inner.knowing(*more), normal, deep=True)
    return theorem and back(form, theorem)
