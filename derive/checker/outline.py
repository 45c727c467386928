"""A document's steps in the order of proof, and which earlier ones each of them may use."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from derive.checker.relevance import by_name, connected, symbols_of
from derive.checker.support import Offer, core, granted, with_finiteness
from derive.kernel.definedness import finiteness
from derive.reader.model import Document, Result, Step
from derive.terms import REAL, Approx, Eq, Relation, Sym, Term, conjuncts

# These bounds keep the cost of a step from growing with the document.
MOST_HYPOTHESES = 48
MOST_LINES = 12
MOST_LINES_OF_PROOF = 48
MOST_RESULTS = 16
MOST_LINES_AS_LEMMAS = 4
LOOKBACK = 24  # earlier steps that are considered for each symbol


@dataclass(frozen=True)
class Claim:
    """A step that was read. `number` is its place in the document."""

    number: int
    step: Step
    formula: Term

    @cached_property
    def assumed(self) -> list[Term]:
        return [assumption.formula for assumption in self.step.assumptions]

    @cached_property
    def supposed(self) -> list[Term]:
        return [a.formula for a in self.step.assumptions if a.kind == "supposition"]

    @cached_property
    def related(self) -> tuple[Term, ...]:
        """All assumptions that bear on the claim. A supposition may bear on it by being absurd."""
        return tuple(connected(self.assumed, symbols_of([self.formula, *self.supposed])))

    @cached_property
    def unrelated(self) -> tuple[Term, ...]:
        """The latest of the other assumptions."""
        return tuple(f for f in self.assumed[-MOST_LINES:] if f not in self.related)

    @property
    def shown(self) -> Term:
        return self.formula if self.step.written is None else self.step.written

    @cached_property
    def undeclared(self) -> frozenset[Sym]:
        """To say that X has mean μ is to say what μ is."""
        equations = [part for f in self.related for part in map(core, conjuncts(f))]
        named = {side for part in equations if isinstance(part, Eq) for side in part.args}
        return (self.step.undeclared & symbols_of([self.formula, *self.related])) - named

    @property
    def is_open_ended(self) -> bool:
        """Whether the author may mean more than the hypotheses say."""
        return bool(self.undeclared or self.step.doubts)

    def particulars(self) -> list[Sym]:
        """Undeclared symbols of which the claim seems to say what they are.

        E[X] = np is false of most X, n and p, and is no slip: its sides speak of different things.
        """
        relation, unknown = core(self.formula), self.undeclared - symbols_of(self.related)
        if not isinstance(relation, Relation):
            return by_name(unknown & self.formula.symbols)
        return by_name(unknown & (relation.left.symbols ^ relation.right.symbols))

    @cached_property
    def hypotheses(self) -> tuple[Term, ...]:
        return self.hypotheses_beside(())

    def hypotheses_beside(self, lines: Sequence[Term]) -> tuple[Term, ...]:
        """What the prover is given, when it is given these lines."""
        seeds = symbols_of([self.formula, *self.supposed, *lines])
        near = connected(self.assumed if lines else self.related, seeds, MOST_HYPOTHESES)
        return tuple(dict.fromkeys([*granted(near), *self.finite]))

    @cached_property
    def finite(self) -> tuple[Term, ...]:
        """What the convention on expectations adds."""
        hypotheses = granted(self.related)
        return with_finiteness(self.formula, hypotheses)[len(hypotheses) :]

    @cached_property
    def scope(self) -> frozenset[Term]:
        return frozenset([*granted(self.assumed), *self.finite])

    @cached_property
    def parts(self) -> frozenset[Term]:
        """The compound subterms, by which related steps are found."""
        return frozenset(node for node in self.formula.walk() if node.size > 2 and node.symbols)


class Outline:
    """A statement comes after its proof. A step is offered only what comes before it."""

    def __init__(self, document: Document, strict: bool) -> None:
        self.document, self.strict = document, strict
        self.claims = {
            number: Claim(number, step, step.claim)
            for number, step in enumerate(document.steps)
            if step.claim is not None
        }
        self.proofs: dict[int, list[Claim]] = defaultdict(list)
        self.statements: dict[int, list[Claim]] = defaultdict(list)
        self._chains: dict[int, list[Claim]] = defaultdict(list)
        for claim in self.claims.values():
            self._chains[claim.step.chain].append(claim)
            if claim.step.states is not None:
                self.statements[claim.step.states].append(claim)
            if claim.step.proves is not None:
                self.proofs[claim.step.proves].append(claim)
        self.order = sorted(self.claims.values(), key=self._moment)
        self._rank = {claim.number: rank for rank, claim in enumerate(self.order)}
        self._results = [rank for rank, c in enumerate(self.order) if c.step.states is not None]
        self._mentions: dict[Sym, list[int]] = defaultdict(list)
        for rank, claim in enumerate(self.order):
            for symbol in claim.formula.symbols:
                self._mentions[symbol].append(rank)

    def _moment(self, claim: Claim) -> tuple[int, int, int]:
        proof = self.proof_of(claim)
        if proof and proof[-1].number > claim.number:
            last, depth, _ = self._moment(proof[-1])
            return last, depth + 1, claim.number
        return claim.number, 0, claim.number

    def proof_of(self, claim: Claim) -> list[Claim]:
        return [] if claim.step.states is None else self.proofs.get(claim.step.states, [])

    def result_of(self, claim: Claim) -> Result | None:
        return None if claim.step.states is None else self.document.results[claim.step.states]

    def name(self, number: int, seen_from: Claim) -> str:
        """How a report refers to a step."""
        claim = self.claims[number]
        place = claim.step.place
        where = f"line {place.line}"
        if place.path != seen_from.step.place.path:
            where = f"{place.path}:{place.line}"
        if (result := self.result_of(claim)) is None:
            return where
        return f"{result.name or result.title or 'the ' + result.kind.lower()} ({where})"

    def offers(self, claim: Claim) -> list[Offer]:
        """The earlier lines and results that are most likely to help, the nearest last."""
        rank = self._rank[claim.number]
        own = [c for c in self.proof_of(claim) if self._rank[c.number] < rank]
        own = own[-MOST_LINES_OF_PROOF:]
        near = self._near(claim, rank)
        within = [c for c in near if self._reaches(c, claim)][:MOST_LINES]
        lines = sorted({c.number: c for c in own + within}.values(), key=self._moment)
        offers = [offer for line in lines for offer in self._lines(line, claim, lines)]
        beyond = [c for c in near if c.step.states is None and not self._reaches(c, claim)]
        beyond = [c for c in beyond if c.parts & claim.parts and not self.strict]
        beyond = beyond[:MOST_LINES_AS_LEMMAS]
        end = bisect_left(self._results, rank)
        results = [self.order[r] for r in self._results[max(end - MOST_RESULTS, 0) : end]]
        offers += [self._lemma(source) for source in beyond[::-1] + results]
        return [offer for offer in offers if not _is_vague(offer.claim)]

    def _near(self, claim: Claim, rank: int) -> list[Claim]:
        """Earlier steps that share a symbol with the claim, the most promising first."""
        ranks = set()
        for symbol in claim.formula.symbols or symbols_of(claim.supposed):
            mentions = self._mentions.get(symbol, [])
            end = bisect_left(mentions, rank)
            ranks.update(mentions[max(end - LOOKBACK, 0) : end])

        def promise(earlier: int) -> tuple[float, int]:
            shared = max((part.size for part in self.order[earlier].parts & claim.parts), default=0)
            return min(shared, 12) + 16 / (rank - earlier), earlier

        return [self.order[earlier] for earlier in sorted(ranks, key=promise, reverse=True)]

    def _reaches(self, source: Claim, claim: Claim) -> bool:
        """Whether a line is in the same proof, or stands under no further hypothesis."""
        proof = source.step.proves
        if proof is not None:
            return proof in (claim.step.proves, claim.step.states)
        if self.strict and source.step.states not in (None, claim.step.states):
            return False
        return claim.scope.issuperset(granted(source.related))

    def _lines(self, source: Claim, claim: Claim, lines: Sequence[Claim]) -> Iterator[Offer]:
        missing = [f for f in granted(source.related) if f not in claim.scope]
        local = symbols_of(missing)
        if missing:
            local -= claim.formula.symbols | symbols_of(claim.assumed)

        def offer(sources: Sequence[Claim], formula: Term) -> Offer:
            # "Fix λ > 0" is no condition of a line without λ, unless that line is an absurdity.
            live = local & formula.symbols if formula.symbols else local
            for _ in missing:
                live |= local & symbols_of(f for f in missing if not live.isdisjoint(f.symbols))
            antecedents = tuple(f for f in missing if f.symbols & local <= live)
            variables = tuple(symbol for symbol in by_name(live) if symbol.sort == REAL)
            return Offer(tuple(c.number for c in sources), formula, antecedents, variables)

        for duty in finiteness(source.formula):
            if duty not in claim.scope:
                yield offer([source], duty)
        yield offer([source], source.formula)
        chain, so_far = source.step.chain, source.step.so_far
        is_last = all(c.number <= source.number for c in lines if c.step.chain == chain)
        links = [c for c in self._chains[chain] if c.number <= source.number]
        if is_last and so_far is not None and 1 < len(links) <= MOST_LINES_OF_PROOF:
            yield offer(links, so_far)

    def _lemma(self, source: Claim) -> Offer:
        result = self.result_of(source)
        name = "an earlier line" if result is None else result.name or result.title or result.kind
        return Offer((source.number,), source.formula, source.hypotheses, name=name)


def _is_vague(formula: Term) -> bool:
    return any(isinstance(node, Approx) for node in formula.walk())
