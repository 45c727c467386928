"""The base of every term, with numbers, arithmetic and the connectives.

Nodes are SymPy expressions that never evaluate: x/x stays x/x. They are immutable, compare by
structure, and hash the same in every process, so that search order repeats.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, TypeAlias, dataclass_transform
from zlib import crc32

from derive.terms.ordinary import Ordinary
from derive.terms.sorts import BOOL, END, REAL, Sort, SortError, fits

if TYPE_CHECKING:
    from derive.terms.variables import Sym

    class Expr: ...

    class Boolean: ...

else:
    from sympy import Expr
    from sympy.logic.boolalg import Boolean

Operand: TypeAlias = "Term | int | Fraction"


class _FreeSymbols:
    """A term's `symbols`, found on first use. A child's set is shared where it has them all."""

    def __get__(self, term: "Term", owner: type) -> frozenset["Sym"]:
        found = term._heads
        for arg in term.args:
            own = arg.symbols
            found = own if found <= own else found if own <= found else found | own
        term.symbols = found
        return found


@dataclass_transform(eq_default=False)
class Term(Ordinary, Expr):
    """A node. A subclass lists its children as annotated fields, each with its sort."""

    args: tuple["Term", ...] = ()
    sort: Sort = REAL
    loose: int = 0  # binders needed to close the term
    size: int = 1
    # What tells nodes of one class apart, besides their children.
    label: object = None
    _heads: frozenset["Sym"] = frozenset()  # the function symbol that the node applies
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


TRUE, FALSE = Truth(), Falsity()
ZERO, ONE, TWO, HALF = Num(0), Num(1), Num(2), Num(Fraction(1, 2))
