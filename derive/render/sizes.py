"""Sizes, comparisons and score differences, for a terminal, Markdown or LaTeX."""

from derive.render.escape import latex_text, printable
from derive.sizing.results import Comparison, Difference, Size
from derive.sizing.values import COUNTS


def size_text(size: Size) -> str:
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
    return printable("\n".join(f"{label:9}{text}" for label, text in lines))


def _value(size: Size) -> str:
    if size.unknown in COUNTS:
        before = "" if size.value == "1" else ", and fails just before"
        return f"{size.symbol} = {size.value}   (certified: holds from here on{before})"
    sign, way = ("≥", "up") if size.above else ("≤", "down")
    return f"{size.symbol} {sign} {size.value}   (rounded {way})"


def size_latex(size: Size) -> str:
    """For math mode. Where there is neither a formula nor a value, a comment says why."""
    return size.latex or size.as_latex() or f"% {latex_text(size.reason or '')}"


def table_text(result: Comparison | Difference) -> str:
    rows = result.table()
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]

    def line(cells: list[str]) -> str:
        middle = (cell.rjust(width) for cell, width in zip(cells[1:-1], widths[1:], strict=False))
        return "  ".join([cells[0].ljust(widths[0]), *middle, cells[-1]])

    warnings = [f"warning: {warning}" for warning in result.warnings]
    return "\n".join([result.setting, "", *map(line, rows), *[""] * bool(warnings), *warnings])


def table_markdown(result: Comparison | Difference) -> str:
    heading, *rows = ([cell.replace("|", r"\|") for cell in row] for row in result.table())
    rule = ["---", *["---:"] * (len(heading) - 2), "---"]
    lines = [f"| {' | '.join(cells)} |" for cells in (heading, rule, *rows)]
    warnings = [f"\nWarning: {warning}." for warning in result.warnings]
    return "\n".join([result.setting, "", *lines, *warnings])
