"""Reasoning about a variable that is far enough along its approach."""

from derive.kernel import logic
from derive.kernel.axioms import analysis, limits
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import follows
from derive.prover.context import Context, lemma
from derive.prover.rules import Stuck, back, instance, mp, need, right_of, witness
from derive.terms import (
    FALSE,
    ONE,
    Above,
    AlongIntegers,
    Below,
    Downward,
    Eventually,
    Exists,
    IsInt,
    Lam,
    Near,
    Sym,
    Term,
    Upward,
    lam,
    ne,
)

_DEFINITIONS: dict[type, Theorem] = {
    AlongIntegers: analysis.EVENTUALLY_ALONG_INTEGERS,
    Upward: analysis.EVENTUALLY_UPWARD,
    Downward: analysis.EVENTUALLY_DOWNWARD,
    Above: analysis.EVENTUALLY_ABOVE,
    Below: analysis.EVENTUALLY_BELOW,
    Near: analysis.EVENTUALLY_NEAR,
}


def definition(approach: Term, predicate: Lam) -> Theorem:
    """What `Eventually` means for this approach."""
    point = {"a": approach.args[0]} if approach.args else {}
    return instance(_DEFINITIONS[type(approach)], p=predicate, **point)


def past(context: Context, approach: Term, predicate: Lam, distance: Term) -> Theorem:
    """Eventually P, where P holds past `distance` from 0, or within `distance` of the point."""
    meaning = definition(approach, predicate)
    if isinstance(approach, Near):
        halves = (
            past(context, side(approach.point), predicate, distance) for side in (Above, Below)
        )
        return back(meaning, logic.conjoin(*halves))
    existence = right_of(meaning)
    if not isinstance(existence, Exists):
        raise Stuck
    threshold = -distance if isinstance(approach, Downward | Below) else distance
    threshold = approach.args[0] + threshold if approach.args else threshold
    there = need(context.prove(existence.predicate(threshold)))
    return back(meaning, witness(existence.predicate, threshold, there))


@lemma
def _stays(context: Context, kind: type[Term]) -> Theorem:
    """What is plainly true of the variable, eventually."""
    a, x = Sym("a"), Sym("x")
    facts: dict[type, Term] = {
        AlongIntegers: IsInt(x) & (x >= 1),
        Upward: x >= 1,
        Downward: x <= -1,
        Above: a < x,
        Below: x < a,
        Near: ne(x, a),
    }
    approach = kind(a) if kind in (Above, Below, Near) else kind()
    return past(context, approach, lam(x, facts[kind]), ONE)


class Scope:
    """A fresh variable `x`. In `inner`, what eventually holds of it is assumed."""

    def __init__(self, context: Context, approach: Term, name: str = "x") -> None:
        self.context, self.approach = context, approach
        self.x = context.fresh(name)
        self.inner = context
        self._reasons: dict[Term, Theorem] = {}
        if type(approach) in _DEFINITIONS:
            plain = _stays(type(approach))
            self.learn(instance(plain, a=approach.args[0]) if approach.args else plain)

    def close(self, body: Term) -> Lam:
        return lam(self.x, body)

    def use(self, eventually: Theorem) -> Theorem:
        """From "eventually P", P(x)."""
        match eventually.conclusion:
            case Eventually(approach, predicate) if approach == self.approach:
                formula = predicate(self.x)
                self._reasons.setdefault(formula, eventually)
                return logic.assume(formula)
        raise Stuck

    def learn(self, eventually: Theorem) -> Theorem:
        """The same, and it joins the facts of `inner`."""
        return self.know(self.use(eventually))

    def know(self, fact: Theorem) -> Theorem:
        if fact.conclusion not in self.inner.known:
            self.inner = self.inner.knowing(fact)
        return fact

    def eventually(self, theorem: Theorem) -> Theorem:
        """From P(x), "eventually P"."""
        used = [formula for formula in self._reasons if formula in theorem.hypotheses]
        claims = [theorem.conclusion]
        for formula in used:
            theorem = logic.discharge(formula, theorem)
            claims.append(theorem.conclusion)
        always = instance(
            limits.EVENTUALLY_ALWAYS, approach=self.approach, p=self.close(claims.pop())
        )
        result = mp(always, logic.generalise(self.x, theorem))
        for formula, claim in zip(reversed(used), reversed(claims), strict=True):
            rule = instance(
                limits.EVENTUALLY_CONSEQUENCE,
                approach=self.approach,
                p=self.close(formula),
                q=self.close(claim),
            )
            result = mp(rule, result, self._reasons[formula])
        return result

    def somewhere(self, theorem: Theorem) -> Theorem:
        """What eventually holds and does not mention x, holds."""
        goal = theorem.conclusion
        absurd = follows(self.context, FALSE, theorem, logic.assume(~goal))
        never = logic.discharge(~goal, self.eventually(absurd))
        proper = instance(limits.EVENTUALLY_PROPER, approach=self.approach)
        return follows(self.context, goal, never, proper)
