"""How the proofs of single steps add up. This file is trusted, as the kernel is.

Steps are proved at the same time, each from earlier ones that are only assumed. A `Support` says
what a claim rests on once those are accounted for: at all values of the symbols at which its
`formulas` hold, the claim is defined and true, provided that the `unproved` steps are.
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from derive.kernel.definedness import defined, finiteness, obligations
from derive.kernel.theorem import RuleError, Theorem
from derive.prover.problem import Lemma, Problem
from derive.terms import (
    REAL,
    AlmostSurely,
    And,
    App,
    Bound,
    Eq,
    Eventually,
    Forall,
    HasLaw,
    Implies,
    Integrable,
    IsInt,
    Lam,
    Le,
    Not,
    Or,
    Prob,
    Relation,
    SameLaw,
    Sym,
    Term,
    conjuncts,
    forall,
    implication,
)


def hypotheses_used(theorem: Theorem, problem: Problem) -> frozenset[Term]:
    """What the theorem assumes, once it is seen to answer the problem."""
    allowed = {*problem.hypotheses, *problem.lines, *(lemma.validity for lemma in problem.lemmas)}
    if (
        type(theorem) is not Theorem
        or theorem.conclusion != And(defined(problem.claim), problem.claim)
        or not theorem.hypotheses <= allowed
    ):
        raise RuleError("the prover answered another question")
    return theorem.hypotheses


def granted(assumed: Iterable[Term]) -> tuple[Term, ...]:
    """A hypothesis implies its own definedness."""
    parts = [part for formula in assumed for part in conjuncts(formula)]
    return tuple(dict.fromkeys([*parts, *(duty for part in parts for duty in _implied(part))]))


def _implied(hypothesis: Term) -> list[Term]:
    """One alternative may excuse another: "1/x > 2 or x = 0" does not say that x ≠ 0."""
    if isinstance(core(hypothesis), Or):
        return finiteness(hypothesis)
    return [duty for duty in obligations(hypothesis) if not _narrows_a_range(core(duty))]


def _narrows_a_range(condition: Term) -> bool:
    """From "g(x) ≤ √x for all x" it must not follow that every x is non-negative."""
    return isinstance(condition, Relation | Not | Or | IsInt) and _has_bare_variable(condition, 0)


def _has_bare_variable(term: Term, depth: int) -> bool:
    """Whether a real variable that is bound outside occurs, other than as an index or argument."""
    if term.loose <= depth or isinstance(term, App):
        return False
    if isinstance(term, Bound):
        return term.sort == REAL
    return any(_has_bare_variable(arg, depth + isinstance(term, Lam)) for arg in term.args)


def with_finiteness(claim: Term, hypotheses: Sequence[Term]) -> tuple[Term, ...]:
    """The hypotheses, and what the convention adds to them for this claim."""
    return tuple(dict.fromkeys([*hypotheses, *conventional(finiteness(claim), hypotheses)]))


def conventional(formulas: Iterable[Term], hypotheses: Sequence[Term]) -> list[Term]:
    """Those formulas which say that an expectation is finite whose law is left open."""
    finite = [formula for formula in formulas if isinstance(core(formula), Integrable)]
    fixed = _of_fixed_law(hypotheses) if finite else set()
    return [formula for formula in finite if random_symbols(formula) - fixed]


def core(formula: Term) -> Term:
    """What a formula says, under its quantifiers and guards."""
    while isinstance(formula, Implies | Forall | AlmostSurely | Eventually | Lam):
        formula = formula.args[-1]
    return formula


def random_symbols(term: Term) -> set[Sym]:
    return {symbol for symbol in term.symbols if "outcome>" in symbol.signature}


def _of_fixed_law(hypotheses: Sequence[Term]) -> set[Sym]:
    fixed: set[Sym] = set()
    links = []
    # An infinite mean passes along an inequality too.
    has_infinite = any(
        isinstance(h, Not) and isinstance(h.operand, Integrable) for h in map(core, hypotheses)
    )
    for hypothesis in hypotheses:
        match core(hypothesis):
            case HasLaw(variable) | Not(Integrable(variable)):
                fixed |= random_symbols(variable)
            case Eq(Prob(event)) if isinstance(hypothesis, Forall):  # a mass function or a tail
                fixed |= random_symbols(event)
            case Le(_, Prob(Lam(Relation(Bound(), tail)))):  # a tail that may be heavy
                fixed |= random_symbols(tail)
            case SameLaw(left, right):
                links.append((random_symbols(left), random_symbols(right)))
            case Eq(left, right) if any(isinstance(t, AlmostSurely) for t in hypothesis.walk()):
                links.append((random_symbols(left), random_symbols(right)))
            case Relation(left, right) if has_infinite:
                links.append((random_symbols(left), random_symbols(right)))
    for _ in links:
        for one, other in links:
            if (one and one <= fixed) or (other and other <= fixed):
                fixed |= one | other
    return fixed


@dataclass(frozen=True)
class Support:
    formulas: frozenset[Term] = frozenset()
    unproved: frozenset[int] = frozenset()
    cited: frozenset[str] = frozenset()

    def __or__(self, other: "Support") -> "Support":
        return Support(
            self.formulas | other.formulas, self.unproved | other.unproved, self.cited | other.cited
        )

    def cut(self, formula: Term, proof: "Support") -> "Support":
        """With one of the formulas replaced by what its own proof rests on."""
        return Support(self.formulas - {formula}, self.unproved, self.cited) | proof


@dataclass(frozen=True)
class Offer:
    """What earlier steps give to a later one: ∀ `variables` (`antecedents` → `claim`).

    With a `name` it is a lemma, which holds whatever any of its symbols stands for. The `sources`
    come strictly earlier in one fixed order, so that no proof can rest on itself.
    """

    sources: tuple[int, ...]
    claim: Term
    antecedents: tuple[Term, ...] = ()
    variables: tuple[Sym, ...] = ()
    name: str | None = None

    @property
    def lemma(self) -> Lemma:
        return Lemma(self.name or "", self.antecedents, self.claim)

    @property
    def formula(self) -> Term:
        """The hypothesis that a theorem has when its proof used this offer."""
        return self._closed(self.claim) if self.name is None else self.lemma.validity

    def support(self, proof: Support) -> Support:
        """What `formula` rests on, given what `claim` does."""
        rest = proof.formulas.difference(self.antecedents)
        if self.name is not None:
            # A condition on the source's own symbols says nothing of other instances.
            unproved = proof.unproved.union(self.sources) if rest else proof.unproved
            return Support(frozenset(), unproved, proof.cited)
        # An expectation that one case writes need be finite only in that case.
        local = {
            f for f in rest if isinstance(core(f), Integrable) or f.symbols & {*self.variables}
        }
        closed = (self._closed(f) if f in local else f for f in rest)
        return Support(frozenset(closed), proof.unproved, proof.cited)

    def _closed(self, formula: Term) -> Term:
        formula = implication(self.antecedents, formula)
        for variable in self.variables:
            formula = forall(variable, formula)
        return formula


def unmet(
    support: Support, scope: Container[Term], hypotheses: Sequence[Term], is_exacting: bool
) -> set[Term]:
    """A step is proved when this is empty, and so is `support.unproved`.

    An expectation that an earlier line writes is finite by convention, but not for a theorem,
    nor where the text speaks of heavy tails: those are exacting.
    """
    missing = {formula for formula in support.formulas if formula not in scope}
    return missing if is_exacting else missing.difference(conventional(missing, hypotheses))
