"""What the main effects rest on: the assumed error, single people, single rescans and sites."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from scipy.special import chdtrc, ndtri

from eivfit.arrays import Array, ratio
from eivfit.inference.clusters import Clusters
from eivfit.inference.design import Design
from eivfit.inference.error_model import ErrorModel
from eivfit.inference.errors import Rescans
from eivfit.inference.fit import Fit
from eivfit.inference.regression import Regression
from eivfit.study.effects.estimates import Effect
from eivfit.study.effects.findings import Findings
from eivfit.study.errors import StudyErrors

MAIN = 3  # effects of each family that are checked
REFIT_WORK = 1e8  # people × columns², up to which a joint effect is checked
RELIABILITIES = np.linspace(0.4, 1, 7)
DOMINANT = 0.5  # standard errors, by which one person moves an estimate
NOTICEABLE = 0.1  # of the estimate
FAILED = 5  # standard deviations, of a difference between scans


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """An effect and its interval, if all measured covariates had each reliability."""

    effect: Effect
    reliability: Array
    estimate: Array  # NaN where the effect would not be identified
    lower: Array
    upper: Array


@dataclass(frozen=True)
class Removal:
    """An effect without one person, who moves it materially."""

    effect: Effect
    person: str
    estimate: float
    lower: float
    upper: float
    p: float
    found: bool


@dataclass(frozen=True)
class Explanation:
    """If a confound that was taken as exact had this reliability, the effect would be zero."""

    effect: Effect
    confound: str
    reliability: float


@dataclass(frozen=True, eq=False)
class Checks:
    effects: list[Effect]  # that were checked
    removals: list[Removal]
    failed_rescans: list[Removal]  # whose scans differ far more than the others' do
    borderline: list[Effect]  # found, but not without some one ordinary person
    curves: list[Sensitivity]
    explanations: list[Explanation]
    by_site: list[tuple[Effect, float]]  # the p-value for the same slope at every site


def check_findings(findings: Findings, errors: StudyErrors) -> Checks:
    people, effects = errors.said.people, list(_main_effects(findings))
    removals, borderline = [], []
    for effect in effects:
        if len(effect.estimates.question.regression.x) == len(people.ids):
            for removal, material in _without_each_leader(effect, people.ids):
                removals += [removal] * material
                borderline += [effect] * (effect.found and not (removal.found or material))
    failed = [removal for effect in effects for removal in _failed_rescans(effect, people.ids)]
    found = [effect for effect in effects if effect.found]
    marginal = [effect for effect in found if effect.estimates.kind == "marginal"]
    plain = [e for e in found if e.label["main"] and not e.estimates.question.scope]
    curved = [e for e in plain if e in marginal][:2] + [e for e in plain if e not in marginal]
    return Checks(
        effects,
        [r for r in dict.fromkeys(removals) if all(r.person != own.person for own in failed)],
        failed,
        list(dict.fromkeys(borderline)),
        [curve for effect in curved if (curve := _sensitivity(effect, errors))],
        [
            own
            for effect in plain[:2]
            if effect in marginal
            for own in _explanations(effect, errors)
        ],
        [
            (e, _same_at_all_sites(e, people.sites))
            for e in marginal
            if people.sites is not None and e in plain
        ],
    )


def _main_effects(findings: Findings) -> Iterator[Effect]:
    for estimates in findings.marginal:
        yield from (main := estimates.strongest(MAIN))
        # One wild value hides an effect by widening its interval: look at the widest too.
        widths = np.nan_to_num(estimates["partial_r_upper"] - estimates["partial_r_lower"])
        if (
            widths.any()
            and (widest := estimates.effect(*divmod(int(widths.argmax()), widths.shape[1])))
            not in main
        ):
            yield widest
    for estimates in findings.joint:
        question = estimates.question
        if len(question.regression.x) * question.models.joint_width**2 <= REFIT_WORK:
            yield from (effect for effect in estimates.strongest(1) if effect.found)


def _refit(effect: Effect, kept: Array | None = None, **changes: object) -> Fit:
    """Pseudo-values are taken as given."""
    estimates = effect.estimates
    return estimates.question.refit(
        estimates.kind, effect.label, effect.response, kept, gaps=None, **changes
    )


def _removal(effect: Effect, person: object, before: Fit, after: Fit) -> tuple[Removal, bool]:
    """Also whether the change is material."""
    effects = after.effects
    shift = effect["estimate"] - before.effects.estimate.item()
    estimate, lower, upper = (shift + own.item() for own in (effects.estimate, *effects.interval()))
    p = effects.pvalues.item()
    least = max(DOMINANT * min(effect["stderr"], effects.stderr.item()), NOTICEABLE * abs(estimate))
    removal = Removal(
        effect, str(person), estimate, lower, upper, p, p <= effect.estimates.threshold
    )
    return removal, abs(estimate - effect["estimate"]) > least


def _without_each_leader(effect: Effect, ids: Array) -> Iterator[tuple[Removal, bool]]:
    """The person who moves an effect most, and the one who supports it most."""
    design = effect.estimates.question.regression.design
    people = Clusters(len(ids), ids)
    fit = _refit(effect, design=replace(design, groups=people.codes))
    who = Clusters(len(fit.rows), people.codes[fit.rows])
    influence = np.nan_to_num(fit.influence()[0, :, 0, 0]) * np.sign(effect["estimate"])
    for leader in dict.fromkeys(
        [np.abs(influence).argmax(), influence.argmax()][: 1 + effect.found]
    ):
        person = ids[fit.rows[who.codes == leader][0]]
        removal, material = _removal(effect, person, fit, _refit(effect, ids != person))
        yield removal, material and (effect.found or removal.found)


def _failed_rescans(effect: Effect, ids: Array) -> Iterator[Removal]:
    """In its variable or a noisy confound. Each comes with the effect without all of them."""
    question, failed, errors = effect.estimates.question, set(), []
    confounds = [own[0] for own in question.models.symbols.values()]
    variables = [j for j in {effect.label["variable"], *confounds} if j >= 0]
    for error in question.regression.errors:
        if isinstance(error, Rescans):
            for own in filter(np.any, np.abs(error.covariance.factors[variables])):
                far = own > FAILED * np.median(own[own > 0]) / ndtri(0.75)
                failed |= set(error.subjects[far].tolist())
            error = reduce(Rescans.without, failed.intersection(error.subjects), error)
        errors.append(error)
    if failed:
        kept = ~np.isin(np.arange(len(ids)), list(failed))
        removal, material = _removal(
            effect, "", _refit(effect), _refit(effect, kept, errors=errors)
        )
        yield from (replace(removal, person=str(who)) for who in ids[~kept] if material)


def _same_at_all_sites(effect: Effect, sites: Array) -> float:
    """A score test: with one slope, each site's influences on it add up to about zero."""
    design = effect.estimates.question.regression.design
    nested = design.clusters.count > sites.max() + 1
    fit = _refit(effect, design=design if nested else replace(design, groups=None))
    first = np.unique(fit.scores.clusters.codes, return_index=True)[1]
    members, influence = Clusters(len(first), sites[fit.rows[first]]), fit.influence()[0, :, 0, 0]
    squares = members.sums(influence**2)
    informative = squares > 1e-12 * squares.sum()
    statistic = ratio(members.sums(influence) ** 2, squares)[informative].sum()
    return float(chdtrc(informative.sum() - 1, statistic)) if informative.sum() > 1 else np.nan


def _sensitivity(effect: Effect, errors: StudyErrors) -> Sensitivity | None:
    """The errors are taken as independent. If none was given, any number might have one."""
    estimates, said = effect.estimates, errors.said
    regression, (_, model, contrast) = (
        estimates.question.regression,
        estimates.question.one(estimates.kind, effect.label),
    )
    measured = (
        said.noisy if said.noisy[said.of_x].any() else ~(said.people.two_valued | said.timelike)
    )
    variables, model = model.alone()
    varied = np.isin(variables, np.flatnonzero(measured[said.of_x]))
    if not varied.any() or errors.said.noisy_confounds:
        return None
    y = (said.people.y if regression.gaps else regression.y)[:, [effect.response]]
    stated = ErrorModel(np.ones(len(y)), reference=errors.model.reference)
    x = estimates.question.models.values[:, variables]
    narrow = Regression.of(
        x,
        y,
        regression.design,
        stated,
        regression.family,
        regression.offset,
        regression.gaps is not None,
    )
    curve = np.full((len(RELIABILITIES), 3), np.nan)
    for point, reliability in zip(curve, RELIABILITIES, strict=True):
        assumed = narrow.with_errors(replace(stated, reliability=np.where(varied, reliability, 1)))
        if (found := assumed.fit(model, contrast, 0).effects).bounded.item():
            point[:] = [values.item() for values in (found.estimate, *found.interval())]
    return Sensitivity(effect, RELIABILITIES, *curve.T)


def _explanations(effect: Effect, errors: StudyErrors) -> Iterator[Explanation]:
    """With sums of products s after the other confounds, x's effect on y is zero if the true part
    of a confound c has the sum of squares s_xc s_cy / s_xy."""
    models, said = effect.estimates.question.models, errors.said
    candidates = np.array(said.names)[
        ~(said.of_x | said.noisy | said.people.two_valued | said.timelike)
    ]
    if (
        not models.additive
        or effect.label["variable"] < 0
        or effect.estimates.question.regression.family
    ):
        return
    table = np.column_stack(
        [
            models.values[:, effect.label["variable"]],
            said.people.y[:, effect.response],
            *(c.multiplier for c in models.confounds),
        ]
    )
    rows = ~np.isnan(table).any(axis=1)
    table, levels = table[rows], None if models.levels is None else models.levels[rows]
    for index, column in enumerate(models.confounds, 2):
        if column.term.plain and column.term.label in candidates:
            others = Design.of(len(table), np.delete(table, [0, 1, index], axis=1), levels)
            x, y, c = others.residuals(table[:, [0, 1, index]]).T
            if (x @ c) * (c @ y) * (x @ y) <= 0:
                continue
            error = (c @ c - (x @ c) * (c @ y) / (x @ y)) / others.df
            reliability = 1 - error / errors.totals.take(rows).variances(table[:, [index]])[0]
            if RELIABILITIES[0] <= reliability < 1:
                yield Explanation(effect, column.term.label, float(reliability))
