"""The rule that states an axiom. Only the modules beside this one may import it."""

from derive.kernel.theorem import inference
from derive.terms import Term, eq, expect, implication, integrable


@inference
def axiom(*guards_then_claim: Term) -> Term:
    """guard₁ → guard₂ → … → claim, for all values of its symbols."""
    return implication(guards_then_claim[:-1], guards_then_claim[-1])


def has_mean(body: Term, mean: Term) -> Term:
    return integrable(body) & eq(expect(body), mean)
