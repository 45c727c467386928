"""Deriving forwards. Each fact holds a kernel theorem, and the lines that a reader is shown."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from derive import terms as t
from derive.checker.library import Entry, Shelf, library
from derive.checker.search import CHEAP
from derive.checker.support import core, random_symbols
from derive.errors import InputError
from derive.kernel import logic
from derive.kernel.definedness import obligations
from derive.kernel.theorem import Theorem
from derive.prover.context import for_range
from derive.prover.explain import methods
from derive.prover.guessing import stationary
from derive.prover.rules import discharge_all, mp, rewritten
from derive.sizing.results import Size
from derive.sizing.sizes import size
from derive.sizing.typed import DELTA
from derive.terms import OMEGA, Sym, Term
from derive.terms.latex import to_latex
from derive.terms.sympy_bridge import plain_name
from derive.workbench.chains import Row, aligned, joined, sides, sign
from derive.workbench.instances import left_open, substitution
from derive.workbench.neatness import neat
from derive.workbench.reasons import reason
from derive.workbench.setting import Setting, StepError, listed
from derive.workbench.shelf import Stated, theorems


@dataclass(frozen=True)
class Link:
    """`written` still has the parameters that were chosen later."""

    written: Term
    reason: str


class Given(Setting):
    """Hypotheses from which facts are derived. `let` gives a setting with more."""

    def start(self, term: object) -> "Fact":
        """A chain with no link yet."""
        return Fact(self.knowing(term), logic.reflexivity(self.term(term)))

    def have(self, claim: object, by: "Reasons" = ()) -> "Fact":
        """One claim, from facts and theorems. With none named, the whole library may be used."""
        return self.knowing(claim)._have(self.formula(claim), listed(by))

    def _have(self, formula: Term, reasons: Sequence[object]) -> "Fact":
        facts = [each for each in reasons if isinstance(each, Fact)]
        named = [_stated(each) for each in reasons if not isinstance(each, Fact)]
        for fact in facts:
            self._require(fact)
        premises = [fact.theorem for fact in facts]
        lemmas = [lemma for each in named for lemma in each.entry.lemmas]
        theorem = self.theorem(formula, premises, lemmas)
        if theorem is None:
            failure = self.failure("the step claims", formula)
            if not reasons and self.diagnoses and failure.counterexample is None:
                theorem = self.theorem(formula, (), Shelf().lemmas())
            if theorem is None:
                raise failure
        # A theorem's instance is named on the line that uses it, and not shown again.
        shown = tuple(fact for fact in facts if not fact.is_instance)
        cited = [fact.links[0].reason for fact in facts if fact.is_instance]
        found = "above" if shown else reason(formula, methods(theorem), self.hypotheses)
        link = Link(formula, " and ".join(dict.fromkeys(cited)) or found)
        noted = tuple(each for fact in facts if fact.is_instance for each in fact.noted)
        return Fact(self, theorem, (link,), shown, noted=noted, worded=formula)

    def apply(self, theorem: Stated | str, /, **values: object) -> "Fact":
        """A library theorem with these terms for its symbols.

        A family is given by its name or its i-th member, as in `X="Z_i(h)"`. A symbol with no
        value is the one of that name here, or else is read off the hypotheses.
        """
        return self.knowing(*values.values())._apply(_stated(theorem).entry, values)

    def _apply(self, entry: Entry, given: Mapping[str, object]) -> "Fact":
        lemma = entry.lemmas[-1]
        values = substitution(self, lemma, given)
        rule = logic.instantiate(logic.cite(lemma.validity), values)
        guards = [t.substitute(hypothesis, values) for hypothesis in lemma.hypotheses]
        # A variance that the theorem calls σ² is given by its root, and shown as itself.
        roots = [v for v in values.values() if isinstance(v, t.Pow) and v.right == t.HALF]
        squares = list(filter(None, map(self._square, roots)))
        for stated, guard in zip(lemma.hypotheses, guards, strict=True):
            if (proof := self.theorem(guard, list(map(logic.symmetry, squares)))) is None:
                if names := ", ".join(map(plain_name, left_open(self, stated, values))):
                    raise StepError(f"{entry.name} needs {guard}; give a value for {names}", guard)
                raise self.failure(f"{entry.name} needs", guard)
            rule = mp(rule, proof)
        rule = rewritten(rule, *squares) if squares else rule
        link = Link(rule.conclusion, entry.title)
        noted = tuple(
            guard
            for guard in guards
            if guard not in self.hypotheses and random_symbols(guard)
            if isinstance(core(guard), t.Le | t.And)
            if any(isinstance(part, t.AlmostSurely) for part in guard.walk())
        )
        return Fact(self, logic.because(entry.name, rule), (link,), noted=noted, is_instance=True)

    def _square(self, root: t.Pow) -> Theorem | None:
        """(√v)² = v. A variance is not worked out for that: it is never negative."""
        claim, spread = t.eq(root**2, root.left), root.left
        if not isinstance(spread, t.Variance):
            return self.theorem(claim)
        unknown = Sym("X", "outcome>real")
        general = t.variance(unknown(OMEGA))
        duties = obligations(t.eq(general, general))
        rule = Setting(hypotheses=tuple(duties)).theorem(t.eq(t.sqrt(general) ** 2, general))
        proofs = [self.theorem(t.substitute(duty, {unknown: spread.variable})) for duty in duties]
        if rule is None or None in proofs:
            return None
        instance = logic.instantiate(discharge_all(duties, rule), {unknown: spread.variable})
        return mp(instance, *filter(None, proofs))

    def follows(self, claim: Term) -> bool:
        """Whether a side condition is quickly proved."""
        return self.theorem(claim, effort=CHEAP) is not None

    def _require(self, fact: "Fact") -> None:
        for hypothesis in fact.given.hypotheses:
            if hypothesis not in self.hypotheses:
                raise InputError(f"{fact.statement} rests on {hypothesis}, which is not given here")

    def __repr__(self) -> str:
        return "\n".join([*map(str, self.hypotheses), *self.warnings])

    def _repr_markdown_(self) -> str:
        return "\n\n".join([self.text, *self.warnings])


@dataclass(frozen=True, repr=False)
class Fact:
    """A proved statement. Where it is a chain, each method gives a longer one."""

    given: Given
    theorem: Theorem
    links: tuple[Link, ...] = ()
    support: tuple["Fact", ...] = ()  # shown before the chain
    choices: tuple[tuple[Sym, Term], ...] = ()
    fixed: tuple[Term, ...] = ()  # i ∈ range, for each index over which a union was taken
    at_index: "Fact | None" = None  # as it was proved, before it was stated for each index
    noted: tuple[Term, ...] = ()  # hypotheses of a theorem that took an argument, shown first
    is_instance: bool = False
    worded: Term | None = None  # the conclusion, with the author's letters and direction

    @property
    def statement(self) -> Term:
        proved = self.theorem.conclusion
        return self.worded if self.worded is not None and self.worded == proved else proved

    @property
    def first(self) -> Term:
        return sides(self.statement)[0]

    @property
    def last(self) -> Term:
        return sides(self.statement)[1]

    @property
    def sign(self) -> str:
        return sign(self.statement)

    @property
    def by(self) -> list[str]:
        """The library theorems that it rests on, in the library's order."""
        used = {each.name for each in self.theorem.hypotheses if isinstance(each, t.Valid)}
        return [name for name in library() if name in used]

    def equals(self, term: object, by: "Reasons" = ()) -> "Fact":
        return self._continued(t.eq, term, by)

    def at_most(self, term: object, by: "Reasons" = ()) -> "Fact":
        return self._continued(operator.le, term, by)

    def at_least(self, term: object, by: "Reasons" = ()) -> "Fact":
        return self._continued(operator.ge, term, by)

    def less_than(self, term: object, by: "Reasons" = ()) -> "Fact":
        return self._continued(operator.lt, term, by)

    def greater_than(self, term: object, by: "Reasons" = ()) -> "Fact":
        return self._continued(operator.gt, term, by)

    def _continued(self, sign: Callable[[Term, Term], Term], term: object, by: "Reasons") -> "Fact":
        given = self.given.knowing(term)
        return replace(self, given=given).then(given.have(sign(self.last, given.term(term)), by))

    def then(self, other: "Fact") -> "Fact":
        """Continue with a fact that begins where this ends, or at something equal to that."""
        if not isinstance(other, Fact):
            raise InputError("then() takes a fact, such as given.apply(...) or given.have(...)")
        self.given._require(other)
        if other.first != self.last:
            return self.equals(other.first).then(other)
        claim = joined(self.statement, other.statement)
        premises = [self.theorem, other.theorem]
        theorem = self.given.theorem(claim, premises) if self.links else other.theorem
        if theorem is None:
            raise self.given.failure("the chain gives", claim)
        return replace(
            self,
            theorem=theorem,
            worded=claim,
            links=self.links + other.links,
            support=self.support + other.support,
            choices=self.choices + other.choices,
            noted=self.noted + other.noted,
            is_instance=False,
        )

    def because(self, reason: str) -> "Fact":
        """With another reason shown for the last link."""
        if not self.links:
            raise InputError("the chain has no link yet")
        return replace(self, links=(*self.links[:-1], replace(self.links[-1], reason=reason)))

    def simplify(self) -> "Fact":
        tidied = neat(self.last)
        return self if tidied == self.last else self.equals(tidied)

    def optimise(self, parameter: str | Sym, at: object = None) -> "Fact":
        """Choose a free parameter: `at` a value, or else where the last term is stationary."""
        return self.choose(parameter, at).simplify()

    optimize = optimise

    def choose(self, parameter: str | Sym, at: object = None) -> "Fact":
        """As `optimise`, with the last term left as the choice makes it."""
        symbol = self._symbol(parameter)
        best = stationary(self.last, symbol) if at is None else self.given.term(at)
        if best is None:
            raise InputError(f"no best {symbol} was found for {self.last}; give one with at=")
        value, given = neat(best), self.given.without(symbol)
        if OMEGA in value.symbols or symbol in value.symbols:
            raise InputError(f"{symbol} must be a number that does not depend on itself")
        assumed = [each for each in self.given.hypotheses if symbol in each.symbols]
        assumed += sorted(
            (h for h in self.theorem.hypotheses if symbol in h.symbols and h not in assumed),
            key=str,
        )
        rule = logic.instantiate(discharge_all(assumed, self.theorem), {symbol: value})
        for guard in (t.substitute(each, {symbol: value}) for each in assumed):
            if (proof := given.theorem(guard)) is None:
                raise given.failure(f"the choice {symbol} = {value} needs", guard)
            rule = mp(rule, proof)
        choices = (*self.choices, (symbol, value))
        return replace(self, given=given, theorem=rule, choices=choices, is_instance=False)

    def for_each(self, within: t.InRange) -> "Fact":
        """What was proved at an arbitrary index holds throughout its range."""
        index, low, high = within.args
        if not isinstance(index, Sym):
            raise InputError(f"{index} is not an index")
        return replace(
            self,
            given=self.given.without(index),
            theorem=for_range(index, low, high, self.theorem),
            fixed=(*self.fixed, within),
            at_index=self,
            is_instance=False,
        )

    def union(self, index: str | Sym) -> "Fact":
        """From P(Aₕ) ≤ B for a fixed h in a finite range, bound the chance that some Aₕ occurs."""
        h = self._symbol(index)
        about = [each for each in self.given.hypotheses if h in each.symbols]
        within = about[0] if len(about) == 1 else None
        if not isinstance(within, t.InRange) or within.index != h:
            raise InputError(f"a union needs {h} fixed in a finite set, and no more said of it")
        if not isinstance(self.first, t.Prob):
            raise InputError(f"a union needs a bound on a probability, not on {self.first}")
        low, high = within.args[1:]
        each = self.for_each(within)
        given = each.given
        chain = (
            given.start(t.prob(t.for_some(h, low, high, self.first.event(OMEGA))))
            .at_most(t.Sum(low, high, t.lam(h, self.first)), "union-bound")
            .at_most(t.Sum(low, high, t.lam(h, self.last)), each)
        )
        return chain if h in self.last.symbols else chain.equals(neat((high - low + 1) * self.last))

    def size(self, unknown: str | None = None, **values: object) -> Size:
        """Where the last term is at most δ: a formula, and with values a certified number."""
        return size(self.last <= DELTA, values, unknown=unknown)

    def solve(self, unknown: str | None = None) -> "Fact":
        """Continue to δ, under the hypothesis on the unknown that this takes."""
        found = self.size(unknown)
        if found.boundary is None:
            raise InputError(f"{self.last} ≤ δ has no closed form for {found.symbol}; try size()")
        given = self.given.assuming(DELTA > 0, DELTA < 1, found.beyond(neat(found.boundary)))
        return replace(self, given=given).at_most(DELTA)

    def _symbol(self, name: str | Sym) -> Sym:
        for symbol in self.statement.symbols:
            if not symbol.domain and name in (symbol, symbol.name, plain_name(symbol)):
                return symbol
        raise InputError(f"{self.statement} has no parameter {name}")

    def rows(self) -> list[Row]:
        rows: list[Row] = []
        for link in self.links:
            left, right = sides(link.written)
            rows.append((None if rows else left, sign(link.written), right, link.reason))
        return rows

    def __repr__(self) -> str:
        return str(self.statement)

    def _repr_latex_(self) -> str:
        if not self.links[1:]:
            return f"$${to_latex(self.statement)}$$"
        chosen = "".join(rf", \quad {to_latex(t.eq(*each))}" for each in self.choices)
        return aligned(self.rows(), ending=chosen)


Reason = Fact | Stated | str
Reasons = Reason | Sequence[Reason]


def given(*hypotheses: object) -> Given:
    """A setting, from sentences with LaTeX in them, bare formulas or SymPy relations."""
    return Given().let(*hypotheses)


def _stated(theorem: object) -> Stated:
    return theorem if isinstance(theorem, Stated) else theorems[str(theorem)]
