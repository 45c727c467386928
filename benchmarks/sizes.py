"""Sizes beside SymPy's `solve` and a SciPy scan: python -m benchmarks.sizes

Times are CPU seconds in one process, after a warm-up, with the bounds already parsed on both sides.
SymPy is stopped after 2 s on a case, which then counts as 2 s. It needs SciPy and a Unix.
"""

import signal
import statistics
import time
import tomllib
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import ceil, log
from pathlib import Path

import numpy as np
import sympy
from scipy.stats import binom

import derive
from benchmarks import sampling, tables
from derive.sizing.typed import read_bound
from derive.terms import Term

CASES = Path(__file__).parent.parent / "tests" / "cases" / "sizes.toml"
LIMIT = 2.0
BINOMIALS = [("1/2", "0.005", "0.01"), ("0.3", "0.005", "0.01"), ("1/2", "0.001", "0.01")]


class Stopped(BaseException):
    """Not an `Exception`, which SymPy would catch."""


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def stop(*_: object) -> None:
    raise Stopped


def sympy_seconds(bound: Term, unknown: str) -> float:
    gap = (bound.args[0] - bound.args[1]).to_sympy()
    gap = gap.xreplace({s: sympy.Symbol(s.name, positive=True) for s in gap.free_symbols})

    def solve() -> None:
        signal.setitimer(signal.ITIMER_PROF, LIMIT)
        with suppress(Stopped, Exception):  # a failure of the peer costs only its time
            sympy.solve(gap, sympy.Symbol(unknown, positive=True))
        signal.setitimer(signal.ITIMER_PROF, 0)

    return seconds(solve)


def scipy_scan(p: Fraction, epsilon: Fraction, delta: Fraction) -> int:
    """Every n up to the KL-Chernoff size at once, with exact cut-offs."""
    shares = (float(p - epsilon), float(p + epsilon))
    rate = min(q * log(q / p) + (1 - q) * log((1 - q) / (1 - p)) for q in shares)
    n = np.arange(1, ceil(log(2 / delta) / rate) + 1)
    low = n * (p - epsilon).numerator // (p - epsilon).denominator
    high = -(-n * (p + epsilon).numerator // (p + epsilon).denominator)
    risk = binom.cdf(low, n, float(p)) + binom.sf(high - 1, n, float(p))
    return int(n[risk > float(delta)][-1]) + 1


def closed_forms(every: int) -> None:
    cases = tomllib.loads(CASES.read_text(encoding="utf-8"))["case"][::every]
    warm = read_bound(r"e^{-x} \le y")[0]
    derive.size(warm, y=0.5).as_json()
    sympy_seconds(warm, "x")
    formulas, numbers, peer = [], [], []
    for case in cases:
        bound, unknown = read_bound(case["bound"])[0], case["unknown"]

        def answer(values: dict[str, str], bound: Term = bound, unknown: str = unknown) -> object:
            result = derive.size(bound, values, unknown=unknown)
            return result.formula, result.value

        formulas.append(seconds(partial(answer, {})))
        numbers.append(seconds(partial(answer, case["values"])))
        peer.append(sympy_seconds(bound, unknown))
    tables.heading(f"{len(cases)} bounds", "Median, ms", "Slowest, ms", "Total, s")
    rows = {"SymPy's solve": peer, "derive: formula": formulas, "derive: with the number": numbers}
    for name, times in rows.items():
        median, slowest = 1000 * statistics.median(times), 1000 * max(times)
        tables.row(name, f"{median:.1f}", f"{slowest:.0f}", f"{sum(times):.2f}")


def binomials(every: int) -> None:
    print()
    tables.heading("p, ε, δ", "N", "SciPy's N", "SciPy, ms", "derive, ms", "Worst p, ms")
    for p, epsilon, delta in BINOMIALS[::every]:
        worst = partial(derive.size, "binomial", epsilon=epsilon, delta=delta)
        given, scan = partial(worst, p=p), partial(scipy_scan, *map(Fraction, (p, epsilon, delta)))
        sizes = given().value, scan()
        times = [min(seconds(work) for _ in range(3)) for work in (scan, given, worst)]
        tables.row(f"{p}, {epsilon}, {delta}", *sizes, *(f"{1000 * x:.1f}" for x in times))


if __name__ == "__main__":
    signal.signal(signal.SIGPROF, stop)
    options = sampling.parser(__doc__).parse_args()
    closed_forms(options.every)
    binomials(options.every)
