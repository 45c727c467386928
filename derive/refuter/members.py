"""The members of a layout: each X_i and a_i, in terms of parameters for the search to choose."""

from collections import Counter
from collections.abc import Hashable
from fractions import Fraction
from functools import reduce
from operator import add

from derive import terms
from derive.refuter import laws, nodes
from derive.refuter.classics import Classic
from derive.refuter.functions import FUNCTIONS, SEQUENCES, Candidate
from derive.refuter.layouts import Layout
from derive.refuter.sources import Source, Space
from derive.refuter.structure import Structure
from derive.terms import BOOL, FALSE, ONE, TRUE, ZERO, Num, Sym, Term

Index = tuple[Term, ...]
_MOST = 64  # members, and parameters


class Members:
    """A model is valid where `constraints` hold, and has no constant variable where `varied` do."""

    def __init__(self, structure: Structure, layout: Layout, outcomes: int, work: int) -> None:
        self.structure, self.layout = structure, layout
        self.space = Space(outcomes, work)
        self.new = structure.new
        self.parameters: list[Sym] = []
        self.constraints: list[Term] = []
        self.varied: list[Term] = []
        self.terms: dict[tuple[Sym, Index], Term] = {}
        self.moments: dict[Term, tuple[Term, Term]] = {}  # a placeholder's mean and variance
        longest = max([size for _, size in layout.sizes], default=3 - structure.endless)
        # The last member that has values of its own. Later members of a sequence repeat it.
        self.top = min(max(longest, 1), 12) + structure.endless
        self.functions = self._functions()
        self._colours = self._colouring()
        self._sources: dict[Hashable, Source] = {}
        self._shared: dict[Hashable, tuple[Term, ...]] = {}
        self._turns: Counter[Hashable] = Counter()

    def is_uniform(self, head: Sym, place: int) -> bool:
        """Whether the members of a family are alike along this argument."""
        structure = self.structure
        return (
            self.layout.alike
            or self.follows_limit(head)
            or head in structure.laws
            or place in structure.identical[head]
            or (structure.endless and place in structure.independent[head])
        )

    def follows_limit(self, head: Sym) -> bool:
        return self.layout.sequence is not None and head.domain == (terms.REAL, terms.OUTCOME)

    def number(self, head: Sym, index: Index) -> Term:
        key = head, self._kept(head, index)
        if key not in self.terms:
            self.terms[key] = self.parameter()
        return self.terms[key]

    def variable(self, head: Sym, index: Index) -> Term:
        if (head, index) not in self.terms:
            if len(self.terms) >= _MOST:
                raise nodes.Unsupported
            source = self._source(head, index)
            self.terms[head, index] = placeholder = self.new(head.name, head.result)
            self.space.place(placeholder, source, self._values(placeholder, head, index, source))
        return self.terms[head, index]

    def lawful(self, head: Sym, index: Index, law: Term) -> Term:
        """Variables with one law are equal, unless they must or are meant to be independent."""
        pattern = self.structure.laws[head]
        separate = self.layout.coupling != "joint" or self.structure.independent[head]
        own = index if separate or law != pattern[1] else ()
        tag = self._colours[head], pattern if own else law
        if (source := self._sources.get((tag, own))) is None:
            source = self._sources[tag, own] = self.source_with(law, tag, own)
            if isinstance(law, terms.BernoulliLaw | terms.BinomialLaw | terms.GeometricLaw):
                self.varied.append((law.success > 0) & (law.success < 1))
        self.terms[head, index] = placeholder = next(iter(source.values))
        return placeholder

    def source_with(self, law: Term, tag: Hashable, index: Index) -> Source:
        if atoms := laws.few_atoms(law):
            values, weights = zip(*atoms, strict=True)
            source = Source(tag, index, weights, nullable=isinstance(law, terms.BernoulliLaw))
        else:
            values, source = (), Source(tag, index, law=law)
        source.named = law
        self.space.place(self.new("X"), source, values)
        return source

    def spike(self, classic: Classic, n: Term) -> Term:
        """1 on the n-th event of a classic sequence, and else 0."""
        if (source := self._sources.get((classic, n))) is None:
            chance, independent = classic.chance(n), classic.coupling == "independent"
            source = Source(classic, (n,), (1 - chance, chance), None, True, independent)
            self.space.place(self.new("B"), source, (ZERO, ONE))
            self._sources[classic, n] = source
        return next(iter(source.values))

    def count(self, of: Source, along: Sym, trials: Term, span: tuple[Term, Term]) -> Sym:
        """How many of a range of sources like `of` are in their second state."""
        index = tuple(nodes.UNREACHED if along in i.symbols else i for i in of.index)
        if (source := self._sources.get((of.tag, index, span))) is None:
            source = self.source_with(terms.BinomialLaw(trials, of.weights[1]), of.tag, index)
            source.span = span
            self._sources[of.tag, index, span] = source
        return next(iter(source.values))

    def parameter(self) -> Sym:
        if len(self.parameters) == _MOST:
            raise nodes.Unsupported
        self.parameters.append(self.new("c"))
        return self.parameters[-1]

    def _functions(self) -> dict[Sym, Candidate]:
        chosen, choice = {}, self.layout.functions
        for rank, head in enumerate(self.structure.fixed):
            table = head in self.structure.tables
            if head.result == BOOL or (table and not self.layout.formulas):
                continue
            shapes = self.structure.shapes[head]
            fitting = [f for f in (SEQUENCES if table else FUNCTIONS) if shapes <= f.shapes]
            if not fitting:
                raise nodes.Unsupported
            chosen[head] = fitting[(choice + rank * (choice // len(fitting))) % len(fitting)]
        return chosen

    def _colouring(self) -> dict[Sym, int]:
        """Variables of one colour may depend on each other."""
        colours: dict[Sym, int] = {}
        for head in self.structure.random:
            taken = {
                colour
                for other, colour in colours.items()
                if self.layout.coupling == "independent" or {head, other} in self.structure.apart
            }
            colours[head] = min(set(range(len(colours) + 1)) - taken)
        return colours

    def _kept(self, head: Sym, index: Index) -> Index:
        """The index, without the arguments on which the values do not depend."""
        return tuple(
            nodes.UNREACHED if self.is_uniform(head, k) else i for k, i in enumerate(index)
        )

    def _source(self, head: Sym, index: Index) -> Source:
        structure, coupling = self.structure, self.layout.coupling
        colour = self._colours[head]
        if coupling in ("venn", "parity"):
            colour, index = 0, ()
        elif coupling == "joint":
            index = tuple(i for k, i in enumerate(index) if k in structure.independent[head])
            if not index and not self.layout.alike and any(structure.independent.values()):
                index = (ONE,)
        if (colour, index) not in self._sources:
            uniform = self.layout.alike or structure.identical[head] or structure.endless
            shared = (
                uniform
                or not all(isinstance(i, Num) for i in index)
                or any(structure.identical.values())
            )
            key = () if structure.twins else (colour,) if shared else (colour, index)
            if ("weights", key) not in self._shared:
                self._shared["weights", key], self._shared["scores", key] = self._weights()
            source = Source(colour, index, self._shared["weights", key])
            self._sources[colour, index] = source
            self._shared["scores", source] = self._shared["scores", key]
        return self._sources[colour, index]

    def _weights(self) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
        """Positive weights, and if the layout is standard, values of mean 0 and variance 1."""
        layout = self.layout
        if layout.rotated or layout.coupling == "parity" or layout.states == 1:
            return (Num(Fraction(1, layout.states)),) * layout.states, (Num(-1), ONE)
        if layout.standard:
            r = self.parameter()
            self.constraints.append(r > (0 if layout.states == 2 else 1))
            if layout.states == 2:
                return (r**2 / (1 + r**2), 1 / (1 + r**2)), (-1 / r, r)
            return (1 / (2 * r**2), 1 - 1 / r**2, 1 / (2 * r**2)), (-r, ZERO, r)
        weights: list[Term] = []
        rest: Term = ONE
        for _ in range(layout.states - 1):
            weights.append(weight := self.parameter())
            self.constraints += [weight > 0, weight < rest]
            rest = 1 - reduce(add, weights)
        return (rest, *weights), ()

    def _values(self, placeholder: Sym, head: Sym, index: Index, source: Source) -> list[Term]:
        layout, structure = self.layout, self.structure
        twin = structure.twins.get(head, head)
        kept = tuple(i for i in self._kept(head, index) if i != nodes.UNREACHED)
        key, bits = (twin, kept), layout.coupling in ("venn", "parity")
        spread = {structure.twins.get(x, x) for x in structure.spread if x.result != BOOL}
        standard = layout.standard and twin in spread
        numbered = all(isinstance(i, Num | nodes.Unreached) for i in index)
        if (bits or (layout.rotated and layout.coupling == "joint")) and not numbered:
            raise nodes.Unsupported  # members take turns, so none stands for them all
        if key not in self._shared:
            self._shared[key] = self._cells(head, 2 if bits else layout.states, standard)
        cells = self._shared[key]
        if standard:
            mean, deviation = cells
            self.moments[placeholder] = mean, deviation**2
            cells = tuple(mean + deviation * score for score in self._shared["scores", source])
        turn = self._turns[source if bits else (source, key)]
        self._turns[source if bits else (source, key)] += 1
        if not bits:
            return [cells[(k + turn * layout.rotated) % len(cells)] for k in range(layout.states)]
        mask = 1 << turn if layout.coupling == "venn" else turn + 1
        if mask >= layout.states:
            raise nodes.Unsupported
        return [cells[((k & mask).bit_count() + layout.rotated) % 2] for k in range(layout.states)]

    def _cells(self, head: Sym, count: int, standard: bool) -> tuple[Term, ...]:
        if head.result == BOOL and count == 2 and self.layout.coupling != "joint":
            return FALSE, TRUE
        if self.layout.extreme and count == 2 and len(bounds := self.structure.bounds[head]) == 2:
            sizes: dict[Sym, Term] = {n: Num(size) for n, size in self.layout.sizes}
            low, high = (terms.substitute(bounds[side], sizes) for side in (-1, 1))
            self.varied.append(terms.ne(low, high))
            return low, high
        if self.layout.listed and (listed := self.structure.listed.get(head)):
            sizes = {n: Num(size) for n, size in self.layout.sizes}
            values = [terms.substitute(value, sizes) for value in listed]
            return (*values, *(self.parameter() for _ in range(count - len(values))))
        cells = tuple(self.parameter() for _ in range(2 if standard else count))
        if head.result == BOOL:
            self.constraints += [terms.InRange(cell, ZERO, ONE) for cell in cells]
            return tuple(cell >= 1 for cell in cells)
        differences = [(cells[1], ZERO)] if standard else [(cells[0], cell) for cell in cells[1:]]
        self.varied.append(terms.disjunction(terms.ne(*pair) for pair in differences))
        return cells
