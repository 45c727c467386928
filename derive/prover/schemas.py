"""Facts and lemmas as rules with unknowns, and putting them to use."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from derive.kernel import logic
from derive.kernel.evaluate import truth
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, attempt, remembered
from derive.prover.facts import is_arithmetic, is_elementary
from derive.prover.guessing import Guess, stationary
from derive.prover.problem import Lemma
from derive.prover.rules import Stuck, discharge_all, mp, need, parts, rewritten
from derive.prover.shapes import polarities
from derive.terms import (
    HALF,
    ZERO,
    Abs,
    And,
    App,
    BinomialLaw,
    Bound,
    CondExpect,
    ConvergesAlmostSurely,
    ConvergesInDistribution,
    ConvergesInMean,
    ConvergesInProbability,
    Eq,
    Exp,
    Expect,
    Forall,
    HasLaw,
    Implies,
    Independent,
    IndependentFamily,
    Infinity,
    InRange,
    Integral,
    Limit,
    Log,
    Mul,
    NormalCdf,
    Num,
    Pow,
    Prob,
    Product,
    Relation,
    SameLaw,
    Series,
    SubGaussian,
    Sum,
    Summable,
    Sup,
    Sym,
    Tends,
    Term,
    Variance,
    conjunction,
    eq,
    lams,
    rational,
)

_MODES = (ConvergesAlmostSurely, ConvergesInDistribution, ConvergesInMean, ConvergesInProbability)
GUARD_WORK = 600
HINT = 3  # how much nearer a lemma is if the author names it

# A lemma that assumes one of the first kinds is useless where nothing of the second is assumed.
_NEEDS: dict[type, tuple[type, ...]] = {
    IndependentFamily: (IndependentFamily,),
    Independent: (Independent, IndependentFamily),
    HasLaw: (HasLaw,),
    SameLaw: (SameLaw, HasLaw),
    Infinity: (Infinity, Tends, Series, *_MODES),
    Summable: (Infinity, Summable, Series, *_MODES),
    Limit: (Limit, Tends, *_MODES),
    NormalCdf: (NormalCdf,),
    Sup: (Sup,),
    Integral: (Integral,),
    Product: (Product,),
}
_RARE = frozenset([Infinity, Limit, NormalCdf, Sup, Integral])  # these count in a conclusion too
_VARIABLE = frozenset([Sym, App, Bound, Forall, Implies, And, InRange])
_INFINITE = (Series, Integral, Limit, Infinity, CondExpect)
_TELLING = ((Exp, Log), (Sum,), (Variance,), (SubGaussian,), (HasLaw,), (IndependentFamily,))


@dataclass(frozen=True, eq=False)
class Schema:
    """`theorem` is guard₁ → … → conclusion, for all values of the unknowns."""

    theorem: Theorem
    unknowns: tuple[Sym, ...]
    guards: tuple[Term, ...]
    conclusion: Term
    name: str | None

    @property
    def is_local(self) -> bool:
        """Whether it may come from the same text as the goal, and so share its letters."""
        return self.name is None or " " in self.name

    @cached_property
    def atoms(self) -> list[tuple[Term, int]]:
        """Those with binders, with their polarities, the largest first."""
        if not is_arithmetic(self.conclusion):
            return []
        found = sorted(dict.fromkeys(polarities(self.conclusion)), key=lambda pair: -pair[0].size)
        if self.name is None:
            return found
        # The normal form knows every identity of the finite kind, and P(A) or E[X] fits anything.
        if isinstance(self.conclusion, Eq) and _kinds(self.conclusion).isdisjoint(_INFINITE):
            return []
        found = [pair for pair in found if not _is_bare(pair[0])]
        random = function_symbols(self.conclusion)
        return [p for p in found if isinstance(p[0], Prob) or random <= p[0].symbols]

    def instance(self, context: Context, guess: Guess) -> Theorem:
        """The conclusion at the guessed values, with every guard proved."""
        guess.complete(context, self.guards)
        if missing := [each for each in self.unknowns if each not in guess.values]:
            raise Stuck(missing)
        context.search.spend(1.5)
        theorem = logic.instantiate(self.theorem, guess.values)
        guards = [guess.fill(guard) for guard in self.guards]
        # A law and the short guards are the likeliest to fail at once.
        ordered = sorted(guards, key=lambda guard: (not isinstance(guard, HasLaw), guard.size))
        if any(not guard.symbols and truth(guard) is False for guard in ordered):
            raise Stuck
        proofs = {guard: _hypothesis(context, guard) for guard in ordered}
        theorem = mp(theorem, *(proofs[guard] for guard in guards))
        for root in (value for value in guess.values.values() if _is_square_root(value)):
            # A variance that was given the name σ² reads better, and compares faster, as itself.
            if root**2 in theorem.conclusion.walk():
                theorem = rewritten(theorem, need(context.prove(eq(root**2, root.args[0]))))
        return logic.because(self.name, theorem) if self.name else theorem

    def instances(
        self,
        context: Context,
        pattern: Term,
        term: Term,
        promising: Callable[[Guess], bool] = lambda _: True,
    ) -> Iterator[tuple[Guess, Theorem]]:
        """Where the pattern fits the term. A parameter that this leaves free is chosen."""
        context.search.spend(term.size / 200)
        guess = Guess(self.unknowns)
        for law in (guard for guard in self.guards if isinstance(guard, HasLaw)):
            stated = (fact for fact in context.known if isinstance(fact, HasLaw))
            own = [fact for fact in stated if function_symbols(fact) == function_symbols(term)]
            if own and isinstance(own[0].law, BinomialLaw):  # no multiple of it has such a law
                guess.exactly(law, own[0])
        try:
            guess.align(context, pattern, term)
        except Stuck:
            return
        guess.complete(context, self.guards)
        free, settled = [u for u in self.unknowns if u not in guess.values], guess.values
        if len(free) > 1 or (free and free[0].domain):
            return
        for values in self._choices(context, guess, free[0]) if free else [{}]:
            guess.values = settled | values
            if promising(guess) and (theorem := attempt(self.instance, context, guess)):
                yield guess, theorem

    def _choices(self, context: Context, guess: Guess, free: Sym) -> list[dict[Sym, Term]]:
        bounds = self.conclusion.args if isinstance(self.conclusion, Relation) else ()
        best = [stationary(guess.fill(bound), free) for bound in bounds if free in bound.symbols]
        wanted = context.search.wanted
        candidates = [*best, *(_tilts(wanted) if Exp in _kinds(self.conclusion) else ())]
        if self.is_local:
            stated = sorted(wanted.symbols | context.search.problem.claim.symbols, key=hash)
            candidates += [symbol for symbol in stated if symbol.name == free.name]
            candidates += reversed(context.search.problem.choices)
        fitting = [each for each in candidates if each is not None and each.sort == free.sort]
        return [{free: value} for value in dict.fromkeys(fitting)][:4]


def _hypothesis(context: Context, guard: Term) -> Theorem:
    """An equation for each index, or the sign of a mean, follows at once or not at all."""
    is_routine = isinstance(guard, Forall) and isinstance(guard.predicate.body.args[-1], Eq)
    is_sign = isinstance(guard, Relation) and ZERO in guard.args and not is_elementary(guard)
    with context.limited(GUARD_WORK // 4 if is_routine or is_sign else GUARD_WORK):
        return need(context.prove(guard))


def _tilts(goal: Term) -> list[Term]:
    """Each λ for which the goal has an E e^(λX)."""
    transforms = [t.variable.body for t in goal.walk() if isinstance(t, Expect)]
    exponents = [t.operand for t in transforms if isinstance(t, Exp)]
    return [t.left for t in exponents if isinstance(t, Mul) and not t.left.loose]


def _is_square_root(term: Term) -> bool:
    return isinstance(term, Pow) and rational(term.right) == HALF.value


def _is_bare(atom: Term) -> bool:
    return isinstance(atom, Prob | Expect) and isinstance(atom.args[0].args[0], App)


def _unknown(symbol: Sym) -> Sym:
    """Negative serials keep unknowns apart from every symbol of a problem."""
    return Sym(symbol.name, symbol.signature, -1 - symbol.serial, symbol.subscripts)


def _peeled(
    theorem: Theorem, unknowns: tuple[Sym, ...], guards: tuple[Term, ...], name: str | None
) -> Iterator[Schema]:
    for part in parts(theorem):
        match part.conclusion:
            case Forall(predicate):
                variable = _unknown(Sym(predicate.name, serial=100 + len(unknowns)))
                opened = logic.specialise(part, variable)
                yield from _peeled(opened, (*unknowns, variable), guards, name)
            case Implies(guard, _):
                yield from _peeled(mp(part, logic.assume(guard)), unknowns, (*guards, guard), name)
            case conclusion:
                closed = discharge_all(guards, part)
                used = tuple(each for each in unknowns if each in closed.conclusion.symbols)
                yield Schema(closed, used, guards, conclusion, name)


@lru_cache(maxsize=1024)
def _of_lemma(lemma: Lemma) -> list[Schema]:
    symbols = sorted(lemma.validity.statement.symbols, key=lambda s: (s.name, s.serial))
    values: dict[Sym, Term] = {}
    for symbol in symbols:
        places = [
            Sym("i" if sort == "real" else "w", sort, k) for k, sort in enumerate(symbol.domain)
        ]
        unknown = _unknown(symbol)
        values[symbol] = lams(places, unknown(*places)) if places else unknown
    renamed = logic.instantiate(logic.cite(lemma.validity), values)
    return list(_peeled(renamed, tuple(map(_unknown, symbols)), (), lemma.name))


@lru_cache(maxsize=1024)
def _kinds(formula: Term) -> frozenset[type]:
    return frozenset(map(type, formula.walk()))


@remembered
def from_facts(context: Context, symbols: frozenset[Sym]) -> list[Schema]:
    """The facts with binders that mention one of these symbols, the newest first."""
    return [
        schema
        for fact in reversed(context.facts)
        if not symbols.isdisjoint(fact.conclusion.symbols) and not is_elementary(fact.conclusion)
        for schema in of_fact(fact)
    ]


@lru_cache(maxsize=1024)
def of_fact(fact: Theorem) -> list[Schema]:
    return list(_peeled(fact, (), (), None))


@lru_cache(maxsize=1024)
def _requirements(lemma: Lemma) -> list[tuple[type, ...]]:
    assumed = frozenset[type]().union(*map(_kinds, lemma.hypotheses))
    assumed |= _kinds(lemma.conclusion) & _RARE
    if not isinstance(lemma.conclusion, Eq):  # a bound on a product fits any sum beside it
        assumed |= _kinds(lemma.conclusion) & {Product}
    return [needs for each, needs in _NEEDS.items() if each in assumed]


@lru_cache(maxsize=1024)
def _features(formula: Term) -> frozenset[object]:
    """What tells the bounds of one setting apart: their functions and their constants."""
    constants = {abs(part.value) for part in formula.walk() if isinstance(part, Num)}
    return frozenset(constants - {0, 1}) | (_kinds(formula) & {Abs, Exp, Log})


@remembered
def _ranked(context: Context) -> list[Lemma]:
    search = context.search
    present = [search.has(*group) for group in _TELLING]

    hinted = set(re.findall(r"[a-z]{5,}", " ".join(search.problem.hints).lower()))

    def distance(lemma: Lemma) -> int:
        kinds = _kinds(lemma.validity.statement)
        setting = sum(
            kinds.isdisjoint(g) == here for g, here in zip(_TELLING, present, strict=True)
        )
        is_named = lemma.name.partition("-")[0].lower() in hinted
        return (
            setting
            - HINT * is_named
            + len(_features(lemma.conclusion) ^ _features(search.problem.claim))
        )

    stated = conjunction((*search.problem.hypotheses, *search.problem.lines))
    has_transform = not _kinds(stated).isdisjoint((SubGaussian, HasLaw, Exp))
    usable = (
        lemma
        for lemma in search.problem.lemmas
        if all(search.has(*needs) for needs in _requirements(lemma))
        if has_transform or SubGaussian not in _kinds(conjunction(lemma.hypotheses))
    )
    return sorted(usable, key=distance)


def from_lemmas(context: Context, kind: type, shaped: Term | None = None) -> Iterator[Schema]:
    """The lemmas whose conclusion has a node of this kind, the likeliest first.

    With `shaped`, only those whose conclusion may have that term as an instance.
    """
    root = context
    while root.parent is not None:
        root = root.parent
    for lemma in _ranked(root):
        kinds = _kinds(lemma.conclusion)
        fits = shaped is None or kinds - _VARIABLE <= _kinds(shaped)
        if kind in kinds and fits and lemma.name not in context.done:
            yield from _of_lemma(lemma)


def function_symbols(term: Term) -> frozenset[Sym]:
    return frozenset(symbol for symbol in term.symbols if symbol.domain)


def conclude_from_facts(context: Context, goal: Term) -> Iterator[Theorem]:
    """Instances of universal facts that are the goal, or a rearrangement of it."""
    for schema in from_facts(context, function_symbols(goal)):
        if schema.unknowns and type(schema.conclusion) is type(goal):
            for _, theorem in schema.instances(context, schema.conclusion, goal):
                yield theorem
