"""The option by which a benchmark runs only some of its cases."""

import argparse


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("--every", type=int, default=1, metavar="K", help="run each K-th case")
    return made
