import numpy as np
import pandas as pd
import pytest

from eivfit.papers.bound_verdicts import bound_finding
from eivfit.papers.findings import Verdict
from eivfit.papers.tally import bound_rows, tally
from eivfit.papers.tex import formula, number, span
from eivfit.theory import Bound, Hypothesis


def judge(observed, probability=1.0, met=True, terms=None, **options):
    hypothesis = Hypothesis("10 ≤ n", 10, 20 if met else 5)
    bound = Bound.sum_of(terms or {"only": 1.0}, (hypothesis,), probability)
    rows = [row for x in observed for row in bound_rows("T", bound, x, rounding=1e-12, **options)]
    return bound_finding("T", tally(pd.DataFrame(rows), by=[]))


@pytest.mark.parametrize(
    ("observed", "probability", "expected"),
    [
        ([0.5] * 99 + [1 + 1e-13], 1.0, Verdict.HOLDS),
        ([0.5] * 99 + [2], 1.0, Verdict.FAILS),
        ([0.5] * 99 + [np.nan], 1.0, Verdict.FAILS),
        ([0.5] * 97 + [2] * 3, 0.99, Verdict.HOLDS),
        ([0.5] * 90 + [2] * 10, 0.99, Verdict.FAILS),
    ],
)
def test_a_bound_may_fail_only_as_often_as_it_says(observed, probability, expected):
    assert judge(observed, probability).verdict == expected


@pytest.mark.parametrize("observed", [0.5, 2.0])
def test_an_unmet_hypothesis_is_named_whatever_was_observed(observed):
    finding = judge([observed], met=False)
    assert finding.verdict == Verdict.NOT_MET
    assert finding.values["unmet"] == [r"$10 \leq n$"]


def test_a_bound_that_nothing_could_exceed_is_not_exercised():
    assert judge([0.5], ceiling=0.9).verdict == Verdict.UNTESTED
    assert judge([0.5], ceiling=1.1).verdict == Verdict.HOLDS


def test_a_term_is_tested_only_if_the_bound_fails_without_it():
    values = judge([0.5], terms={"large": 0.9, "small": 0.1}).values
    assert (list(values["needed"]), list(values["idle"])) == (["large"], ["small"])
    assert judge([0.05], terms={"large": 0.9, "small": 0.1}).values["needed"].empty


def test_squared_bounds_are_as_loose_as_their_roots():
    assert list(judge([0.04], squared=True).values["looseness"]) == [5]


def test_typesetting():
    assert number(1e-11) == "$10^{-11}$"
    assert span(pd.Series([-0.5, 1730.0])) == r"−0.5 to $1.73\times10^{3}$"
    assert formula("(7) 2¹² α₁ ≤ √λ") == r"(7) $2^{12} α_{1} \leq \sqrt{λ}$"
