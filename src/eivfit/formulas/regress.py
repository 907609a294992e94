"""One model of one DataFrame, as in statsmodels or R."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from eivfit.arrays import Array, has_two_levels
from eivfit.formulas.expressions import check_names
from eivfit.formulas.results import RegressionResult
from eivfit.formulas.terms import Coding, Formula, multipliers
from eivfit.inference.design import Design
from eivfit.inference.error_model import ErrorModel
from eivfit.inference.errors import Error, Rescans
from eivfit.inference.families import FAMILIES
from eivfit.inference.model_matrix import ModelMatrix
from eivfit.inference.regression import Regression
from eivfit.moments.noise import StatedNoise, stated_noise
from eivfit.moments.replicates import ReplicateNoise
from eivfit.validation import check_finite, check_people, check_same_index


def regress(
    formula: str,
    data: pd.DataFrame,
    *,
    reliability: Mapping[str, float] | None = None,
    reliability_n: int | None = None,
    noise_cov: Any = None,
    noise_scale: Any = None,
    groups: Any = None,
    weights: Any = None,
    family: str = "gaussian",
) -> RegressionResult:
    """Fit a formula, corrected for the measurement error of its variables.

    Parameters
    ----------
    formula : str
        Such as `"memory ~ thickness * dx + bs(age, df=4)"`. A noisy variable may be multiplied by
        exact ones, squared, or multiplied by one other. `offset(log(years))` adds an offset.
    data : DataFrame
    reliability : dict, optional
        By variable, the share of its variance that is not error. Variables not named are exact.
        That of the response changes only the standardised sizes.
    reliability_n : int, optional
        From how many people the reliabilities were estimated. Without it, they count as exact.
    noise_cov : dict, DataFrame or ReplicateNoise, optional
        The errors' variances by variable, their covariance matrix, or the result of
        `noise_from_replicates` on a DataFrame.
    noise_scale, groups, weights : a column's name, or an array of shape (n_rows,)
        Each row's multiple of the error, its cluster, and its sampling weight.
    family : {"gaussian", "logistic", "poisson"}

    Returns
    -------
    RegressionResult
        With `summary`, `cov`, `test` and `predict`.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from eivfit import regress
    >>> rng = np.random.default_rng(0)
    >>> x, error, residual, age = rng.normal(size=(4, 20_000))
    >>> people = pd.DataFrame({"x": x + error / 2, "age": age, "y": x + 0.5 * x * age + residual})
    >>> fit = regress("y ~ x * age", people, reliability={"x": 0.8})
    >>> row = fit.summary().set_index("covariate").loc["x:age"]
    >>> print(round(row["uncorrected"], 1), round(row["estimate"], 1))
    0.4 0.5
    """
    if family not in FAMILIES:
        raise ValueError(f"family must be one of {', '.join(FAMILIES)}; got {family!r}.")
    check_people(reliability_n, reliability is not None)
    model, link = Formula.parse(formula), FAMILIES[family]
    frame = (
        data
        if isinstance(data, pd.DataFrame)
        else pd.DataFrame({name: data[name] for name in getattr(data, "columns", data)})
    )
    check_names(model.names, frame.columns, "the formula")
    weights = _by_row(weights, "weights", frame)
    used = slice(None) if weights is None or weights.all() else weights > 0
    scale, groups = _by_row(noise_scale, "noise_scale", frame), _by_row(groups, "groups", frame)
    scale, groups, weights = (
        None if own is None else own[used] for own in (scale, groups, weights)
    )
    frame = frame[used]
    y, response, event = _response(model, frame)
    y = link.responses(y, [response]) if link else y

    noisy = _noisy(model, frame, reliability, noise_cov)
    coding = Coding(model, frame, noisy)
    exact = [column for column in coding.columns if not column.symbols]
    x = np.column_stack(
        [frame[noisy].to_numpy(float, na_value=np.nan), *(column.multiplier for column in exact)]
    )
    check_finite(x[:, : len(noisy)], "data", noisy, allow_nan=True)
    matrix = ModelMatrix.of(
        [
            tuple(map(noisy.index, c.symbols)) or (len(noisy) + exact.index(c),)
            for c in coding.columns
        ],
        multipliers([column.multiplier if column.symbols else None for column in coding.columns]),
    )
    errors = _error_model(
        reliability, noise_cov, x, noisy, response, np.ones(len(x)) if scale is None else scale
    )
    offset = model.offset.values(frame) if model.offset else None
    if offset is not None and link is None:
        y = y - offset[:, None]
    # The intercept is absorbed for the model of the missing values, and then fitted as a column.
    design = Design.of(len(x), groups=groups, weights=weights, intercept=model.has_intercept)
    regression = Regression.of(
        x, y, design, replace(errors, people=reliability_n), link, offset, matrix.additive
    )
    return RegressionResult(
        formula,
        model,
        coding,
        replace(regression, design=replace(design, levels=None)),
        matrix,
        response,
        event,
    )


def _by_row(given: Any, name: str, frame: pd.DataFrame) -> Array | None:
    if given is None:
        return None
    if isinstance(given, str):
        check_names([given], frame.columns, name)
        given = frame[given]
    check_same_index(frame, given, name)
    if np.shape(given) != (len(frame),):
        raise ValueError(
            f"{name} must be a column's name, or have a value for each of {len(frame)} rows."
        )
    if (lacking := np.asarray(pd.isna(given))).any():
        raise ValueError(f"{name} has no value in row {frame.index[int(lacking.argmax())]}.")
    if name == "groups":
        return pd.factorize(pd.Series(given), sort=True)[0]
    if not (np.isfinite(values := np.asarray(given, float)) & (values >= 0)).all():
        raise ValueError(f"{name} must be finite, and not negative.")
    return values


def _response(model: Formula, frame: pd.DataFrame) -> tuple[Array, str, str]:
    """Its values as a column, its name, and its higher value. Two categories are 0 and 1."""
    if model.response is None or len(model.response.terms) != 1:
        raise ValueError("The formula needs one response on its left, as in 'y ~ x'.")
    term = model.response.terms[0]
    if not term.plain:
        return model.response.values(frame)[:, None], term.label, "its higher value"
    column = frame[term.label]
    if pd.api.types.is_numeric_dtype(column):
        y = column.to_numpy(float, na_value=np.nan)[:, None]
        check_finite(y, "data", [term.label], allow_nan=True)
        return y, term.label, str(column.max())
    codes, levels = pd.factorize(column, sort=True)
    if len(levels) != 2:
        raise ValueError(
            f"The response {term.label} must be numbers or two categories; it has {len(levels)}."
        )
    return np.where(codes < 0, np.nan, codes)[:, None], term.label, str(levels[1])


def _noisy(model: Formula, frame: pd.DataFrame, reliability: Any, noise_cov: Any) -> list[str]:
    """The variables on the right that are said to have an error."""
    said = []
    for option, given, none in (("reliability", reliability, 1), ("noise_cov", noise_cov, 0)):
        if isinstance(given, ReplicateNoise) and given.x_names is not None:
            said += [
                n
                for n, own in zip(given.x_names, given.x_contrast.variances, strict=True)
                if own > 0
            ]
        elif isinstance(given, Mapping | pd.Series | pd.DataFrame):
            check_names(given.keys(), frame.columns, option)
            said += [name for name in given.keys() if np.any(given[name] != none)]  # noqa: SIM118
        elif given is not None:
            raise ValueError(f"{option} must name its variables, as in {{'thickness': 0.7}}.")
    noisy = [
        name
        for name in dict.fromkeys(n for term in model.terms for n in term.names)
        if name in said
    ]
    if text := [name for name in noisy if not pd.api.types.is_numeric_dtype(frame[name])]:
        raise ValueError(f"{text[0]} is a category, which has no additive error.")
    return noisy


def _error_model(
    reliability: Any, noise_cov: Any, x: Array, noisy: list[str], response: str, scale: Array
) -> ErrorModel:
    """Over the variables `x`, of which the first are `noisy`."""
    measured, width = x[:, : len(noisy)], x.shape[1]
    known = (
        (_known(noise_cov, measured, noisy, response, scale, width),)
        if noisy and noise_cov is not None
        else ()
    )
    if reliability is None:
        return ErrorModel(scale, known)
    names = [*noisy, response]
    given = np.array([reliability.get(name, 1) for name in names])
    stated = stated_noise(None, given, None, (len(names), 1), names)
    assert stated.reliability is not None
    shares = np.ones(width)
    shares[: len(noisy)] = np.where(has_two_levels(measured), 1, stated.reliability[:-1])
    if any(((shares < 1) & (error.variances > 0)).any() for error in known):
        raise ValueError("Give a variable's error as reliability or as noise_cov, not both.")
    return ErrorModel(scale, known, shares, stated.reliability[-1:])


def _known(
    noise_cov: Any, x: Array, names: list[str], response: str, scale: Array, width: int
) -> Error:
    """The error of the noisy variables `x`, followed by none for the rest of the `width`."""
    if isinstance(noise_cov, ReplicateNoise):
        own = {name: j for j, name in enumerate(np.asarray(noise_cov.x_names).ravel())}
        rescans = noise_cov.take(
            np.array([own.get(name, 0) for name in names] + [0] * (width - len(names)))
        )
        rescans = rescans.matched((width, 1), None, [response])
        measured = np.pad([name in own for name in names], (0, width - len(names)))
        StatedNoise(replicates=rescans).exact_in(
            measured & np.pad(has_two_levels(x), (0, width - len(names)))
        )
        return Rescans.of(rescans, scale, 1.0 * measured)
    if isinstance(noise_cov, pd.DataFrame):
        given = noise_cov.reindex(index=names, columns=names, fill_value=0).to_numpy()
    else:
        given = np.array([noise_cov.get(name, 0) for name in names])
    stated = stated_noise(given, None, None, (len(names), 1), names).exact_in(has_two_levels(x))
    stated.check_size(
        np.nanvar(x, axis=0), np.zeros(0), np.sum(~np.isnan(x), axis=0), scale.mean(), names
    )
    assert stated.covariance is not None
    return Error(scale, stated.covariance.padded(width))
