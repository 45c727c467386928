"""Laws of sine and cosine and of their inverses, proved from the axioms.

Many are stated for a `point`: Sin(a) = x ∧ Cos(a) = y.
"""

from fractions import Fraction

from derive.kernel import logic
from derive.kernel.axioms import functions
from derive.kernel.enclose import evaluate
from derive.kernel.ring import ring
from derive.kernel.schematic import a, b, c, t, x, y
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, lemma
from derive.prover.elementary import square_root
from derive.prover.real.lemmas import follows
from derive.prover.rules import instance, mp, rewritten
from derive.terms import (
    HALF,
    PI,
    ZERO,
    Abs,
    Arcsin,
    Arctan,
    Cos,
    Iff,
    Operand,
    Sin,
    Term,
    as_term,
    eq,
    sqrt,
    substitute,
)


def point(angle: Term, sine: Operand, cosine: Operand) -> Term:
    return eq(Sin(angle), sine) & eq(Cos(angle), cosine)


def _sum(total: Term, left: Term, right: Term) -> list[Theorem]:
    """The addition laws, where total is left + right as a polynomial."""
    same = ring(total, left + right)
    return [
        logic.transitivity(logic.congruence(wave(total), same), instance(law, x=left, y=right))
        for wave, law in ((Sin, functions.SIN_ADD), (Cos, functions.COS_ADD))
    ]


def _unit(angle: Term) -> Theorem:
    return instance(functions.PYTHAGORAS, x=angle)


def _positive(angle: Term) -> list[Theorem]:
    return [instance(functions.SIN_POSITIVE, x=angle), evaluate(PI > 3)]


@lemma
def point_of_sum(context: Context) -> Theorem:
    guards = [point(a, x, y), point(b, c, t)]
    return follows(context, guards, point(a + b, x * t + y * c, y * t - x * c), *_sum(a + b, a, b))


@lemma
def point_of_zero(context: Context) -> Theorem:
    return follows(context, [], point(ZERO, 0, 1), *_sum(ZERO, ZERO, ZERO), _unit(ZERO))


@lemma
def point_of_opposite(context: Context) -> Theorem:
    premises = [*_sum(ZERO, a, -a), point_of_zero(), _unit(a)]
    return follows(context, [point(a, x, y)], point(-a, -x, y), *premises)


@lemma
def right_angle(context: Context) -> Theorem:
    return follows(context, [], point(PI / 2, 1, 0), functions.RIGHT_ANGLE, _unit(PI / 2))


@lemma
def special_angle(context: Context, parts: int) -> Theorem:
    """The point at π/4 or at π/6."""
    angle, radicand = PI / parts, as_term(2 if parts == 4 else 3)
    rest = angle if parts == 4 else 2 * angle
    premises = [*_sum(PI / 2, angle, rest), right_angle(), _unit(angle)]
    premises += [] if parts == 4 else _sum(rest, angle, angle)
    premises += [evaluate((Sin(angle) > 0) & (Cos(angle) > Fraction(1, 2)))]
    premises += [instance(square_root(), x=radicand)]
    cosine = sqrt(radicand) / 2
    return follows(context, [], point(angle, cosine if parts == 4 else HALF, cosine), *premises)


@lemma
def sine_sign(context: Context) -> Theorem:
    """Between −π and π, sin x has the sign of x, but for the ends."""
    straight = _sum(PI, PI / 2, PI / 2)[0], right_angle()
    odd = [instance(point_of_opposite(), a=each, x=Sin(each), y=Cos(each)) for each in (x, PI)]
    premises = [*_positive(x), *_positive(-x), *odd, point_of_zero()]
    premises.append(follows(context, [], eq(Sin(PI), 0), *straight))
    claim = (((x > 0) & (x < PI)) >> (Sin(x) > 0)) & (((x < 0) & (x > -PI)) >> (Sin(x) < 0))
    claim &= (eq(x, 0) | eq(x, PI) | eq(x, -PI)) >> eq(Sin(x), 0)
    return follows(context, [], claim, *premises)


@lemma
def cosine_sign(context: Context) -> Theorem:
    """The same for cos x, which is both sin(π/2 − x) and sin(π/2 + x)."""
    law = mp(instance(point_of_opposite(), a=x, x=Sin(x), y=Cos(x)), reflexive_point(x))
    halves = []
    for turn in (x, -x):
        premises = [*_sum(PI / 2 + turn, PI / 2, turn), right_angle(), law]
        complement = follows(context, [], eq(Sin(PI / 2 + turn), Cos(x)), *premises)
        halves.append(rewritten(instance(sine_sign(), x=PI / 2 + turn), complement))
    return logic.conjoin(*halves)


def reflexive_point(angle: Term) -> Theorem:
    return logic.conjoin(logic.reflexivity(Sin(angle)), logic.reflexivity(Cos(angle)))


@lemma
def point_of_arcsine(context: Context) -> Theorem:
    angle = Arcsin(x)
    premises = [functions.ARCSIN, _unit(angle), instance(cosine_sign(), x=angle)]
    premises += [instance(square_root(), x=1 - x**2), evaluate(PI > 3)]
    return follows(context, [Abs(x) <= 1], point(angle, x, sqrt(1 - x**2)), *premises)


@lemma
def point_of_arctangent(context: Context) -> Theorem:
    angle, radius = Arctan(x), sqrt(1 + x**2)
    premises = [functions.ARCTAN, instance(cosine_sign(), x=angle)]
    positive = follows(context, [], Cos(angle) > 0, *premises)
    premises = [positive, logic.conjunct(functions.ARCTAN, 0), instance(functions.TAN, x=angle)]
    premises += [_unit(angle), instance(square_root(), x=1 + x**2)]
    return follows(context, [], point(angle, x / radius, 1 / radius), *premises)


@lemma
def same_point(context: Context) -> Theorem:
    """Two angles that differ by at most π and have one point are equal."""
    opposite = instance(point_of_opposite(), a=b)
    guards = [point(a, x, y), point(b, x, y)]
    gap = follows(context, guards, point(a - b, 0, 1), *_sum(a - b, a, -b), opposite, _unit(a))
    premises = [gap, instance(sine_sign(), x=a - b), instance(cosine_sign(), x=a - b)]
    return follows(context, [*guards, Abs(a - b) <= PI], eq(a, b), *premises, evaluate(PI > 3))


@lemma
def arcsine_range(context: Context) -> Theorem:
    angle = Arcsin(x)
    claim = (Abs(angle) <= PI / 2) & Iff(x > 0, angle > 0) & Iff(x < 0, angle < 0)
    premises = functions.ARCSIN, instance(sine_sign(), x=angle), evaluate(PI > 3)
    return follows(context, [Abs(x) <= 1], claim, *premises)


@lemma
def inverse_is_odd(context: Context, kind: type[Term]) -> Theorem:
    """f(x) = −f(−x) for the arctangent, and given |x| ≤ 1 for the arcsine."""
    guards = [Abs(x) <= 1] if kind is Arcsin else []
    law, bound = (
        (point_of_arcsine(), functions.ARCSIN)
        if guards
        else (point_of_arctangent(), functions.ARCTAN)
    )
    here, there = kind(x), kind(-x)
    radicand = 1 - x**2 if guards else 1 + x**2
    mirrored = rewritten(instance(law, x=-x), ring(substitute(radicand, {x: -x}), radicand))
    opposite = instance(point_of_opposite(), a=there, x=Sin(there), y=Cos(there))
    same = point(-there, Sin(here), Cos(here))
    found = follows(
        context, guards, same, law, mirrored, opposite, instance(square_root(), x=radicand)
    )
    equal = instance(same_point(), a=here, b=-there, x=Sin(here), y=Cos(here))
    return follows(context, guards, eq(here, -there), found, equal, bound, instance(bound, x=-x))
