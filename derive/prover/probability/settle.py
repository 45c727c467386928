"""Deciding a comparison from the facts alone, by the normal form and real analysis."""

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, attempt
from derive.prover.facts import about, atoms, is_arithmetic, is_elementary, relevant
from derive.prover.normal import algebra
from derive.prover.normal.form import normalise
from derive.prover.probability.signs import signs
from derive.prover.real.decide import prove_real
from derive.prover.rules import back, is_trivial, mp, right_of
from derive.prover.shapes import binds
from derive.terms import Connective, Eq, Not, Relation, Term

MOST_FACTS = 12


def by_normal_form(context: Context, goal: Term) -> Theorem | None:
    """An equation whose sides have one normal form."""
    if not isinstance(goal, Eq) or is_elementary(goal):
        return None
    form = normalise(context, goal)
    same = algebra.identity(context, *right_of(form).args)
    return logic.because("linearity", back(form, same))


def _with_signs(context: Context, goal: Term) -> Context:
    stated = [goal, *(fact.conclusion for fact in relevant(context, goal, rounds=2))]
    found = dict.fromkeys(atom for formula in stated for atom in atoms(formula) if binds(atom))
    return context.knowing(
        *(fact for atom in list(found)[:MOST_FACTS] for fact in signs(context, atom))
    )


def normalised(context: Context, goal: Term) -> tuple[Context, Theorem]:
    """The context with the facts that bear on the goal in normal form, and goal ↔ its own."""
    form = normalise(context, goal)
    functions = {symbol for symbol in goal.symbols if symbol.domain}
    near = relevant(context, goal, rounds=2)
    near += [
        fact
        for fact in reversed(about(context, (Relation, Not, Connective), goal, right_of(form)))
        if is_arithmetic(fact.conclusion) and not functions.isdisjoint(fact.conclusion.symbols)
    ]
    facts = [fact for fact in dict.fromkeys(near) if not is_elementary(fact.conclusion)]
    facts = facts[:MOST_FACTS]
    stated = [goal, *(fact.conclusion for fact in facts)]
    found = dict.fromkeys(atom for formula in stated for atom in atoms(formula) if binds(atom))
    facts += [fact for atom in list(found)[:MOST_FACTS] for fact in signs(context, atom)]
    changes = [(normalise(context, fact.conclusion), fact) for fact in facts]
    return context.knowing(*(mp(change, fact) for change, fact in changes)), form


def settle(context: Context, goal: Term) -> Theorem | None:
    if theorem := context.easy(goal) or attempt(prove_real, context, goal, deep=False):
        return theorem
    inner, form = normalised(context, goal)
    if inner is context and is_trivial(form):
        return attempt(prove_real, context, goal)
    normal = right_of(form)
    theorem = inner.easy(normal) or attempt(prove_real, inner, normal)
    if (
        theorem is None
        and (signed := _with_signs(inner, normal)).known.keys() != inner.known.keys()
    ):
        theorem = attempt(prove_real, signed, normal)
    return theorem and back(form, theorem)
