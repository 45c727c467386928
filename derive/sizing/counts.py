"""The least count from which a bound always holds. The search guesses, and `trends` certifies."""

from dataclasses import dataclass
from fractions import Fraction

from flint import ctx

from derive import terms as t
from derive.sizing.points import Condition, Undecided
from derive.sizing.search import first_true, halfway
from derive.sizing.trends import Stretch
from derive.sizing.values import written

LARGEST_BITS = 8192
_PROBES = tuple(1 << bits for bits in (0, 2, 4, 7, 10, 13, 17, 22, 30, 45, 64))
_WORK = 30_000  # nodes of the bound, over all stretches that settle nothing


@dataclass(frozen=True)
class Count:
    """`least` is certified. Where it is None, `reason` says why."""

    least: int | None
    reason: str = ""


def least_count(condition: Condition, guess: int | None = None) -> Count:
    search = _Search(condition)
    try:
        return search.run(guess)
    except Undecided as obstacle:
        seen = ""
        if search.candidate is not None:
            seen = f"; it holds at {search.name} = {written(Fraction(search.candidate))}"
            seen += ", and fails just before" * (search.candidate > 1)
        return Count(None, f"No size is certified: {obstacle}{seen}.")


class _Search:
    def __init__(self, condition: Condition) -> None:
        self.condition = condition
        self.name = str(condition.unknown)
        self.work = _WORK
        self.candidate: int | None = None

    def holds(self, count: int) -> bool:
        return self.condition.holds(count) is True

    def run(self, guess: int | None) -> Count:
        failure = self._first_failure(guess)
        while True:
            success = self._success_after(failure)
            if success is None:
                return Count(None, self._why_none(failure, guess))
            least = self.candidate = first_true(self.holds, failure, success, guess)
            later = self._failure_from(least + 1)
            if later is None:
                return Count(least)
            failure = later

    def _first_failure(self, guess: int | None) -> int:
        """A count at which the bound fails, as late as is cheap to find, or else 0."""
        if guess is not None and guess > 1 and not self.holds(guess - 1):
            return guess - 1
        failure = 0
        for count in _PROBES:
            try:
                if not self.holds(count):
                    failure = count
            except Undecided:
                break
        return failure

    def _success_after(self, failure: int) -> int | None:
        count = failure + 1
        while count.bit_length() <= LARGEST_BITS:
            if self.holds(count):
                return count
            if count > 2 * failure + 1 and self._fails_from(count):
                break
            count = _further(count)
        return None

    def _fails_from(self, count: int) -> bool:
        formula = self.condition.formula
        if not isinstance(formula, t.Le | t.Lt):
            return False
        opposite = (t.Lt if isinstance(formula, t.Le) else t.Le)(formula.right, formula.left)
        return self._covers(opposite, count, None)

    def _covers(self, formula: t.Term, low: int, high: int | None) -> bool:
        for linear in (False, True)[: 1 + (high is None)]:
            if self.work < 0:
                raise self._unsettled()
            with ctx.workprec(self.condition.precision + 64 + low.bit_length()):
                stretch = Stretch(self.condition, low, high, linear)
                if stretch.holds(formula):
                    return True
            self.work -= len(stretch.known) + 10
        return False

    def _unsettled(self) -> Undecided:
        return Undecided(f"the bound could not be settled for all large {self.name}")

    def _failure_from(self, first: int) -> int | None:
        """None is the certificate that the bound holds at every count from `first` on."""
        formula = self.condition.formula
        pending: list[tuple[int, int | None]] = [(first, None)]
        while pending:
            low, high = pending.pop()
            if not self.holds(low):
                return low
            if low == high or self._covers(formula, low, high):
                continue
            if low.bit_length() > LARGEST_BITS:
                raise self._unsettled()
            middle = _further(low) if high is None else halfway(low, high)
            # The endless part goes first: without it, the rest is wasted.
            pending += [(low, middle), (middle + 1, high)]
        return None

    def _why_none(self, failure: int, guess: int | None) -> str:
        far = next((n for n in _PROBES if n > failure and self._fails_from(n)), None)
        if far is not None or self._fails_from(max(failure, 1) << 64):
            reason = f"There is no such {self.name}: the bound fails for all large {self.name}."
        else:
            state = (
                "still fails"
                if self.condition.holds(1 << LARGEST_BITS) is False
                else "is undefined"
            )
            reason = f"No {self.name} was found: the bound {state} at 2^{LARGEST_BITS}."
        inside = filter(None, (guess, self.candidate, *_PROBES))
        success = next((count for count in inside if self.holds(count)), None)
        if success is None:
            return reason
        begin = first_true(self.holds, 0, success, guess)
        end = first_true(self.holds, max(failure, success) << 64, success)
        first, last = written(Fraction(begin)), written(Fraction(end))
        return f"{reason} It starts to hold at {self.name} = {first}, and ceases after {last}."


def _further(count: int) -> int:
    return count << max(1, count.bit_length() // 4)
