"""Bounds taken from the library's theorems, so that none is typed a second time."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING

from derive import terms as t
from derive.errors import InputError
from derive.sizing.typed import DELTA, EPSILON, N
from derive.terms import Sym, Term
from derive.terms.names import class_name, unused_name
from derive.terms.sympy_bridge import plain_name

if TYPE_CHECKING:
    from derive.checker.library import Entry

CLASS_SIZE = Sym(r"|\mathcal{H}|")
OVER_A_CLASS = "for |H| hypotheses at once, with δ/|H| for each"
_LOW, _HIGH = Sym("a"), Sym("b")
_ALIASES = {
    "bennett": "bennett-mean-upper",
    "pac": "uniform-deviation",
    "pac-realizable": "pac-realisable",
}
_STAND_INS: dict[type[Term], tuple[str, int]] = {t.Expect: (r"\mu", 1), t.Variance: (r"\sigma", 2)}
_SIDES = {1: "one-sided", 2: "two-sided"}


@dataclass(frozen=True)
class Bound:
    """`formula` is to be solved. `conditions` are the hypotheses about its parameters alone."""

    formula: Term
    assumptions: tuple[str, ...] = ()
    conditions: tuple[Term, ...] = ()
    theorems: tuple[str, ...] = ()
    defaults: dict[Sym, Fraction] = field(default_factory=dict)

    @property
    def tail(self) -> Term:
        """What is to be at most δ."""
        return self.formula.args[0]


def named_bound(name: str, sides: int | None = None) -> Bound:
    """A short name means the theorem about a mean, and two-sided where the library allows that."""
    from derive.checker.library import library

    known, name = library(), _ALIASES.get(name.lower(), name.lower())
    stem = name.removesuffix("-upper").removesuffix("-lower")
    if sides is None and stem != name:
        return _from_entry(known[name])
    stems = [f"{stem}-mean", stem]
    whole = [[each] for each in stems]
    both = [[f"{each}-upper", f"{each}-lower"] for each in stems]
    single = [[name]] * (stem != name) + [[f"{each}-upper"] for each in stems]
    options = single + whole if sides == 1 else whole + both + single
    chosen = next((names for names in options if all(each in known for each in names)), [name])
    entries = [known[each] for each in chosen]
    if sides == 2 and len(entries) == 1 and _sides(entries[0]) == 1:
        raise InputError(f"{entries[0].name} is one-sided, and the library has no two-sided form")
    return _from_entry(entries[0]) if len(entries) == 1 else _both_tails(*map(_from_entry, entries))


def tail_of(name: str, **parameters: t.Operand) -> Term:
    """A library theorem's bound, with terms for some of its parameters."""
    tail = named_bound(name).tail
    chosen = {
        s: t.as_term(parameters[plain_name(s)]) for s in tail.symbols if plain_name(s) in parameters
    }
    return t.substitute(tail, chosen)


def _sides(entry: "Entry") -> int:
    return 1 + any(isinstance(part, t.Abs) for each in entry.conclusions for part in each.walk())


def _from_entry(entry: "Entry") -> Bound:
    for step in entry.steps:
        if step.claim is not None and (formula := _inequality(step.claim)) is not None:
            break
    else:
        raise InputError(f"{entry.name} is not a tail bound, of the form P(…) ≤ bound")
    formula, stand_ins = _in_numbers(formula)
    hypotheses = [part for each in step.assumptions for part in t.conjuncts(each.formula)]
    conditions = [each for each in hypotheses if not list(_opaque_parts(each))]
    status = "" if entry.status == "proved" else ", cited"
    assumptions = [
        f"{_SIDES[_sides(entry)]}: {step.claim if step.written is None else step.written}"
        f" (theorem {entry.name}{status})",
        *(str(each) for each in hypotheses if each not in conditions),
        *stand_ins,
    ]
    relevant = [each for each in conditions if each.symbols <= formula.symbols]
    has_range = (_LOW < _HIGH) in relevant or (_LOW <= _HIGH) in relevant
    defaults = {_LOW: Fraction(0), _HIGH: Fraction(1)} if has_range else {}
    return Bound(formula, tuple(assumptions), tuple(relevant), (entry.name,), defaults)


def _inequality(claim: Term) -> Term | None:
    """bound ≤ δ, from a tail probability; or radius ≤ ε, from a statement at the risk δ."""
    match claim:
        case t.Le(t.Prob(event), bound) | t.Lt(t.Prob(event), bound):
            if any(isinstance(part, t.Prob) for part in bound.walk()):
                return None
        case t.Le(t.Sub(one, bound), t.Prob(event)) if one == t.ONE:
            pass
        case _:
            return None
    if bound != DELTA:
        return None if DELTA in bound.symbols else bound <= DELTA
    inner = event(t.OMEGA)
    while isinstance(inner, t.Exists | t.Forall) and isinstance(inner.predicate.body, t.Connective):
        inner = inner.predicate(N if N not in inner.symbols else t.fresh("i", [inner])).args[1]
    if isinstance(inner, t.Le | t.Lt):
        radii = [side for side in inner.args if t.OMEGA not in side.symbols]
        if len(radii) == 1 and DELTA in radii[0].symbols and EPSILON not in radii[0].symbols:
            return radii[0] <= EPSILON
    return None


def _opaque_parts(term: Term) -> Iterator[Term]:
    """The largest subterms that are not arithmetic on parameters."""
    if isinstance(term, t.App) or any(isinstance(arg, t.Lam) for arg in term.args):
        yield term
    else:
        for arg in term.args:
            yield from _opaque_parts(arg)


def _in_numbers(formula: Term) -> tuple[Term, list[str]]:
    """E[X] and the like become parameters."""
    taken = {symbol.name for symbol in formula.symbols}
    stand_ins: dict[Term, Term] = {}
    for part in dict.fromkeys(_opaque_parts(formula)):
        wanted, exponent = _STAND_INS.get(type(part), ("v", 1))
        symbol = Sym(unused_name("v" if wanted in taken else wanted, taken))
        taken.add(symbol.name)
        stand_ins[part] = symbol if exponent == 1 else symbol**exponent
    return t.replace(formula, stand_ins), [f"{new} = {old}" for old, new in stand_ins.items()]


def _both_tails(upper: Bound, lower: Bound) -> Bound:
    assumptions = [
        line.removeprefix("one-sided: ") for line in upper.assumptions + lower.assumptions
    ]
    return Bound(
        2 * t.Max(upper.tail, lower.tail) <= DELTA,
        ("two-sided, with δ/2 for each tail", *dict.fromkeys(assumptions)),
        tuple(dict.fromkeys(upper.conditions + lower.conditions)),
        upper.theorems + lower.theorems,
    )


def with_unions(bound: Bound, names: Collection[str], anytime: bool) -> Bound:
    """Over a class, if H is among the `names` and new to the bound, and over all times if asked."""
    if "H" in names and not any(map(class_name, bound.formula.symbols)):
        bound = _shared(bound, CLASS_SIZE, OVER_A_CLASS)
    if anytime:
        if N not in bound.formula.symbols:
            raise InputError(
                f"{bound.theorems[0]} has no n, so it cannot be made valid at all times"
            )
        how = "valid at all times at once, with δ/(n(n + 1)) spent at time n"
        bound = _shared(bound, N * (N + 1), how)
    return bound


def _shared(bound: Bound, ways: Term, how: str) -> Bound:
    if bound.formula.args[1] == DELTA:
        formula = ways * bound.tail <= DELTA
    else:
        formula = t.substitute(bound.formula, {DELTA: DELTA / ways})
    return replace(bound, formula=formula, assumptions=(*bound.assumptions, how))
