from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd

from eivfit.papers.contract import BaseExperiment


class Case(TypedDict):
    n: int
    replicate: int


@dataclass(frozen=True)
class Experiment(BaseExperiment[Case]):
    stores_draws = True

    sizes: list[int]
    replicates: int
    scale: float

    def cases(self):
        return [Case(n=n, replicate=r) for n in self.sizes for r in range(self.replicates)]

    def draw(self, case, rng):
        return {"x": self.scale * rng.normal(size=case["n"])}

    def estimate(self, case, data):
        return pd.DataFrame({"method": ["mean"], "error": [data["x"].mean() ** 2]})

    def estimate_own(self, case, data, own):
        ones = np.ones((case["n"], 1))
        guess = own.predict(ones, data["x"][:, None], None, ones[:1]).item()
        return pd.DataFrame({"method": [own.label], "error": [guess**2]})

    def summarise(self, estimates):
        return estimates.groupby(["method", "n"], as_index=False)["error"].mean()
