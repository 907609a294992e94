"""Which figures a study's report has, each with its title."""

import base64
import io
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from eivfit.arrays import Array, ratio
from eivfit.estimators.low_rank import CorrectedLowRankCV
from eivfit.inference import Loadings
from eivfit.io.neighbours import profiles
from eivfit.report.brain import Map, brain_figures
from eivfit.report.study import plots
from eivfit.report.study.maps import along, leading_maps, peaks
from eivfit.report.study.wording import Side, pair
from eivfit.study.analysis import Analysis
from eivfit.study.effects.estimates import Estimates

MAPS_DRAWN, PEAKS_MARKED = 3, 5
MOST_PROFILE_POINTS = 20_000


@dataclass(frozen=True)
class Picture:
    source: str  # a data URL
    title: str
    narrow: bool

    @classmethod
    def of(cls, figure: Figure, title: str) -> Picture:
        svg = io.BytesIO()
        with rc_context({"svg.fonttype": "none"}):
            figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        source = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
        return cls(source, title, figure.get_figwidth() <= plots.NARROW)


def drawn_maps(estimates: Estimates, side: Side) -> Array:
    """The other side's variables whose maps have the clearest findings."""
    involved = estimates.responses if side.letter == "X" else estimates.covariates
    return involved[: MAPS_DRAWN if side.spaces else 0]


def effect_maps(estimates: Estimates, x: Side, y: Side) -> Iterator[Picture]:
    for side, other in [(y, x), (x, y)]:
        if len(maps := drawn_maps(estimates, side)):
            drawn = [_effect_map(estimates, side, other, index) for index in maps]
            for figure in brain_figures(drawn, side.names, side.spaces):
                yield Picture.of(figure, f"Maps of {side.letter}")


def _effect_map(estimates: Estimates, side: Side, other: Side, index: int) -> Map:
    found, estimate = (along(side, table)[index] for table in (estimates.found, estimates.estimate))
    tops = peaks(estimates, side, np.array([index]), PEAKS_MARKED if side.voxelwise else 0)
    title = f"Effect {'of' if side.letter == 'Y' else 'on'} {other.name(index)}"
    marked = [peak.column for peak in tops]
    return Map(title, "Effect, in the data's units", np.where(found, estimate, np.nan), marked)


def effect_profiles(estimates: Estimates, x: Side, y: Side) -> Iterator[Picture]:
    for side, other in [(y, x), (x, y)]:
        if _has_profiles(side):
            (index,) = leading_maps(estimates, side, 1)
            tables = (estimates.estimate, estimates.lower, estimates.upper, estimates.found)
            estimate, lower, upper, found = (along(side, table)[index] for table in tables)
            title = f"Effect {'of' if side is y else 'on'} {other.name(index)}"
            for figure in plots.profile_figures(
                side.names, estimate, lower, upper, found, "Effect"
            ):
                yield Picture.of(figure, f"{title} along the tracts of {side.letter}")


def effect_grid(estimates: Estimates, x: Side, y: Side) -> Iterator[Picture]:
    """The covariates and responses with the clearest findings, in their own order."""
    if min(len(x.names), len(y.names)) < 2 or x.voxelwise or y.voxelwise:
        return
    if (x.spaces and len(y.names) <= MAPS_DRAWN) or (y.spaces and len(x.names) <= MAPS_DRAWN):
        return  # the maps show them all
    rows, columns = (
        np.arange(size) if size <= plots.MOST_CELLS else np.sort(found[: plots.MOST_CELLS])
        for size, found in [
            (len(x.names), estimates.covariates),
            (len(y.names), estimates.responses),
        ]
    )
    cells = np.ix_(rows, columns)
    if not estimates.found[cells].any():
        return
    standardised = ratio(estimates.estimate[cells] * x.sd[rows, None], y.sd[columns])
    shown = np.where(estimates.found[cells], standardised, np.nan)
    figure = plots.heat_map(shown, [x.names[i] for i in rows], [y.names[j] for j in columns])
    yield Picture.of(figure, "All marginal effects that were found")


def sensitivity_curves(analysis: Analysis, x: Side, y: Side) -> Iterator[Picture]:
    for curve in analysis.checks.curves:
        effect, reliability = curve.effect, analysis.reliability
        assumed = 1.0
        if reliability is not None:
            assumed = reliability[effect.covariate]
            if assumed == 1:  # its own value is exact, and the others' errors move it
                assumed = np.nanmedian(reliability[reliability < 1])
        title = f"{pair(effect, x, y)} ({effect.kind})"
        yield Picture.of(plots.sensitivity_figure(curve, assumed), title)


def loading_figures(loadings: Loadings, side: Side) -> Iterator[Picture]:
    clear = loadings.lower * loadings.upper > 0
    if side.spaces:
        shown = np.where(clear, loadings.estimate, np.nan)
        maps = [Map(f"Component {n}", "Loading", row) for n, row in enumerate(shown, 1)]
        for figure in brain_figures(maps, side.names, side.spaces):
            yield Picture.of(figure, f"Loadings in {side.letter}")
    elif _has_profiles(side):
        first = (loadings.estimate[0], loadings.lower[0], loadings.upper[0], clear[0])
        for figure in plots.profile_figures(side.names, *first, "Loading"):
            yield Picture.of(figure, f"Component 1 along the tracts of {side.letter}")


def tuning_curve(analysis: Analysis) -> Iterator[Picture]:
    estimator, by_rank = analysis.estimator, analysis.methods.penalty == "rank"
    if isinstance(estimator, CorrectedLowRankCV):
        points = estimator.ranks_ if by_rank else estimator.alphas_
        figure = plots.tuning_figure(points, estimator.loss_path_, by_rank)
        yield Picture.of(figure, "How the model was tuned. Lower is better.")


def _has_profiles(side: Side) -> bool:
    return not side.spaces and len(side.names) <= MOST_PROFILE_POINTS and bool(profiles(side.names))
