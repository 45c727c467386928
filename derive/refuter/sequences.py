"""Grounding sequences of random variables, and their convergence.

Besides the classic sequences, this trusts three facts about the number K of successes in n
independent trials: |K − np| ≤ √n·ln n eventually, almost surely; K is asymptotically normal; and
independent events whose probabilities do not have a finite sum happen infinitely often.
"""

from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING

from derive import terms
from derive.prover.isolate import degree
from derive.refuter import nodes
from derive.refuter.classics import Classic
from derive.refuter.nodes import UNDECIDED, WOBBLE, Attempt, Unsupported
from derive.refuter.randomness import same_law
from derive.refuter.sources import Source
from derive.refuter.structure import target_of
from derive.terms import (
    ALONG_INTEGERS,
    OMEGA,
    ONE,
    ZERO,
    Bound,
    InRange,
    Lam,
    Sym,
    Term,
    lam,
    substitute,
)

if TYPE_CHECKING:
    from derive.refuter.grounding import Grounding

# Where two distribution functions are compared: on tiny intervals, since they may jump.
_PROBES = tuple(Fraction(tenths, 10) + WOBBLE / 10**12 for tenths in (-23, -7, -1, 3, 13, 41))


def member(ground: "Grounding", head: Sym, n: Term) -> Term:
    """Xₙ, as its limit plus what the layout says."""
    members = ground.members
    sequence = members.layout.sequence
    ground.require_range(ONE, n)
    gap = 1 / n if sequence == "1/n" else ZERO
    if isinstance(sequence, Classic):
        gap = sequence.height(n) * members.spike(sequence, n)
    if head.result == terms.BOOL:
        if not isinstance(sequence, Classic) or sequence.height(n) != ONE:
            raise Unsupported
        members.terms[head, (n,)] = ZERO
        return gap > 0
    members.terms[head, (n,)] = limit = _limit_of(ground, head)
    if not (isinstance(sequence, Classic) or ground.space.touched(limit)):
        members.varied.append(terms.FALSE)
    if (
        sequence == "mirror"
        and head == [x for x in members.structure.random if members.follows_limit(x)][-1]
    ):
        members.terms[head, (n,)] = limit = _mirrored(ground, limit)
    return limit + gap


def _limit_of(ground: "Grounding", head: Sym) -> Term:
    members = ground.members
    target = members.structure.targets.get(head)
    if target is not None and not any(map(members.follows_limit, target.symbols)):
        return ground(target)
    if members.layout.limit == "number":
        return members.number(Sym("limit", serial=-1), ())
    plain = [x for x in members.structure.random if x.signature == "outcome>real"]
    if members.layout.limit == "variable":
        return ground(plain[0](OMEGA)) if plain else members.variable(head, (nodes.UNREACHED,))
    return ZERO


def _mirrored(ground: "Grounding", variable: Term) -> Term:
    """The same variable, with the outcomes of its sources in reverse order."""
    for source in ground.space.touched(variable):
        if source.law is not None:
            raise Unsupported
        for x in [x for x in source.values if x in variable.symbols]:
            image = Sym(x.name, x.signature, -x.serial)
            variable = substitute(
                variable, {x: ground.space.place(image, source, source.values[x][::-1])}
            )
    return variable


def _counter(source: Source, n: Sym) -> tuple[Sym, Term] | None:
    """The number of successes among the first n trials and their probability, if this is it."""
    match source.law:
        case terms.BinomialLaw(trials, p) if n in trials.symbols:
            if source.span != (ONE, n) or n in p.symbols:
                raise Unsupported
            return next(iter(source.values)), p
    return None


def _courses(ground: "Grounding", n: Sym, body: Term, recurring: bool) -> list[Term]:
    """`body` in each state of the classic events that keeps its probability, or that recurs.

    What still changes with n afterwards is an independent sequence with one finite law.
    """
    courses = [body]
    for source in ground.space.sources(body):
        if counter := _counter(source, n):
            typical = counter[1] * n + WOBBLE * terms.sqrt(n) * terms.Log(n)
            courses = [substitute(course, {counter[0]: typical}) for course in courses]
        elif isinstance(source.tag, Classic) and n in source.index[0].symbols:
            if source.index != (n,):
                raise Unsupported
            states = (0, 1) if recurring and source.independent else (0,)
            courses = [
                ground.space.at(source, state, course) for course in courses for state in states
            ]
        elif any(
            n in x.symbols for x in (source.index if source.law is not None else source.weights)
        ):
            raise Unsupported
    return courses


def limiting_probability(ground: "Grounding", n: Sym, event: Lam) -> Term | None:
    """For an event about the successes in n trials, a term with the same limit as its chance."""
    body = ground.sample(event)
    if any(_counter(source, n) for source in ground.space.touched(body)):
        return ground.space.probability(_courses(ground, n, body, False)[0])
    return None


def convergence(ground: "Grounding", formula: Term) -> Term:
    n, space = ground.open("n", inf), ground.space
    body = ground.sample(terms.apply(formula.args[0], [n]))
    if isinstance(formula, terms.ConvergesInDistribution):
        limit = Attempt(terms.Limit(ALONG_INTEGERS, lam(n, _courses(ground, n, body, False)[0])))
        settled = _has_cdf(ground, limit, formula)
    else:
        target = ground.sample(formula.args[1])
        space.sources(body, target)
        courses = _courses(ground, n, body, isinstance(formula, terms.ConvergesAlmostSurely))
        settled = nodes.each(
            space.surely(terms.Tends(ALONG_INTEGERS, lam(n, x), target)) for x in courses
        )
        if isinstance(formula, terms.ConvergesInMean):
            order = ground(formula.order)
            ground.require(order > 0)
            distance = space.expect(terms.Abs(body - target) ** order)
            settled = settled & terms.Tends(ALONG_INTEGERS, lam(n, distance), ZERO)
    match space.touched(body):
        case [source] if (counter := _counter(source, n)) and degree(counter[0], body) == 1:
            return _affine(ground, formula, n, body, counter, settled)
    return settled


def _affine(
    ground: "Grounding", formula: Term, n: Sym, body: Term, counter: tuple[Sym, Term], settled: Term
) -> Term:
    """a·K + b escapes, or has a normal limit and none in probability, or settles on a number."""
    count, p = counter
    slope = substitute(body, {count: ONE}) - substitute(body, {count: ZERO})
    spread = lam(n, slope**2 * (n * p * (1 - p)))
    variance = Attempt(terms.Limit(ALONG_INTEGERS, spread))
    mean = Attempt(terms.Limit(ALONG_INTEGERS, lam(n, substitute(body, {count: n * p}))))
    normal: Term = terms.FALSE
    if isinstance(formula, terms.ConvergesInDistribution):
        cdfs = [
            (terms.NormalCdf((x - mean) / terms.sqrt(variance)), formula.cdf(x)) for x in _PROBES
        ]
        normal = nodes.each(terms.eq(own, ground(other)) for own, other in cdfs) & UNDECIDED
    stays = ~terms.TendsToInfinity(ALONG_INTEGERS, spread)
    return stays & ((variance > 0) >> normal) & ((variance <= 0) >> settled)


def _has_cdf(ground: "Grounding", limit: Term, formula: terms.ConvergesInDistribution) -> Term:
    space = ground.space
    if (target := target_of(formula)) is not None:
        target = ground(target)
        if all(source.law is None for source in space.touched(limit, target)):
            return same_law(ground, [limit], [target])
    cdfs = [(space.probability(limit <= x), ground(formula.cdf(x))) for x in _PROBES]
    return nodes.each(terms.eq(*pair) for pair in cdfs) & UNDECIDED


def recurrence(ground: "Grounding", formula: Term) -> Term | None:
    """The ground form of "infinitely often" or "eventually", if the formula is one."""
    match formula:
        case terms.Forall(Lam(terms.Implies(outer, terms.Exists(Lam(terms.And(inner, event)))))):
            often = True
        case terms.Exists(Lam(terms.And(outer, terms.Forall(Lam(terms.Implies(inner, event)))))):
            often = False
        case _:
            return None
    match outer, inner:
        case (
            InRange(Bound(0), terms.Num(), terms.Infinity()),
            InRange(Bound(0), Bound(1), terms.Infinity()),
        ) if event.loose <= 1:
            n = ground.open("n", inf)
            body = ground(Lam(~event if often else event, terms.REAL, "n")(n))
            lasting = nodes.each(
                _lasts(ground, n, course) for course in _courses(ground, n, body, True)
            )
            return ~lasting if often else lasting
    return None


def _lasts(ground: "Grounding", n: Sym, event: Term) -> Term:
    """Whether the event holds from some n on, in every state of the independent sequences."""
    formula: Term = terms.Eventually(ALONG_INTEGERS, lam(n, event))
    for source in ground.moving(n, event):
        formula = nodes.each(
            (w > 0) >> ground.space.at(source, k, formula) for k, w in enumerate(source.weights)
        )
    return formula
