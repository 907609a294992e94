"""The pages of a run, from made-up rows, and the words that findings are put into."""

import re
from dataclasses import fields, replace
from types import SimpleNamespace

import pytest

from eivfit.papers.findings import Finding, Kind, Verdict
from eivfit.report.site import claims_table
from eivfit.report.site.claims_table import Row
from eivfit.report.site.pages import PAGES, WORDS, Site
from eivfit.report.site.text import for_github, typeset

HOLDS, *_, FAILS = Verdict


@pytest.fixture
def site():
    def row(claim, kind, verdict, figure, **more):
        given = {"claim": claim, "kind": kind, "verdict": verdict, "figure": figure} | more
        return Row(**{field.name: given.get(field.name, "") for field in fields(Row)})

    rows = [
        row("Wrong", Kind.PAPER_B, FAILS, "structure", panel="b", condition="In <five> rows"),
        row("Right", Kind.PAPER_B, HOLDS, "inference", statements="B Theorem 2"),
        row("Ours", Kind.OBSERVATION, HOLDS, "inference", statements="B Theorem 1"),
        row("Also right", Kind.PAPER_B, HOLDS, "structure", headline="It works.", panel="a"),
    ]
    common = {"paper": "A", "caption": "", "alt": "", "columns": {}}
    figures = {
        "structure": common | {"title": "A further test"},
        "inference": common | {"title": "Their figure", "original": "Figure 1"},
    }
    return Site(rows, 0, "default", figures)


def page(site, name):
    return site.render(PAGES[name], offline=list(site.figures))


@pytest.mark.parametrize("name", ["index.html", "README.md"])
def test_papers_come_first_then_findings_then_their_own_figures(site, name):
    authors = [paper["authors"] for paper in WORDS["papers"].values()]
    parts = ["eivfit is", *authors, "It works.", "Their figure", "A further test"]
    places = [page(site, name).index(part) for part in parts]
    assert places == sorted(places)


def test_each_count_leads_to_its_rows(site):
    pattern, found = r'href="claims.html#([\w-]+)"><span[^>]*>.*?: (\d+)<', []
    for anchor, count in re.findall(pattern, page(site, "index.html")):
        after = page(site, "claims.html").partition(f'id="{anchor}"')[2]
        group = re.split(r"<div id=|</section>", after)[0]
        found.append((int(count), re.findall(r"<h3>(.*)</h3>", group)))
    assert found == [(2, ["Right", "Also right"]), (1, ["Wrong"]), (1, ["Ours"])]


def test_a_row_shows_its_condition_and_links_to_its_evidence_and_to_a_flaw(site):
    assert "In &lt;five&gt; rows" in page(site, "index.html")
    right, _, wrong, _ = page(site, "claims.html").split("<article")[1:]
    assert "In &lt;five&gt; rows" in wrong and "panel b" in wrong
    assert "executed/structure.html#caveats" in wrong
    assert "statements.html#b-theorem-2" in right and "statements.html#" not in wrong


def test_a_statement_is_not_tested_by_an_observation_of_ours(site):
    articles = re.findall(r'id="([ab]-.*?)">(.*?)</article>', page(site, "statements.html"), re.S)
    assert len(articles) == sum(len(paper["statements"]) for paper in WORDS["papers"].values())
    assert [name for name, text in articles if "not tested" not in text] == ["b-theorem-2"]


@pytest.fixture
def worded(monkeypatch):
    """Gives the row of a claim with these words, from its finding at each seed."""

    def row(findings, **words):
        claims = {"claims": {"it": {"kind": Kind.OBSERVATION} | words}}
        monkeypatch.setattr(claims_table, "words_of", lambda _: claims)
        monkeypatch.setattr(claims_table, "load_part", lambda *_: SimpleNamespace(judge=list))
        return claims_table.judge_figures({"figure": [[finding] for finding in findings]})[0]

    return row


def test_a_range_covers_all_seeds_and_a_sentence_without_a_value_goes(worded):
    findings = [Finding("it", HOLDS, {"gain": gain, "term": []}) for gain in ([0.2, 0.3], 0.1)]
    row = worded(findings, measured=["By <gain:.0%>.", "Not <term>.", "Up to <max gain:.1f>."])
    assert row.measured == "By 10% to 30%. Up to 0.3."


@pytest.mark.parametrize(
    ("verdicts", "verdict", "seeds"),
    [
        ([HOLDS], HOLDS, ""),
        ([FAILS, HOLDS, HOLDS], HOLDS, "in 2 of 3 seeds; does not hold in 1"),
        ([HOLDS, FAILS], FAILS, "in 1 of 2 seeds; holds in 1"),
    ],
)
def test_the_verdict_is_the_commonest_and_a_tie_is_no_favour(worded, verdicts, verdict, seeds):
    row = worded([Finding("it", each, {}) for each in verdicts])
    assert (row.verdict, row.seeds) == (verdict, seeds)


def test_a_plainer_rule_is_named_only_where_it_disagrees(worded):
    agreed = Finding("it", HOLDS, {}, plainer=HOLDS)
    assert worded([agreed], plainer="with no slack").plainer == ""
    row = worded([agreed, replace(agreed, plainer=FAILS)], plainer="with no slack")
    assert row.plainer == "A plainer rule, with no slack, gives “does not hold” in 1 of 2 seeds."


def test_text_stays_text_and_tex_is_typeset():
    page = typeset(r"<b> & $\Gamma < x/n$")
    assert page.startswith("&lt;b&gt; &amp; ") and "<mo>&lt;</mo>" in page
    assert '<mi mathvariant="normal">Γ</mi>' in page and "$" not in page
    assert for_github(r"a_b <c> $x_1^*$") == r"a\_b \<c\> $`x_1^*`$"
