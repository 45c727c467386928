"""`derive bound`."""

from typing import Annotated, Literal

import typer

from derive.cli.output import Output, as_json, emit
from derive.render.escape import printable


def bound(
    probability: Annotated[str, typer.Argument(help=r"A tail in LaTeX, such as 'P(X \ge t)'.")],
    given: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Hypotheses, in words and LaTeX.")
    ] = None,
    format: Annotated[
        Literal["text", "json", "latex", "markdown", "html", "pdf"],
        typer.Option(help="The form of the result."),
    ] = "text",
    output: Output = None,
) -> None:
    """Derive each tail bound that the hypotheses allow, with its proof and sample size."""
    from derive.workbench import bounds

    found = bounds.bound(probability, given or ())
    if format == "json":
        emit(as_json(found.as_json()), output)
    elif format == "text":
        emit(printable(repr(found)), output)
    else:
        from derive.render.derivations import export

        emit(export(found, format), output)
