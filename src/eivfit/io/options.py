"""What reading needs to be told. Each field is named as the option that sets it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import pandas as pd

    from eivfit.arrays import Array

type Data = "str | Path | pd.DataFrame | pd.Series | Array"

MIN_COVERAGE = 0.5
# The columns of FreeSurfer's ?h.aparc.stats, by the names that aparcstats2table gives them.
MEASURES = {
    "thickness": "ThickAvg",
    "area": "SurfArea",
    "volume": "GrayVol",
    "thicknessstd": "ThickStd",
    "meancurv": "MeanCurv",
    "gauscurv": "GausCurv",
    "foldind": "FoldInd",
    "curvind": "CurvInd",
}


@dataclass(frozen=True, eq=False)
class _Options:
    @classmethod
    def of(cls, options: object) -> Self:
        """These options alone, from a mapping or an object that may hold others too."""
        given = options if isinstance(options, Mapping) else vars(options)
        return cls(**{f.name: given[f.name] for f in fields(cls) if f.name in given})


@dataclass(frozen=True, eq=False)
class Inputs(_Options):
    """The data in each role: names of files, which may hold wildcards, or tables in memory."""

    x: tuple[Data, ...] = ()
    y: tuple[Data, ...] = ()
    x_retest: tuple[Data, ...] = ()
    y_retest: tuple[Data, ...] = ()
    participants: tuple[Data, ...] = ()


@dataclass(frozen=True)
class Reading(_Options):
    """How the data become tables with a row for each person and scan."""

    missing: tuple[str, ...] = ()
    not_missing: tuple[str, ...] = ()
    encoding: str | None = None
    id: tuple[str, ...] = ()
    id_pattern: str | None = None
    by_position: bool = False
    scan: str | None = None
    repeated_rows: bool = False
    long: tuple[str, ...] = ("tractID", "nodeID")
    segments: tuple[int, ...] = (4,)
    atlas: tuple[str, ...] = ()
    atlas_labels: str | None = None
    mask: tuple[str, ...] = ()
    surface: tuple[str, ...] = ()
    zeros: tuple[str, ...] = ()
    min_coverage: float = MIN_COVERAGE
    measure: tuple[str, ...] = ("thickness",)

    def zeros_of(self, side: str) -> str:
        """What zeros were said to mean in the images of "x" or of "y", if anything."""
        return self.zeros[-1 if side == "y" else 0] if self.zeros else ""


@dataclass(frozen=True)
class Selection(_Options):
    """Which columns play which part."""

    x_columns: tuple[str, ...] = ()
    y_columns: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    confounds: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    groups: str | None = None
    noise_scale: str | None = None
    column_pattern: str | None = None
