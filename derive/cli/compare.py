"""`derive compare`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from derive.cli.output import Output, as_json, emit
from derive.cli.size import Assignments

if TYPE_CHECKING:
    from derive.sizing.results import Comparison, Difference

TableFormat = Annotated[
    Literal["text", "json", "markdown"], typer.Option(help="How to write the table.")
]


def compare(
    values: Assignments = None,
    digits: Annotated[int, typer.Option(help="Of a radius or probability.")] = 4,
    format: TableFormat = "text",
    output: Output = None,
) -> None:
    """Set each bound beside the exact answer. Give two of n, epsilon and delta, and p if known."""
    from derive.sizing import comparison
    from derive.sizing.values import read_assignments

    emit(table(comparison.compare(read_assignments(values or []), digits=digits), format), output)


def table(result: "Comparison | Difference", format: str) -> str:
    from derive.render.sizes import table_markdown, table_text

    if format == "json":
        return as_json(result.as_json())
    return table_markdown(result) if format == "markdown" else table_text(result)
