"""The steps from a bound to its formula, as a theorem that `derive check` reads."""

from derive.render.derivations import declared
from derive.render.export import Passage
from derive.sizing.derivation import derivation
from derive.sizing.results import Size
from derive.sizing.values import COUNTS
from derive.terms import IsInt, Sym, conjunction
from derive.terms.latex import to_latex
from derive.terms.names import class_name


def size_passage(size: Size) -> Passage:
    steps = derivation(size)
    formula, *lines = (f"$${to_latex(line)}.$$" for line in steps.lines)
    counts = [symbol for symbol in steps.symbols if _is_count(size, symbol)]
    hypotheses = [*(claim for n in counts for claim in (IsInt(n), n >= 1)), *steps.hypotheses]
    implied = {n > 0 for n in counts} | {s >= 0 for s in steps.symbols if (s > 0) in hypotheses}
    opening = declared([h for h in hypotheses if h not in implied], conjunction(steps.lines))
    statement = "\n".join([*opening, f"Assume\n{formula}\nThen\n{lines[-1]}"])
    proof = "From the assumptions,\n" + "\nHence\n".join(lines)
    return Passage(statement, proof, "Solving a bound")


def _is_count(size: Size, symbol: Sym) -> bool:
    if symbol.name not in COUNTS:
        return bool(class_name(symbol))
    return symbol == size.symbol or size.sample[symbol].denominator == 1
