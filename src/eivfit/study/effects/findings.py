"""A study's effects, its tests and its components."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.inference.components import Components, find_components
from eivfit.inference.errors import Error
from eivfit.inference.obstacles import obstacle_to_joint
from eivfit.inference.permutation import Clustering, permutation_test
from eivfit.inference.reduced import standardised
from eivfit.io.neighbours import Neighbours
from eivfit.seeds import named_seed
from eivfit.study.effects.estimates import LEVEL, Estimates
from eivfit.study.effects.questions import Question
from eivfit.study.effects.tabulate import Tabulation
from eivfit.study.errors import StudyErrors
from eivfit.study.spec import StudySpec

MOST_ROWS = 100_000  # of each family in effects.csv
type Near = tuple[Neighbours | None, Neighbours | None]  # of X's columns, and of Y's


@dataclass(frozen=True, eq=False)
class Findings:
    """A family of effects for each tested term and kind, in the order of the formula."""

    y_names: list[str]
    x_sd: Array  # the covariates' true standard deviations, within sites
    marginal: list[Estimates]
    joint: list[Estimates]  # none if there is one covariate, or if there is an `obstacle`
    obstacle: str | None
    components: Components | None  # of the first marginal family's effects

    @property
    def families(self) -> list[Estimates]:
        return [*self.marginal, *self.joint]

    @property
    def associated(self) -> bool:
        return any(
            e.n_found or (e.tests["q"] <= LEVEL).any() or (e.n_tested > 1 and e.overall_p <= LEVEL)
            for e in self.marginal
        )

    @property
    def written(self) -> list[Estimates]:
        """The families of effects.csv, where one covariate's effect is of both kinds."""
        if self.marginal[0].question.models.several:
            return self.families
        return [*self.marginal, *(replace(e, kind="joint") for e in self.marginal)]

    @property
    def abridged(self) -> bool:
        """Whether `table` leaves effects out."""
        return any(estimates.n_tested > MOST_ROWS for estimates in self.families)

    def table(self) -> pd.DataFrame:
        """The rows of effects.csv: of a very large family, those with the smallest p-values."""
        return pd.concat([self.table_of(e) for e in self.written], ignore_index=True)

    def table_of(self, estimates: Estimates) -> pd.DataFrame:
        endless = np.flatnonzero(np.isinf(estimates["lower"]) & np.isnan(estimates["p"]))
        cells = np.union1d(estimates.strongest_cells(MOST_ROWS), endless[:MOST_ROWS])
        return estimates.table(cells, self.y_names, self.x_sd)

    def tests(self) -> pd.DataFrame:
        """The rows of tests.csv."""
        table = pd.concat([e.tests.assign(kind=e.kind) for e in self.families], ignore_index=True)
        table["response"] = pd.Index(self.y_names).array[table["response"].to_numpy(int)]
        return table[["term", "response", "p", "q", "kind"]]


def find_effects(
    questions: list[Question],
    errors: StudyErrors,
    y_names: list[str],
    near: Near,
    spec: StudySpec,
    seed: int,
) -> Findings:
    seed, models = named_seed(seed, "permutations"), questions[0].models
    marginal: list[Estimates] = []
    joint, obstacle, components = [], None, None
    for question in questions:
        regression = question.regression
        y = standardised(regression.y, regression.design)
        # Sums of squared products would take the doubt in a confound's error for association,
        # and so they would a ratio's weights, which depend on the response.
        diffuse = not regression.family and not any(
            _estimated(error, len(models.variables)) for error in errors.errors
        )
        for estimates, weights in Tabulation(question, "marginal").families(y_names):
            if estimates.n_tested:
                estimates = _permuted(estimates, weights, y, near, diffuse, spec, seed)
                if diffuse and not marginal and min(estimates["p"].shape) > 1:
                    components = find_components(weights, y, regression.design, seed=seed)
            marginal.append(estimates)
        del y, weights
        names = [variable.name for variable in models.variables] + ["a confound"] * len(
            models.columns
        )
        if models.several and not (
            obstacle := obstacle_to_joint(regression, models.joint_width, names)
        ):
            joint += _joint(question, errors, y_names)
    if len(questions) > 1:  # a term has no effects within people if it does not change
        marginal = [e for e in marginal if e.n_tested or len(e.tests) or e.messages] or marginal
    return Findings(
        y_names, errors.true_sd(questions[0].regression), marginal, joint, obstacle, components
    )


def _estimated(error: Error, first_confound: int) -> bool:
    return error.estimated and bool(error.variances[first_confound:].any())


def _joint(question: Question, errors: StudyErrors, y_names: list[str]) -> list[Estimates]:
    """A reliability does not say how errors correlate, so both ends are then fitted."""
    found = [estimates for estimates, _ in Tabulation(question, "joint").families(y_names)]
    if not errors.correlation_unknown or question.scope:
        return found
    regression = question.regression.with_errors(replace(errors.model, correlation="measured"))
    ends = Tabulation(question, "joint", regression).families(y_names)
    return [replace(one, correlated=other) for one, (other, _) in zip(found, ends, strict=True)]


def _permuted(
    estimates: Estimates,
    weights: Array,
    y: Array,
    near: Near,
    diffuse: bool,
    spec: StudySpec,
    seed: int,
) -> Estimates:
    clustering, variables = None, estimates.labels["variable"].to_numpy()
    if near[1] is not None:
        clustering = Clustering(near[1].clusters, 1, spec.cluster_threshold)
    elif near[0] is not None and variables.min() >= 0 and len(set(variables)) == len(variables):
        clustering = Clustering(
            Neighbours(near[0].joints[variables]).clusters, 0, spec.cluster_threshold
        )
    design, p = estimates.question.regression.design, estimates["p"]
    test = permutation_test(
        weights,
        y,
        design,
        p,
        estimates["estimate"] > 0,
        spec.permutations,
        seed,
        clustering,
        diffuse,
    )
    more = {"p_familywise": test.familywise} | (
        {} if test.by_cluster is None else {"p_cluster": test.by_cluster}
    )
    values = estimates.values | {
        name: own.astype(estimates["q"].dtype, copy=False) for name, own in more.items()
    }
    return replace(
        estimates,
        values=values,
        clusters=test.clusters,
        overall_p=test.overall,
        permutations=test.n_permutations,
    )
