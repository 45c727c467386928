"""`derive implies`."""

from typing import Annotated, Literal

import typer

from derive.cli.output import Output, as_json, emit

Mode = Literal["almost-sure", "l2", "l1", "probability", "distribution"]


def implies(
    premise: Annotated[Mode, typer.Argument(help="The mode that is assumed.")],
    conclusion: Annotated[Mode, typer.Argument(help="The mode that is asked about.")],
    limit: Annotated[Literal["constant"] | None, typer.Option(help="What the limit is.")] = None,
    format: Annotated[
        Literal["text", "json"], typer.Option(help="The form of the result.")
    ] = "text",
    output: Output = None,
) -> None:
    """Does one mode of convergence imply another? Gives a proof or a counterexample."""
    from derive.workbench import modes

    result = modes.implies(premise, conclusion, limit)
    emit(as_json(result.as_json()) if format == "json" else repr(result), output)
