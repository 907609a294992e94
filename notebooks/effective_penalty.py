# %% [markdown]
# # Two parameters act as one penalty
#
# ## The estimator
#
# The model is $y = X\theta^\circ + \text{noise}$, with $n$ rows and $d$ covariates whose second
# moments are $\Sigma$. With $S = X^\top X/n$ and $Z = X^\top y/n$, the error-in-operator estimate
# $\hat\theta$ of Noskov, Puchkin and Spokoiny (paper A) minimises, over $\theta$, $\eta$ and $A$,
#
# $$\|Z-\eta\|^2 + \|\eta-A\theta\|^2 + \mu^2\|S-A\|_F^2 + \lambda\|\theta\|^2.$$
#
# With $\mu=\infty$ it is the *plug-in* estimate $(S^2+2\lambda I)^{-1}SZ$. Its *excess risk* is
# $\|\Sigma^{1/2}(\hat\theta-\theta^\circ)\|^2$. See also the
# [notation](../../figures/notation.html).
#
# ## The claim
#
# This result is ours, not the paper's. For any $\lambda$ and $\mu$, the global minimiser is the
# plug-in estimate $\theta = (S^2 + \kappa I)^{-1}SZ$, where $\kappa$ is the one positive root of
#
# $$\kappa = \lambda\left(2 + \frac{\|\theta\|^2}{\mu^2}\right)
# - \frac{\|Z - S\theta\|^2}{2\mu^2 + \|\theta\|^2}.$$
#
# So the two parameters act as one, the effective penalty $\kappa/2$. The test is the paper's
# [Algorithm 1](operator_convergence.html), which knows nothing of $\kappa$: its limits should lie
# on the plug-in's path.
#
# ## The set-up
#
# The design is the paper's (24): covariate $k$ is $k^{-1/8}\sin(\pi k \xi_k)$ with $\xi_k$ uniform
# on $[-1, 1]$, $\theta^\circ_k = k^{-3}$, and the noise is Gaussian.

# %% tags=["parameters"]
job = {}

# %%
from matplotlib.ticker import LogLocator

from eivfit.papers.tex import number
from eivfit.report.notebook import Run
from eivfit.report.style import GREY, band, panels, shades

run = Run(job)
settings, table = run.settings, run.estimates
run.say(
    f"There are {settings['covariates']} covariates, noise of standard deviation "
    f"{settings['noise_sd']}, and {settings['replicates']} replicates. "
    f"The sample size is {settings['sample_size']}. Panel a shows means, with two standard errors; "
    "panels b and c show the first replicate."
)

# %%
figure, (penalty, path, gap) = panels(1, 3)
series = dict(list(table.groupby("series")))
curve = series["path"]
path.plot(curve.effective_alpha, curve.risk, color=GREY, lw=1, label="plug-in")
for alpha, color in zip(sorted(settings["alphas"]), shades(len(settings["alphas"])), strict=True):
    rows, limits = (series[name][series[name].alpha == alpha] for name in ("penalty", "algorithm"))
    errors = rows.effective_alpha_se
    band(penalty, rows.mu, rows.effective_alpha, errors, color=color, label=number(alpha))
    path.plot(limits.effective_alpha, limits.risk, "o", color=color, ms=4)
    gap.plot(limits.mu, limits.nominal_gap, "o--", color=color, mfc="none", lw=0.8)
    gap.plot(limits.mu, limits.gap.clip(lower=1e-16), "o-", color=color, lw=0.8)
path.plot([], [], "o", color=GREY, ms=4, label="Algorithm 1's limits")
gap.plot([], [], "o--", color=GREY, mfc="none", lw=0.8, label="plug-in at $\\lambda$")
gap.plot([], [], "o-", color=GREY, lw=0.8, label="plug-in at $\\kappa/2$")
penalty.set(title="a  The effective penalty", xlabel="$\\mu$", ylabel="$\\kappa/2$")
path.set(title="b  One path for all $(\\lambda, \\mu)$", xlabel="$\\kappa/2$", ylabel="Excess risk")
gap.set(title="c  Distance from the limit", xlabel="$\\mu$", ylabel="Relative distance")
for axes in penalty, path, gap:
    axes.set(xscale="log", yscale="log")
path.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
path.yaxis.set_major_formatter("{x:g}")
path.minorticks_off()
gap.set_xticks(settings["checked_mus"], [f"{mu:g}" for mu in settings["checked_mus"]])
gap.minorticks_off()
penalty.legend(title="$\\lambda$", loc="lower left", borderaxespad=0.2, handlelength=1)
path.legend(loc="upper left", handlelength=1, borderaxespad=0.2)
gap.legend(loc="center")
run.save(figure, table)

# %% [markdown]
# ## What it shows
#
# For large $\mu$ the effective penalty is $\lambda$. As $\mu$ falls the data take it over. No pair
# $(\lambda, \mu)$ gives a fit that the plug-in cannot, which is why `ErrorInOperatorCV` tunes one
# number.
