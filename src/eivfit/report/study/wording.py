"""How a report names a study's variables, and says what one effect is."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from eivfit.arrays import Array
from eivfit.io.space import Space
from eivfit.io.variables import Variable
from eivfit.report.study.numbers import listed, number, probability, with_interval
from eivfit.study.cohort import has_two_levels
from eivfit.study.effects.estimates import Effect
from eivfit.study.record import StudyRecord


@dataclass(frozen=True, eq=False)
class Side:
    """The covariates, or the responses."""

    letter: str
    noun: str
    names: list[str]
    variables: Sequence[Variable]
    values: Array
    missing_shares: Array
    sd: Array  # after confounds
    spaces: list[Space]

    @classmethod
    def both(cls, study: StudyRecord) -> tuple[Self, Self]:
        cohort, people = study.analysis.cohort, study.analysis.prepared
        x_spaces, y_spaces = (
            [source.table.space for source in sources if source.table.space]
            for sources in (study.sources.x, study.sources.y)
        )
        return (
            cls(
                "X",
                "covariate",
                people.x_names,
                cohort.x_variables,
                cohort.x,
                cohort.missing_shares[0],
                people.x_sd,
                x_spaces,
            ),
            cls(
                "Y",
                "response",
                people.y_names,
                cohort.y_variables,
                cohort.y,
                cohort.missing_shares[1],
                people.y_sd,
                y_spaces,
            ),
        )

    @property
    def voxelwise(self) -> bool:
        return any(space.voxelwise for space in self.spaces)

    @property
    def whole(self) -> str:
        """X or Y, unless there is only one variable to name."""
        return self.variables[0].column if len(self.names) == 1 else self.letter

    def save_maps(self, maps: Array, titles: Sequence[str], stem: Path, outside: float = 0) -> None:
        """Write `maps` (titles × variables) in the form of each image or matrix of this side."""
        for space in self.spaces:
            space.save(np.nan_to_num(maps, nan=outside), self.names, titles, stem, outside)

    def name(self, index: int) -> str:
        name = self.names[index]
        for space in self.spaces:
            if space.voxelwise and name in space.columns:
                return f"the image at {space.place(space.columns.index(name))}"
        return name

    def levels(self, index: int) -> tuple[str, str] | None:
        """For a variable whose one unit is the step between two states: the lower and higher."""
        variable, values = self.variables[index], self.values[:, [index]]
        if variable.level is not None:
            others = [level for level in variable.levels if level != variable.level]
            return others[0] if len(others) == 1 else f"not {variable.level}", variable.level
        low, high = np.nanmin(values), np.nanmax(values)
        if high - low == 1 and has_two_levels(values)[0] and not self.spaces:
            return f"{low:g}", f"{high:g}"
        return None

    def state(self, index: int) -> str | None:
        """The higher of a two-level variable's states, as in "sex = male"."""
        levels = self.levels(index)
        return f"{self.variables[index].column} = {levels[1]}" if levels else None

    def few(self, indices: Array) -> str | None:
        """The names of one or two variables; voxels have none worth a headline."""
        if len(indices) > 2 or self.voxelwise:
            return None
        return listed([self.names[index] for index in sorted(indices)])

    def share(self, indices: Array) -> str:
        plural = "places in the images" if self.voxelwise else f"{self.noun}s"
        if len(indices) == len(self.names):
            return f"all {len(indices):,} {plural}"
        return f"{len(indices):,} of the {len(self.names):,} {plural}"

    def examples(self, indices: Array, most: int = 4) -> str:
        return listed([self.name(index) for index in indices[:most]], len(indices))


def pair(effect: Effect, x: Side, y: Side) -> str:
    return f"{x.name(effect.covariate)} → {y.name(effect.response)}"


def effect_in_words(effect: Effect, x: Side, y: Side, corrected: bool) -> str:
    """Its direction and size and interval in the data's units, before and after correction."""
    i, j = effect.covariate, effect.response
    subject, step, unit, scale = y.name(j), f"for each unit of {x.name(i)}", "", 1.0
    if levels := x.levels(i):
        other = levels[0]
        if effect.kind == "joint" and x.variables[i].level is not None:
            other = x.variables[i].levels[0]
        step = f"where {x.variables[i].column} is {levels[1]} than where it is {other}"
    if state := y.state(j):
        subject, unit, scale = f"the chance of {state}", " percentage points", 100.0
        if not levels:  # a whole unit may be far more than any two people differ by
            step = f"for each {number(x.sd[i])} (one standard deviation) of {x.name(i)}"
            scale *= x.sd[i]

    scale *= -1 if effect.estimate < 0 else 1
    lower, upper = sorted([scale * effect.lower, scale * effect.upper])
    size, interval = with_interval(scale * effect.estimate, lower, upper)
    direction = "higher" if scale > 0 else "lower"
    text = (
        f"{subject} is {size}{unit} {direction} {step} "
        f"(95% interval {interval}; {probability(effect.q, 'q')})"
    )
    if corrected and not np.isclose(effect.estimate, effect.uncorrected, atol=0):
        text += (
            f". Before correction it was {number(scale * effect.uncorrected, (upper - lower) / 2)}"
        )
    return text + "."
