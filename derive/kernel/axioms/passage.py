"""Passing to the limit under an expectation."""

from derive.kernel.axioms._axiom import axiom
from derive.kernel.schematic import X, X_i, Y, approach, b, i, m
from derive.terms import (
    ALONG_INTEGERS,
    INFINITY,
    Abs,
    Eventually,
    Tends,
    almost_surely,
    expect,
    for_each,
    integrable,
    lam,
)

# Every approach is decided by sequences, so the theorem for sequences gives this one.
DOMINATED_LIMIT = axiom(
    integrable(Y),
    Eventually(approach, lam(i, almost_surely(Abs(X_i) <= Y))),
    almost_surely(Tends(approach, lam(i, X_i), X)),
    integrable(X) & Tends(approach, lam(i, expect(X_i)), expect(X)),
)
FATOU = axiom(
    for_each(i, m, INFINITY, integrable(X_i) & almost_surely(X_i >= 0) & (expect(X_i) <= b)),
    almost_surely(Tends(ALONG_INTEGERS, lam(i, X_i), X)),
    integrable(X) & (expect(X) <= b),
)
