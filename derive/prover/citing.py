"""Closing a goal that is not a comparison with a lemma or a universal fact of the same kind."""

from itertools import chain

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, attempt
from derive.prover.facts import is_arithmetic
from derive.prover.guessing import Guess
from derive.prover.rules import Stuck, mp, need
from derive.prover.schemas import from_facts, from_lemmas, function_symbols, of_fact
from derive.terms import REAL, Connective, Forall, Integrable, Lam, Relation, Term


def cite_exactly(context: Context, goal: Term) -> Theorem | None:
    """A comparison that is the conclusion of a lemma, symbol for symbol."""
    if not isinstance(goal, Relation):
        return None
    schemas = [
        s for fact in context.facts if isinstance(fact.conclusion, Forall) for s in of_fact(fact)
    ]
    for schema in chain(schemas, from_lemmas(context, type(goal), shaped=goal)):
        context.search.spend(0.02)
        guess = Guess(schema.unknowns)
        if guess.exactly(schema.conclusion, goal):
            inner = context.having_done(schema.name)
            theorem = attempt(schema.instance, inner, guess)
            if theorem and theorem.conclusion == goal:
                return theorem
    return None


def by_lemma(context: Context, goal: Term) -> Theorem | None:
    if is_arithmetic(goal) or isinstance(goal, Connective | Forall | Integrable):
        return None
    for schema in chain(
        from_facts(context, function_symbols(goal)), from_lemmas(context, type(goal))
    ):
        if type(schema.conclusion) is type(goal):
            inner = context.having_done(schema.name) if schema.name else context
            for _, theorem in schema.instances(inner, schema.conclusion, goal):
                if same := attempt(same_arguments, context, theorem.conclusion, goal):
                    return mp(same, theorem)
    return None


def same_arguments(context: Context, left: Term, right: Term) -> Theorem:
    """left = right for two terms with one head, by proving their real parts equal everywhere."""
    if left == right:
        return logic.reflexivity(left)
    if isinstance(left, Lam) and isinstance(right, Lam):
        variable = context.fresh(right.name, right.over)
        return logic.abstract(variable, same_arguments(context, left(variable), right(variable)))
    if left.sort == right.sort == REAL:
        with context.limited(60):
            return need(context.prove(logic.equation(left, right)))
    if type(left) is not type(right) or left.label != right.label:
        raise Stuck
    pairs = zip(left.args, right.args, strict=True)
    equation = logic.congruence(left, *(same_arguments(context, a, b) for a, b in pairs if a != b))
    if logic.sides(equation)[1] != right:
        raise Stuck
    return equation
