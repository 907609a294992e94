# %% [markdown]
# # How fast Algorithm 1 converges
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
# The objective is not convex. The paper's Algorithm 1 minimises it by turns in $\theta$ and in $A$,
# from $A_0 = S$:
#
# $$\theta_t = (A_{t-1}^\top A_{t-1} + 2\lambda I)^{-1} A_{t-1}^\top Z, \qquad
# A_t = S + \frac{(Z - S\theta_t)\,\theta_t^\top}{2\mu^2 + \|\theta_t\|^2}.$$
#
# Theorem 3.3 gives linear convergence for large $\mu$ and $n$: each step shrinks the distance to
# $\hat\theta$ by a fixed factor. The paper adds that it is faster as $\mu$ grows. [One scalar
# equation](effective_penalty.html) gives the exact $\hat\theta$, so the distance can be measured
# here too, [where the theorem does not apply](operator_bounds.html).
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
from eivfit.report.style import panels, shades

run = Run(job)
settings, table = run.settings, run.estimates
run.say(
    f"There are {settings['covariates']} covariates, noise of standard deviation "
    f"{settings['noise_sd']}, and {settings['replicates']} replicates. "
    rf"The sample size is {settings['sample_size']}, $\lambda$ is {number(settings['alpha'])}, and "
    f"a run takes at most {settings['iterations']} steps. Curves are geometric means, with two "
    "standard errors."
)

# %%
figure, (paths, rates) = panels(1, 2, width_ratios=[3, 2])
for (mu, rows), color in zip(table.groupby("mu"), shades(table.mu.nunique()), strict=True):
    spread = 10 ** (2 * rows.log_se)
    paths.plot(rows.step, rows.distance, color=color, label=f"{mu:g}")
    low, high = rows.distance / spread, rows.distance * spread
    paths.fill_between(rows.step, low, high, color=color, alpha=0.2, lw=0)
    rates.errorbar(mu, rows.rate.iloc[0], 2 * rows.rate_se.iloc[0], fmt="o", ms=4, color=color)
paths.set(title="a  Distance to the exact minimiser", xlabel="Step $t$", yscale="log")
paths.set_ylabel(r"$\|\theta_t - \hat\theta\| \,/\, \|\hat\theta\|$")
paths.legend(title="$\\mu$", ncols=4, loc="lower right", handlelength=1, columnspacing=1)
rates.set(title="b  Rate over a run's last third", xlabel="$\\mu$", ylabel="Digits gained a step")
rates.set(xscale="log", yscale="log")
run.save(figure, table)

# %% [markdown]
# ## What it shows
#
# A straight line in panel a is linear convergence. The estimators of this package do not iterate:
# they solve the scalar equation, whatever $\mu$ is.
