"""`derive.compare`: the classic bounds on a mean of values in [0, 1], beside the exact answer."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

from derive import terms as t
from derive.errors import InputError
from derive.sizing.exact import UNKNOWNS, Binomial
from derive.sizing.named import tail_of
from derive.sizing.points import Undecided
from derive.sizing.results import Comparison, Row
from derive.sizing.sizes import require_digits
from derive.sizing.solving import as_fraction, solve
from derive.sizing.typed import DELTA, EPSILON, SYMBOLS, N
from derive.sizing.values import (
    Values,
    decimal,
    read_values,
    require_known,
    require_sensible,
    risk_warnings,
    written,
)
from derive.terms import Term

_RISK_DIGITS = 4


def compare(
    values: Mapping[str, object] | None = None, /, *, digits: int = 4, **more: object
) -> Comparison:
    """Given two of n, epsilon and delta, the third by each bound on P(|mean − p| ≥ ε).

    Give `p` for a known success probability, or `sigma` for a known standard deviation.

    >>> compare(p=0.9, epsilon=0.01, delta=0.05)["Exact binomial"].value
    '3501'
    """
    given = read_values({**(values or {}), **more})
    require_digits(digits)
    require_known(given, (*UNKNOWNS, "p", "sigma"), "compare")
    require_sensible(given)
    free = [name for name in UNKNOWNS if name not in given]
    if len(free) != 1:
        raise InputError("give exactly two of n, epsilon and delta; the third is compared")
    if given.get("p", 0) >= 1:
        raise InputError(f"p must be below 1, but is {written(given['p'])}")
    if given.get("sigma", 0) > Fraction(1, 2) or {"p", "sigma"} <= given.keys():
        raise InputError("values in [0, 1] have sigma ≤ 1/2; give it or p, but not both")
    setting = ", ".join(f"{name} = {written(value)}" for name, value in given.items())
    rows = _Table(free[0], given, digits).rows()
    heading = f"P(|mean − p| ≥ ε) ≤ δ, two-sided, with {setting}"
    return Comparison(free[0], heading, rows, tuple(risk_warnings(given)))


@dataclass(frozen=True)
class _Table:
    unknown: str
    given: Values
    digits: int

    def rows(self) -> tuple[Row, ...]:
        p = self.given.get("p")
        variance = p * (1 - p) if p else self.given.get("sigma", Fraction(1, 2)) ** 2
        sigma, spread = t.sqrt(variance), f"variance at most {written(variance)}"
        uncorrelated, bounded = f"uncorrelated, {spread}", "independent, in [0, 1]"
        markov = tail_of("markov", mu=sigma / t.sqrt(N), a=EPSILON)
        normal = 2 * (1 - t.NormalCdf(EPSILON * t.sqrt(N) / sigma))
        rows = [
            self.row("Markov", markov, f"{uncorrelated}, so that E|mean − p| ≤ σ/√n"),
            self.row("Chebyshev", tail_of("chebyshev", sigma=sigma), uncorrelated),
            self.row("Hoeffding", tail_of("hoeffding", a=0, b=1), bounded),
            self.row("Bernstein", tail_of("bernstein", sigma=sigma, b=1), f"{bounded}, {spread}"),
            self.chernoff(p, bounded),
            *([self.exact("Exact binomial", p, f"i.i.d., 0 or 1, p = {written(p)}")] if p else []),
            self.exact("Exact binomial, worst p", None, "i.i.d., 0 or 1"),
            self.approximation(self.row("Normal approximation", normal, "no guarantee"), p),
        ]
        return tuple(rows)

    def row(self, name: str, tail: Term, assumes: str) -> Row:
        values = {SYMBOLS[key]: value for key, value in self.given.items() if key in SYMBOLS}
        found = solve(tail <= DELTA, SYMBOLS[self.unknown], values, self.digits)
        number = found.value and as_fraction(found.value)
        vacuous = self.unknown != "n" and number and number >= 1
        return Row(name, found.value, assumes, note="says nothing" if vacuous else found.reason)

    def chernoff(self, p: Fraction | None, bounded: str) -> Row:
        name = "KL-Chernoff"
        if p is None:
            return Row(name, None, f"{bounded}, known mean", note="give p")
        assumes = f"{bounded}, mean {written(p)}"
        epsilon = self.given.get("epsilon", Fraction(0))
        # A deviation past the end of [0, 1] cannot occur.
        ends = {"chernoff-kl-upper": 1 - p, "chernoff-kl-lower": p}
        possible = {tail_of(each, p=p): end for each, end in ends.items() if epsilon <= end}
        if not possible:
            return Row(name, "1" if self.unknown == "n" else "0", assumes)
        if self.unknown == "delta":
            first, *rest = possible
            return self.row(name, sum(rest, first), assumes)
        found = []
        for tail, end in possible.items():
            value = self.row(name, 2 * tail, assumes).value
            if value is None and self.unknown == "n":
                return Row(name, None, assumes, note="not certified")
            found.append(value or decimal(end * (1 + Fraction(1, 10**self.digits)), self.digits))
        return Row(name, max(found, key=Decimal), f"{assumes}; δ/2 for each tail")

    def exact(self, name: str, p: Fraction | None, assumes: str) -> Row:
        try:
            return Row(name, Binomial(p).solve(self.unknown, self.given, self.digits), assumes)
        except Undecided as obstacle:
            return Row(name, None, assumes, note=str(obstacle))

    def approximation(self, row: Row, p: Fraction | None) -> Row:
        """With the risk that someone who relied on it would really run."""
        row = replace(row, guarantee=False)
        answer = row.value and as_fraction(row.value)
        if "sigma" in self.given or not answer:
            return row
        try:
            risk = Binomial(p).solve("delta", {**self.given, self.unknown: answer}, _RISK_DIGITS)
        except Undecided:
            return row
        where = "" if p else " at the worst p"
        return replace(row, true_risk=risk, note=f"its true risk{where} is {risk}")
