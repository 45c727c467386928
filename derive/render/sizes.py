"""Sizes, comparisons and score differences, in Markdown or LaTeX."""

from derive.render.escape import latex_text
from derive.sizing.results import Size, Table


def size_latex(size: Size) -> str:
    """For math mode. Where there is neither a formula nor a value, a comment says why."""
    return size.latex or size.as_latex() or f"% {latex_text(size.reason or '')}"


def size_markdown(size: Size) -> str:
    return f"$${size.as_latex()}$$" if size.as_latex() else size.reason or ""


def table_markdown(result: Table) -> str:
    heading, *rows = ([cell.replace("|", r"\|") for cell in row] for row in result.table())
    rule = ["---", *["---:"] * (len(heading) - 2), "---"]
    lines = [f"| {' | '.join(cells)} |" for cells in (heading, rule, *rows)]
    warnings = [f"\nWarning: {warning}." for warning in result.warnings]
    return "\n".join([result.setting, "", *lines, *warnings])
