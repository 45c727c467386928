"""Near variants of a refuted step, and the first of them that can be proved."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice

from derive.checker.conditions import everywhere, independence
from derive.checker.ordering import by_name
from derive.checker.report import Phrase, listed
from derive.checker.search import CHEAP, Question, answer
from derive.checker.support import core, random_symbols, with_finiteness
from derive.checker.values import decimal, has_numeric_sides
from derive.kernel.evaluate import truth
from derive.prover.facts import atoms
from derive.prover.floats import is_numeric
from derive.prover.samples import sample
from derive.reader.document import read_claim
from derive.reader.model import Step
from derive.refuter.refute import fails, find_model
from derive.terms import (
    ONE,
    OUTCOME,
    REAL,
    ZERO,
    Abs,
    Add,
    App,
    Approx,
    Binary,
    Eq,
    Indexed,
    InRange,
    Le,
    Lt,
    Mul,
    Num,
    Prob,
    Relation,
    Series,
    Sub,
    Sum,
    Sym,
    Term,
    Unary,
    eq,
    expect,
    rational,
    substitute,
)
from derive.terms.latex import to_latex

MOST_VARIANTS = 60
MOST_SURVIVORS = 3  # variants without a counterexample, each of which costs a search for a proof

Path = tuple[int, ...]


@dataclass(frozen=True)
class Variant:
    """A claim as the author would write it, or the old claim under further hypotheses."""

    written: Term
    hypotheses: tuple[Term, ...] = ()
    remark: str = ""


def repair(question: Question, step: Step) -> Phrase | None:
    original = question.problem.claim
    written = original if step.written is None else step.written
    if (rounded := _rounding(written)) is not None:
        return rounded
    meanings = {definition.symbol: definition.value for definition in step.definitions}
    if _written_out(written, meanings) != original:
        written, meanings = original, {}
    given, survivors = question.problem.hypotheses, 0
    # One sample serves all variants, and discards most of them at a fraction of the refuter's cost.
    letters = set(atoms(original))
    is_plain = is_numeric(original) and all(isinstance(atom, Sym) for atom in letters)
    points = sample(given, [original]) if is_plain else None
    for variant in islice(_variants(written, original, given), MOST_VARIANTS):
        claim = _written_out(variant.written, meanings)
        hypotheses = with_finiteness(claim, (*given, *variant.hypotheses))
        is_alike = not variant.hypotheses and is_numeric(claim) and {*atoms(claim)} <= letters
        if points is not None and is_alike and points.fails(claim).any():
            continue
        if fails(claim, hypotheses):
            continue
        if variant.hypotheses and find_model(hypotheses, nonconstant=True) is None:
            continue
        if answer(question.about(claim).assuming(hypotheses), CHEAP) is not None:
            if variant.hypotheses:
                return ("assume ", *listed(variant.hypotheses))
            return (variant.written, variant.remark) if variant.remark else (variant.written,)
        if (survivors := survivors + 1) == MOST_SURVIVORS:
            break
    return None


def _written_out(term: Term, meanings: dict[Sym, Term]) -> Term:
    return substitute(term, meanings) if meanings else term


def _rounding(written: Term) -> Phrase | None:
    """≈ for an = that holds after rounding, or the right digits for a wrong decimal."""
    if not (isinstance(written, Eq | Approx) and has_numeric_sides(written)):
        return None
    left, right = written.args
    if isinstance(written, Eq) and (rounded := _rounded_parts(left, right)):
        return "it holds only after rounding: ", *listed(rounded)
    if isinstance(right, Num) and right.text and right.value.denominator != 1:
        digits = len("".join(filter(str.isdigit, right.text)).lstrip("0"))
        text = decimal(left, max(digits, 1))
        if text is not None and "e" not in text and not text.startswith("-"):
            better = Num(Fraction(text), text)
            if truth(Eq(left, better)):
                return (Eq(left, better),)
            if _rounds(left, better):
                return (Approx(left, better),)
    return None


def _rounded_parts(left: Term, right: Term) -> list[Term] | None:
    """The roundings that turn one side into the other, part for part."""
    if truth(Eq(left, right)):
        return []
    if _rounds(left, right):
        return [Approx(left, right)]
    if type(left) is not type(right) or not isinstance(left, Binary | Unary):
        return None
    parts = [_rounded_parts(*pair) for pair in zip(left.args, right.args, strict=True)]
    if any(part is None for part in parts):
        return None
    return [rounding for part in parts for rounding in part or ()]


def _rounds(left: Term, right: Term) -> bool:
    steps = read_claim(to_latex(Approx(left, right))).steps
    return len(steps) == 1 and steps[0].claim is not None and truth(steps[0].claim) is True


def _variants(written: Term, original: Term, given: Sequence[Term]) -> Iterator[Variant]:
    """An edit that keeps the strength of the claim comes before one that weakens it."""
    relation = core(written)
    if not isinstance(relation, Relation):
        return _hypotheses(written, original)
    path = next(path for path, node in _places(written) if node is relation)

    def changed(relations: Iterator[Term], remark: str = "") -> Iterator[Variant]:
        return (Variant(_put(written, path, new), remark=remark) for new in relations)

    if isinstance(relation, Eq):
        first = changed(chain(_constants(relation), _starts(relation), _relations(relation)))
        return chain(first, _hypotheses(written, original), changed(_factors(relation)))
    return chain(
        changed(_not_strict(relation)),
        changed(_union_bounds(relation, given), ", by the union bound"),
        changed(_constants(relation)),
        _hypotheses(written, original),
        changed(_factors(relation)),
        changed(_relations(relation)),
    )


def _places(term: Term, path: Path = ()) -> Iterator[tuple[Path, Term]]:
    yield path, term
    for index, child in enumerate(term.args):
        yield from _places(child, (*path, index))


def _arithmetic(term: Term, path: Path) -> Iterator[tuple[Path, Term]]:
    """The places that are neither an index nor the end of a range."""
    yield path, term
    if not isinstance(term, App | InRange):
        for index, child in list(enumerate(term.args))[2 * isinstance(term, Indexed) :]:
            yield from _arithmetic(child, (*path, index))


def _put(term: Term, path: Path, new: Term) -> Term:
    if not path:
        return new
    children = list(term.args)
    children[path[0]] = _put(children[path[0]], path[1:], new)
    return term.rebuild(children)


def _relations(relation: Relation) -> Iterator[Term]:
    left, right = relation.left, relation.right
    if isinstance(relation, Eq):
        yield from (left <= right, left >= right)
    else:
        yield Le(right, left, not relation.flipped)


def _not_strict(relation: Relation) -> Iterator[Term]:
    if isinstance(relation, Lt):
        yield Le(relation.left, relation.right, relation.flipped)


def _last_side(relation: Relation) -> int:
    return 0 if relation.flipped else 1


def _constants(relation: Relation) -> Iterator[Term]:
    """Another number, or another sign, on the side that the author arrived at."""
    side = _last_side(relation)
    places = list(_arithmetic(relation.args[side], (side,)))
    edits: list[Callable[[Fraction], Fraction]] = [
        lambda c: c * 2,
        lambda c: c / 2,
        lambda c: c + 1,
        lambda c: c - 1,
        lambda c: c * 4,
        lambda c: Fraction(round(c)) if c.denominator != 1 else c / 4,
    ]
    numbers = [(path, node.value) for path, node in places if isinstance(node, Num)][:5]
    for edit in edits:
        for path, number in numbers:
            new = edit(number)
            if new > 0 and new != number and (new.denominator == 1 or len(numbers) == 1):
                yield _put(relation, path, Num(new))
    for path, node in [place for place in places if isinstance(place[1], Add | Sub)][:3]:
        yield _put(relation, path, (Sub if isinstance(node, Add) else Add)(*node.args))


def _starts(relation: Relation) -> Iterator[Term]:
    """A sum that starts one term early or late."""
    for path, node in _places(relation):
        if isinstance(node, Sum | Series) and node.low in (ZERO, ONE):
            yield _put(relation, (*path, 0), ONE if node.low == ZERO else ZERO)


def _factors(relation: Relation) -> Iterator[Term]:
    """A forgotten factor, or a forgotten square."""
    side = _last_side(relation)
    last = relation.args[side]
    if rational(last) is not None:
        return
    yield from (_put(relation, (side,), new) for new in (2 * last, last / 2))
    places = list(_arithmetic(last, (side,)))
    for path, node in [place for place in places if isinstance(place[1], Sym | Sub)][:4]:
        if node.sort == REAL:
            yield _put(relation, path, node**2)
    if isinstance(last, Add | Sub):
        yield _put(relation, (side, 1), Mul(Num(2), last.right))


def _union_bounds(relation: Relation, given: Sequence[Term]) -> Iterator[Term]:
    """The bound times the number of events that the step ranges over."""
    nodes = [node for term in (relation, *given) for node in term.walk()]
    ends = [node.high for node in nodes if isinstance(node, InRange) and node.high.sort == REAL]
    for count in [end for end in dict.fromkeys(ends) if not end.loose][:2]:
        if isinstance(relation.left, Prob):
            yield relation.rebuild([relation.left, count * relation.right])
        elif isinstance(relation.right, Prob) and isinstance(relation.left, Sub):
            bound = Sub(relation.left.left, count * relation.left.right)
            yield relation.rebuild([bound, relation.right])


def _hypotheses(written: Term, original: Term) -> Iterator[Variant]:
    symbols = [symbol for symbol in by_name(original.symbols) if symbol.result == REAL]
    variables = [symbol for symbol in symbols if OUTCOME in symbol.domain]
    numbers = [symbol for symbol in symbols if not symbol.domain][:4]
    extra: list[list[Term]] = [[everywhere(x, lambda x: x >= 0)] for x in variables]
    extra.append(independence(original, random_symbols(original)))
    extra += [[x > 0] for x in numbers]
    for condition in (
        lambda x: eq(expect(x), 0),
        lambda x: (x >= 0) & (x <= 1),
        lambda x: Abs(x) <= 1,
    ):
        extra.append([everywhere(x, condition) for x in variables])
    extra += [[bound] for x in numbers for bound in (x >= 1, x <= 1)]
    if len(numbers) > 1:
        extra.append([x > 0 for x in numbers])
    return (Variant(written, tuple(hypotheses)) for hypotheses in extra if hypotheses)
