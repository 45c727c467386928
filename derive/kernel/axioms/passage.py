"""Passing to the limit under an expectation."""

from derive.kernel.axioms._axiom import axiom
from derive.kernel.schematic import X, X_i, Y, approach, b, i
from derive.terms import (
    Abs,
    Eventually,
    Tends,
    almost_surely,
    expect,
    integrable,
    lam,
)

# Every approach is decided by sequences, so the theorems for sequences give these.
DOMINATED_LIMIT = axiom(
    integrable(Y),
    Eventually(approach, lam(i, almost_surely(Abs(X_i) <= Y))),
    almost_surely(Tends(approach, lam(i, X_i), X)),
    integrable(X) & Tends(approach, lam(i, expect(X_i)), expect(X)),
)
FATOU = axiom(
    Eventually(approach, lam(i, integrable(X_i) & almost_surely(X_i >= 0))),
    Tends(approach, lam(i, expect(X_i)), b),
    almost_surely(Tends(approach, lam(i, X_i), X)),
    integrable(X) & (expect(X) <= b),
)
