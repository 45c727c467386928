"""The base of every term, with the leaves, the one binder, arithmetic and the connectives.

Nodes are SymPy expressions that never evaluate: x/x stays x/x. They are immutable, compare by
structure, and hash the same in every process, so that search order repeats.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, TypeAlias, dataclass_transform
from zlib import crc32

if TYPE_CHECKING:

    class Expr: ...

    class Boolean: ...

else:
    from sympy import Expr
    from sympy.logic.boolalg import Boolean

Sort: TypeAlias = str
REAL = "real"
BOOL = "bool"
OUTCOME = "outcome"  # the sample point ω
END = "end"  # a real or ±∞, which only the end of a range may be
APPROACH = "approach"  # how the variable of a limit moves
LAW = "law"


def arrow(*sorts: Sort) -> Sort:
    """The sort of a function: its arguments, then its result."""
    return ">".join(sorts)


def fits(sort: Sort, wanted: Sort) -> bool:
    return sort == wanted or (sort == REAL and wanted == END)


class SortError(TypeError):
    """A term that is ill-formed, and so cannot be built."""


Operand: TypeAlias = "Term | int | Fraction"


class _FreeSymbols:
    """A term's `symbols`, found on first use. A child's set is shared where it has them all."""

    def __get__(self, term: "Term", owner: type) -> frozenset["Sym"]:
        found = term.head.symbols if type(term) is App else _NO_SYMBOLS
        for arg in term.args:
            own = arg.symbols
            found = own if found <= own else found if own <= found else found | own
        term.symbols = found
        return found


_NO_SYMBOLS: frozenset["Sym"] = frozenset()


@dataclass_transform(eq_default=False)
class Term(Expr):
    """A node. A subclass lists its children as annotated fields, each with its sort."""

    args: tuple["Term", ...] = ()
    sort: Sort = REAL
    loose: int = 0  # binders needed to close the term
    size: int = 1
    # What tells nodes of one class apart, besides their children.
    label: object = None
    _hash: int
    _tag: ClassVar[int]
    _fields: ClassVar[tuple[str, ...]] = ()
    _sorts: ClassVar[tuple[Sort, ...]] = ()
    _op_priority = 1000.0  # mixed arithmetic comes here, where foreign nodes are refused

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._tag = crc32(cls.__name__.encode())
        if declared := cls.__annotations__:
            cls.__match_args__ = tuple(declared)  # type: ignore[misc,attr-defined]
            children = {k: v for k, v in declared.items() if hasattr(v, "__metadata__")}
            cls._fields = tuple(children)
            cls._sorts = tuple(hint.__metadata__[0] for hint in children.values())

    def __new__(cls, *args: Any) -> Self:
        self = cls._build(args, cls._sorts, 0)
        for at, name in enumerate(cls._fields):
            setattr(self, name, args[at])
        return self

    @classmethod
    def _build(cls, args: tuple["Term", ...], sorts: tuple[Sort, ...], salt: int) -> Self:
        if len(args) != len(sorts):
            raise SortError(f"{cls.__name__} takes {len(sorts)} arguments, not {len(args)}")
        digest, loose, size = cls._tag + salt, 0, 1
        for arg, sort in zip(args, sorts):  # noqa: B905 - the lengths were just compared
            if not isinstance(arg, Term) or (arg.sort != sort and not fits(arg.sort, sort)):
                raise SortError(f"{cls.__name__} needs a {sort}, not {arg!r}")
            digest = hash((digest, arg._hash))
            size += arg.size
            if arg.loose > loose:
                loose = arg.loose
        self = object.__new__(cls)
        self.args, self._hash, self.loose, self.size = args, digest, loose, size
        return self

    def rebuild(self, args: Sequence["Term"]) -> "Term":
        """The same node over other children."""
        return type(self)(*args)

    def walk(self) -> Iterator["Term"]:
        """Every subterm, parents first. Those under a binder may be loose."""
        pending = [self]
        while pending:
            term = pending.pop()
            yield term
            if term.args:
                pending += term.args[::-1]

    symbols = _FreeSymbols()  # function symbols included

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: Any) -> bool:
        return self is other or (
            type(self) is type(other)
            and self._hash == other._hash
            and self.label == other.label
            and self.args == other.args
        )

    def __ne__(self, other: Any) -> bool:
        return not self == other

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value: prove it, or test it with `is None`")

    def _arguments(self) -> tuple[Any, ...]:
        return self.args

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return type(self), self._arguments()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.args))})"

    def __str__(self) -> str:
        from derive.terms.text import to_text

        return to_text(self)

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def _latex(self, printer: object) -> str:
        from derive.terms.latex import to_latex

        return to_latex(self)

    def _sympystr(self, printer: object) -> str:
        return str(self)

    def _sympyrepr(self, printer: object) -> str:
        return repr(self)

    def _pretty(self, printer: Any) -> Any:
        return printer.emptyPrinter(str(self))

    def to_sympy(self) -> Any:
        """The same term in ordinary SymPy, which evaluates."""
        from derive.terms.sympy_bridge import to_sympy

        return to_sympy(self)

    def __add__(self, other: Operand) -> "Term":
        return Add(self, as_term(other))

    def __radd__(self, other: Operand) -> "Term":
        return Add(as_term(other), self)

    def __sub__(self, other: Operand) -> "Term":
        return Sub(self, as_term(other))

    def __rsub__(self, other: Operand) -> "Term":
        return Sub(as_term(other), self)

    def __mul__(self, other: Operand) -> "Term":
        return Mul(self, as_term(other))

    def __rmul__(self, other: Operand) -> "Term":
        return Mul(as_term(other), self)

    def __truediv__(self, other: Operand) -> "Term":
        return Div(self, as_term(other))

    def __rtruediv__(self, other: Operand) -> "Term":
        return Div(as_term(other), self)

    def __pow__(self, other: Operand) -> "Term":
        return Pow(self, as_term(other))

    def __rpow__(self, other: Operand) -> "Term":
        return Pow(as_term(other), self)

    def __neg__(self) -> "Term":
        return Neg(self)

    def __le__(self, other: Operand) -> "Term":
        return Le(self, as_term(other))

    def __lt__(self, other: Operand) -> "Term":
        return Lt(self, as_term(other))

    def __ge__(self, other: Operand) -> "Term":
        return Le(as_term(other), self, flipped=True)

    def __gt__(self, other: Operand) -> "Term":
        return Lt(as_term(other), self, flipped=True)

    def __and__(self, other: "Term") -> "Term":
        return And(self, other)

    def __or__(self, other: "Term") -> "Term":
        return Or(self, other)

    def __invert__(self) -> "Term":
        return Not(self)

    def __rshift__(self, other: "Term") -> "Term":
        return Implies(self, other)


Real = Annotated[Term, REAL]
Bool = Annotated[Term, BOOL]
End = Annotated[Term, END]


class Formula(Term, Boolean):
    sort = BOOL


class Num(Term):
    """An exact rational. `text` is the decimal as it was typed, and is outside equality."""

    value: Fraction
    text: str | None

    def __init__(self, value: int | Fraction, text: str | None = None) -> None: ...

    def __new__(cls, value: int | Fraction, text: str | None = None) -> Self:
        if type(value) is int:
            value = Fraction(value)
        elif type(value) is not Fraction:
            raise SortError(f"{value!r} is not an exact number")
        self = cls._build((), (), hash((value.numerator, value.denominator)) >> 2)
        self.label = self.value = value
        self.text = text
        return self

    def _arguments(self) -> tuple[Any, ...]:
        return self.value, self.text

    def __repr__(self) -> str:
        return str(self.value)


def as_term(value: Operand) -> Term:
    return value if isinstance(value, Term) else Num(value)


class Sym(Term):
    """A free symbol, named in LaTeX. It carries a sort and no assumptions.

    With a `signature` such as "real>outcome>real" it is a function symbol, which occurs only as
    the head of an `App`; its first `subscripts` arguments print as subscripts. `serial` tells apart
    symbols that share a name.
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
        self.label = (name, signature, serial)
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
        self.arguments, self.sort = self.args, head.result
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

    def rebuild(self, args: Sequence[Term]) -> Term:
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


class Binary(Term):
    left: Real
    right: Real

    def __new__(cls, left: Term, right: Term) -> Self:
        self = cls._build((left, right), cls._sorts, 0)
        self.left, self.right = left, right
        return self


class Add(Binary): ...


class Sub(Binary): ...


class Mul(Binary): ...


class Div(Binary):
    """left · (1/right). Where right = 0 it is undefined, and has some value all the same."""


class Pow(Binary):
    """x⁰ = 1, odd roots are real, and √x is x^(1/2)."""


class Unary(Term):
    operand: Real


class Neg(Unary): ...


class Relation(Formula):
    """A comparison. `flipped` shows left ≤ right as right ≥ left, and is outside equality."""

    left: Real
    right: Real
    flipped: bool = False

    def __new__(cls, left: Term, right: Term, flipped: bool = False) -> Self:
        self = cls._build((left, right), cls._sorts, 0)
        self.left, self.right, self.flipped = left, right, flipped
        return self

    def rebuild(self, args: Sequence[Term]) -> Term:
        return type(self)(args[0], args[1], self.flipped)

    def _arguments(self) -> tuple[Any, ...]:
        return self.left, self.right, self.flipped


class Eq(Relation): ...


class Le(Relation): ...


class Lt(Relation): ...


class Approx(Formula):
    """≈, for display only: no rule gives it a meaning."""

    left: Real
    right: Real


class Truth(Formula): ...


class Falsity(Formula): ...


class Not(Formula):
    operand: Bool


class Connective(Formula):
    left: Bool
    right: Bool


class And(Connective): ...


class Or(Connective): ...


class Implies(Connective): ...


class Iff(Connective): ...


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


TRUE, FALSE = Truth(), Falsity()
ZERO, ONE, TWO, HALF = Num(0), Num(1), Num(2), Num(Fraction(1, 2))
