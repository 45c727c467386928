"""A law with two values that the text gives by its probabilities."""

from derive import terms as t
from derive.reader.prose.scope import Scope
from derive.terms import Term


def two_point_law(formula: Term, scope: Scope) -> Term | None:
    """P(X = 0) = 1 − p, after P(X = 1) = p, says that X is Bernoulli. Likewise a fair sign.

    After "X is 0 or 1", P(X = 1) = p names the parameter.
    """
    core = formula
    while isinstance(core, t.Forall | t.Lam | t.Implies):
        core = core.args[-1]

    def saying(statement: Term, whole: Term = formula) -> Term:
        if whole is core:
            return statement
        return whole.rebuild([*whole.args[:-1], saying(statement, whole.args[-1])])

    match core:
        case t.Eq(t.Prob(t.Lam(t.Eq(x, value)) as event), rest):
            laws: list[tuple[Term, Term]] = []
            unnamed = saying(t.HasLaw(event.rebuild([x]), t.BernoulliLaw(core.left)))
            if value == t.ONE and scope.holds(unnamed):
                scope.drop(held for held in scope.held if held.assumption.formula == unnamed)
                return saying(t.HasLaw(event.rebuild([x]), t.BernoulliLaw(rest)))
            if value == t.ZERO and isinstance(rest, t.Sub) and rest.left == t.ONE:
                laws = [(rest.right, t.BernoulliLaw(rest.right))]
            elif t.rational(rest) == t.HALF.value and t.rational(value) in (0, -1):
                laws = [(rest, t.RademacherLaw() if t.rational(value) else t.BernoulliLaw(rest))]
            for chance, law in laws:
                if scope.holds(saying(t.Eq(t.Prob(event.rebuild([t.Eq(x, t.ONE)])), chance))):
                    return saying(t.HasLaw(event.rebuild([x]), law))
    return None
