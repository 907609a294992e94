"""How often a study of pure noise declares something.

./run python -m benchmarks.null_studies [--runs 1000] [--only WORD]

In every design X and Y are unrelated among the people of one site, given the confounds.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eivfit.io.variables import Variable
from eivfit.moments.noise import stated_noise
from eivfit.seeds import named_seed
from eivfit.study.cohort import Cohort
from eivfit.study.effects.findings import find_effects
from eivfit.study.prediction.noise import Errors
from eivfit.study.prediction.prepare import prepare

COVARIATES, RESPONSES = 5, 4


@dataclass(frozen=True)
class Design:
    sites: int = 1
    families: bool = False
    groups: str | None = None
    site_is_confound: bool = False
    uneven: bool = False  # heavy tails, with variances that differ by site and grow with age
    missing: float = 0.0
    rescanned: int = 0
    people: int = 200


DESIGNS = {
    "age alone, 30 people": Design(people=30),
    "12 sites as groups": Design(12, groups="site"),
    "12 sites as groups and confound, uneven": Design(12, False, "site", True, uneven=True),
    "4 sites as a confound, uneven": Design(4, site_is_confound=True, uneven=True),
    "families as groups": Design(families=True, groups="family"),
    "families in 4 sites, 40 rescans, 5% missing": Design(4, True, "family", True, False, 0.05, 40),
}


def draw(design: Design, rng: np.random.Generator) -> Cohort:
    """Age and site act on both X and Y. Families are alike in each, separately."""
    n = design.people
    family = np.repeat(np.arange(n), rng.integers(1, 5, n) if design.families else 1)[:n]
    shares = np.linspace(1, 4, design.sites)
    site = rng.choice(design.sites, n, p=shares / shares.sum())[family]
    age = rng.normal(size=n) + rng.normal(size=design.sites)[site]
    common = age + rng.normal(size=design.sites)[site]
    spread = np.exp(0.3 * rng.normal(size=design.sites))[site] * (1 + 0.3 * np.abs(age))

    def table(width: int) -> np.ndarray:
        own = rng.normal(size=(n, width))
        if design.uneven:
            own = spread[:, None] * rng.standard_t(5, (n, width))
        values = own + 0.7 * rng.normal(size=(n, 1)) + common[:, None]
        if design.families:
            values += rng.normal(size=(n, width))[family]
        missing = rng.random(values.shape) < design.missing
        missing[missing.all(axis=1)] = False  # reading would drop such a person
        return np.where(missing, np.nan, values)

    person = np.sort(np.r_[np.arange(n), np.arange(design.rescanned)])
    x, y = table(COVARIATES)[person], table(RESPONSES)[person]
    x += 0.5 * rng.normal(size=x.shape)
    confounds, names = age[:, None], [Variable("age", "age", 0)]
    if design.site_is_confound:
        confounds = np.c_[age, np.eye(design.sites)[site]]
        names += [Variable(f"site={k}", "site", 0, str(k)) for k in range(design.sites)]
    groups = {"site": site, "family": n + family, None: np.arange(n)}[design.groups]
    return Cohort(
        person.astype(str),
        np.where(np.diff(person, prepend=-1), "1", "2"),
        groups[person].astype(str),
        x,
        y,
        confounds[person],
        [Variable(f"x{j}", f"x{j}", 0) for j in range(COVARIATES)],
        [Variable(f"y{j}", f"y{j}", 0) for j in range(RESPONSES)],
        names,
    )


def declared(design: Design, seed: int) -> dict[str, bool]:
    cohort = draw(design, np.random.default_rng(seed))
    errors = Errors("rescans")
    if not design.rescanned:
        errors = Errors("variance", stated_noise(0.25, None, None, (COVARIATES, RESPONSES)))
    findings = find_effects(prepare(cohort, errors), seed)
    assert findings.components is not None
    return {
        "any effect": any(estimates.n_found for estimates in findings.kinds),
        "family-wise": np.nanmin(findings.marginal.p_familywise) <= 0.05,
        "overall test": findings.overall_p <= 0.05,
        "a component": findings.components.count > 0,
        "the title": findings.associated or findings.only_locally,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--only", default="", help="designs whose name has this word")
    options = parser.parse_args()
    runs = options.runs
    print(f"Per cent of {runs} studies; a rate of 5 has a standard error of {21.8 / runs**0.5:.1f}")
    for name, design in DESIGNS.items():
        if options.only not in name:
            continue
        table = pd.DataFrame(declared(design, named_seed(0, name, run)) for run in range(runs))
        rates = ", ".join(f"{what} {100 * rate:.1f}" for what, rate in table.mean().items())
        print(f"{name}: {rates}", flush=True)


if __name__ == "__main__":
    main()
