"""What a run leaves behind, on the toy project."""

import hashlib
import json
import re
from urllib.parse import urldefrag

import nbformat
from PIL import Image


def test_a_second_run_does_nothing_even_after_a_move(toy):
    assert "Nothing to be done" in toy.snakemake()


def test_provenance_records_the_chain_of_files(built_toy):
    record = json.loads((built_toy.results / "figures/toy.provenance.json").read_text())
    rules = ["draw_data", "run_estimators", "summarise_batches", "evaluate_bounds", "toy"]
    assert [step["rule"] for step in record["steps"]] == rules
    assert record["settings"] == {"sizes": [10, 100], "replicates": 3, "scale": 0.001}
    assert record["seeds"]["root"] == 0
    assert record["commit"] is None
    assert record["versions"]["numpy"] and record["blas"]["name"]

    written = {}
    for step in record["steps"]:
        (job,) = step["jobs"]
        assert job["inputs"].items() <= written.items()
        assert bool(job["inputs"]) == bool(written)
        written |= job["outputs"]
        for name, digest in (step["sources"] | job["outputs"]).items():
            assert hashlib.sha256((built_toy.root / name).read_bytes()).hexdigest() == digest
    (cases,) = record["seeds"]["listed_in"]
    assert len({case["seed"] for case in json.loads((built_toy.root / cases).read_text())}) == 6


def test_the_figure_and_the_notebook_carry_the_digest(built_toy):
    figures = built_toy.results / "figures"
    digest = json.loads((figures / "toy.provenance.json").read_text())["digest"]
    with Image.open(figures / "toy.png") as png:
        assert png.text == {"Comment": f"eivfit:{digest}"}
    pdf = (figures / "toy.pdf").read_bytes()
    assert digest.encode() in pdf
    assert b"CreationDate" not in pdf and b"Matplotlib" not in pdf
    notebook = nbformat.read(built_toy.results / "notebooks/executed/toy.ipynb", as_version=4)
    assert digest in notebook.cells[-1].source


def test_the_index_shows_the_figure_and_links_only_to_files_of_the_run(built_toy):
    index = built_toy.results / "figures/index.html"
    notebook = built_toy.results / "notebooks/executed/toy.html"
    text = index.read_text()
    assert "<mi>n</mi></mrow></math></span> draws &lt;falls&gt; as *n* grows" in text
    assert "The error falls for n &lt; ∞" in text and ">holds</span>" in text
    assert "<dt><code>bound</code></dt><dd>Its expectation" in notebook.read_text()
    assert 'alt="A line of errors falls' in text
    assert "The error falls for n" in notebook.read_text() and "Gaussian" in notebook.read_text()
    assert "<mfrac>" in notebook.read_text() and "There are 2 sizes." in notebook.read_text()

    linked = set()
    for page in (index, notebook):
        assert "<script" not in page.read_text()
        for link in re.findall(r'(?:href|src)="(?!data:|https:|#)([^"]+)"', page.read_text()):
            linked.add((page.parent / urldefrag(link).url).resolve(strict=True).name)
    assert linked >= {"toy.png", "toy.csv", "toy.html", "toy.provenance.json", "claims.html"}


def test_verify_says_that_it_has_no_reference_before_it_builds_anything(new_project):
    project = new_project(toy=True)
    output = project.snakemake("verify", status=1)
    assert "no reference numbers" in output and "Traceback" not in output
    assert not project.results.exists()


def test_trace_says_what_changed(toy):
    figure = "runs/quick/figures/toy.png"
    (toy.root / "snakemake.py").write_text("raise ImportError")  # trace does not need it
    output = toy.eivfit("trace", figure)
    assert (
        "rule run_estimators" in output and "src/eivfit/papers/figures/toy/experiment.py" in output
    )
    assert "\nCurrent" in output

    toy.append("src/eivfit/papers/figures/toy/bounds.py")
    toy.append("workflow/quick.yaml", "seed: 3\nexperiments: {toy: {scale: 2}}\n")
    toy.append("runs/quick/figures/toy.csv", "1,2,3\n")
    output = toy.eivfit("trace", figure.replace("png", "csv"), status=1)
    assert output.partition("Not current:\n")[2].splitlines() == [
        "  runs/quick/figures/toy.csv is not the file that the workflow last wrote",
        "  the root seed was 0, and is now 3 (from rule draw_data on)",
        "  the setting scale was 0.001, and is now 2 (from rule draw_data on)",
        "  src/eivfit/papers/figures/toy/bounds.py changed (from rule evaluate_bounds on)",
    ]
