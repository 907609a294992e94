"""A recipe is all that decides a rule's results: its settings, seed and sources, by content."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from eivfit.provenance.config import Config, Settings
from eivfit.provenance.files import PACKAGE, ROOT, sha256
from eivfit.provenance.imports import source_files

RULES = {
    *("all", "draw_data", "run_estimators", "summarise_batches", "evaluate_bounds", "fit_study"),
    *("fit_own", "summarise_own", "download_table", "tractometry_table"),
    *("claims", "index", "seeds", "verify", "refresh", "gallery"),
}
FIGURES, SCRIPTS = PACKAGE / "papers/figures", ROOT / "workflow/scripts"
Chain = dict[str, "Recipe"]  # by rule, in order


@dataclass(frozen=True)
class Recipe:
    name: str  # of the figure or study
    rule: str  # for a reader's estimator, with its name: fit_own.NAME
    seed: int
    settings: Settings
    files: dict[str, str]  # where each source is, by its name in the repository
    upstream: list[str]  # the digests of the rules before
    pinned: dict[str, str] = field(default_factory=dict)  # hashes of files yet to be downloaded

    @cached_property
    def sources(self) -> dict[str, str]:
        files = sorted(self.files.items())
        return {name: self.pinned.get(name) or sha256(Path(file)) for name, file in files}

    @cached_property
    def digest(self) -> str:
        """Batching, folders, versions and the commit are left out: they must change no result."""
        parts = [self.name, self.rule, self.seed, self.settings, self.sources, self.upstream]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def recipes(config: Config) -> dict[str, Chain]:
    """The chain of each figure at each seed, of each study, and of each page."""
    chains: dict[str, Chain] = {}
    tables: dict[str, Recipe] = {}  # of the numbers that are plotted and judged
    own = {name: _estimator_files(name, entry) for name, entry in config.estimators.items()}
    for name, figure in config.figures.items():
        inputs = {file: str(ROOT / file) for file in figure.inputs}
        inputs |= {f"data/{t}.csv": str(config.downloaded(t)) for t in figure.downloads}
        pinned = {f"data/{t}.csv": config.downloads[t]["sha256"] for t in figure.downloads}
        for folder, seed in config.repeats(name).items():
            base = Recipe(name, "", seed, figure.settings, inputs, [], pinned)
            chains[folder] = _simulation(base)
            *_, tables[folder] = chains[folder].values()
        chain = chains[name]
        for estimator in own if figure.compares_methods else []:
            settings = figure.settings | {"estimator": config.estimators[estimator]}
            for rule, like in ("fit_own", "run_estimators"), ("summarise_own", "summarise_batches"):
                base, step = replace(chain[like], settings=settings), f"{rule}.{estimator}"
                chain[step] = replace(base, rule=step, files=base.files | _named(own[estimator]))
        base = Recipe(name, "", config.seed, figure.settings, {}, [])
        chain[name] = _step(base, name, [ROOT / f"notebooks/{name}.py", *_verdicts(name)], chain)

    for name, options in config.studies.items():
        if name in RULES or name in chains:
            raise ValueError(f"studies.{name}: a rule of the workflow has this name already")
        base = Recipe(name, "", config.seed, options, study_files(name, options), [])
        chains[name] = chain = {"fit_study": _step(base, "fit_study", [], {})}
        chain[name] = _step(replace(base, files={}), name, [ROOT / "notebooks/study.py"], chain)

    shown = {name: config.figures[name].description for name in config.offline}
    words = [ROOT / "workflow/papers.yaml", *(file for name in shown for file in _verdicts(name))]

    def page(rule: str, seeds: int, studies: list[str], after: Mapping[str, Recipe]) -> None:
        settings = {"size": config.size, "seeds": seeds, "figures": shown, "studies": studies}
        base = Recipe(rule, "", config.seed, settings, {}, [])
        chains[rule] = {rule: _step(base, rule, words, after)}

    page("claims", 1, [], {name: tables[name] for name in shown})
    studies, repeats = list(config.studies), [key for name in shown for key in config.repeats(name)]
    page("index", 1, studies, {name: chains[name][name] for name in [*shown, *studies, "claims"]})
    page("seeds", config.seeds, studies, {folder: tables[folder] for folder in repeats})
    return chains


def _simulation(base: Recipe) -> Chain:
    """A figure's modules are imported by a computed name, which no reading of imports can see."""
    chain: Chain = {}
    folder = FIGURES / base.name
    modules = [folder / "__init__.py", folder / "experiment.py"]
    for rule in "draw_data", "run_estimators", "summarise_batches":
        chain[rule] = _step(base, rule, modules, chain)
    if (bounds := folder / "bounds.py").exists():
        chain["evaluate_bounds"] = _step(base, "evaluate_bounds", [*modules, bounds], chain)
    return chain


def _step(base: Recipe, rule: str, files: list[Path], after: Mapping[str, Recipe]) -> Recipe:
    script = SCRIPTS / f"{rule if rule in RULES else 'execute_notebook'}.py"
    sources = base.files | _named(source_files([script, *files]))
    return replace(base, rule=rule, files=sources, upstream=[r.digest for r in after.values()])


def _verdicts(name: str) -> list[Path]:
    return [FIGURES / name / "claims.py", ROOT / f"workflow/claims/{name}.yaml"]


def _named(files: Iterable[Path]) -> dict[str, str]:
    """Files by their names in the repository, which a wheel lays out differently."""
    return {_name(file): str(file) for file in files}


def _name(file: Path) -> str:
    if file.is_relative_to(ROOT):
        return str(file.relative_to(ROOT))
    ours = file.is_relative_to(PACKAGE)
    return str("src" / file.relative_to(PACKAGE.parent)) if ours else os.path.relpath(file)


def _estimator_files(name: str, entry: Settings) -> set[Path]:
    from eivfit.provenance.estimators import estimator_files

    try:
        return estimator_files(entry)
    except Exception as error:  # the reader's module may raise anything
        raise ValueError(f"estimators.{name}: {type(error).__name__}: {error}") from None


def study_files(name: str, options: Settings) -> dict[str, str]:
    from eivfit.study.spec import StudySpec

    try:
        return {str(file): str(file) for file in StudySpec.from_mapping(options).files()}
    except ValueError as error:
        raise ValueError(f"studies.{name}: {error}") from None
