# %% [markdown]
# # Real scanner noise, with a known truth
#
# **The question.** The other figures add noise that we made up: Gaussian, and of a known size. A
# scanner's is neither. Does correction still work?
#
# Two scans of one person measure the same true value. So if a region's second scan is regressed on
# its first, the slope on the true value is 1, and least squares should give the reliability in its
# place. Any other region's true slope is 0. And responses that we build from the second scans
# depend on the first through a matrix that we know.
#
# **The data** are 50 young people who were scanned twice, from Drobinin et al. (2020),
# doi:10.1002/brb3.1609. The table is that of GitHub's GitDro/YouthReliability, under the MIT
# licence. It has the thickness and the area of 68 cortical regions, and the fractional anisotropy
# of 20 tracts.

# %% tags=["parameters"]
job = {}

# %%
import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator, PercentFormatter

from eivfit.report.notebook import Run
from eivfit.report.style import BLACK, BLUE, GREEN, GREY, ORANGE, VERMILION, panels

run = Run(job)
settings, table = run.settings, pd.concat([run.estimates, run.own], ignore_index=True)
run.say(f"""**The set-up.** Each of {settings["replicates"]} random splits fits half of the people,
and takes the errors' covariance from the other half's rescans. A region's neighbour is the region
that correlates most with it in that other half. Least squares has its classical t interval. The
planted map has rank {len(settings["singular_values"])}, and leads from {settings["map_regions"]}
random regions to {settings["responses"]} responses, which get Gaussian noise of
{settings["response_sd"]} times their standard deviation. Its error is relative to that of the zero
estimate. Bars are two standard errors over splits of the same people.""")

# %%
EFFECTS = {
    "least squares": {"label": "Least squares", "color": VERMILION, "marker": "^"},
    "linear": {"label": "CorrectedLinearRegression", "color": BLUE, "marker": "o"},
}
MAPS = {
    "paper": {"label": "Paper B's estimator, oracle", "color": GREEN, "marker": "s"},
    "uncorrected": {"label": "Uncorrected, oracle", "color": ORANGE, "marker": "v"},
    "corrected": {"label": "CorrectedLowRankCV", "color": BLACK, "marker": "D"},
    "cross-validated": {"label": "Uncorrected, cross-validated", "color": GREY, "marker": "d"},
} | run.own_styles()
PANELS = {  # the methods, the title, and the right value
    "slope": (EFFECTS, "a  Median region's slope on its own first scan", 1),
    "coverage": (EFFECTS, "b  95% intervals that cover the true slope", 0.95),
    "false_positives": (EFFECTS, "c  Neighbours declared to have an effect", 0.05),
    "error": (MAPS, "d  Relative error of a planted map", 0),
}
measures = list(settings["measures"])
figure, axes = panels(2, 2, height=2.1, sharey=True)
for panel, (score, (methods, title, right)) in zip(axes, PANELS.items(), strict=True):
    for position, (method, style) in enumerate(methods.items()):
        rows = table[table.method == method].set_index("measure").loc[measures]
        places = np.arange(len(rows)) + 0.7 * ((position + 0.5) / len(methods) - 0.5)
        error = 2 * rows[f"{score}_se"]
        panel.errorbar(rows[score], places, xerr=error, ls="", lw=0.8, **{"ms": 4} | style)
    panel.axvline(right, color=GREY, ls=":", lw=1, zorder=0)
    for border in np.arange(1, len(measures)) - 0.5:
        panel.axhline(border, color="0.92", lw=0.8)
    panel.set_title(title)
for panel in axes[1:3]:
    panel.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    panel.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
axes[0].set_yticks(range(len(measures)), [name.replace(" ", "\n") for name in measures])
axes[0].invert_yaxis()
keys = [key for panel in (axes[0], axes[3]) for key in panel.get_legend_handles_labels()[0]]
figure.legend(handles=keys, loc="outside lower center", ncols=3)
run.save(figure, table)

# %% [markdown]
# ## What it shows
#
# Dotted lines mark the truth, or the nominal rate. With 25 people on each side, a corrected
# interval carries the doubt about the error's size too, and some are infinite. The planted map asks
# something else: whether the bias that correction removes outweighs the variance that it adds.
