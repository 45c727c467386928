"""`derive.plot`. The curves and arrows come from the library, and are not typed again."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from io import BytesIO
from typing import Any

import numpy as np
import sympy
from matplotlib import rc_context
from matplotlib.figure import Figure

from derive import terms as t
from derive.errors import InputError
from derive.sizing.binomial_tails import risk, tails
from derive.sizing.named import tail_of
from derive.sizing.sizes import size
from derive.sizing.typed import DELTA, EPSILON, N
from derive.sizing.values import read_values, require_known, written
from derive.workbench.modes import MODES, arrows

BLUE, ORANGE, GREEN, GREY, INK = "#0072b2", "#d55e00", "#009e73", "#999999", "#222222"
_STYLE: Any = {"axes.spines.top": False, "axes.spines.right": False, "svg.hashsalt": "derive"}
_DEFAULTS = {"p": Fraction(1, 2), "epsilon": Fraction(1, 20), "delta": Fraction(1, 100)}
_PLACES = {
    "almost-sure": (1.2, 1.5),
    "l2": (0.0, 0.0),
    "l1": (1.2, 0.0),
    "probability": (2.5, 0.75),
    "distribution": (4.3, 0.75),
}


class Picture(Figure):
    """A matplotlib figure that a notebook shows without pyplot."""

    def _repr_png_(self) -> bytes:
        return as_bytes(self, "png")


def plot(figure: str, values: Mapping[str, object] | None = None, /, **more: object) -> Picture:
    """`concentration`, `modes`, or `bounds`, which takes p, epsilon and delta."""
    given = read_values({**(values or {}), **more})
    drawings: dict[str, Callable[[], Picture]] = {
        "concentration": _concentration,
        "bounds": lambda: _bounds(**(_DEFAULTS | dict(given))),
        "modes": _modes,
    }
    if figure not in drawings:
        raise InputError(f"{figure!r} is not a figure; they are {', '.join(drawings)}")
    if given and figure != "bounds":
        raise InputError(f"{figure} takes no values")
    require_known(given, _DEFAULTS, figure)
    with rc_context(_STYLE):
        return drawings[figure]()


def as_bytes(figure: Figure, format: str) -> bytes:
    stream = BytesIO()
    with rc_context(_STYLE):
        figure.savefig(stream, format=format, dpi=130)
    return stream.getvalue()


def _concentration() -> Picture:
    figure = Picture(figsize=(8.4, 4.2), layout="constrained")
    panels = figure.subplots(2, 3, sharex=True)
    random = np.random.default_rng(0)
    for n, above, below in zip((10, 100, 10_000), *panels, strict=True):
        means = [random.random(n).mean() for _ in range(2000)]
        above.hist(random.random(n), bins=20, range=(0, 1), color=GREY)
        above.set_title(f"n = {n:,}")
        below.hist(means, bins=101, range=(0, 1), color=BLUE)
        radius = float(size("hoeffding", n=n, delta="0.05", digits=4).value or "nan")
        below.axvspan(0.5 - radius, 0.5 + radius, color=ORANGE, alpha=0.18, linewidth=0, zorder=0)
        below.set_xlabel(f"Hoeffding, 95%: ±{radius:.2g}", color=ORANGE)
        for panel in (above, below):
            panel.set(xlim=(0, 1), xticks=[0, 0.5, 1], yticks=[])
            panel.spines["left"].set_visible(False)
    panels[0][0].set_ylabel("one uniform sample")
    panels[1][0].set_ylabel("2,000 sample means")
    figure.suptitle("The mean narrows, while the samples do not")
    return figure


def _bounds(p: Fraction, epsilon: Fraction, delta: Fraction) -> Picture:
    if not (0 < p < 1 and 0.005 <= epsilon < max(p, 1 - p) and 1e-9 <= delta < 1):
        raise InputError("the plot needs 0 < p < 1, 0.005 ≤ ε < max(p, 1 − p) and 1e-9 ≤ δ < 1")
    sigma = t.sqrt(p * (1 - p))
    curves = {
        "Markov": (tail_of("markov", mu=sigma / t.sqrt(N), a=EPSILON), GREEN, ":"),
        "Chebyshev": (tail_of("chebyshev", sigma=sigma), ORANGE, "-."),
        "Hoeffding": (tail_of("hoeffding", a=0, b=1), BLUE, "--"),
    }
    figure = Picture(figsize=(7.2, 4.0), layout="constrained")
    axes = figure.subplots()
    target, drawn = {"epsilon": epsilon, "delta": delta}, []
    for name, (tail, colour, style) in curves.items():
        enough = int(size(tail <= DELTA, target).value or 1)
        curve = t.substitute(tail, {EPSILON: t.Num(epsilon)}).to_sympy()
        drawn.append((name, enough, sympy.lambdify([*curve.free_symbols], curve), colour, style))
    least = int(size("binomial", target, p=p).value or 1)
    counts = np.unique(np.geomspace(1, 3 * max(row[1] for row in drawn), 500).round())
    for name, enough, function, colour, style in drawn:
        label = f"{name}: n = {enough:,}"
        axes.plot(counts, np.minimum(function(counts), 1), style, color=colour, label=label)
        axes.plot(enough, float(delta), "o", color=colour, zorder=3)
    near = counts[counts <= 4 * least]
    exact = [float(risk(int(n), tails(p, epsilon, 2))) for n in near]
    axes.plot(near, exact, color=INK, linewidth=1, label=f"exact: n = {least:,}")
    axes.plot(least, float(delta), "o", color=INK, zorder=3)
    axes.axhline(float(delta), color=GREY, linewidth=0.8, zorder=0)
    axes.annotate(
        f"δ = {written(delta)}",
        (0.01, float(delta)),
        (0, 4),
        xycoords=("axes fraction", "data"),
        textcoords="offset points",
    )
    axes.set(xscale="log", yscale="log", ylim=(float(delta) / 50, 1.4), xlabel="tosses, n")
    axes.set(xlim=(max(least / 100, 1), counts[-1]), ylabel=f"P(|mean − p| ≥ {written(epsilon)})")
    axes.set_title(f"How many tosses of a coin with p = {written(p)} each bound asks for")
    axes.legend(frameon=False, loc="upper right")
    return figure


def _modes() -> Picture:
    figure = Picture(figsize=(8.4, 2.8), layout="constrained")
    axes = figure.subplots()
    axes.set(xlim=(-0.4, 4.9), ylim=(-0.35, 1.85), title="Modes of convergence")
    axes.set_axis_off()
    frame = {"boxstyle": "round,pad=0.6", "facecolor": "#e8f1f8", "edgecolor": BLUE}
    boxes = {
        mode: axes.text(*place, MODES[mode], ha="center", va="center", size=12, bbox=frame)
        for mode, place in _PLACES.items()
    }
    for arrow in arrows():
        start, end = _PLACES[arrow.premise], _PLACES[arrow.conclusion]
        line = {
            "arrowstyle": "-|>,head_width=0.3,head_length=0.6",
            "color": ORANGE if arrow.needs_constant else INK,
            "connectionstyle": f"arc3,rad={-0.4 * arrow.needs_constant}",
            "patchA": boxes[arrow.premise].get_bbox_patch(),
            "patchB": boxes[arrow.conclusion].get_bbox_patch(),
        }
        axes.annotate("", end, start, arrowprops=line, zorder=4)
        if arrow.needs_constant:
            middle = (start[0] + end[0]) / 2
            axes.text(middle, start[1] - 0.7, "if the limit is constant", ha="center", color=ORANGE)
    return figure
