"""A table that is not ours to commit: its download, and the figure that needs it."""

import hashlib
import json
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pandas as pd
import pytest

from eivfit.provenance.config import configure


@pytest.fixture
def table(rescans_table, tmp_path):
    rescans_table(50).to_csv(tmp_path / "rescans.csv", index=False)
    return tmp_path / "rescans.csv"


@pytest.fixture
def address(table):
    handler = partial(SimpleHTTPRequestHandler, directory=table.parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{table.name}"
        server.shutdown()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def digest(file):
    return hashlib.sha256(file.read_bytes()).hexdigest()


def test_a_table_is_downloaded_or_copied_but_only_with_its_hash(script, table, address):
    fetch = partial(script("download_table").fetch, "mine")
    for source in address, str(table):
        assert fetch(source, digest(table)) == table.read_bytes()
        with pytest.raises(SystemExit, match=f"its SHA-256 is {digest(table)}"):
            fetch(source, "0" * 64)
        with pytest.raises(SystemExit, match="To use your own copy"):
            fetch(f"{source}.absent", digest(table))


def test_the_default_run_downloads_nothing():
    run = configure({"configfiles": [], "config": {}})
    assert set(run.figures) - set(run.offline) == {"rescans"}


@pytest.mark.slow
def test_rescans_is_drawn_from_the_table_that_its_provenance_names(new_project, table, address):
    project = new_project(toy=False)
    entry = {"source": address, "sha256": digest(table)}
    project.append("workflow/quick.yaml", f"downloads: {json.dumps({'youth_rescans': entry})}\n")
    assert "download_table" not in project.stale()
    project.snakemake("rescans")

    columns = configure({"configfiles": [], "config": {}}).figures["rescans"].description["columns"]
    assert set(pd.read_csv(project.results / "figures/rescans.csv")) == set(columns)
    output = project.eivfit("trace", "runs/quick/figures/rescans.png")
    assert f"{digest(table)[:8]} data/youth_rescans.csv" in output
    assert project.stale("rescans") == set()
