"""A statement in a layout: the same statement about real parameters only.

Wherever the constraints of the layout hold, the ground statement means what the original does in
that model. What the layout cannot express raises `Unsupported`, or becomes an unknown node.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from math import inf
from typing import Any

from derive import terms
from derive.kernel.definedness import obligations
from derive.kernel.evaluate import truth
from derive.refuter import binders, laws, nodes, randomness, sequences
from derive.refuter.functions import shape_of
from derive.refuter.members import Index, Members
from derive.refuter.nodes import Unsupported
from derive.refuter.sources import Source, Space
from derive.refuter.structure import CONVERGENCE, indices, is_random
from derive.terms import FALSE, OMEGA, ONE, TRUE, App, Lam, Num, Sym, Term, eq, rational


class Grounding:
    """Call it on a closed term. Inside a random variable, the sample point is OMEGA."""

    def __init__(self, members: Members) -> None:
        self.members = members
        self.space: Space = members.space
        self.memo: dict[Term, Term] = {n: Num(size) for n, size in members.layout.sizes}
        self.opened: dict[Sym, Fraction | float] = {}  # bound variables, each with its `least`
        self.defining: set[Sym] = set()  # members whose definitions are being grounded
        self.laws: dict[Term, Term] = {}  # of the placeholders that were given one

    def __call__(self, term: Term) -> Term:
        if (known := self.memo.get(term)) is not None:
            return known
        self.space.spend()
        nested = type(term) in randomness.RULES and any(
            OMEGA in x.symbols for x in term.args if x.args
        )
        result = (Grounding._nested if nested else _RULES.get(type(term), Grounding._plain))(
            self, term
        )
        self.memo[term] = result
        return result

    def _plain(self, term: Term) -> Term:
        args = [self(arg) for arg in term.args]
        if all(new is old for new, old in zip(args, term.args, strict=True)):
            return term
        result = term.rebuild(args)
        if not result.symbols and isinstance(result, _FOLDED):
            return {True: TRUE, False: FALSE, None: result}[truth(result)]
        return result

    def _nested(self, term: Term) -> Term:
        """An expectation that sees the outer sample point, for which that is just a number."""
        outer = [
            x for x in nodes.subterms([term]) if isinstance(x, App) and x.arguments[-1] == OMEGA
        ]
        if not outer or any(x.loose or x.sort != terms.REAL for x in outer):
            raise Unsupported
        held: dict[Term, Sym] = {x: self.open("y") for x in outer}
        inner = self(terms.replace(term, held))
        return terms.substitute(inner, {y: self(x) for x, y in held.items()})

    def sample(self, variable: Term) -> Term:
        """A random variable or an event, in terms of placeholders."""
        if OMEGA in variable.symbols:
            raise Unsupported
        return self(terms.apply(variable, [OMEGA]))

    def open(self, name: str, least: Fraction | float = -inf) -> Sym:
        variable = self.members.new(name)
        self.opened[variable] = least
        return variable

    def close(self, variable: Sym, body: Term) -> Lam:
        if self.moving(variable, body):
            raise Unsupported
        return terms.lam(variable, body)

    def moving(self, variable: Sym, body: Term) -> list[Source]:
        """The sources in `body` that change with a bound variable."""
        sources = self.space.touched(body)
        return [source for source in sources if source.depends_on(variable)]

    def least(self, index: Term) -> Fraction | float:
        return binders.least(index, self.opened)

    def is_fixed(self, term: Term) -> bool:
        return not any(x in self.opened or x in self.space.source_of for x in term.symbols)

    def require(self, condition: Term) -> None:
        """Narrow the model."""
        if not self.is_fixed(condition):
            raise Unsupported
        self.members.constraints.append(condition)

    def can_require(self, low: Term, high: Term) -> bool:
        return self._is_range(low, high) or (self.is_fixed(low) and self.is_fixed(high))

    def require_range(self, low: Term, high: Term) -> None:
        """The ends are integers, and in order."""
        if not self._is_range(low, high):
            self.require(terms.IsInt(low) & terms.IsInt(high) & (low <= high))

    def _is_range(self, low: Term, high: Term) -> bool:
        return isinstance(low, Num) and -inf < self.least(low) <= self.least(high)

    def function(self, function: Lam) -> Lam:
        if function.over != terms.REAL:
            raise Unsupported
        variable = self.open(function.name)
        return self.close(variable, self(function(variable)))

    def _limit(self, term: Term) -> Term:
        approach, function, *rest = term.args
        late = inf if approach == terms.ALONG_INTEGERS else -inf
        n = self.open("n", late)
        body, simpler = terms.apply(function, [n]), None
        if late > 0 and isinstance(body, terms.Prob) and OMEGA not in body.symbols:
            simpler = sequences.limiting_probability(self, n, body.event)
        closed = self.close(n, self(body) if simpler is None else simpler)
        return term.rebuild([self(approach), closed, *map(self, rest)])

    def _quantifier(self, formula: terms.Forall | terms.Exists) -> Term:
        recurring = sequences.recurrence(self, formula)
        return binders.quantifier(self, formula) if recurring is None else recurring

    def _guarded(self, formula: terms.Connective) -> Term:
        left, conjunction = self(formula.left), isinstance(formula, terms.And)
        if left == FALSE:
            return FALSE if conjunction else TRUE
        pairs = [
            set(part.args) for part in map(_inequation, terms.conjuncts(left)) if part is not None
        ]
        if pairs and not left.symbols.isdisjoint(self.opened):
            memo, self.memo = self.memo, dict(self.memo)  # what is learnt here holds only here
            self.space.distinct += pairs
            right = self(formula.right)
            del self.space.distinct[-len(pairs) :]
            self.memo = memo
        else:
            right = self(formula.right)
        if left == TRUE:
            return right
        if right == TRUE and (conjunction or not obligations(left)):
            return left if conjunction else TRUE
        return formula.rebuild([left, right])

    def _comparison(self, formula: terms.Relation) -> Term:
        """A running maximum reaches a level when some term does, which `_ever` can count."""
        top = formula.args[0] if isinstance(formula.args[0], terms.Maximum) else formula.args[1]
        if self.members.layout.alike and isinstance(top, terms.Maximum) and OMEGA in top.symbols:
            t = self.members.new("t")
            instance = formula.rebuild([top.function(t) if x is top else x for x in formula.args])
            self.require_range(self(top.low), self(top.high))
            join = terms.for_each if top is formula.left else terms.for_some
            return self(join(t, top.low, top.high, instance))
        return self._plain(formula)

    def _shape(self, formula: terms.Shape) -> Term:
        if (shape := shape_of(formula)) and shape[0] in self.members.functions:
            head, wanted = shape
            if wanted in self.members.functions[head].shapes:
                return TRUE
        return formula.rebuild([self(formula.function)])

    def _application(self, term: App) -> Term:
        head, members = term.head, self.members
        if term.arguments[-1].sort == terms.OUTCOME and term.arguments[-1] != OMEGA:
            raise Unsupported
        index = tuple(map(self, indices(term)))
        if head in members.functions:
            candidate = members.functions[head]
            value = candidate.of(index)
            if not candidate.at(_X).symbols and any(map(obligations, index)):
                return value + 0 * reduce(
                    terms.Add, index
                )  # a constant function still needs its argument
            return nodes.Attempt(value) if obligations(candidate.at(_X)) else value
        if not is_random(head) and head.result == terms.BOOL:
            return terms.InRange(reduce(terms.Add, index), ONE, Num(members.top))
        return self._member(head, index)

    def _member(self, head: Sym, index: Index) -> Term:
        members = self.members
        self.space.spend()
        for place, i in enumerate(index):
            if obligations(i) and rational(i) is None:
                raise Unsupported
            uniform = members.is_uniform(head, place)
            value = rational(i)
            if (
                members.structure.endless
                and not uniform
                and max(self.least(i), value or 0) >= members.top
            ):
                value = Fraction(members.top)
            if value is not None:
                index = (*index[:place], Num(value), *index[place + 1 :])
            elif (
                not uniform
                or (is_random(head) and self.space.touched(i))
                or not (members.layout.alike or members.follows_limit(head) or not self.is_fixed(i))
            ):
                return self._cases(head, index, place)
        if not is_random(head):
            return members.number(head, index)
        if head in self.defining:
            raise Unsupported
        self.defining.add(head)
        try:
            return self._random(head, index)
        finally:
            self.defining.remove(head)

    def _random(self, head: Sym, index: Index) -> Term:
        members = self.members
        if head in members.structure.minimisers:
            return self._minimiser(head)
        if head in members.structure.laws:
            return self._lawful(head, index)
        if members.follows_limit(head):
            return sequences.member(self, head, index[0])
        return members.variable(head, index)

    def _cases(self, head: Sym, index: Index, place: int) -> Term:
        """A member whose index is not a number: one of the first few, or else unknown."""
        event = head.result == terms.BOOL
        result: Term = nodes.UNDECIDED if event else nodes.UNREACHED
        for k in range(self.members.top, 0, -1):
            member = self._member(head, (*index[:place], Num(k), *index[place + 1 :]))
            test = eq(index[place], k)
            result = (
                (test & member) | (~test & result) if event else terms.Ite(test, member, result)
            )
        return result

    def _lawful(self, head: Sym, index: Index) -> Term:
        pattern, law = self.members.structure.laws[head]
        scalars = self.members.structure.scalars
        values = {
            x: i
            for x, i in zip(pattern, index, strict=True)
            if isinstance(x, Sym) and x not in scalars
        }
        law = terms.substitute(law, values)
        # A parameter such as P(X = 1) is chosen freely, and the hypothesis then checks it.
        free = [
            self.members.number(Sym(head.name, serial=-1 - k), ())
            if x.sort == terms.REAL and any(map(is_random, x.symbols))
            else x
            for k, x in enumerate(law.args)
        ]
        law = self(law.rebuild(free))
        self.require(laws.is_a_law(law))
        placeholder = self.members.lawful(head, index, law)
        self.laws[placeholder] = law
        return placeholder

    def _minimiser(self, head: Sym) -> Term:
        """The first index at which the objective is least."""
        _, guard, objective = self.members.structure.minimisers[head]
        span = self(guard)
        size = rational(span.high) if isinstance(span, terms.InRange) and span.low == ONE else None
        if size is None or not 1 <= size <= 12:
            raise Unsupported
        best: Term = ONE
        lowest = self(objective(1))
        for h in range(2, int(size) + 1):
            value = self(objective(h))
            best, lowest = terms.Ite(value < lowest, Num(h), best), terms.Min(value, lowest)
        self.members.terms[head, ()] = best
        return best


def _inequation(formula: Term) -> Term | None:
    if isinstance(formula, terms.Not) and isinstance(formula.operand, terms.Eq):
        return formula.operand
    return formula if isinstance(formula, terms.Lt) else None


_X = Sym("x")
_FOLDED = (terms.Relation, terms.InRange, terms.IsInt, terms.Not)
_RULES: dict[type[Term], Callable[[Grounding, Any], Term]] = {
    App: Grounding._application,
    Lam: Grounding.function,
    terms.Le: Grounding._comparison,
    terms.Lt: Grounding._comparison,
    terms.And: Grounding._guarded,
    terms.Implies: Grounding._guarded,
    terms.Forall: Grounding._quantifier,
    terms.Exists: Grounding._quantifier,
    terms.Series: binders.series,
    terms.Summable: binders.series,
    **dict.fromkeys(terms.Indexed.__subclasses__(), binders.indexed),
    **dict.fromkeys(terms.Extremum.__subclasses__(), binders.extremum),
    **dict.fromkeys(terms.Shape.__subclasses__(), Grounding._shape),
    **dict.fromkeys(
        (terms.Limit, terms.Tends, terms.TendsToInfinity, terms.Eventually), Grounding._limit
    ),
    **dict.fromkeys(CONVERGENCE, sequences.convergence),
    **randomness.RULES,
}
