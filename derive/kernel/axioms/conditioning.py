"""That a conditional expectation is a function of what it is conditioned on."""

from derive.kernel.axioms._axiom import axiom
from derive.kernel.schematic import X, Y, Z, c, f, h
from derive.terms import OMEGA, CondExpect, Term, almost_surely, eq, integrable, lam


def _given(body: Term, condition: Term = Z) -> Term:
    return CondExpect(lam(OMEGA, body), lam(OMEGA, condition), OMEGA)


_KNOWN = h(Z, _given(Y))

CONDITIONAL_CONSTANT = axiom(almost_surely(eq(_given(c), c)))
CONDITIONAL_MEASURABLE = axiom(
    integrable(Y),
    integrable(X),
    integrable(_KNOWN * X),
    almost_surely(eq(_given(_KNOWN * X), _KNOWN * _given(X))),
)
CONDITIONAL_TOWER = axiom(
    integrable(X), almost_surely(eq(_given(_given(X), f(Z)), _given(X, f(Z))))
)
