# %% [markdown]
# # A mean
#
# Its squared error is $\sigma^2 / n$:
#
# $$\mathbb{E}\,\bar{x}^2 = \frac{\sigma^2}{n}$$

# %% tags=["parameters"]
job = {}

# %%
import pandas as pd

from eivfit.report.notebook import Run
from eivfit.report.style import panels

run = Run(job)
table = pd.concat([run.bounds, run.own])
figure, (axes,) = panels()
for _, rows in table.groupby("method"):
    axes.plot(rows["n"], rows[["error", "bound"]])
run.save(figure, table)
run.say(f"There are {len(run.bounds)} sizes.")
