"""The ways in which a claim can fail, each as a simpler claim to falsify under more premises."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from derive import terms
from derive.kernel.definedness import obligations
from derive.refuter import nodes
from derive.refuter.structure import heads_in, range_guard
from derive.terms import OMEGA, ONE, Exp, Sym, Term


@dataclass(frozen=True)
class Failure:
    """Where the premises hold and `claim` fails, so does the original claim."""

    claim: Term
    premises: tuple[Term, ...] = ()
    sides: tuple[Term, Term] | None = None  # to show, in the author's order
    remarks: tuple[str, str] = ("", "")
    share: float = 1  # of the budget
    undefined: bool = False  # whether the premises should make the claim undefined
    stronger: tuple[Term, ...] | None = None  # to take for the hypotheses, which they imply


def falsities(claim: Term, hypotheses: Sequence[Term]) -> Iterator[Failure]:
    new = nodes.Symbols([claim, *hypotheses])
    narrowed = _narrowed(claim, (), new)
    if isinstance(claim, terms.Relation):
        sides = (claim.right, claim.left) if claim.flipped else (claim.left, claim.right)
        narrowed = replace(narrowed, sides=sides)
    yield from _witnessed(narrowed, new)
    stronger = tuple(_strengthened(hypothesis, new) for hypothesis in hypotheses)
    if stronger != tuple(hypotheses):
        yield replace(narrowed, stronger=stronger, share=0.5)
    yield replace(narrowed, share=1 if stronger == tuple(hypotheses) else 0.5)


def _strengthened(hypothesis: Term, new: nodes.Symbols) -> Term:
    """A bound exp(cλ²) on a generating function for all λ follows from being sub-Gaussian."""
    if not isinstance(hypothesis, terms.Forall):
        return hypothesis
    body = hypothesis.predicate(rate := new(hypothesis.predicate.name))
    guard, bound = body.args if isinstance(body, terms.Implies) else (terms.TRUE, body)
    match bound:
        case terms.Le(terms.Expect(variable), Exp(limit)) | terms.Le(
            terms.Log(terms.Expect(variable)), limit
        ):
            exponential = variable(OMEGA)
            if (
                isinstance(exponential, Exp)
                and (_order(rate, exponential.operand), _order(rate, limit)) == (1, 2)
                and not obligations(guard)
            ):
                x, c = (terms.substitute(y, {rate: ONE}) for y in (exponential.operand, limit))
                return terms.eq(terms.expect(x), 0) & terms.SubGaussian(terms.lam(OMEGA, x), 2 * c)
    inner = _strengthened(bound, new)
    return hypothesis if inner is bound else terms.forall(rate, guard >> inner)


def _order(x: Sym, term: Term) -> int | None:
    """k, if the term is xᵏ times something free of x."""
    if x not in term.symbols:
        return 0
    orders = [_order(x, arg) for arg in term.args]
    match term, orders:
        case Sym(), _:
            return 1
        case (terms.Neg(), [int(order)]) | (terms.Div(), [int(order), 0]):
            return order
        case terms.Mul(), [int(first), int(second)]:
            return first + second
        case terms.Pow(_, terms.Num(power)), [int(order), _] if power == 2:
            return 2 * order
    return None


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
        yield Failure(claim, premises, share=0.02, undefined=True)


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
