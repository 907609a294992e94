"""The tables of a report's results, as rows of text by their headings."""

import numpy as np

from eivfit.report.study.found import found_clusters, found_tests, leading, shown
from eivfit.report.study.numbers import decimal, interval, number, p_value
from eivfit.report.study.wording import LIMITS, Wording
from eivfit.study.effects.checks import Removal
from eivfit.study.effects.estimates import Effect, Estimates

type Table = list[dict[str, str]]
MOST_LISTED = 6  # rows of a table whose whole is in a file


def effects_table(estimates: Estimates, words: Wording) -> Table:
    if not (effects := shown(estimates)):
        return []
    scale, clusters, table = words.scale(effects), found_clusters(estimates), []
    for place, (effect, size) in enumerate(zip(effects, scale.texts(), strict=True)):
        name = "Peak of the cluster" if len(clusters) else "Effect"
        row = {name: words.pair(effect), scale.name: "{} ({})".format(*size)}
        row |= _in_units(effect, words) | {"n": f"{effect['n']:,.0f}"}
        if len(clusters):
            row["Cluster's size"] = f"{clusters['size'].iloc[place]:,}"
            row["Cluster's p"] = p_value(clusters["p"].iloc[place])
        else:
            row["p"] = p_value(effect["p"])
            for name, column in [("q", "q"), ("Family-wise p", "p_familywise")]:
                if estimates.n_tested > 1 and column in estimates.values:
                    row[name] = p_value(effect[column])
        if estimates.correlated is not None:
            other = estimates.correlated.effect(effect.row, effect.response)
            slope = next(iter(_in_units(other, words).values()))
            row["If errors correlate"] = f"{slope}, q {p_value(other['q'])}"
        table.append(row)
    return table


def _in_units(effect: Effect, words: Wording) -> dict[str, str]:
    name, values = "Slope", np.array([effect[column] for column in (*LIMITS, "uncorrected")])
    if words.family:
        with np.errstate(over="ignore"):
            name, values = f"{words.family.ratio} for one unit", np.exp(values)
    estimate, lower, upper, before = values
    earlier = {"Before correcting for error": number(before, (upper - lower) / 2)}
    return {name: interval(estimate, lower, upper)} | (earlier if words.corrected else {})


def tests_table(estimates: Estimates, words: Wording) -> Table:
    most = min(len(found_tests(estimates)) + 1, MOST_LISTED)
    return [
        {
            "Test of the whole term": f"{test['term']} → {words.y.place(test['response'])}",
            "p": p_value(test["p"]),
            "q": p_value(test["q"]),
        }
        for _, test in estimates.tests.nsmallest(most, "p").iterrows()
    ]


def removals_table(removals: list[Removal], words: Wording) -> Table:
    return [
        {
            "Effect": words.pair(removal.effect, whole=True),
            "Slope": interval(*(removal.effect[end] for end in LIMITS)),
            "Person": removal.person,
            "Slope without them": interval(removal.estimate, removal.lower, removal.upper),
            "p without them": p_value(removal.p),
        }
        for removal in removals
    ]


def sensitivity_table(words: Wording) -> Table:
    return [
        {"Effect": words.pair(curve.effect, whole=True)}
        | {
            f"Reliability {reliability:.1g}": "unbounded" if np.isnan(own[0]) else interval(*own)
            for reliability, *own in np.c_[
                curve.reliability, curve.estimate, curve.lower, curve.upper
            ][:1:-2]
        }
        for curve in words.study.checks.curves
    ]


def errors_table(words: Wording) -> Table:
    """The variables of the clearest effects, the noisy confounds, and then the least reliable."""
    if (errors := words.study.reliabilities) is None:
        return []
    effects = [effect for e in words.study.findings.marginal for effect in leading(e, 1)]
    named = [words.x.names[e.label["variable"]] for e in effects if e.label["variable"] >= 0]
    named += [words.y.names[effect.response] for effect in effects]
    errors = errors[errors["error_sd"] > 0].sort_values("reliability", kind="stable")
    first = errors["covariate"].isin(named) | (errors["role"] == "confound")
    table = []
    for _, row in errors.iloc[
        np.argsort(~first.to_numpy(), kind="stable")[:MOST_LISTED]
    ].iterrows():
        reach = (
            ""
            if np.isnan(row["reliability_lower"])
            else " ({reliability_lower:.2f} to {reliability_upper:.2f})"
        )
        table.append(
            {
                "Variable": f"{row['covariate']} ({row['role']})",
                "Error (s.d.)": number(row["error_sd"]),
                "Reliability": ("{reliability:.2f}" + reach).format_map(row),
            }
        )
    return table


def components_table(words: Wording) -> Table:
    findings = words.study.findings
    if (found := findings.components) is None:
        return []
    names = {"X": findings.marginal[0].names.__getitem__, "Y": words.y.place}
    table = []
    for k in range(found.count):
        row = {
            "Component": f"{k + 1}",
            "Share": f"{found.share[k]:.0%}",
            "p": p_value(found.pvalues[k]),
        }
        for letter, own in [("X", found.x.estimate[k]), ("Y", found.y.estimate[k])]:
            largest = np.argsort(-np.abs(own), kind="stable")[:3]
            loadings = (f"{names[letter](j)} ({number(own[j], 0.1)})" for j in largest)
            row[f"Largest loadings in {letter}"] = ", ".join(loadings)
        table.append(row)
    return table


def scores_table(scores: list[dict]) -> Table:
    """From summary.json's rows, of which the first is the study's own model."""
    table = []
    for row in scores:
        r2, gain = (
            "{} ({} to {})".format(*(decimal(row[name + end]) for end in ("", "_low", "_high")))
            for name in ("r2", "gain")
        )
        against = f"{gain}: {row['verdict']}" if table else "this is the model"
        table.append({"Method": row["method"], "R²": r2, "The model's gain over it": against})
    return table
