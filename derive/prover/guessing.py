"""Guessing the instance of a general statement that fits a term, up to rearrangement.

A guess is only a set of values. Whoever uses it proves the instance's hypotheses, and that the
instance says something about the term.
"""

from collections.abc import Iterable

from derive.kernel.derivative import derivative
from derive.prover.context import Context, attempt
from derive.prover.facts import about, atoms, binds, is_elementary
from derive.prover.isolate import isolate
from derive.prover.matching import Values, match
from derive.prover.normal.algebra import coefficients, leaves, simplified
from derive.prover.normal.form import normalise
from derive.prover.probability.ranges import sign, value_range
from derive.prover.rules import Stuck, right_of
from derive.prover.shapes import affine, rescaled
from derive.prover.surely import at_outcome
from derive.terms import (
    OUTCOME,
    REAL,
    Abs,
    AlmostSurely,
    And,
    App,
    Div,
    Exp,
    Forall,
    Implies,
    IndependentFamily,
    Indexed,
    InRange,
    Lam,
    Le,
    Log,
    Mul,
    Pow,
    Relation,
    SubGaussian,
    Sum,
    Sym,
    Term,
    lam,
    substitute,
)

Local = tuple[Sym, ...]


class Guess:
    """Values for `unknowns`. A method that cannot make its arguments fit raises `Stuck`."""

    def __init__(self, unknowns: Iterable[Sym]) -> None:
        self.unknowns = frozenset(unknowns)
        self.values: Values = {}
        self._equations: list[tuple[Context, Term, Term, Local]] = []

    def fill(self, pattern: Term) -> Term:
        return substitute(pattern, self.values)

    def open_in(self, pattern: Term) -> frozenset[Sym]:
        return (pattern.symbols & self.unknowns).difference(self.values)

    def exactly(self, pattern: Term, term: Term, local: Local = ()) -> bool:
        found = match(self.fill(pattern), term, self.open_in(pattern), self.values, local)
        self.values = self.values if found is None else found
        return found is not None

    def align(self, context: Context, pattern: Term, term: Term, local: Local = ()) -> None:
        """Make the pattern equal the term. For a comparison, equivalent."""
        pattern = self.fill(pattern)
        if not self.open_in(pattern) or self.exactly(pattern, term, local):
            return
        outcome = next((v for v in local if v.sort == OUTCOME and v in pattern.symbols), None)
        if outcome is not None and isinstance(pattern, Relation) and isinstance(term, Relation):
            gaps = pattern.right - pattern.left, term.right - term.left
            self._align_affine(context, *gaps, outcome, local, any_scale=True)
        elif outcome is not None and pattern.sort == REAL:
            self._align_affine(context, pattern, term, outcome, local, any_scale=False)
        elif pattern.sort == REAL and not (binds(pattern) and type(pattern) is type(term)):
            self._equations.append((context, pattern, term, local))
        else:
            self._align_parts(context, pattern, term, local)

    def _align_parts(self, context: Context, pattern: Term, term: Term, local: Local) -> None:
        if self.exactly(pattern, term, local):
            return
        if type(pattern) is not type(term) or pattern.label != term.label:
            raise Stuck
        for part, other in zip(pattern.args, term.args, strict=True):
            inner, deeper = context, local
            while isinstance(part, Lam) and isinstance(other, Lam):
                variable, inner = _opened(inner, term, other)
                part, other, deeper = part(variable), other(variable), (variable, *deeper)
            self.align(inner, part, other, deeper)

    def _align_affine(
        self,
        context: Context,
        pattern: Term,
        term: Term,
        outcome: Sym,
        local: Local,
        any_scale: bool,
    ) -> None:
        (wanted, offset), (pairs, constant) = affine(pattern, outcome), affine(term, outcome)
        if not wanted or not pairs:
            raise Stuck
        weight, core = wanted[0]
        scale, first = next((pair for pair in pairs if pair[1] == core), pairs[0])
        if isinstance(core, Abs) and isinstance(first, Abs) and not self.open_in(core):
            ratio = simplified(first.operand / core.operand)
            if outcome not in ratio.symbols:
                scale, first = simplified(scale * ratio * sign(context, ratio)), core
        if isinstance(core, Sum):
            if not isinstance(first, Sum) or len(pairs) > 1:
                raise Stuck
            for end, other in zip(core.args[:2], first.args[:2], strict=True):
                self.exactly(end, other, local)
            weight = self.fill(weight)
        absorbs = len(wanted) == 1 and self._absorbs(core)
        if not absorbs and len(wanted) != len(pairs):
            raise Stuck
        # `size` is the multiple of the pattern's core that the term's random part is taken to be.
        size = scale
        if self.open_in(weight):
            size = -scale if absorbs and sign(context, scale) < 0 else scale
            self._equations.append((context, weight, size, local))
        elif any_scale:
            ratio = simplified(scale / weight)
            direction = sign(context, ratio)
            if not direction or (direction < 0 and not absorbs):
                raise Stuck
            size, constant = direction * scale, constant / (direction * ratio)
        elif absorbs:
            size = weight
        if absorbs and isinstance(core, Sum) and isinstance(first, Sum):
            index, inner = context.ranging(first.low, first.high, first.function.name)
            body = rescaled([(scale, first.function(index))], size)
            self.align(inner, core.function(index), body, (index, *local))
        elif absorbs:
            self._align_parts(context, core, rescaled(pairs, size), local)
        else:
            self._align_parts(context, core, first, local)
        self._equations.append((context, offset, constant, local))

    def _absorbs(self, core: Term) -> bool:
        """Whether the core can be made any random variable, or any sum."""
        body = core.function.body if isinstance(core, Sum) else core
        return isinstance(body, App) and body.head in self.open_in(body)

    def complete(self, context: Context, guards: tuple[Term, ...]) -> None:
        """Find the remaining values, from the equations met so far and from the guards."""
        self._solve_pending()
        for guard in guards:
            if self.open_in(guard):
                attempt(self._learn, context, guard, ())
                self._solve_pending()

    def _solve_pending(self) -> None:
        for context, pattern, term, local in list(self._equations):
            if len(self.open_in(pattern)) == 1:
                attempt(self._solve, context, pattern, term, local)

    def _solve(self, context: Context, pattern: Term, term: Term, local: Local) -> None:
        pattern = self.fill(pattern)
        if self.exactly(pattern, term, local):
            return
        holders = [atom for atom in atoms(pattern) if self.open_in(atom)]
        if len(holders) != 1 or binds(holders[0]):
            raise Stuck
        value = isolate(holders[0], pattern, term)
        if value is None or not self.exactly(holders[0], _tidy(context, value), local):
            raise Stuck

    def _learn(self, context: Context, guard: Term, local: Local) -> None:
        guard = self.fill(guard)
        if not self.open_in(guard) or self._from_facts(context, guard, local):
            return
        match guard:
            case And():
                for part in guard.args:
                    attempt(self._learn, context, part, local)
            case Forall(Lam(Implies(InRange(_, low, high), _)) as predicate):
                if not (low.loose or high.loose or self.open_in(low) or self.open_in(high)):
                    index, inner = context.ranging(low, high, predicate.name)
                    self._learn(inner, predicate(index).args[1], (index, *local))
            case AlmostSurely(event):
                outcome, inner = at_outcome(context)
                self._learn(inner, event(outcome), (outcome, *local))
            case Relation(left, right):
                self._learn_bound(context, left, right, 1, local)
                self._learn_bound(context, right, left, 0, local)
            case SubGaussian(variable, proxy) if not self.open_in(variable):
                self._solve(context, proxy, _proxy(context, variable), local)

    def _from_facts(self, context: Context, guard: Term, local: Local) -> bool:
        anchors = [s for s in guard.symbols if s.domain and s not in self.unknowns]
        if not anchors or (isinstance(guard, Relation) and is_elementary(guard)):
            return False
        facts = about(context, type(guard), guard)
        return any(self.exactly(guard, fact.conclusion, local) for fact in reversed(facts))

    def _learn_bound(
        self, context: Context, known: Term, bound: Term, end: int, local: Local
    ) -> None:
        """Let the bound be the value of the known side, or this end of its range."""
        if self.open_in(known) or not self.open_in(bound):
            return
        outcome = next((v for v in local if v.sort == OUTCOME and v in known.symbols), None)
        if outcome is None:
            value = None if is_elementary(known) else _stated_bound(context, known, end)
        else:
            value = value_range(context, known, outcome)[end]
        if value is not None:
            self._solve(context, bound, _tidy(context, value), local)


def _stated_bound(context: Context, term: Term, end: int) -> Term:
    """The bound that a fact puts on the term, or on each of its summands. Else the term itself."""
    if isinstance(term, Sum):
        index, inner = context.ranging(term.low, term.high, term.function.name)
        each = _stated_bound(inner, term.function(index), end)
        if each != term.function(index):
            return Sum(term.low, term.high, lam(index, each))
    for fact in about(context, Le, term):
        bound, twin = fact.conclusion.args[end], fact.conclusion.args[1 - end]
        if twin == term:
            return bound
        if type(twin) is type(term) and binds(term):
            ratio = simplified(right_of(normalise(context, term / twin)))
            if is_elementary(ratio) and sign(context, ratio) > 0:
                return ratio * bound
    return term


def _opened(context: Context, parent: Term, binder: Lam) -> tuple[Sym, Context]:
    if binder.over == OUTCOME:
        return at_outcome(context)
    if isinstance(parent, Indexed | IndependentFamily):
        return context.ranging(parent.low, parent.high, binder.name)
    match binder.body:
        case Implies(InRange(_, low, high), _) | And(InRange(_, low, high), _):
            if not (low.loose or high.loose):
                return context.ranging(low, high, binder.name)
    return context.fresh(binder.name), context


def _tidy(context: Context, value: Term) -> Term:
    """The value in normal form, unless that is the longer way to write it."""
    value = simplified(value)
    if is_elementary(value):
        return value
    normal = simplified(right_of(normalise(context, value)))
    indices = {symbol for symbol in value.symbols if symbol.serial}
    shorter = normal.size <= value.size or not indices <= normal.symbols
    return normal if shorter else value


def _proxy(context: Context, variable: Lam) -> Term:
    """A variance proxy: from that of the variable's core, or from its range."""
    outcome, inner = at_outcome(context)
    pairs, _ = affine(variable(outcome), outcome)
    for weight, core in pairs[:1] if len(pairs) == 1 else ():
        for fact in about(context, SubGaussian, lam(outcome, core)):
            if fact.conclusion.args[0] == lam(outcome, core):
                return simplified(weight**2 * fact.conclusion.args[1])
    low, high = value_range(inner, variable(outcome), outcome)
    if low is None or high is None:
        raise Stuck
    return simplified((high - low) ** 2 / 4)


def stationary(bound: Term, parameter: Sym) -> Term | None:
    """Where a bound, typically a product of exponentials, has slope 0 in the parameter."""
    found = attempt(derivative, _logarithm(bound), parameter)
    if found is None:
        return None
    slope = simplified(found[0])
    top = slope.left if isinstance(slope, Div) else slope
    holders = [leaf for leaf in leaves(top) if parameter in leaf.symbols]
    match [coefficients(top, holder) for holder in holders]:
        case [[constant, linear]]:
            value = isolate(parameter, holders[0], simplified(-constant / linear))
            return None if value is None else simplified(value)
    return None


def _logarithm(term: Term) -> Term:
    match term:
        case Exp(inner):
            return inner
        case Mul(left, right):
            return _logarithm(left) + _logarithm(right)
        case Div(left, right):
            return _logarithm(left) - _logarithm(right)
        case Pow(base, exponent):
            return exponent * _logarithm(base)
    return Log(term)
