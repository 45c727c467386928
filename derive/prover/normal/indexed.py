"""The normal form of finite sums and products."""

from typing import TYPE_CHECKING

from derive.kernel import logic
from derive.kernel.axioms import analysis
from derive.kernel.theorem import Theorem
from derive.prover import sums
from derive.prover.context import Context, attempt
from derive.prover.normal import algebra
from derive.prover.normal.operators import Summation
from derive.prover.normal.pairs import over_pairs
from derive.prover.normal.separate import separate
from derive.prover.rules import chain, is_trivial, need, right_of, then
from derive.terms import (
    ONE,
    REAL,
    Add,
    App,
    Exp,
    Expect,
    Indexed,
    InRange,
    Ite,
    Num,
    Product,
    Sub,
    Sum,
    Term,
    eq,
    lams,
    ne,
    rational,
)

if TYPE_CHECKING:
    from derive.prover.normal.form import Normaliser

MOST_TERMS = 12  # a range of literal length is written out up to this


def written_out(context: Context, term: Indexed) -> Theorem | None:
    length = rational(algebra.simplified(term.high - term.low + 1))
    if length is None or length > MOST_TERMS:
        return None
    empty, step = (
        (analysis.SUM_EMPTY, analysis.SUM_STEP)
        if isinstance(term, Sum)
        else (analysis.PRODUCT_EMPTY, analysis.PRODUCT_STEP)
    )
    if length <= 0:
        return context.apply(empty, m=term.low, n=term.high, f=term.function)
    before = algebra.simplified(term.high - 1)
    moved = term.rebuild([term.low, before + 1, term.function])
    restored = logic.congruence(moved, algebra.identity(context, before + 1, term.high))
    return chain(
        logic.symmetry(restored), context.apply(step, m=term.low, n=before, f=term.function)
    )


def _ends(context: Context, term: Indexed, form: "Normaliser") -> Theorem | None:
    """A first step: the ends in canonical form, or else a short range written out."""
    ends = logic.congruence(term, *(form.canonical(context, end) for end in term.args[:2]))
    step = written_out(context, term) if is_trivial(ends) else ends
    return step and then(step, lambda each: form(context, each))


def summation(context: Context, term: Sum, form: "Normaliser") -> Theorem:
    if isinstance(term.function.body, Sum | Ite) and (full := attempt(over_pairs, context, term)):
        return then(full, lambda each: form(context, each))
    if first := _ends(context, term, form):
        return first
    if collapsed := attempt(_telescoped, context, term):
        return then(collapsed, lambda each: form(context, each))
    total = Summation(context, term.low, term.high, term.function.name)
    body = form(total.inner, term.function(total.variable))
    parts = separate(total.inner, right_of(body), total.variable)
    spread = chain(
        total.congruent(chain(body, parts.equation)), total.linear(parts.pairs, parts.constant)
    )
    changes = [
        change
        for _, core in parts.pairs
        if (
            change := attempt(_off_diagonal, total, core, form) or attempt(_swap, total, core, form)
        )
    ]
    return chain(spread, logic.rewrite(right_of(spread), *changes))


def _telescoped(context: Context, term: Sum) -> Theorem | None:
    """A sum of differences of neighbouring members of a family."""
    indices = [arg for p in term.function.walk() if isinstance(p, App) for arg in p.args]
    if not any(isinstance(index, Add | Sub) and index.loose for index in indices):
        return None
    from derive.prover.calculus.aligning import of_differences

    return of_differences(context, term)


def _off_diagonal(total: Summation, core: Term, form: "Normaliser") -> Theorem | None:
    """Σⱼ E[Xₖ Xⱼ], where the term is known for j ≠ k."""
    context, index = total.context, total.variable
    others = [
        arg
        for leaf in algebra.leaves(core)
        if isinstance(leaf, Expect)
        for part in leaf.walk()
        if isinstance(part, App)
        for arg in part.args
        if arg.sort == REAL and not arg.loose and index not in arg.symbols
    ]
    for other in dict.fromkeys(others):
        if not (inside := context.easy(InRange(other, total.low, total.high))):
            continue
        apart = form(total.inner.assuming(ne(index, other)), core)
        if is_trivial(apart):
            continue
        elsewhere = total.each(logic.discharge(ne(index, other), apart))
        f, g = total.close(core), total.close(right_of(apart))
        rule = total.law(sums.sum_except(), elsewhere, a=other, f=f, g=g)
        value = total.of(g(index)) + f(other) - g(other)
        step = need(context.arith(eq(total.of(core), value), rule, inside))
        return chain(step, form(context, value))
    return None


def _swap(total: Summation, core: Term, form: "Normaliser") -> Theorem | None:
    """Of the two orders of a double sum, take the lesser."""
    outer = total.variable
    if not isinstance(core, Sum) or outer in core.low.symbols | core.high.symbols:
        return None
    inner = total.context.fresh(core.function.name)
    terms = lams([outer, inner], core.function(inner))
    swapped = total.law(sums.sum_swap(), a=core.low, b=core.high, h=terms)
    if algebra.order(right_of(swapped)) >= algebra.order(total.of(core)):
        return None
    # Reordering the factors may lead back here, where the sum under way stays as it is.
    return attempt(then, swapped, lambda each: form(total.context, each))


def multiplication(context: Context, term: Product, form: "Normaliser") -> Theorem:
    if first := _ends(context, term, form):
        return first
    each = Summation(context, term.low, term.high, term.function.name)
    index, inner = each.variable, each.inner
    body = form.canonical(inner, term.function(index))
    parts = separate(inner, right_of(body), index)
    if len(parts.pairs) == 1 and parts.constant == Num(0):
        constant, core = parts.pairs[0]
        pieces = [constant, *(algebra.monomial((power,)) for power in algebra.factors(core))]
        pieces = [piece for piece in pieces if piece != ONE]
        factored = algebra.identity(inner, right_of(parts.equation), algebra.product(pieces))
        body = chain(body, parts.equation, factored)
    else:
        pieces = [right_of(body)]
    congruent = each.termwise(sums.product_congruent(), body)
    return chain(congruent, _distribute(each, pieces, form))


def _distribute(each: Summation, pieces: list[Term], form: "Normaliser") -> Theorem:
    *rest, last = pieces
    if rest:
        f, g = each.close(algebra.product(rest)), each.close(last)
        step = each.law(sums.product_multiply(), f=f, g=g)
        halves = _distribute(each, rest, form), _distribute(each, [last], form)
        return chain(step, logic.congruence(right_of(step), *halves))
    if isinstance(last, Exp):
        step = each.law(sums.product_of_exps(), f=each.close(last.operand))
    elif each.variable not in last.symbols:
        step = each.law(sums.product_constant(), c=last)
    else:
        return logic.reflexivity(Product(each.low, each.high, each.close(last)))
    return then(step, lambda value: form(each.context, value))
