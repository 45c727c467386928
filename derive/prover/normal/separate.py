"""A term as a combination of cores that depend on a variable, with coefficients that do not."""

from collections import defaultdict
from dataclasses import dataclass

from derive.kernel import logic
from derive.kernel.axioms.functions import POWER_OF_POSITIVE
from derive.kernel.ring import RationalFunctions
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, attempt, remembered
from derive.prover.elementary import exp_of_sum, exp_of_zero, exp_positive
from derive.prover.normal import algebra
from derive.prover.normal.algebra import Powers, identity, monomial, nonzero, product
from derive.prover.rules import Stuck, chain, instance, is_trivial, need, right_of, then
from derive.terms import HALF, ONE, ZERO, Abs, Div, Exp, Indicator, Num, Pow, Sym, Term, eq

MOST_CORES = 60

Pairs = tuple[tuple[Term, Term], ...]


def combination(pairs: Pairs, constant: Term) -> Term:
    """c₁·m₁ + (c₂·m₂ + (… + constant))."""
    for coefficient, core in reversed(pairs):
        constant = coefficient * core + constant
    return constant


@dataclass(frozen=True)
class Separation:
    """`equation` says that the term is `combination(pairs, constant)`."""

    pairs: Pairs
    constant: Term
    equation: Theorem

    @property
    def dependent(self) -> Term:
        return algebra.simplified(combination(self.pairs, ZERO))


@remembered
def separate(context: Context, term: Term, variable: Sym) -> Separation:
    """Each core is a monomial with at most one exponential, whose exponent has no constant part."""
    context.search.spend(0.8 + term.size / 100)
    field = RationalFunctions(
        [term], lambda each: variable not in each.symbols and nonzero(context, each) is not None
    )
    top, bottom = field.quotient(term)
    groups = defaultdict(list)
    for coefficient, powers in algebra.monomials(field, top):
        inside = tuple(each for each in powers if variable in each[0].symbols)
        groups[inside].append((coefficient, tuple(each for each in powers if each not in inside)))
    if len(groups) > MOST_CORES:
        raise Stuck
    below = algebra.written(algebra.monomials(field, bottom))
    weights = {
        inside: algebra.written(terms) if below == ONE else algebra.written(terms) / below
        for inside, terms in groups.items()
    }
    constant = weights.pop((), ZERO)
    pairs = tuple((weight, monomial(inside)) for inside, weight in weights.items())
    equation = identity(context, term, combination(pairs, constant))
    changes = [change for inside in weights if (change := _tidy(context, inside, variable))]
    if not changes:
        return Separation(pairs, constant, equation)
    equation = chain(equation, logic.rewrite(right_of(equation), *changes))
    tidy = separate(context, right_of(equation), variable)
    return Separation(tidy.pairs, tidy.constant, chain(equation, tidy.equation))


def _tidy(context: Context, powers: Powers, variable: Sym) -> Theorem | None:
    """An equation that brings this core nearer its normal form."""
    for step in (_lower_power, _merge_exponentials, _cancel):
        change = attempt(step, context, powers, variable)
        if change and not is_trivial(change):
            return change
    return None


def _lower_power(context: Context, powers: Powers, variable: Sym) -> Theorem | None:
    for atom, power in powers:
        match atom:
            case Indicator() if power > 1:
                change = context.arith(eq(atom**power, atom))
            case Abs(inner) if power > 1:
                change = context.arith(eq(atom**power, inner**2 * atom ** (power - 2)))
            case Pow(inner, exponent) if power > 1 and exponent == HALF:
                change = context.easy(eq(atom**power, inner * atom ** (power - 2)))
            case Pow(base, exponent) if variable not in base.symbols and context.easy(base > 0):
                change = context.apply(POWER_OF_POSITIVE, x=base, y=exponent)
            case Div(_, Exp(inner)):
                facts = exp_of_sum(ZERO, inner, -inner), exp_of_zero()
                positive = instance(exp_positive(), x=inner)
                change = context.arith(eq(atom, Exp(-inner)), *facts, positive)
            case _:
                continue
        if change:
            return logic.rewrite(monomial(powers), change)
    return None


def _merge_exponentials(context: Context, powers: Powers, variable: Sym) -> Theorem | None:
    exponents = [a.operand for a, power in powers if isinstance(a, Exp) for _ in range(power)]
    if not exponents:
        return None
    rest = monomial(tuple(each for each in powers if not isinstance(each[0], Exp)))
    if len(exponents) > 1:
        first, second, *others = exponents
        merged = logic.symmetry(exp_of_sum(first + second, first, second))
        grouped = product([Exp(first) * Exp(second), *map(Exp, others), rest])
        return chain(identity(context, monomial(powers), grouped), logic.rewrite(grouped, merged))
    (exponent,) = exponents
    parts = separate(context, exponent, variable)
    dependent = right_of(algebra.canonical(context, combination(parts.pairs, ZERO)))
    constant = right_of(algebra.canonical(context, parts.constant))
    split = dependent if constant == ZERO else constant + dependent
    regroup = then(parts.equation, lambda term: identity(context, term, split))
    change = logic.congruence(Exp(exponent), regroup)
    if constant != ZERO:
        change = chain(change, exp_of_sum(split, constant, dependent))
    return logic.rewrite(monomial(powers), change)


def _cancel(context: Context, powers: Powers, variable: Sym) -> Theorem | None:
    """Put a core with denominators in lowest terms, with what is constant taken out of them."""
    if not any(isinstance(atom, Div) for atom, _ in powers):
        return None
    core = monomial(powers)
    for each in algebra.denominators(core):
        need(nonzero(context, each))
    field = RationalFunctions([core], lambda _: True)
    top, bottom = field.quotient(core)
    content, irreducibles = bottom.factor()
    top, result = top / content, []
    for factor, power in irreducibles:
        terms = algebra.monomials(field, factor)
        leading = terms[0][0]
        base = algebra.written(terms, 1 / leading)
        need(nonzero(context, base))
        result += [Num(1 / leading) * Div(ONE, base)] * power
    tidy = product([algebra.written(algebra.monomials(field, top)), *result])
    opaque = RationalFunctions([core, tidy], lambda _: False)
    if opaque.quotient(core) == opaque.quotient(tidy):
        return None
    return identity(context, core, tidy)
