"""The state of a search: what is known, and how much work is left."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from derive.kernel import logic
from derive.kernel.arith import Solver, arith
from derive.kernel.theorem import RuleError, Theorem
from derive.prover.problem import Problem
from derive.prover.rules import Stuck, instance, mp, need, parts
from derive.terms import (
    REAL,
    TRUE,
    Div,
    Eq,
    Implies,
    InRange,
    Lam,
    Mul,
    Num,
    Operand,
    Pow,
    Prob,
    Sort,
    Sym,
    Term,
    implication,
    replace,
)

QUERY_WORK = 20_000  # z3's resource units; nearly every useful query needs far fewer

Tactic = Callable[["Context", Term], Theorem | None]
Inputs = ParamSpec("Inputs")
Output = TypeVar("Output")


class OutOfWork(Exception):
    """The budget is spent. It is counted, never timed, so that verdicts repeat."""


@dataclass
class Search:
    """What all contexts of one problem share. A unit of `work` is about one quick z3 query."""

    problem: Problem
    work: float
    easy: Tactic
    full: Tactic
    solver: Solver = field(default_factory=Solver)
    serial: int = 1000  # of the last fresh symbol
    wanted: Term = TRUE  # the goal for which estimates were last asked, as a hint to them
    depth: int = 0  # of nested calls to `Context.prove`
    # For a fact assumed at one outcome, the almost sure theorem that it came from.
    sources: dict[Term, Theorem] = field(default_factory=dict)

    @cached_property
    def _kinds(self) -> frozenset[type]:
        stated = (self.problem.claim, *self.problem.hypotheses, *self.problem.lines)
        return frozenset(type(part) for formula in stated for part in formula.walk())

    @cached_property
    def has_masses(self) -> bool:
        """Whether the problem gives the probability of some value."""
        stated = (*self.problem.hypotheses, *self.problem.lines)
        sides = (part.left for f in stated for part in f.walk() if isinstance(part, Eq))
        return any(isinstance(x, Prob) and isinstance(x.event.body, Eq) for x in sides)

    def has(self, *kinds: type) -> bool:
        """Whether the problem mentions a node of one of these kinds."""
        return not self._kinds.isdisjoint(kinds)

    def spend(self, units: float) -> None:
        self.work -= units
        if self.work < 0:
            raise OutOfWork


class Context:
    """Facts in force. A context never changes: `assuming` and `knowing` give a child."""

    def __init__(
        self, search: Search, facts: tuple[Theorem, ...] = (), parent: "Context | None" = None
    ) -> None:
        search.spend(0.04)
        self.search, self.parent = search, parent
        self.known: dict[Term, Theorem] = dict(parent.known) if parent else {}
        for fact in facts:
            for part in parts(fact):
                self.known.setdefault(part.conclusion, part)
        # The sample points that have been fixed, innermost last.
        self.outcomes: tuple[Sym, ...] = parent.outcomes if parent else ()
        # The index or outcome that this context was made for, if it adds nothing else.
        self.introduces: Sym | None = None
        # What a tactic has dealt with for good, here and in every child.
        self.done: frozenset[Hashable] = parent.done if parent else frozenset()
        self.memory: dict[Hashable, Any] = {}

    @property
    def facts(self) -> list[Theorem]:
        """With conjunctions split, oldest first."""
        return list(self.known.values())

    def knowing(self, *theorems: Theorem) -> "Context":
        return Context(self.search, theorems, self) if theorems else self

    def assuming(self, *formulas: Term) -> "Context":
        """The caller discharges the formulas from what it proves there."""
        return self.knowing(*map(logic.assume, formulas))

    def having_done(self, *marks: Hashable) -> "Context":
        child = Context(self.search, (), self)
        child.done = self.done.union(marks)
        return child

    def fresh(self, name: str, signature: Sort = REAL) -> Sym:
        self.search.serial += 1
        return Sym(name, signature, self.search.serial)

    def ranging(self, low: Term, high: Term, name: str = "i") -> tuple[Sym, "Context"]:
        """An arbitrary index in this range. Close what is proved there with `for_range`."""
        key = ("ranging", low, high)
        if key not in self.memory:
            index = self.fresh(name)
            inner = self.assuming(InRange(index, low, high))
            inner.introduces = index
            self.memory[key] = index, inner
        return self.memory[key]  # type: ignore[no-any-return]

    def home(self, term: Term) -> "Context":
        """The outermost context that has the term's variables, where work on it is shared."""
        context = self
        while context.parent and context.introduces is not None:
            if context.introduces in term.symbols:
                break
            context = context.parent
        return context

    def arith(
        self, goal: Term, *premises: Theorem, integers: bool = False, work: int = QUERY_WORK
    ) -> Theorem | None:
        """Polynomial arithmetic and propositional logic, from these premises alone."""
        size = goal.size + sum(each.conclusion.size for each in premises)
        self.search.spend(0.7 + size / 200)
        try:
            return arith(self.search.solver, work, integers, goal, *premises)
        except RuleError:
            gave_up = self.search.solver.last_answer != "sat"
            self.search.spend(3 * work / QUERY_WORK if gave_up else 0.5)
        return self.linearly(goal, premises) if gave_up and not integers else None

    def linearly(self, goal: Term, premises: tuple[Theorem, ...]) -> Theorem | None:
        """With a letter for each product, so that a high degree does not hide a plain step."""
        claim = implication([premise.conclusion for premise in premises], goal)
        letters = {product: self.fresh("u") for product in _products(claim)}
        self.search.spend(0.7 + claim.size / 200)
        plain = replace(claim, dict(letters.items()))
        rule = attempt(arith, self.search.solver, QUERY_WORK, False, plain) if letters else None
        self.search.solver.last_answer = "unknown"  # a model with letters shows nothing
        values = {letter: product for product, letter in letters.items()}
        return rule and mp(logic.instantiate(rule, values), *premises)

    def easy(self, goal: Term) -> Theorem | None:
        """A side condition, such as a sign or a range, by cheap means."""
        return self._remembered("easy", self.search.easy, goal)

    def prove(self, goal: Term) -> Theorem | None:
        """Any goal, by every tactic. Its terms are taken to be defined."""
        self.search.depth += 1
        try:
            return self._remembered("full", self.search.full, goal)
        finally:
            self.search.depth -= 1

    def remember(self, *theorems: Theorem) -> None:
        """Keep these for when they are asked for. Unlike facts, they are not searched through."""
        self.memory.update((theorem.conclusion, theorem) for theorem in theorems)

    def recall(self, goal: Term) -> Theorem | None:
        context: Context | None = self
        theorem = self.known.get(goal)
        while theorem is None and context is not None:
            theorem, context = context.memory.get(goal), context.parent
        return theorem

    def _remembered(self, kind: str, tactic: Tactic, goal: Term) -> Theorem | None:
        theorem = self.recall(goal)
        if theorem is None and (kind, goal) not in self.memory:
            self.memory[kind, goal] = None  # also stops a goal from being its own subgoal
            try:
                theorem = attempt(tactic, self, goal)
            except OutOfWork:
                del self.memory[kind, goal]  # with more work it may yet be proved
                raise
            if theorem:
                self.memory[goal] = theorem
        return theorem

    def apply(self, rule: Theorem, /, *premises: Theorem, **values: Operand) -> Theorem:
        """An instance of a rule with every antecedent discharged, by a premise or else by proof."""
        theorem = instance(rule, **values) if values else rule
        self.search.spend(theorem.conclusion.size / 500)
        given = {premise.conclusion: premise for premise in premises}
        while isinstance(theorem.conclusion, Implies):
            guard = theorem.conclusion.left
            proof = given.get(guard) or self.easy(guard) or self.prove(guard)
            theorem = logic.modus_ponens(theorem, need(proof))
        return theorem

    @contextmanager
    def limited(self, units: float) -> Iterator[None]:
        """Let the block spend at most this much. Past that it is `Stuck`."""
        reserve = max(self.search.work - units, 0)
        self.search.work -= reserve
        try:
            yield
        except OutOfWork:
            if not reserve:
                raise
            raise Stuck from None
        finally:
            self.search.work += reserve


def _products(term: Term) -> list[Term]:
    """The outermost subterms, outside binders, that are not linear."""
    scaled = isinstance(term, Mul) and any(isinstance(arg, Num) for arg in term.args)
    if isinstance(term, Mul | Div | Pow) and term.symbols and not scaled:
        return [term]
    return [found for arg in term.args if not isinstance(arg, Lam) for found in _products(arg)]


def attempt(
    action: Callable[Inputs, Output], *inputs: Inputs.args, **named: Inputs.kwargs
) -> Output | None:
    """The action's result, or None where it is stuck or a rule refuses it."""
    try:
        return action(*inputs, **named)
    except (Stuck, RuleError):
        return None


def remembered(
    function: Callable[Concatenate[Context, Inputs], Output],
) -> Callable[Concatenate[Context, Inputs], Output]:
    """Compute once for each context and arguments. A call that needs its own result is `Stuck`."""

    @wraps(function)
    def recall(context: Context, /, *inputs: Inputs.args, **named: Inputs.kwargs) -> Output:
        key = (function, *inputs, *named.items())
        if key not in context.memory:
            context.memory[key] = Stuck
            try:
                context.memory[key] = function(context, *inputs, **named)
            except OutOfWork:
                del context.memory[key]
                raise
        if context.memory[key] is Stuck:
            raise Stuck
        return context.memory[key]  # type: ignore[no-any-return]

    return recall


def for_range(index: Sym, low: Term, high: Term, theorem: Theorem) -> Theorem:
    """From A(i) for an arbitrary i in the range, conclude it for each."""
    return logic.generalise(index, logic.discharge(InRange(index, low, high), theorem))


@cache
def _lemma_solver() -> Solver:
    return Solver()


def lemma(proof: Callable[Concatenate[Context, Inputs], Theorem]) -> Callable[Inputs, Theorem]:
    """A general fact that tactics use. The kernel proves it from the axioms on first use."""

    @cache
    @wraps(proof)
    def proved(*inputs: Inputs.args, **named: Inputs.kwargs) -> Theorem:
        from derive.prover.easy import easy
        from derive.prover.goals import basic

        search = Search(Problem(TRUE), 10_000, easy, basic, _lemma_solver())
        theorem = proof(Context(search), *inputs, **named)
        if theorem.hypotheses:
            raise RuntimeError(f"{proof.__name__} rests on {set(theorem.hypotheses)}")
        return theorem

    return cast(Callable[Inputs, Theorem], proved)
