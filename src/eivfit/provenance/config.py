"""The run's configuration: the defaults, then the size's, then the user's, checked by name."""

import json
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypedDict

import yaml
from jsonschema import Draft202012Validator, validators

from eivfit.provenance.files import ROOT

Settings = dict[str, Any]  # free-form YAML, checked by a JSON Schema
DESCRIPTION = ("title", "paper", "original", "caption", "alt", "columns")

# JSON Schema takes 7.0 for an integer; seeds and `range` do not.
_TYPES = Draft202012Validator.TYPE_CHECKER.redefine("integer", lambda _, value: type(value) is int)
_Validator = validators.extend(Draft202012Validator, type_checker=_TYPES)


class Invocation(TypedDict):
    """What the user gave Snakemake, by --configfile and by --config."""

    configfiles: list[str]
    config: Settings


@dataclass(frozen=True)
class Figure:
    """A file of workflow/experiments/, at the run's size and with the user's overrides."""

    description: Settings  # for the pages
    settings: Settings
    inputs: list[str]
    downloads: list[str]
    compares_methods: bool
    batches: int
    tolerance: dict[str, float]


@dataclass(frozen=True)
class Config:
    seed: int
    seeds: int  # how many the target `seeds` takes, counting up from `seed`
    size: str
    folder: Path
    figures: dict[str, Figure]  # in the order of the pages
    studies: dict[str, Settings]
    estimators: dict[str, Settings]
    downloads: dict[str, dict[str, str]]
    resources: dict[str, dict[str, int]]

    @property
    def offline(self) -> list[str]:
        """The figures of the default run: those that download nothing."""
        return [name for name, figure in self.figures.items() if not figure.downloads]

    def repeats(self, name: str) -> dict[str, int]:
        """A figure's folder under data/generated/ for each seed, with that seed."""
        later = range(self.seed + 1, self.seed + self.seeds)
        return {name: self.seed} | {f"{name}.seed{seed}": seed for seed in later}

    def downloaded(self, table: str) -> Path:
        return self.folder / f"data/generated/{self.downloads[table]['sha256']}/{table}.csv"


def configure(invocation: Invocation) -> Config:
    """The whole configuration. A ValueError names each key at fault."""
    schemas = _read("schema.yaml")
    given: Settings = {}
    for file in invocation["configfiles"]:
        given = _merge(given, yaml.safe_load(Path(file).read_bytes()) or {})
    given = _merge(given, invocation["config"])
    given = _typed(given) | {key: given[key] for key in ("folder", "studies") if key in given}
    _check(given, schemas["config"], [])
    run = _typed(_read("config.yaml"))
    if (size := given.get("size", run["size"])) != "default":
        run = _merge(run, _typed(_read(f"{size}.yaml")))
    run = _merge(run, given)
    _check(run, schemas["config"], [])

    entries = {file.stem: _read(file) for file in sorted(ROOT.glob("workflow/experiments/*.yaml"))}
    _check(run["experiments"], _only(dict.fromkeys(entries, True)), ["experiments"])
    figures = {}
    for name, entry in sorted(entries.items(), key=lambda item: item[1].get("order", 0)):
        _check(entry, schemas["experiment"], [f"{name}.yaml"])
        sized = _typed(entry["default"] | entry[size])
        settings = _merge(sized, run["experiments"].get(name, {}))
        _check(settings, _only(entry["schema"]), ["experiments", name])
        figures[name] = Figure(
            {key: entry[key] for key in DESCRIPTION if key in entry},
            settings,
            entry.get("inputs", []),
            entry.get("downloads", []),
            entry.get("compares_methods", False),
            run["batches"] or entry.get("batches", 1),
            run["tolerance"] | entry.get("tolerance", {}),
        )
    estimators = {
        name: {"label": f"{name} (yours)"} | ({"class": own} if isinstance(own, str) else own)
        for name, own in run["estimators"].items()
    }
    same = {key: run[key] for key in ("seed", "seeds", "size", "studies", "downloads", "resources")}
    return Config(folder=Path(run["folder"]), figures=figures, estimators=estimators, **same)


def _read(file: str | Path) -> Settings:
    return yaml.safe_load((ROOT / "workflow" / file).read_bytes())


def _merge(base: Settings, override: Settings) -> Settings:
    merged = dict(base)
    for key, value in override.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if nested else value
    return merged


def _typed(value: Any) -> Any:
    """YAML takes 1e-3 for text, and so does `--config` every value inside braces."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    with suppress(TypeError, ValueError):
        return json.loads(value)
    return value


def _only(properties: Settings) -> Settings:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _check(value: Settings, schema: Settings, where: list[str]) -> None:
    problems = []
    for error in _Validator(schema).iter_errors(value):
        path = [*where, *map(str, error.absolute_path)]
        if error.validator != "additionalProperties":
            problems.append(f"{'.'.join(path)}: {error.message}")
            continue
        known = list(error.schema.get("properties", {}))
        for key in (str(key) for key in error.instance if key not in known):
            close = get_close_matches(key, known, n=1)
            hint = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(known)}"
            problems.append(f"{'.'.join([*path, key])}: unknown key; {hint}")
    if problems:
        raise ValueError("\n".join(problems))
