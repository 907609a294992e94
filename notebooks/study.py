# %% [markdown]
# # A study of your own
#
# Which covariates X go with which responses Y, once the error in X is corrected?

# %% tags=["parameters"]
job = {}

# %%
import pandas as pd

from eivfit.report.notebook import Run

CLEAREST = 100

run = Run(job)
names = dict.fromkeys(["covariate", "response"], str)
effects = pd.read_csv(run.results / "effects.csv", converters=names)
table = effects.dropna(subset="p").nsmallest(CLEAREST, "p")
folder = f"../../studies/{run.name}"
run.say(f"""This is the study's main figure. [The report]({folder}/report.html) explains it, and
puts the results into words. The CSV file beside the figure has the {len(table)} clearest of the
{len(effects):,} effects in [effects.csv]({folder}/effects.csv).""")

# %%
columns = [*names, "kind", "estimate", "lower", "upper", "uncorrected", "q"]
run.adopt(run.results / "figures/effects.png", table[columns])
