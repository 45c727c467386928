"""`derive size`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from derive.cli import options
from derive.cli.output import as_json, complain, emit
from derive.errors import InputError

if TYPE_CHECKING:
    from derive.sizing.results import Size

NO_VALUE, NOT_PROVED = 1, 3


@click.command()
@click.argument("bound")
@options.assignments
@click.option(
    "--for", "unknown", metavar="NAME", help="By default the symbol with no value, else n."
)
@click.option("--digits", type=int, help="Of a radius or risk. By default 6, and 30 in JSON.")
@click.option("--sides", type=int, help="1 or 2, for a named bound.")
@options.flag("--anytime", help="Allow a look after every sample.")
@options.flag("--proof", help="Write the steps from the bound to the formula.")
@options.formats("latex", "markdown")
@options.output
def size(
    bound: str,
    values: tuple[str, ...],
    unknown: str | None,
    digits: int | None,
    sides: int | None,
    anytime: bool,
    proof: bool,
    format: str,
    output: Path | None,
) -> None:
    """Solve a bound for a sample size, radius or risk.

    BOUND is an inequality in LaTeX or SymPy, a library name, or binomial. A VALUE is a number such
    as 0.05, 1e-9, 1/3, 2^100 or 5%.
    """
    from derive.render.sizes import size_latex, size_text
    from derive.sizing import sizes
    from derive.sizing.values import read_assignments

    if proof and format == "json":
        raise InputError("--proof writes a document: choose --format latex or markdown")
    if digits is None:
        digits = 30 if format == "json" else 6
    given = read_assignments(values)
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
        sys.exit(NO_VALUE)


def _prove(result: "Size", format: Literal["latex", "markdown"], output: Path | None) -> None:
    from derive.checker.run import check_text
    from derive.render.size_proof import proof_document

    document = proof_document(result, format)
    emit(document, output)
    if any(step.verdict != "proved" for step in check_text(document, format).steps):
        complain(
            "the checker does not prove every step of this document; `derive check` says which"
        )
        sys.exit(NOT_PROVED)
