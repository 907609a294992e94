"""A study's plots. They are narrow, so that a phone or a journal's column can show them."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from eivfit.arrays import Array
from eivfit.io.neighbours import profiles
from eivfit.report.study.wording import Scale
from eivfit.report.style import BLUE, GREY, panels
from eivfit.study.effects.slopes import Slopes

WIDTH = 5.0  # inches
MOST_PROFILES = 12
type Forest = tuple[str, list[str], Scale, list[bool]]  # a title, labels, sizes, and findings


def forest_figure(forests: Sequence[Forest]) -> Figure:
    """A panel for each family. An interval that runs off the axis reaches its edge."""
    heights = [len(labels) + 0.4 for _, labels, *_ in forests] or [1]
    inches = 0.28 * np.mean(heights) + 0.6
    figure, axes = panels(len(heights), height=inches, width=WIDTH, height_ratios=heights)
    if not forests:
        axes[0].set(title="No effect could be estimated", xticks=[], yticks=[], frame_on=False)
    for (title, labels, scale, found), panel in zip(forests, axes, strict=False):
        low, high = _forest_axis(panel, scale)
        size, lower, upper = scale.values.T
        places, colours = np.arange(len(labels)), [BLUE if own else GREY for own in found]
        panel.axvline(scale.null, color="black", lw=0.6)
        panel.hlines(places, np.fmax(lower, low), np.fmin(upper, high), colors=colours)
        panel.scatter(
            size, places, 22, np.where(found, BLUE, "white"), edgecolors=colours, zorder=3
        )
        panel.set_yticks(places, [wrapped(label, 42) for label in labels])
        panel.tick_params(axis="y", length=0)
        panel.spines["left"].set_visible(False)
        panel.set(xlim=(low, high), ylim=(len(labels) - 0.3, -0.7))
        panel.set_xlabel(f"{scale.heading} (95% interval)")
        panel.set_title(wrapped(title, 70) * (len(forests) > 1), loc="right")
    return figure


def _forest_axis(panel: Axes, scale: Scale) -> tuple[float, float]:
    """Limits that hold the null value and every finite end. Ratios get a logarithmic axis."""
    with np.errstate(divide="ignore"):
        values = np.log(scale.values) if scale.null else scale.values
    ends = np.r_[values[np.isfinite(values)], 0.0]
    low, high = np.array([ends.min(), ends.max()]) + (np.ptp(ends) or 1) * np.array([-0.06, 0.06])
    if not scale.null:
        panel.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        return low, high
    panel.set_xscale("log")
    few = MaxNLocator(5, steps=[1, 2, 5, 10]) if high - low < 1.6 else None
    panel.xaxis.set_major_locator(few or LogLocator(subs=[1, 2, 5] if high - low < 5 else [1]))
    panel.xaxis.set_minor_locator(NullLocator())
    panel.xaxis.set_major_formatter("{x:g}")
    return np.exp(low), np.exp(high)


def profile_figure(names: Sequence[str], scale: Scale, found: Array) -> Figure:
    """Sizes along the tracts that have most findings, in the order of their columns."""
    tracts = list(profiles(names).items())
    counts = [-np.count_nonzero(found[columns]) for _, (_, columns) in tracts]
    tracts = [tracts[index] for index in np.sort(np.argsort(counts, kind="stable")[:MOST_PROFILES])]
    across = 1 if len(tracts) <= 2 else 2 if len(tracts) <= 4 else 3
    rows = -(-len(tracts) // across)
    figure, axes = panels(rows, across, height=0.8 + 1.4 / rows, width=WIDTH, sharey=True)
    for (tract, (nodes, columns)), panel in zip(tracts, axes, strict=False):
        size, lower, upper = scale.values[columns].T
        _band(panel, nodes, size, lower, upper)
        panel.plot(nodes, np.where(found[columns], size, np.nan), "o", color=BLUE)
        panel.set_title(wrapped(tract, 70 // across), fontsize=7)
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    for panel in axes[len(tracts) :]:
        panel.remove()
    figure.supxlabel("Position along the tract", fontsize=8)
    figure.supylabel(scale.heading, fontsize=8)
    return figure


def slopes_figure(slopes: Slopes, label: str) -> Figure:
    """A band along a number, or a point for each of a few levels."""
    figure, (panel,) = panels(height=2.6, width=WIDTH)
    if slopes.at.dtype.kind == "f" and len(slopes.at) > 4:
        _band(panel, slopes.at.to_numpy(), slopes.estimate, slopes.lower, slopes.upper)
    else:
        places = np.arange(len(slopes.at))
        levels = [f"{at:g}" if isinstance(at, float) else wrapped(str(at), 16) for at in slopes.at]
        panel.axhline(0, color="black", lw=0.6)
        panel.vlines(places, slopes.lower, slopes.upper, color=BLUE)
        panel.plot(places, slopes.estimate, "o", color=BLUE, ms=5)
        panel.set_xticks(places, levels, rotation=90 * (len(places) > 6))
        panel.set_xlim(-0.6, len(places) - 0.4)
    panel.set(xlabel=wrapped(slopes.moderator, 70), ylabel=wrapped(label, 40, lines=3))
    return figure


def wrapped(text: str, width: int, lines: int = 2) -> str:
    """On a few lines, and without characters that cannot be drawn. A long text loses its middle."""
    text = "".join(c if c.isprintable() else " " for c in text)
    parts = textwrap.wrap(text, width, break_on_hyphens=False)
    return "\n".join([*parts[: lines - 1], "…" + text[1 - width :]] if parts[lines:] else parts)


def _band(panel: Axes, at: Array | list[int], middle: Array, lower: Array, upper: Array) -> None:
    panel.axhline(0, color="black", lw=0.6)
    panel.fill_between(at, lower, upper, color=BLUE, alpha=0.2, lw=0)
    panel.plot(at, middle, color=BLUE)
