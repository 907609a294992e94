"""Folds that keep each person, and each group, on one side."""

import numpy as np

from eivfit.arrays import Array
from eivfit.seeds import named_seed
from eivfit.selection.splits import Splits, make_splits

FOLDS = 5
MANY_PEOPLE, MANY_GROUPS = 20_000, 100  # half of so many predict nearly as well as all


def outer_splits(groups: Array, folds: int | None, seed: int) -> Splits:
    many = len(groups) >= MANY_PEOPLE and groups.max() + 1 >= MANY_GROUPS
    folds = folds or (2 if many else FOLDS)
    return _random_splits(groups, folds, named_seed(seed, "folds"))


def spread_rescans(folds: list[Array], groups: Array, rescanned: Array) -> None:
    """If one fold holds every rescan, move a group out of it: the others must learn the error."""
    holders = np.unique(groups[rescanned])
    for number, people in enumerate(folds):
        if len(holders) > 1 and rescanned[people].sum() == rescanned.sum():
            moved = groups[people] == holders[0]
            folds[number] = people[~moved]
            folds[number - 1] = np.union1d(folds[number - 1], people[moved])
            return


def inner_splits(groups: Array, seed: int, fold: int) -> Splits:
    """For tuning within an outer fold, or within everyone for fold 0."""
    units = groups if len(np.unique(groups)) >= 3 else np.arange(len(groups))
    return _random_splits(units, FOLDS, named_seed(seed, "tuning", fold))


def _random_splits(units: Array, folds: int, seed: int) -> Splits:
    """Folds of whole units, of sizes as equal as the units allow."""
    _, codes = np.unique(units, return_inverse=True)
    shuffled = np.random.default_rng(seed).permutation(codes.max() + 1)[codes]
    return make_splits(min(folds, int(codes.max()) + 1), units, units, shuffled)
