"""The refuter's entry: certified counterexamples, and models of hypotheses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from flint import ctx

from derive import terms
from derive.kernel.definedness import obligations
from derive.kernel.numbers import Undefined, Unknown
from derive.refuter import failures, nodes
from derive.refuter.analyst import FullAnalyst
from derive.refuter.choices import choices
from derive.refuter.display import Display, sides_text
from derive.refuter.grounding import Grounding
from derive.refuter.instances import Instance
from derive.refuter.layouts import Layout, layouts
from derive.refuter.point import Analyst
from derive.refuter.search import Effort, Hit, Search
from derive.refuter.structure import Structure, heads_in
from derive.refuter.witness import Counterexample, Model
from derive.terms import FALSE, OMEGA, Term

__all__ = ["Counterexample", "Model", "fails", "find_model", "refute"]


@dataclass(frozen=True)
class _Budget:
    search: Effort
    work: int  # for all layouts together
    outcomes: int
    nodes: int  # grounded in one layout


class _Wish(NamedTuple):
    thorough: bool
    nonconstant: bool
    tidy: bool


_QUICK = _Budget(Effort(256, 1, 3, 48, 0, 0, (64, 256), 1500), 2500, 32, 1200)
_THOROUGH = _Budget(Effort(448, 1, 8, 160, 12, 0, (64, 256, 2048), 5000), 90_000, 256, 8000)


def refute(
    claim: Term,
    hypotheses: Sequence[Term] = (),
    *,
    thorough: bool = False,
    nonconstant: bool = False,
    tidy: bool = True,
) -> Counterexample | None:
    """A model of the hypotheses in which the claim is false, or else undefined.

    Only the `thorough` pass looks at limits, series and integrals, and for isolated poles.
    With `nonconstant`, no random variable of the model is constant. A `tidy` one has round numbers.
    """
    wish = _Wish(thorough, nonconstant, tidy)
    related, others = _related(claim, [part for h in hypotheses for part in terms.conjuncts(h)])
    numeric = _about_numbers(related)
    if (
        len(numeric) < len(related)
        and not heads_in(claim)
        and _Hunt(claim, numeric, wish._replace(tidy=False)).run() is None
    ):
        return None  # a step about numbers that holds without the other hypotheses
    found = _hunt(claim, related, wish)
    # A claim fails in few steps, so there is time to look well for a model of the rest.
    return found if found and find_model(others, thorough=True) else None


def fails(claim: Term, hypotheses: Sequence[Term], *, thorough: bool = False) -> bool:
    """Whether there is a counterexample, for a caller who will not show it."""
    return refute(claim, hypotheses, thorough=thorough, tidy=False) is not None


def find_model(
    hypotheses: Sequence[Term],
    *,
    thorough: bool = False,
    nonconstant: bool = False,
    tidy: bool = False,
) -> Model | None:
    """Evidence that the hypotheses are consistent. None does not show that they are not."""
    values: dict[str, str] = {}
    pending = [part for h in hypotheses for part in terms.conjuncts(h)]
    while pending:
        related, rest = _related(pending[0], pending[1:])
        group, pending = (pending[0], *related), rest
        model = _model(group, _Wish(False, nonconstant, tidy))
        model = model or (_model(group, _Wish(True, nonconstant, tidy)) if thorough else None)
        if not model:
            return None
        values |= model.values
    return Model(values)


@lru_cache(maxsize=256)
def _model(hypotheses: tuple[Term, ...], wish: _Wish) -> Model | None:
    return _hunt(FALSE, hypotheses, wish)


def _hunt(claim: Term, hypotheses: Sequence[Term], wish: _Wish) -> Counterexample | None:
    if not (chosen := list(choices(hypotheses))):
        return _Hunt(claim, hypotheses, wish).run()
    for choice in chosen:
        found = _Hunt(choice(claim), list(map(choice, hypotheses)), wish).run()
        if found and found.kind != "undefined":  # a gap in a chosen function is none of the claim's
            return replace(found, values=found.values | choice.shown())
    return None


def _about_numbers(formulas: Sequence[Term]) -> list[Term]:
    return [formula for formula in formulas if not heads_in(formula)]


def _related(claim: Term, hypotheses: list[Term]) -> tuple[list[Term], list[Term]]:
    """The hypotheses that share symbols with the claim, directly or not, and the others."""
    symbols, known = set(claim.symbols), -1
    while len(symbols) > known:
        known = len(symbols)
        for hypothesis in hypotheses:
            if not symbols.isdisjoint(hypothesis.symbols):
                symbols |= hypothesis.symbols
    related = [h for h in hypotheses if not symbols.isdisjoint(h.symbols)]
    return related, [h for h in hypotheses if symbols.isdisjoint(h.symbols)]


class _Hunt:
    """Tries each way to fail in each layout, and keeps the most telling counterexample."""

    def __init__(self, claim: Term, hypotheses: Sequence[Term], wish: _Wish) -> None:
        self.claim, self.hypotheses = claim, hypotheses
        self.thorough, self.nonconstant, self.tidy = wish
        self.budget = _THOROUGH if self.thorough else _QUICK
        self.analyst = FullAnalyst() if self.thorough else Analyst()
        self.meter = nodes.Meter()
        self.constant: Counterexample | None = None
        self.undefined: Counterexample | None = None
        self.defined_somewhere = False

    def run(self) -> Counterexample | None:
        for failure in failures.falsities(self.claim, self.hypotheses):
            if found := self._try(failure):
                return found
        if self.thorough and not (self.constant or self.undefined):
            numeric = _about_numbers(self.hypotheses)
            for failure in failures.gaps(self.claim, self.hypotheses):
                if not find_model([*numeric, *_about_numbers(failure.premises)]):
                    continue
                if found := self._try(failure) or self.undefined:
                    self.undefined = found
                    break
        if self.constant or not self.undefined:
            return self.constant
        if self.undefined.kind != "undefined":
            return self.undefined
        if self.defined_somewhere or find_model((*self.hypotheses, *obligations(self.claim))):
            return self.undefined
        return replace(self.undefined, defined_somewhere=False)

    def _try(self, failure: failures.Failure) -> Counterexample | None:
        stated = self.hypotheses if failure.stronger is None else failure.stronger
        structure = Structure(failure.claim, (*stated, *failure.premises))
        self.defined_somewhere |= bool(failure.premises)  # perhaps where they are false
        limit = self.meter.work + self.budget.work * failure.share
        for layout in layouts(structure):
            if self.meter.work >= limit:
                break
            try:
                if found := self._in_layout(failure, structure, layout):
                    return found
            except nodes.Unsupported:
                continue
        return None

    def _in_layout(
        self, failure: failures.Failure, structure: Structure, layout: Layout
    ) -> Counterexample | None:
        instance = Instance(structure, layout, self.budget.outcomes, self.budget.nodes, self.meter)
        ground, varied = instance.ground, instance.varied
        effort = self.budget.search
        if instance.plain and self.thorough and failure.share == 1:
            effort = replace(effort, starts=4, rounds=14, attempts=24, scrutiny=32, work=30_000)
        if failure.undefined:
            effort = replace(effort, rounds=0, scrutiny=4)
        if layout.alike and layout.coupling == "independent" and not layout.sizes and self.thorough:
            effort = replace(effort, rounds=14, work=25_000)
        if (longest := max((size for _, size in layout.sizes), default=0)) > effort.longest:
            effort = replace(effort, longest=longest + 1, points=96)

        def search(*more: Term) -> tuple[Search, Hit | None]:
            hypotheses = [*instance.hypotheses, *more]
            search = Search(instance.claim, hypotheses, instance.variables, effort, self.analyst)
            hit = search.run()
            self.meter.work += search.meter.work
            self.defined_somewhere |= search.defined_somewhere
            if search.undefined and not (hit or self.undefined):
                gap = self._tidied(search, search.undefined)
                if _breaks_an_obligation(failure.claim, ground, gap):
                    self.undefined = self._report(failure, ground, gap)
            return search, hit

        # Constant variables are allowed at first, so that a true step is searched only once.
        strict = self.nonconstant or self.constant is not None
        first, hit = search(*varied * strict)
        if hit is None:
            return None
        if strict or not varied or self.claim == FALSE:
            return self._report(failure, ground, self._tidied(first, hit))
        second, better = search(*varied)
        if better:
            return self._report(failure, ground, self._tidied(second, better))
        self.constant = replace(
            self._report(failure, ground, self._tidied(first, hit)), kind="constant"
        )
        return None

    def _tidied(self, search: Search, hit: Hit) -> Hit:
        return search.simplest(hit) if self.tidy else hit

    def _report(self, failure: failures.Failure, ground: Grounding, hit: Hit) -> Counterexample:
        with ctx.workprec(hit.precision):
            values = Display(ground, hit.point).values()
            if hit.undefined:
                return Counterexample(
                    values, kind="undefined", undefined=_culprit(self.claim, ground, hit)
                )
            return Counterexample(values, *_sides(failure, ground, hit))


def _sides(failure: failures.Failure, ground: Grounding, hit: Hit) -> tuple[str | None, str | None]:
    if failure.sides is None:
        return None, None
    try:
        left, right = (hit.point.value(ground(side)) for side in failure.sides)
    except (nodes.Unsupported, Undefined, Unknown):
        return None, None
    texts = sides_text(left, right)
    return failure.remarks[0] + texts[0], failure.remarks[1] + texts[1]


def _breaks_an_obligation(claim: Term, ground: Grounding, hit: Hit) -> bool:
    """Whether the claim itself is undefined, and not only a formula that stands for part of it."""
    with ctx.workprec(hit.precision):
        for duty in obligations(claim):
            try:
                if hit.point.truth(ground(duty)) is False:
                    return True
            except Undefined:
                return True
            except (nodes.Unsupported, Unknown):
                continue
    return False


def _culprit(term: Term, ground: Grounding, hit: Hit) -> Term:
    """The innermost part of an undefined term that is undefined itself."""
    for part in term.args:
        if isinstance(part, terms.Lam) and part.over == terms.OUTCOME:
            part = part(OMEGA)
        if part.sort in (terms.REAL, terms.BOOL):
            try:
                probe = ground(part if part.sort == terms.BOOL else terms.eq(part, part))
                hit.point.truth(ground.space.surely(probe))
            except Undefined:
                return _culprit(part, ground, hit)
            except (nodes.Unsupported, Unknown):
                continue
    return term
