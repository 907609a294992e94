"""Real, temporary copies of the project.

A toy project has the whole machinery, with the one cheap experiment of toy/ for the papers' own.
"""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from eivfit.provenance.files import ROOT

QUICK = ("--configfile", "workflow/quick.yaml")


def load(file):
    spec = importlib.util.spec_from_file_location(file.stem, file)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@dataclass
class Project:
    root: Path

    @property
    def results(self):
        return self.root / "runs/quick"

    def start(self, *command, env=(), launcher=(), **options):
        return subprocess.Popen(
            [*launcher, sys.executable, *command],
            cwd=self.root,
            env=os.environ | {"PYTHONPATH": str(self.root / "src")} | dict(env),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def python(self, *command, status=0, **options):
        process = self.start(*command, **options)
        output, _ = process.communicate()
        assert process.returncode == status, output
        return output

    def snakemake(self, *arguments, config=(), cores=1, **options):
        settings = ["--config", *config] if config else []
        command = ["-m", "snakemake", *arguments, "--cores", str(cores), *QUICK, *settings]
        return self.python(*command, **options)

    def eivfit(self, *arguments, **options):
        main = "import sys; from eivfit.cli import main; sys.exit(main())"
        return self.python("-c", main, *arguments, **options)

    def stale(self, *arguments, **options):
        """The rules that a run would execute."""
        output = self.snakemake(*arguments, "--dry-run", "--quiet", "rules", **options)
        return set(re.findall(r"^(\w+) +\d+$", output, re.MULTILINE)) - {"total", "all"}

    def append(self, name, text="\n# edited\n"):
        """Edit a file, keeping its date: only its content may count."""
        path = self.root / name
        before = path.stat()
        path.write_text(path.read_text() + text)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def figures(self, folder=None):
        files = (folder or self.results).glob("figures/*")
        return {f.name: f.read_bytes() for f in files if f.suffix in (".png", ".pdf", ".csv")}

    def commit(self):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for command in (["init"], ["add", "--all"], [*identity, "commit", "--message=Test"]):
            self.git(*command)
        return self.git("rev-parse", "HEAD").strip()

    def git(self, *arguments):
        return subprocess.check_output(["git", *arguments], cwd=self.root, text=True)

    def copy(self, parent):
        return Project(Path(shutil.copytree(self.root, parent / "moved project")))


@pytest.fixture(scope="session")
def script():
    """Loads a file of workflow/scripts/ without running it."""
    return lambda name: load(ROOT / f"workflow/scripts/{name}.py")


@pytest.fixture(params=["chromium", "firefox"])
def browser(request):
    """Lists the faults of the pages in a folder."""
    module = load(Path(__file__).with_name("browser.py"))
    if not module.find(request.param):
        pytest.skip(f"{request.param} is not installed")
    return lambda folder: module.faults(request.param, folder)


@pytest.fixture(scope="session")
def new_project(tmp_path_factory):
    """Makes an unbuilt project, outside git, in a path with a space."""

    def make(toy):
        root = tmp_path_factory.mktemp("project") / "my project"
        results = shutil.ignore_patterns("generated", "executed", "reference")
        for folder in ("src", "workflow", "profiles", "notebooks", "data"):
            shutil.copytree(ROOT / folder, root / folder, ignore=results)
        files = "Snakefile environment.yml pyproject.toml README.md LICENSE .gitignore"
        for file in files.split():
            shutil.copy(ROOT / file, root)
        if toy:
            shutil.rmtree(root / "workflow/experiments")
            shutil.copytree(Path(__file__).parent / "toy", root, dirs_exist_ok=True)
        return Project(root)

    return make


@pytest.fixture(scope="session")
def built_toy(new_project):
    """Shared: only read it."""
    project = new_project(toy=True)
    project.snakemake()
    return project


@pytest.fixture
def toy(built_toy, tmp_path):
    """A built toy project of the test's own."""
    return built_toy.copy(tmp_path)
