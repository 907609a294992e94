"""Who was studied: the groups that a study compares, and a paper's first table."""

import numpy as np
import pandas as pd

from eivfit.report.study.numbers import number
from eivfit.report.study.sides import columns_of
from eivfit.report.study.wording import Wording

MOST_COLUMNS = 4  # of X or Y, for them to be described
MOST_LEVELS = 5


def sample_table(words: Wording) -> pd.DataFrame:
    """Of everyone, and by the first category that is tested, is a response or interacts."""
    frame, study = _people(words), words.study
    adjusted = set(study.people.named) - set(study.findings.marginal[0].question.models.interacting)
    categories = frame.select_dtypes("category").nunique()
    groups = {"All": frame}
    for name in [n for n in categories.index[categories <= MOST_LEVELS] if n not in adjusted][:1]:
        groups |= {f"{name} = {level}": own for level, own in frame.groupby(name, observed=True)}
        frame = frame.drop(columns=name)
    return pd.DataFrame({head: _described(own, frame) for head, own in groups.items()})


def _people(words: Wording) -> pd.DataFrame:
    """A row for each person, at their first visit: a narrow X and Y, and the named columns."""
    people, columns = words.study.people, {}
    for side in (words.x, words.y):
        for name in columns_of(side.variables) if len(side.columns) <= MOST_COLUMNS else ():
            own = [j for j, variable in enumerate(side.variables) if variable.column == name]
            columns[name] = values = side.values[:, own] @ np.arange(1.0, len(own) + 1)
            if levels := side.variables[own[0]].levels:  # the first has no indicator
                labels = np.array([levels[0], *(side.variables[j].level for j in own), None])
                codes = np.nan_to_num(values, nan=-1).round().astype(int)
                columns[name] = pd.Categorical(labels[codes], levels)
    frame = pd.DataFrame(columns | dict(people.named.items()), index=people.named.index)
    for name in frame.columns[(frame.dtypes == np.float64) & (frame.nunique() == 2)]:
        frame[name] = frame[name].astype("category").cat.rename_categories("{:.15g}".format)
    return frame[~pd.Index(people.ids).duplicated()]


def _described(group: pd.DataFrame, everyone: pd.DataFrame) -> dict[str, str]:
    rows = {"People": f"{len(group):,}"}
    for name, own in group[everyone.columns].items():
        if own.dtype != "category":
            mean, sd = (number(value, own.std() / 3) for value in (own.mean(), own.std()))
            rows[f"{name}, mean (s.d.)"] = f"{mean} ({sd})"
        elif everyone[name].nunique() > MOST_LEVELS:
            rows[f"{name}, levels"] = f"{own.nunique():,}"
        else:
            for level, n in own.value_counts(sort=False).items():
                rows[f"{name} = {level}"] = f"{n:,} ({n / max(own.count(), 1):.0%})"
        if everyone[name].hasnans:
            rows[f"{name}, missing"] = f"{own.isna().sum():,}"
    return rows
