"""The designs that the real study's table gives."""

import pandas as pd

SEGMENTS = 20  # stored for each tract; the study's designs merge them into 10, 4 or 1


def profiles(table: pd.DataFrame, prefix: str, segments: int) -> pd.DataFrame:
    """The columns that start with `prefix`, each tract averaged into `segments` equal parts."""
    stored = table.loc[:, table.columns.str.startswith(prefix)]
    merged = []
    for name in stored.columns:
        tract, _, segment = name.rpartition(":")
        merged.append(f"{tract}:{(int(segment) - 1) * segments // SEGMENTS + 1}")
    return stored.T.groupby(pd.Index(merged), sort=False).mean().T


def hemispheres(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """X and Y: mean diffusivity of the 9 left tracts, and of the 9 right tracts in 4 segments.

    All 77 people are there, with NaN where a tract was not found.
    """
    return profiles(table, "md:Left", 1), profiles(table, "md:Right", 4)


def age_features(table: pd.DataFrame) -> pd.DataFrame:
    """Fractional anisotropy and mean diffusivity of the 20 tracts in 10 segments: 400 columns."""
    return pd.concat([profiles(table, "fa:", 10), profiles(table, "md:", 10)], axis=1)
