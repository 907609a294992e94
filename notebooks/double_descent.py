# %% [markdown]
# # Refitting the operator lowers the double-descent peak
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
# With too small a penalty, the risk peaks where $n$ equals $d$: this is *double descent*. Let
# $\lambda_{\mathrm{opt}}$ be the plug-in's best penalty. The paper reports that a finite $\mu$
# lowers the peak when $\lambda < \lambda_{\mathrm{opt}}$, and has no effect otherwise (its Figure
# 2, right).
#
# ## The set-up
#
# The design is the paper's (24): covariate $k$ is $k^{-1/8}\sin(\pi k \xi_k)$ with $\xi_k$ uniform
# on $[-1, 1]$, $\theta^\circ_k = k^{-3}$, and the noise is Gaussian. At each $n$,
# $\lambda_{\mathrm{opt}}$ is the point of the paper's grid with the least mean risk. At multiples
# of it, $\mu$ is tuned in the same way: first on the paper's grid, which starts at 1, and then on
# that grid continued downwards.

# %% tags=["parameters"]
job = {}

# %%
from matplotlib.lines import Line2D

from eivfit.papers.tex import number
from eivfit.report.notebook import Run
from eivfit.report.style import BLUE, GREY, VERMILION, band, panels, shades

run = Run(job)
settings, table = run.settings, run.bounds
run.say(
    f"There are {settings['covariates']} covariates, noise of standard deviation "
    f"{settings['noise_sd']}, and {settings['replicates']} replicates. "
    rf"The search for the best $\lambda$ simulates the {settings['candidates']} grid points of "
    rf"least closed-form risk. The grid of $\mu$ gains {settings['extension']} points. Bands are "
    "two standard errors."
)

# %%
figure, (sizes, peak) = panels(1, 2, height=3, width_ratios=[3, 2], sharey=True)
colors = dict(zip(sorted(settings["multiples"]), shades(len(settings["multiples"])), strict=True))
for multiple, rows in table.groupby("multiple"):
    plug_in, tuned = rows[rows.grid == "infinite"], rows[rows.grid == "paper"]
    color = colors[multiple]
    band(sizes, plug_in.n, plug_in.risk, plug_in.risk_se, color=color, ls="--", lw=0.9)
    band(sizes, tuned.n, tuned.risk, tuned.risk_se, color=color, label=number(multiple))
    sizes.plot(plug_in.n, plug_in.closed_form, "o", color=color, mfc="none", ms=4, mew=0.7)
sizes.set(title=r"a  The paper's grid of $\mu$", xlabel="Sample size $n$", yscale="log")
sizes.set_ylabel("Excess risk")
sizes.add_artist(sizes.legend(title=r"$\lambda / \lambda_{\mathrm{opt}}$", loc="upper right"))
keys = [
    Line2D([], [], color=GREY, label=r"best $\mu$"),
    Line2D([], [], color=GREY, ls="--", lw=0.9, label=r"$\mu = \infty$"),
    Line2D([], [], color=GREY, ls="", marker="o", mfc="none", ms=4, label="its closed form"),
]
sizes.legend(handles=keys, loc="lower left")

worst = table.n[table.risk.idxmax()]
for grid, label, style in (
    ("infinite", r"$\mu = \infty$", {"color": GREY, "ls": "--"}),
    ("paper", r"best $\mu \geq 1$ (paper's grid)", {"color": BLUE}),
    ("extended", r"best $\mu$, also below 1", {"color": VERMILION, "lw": 2}),
):
    rows = table[(table.n == worst) & (table.grid == grid)]
    band(peak, rows.multiple, rows.risk, rows.risk_se, label=label, marker="o", **style)
peak.set(title=f"b  At the peak, $n$ = {worst}", xscale="log")
peak.set_xlabel(r"$\lambda / \lambda_{\mathrm{opt}}$")
peak.legend(loc="lower left")
run.save(figure, table)

# %% [markdown]
# ## What it shows
#
# A smaller $\mu$ [raises the effective penalty](effective_penalty.html), so it can stand in for a
# $\lambda$ that is too small. How far it goes depends on where the grid of $\mu$ ends, as panel b
# shows. The circles in panel a come from `plug_in_risk`, with no simulation.
