"""Writing neighbouring factorials, binomials, whole powers and sums in terms of one another."""

from collections.abc import Iterator

from derive import terms
from derive.kernel import logic
from derive.kernel.axioms import analysis, functions, table
from derive.kernel.ring import whole_exponent
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.calculus import integers
from derive.prover.calculus.deduction import follows, holds
from derive.prover.calculus.integers import natural
from derive.prover.calculus.monomials import natural_number
from derive.prover.calculus.values import tidy
from derive.prover.context import Context, attempt
from derive.prover.normal import algebra
from derive.prover.normal.algebra import moved
from derive.prover.probability.signs import signs
from derive.prover.rules import back, chain, instance, is_trivial, need, right_of
from derive.terms import ONE, ZERO, Binomial, Factorial, Num, Pow, Product, Sum, Term, eq, rational

MOST_ROUNDS = 12
FURTHEST = 4  # steps between neighbours


def _is_discrete(term: Term) -> bool:
    if isinstance(term, Pow):
        return rational(term.right) is None
    return isinstance(term, Factorial | Binomial | Sum | Product | terms.Gamma | terms.App)


def nodes(term: Term) -> list[Term]:
    """The discrete subterms outside binders, inner ones first."""
    found = [each for arg in term.args if not isinstance(arg, terms.Lam) for each in nodes(arg)]
    return list(dict.fromkeys(found + [term] * _is_discrete(term)))


def _easily(context: Context, rule: Theorem, **values: Term) -> Theorem:
    theorem = instance(rule, **values)
    while isinstance(theorem.conclusion, terms.Implies):
        theorem = logic.modus_ponens(theorem, need(context.easy(theorem.conclusion.left)))
    return theorem


def _gap(larger: Term, smaller: Term) -> int:
    found = natural_number(algebra.simplified(larger - smaller))
    return found if found is not None and found <= FURTHEST else 0


def _canonical(context: Context, node: Term) -> Theorem | None:
    reals = [arg for arg in node.args if arg.sort == terms.REAL]
    inside = logic.congruence(node, *(tidy(context, arg) for arg in reals))
    if not is_trivial(inside):
        return inside
    return None if node.symbols or is_trivial(value := tidy(context, node)) else value


def _stepped(context: Context, node: Term, other: Term) -> Theorem | None:
    """The node, one step nearer to a smaller neighbour."""
    match node, other:
        case Factorial(count), Factorial(less) if _gap(count, less):
            return chain(
                moved(context, node, count - 1 + 1),
                _easily(context, functions.FACTORIAL_STEP, n=count - 1),
            )
        case Pow(base, power), Pow(same, less) if base == same and _gap(power, less):
            if context.easy(base > 0):
                return None
            step = _easily(context, functions.POWER_STEP, x=base, n=power - 1)
            return chain(moved(context, node, base, power - 1 + 1), step)
        case (Sum(), Sum()) | (Product(), Product()) if node.args[2] == other.args[2]:
            return _nested(context, node, other)
    return None


def _nested(context: Context, node: Term, other: Term) -> Theorem | None:
    (low, high, function), (start, stop, _) = node.args, other.args
    if _gap(high, stop):
        rule = analysis.SUM_STEP if isinstance(node, Sum) else analysis.PRODUCT_STEP
        step = _easily(context, rule, m=low, n=high - 1, f=function)
        return chain(moved(context, node, low, high - 1 + 1), step)
    if isinstance(node, Sum) and high == stop and low != start:
        return _easily(context, sums.sum_split(), a=low, m=start, n=high, f=function)
    return None


def _binomial(context: Context, node: Binomial) -> Theorem:
    top, bottom = node.args
    if bottom == ZERO:
        return _easily(context, integers.binomial_of_zero(), n=top)
    if 0 < (natural_number(bottom) or 0) <= FURTHEST:
        step = _easily(context, integers.binomial_next_bottom(), n=top, k=bottom - 1)
        same = moved(context, node, top, bottom - 1 + 1)
        return follows(
            context, eq(node, (top - bottom + 1) * Binomial(top, bottom - 1) / bottom), step, same
        )
    return _easily(context, functions.BINOMIAL, n=top, k=bottom)


def _whole_power(context: Context, node: Pow) -> Theorem | None:
    """A natural power of a base of any sign, spread over the factors of the base."""
    base, power = node.args
    if context.easy(base > 0) or not context.easy(natural(power)):
        return None
    halves: tuple[Term, ...] = ()
    match base:
        case terms.Mul():
            halves = base.args
        case terms.Div(top, bottom) if top != ONE:
            halves = top, 1 / bottom
        case Num(value) if value < 0 and value != -1:
            halves = Num(-1), Num(-value)
        case Pow(inner) if (degree := whole_exponent(base) or 0) > 1:
            halves = inner, inner ** (degree - 1)
    if halves:
        law = _easily(context, integers.power_of_product(), n=power, a=halves[0], b=halves[1])
        return chain(moved(context, node, halves[0] * halves[1]), law)
    match power:
        case terms.Mul(Num(count), unit) if 1 < count <= FURTHEST:
            halves = unit, (count - 1) * unit
        case terms.Add():
            halves = power.args
    if not halves:
        return None
    law = _easily(context, integers.power_of_sum(), a=base, m=halves[0], n=halves[1])
    return chain(moved(context, node, base, halves[0] + halves[1]), law)


def _changes(context: Context, node: Term, others: list[Term]) -> Iterator[Theorem | None]:
    yield attempt(_canonical, context, node)
    if isinstance(node, Binomial):
        yield attempt(_binomial, context, node)
    if isinstance(node, Pow):
        yield attempt(_whole_power, context, node)
    for other in others:
        yield attempt(_stepped, context, node, other)


def unfolded(context: Context, term: Term) -> Theorem:
    """The term, or formula, equals one in which no two discrete atoms are neighbours."""
    result, settled = logic.reflexivity(term), set()
    for _ in range(MOST_ROUNDS):
        found = nodes(right_of(result))
        changes = []
        for node in found:
            others = [other for other in found if type(other) is type(node) and other != node]
            if (key := (node, *others)) not in settled:
                context.search.spend(0.5)
                change = next(filter(None, _changes(context, node, others)), None)
                changes += [change] if change else []
                settled.update([] if change else [key])
        if not changes:
            break
        result = chain(result, logic.rewrite(right_of(result), *changes))
    return result


def _neighbours(context: Context, node: Binomial) -> Iterator[Theorem]:
    """The recurrences that lead to C(n, k), which also hold where it is 0."""
    top, bottom = node.args
    above, before = algebra.simplified(top - 1), algebra.simplified(bottom - 1)
    for rule, upper in ((integers.binomial_next_bottom, top), (integers.binomial_next_both, above)):
        if step := attempt(_easily, context, rule(), n=upper, k=before):
            yield step
            yield moved(context, node, upper if upper is top else upper + 1, before + 1)


def known_of(context: Context, formula: Term, bounds: bool = False) -> list[Theorem]:
    """Signs and recurrences of the formula's discrete atoms."""
    found: list[Theorem | None] = []
    every = nodes(formula)
    for node in every:
        match node:
            case Factorial(count):
                found.append(attempt(_easily, context, integers.factorial_positive(), n=count))
            case terms.Gamma(operand):
                found.append(attempt(_easily, context, table.GAMMA_STEP, x=operand))
                found.append(
                    logic.congruence(
                        terms.Gamma(operand + 1), algebra.canonical(context, operand + 1)
                    )
                )
            case Binomial(top, bottom):
                found.append(attempt(_easily, context, integers.binomial_sign(), n=top, k=bottom))
                if bounds:
                    found.append(
                        attempt(_easily, context, integers.binomial_below_power(), m=top, n=bottom)
                    )
                if sum(isinstance(other, Binomial) for other in every) > 1:
                    found += _neighbours(context, node)
            case Sum() | Product():
                found += signs(context, node)
            case Pow(base, power) if base == Num(-1):
                found.append(
                    attempt(_easily, context, integers.power_bound(), a=base, b=ONE, n=power)
                )
    return list(filter(None, found))


def decided(context: Context, goal: Term, deep: bool = True) -> Theorem | None:
    """An arithmetic goal, with its discrete atoms unfolded, by real analysis."""
    form = unfolded(context, goal)
    plain = right_of(form)
    inner = context.knowing(*known_of(context, plain))
    direct = attempt(algebra.identity, inner, *plain.args) if isinstance(plain, terms.Eq) else None
    theorem = direct or holds(inner, plain, deep)
    return theorem and back(form, theorem)


def same(context: Context, left: Term, right: Term) -> Theorem:
    """left = right, for two ways of writing a summand or an integrand."""
    return attempt(algebra.identity, context, left, right) or need(
        decided(context, eq(left, right))
    )
