"""Where too little was seen for a joint effect to be estimated."""

import numpy as np

from eivfit.arrays import Array
from eivfit.inference.design import Design
from eivfit.moments.centring import blocks
from eivfit.validation import Columns, name_columns

FEWEST_TOGETHER = 5


def obstacle_to_all(X: Array, design: Design, names: Columns = None) -> str | None:
    """The reason why no joint effect can be estimated, if there is one."""
    width, opening = X.shape[1], "The joint effects are not identified: "
    if width >= design.freedom:
        return (
            f"{opening}{width} covariates need more than the {design.freedom} degrees of freedom "
            f"that {design.n_rows} rows leave."
        )
    if not np.isnan(X.sum(dtype=float)):
        return None
    if (scarce := freedom_of_columns(X, design) < width + 0.5).any():
        return f"{opening}too few rows have {name_columns(scarce, names)}."
    if (apart := _together(X, X) < FEWEST_TOGETHER).any():
        pair = np.isin(np.arange(width), np.argwhere(apart)[0])
        return f"{opening}{name_columns(pair, names)} are never, or hardly ever, seen together."
    return None


def lacking_responses(X: Array, Y: Array, design: Design) -> Array:
    """The responses that were seen too seldom, or too seldom beside some covariate."""
    lacking = np.zeros(Y.shape[1], bool)
    if np.isnan(Y.sum(dtype=float)):
        lacking = freedom_of_columns(Y, design) < X.shape[1] + 0.5
        for part in blocks(Y.shape[1], len(Y), least=64):
            lacking[part] |= _together(X, Y[:, part]).min(axis=0) < min(FEWEST_TOGETHER, len(Y))
    return lacking


def freedom_of_columns(table: Array, design: Design) -> Array:
    """The degrees of freedom that the confounds leave to the rows that have each column."""
    parts, ones = blocks(table.shape[1], len(table), least=16), np.ones(len(table))
    return np.hstack([design.left_of(ones, ~np.isnan(table[:, part])) for part in parts])


def _together(one: Array, other: Array) -> Array:
    """For each pair of columns, the number of rows that have both."""
    counts = np.zeros((one.shape[1], other.shape[1]), np.float32)
    for rows in blocks(*one.shape):
        ours, theirs = ((~np.isnan(table[rows])).astype(np.float32) for table in (one, other))
        counts += ours.T @ theirs
    return counts
