"""In which modes each classic sequence converges, computed from the law of its gaps."""

from dataclasses import dataclass

from derive import terms
from derive.kernel.numbers import fraction
from derive.refuter.analyst import FullAnalyst
from derive.refuter.classics import CLASSICS, Classic
from derive.refuter.point import Point
from derive.terms import ALONG_INTEGERS, ONE, ZERO, Num, Sym, Term, lam

_N = Sym("n")
_BLOCKS = 6  # of the sliding interval that are checked to cover (0, 1)


@dataclass(frozen=True)
class Finding:
    converges: bool
    reason: str


def separating(premise: str, conclusion: str, constant_limit: bool = False) -> Classic | None:
    """A classic sequence that converges in the first mode and not in the second."""
    for classic in CLASSICS:
        if not (constant_limit and classic.coupling == "mirrored"):
            found = findings(classic)
            if found[premise].converges and not found[conclusion].converges:
                return classic
    return None


def findings(classic: Classic) -> dict[str, Finding]:
    """For `almost-sure`, `l2`, `l1`, `probability` and `distribution`."""
    height, chance = classic.height(_N), classic.chance(_N)
    _check(terms.Eventually(ALONG_INTEGERS, lam(_N, height >= 1)))
    in_probability = _vanishes("P(|Xₙ − X| > ε) for 0 < ε < 1", chance)
    if classic.coupling == "mirrored":
        in_distribution = Finding(True, "every Xₙ has the law of X")
    else:
        _check(terms.Tends(ALONG_INTEGERS, lam(_N, chance), ZERO))
        in_distribution = Finding(True, f"Xₙ differs from X with probability {chance} → 0")
    return {
        "almost-sure": _almost_surely(classic) if in_probability.converges else in_probability,
        "l2": _vanishes("E|Xₙ − X|²", height**2 * chance),
        "l1": _vanishes("E|Xₙ − X|", height * chance),
        "probability": in_probability,
        "distribution": in_distribution,
    }


def _truth(formula: Term) -> bool:
    return Point(FullAnalyst()).truth(formula) is True


def _check(formula: Term) -> None:
    if not _truth(formula):
        raise ValueError(f"a classic sequence does not meet {formula}")


def _vanishes(quantity: str, value: Term) -> Finding:
    function = lam(_N, value)
    if _truth(terms.Tends(ALONG_INTEGERS, function, ZERO)):
        return Finding(True, f"{quantity} is {value}, which tends to 0")
    if _truth(terms.TendsToInfinity(ALONG_INTEGERS, function)):
        return Finding(False, f"{quantity} is {value}, which tends to ∞")
    limit = fraction(Point(FullAnalyst()).value(terms.Limit(ALONG_INTEGERS, function)))
    return Finding(False, f"{quantity} is {value}, which tends to {limit}, not to 0")


def _almost_surely(classic: Classic) -> Finding:
    chances = lam(_N, classic.chance(_N))
    if classic.coupling == "nested":
        return Finding(True, "the events shrink to a null set, so Xₙ = X from some n on")
    if classic.coupling == "independent":
        _check(~terms.Summable(ONE, chances))
        return Finding(
            False,
            f"the sum of {classic.chance(_N)} diverges, so |Xₙ − X| ≥ 1 infinitely often, "
            "by the second Borel–Cantelli lemma",
        )
    for k in range(_BLOCKS):
        _check(terms.eq(terms.Sum(Num(2**k), Num(2 ** (k + 1) - 1), chances), 1))
    return Finding(
        False, "the intervals for 2ᵏ ≤ n < 2ᵏ⁺¹ cover (0, 1), so Xₙ = 1 infinitely often"
    )
