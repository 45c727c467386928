"""Numbers and their names, as users type them and as they are shown."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from difflib import get_close_matches
from fractions import Fraction
from math import ceil, floor, log10

from flint import arb, ctx, fmpz

from derive.errors import InputError
from derive.terms import Sym
from derive.terms.sympy_bridge import plain_name

Values = Mapping[str, Fraction]

COUNTS = ("n", "m", "T")
LARGEST_VALUE_DIGITS = 20_000
LONGEST_VALUE = 1_000
_DECIMAL = r"(?:\d+\.?\d*|\.\d+)(?:[eE](?P<tens>[-+]?\d+))?"
_POWER = re.compile(rf"(?P<base>{_DECIMAL})(?:\^[{{(]?(?P<exponent>[-+]?\d+)[}})]?)?")
_SYNONYMS = {"eps": "epsilon", "lamda": "lambda"}


def read_assignments(words: Iterable[str]) -> dict[str, str]:
    """NAME=VALUE words of a command line."""
    found: dict[str, str] = {}
    for word in words:
        name, sign, value = word.partition("=")
        if not (sign and name and value):
            raise InputError(f"{word!r} is not NAME=VALUE; write it with no spaces, as delta=0.05")
        if name in found:
            raise InputError(f"{name} is given twice")
        found[name] = value
    return found


def read_name(typed: str) -> str:
    """epsilon for \\varepsilon, ε or eps; H for |H|."""

    def spelled(letter: re.Match[str]) -> str:
        words = unicodedata.name(letter[0]).split()
        return words[-1].capitalize() if "CAPITAL" in words else words[-1].lower()

    name = re.sub("[Α-ΡΣ-Ωα-ω]", spelled, unicodedata.normalize("NFKC", typed))
    name = plain_name(Sym(re.sub("^var(?=epsilon)", "", name)))
    return _SYNONYMS.get(name, name)


def read_values(given: Mapping[str, object]) -> dict[str, Fraction]:
    """Exact values by plain name. `confidence` stands for 1 − delta."""
    values: dict[str, Fraction] = {}
    for typed, text in given.items():
        name, value = read_name(typed), read_number(text, typed)
        if name == "confidence":
            if not 0 < value < 1:
                raise InputError("confidence must lie between 0 and 1, as in confidence=95%")
            name, value = "delta", 1 - value
        if name in values:
            raise InputError(f"{name} is given twice")
        values[name] = value
    return values


def read_number(given: object, name: str) -> Fraction:
    """A float means the decimal that it prints as."""
    if isinstance(given, int | Fraction) and not isinstance(given, bool):
        return Fraction(given)
    text = str(given).strip().replace("−", "-").replace("**", "^").replace("{,}", ",")
    if len(text) > LONGEST_VALUE:
        raise InputError(f"the value of {name} is longer than {LONGEST_VALUE} characters")
    shown = f"{name}={given}"
    text, percent = re.subn(r"\s*\\?%$", "", re.sub(r"(?<=\d)_(?=\d)", "", text))
    value = Fraction(-1 if text.startswith("-") else 1, 100 if percent else 1)
    pieces = re.split(r"\s*([*×·/])\s*", re.sub("^[-+]", "", text))
    for operator, piece in zip(["*", *pieces[1::2]], pieces[::2], strict=True):
        factor = _power(_without_commas(piece, shown), shown)
        if operator == "/" and not factor:
            raise InputError(f"{shown} divides by zero")
        value = value / factor if operator == "/" else value * factor
        _require_size(_digits(value), shown)
    return value


def _without_commas(text: str, shown: str) -> str:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        readings = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise InputError(f"the comma in {shown} has two readings: write {readings}")
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text):
        return text.replace(",", "")
    return text.replace(",", ".")


def _power(text: str, shown: str) -> Fraction:
    found = _POWER.fullmatch(text)
    if not found:
        raise InputError(f"{shown} is not a number; write it like 0.05, 1e-6, 1/3, 2^10 or 5%")
    _require_size(abs(int(found["tens"] or 0)), shown)
    base, exponent = Fraction(Decimal(found["base"])), int(found["exponent"] or 1)
    _require_size(Fraction(_digits(base)) * abs(exponent), shown)
    if exponent < 0 and not base:
        raise InputError(f"{shown} divides by zero")
    return base**exponent


def _digits(value: Fraction) -> float:
    return log10(max(abs(value.numerator), value.denominator))


def _require_size(digits: float | Fraction, shown: str) -> None:
    if digits > LARGEST_VALUE_DIGITS:
        raise InputError(f"{shown} is past the limit of {LARGEST_VALUE_DIGITS} digits")


def require_known(names: Iterable[str], known: Collection[str], owner: str) -> None:
    for name in names:
        if name not in known:
            alike = [other for other in known if other.lower() == name.lower()]
            near = alike or get_close_matches(name, known, 1)
            hint = f" (did you mean {near[0]}?)" if near else ""
            listed = ", ".join(sorted(known))
            raise InputError(f"{owner} has no parameter {name}{hint}; it has {listed}")


def require_sensible(values: Values, signed: Collection[str] = ()) -> None:
    """Parameters are positive unless `signed`, a risk is below 1, and a count is whole."""
    for name, value in values.items():
        if value <= 0 and name not in signed:
            raise InputError(f"{name} must be positive, and is {written(value)}")
    if values.get("delta", 0) >= 1:
        raise InputError(
            f"delta is a risk and must be below 1, but is {written(values['delta'])}; "
            "for 95% confidence give delta=0.05"
        )
    if values.get("n", Fraction(1)).denominator != 1:
        raise InputError(f"n is a count and must be whole, but is {written(values['n'])}")


def risk_warnings(values: Values) -> list[str]:
    delta = values.get("delta", Fraction(0))
    if delta <= Fraction(1, 2):
        return []
    return [
        f"delta is the risk of failure, not the confidence: for a confidence of {written(delta)} "
        f"give delta={written(1 - delta)}"
    ]


def decade(value: Fraction) -> int:
    """The e with 10^e ≤ value < 10^(e+1)."""
    guess = floor(log10(value.numerator) - log10(value.denominator))
    return next(e for e in (guess + 1, guess, guess - 1) if Fraction(10) ** e <= value)


def decimal(value: Fraction, digits: int, up: bool = True) -> str:
    """`digits` significant digits, rounded up or down, with no trailing zeros."""
    if value <= 0:
        return "-" + decimal(-value, digits, not up) if value else "0"
    tens = decade(value) - digits + 1
    scaled = value / Fraction(10) ** tens
    return _positioned(ceil(scaled) if up else floor(scaled), tens)


def decimal_above(ball: arb, digits: int) -> str:
    """A decimal that is at least every point of a ball, which may be far too small to expand."""
    with ctx.workprec(4 * digits + 128 + int(ball.mid().man_exp()[1]).bit_length()):
        top = ball.upper()
        if not top > 0:
            return "0"
        tens = int((top.log() / arb(10).log()).mid().floor().fmpz()) - digits + 1
        return _positioned(int((top / arb(10) ** tens).upper().ceil().fmpz()), tens)


def _positioned(mantissa: int, tens: int) -> str:
    """mantissa·10^tens. FLINT prints integers of any length, which Python refuses to."""
    whole = str(fmpz(mantissa))
    figures, point = whole.rstrip("0"), len(whole) + tens
    if not -5 < point <= 21:
        return f"{figures[0]}.{figures[1:]}".rstrip(".") + f"e{fmpz(point - 1)}"
    if point <= 0:
        return "0." + "0" * -point + figures
    return f"{figures[:point].ljust(point, '0')}.{figures[point:]}".rstrip(".")


def written(value: Fraction) -> str:
    """A value as it might have been typed, if that is short."""
    short = decimal(value, 15)
    if short == decimal(value, 15, up=False):
        return short
    return str(value) if _digits(value) < 30 else f"about {decimal(value, 6)}"
