"""A study from start to finish. Python, the command and the workflow all come through here."""

import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eivfit.io.log import Log
from eivfit.io.messages import count, progress
from eivfit.io.noise import read_covariance, read_reliabilities, read_variances
from eivfit.io.options import Data, Inputs, Reading, Selection
from eivfit.io.output import (
    RESULT_FILES,
    check_folder,
    check_prediction_file,
    staged_predictions,
    write_csv,
)
from eivfit.io.sources import load_sources
from eivfit.io.variables import Variable
from eivfit.study.assemble import assemble
from eivfit.study.memory import check_room_to_fit
from eivfit.study.spec import StudySpec, errors_with_keywords, parse_options

if TYPE_CHECKING:
    from eivfit.result import StudyResult
    from eivfit.study.preparation.noise import Errors

MOST_WARNINGS = 3


def fit_study(
    X: Data | Sequence[Data], Y: Data | Sequence[Data], *, seed: int = 0, **options: Any
) -> StudyResult:
    """Estimate the effects of X on Y, corrected for measurement error and missing values.

    This is `eivfit fit` for Python. It writes nothing until the result is saved.

    Parameters
    ----------
    X, Y : DataFrame, Series, array, path, or a list of them
        The covariates and the responses, a row for each person. Frames are joined by their index
        or by a column of IDs; arrays, by position.
    seed : int
        Of the folds and permutations.
    **options
        The options of `eivfit fit`, with underscores: `confounds=["age", "sex"]`,
        `groups="site"`, `reliability=0.8`. Where the command takes a table's file, a DataFrame
        will do, and a Series or dict for a value for each covariate.

    Returns
    -------
    StudyResult
        With `effects`, `coefficients`, `scores`, `notes`, `predict` and `save`.

    Raises
    ------
    ValueError
        If an option or the data cannot be used. The message names the cause.

    Examples
    --------
    The true slope is 2, and a fifth of the measured covariate's variance is error.

    >>> import numpy as np, pandas as pd
    >>> from eivfit import fit_study
    >>> rng = np.random.default_rng(0)
    >>> truth, error, residual = rng.normal(size=(3, 5000))
    >>> people = pd.DataFrame({"thickness": truth + error / 2, "memory": 2 * truth + residual})
    >>> study = fit_study(people[["thickness"]], people[["memory"]], reliability=0.8)
    >>> float(study.coefficients.loc["thickness", "memory"].round(1))
    2.0
    """
    with errors_with_keywords():
        return _fit(StudySpec.from_mapping({**options, "x": X, "y": Y}), seed, lambda line: None)


def run_study(spec: StudySpec, out: Path, seed: int) -> StudyResult:
    """Fit a study and save it in `out`, with notes on standard error as they arise."""
    check_folder(out, RESULT_FILES, spec.files())
    result = _fit(spec, seed, lambda line: print(line, file=sys.stderr))
    result.save(out)
    return result


def run_prediction(model: Path, options: Mapping[str, Any], out: Path, exact: bool) -> list[str]:
    """Write a saved model's predictions for the files `options["x"]`; return what to tell."""
    from eivfit.io.saved import load_model
    from eivfit.study.predict import predict_rows

    saved = load_model(model / "model.npz" if model.is_dir() else model)
    spec, log = StudySpec(**parse_options(saved.reading) | parse_options(options)), Log()
    check_prediction_file(out, spec.files())
    sources = load_sources(Inputs.of(spec), Reading.of(spec), log, saved.fitted)
    table = predict_rows(saved, sources, log, exact)
    labels = {str(name): column for name, column in table.index.to_frame().items()}
    with staged_predictions(out) as draft:
        write_csv(draft, labels, list(table.columns), table.to_numpy())
    return [*log.lines(), f"Wrote {count(len(table), 'row')} to {out}"]


def _fit(spec: StudySpec, seed: int, tell: Callable[[str], None]) -> StudyResult:
    spec.files()  # a misspelt file fails now, and not after the others are read
    log = Log()
    sources = load_sources(Inputs.of(spec), Reading.of(spec), log)
    cohort = assemble(sources, Selection.of(spec), log)
    sources = sources.without_values()
    check_room_to_fit(cohort, spec.reliability is not None and spec.error_correlation is None)

    # Imported only now, so that a mistake in the input is reported without waiting for them.
    from eivfit.result import StudyResult
    from eivfit.study.analysis import Settings, analyse

    errors = _errors(spec, cohort.x_variables)
    for line in log.lines():
        tell(line)
    sizes = count(len(cohort.x_names), "covariate"), count(len(cohort.y_names), "response")
    tell(f"Fitting {cohort.people:,} people, {sizes[0]} and {sizes[1]}.")

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        analysis = analyse(cohort, errors, Settings(spec.penalty, spec.folds, seed), progress)
    warned = sorted({str(warning.message) for warning in caught})[:MOST_WARNINGS]
    for note in [*analysis.notes, *(f"One of the fits warned: {text}" for text in warned)]:
        log.note(note)
        tell(note)
    return StudyResult(analysis, spec, seed, sources, log)


def _errors(spec: StudySpec, covariates: Sequence[Variable]) -> Errors | None:
    from eivfit.moments.noise import stated_noise
    from eivfit.study.preparation.noise import Errors

    shape, names = (len(covariates), 0), [variable.name for variable in covariates]
    if spec.noise_cov is not None:
        matrix = read_covariance(spec.noise_cov, covariates, spec.encoding)
        return Errors("covariance", stated_noise(matrix, None, None, shape, names))
    if spec.noise_variance is not None:
        variances = read_variances(spec.noise_variance, covariates, spec.encoding)
        stated = stated_noise(variances, None, None, shape, names)
        return Errors("variance", stated, spec.error_correlation)
    if spec.reliability is not None:
        shares = read_reliabilities(spec.reliability, covariates, spec.encoding)
        stated = stated_noise(None, shares, None, shape, names)
        return Errors("reliability", stated, spec.error_correlation)
    return Errors("rescans") if spec.has_rescans else None
