"""Markdown tables, printed a row at a time."""


def heading(*names: str) -> None:
    """The first column holds words, and the others numbers."""
    row(*names)
    print("|---" + "|---:" * (len(names) - 1) + "|")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
