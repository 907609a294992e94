"""The eivfit command. It imports nothing heavy until a subcommand runs."""

import argparse
import sys
from collections.abc import Collection, Sequence
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from eivfit.study.spec import PREDICT_OPTIONS, StudySpec

_EXAMPLES = r"""examples:
  eivfit fit X.csv Y.csv --out results
  eivfit fit --x lh.tsv rh.tsv --y aseg.tsv --participants participants.tsv \
      --confounds age sex --sites site --reliability 0.8 --out results
  eivfit fit scans.csv scans.csv --x-columns 'cca_*' --y-columns score --scan visit --out results
  eivfit fit table.csv table.csv --x-columns dx --y-columns 'lh_*' \
      --formula 'X * age + sex' --reference dx=control --out results
  eivfit fit X.csv 'maps/sub-*.nii.gz' --mask mask.nii.gz --out results
"""
_PLAN = (
    ("effect", float, "the correlation of the error-free covariate and response"),
    ("people", int, "how many are studied"),
    ("reliability", float, "the covariate's (default 1)"),
    ("y-reliability", float, "the response's (default 1)"),
    ("rescans", int, "how many are measured twice (default 0: the reliability is known)"),
    ("tests", int, "how many effects are tested together (default 1)"),
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        return options.run(options)
    except (ValueError, OSError, MemoryError) as error:
        print("eivfit: error:", *(str(error) or "out of memory").split("\n"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("eivfit: interrupted", file=sys.stderr)
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="eivfit", description="Regression with an uncertain design.")
    parser.add_argument("--version", action="version", version=f"eivfit {version('eivfit')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Any, summary: str, **more: Any) -> argparse.ArgumentParser:
        sub = commands.add_parser(
            name, help=summary, description=summary, allow_abbrev=False, **more
        )
        sub.set_defaults(run=run)
        return sub

    fit = command(
        "fit",
        _fit,
        "fit your own tables or images, and write a report",
        usage="%(prog)s X Y --out DIR [options]",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    fit.add_argument(
        "sides", nargs="*", metavar="X Y", help="a file, or a quoted pattern, for each"
    )
    fit.add_argument("--out", type=Path, required=True, metavar="DIR", help="the results' folder")
    fit.add_argument(
        "--seed", type=int, default=0, metavar="N", help="of permutations and folds (default 0)"
    )
    _add_study_options(fit, [option.name for option in fields(StudySpec)])

    predict = command(
        "predict",
        _predict,
        "apply a saved model to new people; options default to those of the fit",
        usage="%(prog)s MODEL X [X ...] --out FILE [options]",
    )
    predict.add_argument("model", type=Path, metavar="MODEL", help="model.npz, or its folder")
    predict.add_argument("x", nargs="+", metavar="X", help="tables or images of the covariates")
    predict.add_argument("--out", type=Path, required=True, metavar="FILE", help="a CSV to write")
    predict.add_argument("--exact", action="store_true", help="take the new X as free of error")
    _add_study_options(predict, PREDICT_OPTIONS)

    plan = command("plan", _plan, "give the power and the interval's width for designs of a study")
    for name, kind, meaning in _PLAN:
        required = name in ("effect", "people")
        plan.add_argument(
            f"--{name}",
            type=kind,
            nargs="+",
            required=required,
            metavar="N" if kind is int else "R",
            help=meaning,
        )
    plan.add_argument("--out", type=Path, metavar="DIR", help="a folder for the table and its plot")

    trace = command("trace", _trace, "say how a figure was made, and whether it is current")
    trace.add_argument("figure", type=Path, help="a PNG or PDF in figures/")

    reproduce = command("reproduce", _reproduce, "build the papers' figures in a folder")
    reproduce.add_argument("directory", type=Path)
    reproduce.add_argument("options", nargs=argparse.REMAINDER, help="passed on to Snakemake")
    return parser


def _add_study_options(parser: argparse.ArgumentParser, names: Collection[str]) -> None:
    sections: dict[str, Any] = {}
    for option in (option for option in fields(StudySpec) if option.name in names):
        about, default = option.metadata, option.default
        if about["section"] not in sections:
            sections[about["section"]] = parser.add_argument_group(about["section"])
        kind: dict[str, Any] = {"metavar": about["metavar"]}
        if isinstance(default, bool):
            kind = {"action": "store_true"}
        elif isinstance(default, tuple):
            kind |= {"nargs": "+", "action": "extend"}
            default = " ".join(map(str, default))
        meaning = about["help"] + (f" (default {default})" if default else "")
        flag = "--" + option.name.replace("_", "-")
        sections[about["section"]].add_argument(flag, default=None, help=meaning, **kind)


def _study_options(options: argparse.Namespace) -> dict[str, Any]:
    return {option.name: getattr(options, option.name, None) for option in fields(StudySpec)}


def _fit(options: argparse.Namespace) -> int:
    given = _study_options(options)
    open_sides = [side for side in ("x", "y") if not given[side]]
    if len(options.sides) != len(open_sides):
        raise ValueError(
            "give X and Y first, one file each, or several files a side with --x and --y "
            f"(got {len(options.sides)}); put a wildcard in quotes"
        )
    spec = StudySpec.from_mapping(given | dict(zip(open_sides, options.sides, strict=True)))

    from eivfit.studies import run_study

    _print(*run_study(spec, options.out, options.seed).headlines)
    _print(f"The report is {options.out / 'report.html'}")
    return 0


def _predict(options: argparse.Namespace) -> int:
    from eivfit.studies import run_prediction

    _print(*run_prediction(options.model, _study_options(options), options.out, options.exact))
    return 0


def _plan(options: argparse.Namespace) -> int:
    from eivfit.planning import plan_study

    names = (name.replace("-", "_") for name, _, _ in _PLAN)
    plan = plan_study(**{name: own for name in names if (own := getattr(options, name))})
    _print(repr(plan))
    if options.out:
        plan.save(options.out)
        _print(f"The plot is {options.out / 'plan.png'}")
    return 0


def _trace(options: argparse.Namespace) -> int:
    from eivfit.provenance.trace import trace

    return trace(options.figure)


def _reproduce(options: argparse.Namespace) -> int:
    from eivfit.provenance.reproduce import reproduce

    return reproduce(options.directory, options.options)


def _print(*lines: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding))
