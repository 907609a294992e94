# %% [markdown]
# # Correction on a real study of white matter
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
# Does correction help on real data? We do not have the paper's. We use diffusion MRI tract profiles
# from Yeatman, Wandell and Mezer (Nature Communications 5, 4932, 2014), and predict the mean
# diffusivity of the right hemisphere's tracts, each in four segments, from that of the left's.
# **This design was picked from five that were tried**, so it may flatter the correction. The study
# has no repeat scans: the noise is simulated, and its variance is known. The *reliability* is the
# share of a covariate's variance that is not noise.
#
# `CorrectedLowRankCV` is the estimator above with $\Gamma$ made definite and $\lambda$
# cross-validated. `CorrectedEnsembleCV` averages low-rank, sparse and ridge fits.
# `CorrectedLinearRegression` shrinks nothing, and gives intervals.

# %% tags=["parameters"]
job = {}

# %%
import numpy as np
import pandas as pd

from eivfit.papers.tex import span
from eivfit.report.notebook import Run
from eivfit.report.style import BLACK, BLUE, GREY, PURPLE, VERMILION, band, panels

run = Run(job)
settings, table = run.settings, pd.concat([run.estimates, run.own], ignore_index=True)
parts = dict(list(table.groupby("part")))
run.say(f"""**The set-up.** Each of {settings["replicates"]} random splits holds out
{settings["test_size"]} of the people who have every tract. The covariates of the others get noise
or lose values, each class is fitted at its defaults, and it is tested on untouched rows. The
uncorrected and imputed fits are `CorrectedLowRankCV` too.
Each response is measured from its training mean, in training standard deviations. The calibration
slope regresses the held-out responses on their predictions; attenuated coefficients put it above 1.
Panels a, c and d show the change from its fit to the untouched, complete people, paired by split.
Bands and bars are two standard errors over splits of the same people: they do not say how a new
study would turn out.""")

# %%
STYLES = {
    "ensemble": {"label": "Ensemble", "color": BLACK, "marker": "s"},
    "corrected": {"label": "Low rank, corrected", "color": BLUE, "marker": "o"},
    "linear": {"label": "Corrected", "color": BLUE, "marker": "o"},
    "uncorrected": {"label": "Uncorrected", "color": VERMILION, "marker": "^"},
    "mean imputation": {"label": "Mean imputation", "color": VERMILION, "marker": "^"},
    "imputer": {"label": "IterativeImputer", "color": PURPLE, "marker": "D"},
    "untouched": {"label": "Untouched data", "color": GREY, "ls": "--"},
} | run.own_styles()
TRACTS = {"Cingulum Cingulate": "Cing. cingulate", "Cingulum Hippocampus": "Cing. hippoc."}
TRACTS |= {"Thalamic Radiation": "Thalamic rad."}
CHANGE = "Change in held-out $R^2$"


def curves(panel, part, score, **labels):
    for method, curve in parts[part].groupby("method"):
        band(panel, curve.level, curve[score], curve[f"{score}_se"], **STYLES[method])
    panel.set(xticks=curve.level, **labels)


def tracts(names):
    """Short names from labels such as 'md:Left Arcuate:1', each once."""
    short = (name.split(":")[1].split(" ", 1)[1] for name in names)
    return [TRACTS.get(name, name) for name in dict.fromkeys(short)]


figure, (noise, slope, removed, natural, heat, age, forest, recovery) = panels(4, 2, height=2.3)
curves(noise, "noise", "change", title="a  Noise added", xlabel="Reliability", ylabel=CHANGE)
curves(slope, "noise", "slope", title="b  Noise added", xlabel="Reliability")
curves(
    removed, "removed", "change", title="c  Values removed", xlabel="Share removed", ylabel=CHANGE
)
slope.set_ylabel("Calibration slope")
slope.axhline(1, color=BLACK, lw=0.6, ls=":")
for panel in (noise, slope):
    panel.invert_xaxis()
for panel in (noise, removed):
    panel.legend(loc="lower left")

kept = parts["natural"].set_index("method")
shown = {"ensemble": "Ensemble", "corrected": "Low rank", "mean imputation": "Mean imputation"}
shown |= {name: name for name in run.own_styles()}
for position, method in enumerate(shown):
    style = STYLES[method]
    natural.errorbar(position, kept.change[method], 2 * kept.change_se[method], capsize=3, **style)
natural.axhline(0, color=GREY, ls="--")
natural.set_xticks(range(len(shown)), [name.replace(" ", "\n") for name in shown.values()])
natural.set(title="d  Keeping the people who lack a tract", ylabel=CHANGE)
natural.set_xlim(-0.5, len(shown) - 0.5)

coefficients = parts["coefficients"].pivot(
    index="covariate", columns="response", values="coefficient"
)
limit = coefficients.abs().max(axis=None)
left, right = tracts(coefficients.index), tracts(coefficients.columns)
extent = (0, len(right), len(left), 0)
image = heat.imshow(
    coefficients, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto", extent=extent
)
heat.vlines(range(1, len(right)), 0, len(left), color="white", lw=1)
heat.set_xticks(np.arange(len(right)) + 0.5, right, rotation=40, ha="right", rotation_mode="anchor")
heat.set_yticks(np.arange(len(left)) + 0.5, left)
heat.set(
    title="e  Standardised coefficients", xlabel="Right tract, by segment", ylabel="Left tract"
)
figure.colorbar(image, ax=heat, pad=0.02)

ages = parts["age"]
people = ages[(ages.method == "plug-in") & (ages.target == "log age")]
for complete, label, colour, marker in (
    (1, "All tracts", BLUE, "o"),
    (0, "A tract missing", VERMILION, "^"),
):
    rows = people[people.complete == complete]
    age.plot(rows.age, rows.predicted, marker, color=colour, alpha=0.8, label=label)
age.axline((10, 10), (20, 20), color=BLACK, lw=0.6, ls=":")
age.set(
    title="f  Age, by the plug-in on log age", xlabel="Age (years)", ylabel="Held-out prediction"
)
age.legend(loc="lower right")

for (level, rows), shift, colour in zip(
    parts["effects"].groupby("level"), (0.15, -0.15), (BLUE, GREY), strict=True
):
    height = np.arange(len(rows)) + shift
    label = "As measured" if level == 1 else f"If reliability is {level:g}"
    forest.hlines(height, rows.lower, rows.upper, color=colour, lw=1)
    forest.plot(rows.effect, height, "o", color=colour, label=label)
forest.set_yticks(range(len(rows)), tracts(rows.covariate))
forest.set(title="g  Right tract on its left twin, given age", xlabel="Slope, with 95% interval")
forest.set(xlim=(0, None), ylim=(len(rows) - 0.5, -1.7))
forest.legend(loc="upper center", ncols=2, borderaxespad=0, handlelength=1, columnspacing=0.8)

curves(
    recovery, "recovery", "recovered", title="h  Those slopes, noise added", xlabel="Reliability"
)
recovery.axhline(1, color=BLACK, lw=0.6, ls=":")
recovery.set_ylabel("Share of the untouched slope")
recovery.invert_xaxis()
recovery.legend(loc="lower left")
run.save(figure, table)

# %%
ranks, effects = table["rank"][table.method == "corrected"], parts["effects"].groupby("level")
assumed, measured = (rows for _, rows in effects)
run.say(f"""**What it shows.** Fitted to untouched data, the low-rank model has a held-out $R^2$ of
{kept.r2["untouched"]:.3f}; age alone gives {kept.r2["age alone"]:.2f}. Its corrected fits have a
mean rank of {span(ranks, ".1f")}, and the fit to everyone (e) has rank
{parts["coefficients"]["rank"].max():.0f}, of a possible {len(left)}. **These data are no evidence
of low rank.** Nor are tracts missing at random: the {(people.complete == 0).sum()} people of
{len(people)} who lack one are aged {span(people.age[people.complete == 0])}.

**Effects.** Among people of the same age, a right tract's diffusivity rises by
{span(measured.effect, ".2f")} for each unit of its left twin's (g). The scanner's own error is not
known. If the reliability were {settings["assumed_reliability"]}, the slopes would be
{span(assumed.effect, ".2f")}: so a slope below one need not mean that the hemispheres differ.""")

# %%
errors = (ages.predicted - ages.age).abs().groupby([ages.target, ages.method]).agg(["mean", "sem"])
lines = "\n".join(
    f"| {target} | {method} | {row['mean']:.1f} ± {row['sem']:.1f} |"
    for (target, method), row in errors.iterrows()
)
run.say(f"""**Age** is predicted from the fractional anisotropy and mean diffusivity of every tract
in ten segments. Each person is held out in turn, and the imputation, scaling and penalty are
learnt from the others. Guessing the median age errs by
{(people.age - people.age.median()).abs().mean():.1f} years.

| fitted to | estimator | mean absolute error ± s.e. (years) |
|---|---|---|
{lines}""")
