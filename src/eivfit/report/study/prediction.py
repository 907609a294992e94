"""How well a study's shrunk model predicts new people, in words and as data."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from eivfit.report.study.numbers import interval
from eivfit.report.study.wording import Statement, Wording
from eivfit.study.prediction.analysis import Prediction
from eivfit.study.prediction.methods import RIDGE, UNCORRECTED
from eivfit.study.prediction.scores import Score

SMALLEST_GAIN = 0.005  # in R²: less is no gain, however sure
TUNED = ("alpha", "ridge", "eigen_floor", "rank")
AGAINST = {"gain": "A gain over", "no gain": "No gain over", "loss": "A loss against"}


def prediction_in_words(words: Wording) -> Iterator[Statement]:
    prediction, x, y = words.study.prediction, words.x.whole, words.y.whole
    comparison, confounded = prediction.comparison, prediction.methods.confounded
    partial, beyond = comparison.partial, " beyond the confounds" * confounded
    headline = f"{x} predicts {partial.r2:.1%} of the variance of {y}{beyond}."
    if partial.r2_low <= 0 or partial.r2 < SMALLEST_GAIN:
        headline = f"The model was not shown to predict {y}{beyond}."
    r2 = interval(partial.r2, partial.r2_low, partial.r2_high)
    yield Statement(headline, f"The held-out {'partial ' * confounded}R² is {r2}.")

    for found in prediction.classifications[:1]:  # auc.csv has the others
        model, state = found.model, words.y.state(found.response)
        alone = f"; the confounds alone give {found.confounds.auc:.2f}" if found.confounds else ""
        yield Statement(
            f"For {state}, the model has an AUC of {model.auc:.2f}{alone}.",
            f"Its 95% interval is {model.auc_low:.2f} to {model.auc_high:.2f}, and the balanced "
            f"accuracy is {model.balanced_accuracy:.0%}. Guessing gives 0.50 and 50%.",
        )
    yield _against(comparison.held_out[RIDGE], "ridge regression")
    if UNCORRECTED in (crossed := comparison.cross_replicate or {}):
        yield _against(crossed[UNCORRECTED], "the uncorrected fit, where the scans' errors cancel")


def prediction_summary(prediction: Prediction) -> dict[str, Any]:
    """Its part of summary.json. An ensemble has weights in place of penalties and a rank."""
    comparison, estimator = prediction.comparison, prediction.estimator
    kinds = {"held_out": comparison.held_out, "cross_replicate": comparison.cross_replicate}
    return {
        "scores": {
            kind: scores
            and [{"method": m, **asdict(s), "verdict": _verdict(s)} for m, s in scores.items()]
            for kind, scores in kinds.items()
        },
        "partial_r2": {k: v for k, v in asdict(comparison.partial).items() if k.startswith("r2")},
        "two_level": [
            {"response": prediction.cohort.y_names[found.response], **asdict(found.model)}
            for found in prediction.classifications
        ],
        "fit": {
            **{name: getattr(estimator, f"{name}_", None) for name in TUNED},
            "floored_directions": getattr(estimator, "n_floored_", 0),
            "favoured": prediction.favoured,
            "classical_distance": prediction.classical_distance,
            "folds": comparison.fold.max(),
        },
    }


def _verdict(score: Score) -> str:
    if abs(score.gain) < SMALLEST_GAIN:
        return "no gain"
    return "gain" if score.gain_low > 0 else "loss" if score.gain_high < 0 else "no gain"


def _against(score: Score, method: str) -> Statement:
    gain = interval(score.gain, score.gain_low, score.gain_high)
    return Statement(f"{AGAINST[_verdict(score)]} {method}.", f"R² differs by {gain}.")
