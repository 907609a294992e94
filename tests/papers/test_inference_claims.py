"""The claims of the figure `inference` follow its numbers, and its peers are the usual tests."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import t, ttest_ind

from eivfit.papers.findings import Verdict
from eivfit.papers.textbook import least_squares_tests

SIZES = {"sample_sizes": [100, 3000], "ratios": [0.25], "n": 100, "replicates": 30}


@pytest.fixture(scope="module")
def table(run):
    return run("inference", **SIZES)


def with_ours_swapped(table, peer):
    rows = table.sweep.isin(table.sweep[table.method == peer])
    swapped = table.method.replace({"corrected": peer, peer: "corrected"})
    return table.assign(method=swapped.where(rows, table.method))


def test_the_claims_on_intervals_hold_and_say_how_many_are_infinite(table, judged):
    rows = judged("inference", table.assign(unbounded=0.22))
    assert rows["least_squares"].verdict == Verdict.HOLDS
    for name in "false_positives", "coverage", "width":
        assert rows[name].verdict == Verdict.HOLDS
        assert "22%" in rows[name].measured


@pytest.mark.parametrize(
    ("peer", "claims"),
    [
        ("least squares", ["least_squares", "false_positives", "coverage"]),
        ("textbook", ["width"]),
        ("classical", ["false_findings"]),
        ("HC2", ["false_findings"]),
    ],
)
def test_they_fail_for_a_peer_in_our_place(table, verdicts_of, peer, claims):
    found = verdicts_of("inference", with_ours_swapped(table, peer))
    assert {found[name] for name in claims} == {Verdict.FAILS}


def test_for_two_groups_the_peers_are_students_and_welchs_statistics(rng):
    Y, member = rng.lognormal(size=(30, 4)), np.arange(30) < 8
    found = least_squares_tests(1.0 * member[:, None], Y)
    assert_allclose(found["classical"], ttest_ind(Y[member], Y[~member]).pvalue)
    welch = ttest_ind(Y[member], Y[~member], equal_var=False).statistic
    assert_allclose(found["HC2"], 2 * t.sf(abs(welch), 28))
