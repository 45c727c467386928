"""Using the library's limit theorems."""

from collections.abc import Iterator

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import deduce
from derive.prover.citing import same_arguments
from derive.prover.context import Context, attempt
from derive.prover.facts import contains
from derive.prover.normal.form import normalise
from derive.prover.rules import Stuck, mp, need, right_of
from derive.prover.schemas import from_lemmas
from derive.terms import ONE, Sum, Sym, Term, lam


def cited(context: Context, name: str, *premises: Theorem, **values: Term) -> Theorem:
    """The library theorem with this name, applied to these premises."""
    return need(next(conclusions(context, name, *premises, **values), None))


def conclusions(
    context: Context, name: str, *premises: Theorem, **values: Term
) -> Iterator[Theorem]:
    """The same for each of its conclusions, where it has several."""
    for lemma in context.search.problem.lemmas:
        if lemma.name == name and name not in context.done:
            found = deduce(context, logic.cite(lemma.validity), *premises, **values)
            yield logic.because(name, found)


def sample_sums(term: Term, count: Sym, outcome: Sym) -> Iterator[Sum]:
    """The sums of the first `count` members of a sequence of random variables."""
    for part in dict.fromkeys(term.walk()):
        if not isinstance(part, Sum) or part.args[:2] != (ONE, count) or part.loose:
            continue
        if outcome in part.symbols and count not in part.function.symbols:
            yield part


def first_moment(context: Context, operator: type[Term], total: Sum, outcome: Sym) -> Term:
    """The mean or the variance of the sum's first term, worked out."""
    return right_of(normalise.canonical(context, operator(lam(outcome, total.function(1)))))


def by_limit_law(context: Context, goal: Term) -> Theorem:
    """A law of large numbers or a central limit theorem that the goal is an instance of."""
    schemas = [
        schema
        for schema in from_lemmas(context, type(goal))
        if type(schema.conclusion) is type(goal)
        if contains(schema.conclusion, Sum)
    ]
    for schema in schemas:
        inner = context.having_done(schema.name)
        for _, theorem in schema.instances(inner, schema.conclusion, goal):
            if same := attempt(same_arguments, context, theorem.conclusion, goal):
                return mp(same, theorem)
    raise Stuck
