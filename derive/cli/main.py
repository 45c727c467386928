"""The `derive` command. A command's file imports what is heavy only once it runs."""

import gc
import os
import sys

import click

from derive import __version__
from derive.cli import ab, bound, check, compare, implies, plot, show, size
from derive.cli.output import BAD_INPUT, complain
from derive.errors import InputError

INTERRUPTED = 130
FIRST_COLLECTION = 500_000  # allocations; about what loading the modules takes


@click.group(
    commands=[
        check.check,
        size.size,
        compare.compare,
        ab.ab,
        bound.bound,
        show.show,
        implies.implies,
        plot.plot,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="derive %(version)s")
def derive() -> None:
    """Check probability derivations, size samples and derive bounds."""


def main(arguments: list[str] | None = None) -> None:
    """Run the command and exit. With DERIVE_DEBUG set, a fault of ours shows its traceback."""
    try:
        sys.exit(derive.main(arguments, "derive", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except click.Abort:
        sys.exit(INTERRUPTED)
    except InputError as error:
        complain(str(error))
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        if os.environ.get("DERIVE_DEBUG"):
            raise
        complain(f"internal error ({type(error).__name__}: {error}); DERIVE_DEBUG=1 shows where")
    sys.exit(BAD_INPUT)


def program() -> None:
    """`main`, in a process of its own."""
    # Our arrays are small: threads for them would only slow start-up, and make forking unsafe.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Modules live to the end. Scanning them for garbage would slow both start-up and exit.
    gc.set_threshold(FIRST_COLLECTION)
    try:
        main()
    finally:
        gc.freeze()
