"""What a figure's `claims.py` finds. The words for it are in workflow/claims/NAME.yaml."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Kind(StrEnum):
    """Whose statement is judged.

    A result counts for or against a paper only if it was measured inside a theorem's hypotheses,
    or in an experiment that the paper describes. Any other is ours, however it comes out.
    """

    PAPER_A = "paper A's claim"
    PAPER_B = "paper B's claim"
    OBSERVATION = "our observation"
    ESTIMATORS = "about our estimators"


class Verdict(StrEnum):
    HOLDS = "holds"
    QUALIFIED = "holds with a qualification"
    NOT_MET = "hypotheses not met"
    UNTESTED = "not exercised"  # the hypotheses are met, but no case could have failed
    FAILS = "does not hold"


@dataclass(frozen=True)
class Finding:
    name: str  # of the claim, among the figure's
    verdict: Verdict
    values: Mapping[str, Any]  # that its words quote: numbers or texts, one or many of each
    plainer: Verdict | None = None  # by the plainer rule that its words name
