"""Applying a rule to premises, and settling the side conditions that are left."""

from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, attempt
from derive.prover.facts import is_arithmetic, is_elementary
from derive.prover.matching import match
from derive.prover.real.decide import plausible, prove_real
from derive.prover.rules import Stuck, mp, need, restated
from derive.terms import Eq, Implies, Operand, Term, as_term, fresh, rational, replace

SIDE_WORK = 200


def within(context: Context, units: float, goal: Term) -> Theorem | None:
    """`context.prove` on a share of the budget."""

    def search() -> Theorem | None:
        with context.limited(units):
            return context.prove(goal)

    return attempt(search)


def holds(context: Context, goal: Term, deep: bool = True) -> Theorem | None:
    """A side condition: by cheap means, else by real analysis on a small budget."""

    def search() -> Theorem | None:
        with context.limited(SIDE_WORK):
            return prove_real(context, goal, deep) if is_arithmetic(goal) else context.prove(goal)

    return context.easy(goal) or attempt(search)


def perhaps(context: Context, goal: Term) -> Theorem | None:
    """The same, for a condition that is as likely to be false."""
    return context.recall(goal) or (holds(context, goal) if plausible(context, goal) else None)


def strict_sign(context: Context, term: Term) -> int:
    """1 or −1 where `holds` gives term > 0 or term < 0, and otherwise 0."""
    if (value := rational(term)) is not None:
        return (value > 0) - (value < 0)
    return 1 if perhaps(context, term > 0) else -1 if perhaps(context, term < 0) else 0


def follows(context: Context, goal: Term, *premises: Theorem) -> Theorem:
    """By arithmetic from these premises alone."""
    return need(
        context.arith(goal, *premises, work=100_000)
        or context.arith(goal, *premises, integers=True)
    )


def by_replacing(context: Context, goal: Term, term: Term, bound: Theorem) -> Theorem | None:
    """Prove the goal with a bound on the term in the term's place."""
    left, right = bound.conclusion.args
    value = right if left == term else left
    if value == term:
        return None
    stronger = replace(goal, {term: value})
    if (
        not worth_trying(context, stronger)
        or (found := within(context, 2 * SIDE_WORK, stronger)) is None
    ):
        return None
    return context.arith(goal, bound, found) or holds(context.knowing(bound, found), goal)


def deduce(context: Context, rule: Theorem, /, *premises: Theorem, **named: Operand) -> Theorem:
    """The rule's conclusion. Its symbols are named, or found by matching guards with the premises.

    The premises come in the order of their guards. The guards between them are side conditions.
    """
    symbols = rule.conclusion.symbols
    values = {symbol: as_term(named[symbol.name]) for symbol in symbols if symbol.name in named}
    formula, pending = rule.conclusion, list(premises)
    proofs: list[Theorem | None] = []
    while isinstance(formula, Implies):
        found = match(formula.left, pending[0].conclusion, symbols, values) if pending else None
        values = values if found is None else found
        proofs.append(None if found is None else pending.pop(0))
        formula = formula.right
    if pending or len(values) < len(symbols):
        raise Stuck
    theorem = logic.instantiate(rule, values)
    context.search.spend(theorem.conclusion.size / 400)
    for proof in proofs:
        theorem = mp(theorem, proof or need(holds(context, theorem.conclusion.args[0])))
    return theorem


def last_changed(theorem: Theorem, equation: Theorem) -> Theorem:
    """From R(…, a) and a = b, conclude R(…, b), whatever the other arguments are."""
    old, new = logic.sides(equation)
    if old == new:
        return theorem
    if old in theorem.conclusion.args[:-1]:
        # Congruence would change both places, so it is applied to a pattern instead.
        rule = _last_argument(theorem.conclusion, old, new)
        return mp(rule, equation, theorem)
    return restated(theorem, equation)


def _last_argument(formula: Term, old: Term, new: Term) -> Theorem:
    before = fresh("a", [formula, new])
    after = fresh("b", [before])
    same = Eq(before, after)
    change = logic.congruence(formula.rebuild([*formula.args[:-1], before]), logic.assume(same))
    rule = logic.discharge(same, logic.tautology(Implies(*logic.sides(change)), change))
    return logic.instantiate(rule, {before: old, after: new})


def cost(term: Term) -> float:
    """The work of one step on a term: each binds a variable in all of it."""
    return 0.5 + term.size / 60


def worth_trying(context: Context, goal: Term) -> bool:
    """Samples can rule a goal out only if it has no binder, because they do not look inside one."""
    return not is_elementary(goal) or plausible(context, goal)
