"""Marginal effects: one covariate at a time, with the confounds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from eivfit.arrays import Array
from eivfit.inference.clusters import LEAST_RESIDUAL, or_inf
from eivfit.inference.design import Design
from eivfit.inference.effects import LEAST_FREEDOM, Cells, Effects, Pivot
from eivfit.inference.errors import Errors, RescanMoments, effects_of
from eivfit.inference.joint import joint_effects
from eivfit.moments.centring import blocks
from eivfit.validation import Columns, name_columns

FEW_PATTERNS = 16  # of missing responses: so many get a pass each, on their own rows
NOTABLE = 0.05  # a share of missing values that could bias a slope
MOST_REFITS, REFIT_ROWS = 300, 500_000


def marginal_effects(
    X: Array, Y: Array, design: Design, errors: Errors, names: Columns = None
) -> Effects:
    """The corrected slope of each response on each covariate, in the rows that have both.

    The p-value is that of the uncorrected slope, unless errors are shared with Y. Where many values
    are missing, the strongest effects also use the rows that have only one of the two.
    """
    parts = chain.from_iterable(_in_blocks(X, Y, design, errors, *same) for same in _patterns(Y))
    effects = Effects.assembled((X.shape[1], Y.shape[1]), parts)
    effects = _with_incomplete_rows(effects, X, Y, design, errors)
    return replace(effects, messages=_messages(effects, names))


def _with_incomplete_rows(
    effects: Effects, X: Array, Y: Array, design: Design, errors: Errors
) -> Effects:
    """Refit the strongest pairs by EM.

    If one variable decides where the other is missing, the complete rows give a biased slope. The
    bias is in proportion to the effect, so the weak ones can do without.
    """
    x_lacks, y_lacks = (np.isnan(table).mean(axis=0) > NOTABLE for table in (X, Y))
    pairs = np.flatnonzero((x_lacks[:, None] | y_lacks) & np.isfinite(effects.stderr))
    if not pairs.size:
        return effects
    most = int(np.clip(REFIT_ROWS // len(X), 1, MOST_REFITS))
    pairs = pairs[np.argsort(effects.pvalues.flat[pairs], kind="stable")[:most]]
    parts: list[tuple[Cells, Effects]] = [((slice(None), slice(None)), effects)]
    for j, k in zip(*np.unravel_index(pairs[:, None], effects.estimate.shape), strict=True):
        refit = joint_effects(X[:, j], Y[:, k], design, errors.take(j, k))
        if np.isfinite(refit.stderr).all():
            parts.append(((j[:, None], k), refit))
    return Effects.assembled(effects.estimate.shape, parts)


def _patterns(Y: Array) -> list[tuple[Array | slice, Array]]:
    """The rows and columns of each set of responses that were seen in the same rows."""
    everything = [(slice(None), np.arange(Y.shape[1]))]
    if not np.isnan(Y.sum(dtype=float)):
        return [*everything]
    seen = ~np.isnan(Y)
    keys = np.ascontiguousarray(np.packbits(seen, axis=0).T)
    which = np.unique(keys.view(f"V{keys.shape[1]}").ravel(), return_inverse=True)[1]
    if which.max() >= FEW_PATTERNS or not seen.any(axis=0).all():
        return [*everything]
    columns = (np.flatnonzero(which == pattern) for pattern in range(which.max() + 1))
    return [(seen[:, same[0]], same) for same in columns]


def _in_blocks(
    X: Array, Y: Array, design: Design, errors: Errors, rows: Array | slice, responses: Array
) -> Iterator[tuple[Cells, Effects]]:
    if not isinstance(rows, slice):
        design = design.take(rows)
    unshrink = design.unshrinker(lambda rows: np.zeros((len(rows), 0)), np.zeros(0))
    y_blocks = [responses[part] for part in blocks(len(responses), design.n_rows, least=128)]
    y, y_seen = design.residuals(Y[:, y_blocks[0]][rows])
    for covariates in blocks(X.shape[1], max(design.n_rows, len(y_blocks[0])), least=128):
        x = _Covariates.of(X[:, covariates][rows], design, unshrink)
        for some in y_blocks:
            if len(y_blocks) > 1:
                y, y_seen = design.residuals(Y[:, some][rows])
            yield (covariates, some), _effects(x, y, y_seen, design, errors.take(covariates, some))


@dataclass(frozen=True, eq=False)
class _Covariates:
    """A block of X without the confounds. The sums are columns, with a row for each covariate."""

    values: Array
    seen: Array | None
    unshrunk: Array  # what multiplies the residuals in the sandwich
    freedom: Array  # of the sandwich
    squares: Array
    count: Array  # the rows' degrees of freedom
    noise: Array  # the multiple of the stated error that is in `squares`
    scale: Array  # the mean noise scale of the rows that are seen

    @classmethod
    def of(cls, X: Array, design: Design, unshrink: Callable[[Array], Array]) -> _Covariates:
        x, seen = design.residuals(X)
        clusters, squares = design.clusters, np.einsum("ij,ij->j", x, x)
        count, noise = (design.left_of(a, seen) for a in (np.ones(len(x)), design.noise))
        unshrunk = unshrink(x)
        if clusters.single:
            leverage = unshrunk**2
        else:
            leverage = clusters.totals(unshrunk * x) ** 2 / or_inf(clusters.totals(x**2))
        leverage /= or_inf(squares)
        unshrunk /= np.sqrt(np.maximum(1 - leverage, LEAST_RESIDUAL, out=leverage), out=leverage)
        if seen is not None:  # the confounds take a larger share of fewer rows
            unshrunk *= seen * np.sqrt((1 - design.leverage) @ seen / or_inf(count))
        scale = noise / or_inf(design.left_of(design.weights, seen))
        sums = (np.broadcast_to(s, len(squares))[:, None] for s in (squares, count, noise, scale))
        return cls(x, seen, unshrunk, clusters.freedom(x, unshrunk).at(np.zeros(1)), *sums)


def _effects(
    x: _Covariates, y: Array, y_seen: Array | None, design: Design, errors: Errors
) -> Effects:
    freedom = x.freedom
    if y_seen is not None:
        x, before = _without_missing(x, ~y_seen, design), x.count
        if design.clusters.single:
            freedom = freedom * np.maximum(x.count - 1, 0) / or_inf(before - 1)
        else:
            freedom = np.minimum(freedom, np.sum(design.clusters.sums(y_seen) > 0, axis=0) - 1)
    usable = (x.squares > 0) & (x.count > 1.5)
    squares, count = np.where(usable, x.squares, np.nan), np.where(usable, x.count, np.nan)
    plain = x.values.T @ y / squares
    variance = _sandwich(x, y, y_seen, plain, design) / squares**2

    if errors.reliability is not None:
        share = errors.share(x.scale.T).T
        reach, doubt = x.noise / squares, np.zeros((1, 1))  # the share is known exactly
    else:
        share = errors.variances()[:, None] * x.noise / squares
        # The smaller root of the joint fit's equation for κ, which here is quadratic.
        left = 1 - 1 / count
        kappa = 2 * left / (1 + share + np.sqrt((1 + share) ** 2 - 4 * share * left))
        share, reach, doubt = kappa * share, kappa * x.noise / squares, 2 / count
    gain, shared = 1 / (1 - share), errors.shared()
    estimate = gain * (plain if shared is None else plain - reach * shared)
    correction = estimate - plain
    rows = Pivot(
        estimate,
        gain**2 * (variance + doubt * correction**2),
        gain**2 * doubt * share * correction,
        (gain * share) ** 2 * doubt,
        freedom,
    )
    effects = effects_of(rows, plain, _rescans(errors, estimate, gain * reach))
    return effects.unbounded(~usable | (freedom < LEAST_FREEDOM))


def _without_missing(x: _Covariates, missing: Array, design: Design) -> _Covariates:
    """The sums for each response, less its missing rows: exact if the only confound is a mean."""
    missing, weights = missing.astype(float), design.weights
    centred = design.levels is not None
    left = np.maximum(1 - design.leverage + centred * weights / weights.sum(), LEAST_RESIDUAL)
    squares = x.squares - (x.values**2 / left[:, None]).T @ missing
    if centred:
        shift = (design.root * x.values).T @ missing
        squares -= shift**2 / or_inf(weights @ (1 - missing))
    seen = np.ones((len(missing), 1)) if x.seen is None else x.seen
    noise = design.noise[:, None] * seen
    return replace(
        x,
        squares=np.where(squares > LEAST_RESIDUAL * x.squares, squares, 0),
        count=x.count - seen.T @ missing,
        noise=x.noise - noise.T @ missing,
        scale=noise.T @ (1 - missing) / or_inf((weights[:, None] * seen).T @ (1 - missing)),
    )


def _sandwich(x: _Covariates, y: Array, seen: Array | None, slopes: Array, design: Design) -> Array:
    """Σ over clusters of (unshrunkᵀ (y − slope x))², expanded so that it is matrix products."""
    clusters, own = design.clusters, x.unshrunk * x.values
    first = clusters.products(x.unshrunk, y, x.unshrunk, y)
    if seen is None:
        mixed = (x.unshrunk * clusters.totals(own)).T @ y
        last = np.sum(clusters.sums(own) ** 2, axis=0)[:, None]
    else:
        seen = seen.astype(float)
        mixed = clusters.products(x.unshrunk, y, own, seen)
        last = clusters.products(own, seen, own, seen)
    return np.maximum(first - slopes * (2 * mixed - slopes * last), 0)


def _rescans(errors: Errors, estimate: Array, weight: Array) -> RescanMoments | None:
    """With p = weight × dx and e = estimate × dx − dy, for the differences dx and dy."""
    if (dx := errors.differences) is None:
        return None
    xx, fourth = (np.sum(dx**power, axis=0)[:, None] for power in (2, 4))
    ee, pe, ppee = estimate**2 * xx, estimate * xx, estimate**2 * fourth
    if (dy := errors.y_differences) is not None:
        xy = dx.T @ dy
        ee += np.sum(dy**2, axis=0) - 2 * estimate * xy
        pe -= xy
        ppee += (dx**2).T @ dy**2 - 2 * estimate * ((dx**3).T @ dy)
    return RescanMoments(
        weight**2 * xx,
        ee,
        weight * pe,
        weight**2 * ppee,
        1 / or_inf(weight),
        len(dx),
        errors.freedom,
    )


def _messages(effects: Effects, names: Columns) -> tuple[str, ...]:
    absent, endless = np.isnan(effects.estimate), np.isinf(effects.stderr)
    reasons = {
        "it does not vary beyond the confounds in the rows that have the response": absent,
        "one row or group alone decides it": endless & ~absent,
        "too little of its variance is left once the error is taken away": (
            ~effects.identified & ~endless
        ),
    }
    return tuple(
        f"The marginal effect of {name_columns(np.any(where, axis=1), names)} is not identified: "
        f"{why}."
        for why, where in reasons.items()
        if where.any()
    )
