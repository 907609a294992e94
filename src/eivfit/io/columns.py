"""Which columns are covariates, responses and confounds."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from eivfit.arrays import Array
from eivfit.io.log import Log
from eivfit.io.messages import examples
from eivfit.io.options import Selection
from eivfit.io.sources import Source
from eivfit.io.tables.identifiers import is_bookkeeping, named_like_id
from eivfit.io.tables.positions import check_no_visits
from eivfit.io.tables.table import Table, matching
from eivfit.io.variables import Variable, indicators

# What FreeSurfer and ENIGMA put among the regions: totals, means, head size and quality counts.
_WHOLE_BRAIN = re.compile(
    r"[lr]h_(MeanThickness|(White|Pial)SurfArea|NumVert)_\w+|[LR](Thickness|SurfArea)"
    r"|([lr]h_|aseg_)?[es]?(TIV|ICV)([_.]([xy\d]|mm3|ml))?"  # merging two tables gives eTIV_x
    r"|(Estimated|Segmented)?(Total)?[ _-]?IntraCranial([ _-]?Vol(ume)?)?"
    r"|(BrainSeg|SupraTentorial|Mask|SubCortGray|TotalGray|VentricleChoroid)Vol.*"
    r"|([lr]h_?)?(CortexVol|(Cerebral|Cortical)WhiteMatterVol|SurfaceHoles|Euler(_?Number)?)"
    r"|(.*[ _.-])?Whole_(hippocamp\w+|amygdala|thalamus|brainstem)|whole[ _.](left|right)",
    re.IGNORECASE,
)
_SITE = re.compile(  # as the last word of a name, unlike iq_composite and site_distance
    r"((?<![A-Za-z])|(?=[A-Z][a-z]))"
    r"(?i:(site|scanner|center|centre|batch)[ _.-]?(id|no|nr|num|number|code)?)$"
)
# Only its name tells a workbook's count of days from a measurement.
_DATE = re.compile(r"(?i:(^|[ _.-])((scan|exam|visit|birth)?date|dob)($|[ _.-]))|[a-z]Date$")


def pick(pattern: str, sources: Sequence[Source], option: str) -> list[str]:
    """The columns that a name or pattern picks; none is an error."""
    if any(source.table.has(pattern) for source in sources):
        return [pattern]
    names = list(dict.fromkeys(name for source in sources for name in source.table.names))
    if found := matching(pattern, names):
        return found
    near = get_close_matches(pattern, names[:5000], 3)
    hint = f"did you mean {' or '.join(near)}?" if near else f"there are {examples(names, 6)}"
    files = examples(dict.fromkeys(source.table.source for source in sources))
    raise ValueError(f"{option} {pattern!r} matches no column of {files}; {hint}")


def choose_side(
    side: str, sources: Sequence[Source], selection: Selection, log: Log
) -> list[Variable]:
    """The variables of X or Y. A wildcard passes over what is no regional measurement."""
    patterns = getattr(selection, f"{side}_columns") or ["*"]
    adjusting = [*selection.confounds, *filter(None, [selection.groups, selection.noise_scale])]
    taken = [
        {
            source.id_column,
            None if source.scan_column in patterns else source.scan_column,
            *_picked(source.table, [*selection.exclude, *adjusting]),
        }
        for source in sources
    ]
    categorical = [_picked(source.table, selection.categorical) for source in sources]
    for source in sources:
        if source.presumed and not selection.groups:
            named = {*selection.x_columns, *selection.y_columns, *_picked(source.table, adjusting)}
            check_no_visits(source.table, named)
    chosen: dict[Variable, None] = {}
    for pattern in patterns:
        names = pick(pattern, sources, f"--{side}-columns")
        found: dict[str | None, list[tuple[int, str]]] = {}
        for file, source in enumerate(sources):
            table = source.table
            own = [name for name in names if name in table.position and name not in taken[file]]
            for name in sorted(own, key=table.position.__getitem__):
                by_name = table.space is not None or name.lower() == pattern.lower()
                found.setdefault(None if by_name else _doubt(table, name), []).append((file, name))
        usable = found.pop(None, []) or found.pop(_TOTAL, [])
        for reason, columns in found.items():
            log.leave_out((name for _, name in columns), str(reason))
        if not usable:
            raise ValueError(
                f"{side.upper()} gets no measurement from {pattern!r} in "
                f"{examples(source.table.source for source in sources)}: {examples(sorted(names))} "
                f"are IDs, text, confounds or excluded. To use a column of text as categories, "
                f"name it in --{side}-columns"
            )
        for file, name in usable:
            coded = _variables(sources[file].table, name, file, name in categorical[file])
            chosen |= dict.fromkeys(coded[1:] or coded)  # the first category is the reference
    used = {variable.column for variable in chosen}
    log.unused = {
        r: kept for r, c in log.unused.items() if (kept := [n for n in c if n not in used])
    }
    distinct = _without_copies(sorted(chosen, key=lambda variable: variable.file), sources)
    return _tell_apart(distinct, sources)


def choose_confounds(sources: Sequence[Source], selection: Selection, log: Log) -> list[Variable]:
    """Each confound comes from the first table that has it."""
    variables: list[Variable] = []
    for name in dict.fromkeys(
        n for p in selection.confounds for n in pick(p, sources, "--confounds")
    ):
        file = first_having(name, sources)
        table = sources[file].table
        if name == sources[file].id_column:
            raise ValueError(f"--confounds names the ID column {name!r}")
        coded = _variables(table, name, file, name in _picked(table, selection.categorical))
        values = np.unique(table.column(name)[np.isfinite(table.column(name))])
        if len(coded) == 1 and len(values) > 2 and (values % 1 == 0).all():
            if named_like_id(name) or _SITE.search(name):
                coded = indicators(table, name, file)
                log.note(f"The confound {name} was taken as {len(coded)} categories.")
            elif len(values) <= 10 or np.array_equal(values, np.arange(len(values)) + 1):
                log.note(
                    f"The confound {name} was taken as a number; for codes, use --categorical."
                )
        variables += coded
    return variables


def first_having(name: str, sources: Sequence[Source]) -> int:
    return next(file for file, source in enumerate(sources) if source.table.has(name))


_TOTAL = "a whole-brain summary; name it to use it"


def _doubt(table: Table, name: str) -> str | None:
    if is_bookkeeping(table, name):
        return "an ID or a row number"
    if _DATE.search(name) or _holds_dates(table.column(name)):
        return "a date; name it to use it"
    if table.is_text(name):
        return "text; name it to use it as categories"
    return _TOTAL if _WHOLE_BRAIN.fullmatch(name) else None


def _holds_dates(values: Array) -> bool:
    """Whether most numbers are days of the calendar, as 20200131 is."""
    days = values[(values > 1900_00_00) & (values < 2100_00_00)]
    if 2 * len(days) <= np.count_nonzero(values > 0):
        return False
    month, day = np.divmod(days % 1_00_00, 100)
    return bool(np.isin(month, range(1, 13)).all() and np.isin(day, range(1, 32)).all())


def _picked(table: Table, patterns: Sequence[str]) -> set[str]:
    return {name for pattern in patterns for name in table.match(pattern)}


def _variables(table: Table, name: str, file: int, categorical: bool) -> list[Variable]:
    """A number as it is, and categories as an indicator for each."""
    if categorical or table.is_text(name):
        coded = indicators(table, name, file)
        if 2 * len(coded) > len(table.rows):
            raise ValueError(
                f"{table.source}: column {name!r} is read as {len(coded)} categories, such as "
                f"{examples(variable.level for variable in coded)}, which is too many to fit"
            )
        return coded
    return [Variable(name, name, file)]


def _without_copies(variables: list[Variable], sources: Sequence[Source]) -> list[Variable]:
    """A column that several files hold alike, as each hemisphere's holds eTIV, counts once."""
    first: dict[str, Variable] = {}

    def is_copy(variable: Variable) -> bool:
        original = first.setdefault(variable.name, variable)
        if original is variable:
            return False
        ours, theirs = (
            set(zip(sources[v.file].subjects, sources[v.file].table.labels(v.column), strict=True))
            for v in (original, variable)
        )
        return theirs <= ours or ours <= theirs

    return [variable for variable in variables if not is_copy(variable)]


def _tell_apart(variables: list[Variable], sources: Sequence[Source]) -> list[Variable]:
    """Columns of one name in several files get their file's name before it."""
    times = Counter(variable.name for variable in variables)
    stems = [Path(source.table.source).stem for source in sources]
    if len(set(stems)) < len(stems):
        stems = [source.table.source for source in sources]
    return [
        replace(v, name=f"{stems[v.file]}:{v.name}") if times[v.name] > 1 else v for v in variables
    ]
