"""Findings put into words, over one seed or several. Texts have TeX between dollar signs.

In a claim's words, <gain:.1%> stands for the range of the findings' `gain` over all seeds, and
<max gain:.1%> for one end of it. Texts are listed. A sentence that lacks a value is left out.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from eivfit.papers.contract import load_part
from eivfit.papers.findings import Finding, Kind, Verdict
from eivfit.papers.tex import span
from eivfit.provenance.files import ROOT

FIELD = re.compile(r"<(?:(min|max) )?(\w+)(?::([^<>]+))?>")


@dataclass(frozen=True, kw_only=True)
class Row:
    """A row of claims.csv. workflow/papers.yaml has the key to its columns."""

    claim: str
    kind: str
    source: str
    verdict: str
    condition: str
    measured: str
    rule: str
    panel: str
    headline: str
    figure: str
    name: str
    seeds: str
    plainer: str
    statements: str


def words_of(figure: str) -> dict[str, Any]:
    """The figure's `caveats`, and its `claims` by name."""
    return yaml.safe_load((ROOT / f"workflow/claims/{figure}.yaml").read_bytes())


def read_tables(files: Iterable[Path]) -> dict[str, list[pd.DataFrame]]:
    """Each figure's tables, from the folders NAME, NAME.seed1 and so on."""
    tables = defaultdict(list)
    for file in files:
        tables[file.parent.name.partition(".")[0]].append(pd.read_parquet(file))
    return tables


def judge_figures(tables: Mapping[str, Sequence[pd.DataFrame]]) -> list[Row]:
    """A row for each claim. `tables` has each figure's plotted numbers, at each seed."""
    rows = []
    for figure, seeds in tables.items():
        found = [each for table in seeds for each in load_part(figure, "claims").judge(table)]
        claims = words_of(figure)["claims"]
        for name in dict.fromkeys(finding.name for finding in found):
            findings = [finding for finding in found if finding.name == name]
            rows.append(_row(figure, claims[name], findings, len(seeds)))
    return rows


def _row(figure: str, words: Mapping[str, Any], findings: list[Finding], seeds: int) -> Row:
    def say(key: str) -> str:
        sentences = np.atleast_1d(words.get(key, "")).tolist()
        return " ".join(filter(None, (_filled(sentence, findings) for sentence in sentences)))

    (verdict, agreeing), *others = _commonest(finding.verdict for finding in findings)
    dissent = "".join(f"; {other} in {count}" for other, count in others)
    differing = _commonest(f.plainer for f in findings if f.plainer and f.plainer != f.verdict)
    plainer = " and ".join(
        f"“{other}”" + f" in {count} of {seeds} seeds" * (seeds > 1) for other, count in differing
    )
    return Row(
        **{key: say(key) for key in ("claim", "source", "condition", "measured", "rule", "panel")},
        kind=Kind(words["kind"]),
        verdict=verdict,
        headline=say("headline") if words.get("headline_needs", verdict) == verdict else "",
        figure=figure,
        name=findings[0].name,
        seeds=f"in {agreeing} of {seeds} seeds{dissent}" if seeds > 1 else "",
        plainer=plainer and f"A plainer rule, {say('plainer')}, gives {plainer}.",
        statements="; ".join(words.get("statements", [])),
    )


def _commonest(verdicts: Iterable[Verdict]) -> list[tuple[Verdict, int]]:
    """Verdicts with their counts. Of equally common ones, the least favourable comes first."""
    return Counter(sorted(verdicts, key=list(Verdict).index, reverse=True)).most_common()


def _filled(sentence: str, findings: list[Finding]) -> str:
    for field in FIELD.finditer(sentence):
        end, name, style = field.groups()
        pooled = [value for finding in findings for value in np.ravel(finding.values[name])]
        if (values := pd.Series(pooled).dropna()).empty:
            return ""
        if isinstance(values.iloc[0], str):
            text = (style or ", ").join(values.unique())
        else:
            text = span(values.agg([end]) if end else values, style or ",.0f")
        sentence = sentence.replace(field[0], text)
    return sentence
