"""Series."""

from derive.kernel.theorem import Theorem
from derive.prover.context import Context
from derive.terms import Lam


def partial_sums_converge(context: Context, function: Lam) -> Theorem | None:
    return None
