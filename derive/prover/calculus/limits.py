"""Finding limits, and deciding what eventually holds."""

from collections.abc import Callable
from typing import TypeVar

from derive import terms
from derive.kernel import logic
from derive.kernel.axioms import analysis, functions
from derive.kernel.ring import ring
from derive.kernel.schematic import a
from derive.kernel.theorem import Theorem
from derive.prover.calculus import laws
from derive.prover.calculus.convergence import by_continuity, tidied
from derive.prover.calculus.deduction import (
    cost,
    deduce,
    follows,
    holds,
    last_changed,
    perhaps,
    strict_sign,
)
from derive.prover.calculus.discrete import known_of
from derive.prover.calculus.eventually import Scope, definition
from derive.prover.calculus.expansions import Expander, Indeterminate
from derive.prover.calculus.laws import body_of, value_of
from derive.prover.calculus.values import equal, tidy
from derive.prover.context import Context, attempt, lemma, remembered
from derive.prover.elementary import exp_positive
from derive.prover.facts import is_arithmetic, is_opaque, relevant
from derive.prover.normal import algebra
from derive.prover.probability.settle import signs_in
from derive.prover.rules import Stuck, back, instance, is_trivial, left_of, need, right_of
from derive.terms import ZERO, Eventually, Lam, Log, Near, Tends, TendsToInfinity, Term, eq, ne

ORDERS = (0, 1, 2, 4)  # of the Taylor polynomials that are tried
Result = TypeVar("Result")


@lemma
def _sealing(context: Context) -> Theorem:
    return follows(context, eq(a, terms.Ite(terms.TRUE, a, ZERO)))


class Limits:
    """What is known of the terms in one variable, as it moves along one approach."""

    def __init__(self, context: Context, approach: Term, name: str = "x") -> None:
        self.scope = Scope(context, approach, name)
        self.known: dict[Term, Theorem] = {}  # finite limits
        self.unnamed: dict[Term, Theorem] = {}  # limits that are only said to exist
        self.sealed: set[Term] = set()  # convergent atoms, which expansions leave whole
        self.large: dict[Term, Theorem] = {}  # what tends to ∞, and serves as a scale
        self._irregular: set[Term] = set()
        self._outcomes: dict[Term, Theorem | None] = {}
        self._expanders = [Expander(self, order) for order in ORDERS]
        self._base: Term | None = None
        for fact in context.facts:
            self._heed(fact)

    def _heed(self, fact: Theorem) -> None:
        scope = self.scope
        match fact.conclusion:
            case Tends(approach, function) if approach == scope.approach:
                if fact.conclusion.value != terms.Limit(approach, function):
                    self.known[function(scope.x)] = fact
                elif value := _value_given(scope.context, fact.conclusion.value):
                    self.known[function(scope.x)] = last_changed(fact, value)
                else:
                    self.unnamed[function(scope.x)] = fact
            case TendsToInfinity(approach, function) if approach == scope.approach:
                self._outcomes[function(scope.x)] = fact
            case Eventually(approach) if approach == scope.approach:
                scope.learn(fact)
            case terms.Forall(Lam(terms.Implies(guard, _))) if scope.approach in _RISING:
                for start in _starts(guard):
                    scope.learn(laws.at_least(laws.moves(type(scope.approach)), start + 1))

    def constant(self, term: Term) -> Theorem:
        return tidy(self.scope.context, term)

    def named(self, term: Term) -> Theorem:
        """term = the same value as one atom, which algebra does not look into."""
        return instance(_sealing(), a=term)

    def seal(self, term: Term, limit: Theorem) -> Theorem:
        """`named`, for a term with this limit."""
        name = self.named(term)
        self.admit(self.carried(logic.symmetry(name), limit))
        return name

    def admit(self, limit: Theorem) -> None:
        """Let an atom with this limit be a coefficient."""
        atom = body_of(limit, self.scope.x)
        self.known[atom] = limit
        self.sealed.add(atom)

    def carried(self, equation: Theorem, limit: Theorem) -> Theorem:
        """From u = v eventually, and a limit of v, the same limit of u."""
        if is_trivial(equation):
            return limit
        scope = self.scope
        if isinstance(limit.conclusion, Tends):
            return deduce(scope.context, laws.congruent(), scope.eventually(equation), limit)
        below = follows(scope.context, right_of(equation) <= left_of(equation), equation)
        return deduce(scope.context, laws.pushed(), scope.eventually(below), limit)

    def through(self, equation: Theorem) -> Theorem:
        return self.carried(equation, self.regular(right_of(equation)))

    def regular(self, term: Term) -> Theorem:
        """A finite limit that continuity gives."""
        if term in self.known:
            return self.known[term]
        if self.scope.x not in term.symbols:
            return instance(laws.constant(), approach=self.scope.approach, c=term)
        if term in self._irregular:
            raise Stuck
        self.scope.context.search.spend(cost(term))
        self._irregular.add(term)
        try:
            self.known[term] = by_continuity(self, term)
        finally:
            # Only an atom stays marked: the limit of a part may yet be found by expansion.
            if term in self.known or not is_opaque(term):
                self._irregular.discard(term)
        return self.known[term]

    def outcome(self, term: Term) -> Theorem:
        """That the term tends to a tidy value, or that it or its negative tends to ∞."""
        if term not in self._outcomes:
            self._outcomes[term] = None
            found = attempt(self.regular, term)
            found = found and tidied(self.scope.context, found)
            self._outcomes[term] = (
                found
                or attempt(self.expanding, lambda each: each.outcome(term))
                or self.unnamed.get(term)
            )
        return need(self._outcomes[term])

    def finite(self, term: Term) -> Theorem:
        found = self.outcome(term)
        value_of(found)
        return found

    def expanding(self, action: Callable[[Expander], Result], deepest: int = ORDERS[-1]) -> Result:
        """The action's result, at the lowest order that tells."""
        for expander in self._expanders[: ORDERS.index(deepest) + 1]:
            try:
                return action(expander)
            except Indeterminate:
                continue
        raise Stuck

    def variable(self) -> Theorem:
        """x, in terms of something that tends to ∞."""
        scope, context = self.scope, self.scope.context
        x, approach = scope.x, scope.approach
        if isinstance(approach, Near):
            raise Stuck
        moving = laws.moves(type(approach))
        if not approach.args:
            self._base = body_of(moving, x)
            self.large[self._base] = moving
            return ring(x, x if self._base == x else -self._base)
        point, above = approach.args[0], isinstance(approach, terms.Above)
        gap = x - point if above else point - x
        positive = need(scope.inner.easy(gap > 0))
        self._base = 1 / gap
        if self._base not in self.large:
            small = last_changed(self.regular(gap), ring(value_of(self.regular(gap)), ZERO))
            self.large[self._base] = deduce(
                context, laws.reciprocal_grows(), small, scope.eventually(positive)
            )
        value = point + 1 / self._base if above else point - 1 / self._base
        return follows(context, eq(x, value), positive)

    def logged(self, term: Term, expander: Expander) -> Theorem:
        """A large term is e^(its logarithm), which is large too."""
        context, growth = self.scope.context, self.large[term]
        if Log(term) not in self.large:
            self.large[Log(term)] = deduce(context, laws.log_grows(), growth)
        expander.scale(Log(term))
        return logic.symmetry(deduce(context, functions.EXP_LOG, self._above_zero(term)))

    def _above_zero(self, term: Term) -> Theorem:
        far = self.scope.use(laws.at_least(self.large[term], terms.ONE))
        return follows(self.scope.context, term > 0, far)

    def slowest(self, expander: Expander) -> Term:
        """log log log x."""
        self.variable()
        term = self.scope.x if self._base is None else self._base
        for _ in range(3):
            self.logged(term, expander)
            term = Log(term)
        return term

    def lag(self, rate: Term) -> Theorem | None:
        """For ±(u − log … log u), with u large: which way it goes."""
        found = sorted(algebra.leaves(rate), key=lambda leaf: leaf.size)
        if len(found) != 2 or found[0] not in self.large:
            return None
        top, bottom = found
        for signed in (rate, -rate):
            if (same := attempt(ring, signed, top - bottom)) and (gap := self._gap(top, bottom)):
                return self.carried(same, gap)
        return None

    def _gap(self, top: Term, bottom: Term) -> Theorem | None:
        scope = self.scope
        if not isinstance(bottom, Log) or bottom.operand not in self.large:
            return None
        middle = bottom.operand
        last = deduce(scope.context, laws.log_lags(), self.large[middle])
        if middle == top:
            return last
        if (earlier := self._gap(top, middle)) is None:
            return None
        wider = follows(
            scope.context, top - middle <= top - bottom, scope.use(laws.at_least(last, ZERO))
        )
        return deduce(scope.context, laws.pushed(), scope.eventually(wider), earlier)

    def eventual(self, formula: Term) -> Theorem | None:
        """The formula at x, from what eventually holds."""
        inner = self.scope.inner
        if self.scope.x not in formula.symbols:
            return perhaps(self.scope.context, formula)
        if not is_arithmetic(formula):
            return inner.prove(formula)
        inner = inner.knowing(*known_of(inner, formula), *signs_in(inner, formula))
        if not self.sealed.intersection(formula.walk()) and (known := inner.easy(formula)):
            return known
        known = attempt(self._by_parts, formula)
        return known or (
            None if self.sealed.intersection(formula.walk()) else perhaps(inner, formula)
        )

    def _by_parts(self, formula: Term) -> Theorem | None:
        context = self.scope.context
        match formula:
            case terms.Relation(left, right) | terms.Not(terms.Relation(left, right)):
                return follows(context, formula, *self._signed(right - left))
            case terms.And(left, right):
                return logic.conjoin(need(self.eventual(left)), need(self.eventual(right)))
            case terms.Or(left, right):
                return follows(context, formula, need(self.eventual(left) or self.eventual(right)))
            case terms.Implies(left, right):
                return follows(context, formula, need(self.eventual(~left | right)))
            case terms.Not(terms.And(left, right)):
                return follows(context, formula, need(self.eventual(~left | ~right)))
            case terms.Not(terms.Or(left, right)):
                return follows(context, formula, need(self.eventual(~left & ~right)))
            case terms.InRange(point, low, high) | terms.Between(point, low, high):
                whole = isinstance(formula, terms.InRange)
                ends = [(u, v) for u, v in ((low, point), (point, high)) if u.sort == v.sort]
                parts = [u <= v if whole else u < v for u, v in ends] + [terms.IsInt(point)] * whole
                return follows(context, formula, *(need(self.eventual(part)) for part in parts))
        return None

    def _signed(self, term: Term) -> list[Theorem]:
        """Facts from which the eventual sign of the term follows."""
        if (limit := attempt(self.regular, term)) and (known := self._apart(limit)):
            return known

        def by_leading_term(expander: Expander) -> list[Theorem]:
            rate, weight, equation = expander.factor(term)
            limit = expander.limit(weight)
            if value_of(limit) == ZERO and weight != ZERO:
                raise Indeterminate
            return [equation, instance(exp_positive(), x=rate), *self._apart(limit)]

        return self.expanding(by_leading_term)

    def _apart(self, limit: Theorem) -> list[Theorem]:
        context = self.scope.context
        limit = tidied(context, limit)
        value = value_of(limit)
        if value == ZERO or not (apart := perhaps(context, ne(value, 0))):
            return []
        close = self.scope.use(laws.closer_than(context.knowing(apart), limit, terms.Abs(value)))
        sign = strict_sign(context, value)
        return [
            close,
            *([need(holds(context, value > 0 if sign > 0 else value < 0))] if sign else []),
        ]


_RISING = (terms.ALONG_INTEGERS, terms.UPWARD)


def _value_given(context: Context, limit: Term) -> Theorem | None:
    """A fact that the limit equals something other than a limit."""
    for fact in relevant(context, limit, rounds=1):
        if isinstance(fact.conclusion, terms.Eq) and limit in fact.conclusion.args:
            equation = fact if fact.conclusion.left == limit else logic.symmetry(fact)
            if not isinstance(right_of(equation), terms.Limit):
                return equation
    return None


def _starts(guard: Term) -> list[Term]:
    """The lower bounds, past 1, that a guard puts on its quantified variable."""
    found = []
    for part in terms.conjuncts(guard):
        match part:
            case (
                terms.InRange(terms.Bound(), low, terms.Infinity())
                | terms.Le(low, terms.Bound())
                | terms.Lt(low, terms.Bound())
            ):
                found += [] if low.loose or low == ZERO else [low]
    return found


@remembered
def limits_along(context: Context, approach: Term) -> Limits:
    return Limits(context, approach, "n" if approach == terms.ALONG_INTEGERS else "x")


def _sides(context: Context, approach: Term) -> list[Limits]:
    return [limits_along(context, side(*approach.args)) for side in (terms.Above, terms.Below)]


def limit_of(context: Context, approach: Term, function: Lam) -> Theorem | None:
    """`Tends(approach, f, value)`, or `TendsToInfinity` of f or of −f."""
    limits = limits_along(context, approach)
    found = attempt(limits.outcome, function(limits.scope.x))
    if isinstance(approach, Near) and (found is None or found in limits.unnamed.values()):
        found = attempt(_from_both_sides, context, approach, function) or found
    return found and logic.because("limit laws", found)


def _from_both_sides(context: Context, approach: Term, function: Lam) -> Theorem:
    above, below = (side.outcome(function(side.scope.x)) for side in _sides(context, approach))
    if isinstance(above.conclusion, TendsToInfinity):
        return deduce(context, laws.both_sides_grow(), above, below)
    below = last_changed(below, equal(context, value_of(below), value_of(above)))
    return deduce(context, laws.both_sides(), above, below)


def eventually(context: Context, approach: Term, predicate: Lam) -> Theorem | None:
    limits = limits_along(context, approach)
    if found := limits.eventual(predicate(limits.scope.x)):
        return limits.scope.eventually(found)
    if not isinstance(approach, Near):
        return None
    halves = [
        need(eventually(context, side.scope.approach, predicate))
        for side in _sides(context, approach)
    ]
    return back(definition(approach, predicate), logic.conjoin(*halves))


def prove_limit(context: Context, goal: Term) -> Theorem | None:
    """The tactic for `Eventually`, `Tends` and `TendsToInfinity`."""
    match goal:
        case Eventually(approach, predicate):
            return eventually(context, approach, predicate)
        case Tends(approach, function, value):
            found = need(limit_of(context, approach, function))
            if value == terms.Limit(approach, function):
                return last_changed(found, logic.symmetry(deduce(context, analysis.LIMIT, found)))
            same = eq(value_of(found), value)
            return last_changed(
                found, attempt(equal, context, *same.args) or need(context.prove(same))
            )
        case TendsToInfinity(approach, function):
            found = need(limit_of(context, approach, function))
            if found.conclusion == goal:
                return found
            limits = limits_along(context, approach)
            x = limits.scope.x
            return (
                limits.carried(ring(function(x), body_of(found, x)), found)
                if found.conclusion.args[2:] == ()
                else None
            )
    return None
