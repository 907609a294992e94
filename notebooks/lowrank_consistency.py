# %% [markdown]
# # How the corrected estimator's error falls with the sample size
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
# ## The claim
#
# Take $d_1 = d_2 = d$, and let the $q$th powers of the truth's singular values have a bounded sum;
# $q = 0$ means a fixed rank. Theorem 1, with Propositions 2 and 4, makes the error
# $\|\hat\Theta-\Theta^*\|_F$ of order $(d/n)^{1/2-q/4}$. Curves for different dimensions should
# then fall on one another when drawn against $n/d$. We reconstructed these statements from the
# paper's proofs, and the settings are ours.

# %% tags=["parameters"]
job = {}

# %%
from matplotlib.lines import Line2D

from eivfit.papers.exponents import LARGE_SAMPLE
from eivfit.report.notebook import Run
from eivfit.report.style import BLACK, band, panels, shades

run = Run(job)
settings, table = run.settings, run.estimates
run.say(f"""**The set-up.** There are $d$ Gaussian covariates, neighbours correlated at
{settings["correlation"]}, and $d$ responses with noise of standard deviation
{settings["response_sd"]}. The covariates get noise of standard deviation {settings["noise_sd"]}, or
lose {settings["missing_rate"]:.0%} of their entries. The truth has the singular values
{settings["singular_values"]}, or ones that fall as $j^{{-{1 / settings["q"]:g}}}$, at the edge of
the ball with $q = {settings["q"]}$. The tuning knows the truth: $\\lambda$ is the least that
Theorem 1 allows, $2\\max(\\mathrm{{dev}},\\tau\\omega)$, or an ordinary
{settings["penalty_factor"]} times the deviation; and $\\omega$ is
{settings["radius_factor"]} times $\\|\\Theta^*\\|_*$. Lines are means of
{settings["replicates"]} draws, and bands two standard errors.""")

# %%
CORRUPTIONS = {"additive": "Additive noise", "missing": "Missing values"}
TRUTHS = {"exact": "exactly low rank", "near": "nearly low rank"}
TUNINGS = {
    "theorem": {"marker": "o", "label": "Theorem 1's penalty"},
    "ordinary": {"ls": ":", "label": "An ordinary, smaller penalty"},
}

figure, axes = panels(2, 4, height=2.1, sharex="row", sharey=True)
groups = table.groupby(["corruption", "truth"])
for top, bottom, ((corruption, truth), rows) in zip(axes[:4], axes[4:], groups, strict=True):
    for colour, (d, curves) in zip(shades(rows.d.nunique()), rows.groupby("d"), strict=True):
        for tuning, curve in curves.groupby("tuning"):
            style = TUNINGS[tuning] | {"color": colour, "label": f"$d={d}$" * (tuning == "theorem")}
            for panel, x in ((top, curve.n), (bottom, curve.n / d)):
                band(panel, x, curve.error, curve.error_se, **style)
    rate, large = 1 / 2 - rows.q.iloc[0] / 4, curve[curve.n >= LARGE_SAMPLE * d]
    guide = 1.3 * large.error.iloc[-1] * (large.n / large.n.iloc[-1]) ** -rate
    (line,) = bottom.plot(large.n / d, guide, "--", color=BLACK, lw=0.8, label=f"Slope −{rate:g}")
    bottom.legend(handles=[line], loc="lower left")
    title = f"{CORRUPTIONS[corruption]},\n{TRUTHS[truth]}"
    top.set(title=title, xlabel="Sample size $n$", xscale="log", yscale="log")
    bottom.set(xlabel="$n/d$", xscale="log")
for letter, panel in zip("abcdefgh", axes, strict=True):
    panel.set_title(f"{letter}  {panel.get_title('left')}")
for panel in axes[::4]:
    panel.set_ylabel(r"Error $\|\hat\Theta-\Theta^*\|_F\,/\,\|\Theta^*\|_F$")
axes[0].yaxis.set_major_formatter("{x:g}")
axes[0].yaxis.set_minor_formatter(lambda y, _: f"{y:g}" if f"{y:e}"[0] in "25" else "")
keys = axes[0].get_legend_handles_labels()[0]
keys += [Line2D([], [], color=BLACK, **style) for style in TUNINGS.values()]
figure.legend(handles=keys, loc="outside lower center", ncols=5)
run.save(figure, table)

# %%
errors = table.groupby(["tuning", "corruption", "truth", table.n / table.d]).error
run.say(f"""**What it shows.** The dimensions span a factor of {table.d.max() / table.d.min():g},
and at equal $n/d$ their errors differ by at most {(errors.max() / errors.min() - 1).max():.0%}.
An error of 1 is that of the zero estimate. This tests the rate only. The theorem's constants and
hypotheses have [a figure of their own](lowrank_bounds.html).""")
