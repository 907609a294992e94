"""The committed reference numbers: `reference.py verify` or `reference.py refresh`."""

import json
import os
import sys
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from eivfit.provenance.config import Config, Settings, configure
from eivfit.provenance.files import ROOT

REFERENCE = Path("data/reference")


def verify(run: Config) -> None:
    """Print a verdict on each table of the run, and fail unless all agree."""
    folder = ROOT / REFERENCE / run.size
    recorded, current = json.loads((folder / "settings.json").read_bytes()), _settings(run)
    agreed = True
    for name, text in _numbers(run).items():
        tolerance = run.figures[name].tolerance if name in run.figures else {}
        problems = [
            f"{key} is {value}, but the reference was made with {recorded[name].get(key)}"
            for key, value in current.get(name, {}).items()
            if name in recorded and value != recorded[name].get(key)
        ]
        if (file := folder / f"{name}.csv").exists():
            problems += differences(pd.read_csv(StringIO(text)), pd.read_csv(file), **tolerance)
        else:
            problems.append("has no reference")
        within = " + ".join(f"{value:g} {kind}" for kind, value in tolerance.items()) or "none"
        verdict = f"{'DIFFERS' if problems else 'agrees':8}{name}.csv (tolerance {within})"
        print(verdict, *problems, sep="\n" + " " * 10)
        agreed &= not problems
    sys.exit(0 if agreed else 1)


def differences(
    table: pd.DataFrame, reference: pd.DataFrame, relative: float = 0, absolute: float = 0
) -> list[str]:
    """A line for each column that differs: numbers by more than the tolerance, text at all."""
    if list(table.columns) != list(reference.columns):
        return [f"has the columns {list(table.columns)}, not {list(reference.columns)}"]
    if len(table) != len(reference):
        return [f"has {len(table)} rows, not {len(reference)}"]
    lines = []
    for column in table.columns:
        found, expected = table[column], reference[column]
        if is_numeric_dtype(found) and is_numeric_dtype(expected):
            same = np.isclose(found, expected, rtol=relative, atol=absolute, equal_nan=True)
        else:
            same = ((found == expected) | (found.isna() & expected.isna())).to_numpy()
        if len(rows := np.flatnonzero(~same)):
            first = rows[0]
            lines.append(
                f"column {column} differs in {len(rows)} of {len(table)} rows; "
                f"line {first + 2} has {found.iloc[first]}, not {expected.iloc[first]}"
            )
    return lines


def refresh(run: Config) -> None:
    """Write in the working directory, which is the checkout, and never in an installed package."""
    texts = {f"{name}.csv": text for name, text in _numbers(run).items()}
    texts["settings.json"] = json.dumps(_settings(run), indent=1) + "\n"
    folder = REFERENCE / run.size
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob("*.csv"):  # a removed figure leaves nothing behind
        old.unlink()
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    print(f"Wrote {folder}")


def _numbers(run: Config) -> dict[str, str]:
    """The run's tables as references keep them: to seven digits, and the claims by verdict."""
    own = [entry["label"] for entry in run.estimators.values()]  # these have no reference
    tables = {name: pd.read_csv(run.folder / f"figures/{name}.csv") for name in run.offline}
    tables = {name: table[~table.isin(own).any(axis="columns")] for name, table in tables.items()}
    tables["claims"] = pd.read_csv(run.folder / "figures/claims.csv")[["claim", "verdict"]]
    return {name: table.to_csv(index=False, float_format="%.7g") for name, table in tables.items()}


def _settings(run: Config) -> dict[str, Settings]:
    return {name: {"seed": run.seed} | run.figures[name].settings for name in sorted(run.offline)}


if __name__ == "__main__":
    action = {"verify": verify, "refresh": refresh}[sys.argv[1]]
    action(configure(json.loads(os.environ["EIVFIT_INVOCATION"])))
