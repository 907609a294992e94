"""Which region of an atlas a column's name means, however it is spelt."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np

from eivfit.arrays import Array

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W_]")
_SIDES = {"l": "l", "lh": "l", "left": "l", "r": "r", "rh": "r", "right": "r"}
_FILLERS = ("ctx", "roi", "hemisphere")


@cache
def desikan() -> dict[str, Array]:
    """The Desikan-Killiany atlas, as tools/desikan.py lays it out. NOTICE has its licences."""
    with np.load(Path(__file__).with_name("desikan.npz")) as data:
        return dict(data)


def match_regions(names: Sequence[str], regions: Sequence[str]) -> dict[str, Array]:
    """For each measure, such as thickness, the position in `names` of each region, or -1."""
    known = {
        side + "".join(words).lower(): n for n, (side, words) in enumerate(map(_split, regions))
    }
    measures: dict[str, Array] = defaultdict(lambda: np.full(len(regions), -1))
    for position, (side, words) in enumerate(map(_split, names)):
        spans = sorted(combinations(range(len(words) + 1), 2), key=lambda span: span[0] - span[1])
        for start, end in spans:
            # A side that is glued on, as in CAT12's lbankssts, gives the same key.
            if (key := side + "".join(words[start:end]).lower()) in known:
                measures[" ".join(words[:start] + words[end:])][known[key]] = position
                break
    if len(measures) > max(len(regions) / 2, 8):  # edges, of which one end was taken for a measure
        return {}
    # Another atlas may share a few names, as AAL does with Desikan's.
    counts = {measure: np.sum(columns >= 0) for measure, columns in measures.items()}
    least = 0 if 2 * sum(counts.values()) >= len(names) else len(regions) / 2
    return {measure: measures[measure] for measure in counts if counts[measure] >= least}


def _split(name: str) -> tuple[str, list[str]]:
    """A name's hemisphere, if it has one, and its other words."""
    words = [word for word in _WORD.findall(name) if word.lower() not in _FILLERS]
    side = next((_SIDES[word.lower()] for word in words if word.lower() in _SIDES), "")
    return side, [word for word in words if _SIDES.get(word.lower()) != side]
