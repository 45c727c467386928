"""Exponentials, logarithms and roots of normal terms, in as few independent atoms as possible."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from math import lcm

from flint import fmpz

from derive.kernel import logic
from derive.kernel.axioms.functions import EXP_LOG
from derive.kernel.enclose import evaluate
from derive.kernel.ring import HIGHEST_POWER, ring
from derive.kernel.schematic import x
from derive.kernel.theorem import Theorem
from derive.prover.elementary import exp_of_zero
from derive.prover.normal.algebra import product
from derive.prover.real import lemmas
from derive.prover.real.algebra import combination, identity, quotient, simplest
from derive.prover.real.field import constant, power
from derive.prover.real.scope import Reduction, Scope
from derive.prover.real.signs import (
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    Sign,
    has_sign,
    learn,
    nonzero,
    sign,
    statement,
)
from derive.prover.rules import Stuck, chain, instance, left_of, mp, need, right_of
from derive.terms import ZERO, Abs, Exp, Log, Num, Pow, Term, eq, rational

FINEST = 12  # an exponential is never cut into more factors than this
LARGEST_FACTORED = 10**15

Bases = dict[Term, Fraction]  # a product of powers of nonnegative terms


def exponential(scope: Scope, exponent: Term) -> Theorem:
    """Exp(exponent) as a product of powers of atoms, for an exponent in its simplest form."""
    if exponent == ZERO:
        return exp_of_zero()
    tower = scope.tower
    basis = [*tower.logs, *tower.exponents]
    found = combination(scope, exponent, basis)
    weights = {u: weight for u, weight in zip(basis, found or (), strict=False) if weight}
    if not weights or not all(_is_small(u, weight, scope) for u, weight in weights.items()):
        weights = _logarithmic_part(scope, exponent)
        rest = exponent
        for atom, weight in weights.items():
            rest -= Num(weight) * atom
        rest = simplest(scope, rest) if weights else rest
        if rest not in tower.exponents:
            tower.exponents.append(rest)
        weights[rest] = Fraction(1)
    pair = _at(scope, exponent, _combined(_whole(scope, u, w) for u, w in weights.items()))
    tower.pairs.setdefault(exponent, pair)
    return pair


def _is_small(exponent: Term, weight: Fraction, scope: Scope) -> bool:
    if exponent in scope.tower.logs:
        degree = lcm(weight.denominator, scope.tower.roots.get(exponent.args[0], 1))
        return degree <= 2 * FINEST and abs(weight) * degree <= HIGHEST_POWER
    return weight.denominator <= FINEST and abs(weight.numerator) <= FINEST


def _logarithmic_part(scope: Scope, exponent: Term) -> dict[Term, Fraction]:
    """The rational multiples of logarithms in an exponent, which come out as powers."""
    field = scope.field
    top, bottom = quotient(scope, exponent)
    weights = {}
    for atom in field.degrees(top):
        if atom in scope.tower.logs and (linear := field.coefficients(top, atom).get(1)):
            weight = constant(divmod(linear, bottom)[0])
            if weight and _is_small(atom, weight, scope):
                weights[atom] = weight
    return weights


def _at(scope: Scope, exponent: Term, pair: Theorem) -> Theorem:
    """The pair, with an equal exponent in place of its own."""
    same = identity(scope, exponent, left_of(pair).args[0])
    return chain(logic.congruence(Exp(exponent), same), pair)


def _multiple(pair: Theorem, times: Fraction | int) -> Theorem:
    if times == 1:
        return pair
    values = {"a": left_of(pair).args[0], "x": right_of(pair), "y": times}
    return mp(instance(lemmas.pair_of_multiple(), **values), pair)


def _combined(pairs: Iterable[Theorem]) -> Theorem:
    total, *others = list(pairs) or [exp_of_zero()]
    for pair in others:
        first, second = left_of(total).args[0], left_of(pair).args[0]
        values = {"a": first, "x": right_of(total), "b": second, "y": right_of(pair)}
        total = mp(instance(lemmas.pair_of_sum(), **values), total, pair)
    return total


def _whole(scope: Scope, exponent: Term, weight: Fraction) -> Theorem:
    """The pair of weight·exponent, with a whole power of one atom as its value."""
    tower = scope.tower
    if exponent in tower.logs:
        degree = _root_degree(scope, exponent.args[0], weight.denominator)
        root = _multiple(tower.logs[exponent], Fraction(1, degree))
        return _multiple(root, weight * degree)
    if weight.denominator > 1:
        exponent = _refined(scope, exponent, weight.denominator)
    pair = logic.reflexivity(Exp(exponent))
    tower.pairs.setdefault(exponent, pair)
    return _multiple(pair, weight.numerator)


def _refined(scope: Scope, exponent: Term, parts: int) -> Term:
    """Replace the atom Exp(exponent) by one whose power it is."""
    tower, finer = scope.tower, simplest(scope, exponent / parts)
    pair = _at(scope, exponent, _multiple(logic.reflexivity(Exp(finer)), parts))
    tower.reductions[Exp(exponent)] = Reduction(1, right_of(pair), pair)
    tower.exponents = [finer if each == exponent else each for each in tower.exponents]
    tower.pairs[exponent] = pair
    tower.refinements += 1
    return finer


def _root_degree(scope: Scope, radicand: Term, wanted: int) -> int:
    """The degree of the radicand's root atom, after making it a multiple of `wanted`."""
    tower = scope.tower
    old = tower.roots.get(radicand, 1)
    degree = lcm(old, wanted)
    if wanted == 1:
        return 1
    if degree > HIGHEST_POWER:
        raise Stuck
    if degree != old:
        atom = _root(radicand, degree)
        for coarser in dict.fromkeys((1, old)):
            times = degree // coarser
            law = _power_law(scope, logic.reflexivity(atom), Fraction(times))
            if coarser == 1:
                law = chain(law, ring(right_of(law), radicand))
                tower.reductions[atom] = Reduction(degree, radicand, law)
            else:
                tower.reductions[right_of(law)] = Reduction(1, atom**times, logic.symmetry(law))
                tower.refinements += 1
        tower.roots[radicand] = degree
    return degree


def _root(radicand: Term, degree: int) -> Term:
    return radicand if degree == 1 else radicand ** Fraction(1, degree)


def _power_law(scope: Scope, equation: Theorem, outer: Fraction) -> Theorem:
    """From base^inner = z for a literal inner > 0, conclude z^outer = base^(inner·outer)."""
    (base, inner), value = left_of(equation).args, right_of(equation)
    total = Num((rational(inner) or Fraction(0)) * outer)
    law = instance(lemmas.power_of_power(), x=base, y=inner, z=value, c=outer, t=total)
    law = mp(law, need(has_sign(scope, base, NONNEGATIVE)))
    guard = law.conclusion.args[0]
    reason = evaluate(guard.args[1]) if outer > 0 else need(has_sign(scope, base, POSITIVE))
    return mp(law, logic.tautology(guard, reason), equation, evaluate(eq(inner * outer, total)))


def logarithm(scope: Scope, operand: Term, positive: Theorem) -> Theorem:
    """Log(operand) as a combination of logarithms of irreducible polynomials."""
    pairs = []
    for base, weight in _bases(scope, operand, positive, POSITIVE).items():
        if isinstance(base, Exp):
            pairs.append(_whole(scope, base.operand, weight))
            continue
        if Log(base) not in scope.tower.logs:
            pair = mp(instance(EXP_LOG, x=base), need(has_sign(scope, base, POSITIVE)))
            scope.tower.logs[Log(base)] = scope.tower.pairs[Log(base)] = pair
        pairs.append(_whole(scope, Log(base), weight))
    pair = _combined(pairs)
    pair = chain(pair, identity(scope, right_of(pair), operand))
    exponent = left_of(pair).args[0]
    if len(pairs) > 1:
        scope.tower.pairs.setdefault(exponent, pair)
    return mp(instance(lemmas.log_of_pair(), a=exponent, x=operand), pair)


def root(scope: Scope, radicand: Term, nonnegative: Theorem, exponent: Fraction) -> Theorem:
    """A literal power of a nonnegative term, as a product of roots of irreducible polynomials."""
    degree, factors = exponent.denominator, []
    for base, weight in _bases(scope, radicand, nonnegative, NONNEGATIVE).items():
        share = weight / degree
        if isinstance(base, Exp):
            factors.append(right_of(_whole(scope, base.operand, share)))
        else:
            parts = _root_degree(scope, base, share.denominator)
            factors.append(power(_root(base, parts), int(share * parts)))
    value = product(factors) if radicand != ZERO else ZERO
    law = _power_law(scope, identity(scope, value**degree, radicand), exponent)
    return chain(law, identity(scope, right_of(law), value)) if exponent.numerator == 1 else law


def _bases(scope: Scope, term: Term, known: Theorem, wanted: Sign) -> Bases:
    """Irreducible factors that have the wanted sign. Those of unknown sign stay together."""
    field = scope.field
    top, bottom = quotient(scope, term)
    (above, numerators), (below, denominators) = field.factors(top), field.factors(bottom)
    content, bases = above / below, defaultdict[Term, Fraction](Fraction)
    together, premises = field.one, [known]
    for factor, times in numerators + [(factor, -times) for factor, times in denominators]:
        base = field.term(factor)
        if sign(scope, base).sign <= NONPOSITIVE:
            factor, content = -factor, content * (-1) ** (times % 2)
            base = field.term(factor)
        if proof := has_sign(scope, base, wanted if times > 0 else POSITIVE):
            premises.append(proof)
            _unfold(scope, bases, base, Fraction(times))
            continue
        if times % 2:
            together *= factor
        if times - times % 2:
            law = logic.instantiate(lemmas.schema(eq(Abs(x) ** 2, x**2)), {x: base})
            scope.tower.reductions[Abs(base)] = Reduction(2, base**2, law)
            bases[Abs(base)] += times - times % 2
            if wanted == POSITIVE or times < 0:
                _derive(scope, Abs(base), POSITIVE, [known, *filter(None, [nonzero(scope, base)])])
    if content < 0:
        together, content = -together, -content
    if not together.is_one():
        _derive(scope, field.term(together), wanted, premises)
        bases[field.term(together)] += 1
    for number, direction in ((content.numerator, 1), (content.denominator, -1)):
        for prime, times in _primes(number):
            bases[Num(prime)] += direction * times
    return {base: weight for base, weight in bases.items() if weight}


def _derive(scope: Scope, term: Term, wanted: Sign, premises: list[Theorem]) -> None:
    goal = statement(term, wanted)
    if goal not in scope.aside:
        learn(scope, term, need(scope.arith(goal, *premises, *scope.learned, *scope.plain)))


def _unfold(scope: Scope, bases: Bases, base: Term, weight: Fraction) -> None:
    if isinstance(base, Pow) and base.left in scope.tower.roots and base in scope.tower.reductions:
        _unfold(scope, bases, base.left, weight * (rational(base.right) or 1))
    else:
        bases[base] += weight


def _primes(number: int) -> list[tuple[int, int]]:
    if number > LARGEST_FACTORED:
        return [(number, 1)]
    return [(int(prime), int(times)) for prime, times in fmpz(number).factor()]
