"""The ways in which a claim can fail, each as a simpler claim to falsify under more premises."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from derive import terms
from derive.kernel.definedness import obligations
from derive.refuter import nodes
from derive.refuter.structure import heads_in, range_guard
from derive.terms import Term


@dataclass(frozen=True)
class Failure:
    """Where the premises hold and `claim` fails, so does the original claim."""

    claim: Term
    premises: tuple[Term, ...] = ()
    sides: tuple[Term, Term] | None = None  # to show, in the author's order
    remarks: tuple[str, str] = ("", "")
    share: float = 1  # of the budget


def falsities(claim: Term, hypotheses: Sequence[Term]) -> Iterator[Failure]:
    new = nodes.Symbols([claim, *hypotheses])
    narrowed = _narrowed(claim, (), new)
    if isinstance(claim, terms.Relation):
        sides = (claim.right, claim.left) if claim.flipped else (claim.left, claim.right)
        narrowed = replace(narrowed, sides=sides)
    yield from _witnessed(narrowed, new)
    yield narrowed


def _narrowed(claim: Term, premises: tuple[Term, ...], new: nodes.Symbols) -> Failure:
    match claim:
        case terms.Implies(premise, rest):
            return _narrowed(rest, (*premises, premise), new)
        case terms.Forall(predicate):
            guard = range_guard(predicate.body)
            if not (isinstance(guard, terms.InRange | terms.App) and heads_in(claim)):
                return _narrowed(predicate(new(predicate.name)), premises, new)
        case terms.Not(terms.Eq() as equation):
            return Failure(claim, (*premises, equation))
    return Failure(claim, premises)


def _witnessed(failure: Failure, new: nodes.Symbols) -> Iterator[Failure]:
    """One point is enough against an upper bound on a supremum, or a lower one on an infimum."""
    claim = failure.claim
    if not isinstance(claim, terms.Relation):
        return
    for place, side in enumerate(claim.args):
        upper = isinstance(side, terms.Sup | terms.MaxOver)
        if isinstance(side, terms.Extremum) and (
            isinstance(claim, terms.Eq) or upper == (place == 0)
        ):
            if heads_in(side) and isinstance(
                range_guard(side.domain.body), terms.InRange | terms.App
            ):
                continue
            x, other = new(side.function.name), claim.args[1 - place]
            value = side.function(x)
            weaker = value <= other if upper else other <= value
            first = place == claim.flipped
            remark = "at least " if upper else "at most "
            yield Failure(
                weaker,
                (*failure.premises, side.domain(x)),
                ((value, other) if first else (other, value)) if failure.sides else None,
                (remark, "") if first else ("", remark),
                0.5,
            )


def gaps(claim: Term, hypotheses: Sequence[Term]) -> Iterator[Failure]:
    """Places where a condition of definedness fails, which sampling may well miss."""
    new = nodes.Symbols([claim, *hypotheses])
    duties = [duty for duty in obligations(claim) if duty.symbols and not _is_finiteness(duty)]
    for duty in islice(duties, 8):
        narrowed = _narrowed(duty, (), new)
        premises = narrowed.premises
        if not isinstance(narrowed.claim, terms.Not):
            premises = (*premises, ~narrowed.claim)
        yield Failure(claim, premises, share=0.02)


def _is_finiteness(duty: Term) -> bool:
    existence = (
        terms.Integrable,
        terms.Summable,
        terms.HasIntegral,
        terms.Exists,
        terms.Approach,
        terms.HasDerivative,
    )
    return any(isinstance(part, existence) for part in nodes.subterms([duty]))
