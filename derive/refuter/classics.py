"""The classic counterexamples about convergence, which no finite space can give.

Each is trusted only in its construction: the law of the gap |Xₙ − X|, and how the gaps are
coupled. `derive.refuter.modes` computes from these in which modes it converges.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from derive.terms import ONE, TWO, Floor, LogBase, Term, sqrt


@dataclass(frozen=True)
class Classic:
    """|Xₙ − X| is height(n) on an event of probability chance(n), and 0 elsewhere.

    The events are nested, or independent, or slide so that each outcome lies in infinitely many.
    X is 0, except in the mirrored example, where every Xₙ has the law of X.
    """

    name: str
    description: str
    height: Callable[[Term], Term]
    chance: Callable[[Term], Term]
    coupling: Literal["nested", "independent", "sliding", "mirrored"]


SPIKE = Classic(
    "growing spike",
    "n·1[U < 1/n], with U uniform on (0, 1)",
    lambda n: n,
    lambda n: 1 / n,
    "nested",
)
ROOT_SPIKE = Classic(
    "square-root spike",
    "√n·1[U < 1/n], with U uniform on (0, 1)",
    sqrt,
    lambda n: 1 / n,
    "nested",
)
SHRINKING = Classic(
    "shrinking interval",
    "1[U < 1/n], with U uniform on (0, 1)",
    lambda _: ONE,
    lambda n: 1 / n,
    "nested",
)
SLIDING = Classic(
    "sliding interval",
    "1[j/2ᵏ ≤ U < (j + 1)/2ᵏ] for n = 2ᵏ + j and 0 ≤ j < 2ᵏ, with U uniform on (0, 1)",
    lambda _: ONE,
    lambda n: TWO ** -Floor(LogBase(TWO, n)),
    "sliding",
)
RARE = Classic(
    "independent rare events",
    "1[Uₙ < 1/n], with U₁, U₂, … independent and uniform on (0, 1)",
    lambda _: ONE,
    lambda n: 1 / n,
    "independent",
)
HEAVY = Classic(
    "heavy tails",
    "n·1[Wₙ > n], with W₁, W₂, … independent and P(Wₙ > w) = 1/w for w ≥ 1",
    lambda n: n,
    lambda n: 1 / n,
    "independent",
)
MIRROR = Classic(
    "X against −X",
    "−X, where X is a fair sign",
    lambda _: TWO,
    lambda _: ONE,
    "mirrored",
)
CLASSICS = (SLIDING, SPIKE, ROOT_SPIKE, MIRROR, RARE, SHRINKING, HEAVY)
