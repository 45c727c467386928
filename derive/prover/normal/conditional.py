"""The normal form of a conditional expectation: linearity, and taking out what is known."""

from functools import cache
from typing import TYPE_CHECKING

from derive.kernel import logic
from derive.kernel.axioms import conditioning, probability
from derive.kernel.schematic import f, x, y
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, attempt
from derive.prover.facts import atoms
from derive.prover.normal import algebra
from derive.prover.normal.independence import as_function, independent
from derive.prover.normal.operators import Expectation
from derive.prover.normal.separate import Pairs, combination, separate
from derive.prover.rules import Stuck, chain, instance, left_of, mp, need, right_of, then
from derive.prover.surely import at_outcomes, surely
from derive.terms import OMEGA, ONE, ZERO, CondExpect, Lam, Sym, Term, eq, lam, replace

if TYPE_CHECKING:
    from derive.prover.normal.form import Normaliser


@cache
def _taking_out() -> Theorem:
    """E[f(Z)·X | Z] = f(Z)·E[X | Z]."""
    rule = instance(conditioning.CONDITIONAL_MEASURABLE, Y=lam(OMEGA, ZERO), h=lam(x, lam(y, f(x))))
    return mp(rule, logic.conjunct(instance(probability.EXPECT_CONSTANT, c=0), 0))


class Conditional:
    """E[· | given] at an outcome of `context`. Bodies are terms in `mean.variable`."""

    def __init__(self, context: Context, atom: CondExpect) -> None:
        if atom.outcome not in context.outcomes or atom.outcome in atom.given.symbols:
            raise Stuck
        self.context, self.given, self.outcome = context, atom.given, atom.outcome
        self.mean = Expectation(context.home(lam(self._symbol(atom.outcome), atom)))

    @staticmethod
    def _symbol(outcome: Term) -> Sym:
        if not isinstance(outcome, Sym):
            raise Stuck
        return outcome

    def of(self, body: Term) -> Term:
        return CondExpect(self.mean.close(body), self.given, self.outcome)

    def law(self, rule: Theorem, *premises: Theorem, **values: Term) -> Theorem:
        """An almost sure law, at the outcome."""
        sure = self.mean.context.apply(rule, *premises, Z=self.given, **values)
        there = at_outcomes(self.context, sure)
        return next(each for each in there if self.outcome in each.conclusion.symbols)

    def monotone(self, inequality: Theorem) -> Theorem:
        low, high = map(self.mean.close, inequality.conclusion.args)
        sure = surely(self.mean.context, self.mean.variable, inequality)
        return self.law(probability.CONDITIONAL_MONOTONE, sure, X=low, Y=high)

    def congruent(self, equation: Theorem) -> Theorem:
        left, right = logic.sides(equation)
        everywhere = not any(self.mean.variable in each.symbols for each in equation.hypotheses)
        if everywhere and self.mean.close(left) != self.given:
            return logic.congruence(self.of(left), logic.abstract(self.mean.variable, equation))
        self.mean.context.remember(
            logic.conjunct(self.mean.transfer(equation, self.mean.finite(right)), 0)
        )
        orders = (
            need(self.context.arith(u <= v, equation)) for u, v in ((left, right), (right, left))
        )
        return need(
            self.context.arith(eq(self.of(left), self.of(right)), *map(self.monotone, orders))
        )

    def linear(self, pairs: Pairs, constant: Term) -> Theorem:
        if not pairs:
            return self.law(conditioning.CONDITIONAL_CONSTANT, c=constant)
        close, (weight, core) = self.mean.close, pairs[0]
        rest = combination(pairs[1:], constant)
        added = self.law(probability.CONDITIONAL_ADD, X=close(weight * core), Y=close(rest))
        fixed = lam(self.context.fresh("x"), weight)
        scaled = self.law(_taking_out(), X=close(core), f=fixed)
        return chain(
            added, logic.congruence(right_of(added), scaled, self.linear(pairs[1:], constant))
        )

    def _function(self, body: Term) -> tuple[Lam, Theorem] | None:
        outcome = self.mean.variable
        return attempt(as_function, self.mean.context, body, self.given(outcome), outcome)

    def split(self, core: Term) -> tuple[Term, Term, CondExpect | None]:
        """What is known of a monomial, the rest, and the conditional mean that the first holds."""
        means = [a for a in atoms(core) if isinstance(a, CondExpect) and a.given == self.given]
        hidden: dict[Term, Term] = {means[0]: ONE} if means else {}
        pieces = [algebra.monomial((power,)) for power in algebra.factors(core)]
        known = [piece for piece in pieces if self._function(replace(piece, hidden))]
        rest = algebra.product(piece for piece in pieces if piece not in known)
        return algebra.product(known), rest, means[0] if means else None

    def taken_out(self, known: Term, rest: Term, inner: CondExpect | None) -> Theorem:
        """E[known·rest | given] = known·E[rest | given]."""
        mean, letter = self.mean, self.context.fresh("u")
        found = self._function(known if inner is None else replace(known, {inner: letter}))
        if found is None:
            raise Stuck
        function, value = found
        if inner is None:
            rule = self.law(_taking_out(), X=mean.close(rest), f=function)
        else:
            value, point = logic.instantiate(value, {letter: inner}), self.context.fresh("z")
            values = {"Y": inner.variable, "h": lam(point, lam(letter, function(point)))}
            rule = self.law(conditioning.CONDITIONAL_MEASURABLE, X=mean.close(rest), **values)
        spelled = logic.congruence(left_of(value) * rest, value)
        here = logic.instantiate(value, {mean.variable: self.outcome})
        return chain(
            logic.symmetry(self.congruent(spelled)), rule, logic.congruence(right_of(rule), here)
        )

    def of_core(self, core: Term) -> Theorem | None:
        mean = self.mean
        known, rest, inner = self.split(core)
        if known != ONE:
            grouped = self.congruent(algebra.identity(mean.inner, core, known * rest))
            return chain(grouped, self.taken_out(known, rest, inner))
        if isinstance(core, CondExpect):
            source = core.given(mean.variable)
            function, value = as_function(
                mean.context, self.given(mean.variable), source, mean.variable
            )
            rule = instance(
                conditioning.CONDITIONAL_TOWER, X=core.variable, Z=core.given, f=function
            )
            sure = mean.context.apply(rule)
            (*_, there) = (
                t for t in at_outcomes(self.context, sure) if self.outcome in t.conclusion.symbols
            )
            return mp(logic.rewrite(there.conclusion, logic.abstract(mean.variable, value)), there)
        if apart := attempt(independent, mean, core, self.given(mean.variable)):
            return self.law(probability.CONDITIONAL_INDEPENDENT, apart, X=mean.close(core))
        return None


def conditional_expectation(context: Context, atom: CondExpect, form: "Normaliser") -> Theorem:
    given = Conditional(context, atom)
    mean = given.mean
    body = form(mean.inner, atom.variable(mean.variable))
    parts = separate(mean.inner, right_of(body), mean.variable)
    if parts.pairs == ((ONE, left_of(body)),) and parts.constant == ZERO:
        spread = logic.reflexivity(atom)
    else:
        mean.linear(parts.pairs, parts.constant)
        spread = chain(
            given.congruent(chain(body, parts.equation)), given.linear(parts.pairs, parts.constant)
        )
    steps = filter(None, (attempt(given.of_core, core) for _, core in parts.pairs))
    changes = [then(step, lambda value: form(context, value)) for step in steps]
    return chain(spread, logic.rewrite(right_of(spread), *changes))


def by_tower(mean: Expectation, core: Term) -> Theorem | None:
    """K·E[X | Z] is integrable with the mean of K·X, where K is known given Z."""
    for atom in (each for each in algebra.leaves(core) if isinstance(each, CondExpect)):
        if mean.variable in atom.variable.symbols | atom.given.symbols:
            continue
        given, factor = Conditional(mean.inner, atom), algebra.simplified(core / atom)
        if factor == ONE:
            return mean.context.apply(probability.TOWER, X=atom.variable, Z=atom.given)
        known, rest, inner = given.split(factor)
        if rest == ONE and given.mean.variable == mean.variable:
            body = atom.variable(mean.variable)
            pulled = given.taken_out(known, body, inner)
            both = mean.context.apply(probability.TOWER, X=mean.close(known * body), Z=atom.given)
            same = algebra.identity(mean.inner, core, right_of(pulled))
            return mean.carry(chain(same, logic.symmetry(pulled)), both)
    return None
