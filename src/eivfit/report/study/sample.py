"""Who was studied: the groups that a study compares, and a paper's first table."""

import numpy as np
import pandas as pd

from eivfit.report.study.numbers import number
from eivfit.report.study.tables import Table
from eivfit.study.record import StudyRecord

MOST_COLUMNS = 4  # of X or Y, for them to be described
MOST_LEVELS = 5


def described(study: StudyRecord) -> pd.DataFrame:
    """A row for each person, at their first visit: a narrow X and Y, and the named columns."""
    people, cohort, columns = study.people, study.cohort, {}
    for values, variables in [(people.x, cohort.x_variables), (people.y, cohort.y_variables)]:
        if len(names := dict.fromkeys(variable.column for variable in variables)) > MOST_COLUMNS:
            continue
        for name in names:
            own = [j for j, variable in enumerate(variables) if variable.column == name]
            first, table = variables[own[0]], values[:, own].astype(float)
            if first.level is None:
                columns[name] = pd.Series(table[:, 0])
            else:  # the first level has no indicator
                labels = np.array([first.levels[0], *(variables[j].level for j in own)], object)
                codes = np.c_[1 - table.sum(axis=1), table].argmax(axis=1)
                labels = np.where(np.isnan(table[:, 0]), None, labels[codes])
                columns[name] = pd.Series(pd.Categorical(labels, first.levels))
    frame = pd.DataFrame(columns | dict(people.named.items()), index=people.named.index)
    for name in frame.select_dtypes(float):
        if frame[name].nunique() == 2:
            frame[name] = frame[name].astype("category").cat.rename_categories("{:g}".format)
    return frame[~pd.Index(people.ids).duplicated()]


def compared(frame: pd.DataFrame, study: StudyRecord) -> dict[str, pd.DataFrame]:
    """The people at each level of the first category that is tested, is a response or interacts."""
    models = study.findings.marginal[0].question.models
    for name in frame.select_dtypes("category"):
        adjusted = name in study.people.named and name not in models.interacting
        if not adjusted and frame[name].nunique() <= MOST_LEVELS:
            groups = frame.groupby(name, observed=True)
            return {f"{name} = {level}": own.drop(columns=name) for level, own in groups}
    return {}


def sample_table(study: StudyRecord) -> Table:
    frame = described(study)
    groups = compared(frame, study)
    names = next(iter(groups.values()), frame).columns
    groups = {"All": frame} | groups
    table = [{"": "People"} | {head: f"{len(own):,}" for head, own in groups.items()}]
    for name in names:
        cells = {head: _summary(own[name], frame[name]) for head, own in groups.items()}
        table += [
            {"": row} | {head: own[row] for head, own in cells.items()} for row in cells["All"]
        ]
    return table


def _summary(own: pd.Series, everyone: pd.Series) -> dict[str, str]:
    name = own.name
    if own.dtype != "category":
        rows = {
            f"{name}, mean (s.d.)": f"{number(own.mean(), own.std() / 3)} ({number(own.std(), own.std() / 3)})"
        }
    elif everyone.nunique() > MOST_LEVELS:
        rows = {f"{name}, levels": f"{own.nunique():,}"}
    else:
        counts = own.value_counts(sort=False).items()
        rows = {
            f"{name} = {level}": f"{n:,} ({n / max(own.count(), 1):.0%})" for level, n in counts
        }
    return rows | ({f"{name}, missing": f"{own.isna().sum():,}"} if everyone.hasnans else {})
