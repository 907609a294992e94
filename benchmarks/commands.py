"""Time whole studies and the workflow, which have no peers.

./run python -m benchmarks.commands [--only WORD ...] [--fresh | --limits] [--predict]
"""

import argparse
import json
import math
import os
import re
import resource
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import nibabel as nib
import numpy as np
import pandas as pd
from scipy import ndimage

from benchmarks.timing import best_seconds, duration
from eivfit.io.limits import BASE, RESERVED

ROOT = Path(__file__).parents[1]
WIDEST_PARQUET = 5_000  # wider tables are .npy files, matched by position


@dataclass(frozen=True)
class Study:
    """Made-up data of four factors. Without rescans, a reliability of 0.8 is stated."""

    people: int
    covariates: int
    responses: int
    rescanned: int = 0
    missing_x: float = 0.0
    missing_y: float = 0.0
    sites: int = 0  # the levels of --sites
    single: bool = False  # precision

    def __str__(self) -> str:
        parts = {
            f"{self.people:,} × {self.covariates:,} × {self.responses:,}": True,
            f"{self.rescanned:,} rescans": self.rescanned,
            f"{self.missing_x:.0%} of X missing": self.missing_x,
            f"{self.missing_y:.0%} of Y missing": self.missing_y,
            f"{self.sites:,} sites": self.sites,
            "single precision": self.single,
        }
        return ", ".join(part for part, applies in parts.items() if applies)

    @property
    def input_bytes(self) -> int:
        """As float64."""
        scans = self.people + self.rescanned
        return 8 * (scans * self.covariates + self.people * self.responses)

    def write(self, folder: Path) -> list[object]:
        """Write the files, and return the arguments of eivfit fit."""
        rng = np.random.default_rng(0)
        factors, site = (
            rng.normal(size=(self.people, 4)),
            rng.integers(self.sites or 1, size=self.people),
        )
        by_position = max(self.covariates, self.responses) > WIDEST_PARQUET

        def draw(width: int) -> np.ndarray:
            table = rng.standard_normal(
                (self.people, width), np.float32 if self.single else np.float64
            )
            shifts, loadings = rng.normal(size=site.max() + 1), rng.normal(size=(4, width)) / 2
            for row, own, shift in zip(table, factors, shifts[site], strict=True):
                row += shift + own @ loadings
            return table

        def save(name: str, table: np.ndarray, missing: float) -> Path:
            if missing:
                table[rng.random(table.shape, dtype=np.float32) < missing] = np.nan
            if by_position:
                lacking = ((0, self.people - len(table)), (0, 0))
                np.save(folder / f"{name}.npy", np.pad(table, lacking, constant_values=np.nan))
                return folder / f"{name}.npy"
            frame = pd.DataFrame(table).add_prefix(name[-1]).add_prefix("sub-", axis=0)
            frame.rename_axis("participant_id").reset_index().to_parquet(folder / f"{name}.parquet")
            return folder / f"{name}.parquet"

        def scan(name: str, people: int) -> Path:
            errors = 0.7 * rng.normal(size=(people, self.covariates))
            return save(name, truth[:people] + errors, self.missing_x)

        truth = draw(self.covariates)
        words: list[object] = [
            scan("x", self.people),
            save("y", draw(self.responses), self.missing_y),
        ]
        if self.rescanned:
            (folder / "retest").mkdir()
            words += ["--x-retest", scan("retest/x", self.rescanned)]
        else:
            words += ["--reliability", 0.8]
        if self.sites:
            sites = pd.Series(site, name="site").add_prefix("sub-").rename_axis("participant_id")
            sites.to_csv(folder / "participants.csv")
            words += ["--participants", folder / "participants.csv", "--sites", "site"]
        return [*words, "--out", folder / "out"]


class VoxelStudy:
    """Smooth maps of 200,000 voxels as Y, from 1,000 people in 8 sites."""

    people, shape = 1_000, (50, 50, 80)
    input_bytes = 8 * people * math.prod(shape)

    def __str__(self) -> str:
        return "1,000 people, 200,000 voxels, `X * age + sex`, 8 sites"

    def write(self, folder: Path) -> list[object]:
        rng = np.random.default_rng(0)
        ids = pd.Index([f"sub-{k:04}" for k in range(self.people)], name="participant_id")
        score = pd.Series(rng.normal(size=self.people), ids, name="score")
        about = {"age": range(20, 80), "sex": list("FM"), "site": list("ABCDEFGH")}
        drawn = {name: rng.choice(levels, self.people) for name, levels in about.items()}
        pd.DataFrame(drawn, ids).to_csv(folder / "participants.csv")
        score.to_csv(folder / "x.csv")
        for name, own in score.items():
            volume = ndimage.gaussian_filter(rng.standard_normal(self.shape, np.float32), 2)
            volume[20:26, 20:26, 20:26] += 0.01 * own
            nib.save(nib.Nifti1Image(volume + 2, np.eye(4)), folder / f"{name}.nii")
        nib.save(nib.Nifti1Image(np.ones(self.shape, np.uint8), np.eye(4)), folder / "mask.nii")
        return [
            *(folder / "x.csv", folder / "sub-*.nii", "--mask", folder / "mask.nii"),
            *("--participants", folder / "participants.csv", "--sites", "site"),
            *("--formula", "X * age + sex", "--reliability", 0.8, "--out", folder / "out"),
        ]


STUDIES: list[Study | VoxelStudy] = [
    Study(100, 10, 5),
    Study(581, 68, 41),
    Study(200, 19_900, 5, rescanned=50),
    Study(1_000, 79_800, 5, rescanned=100),
    Study(300, 68, 20_000, missing_y=0.01),
    Study(5_000, 68, 10, missing_x=0.02, sites=500),
    Study(6_000, 20, 5, sites=2_000),
    Study(2_000, 5_000, 10),
    Study(1_000, 1_000, 10, missing_x=0.1),
    Study(500, 68, 100_000),
    Study(50_000, 1_000, 100, rescanned=3_000, missing_x=0.05),
    Study(6_000, 2_500, 20, rescanned=600, missing_x=0.03, sites=5),
    VoxelStudy(),
]
FRESH = [
    Study(650, 31_000, 12, rescanned=80, missing_x=0.01),
    Study(900, 22, 59_000, rescanned=60),
    Study(12_000, 360, 30, rescanned=900, missing_x=0.08, missing_y=0.03, sites=21),
    Study(3_500, 1_400, 3, sites=8),
    Study(120, 3_000, 2_500),
]
AT_THE_LIMITS = [
    Study(300, 250_000, 5),
    Study(2_000, 4, 499_000, single=True),
    Study(100, 5_000, 9_900),
    Study(1_500, 1_400, 10, missing_x=0.05, sites=5),
]


def seconds(*command: object, budget: float = 3.0) -> float:
    def run() -> None:
        subprocess.run([str(word) for word in command], cwd=ROOT, check=True, capture_output=True)

    return best_seconds(run, budget=budget, clock=time.perf_counter)[0]


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_bytes: int
    error: str


def run_study(words: list[object], cap: float | None = None) -> Run:
    """`eivfit fit`, perhaps under `ulimit -v` of so many bytes."""

    def limit() -> None:
        if cap:
            resource.setrlimit(resource.RLIMIT_AS, (int(cap), int(cap)))

    start, command = time.perf_counter(), ["eivfit", "fit", *map(str, words)]
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, preexec_fn=limit)
        _, status, usage = os.wait4(process.pid, 0)
        log.seek(0)
        error = log.read()[-300:] if status else ""
    taken = time.perf_counter() - start
    return Run(taken, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, error)


def study_row(study: Study | VoxelStudy, capped: bool, more: list[str]) -> str:
    """If `capped`, under the least cap that its refusals ask for."""
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts from its parent's, so another process makes the data.
        with ProcessPoolExecutor(1) as pool:
            words = pool.submit(study.write, Path(folder)).result() + more
        allowed, refusals = BASE + study.input_bytes / 2, [0.0]
        run = run_study(words, RESERVED + allowed if capped else None)
        while capped and (asked := re.search(r"need about ([\d.]+) GB", run.error)):
            if (needed := 1e9 * (float(asked[1]) + 0.05)) <= allowed:  # more than the machine has
                break
            allowed, refusals = needed, [*refusals, run.seconds]
            run = run_study(words, RESERVED + allowed)
    if run.error:
        return f"| {study} | failed: {run.error} |"
    cells = [str(study), duration(run.seconds), duration(run.processor_seconds)]
    cells += [f"{size / 1e9:.2f} GB" for size in (study.input_bytes, run.peak_bytes)]
    cells += [f"{allowed / 1e9:.2f} GB", duration(max(refusals))] if capped else []
    return f"| {' | '.join(cells)} |"


def workflow_rows(folder: Path) -> list[tuple[str, str]]:
    """A job's computing time leaves out its start-up and imports."""
    options = ["--cores", "all", "--config", f"folder={folder}"]
    wall = seconds("snakemake", "--forceall", *options, budget=1e-9)
    patterns = ("data/generated/*/records/*.json", "figures/*.provenance.json")
    records = [json.loads(f.read_text()) for p in patterns for f in (ROOT / folder).glob(p)]
    computing = sum(record["steps"][-1]["jobs"][0]["seconds"] for record in records)
    ratio = wall / (computing / (os.cpu_count() or 1))
    return [
        ("the default workflow", f"{duration(wall)}, {ratio:.2f}× its computing time ÷ cores"),
        ("the same, with nothing to do", duration(seconds("snakemake", *options))),
        (
            "redraw one figure",
            duration(seconds("snakemake", "double_descent", "--force", *options)),
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default="runs/benchmark", help="for the workflow")
    parser.add_argument(
        "--only", nargs="+", default=[""], help="studies' descriptions, or workflow"
    )
    parser.add_argument("--fresh", action="store_true", help="other shapes and mixtures of options")
    parser.add_argument("--limits", action="store_true", help="under the least cap on memory")
    parser.add_argument("--predict", action="store_true", help="with the shrunk model too")
    options = parser.parse_args()
    columns = ["study", "wall time", "processor time", "input", "peak memory"]
    columns += ["allowed", "refused in"] if options.limits else []
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for study in AT_THE_LIMITS if options.limits else FRESH if options.fresh else STUDIES:
        if any(str(study).startswith(words) for words in options.only):
            print(study_row(study, options.limits, ["--predict"] * options.predict), flush=True)
    if {"", "workflow"} & set(options.only) and not (options.fresh or options.limits):
        print("\n| job | time |\n|---|---|")
        help_row = ("`eivfit --help`", duration(seconds("eivfit", "--help")))
        for job, taken in [help_row, *workflow_rows(options.folder)]:
            print(f"| {job} | {taken} |")


if __name__ == "__main__":
    main()
