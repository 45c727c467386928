"""What `size`, `compare` and `ab` return. Each prints as text, and displays in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from html import escape
from typing import Any

from derive.sizing.syntax import sympy_text
from derive.sizing.values import COUNTS
from derive.terms import Le, Lt, Sym, Term
from derive.terms.latex import to_latex
from derive.terms.sympy_bridge import plain_name


@dataclass(frozen=True)
class Sufficient:
    """An elementary formula on the safe side of a Lambert form. `waste` is relative."""

    boundary: Term
    value: str | None
    waste: float | None


@dataclass(frozen=True, repr=False)
class Size:
    """A solved bound, which holds above the boundary if `above`, and else below it.

    `value` is certified. Where it is None, `reason` says why.
    """

    symbol: Sym
    bound: Term | None = None  # None for the exact binomial
    boundary: Term | None = None
    above: bool = True
    value: str | None = None
    reason: str | None = None
    missing: tuple[str, ...] = ()
    sufficient: Sufficient | None = None
    assumptions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # What a proof needs: hypotheses on the parameters, and a point at which the formula was tested.
    conditions: tuple[Term, ...] = ()
    sample: dict[Sym, Fraction] = field(default_factory=dict)
    steps: tuple[tuple[Term, Term], ...] = ()

    @property
    def unknown(self) -> str:
        return plain_name(self.symbol)

    @property
    def formula(self) -> str | None:
        """The boundary, as text that `sympy.sympify` reads."""
        return None if self.boundary is None else sympy_text(self.boundary)

    @property
    def latex(self) -> str | None:
        return None if self.boundary is None else to_latex(self.beyond(self.boundary))

    def beyond(self, boundary: Term) -> Term:
        """The unknown on the safe side of a boundary."""
        relation = Lt if isinstance(self.bound, Lt) else Le
        return (
            relation(boundary, self.symbol, True) if self.above else relation(self.symbol, boundary)
        )

    def as_latex(self) -> str:
        """The formula, and the value after it."""
        parts = [self.latex] if self.latex else []
        if self.value is not None:
            figures, _, tens = self.value.partition("e")
            number = rf"{figures} \cdot 10^{{{tens}}}" if tens else figures
            sign = r"\ge" if self.above else r"\le"
            parts.append(f"{to_latex(self.symbol)} {sign} {number}")
        return r", \qquad ".join(parts)

    def as_json(self) -> dict[str, Any]:
        simple = self.sufficient and {
            "formula": sympy_text(self.sufficient.boundary),
            "latex": to_latex(self.beyond(self.sufficient.boundary)),
            "value": self.sufficient.value,
            "waste": self.sufficient.waste,
        }
        return {
            "unknown": self.unknown,
            "formula": self.formula,
            "latex": self.latex,
            "value": self.value,
            "assumptions": list(self.assumptions),
            "holds": "above" if self.above else "below",
            "reason": self.reason,
            "sufficient": simple,
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return _size_text(self)

    def _repr_markdown_(self) -> str:
        """Not HTML, in which only some notebooks typeset formulas."""
        remarks = [*filter(None, [self.reason]), *self.notes]
        assumed = f"<details><summary>Assumptions</summary>{_list(self.assumptions)}</details>"
        return f"{self._repr_latex_() or ''}\n\n{_list(remarks)}{assumed}"

    def _repr_latex_(self) -> str | None:
        return f"$${self.as_latex()}$$" if self.as_latex() else None


class Table(ABC):
    """A result in rows, under its `setting`."""

    setting: str
    warnings: tuple[str, ...]

    @abstractmethod
    def table(self) -> list[list[str]]:
        """The headings, and then the rows."""

    @abstractmethod
    def as_json(self) -> dict[str, Any]: ...

    def __repr__(self) -> str:
        return _table_text(self)

    def _repr_html_(self) -> str:
        return _table(self.setting, self.table()) + _list(self.warnings)


@dataclass(frozen=True)
class Row:
    name: str
    value: str | None
    assumes: str
    guarantee: bool = True
    note: str | None = None
    true_risk: str | None = None


@dataclass(frozen=True, repr=False)
class Comparison(Table):
    """`unknown` is n, delta or epsilon."""

    unknown: str
    setting: str
    rows: tuple[Row, ...]
    warnings: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Row:
        return {row.name: row for row in self.rows}[name]

    def table(self) -> list[list[str]]:
        heading = {"n": "n", "delta": "probability", "epsilon": "radius"}[self.unknown]
        return [["bound", heading, "assumes"]] + [
            [row.name, row.value or "none", "; ".join(filter(None, (row.assumes, row.note)))]
            for row in self.rows
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            "unknown": self.unknown,
            "setting": self.setting,
            "bounds": [dict(vars(row)) for row in self.rows],
            "warnings": list(self.warnings),
        }


@dataclass(frozen=True)
class Method:
    """`n` would tell the scores apart. `margin` is the least difference that the given n tells."""

    name: str
    guarantee: bool
    distinguishable: bool | None
    n: int | None
    margin: str | None
    assumes: str


@dataclass(frozen=True, repr=False)
class Difference(Table):
    setting: str
    methods: tuple[Method, ...]
    warnings: tuple[str, ...] = ()

    def table(self) -> list[list[str]]:
        answers = {True: "yes", False: "no", None: "give n"}
        return [["method", "more than noise?", "noise", "n to tell", "assumes"]] + [
            [m.name, answers[m.distinguishable], m.margin or "", str(m.n or "none"), m.assumes]
            for m in self.methods
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            "methods": [dict(vars(method)) for method in self.methods],
            "warnings": list(self.warnings),
            "setting": self.setting,
        }


def _size_text(size: Size) -> str:
    lines = [] if size.bound is None else [("bound", str(size.bound))]
    if size.boundary is not None:
        lines.append(("formula", str(size.beyond(size.boundary))))
    elif size.bound is not None:
        lines.append(("formula", "no closed form was found"))
    lines.append(("value", _value(size) if size.value is not None else size.reason or ""))
    if simple := size.sufficient:
        cost = "" if simple.waste is None else f": {simple.value}, which wastes {simple.waste:.0%}"
        lines.append(("simpler", f"{size.beyond(simple.boundary)} is enough{cost}"))
    lines += [("note", note) for note in size.notes]
    lines += [("" if place else "assumes", line) for place, line in enumerate(size.assumptions)]
    return "\n".join(f"{label:9}{text}" for label, text in lines)


def _value(size: Size) -> str:
    if size.unknown in COUNTS:
        before = "" if size.value == "1" else ", and fails just before"
        return f"{size.symbol} = {size.value}   (certified: holds from here on{before})"
    sign, way = ("≥", "up") if size.above else ("≤", "down")
    return f"{size.symbol} {sign} {size.value}   (rounded {way})"


def _table_text(result: Table) -> str:
    rows = result.table()
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]

    def line(cells: list[str]) -> str:
        middle = (cell.rjust(width) for cell, width in zip(cells[1:-1], widths[1:], strict=False))
        return "  ".join([cells[0].ljust(widths[0]), *middle, cells[-1]])

    warnings = [f"warning: {warning}" for warning in result.warnings]
    return "\n".join([result.setting, "", *map(line, rows), *[""] * bool(warnings), *warnings])


def _list(lines: Sequence[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>" if lines else ""


def _table(caption: str, rows: list[list[str]]) -> str:
    def line(tag: str, cells: list[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(line("td", cells) for cells in rows[1:])
    return f"<table><caption>{escape(caption)}</caption>{line('th', rows[0])}{body}</table>"
