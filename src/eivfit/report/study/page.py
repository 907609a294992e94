"""A study's report: one page that needs no other file."""

import shlex
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eivfit.io.messages import count, examples
from eivfit.report.pages import TEMPLATES, render
from eivfit.report.study import figures, numbers, plots
from eivfit.report.study.answer import findings_in_words
from eivfit.report.study.correction import correction_in_words, shares_errors
from eivfit.report.study.figures import Picture
from eivfit.report.study.forest import Forest, effects_forest, loadings_forest, scores_forest
from eivfit.report.study.maps import peaks
from eivfit.report.study.prediction import SMALLEST_GAIN, prediction_in_words
from eivfit.report.study.scores_plot import SCORE_NAMES
from eivfit.report.study.summary import summarise
from eivfit.report.study.wording import Side, pair
from eivfit.report.style import styled
from eivfit.study.analysis import Analysis
from eivfit.study.effects.checks import MAIN
from eivfit.study.effects.estimates import LEVEL, Estimates
from eivfit.study.effects.findings import MOST_ROWS
from eivfit.study.record import StudyRecord

MOST_LISTED = 8  # rows of a table whose whole is in a file
NOT_FOUND_SHOWN = 3

TEMPLATES.filters |= {
    "counted": count,
    "examples": examples,
    "decimal": numbers.decimal,
    "listed": numbers.listed,
    "number": numbers.number,
    "percent": numbers.percent,
    "probability": numbers.probability,
}


@dataclass(frozen=True)
class FileAccount:
    """What became of one input's rows."""

    file: str
    role: str
    rows: int
    used: int
    others: dict[str, int]  # by reason


def render_report(study: StudyRecord, files: Sequence[str] = ()) -> str:
    analysis, (x, y) = study.analysis, Side.both(study)
    findings, comparison = analysis.findings, analysis.comparison
    summary, corrected = summarise(study, files), analysis.methods.noisy
    with styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text
        pictures = _pictures(analysis, x, y)
    scores = {"held_out": comparison.held_out, "cross_replicate": comparison.cross_replicate}
    return render(
        "study/report.html.j2",
        **summary,
        spec=study.spec,
        analysis=analysis,
        cohort=analysis.cohort,
        findings=findings,
        checks=analysis.checks,
        methods=analysis.methods,
        noise=analysis.prepared.noise,
        shared_errors=shares_errors(analysis),
        x=x,
        y=y,
        pair=lambda effect: pair(effect, x, y),
        opening=[*findings_in_words(study), correction_in_words(study)],
        prediction=prediction_in_words(study),
        pictures=pictures,
        forests={e.kind: _forest(e, x, y, corrected) for e in findings.kinds},
        between=findings.between and _forest(findings.between, x, y, corrected=False),
        loadings=_loadings(analysis, x, y),
        score_forests={k: scores_forest(s, SCORE_NAMES[k]) for k, s in scores.items() if s},
        by_response=comparison.partial_by_response[analysis.methods.main].dropna().sort_values(),
        least_reliable=_least_reliable(analysis),
        most_missing={side.letter: _most_missing(side) for side in (x, y)},
        accounts=_accounts(analysis.cohort.account),
        command=_command(summary["options"], study.seed),
        most_cells=plots.MOST_CELLS,
        most_listed=MOST_LISTED,
        most_rows=MOST_ROWS,
        smallest_gain=SMALLEST_GAIN,
    )


def _pictures(analysis: Analysis, x: Side, y: Side) -> dict[str, list[Picture]]:
    marginal, components = analysis.findings.marginal, analysis.findings.components
    drawn = {
        "maps": figures.effect_maps(marginal, x, y),
        "sensitivity": figures.sensitivity_curves(analysis, x, y),
        "tuning": figures.tuning_curve(analysis),
    }
    if marginal.n_tested:
        drawn["profiles"] = figures.effect_profiles(marginal, x, y)
    if marginal.n_found > MAIN:
        drawn["grid"] = figures.effect_grid(marginal, x, y)
    if components is not None and components.count:
        drawn["loadings_X"] = figures.loading_figures(components.x, x)
        drawn["loadings_Y"] = figures.loading_figures(components.y, y)
    return {name: list(pictures) for name, pictures in drawn.items()}


def _forest(estimates: Estimates, x: Side, y: Side, corrected: bool) -> Forest:
    """The clearest effects. Of an image's neighbouring voxels, only the peak is shown."""
    for side in (y, x):
        if side.voxelwise and len(maps := figures.drawn_maps(estimates, side)):
            # A false discovery rate allows some false voxels, and each would be a cluster.
            found = peaks(estimates, side, maps, MAIN)
            if found := [p for p in found if p.size > 1 or p.effect.p_familywise <= LEVEL][:MAIN]:
                sizes = [peak.size for peak in found]
                return effects_forest([peak.effect for peak in found], x, y, corrected, sizes)
    shown = MAIN if estimates.n_tested <= MAIN else min(MAIN, estimates.n_found + NOT_FOUND_SHOWN)
    return effects_forest(estimates.strongest(shown), x, y, corrected)


def _loadings(analysis: Analysis, x: Side, y: Side) -> list[dict[str, Forest]]:
    if (components := analysis.findings.components) is None:
        return []
    sides = [(x, components.x), (y, components.y)]
    return [
        {s.letter: loadings_forest(found, index, s) for s, found in sides if not s.voxelwise}
        for index in range(components.count)
    ]


def _least_reliable(analysis: Analysis) -> list[int]:
    if (noise := analysis.prepared.noise) is None:
        return []
    noisy = np.flatnonzero(noise.variances)
    return noisy[np.argsort(noise.reliability[noisy].round(6), kind="stable")].tolist()


def _most_missing(side: Side) -> list[str]:
    shares = side.missing_shares
    most = np.argsort(-shares, kind="stable")[:3]
    return [f"{side.name(j)} ({numbers.percent(shares[j])})" for j in most if shares[j]]


def _accounts(account: pd.DataFrame | None) -> list[FileAccount]:
    if account is None:
        return []
    accounts = []
    for (role, file), rows in account.groupby(["role", "file"], sort=False):
        others = {str(reason): n for reason, n in rows["status"].value_counts().items()}
        accounts.append(FileAccount(str(file), str(role), len(rows), others.pop("used", 0), others))
    return accounts


def _command(options: Mapping[str, object], seed: int) -> str:
    words = ["eivfit", "fit"]
    for name, value in {**options, "seed": seed, "out": "DIR"}.items():
        values = value if isinstance(value, tuple | list) else [] if value is True else [value]
        words += ["--" + name.replace("_", "-"), *map(str, values)]
    return shlex.join(words)
