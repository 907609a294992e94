# %% [markdown]
# # A study of your own
#
# Which covariates X go with which responses Y, once the error in X is corrected?

# %% tags=["parameters"]
job = {}

# %%
import numpy as np
import pandas as pd

from eivfit.report.notebook import Run
from eivfit.report.style import BLUE, GREY, VERMILION, panels

SHOWN = 20

run = Run(job)
names = dict.fromkeys(["covariate", "response"], str)
effects = pd.read_csv(run.results / "effects.csv", converters=names)
table = effects.dropna(subset="p").nsmallest(SHOWN, "p")
folder = f"../../studies/{run.name}"
run.say(f"""The figure has the {len(table)} clearest of the {len(effects):,} effects in
[effects.csv]({folder}/effects.csv), each in its own units. Lines are 95% intervals, which do not
allow for this choice; the false discovery rate q does. [The report]({folder}/report.html) puts the
results into words.""")

# %%
figure, (axes,) = panels(height=1 + 0.22 * len(table))
places = np.arange(len(table))
axes.hlines(places, table.lower, table.upper, color=BLUE, lw=1)
axes.plot(table.estimate, places, "o", color=BLUE, label="Corrected")
axes.plot(table.uncorrected, places, "x", color=VERMILION, label="Uncorrected")
axes.axvline(0, color=GREY, lw=0.6, zorder=0)
labels = [f"{e.response} on {e.covariate} ({e.kind}, q = {e.q:.2g})" for e in table.itertuples()]
axes.set_yticks(places, labels, parse_math=False)
axes.invert_yaxis()
axes.set_xlabel("Slope")
figure.legend(loc="outside lower right", ncols=2)
run.save(figure, table[[*names, "kind", "estimate", "lower", "upper", "uncorrected", "q"]])
