# %% [markdown]
# # One default for every kind of truth
#
# **The question.** Paper B's nuclear norm suits effects of low rank, the lasso suits sparse ones,
# and ridge suits many small ones. A user seldom knows which they have. `CorrectedEnsembleCV`
# averages such fits by their corrected held-out loss. What does it lose by not being told? This
# experiment is ours, and is in neither paper.

# %% tags=["parameters"]
job = {}

# %%
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from eivfit.papers.figures.structure.experiment import KINDS
from eivfit.papers.figures.structure.peers import PEERS
from eivfit.report.notebook import Run
from eivfit.report.style import BLACK, BLUE, GREEN, GREY, ORANGE, PAGE_WIDTH, PURPLE, SKY

run = Run(job)
settings, table = run.settings, pd.concat([run.estimates, run.own], ignore_index=True)
run.say(f"""**The set-up.** {settings["n"]} people have {settings["covariates"]} covariates, whose
neighbours correlate at {settings["correlation"]}, and {settings["responses"]} responses. The
covariates are measured with independent errors, at a reliability of {settings["reliability"]}. They
explain {1 / (1 + settings["residual_sd"] ** 2):.0%} of the responses' variance.

| truth | the coefficients $\\Theta^*$ |
|---|---|
| low rank | random, of rank 3 |
| low rank, correlated residuals | the same; neighbouring responses' residuals correlate at 0.85 |
| smooth low rank | of rank 3, and alike for neighbouring covariates |
| few covariates | zero but for five covariates, whose effects have rank 2 |
| one covariate each | one effect on each response |
| dense | independent normal entries |

Every fit is tuned by cross-validation. The standard ones are fitted to the measured covariates, and
again after regression calibration, which puts each row's expected error-free values in their place.
The error is $\\mathrm{{tr}}(\\Delta^\\top\\Sigma_x\\Delta)$ for $\\Delta=\\hat\\Theta-\\Theta^*$,
relative to that of the zero estimate. Points are means of {settings["replicates"]} draws, and bars
two standard errors.""")

# %%
ENSEMBLE, SPECIALISTS = "CorrectedEnsembleCV", ["CorrectedLowRankCV", "CorrectedLassoCV"]
COLOURS = {ENSEMBLE: BLUE} | {name: style["color"] for name, style in run.own_styles().items()}
METHODS = [ENSEMBLE, *SPECIALISTS, *PEERS, *run.own_styles()]
TITLES = {"low rank, correlated residuals": "With correlated residuals"}
WEIGHTS = {
    "low_rank": ("Low rank", SKY),
    "sparse_rows": ("Few covariates", GREEN),
    "sparse_entries": ("Separate effects", ORANGE),
    "ridge": ("Ridge", PURPLE),
    "null": ("No effect", GREY),
}
ensemble = table[table.method == ENSEMBLE].set_index("truth").loc[list(KINDS)]

figure = Figure(figsize=(PAGE_WIDTH, 5.8), layout="constrained")
upper, lower = figure.subfigures(2, height_ratios=[2.7, 1])
axes = upper.subplots(2, 3, sharex=True, sharey=True).ravel()
for panel, letter, truth in zip(axes, "abcdef", KINDS, strict=True):
    for row in table[table.truth == truth].itertuples():
        colour = COLOURS.get(row.method, BLACK if row.corrected else GREY)
        place = METHODS.index(row.method)
        if row.method in PEERS:
            place += 0.17 if row.corrected else -0.17
        face = colour if row.corrected else "white"
        panel.errorbar(row.error, place, xerr=2 * row.error_se, fmt="o", c=colour, mfc=face, lw=0.8)
    panel.axvline(ensemble.error[truth], color=BLUE, lw=0.6, zorder=0)
    panel.set(title=f"{letter}  {TITLES.get(truth, truth.capitalize())}", xscale="log")
    panel.grid(axis="y", color="0.92")
axes[0].set_yticks(range(len(METHODS)), METHODS)
axes[0].invert_yaxis()
axes[0].xaxis.set(major_locator=LogLocator(subs=(1, 3)), minor_formatter=NullFormatter())
axes[0].xaxis.set_major_formatter("{x:g}")
axes[4].set_xlabel("Relative error (lower is better)")
keys = [
    Line2D([], [], ls="", marker="o", c=BLACK, label="Corrected, or after regression calibration"),
    Line2D([], [], ls="", marker="o", c=GREY, mfc="white", label="On the measured covariates"),
]
upper.legend(handles=keys, loc="outside lower center", ncols=2)

panel, left = lower.subplots(), np.zeros(len(KINDS))
for name, (label, colour) in WEIGHTS.items():
    weights = ensemble[f"weight_{name}"].to_numpy()
    panel.barh(ensemble.index.str.capitalize(), weights, left=left, color=colour, label=label)
    left += weights
panel.set(title="g  The ensemble's mean weights, for each truth", xlim=(0, 1))
panel.invert_yaxis()
lower.legend(loc="outside right center")
run.save(figure, table)


# %%
def against(truth, methods):
    rows = table[(table.truth == truth) & table.method.isin(methods)]
    best = rows.loc[rows.lag.idxmin()]
    name = best.method + (", calibrated" if best.corrected and best.method in PEERS else "")
    return f"{np.exp(-best.lag):.2f}" + (f" ({name})" if len(methods) > 1 else "")


rivals = [SPECIALISTS[:1], SPECIALISTS[1:], list(PEERS)]
lines = "\n".join(
    f"| {truth} | {' | '.join(against(truth, methods) for methods in rivals)} |" for truth in KINDS
)
run.say(f"""**What it shows.** The table gives the ensemble's error ÷ each other fit's on the same
draws, so under 1 favours the ensemble. The best standard fit is picked with hindsight.

| truth | `CorrectedLowRankCV` | `CorrectedLassoCV` | best standard fit |
|---|---|---|---|
{lines}

`benchmarks/structure.py` tries mixed truths, other sizes and missing values.""")
