"""A sum such as Σₓ x·p(x), read as one over the values of a discrete variable."""

from dataclasses import dataclass, field

from derive import terms as t
from derive.reader.formulas import close
from derive.reader.prose.notation import letter_of
from derive.reader.prose.scope import Scope
from derive.terms import OMEGA, Sym, Term
from derive.terms.names import is_enumerator


@dataclass(frozen=True)
class _Run:
    """As `index` runs through the range of the sum, `value` runs through those of `variable`."""

    index: Sym
    low: Term
    high: Term
    value: Term
    variable: Term


@dataclass
class Values:
    """Collects what that reading assumes, in formulas and in words."""

    claim: Term
    unknown: list[Sym]
    scope: Scope
    found: dict[Term, str] = field(default_factory=dict)

    def visit(self, term: Term, runs: tuple[_Run, ...] = ()) -> None:
        if isinstance(term, t.Sum) and not (term.low.loose or term.high.loose):
            index = t.fresh("i", [self.claim, *(run.index for run in runs)])
            body = term.function(index)
            run = self._run(term, index, body)
            self.visit(body, runs if run is None else (*runs, run))
            return
        if isinstance(term, t.App) and runs and self._is_mass(term.head):
            self._mass(term, runs)
        for part in term.args:
            self.visit(part, runs)

    def _is_mass(self, symbol: Sym) -> bool:
        is_plain = symbol.result == t.REAL and t.OUTCOME not in symbol.domain
        return symbol in self.unknown and is_plain and letter_of(symbol) in ("p", "f", "P")

    def _run(self, total: t.Sum, index: Sym, body: Term) -> _Run | None:
        calls = [node for node in body.walk() if isinstance(node, t.App) and node.args == (index,)]
        value = next((c for c in calls if is_enumerator(c.head) or c.head.name in "xyzv"), None)
        if value is None:
            return None
        equations = (node for node in body.walk() if isinstance(node, t.Eq) and node.right == value)
        named = [node.left.head for node in equations if isinstance(node.left, t.App)]
        letter = total.function.name if is_enumerator(value.head) else value.head.name
        entry = self.scope.table.get(letter.upper())
        owner = named[0] if named else None if entry is None else entry.symbol
        if owner is None or owner.signature != "outcome>real":
            return None
        run = _Run(index, total.low, total.high, value, self.scope.table.expand(owner(OMEGA)))
        other = t.fresh("j", [self.claim, index])
        differs = t.ne(index, other) >> t.ne(value, value.head(other))
        words = f"{letter} runs over the values of {owner.name}"
        if is_enumerator(value.head):
            self.found[t.IsInt(total.high)] = words
        self.found[close(t.for_some(index, run.low, run.high, t.eq(run.variable, value)))] = words
        pairs = t.for_each(other, run.low, run.high, differs)
        self.found[t.for_each(index, run.low, run.high, pairs)] = words
        return run

    def _mass(self, call: t.App, runs: tuple[_Run, ...]) -> None:
        used = [run for argument in call.args for run in runs if argument in (run.index, run.value)]
        if len(used) != len(call.args):
            return
        event = t.conjunction([t.eq(run.variable, run.value) for run in used])
        formula: Term = t.eq(call, t.prob(event))
        for run in reversed(used):
            formula = t.for_each(run.index, run.low, run.high, formula)
        self.found[formula] = f"{call.head.name} gives the probabilities"
