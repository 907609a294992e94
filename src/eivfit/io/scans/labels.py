"""The table that names an atlas's parcels."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eivfit.io.messages import examples
from eivfit.io.options import Reading
from eivfit.io.paths import expand
from eivfit.io.tables.readers import read_table
from eivfit.io.tables.table import matching

_NUMBERS = ("index", "id", "label", "value", "key", "number")
_NAMES = ("name", "label", "region", "roi", "structure", "label*name")
_COLOUR_ENTRY = re.compile(r"\s*(\d+)\s+(\S+)(\s+-?\d+){4,5}\s*(#.*)?")  # RGBA, and a tissue type
_BACKGROUND = re.compile(
    r"([lr]h?[._ -]|ctx-[lr]h-)?(\?+|0|(label|key)?_?0|none|unknown|unlabell?ed|unassigned"
    r"|unclassified|clear label|outside|corpuscallosum)|.*(background|medial[._ -]?wall).*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class LabelTable:
    path: Path
    names: dict[int, str]
    sides: dict[int, str]  # from a column `hemisphere`, if there is one

    def in_order(self) -> list[str]:
        """The parcels' names by rising label, for the rows of a matrix that has no labels."""
        names = self.distinct_names()
        return [names[key] for key in sorted(names) if key or not is_background(names[key])]

    def distinct_names(self) -> dict[int, str]:
        """Names that the hemispheres share, as L.insula and R.insula."""
        if len(set(self.names.values())) == len(self.names):
            return self.names
        return {
            key: f"{self.sides[key]}.{name}" if self.sides.get(key) in ("L", "R") else name
            for key, name in self.names.items()
        }


def read_labels(reading: Reading) -> LabelTable | None:
    """The file that --atlas-labels names: a table, or FreeSurfer's colour table."""
    if reading.atlas_labels is None:
        return None
    path = expand([reading.atlas_labels])[0]
    if path.suffix.lower() in (".txt", ".ctab", ".lut"):
        lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
        entries = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
        colours = [found for line in entries if (found := _COLOUR_ENTRY.fullmatch(line))]
        if colours and len(colours) == len(entries):
            return LabelTable(path, {int(found[1]): found[2] for found in colours}, {})

    table = read_table(path, ["NA"], reading.encoding)  # the nucleus accumbens, here
    numbers = [c for name in _NUMBERS for c in matching(name, table.names) if not table.is_text(c)]
    words = [c for name in _NAMES for c in matching(name, table.names) if c not in numbers]
    if not (numbers and words):
        raise ValueError(
            f"{path} needs a column of labels (index or id) and one of names (name or label); "
            f"it has {examples(table.names, 6)}"
        )
    keys = table.numbers(numbers[:1])[:, 0]
    if (wrong := np.flatnonzero(keys % 1 != 0)).size:
        raise ValueError(f"{table.where(int(wrong[0]), numbers[0])} is not a whole number")
    labels, times = np.unique(keys.astype(int), return_counts=True)
    if times.max() > 1:
        raise ValueError(f"{path} lists a label more than once: {examples(labels[times > 1])}")

    def by_label(column: str) -> dict[int, str]:
        return dict(zip(keys.astype(int).tolist(), table.labels(column), strict=True))

    hemisphere = matching("hemi*", table.names)
    sides = by_label(hemisphere[0]) if hemisphere else {}
    return LabelTable(path, by_label(words[0]), {k: side[:1].upper() for k, side in sides.items()})


def is_background(name: str) -> bool:
    """Whether an atlas means by this name the medial wall, or what it leaves unlabelled."""
    return _BACKGROUND.fullmatch(name.strip()) is not None
