"""Side conditions: one or two small queries on the facts at hand."""

from collections import Counter
from functools import lru_cache

from derive.kernel import logic
from derive.kernel.ring import whole_exponent
from derive.kernel.theorem import Theorem
from derive.prover.context import Context
from derive.prover.elementary import basic_facts
from derive.prover.facts import instances, is_arithmetic, is_opaque, relevant
from derive.prover.rules import need
from derive.terms import (
    REAL,
    Abs,
    Add,
    And,
    Ceil,
    Div,
    Floor,
    Indicator,
    InRange,
    IsInt,
    Ite,
    Max,
    Min,
    Mul,
    Neg,
    Num,
    Sub,
    Term,
)

_TRANSPARENT = (Num, Add, Sub, Mul, Div, Neg, Abs, Min, Max, Ite, Indicator)


def easy(context: Context, goal: Term) -> Theorem | None:
    if isinstance(goal, And):
        return logic.conjoin(need(context.easy(goal.left)), need(context.easy(goal.right)))
    if not is_arithmetic(goal):
        found = instances(context, goal, kind=type(goal))
        return next((fact for fact in found if fact.conclusion == goal), None)
    return from_facts(context, goal, relevant(context, goal, rounds=2))


def from_facts(context: Context, goal: Term, facts: list[Theorem]) -> Theorem | None:
    """Arithmetic with the signs of elementary functions, over the reals and then the integers."""
    terms = (goal, *(fact.conclusion for fact in facts))
    premises = [*facts, *dict.fromkeys(fact for term in terms for fact in basic_facts(term))]
    theorem = context.arith(goal, *premises)
    if theorem is None and _integers_may_help(goal, terms[1:]):
        return context.arith(goal, *premises, integers=True, work=5_000)
    return theorem


def _integers_may_help(goal: Term, facts: tuple[Term, ...]) -> bool:
    """The second query knows which terms are whole, and that equal arguments give equal values."""
    own = _variables(goal)
    if any(isinstance(each, Floor | Ceil) for each in own):
        return True
    counts = {v for f in facts if isinstance(f, IsInt | InRange) for v in _variables(f.args[0])}
    if not counts:
        return False
    everything = {variable for term in (goal, *facts) for variable in _variables(term)}
    heads = Counter((type(each), each.label) for each in everything if each.args)
    if any(heads[type(each), each.label] > 1 for each in own if each.args):
        return True
    linked = [_variables(fact) for fact in facts if not own.isdisjoint(_variables(fact))]
    return not counts.isdisjoint(own.union(*linked)) or not own


@lru_cache(maxsize=16384)
def _variables(term: Term) -> frozenset[Term]:
    """What the solver does not look into."""
    is_open = isinstance(term, _TRANSPARENT) or whole_exponent(term) is not None
    if is_open or (term.sort != REAL and not is_opaque(term)):
        return frozenset[Term]().union(*map(_variables, term.args))
    return frozenset([term])
