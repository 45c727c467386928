"""The kinds of model to try, the likeliest first. A layout leaves all its numbers open."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, islice, product
from typing import Literal

from derive import terms
from derive.kernel.evaluate import truth
from derive.refuter import classics
from derive.refuter.classics import Classic
from derive.refuter.functions import FUNCTIONS, SEQUENCES
from derive.refuter.structure import Structure, is_random
from derive.terms import Num, Sym

Sizes = tuple[tuple[Sym, int], ...]
_SIZES = (2, 1, 3, 4, 6, 5, 0, 8, 10, 12)


@dataclass(frozen=True)
class Layout:
    """Couplings:

    - joint: variables share a source of `states` outcomes, unless they must be independent.
    - independent: each has a source of its own.
    - venn: each is a different bit of one outcome. parity: each is a different sum of fair bits.
    """

    sizes: Sizes = ()
    coupling: Literal["joint", "independent", "venn", "parity"] = "joint"
    states: int = 2
    alike: bool = False  # the members of a family have the same values, so its length may be open
    rotated: bool = False  # equal weights, and variables of one law take their values in turn
    standard: bool = False  # a variable with a given variance is mean + deviation·(standard one)
    extreme: bool = False  # a variable with two given bounds takes only these values
    listed: bool = False  # a variable takes first the values whose probabilities are given
    functions: int = 0  # which candidates stand for function symbols
    formulas: bool = False  # candidates stand for sequences of numbers too
    # A random sequence is its limit plus this. The limit is as given, or else as `limit` says.
    sequence: Classic | Literal["nothing", "1/n", "mirror"] | None = None
    limit: Literal["zero", "number", "variable"] = "zero"


def layouts(structure: Structure) -> list[Layout]:
    claim = structure.statement[0]
    couplings, ranked = _couplings(structure), []
    functions = any(f not in structure.tables and f.result == terms.REAL for f in structure.fixed)
    sizes = list(islice(_sizes(structure), 12))
    for (i, size), (j, layout) in product(enumerate(sizes), enumerate(couplings)):
        if (
            layout.coupling == "parity"
            and not layout.states // 2 < _variables(structure, size) < layout.states
        ):
            continue
        for choice in range(2 * len(FUNCTIONS) if functions else 1):
            rank = (1 + i) * (1 + j * 0.6) * (1 + choice / 4)
            ranked.append((rank, replace(layout, sizes=size, functions=choice)))
    # A claim about numbers alone needs only some model, for families of any length.
    early = -1 if not any(symbol.domain for symbol in claim.symbols) else 3.5
    ranked += [(early + k * 0.6, layout) for k, layout in enumerate(_open_ended(structure))]
    if structure.endless:
        ranked += [(1.5 + k / 3, layout) for k, layout in enumerate(_sequences(structure, sizes))]
    ordered = [layout for _, layout in sorted(ranked, key=lambda pair: pair[0])]
    if _all_independent(structure):
        ordered = [
            replace(x, coupling="independent") if x.coupling == "joint" else x for x in ordered
        ]
    return list(dict.fromkeys(ordered))


def _all_independent(structure: Structure) -> bool:
    """Whether the joint coupling could share nothing."""
    heads = structure.random
    return (
        (structure.mutual or structure.pairwise)
        and all({a, b} in structure.apart for a, b in combinations(heads, 2))
        and all(len(structure.independent[head]) == len(head.domain) - 1 for head in heads)
    )


def _sizes(structure: Structure) -> Iterator[Sizes]:
    """Small values for the sizes, which pass the hypotheses on sizes alone."""
    sizes = structure.sizes
    rules = [h for h in structure.statement[1:] if h.symbols and h.symbols <= set(sizes)]
    ranks = product(range(len(_SIZES) if len(sizes) < 3 else 5), repeat=min(len(sizes), 4))
    for choice in sorted(ranks, key=sum):
        chosen = tuple((n, _SIZES[choice[min(k, 3)]]) for k, n in enumerate(sizes))
        values = {n: Num(value) for n, value in chosen}
        if all(truth(terms.substitute(rule, values)) is not False for rule in rules):
            yield chosen


def _variables(structure: Structure, sizes: Sizes) -> int:
    longest = max((size for _, size in sizes), default=3)
    return sum(longest if len(head.domain) > 1 else 1 for head in structure.random)


def _has_families(structure: Structure) -> bool:
    return any(len(head.domain) > 1 for head in structure.random)


def _is_bounded(structure: Structure) -> bool:
    return any(len(bounds) == 2 for bounds in structure.bounds.values())


def _couplings(structure: Structure) -> list[Layout]:
    if not structure.random:
        return [Layout()]
    several = len(structure.random) > 1 or _has_families(structure)
    standard = bool(structure.spread)
    found = [Layout(standard=standard), Layout(states=3, standard=standard)]
    if several:
        found.insert(1, Layout(coupling="independent", standard=standard))
    if structure.pairwise and not structure.mutual and several:
        found += [Layout(coupling="parity", states=k, standard=standard) for k in (4, 8)]
    if standard:
        found[1:1] = [Layout(alike=True)]
        found += [Layout(states=3, alike=True)]
    if _is_bounded(structure):
        extremes = [
            Layout(coupling="independent", alike=True, extreme=True),
            Layout(alike=True, extreme=True),
        ]
        if structure.pairwise and not structure.mutual and several:
            extremes = [
                Layout(coupling="parity", states=k, extreme=True, rotated=flip)
                for k in (4, 8)
                for flip in (True, False)
            ]
        elif not (structure.mutual and several):
            extremes.reverse()
        found[1:1] = extremes
    if several and any(head.result == terms.BOOL for head in structure.random):
        found += [Layout(coupling="venn", states=k) for k in (4, 8)]
    if several and (structure.identical or structure.twins):
        found += [Layout(states=k, rotated=True) for k in (2, 3)]
    if most := max(map(len, structure.listed.values()), default=0):
        coupling: Literal["joint", "independent"] = "independent" if several else "joint"
        found[:0] = [Layout((), coupling, k, listed=True) for k in (most, most + 1) if k > 1]
        found.insert(1, Layout((), coupling, max(most, 2), rotated=True, listed=True))
    found += [Layout(states=1), Layout(states=4), Layout(states=5, alike=True, rotated=True)]
    return found


def _open_ended(structure: Structure) -> list[Layout]:
    """Families of any length: independent two-point variables, or copies of one variable."""
    if not (structure.sizes or _has_families(structure)):
        return []
    if not structure.random:
        return [Layout(alike=True)]
    bounded = _is_bounded(structure)
    independent = Layout(coupling="independent", alike=True, extreme=bounded)
    found = [independent, Layout(alike=True, extreme=bounded)]
    if structure.spread:
        found.append(replace(independent, standard=True, extreme=False))
    for free in structure.sizes[:3]:
        ones = tuple((n, 1) for n in structure.sizes if n != free)
        if ones:
            found.append(replace(independent, sizes=ones))
        if free in structure.samples:  # a constant that is a little too good fails for many coins
            found += [
                replace(independent, sizes=(*ones, (free, n)), rotated=True) for n in (60, 900)
            ]
        elif ones:
            found.insert(0, replace(independent, sizes=(*ones, (free, 5))))
    return [*found, replace(independent, extreme=False)]


def _sequences(structure: Structure, sizes: list[Sizes]) -> Iterator[Layout]:
    if any(is_random(head) and len(head.domain) == 2 for head in structure.random):
        spikes = (classics.SPIKE, classics.RARE, classics.ROOT_SPIKE, classics.SHRINKING)
        yield Layout(sequence="mirror", rotated=True, limit="variable")
        for limit in ("zero", "variable", "number"):
            for sequence in (*spikes, "1/n", "nothing"):
                yield Layout(sequence=sequence, limit=limit)
    if structure.fixed:
        for choice in range(len(SEQUENCES) * min(len(structure.fixed), 3)):
            yield Layout(sizes[0] if sizes else (), functions=choice, formulas=True)
