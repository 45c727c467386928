"""`derive show`."""

from typing import Annotated, Literal

import typer

from derive.cli.output import Output, as_json, emit
from derive.cli.progress import progress_bar


def show(
    name: Annotated[str | None, typer.Argument(help="A theorem. With none, all of them.")] = None,
    proof: Annotated[bool, typer.Option("--proof", help="With the proofs.")] = False,
    reasons: Annotated[
        bool, typer.Option(help="Check the proofs, to give the reason for each line.")
    ] = True,
    fragment: Annotated[
        bool, typer.Option("--fragment", help="LaTeX without a preamble, to paste.")
    ] = False,
    format: Annotated[
        Literal["text", "json", "latex", "markdown", "html", "pdf"],
        typer.Option(help="The form of the result."),
    ] = "text",
    output: Output = None,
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
