"""How many labelled steps derive decides: python -m benchmarks.steps

Times are CPU times in one process, after a warm-up, and include the search for a repair.
"""

import statistics

from benchmarks import sampling, tables
from benchmarks.cases import load
from benchmarks.real import run_derive, warm_up

SETS = {"prob": "Probability", "traps": "Traps for other tools"}


def main() -> None:
    every = sampling.parser(__doc__).parse_args().every
    warm_up()
    tables.heading("Set", "Decided", "Wrong", "Median, ms", "Longest, s")
    for file, title in SETS.items():
        cases = [case for case in load() if case.file == file][::every]
        outcomes = [(case.truth, run_derive(case)) for case in cases]
        times = [each.seconds for _, each in outcomes]
        tables.row(
            f"{title} (`{file}.toml`)",
            f"{sum(each.answer is truth for truth, each in outcomes)} of {len(cases)}",
            sum(each.answer is (not truth) for truth, each in outcomes),
            f"{1000 * statistics.median(times):.0f}",
            f"{max(times):.1f}",
        )


if __name__ == "__main__":
    main()
