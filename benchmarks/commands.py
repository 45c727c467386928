"""Time each command from outside, beside `python -c "import sympy"`: python -m benchmarks.commands

A time is the best of three by the wall clock.
"""

import compileall
import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import sampling, tables
from derive.checker.kept import PACKAGE

DERIVE = [sys.executable, "-m", "derive"]
SAMPLE = r"Let $X_1, \dots, X_n$ be i.i.d. "
BOTH = SAMPLE + r"with mean $\mu$ and variance $\sigma^2$, taking values in $[0, 1]$."
COMMANDS = {
    "`--help`": ["--help"],
    "`check`, one real step": ["check", "-e", r"1 + x \le e^x"],
    "`check`, one probability step": ["check", "-e", r"P(|X| \ge 2) \le E[X^2]/4"],
    "`size hoeffding`": ["size", "hoeffding", "epsilon=0.05", "delta=0.01"],
    "`size pac`, 2¹⁰⁰⁰ hypotheses": ["size", "pac", "H=2^1000", "epsilon=1e-9", "delta=1e-300"],
    "`size binomial`, worst p, ε = 0.001": ["size", "binomial", "epsilon=0.001", "delta=0.01"],
    "`compare`": ["compare", "p=0.9", "epsilon=0.01", "delta=0.05"],
    "`ab`, a million items": ["ab", "a=0.911", "b=0.91", "n=10^6"],
    "`bound`, Poisson": ["bound", r"P(X \ge t)", "--given", r"X \sim \mathrm{Poisson}(\lambda)"],
    "`bound`, a range and a variance": ["bound", r"P(|\bar X_n - \mu| \ge t)", "--given", BOTH],
    "`bound`, coins": ["bound", r"P(|\bar X_n - p| \ge t)", "--given", SAMPLE + "Bernoulli($p$)."],
    "`implies`": ["implies", "l2", "distribution"],
    "`show`": ["show"],
    "`show hoeffding --proof`, as LaTeX": ["show", "hoeffding", "--proof", "--format", "latex"],
    "`plot bounds`": ["plot", "bounds", "--format", "svg", "-o", os.devnull],
}


def timed(*command: str | Path, repeats: int = 1) -> float:
    """A command that fails is not timed: a check must prove every step."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    every = sampling.parser(__doc__).parse_args().every
    # As pip does on installing. A checkout has no bytecode under PYTHONDONTWRITEBYTECODE.
    compileall.compile_dir(PACKAGE, quiet=1)
    unit = timed(sys.executable, "-c", "import sympy", repeats=5)
    tables.heading("Command", "Seconds", "Times that import")
    tables.row('`python -c "import sympy"`', f"{unit:.2f}", "1.0")
    for label, arguments in list(COMMANDS.items())[::every]:
        seconds = timed(*DERIVE, *arguments, repeats=3)
        tables.row(label, f"{seconds:.2f}", f"{seconds / unit:.1f}")


if __name__ == "__main__":
    main()
