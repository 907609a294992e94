"""A study's findings in plain words."""

from collections.abc import Iterator, Sequence

import numpy as np

from eivfit.io.messages import count
from eivfit.report.study.found import found_cells, found_clusters, found_tests, has_finding, leading
from eivfit.report.study.numbers import listed, probability
from eivfit.report.study.sides import Side
from eivfit.report.study.wording import Statement, Wording, term_of
from eivfit.study.effects.estimates import LEVEL, Estimates


def findings_in_words(words: Wording) -> list[Statement]:
    """A statement for each tested term, those with findings first. The first is the title."""
    findings = words.study.findings
    marginal = sorted(findings.marginal, key=lambda e: (not has_finding(e), not _diffuse(e)))
    return [
        *((_found if has_finding(e) else _not_found)(e, words) for e in marginal),
        *(_jointly(e, words) for e in findings.joint if has_finding(e)),
        *_between_sites(words),
    ]


def tally(estimates: Estimates) -> str:
    """How many clusters, tests and effects were found."""
    tests, parts, text = estimates.tests, [], ""
    if len(tests) == 1:
        text = f"The test of the whole term gives {probability(tests['p'].iloc[0])}. "
    elif len(tests):
        parts.append(_of(len(found_tests(estimates)), len(tests), "tests of the whole term"))
    if estimates.n_tested > 1:
        parts.append(_of(estimates.n_found, estimates.n_tested, "single effects"))
        positive = np.count_nonzero(estimates["estimate"][estimates.found] > 0)
        if 0 < positive < estimates.n_found:
            parts[-1] += f" ({positive:,} positive, {estimates.n_found - positive:,} negative)"
    if parts and estimates.clusters is not None:
        sizes = found_clusters(estimates)["size"]
        some = f"{count(len(sizes), 'cluster')}, of {count(sizes.sum(), 'effect')} in all"
        text += f"The test of cluster mass finds {some if len(sizes) else 'no cluster'}. "
    return (
        text + (f"A false discovery rate of 5% finds {listed(parts)}." if parts else "")
    ).strip()


def _of(found: int, total: int, things: str) -> str:
    return f"{f'{found:,}' if found else 'none'} of the {total:,} {things}"


def _found(estimates: Estimates, words: Wording) -> Statement:
    lines = [f"{tally(estimates)} {_overall(estimates)}".strip()]
    if estimates.n_tested:
        lead = "The clearest effect" if estimates.n_tested > 1 else "The effect"
        lines.insert(0, f"{lead} is {words.sentence(leading(estimates, 1)[0])}")
    return Statement(_scoped(_claim(estimates, words), estimates), "\n".join(filter(None, lines)))


def _claim(estimates: Estimates, words: Wording) -> str:
    """Which covariates go with which responses. It has a direction only if every finding has it."""
    x, y, found = words.x, words.y, found_cells(estimates)
    rows, responses = estimates.rows, estimates.responses
    if clusters := len(found_clusters(estimates)):
        rows, responses = (np.flatnonzero(found.any(axis)) for axis in (1, 0))
    labels = estimates.labels.iloc[rows]
    if whole_term := len(tests := found_tests(estimates)):
        labels, responses = tests, tests["response"].unique()
    names = [
        x.variables[variable].column if variable >= 0 else term
        for variable, term in zip(labels["variable"], labels["term"], strict=True)
    ]
    subject = _some(x, list(dict.fromkeys(names)), len(x.columns), clusters)
    target = _some(y, [y.names[j] for j in responses], len(y.names), clusters)
    where = f", in {count(clusters, 'cluster')}" if clusters else ""
    if moderators := _moderators(estimates, words):
        return f"The effect of {subject} on {target} depends on {moderators}{where}"
    verb, signs = "goes" if len(set(names)) == 1 else "go", np.sign(estimates["estimate"][found])
    if not labels["main"].all():
        return f"The term {words.term(estimates)} is associated with {target}{where}"
    states = [x.state(variable) for variable in labels["variable"][:100] if variable >= 0]
    if whole_term or (any(states) and len(labels) > 1):
        return f"{subject} {verb} with {target}{where}"
    if len(set(signs)) > 1:
        return f"{subject} {verb} with {target}{where}, in both directions"
    direction = "higher" if signs[0] > 0 else "lower"
    subject = words.covariate(labels.iloc[0]) if any(states) else f"Higher {_values(subject)}"
    if len(responses) == 1 and (state := y.state(responses[0])):
        return f"{subject} {verb} with a {direction} chance of {state}{where}"
    return f"{subject} {verb} with {direction} {_values(target)}{where}"


def _some(side: Side, names: Sequence[str], total: int, clusters: int = 0) -> str:
    """One or two names, or else how many. Voxels have no names worth a headline."""
    if len(names) <= 2 and not side.voxelwise:
        return listed(names)
    share = "all" if len(names) == total else f"{len(names):,} of the"
    return f"{share} {total:,} {side.plural}"


def _values(some: str) -> str:
    return f"values of {some}" if some.endswith(("covariates", "responses", "images")) else some


def _moderators(estimates: Estimates, words: Wording) -> str:
    """What an interaction multiplies the tested variable by."""
    (term,) = (term for term in words.study.formula.terms if term.label == term_of(estimates))
    others = [name for name in term.names if name not in estimates.question.models.tested]
    return listed(others) if others or (others := term.names[1:]) else ""


def _not_found(estimates: Estimates, words: Wording) -> Statement:
    x, y, term = words.x.every, words.y.every, words.term(estimates)
    if not estimates.n_tested and not len(estimates.tests):
        headline = _scoped(f"No effect of {term} can be estimated", estimates)
        return Statement(headline, " ".join(estimates.messages))
    subject = x if term == "X" else term
    if _diffuse(estimates):
        unit = "single effect" if estimates.clusters is None else "cluster"
        headline = f"There is an association between {subject} and {y}, but no {unit} stands out"
    elif estimates.n_found:
        headline = f"No cluster of effects of {subject} on {y} was found"
    elif moderators := _moderators(estimates, words):
        headline = f"The effect of {x} on {y} was not found to depend on {moderators}"
    else:
        headline = f"No association between {subject} and {y} was found"
    detail = f"{tally(estimates)} {_overall(estimates)}".strip()
    if estimates.n_tested == 1:
        detail = f"The estimate is for {words.sentence(estimates.strongest(1)[0])}"
    return Statement(_scoped(headline, estimates), detail)


def _diffuse(estimates: Estimates) -> bool:
    return estimates.n_tested > 1 and estimates.overall_p <= LEVEL


def _scoped(headline: str, estimates: Estimates) -> str:
    return ", ".join(filter(None, [headline, estimates.question.scope])) + "."


def _overall(estimates: Estimates) -> str:
    if estimates.n_tested < 2:
        return ""
    text, permutations = probability(estimates.overall_p), estimates.permutations
    if estimates.overall_p <= min(1.001 / (permutations + 1), LEVEL):
        text += f", the least that {permutations:,} permutations allow"
    return f"The overall test gives {text}."


def _jointly(estimates: Estimates, words: Wording) -> Statement:
    claim = _claim(estimates, words)
    if claim.startswith(("Higher ", "The effect of ", "The term ")):
        claim = claim[0].lower() + claim[1:]
    headline = _scoped(f"With the other covariates held fixed, {claim}", estimates)
    return Statement(headline, f"{tally(estimates)} {dependence(estimates)}".strip())


def dependence(estimates: Estimates) -> str:
    if not estimates.n_dependent:
        return ""
    return (
        f"For {count(estimates.n_dependent, 'other effect')} the answer depends on how the "
        "errors correlate, which a reliability does not say."
    )


def _only_between_sites(words: Wording) -> int:
    between, within = words.study.between, words.study.findings.marginal[0]
    return 0 if between is None else int(np.sum(between.found & ~within.found))


def _between_sites(words: Wording) -> Iterator[Statement]:
    if pairs := _only_between_sites(words):
        yield Statement(
            f"Some associations are seen only between sites ({words.study.spec.site_column}).",
            f"For {count(pairs, 'pair')} of a covariate and a response, the sites' means go "
            "together (between_groups.csv), but no effect is found within sites. That says little "
            "about people: anything in which the sites differ, such as a scanner, can cause it.",
        )
