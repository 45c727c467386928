"""Two integrals of a function that has no formula, related by a change of variable."""

from itertools import permutations, product

from derive.kernel import logic
from derive.kernel.derivative import derivative
from derive.kernel.theorem import Theorem
from derive.prover.calculus.aligning import term_by_term
from derive.prover.calculus.deduction import strict_sign
from derive.prover.calculus.integrals import substituted
from derive.prover.calculus.monomials import plain
from derive.prover.calculus.ranges import equation, existence, range_of
from derive.prover.calculus.series import existing
from derive.prover.context import Context, attempt
from derive.prover.facts import atoms
from derive.prover.isolate import isolate
from derive.prover.rules import back, right_of
from derive.terms import OMEGA, Abs, App, Integral, Prob, Relation, Sym, Term


def _arguments(body: Term, x: Sym) -> list[tuple[Term, Term]]:
    """For each unknown function of x in the body, its argument and what tells it apart.

    A tail P(U > t) counts as a function of the value of U's variable at which it turns.
    """
    found: list[tuple[Term, Term]] = []
    for atom in (each for each in atoms(body) if x in each.symbols):
        if isinstance(atom, App) and len(atom.args) == 1:
            found.append((atom.head, atom.args[0]))
        elif isinstance(atom, Prob) and isinstance(test := atom.event(OMEGA), Relation):
            sizes = [part for part in test.walk() if isinstance(part, Abs | App) and not part.loose]
            if sizes and (level := isolate(sizes[0], *test.args)) is not None:
                found.append((sizes[0], level))
    return found


def _changed(context: Context, term: Term, like: Term) -> Theorem | None:
    """`like` as an integral over the range of the term."""
    (span, body), (target, other) = range_of(context, term), range_of(context, like)
    pairs = product(_arguments(body, span.x), _arguments(other, target.x))
    for (name, mine), (twin, theirs) in pairs:
        inner = isolate(target.x, theirs, mine) if name == twin else None
        if inner is None or (inner := plain(inner)) == span.x:
            continue
        slope = derivative(inner, span.x)[0]
        moved = target.close(other)(inner) * (strict_sign(span.inner, slope) * slope)
        known = substituted(span, moved, inner, target, existing(context, like))
        context.remember(existence(known))
        return logic.symmetry(equation(known))
    return None


def by_change_of_variable(context: Context, goal: Term) -> Theorem | None:
    found = [atom for atom in atoms(goal) if isinstance(atom, Integral)]
    if not isinstance(goal, Relation) or len(found) != 2:
        return None
    changes = [same for pair in permutations(found) if (same := attempt(_changed, context, *pair))]
    if not changes:
        return None
    form = logic.rewrite(goal, min(changes, key=lambda same: right_of(same).size))
    return logic.because("substitution", back(form, term_by_term(context, right_of(form))))
