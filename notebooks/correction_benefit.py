# %% [markdown]
# # What correction buys on brain-like data
#
# ## The estimator
#
# The model is $Y = X\Theta^* + \text{noise}$, with $n$ rows, $d_1$ covariates and $d_2$ responses.
# $X$ is seen with noise or with missing values. Li and Wu (paper B) replace $X^\top X/n$ and
# $X^\top Y/n$ by unbiased estimates $\Gamma$ and $\Upsilon$. Their estimate $\hat\Theta$ minimises
#
# $$\frac{1}{2}\langle\Gamma\Theta,\Theta\rangle-\langle\Upsilon,\Theta\rangle+\lambda\|\Theta\|_*
# \quad\text{subject to}\quad\|\Theta\|_*\le\omega,$$
#
# where $\|\Theta\|_*$ is the sum of the singular values. The *deviation*
# $\mathrm{dev}=\|\Upsilon-\Gamma\Theta^*\|$ measures the sampling noise. See also the
# [notation](../../figures/notation.html).
#
# ## The question
#
# A fit that ignores the noise in its covariates, or fills their missing values with means, is
# biased, and more people do not mend that. A corrected fit should keep improving. But correction
# also adds variance, so it need not win in small samples. This experiment is ours, not the paper's.
# It asks when correction pays, and whether it still does with nothing tuned on the truth.
#
# `CorrectedLowRankCV` is the estimator above with $\Gamma$ made definite and $\lambda$
# cross-validated. `CorrectedEnsembleCV` averages low-rank, sparse and ridge fits to the same
# corrected moments. The *reliability* of a covariate is the share of its variance that is not
# error.

# %% tags=["parameters"]
job = {}

# %%
import pandas as pd

from eivfit.report.notebook import Run
from eivfit.report.style import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, VERMILION, band, panels

run = Run(job)
settings, table = run.settings, pd.concat([run.estimates, run.own])
run.say(f"""**The set-up.** {settings["parcels"]} parcels lie on a sphere. Their correlation falls
with distance, by a factor $e$ in {settings["signal_length"]} radians. They predict
{settings["responses"]} responses through a random matrix of rank
{len(settings["singular_values"])}, which explains {1 / (1 + settings["response_sd"] ** 2):.0%} of
the variance. The parcels then get errors that are correlated over {settings["noise_length"]}
radians, or each of {settings["regions"]} regions goes missing whole, at random. The error is
$\\mathrm{{tr}}(\\Delta^\\top\\Sigma_x\\Delta)$ for $\\Delta=\\hat\\Theta-\\Theta^*$ and the
parcels' covariance $\\Sigma_x$, relative to that of the zero estimate. Lines are means of
{settings["replicates"]} draws, and bands two standard errors.

| fit | tuned by |
|---|---|
| the two classes at their defaults, given the errors' covariance | cross-validation |
| the paper's estimator, with the true nuclear norm as radius | the truth |
| the same penalty uncorrected, missing values filled with means | the truth |
| ridge, missing values filled with means or by `IterativeImputer` | leave-one-out |
| the same penalty on the clean data | the truth |""")

# %%
METHODS = {
    "ensemble": {"label": "CorrectedEnsembleCV", "color": BLACK, "marker": "o", "lw": 2},
    "corrected": {"label": "CorrectedLowRankCV", "color": BLUE, "marker": "o", "lw": 2},
    "paper": {"label": "Paper's estimator, oracle", "color": GREEN, "marker": "s"},
    "uncorrected": {"label": "Uncorrected low rank, oracle", "color": VERMILION, "marker": "^"},
    "ridge": {"label": "Ridge", "color": ORANGE, "marker": "v"},
    "imputer": {"label": "IterativeImputer, then ridge", "color": PURPLE, "marker": "D"},
    "clean": {"label": "Clean low rank, oracle", "color": GREY, "ls": "--"},
} | run.own_styles()
noisy, incomplete = (
    table[table.corruption == corruption] for corruption in ("additive", "missing")
)
n, reliability, rate = (settings[key] for key in ("n", "reliability", "missing_rate"))
sweeps = [
    (noisy[noisy.n == n], "level", f"a  Correlated errors, $n={n}$", "Reliability of a parcel"),
    (noisy[noisy.level == reliability], "n", f"b  Reliability {reliability}", "Sample size $n$"),
    (
        incomplete[incomplete.n == n],
        "level",
        f"c  Missing regions, $n={n}$",
        "Share of regions missing",
    ),
    (
        incomplete[incomplete.level == rate],
        "n",
        f"d  {rate:.0%} of regions missing",
        "Sample size $n$",
    ),
]

figure, axes = panels(2, 2, height=2.6, sharey=True)
for panel, (rows, x, title, label) in zip(axes, sweeps, strict=True):
    for method, style in METHODS.items():
        curve = rows[rows.method == method]
        band(panel, curve[x], curve.error, curve.error_se, **style)
    panel.set(title=title, xlabel=label, yscale="log", xscale="log" if x == "n" else "linear")
axes[0].invert_xaxis()
for panel in axes[::2]:
    panel.set_ylabel("Relative error")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
run.save(figure, table)

# %% [markdown]
# ## What it shows
#
# Correction pays once the bias that it removes outweighs the variance that it adds: with many
# people, or much noise. [The real study](tractometry.html) tries real responses, and values that
# are really missing.
