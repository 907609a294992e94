"""A study's covariates and its responses: their names, their levels, and where they lie."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from eivfit.arrays import Array, has_two_levels
from eivfit.io.space import Space
from eivfit.io.variables import Variable
from eivfit.study.record import StudyRecord


def columns_of(variables: Sequence[Variable]) -> list[str]:
    return list(dict.fromkeys(variable.column for variable in variables))


@dataclass(frozen=True, eq=False)
class Side:
    letter: str
    names: list[str]
    variables: Sequence[Variable]
    columns: list[str]  # that the letter stands for; a category has several variables
    values: Array
    spaces: list[Space]
    atlases: list[Space]  # of either side, which may know the region of a voxel

    @classmethod
    def both(cls, study: StudyRecord) -> tuple[Self, Self]:
        cohort, people = study.cohort, study.people
        x, y = cohort.x_variables, cohort.y_variables
        of_x, of_y = (
            [source.table.space for source in sources if source.table.space]
            for sources in (study.sources.x, study.sources.y)
        )
        in_turn = [x[own[0]] for own in study.findings.marginal[0].question.models.covariates]
        return (
            cls("X", cohort.x_names, x, columns_of(in_turn or x), people.x, of_x, of_x + of_y),
            cls("Y", cohort.y_names, y, columns_of(y), people.y, of_y, of_x + of_y),
        )

    @property
    def voxelwise(self) -> bool:
        return any(space.voxelwise for space in self.spaces)

    @property
    def whole(self) -> str:
        """X or Y, unless there is only one column to name."""
        return self.columns[0] if len(self.columns) == 1 else self.letter

    @property
    def plural(self) -> str:
        nouns = {"X": "covariates", "Y": "responses"}
        return "places in the images" if self.voxelwise else nouns[self.letter]

    @property
    def every(self) -> str:
        """As in "the 68 responses", unless there is only one column to name."""
        return self.whole if len(self.columns) == 1 else f"the {len(self.columns):,} {self.plural}"

    def place(self, index: int) -> str:
        """A variable's name; or a voxel's coordinates, their space and any known region."""
        if (name := self.names[index]) not in self._voxels:
            return name
        space, column = self._voxels[name]
        return space.place(column, self.atlases)

    def levels(self, index: int) -> tuple[str, str] | None:
        """The lower and the higher state of a variable that has only two."""
        variable, values = self.variables[index], self.values[:, [index]]
        if variable.level is not None:
            others = [level for level in variable.levels if level != variable.level]
            pooled = self.letter == "Y" and len(others) != 1
            return f"not {variable.level}" if pooled else others[0], variable.level
        if not self.spaces and has_two_levels(values)[0]:
            return f"{np.nanmin(values):g}", f"{np.nanmax(values):g}"
        return None

    def state(self, index: int) -> str | None:
        """The higher of those states, as in "sex = male"."""
        levels = self.levels(index)
        return f"{self.variables[index].column} = {levels[1]}" if levels else None

    def save_maps(self, maps: Array, titles: Sequence[str], stem: Path, outside: float = 0) -> None:
        """Write `maps` (titles × variables) in the form of each image or matrix of this side."""
        for space in self.spaces:
            space.save(np.nan_to_num(maps, nan=outside), self.names, titles, stem, outside)

    @cached_property
    def _voxels(self) -> dict[str, tuple[Space, int]]:
        spaces = [space for space in self.spaces if space.voxelwise]
        return {name: (space, j) for space in spaces for j, name in enumerate(space.columns)}
