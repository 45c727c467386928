"""`derive.ab`: whether two scores differ by more than noise."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from derive import terms as t
from derive.errors import InputError
from derive.sizing.algebra import div, sub
from derive.sizing.named import tail_of
from derive.sizing.points import QUANTILE, Condition
from derive.sizing.results import Difference, Method
from derive.sizing.solving import solve
from derive.sizing.typed import DELTA, EPSILON, N
from derive.sizing.values import (
    Values,
    read_values,
    require_known,
    require_sensible,
    risk_warnings,
    written,
)
from derive.terms import Term

_DEFAULTS = {"delta": Fraction(1, 20), "power": Fraction(4, 5)}
_SHARES = ("a", "b", "disagree")
_DIGITS = 3
_FEW = 10  # items that decide the comparison, below which the normal approximation is poor


def ab(values: Mapping[str, object] | None = None, /, **more: object) -> Difference:
    """Whether the scores `a` and `b`, each on `n` items, differ by more than noise.

    `disagree`, the share of items on which exactly one model is right, makes the test paired.

    >>> [method.n for method in ab(a="91.3%", b="90.8%", n=500).methods]
    [295111, 51165]
    """
    given = {**_DEFAULTS, **read_values({**(values or {}), **more})}
    _require_scores(given)
    a, b, paired = given["a"], given["b"], "disagree" in given
    variance = given["disagree"] - (a - b) ** 2 if paired else a * (1 - a) + b * (1 - b)
    design = "paired" if paired else "unpaired"
    size = f" on {written(given['n'])} items" if "n" in given else ""
    setting = (
        f"{written(a)} against {written(b)}{size}: a difference of {written(abs(a - b))}; "
        f"{design}, two-sided, δ = {written(given['delta'])}"
    )
    # The difference on one item lies in [−1, 1], however the two models depend on each other.
    hoeffding = tail_of("hoeffding", a=-1, b=1) <= DELTA
    methods = (
        _method("Hoeffding", True, hoeffding, hoeffding, given, "independent items"),
        _normal(variance, given, design),
    )
    return Difference(setting, methods, (*_warnings(given, variance), *risk_warnings(given)))


def _require_scores(given: Values) -> None:
    require_known(given, (*_SHARES, "n", *_DEFAULTS), "ab")
    if not {"a", "b"} <= given.keys():
        raise InputError("give both scores, as in a=91.3% b=90.8% n=500")
    require_sensible(given, signed=_SHARES)
    for name in _SHARES:
        if not 0 <= (share := given.get(name, Fraction(0))) <= 1:
            hint = f"; did you mean {name}={written(share)}%?" if 1 < share <= 100 else ""
            raise InputError(f"{name} is a share, between 0 and 1, but is {written(share)}{hint}")
    if not given["delta"] / 2 < given["power"] < 1:
        raise InputError("power must be below 1, and above delta/2")
    a, b = given["a"], given["b"]
    least, most = abs(a - b), min(a + b, 2 - a - b)
    if not least <= given.get("disagree", least) <= most:
        raise InputError(
            f"with these scores, disagree lies between {written(least)} and {written(most)}"
        )


def _normal(variance: Fraction, given: Values, design: str) -> Method:
    name = "Normal approximation"
    assumes = f"no guarantee; {design}; its n is for power {written(given['power'])}"
    if not variance:
        return Method(name, False, False if given["a"] == given["b"] else None, None, None, assumes)
    critical = QUANTILE(sub(1, div(given["delta"], 2)))
    error = t.sqrt(variance / N)
    planned = (critical + QUANTILE(t.Num(given["power"]))) * error <= EPSILON
    return _method(name, False, critical * error <= EPSILON, planned, given, assumes)


def _method(name: str, sure: bool, test: Term, plan: Term, given: Values, assumes: str) -> Method:
    """`test` holds when a difference of ε is more than noise, and `plan` when n is enough."""
    gap, risk = abs(given["a"] - given["b"]), {DELTA: given["delta"]}
    needed = solve(plan, N, {**risk, EPSILON: gap}, _DIGITS).value if gap else None
    apart = margin = None
    if "n" in given:
        values = {**risk, N: given["n"]}
        apart = Condition(test, EPSILON, values).holds(gap)
        margin = solve(test, EPSILON, values, _DIGITS).value
    return Method(name, sure, apart, None if needed is None else int(needed), margin, assumes)


def _warnings(given: Values, variance: Fraction) -> Iterator[str]:
    if given["a"] == given["b"]:
        yield "the scores are equal, so no n tells them apart"
    if "n" not in given:
        return
    n = given["n"]
    for name in _SHARES:
        if name in given and not _is_possible(given[name], n):
            yield (
                f"{name} = {written(100 * given[name])}% is impossible on {written(n)} items: "
                f"it would be {written(given[name] * n)} of them"
            )
    if variance * n < _FEW:
        yield "so few items vary that the normal approximation is unreliable"


def _is_possible(share: Fraction, n: Fraction) -> bool:
    """Whether some whole number of items gives this share, rounded to the digits that it has."""
    units = (Fraction(1, 10**places) for places in range(2, 20))
    unit = next((unit for unit in units if share % unit == 0), 0)
    return abs(round(share * n) / n - share) * 2 <= unit
