"""`derive.check`, whose result prints as a report and displays in a notebook."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

from derive.checker.inquiry import Options
from derive.checker.report import Report
from derive.checker.run import Checker
from derive.errors import InputError
from derive.reader.items import Format
from derive.render.check_data import as_data
from derive.render.check_text import as_text
from derive.workbench.setting import as_latex, declarations, listed


class Checked(Report):
    """`steps` has each step with its verdict, and `proved` says whether all of them are."""

    def __repr__(self) -> str:
        return "\n".join([*self.errors, as_text(self, verbose=len(self.steps) == 1)])

    def _repr_html_(self) -> str:
        from derive.render.check_html import as_fragment

        return as_fragment(self)

    def as_data(self) -> dict[str, Any]:
        """What `derive check --format json` prints."""
        return as_data(self)


def check(
    *paths: str | PathLike[str],
    formula: Any = None,
    given: object = (),
    text: str | None = None,
    format: Format = "markdown",
    library: bool = False,
    thorough: bool = False,
    explain: Sequence[int] = (),
    digits: int = Options.digits,
    jobs: int | None = None,
    timeout: float = Options.timeout,
    root: str | PathLike[str] | None = None,
) -> Checked:
    """Check files and folders, or a `text`, or one `formula` under the hypotheses `given`.

    A formula is LaTeX or SymPy. With `jobs=0` the work is done in this process, under no limit.
    """
    if bool(paths) + (formula is not None) + (text is not None) != 1:
        raise InputError("give one of: paths, text=, formula=")
    if listed(given) and formula is None:
        raise InputError("given= goes with formula=")
    if digits < 1 or not timeout > 0 or (jobs or 0) < 0:
        raise InputError("digits and timeout must be positive, and jobs not negative")
    options = Options(library, timeout, digits, frozenset(explain), thorough)
    with Checker(options, jobs) as checker:
        if text is not None:
            report = checker.text(text, format)
        elif formula is not None:
            hypotheses = [*declarations(formula, *listed(given)), *map(as_latex, listed(given))]
            report = checker.formula(as_latex(formula), hypotheses)
        else:
            report = checker.files(map(str, paths), None if root is None else str(root))
    return Checked(report.files)


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext derive` gives `%%derive`, which checks the Markdown of its cell."""

    def derive(line: str, cell: str) -> Checked:
        if line.split() not in ([], ["latex"], ["markdown"]):
            raise InputError("%%derive takes only `latex` or `markdown`")
        return check(text=cell, format="latex" if "latex" in line else "markdown")

    shell.register_magic_function(derive, "cell")
