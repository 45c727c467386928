"""`derive.size`: from what the user gave to a solved bound."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from fractions import Fraction

from derive import terms as t
from derive.errors import InputError
from derive.kernel.evaluate import truth
from derive.sizing.algebra import tidy
from derive.sizing.boundary import MOST_DIGITS
from derive.sizing.derivation import signs
from derive.sizing.named import OVER_A_CLASS, Bound, named_bound, with_unions
from derive.sizing.points import Condition, Undecided
from derive.sizing.results import Size
from derive.sizing.solving import as_fraction, solve
from derive.sizing.typed import DELTA, SYMBOLS, N, read_bound
from derive.sizing.values import (
    COUNTS,
    Values,
    read_name,
    read_values,
    require_known,
    require_sensible,
    risk_warnings,
    written,
)
from derive.terms import Sym, Term
from derive.terms.names import class_name, in_order
from derive.terms.sympy_bridge import plain_name

_NAME = re.compile(r"[A-Za-z]{2,}[A-Za-z0-9]*(-[A-Za-z0-9]+)*")


def size(
    bound: object,
    values: Mapping[str, object] | None = None,
    /,
    *,
    unknown: str | None = None,
    digits: int = 30,
    sides: int | None = None,
    anytime: bool = False,
    **more: object,
) -> Size:
    """Solve a bound for a sample size, a radius or a risk.

    `bound` is an inequality in LaTeX or SymPy, the name of a library theorem, or "binomial".

    >>> size("hoeffding", epsilon=0.05, delta=0.01).value
    '1060'
    """
    given = read_values({**(values or {}), **more})
    wanted = None if unknown is None else read_name(unknown)
    require_digits(digits)
    if sides not in (None, 1, 2):
        raise InputError("sides must be 1 or 2")
    if isinstance(bound, str) and bound.lower() == "binomial":
        if anytime:
            raise InputError("the exact binomial is for one fixed n; try hoeffding with --anytime")
        result = _binomial(given, wanted, digits, sides or 2)
    elif isinstance(bound, str) and _NAME.fullmatch(bound):
        named = with_unions(named_bound(bound, sides), {*given, wanted or ""}, anytime)
        result = solve_bound(named, given, wanted, digits)
    else:
        if sides or anytime:
            raise InputError("--sides and --anytime apply to a bound from the library")
        formula, assumed = read_bound(bound)
        result = solve_bound(Bound(formula, tuple(assumed)), given, wanted, digits)
    return replace(result, notes=(*result.notes, *risk_warnings(given)))


def require_digits(digits: int) -> None:
    if not 1 <= digits <= MOST_DIGITS:
        raise InputError(f"digits must be between 1 and {MOST_DIGITS}")


def solve_bound(bound: Bound, given: Values, wanted: str | None, digits: int) -> Size:
    owner = bound.theorems[0] if bound.theorems else "the bound"
    require_known([*given, *filter(None, [wanted])], _by_name(bound.formula), owner)
    require_sensible(given, signed=[plain_name(symbol) for symbol in bound.defaults])
    bound = _with_defaults(bound, {*given, wanted or ""})
    symbols = _by_name(bound.formula)
    x = symbols[wanted or _default_unknown(symbols, given)]
    values = {symbols[name]: value for name, value in given.items() if name in symbols}
    fixed = {symbol: value for symbol, value in values.items() if symbol != x}
    if broken := _broken(bound.conditions, fixed):
        raise InputError(f"{owner} needs {broken[0]}")
    result = solve(bound.formula, x, fixed, digits)
    answer = None if result.value is None else as_fraction(result.value)
    if answer is not None and (broken := _broken(bound.conditions, {**fixed, x: answer})):
        reason = f"The boundary is at {x} = {result.value}, but {owner} needs {broken[0]}."
        result = replace(result, value=None, reason=reason)
    if x in values and not result.missing:
        result = replace(result, notes=(*result.notes, _verdict(bound.formula, x, values)))
    conditions = tuple(dict.fromkeys([*bound.conditions, *_conventions(bound, symbols.values())]))
    # With no values to go by, the formula was chosen for typical ones.
    taken = (
        signs(result, [result.boundary]) if result.missing and result.boundary is not None else []
    )
    listed = dict.fromkeys([*conditions, *taken])
    shown = ", ".join(str(each) for each in listed if _is_worth_saying(each, listed, x))
    assumptions = tuple(filter(None, (*bound.assumptions, shown)))
    return replace(result, assumptions=assumptions, conditions=conditions)


def _is_worth_saying(condition: Term, others: Collection[Term], x: Sym) -> bool:
    if isinstance(condition, t.Le) and t.Lt(condition.left, condition.right) in others:
        return False
    return not isinstance(condition, t.IsInt) and condition.symbols not in ({x}, {N})


def _by_name(formula: Term) -> dict[str, Sym]:
    symbols: dict[str, Sym] = {}
    for symbol in in_order(formula.symbols):
        if (other := symbols.setdefault(plain_name(symbol), symbol)) != symbol:
            raise InputError(f"{other.name} and {symbol.name} are typed alike: rename one of them")
    if not symbols:
        raise InputError("the bound has no symbol to solve for")
    return symbols


def _with_defaults(bound: Bound, named: Collection[str]) -> Bound:
    used = {s: t.Num(value) for s, value in bound.defaults.items() if plain_name(s) not in named}
    if not used:
        return bound
    conditions = [t.substitute(each, used) for each in bound.conditions]
    settings = ", ".join(f"{symbol} = {value}" for symbol, value in used.items())
    return replace(
        bound,
        formula=tidy(t.substitute(bound.formula, used)),
        conditions=tuple(each for each in conditions if each.symbols),
        assumptions=(*bound.assumptions, f"{settings}, unless given"),
    )


def _default_unknown(names: Collection[str], given: Collection[str]) -> str:
    free = [name for name in names if name not in given]
    if len(free) == 1:
        return free[0]
    counts = [name for name in COUNTS if name in free] or [n for n in COUNTS if n in names]
    if counts:
        return counts[0]
    if free:
        raise InputError(f"{', '.join(free)} have no value: give all but one, or choose with --for")
    raise InputError("every symbol has a value: leave one out, or choose one with --for")


def _broken(conditions: Collection[Term], values: Mapping[Sym, Fraction]) -> list[Term]:
    numbers = {symbol: t.Num(value) for symbol, value in values.items()}
    closed = (each for each in conditions if each.symbols <= values.keys())
    return [each for each in closed if truth(t.substitute(each, numbers)) is not True]


def _conventions(bound: Bound, symbols: Collection[Sym]) -> list[Term]:
    """Parameters are positive, a class is not empty, and a risk is below 1."""
    conditions: list[Term] = []
    for symbol in symbols:
        if class_name(symbol):
            conditions.append(symbol >= 1)
        elif symbol not in bound.defaults:
            conditions += [symbol > 0, symbol < 1] if symbol == DELTA else [symbol > 0]
    return conditions


def _verdict(formula: Term, x: Sym, values: Mapping[Sym, Fraction]) -> str:
    try:
        holds = Condition(formula, x, values).holds(values[x])
    except Undecided:
        return f"At the given {x}, whether the bound holds is undecided."
    state = {True: "holds", False: "fails", None: "is undefined"}[holds]
    return f"At the given {x} = {written(values[x])} the bound {state}."


def _binomial(given: Values, wanted: str | None, digits: int, sides: int) -> Size:
    from derive.sizing.exact import UNKNOWNS, Binomial  # NumPy is slow to load

    require_known(given, (*UNKNOWNS, "p", "H"), "binomial")
    require_sensible(given, signed=["p"])
    name = wanted or _default_unknown(UNKNOWNS, given)
    if name not in UNKNOWNS:
        raise InputError(f"the exact binomial is solved for n, delta or epsilon, not {name}")
    trials = Binomial(given.get("p"), sides)
    result = Size(SYMBOLS[name], assumptions=trials.assumptions())
    if missing := [other for other in UNKNOWNS if other != name and other not in given]:
        raise InputError(f"the exact binomial has no formula, so it needs {' and '.join(missing)}")
    if "H" in given:
        if name == "delta" or given["H"] < 1:
            raise InputError("with H, which is at least 1, give delta and solve for n or epsilon")
        given = {**given, "delta": given["delta"] / given["H"]}
        result = replace(result, assumptions=(*result.assumptions, OVER_A_CLASS))
    try:
        return replace(result, value=trials.solve(name, given, digits))
    except Undecided as obstacle:
        raise InputError(str(obstacle)) from obstacle
