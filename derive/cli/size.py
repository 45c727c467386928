"""`derive size`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from derive.cli import options
from derive.cli.output import as_json, complain, emit
from derive.errors import InputError
from derive.render.escape import printable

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
@options.fragment
@options.formats(*options.DOCUMENTS)
@options.output
def size(
    bound: str,
    values: tuple[str, ...],
    unknown: str | None,
    digits: int | None,
    sides: int | None,
    anytime: bool,
    proof: bool,
    fragment: bool,
    format: str,
    output: Path | None,
) -> None:
    """Solve a bound for a sample size, radius or risk.

    BOUND is an inequality in LaTeX or SymPy, a library name, or binomial. A VALUE is a number such
    as 0.05, 1e-9, 1/3, 2^100 or 5%.
    """
    from derive.sizing import sizes
    from derive.sizing.values import read_assignments

    if proof and format == "json":
        raise InputError("--proof writes a document: choose another --format")
    if digits is None:
        digits = 30 if format == "json" else 6
    given = read_assignments(values)
    result = sizes.size(bound, given, unknown=unknown, digits=digits, sides=sides, anytime=anytime)
    if proof:
        _prove(
            result, options.document("markdown" if format == "text" else format, fragment), output
        )
    else:
        emit(_rendered(result, format), output)
    if result.value is None and not result.missing:
        sys.exit(NO_VALUE)


def _rendered(result: "Size", format: str) -> str | bytes:
    from derive.render.sizes import size_latex, size_markdown

    match format:
        case "text":
            return printable(str(result))
        case "json":
            return as_json(result.as_json())
        case "latex":
            return size_latex(result)
        case "markdown":
            return size_markdown(result)
    from derive.render.export import document

    return document([size_markdown(result)], format)


def _prove(result: "Size", format: str, output: Path | None) -> None:
    from derive.checker.run import check_text
    from derive.render.export import as_markdown, document
    from derive.render.size_proof import size_passage

    parts = [size_passage(result)]
    emit(document(parts, format), output)
    if not check_text(as_markdown(parts)).proved:
        complain(
            "the checker does not prove every step of this document; `derive check` says which"
        )
        sys.exit(NOT_PROVED)
