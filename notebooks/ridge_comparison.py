# %% [markdown]
# # Error-in-operator against ridge regression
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
# Ridge regression is $(S + \tau I)^{-1}Z$. The paper reports that its estimate has a smaller risk
# (its Figure 2, left). It expects so because, for large $n$, its variance sums fourth powers of the
# small eigenvalues of $\Sigma$, where ridge's sums squares. Small means under $\tau$, and the paper
# compares the two at $2\lambda = \tau^2$.
#
# ## The set-up
#
# The design is the paper's (24): covariate $k$ is $k^{-1/8}\sin(\pi k \xi_k)$ with $\xi_k$ uniform
# on $[-1, 1]$, $\theta^\circ_k = k^{-3}$, and the noise is Gaussian. As in the paper, each
# estimator takes the grid point of least mean excess risk, which uses the truth. The two
# cross-validated curves do not: they are what `ErrorInOperatorCV` and scikit-learn's `RidgeCV`
# choose on each sample, by leave-one-out.

# %% tags=["parameters"]
job = {}

# %%
import pandas as pd

from eivfit.report.notebook import Run
from eivfit.report.style import BLACK, BLUE, GREEN, GREY, ORANGE, VERMILION, band, panels, shades

run = Run(job)
settings, table = run.settings, pd.concat([run.bounds, run.own], ignore_index=True)
run.say(
    f"There are {settings['covariates']} covariates, noise of standard deviation "
    f"{settings['noise_sd']}, and {settings['replicates']} replicates. "
    "All estimators see the same samples, so differences are paired. Bands are two standard errors."
)

# %%
figure, (risk, gain, variance) = panels(1, 3, height=3.2)
curves = dict(list(table.groupby("estimator")))
styles = {
    "ridge": {"color": VERMILION},
    "plug-in": {"color": BLUE},
    "error-in-operator": {"color": BLACK, "ls": ":"},
}
for name in "ridge", "plug-in", "error-in-operator":
    rows = curves[name]
    band(risk, rows.n, rows.risk, rows.risk_se, label=name, lw=1, **styles[name])
for name, marker in {"ridge": "x", "plug-in": "+"}.items():
    rows = curves[name]
    risk.plot(rows.n, rows.closed_form, marker, ms=4, label=f"{name}, closed form", **styles[name])
risk.set(title="a  Risk at the best penalties", ylabel="Excess risk", yscale="log")

compared = {name: styles[name] | {"label": name} for name in ("plug-in", "error-in-operator")}
compared["cross-validated"] = {"color": GREEN, "label": "plug-in, cross-validated"}
compared["cross-validated ridge"] = {"color": ORANGE, "label": "ridge, cross-validated"}
for name, style in (compared | run.own_styles("estimator")).items():
    rows = curves[name]
    band(gain, rows.n, 100 * rows.gain_on_ridge, 100 * rows.gain_on_ridge_se, **style)
gain.axhline(0, color=GREY, lw=0.6, zorder=0)
gain.set(title="b  Paired gain on the best ridge", ylabel="Fall in excess risk (%)")
if (table.gain_on_ridge < -0.2).any():  # a far worse estimator would flatten the others
    gain.set_yscale("symlog", linthresh=10)
    gain.yaxis.set_major_formatter("{x:g}")

best, fixed = curves["plug-in"], curves["matched"].groupby("penalty")
lines = [(best, "variance_gain", "each at its best penalty", {"color": BLUE, "ls": ":"})]
lines += [(best, "matched_gain", r"$2\lambda = \tau^2$, ridge's best $\tau$", {"color": BLUE})]
for (tau, rows), color in zip(fixed, shades(fixed.ngroups), strict=True):
    lines += [(rows, "matched_gain", rf"$2\lambda = \tau^2$, $\tau$ = {tau:g}", {"color": color})]
    variance.axhline(1 - rows.matched_limit.iloc[0], color=color, ls="--", lw=0.8)
for rows, column, label, style in lines:
    band(variance, rows.n, 1 - rows[column], rows[f"{column}_se"], label=label, **style)
variance.plot([], [], "--", color=GREY, lw=0.8, label="their limits as $n$ grows")
variance.axhline(1, color=GREY, lw=0.6, zorder=0)
variance.set(title="c  Variance given $X$", ylabel="Plug-in ÷ ridge")
for axes in risk, gain, variance:
    axes.set_xlabel("Sample size $n$")
    axes.legend(loc="upper left", bbox_to_anchor=(-0.1, -0.22), handlelength=1.5)
run.save(figure, table)

# %% [markdown]
# ## What it shows
#
# The risks are too close to part in panel a, so panel b shows their paired differences. Every
# error-in-operator fit [is a plug-in fit at some penalty](effective_penalty.html), which leaves
# $\mu$ little to add once $\lambda$ is tuned. The crosses in panel a come from `ridge_risk` and
# `plug_in_risk`, with no simulation.
#
# Ridge's best $\tau$ is below every eigenvalue of this design. There the plug-in shrinks less than
# ridge does at the matched penalty, so its variance is the larger. The paper's argument needs
# eigenvalues under $\tau$, so panel c also takes penalties that have many. Its curves at the best
# penalties are jagged because those move by whole steps of the grid.
