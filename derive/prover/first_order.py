"""Nested quantifiers over the integers, by naming witnesses and trying each one everywhere."""

from collections.abc import Callable, Iterator
from functools import reduce

from derive.kernel import logic
from derive.kernel.axioms.functions import CEILING
from derive.kernel.schematic import P, c, p, x
from derive.kernel.theorem import Theorem
from derive.prover.calculus.eventually import definition
from derive.prover.context import Context, attempt, lemma
from derive.prover.facts import atoms, contains, is_elementary, relevant
from derive.prover.isolate import isolate
from derive.prover.quantifiers import decisive, range_of
from derive.prover.rules import Stuck, eliminate, instance, mp, need, right_of, witness
from derive.terms import (
    ALONG_INTEGERS,
    REAL,
    ZERO,
    App,
    Ceil,
    Connective,
    Eventually,
    Exists,
    Forall,
    Iff,
    Implies,
    Indicator,
    Infinity,
    IsInt,
    Lam,
    Le,
    Lt,
    Max,
    Not,
    Sym,
    Term,
    apply,
    forall,
    lam,
)

ROUNDS = 4
MOST_POINTS = 10
MOST_INSTANCES = 150


def _quantified(formula: Term, holds: bool) -> Iterator[tuple[Term, bool]]:
    """Each outermost quantifier, with the truth value at which it tells something."""
    match formula:
        case Not(inner):
            yield from _quantified(inner, not holds)
        case Implies(left, right):
            yield from (*_quantified(left, not holds), *_quantified(right, holds))
        case Iff():
            for part in formula.args:
                yield from (*_quantified(part, True), *_quantified(part, False))
        case Connective():
            for part in formula.args:
                yield from _quantified(part, holds)
        case Forall() | Exists():
            yield formula, holds
        case Eventually(approach) if approach == ALONG_INTEGERS:
            yield formula, holds


@lemma
def _decisive_integer(context: Context, kind: Callable[[Lam], Term]) -> Theorem:
    """Where only integers can decide a quantifier, an integer does."""
    whole = kind(P)
    given = forall(x, IsInt(x) | (~p(x) if kind is Exists else p(x)))
    decides = lam(x, IsInt(x) & Iff(whole, p(x)))
    named = logic.assume(Iff(whole, p(c)))
    either = [named, logic.specialise(logic.assume(given), c), _at(whole, ZERO)]
    for point in (c, ZERO):
        found = witness(decides, point, logic.assume(decides(point)))
        either.append(logic.discharge(decides(point), found))
    theorem = need(context.arith(Exists(decides), *either))
    return logic.discharge(given, eliminate(decisive(kind), c, theorem))


def _at(atom: Term, point: Term) -> Theorem:
    """∀x p(x) → p(point), or p(point) → ∃x p(x)."""
    if isinstance(atom, Exists):
        there = atom.predicate(point)
        return logic.discharge(there, witness(atom.predicate, point, logic.assume(there)))
    return logic.discharge(atom, logic.specialise(logic.assume(atom), point))


class _Tableau:
    """`facts` hold once each witness in `named` is what its existence theorem says."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.facts: list[Theorem] = []
        self.named: list[tuple[Theorem, Sym]] = []
        self.points: dict[Term, None] = {}
        self._seen: set[tuple[Term, object]] = set()
        self._universal: list[Forall | Exists] = []

    def _is_new(self, atom: Term, use: object) -> bool:
        new = (atom, use) not in self._seen
        self._seen.add((atom, use))
        return new

    def read(self, formula: Term, holds: bool) -> None:
        for atom, value in _quantified(formula, holds):
            if not self._is_new(atom, value):
                continue
            if isinstance(atom, Eventually):
                self.facts.append(definition(atom.approach, atom.predicate))
                self.read(right_of(self.facts[-1]), value)
            elif isinstance(atom, Forall | Exists) and isinstance(atom, Forall) == value:
                self._universal.append(atom)
                self.points.update(dict.fromkeys((range_of(atom) or ())[:1]))
                self._pass_thresholds(atom)
            else:
                self._name(atom, value)

    def _pass_thresholds(self, atom: Forall | Exists) -> None:
        """An integer past the k at which a comparison such as |X| > 1/k turns."""
        index = self.context.fresh("k")
        test = atom.predicate(index).args[-1] if range_of(atom) else None
        if isinstance(test, Le | Lt) and not any(index in a.symbols for a in atoms(test) if a.args):
            edge = isolate(index, test.left, test.right)
            if edge is not None:
                self.facts += [instance(CEILING, x=edge + 1)]
                self.points[Ceil(edge + 1)] = None

    def _name(self, atom: Term, holds: bool) -> None:
        """z3 reasons well only about terms that a premise calls integers."""
        predicate, constant = atom.args[0], self.context.fresh("c")
        rule = instance(_decisive_integer(type(atom)), p=predicate)
        wanted = apply(rule.conclusion.args[0].args[0], [constant])
        if whole := self.context.arith(wanted):
            existence = mp(rule, logic.generalise(constant, whole))
            self.points[constant] = None
        else:
            existence = instance(decisive(type(atom)), p=predicate)
            self.facts.append(instance(CEILING, x=constant))
            self.points[Ceil(constant)] = None
        self.named.append((existence, constant))
        self.facts.append(logic.assume(apply(existence.conclusion.args[0], [constant])))
        self.read(apply(predicate, [constant]), holds)

    def extend(self) -> bool:
        """Try each point so far, and an integer past them all, in each universal statement."""
        points = list(self.points)[:MOST_POINTS] or [ZERO]
        if len(points) > 1:
            latest = reduce(Max, points)
            self.facts.append(instance(CEILING, x=latest))
            points.append(Ceil(latest))
        pairs = [(atom, point) for atom in self._universal for point in points]
        pairs = [pair for pair in pairs if self._is_new(*pair)]
        for atom, point in pairs[: max(MOST_INSTANCES - len(self.facts), 0)]:
            self.context.search.spend(0.1)
            self.facts.append(_at(atom, point))
            self.read(atom.predicate(point), isinstance(atom, Forall))
        return bool(pairs) and len(self.facts) <= MOST_INSTANCES


def by_witnesses(context: Context, goal: Term, *premises: Theorem) -> Theorem:
    """The goal, from these premises and arithmetic."""
    tableau = _Tableau(context)
    tableau.read(goal, False)
    for premise in premises:
        tableau.read(premise.conclusion, True)
    calls = (part for part in goal.walk() if isinstance(part, App))
    indices = (arg for call in calls for arg in call.args if arg.sort == REAL and not arg.loose)
    tableau.points.update(dict.fromkeys(indices))
    for _ in range(ROUNDS):
        more = tableau.extend()
        theorem = context.arith(goal, *premises, *tableau.facts, integers=True, work=100_000)
        if theorem:
            for existence, constant in reversed(tableau.named):
                theorem = eliminate(existence, constant, theorem)
            return theorem
        if not more:
            break
    raise Stuck


def _depth(formula: Term) -> int:
    own = isinstance(formula, Forall | Exists | Eventually)
    return own + max((_depth(arg) for arg in formula.args), default=0)


def by_nested_quantifiers(context: Context, goal: Term) -> Theorem | None:
    """The tactic, at one outcome, for events such as "infinitely often"."""
    from derive.prover.calculus.extrema import as_quantifier

    if not context.outcomes or context.outcomes[-1] not in goal.symbols:
        return None
    inside = [
        part.condition for part in goal.walk() if isinstance(part, Indicator) and not part.loose
    ]
    functions = {symbol for symbol in goal.symbols if symbol.domain}
    there = [
        fact
        for fact in context.facts
        if context.outcomes[-1] in fact.conclusion.symbols
        and not functions.isdisjoint(fact.conclusion.symbols)
    ]
    stated = (goal, *(fact.conclusion for fact in there))
    extrema = [found for test in inside if (found := attempt(as_quantifier, context, test))]
    if not (extrema or any(map(_is_nested, stated)) or _needs_integers(goal)):
        return None
    numbers = sorted((each for each in goal.symbols if each.sort == REAL), key=hash)
    plain = [fact for fact in relevant(context, *numbers) if is_elementary(fact.conclusion)]
    cases = [logic.tautology(Iff(each, each)) for each in inside]
    return by_witnesses(context, goal, *dict.fromkeys([*there, *plain, *cases, *extrema]))


def _needs_integers(goal: Term) -> bool:
    """Whether the goal has unions of different lengths, or one over thresholds."""
    found = [atom for atom in atoms(goal) if isinstance(atom, Forall | Exists) and range_of(atom)]
    calls = (part for atom in found for part in atom.walk() if isinstance(part, App))
    return len(set(map(range_of, found))) > 1 or (bool(found) and not any(c.loose for c in calls))


def _is_nested(formula: Term) -> bool:
    unbounded = contains(formula, Infinity | Eventually)
    return unbounded and _depth(formula) > 1
