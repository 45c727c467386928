"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

DOCUMENTS = ("latex", "markdown", "html", "pdf")

output = click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    help="Write here, not to standard output.",
)
assignments = click.argument("values", nargs=-1, metavar="[NAME=VALUE]...")


def formats(*more: str) -> Decorator:
    """`--format`, which always offers text and JSON."""
    choice = click.Choice(["text", "json", *more])
    return click.option("--format", type=choice, default="text", help="The form of the result.")


def flag(*names: str, help: str) -> Decorator:
    return click.option(*names, is_flag=True, help=help)


fragment = flag("--fragment", help="LaTeX without a preamble, to paste.")


def document(format: str, is_fragment: bool) -> str:
    return "fragment" if is_fragment and format == "latex" else format


def given(help: str) -> Decorator:
    return click.option("--given", multiple=True, metavar="TEXT", help=help)
