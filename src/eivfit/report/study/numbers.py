"""Numbers and lists as they are written in a report."""

import math
from collections.abc import Sequence

import numpy as np

from eivfit.arrays import Array


def number(value: float, resolution: float | None = None) -> str:
    """Three significant digits, or as many more as show a difference of `resolution`."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if math.isnan(value):
        return "undefined"
    last = _magnitude(value) - 2
    if resolution and math.isfinite(resolution):
        last = _magnitude(resolution) - 1
    if -7 <= last <= 8 or not value:
        text = f"{round(value, -last):z,.{min(max(-last, 0), 7) if value else 0}f}"
    else:
        text = f"{value:.{min(max(_magnitude(value) - last, 1), 6)}e}"
    return text.replace("-", "−")


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value else 0


def with_interval(
    estimate: float, lower: float, upper: float, resolution: float | None = None
) -> tuple[str, str]:
    """An estimate and its interval, rounded alike."""
    if not math.isfinite(upper - lower):
        one_sided = math.isfinite(lower) or math.isfinite(upper)
        return number(estimate), f"{number(lower)} to {number(upper)}" if one_sided else "unbounded"
    resolution = resolution or max(min(estimate - lower, upper - estimate), 1e-6 * abs(estimate))
    middle, low, high = (number(value, resolution) for value in (estimate, lower, upper))
    return middle, f"{low} to {high}"


def interval(estimate: float, lower: float, upper: float) -> str:
    return "{} ({})".format(*with_interval(estimate, lower, upper))


def span(values: Array) -> str:
    """From the least to the greatest, or one number if they are the same."""
    ends = (np.nanmin(values), np.nanmax(values))
    return " to ".join(dict.fromkeys(f"{v:,.0f}" if v >= 100 else f"{v:.3g}" for v in ends))


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.{3 if value < 0.1 else 2}f}"


def probability(value: float, name: str = "p") -> str:
    return f"{name} {'= ' * (not value < 0.001)}{p_value(value)}"


def listed(items: Sequence[str], most: int = 8) -> str:
    """a, b and c; or, of many, a, b, c and 5 more."""
    *first, last = [*items[:most], f"{len(items) - most:,} more"] if items[most:] else items or [""]
    return f"{', '.join(first)} and {last}" if first else last
