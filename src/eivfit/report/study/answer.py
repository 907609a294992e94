"""A study's findings in plain words."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from eivfit.io.messages import count
from eivfit.report.study.cautions import cautions
from eivfit.report.study.found import found_cells, found_clusters, found_tests, has_finding, leading
from eivfit.report.study.numbers import listed, probability
from eivfit.report.study.sides import Side
from eivfit.report.study.wording import Statement, Wording
from eivfit.study.effects.estimates import LEVEL, Estimates
from eivfit.study.roles import X


def findings_in_words(words: Wording) -> list[Statement]:
    """A statement for each tested term, those with findings first. The first is the title."""
    findings = words.study.findings
    marginal = sorted(findings.marginal, key=lambda e: (not has_finding(e), not _diffuse(e)))
    return [
        *((_found if has_finding(e) else _not_found)(e, words) for e in marginal),
        *(_jointly(e, words) for e in findings.joint if has_finding(e) or e.n_dependent),
        *_between_sites(words),
        *cautions(words),
    ]


def tally(estimates: Estimates) -> str:
    """How many clusters, tests and effects were found."""
    tests, parts, sentences = estimates.tests, [], []
    if len(tests) == 1:
        sentences.append(f"The test of the whole term gives {probability(tests['p'].iloc[0])}.")
    elif len(tests):
        parts.append(f"{len(found_tests(estimates)):,} of {len(tests):,} tests of the whole term")
    if estimates.n_tested > 1:
        parts.append(f"{estimates.n_found:,} of {estimates.n_tested:,} single effects")
        positive = np.count_nonzero(estimates["estimate"][estimates.found] > 0)
        if 0 < positive < estimates.n_found:
            parts[-1] += f" ({positive:,} positive, {estimates.n_found - positive:,} negative)"
    if parts:
        sentences.append(f"Found at a false discovery rate of 5%: {listed(parts)}.")
    if estimates.clusters is not None and estimates.n_tested:
        clusters = count(len(found_clusters(estimates)), "cluster")
        sentences.insert(0, f"Found by their mass, at a family-wise 5%: {clusters}.")
    if estimates.n_dependent:
        unsure = count(estimates.n_dependent, "effect") + " not found"
        sentences.append(f"For {unsure}, the answer depends on how the errors correlate.")
    return " ".join(sentences)


def _found(estimates: Estimates, words: Wording) -> Statement:
    detail = _tests(estimates)
    for effect in leading(estimates, 1):
        lead = "The clearest effect is" if estimates.n_tested > 1 else "The effect is"
        lead = "The heaviest cluster peaks at" if len(found_clusters(estimates)) else lead
        detail = f"{lead} {words.sentence(effect)}\n{detail}".strip()
    return Statement(_scoped(_claim(estimates, words), estimates), detail)


def _claim(estimates: Estimates, words: Wording) -> str:
    """Which covariates go with which responses. It has a direction only if every finding has it."""
    x, y, found = words.x, words.y, found_cells(estimates)
    rows, responses, extent = estimates.rows, estimates.responses, ""
    if clusters := len(found_clusters(estimates)):
        rows, responses = (np.flatnonzero(found.any(axis)) for axis in (1, 0))
        extent = f", in {count(clusters, 'cluster')}"
    elif not (pairs := found[np.ix_(rows, responses)]).all():
        extent = f", in {pairs.sum():,} of these {pairs.size:,} pairs"
    labels = estimates.labels.iloc[rows]
    if whole_term := len(tests := found_tests(estimates)):
        labels, responses, extent = tests, tests["response"].unique(), ""
    variables, (tested, *moderators) = labels["variable"].to_numpy(), words.factors(estimates)
    names = [x.variables[j].column for j in variables if j >= 0] or [tested]
    subject = _some(x, list(dict.fromkeys(names)), len(x.columns))
    target = _some(y, [y.names[j] for j in responses], len(y.names))
    if moderators:
        return f"The effect of {subject} on {target} depends on {listed(moderators)}{extent}"
    if not labels["main"].all():
        return f"The term {words.term(estimates)} is associated with {target}{extent}"
    verb, signs = "go" if len(set(names)) > 1 else "goes", np.sign(estimates["estimate"][found])
    of_groups = words.two_valued[variables].any()
    if whole_term or (of_groups and len(labels) > 1):
        return f"{subject} {verb} with {target}{extent}"
    if signs.min() < signs.max():
        return f"{subject} {verb} with {target}{extent}, in both directions"
    direction = "higher" if signs[0] > 0 else "lower"
    subject = words.covariate(labels.iloc[0]) if of_groups else f"Higher {_values(subject)}"
    if len(responses) == 1 and (state := y.state(responses[0])):
        return f"{subject} {verb} with a {direction} chance of {state}{extent}"
    return f"{subject} {verb} with {direction} {_values(target)}{extent}"


def _some(side: Side, names: Sequence[str], total: int) -> str:
    """One or two names, or else how many. Voxels have no names worth a headline."""
    if len(names) <= 2 and not side.voxelwise:
        return listed(names)
    share = "all" if len(names) == total else f"{len(names):,} of the"
    return f"{share} {total:,} {side.plural}"


def _values(some: str) -> str:
    return f"values of {some}" if some.endswith(("covariates", "responses", "images")) else some


def _not_found(estimates: Estimates, words: Wording) -> Statement:
    y, term = words.y.every, words.term(estimates)
    tested, *moderators = (words.x.every if n == X else n for n in words.factors(estimates))
    if not estimates.n_tested and not len(estimates.tests):
        headline = _scoped(f"No effect of {term} can be estimated", estimates)
        return Statement(headline, " ".join(estimates.messages))
    subject = tested if term == X else term
    if _diffuse(estimates):
        unit = "single effect" if estimates.clusters is None else "cluster"
        headline = f"There is an association between {subject} and {y}, but no {unit} was found"
    elif estimates.n_found:
        headline = f"No cluster of effects of {subject} on {y} was found"
    elif moderators:
        headline = f"The effect of {tested} on {y} was not found to depend on {listed(moderators)}"
    else:
        clear = "clear " * (estimates.n_tested == 1)
        headline = f"No {clear}association between {subject} and {y} was found"
    detail = _tests(estimates)
    if estimates.n_tested == 1:
        detail = f"The estimate is for {words.sentence(estimates.strongest(1)[0])}"
    if estimates.messages and np.isnan(estimates["p"]).any():  # separation hides the largest
        headline += ", among the effects that can be estimated"
    return Statement(_scoped(headline, estimates), " ".join([detail, *estimates.messages]))


def _diffuse(estimates: Estimates) -> bool:
    return estimates.n_tested > 1 and estimates.overall_p <= LEVEL


def _scoped(headline: str, estimates: Estimates) -> str:
    headline = re.sub(r"^all (?=\d)", "All ", headline)
    return ", ".join(filter(None, [headline, estimates.question.scope])) + "."


def _tests(estimates: Estimates) -> str:
    p, permutations = estimates.overall_p, estimates.permutations
    if estimates.n_tested < 2:
        return tally(estimates)
    least = f", the least that {permutations:,} permutations allow" * (p < 1.5 / (permutations + 1))
    return f"{tally(estimates)} The overall test gives {probability(p)}{least}."


def _jointly(estimates: Estimates, words: Wording) -> Statement:
    claim = "the answer depends on how the errors correlate"
    if has_finding(estimates):
        claim = re.sub("^(Higher|The) ", lambda word: word[0].lower(), _claim(estimates, words))
    headline = f"With the other covariates held fixed, {claim}"
    return Statement(_scoped(headline, estimates), tally(estimates))


def _between_sites(words: Wording) -> Iterator[Statement]:
    between, within = words.study.between, words.study.findings.marginal[0]
    if between and (pairs := int(np.sum(between.found & ~within.found))):
        yield Statement(
            f"Some associations are seen only between sites ({words.study.spec.site_column}).",
            f"For {count(pairs, 'pair')} of a covariate and a response, the sites' means go "
            "together (between_groups.csv), but no effect is found within sites. That says little "
            "about people: anything in which the sites differ, such as a scanner, can cause it.",
        )
