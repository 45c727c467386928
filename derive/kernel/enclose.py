"""Rules that rest on exact and Arb evaluation."""

from derive.kernel.evaluate import truth
from derive.kernel.intervals import Box, holds_on_box
from derive.kernel.theorem import RuleError, inference
from derive.terms import Num, Term, implication


@inference
def evaluate(formula: Term) -> Term:
    """A formula without symbols that evaluates to true."""
    if formula.symbols or truth(formula) is not True:
        raise RuleError("evaluation does not give the formula")
    return formula


@inference
def enclose(formula: Term, box: Box, pieces: int) -> Term:
    """low ≤ x → x ≤ high → … → formula, with a guard for each finite end of the box."""
    if not holds_on_box(formula, box, pieces):
        raise RuleError("intervals do not give the formula")
    guards = []
    for symbol, (low, high) in box.items():
        guards += [] if isinstance(low, float) else [Num(low) <= symbol]
        guards += [] if isinstance(high, float) else [symbol <= Num(high)]
    return implication(guards, formula)
