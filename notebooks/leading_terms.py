# %% [markdown]
# # The leading terms of the bias and the variance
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
# The paper splits the error at $\theta^*$, the estimate that the population would give. Its
# Theorems 2.3 and 2.4 say that
#
# $$\theta^* - \theta^\circ \approx b_\lambda = -2\lambda(\Sigma^2 + 2\lambda I)^{-1}\theta^\circ,
# \qquad \hat\theta - \theta^* \approx \tilde\zeta = (\Sigma^2 + 2\lambda I)^{-1}\zeta,$$
#
# the first for large $\mu$ and the second for large $n$. Here $\zeta = \Sigma(Z-S\theta^\circ) -
# \Sigma(S-\Sigma)b_\lambda - (S-\Sigma)\Sigma b_\lambda$. Its Figure 1 plots the ratio of the two
# sides' norms, which should approach one.
#
# ## The set-up
#
# The design is the paper's (24): covariate $k$ is $k^{-1/8}\sin(\pi k \xi_k)$ with $\xi_k$ uniform
# on $[-1, 1]$, $\theta^\circ_k = k^{-3}$, and the noise is Gaussian.

# %% tags=["parameters"]
job = {}

# %%

from eivfit.papers.tex import number
from eivfit.report.notebook import Run
from eivfit.report.style import GREY, band, panels, shades

run = Run(job)
settings, table = run.settings, run.estimates
run.say(
    f"There are {settings['covariates']} covariates, noise of standard deviation "
    f"{settings['noise_sd']}, and {settings['replicates']} replicates. "
    rf"The variance panels take $\mu$ = {number(settings['mu'])}, and the best $\lambda$ has the "
    "least mean risk on the paper's grid. Bands are two standard errors."
)

# %%
figure, (by_mu, by_alpha, by_n) = panels(1, 3)
bias, variance = table[table.term == "bias"], table[table.term == "variance"]
for (alpha, rows), color in zip(bias.groupby("alpha"), shades(bias.alpha.nunique()), strict=True):
    by_mu.plot(rows.mu, rows.ratio, color=color, label=number(alpha))
by_mu.set(title="a  Bias", xlabel="$\\mu$")
by_mu.set_ylabel(r"$\|\Sigma^{1/2} b_\lambda\| \,/\, \|\Sigma^{1/2}(\theta^* - \theta^\circ)\|$")
by_mu.legend(title="$\\lambda$", loc="lower right")

for (n, rows), color in zip(variance.groupby("n"), shades(variance.n.nunique()), strict=True):
    band(by_alpha, rows.alpha, rows.ratio, rows.ratio_se, color=color, label=f"{n:.0f}")
by_alpha.set(title="b  Variance", xlabel="$\\lambda$")
by_alpha.legend(title="$n$", loc="upper right", handlelength=1, labelspacing=0.2, borderaxespad=0)

optimal = variance[variance.optimal]
band(by_n, optimal.n, optimal.ratio, optimal.ratio_se, marker="o")
by_n.set(title="c  Variance at the best $\\lambda$", xlabel="Sample size $n$", ylim=(0, 1.1))
by_alpha.set_ylim(top=1.2 * variance.ratio.max())
for axes in by_alpha, by_n:
    axes.set_ylabel(r"$\|\Sigma^{1/2}\tilde\zeta\| \,/\, \|\Sigma^{1/2}(\hat\theta - \theta^*)\|$")
for axes in by_mu, by_alpha, by_n:
    axes.axhline(1, color=GREY, lw=0.6, zorder=0)
    axes.set_xscale("log")
run.save(figure, table)

# %% [markdown]
# ## What it shows
#
# A ratio under one means that the leading term understates the error. Panel a needs no sample:
# $\theta^*$ is the exact minimiser for the population. Panels b and c show how large $n$ must be
# beside $d$ before the expansion describes the fluctuation. [The bounds](operator_bounds.html) on
# the remainders ask far more.
