"""The manual's Python examples run, and its links lead somewhere."""

import doctest
import re
from pathlib import Path

import pytest

import eivfit

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_examples_of_the_estimators_run_and_do_what_they_say():
    names = {}
    page = (ROOT / "docs" / "estimators.md").read_text(encoding="utf-8")
    formula, classes, *rest = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(formula, names)
    assert names["fit"].test("thickness:dx").p < 1e-6
    exec(classes, names)
    assert pytest.approx(names["truth"], abs=0.7) == names["model"].coef_.T
    for example in rest:
        exec(example, names)
    lower, upper = names["effects"].conf_int()
    assert 0.9 < ((lower < names["truth"].T) & (upper > names["truth"].T)).mean() < 1
    assert names["noise"].reliability == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize("name", sorted(set(eivfit.__all__) - {"theory"}))
def test_each_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = getattr(eivfit, name)
    example = doctest.DocTestParser().get_doctest(public.__doc__, {name: public}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted
    assert not failed


def anchors(page):
    text = page.read_text(encoding="utf-8")
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    slugs = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
    return slugs | set(re.findall(r'<a id="([^"]+)">', text))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_and_headings(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
