"""Facts as plain comparisons, which carry over to other points and suggest anchors."""

from derive.kernel import logic
from derive.kernel.evaluate import truth
from derive.kernel.schematic import a, b, c
from derive.kernel.theorem import Theorem
from derive.prover.real.lemmas import schema
from derive.prover.rules import mp, parts
from derive.terms import (
    REAL,
    Abs,
    And,
    Between,
    InRange,
    IsInt,
    Le,
    Lt,
    Max,
    Min,
    Not,
    Term,
    conjunction,
)


def opened(fact: Theorem) -> list[Theorem]:
    """A fact without symbols that is plainly true gives nothing."""
    formula = fact.conclusion
    if isinstance(formula, And):
        return [each for part in parts(fact) for each in opened(part)]
    if not formula.symbols and truth(formula):
        return []
    if (found := _meaning(formula)) is None:
        return [fact]
    shape, meaning, values = found
    named = {s: value for s, value in zip((a, b, c), values, strict=False) if value.sort == REAL}
    return opened(mp(logic.instantiate(schema(shape, meaning), named), fact))


def _meaning(formula: Term) -> tuple[Term, Term, tuple[Term, ...]] | None:
    """The formula's shape in a, b and c, what that means, and the values of a, b and c."""
    match formula:
        case Not(Le(left, right)):
            return ~(a <= b), b < a, (left, right)
        case Not(Lt(left, right)):
            return ~(a < b), b <= a, (left, right)
        case InRange() | Between():
            ends = zip((b, c), formula.args[1:], strict=True)
            low, high = (name if end.sort == REAL else end for name, end in ends)
            whole = [IsInt(a)] if isinstance(formula, InRange) else []
            order = Le if whole else Lt
            bounds = [order(u, v) for u, v in ((low, a), (a, high)) if u.sort == v.sort]
            return formula.rebuild([a, low, high]), conjunction([*whole, *bounds]), formula.args
        case Le() | Lt():
            return _bound(type(formula), formula.left, formula.right)
    return None


def _bound(
    order: type[Le | Lt], low: Term, high: Term
) -> tuple[Term, Term, tuple[Term, ...]] | None:
    if isinstance(low, Abs):
        return order(Abs(a), b), order(-b, a) & order(a, b), (low.operand, high)
    if isinstance(low, Max):
        return order(Max(a, b), c), order(a, c) & order(b, c), (*low.args, high)
    if isinstance(high, Min):
        return order(c, Min(a, b)), order(c, a) & order(c, b), (*high.args, low)
    return None
