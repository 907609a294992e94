"""The words of the figures, of their claims and of the papers."""

import re
from dataclasses import fields
from pathlib import Path

import pytest
import yaml

from eivfit.papers.contract import load_part
from eivfit.papers.findings import Kind
from eivfit.report.site.claims_table import FIELD, Row, words_of
from eivfit.report.site.pages import WORDS

ROOT = Path(__file__).parents[2]
FIGURES = {
    file.stem: yaml.safe_load(file.read_bytes())
    for file in sorted(ROOT.glob("workflow/experiments/*.yaml"))
}


def texts(words):
    """Each string among a YAML file's values, without the fields that a run fills."""
    if isinstance(words, str):
        return [FIELD.sub("", words)]
    parts = words.values() if isinstance(words, dict) else words
    return [text for part in parts for text in texts(part)]


@pytest.mark.parametrize(("name", "entry"), FIGURES.items(), ids=FIGURES)
class TestEachFigure:
    def test_an_experiments_fields_are_its_settings(self, name, entry):
        tables = {Path(path).stem for path in entry.get("inputs", []) + entry.get("downloads", [])}
        experiment = load_part(name, "experiment").Experiment
        assert {field.name for field in fields(experiment)} == set(entry["schema"]) | tables
        assert ("estimate_own" in vars(experiment)) == entry.get("compares_methods", False)

    def test_each_symbol_is_typeset_and_in_the_notation(
        self, name, entry, assert_typeset, undefined
    ):
        words = [entry["title"], entry["caption"], *texts(words_of(name))]
        assert_typeset(words)
        assert not undefined(name, words)

    def test_a_claim_names_its_subject_and_a_paper_only_with_its_place(self, name, entry):
        for claim in words_of(name)["claims"].values():
            assert not re.match(r"(Its?|They|Their|This|That)\b", claim["claim"])
            assert bool(claim.get("source")) == (claim["kind"] in (Kind.PAPER_A, Kind.PAPER_B))
            for statement in claim.get("statements", []):
                assert statement[2:] in WORDS["papers"][statement[0]]["statements"]
                if claim.get("source"):
                    assert statement.split()[-1] in re.findall(r"\w+(?:\.\d+)?", claim["source"])


def test_a_symbol_is_known_by_its_accent_its_index_and_its_paper(undefined):
    known = r"$\sqrt{λ}/α_{1} \leq \bar\varepsilon^2 \lambda_{\min}(\Sigma_x)$"
    assert undefined("lowrank_bounds", [known]) == set()
    unknown = r"$\hat\omega + \alpha_3$ and $\mu z$"
    assert undefined("lowrank_bounds", [unknown]) == {r"\hat\omega", r"\alpha_3", r"\mu", "z"}


def test_the_papers_and_the_notation_are_typeset(assert_typeset):
    notation = WORDS["notation"]
    assert_typeset(texts([WORDS["papers"], notation, *map(list, notation.values())]))


def test_each_column_of_the_claims_has_a_key():
    assert list(WORDS["claims_columns"]) == [field.name for field in fields(Row)]
