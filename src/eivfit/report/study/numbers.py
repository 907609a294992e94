"""Numbers and lists as they are written in a report."""

import math
from collections.abc import Sequence


def number(value: float, resolution: float | None = None) -> str:
    """Three significant digits, or as many more as show a difference of `resolution`."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if math.isnan(value):
        return "none"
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
    estimate: float, lower: float, upper: float, coarsest: float = math.inf
) -> tuple[str, str]:
    """An estimate and its interval, rounded alike."""
    resolution = max((upper - lower) / 2, 1e-6 * abs(estimate))
    if not math.isfinite(resolution):
        one_sided = math.isfinite(lower) or math.isfinite(upper)
        return number(estimate), f"{number(lower)} to {number(upper)}" if one_sided else "unbounded"
    middle, low, high = (number(v, min(resolution, coarsest)) for v in (estimate, lower, upper))
    return middle, f"{low} to {high}"


def decimal(value: float, signed: bool = False) -> str:
    return f"{value:{'+z' if signed else 'z'}.3f}".replace("-", "−")


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.001 else f"{share:.1%}" if share else "none"


def probability(value: float, name: str = "p") -> str:
    if value < 0.001:
        return f"{name} < 0.001"
    return f"{name} = {value:.{3 if value < 0.1 else 2}f}"


def listed(items: Sequence[str], total: int | None = None) -> str:
    """a, b and c; or, if `total` is larger, a, b, c and 5 more."""
    more = (total or len(items)) - len(items)
    *first, last = [*items, f"{more:,} more"] if more > 0 else items
    return f"{', '.join(first)} and {last}" if first else last
