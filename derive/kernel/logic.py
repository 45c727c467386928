"""The rules of logic and equality."""

from collections.abc import Mapping
from typing import Self

from derive.kernel.theorem import RuleError, Sequent, Theorem, inference
from derive.terms import (
    BOOL,
    REAL,
    AlmostSurely,
    And,
    Connective,
    Eq,
    Falsity,
    Forall,
    Formula,
    Iff,
    Implies,
    Not,
    Or,
    Sym,
    Term,
    Truth,
    Valid,
    implication,
    lam,
    replace,
    substitute,
)

MOST_ATOMS = 16  # a truth table has 2^atoms bits


class Same(Formula):
    """Equality at a sort other than real and bool, such as that of two binders."""

    left: Term
    right: Term

    def __new__(cls, left: Term, right: Term) -> Self:
        self = cls._build((left, right), (left.sort, left.sort), 0)
        self.left, self.right = left, right
        return self


def equation(left: Term, right: Term) -> Term:
    """=, ↔ or `Same`, as the sort demands."""
    if left.sort == REAL:
        return Eq(left, right)
    return Iff(left, right) if left.sort == BOOL else Same(left, right)


def sides(theorem: Theorem) -> tuple[Term, Term]:
    if isinstance(theorem.conclusion, Eq | Iff | Same):
        return theorem.conclusion.left, theorem.conclusion.right
    raise RuleError(f"{theorem.conclusion!r} is not an equation")


@inference
def assume(formula: Term) -> Sequent:
    """A ⊢ A."""
    return Sequent(frozenset([formula]), formula)


@inference
def cite(validity: Valid) -> Sequent:
    """Valid(A) ⊢ A. The hypothesis has no free symbol, so A can be instantiated at will."""
    if not isinstance(validity, Valid):
        raise RuleError(f"{validity!r} does not say that a statement is valid")
    return Sequent(frozenset([validity]), validity.statement)


@inference
def discharge(formula: Term, theorem: Theorem) -> Sequent:
    """From Γ, A ⊢ B, conclude Γ ⊢ A → B."""
    return Sequent(theorem.hypotheses - {formula}, Implies(formula, theorem.conclusion))


@inference
def modus_ponens(conditional: Theorem, premise: Theorem) -> Term:
    """From A → B or A ↔ B, and A, conclude B."""
    match conditional.conclusion:
        case Implies(left, right) | Iff(left, right) if left == premise.conclusion:
            return right
    raise RuleError(f"{premise.conclusion!r} is not the antecedent of {conditional.conclusion!r}")


@inference
def conjoin(left: Theorem, right: Theorem) -> Term:
    """From A and B, conclude A ∧ B."""
    return And(left.conclusion, right.conclusion)


@inference
def conjunct(theorem: Theorem, index: int) -> Term:
    """From A₀ ∧ A₁, conclude the part with this index."""
    if not isinstance(theorem.conclusion, And):
        raise RuleError(f"{theorem.conclusion!r} is not a conjunction")
    return theorem.conclusion.args[index]


@inference
def tautology(goal: Term, *premises: Theorem) -> Term:
    """Conclude what follows from the premises by truth tables."""
    formula = implication([premise.conclusion for premise in premises], goal)
    atoms = list(dict.fromkeys(_atoms(formula)))
    if len(atoms) > MOST_ATOMS:
        raise RuleError("too many atoms for a truth table")
    # Bit r of a column is the value in row r, so ~, & and | evaluate all rows at once.
    every_row = (1 << (1 << len(atoms))) - 1
    columns = {atom: every_row // ((1 << (1 << k)) + 1) for k, atom in enumerate(atoms)}
    if ~_column(formula, columns) & every_row:
        raise RuleError(f"{goal!r} does not follow by truth tables")
    return goal


def _atoms(formula: Term) -> list[Term]:
    if isinstance(formula, Connective | Not | Truth | Falsity):
        return [atom for part in formula.args for atom in _atoms(part)]
    return [formula]


def _column(formula: Term, columns: Mapping[Term, int]) -> int:
    match formula:
        case Truth():
            return -1
        case Falsity():
            return 0
        case Not(operand):
            return ~_column(operand, columns)
        case And(left, right):
            return _column(left, columns) & _column(right, columns)
        case Or(left, right):
            return _column(left, columns) | _column(right, columns)
        case Implies(left, right):
            return ~_column(left, columns) | _column(right, columns)
        case Iff(left, right):
            return ~(_column(left, columns) ^ _column(right, columns))
    return columns[formula]


def _require_arbitrary(variable: Sym, theorem: Theorem) -> None:
    if any(variable in hypothesis.symbols for hypothesis in theorem.hypotheses):
        raise RuleError(f"{variable!r} is not arbitrary: a hypothesis mentions it")


@inference
def generalise(variable: Sym, theorem: Theorem) -> Term:
    """From A(x) for an arbitrary x, conclude ∀x A(x), or for an outcome "almost surely A"."""
    _require_arbitrary(variable, theorem)
    body = lam(variable, theorem.conclusion)
    return Forall(body) if variable.sort == REAL else AlmostSurely(body)


@inference
def specialise(theorem: Theorem, value: Term) -> Term:
    """From ∀x A(x), conclude A(value)."""
    if not isinstance(theorem.conclusion, Forall):
        raise RuleError(f"{theorem.conclusion!r} is not universal")
    return theorem.conclusion.predicate(value)


@inference
def instantiate(theorem: Theorem, values: Mapping[Sym, Term]) -> Sequent:
    """Replace free symbols, in the hypotheses too."""
    hypotheses = frozenset(substitute(hypothesis, values) for hypothesis in theorem.hypotheses)
    return Sequent(hypotheses, substitute(theorem.conclusion, values))


@inference
def reflexivity(term: Term) -> Term:
    """a = a."""
    return equation(term, term)


@inference
def symmetry(theorem: Theorem) -> Term:
    """From a = b, conclude b = a."""
    left, right = sides(theorem)
    return equation(right, left)


@inference
def transitivity(first: Theorem, second: Theorem) -> Term:
    """From a = b and b = c, conclude a = c."""
    (left, middle), (again, right) = sides(first), sides(second)
    if middle != again:
        raise RuleError(f"{middle!r} and {again!r} differ")
    return equation(left, right)


@inference
def abstract(variable: Sym, theorem: Theorem) -> Term:
    """From a(x) = b(x) for an arbitrary x, conclude that x ↦ a and x ↦ b are the same."""
    _require_arbitrary(variable, theorem)
    left, right = sides(theorem)
    return Same(lam(variable, left), lam(variable, right))


@inference
def congruence(term: Term, *equations: Theorem) -> Term:
    """From a = b, conclude F(…, a, …) = F(…, b, …), changing direct arguments only."""
    values = dict(map(sides, equations))
    return equation(term, term.rebuild([values.get(arg, arg) for arg in term.args]))


@inference
def rewrite(term: Term, *equations: Theorem) -> Term:
    """From a = b, conclude that the term equals itself with b for each a, at any depth."""
    return equation(term, replace(term, dict(map(sides, equations))))


@inference
def because(reason: str, theorem: Theorem) -> Term:
    """The same theorem, marked with the reason that a reader is given."""
    return theorem.conclusion
