"""The reason that stands beside a link of a chain."""

from collections.abc import Sequence

from derive import terms as t
from derive.checker.library import library
from derive.checker.support import core
from derive.terms import Term

LONGEST = 60  # letters; two theorems are named only if they fit
_OPERATORS = (t.Expect, t.Prob, t.CondProb, t.CondExpect, t.Variance, t.Covariance)


def reason(link: Term, by: Sequence[str], hypotheses: Sequence[Term]) -> str:
    """`by` names what proved it: theorems, earlier lines and methods, the outermost first."""
    if titles := [library()[name].title or name for name in by if name in library()]:
        both = " and ".join(titles[:2])
        return both if len(both) <= LONGEST else titles[0]
    if any(name.startswith("line ") for name in by):
        return "above"
    link, method = core(link), by[0] if by else "arithmetic"
    if method in ("linearity", "telescoping") and sum(map(_repeats, link.args)) == 1:
        return "the terms are equal"
    if isinstance(link, t.Relation) and method == "linearity":
        return _of_normal_forms(link, [core(each) for each in hypotheses])
    if isinstance(link, t.Relation) and method == "monotonicity of expectation":
        return _of_outcomes(link) or method
    return method


def _repeats(side: Term) -> bool:
    """Whether it has a sum or product in which the index does not occur."""
    folds = (part for part in side.walk() if isinstance(part, t.Sum | t.Product))
    return any(not fold.function.body.loose for fold in folds)


def _operators(term: Term) -> set[type]:
    return {type(part) for part in term.walk() if isinstance(part, _OPERATORS)}


def _of_normal_forms(link: t.Relation, hypotheses: Sequence[Term]) -> str:
    """The normal form uses more than linearity. The shape of the link tells what."""
    left, right = map(_operators, link.args)
    stated = set(map(type, hypotheses))
    if t.CondProb in left ^ right:
        return "conditional probability"
    if stated & {t.Independent, t.IndependentFamily} and any(map(_splits, link.walk())):
        return "independence"
    if bool(left) != bool(right):
        return "from the law" if t.HasLaw in stated else "from the hypotheses"
    return "linearity"


def _splits(term: Term) -> bool:
    """Whether it is a product of means, or the variance of a sum."""
    if isinstance(term, t.Variance):
        return any(isinstance(part, t.Sum | t.Add | t.Sub) for part in term.walk())
    if isinstance(term, t.Mul):
        return all(map(_operators, term.args))
    return isinstance(term, t.Product) and bool(_operators(term))


def _of_outcomes(link: t.Relation) -> str | None:
    """The two sides were compared at each outcome."""
    is_equation = isinstance(link, t.Eq)
    if all(isinstance(side, t.Prob) for side in link.args):
        return "the same event" if is_equation else "one event implies the other"
    if _operators(link) == {t.Prob}:
        return "comparing the events"
    return "equal at each outcome" if is_equation else None
