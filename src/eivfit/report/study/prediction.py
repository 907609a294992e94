"""How well a study's model predicts new people, in plain words."""

from dataclasses import asdict
from typing import Any

from eivfit.report.study.numbers import decimal, listed
from eivfit.report.study.sides import Side
from eivfit.report.study.wording import Statement
from eivfit.selection.ensemble import STRUCTURES
from eivfit.study.prediction.analysis import Prediction
from eivfit.study.prediction.methods import CONFOUNDS, PLUG_IN, RIDGE, UNCORRECTED
from eivfit.study.prediction.scores import Score
from eivfit.study.record import StudyRecord

SMALLEST_GAIN = 0.005  # in R²: less is no gain, however sure
MINOR_WEIGHT = 0.05
TUNED = ("alpha", "ridge", "eigen_floor", "rank")


def prediction_in_words(study: StudyRecord) -> list[Statement]:
    prediction = study.prediction
    statements = [
        _accuracy(study),
        *_two_level(study),
        *_correction(prediction),
        _ridge(prediction),
    ]
    return statements + _favoured(prediction)


def prediction_summary(prediction: Prediction) -> dict[str, Any]:
    """Its part of summary.json. An ensemble has weights in place of penalties and a rank."""
    comparison, estimator = prediction.comparison, prediction.estimator
    kinds = {"held_out": comparison.held_out, "cross_replicate": comparison.cross_replicate}
    return {
        "scores": {
            kind: scores
            and [{"method": m, **asdict(s), "verdict": gain_verdict(s)} for m, s in scores.items()]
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


def verdict(value: float, low: float, high: float) -> str:
    if abs(round(value, 3)) < SMALLEST_GAIN:  # as it is printed
        return "no gain"
    return "gain" if low > 0 else "loss" if high < 0 else "no gain"


def gain_verdict(score: Score) -> str:
    return verdict(score.gain, score.gain_low, score.gain_high)


def _r2(score: Score) -> str:
    return f"{decimal(score.r2)} (95% interval {decimal(score.r2_low)} to {decimal(score.r2_high)})"


def _gain(score: Score) -> str:
    gain, low, high = (
        decimal(v, signed=True) for v in (score.gain, score.gain_low, score.gain_high)
    )
    small = score.gain_low > 0 and gain_verdict(score) == "no gain"
    return f"{gain} (95% interval {low} to {high}){', too little to matter' if small else ''}"


def _accuracy(study: StudyRecord) -> Statement:
    prediction, (x, y) = study.prediction, Side.both(study)
    comparison, findings = prediction.comparison, study.findings
    partial, who = comparison.partial, "groups" if prediction.prepared.grouped else "people"
    detail = f"In {who} that the model had not seen, R² is {_r2(partial)}."
    variance = f"the variance of {y.whole}"
    if prediction.methods.confounded:
        variance += " that the confounds leave"
        inside = " within each group" if comparison.within_groups else ""
        detail = (
            f"In {who} that the model had not seen, the partial R²{inside} is {_r2(partial)}. "
            f"Of all the variance, the confounds alone predict an R² of "
            f"{decimal(comparison.held_out[CONFOUNDS].r2)}, and with {x.whole} "
            f"{decimal(comparison.held_out[prediction.methods.main].r2)}."
        )
    if verdict(partial.r2, partial.r2_low, partial.r2_high) != "gain":
        if findings.associated:
            return Statement(
                f"An association was found, though a gain in predicting {y.whole} was not shown.",
                f"{detail} Prediction asks more than a test "
                "does: an effect can be real, yet small or confined to a few responses.",
            )
        beyond = " beyond the confounds" if prediction.methods.confounded else ""
        headline = f"{x.whole} was not shown to predict {y.whole}{beyond}."
        return Statement(headline, detail)
    return Statement(f"{x.whole} predicts {partial.r2:.1%} of {variance}.", detail)


def _two_level(study: StudyRecord) -> list[Statement]:
    """For the first two-level response; the report's table has the others."""
    if not study.prediction.classifications:
        return []
    first, (_, y) = study.prediction.classifications[0], Side.both(study)
    model, variable = first.model, y.variables[first.response]
    detail = (
        f"Its 95% interval is {model.auc_low:.2f} to {model.auc_high:.2f}, and the balanced "
        f"accuracy is {model.balanced_accuracy:.0%}. Guessing gives 0.50 and 50%."
    )
    alone = ""
    if first.confounds is not None:
        detail += " The model includes the confounds."
        alone = f"; the confounds alone give {first.confounds.auc:.2f}"
    told = "are told apart, with" if model.auc_low > 0.5 else "were not shown to be told apart:"
    levels = f"The two levels of {variable.column}"
    if len(variable.levels) > 2:
        levels = f"{variable.level} and the other levels of {variable.column}"
    headline = f"{levels} {told} an AUC of {model.auc:.2f}{alone}."
    return [Statement(headline, detail)]


def _correction(prediction: Prediction) -> list[Statement]:
    methods, comparison = prediction.methods, prediction.comparison
    if UNCORRECTED not in comparison.held_out:
        return []
    score = comparison.held_out[UNCORRECTED]
    if not methods.noisy:
        detail = f"Against filling them with the mean, R² changes by {_gain(score)}."
        return [Statement(_headline(score, "modelling the missing values of X"), detail)]
    blind = (
        "From scans that are just as noisy, where correction is not expected to help much, R² "
        f"changes by {_gain(score)}."
    )
    if comparison.cross_replicate is None:
        return [Statement("Prediction cannot test the correction here.", blind)]
    crossed = comparison.cross_replicate[UNCORRECTED]
    detail = (
        f"The cross-replicate R², in which the scans' errors cancel, changes by {_gain(crossed)}."
    )
    return [Statement(_headline(crossed, "correcting measurement error"), f"{detail} {blind}")]


def _headline(score: Score, action: str) -> str:
    return {
        "gain": f"{action[0].upper()}{action[1:]} improved the fit.",
        "no gain": f"No gain in prediction was shown from {action}.",
        "loss": f"{action[0].upper()}{action[1:]} made the fit worse.",
    }[gain_verdict(score)]


def _ridge(prediction: Prediction) -> Statement:
    """Where the two scores disagree, the headline gives both."""
    scores, crossed = prediction.comparison.held_out, prediction.comparison.cross_replicate
    score, outcome = scores[RIDGE], gain_verdict(scores[RIDGE])
    words = {"gain": "a gain over", "no gain": "no gain over", "loss": "a loss against"}
    headline = f"{words[outcome].capitalize()} ridge regression."
    if crossed and (other := gain_verdict(crossed[RIDGE])) != outcome:
        headline = (
            f"From one scan, {words[outcome]} ridge regression; "
            f"where the scans' errors cancel, {words[other]} it."
        )
    detail = f"Ridge reaches an R² of {decimal(score.r2)}; the difference is {_gain(score)}."
    if _shares_errors(prediction) and outcome == "loss":
        detail += " Ridge also predicts the error that Y shares with X, which this model removes."
    if PLUG_IN in scores:
        detail += f" The plug-in estimator reaches {decimal(scores[PLUG_IN].r2)}."
    return Statement(headline, detail)


def _favoured(prediction: Prediction) -> list[Statement]:
    if not prediction.favoured or prediction.model.effect.coefficients.size == 1:
        return []
    if not prediction.model.effect.coefficients.any():
        return [Statement("The model does not use X.", "No fit predicted better than none.")]
    weights = sorted(prediction.favoured.items(), key=lambda item: -item[1])
    best, most = weights[0]
    shares = [f"{w:.0%} on {STRUCTURES[name]}" for name, w in weights if w >= MINOR_WEIGHT]
    headline = f"For prediction, the data favoured {STRUCTURES[best]}."
    if best == "null":  # not to be read as "there is no effect"
        headline = "For prediction, the model makes little use of X."
    elif most < 0.5:
        headline = "For prediction, the data favoured no one structure."
    return [
        Statement(
            headline,
            "The model averages several kinds of fit, weighted by how well they predict held-out "
            f"people: {listed(shares)}. "
            "The weights are no test: kinds that predict alike can trade them.",
        )
    ]


def _shares_errors(prediction: Prediction) -> bool:
    noise = prediction.prepared.noise
    return noise is not None and noise.cross is not None and bool(noise.cross.any())
