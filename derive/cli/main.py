"""The `derive` command. A command's file imports what is heavy only once it runs."""

import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from derive import __version__
from derive.cli import ab, bound, check, compare, implies, plot, show, size
from derive.cli.output import BAD_INPUT, complain
from derive.errors import InputError

COMMANDS: list[Callable[..., None]] = [
    check.check,
    size.size,
    compare.compare,
    ab.ab,
    bound.bound,
    show.show,
    implies.implies,
    plot.plot,
]


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"derive {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Check probability derivations, size samples and derive bounds."""


def build() -> typer.Typer:
    # Plain help: loading Rich would take longer than all the rest of `--help`.
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
        callback=_root,
    )
    for command in COMMANDS:
        app.command()(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run the command and exit. With DERIVE_DEBUG set, a fault of ours shows its traceback."""
    # Our arrays are small: threads for them would only slow start-up, and make forking unsafe.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        build()(arguments, prog_name="derive")
    except InputError as error:
        complain(str(error))
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        if os.environ.get("DERIVE_DEBUG"):
            raise
        complain(f"internal error ({type(error).__name__}: {error}); DERIVE_DEBUG=1 shows where")
    sys.exit(BAD_INPUT)
