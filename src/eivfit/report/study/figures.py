"""Which figures a study has. Each is drawn once, for the report and for the folder."""

import base64
import io
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from eivfit.io.neighbours import profiles
from eivfit.report.brain import Map, brain_figures, table_figures
from eivfit.report.study import plots
from eivfit.report.study.found import EffectMap, clearest_maps, found_cells, has_finding, shown
from eivfit.report.study.sides import Side
from eivfit.report.study.wording import Wording
from eivfit.report.style import styled
from eivfit.study.effects.estimates import Estimates
from eivfit.study.effects.slopes import clearest_slopes

MAPS_DRAWN, PEAKS_MARKED = 3, 10
MOST_REGIONS = 20_000  # columns, past which their names are not matched with an atlas's


class Picture(NamedTuple):
    name: str  # of its files
    title: str
    caption: str
    figure: Figure
    png: str = ""  # in base 64


def draw(words: Wording, folder: Path | None = None) -> list[Picture]:
    """The first is the main figure, "effects". Given a `folder`, each is saved as PNG and PDF."""
    pictures, seen = [], Counter[str]()
    with styled(), rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables have such names whole
        for name, title, caption, figure, _ in _pictures(words):
            seen[name := name if seen else "effects"] += 1
            name += f"_{seen[name]}" * (seen[name] > 1)
            figure.savefig(png := io.BytesIO(), format="png")
            if folder:
                figure.set_layout_engine(None)  # it is laid out already
                figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
                (folder / f"{name}.png").write_bytes(png.getvalue())
            encoded = base64.b64encode(png.getvalue()).decode()
            pictures.append(Picture(name, title, caption, figure, encoded))
    return pictures


def _pictures(words: Wording) -> Iterator[Picture]:
    """Where the findings are clusters, their map takes the place of a forest of neighbours."""
    marginal = words.study.findings.marginal
    families = [estimates for estimates in marginal if has_finding(estimates)] or marginal[:1]
    maps = []
    for side in (words.y, words.x):
        most = max(MAPS_DRAWN // len(families), 1) if side.spaces else 1
        own = [one for estimates in families for one in clearest_maps(estimates, side, most)]
        own = [one for one in own if one.found.any()] or own[:1]
        maps += [*_brains(own, side, words), *_profiles(own, side, words)] if own else []
    if not (maps and families[0].clusters is not None and has_finding(families[0])):
        yield _forest(words)
    yield from maps
    for estimates in marginal:
        yield from _slopes(estimates, words)


def _forest(words: Wording) -> Picture:
    findings, forests = words.study.findings, []
    for estimates in [*findings.marginal, *filter(has_finding, findings.joint)]:
        if effects := shown(estimates):
            labels = [words.pair(effect) for effect in effects]
            found = [found_cells(estimates)[effect.row, effect.response] for effect in effects]
            forests.append((words.heading(estimates), labels, words.scale(effects), found))
    caption = "Filled points are effects that were found."
    return Picture("effects", "The clearest effects", caption, plots.forest_figure(forests))


def _brains(maps: list[EffectMap], side: Side, words: Wording) -> Iterator[Picture]:
    """Regions are all coloured. Voxels and edges are coloured only where they were found."""
    clustered = maps[0].estimates.clusters is not None
    thresholded = side.voxelwise or (clustered and bool(side.spaces))
    if thresholded and not maps[0].found.any():
        return
    drawn = []
    for one in maps:
        scale = words.map_scale(one)
        values, marked = scale.values[:, 0], np.flatnonzero(one.found)
        if thresholded:
            values, marked = np.where(one.found, values, np.nan), one.peaks[:PEAKS_MARKED]
        drawn.append(Map(_title(one, words), scale.heading, values, marked))
    caption = "Any region whose effect was found is outlined."
    if thresholded:
        caption = "Only what was found is coloured." + " Circles are clusters' peaks." * clustered
    figures = list(brain_figures(drawn, side.names, side.spaces)) if side.spaces else []
    if not side.spaces and len(side.names) <= MOST_REGIONS:
        figures = table_figures(drawn, side.names, _atlas(words))
    yield from (Picture("brain", f"Maps of {side.letter}", caption, figure) for figure in figures)


def _atlas(words: Wording) -> list:
    """--atlas gives the places of a table's columns, unless it gave the parcels of images."""
    reading = words.study.sources.reading
    if not reading.atlas or not all(space.voxelwise for space in words.x.atlases):
        return []
    from eivfit.io.images.space import read_atlas

    return list(read_atlas(reading))


def _profiles(maps: list[EffectMap], side: Side, words: Wording) -> Iterator[Picture]:
    caption = "Bands are 95% intervals, and points are in clusters that were found."
    if len(tracts := {} if side.spaces else profiles(side.names)) > plots.MOST_PROFILES:
        caption += f" Of {len(tracts)} tracts, those with most findings are drawn."
    for one in maps if tracts else ():
        figure = plots.profile_figure(side.names, words.map_scale(one), one.found)
        figure.suptitle(plots.wrapped(_title(one, words), 70), fontsize=8.5)
        yield Picture("profiles", f"Effects along the tracts of {side.letter}", caption, figure)


def _title(one: EffectMap, words: Wording) -> str:
    if one.side is words.x:
        return f"{words.heading(one.estimates)} on {words.y.place(one.index)}"
    covariate = words.covariate(one.estimates.labels.iloc[one.index])
    return f"Effect of {covariate} {one.estimates.question.scope}".strip()


def _slopes(estimates: Estimates, words: Wording) -> Iterator[Picture]:
    if (slopes := clearest_slopes(estimates)) is None:
        return
    response = words.y.place(slopes.response)
    if words.family:
        response = f"the log {words.family.ratio.split()[0]} of {response}"
    label = f"Slope of {response} on {slopes.covariate}"
    if slopes.covariate is None:
        label = f"Difference in {response} from its mean"
    caption = "With 95% intervals, in the data's units."
    if (len(estimates.tests) or estimates.n_tested) > 1:
        caption += " This is the term's clearest case, and so may overstate it."
    caption += " The term was not found." * (not has_finding(estimates))
    yield Picture("slopes", words.heading(estimates), caption, plots.slopes_figure(slopes, label))
