"""The prover's entry: a problem to a theorem that its claim is defined and true."""

from derive.kernel import logic
from derive.kernel.definedness import obligations
from derive.kernel.theorem import Theorem
from derive.prover.context import Context, OutOfWork, Search, attempt
from derive.prover.definitions import supposing
from derive.prover.easy import easy
from derive.prover.problem import Problem
from derive.prover.rules import conjoin_all, need
from derive.prover.tactics import dispatch

WORK = 2500  # about a second and a half


def start(problem: Problem, effort: float = 1.0) -> Context:
    """A context that assumes the problem's hypotheses."""
    state = Search(problem, WORK * effort, easy, dispatch)
    stated = (problem.claim, *problem.hypotheses, *problem.lines, *problem.choices)
    state.serial += max((symbol.serial for term in stated for symbol in term.symbols), default=0)
    return supposing(Context(state), *problem.hypotheses)


def prove(problem: Problem, effort: float = 1.0) -> Theorem | None:
    """A theorem whose conclusion is `And(defined(claim), claim)`, or None."""
    return search(problem, effort)[0]


def search(problem: Problem, effort: float) -> tuple[Theorem | None, float]:
    """The same, with the effort that it took. That is all of it if the work ran out."""
    context = None
    try:
        context = start(problem, effort)
        context = supposing(context, *problem.lines)
        return attempt(_defined_and_true, context), effort - context.search.work / WORK
    except OutOfWork:
        return None, effort
    finally:
        if context is not None:
            context.search.solver.release()


def _defined_and_true(context: Context) -> Theorem:
    claim, duties = context.search.problem.claim, []
    for duty in obligations(claim):
        duties.append(need(context.prove(duty)))
        if duty not in context.known:
            context = context.knowing(duties[-1])
    return logic.conjoin(conjoin_all(duties), need(context.prove(claim)))
