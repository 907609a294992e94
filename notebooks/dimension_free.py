# %% [markdown]
# # The risk does not grow with the dimension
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
# [Corollary 2.7](operator_bounds.html) bounds the root of the excess risk by a bias, a noise, a
# design and a remainder term. They depend on the eigenvalues $\sigma_j$ of $\Sigma$ through sums
# such as $\sum_j\sigma_j/\sigma_1$, and never on $d$ itself. If the eigenvalues are summable,
# neither the bound nor the risk should grow with $d$.
#
# ## The set-up
#
# The covariates are independent Gaussians with variances $\sigma_j$ that fall as a power of $j$,
# and $\theta^\circ_j = 1/j$. Each $d$ takes the leading columns of one wide sample. The corollary
# needs a huge $n$, for which the sample moments are drawn directly, from their Wishart law.

# %% tags=["parameters"]
job = {}

# %%
from itertools import cycle

from eivfit.papers.tex import number
from eivfit.report.notebook import Run
from eivfit.report.style import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, VERMILION, band, panels

run = Run(job)
settings, table = run.settings, run.bounds
small, huge = (table[table.regime == regime] for regime in ("small", "huge"))
run.say(rf"""The noise has standard deviation {settings["noise_sd"]}, $\mu$ is
{number(settings["mu"])}, and there are {settings["replicates"]} replicates. $\lambda$ is
{number(settings["small"]["alpha"])} at the small $n$ and {number(settings["huge"]["alpha"])} at the
huge one, where the simulation stops at $d$ = {settings["widest_moments"]:,}. Bands are two standard
errors.""")

# %%
figure, (risk, leading, terms) = panels(1, 3)
for (decay, rows), color in zip(small.groupby("decay"), cycle([VERMILION, BLUE, GREEN])):
    label = rf"$\sigma_j = j^{{-{decay:g}}}$"
    band(risk, rows.d, rows.risk, rows.risk_se, color=color, label=label)
    risk.plot(rows.d, rows.closed_form, "o", color=color, mfc="none", ms=4)
    leading.plot(rows.d, rows.bias + rows.noise + rows.design, "--", color=color, label=label)
risk.plot([], [], "o", color=GREY, mfc="none", ms=4, label="closed form")

rows = huge[huge.decay == huge.decay.max()]
terms.plot(rows.d, rows.risk**0.5, "o", color=BLACK, ms=4, mfc="none", label="root of the risk")
for term, color in {"bias": BLUE, "remainder": PURPLE, "noise": ORANGE, "design": GREEN}.items():
    terms.plot(rows.d, rows[term], color=color, label=term)


def title(words, rows):
    met = "met" if rows.applies.all() else "not met"
    return f"{words}, $n$ = {number(rows.n.max())}\n(hypotheses {met})"


risk.set(title=f"a  Risk, $n$ = {number(small.n.max())}", ylabel="Excess risk")
leading.set(title=title("b  Bound", small), ylabel="Bias, noise and design terms")
terms.set(title=title("c  Bound", huge), ylabel="Each term")
terms.set_ylim(rows[["noise", "design", "remainder"]].min(axis=None) / 100, 5 * rows.bound.max())
for axes in risk, leading, terms:
    axes.set(xscale="log", yscale="log", xlabel="Covariates $d$")
risk.legend(loc="center right")
leading.legend(loc="upper left")
terms.legend(loc="lower center", ncols=2, handlelength=1, columnspacing=0.6, borderaxespad=0)
run.save(figure, table)

# %% [markdown]
# ## What it shows
#
# The spectrum that is not summable is the control: there, added covariates do cost. At the huge $n$
# the error is nearly all bias, which says nothing of the other terms, so panel c draws each term on
# its own. All $d$ share their draws, so the simulated risks err together.
