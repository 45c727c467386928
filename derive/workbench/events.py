"""Events that are not one tail, but are bounded through one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from derive import terms as t
from derive.terms import OMEGA, Sym, Term
from derive.terms.names import unused_name
from derive.workbench.forward import Fact, Given
from derive.workbench.neatness import neat
from derive.workbench.tails import INDEX, provided


@dataclass(frozen=True)
class Route:
    """`finish` takes a bound on the tail to one on what was asked, perhaps `from_below`."""

    given: Given
    tail: Term
    finish: Callable[[Fact], Fact] = lambda fact: fact
    from_below: bool = False


def routes(given: Given, asked: Term) -> Iterator[Route]:
    """The likeliest first."""

    def opposite(event: Term) -> Route:
        def finish(tail: Fact) -> Fact:
            chain = tail.given.start(asked)
            step = chain.equals if is_exact else chain.at_least
            rest = step(1 - tail.first).because("the opposite event")
            result = rest.at_least(1 - tail.last, tail)
            return result if t.rational(tail.last) is None else result.simplify()

        return Route(given, t.prob(event), finish, from_below=True)

    event, is_exact = asked.event(OMEGA) if isinstance(asked, t.Prob) else None, True
    match event:
        case t.And(t.Le(low, one) | t.Lt(low, one), t.Le(same, high) | t.Lt(same, high)) if (
            one == same and OMEGA not in low.symbols | high.symbols
        ):
            is_exact = all(isinstance(side, t.Lt) for side in event.args)
            yield opposite(t.Abs(one - neat((low + high) / 2)) >= neat((high - low) / 2))
        case t.Le(t.Abs(), radius) | t.Lt(t.Abs(), radius) if OMEGA not in radius.symbols:
            yield opposite(_negated(event))
        case t.Le(level, t.Maximum()) | t.Lt(level, t.Maximum()) if OMEGA not in level.symbols:
            yield _by_union(given, asked, event)
        case t.Le() | t.Lt():
            yield Route(given, asked)
            if not isinstance(event.right, t.Abs):
                yield opposite(_negated(event))
        case _:
            yield Route(given, asked)


def _negated(event: Term) -> Term:
    left, right = event.args
    if OMEGA in left.symbols:
        return left >= right if isinstance(event, t.Lt) else left > right
    return right <= left if isinstance(event, t.Lt) else right < left


def _by_union(given: Given, asked: Term, event: Term) -> Route:
    level, (low, high, function) = event.args[0], event.args[1].args
    has_sum = any(isinstance(part, t.Sum) for part in function.walk())
    taken = {symbol.name for symbol in given.symbols | asked.symbols}
    index = Sym(unused_name("h" if has_sum else INDEX.name, taken))
    one = t.apply(function, [index])

    def finish(tail: Fact) -> Fact:
        union = tail.union(index)
        return union.given.start(asked).equals(union.first).then(union)

    given = provided(given, t.IsInt(high), high >= low).assuming(t.InRange(index, low, high))
    return Route(given, t.prob(one >= level if isinstance(event, t.Le) else one > level), finish)
