"""A study's effects, its tests and its components."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from eivfit import inference
from eivfit.io.messages import examples
from eivfit.seeds import named_seed
from eivfit.study.effects.between import between_groups, vanish_within_groups
from eivfit.study.effects.estimates import LEVEL, Estimates, allow_for_both
from eivfit.study.effects.regression import Kind, Regression
from eivfit.study.preparation.prepare import Prepared

LOCAL_LEVEL = 0.01  # for a second look at the same data
MOST_ROWS = 100_000  # of each kind in effects.csv


class OverallTest(NamedTuple):
    p: float
    permutations: int


@dataclass(frozen=True, eq=False)
class Findings:
    x_names: list[str]
    y_names: list[str]
    marginal: Estimates
    joint: Estimates
    overall_p: float  # for no association between any covariate and any response
    permutations: int
    within_groups: bool  # the effects compare people of one group
    between: Estimates | None  # those of the groups' means
    components: inference.Components | None
    local_p: float | None = None  # the overall test with people, not their sites, as observations

    @property
    def kinds(self) -> list[Estimates]:
        """Those that have effects. With one covariate, the joint ones only repeat the marginal."""
        both = [self.marginal, self.joint][: len(self.x_names)]
        return [estimates for estimates in both if estimates.n_tested]

    @property
    def associated(self) -> bool:
        overall = self.marginal.n_tested > 1 and self.overall_p <= LEVEL
        return overall or any(estimates.n_found for estimates in self.kinds)

    @property
    def only_locally(self) -> bool:
        """Whether an association holds in these sites, and was not shown to hold across sites."""
        return self.local_p is not None and self.local_p <= LOCAL_LEVEL

    @property
    def abridged(self) -> bool:
        """Whether `table` leaves effects out."""
        return max(self.marginal.n_tested, self.joint.n_tested) > MOST_ROWS

    def table(self) -> pd.DataFrame:
        """The rows of effects.csv: of a very large study, those with the smallest p-values."""
        tables = [self.table_of(estimates) for estimates in (self.marginal, self.joint)]
        return pd.concat(tables, ignore_index=True)

    def table_of(self, estimates: Estimates) -> pd.DataFrame:
        cells = np.sort(estimates.strongest_cells(MOST_ROWS))
        return estimates.table(cells, self.x_names, self.y_names)


def find_effects(people: Prepared, seed: int) -> Findings:
    within_groups = people.grouped and (people.sites or people.confounds.contains(people.groups))
    regression = Regression.of(people, within_groups)
    marginal, overall = _marginal(regression, seed)
    if people.grouped and not within_groups:
        strongest = [effect for effect in marginal.strongest(5) if effect.found]
        if within_groups := vanish_within_groups(people, strongest):
            regression = Regression.of(people, within_groups)
            marginal, overall = _marginal(regression, seed)

    if constant := [people.y_names[k] for k in np.flatnonzero(~regression.varying)]:
        where = "within a group" if within_groups else "beyond the confounds"
        message = f"No effect on {examples(constant)} can be estimated: it does not vary {where}."
        marginal = replace(marginal, messages=(*marginal.messages, message))

    components = None
    if min(len(people.x_names), len(people.y_names)) > 1:
        components = inference.find_components(
            people.x, people.y, regression.design, seed=named_seed(seed, "permutations")
        )

    if len(people.x_names) == 1:
        joint = replace(marginal, kind="joint")
    else:
        joint = Estimates.of("joint", regression, regression.in_blocks("joint", people.y_names))
        marginal, joint = (
            replace(marginal, q=allow_for_both(marginal.q, joint.q)),
            replace(joint, q=allow_for_both(joint.q, marginal.q)),
        )

    findings = Findings(
        people.x_names,
        people.y_names,
        marginal,
        joint,
        *overall,
        within_groups,
        between_groups(people) if within_groups else None,
        components,
    )
    if people.sites and marginal.n_tested and not findings.associated:
        # A test over a few sites can miss an association that is plain among their people.
        unclustered = replace(regression, design=replace(regression.design, groups=None))
        return replace(findings, local_p=_marginal(unclustered, seed)[1].p)
    return findings


def _marginal(regression: Regression, seed: int) -> tuple[Estimates, OverallTest]:
    # For one covariate the joint fit is the same model. It also uses the rows that lack the
    # covariate, and weights rows by their precision.
    uneven = np.isnan(regression.x).any() or np.ptp(regression.design.noise_scale) > 0
    kind: Kind = "joint" if uneven and regression.x.shape[1] == 1 else "marginal"
    marginal = Estimates.of("marginal", regression, regression.in_blocks(kind))
    test = inference.permutation_test(
        regression.x,
        regression.y,
        regression.design,
        marginal.p,
        seed=named_seed(seed, "permutations"),
    )
    marginal = marginal.with_familywise(test.familywise)
    return marginal, OverallTest(test.overall, test.n_permutations)
