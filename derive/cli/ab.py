"""`derive ab`."""

from derive.cli.compare import TableFormat, table
from derive.cli.output import Output, emit
from derive.cli.size import Assignments


def ab(values: Assignments = None, format: TableFormat = "text", output: Output = None) -> None:
    """Is the difference between two scores more than noise?

    Give a=SCORE b=SCORE n=ITEMS. Add disagree=SHARE for a paired test; delta=0.05 and power=0.8
    unless given.
    """
    from derive.sizing import scores
    from derive.sizing.values import read_assignments

    emit(table(scores.ab(read_assignments(values or [])), format), output)
