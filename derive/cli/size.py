"""`derive size`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from derive.cli.output import Output, as_json, complain, emit
from derive.errors import InputError

if TYPE_CHECKING:
    from derive.sizing.results import Size

NO_VALUE, NOT_PROVED = 1, 3

Assignments = Annotated[
    list[str] | None,
    typer.Argument(metavar="NAME=VALUE...", help="Such as 0.05, 1e-9, 1/3, 2^100 or 5%."),
]


def size(
    bound: Annotated[
        str, typer.Argument(help="An inequality in LaTeX or SymPy, a library name, or binomial.")
    ],
    values: Assignments = None,
    unknown: Annotated[
        str | None,
        typer.Option("--for", metavar="NAME", help="By default the symbol with no value, else n."),
    ] = None,
    digits: Annotated[
        int | None, typer.Option(help="Of a radius or risk. By default 6, and 30 in JSON.")
    ] = None,
    sides: Annotated[int | None, typer.Option(help="1 or 2, for a named bound.")] = None,
    anytime: Annotated[
        bool, typer.Option("--anytime", help="Allow a look after every sample.")
    ] = False,
    proof: Annotated[
        bool, typer.Option("--proof", help="Write the steps from the bound to the formula.")
    ] = False,
    format: Annotated[
        Literal["text", "json", "latex", "markdown"], typer.Option(help="How to write the result.")
    ] = "text",
    output: Output = None,
) -> None:
    """Solve a bound for a sample size, radius or risk."""
    from derive.render.sizes import size_latex, size_text
    from derive.sizing import sizes
    from derive.sizing.values import read_assignments

    if proof and format == "json":
        raise InputError("--proof writes a document: choose --format latex or markdown")
    if digits is None:
        digits = 30 if format == "json" else 6
    given = read_assignments(values or [])
    result = sizes.size(bound, given, unknown=unknown, digits=digits, sides=sides, anytime=anytime)
    if proof:
        _prove(result, "latex" if format == "latex" else "markdown", output)
    elif format == "json":
        emit(as_json(result.as_json()), output)
    elif format == "markdown":
        emit(f"$${result.as_latex()}$$" if result.as_latex() else result.reason or "", output)
    else:
        emit(size_latex(result) if format == "latex" else size_text(result), output)
    if result.value is None and not result.missing:
        raise typer.Exit(NO_VALUE)


def _prove(result: "Size", format: Literal["latex", "markdown"], output: Output) -> None:
    from derive.checker.run import check_text
    from derive.render.size_proof import proof_document

    document = proof_document(result, format)
    emit(document, output)
    if any(step.verdict != "proved" for step in check_text(document, format).steps):
        complain(
            "the checker does not prove every step of this document; `derive check` says which"
        )
        raise typer.Exit(NOT_PROVED)
