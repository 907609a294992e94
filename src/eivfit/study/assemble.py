"""From a study's tables to its cohort."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.formulas.terms import Formula
from eivfit.io.columns import choose_confounds, choose_side, first_having, pick
from eivfit.io.join import account_for_rows, check_overlap, common_rows, spellings
from eivfit.io.limits import MAX_COVARIATES, check_size
from eivfit.io.log import Log
from eivfit.io.messages import examples
from eivfit.io.options import Selection
from eivfit.io.region_names import match_regions
from eivfit.io.sources import Source, Sources
from eivfit.io.tables.identifiers import name_parts
from eivfit.io.tables.table import matching
from eivfit.io.variables import Variable, absent_columns, gather, named_by_position
from eivfit.study.cohort import Cohort
from eivfit.study.memory import check_room_to_join
from eivfit.study.roles import TIME, X, model_and_selection, selected_rows, with_references
from eivfit.study.screen import screen
from eivfit.study.spec import StudySpec


def assemble(sources: Sources, spec: StudySpec, log: Log) -> tuple[Cohort, Formula]:
    """The model, and the people, scans and columns that can be fitted. `log` hears of the rest."""
    if spec.visits:  # the time of every first visit may be 0, which is then no code
        times = (n for s in sources.everything for n in s.table.names if TIME.fullmatch(n))
        real = (*sources.reading.not_missing, *(f"{name}=0" for name in times))
        sources = replace(sources, reading=replace(sources.reading, not_missing=real))
    everything, not_missing = sources.everything, sources.reading.not_missing
    about = sources.participants + sources.x + sources.y
    formula, selection = model_and_selection(spec, sources)
    _check_options(sources, selection)
    check_overlap(everything[0], everything[1:])
    x_variables = choose_side("x", sources.x, selection, log)
    y_variables = choose_side("y", sources.y, selection, log)
    fix = "choose fewer, or use an atlas"
    check_size("X", len(x_variables), MAX_COVARIATES, "covariates", fix)

    confound_variables = choose_confounds(about, selection, log)
    if reserved := {X, "1"} & {variable.column for variable in confound_variables}:
        raise ValueError(f"a column named {min(reserved)} cannot be adjusted for: rename it")
    if spec.formula is None:
        formula = formula.plus(dict.fromkeys(variable.column for variable in confound_variables))
    rows = common_rows(sources.x + sources.y, log)
    if spec.where:
        rows = selected_rows(spec.where, about, rows, sources, log)
    references = {name: level for given in spec.reference for name, level in given.items()}
    x_variables, y_variables, confound_variables = with_references(
        references,
        rows,
        (x_variables, sources.x),
        (y_variables, sources.y),
        (confound_variables, about),
    )
    if spec.family != "gaussian" and (many := [v for v in y_variables if len(v.levels) > 2]):
        raise ValueError(
            f"the response {many[0].column} has {len(many[0].levels)} levels, which the "
            f"{spec.family} family cannot have. Choose two of them with --where"
        )
    bytes_each = max(sources.x + sources.y, key=lambda s: s.table.values.size).table.values.itemsize
    check_room_to_join(len(rows[0]), len(x_variables), len(y_variables), bytes_each)
    subjects = spellings(everything, rows[0])
    scale = selection.noise_scale
    cohort = Cohort(
        subjects,
        rows[1],
        _groups(selection.groups, about, rows) if selection.groups else subjects,
        gather(x_variables, sources.x, rows, not_missing, log),
        gather(y_variables, sources.y, rows, not_missing, log),
        gather(confound_variables, about, rows, not_missing, log),
        x_variables,
        y_variables,
        confound_variables,
        y_rescanned=any(source.scans is not None for source in sources.y),
        noise_scale=_noise_scale(scale, about, rows, not_missing, log) if scale else None,
    )
    if sources.x_retest:
        cohort = _with_retest(cohort, sources, rows, selection, log)
    if sources.by_position:
        cohort = _in_content_order(cohort)
    voxelwise = any(source.voxelwise for source in sources.y)
    cohort = screen(cohort, spec, voxelwise, log)
    account = account_for_rows(sources, cohort.subjects, cohort.scans, log)
    _check_atlas(sources, cohort)
    return replace(cohort, account=account), formula


def _check_options(sources: Sources, selection: Selection) -> None:
    """An option that has no effect is a mistake."""
    everything, reading = sources.everything, sources.reading
    patterns = {
        "--id": reading.id,
        "--exclude": selection.exclude,
        "--categorical": selection.categorical,
        "--missing": [code.rpartition("=")[0] or "*" for code in reading.missing],
    }
    for option, listed in patterns.items():
        for pattern in listed:
            pick(pattern, everything, option)
    if reading.scan:
        pick(reading.scan, sources.x + sources.y, "--scan or --visits")
    kinds = {not source.voxelwise for source in everything if source.table.space}
    if reading.mask and False not in kinds:
        raise ValueError("--mask applies to no images here; with --atlas too, it applies to Y")


def _check_atlas(sources: Sources, cohort: Cohort) -> None:
    """An atlas gives the parcels of images, or the places of a table's columns."""
    if sources.reading.atlas and all(s.voxelwise or not s.table.space for s in sources.everything):
        try:
            from eivfit.io.images.space import read_atlas
        except ModuleNotFoundError:
            raise ValueError("--atlas needs eivfit[images]: install it") from None

        regions = [name for space in read_atlas(sources.reading) for name in space.columns]
        if not any(match_regions(names, regions) for names in (cohort.x_names, cohort.y_names)):
            raise ValueError(
                "--atlas applies to no images here, and names no column; with --mask too, it "
                "applies to X"
            )


def _noise_scale(
    pattern: str,
    sources: list[Source],
    rows: tuple[Array, Array],
    not_missing: Sequence[str],
    log: Log,
) -> Array:
    name, *others = pick(pattern, sources, "--noise-scale")
    if others:
        raise ValueError(f"--noise-scale takes one column, not {examples([name, *others])}")
    source = sources[first_having(name, sources)]
    scale = gather([Variable(name, name, 0)], [source], rows, not_missing, log)[:, 0]
    if (scale < 0).any():
        where = source.table.where(source.find(*rows)[np.argmax(scale < 0)], name)
        raise ValueError(f"{where}: a noise scale multiplies a variance, and cannot be negative")
    return scale


def _groups(pattern: str, sources: list[Source], rows: tuple[Array, Array]) -> Array:
    name = pick(pattern, sources, "--groups")[0]
    source = sources[first_having(name, sources)]
    groups = np.append(source.table.categories(name), "")[source.find(*rows)]
    known = groups != ""
    counts = pd.Series(groups[known]).groupby(rows[0][known]).nunique()
    if len(moved := counts.index[counts > 1]):
        raise ValueError(f"--groups {name} differs between the scans of {examples(moved)}")
    return groups


def _with_retest(
    first: Cohort, sources: Sources, rows: tuple[Array, Array], selection: Selection, log: Log
) -> Cohort:
    key, not_missing = _column_key(selection.column_pattern), sources.reading.not_missing

    found = np.flatnonzero(np.any([s.find(*rows) >= 0 for s in sources.x_retest], axis=0))

    def again(variables: list[Variable], retest: list[Source]) -> Array:
        retest = named_by_position(variables, retest)
        if absent := absent_columns(variables, retest, key):
            raise ValueError(
                f"{examples(source.table.source for source in retest)}: no column for "
                f"{examples(absent)}. If the retest spells names its own way, use --column-pattern"
            )
        return gather(variables, retest, (rows[0][found], rows[1][found]), not_missing, log, key)

    x = again(first.x_variables, sources.x_retest)
    y = again(first.y_variables, sources.y_retest) if sources.y_retest else first.y[found]
    usable = ~np.isnan(x).all(axis=1)
    x, y, retested = x[usable], y[usable], found[usable]
    index = np.sort(np.r_[np.arange(len(first.x)), retested])
    second = np.r_[False, index[1:] == index[:-1]]
    both = first.take(index)
    both.x[second], both.y[second] = x, y
    for j, confound in enumerate(first.confound_variables):
        measured = confound.level is None and not TIME.fullmatch(confound.name)
        if measured and not absent_columns([confound], sources.x_retest, key):
            both.confounds[second, j] = again([confound], sources.x_retest)[usable, 0]
    if selection.noise_scale and both.noise_scale is not None:
        own = [s for s in sources.x_retest if matching(selection.noise_scale, s.table.names)]
        if own:
            scale = _noise_scale(selection.noise_scale, own, rows, not_missing, log)
            both.noise_scale[second] = scale[retested]
    scans = np.where(second, "2", "1").astype(object)
    return replace(both, scans=scans, y_rescanned=bool(sources.y_retest))


def _column_key(pattern: str | None) -> Callable[[str], str]:
    if pattern is None:
        return str
    return lambda name: name_parts(name, f"(?i){pattern}") or name


def _in_content_order(cohort: Cohort) -> Cohort:
    """Without IDs, the values themselves order the people, so that row order changes nothing."""
    digests = [
        hashlib.sha256(np.r_[cohort.x[row], cohort.y[row]].astype(np.float32)).digest()
        for row in cohort.starts
    ]
    return cohort.take(np.argsort(np.array(digests)[cohort.person], kind="stable"))
