# %% [markdown]
# # The paper's bounds beside what they bound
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
# ## The statements
#
# Let $\theta^*$ be the estimate that the population would give, and $U = Z - S\theta^\circ$. The
# paper splits the error into a bias and a fluctuation, whose leading terms are $b_\lambda =
# -2\lambda(\Sigma^2+2\lambda I)^{-1}\theta^\circ$ and $\tilde\zeta$, which is linear in $U$ and
# $S-\Sigma$.
#
# - Theorems 2.3 and 2.4 bound the remainders $\theta^*-\theta^\circ-b_\lambda$ and
#   $\hat\theta-\theta^*-\tilde\zeta$.
# - Theorems 2.5 and 2.6 bound $\|B(S-\Sigma)A^\top\|_F$ and $\|BU\|$ for any matrices $A$ and $B$.
# - Lemma 3.1 bounds the size of the estimate and of Algorithm 1's start, and Theorem 3.3 says that
#   the algorithm converges linearly.
# - Eq. (16) and Lemmas G.1 and G.2 simplify Corollary 2.7, and eq. (18) recalls ridge's variance.
#
# The paper's other lemmas and propositions [are not tested](../../figures/statements.html).
#
# Corollary 2.7 is the main result. With probability $1-8\delta$, the root of the excess risk is at
# most the sum of these four terms:
#
# | term | value |
# |---|---|
# | bias | $\Vert\Sigma^{1/2}b_\lambda\Vert$ |
# | noise | $4(2\sigma + C\Vert\Sigma^{1/2}b_\lambda\Vert)\sqrt{(k^*+r_4+\log(4/\delta))/n}$ |
# | design | $2C\Vert\Sigma^{3/2}b_\lambda\Vert\sqrt{(4k^*+4r_2+\log(4/\delta))/(2\lambda n)}$ |
# | remainder | from Theorems 2.3 and 2.4 |
#
# ## The set-up
#
# A bound promises something only where all its hypotheses hold. And a sum can hold because of one
# large term, whatever the others are. So we also leave out each term in turn: it is tested only if
# the bound then fails somewhere.
#
# The small Gaussian design has eigenvalues $\sigma_j = 2^{1-j}$ and $\theta^\circ_j = 1/j$. Its
# moments are drawn directly, so $n$ can be as large as the hypotheses ask. The paper's design is
# its (24), with the Gaussian values standing in for its unknown constants $C$ and $\sigma$. The
# wide design is Gaussian, with the paper's $\Sigma$ and a large effective rank. The other rows
# below change the small design so that other terms matter; they are computed with 250 digits.
# Theorems 2.5 and 2.6 get four pairs of matrices: the identity, $(\Sigma+\lambda I)^{-1/2}$, those
# of the leading term, and random ones.

# %% tags=["parameters"]
job = {}

# %%
import numpy as np

from eivfit.papers.bound_verdicts import refuted
from eivfit.papers.tally import WHOLE
from eivfit.papers.tex import formula, number, span
from eivfit.report.notebook import Run
from eivfit.report.style import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, VERMILION, panels

run = Run(job)
settings, table = run.settings, run.bounds
bounds, hypotheses = table[table.kind == "bound"], table[table.kind == "hypothesis"]
bounds = bounds[~bounds.statement.str.endswith("exactly")]  # these only serve a plainer rule
whole, mutants = bounds[bounds.dropped == WHOLE], bounds[bounds.dropped != WHOLE]
lines = "\n".join(
    f"| {design} | {rows.d.max()} | {span(rows.n)} | {span(rows.alpha)} | {span(rows.mu)} "
    f"| {rows.draws.max():.0f} |"
    for design, rows in whole[whole.statement == "Theorem 2.4"].groupby("design", sort=False)
)
run.say(rf"""| design | $d$ | $n$ | $\lambda$ | $\mu$ | draws |
|---|---|---|---|---|---|
{lines}

Throughout, $\delta$ is {number(settings["delta"])}.""")

# %%
figure, axes = panels(3, 2, height=3.1, height_ratios=[1.6, 1.1, 1])
looseness, terms, sides, corollary, by_n, by_mu = axes
CAP = 1e12  # ratios beyond this are drawn at the edge


def marks(panel, x, y, filled, color):
    panel.scatter(
        x, y, s=16, facecolors=np.where(filled, color, "white"), edgecolors=color, zorder=3
    )


tested = whole[whole.tested > 0].sort_values("statement", ascending=False)
looseness.plot(tested.looseness.clip(upper=CAP), tested.statement, "|", color=BLUE, ms=7)
looseness.set(title="a  Looseness, where tested", xlabel="Bound ÷ observed, by setting")

ratio = (mutants.bound / mutants.observed).clip(1 / CAP, CAP)
by_term = (
    mutants.assign(ratio=ratio, fails=refuted(mutants))
    .groupby(mutants.statement + ": " + mutants.dropped)
    .agg({"ratio": "min", "fails": "any"})[::-1]
)
marks(terms, by_term.ratio.clip(lower=1e-3), by_term.index, by_term.fails, BLUE)
terms.set(title="b  A term left out (filled: fails)", xlabel="Least bound ÷ observed")

for design, label, color in ("gaussian", "small Gaussian", BLUE), ("paper", "paper's", VERMILION):
    rows = hypotheses[hypotheses.design == design]
    rows = rows[rows.n == rows.n.max()][::-1]
    marks(
        sides, rows.left / rows.right, rows.statement.map(formula), rows.left <= rows.right, color
    )
    sides.plot([], [], "o", ms=4, color=color, label=f"{label}, $n$ = {number(rows.n.max())}")
sides.set(title="c  Corollary 2.7's hypotheses", xlabel="Left side ÷ right side (filled: met)")
sides.legend(loc="upper center", bbox_to_anchor=(0.1, -0.2), ncols=2, columnspacing=0.5)

parts = mutants[mutants.statement == "Corollary 2.7"]
parts = parts[parts.n == parts.groupby("design").n.transform("min")][::-1]
styles = {"bias": "o", "noise": "s", "design": "^", "remainder": "x"}
for (term, marker), color in zip(styles.items(), [BLUE, ORANGE, GREEN, PURPLE], strict=True):
    rows = parts[parts.dropped == term]
    size = (rows.share * rows.looseness).clip(lower=1e-6)
    corollary.plot(size, rows.design, marker, color=color, ms=4, mfc="none", label=term)
corollary.set(title="d  Corollary 2.7's terms", xlabel="Term ÷ observed error")
corollary.legend(loc="upper center", bbox_to_anchor=(0.3, -0.2), ncols=4, columnspacing=0.3)

for panel in looseness, terms, sides, corollary:
    panel.axvline(1, color=GREY, lw=0.6)
    panel.set_xscale("log")
    panel.grid(axis="y", color="0.92")
    panel.tick_params(axis="y", labelsize=6.5)

gaussian = whole[(whole.design == "gaussian") & (whole.alpha == settings["gaussian"]["alpha"])]
for panel, statement, x in (by_n, "Theorem 2.4", "n"), (by_mu, "Theorem 2.3", "mu"):
    rows = gaussian[gaussian.statement == statement].sort_values(x)
    panel.plot(rows[x], rows.bound, color=BLACK, label="bound (filled: applies)")
    marks(panel, rows[x], rows.bound, rows.applicable == rows.draws, BLACK)
    if x == "n":
        panel.plot(rows.n, rows.leading, "--", color=GREEN, label="leading term")
    panel.plot(rows[x], rows.observed, color=BLUE, label="remainder")
    panel.set(xscale="log", yscale="log", ylabel="Norm")
    panel.set_ylim(top=1e4 * rows.bound.max())
    panel.legend(loc="upper right")
by_n.set(title="e  Theorem 2.4, small Gaussian", xlabel="Sample size $n$")
by_mu.set(title="f  Theorem 2.3, small Gaussian", xlabel=r"$\mu$")
run.save(figure, table)

# %% [markdown]
# ## What it shows
#
# A bound as loose as some in panel a would hold for many a wrong formula. Panel b says which terms
# the experiment really tests, and panels e and f check the orders of the two expansions. In panels
# a, b and d, more extreme ratios are drawn at the edge. The terms of the other bounds are:
#
# - Theorem 2.3: *signal*, in $\|\theta^\circ\|\|b_\lambda\|/\mu$, and *bias*, in
#   $\|b_\lambda\|^2/(\mu\sqrt{\lambda})$.
# - Theorem 2.4: *sampling*, of order $1/n$, and *operator*, of order $1/(\mu\sqrt{n})$.
# - Theorems 2.5 and 2.6: under the root, the effective *rank* and the *confidence*
#   $\log(2/\delta)$.
# - Lemma 3.1, in its bound on $\|A\|$: *covariance*, $3\|\Sigma\|$, and *penalty*,
#   $\sqrt{\lambda}/3$.
# - Theorem 3.3, in the start's distance: *signal*, $\|\theta^\circ\|$, and *noise*, of order
#   $1/\sqrt{\lambda n}$.
# - Eq. (18) and Lemma G.1: *head*, from the first $k^*$ eigenvalues, and *tail*, from the rest.
