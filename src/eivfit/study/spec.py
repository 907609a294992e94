"""The options of a study: one definition for the command line and the workflow's config."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, Self

from eivfit.io.options import MEASURES, MIN_COVERAGE, Data
from eivfit.io.paths import expand, split_sheet

# How files are read: a saved model remembers these, and reads new files alike.
READING_OPTIONS = (
    *("missing", "not_missing", "id", "id_pattern", "long", "segments"),
    *("min_coverage", "measure"),
)
PREDICT_OPTIONS = (
    *READING_OPTIONS,
    "encoding",
    *("by_position", "scan", "repeated_rows", "participants", "atlas", "atlas_labels", "mask"),
    "zeros",
)
RETIRED_OPTIONS = ("resamples",)  # stored configurations may name these; they do nothing
IN_MEMORY = "(in memory)"


def _text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | Real | PathLike):
        raise ValueError("must be text")
    return str(value)


def _in_memory(value: Any) -> bool:
    """A table or an array, told without importing its library."""
    return isinstance(value, Mapping) or bool(getattr(value, "shape", ()))


def _column(value: Any) -> str:
    if _in_memory(value):
        raise ValueError("must be the name of a column, of participants or of X or Y")
    return _text(value)


def _data(value: Any) -> Any:
    if _in_memory(value):
        return value
    if isinstance(value, bool) or not isinstance(value, str | Real | PathLike):
        raise ValueError("must be a file's name or a table")
    return str(value)


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false")
    return value


def _regex(value: Any) -> str:
    try:
        return re.compile(_text(value)).pattern
    except re.error as error:
        raise ValueError(f"must be a regular expression ({error})") from None


def _encoding(value: Any) -> str:
    try:
        "".encode(_text(value))
    except LookupError:
        raise ValueError("must be the name of one, such as cp1251 or shift_jis") from None
    return str(value)


def _whole(least: int, most: int) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        if not str(value).isdecimal() or not least <= int(value) <= most:
            raise ValueError(f"must be a whole number from {least} to {most}")
        return int(value)

    return parse


def _number_or_table(allowed: Callable[[float], bool], wanted: str) -> Callable[[Any], Any]:
    def parse(value: Any) -> Any:
        if _in_memory(value):
            return value
        if isinstance(value, list | tuple):
            raise ValueError("must be one number, or a table, Series or dict by covariate")
        text = _text(value)
        try:
            number = float(text)
        except ValueError:
            return text
        if not allowed(number):
            raise ValueError(f"must be {wanted}, or a file")
        return number

    return parse


def _one_of(*words: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if value not in words:
            raise ValueError(f"must be {', '.join(words[:-1])} or {words[-1]}")
        return value

    return parse


def _share(value: Any) -> float:
    if not re.fullmatch(r"\d*\.?\d+", _text(value)) or float(value) > 1:
        raise ValueError("must be a number from 0 to 1")
    return float(value)


def _option(
    section: str, metavar: str, meaning: str, default: Any = (), parse: Callable = _text
) -> Any:
    """An option whose default is a tuple takes a list of values."""
    about = {"section": section, "metavar": metavar, "help": meaning, "parse": parse}
    return field(default=default, metadata=about)


_DATA, _ROWS, _ERROR = "data", "matching rows", "measurement error and rescans"
_ADJUST, _SHAPES, _FIT = "confounds and groups", "long tables and images", "fitting"


@dataclass(frozen=True, eq=False)
class StudySpec:
    """What to fit. Build it with `from_mapping`, which checks every value."""

    x: tuple[Data, ...] = _option(_DATA, "FILE", "tables or images of the covariates", (), _data)
    y: tuple[Data, ...] = _option(_DATA, "FILE", "tables or images of the responses", (), _data)
    x_columns: tuple[str, ...] = _option(_DATA, "NAME", "covariates, by name or like 'lh_*'")
    y_columns: tuple[str, ...] = _option(_DATA, "NAME", "responses, by name or pattern")
    exclude: tuple[str, ...] = _option(_DATA, "NAME", "columns to leave out, by name or pattern")
    missing: tuple[str, ...] = _option(
        _DATA, "CODE", "more codes for a missing value: -9999, or 'lh_*=0' for some columns"
    )
    not_missing: tuple[str, ...] = _option(
        _DATA, "CODE", "values that look like such codes but are measurements, or a category NA"
    )
    encoding: str | None = _option(
        _DATA, "NAME", "of the text files that are not Unicode, such as cp1251", None, _encoding
    )

    id: tuple[str, ...] = _option(_ROWS, "NAME", "the subject ID column (a name for each spelling)")
    id_pattern: str | None = _option(
        _ROWS, "REGEX", r"the part of an ID to match, such as '(\d{5})$'", None, _regex
    )
    by_position: bool = _option(_ROWS, "", "match rows by their order", False, _flag)

    noise_variance: float | Data | None = _option(
        _ERROR,
        "VALUE",
        "the error variance, or a table of one for each covariate",
        None,
        _number_or_table(lambda number: 0 <= number < math.inf, "a variance of 0 or more"),
    )
    reliability: float | Data | None = _option(
        _ERROR,
        "VALUE",
        "the reliability, or a table of one for each covariate",
        None,
        _number_or_table(lambda number: 0 < number <= 1, "above 0 and at most 1"),
    )
    noise_cov: Data | None = _option(_ERROR, "FILE", "the error covariance matrix", None, _data)
    error_correlation: float | None = _option(
        _ERROR, "R", "between any two covariates' errors; 0 is the classical model", None, _share
    )
    noise_scale: str | None = _option(
        _ERROR, "NAME", "a column of each row's multiple of the error variance", None, _column
    )
    x_retest: tuple[Data, ...] = _option(_ERROR, "FILE", "a second measurement of X", (), _data)
    y_retest: tuple[Data, ...] = _option(
        _ERROR, "FILE", "Y from that second measurement", (), _data
    )
    column_pattern: str | None = _option(
        _ERROR, "REGEX", "the parts of a column's name that a retest shares", None, _regex
    )
    scan: str | None = _option(
        _ERROR, "NAME", "repeated rows are rescans, told apart by this column", None
    )
    repeated_rows: bool = _option(
        _ERROR, "", "repeated rows are rescans, in the order of the file", False, _flag
    )

    participants: tuple[Data, ...] = _option(
        _ADJUST, "FILE", "more tables of confounds and groups", (), _data
    )
    confounds: tuple[str, ...] = _option(
        _ADJUST, "NAME", "columns to adjust X and Y for", (), _column
    )
    categorical: tuple[str, ...] = _option(_ADJUST, "NAME", "columns whose numbers are categories")
    groups: str | None = _option(
        _ADJUST, "NAME", "a column (site, family) to hold out whole", None, _column
    )

    long: tuple[str, ...] = _option(
        _SHAPES, "NAME", "a long table's tract and node columns", ("tractID", "nodeID")
    )
    segments: tuple[int, ...] = _option(
        _SHAPES, "N", "segments of a tract; two numbers for X and Y", (4,), _whole(1, 10_000)
    )
    atlas: tuple[str, ...] = _option(_SHAPES, "FILE", "label image(s): take parcel means")
    atlas_labels: str | None = _option(_SHAPES, "FILE", "a table with index and name", None)
    mask: tuple[str, ...] = _option(_SHAPES, "FILE", "mask image(s): take every voxel or vertex")
    surface: tuple[str, ...] = _option(_SHAPES, "FILE", "mesh(es) to draw maps on")
    zeros: tuple[str, ...] = _option(
        _SHAPES,
        "KIND",
        "whether zeros in images are missing or real; two words for X and Y",
        parse=_one_of("missing", "real"),
    )
    min_coverage: float = _option(
        _SHAPES, "SHARE", "a parcel covered less is a missing value", MIN_COVERAGE, _share
    )
    measure: tuple[str, ...] = _option(
        _SHAPES, "NAME", "what to take from ?h.aparc.stats", ("thickness",), _one_of(*MEASURES)
    )

    penalty: str = _option(
        _FIT,
        "KIND",
        "auto finds the structure; or nuclear, rank or sparse",
        "auto",
        _one_of("auto", "nuclear", "rank", "sparse"),
    )
    folds: int | None = _option(
        _FIT, "N", "folds of the comparison (default 5; 2 from 20,000 people)", None, _whole(2, 100)
    )

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, Any]) -> Self:
        """A study from options by name; a ValueError names the option at fault."""
        if not isinstance(mapping, Mapping):
            raise ValueError("a study must be a mapping of options, with at least x and y")
        spec = cls(**parse_options(mapping))
        spec._check_together()
        return spec

    @property
    def has_rescans(self) -> bool:
        return bool(self.scan or self.repeated_rows or self.x_retest)

    def files(self) -> list[Path]:
        """Every input file."""
        single = (self.noise_variance, self.reliability, self.noise_cov, self.atlas_labels)
        entries = [
            *(*self.x, *self.y, *self.x_retest, *self.y_retest, *self.participants),
            *(*self.atlas, *self.mask, *self.surface),
            *single,
        ]
        paths = expand(entry for entry in entries if isinstance(entry, str))
        return list(dict.fromkeys(split_sheet(path)[0] for path in paths))

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults, as plain text and numbers."""
        values = {option.name: _plain(getattr(self, option.name)) for option in fields(self)}
        return {o.name: values[o.name] for o in fields(self) if values[o.name] != o.default}

    def _check_together(self) -> None:
        given = self.given()
        for side in ("x", "y"):
            if side not in given:
                raise ValueError(f"{side} is required: name the files of X and of Y")
        errors = ("noise_variance", "reliability", "noise_cov", "x_retest", "scan", "repeated_rows")
        if len(kinds := [name for name in errors if name in given]) > 1:
            raise ValueError(f"{' and '.join(kinds)} each describe the error in X: give one")
        if "noise_scale" in given and not kinds:
            raise ValueError("noise_scale needs an error to scale, such as noise_variance")
        if "error_correlation" in given and kinds not in (["noise_variance"], ["reliability"]):
            raise ValueError("error_correlation needs reliability or noise_variance")
        for name, needed in [("y_retest", "x_retest"), ("column_pattern", "x_retest")]:
            if name in given and needed not in given:
                raise ValueError(f"{name} needs {needed}")
        if self.by_position and given.keys() & {"scan", "repeated_rows", "id_pattern"}:
            raise ValueError(
                "by_position ignores IDs, which scan, repeated_rows and id_pattern need"
            )
        if self.participants and not (self.confounds or self.groups or self.noise_scale):
            raise ValueError(
                "participants needs confounds or groups, or noise_scale, to name its columns"
            )
        if len(self.long) != 2:
            raise ValueError("long takes two names: the tract column and the node column")
        if len(self.segments) not in (1, 2):
            raise ValueError("segments takes one number, or one for X and one for Y")
        if len(self.zeros) > 2:
            raise ValueError("zeros takes one word, or one for X and one for Y")


def parse_options(mapping: Mapping[str, Any]) -> dict[str, Any]:
    """Options checked one by one. A name may have hyphens, as on the command line."""
    known = {option.name: option for option in fields(StudySpec)}
    parsed = {}
    for key, value in mapping.items():
        name = str(key).replace("-", "_")
        if name in RETIRED_OPTIONS:
            continue
        if name not in known:
            hint = "".join(f"; did you mean {near}?" for near in get_close_matches(name, known, 1))
            raise ValueError(f"unknown option {key}{hint}")
        if value is None:
            continue
        parse = known[name].metadata["parse"]
        try:
            if isinstance(known[name].default, tuple):
                # Names may come as frame.columns. Fractions are a column's values, and no names.
                names = parse in (_text, _column) and getattr(value, "ndim", 0) == 1
                names = names and not (parse is _column and value.dtype.kind in "fb")
                values = value if names or isinstance(value, list | tuple) else [value]
                parsed[name] = tuple(map(parse, values))
            else:
                parsed[name] = parse(value)
        except ValueError as error:
            raise ValueError(f"{name} {error}, not {_plain(value)!r}") from None
    return parsed


def as_keywords(message: str) -> str:
    """The message with its options spelt as Python's callers do: x_columns, for --x-columns."""
    flags = "|".join(option.name.replace("_", "-") for option in fields(StudySpec))
    return re.sub(rf"--({flags})(?![\w-])", lambda flag: flag[1].replace("-", "_"), message)


@contextmanager
def errors_with_keywords() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        error.args = (as_keywords(str(error)),)
        raise


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    return IN_MEMORY if _in_memory(value) else value
