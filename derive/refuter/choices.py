"""Functions that a hypothesis ties to a random variable, which no blind candidate would fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive import terms
from derive.refuter import nodes
from derive.terms import OMEGA, App, Bound, Lam, Num, Sym, Term
from derive.terms.latex import to_latex

_X = Sym("x")


def _uniform(low: int, high: int) -> tuple[Term, Term]:
    inside = terms.Indicator((low <= _X) & (high >= _X))
    return terms.UniformLaw(Num(low), Num(high)), inside / (high - low)


_DENSITIES = (_uniform(0, 3), _uniform(-2, 1))


@dataclass(frozen=True)
class Choice:
    """A function for each of some symbols. `laws` names the law that a chosen density has."""

    functions: dict[Sym, Term]
    laws: dict[Term, Term]

    def __call__(self, term: Term) -> Term:
        return terms.substitute(terms.replace(term, self.laws), self.functions)

    def shown(self) -> dict[str, str]:
        return {to_latex(f(_X)): str(terms.apply(v, [_X])) for f, v in self.functions.items()}


def choices(hypotheses: Sequence[Term]) -> Iterator[Choice]:
    defined = dict(filter(None, map(_definition, hypotheses)))
    if any(not value.symbols.isdisjoint(defined) for value in defined.values()):
        defined = {}
    densities = dict(filter(None, map(_density, nodes.subterms(hypotheses))))
    for turn in range(len(_DENSITIES) if densities else bool(defined)):
        choice = Choice(dict(defined), {})
        for place, (function, law) in enumerate(densities.items()):
            choice.laws[law], height = _DENSITIES[(turn + place) % len(_DENSITIES)]
            choice.functions[function] = terms.lam(_X, height)
        yield choice


def _density(term: Term) -> tuple[Sym, Term] | None:
    match term:
        case terms.DensityLaw(Lam(App(function, (Bound(0),)))):
            return function, term
    return None


def _definition(hypothesis: Term) -> tuple[Sym, Term] | None:
    """The function that g(X) = X² suggests for g."""
    match hypothesis.event(OMEGA) if isinstance(hypothesis, terms.AlmostSurely) else None:
        case terms.Eq(App(function, (App() as variable,)), value):
            x = terms.fresh("x", [value])
            body = terms.replace(value, {variable: x})
            if function.signature == "real>real" and OMEGA not in body.symbols:
                return function, terms.lam(x, body)
    return None
