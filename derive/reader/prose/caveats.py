"""Where a step is read more simply than the text has it, so that a proof needs a proviso."""

from collections.abc import Callable, Iterator

from derive import terms as t
from derive.reader.formulas import Link
from derive.reader.items import Math
from derive.reader.model import Caveat
from derive.reader.prose.notation import letter_of
from derive.reader.prose.scope import CHANCE, Scope
from derive.terms import Term
from derive.terms.names import in_order

_TWO_FORMS = ("epsilon", "phi", "theta")


def dependences(claim: Term, scope: Scope) -> Iterator[Caveat]:
    """A number that is said to depend on something is read as a constant all the same."""
    if not scope.depends:
        return
    varying = {letter_of(node.name) for node in claim.walk() if isinstance(node, t.Lam)}
    varying |= {letter_of(symbol) for symbol in claim.symbols if t.OUTCOME in symbol.domain}
    operands = [n for n in claim.walk() if isinstance(n, t.Lam) and n.over == t.OUTCOME]
    averaged = {symbol for operand in operands for symbol in operand.symbols}
    for symbol in in_order(claim.symbols):
        possible = varying | {CHANCE} if symbol in averaged else varying
        if not symbol.domain and (causes := possible & scope.depends.get(letter_of(symbol), set())):
            yield Caveat(f"{symbol.name} does not vary with {', '.join(sorted(causes))}")


def domains(written: Term, scope: Scope, closed: Callable[[Term], Term]) -> Iterator[Caveat]:
    """A function that is given for x > 0 is read as having its formula everywhere."""
    for symbol in in_order(written.symbols & scope.domains.keys()):
        x = t.fresh("x", [scope.domains[symbol]])
        partial = t.lam(x, 1 / t.Indicator(t.apply(scope.domains[symbol], [x])))
        text = f"the formula for {symbol.name} holds where it is used"
        yield Caveat(text, closed(t.substitute(written, {symbol: partial})))


def spellings(link: Link, math: Math) -> Iterator[Caveat]:
    """φ and ϕ are read as one letter, which a step that has both may not mean."""
    shown = {text for text, offset in math.tokens if link.start <= offset <= link.last}
    for letter in _TWO_FORMS:
        if {f"\\{letter}", f"\\var{letter}"} <= shown:
            yield Caveat(f"\\{letter} and \\var{letter} are one symbol")
