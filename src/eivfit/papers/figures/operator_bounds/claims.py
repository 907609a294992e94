"""Verdicts on paper A's bounds."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from eivfit.papers.bound_verdicts import bound_finding, refuted, unmet_hypotheses
from eivfit.papers.findings import Finding, Verdict
from eivfit.papers.tally import WHOLE
from eivfit.papers.tex import number
from eivfit.papers.verdicts import grade

STATEMENTS = {
    "bias": "Theorem 2.3",
    "fluctuation": "Theorem 2.4",
    "covariance": "Theorem 2.5",
    "noise": "Theorem 2.6",
    "risk": "Corollary 2.7",
    "split_risk": "Eq. (16)",
    "ridge_variance": "Eq. (18)",
    "region": "Lemma 3.1",
    "algorithm": "Theorem 3.3",
    "split_bias": "Lemma G.1, first",
    "split_design": "Lemma G.1, second",
    "ridge_bias": "Lemma G.2",
}


def judge(table: pd.DataFrame) -> Iterator[Finding]:
    bounds = table[table.kind == "bound"]
    least = table[table.kind == "hypothesis"].groupby("design")[["least_n", "alpha"]].max()
    needs: dict[str, object] = {}
    for key, design in {"least": "gaussian", "fewer": "half shrunk"}.items():
        needs |= {key: least.least_n.get(design), f"{key}_alpha": least.alpha.get(design)}
    for name, statement in STATEMENTS.items():
        rows = bounds[bounds.statement == statement]
        more = _by_term(rows) | needs
        finding = bound_finding(name, rows, where=_where(rows[rows.tested > 0]), **more)
        if len(exactly := bounds[bounds.statement == f"{statement}, exactly"]):
            finding = replace(finding, plainer=bound_finding(name, exactly).verdict)
        yield finding
    whole = bounds[bounds.dropped == WHOLE]
    yield _orders(whole[whole.design == "gaussian"])
    yield _own_design(whole[whole.design == "paper"], least.least_n["paper"])
    yield _ninth_equation(whole[whole.tested > 0])


def _where(tested: pd.DataFrame) -> list[str]:
    """For each d, the least n at which the statement was tested."""
    return [
        f"$d$ = {d:,.0f}" + f" from $n$ = {number(n, ',.4g')}" * bool(np.isfinite(n))
        for d, n in tested.groupby("d").n.min().items()
    ]


def _by_term(rows: pd.DataFrame) -> dict[str, object]:
    """A bound's looseness means little unless one says which term dominates it."""
    dominated = rows[(rows.dropped != WHOLE) & (rows.share > 0.5)]
    terms = "bias", "noise", "remainder"
    return {f"by_{term}": dominated.looseness[dominated.dropped == term] for term in terms}


def _orders(bounds: pd.DataFrame) -> Finding:
    alpha = bounds[bounds.statement == "Theorem 2.4"].alpha.iloc[0]
    resolved = bounds[(bounds.alpha == alpha) & bounds.looseness.notna()]  # above rounding error

    def slope(statement: str, x: str, y: str = "observed") -> float:
        rows = resolved[resolved.statement == statement]
        return np.polyfit(np.log(rows[x]), np.log(rows[y]), 1)[0] if len(rows) > 1 else np.nan

    in_mu, in_n = slope("Theorem 2.3", "mu"), slope("Theorem 2.4", "n")
    values = {"in_mu": in_mu, "in_n": in_n, "leading": slope("Theorem 2.4", "n", "leading")}
    return Finding("orders", grade(in_mu < -0.9 and in_n < -0.9), values | {"d": bounds.d})


def _own_design(bounds: pd.DataFrame, least: float) -> Finding:
    statements = [STATEMENTS[name] for name in ("fluctuation", "risk", "region", "algorithm")]
    main = bounds[bounds.statement.isin(statements)]
    values = {"d": main.d, "n": main.n, "met": main.applicable.sum(), "draws": main.draws.sum()}
    values |= {"unmet": unmet_hypotheses(main), "least": least}
    return Finding("own_design", grade(main.applicable.sum() == 0), values)


def _ninth_equation(met: pd.DataFrame) -> Finding:
    step = met[met.statement == "Step from eq. (9)"]
    broken = step[refuted(step)]
    theorem = met[(met.statement == "Theorem 2.4") & met.design.isin(broken.design)]
    values = {"d": step.d, "failed": broken.violations, "draws": broken.tested}
    values |= {"factor": 1 / broken.looseness, "exceeded": theorem.violations}
    return Finding("ninth_equation", Verdict.HOLDS if len(broken) else Verdict.UNTESTED, values)
