"""Free and bound variables, the one binder, and the quantifiers."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Self
from zlib import crc32

from derive.terms.core import Formula, Operand, Term, as_term
from derive.terms.sorts import BOOL, OUTCOME, REAL, Sort, SortError, arrow


class Sym(Term):
    """A free symbol, named in LaTeX. It carries a sort and no assumptions.

    With a `signature` such as "real>outcome>real" it is a function symbol, which occurs only as
    the head of an `App`; its first `subscripts` arguments are subscripts, and fₙ is not f(n).
    `serial` tells apart symbols that share a name.
    """

    name: str
    signature: Sort = REAL
    serial: int = 0
    subscripts: int = 0

    def __new__(
        cls, name: str, signature: Sort = REAL, serial: int = 0, subscripts: int = 0
    ) -> Self:
        self = cls._build((), (), crc32(f"{name} {signature} {serial}".encode()))
        self.name, self.signature, self.serial = name, signature, serial
        self.subscripts = subscripts
        self.label = (name, signature, serial, subscripts)
        self.sort = "function symbol" if ">" in signature else signature
        self.symbols = frozenset([self])
        return self

    @cached_property
    def domain(self) -> tuple[Sort, ...]:
        return tuple(self.signature.split(">")[:-1])

    @cached_property
    def result(self) -> Sort:
        return self.signature.split(">")[-1]

    def __call__(self, *arguments: Operand) -> Term:
        return App(self, tuple(map(as_term, arguments)))

    def _arguments(self) -> tuple[Any, ...]:
        return self.name, self.signature, self.serial, self.subscripts

    def __repr__(self) -> str:
        return f"{self.name}#{self.serial}" if self.serial else self.name


class App(Term):
    """f(x), aᵢ, or a random variable X(ω), Xᵢ(ω), Zᵢ(h, ω), with ω last. An event gives a bool."""

    head: Sym
    arguments: tuple[Term, ...]

    def __new__(cls, head: Sym, arguments: tuple[Term, ...]) -> Self:
        if not isinstance(head, Sym) or not head.domain:
            raise SortError(f"{head!r} is not a function symbol")
        self = cls._build(tuple(arguments), head.domain, head._hash >> 2)
        self.label = self.head = head
        self.arguments, self.sort, self._heads = self.args, head.result, head.symbols
        return self

    def rebuild(self, args: Sequence[Term]) -> Term:
        return App(self.head, tuple(args))

    def _arguments(self) -> tuple[Any, ...]:
        return self.head, self.args

    def __repr__(self) -> str:
        return f"{self.head!r}({', '.join(map(repr, self.args))})"


class Bound(Term):
    """A bound variable, as a de Bruijn index. Only `binding` makes these."""

    index: int
    of_sort: Sort

    def __new__(cls, index: int, of_sort: Sort) -> Self:
        self = cls._build((), (), index)
        self.index, self.of_sort, self.sort = index, of_sort, of_sort
        self.label, self.loose = (index, of_sort), index + 1
        return self

    def _arguments(self) -> tuple[Any, ...]:
        return self.index, self.sort

    def __repr__(self) -> str:
        return f"@{self.index}"


class Lam(Term):
    """The only binder: build it with `lam`, and open it by calling it. `name` is for display."""

    body: Term
    over: Sort
    name: str

    def __new__(cls, body: Term, over: Sort, name: str) -> Self:
        if not isinstance(body, Term) or over not in (REAL, OUTCOME):
            raise SortError(f"cannot bind a {over} in {body!r}")
        self = cls._build((body,), (body.sort,), 0)
        self.body, self.over, self.name, self.label = body, over, name, over
        self.sort, self.loose = f"{over}>{body.sort}", max(body.loose - 1, 0)
        return self

    def rebuild(self, args: Sequence[Term]) -> "Lam":
        return Lam(args[0], self.over, self.name)

    def __call__(self, *arguments: Operand) -> Term:
        from derive.terms import binding

        return binding.apply(self, [as_term(argument) for argument in arguments])

    def _arguments(self) -> tuple[Any, ...]:
        return self.body, self.over, self.name

    def __repr__(self) -> str:
        return f"({self.name}. {self.body!r})"


Function = Annotated[Lam, arrow(REAL, REAL)]
Predicate = Annotated[Lam, arrow(REAL, BOOL)]


class Forall(Formula):
    """Over the reals. A range is a guard: ∀i (InRange(i, 1, n) → …)."""

    predicate: Predicate


class Exists(Formula):
    """Over the reals. A range is a guard: ∃i (InRange(i, 1, n) ∧ …)."""

    predicate: Predicate


class Valid(Formula):
    """`statement` holds whatever its symbols stand for, so this node has no free symbol.

    A library theorem or an earlier result enters a proof as such a hypothesis, and stays visible
    there. `name` says which, and is outside equality.
    """

    statement: Term
    name: str

    def __new__(cls, statement: Term, name: str) -> Self:
        if not isinstance(statement, Term) or statement.sort != BOOL or statement.loose:
            raise SortError(f"{statement!r} is not a closed formula")
        self = cls._build((), (), statement._hash >> 2)
        self.label = self.statement = statement
        self.name = name
        return self

    def _arguments(self) -> tuple[Any, ...]:
        return self.statement, self.name

    def __repr__(self) -> str:
        return f"Valid({self.name})"
