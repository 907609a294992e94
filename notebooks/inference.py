# %% [markdown]
# # Which effects are real, and how sure
#
# **The question.** Noise in a covariate does more than shrink its slope: part of its effect leaks
# to the covariates that correlate with it. More data then make least squares surer of effects that
# are not there. The textbook correction subtracts the errors' covariance, but becomes unstable once
# there are many covariates for the rows. `CorrectedLinearRegression` subtracts a little less, by an
# amount that it computes. Do its 95% intervals cover, and are they short? This experiment is ours.
#
# A study of many responses also leans on the far tail of each test. There the classical t test
# fails when a small group varies more, or the responses are skewed, and robust (HC2) standard
# errors fail when the group happens to have no events.

# %% tags=["parameters"]
job = {}

# %%
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from eivfit.papers.tex import span
from eivfit.report.notebook import Run
from eivfit.report.style import BLUE, GREEN, GREY, ORANGE, PAGE_WIDTH, PURPLE, VERMILION, band

run = Run(job)
settings, table = run.settings, pd.concat([run.estimates, run.own], ignore_index=True)
run.say(f"""**The set-up.** There are $d_1$ Gaussian covariates; those $k$ places apart correlate
at ${settings["correlation"]}^k$. Every other one has an effect, all of one size; together they
explain {settings["signal"] / (1 + settings["signal"]):.0%} of the response's variance. Each is
measured with independent error, at a reliability of {settings["reliability"]}, and the corrections
are told the errors' variance. Least squares and the textbook correction have sandwich standard
errors. Lines are over {settings["replicates"]} draws, bands are two standard errors, and dotted
lines mark 5% and 95%.

Panels g and h compare a group with the other people on 100 independent responses, beside one
confound. A finding is one whose false discovery rate, by Benjamini and Hochberg, is at most 5%. In
panel h five of the responses have an effect. Rare events befall 5% of the people, and a response
that is mostly zero is log-normal in 10% of them.""")

# %%
METHODS = {
    "least squares": {"label": "Least squares", "color": VERMILION, "marker": "^"},
    "textbook": {"label": "Textbook correction", "color": ORANGE, "marker": "s"},
    "corrected": {"label": "CorrectedLinearRegression", "color": BLUE, "marker": "o", "lw": 2},
} | run.own_styles()
MEASURES = {
    "false_positives": ("Zero effects declared", 0.05),
    "coverage": ("Real effects covered", 0.95),
    "width": ("Median width ÷ effect", None),
}
by_n, by_ratio = (table[table.sweep == sweep] for sweep in ("n", "ratio"))
sweeps = [
    (by_n.assign(x=by_n.n), f"Rows $n$, with $d_1={settings['covariates']}$", "log"),
    (
        by_ratio.assign(x=by_ratio.covariates / by_ratio.n),
        f"$d_1/n$, with $n={settings['n']}$",
        "linear",
    ),
]

figure = Figure(figsize=(PAGE_WIDTH, 7.2), layout="constrained")
upper, lower = figure.subfigures(2, height_ratios=[1.8, 1])
axes = upper.subplots(2, 3).ravel()
cells = [(sweep, measure) for sweep in sweeps for measure in MEASURES]
for panel, letter, ((rows, label, scale), measure) in zip(axes, "abcdef", cells, strict=True):
    title, nominal = MEASURES[measure]
    for method, style in METHODS.items():
        curve = rows[rows.method == method]
        band(panel, curve.x, curve[measure], curve.get(f"{measure}_se", 0), **style)
    panel.set(title=f"{letter}  {title}", xlabel=label, xscale=scale)
    panel.xaxis.set_major_formatter("{x:g}")
    if nominal is None:
        panel.set_yscale("log")
        panel.yaxis.set_major_formatter("{x:g}")
    else:
        panel.axhline(nominal, color=GREY, ls=":", lw=1, zorder=0)
        panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
upper.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)

TESTS = {
    "classical": {"label": "Classical t test", "color": PURPLE, "marker": "v"},
    "HC2": {"label": "HC2", "color": GREEN, "marker": "D"},
    "corrected": {"label": "CorrectedLinearRegression", "color": BLUE, "marker": "o"},
}
designs, (noise, power) = settings["designs"], lower.subplots(1, 2, sharey=True)
for shift, (method, style) in zip((-0.22, 0, 0.22), TESTS.items(), strict=True):
    rows = table[table.method == method].set_index("sweep").loc[list(designs)]
    for panel, share in (noise, "false_findings"), (power, "power"):
        places, error = np.arange(len(rows)) + shift, 2 * rows[f"{share}_se"]
        panel.errorbar(rows[share], places, xerr=error, ls="", lw=0.8, ms=4, **style)
names = [f"{name},\n{design['group']} of {design['n']}" for name, design in designs.items()]
noise.set_yticks(range(len(names)), names)
noise.invert_yaxis()
noise.axvline(0.05, color=GREY, ls=":", lw=1, zorder=0)
noise.set_title("g  Studies of pure noise with a finding")
power.set_title("h  Real effects found")
for panel in noise, power:
    panel.set_xlim(-0.03, 1.03)
    panel.xaxis.set_major_formatter(PercentFormatter(1))
    panel.hlines(np.arange(1, len(names)) - 0.5, -0.03, 1.03, color="0.92", lw=0.8)
lower.legend(*noise.get_legend_handles_labels(), loc="outside lower center", ncols=3)
run.save(figure, table)

# %%
lines = "\n".join(
    f"| {METHODS[method]['label']} | {span(rows.false_positives, '.1%')} | "
    f"{span(rows.coverage, '.1%')} | {span(rows.slope, '.2f')} | {span(rows.unbounded, '.0%')} |"
    for method, rows in table.dropna(subset="coverage").groupby("method")
)
run.say(f"""**What it shows.** These are the ranges over the settings of panels a to f.

| method | zero effects declared | real effects covered | median slope ÷ truth | unbounded |
|---|---|---|---|---|
{lines}

An interval that covers nearly always is not better than one that covers 95% of the time: panels c
and f show what it costs in width. Likewise, the power of a test that fails in panel g is no merit.
Clusters, missing values and noise estimated from rescans are measured by
`benchmarks/inference.py`.""")
