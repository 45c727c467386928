"""The normal form: a rational function of symbols and of independent atoms.

A function whose side condition cannot be proved stays as an atom, for a case split to resolve.
"""

from fractions import Fraction

from derive import terms
from derive.kernel import logic
from derive.kernel.axioms import functions
from derive.kernel.enclose import evaluate
from derive.kernel.ring import HIGHEST_POWER, ring
from derive.kernel.schematic import proposition, x, y
from derive.kernel.theorem import Theorem
from derive.prover.context import attempt
from derive.prover.elementary import basic_facts
from derive.prover.real import circle, powers
from derive.prover.real.algebra import identity, simplified
from derive.prover.real.field import is_plain, structure
from derive.prover.real.lemmas import log_of_pair, power_of_minus_one, schema
from derive.prover.real.scope import Scope
from derive.prover.real.signs import (
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    carry,
    has_sign,
    statement,
)
from derive.prover.real.trigonometry import circular, special_value
from derive.prover.rules import Stuck, chain, evaluated, instance, mp, need, right_of
from derive.terms import ONE, REAL, ZERO, Num, Sym, Term, eq, rational

SHORT = 24
LONGEST_NUMERAL = 512  # bits

_DEFINITIONS: dict[type[Term], Theorem] = {
    terms.Sinh: functions.SINH,
    terms.Cosh: functions.COSH,
    terms.Tanh: functions.TANH,
    terms.Tan: functions.TAN,
    terms.NormalCdf: functions.NORMAL_CDF,
}


def normal(scope: Scope, term: Term) -> Theorem:
    """term = the same rational function, of atoms in normal form."""
    if is_plain(term):
        return logic.reflexivity(term)
    while True:
        refinements = scope.tower.refinements
        atoms, denominators = structure(term)
        equations = [_atom(scope, atom) for atom in atoms if not isinstance(atom, Sym)]
        if refinements == scope.tower.refinements:
            break
    # An equation that changes nothing still keeps the others out of its atom.
    for bottom in denominators:
        carry(scope, logic.rewrite(bottom, *equations))
    return logic.rewrite(term, *equations)


def expanded(scope: Scope, term: Term) -> Theorem:
    """term = its one simplest form."""
    return simplified(scope, normal(scope, term))


def _continued(scope: Scope, equation: Theorem) -> Theorem:
    return chain(equation, normal(scope, right_of(equation)))


def _atom(scope: Scope, term: Term) -> Theorem:
    key = (_atom, term, scope.tower.refinements)
    if key not in scope.memory:
        scope.search.spend(0.5)
        scope.memory[key] = logic.reflexivity(term)
        scope.memory[key] = attempt(_convert, scope, term) or scope.memory[key]
    return scope.memory[key]  # type: ignore[no-any-return]


def _convert(scope: Scope, term: Term) -> Theorem:
    if not term.symbols and (exact := evaluated(term, LONGEST_NUMERAL)):
        return exact
    if type(term) in _DEFINITIONS:
        return _continued(scope, instance(_DEFINITIONS[type(term)], x=term.args[0]))
    if isinstance(term, terms.LogBase):
        return _continued(scope, instance(functions.LOG_BASE, y=term.base, x=term.operand))
    if choice := attempt(_chosen, scope, term):
        return _continued(scope, choice)
    if shortcut := attempt(_undone, scope, term):
        return _continued(scope, shortcut)
    arguments = [expanded(scope, arg) for arg in term.args if arg.sort == REAL]
    if isinstance(term, terms.Log | terms.Pow):
        carry(scope, arguments[0])
    inner = logic.congruence(term, *arguments)
    outer = attempt(_of_normal_arguments, scope, right_of(inner))
    return chain(inner, outer) if outer else inner


def _is_short(exponent: Term) -> bool:
    """Whether a power is worth treating as a whole power of a root."""
    literal = rational(exponent)
    return literal is not None and max(abs(literal.numerator), literal.denominator) <= SHORT


def _undone(scope: Scope, term: Term) -> Theorem:
    """The logarithm of an exponential or of a power, before that becomes an atom."""
    match term:
        case terms.Log(terms.Exp(exponent) as operand):
            pair = logic.reflexivity(operand)
        case terms.Log(terms.Pow(base, times) as operand) if not _is_short(times):
            law = instance(functions.POWER_OF_POSITIVE, x=base, y=times)
            pair = logic.symmetry(mp(law, need(has_sign(scope, base, POSITIVE))))
            exponent = times * terms.Log(base)
        case _:
            raise Stuck
    return mp(instance(log_of_pair(), a=exponent, x=operand), pair)


def _chosen(scope: Scope, term: Term) -> Theorem:
    """The branch of a piecewise function that the facts select."""
    if isinstance(term, terms.Ite | terms.Indicator):
        test = term.condition
        shape = term.rebuild([proposition, x, y][: len(term.args)])
        values = dict(zip((proposition, x, y), term.args, strict=False))
        branches: tuple[Term, Term] = (x, y) if isinstance(term, terms.Ite) else (ONE, ZERO)
        for claim, guard, branch in zip(
            (test, ~test), (proposition, ~proposition), branches, strict=True
        ):
            if proof := _holds(scope, claim):
                return mp(logic.instantiate(schema(guard, eq(shape, branch)), values), proof)
    if isinstance(term, terms.Abs | terms.Min | terms.Max):
        values = dict(zip((x, y), term.args, strict=False))
        shape, gap = term.rebuild(list(values)), turning(term)
        branches = {terms.Abs: (x, -x), terms.Min: (y, x), terms.Max: (x, y)}[type(term)]
        for side, branch in zip((NONNEGATIVE, NONPOSITIVE), branches, strict=True):
            if proof := has_sign(scope, gap, side):
                law = schema(statement(turning(shape), side), eq(shape, branch))
                return mp(logic.instantiate(law, values), proof)
    raise Stuck


def turning(term: Term) -> Term:
    """What changes sign at the kink of an absolute value, a minimum or a maximum."""
    return term.args[0] if isinstance(term, terms.Abs) else term.args[0] - term.args[1]


def _holds(scope: Scope, formula: Term) -> Theorem | None:
    if formula in scope.aside or scope.fails(formula):
        return scope.aside.get(formula)
    return scope.provers.settle(scope, formula)


def _of_normal_arguments(scope: Scope, term: Term) -> Theorem | None:
    if not term.symbols and (exact := evaluated(term, LONGEST_NUMERAL)):
        return exact
    match term:
        case terms.Exp(exponent):
            return powers.exponential(scope, exponent)
        case terms.Log(operand):
            return powers.logarithm(scope, operand, need(has_sign(scope, operand, POSITIVE)))
        case terms.Pow(base, exponent):
            return _power(scope, base, exponent)
        case terms.Abs(operand):
            return _absolute(scope, operand)
        case terms.Min(left, right) | terms.Max(left, right) if hash(left) > hash(right):
            law = schema(eq(term.rebuild([x, y]), term.rebuild([y, x])))
            return logic.instantiate(law, {x: left, y: right})
        case terms.Erfc(operand) if scope.field.poly(operand).leading_coefficient() < 0:
            reflection = logic.conjunct(instance(functions.ERFC_REFLECTION, x=operand), 0)
            mirrored = need(scope.arith(eq(term, 2 - terms.Erfc(-operand)), reflection))
            return _continued(scope, mirrored)
        case terms.Arccos(operand):
            inside = need(_holds(scope, terms.Abs(operand) <= 1))
            return _continued(scope, mp(instance(functions.ARCCOS, x=operand), inside))
        case terms.Sin() | terms.Cos():
            return _with_roots(scope, circular(scope, term))
        case terms.Arcsin(operand) | terms.Arctan(operand):
            if scope.field.poly(operand).leading_coefficient() > 0:
                return special_value(scope, term)
            law = instance(circle.inverse_is_odd(type(term)), x=operand)
            if isinstance(term, terms.Arcsin):
                law = mp(law, need(_holds(scope, terms.Abs(operand) <= 1)))
            return _continued(scope, law)
        case terms.Floor(operand) | terms.Ceil(operand):
            return _rounded(scope, term)
    return None


def _with_roots(scope: Scope, equation: Theorem) -> Theorem:
    roots = [atom for atom in structure(right_of(equation))[0] if isinstance(atom, terms.Pow)]
    return chain(equation, logic.rewrite(right_of(equation), *(_atom(scope, r) for r in roots)))


def _rounded(scope: Scope, term: Term) -> Theorem | None:
    """The floor or the ceiling of an integer is that integer."""
    whole = terms.IsInt(term.args[0])
    if not is_plain(whole) or scope.fails(whole):
        return None
    return need(
        scope.arith(
            eq(term, term.args[0]), need(scope.easy(whole)), *basic_facts(term), integers=True
        )
    )


def _absolute(scope: Scope, operand: Term) -> Theorem | None:
    """|c·p| = c·|p| for the factors c > 0, and |−p| = |p|."""
    field = scope.field
    top, bottom = field.quotient(operand)
    content, factors = field.factors(top)
    outside, inside = Num(abs(content)), field.one
    scale: Term = outside
    for factor, times in factors + [(f, -k) for f, k in field.factors(bottom)[1]]:
        base = field.term(factor)
        if has_sign(scope, base, NONNEGATIVE if times > 0 else POSITIVE):
            scale *= base**times
        elif times < 0:
            return None
        else:
            inside *= factor**times
    rest = field.term(inside)
    if rest == operand or field.factors(bottom)[0] != 1:
        return None
    signed = (y * x) if content > 0 else -(y * x)
    law = schema(y >= 0, eq(terms.Abs(signed), y * terms.Abs(x)))
    law = mp(logic.instantiate(law, {x: rest, y: scale}), need(has_sign(scope, scale, NONNEGATIVE)))
    same = identity(scope, operand, logic.sides(law)[0].args[0])
    return chain(logic.congruence(terms.Abs(operand), same), law)


def _power(scope: Scope, base: Term, exponent: Term) -> Theorem | None:
    literal = rational(exponent)
    if literal is not None and literal.denominator == 1 and abs(literal) <= HIGHEST_POWER:
        return None
    if (
        literal is not None
        and _is_short(exponent)
        and (proof := has_sign(scope, base, NONNEGATIVE))
    ):
        return powers.root(scope, base, proof, literal)
    if proof := has_sign(scope, base, POSITIVE):
        law = instance(functions.POWER_OF_POSITIVE, x=base, y=exponent)
        return _continued(scope, mp(law, proof))
    if proof := has_sign(scope, base, NIL):
        law = instance(functions.POWER_OF_ZERO, x=base, y=exponent)
        return mp(law, proof, need(has_sign(scope, exponent, POSITIVE)))
    if base == Num(-1) and literal is None:
        whole = need(scope.easy(terms.IsInt(exponent)))
        return _continued(scope, mp(instance(power_of_minus_one(), n=exponent), whole))
    if base != Num(-1) and (proof := has_sign(scope, base, NEGATIVE)):
        top = exponent if literal is None else Num(literal.numerator)
        half = Fraction(0 if literal is None else literal.denominator - 1, 2)
        law = mp(instance(functions.ODD_ROOT, x=base, y=exponent, m=top, n=half), proof)
        law = mp(law, need(scope.easy(terms.IsInt(top))), evaluate(terms.IsInt(Num(half))))
        return _continued(scope, mp(law, ring(exponent, law.conclusion.args[0].args[1])))
    return None
