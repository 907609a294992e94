"""The plots of a study's report. Narrow ones sit side by side on a desk, and alone on a phone."""

import textwrap
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from eivfit.arrays import Array
from eivfit.io.neighbours import profiles
from eivfit.report.study.names import MOST_LABELS, label_height, label_positions, plain
from eivfit.report.style import BLUE, GREY, PAGE_WIDTH, VERMILION, panels
from eivfit.study.effects.checks import Sensitivity

NARROW = 3.4  # inches
MOST_PROFILES = 20
MOST_CELLS = 100  # along each side of the heat map


def heat_map(shown: Array, x_names: Sequence[str], y_names: Sequence[str]) -> Figure:
    """`shown` is covariates × responses. NaN is drawn grey."""
    down, across = x_names, y_names
    if len(across) > len(down):  # names are easier to read down the side
        shown, down, across = shown.T, across, down
    height = min(0.14 * len(down), 0.085 * min(len(down), MOST_LABELS) + 0.8)
    figure, (axes,) = panels(
        height=0.7 + label_height(across) + height,
        width=NARROW if len(across) <= 12 else PAGE_WIDTH,
    )
    limit, palette = np.nanmax(np.abs(shown)), colormaps["RdBu_r"].with_extremes(bad="0.85")
    image = axes.imshow(
        shown, palette, vmin=-limit, vmax=limit, aspect="auto", interpolation="none"
    )
    label_positions(axes.yaxis, down)
    label_positions(axes.xaxis, across)
    axes.spines[:].set_visible(False)
    bar = figure.colorbar(image, location="top", shrink=0.7, aspect=25, pad=0.3 / len(down) + 0.01)
    bar.locator = MaxNLocator(4, symmetric=True)
    bar.set_label("Standardised effect")
    return figure


def profile_figures(
    names: Sequence[str], estimate: Array, lower: Array, upper: Array, marked: Array, label: str
) -> Iterator[Figure]:
    """Values along the tracts that have most `marked` points, with their intervals."""
    tracts = list(profiles(names).items())
    counts = [-np.count_nonzero(marked[columns]) for _, (_, columns) in tracts]
    tracts = [tracts[index] for index in np.sort(np.argsort(counts, kind="stable")[:MOST_PROFILES])]
    across, each = 1 if len(tracts) <= 4 else 2, -(-len(tracts) // 2)
    each += each % across
    for start in range(0, len(tracts), each):
        part = tracts[start : start + each]
        rows, height = -(-len(part) // across), 2.0 if across == 1 else 1.25
        figure, axes = panels(rows, across, height=height, width=NARROW)
        for (tract, (nodes, columns)), panel in zip(part, axes, strict=False):
            values = estimate[columns]
            panel.fill_between(nodes, lower[columns], upper[columns], color=BLUE, alpha=0.2, lw=0)
            panel.plot(nodes, values, color=BLUE, lw=0.8)
            panel.plot(nodes, np.where(marked[columns], values, np.nan), "o", color=BLUE, ms=2.5)
            panel.axhline(0, color="black", lw=0.5)
            panel.set_title(
                textwrap.fill(plain(tract, 40), 40 // across), fontsize=8 - across * 0.7
            )
            panel.xaxis.set_major_locator(MaxNLocator(4, integer=True))
            panel.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        for panel in axes[len(part) :]:
            panel.remove()
        figure.supxlabel("Position along the profile", fontsize=8)
        figure.supylabel(label, fontsize=8)
        yield figure


def sensitivity_figure(curve: Sensitivity, assumed: float) -> Figure:
    """The curve, and the study's own estimate at the reliability that it assumed."""
    figure, (axes,) = panels(height=1.9, width=NARROW)
    axes.fill_between(curve.reliability, curve.lower, curve.upper, color=BLUE, alpha=0.2, lw=0)
    axes.plot(curve.reliability, curve.estimate, color=BLUE)
    axes.axhline(0, color=GREY, lw=0.6)
    effect = curve.effect
    axes.vlines(assumed, effect.lower, effect.upper, color=VERMILION, clip_on=True)
    axes.plot(assumed, effect.estimate, "o", color=VERMILION, ms=4.5, label="this study")
    # Near the least reliability that the data allow, an interval grows without bound.
    reach = 4 * np.nanmax(np.abs([effect.estimate, curve.upper[-1], curve.lower[-1]]))
    axes.set_ylim(*np.clip(axes.get_ylim(), -reach, reach))
    axes.set_xlim(min(curve.reliability[0], assumed) - 0.02, 1.02)
    axes.set(xlabel="Assumed reliability (1 = no error)", ylabel="Effect")
    axes.legend(handletextpad=0)
    return figure


def tuning_figure(points: Array, losses: Array, by_rank: bool) -> Figure:
    """The validation loss (points × folds) along the penalties or ranks that were tried."""
    order = np.argsort(points)
    points, loss = points[order], losses.mean(axis=1)[order]
    figure, (axes,) = panels(height=1.9, width=NARROW)
    axes.plot(points, loss, "o-", color=BLUE)
    axes.plot(points[loss.argmin()], loss.min(), "o", color=VERMILION, ms=6, label="chosen")
    axes.legend()
    axes.set(xlabel="Rank" if by_rank else "Penalty", ylabel="Held-out error")
    if by_rank:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    elif points.any():
        least = max(points[points > 0].min(), points.max() / 1000)
        axes.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(least)))
        axes.xaxis.set_major_formatter("{x:g}")
    return figure
