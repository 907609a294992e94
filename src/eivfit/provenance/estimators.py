"""A reader's own estimator, from its entry in the configuration: the object, and its sources."""

import inspect
import sys
from importlib import import_module
from pathlib import Path

from sklearn.base import clone, is_regressor

from eivfit.papers.own import OwnEstimator
from eivfit.provenance.config import Settings
from eivfit.provenance.files import PACKAGE
from eivfit.provenance.imports import source_files


def load_estimator(entry: Settings) -> OwnEstimator:
    """Its module is installed, or is in the working directory."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    module, _, name = entry["class"].partition(":")
    template = clone(getattr(import_module(module), name)(**entry.get("parameters", {})))
    if not is_regressor(template):
        raise TypeError(f"{name} is not a regressor: derive it from RegressorMixin, BaseEstimator")
    return OwnEstimator(entry["label"], template)


def estimator_files(entry: Settings) -> set[Path]:
    """The modules that name and define its class and, but for libraries, all that they import."""
    defining = type(load_estimator(entry).template).__module__
    files = set()
    for name in entry["class"].partition(":")[0], defining:
        file = Path(inspect.getfile(sys.modules[name])).resolve()
        home = file.parents[name.count(".") + (file.stem == "__init__")]
        if file.is_relative_to(PACKAGE):
            files |= source_files([file])
        else:
            files |= {file} if home.name.endswith("-packages") else source_files([file], home=home)
    return files
