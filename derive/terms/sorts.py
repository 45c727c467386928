"""The sorts of terms."""

from typing import TypeAlias

Sort: TypeAlias = str
REAL = "real"
BOOL = "bool"
OUTCOME = "outcome"  # the sample point ω
END = "end"  # a real or ±∞, which only the end of a range may be
APPROACH = "approach"  # how the variable of a limit moves
LAW = "law"


def arrow(*sorts: Sort) -> Sort:
    """The sort of a function: its arguments, then its result."""
    return ">".join(sorts)


def fits(sort: Sort, wanted: Sort) -> bool:
    return sort == wanted or (sort == REAL and wanted == END)


class SortError(TypeError):
    """A term that is ill-formed, and so cannot be built."""
