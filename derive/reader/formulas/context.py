"""What the parser keeps while it reads: bound variables, inferences, notes and limits."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TypeVar

from derive.reader.formulas.declarations import Declaration, Declarations, Kind
from derive.reader.formulas.inference import Inference
from derive.reader.formulas.nodes import Node, Nodes, has, walk
from derive.reader.formulas.results import FormulaError
from derive.terms import REAL, Sym, Term, substitute

MAX_OPERANDS = 200  # in one sum, product or list
MAX_NESTING = 50  # operators inside one another
MAX_FACTORS = 20_000  # read for one link
MAX_TERM_SIZE = 20_000
_MAX_PASSES = 6

Result = TypeVar("Result")


@dataclass(slots=True)
class Notes:
    """What the reading of one link relied on, was unsure of, and might have done otherwise."""

    conventions: dict[str, None] = field(default_factory=dict)
    doubts: dict[str, None] = field(default_factory=dict)
    alternatives: dict[Hashable, str] = field(default_factory=dict)
    factors: int = 0

    def include(self, other: "Notes") -> None:
        self.conventions |= other.conventions
        self.doubts |= other.doubts
        self.alternatives |= other.alternatives


@lru_cache(maxsize=1024)
def _variable(key: str, serial: int) -> Sym:
    return Sym(key, REAL, serial)


class Context:
    def __init__(self, table: Declarations, statement: Nodes = ()) -> None:
        self.table = table
        self.inference = Inference(table)
        self.notes = Notes()
        self.bound: dict[str, Declaration] = {}
        self.sides: dict[tuple[Node, Node, bool], tuple[Term, Notes]] = {}
        self.laws: dict[str, str] = {}  # the subscript of E or P under which each letter is drawn
        self.depth = 0
        self.is_claim = False
        self.flipped: Hashable = None  # the doubtful point that is decided the less likely way
        self.outcome = r"\omega"  # the letter of the sample point
        self.pointwise = False  # inside the braces of an event
        self.statement = statement
        self.touched: list[str] | None = None  # the names under the innermost E, P or Var

    @cached_property
    def endless(self) -> bool:
        """Whether a side or an upper limit is ∞, so that a sum without limits is a series."""
        limits = (node.sup for node in walk(self.statement) if node.sup)
        return any(has(nodes, (r"\infty",)) for nodes in (self.statement, *limits))

    def settled(self, read: Callable[[], Result]) -> Result:
        """Read again until every use of a name agrees with what is inferred of it."""
        for _ in range(_MAX_PASSES):
            self.inference.restart()
            self.notes, self.sides = Notes(), {}
            try:
                result = read()
            except FormulaError:
                if not self.inference.revised:
                    raise
                continue
            self.inference.choose_random()
            if not self.inference.revised:
                return result
        raise FormulaError("its undeclared symbols are used in ways that do not agree")

    def choose(self, point: Hashable, other: str) -> bool:
        """Note that another reading is possible here, and say whether to take it."""
        self.notes.alternatives.setdefault(point, other)
        return point == self.flipped

    def rely_on(self, convention: str) -> None:
        self.notes.conventions[convention] = None

    def doubt(self, reason: str) -> None:
        self.notes.doubts[reason] = None

    def touch(self, key: str) -> None:
        """Note the use of a name that may turn out to be random."""
        if self.touched is None:
            self.inference.outside.add(key)
        else:
            self.touched.append(key)
            self.inference.inside.add(key)

    def lookup(self, key: str) -> Declaration | None:
        return self.bound.get(key) or self.table.get(key)

    def declared(self, key: str) -> Declaration | None:
        entry = self.bound.get(key) or self.table.get(key)
        return None if entry is None or entry.inferred else entry

    def declaration_of(self, symbol: Sym) -> Declaration | None:
        local = self.bound.get(symbol.name)
        return local if local is not None and local.symbol == symbol else self.table.of(symbol)

    @contextmanager
    def binding(
        self, key: str, kind: Kind = "real", member_of: Declaration | None = None
    ) -> Iterator[Sym]:
        """A bound variable. Its negative serial is that of no symbol of the text."""
        outer = self.bound
        serial = min((entry.symbol.serial for entry in outer.values()), default=0) - 1
        variable = _variable(key, serial)
        self.bound = outer | {key: Declaration(key, variable, kind, member_of=member_of)}
        try:
            yield variable
        finally:
            self.bound = outer

    def capture(self, variable: Sym, body: Term, likely: bool) -> Term:
        """A definition that mentions n varies under a limit in n, and maybe under a sum."""
        expanded = self.table.expand(body)
        outer = self.table.get(variable.name)
        hidden = Sym(variable.name) if outer is None else outer.symbol
        if expanded is body or hidden.signature != REAL or hidden not in expanded.symbols:
            return body
        if not (likely and variable not in body.symbols):
            other = (
                f"the definitions {'do not ' if likely else ''}vary with the bound {hidden.name}"
            )
            if likely == self.choose(("capture", hidden), other):
                return body
        return substitute(expanded, {hidden: variable})

    def count(self, node: Node, operands: int) -> None:
        if operands > MAX_OPERANDS:
            raise node.error(f"a sum, a product or a list has at most {MAX_OPERANDS} terms")

    def descend(self, node: Node) -> None:
        self.depth += 1
        self.notes.factors += 1
        if self.depth > MAX_NESTING:
            raise node.error(f"operators are nested more than {MAX_NESTING} deep")
        if self.notes.factors > MAX_FACTORS:
            raise node.error("the formula is too long")

    def ascend(self, node: Node, term: Term) -> None:
        self.depth -= 1
        if term.size > MAX_TERM_SIZE:
            raise node.error("the formula is too long")

    @contextmanager
    def nested(self, node: Node) -> Iterator[None]:
        depth = self.depth
        try:
            self.descend(node)
            yield
        finally:
            self.depth = depth
