# %% [markdown]
# # Where the low-rank theorems apply, and how tight they are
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
# ## The statements
#
# **We reconstructed these from the paper's proofs**, and the settings are ours. Let $R_q$ be the
# sum of the $q$th powers of the singular values of $\Theta^*$, which for $q=0$ is its rank. Suppose
# that the curvatures $\alpha_1$ and $\alpha_2$ and the tolerance $\tau$ satisfy, for every matrix
# $\Delta$,
#
# $$\alpha_1\|\Delta\|_F^2-\tau\|\Delta\|_*^2\le\langle\Gamma\Delta,\Delta\rangle
# \le\alpha_2\|\Delta\|_F^2+\tau\|\Delta\|_*^2.$$
#
# - *Theorem 1.* If $\lambda\ge2\max(\mathrm{dev},\tau\omega)$, a global minimiser's squared
#   Frobenius error is at most $544R_q(\lambda/\alpha_1)^{2-q}$, and its nuclear-norm error at most
#   $(4+32\sqrt{17})R_q(\lambda/\alpha_1)^{1-q}$.
# - *Theorem 2.* If $\lambda$ is twice as large again and $\tau$ is tiny, each step of proximal
#   gradient shrinks the objective's gap to its minimum by a factor $\kappa<1$. The gap goes from
#   $\delta_0$ to any $\delta\ge8\xi\bar\varepsilon^2/(1-\kappa)$ in $T$ steps: a *descent* term
#   $\log(\delta_0/\delta)/\log(1/\kappa)$, and an *epochs* term if $\tau>0$. The squared distance
#   to the minimiser is then at most a *gap* term $4\delta/\alpha_1$, and a *cone* and a
#   *statistical* term if $\tau>0$. Here $\xi$, about $5\tau$, is what the tolerance can add in a
#   step, and $\bar\varepsilon$ is the statistical precision. The
#   [notation](../../figures/notation.html) has each formula. **We added the hypothesis**
#   $\lambda\ge32\xi\omega/(1-\kappa)$, which
#   [its proof needs](../../figures/statements.html#b-theorem-2).
# - *Propositions 1 to 4.* With noise or with missing values, $\tau$ is of order
#   $d_2^2\max(d_1,d_2)/n$, and the deviation of order $\phi\sqrt{\max(d_1,d_2)/n}$. The scale
#   $\phi$ has a *response* term, from the noise in $Y$, and a *corruption* term.
#
# The extreme eigenvalues of $\Gamma$ give the least valid $\tau$, so each hypothesis is checked on
# each sample. A case counts only if it could have failed: a bound that every feasible point obeys
# tests nothing. A term of a bound is tested only if the bound fails without it.

# %% tags=["parameters"]
job = {}

# %%
from matplotlib.lines import Line2D

from eivfit.papers.tally import WHOLE
from eivfit.report.notebook import Run
from eivfit.report.style import BLACK, BLUE, GREEN, GREY, PURPLE, VERMILION, band, panels, shades

run = Run(job)
settings, table = run.settings, run.bounds
run.say(f"""**The set-up.** There are {settings["covariates"]} covariates and
{settings["responses"]} responses, and problems up to {max(settings["wider"])} times
as wide. The covariates get noise of standard deviation {settings["noise_sd"]}, or lose
{settings["missing_rate"]:.0%} of their entries. The truth has the singular values
{settings["singular_values"]} ($q=0$), or ones that fall as $j^{{-{1 / settings["q"]:g}}}$
($q={settings["q"]}$). Each theorem gets the least penalty that it allows,
$\\alpha_1=\\lambda_{{\\min}}(\\Sigma_x)/2$ and $\\alpha_2=3\\lambda_{{\\max}}(\\Sigma_x)/2$,
from the least and the greatest eigenvalue of the error-free covariates' covariance $\\Sigma_x$.
Theorem 2 is tried again with the largest $\\tau>0$ that it admits. Panels c and d have a mark for
each setting that its verdicts count, and panels a and b a square for each wider problem that
they count. In panel f the unnamed constant is taken as 1. Bounds are medians of
{settings["replicates"]} draws, and observed values are means with bands of two standard errors.""")

# %%
SERIES = {
    ("additive", "exact"): (BLUE, "Additive noise, $q=0$"),
    ("additive", "near"): (GREEN, f"Additive noise, $q={settings['q']}$"),
    ("missing", "exact"): (VERMILION, "Missing values, $q=0$"),
    ("missing", "near"): (PURPLE, f"Missing values, $q={settings['q']}$"),
}
PANELS = {  # title, label
    "frobenius": ("a  Theorem 1", r"$\|\hat\Theta-\Theta^*\|_F$"),
    "nuclear": ("b  Theorem 1", r"$\|\hat\Theta-\Theta^*\|_*$"),
    "deviation": ("f  Propositions 2 and 4", r"Deviation $\|\Upsilon-\Gamma\Theta^*\|$"),
}

figure, (frobenius, nuclear, steps, distance, curvature, deviation) = panels(2, 3, height=2.7)
whole = table[table.dropped == WHOLE]
for panel, statement in zip([frobenius, nuclear, deviation], PANELS, strict=True):
    rows = whole[whole.statement == statement]
    if panel is deviation:
        rows = rows.assign(x=rows.n / rows[["covariates", "responses"]].max(axis=1), wider=False)
        panel.set_xlabel(r"$n/\max(d_1,d_2)$")
    else:
        rows = rows.assign(x=rows.n, wider=rows.covariates > settings["covariates"])
        panel.set_xlabel("Sample size $n$")
        panel.axhline(rows.ceiling[~rows.wider].max(), color=GREY, ls=":", lw=1)
    for (corruption, truth), (colour, _) in SERIES.items():
        series = rows[(rows.corruption == corruption) & (rows.truth == truth)].sort_values("x")
        curve, wider = series[~series.wider], series[series.wider & (series.tested > 0)]
        tested = curve.tested > 0
        band(panel, curve.x, curve.observed_mean, curve.observed_se, color=colour, lw=1)
        panel.plot(curve.x, curve.bound, "--", color=colour, lw=0.8)
        panel.plot(curve.x[tested], curve.bound[tested], "o", color=colour)
        panel.plot(curve.x[~tested], curve.bound[~tested], "o", color=colour, mfc="white", mew=0.7)
        panel.plot(wider.x, wider[["bound", "observed"]], "s", color=colour)
    title, label = PANELS[statement]
    panel.set(title=title, ylabel=label, xscale="log", yscale="log")

TUNINGS = {
    "iteration": ("o", r"Least valid $\tau$"),
    "positive tolerance": ("^", r"Largest $\tau$"),
}
for panel, statement, letter in (steps, "steps", "c"), (distance, "distance", "d"):
    tested = whole[(whole.statement == statement) & (whole.tested > 0)]
    for (corruption, truth, tuning), rows in tested.groupby(["corruption", "truth", "tuning"]):
        colour, marker = SERIES[corruption, truth][0], TUNINGS[tuning][0]
        panel.plot(rows.n, rows.looseness, marker, color=colour, alpha=0.8)
    for marker, label in TUNINGS.values():
        panel.plot([], [], marker, color=GREY, label=label)
    panel.axhline(1, color=GREY, lw=0.6)
    panel.sharex(frobenius)
    title = f"{letter}  Theorem 2, {tested.tested.sum()} cases"
    panel.set(title=title, xlabel="Sample size $n$", yscale="log")
    panel.set_ylabel(f"{statement.capitalize()}: bound ÷ observed")
steps.legend(loc="lower left", bbox_to_anchor=(0, 0.05))

widths = whole[whole.statement == "tolerance"].groupby("covariates")
for colour, (d, rows) in zip(shades(widths.ngroups), widths, strict=True):
    for corruption, style in {"additive": "-", "missing": "-."}.items():
        curve = rows[rows.corruption == corruption]
        label = f"$d_1$ = {d}" if corruption == "additive" else None
        curvature.plot(curve.n / d, curve.constant, style, color=colour, lw=1, label=label)
curvature.plot([], [], "-.", color=GREY, lw=1, label="missing")
curvature.set(title="e  Propositions 1 and 3", xlabel="$n/d_1$, one response", xscale="log")
curvature.set_ylabel(r"Constant that $\tau$ needs")
curvature.legend(loc="upper right", handlelength=1.4, borderaxespad=0, labelspacing=0.2)

keys = [Line2D([], [], color=colour, label=label) for colour, label in SERIES.values()] + [
    Line2D([], [], color=BLACK, label="Observed"),
    Line2D([], [], color=GREY, ls=":", label="True of any feasible point"),
    Line2D([], [], color=BLACK, ls="--", marker="o", label="Bound, could have failed"),
    Line2D([], [], color=BLACK, ls="--", marker="o", mfc="white", label="Bound, could not"),
]
figure.legend(handles=keys, loc="outside lower center", ncols=4)
run.save(figure, table)

# %% [markdown]
# ## What it shows
#
# An indefinite $\Gamma$ forces $\tau>\alpha_1$. For $q=0$ that puts Theorem 1's bound above the
# error of every feasible point, and rules out $\kappa<1$, whatever the settings.
#
# The propositions name no constants, so we ask whether one constant serves at every size. Panel e
# has one response, since with more their hypothesis asks for so many rows that $\tau=0$ would do.
# The [printed proofs](../../figures/statements.html#b-proposition-2) of Propositions 2 and 4 keep a
# term that does not shrink with $n$, so their rate needed checking.
