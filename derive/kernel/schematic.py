"""The symbols in which axioms and lemmas are stated. Instances are asked for by these names."""

from derive.terms import APPROACH, BOOL, OMEGA, OUTCOME, REAL, Sym, arrow, lam

a, b, c, m, n, t, x, y, z = map(Sym, "abcmntxyz")
i, j, k, epsilon = map(Sym, ("i", "j", "k", r"\epsilon"))
approach = Sym("approach", APPROACH)
proposition = Sym("proposition", BOOL)
f, g = Sym("f", arrow(REAL, REAL)), Sym("g", arrow(REAL, REAL))
h = Sym("h", arrow(REAL, REAL, REAL))
p, q = Sym("p", arrow(REAL, BOOL)), Sym("q", arrow(REAL, BOOL))

# Random variables and events are already applied to the sample point.
X, Y, Z = (Sym(name, arrow(OUTCOME, REAL))(OMEGA) for name in "XYZ")
A, B = (Sym(name, arrow(OUTCOME, BOOL))(OMEGA) for name in "AB")
Xs = Sym("Xs", arrow(REAL, OUTCOME, REAL), subscripts=1)
As = Sym("As", arrow(REAL, OUTCOME, BOOL), subscripts=1)
X_i, A_i = Xs(i, OMEGA), As(i, OMEGA)

# The same as arguments of an operator: F is x ↦ f(x), and FAMILY is i ↦ ω ↦ Xᵢ.
F, G, P, Q = lam(x, f(x)), lam(x, g(x)), lam(x, p(x)), lam(x, q(x))
FAMILY = lam(i, lam(OMEGA, X_i))
