"""The values of the two sides of a step about numbers."""

from flint import arb, ctx, fmpq

from derive.kernel.evaluate import value
from derive.kernel.numbers import Undefined, Unknown
from derive.terms import Approx, Relation, Term

MOST_BITS = 4096


def has_numeric_sides(claim: Term) -> bool:
    return isinstance(claim, Relation | Approx) and not claim.symbols


def sides(claim: Term, digits: int) -> tuple[str, str] | None:
    """In the author's order."""
    left, right = (decimal(side, digits) for side in claim.args)
    if left is None or right is None:
        return None
    return (right, left) if isinstance(claim, Relation) and claim.flipped else (left, right)


def decimal(term: Term, digits: int) -> str | None:
    """A closed term to this many significant digits, if Arb can certify them."""
    wanted = 4 * digits + 16
    bits = wanted + 32
    while True:
        try:
            number = value(term, bits)
        except (Unknown, Undefined):
            number = None
        if number is not None:
            with ctx.workprec(bits):
                ball = arb(number)
                if ball.is_zero() or ball.rel_accuracy_bits() >= wanted:
                    return _trimmed(ball.mid().str(digits, radius=False), number, digits)
        if bits > max(MOST_BITS, 8 * wanted):
            return None
        bits *= 4


def _trimmed(text: str, number: fmpq | arb, digits: int) -> str:
    """Without the zeros that an exact number is padded with."""
    mantissa, mark, exponent = text.partition("e")
    is_short = isinstance(number, fmpq) and number.height_bits() < 3 * digits
    if is_short and "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return mantissa + mark + exponent
