"""A run's figures and verdicts, and the pages that show them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
import yaml

from eivfit.papers.findings import Kind, Verdict
from eivfit.provenance.files import ROOT
from eivfit.report.pages import TEMPLATES, render
from eivfit.report.site import text
from eivfit.report.site.claims_table import Row, words_of

TEMPLATES.filters |= {
    "typeset": text.typeset,
    "for_github": text.for_github,
    "markdown": text.markdown,
    "python": text.python,
}

HEADINGS = {
    Kind.PAPER_A: "Paper A's claims",
    Kind.PAPER_B: "Paper B's claims",
    Kind.OBSERVATION: "Our observations",
    Kind.ESTIMATORS: "Results on eivfit's estimators",
}
PAGES = {  # named in full, since a job's sources include the templates that its code names
    "index.html": "site/index.html.j2",
    "claims.html": "site/claims.html.j2",
    "statements.html": "site/statements.html.j2",
    "notation.html": "site/notation.html.j2",
    "README.md": "site/gallery.md.j2",
}
WORDS = yaml.safe_load((ROOT / "workflow/papers.yaml").read_bytes())


@dataclass(frozen=True)
class Statement:
    """A numbered statement of a paper, with the rows that count for or against it."""

    label: str
    rows: list[Row]
    says: str
    flaw: str = ""


@dataclass(frozen=True)
class Site:
    rows: list[Row]
    seed: int
    size: str
    figures: Mapping[str, Mapping[str, Any]]  # as their files in workflow/experiments/ say
    studies: Sequence[str] = ()
    seeds: int = 1

    def by_kind(self) -> dict[Kind, dict[Verdict, list[Row]]]:
        """Every verdict under each kind that has rows: a count of no failures is a result too."""
        return {
            kind: by_verdict(rows)
            for kind in Kind
            if (rows := [row for row in self.rows if row.kind == kind])
        }

    def statements(self) -> dict[str, Statement]:
        """By their paper's letter and their label, such as "B Theorem 2"."""
        found = {}
        claimed = [row for row in self.rows if row.kind in (Kind.PAPER_A, Kind.PAPER_B)]
        for letter, paper in WORDS["papers"].items():
            for label, words in paper["statements"].items():
                rows = [row for row in claimed if f"{letter} {label}" in row.statements.split("; ")]
                texts = [words] if isinstance(words, str) else words
                found[f"{letter} {label}"] = Statement(label, rows, *texts)
        return found

    def write(self, files: Sequence[Path], **values: object) -> None:
        """The claims' CSV file, or pages, by their names. A value `up` leads back to figures/."""
        for file in files:
            if file.suffix == ".csv":
                pd.DataFrame(self.rows).to_csv(file, index=False)
            else:
                file.write_text(self.render(PAGES[file.name], **values), encoding="utf-8")

    def notebook_page(self, notebook: Path) -> str:
        cells, name = nbformat.read(notebook, as_version=4).cells, notebook.stem
        columns = self.figures[name]["columns"] if name in self.figures else WORDS["study_columns"]
        return self.render("site/notebook.html.j2", name=name, cells=cells, columns=columns)

    def render(self, template: str, **values: object) -> str:
        shared = {"headings": HEADINGS, "by_verdict": by_verdict, "words_of": words_of, "up": ""}
        return render(template, site=self, statements=self.statements(), **WORDS | shared | values)


def by_verdict(rows: Sequence[Row]) -> dict[Verdict, list[Row]]:
    return {verdict: [row for row in rows if row.verdict == verdict] for verdict in Verdict}
