"""What a statement asks of a model. This only guides: each hypothesis is still checked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from derive import terms
from derive.refuter import nodes
from derive.refuter.functions import Property, shape_of
from derive.terms import OMEGA, OUTCOME, App, Bound, Lam, Sym, Term
from derive.terms.names import in_order

CONVERGENCE = (
    terms.ConvergesAlmostSurely,
    terms.ConvergesInProbability,
    terms.ConvergesInMean,
    terms.ConvergesInDistribution,
)
_ENDLESS = (terms.Series, terms.Summable, terms.AlongIntegers, *CONVERGENCE)


def is_random(head: Sym) -> bool:
    return OUTCOME in head.domain


def indices(member: App) -> tuple[Term, ...]:
    return tuple(arg for arg in member.arguments if arg.sort != OUTCOME)


def heads_in(term: Term) -> list[Sym]:
    return in_order(symbol for symbol in term.symbols if symbol.domain)


def range_guard(body: Term) -> Term:
    """The first thing that a quantifier's body, or a domain, says of its variable."""
    guard = body.left if isinstance(body, terms.Implies) else body
    while isinstance(guard, terms.And):
        guard = guard.left
    return guard


def target_of(formula: Term) -> Term | None:
    """What a sequence converges to, as a variable at OMEGA."""
    if not isinstance(formula, terms.ConvergesInDistribution):
        return terms.apply(formula.args[1], [OMEGA])
    match formula.cdf.body:
        case terms.Prob(Lam(terms.Le(variable, Bound(1)))):
            target = Lam(variable, OUTCOME, "")
            return None if target.loose else target(OMEGA)
        case terms.Indicator(terms.Le(constant, Bound(0))) if not constant.loose:
            return constant
    return None


class Structure:
    def __init__(self, claim: Term, hypotheses: Sequence[Term]) -> None:
        self.statement = (claim, *hypotheses)
        self.new = nodes.Symbols(self.statement)
        symbols = in_order({x for term in self.statement for x in term.symbols})
        self.scalars = [x for x in symbols if not x.domain]
        self.random = [x for x in symbols if is_random(x)]
        self.fixed = [x for x in symbols if x.domain and not is_random(x)]
        self.tables = {x for x in self.fixed if x.subscripts}  # the others are functions
        self.sizes: list[Sym] = []  # integers that say how long a family is
        self.samples: set[Sym] = set()  # those of independent families
        self.endless = False  # whether a family is a sequence
        self.probabilistic = False
        self.independent: dict[Sym, set[int]] = defaultdict(set)  # along these arguments
        self.identical: dict[Sym, set[int]] = defaultdict(set)
        self.apart: set[frozenset[Sym]] = set()
        self.twins: dict[Sym, Sym] = {}  # a variable that has the same law
        self.mutual = self.pairwise = False
        self.spread: set[Sym] = set()  # variables whose variance is given
        self.bounds: dict[Sym, dict[int, Term]] = defaultdict(dict)  # below (−1) and above (1)
        self.listed: dict[Sym, list[Term]] = defaultdict(list)  # values of stated probability
        self.laws: dict[Sym, tuple[tuple[Term, ...], Term]] = {}
        self.minimisers: dict[Sym, tuple[Term, Term, Lam]] = {}
        self.targets: dict[Sym, Term] = {}
        self.shapes: dict[Sym, set[Property]] = defaultdict(set)
        self._survey()
        if self.random or self.fixed:
            for hypothesis in hypotheses:
                for core, guards in self._cores(hypothesis, {}):
                    self._read(core, guards)
        self.tables -= set(self.shapes)

    def _survey(self) -> None:
        for term in nodes.subterms(self.statement):
            match term:
                case Lam(_, over):
                    self.probabilistic |= over == OUTCOME
                case terms.Indexed(low, high, f) | terms.IndependentFamily(low, high, f):
                    self._ranges(f, low, high)
                case terms.Series(_, f) | terms.Summable(_, f):
                    self._ranges(f, terms.ONE, terms.INFINITY)
                case terms.Forall(f) | terms.Exists(f) | terms.Extremum(f):
                    guard = range_guard(f.body)
                    if isinstance(guard, terms.InRange):
                        self._ranges(term, guard.low, guard.high)
                    elif isinstance(guard, App) and guard.head in self.fixed:
                        self._ranges(term)
            self.endless |= isinstance(term, _ENDLESS)
        parts = list(nodes.subterms(self.statement)) if self.fixed else []
        elements = {
            x.index
            for x in parts
            if isinstance(x, terms.InRange) and not isinstance(x.index, Bound)
        }
        for part in parts:
            if (
                isinstance(part, App)
                and part.head in self.fixed
                and elements.issuperset(part.arguments)
            ):
                self.tables.add(part.head)

    def _ranges(self, body: Term, *ends: Term) -> None:
        if heads := heads_in(body):
            self.endless |= terms.INFINITY in ends
            sizes = (x for end in ends for x in in_order(end.symbols) if not x.domain)
            self.sizes = list(dict.fromkeys([*self.sizes, *sizes]))
            for part in nodes.subterms([body]):
                if isinstance(part, App) and all(isinstance(x, Bound) for x in part.arguments):
                    self.tables.update({part.head}.intersection(heads, self.fixed))

    def _cores(
        self, formula: Term, guards: dict[Term, Term]
    ) -> Iterator[tuple[Term, dict[Term, Term]]]:
        """What a hypothesis says under its quantifiers, with the guard of each variable."""
        match formula:
            case terms.And(left, right):
                yield from self._cores(left, guards)
                yield from self._cores(right, guards)
            case terms.Implies(_, right):
                yield from self._cores(right, guards)
            case terms.AlmostSurely(event):
                yield from self._cores(event(OMEGA), guards)
            case terms.Forall(predicate):
                body = predicate(x := self.new(predicate.name))
                yield from self._cores(body, {**guards, x: range_guard(body)})
            case _:
                yield formula, guards

    def _read(self, core: Term, guards: dict[Term, Term]) -> None:
        match core:
            case terms.IndependentFamily(_, high, family):
                self.samples |= high.symbols
                self.mutual = True
                self._vary(family(self.new("i"), OMEGA), family(self.new("i"), OMEGA))
            case terms.Independent(first, second):
                self.pairwise = True
                self.mutual |= any(isinstance(x.body, terms.Pair) for x in (first, second))
                self._vary(first(OMEGA), second(OMEGA))
            case terms.SameLaw(first, second):
                for a, b in zip(
                    self._members(first(OMEGA)), self._members(second(OMEGA)), strict=False
                ):
                    if a.head == b.head:
                        self.identical[a.head] |= _differences(a, b)
                    elif a.head.result == b.head.result:
                        early, late = in_order([a.head, b.head])
                        self.twins[late] = self.twins.get(early, early)
            case terms.HasLaw(variable, law) if isinstance(member := variable(OMEGA), App):
                self.laws.setdefault(member.head, (indices(member), law))
            case terms.Eq(left, right):
                self._read_mass(left, guards)
                for side in (left, right):
                    self.pairwise |= isinstance(side, terms.Covariance)
                    if isinstance(side, terms.Variance):
                        self.spread.update(heads_in(side))
            case terms.Le(left, right):
                self._read_bound(left, right, guards, 1)
                self._read_bound(right, left, guards, -1)
                self._read_minimiser(left, right, guards, 1)
                self._read_minimiser(right, left, guards, -1)
            case _ if isinstance(core, CONVERGENCE):
                member = core.sequence(self.new("n"), OMEGA)
                if isinstance(member, App) and (target := target_of(core)) is not None:
                    self.targets.setdefault(member.head, target)
            case _ if shape := shape_of(core):
                self.shapes[shape[0]].add(shape[1])

    def _members(self, term: Term) -> list[App]:
        return [x for x in nodes.subterms([term]) if isinstance(x, App) and is_random(x.head)]

    def _vary(self, first: Term, second: Term) -> None:
        for a in self._members(first):
            for b in self._members(second):
                if a.head == b.head:
                    self.independent[a.head] |= _differences(a, b)
                elif b.head not in first.symbols:
                    self.apart.add(frozenset([a.head, b.head]))

    def _read_mass(self, chance: Term, guards: dict[Term, Term]) -> None:
        match chance.event(OMEGA) if isinstance(chance, terms.Prob) else None:
            case terms.Eq(App(head), value) if is_random(head) and not heads_in(value):
                values = [value] if value.symbols.isdisjoint(guards) else []
                match guards.get(value):
                    case terms.InRange(_, terms.Num(low), terms.Num(high)) if high - low < 12:
                        values = [terms.Num(k) for k in range(int(low), int(high) + 1)]
                self.listed[head] += [x for x in values if x not in self.listed[head]]

    def _read_bound(self, variable: Term, bound: Term, guards: dict[Term, Term], side: int) -> None:
        if isinstance(variable, terms.Abs) and side == 1:
            self._read_bound(variable.operand, -bound, guards, -1)
            variable = variable.operand
        constant = all(not x.domain and x not in guards for x in bound.symbols)
        if isinstance(variable, App) and is_random(variable.head) and constant:
            self.bounds[variable.head][side] = bound

    def _read_minimiser(self, best: Term, other: Term, guards: dict[Term, Term], sign: int) -> None:
        for h, guard in guards.items():
            if isinstance(h, Sym) and h in other.symbols and h not in best.symbols:
                objective = terms.lam(h, other)
                for choice in self._members(best):
                    if (
                        choice.sort == terms.REAL
                        and not indices(choice)
                        and objective(choice) == best
                    ):
                        self.minimisers[choice.head] = h, guard, terms.lam(h, sign * other)


def _differences(a: App, b: App) -> set[int]:
    return {k for k, (i, j) in enumerate(zip(indices(a), indices(b), strict=True)) if i != j}
