"""A step that was read, and the assumptions that bear on it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derive.checker.ordering import by_name, symbols_of
from derive.checker.scopes import Scope, ScopeIndex
from derive.checker.support import conventional, core, granted, random_symbols
from derive.kernel.definedness import finiteness
from derive.reader.model import Reading, Step
from derive.terms import Eq, Indexed, Relation, Sym, Term, conjuncts

MOST_HYPOTHESES = 48
MOST_UNRELATED = 12
_HEAVY_TAIL = re.compile(
    r"Cauchy|Pareto|L[eé]vy|Student|Petersburg|stable (law|distribution)|heavy.tail|power.law"
    r"|(infinite|no|no finite|without a?|undefined) ?(mean|expectation|variance|\w* ?moment)"
    r"|(not|non).?integrable|log.?normal|gamma distr|degrees? of freedom|(return|hitting) time"
    r"|(density|[pc]df|distribution function)[^.]*\$[^$]*(/|frac|\^)",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Claim:
    """`number` is the step's place in the document, and `formula` one reading of it."""

    number: int
    step: Step
    formula: Term
    scope: Scope

    def read_as(self, reading: Reading) -> "Claim":
        if not reading.assumptions and reading.doubts is None:
            return replace(self, formula=reading.claim)
        step = replace(self.step, assumptions=self.step.assumptions + reading.assumptions)
        if reading.doubts is not None:
            undeclared = step.undeclared - symbols_of(a.formula for a in reading.assumptions)
            step = replace(step, doubts=reading.doubts, undeclared=undeclared)
        return Claim(self.number, step, reading.claim, ScopeIndex().scope(step.assumptions))

    @cached_property
    def supposed(self) -> list[Term]:
        return self.scope.supposed()

    @cached_property
    def _seeds(self) -> frozenset[Sym]:
        """A supposition may bear on any claim, by being absurd."""
        return symbols_of([self.formula, *self.supposed])

    @cached_property
    def related(self) -> tuple[Term, ...]:
        """The assumptions that bear on the claim most directly."""
        return self.scope.connected(self._seeds, MOST_HYPOTHESES)

    def all_related(self) -> tuple[Term, ...]:
        return self.scope.connected(self._seeds)

    def unrelated(self) -> tuple[Term, ...]:
        """The latest of the other assumptions."""
        latest = (assumption.formula for assumption in self.step.assumptions[-MOST_UNRELATED:])
        return tuple(formula for formula in latest if formula not in self.related)

    @cached_property
    def granted(self) -> tuple[Term, ...]:
        return granted(self.related)

    @cached_property
    def may_lack_means(self) -> bool:
        """Whether a sentence that was not understood speaks of heavy tails."""
        return any(map(_HEAVY_TAIL.search, self.step.doubts))

    @cached_property
    def finite(self) -> tuple[Term, ...]:
        """What the convention on expectations adds."""
        if self.may_lack_means:
            return ()
        duties = [duty for duty in finiteness(self.formula) if duty not in self.granted]
        return tuple(conventional(duties, self.about_laws(duties)))

    def about_laws(self, formulas: Iterable[Term]) -> tuple[Term, ...]:
        """All that might fix the law of a variable in these formulas."""
        variables = {symbol for formula in formulas for symbol in random_symbols(formula)}
        return granted(self.scope.connected(variables, links=random_symbols))

    @cached_property
    def hypotheses(self) -> tuple[Term, ...]:
        """What the prover is given."""
        return (*self.granted, *self.finite)

    def hypotheses_beside(self, lines: Sequence[Term]) -> tuple[Term, ...]:
        further = self.scope.connected(symbols_of(lines), MOST_HYPOTHESES - len(self.related))
        return tuple(dict.fromkeys([*self.hypotheses, *granted(further)]))

    def __contains__(self, formula: object) -> bool:
        """Whether the formula may be taken for granted here."""
        return formula in self.finite or formula in self.scope

    @property
    def shown(self) -> Term:
        return self.formula if self.step.written is None else self.step.written

    @cached_property
    def undeclared(self) -> frozenset[Sym]:
        """To say that X has mean μ is to say what μ is."""
        equations = [part for f in self.related for part in map(core, conjuncts(f))]
        named = {side for part in equations if isinstance(part, Eq) for side in part.args}
        return (self.step.undeclared & symbols_of([self.formula, *self.related])) - named

    @property
    def is_open_ended(self) -> bool:
        """Whether the author may mean more than the hypotheses say."""
        return bool(self.undeclared or self.step.doubts)

    @property
    def is_refutable(self) -> bool:
        """In a proof, what seems particular may be a parameter of the theorem."""
        return not (self.step.doubts or (self.step.proves is None and self.particulars()))

    def particulars(self) -> list[Sym]:
        """Undeclared symbols of which the claim seems to say what they are.

        E[X] = np is false of most X, n and p, and is no slip: its sides speak of different things.
        """
        relation, unknown = core(self.formula), self.undeclared - symbols_of(self.related)
        if not isinstance(relation, Relation):
            return by_name(unknown & self.formula.symbols)
        return by_name(unknown & (relation.left.symbols ^ relation.right.symbols))

    def is_addressed_by(self, line: Term) -> bool:
        """Whether a line speaks of what only one side has, or bounds a number of the claim."""
        relation, own = core(self.formula), self.parts
        if isinstance(relation, Relation):
            if not line.symbols.isdisjoint(
                self.undeclared & (relation.left.symbols ^ relation.right.symbols)
            ):
                return True
            own -= {*relation.left.walk()} & {*relation.right.walk()}
        numbers = {symbol for symbol in self.formula.symbols if not symbol.domain}
        is_general = any(isinstance(node, Indexed) for node in self.formula.walk()) and any(
            symbol.subscripts for symbol in line.symbols & self.formula.symbols
        )
        return is_general or not (
            own.isdisjoint(line.walk()) and numbers.isdisjoint(core(line).args)
        )

    @cached_property
    def parts(self) -> frozenset[Term]:
        """The compound subterms, by which related steps are found."""
        return frozenset(node for node in self.formula.walk() if node.size > 2 and node.symbols)
