"""Derived rules that need no search."""

from collections.abc import Callable, Iterable
from functools import reduce
from math import inf

from derive.kernel import enclose, evaluate, logic, numbers
from derive.kernel.axioms.functions import EXISTS
from derive.kernel.theorem import Theorem
from derive.terms import TRUE, And, Exists, Lam, Operand, Sym, Term, as_term, eq, lam


class Stuck(Exception):
    """This line of search fails. The nearest `attempt` tries the next."""


def need(theorem: Theorem | None) -> Theorem:
    if theorem is None:
        raise Stuck
    return theorem


def instance(theorem: Theorem, **values: Operand) -> Theorem:
    """An axiom or lemma at these values of its symbols. Function symbols take a `Lam`."""
    named = {symbol.name: symbol for symbol in theorem.conclusion.symbols}
    return logic.instantiate(theorem, {named[k]: as_term(v) for k, v in values.items()})


def mp(conditional: Theorem, *premises: Theorem) -> Theorem:
    return reduce(logic.modus_ponens, premises, conditional)


def parts(theorem: Theorem) -> list[Theorem]:
    """The conjuncts, at any depth."""
    if not isinstance(theorem.conclusion, And):
        return [theorem]
    return parts(logic.conjunct(theorem, 0)) + parts(logic.conjunct(theorem, 1))


def conjoin_all(theorems: Iterable[Theorem]) -> Theorem:
    """In the shape that `conjunction` builds."""
    backwards = list(theorems)[::-1]
    if not backwards:
        return logic.tautology(TRUE)
    return reduce(lambda rest, part: logic.conjoin(part, rest), backwards)


def discharge_all(formulas: Iterable[Term], theorem: Theorem) -> Theorem:
    """In the shape that `implication` builds."""
    return reduce(lambda rest, part: logic.discharge(part, rest), list(formulas)[::-1], theorem)


def left_of(equation: Theorem) -> Term:
    return logic.sides(equation)[0]


def right_of(equation: Theorem) -> Term:
    return logic.sides(equation)[1]


def is_trivial(equation: Theorem) -> bool:
    return left_of(equation) == right_of(equation)


def chain(*equations: Theorem) -> Theorem:
    """a = b, b = c, … give a = z. Also for ↔."""
    changes = [equation for equation in equations if not is_trivial(equation)]
    return reduce(logic.transitivity, changes) if changes else equations[0]


def then(equation: Theorem, step: Callable[[Term], Theorem]) -> Theorem:
    """Continue a = b by converting b."""
    return chain(equation, step(right_of(equation)))


def back(equivalence: Theorem, theorem: Theorem) -> Theorem:
    """From A ↔ B and B, conclude A."""
    return logic.modus_ponens(logic.symmetry(equivalence), theorem)


def rewritten(theorem: Theorem, *equations: Theorem) -> Theorem:
    """The theorem with each left side replaced by its right side."""
    return logic.modus_ponens(logic.rewrite(theorem.conclusion, *equations), theorem)


def restated(theorem: Theorem, *equations: Theorem) -> Theorem:
    """The theorem with direct arguments of its conclusion replaced."""
    return mp(logic.congruence(theorem.conclusion, *equations), theorem)


def cases(split: Term, if_true: Theorem, if_false: Theorem) -> Theorem:
    """From Γ, A ⊢ C and Γ, ¬A ⊢ C, conclude Γ ⊢ C."""
    halves = logic.discharge(split, if_true), logic.discharge(~split, if_false)
    left, right = Sym("left", "bool"), Sym("right", "bool")
    # Schematic, so that the size of A and C does not matter to the truth table.
    rule = logic.tautology((left >> right) >> ((~left >> right) >> right))
    return mp(instance(rule, left=split, right=if_true.conclusion), *halves)


def witness(predicate: Lam, value: Term, theorem: Theorem) -> Theorem:
    """From A(value), conclude ∃x A(x)."""
    meaning = instance(EXISTS, p=predicate)
    nowhere = right_of(meaning).args[0]
    refuted = logic.discharge(nowhere, logic.specialise(logic.assume(nowhere), value))
    return logic.tautology(Exists(predicate), meaning, refuted, theorem)


def eliminate(existence: Theorem, constant: Sym, theorem: Theorem) -> Theorem:
    """From ∃x A(x), and Γ, A(c) ⊢ C for an arbitrary c, conclude Γ ⊢ C."""
    if not isinstance(existence.conclusion, Exists):
        raise Stuck
    predicate = existence.conclusion.predicate
    supposed, goal = predicate(constant), theorem.conclusion
    if supposed not in theorem.hypotheses:
        return theorem
    left, right = Sym("left", "bool"), Sym("right", "bool")
    contrapose = instance(
        logic.tautology((left >> right) >> (~right >> ~left)), left=supposed, right=goal
    )
    absent = mp(contrapose, logic.discharge(supposed, theorem), logic.assume(~goal))
    nowhere = logic.discharge(~goal, logic.generalise(constant, absent))
    somewhere = mp(instance(EXISTS, p=predicate), existence)
    conclude = logic.tautology((~right >> left) >> (~left >> right))
    return mp(instance(conclude, left=nowhere.conclusion.args[1], right=goal), nowhere, somewhere)


def under(term: Term, variable: Sym, equation: Theorem) -> Theorem:
    """From a(x) = b(x), rewrite the argument x ↦ a(x) of the term."""
    if lam(variable, left_of(equation)) not in term.args:
        raise Stuck
    return logic.congruence(term, logic.abstract(variable, equation))


def evaluated(term: Term, most_bits: float = inf) -> Theorem | None:
    """term = its value, if that is a rational which takes at most so many bits."""
    try:
        number = evaluate.value(term)
    except (numbers.Undefined, numbers.Unknown):
        return None
    if not numbers.is_exact(number) or number.height_bits() > most_bits:
        return None
    return enclose.evaluate(eq(term, numbers.fraction(number)))
