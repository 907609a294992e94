# %% [markdown]
# # How fast proximal gradient converges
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
# Proximal gradient takes a gradient step on the quadratic part, then shrinks the singular values.
# The paper's [Theorem 2](lowrank_bounds.html), which we reconstructed from its proof, says that it
# nears a global minimiser at a linear rate, until it is within the statistical precision. It asks
# for a larger penalty than one would use. And its hypotheses exclude an indefinite $\Gamma$, which
# small samples give and which makes the problem nonconvex.
#
# So this experiment is ours, and can neither confirm nor refute the theorem. It asks what happens
# at an ordinary penalty. On a log scale, linear convergence makes the optimisation error
# $\|\Theta^t-\hat\Theta\|_F$ fall along a straight line, while the statistical error
# $\|\Theta^t-\Theta^*\|_F$ levels off.

# %% tags=["parameters"]
job = {}

# %%

import numpy as np

from eivfit.papers.figures.lowrank_convergence.claims import panel_letters
from eivfit.papers.figures.lowrank_convergence.experiment import PANEL, RESOLUTION, STARTS
from eivfit.papers.tex import number
from eivfit.report.notebook import Run
from eivfit.report.style import BLACK, PALETTE, panels

run = Run(job)
settings, table = run.settings, run.estimates
run.say(f"""**The set-up.** There are {settings["covariates"]} covariates and
{settings["responses"]} responses, and the truth has rank {len(settings["singular_values"])}. The
covariates get noise of standard deviation {settings["noise_sd"]}, or lose
{settings["missing_rate"]:.0%} of their entries. $\\lambda$ is {settings["penalty_factor"]} times
the deviation, and the step is $1/\\lambda_{{\\max}}(\\Gamma)$. One start is zero. Three lie on the
edge of the feasible set: a random matrix, a random one of rank one, and the opposite of the truth.
No method can certify a global minimum for an indefinite $\\Gamma$, so $\\hat\\Theta$ is the best
point that the fast solver finds from the ends of the four runs. Errors are relative to
$\\|\\Theta^*\\|_F$ and cut off at {number(RESOLUTION)}. Lines are medians of
{settings["replicates"]} draws, and bands span the quartiles.""")

# %%
CORRUPTIONS = {"additive": "Additive noise", "missing": "Missing values"}


def quartiles(panel, curve, error, colour, **line):
    panel.plot(curve.iteration, curve[f"{error}_median"], color=colour, **line)
    low, high = curve[f"{error}_q1"], curve[f"{error}_q3"]
    panel.fill_between(curve.iteration, low, high, color=colour, alpha=0.2, lw=0)


columns = len(settings["regimes"])
figure, axes = panels(2, columns, height=2.4, sharex=True, sharey="col")
unclipped = table.optimisation_median > np.log10(RESOLUTION)
for panel, (letter, rows) in zip(axes, table.groupby(panel_letters(table)), strict=True):
    corruption, n, radius = (rows[column].iloc[0] for column in PANEL)
    for colour, start in zip(PALETTE, STARTS, strict=False):
        curve = rows[rows.start == start]
        quartiles(panel, curve, "statistical", colour, ls="--")
        style = {"label": f"Start: {start}", "lw": 2.4 if start == "zero" else 1}
        quartiles(panel, curve[unclipped[curve.index]], "optimisation", colour, **style)
    worst = rows.groupby("iteration").optimisation_worst.max()
    worst = worst[worst > np.log10(RESOLUTION)]
    panel.plot(worst, ":", color=BLACK, lw=1, label="Optimisation error of the worst run")
    panel.set_title(
        f"{letter}  {CORRUPTIONS[corruption]}, $n={n}$\n"
        rf"$\omega={radius:g}\|\Theta^*\|_*$, {rows.indefinite.iloc[0]:.0%} indefinite"
    )
for panel in axes[::columns]:
    panel.set_ylabel(r"$\log_{10}$ relative error")
for panel in axes[columns:]:
    panel.set_xlabel("Iteration $t$")
axes[0].plot([], [], color=BLACK, label=r"Optimisation error $\|\Theta^t-\hat\Theta\|_F$")
axes[0].plot([], [], color=BLACK, ls="--", label=r"Statistical error $\|\Theta^t-\Theta^*\|_F$")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
run.save(figure, table)

# %% [markdown]
# ## What it shows
#
# Where the start matters, a lower objective need not be a better estimate. A user cannot set the
# radius from the truth, which is why `CorrectedLowRank` makes $\Gamma$ definite instead.
