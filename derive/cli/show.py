"""`derive show`."""

from pathlib import Path

import click

from derive.cli import options
from derive.cli.output import as_json, emit
from derive.cli.progress import progress_bar


@click.command()
@click.argument("name", required=False)
@options.flag("--proof", help="With the proofs.")
@click.option(
    "--reasons/--no-reasons", default=True, help="Check the proofs, to give each line its reason."
)
@options.fragment
@options.formats(*options.DOCUMENTS)
@options.output
def show(
    name: str | None, proof: bool, reasons: bool, fragment: bool, format: str, output: Path | None
) -> None:
    """List the library and what is trusted, or print a theorem."""
    from derive.checker.library import library
    from derive.render.show import Shown

    with progress_bar() as progress:
        shown = Shown(name, proof, reasons, progress)
        result: str | bytes
        match format:
            case "text":
                result = shown.as_text()
            case "json":
                result = as_json(shown.as_data())
            case "latex":
                result = shown.as_latex(whole=False if fragment else None)
            case "markdown":
                result = shown.as_markdown()
            case "html":
                result = shown.as_html()
            case "pdf":
                result = shown.as_pdf()
    emit(result, output, [chapter.path for chapter in library().chapters])
