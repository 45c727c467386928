"""One bound, solved for one unknown: the formula, and apart from it the certified number."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from math import ceil

from derive import terms as t
from derive.kernel import numbers
from derive.sizing.algebra import summands, tidy
from derive.sizing.boundary import Crossing, crossings, is_smooth, safe_decimal, whole_crossings
from derive.sizing.closed_form import ClosedForm, closed_forms, sufficient
from derive.sizing.counts import LARGEST_BITS, least_count
from derive.sizing.points import Condition, Point, Undecided, parameters
from derive.sizing.results import Size, Sufficient
from derive.sizing.values import COUNTS, decimal, decimal_above
from derive.terms import Sym, Term
from derive.terms.sympy_bridge import plain_name

_RISK = "delta"
_DEVIATIONS = ("epsilon", "t", "gamma", "Delta", "x", "u", "r")


def solve(bound: Term, x: Sym, values: Mapping[Sym, Fraction], digits: int) -> Size:
    forms = closed_forms(bound, x, values)
    missing = tuple(sorted(map(plain_name, parameters(bound) - {x} - values.keys())))
    if missing:
        result = Size(x, bound, missing=missing, reason=f"For a number, give {', '.join(missing)}.")
        return _with_form(result, _preferred(forms, bound, x), digits)
    condition = Condition(bound, x, values)
    if plain_name(x) in COUNTS:
        return _count(Size(x, bound), condition, _preferred(forms, bound, x))
    try:
        return _real(Size(x, bound), condition, forms, digits)
    except Undecided as obstacle:
        return Size(x, bound, reason=f"No value is certified: {obstacle}.")


def _wants_last(bound: Term, x: Sym) -> bool:
    """Of several boundaries a count or a deviation wants the last, and anything else the first."""
    return plain_name(x) in (*COUNTS, *_DEVIATIONS) or not any(
        plain_name(s) in COUNTS for s in bound.symbols
    )


def _preferred(forms: list[ClosedForm], bound: Term, x: Sym) -> ClosedForm | None:
    if not forms:
        return None
    rising = [form for form in forms if form.above]
    return rising[0] if rising and _wants_last(bound, x) else forms[-1]


def _with_form(result: Size, form: ClosedForm | None, digits: int) -> Size:
    if form is None:
        return result
    simple = None
    if found := sufficient(form):
        formula, number = found
        simple = Sufficient(formula, None, None)
        if result.value is not None:
            whole = result.unknown in COUNTS
            shown = str(ceil(number)) if whole else decimal(number, digits, form.above)
            waste = min(abs(number / form.value - 1), Fraction(10**9))
            simple = Sufficient(formula, shown, float(waste))
    return replace(
        result,
        boundary=form.formula,
        above=form.above,
        sufficient=simple,
        sample={**form.sample, result.symbol: form.value},
        steps=form.steps,
    )


def _count(result: Size, condition: Condition, form: ClosedForm | None) -> Size:
    guess = None
    if form is not None and (bits := int(form.value).bit_length()) <= LARGEST_BITS:
        guess = ceil(_closely(form, bits + 30))
    found = least_count(condition, guess)
    if found.least is None:
        return _with_form(replace(result, reason=found.reason), form, 0)
    result = replace(result, value=str(found.least))
    rounds = any(isinstance(part, t.Ceil | t.Floor) for part in condition.formula.walk())
    if form is None or guess is None or not form.above:
        return result
    if abs(max(guess, 1) - found.least) <= 1:
        return _with_form(result, form, 0)
    return replace(_with_form(result, form, 0), notes=(_UNROUNDED,)) if rounds else result


_UNROUNDED = "The formula leaves out the floors and ceilings of the bound; the value does not."


def _closely(form: ClosedForm, bits: int) -> Fraction:
    return Point(form.sample).approximate(form.formula, bits) or form.value


def _real(result: Size, condition: Condition, forms: list[ClosedForm], digits: int) -> Size:
    bound, x = condition.formula, condition.unknown
    end = 1 if result.unknown == _RISK else None
    if (direct := _read_off(result, condition, digits)) is not None:
        return direct
    whole = _must_be_whole(bound, x)
    found = (
        whole_crossings(condition) if whole else crossings(condition, [f.value for f in forms], end)
    )
    if not found:
        return replace(result, reason=_why_none(condition, end))
    if len(found) > 1 and not whole:
        found = [crossing for crossing in found[:8] if is_smooth(condition, crossing)] or found
    rising = [crossing for crossing in found if crossing.above]
    chosen = rising[-1] if rising and _wants_last(bound, x) else found[0]
    form = next((form for form in forms if _lies_in(form.value, chosen)), None)

    def value(crossing: Crossing, digits: int, hint: Fraction | None = None) -> str:
        if whole:
            return str(crossing.good)
        return safe_decimal(lambda at: condition.holds(at) is True, crossing, digits, hint)

    notes = [
        f"The bound {'starts' if other.above else 'ceases'} to hold at {x} = {value(other, 6)}."
        for other in found[:4]
        if other != chosen
    ]
    shown = value(chosen, digits, _closely(form, 4 * digits + 30) if form else None)
    result = replace(result, value=shown, above=chosen.above, notes=tuple(notes))
    return _with_form(result, form, digits)


def _must_be_whole(bound: Term, x: Sym) -> bool:
    """Whether x is a factorial's or a binomial's argument, or an end of a sum, up to a shift."""
    for part in bound.walk():
        if isinstance(part, t.Binomial | t.Factorial | t.Indexed):
            ends = [arg for arg in part.args if not (arg.loose or isinstance(arg, t.Lam))]
            if any(x in summands(end) for end in ends):
                return True
    return False


def _read_off(result: Size, condition: Condition, digits: int) -> Size | None:
    """In bound ≤ x there is nothing to solve, and the value may be too small for any search."""
    formula, x = condition.formula, condition.unknown
    if not isinstance(formula, t.Le) or formula.right != x or x in formula.left.symbols:
        return None
    number = condition.point.number(formula.left, 4 * digits + 30)
    if number is None or not number > 0:
        return None
    exact = numbers.is_exact(number)
    shown = decimal(numbers.fraction(number), digits) if exact else decimal_above(number, digits)
    vacuous = result.unknown == _RISK and number >= 1
    notes = ("A probability is never above 1, so here the bound says nothing.",) * vacuous
    boundary = tidy(formula.left)
    sample = {**condition.values, x: condition.point.approximate(formula.left, 64) or Fraction(1)}
    return replace(result, boundary=boundary, value=shown, notes=notes, sample=sample)


def _lies_in(value: Fraction, crossing: Crossing) -> bool:
    return min(crossing.bad, crossing.good) <= value <= max(crossing.bad, crossing.good)


def _why_none(condition: Condition, end: int | None) -> str:
    points = [Fraction(1, 2**k) for k in (1, 6, 20)] + [Fraction(5)] * (end is None)
    verdicts = {condition.holds(point) for point in points}
    state = "holds" if True in verdicts else "fails" if False in verdicts else "is undefined"
    scope = "positive value" if end is None else f"value between 0 and {end}"
    return f"There is no boundary: the bound {state} at every {scope} of {condition.unknown} tried."


def as_fraction(shown: str) -> Fraction | None:
    """A value that `solve` gave, unless it is too extreme to write out."""
    tens = shown.partition("e")[2]
    return Fraction(Decimal(shown)) if len(tens) < 7 else None
