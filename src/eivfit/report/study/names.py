"""Users' column names in figures."""

import re
from collections.abc import Sequence

from matplotlib.axis import Axis, XAxis

MOST_LABELS = 72


def plain(name: str, width: int = 34) -> str:
    """A name that matplotlib draws as it is, and not as a formula."""
    name = " ".join("".join(c if c.isprintable() else " " for c in name).split())
    if len(name) > width:
        name = f"{name[: width - 13]}…{name[-12:]}"
    return name.replace("$", r"\$")


def short(names: Sequence[str]) -> list[str]:
    """Names without the last word that they all share, such as _thickness."""
    stems = [re.fullmatch(r"(.+)(_[A-Za-z]+)|.*", name, re.DOTALL) for name in names]
    endings = {stem and stem[2] for stem in stems}
    ending = endings.pop() if len(endings) == 1 < len(names) else None
    return [plain(name.removesuffix(ending or "")) for name in names]


def label_positions(axis: Axis, names: Sequence[str], most: int = MOST_LABELS) -> None:
    """Name the positions 0, 1, …, or evenly spaced ones if there are too many."""
    shown = range(0, len(names), -(-len(names) // most))
    rotation = 90 if isinstance(axis, XAxis) else 0
    size = 5.5 if len(shown) > 36 else 7
    axis.set_ticks(
        shown, short([names[index] for index in shown]), fontsize=size, rotation=rotation
    )
    axis.set_tick_params(length=0)


def label_height(names: Sequence[str]) -> float:
    """The inches that these names take below an axis."""
    return 0.05 * max(map(len, short(names[:: len(names) // MOST_LABELS + 1])))
