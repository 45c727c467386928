"""`derive.bound`: each tail bound that the hypotheses allow, derived forwards."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sympy.core.relational import Relational

from derive.checker.values import decimal
from derive.errors import InputError
from derive.sizing.results import Size
from derive.sizing.typed import DELTA
from derive.sizing.values import COUNTS
from derive.terms import IsInt, Num, Sym, Term
from derive.terms.latex import to_latex
from derive.workbench import chernoff, exponential_bounds, moment_bounds
from derive.workbench.events import Route, routes
from derive.workbench.forward import Fact, Given
from derive.workbench.neatness import neat
from derive.workbench.setting import as_latex, listed
from derive.workbench.tails import Tail, is_numeric, read_tail

DIGITS = 4
_METHODS: dict[str, Callable[[Tail], Fact | None]] = {
    "Markov's inequality": moment_bounds.markov,
    "Chebyshev's inequality": moment_bounds.chebyshev,
    "Cantelli's inequality": moment_bounds.cantelli,
    "Markov's inequality for a moment": moment_bounds.higher_moment,
    "Hoeffding's inequality": exponential_bounds.hoeffding,
    "Bernstein's inequality": exponential_bounds.bernstein,
    "The sub-Gaussian tail": exponential_bounds.sub_gaussian,
    "Chernoff's multiplicative bound": exponential_bounds.multiplicative,
    "Chernoff's bound by relative entropy": exponential_bounds.relative_entropy,
    "The Chernoff method": chernoff.chernoff,
}


@dataclass(frozen=True, repr=False)
class Bound:
    """`conditions` are what it assumes of the parameters, beyond what was given.

    `tail` bounds a tail. It is the `fact`, unless that is a bound from below on its opposite.
    """

    title: str
    fact: Fact
    conditions: tuple[Term, ...]
    tail: Fact

    @property
    def latex(self) -> str:
        return to_latex(self.fact.statement)

    @property
    def value(self) -> str | None:
        """As a decimal, where it is a number."""
        bound = self.fact.last
        is_whole = isinstance(bound, Num) and bound.value.denominator == 1
        return None if bound.symbols or is_whole else decimal(bound, DIGITS)

    @property
    def goal(self) -> str:
        return "at most δ" if self.tail is self.fact else "at least 1 − δ"

    @cached_property
    def size(self) -> Size | None:
        """The sample size from which the tail is at most δ, where there is a formula for one."""
        bound = self.tail.last
        counts = [name for name in COUNTS if Sym(name) in bound.symbols]
        if not counts or DELTA in bound.symbols or not is_numeric(bound):
            return None
        count = Sym(counts[0])
        others = set(self.conditions) - {IsInt(count), count >= 1, count > 0}
        if any(count in each.symbols for each in others):
            return None  # a larger sample may break the condition
        try:
            found = self.tail.size(counts[0])
        except InputError:
            return None
        if found.boundary is None or not found.above:
            return None
        return replace(found, boundary=neat(found.boundary))

    def __repr__(self) -> str:
        return "\n".join(_described(self))

    def _repr_markdown_(self) -> str:
        needs = "".join(f", for ${to_latex(condition)}$" for condition in self.conditions)
        enough = f"This is {self.goal} once ${self.size.latex}$." if self.size else ""
        return f"**{self.title}**{needs}:\n{self.fact._repr_latex_()}\n{enough}"


@dataclass(frozen=True, repr=False)
class Bounds:
    """`advice` says what was not understood, and which hypothesis would give another bound."""

    probability: Term
    bounds: tuple[Bound, ...]
    advice: tuple[str, ...]
    hypotheses: tuple[Term, ...]

    def __iter__(self) -> Iterator[Bound]:
        return iter(self.bounds)

    def __len__(self) -> int:
        return len(self.bounds)

    def __getitem__(self, index: int) -> Bound:
        return self.bounds[index]

    def as_json(self) -> dict[str, Any]:
        rows = [
            {
                "by": each.fact.by,
                "latex": each.latex,
                "title": each.title,
                "bound": to_latex(each.fact.last),
                "conditions": [to_latex(condition) for condition in each.conditions],
                "value": each.value,
                "size": each.size and each.size.latex,
            }
            for each in self
        ]
        return {"bounds": rows, "advice": list(self.advice)}

    def __repr__(self) -> str:
        blocks = list(map(repr, self)) or [f"No bound on {self.probability} was found."]
        read = ["Given"] * bool(self.hypotheses) + [f"   {each}" for each in self.hypotheses]
        return "\n\n".join(["\n".join(read), *blocks, "\n".join(self.advice)]).strip()

    def _repr_markdown_(self) -> str:
        blocks = [each._repr_markdown_() for each in self]
        return "\n\n".join([*(blocks or ["No bound was found."]), *self.advice])


def _described(bound: Bound) -> Iterator[str]:
    yield bound.title
    yield f"   bound   {bound.fact.statement}"
    if bound.value:
        yield f"   value   {bound.value}"
    if bound.conditions:
        yield f"   if      {', '.join(map(str, bound.conditions))}"
    if bound.size and bound.size.boundary is not None:
        yield f"   size    {bound.goal} once {bound.size.beyond(bound.size.boundary)}"
    yield from _steps(bound.fact)


def _steps(fact: Fact) -> Iterator[str]:
    for earlier in fact.support:
        yield from _steps(earlier)
    yield from (f"   note    {each}" for each in fact.noted)
    yield from (f"   choose  {symbol} = {value}" for symbol, value in fact.choices)
    for left, relation, right, reason in fact.rows():
        yield from [f"   proof   {left}"] * (left is not None)
        yield f"           {relation} {right}   ({reason})"


def bound(probability: object, given: object = ()) -> Bounds:
    """Every bound on a tail probability that the hypotheses allow, the crudest first."""
    setting = given if isinstance(given, Given) else Given().let(*listed(given))
    setting = replace(setting, diagnoses=False)
    is_event = isinstance(probability, Relational)
    asked = setting.term(f"P({as_latex(probability)})" if is_event else probability)
    advice: list[str] = []
    for route in routes(setting.knowing(probability), asked):
        tail = read_tail(route.given, route.tail)
        if found := tuple(_bounds(setting, route, tail)):
            advice = list(_advice(tail, has_bound=True))
            break
        advice = advice or list(_advice(tail, has_bound=False))
    return Bounds(asked, found, (*setting.warnings, *advice), setting.hypotheses)


def _bounds(setting: Given, route: Route, tail: Tail) -> Iterator[Bound]:
    for title, method in _METHODS.items():
        try:
            if (fact := method(tail)) is None:
                continue
            shown = route.finish(fact)
        except InputError:  # a hypothesis of the method is not met
            continue
        added = tuple(each for each in shown.given.hypotheses if each not in setting.hypotheses)
        yield Bound(title, shown, added, fact if route.from_below else shown)


def _advice(tail: Tail, has_bound: bool) -> Iterator[str]:
    is_sum, has_range = tail.count is not None, None not in tail.range
    is_exponential = chernoff.has_transform(tail) or tail.proxy is not None
    if not is_numeric(tail.deviation) and not has_bound and not chernoff.has_transform(tail):
        yield "Give the mean: the bounds measure the distance from it."
    if is_sum and not tail.is_uncorrelated:
        yield "Uncorrelated variables, with a variance or a range, would give Chebyshev's bound."
    if is_sum and not tail.is_independent:
        yield "Mutual independence, with a range, would give Hoeffding's exponential bound."
    elif is_exponential:
        if not has_bound:
            yield "The Chernoff method found no best λ; `derive.given` lets you choose one."
        return
    elif is_sum and not has_range:
        yield "A range for the variables would give Hoeffding's exponential bound."
    elif not is_sum:
        yield "A law or a moment generating function would give a bound by the Chernoff method."
    if tail.variance is None and has_range and is_sum:
        yield "A variance would give Bernstein's bound, which is better where it is small."
    elif tail.variance is None and not has_range:
        yield "A variance would give Chebyshev's bound."
    elif is_sum and has_range and tail.is_independent:
        yield "The law of the variables would give the best exponent, by the Chernoff method."
