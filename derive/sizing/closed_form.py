"""The boundary of a bound as a formula: the root at which it does change from false to true."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from derive import terms as t
from derive.sizing.algebra import E, add, div, exp, factored, factors, log, mul, product, tidy
from derive.sizing.inversion import Root, roots
from derive.sizing.points import (
    LAMBERT_LOWER,
    LAMBERT_PRINCIPAL,
    Condition,
    Point,
    Undecided,
    parameters,
)
from derive.terms import Sym, Term
from derive.terms.names import class_name, in_order
from derive.terms.sympy_bridge import plain_name

_BITS = 110  # the bound must change within nearly this many bits of a formula's value
_SMALL = Fraction(1, 19)
_TYPICAL = {
    **dict.fromkeys(("delta", "alpha", "beta", "eta"), Fraction(1, 23)),
    **dict.fromkeys(("epsilon", "gamma", "Delta", "t"), _SMALL),
    **dict.fromkeys(("p", "q", "mu", "sigma", "s"), Fraction(5, 17)),
    **dict.fromkeys(("n", "m", "T"), Fraction(10_007)),
    **dict.fromkeys(("H", "N", "M"), Fraction(1_000_003)),
    **dict.fromkeys(("d", "k", "K"), Fraction(11)),
    "a": Fraction(3, 29),
}
_OTHER = Fraction(13, 11)


@dataclass(frozen=True)
class ClosedForm:
    """The bound holds just above `formula` if `above`, and else just below it.

    `value` approximates the formula at `sample`, where that was tested.
    """

    formula: Term
    above: bool
    value: Fraction
    sample: Mapping[Sym, Fraction]
    steps: tuple[tuple[Term, Term], ...]


def closed_forms(bound: Term, x: Sym, values: Mapping[Sym, Fraction]) -> list[ClosedForm]:
    """Each boundary that has a formula, the largest first. Missing values get typical ones."""
    if not isinstance(bound, t.Le | t.Lt):
        return []
    for version in dict.fromkeys(_continued(bound, x, roundings) for roundings in (True, False)):
        for sample in _samples(parameters(bound) - {x}, values):
            point, condition = Point(sample), Condition(version, x, sample)
            candidates = roots(version.args[0], version.args[1], x, point)
            if not candidates:
                break  # no rule applies, whatever the sample
            tested = (_tested(root, point, condition) for root in candidates)
            if found := [form for form in tested if form is not None]:
                return sorted(found, key=lambda form: -form.value)
    return []


def _tested(root: Root, point: Point, condition: Condition) -> ClosedForm | None:
    if point.sign(root.value) != 1:
        return None
    formula = _polished(root.value, point)
    for bits in (_BITS, 20 * _BITS):
        value = point.approximate(formula, bits)
        if value is None:
            break
        margin = value / 2 ** (bits - 20)
        with suppress(Undecided):
            before, after = condition.holds(value - margin), condition.holds(value + margin)
            if {before, after} == {True, False}:
                return ClosedForm(formula, bool(after), value, condition.values, root.steps)
        if abs(1 - value) > 2 * margin:  # near 1, what matters may be the distance from 1
            break
    return None


def _continued(term: Term, x: Sym, roundings: bool) -> Term:
    """With a meaning between the integers, and without floors and ceilings unless `roundings`."""
    if x not in term.symbols or not term.args:
        return term
    match term.rebuild([_continued(arg, x, roundings) for arg in term.args]):
        case t.Floor(operand) | t.Ceil(operand) if not roundings:
            return operand
        case t.Binomial(top, t.Num(chosen)) if chosen in (1, 2):
            return top if chosen == 1 else top * (top - 1) / 2
        case other:
            return other


def _samples(
    symbols: frozenset[Sym], values: Mapping[Sym, Fraction]
) -> Iterator[dict[Sym, Fraction]]:
    """Typical values first; then each that is missing is tried small, and large."""
    missing = in_order(symbols - values.keys())
    typical = {}
    for place, symbol in enumerate(missing):
        usual = _TYPICAL.get(plain_name(symbol).split("_")[0], _OTHER)
        typical[symbol] = usual + place * (1 if usual.denominator == 1 else usual / 101)
    yield {**typical, **values}
    for symbol in missing[:6]:
        for other in (_SMALL / 7, 1 / _SMALL):
            yield {**typical, symbol: other, **values}


def _polished(term: Term, point: Point) -> Term:
    """As books write it: ln|H| stands apart, and no minus sign is left that can be absorbed."""
    if isinstance(term, t.Max | t.Min):
        return term.rebuild([_polished(arg, point) for arg in term.args])
    term = t.replace(term, {part: _class_apart(part) for part in term.walk() if _has_class(part)})
    coefficient, powers = factors(term)
    for base, times in list(powers.items()):
        if isinstance(base, t.Add | t.Sub | t.Log) and times % 2 == 1 and point.sign(base) == -1:
            opposite = t.Log(div(1, base.operand)) if isinstance(base, t.Log) else add(-base)
            powers[opposite] = powers.pop(base)
            coefficient = -coefficient
    return _one_exponential(mul(product(coefficient, powers)))


def _one_exponential(term: Term) -> Term:
    """exp(1 + u), not e·exp(u); and exp(−u), not 1/exp(u)."""
    term = term.rebuild([_one_exponential(arg) for arg in term.args]) if term.args else term
    if not isinstance(term, t.Mul | t.Div):
        return term
    coefficient, powers = factors(term)
    merged = {base: powers.pop(base) for base in list(powers) if isinstance(base, t.Exp)}
    if merged.keys() <= {E} or list(merged.values()) == [1]:
        return term
    exponent = add(*(mul(times, base.operand) for base, times in merged.items()))
    return product(coefficient, {**powers, t.Exp(exponent): Fraction(1)})


def _has_class(term: Term) -> bool:
    if not isinstance(term, t.Log) or term.loose:
        return False
    return any(class_name(base) and k == 1 for base, k in factors(term.operand)[1].items())


def _class_apart(logarithm: Term) -> Term:
    size = next(base for base in factors(logarithm.args[0])[1] if class_name(base))
    return add(t.Log(size), log(div(logarithm.args[0], size)))


def sufficient(form: ClosedForm) -> tuple[Term, Fraction] | None:
    """An elementary formula on the safe side of a Lambert form, with its value at the sample.

    It rests on −W₋₁(−z) ≤ 2·ln(1/z), and on W₀(z) ≤ ln(1 + z).
    """
    estimates: dict[Term, Term] = {}
    for part in form.formula.walk():
        if isinstance(part, t.App) and part.head == LAMBERT_LOWER:
            estimates[part] = mul(-2, factored(log(div(-1, part.args[0]))))
        elif isinstance(part, t.App) and part.head == LAMBERT_PRINCIPAL:
            estimates[part] = t.Log(add(1, part.args[0]))
    if not estimates:
        return None
    point = Point(form.sample)
    rough = tidy(t.replace(form.formula, estimates))
    opened: dict[Term, Term] = {
        part: exp(part.operand) for part in rough.walk() if isinstance(part, t.Exp)
    }
    formula = _polished(tidy(t.replace(rough, opened)), point)
    value = point.approximate(formula, _BITS + int(form.value).bit_length())
    if value is None or value <= 0 or (value > form.value) != form.above:
        return None
    return formula, value
