"""A document's steps in the order of proof, and which earlier ones each of them may use."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from derive.checker.claim import Claim
from derive.checker.ordering import by_name, symbols_of
from derive.checker.scopes import ScopeIndex
from derive.checker.support import Offer
from derive.kernel.definedness import finiteness
from derive.reader.model import Document, Result
from derive.terms import REAL, Approx, Sym, Term
from derive.terms.names import subscripts

# These bounds keep the cost of a step from growing with the document.
MOST_LINES = 12
MOST_LINES_OF_PROOF = 48
MOST_RESULTS = 16
MOST_LINES_AS_LEMMAS = 4
NEARBY = 12  # lines of text
LOOKBACK = 24  # earlier steps that are considered for each symbol


class Outline:
    """A statement comes after its proof. A step is offered only what comes before it."""

    def __init__(self, document: Document, strict: bool) -> None:
        self.document, self.strict = document, strict
        index = ScopeIndex()
        self.claims = {
            number: Claim(number, step, step.claim, index.scope(step.assumptions))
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

    def is_link(self, claim: Claim) -> bool:
        """Whether it is one of several steps in a chain."""
        return claim.step.position > 1 or len(self._chains[claim.step.chain]) > 1

    def seeks_absurdity(self, claim: Claim) -> bool:
        """Whether the text near the step speaks of a contradiction."""
        place = claim.step.place
        steps = [claim] if claim.step.proves is None else self.proofs[claim.step.proves]
        first, last = steps[0].step.place.line - NEARBY, steps[-1].step.place.line + NEARBY
        return any(
            p.path == place.path and first <= p.line <= last for p in self.document.absurdities
        )

    def result_of(self, claim: Claim) -> Result | None:
        return None if claim.step.states is None else self.document.results[claim.step.states]

    def name(self, number: int, seen_from: Claim) -> str:
        """How a report refers to a step."""
        claim = self.claims[number]
        place = claim.step.place
        where = f"line {place.line}"
        if place.path != seen_from.step.place.path:
            where = f"{place.path}:{place.line}"
        elif place.line == seen_from.step.place.line:
            where += f", link {claim.step.position}"
        if (result := self.result_of(claim)) is None:
            return where
        return f"{result.name or result.title or 'the ' + result.kind.lower()} ({where})"

    def offers(self, claim: Claim) -> list[Offer]:
        """The earlier lines and results that are most likely to help, the nearest last."""
        rank = self._rank[claim.number]
        own = [c for c in self.proof_of(claim) if self._rank[c.number] < rank]
        own = own[-MOST_LINES_OF_PROOF:]
        near = self._near(claim, rank)
        within = list(islice((c for c in near if self._reaches(c, claim)), MOST_LINES))
        lines = sorted({c.number: c for c in own + within}.values(), key=self._moment)
        offers = [offer for line in lines for offer in self._lines(line, claim, lines)]
        beyond = [c for c in near if c.step.states is None and c.parts & claim.parts]
        beyond = [c for c in beyond if not (self.strict or self._reaches(c, claim))]
        beyond = beyond[:MOST_LINES_AS_LEMMAS]
        end = bisect_left(self._results, rank)
        results = [self.order[r] for r in self._results[max(end - MOST_RESULTS, 0) : end]]
        offers += [self._lemma(source) for source in beyond[::-1] + results]
        return [offer for offer in offers if not _is_vague(offer.claim)]

    def neighbours(self, claim: Claim) -> list[Claim]:
        """The nearest earlier steps about the same things."""
        near = self._near(claim, self._rank[claim.number])
        return list(islice((c for c in near if self._reaches(c, claim)), MOST_LINES))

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
        in_theorem = claim.step.proves is not None or claim.step.states is not None
        if in_theorem and source.step.states is None and source.undeclared & claim.formula.symbols:
            return False  # a theorem does not share the letters that nobody introduced before it
        return all(formula in claim for formula in source.granted)

    def _lines(self, source: Claim, claim: Claim, lines: Sequence[Claim]) -> Iterator[Offer]:
        for duty in finiteness(source.formula):
            if duty not in claim:
                yield _offer([source], duty, claim)
        yield _offer([source], source.formula, claim)
        chain, so_far = source.step.chain, source.step.so_far
        is_last = all(c.number <= source.number for c in lines if c.step.chain == chain)
        links = [c for c in self._chains[chain] if c.number <= source.number]
        if is_last and so_far is not None and 1 < len(links) <= MOST_LINES_OF_PROOF:
            yield _offer(links, so_far, claim)

    def _lemma(self, source: Claim) -> Offer:
        result = self.result_of(source)
        name = "an earlier line" if result is None else result.name or result.title or result.kind
        return Offer((source.number,), source.formula, source.hypotheses, name=name)


def _offer(sources: Sequence[Claim], formula: Term, claim: Claim) -> Offer:
    """The formula under those of its hypotheses that the claim does not have."""
    granted = dict.fromkeys(each for source in sources for each in source.granted)
    missing = [each for each in granted if each not in claim]
    # A line about Xᵢ, where nothing is said of i, is about each of them.
    indices = sources[-1].undeclared.intersection(subscripts(formula))
    outside = (symbols_of(missing) | indices) - claim.formula.symbols
    local = frozenset(symbol for symbol in outside if symbol not in claim.scope)
    # "Fix λ > 0" is no condition of a line without λ, unless that line is an absurdity.
    live = local & formula.symbols if formula.symbols else local
    for _ in missing:
        live |= local & symbols_of(f for f in missing if not live.isdisjoint(f.symbols))
    antecedents = tuple(f for f in missing if f.symbols & local <= live)
    variables = tuple(symbol for symbol in by_name(live) if symbol.sort == REAL)
    return Offer(tuple(c.number for c in sources), formula, antecedents, variables)


def _is_vague(formula: Term) -> bool:
    return any(isinstance(node, Approx) for node in formula.walk())
