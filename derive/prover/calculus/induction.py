"""Induction on an integer of the goal."""

from collections.abc import Callable

from derive import terms
from derive.kernel import logic
from derive.kernel.theorem import Theorem
from derive.prover.calculus.deduction import follows, holds, within, worth_trying
from derive.prover.calculus.discrete import decided, known_of, nodes, unfolded
from derive.prover.calculus.integers import induct
from derive.prover.calculus.monomials import plain
from derive.prover.calculus.optimisers import ends
from derive.prover.context import Context, attempt
from derive.prover.facts import is_elementary, relevant
from derive.prover.rules import Stuck, back, need, right_of
from derive.terms import App, IsInt, Lam, Sym, Term, eq, lam, rational

STEP_WORK = 400
MOST_EARLY = 2  # cases that may come before the step starts to work


def _recurrences(context: Context) -> set[Sym]:
    """The sequences that a universal fact mentions at two indices that move together."""
    found = set()
    for formula in context.known:
        if isinstance(formula, terms.Forall):
            calls = [
                part for part in formula.walk() if isinstance(part, App) and part.args[0].loose
            ]
            found |= {c.head for c in calls if isinstance(c.args[0], terms.Add | terms.Sub)}
    return found


def _counters(context: Context, goal: Term) -> list[Sym]:
    recurrent = _recurrences(context)
    places = [
        part.args[0] for part in goal.walk() if isinstance(part, App) and part.head in recurrent
    ]
    opaque = [symbol for symbol in goal.symbols if symbol.domain]
    random = any(terms.OUTCOME in symbol.domain for symbol in opaque)
    if not places and (random or (opaque and context.search.depth > 1)):
        return []
    found = nodes(goal)
    for kind in (terms.Indexed, terms.Binomial, terms.Factorial, terms.Pow):
        places += [
            node.args[1 if len(node.args) > 1 else 0] for node in found if isinstance(node, kind)
        ]
    places += [node.top for node in found if isinstance(node, terms.Binomial)]
    symbols = [
        s for place in places for s in sorted(place.symbols, key=repr) if s.sort == terms.REAL
    ]
    whole = {fact.args[0] for fact in context.known if isinstance(fact, IsInt | terms.InRange)}
    return [symbol for symbol in dict.fromkeys(symbols) if symbol in whole]


def _first(context: Context, counter: Sym) -> Term:
    """The greatest whole lower bound that the facts plainly give."""
    facts = terms.conjunction(fact.conclusion for fact in relevant(context, counter, rounds=1))
    lows = [plain(low + step) for low in ends(facts, counter)[0] for step in (1, 0)]
    lows.sort(key=lambda low: (rational(low) is not None, -(rational(low) or 0)))
    for low in [*lows, terms.ONE, terms.ZERO]:
        if context.easy(terms.InRange(counter, low, terms.INFINITY)):
            return low
    raise Stuck


def _case(context: Context, claim: Term) -> Theorem:
    return need(decided(context, claim) or within(context, STEP_WORK, claim))


def _by_hypothesis(context: Context, onward: Term) -> Theorem | None:
    """The bound that the hypothesis puts on its one discrete atom takes that atom's place."""
    form = unfolded(context, onward)
    before, after = right_of(form).args
    found = [node for node in nodes(before) if not isinstance(node, terms.Pow)]
    if (
        len(found) != 1
        or not isinstance(before, terms.Le | terms.Lt)
        or found[0] not in before.args
    ):
        return None
    inner = context.knowing(*known_of(context, after, bounds=True))
    value = before.args[1 - before.args.index(found[0])]
    stronger = need(holds(inner, terms.replace(after, {found[0]: value})))
    proof = need(holds(inner.assuming(before).knowing(stronger), after))
    return back(form, logic.discharge(before, proof))


def _from(context: Context, claim: Lam, counter: Sym, low: Term) -> Theorem:
    """Each case from `low` up to the counter, so that the facts about the counter stay in force."""
    case = context.fresh(counter.name)
    statement = lam(case, (case <= counter) >> claim(case))

    def step(index: Term, _: Context) -> Theorem:
        inner = context.assuming(terms.InRange(index, low, terms.INFINITY), index + 1 <= counter)
        onward = claim(index) >> claim(index + 1)
        found = attempt(_by_hypothesis, inner, onward) or decided(inner, onward)
        if found is None and any(symbol.domain for symbol in onward.symbols):
            found = within(inner, STEP_WORK, onward)
        earlier = logic.assume(statement(index))
        return follows(
            context,
            statement(index + 1),
            logic.discharge(index + 1 <= counter, need(found)),
            earlier,
        )

    supposed = logic.assume(statement(low))
    every = induct(context, statement, supposed, low, step)
    base = logic.discharge(low <= counter, _case(context.assuming(low <= counter), claim(low)))
    return logic.modus_ponens(
        logic.discharge(statement(low), logic.specialise(every, counter)), base
    )


def _at_value(context: Context, goal: Term, counter: Sym, value: Term) -> list[Theorem]:
    """Premises from which the goal follows where the counter has this value."""
    there = logic.rewrite(goal, logic.assume(eq(counter, value)))
    return [logic.discharge(eq(counter, value), there), _case(context, right_of(there))]


def after_first_case(
    context: Context, goal: Term, method: Callable[[Context, Term], Theorem | None]
) -> Theorem | None:
    """The least value of a counter on its own, and the others by the method."""
    for counter in _counters(context, goal)[:1]:
        low = _first(context, counter)
        later = counter >= low + 1
        rest = logic.discharge(later, need(method(context.assuming(later), goal)))
        inside = need(context.easy(terms.InRange(counter, low, terms.INFINITY)))
        return follows(context, goal, rest, inside, *_at_value(context, goal, counter, low))
    return None


def _on(context: Context, goal: Term, counter: Sym) -> Theorem | None:
    claim, low = lam(counter, goal), _first(context, counter)
    for skipped in range(MOST_EARLY + 1 if is_elementary(goal) else 1):
        if late := attempt(_from, context, claim, counter, plain(low + skipped)):
            known = [late, need(context.easy(terms.InRange(counter, low, terms.INFINITY)))]
            for early in (plain(low + k) for k in range(skipped)):
                known += _at_value(context, goal, counter, early)
            return logic.because("induction", follows(context, goal, *known))
    return None


def by_induction(context: Context, goal: Term) -> Theorem | None:
    if (
        by_induction in context.done
        or not (counters := _counters(context, goal))
        or not worth_trying(context, goal)
    ):
        return None
    inner = context.having_done(by_induction)
    return next(
        filter(None, (attempt(_on, inner, goal, counter) for counter in counters[:2])), None
    )
