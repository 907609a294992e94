"""What the workflow asks of a figure's folder, `eivfit/papers/figures/NAME/`.

experiment.py  `class Experiment`, a `BaseExperiment`: the draws and the estimates
bounds.py      optional, as `Bounds` says: theory set beside the estimates
claims.py      as `Claims` says: verdicts on the numbers that the figure plots

They are separate files so that an edit to a later one reruns no simulation.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, cast

import numpy as np
import pandas as pd

from eivfit.arrays import Array

if TYPE_CHECKING:
    from eivfit.papers.findings import Finding

Data = dict[str, Array]


class BaseExperiment[CaseT: Mapping[str, object]](ABC):
    """A simulation. Subclass it as a frozen dataclass whose fields are the figure's settings.

    A case is a `TypedDict` of strings and numbers, such as `{"n": 100, "replicate": 3}`. Its seed
    is a hash of its values, so it must hold all that tells its draw apart.
    """

    #: Whether the data stage stores the draws. If they are large and cheap, it stores only each
    #: case's seed, and the estimate stage draws from that. Either way a case is drawn once.
    stores_draws: ClassVar[bool] = False

    @abstractmethod
    def cases(self) -> list[CaseT]:
        """Every case, each once."""

    @abstractmethod
    def draw(self, case: CaseT, rng: np.random.Generator) -> Data:
        """The case's data, as named arrays. All randomness comes from `rng`."""

    @abstractmethod
    def estimate(self, case: CaseT, data: Data) -> pd.DataFrame:
        """What the estimators give on the data. The workflow adds the case's values as columns."""

    def summarise(self, estimates: pd.DataFrame) -> pd.DataFrame:
        """Reduce the rows of all cases to what the bounds and the notebook read."""
        return estimates


class Bounds(Protocol):
    """A figure's `bounds.py`."""

    def evaluate(self, experiment: Any, estimates: pd.DataFrame) -> pd.DataFrame:
        """Theory beside the summarised `estimates` of the figure's own `experiment`."""


class Claims(Protocol):
    """A figure's `claims.py`."""

    def judge(self, table: pd.DataFrame) -> Iterable[Finding]:
        """A finding for each claim, from the figure's CSV file alone."""


def load_experiment(
    name: str, settings: Mapping[str, object], tables: Mapping[str, pd.DataFrame] | None = None
) -> BaseExperiment[Any]:
    """The figure's experiment. `tables` are its input files, by their stems."""
    module = import_module(f"eivfit.papers.figures.{name}.experiment")
    return module.Experiment(**settings, **(tables or {}))


def load_bounds(name: str) -> Bounds:
    return cast(Bounds, import_module(f"eivfit.papers.figures.{name}.bounds"))


def load_claims(name: str) -> Claims:
    return cast(Claims, import_module(f"eivfit.papers.figures.{name}.claims"))
