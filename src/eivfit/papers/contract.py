"""What the workflow asks of a figure's folder, `eivfit/papers/figures/NAME/`.

experiment.py  `class Experiment`, a `BaseExperiment`: the draws and the estimates
bounds.py      optional; `evaluate(experiment, summary)` gives the summary with theory beside it
claims.py      `judge(table)` yields a `Finding` for each claim, from the last of those tables

They are separate files so that an edit to a later one reruns no simulation.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from eivfit.arrays import Array

if TYPE_CHECKING:
    from eivfit.papers.own import OwnEstimator

Data = dict[str, Array]


class BaseExperiment[CaseT: Mapping[str, object]](ABC):
    """A simulation. Subclass it as a frozen dataclass whose fields are the figure's settings.

    A case is a `TypedDict` of strings and numbers, such as `{"n": 100, "replicate": 3}`. Its seed
    is a hash of its values, so it must hold all that tells its draw apart.
    """

    #: Whether the data stage stores the draws. If they are large and cheap, it stores only each
    #: case's seed, and the estimate stage draws from that.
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

    def estimate_own(self, case: CaseT, data: Data, own: OwnEstimator) -> pd.DataFrame:
        """For a figure that compares methods: rows like `estimate`'s, for a reader's estimator."""
        raise NotImplementedError

    def summarise(self, estimates: pd.DataFrame) -> pd.DataFrame:
        """Reduce the rows of all cases to what the bounds, the claims and the notebook read."""
        return estimates


def load_part(name: str, part: str) -> ModuleType:
    """The figure's `experiment`, `bounds` or `claims`."""
    return import_module(f"eivfit.papers.figures.{name}.{part}")


def load_experiment(
    name: str, settings: Mapping[str, object], tables: Mapping[str, pd.DataFrame] | None = None
) -> BaseExperiment[Any]:
    """The figure's experiment. `tables` are its input files, by their stems."""
    return load_part(name, "experiment").Experiment(**settings, **(tables or {}))
