"""The need for guards that no finite space shows, such as those of definedness and integrability.

An axiom has an instance that meets its guards. Then, for a guard at each place, come the changes
that make that guard alone false, and the claim with it.
"""

from numpy import exp, where
from scipy import stats


def constant(value):
    return lambda *_: value


def identity(x):
    return x


def pole(x):
    return 1 / x**2


def U(w):
    return w.u


def V(w):
    return w.v


def after(function, variable):
    return lambda w: function(variable(w))


def alternating(odd, even):
    return lambda i, w: odd(w) if i % 2 else even(w)


def repeated(variable):
    return alternating(variable, variable)


ZERO, ONE, TRUE, FALSE = map(constant, (0.0, 1.0, True, False))
HEAVY_U, HEAVY_V = after(pole, U), after(pole, V)  # neither has a mean
COIN = after(lambda u: where(u > 0.5, 1.0, 0.0), U)
POISSON_U, POISSON_V = (after(lambda u: stats.poisson.ppf(u, 2), each) for each in (U, V))
NORMAL_U, NORMAL_V = (after(stats.norm.ppf, each) for each in (U, V))

_GEOMETRIC = {"X": after(lambda u: stats.geom.ppf(u, 0.5), U), "c": 0.5}
_NORMAL = {"X": NORMAL_U, "a": 0, "b": 1}
_STEP = {"m": 0, "n": 1, "f": lambda x: x + 1}, {0: {"n": 0.5}}
_ATTAINED = {"m": 0, "n": 0.7, "f": identity}, {0: {"m": 0.2}}
_EXTREMUM = {"p": TRUE, "f": ZERO, "a": 0, "b": 0}, {0: {"p": FALSE}}
_UNIT = {"low": 0, "high": 1, "f": identity, "g": identity}
_BACKWARDS = {"low": 1, "high": 0}
_DENSITY = _UNIT | {"X": U, "g": lambda x: where((x > 0) & (x < 1), 1, 0), "integrand": identity}
_SEQUENCE = {"approach": [1000, 1001]}
_LIMIT = _SEQUENCE | {"Xs": ONE, "X": ONE, "Y": ONE, "b": 1}
_HEAVY_LIMIT = {"Xs": repeated(HEAVY_U), "X": HEAVY_U}
_FAMILY = {"Xs": alternating(U, V), "m": 1, "n": 2, "a": 1, "b": 2, "h": lambda _, x: x}
_PAIR = {"X": U, "Y": V, "Z": COIN, "c": 2, "f": ZERO}
_EITHER_HEAVY = _PAIR, {0: {"X": HEAVY_U}, 1: {"Y": HEAVY_V}}
_X_HEAVY = _PAIR, {0: {"X": HEAVY_U}}
_MONOTONE = (
    _PAIR | {"Y": ONE},
    {0: {"X": lambda w: -pole(w.u)}, 1: {"X": constant(99), "Y": lambda w: 99 + pole(w.u)}},
)

WITNESSES = {
    # Sums and extrema.
    "sum-step": _STEP,
    "product-step": _STEP,
    "maximum-attained": _ATTAINED,
    "minimum-attained": _ATTAINED,
    "supremum": _EXTREMUM,
    "infimum": _EXTREMUM,
    "induction": (
        {"m": 1, "p": TRUE},
        {0: {"m": 0.5, "p": lambda k: k == 0.5}, 1: {"p": FALSE}, 2: {"p": lambda k: k <= 1}},
    ),
    "exponential-series": ({"j": 1, "x": 1}, {0: {"j": 0.5}}),
    # Limits and derivatives.
    "eventually-always": (_SEQUENCE | {"p": TRUE}, {0: {"p": FALSE}}),
    "eventually-consequence": (
        _SEQUENCE | {"p": TRUE, "q": TRUE},
        {0: {"q": FALSE}, 1: {"p": FALSE, "q": FALSE}},
    ),
    "limit": (_SEQUENCE | {"f": ZERO, "c": 0}, {0: {"c": 1}}),
    "tends-product": (_SEQUENCE | {"f": ONE, "g": ONE, "a": 1, "b": 1}, {0: {"a": 2}, 1: {"b": 2}}),
    "tends-continuous": (
        _SEQUENCE | {"a": 0, "b": 1, "c": 0, "f": lambda x: 1 / x, "g": identity},
        {
            0: {"g": lambda x: where(x > 0, 1, 0)},
            1: {"c": 1},
            2: {"f": lambda x: -1 / x, "g": lambda x: where(x < 0, 1, 0)},
        },
    ),
    "l-hopital": (
        {"a": 0, "n": 0, "c": 1, "f": identity, "g": ONE},
        {
            0: {
                "n": 0.5,  # the root of a negative number is junk, 17
                "f": lambda x: x**1.5 / 1.5 if x > 0 else 17 * x,
                "g": lambda x: x**0.5 if x > 0 else 17,
            },
            1: {"f": ZERO},
            2: {"f": lambda x: x + 1},
            3: {"c": 2},
        },
    ),
    "mean-value": (
        {"a": 0, "b": 2, "f": lambda x: x**2, "g": lambda x: 2 * x},
        {0: {"b": 0}, 1: {"f": lambda x: where(x < 2, x**2, 13)}, 2: {"g": ZERO}},
    ),
    "extreme-value": (
        {"a": 0, "b": 1, "f": identity},
        {0: {"f": lambda x: where(x < 1, x, 0)}, 1: {"a": 2}},
    ),
    "series-comparison": ({"m": 1, "f": ZERO, "g": lambda k: 0.5**k}, {0: {"f": ONE}}),
    # Integrals.
    "fundamental-theorem": (
        {"a": 1, "b": 2, "g": lambda x: x**2, "f": lambda x: 2 * x, "m": 1, "n": 4},
        {
            0: {"a": 2, "b": 1, "m": 4, "n": 1, "f": ZERO},
            1: {"b": 1, "g": lambda x: where(x > 1, 1, 0), "n": 0},
            2: {"f": ZERO},
            3: {"m": 0},
            4: {"n": 0},
        },
    ),
    "fundamental-theorem-upward": (
        {"a": 0, "g": lambda x: -exp(-x), "f": lambda x: exp(-x), "m": -1, "n": 0},
        {0: {"f": ZERO}, 1: {"m": 0}, 2: {"n": 1}},
    ),
    "fundamental-theorem-downward": (
        {"b": 0, "g": exp, "f": exp, "m": 0, "n": 1},
        {0: {"f": ZERO}, 1: {"m": 1}, 2: {"n": 0}},
    ),
    "integral-reversed": (_UNIT, {0: {"f": pole}}),
    "integral-linear": (_UNIT | {"a": 2, "b": -3}, {0: {"f": pole}, 1: {"g": pole}}),
    "integral-joined": (_UNIT | {"c": 0.5}, {0: {"f": pole}, 1: {"f": lambda x: pole(x - 1)}}),
    "integral-restricted": (
        _UNIT | {"start": 0, "stop": 0.5, "f": lambda x: pole(x - 2)},
        {0: {"f": pole}, 1: {"start": 2}, 2: {"stop": 2}},
    ),
    "integral-congruent": (_UNIT, {0: {"f": ZERO}, 1: {"f": pole, "g": pole}}),
    "integral-monotone": (
        _UNIT | {"f": ZERO},
        {
            0: {"f": ONE},
            1: _BACKWARDS,
            2: {"f": lambda x: -pole(x)},
            3: {"f": constant(99), "g": lambda x: 99 + pole(x)},
        },
    ),
    "integral-dominated": (
        _UNIT,
        {0: {"f": pole}, 1: _BACKWARDS | {"f": pole}, 2: {"f": pole, "g": pole}},
    ),
    "integral-continuous": (
        {"a": 0, "b": 1, "f": identity},
        {0: {"f": lambda x: where(x > 0, pole(x), 0)}, 1: {"a": 1, "b": 0, "f": pole}},
    ),
    "integral-substitution": (
        _UNIT
        | {"start": 0, "stop": 2, "g": lambda x: 2 * x}
        | {"slope": constant(2), "inverse": lambda y: y / 2},
        {
            0: {"slope": ONE},
            1: {"stop": 1},
            2: {"stop": 3},
            3: _BACKWARDS | {"stop": 0},
            4: {"high": 0, "start": 2, "stop": 0},
            5: {"f": pole},
        },
    ),
    # Expectation.
    "expect-add": _EITHER_HEAVY,
    "expect-scale": _X_HEAVY,
    "expect-monotone": _MONOTONE,
    "expect-faithful": ({"X": ZERO}, {0: {"X": HEAVY_U, "junk": -17}}),
    "dominated": ({"X": U, "Y": ONE}, {0: {"X": HEAVY_U, "Y": HEAVY_U}, 1: {"X": HEAVY_U}}),
    "dominated-limit": (_LIMIT, {0: _HEAVY_LIMIT | {"Y": HEAVY_U}, 1: _HEAVY_LIMIT}),
    "fatou": (_LIMIT, {0: _HEAVY_LIMIT | {"b": 17}, 1: {"b": 0}, 2: {"Xs": ZERO, "b": 0}}),
    "same-law": (_PAIR | {"f": identity}, {1: {"f": pole}}),
    # Independence.
    "independent-factors": (_PAIR, {1: {"X": HEAVY_U}, 2: {"Y": HEAVY_V}}),
    "family-functions": (_FAMILY, {0: {"n": 3, "b": 3}, 1: {"a": 0}, 2: {"b": 3}}),
    "family-pairs": (_FAMILY, {1: {"a": 0}, 2: {"b": 3}}),
    "family-factors": (_FAMILY, {1: {"Xs": alternating(HEAVY_U, V)}}),
    # Conditioning.
    "tower": (_PAIR, {0: {"X": HEAVY_U, "junk": 0}}),
    "conditional-tower": _X_HEAVY,
    "conditional-add": _EITHER_HEAVY,
    "conditional-monotone": _MONOTONE,
    "conditional-independent": (_PAIR | {"X": V}, {0: {"X": HEAVY_V}}),
    "conditional-measurable": (
        _PAIR | {"h": lambda z, y: z * y},
        {0: {"Y": HEAVY_V}, 1: {"X": HEAVY_U}, 2: {"Z": U, "X": ONE, "h": lambda z, _: pole(z)}},
    ),
    # Laws.
    "density": (_DENSITY | {"t": 0.5}, {0: {"X": constant(0.5)}}),
    "density-mean": (
        _DENSITY,
        {
            0: {"X": constant(0.1)},
            1: _BACKWARDS,
            2: {"integrand": ONE},
            3: {"f": pole, "integrand": pole},
        },
    ),
    "density-integrable": (
        _DENSITY,
        {0: {"f": pole, "g": ZERO}, 1: {"f": pole}, 2: {"f": pole, "integrand": pole}},
    ),
    "geometric-moments": (_GEOMETRIC | {"m": 1}, {1: {"m": -1}}),
    "geometric-generating": (_GEOMETRIC | {"t": 0.5}, {1: {"t": 4}}),
    "poisson-moments": ({"X": POISSON_U, "c": 2, "m": 2}, {1: {"m": -1}}),
    "exponential-moments": ({"X": after(stats.expon.ppf, U), "c": 1, "m": 1}, {1: {"m": -2}}),
    "normal-even-moments": (_NORMAL | {"m": 1}, {1: {"m": -1}}),
    "normal-odd-moments": (_NORMAL | {"m": 1}, {1: {"m": 0.5}}),
    "poisson-add": ({"X": POISSON_U, "Y": POISSON_V, "c": 2, "t": 2}, {0: {"Y": POISSON_U}}),
    "poisson-sum": (
        {"Xs": alternating(POISSON_U, POISSON_V), "n": 2, "f": constant(2)},
        {1: {"Xs": repeated(POISSON_U)}},
    ),
    "normal-add": (_NORMAL | {"Y": NORMAL_V, "x": 0, "y": 1}, {0: {"Y": NORMAL_U}}),
    "normal-sum": (
        {"Xs": alternating(NORMAL_U, NORMAL_V), "n": 2, "f": ZERO, "g": ONE},
        {1: {"Xs": repeated(NORMAL_U)}},
    ),
}
