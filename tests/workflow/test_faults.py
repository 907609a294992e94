"""Whatever goes wrong in a run, the next one ends with the same bytes."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time

import nbformat
import pandas as pd
import pytest

pytestmark = pytest.mark.slow

# Stops the job after one of its outputs, and half of another, are on the disk.
HANG = """
import os, pathlib, time
if "HANG" in os.environ:
    pathlib.Path("../../figures/toy.png").write_bytes(b"half a PNG")
    pathlib.Path(os.environ["HANG"]).touch()
    time.sleep(600)
"""

NO_LOCKS = """
import errno, fcntl
def refuse(*_):
    raise OSError(errno.ENOLCK, "No locks available")
fcntl.lockf = fcntl.flock = refuse
"""


def test_a_killed_run_is_finished_by_the_next(toy, tmp_path):
    toy.append("notebooks/toy.py", HANG)
    toy.snakemake("toy")
    expected, reached = toy.figures(), tmp_path / "reached"
    command = ["-m", "snakemake", "toy", "--force", "--cores", "1", "--config", "size=quick"]
    process = toy.start(*command, env={"HANG": str(reached)}, start_new_session=True)
    try:
        while not reached.exists():
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.1)
        assert "Another run is writing" in toy.snakemake("toy", "--force", status=1)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    assert toy.figures()["toy.png"] == b"half a PNG"
    forgetful = toy.copy(tmp_path / "copy")
    shutil.rmtree(forgetful.root / ".snakemake")

    assert forgetful.stale() == {"toy", "index"}
    toy.snakemake()
    assert toy.figures() == expected


def test_a_write_that_fails_leaves_nothing_to_be_taken_as_done(toy, built_toy):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    output = toy.snakemake("toy", "--force", status=1, preexec_fn=fill_the_disk)
    assert "File too large" in output
    assert "toy.png" not in toy.figures()
    toy.snakemake()
    assert toy.figures() == built_toy.figures()


def test_a_disk_too_full_for_the_log_is_named_as_the_cause(toy):
    """The logs get a small disk of their own, which only this test's processes see."""
    logs = toy.results / "logs/toy"
    script = 'mount -t tmpfs -o size=4k none "$0" && head -c 4096 /dev/zero > "$0/full" && "$@"'
    launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, logs]
    if not shutil.which("unshare") or subprocess.run([*launcher, "true"]).returncode:
        pytest.skip("this system gives a process no mounts of its own")
    toy.append("notebooks/toy.py", "\n# %%\nopen('../../logs/toy/more', 'wb', 0).write(b'1')\n")
    assert "No space left on device" in toy.snakemake("toy", status=1, launcher=launcher)


def test_a_failed_notebook_leaves_its_copy_and_names_the_cell(toy):
    toy.append("notebooks/toy.py", "\n# %%\nratio = 1 / 0\n")
    output = toy.snakemake(status=1)
    log = (toy.results / "logs/toy/figure.log").read_text()
    assert "notebooks/toy.py failed in cell In [4]: ZeroDivisionError" in log
    assert "ratio = 1 / 0" in log and "ratio = 1 / 0" in output
    copy = nbformat.read(toy.results / "notebooks/executed/toy.unfinished.ipynb", as_version=4)
    assert "ZeroDivisionError" in [o.get("ename") for c in copy.cells for o in c.get("outputs", [])]
    assert "toy.png" not in toy.figures()


def test_a_file_system_without_locks_gets_a_warning_and_a_run(toy):
    (toy.root / "src/sitecustomize.py").write_text(NO_LOCKS)
    output = toy.snakemake("index", "--force")
    assert "Cannot lock runs/quick/logs/lock" in output and "Traceback" not in output


def test_a_misspelt_key_stops_the_run_before_any_job(new_project):
    project = new_project(toy=True)
    output = project.snakemake(config=["experiments={toy: {replicate: 5}}"], status=1)
    assert "experiments.toy.replicate: unknown key; did you mean replicates?" in output
    assert "Traceback" not in output
    assert not project.results.exists()


def test_cores_batches_and_the_users_set_up_change_no_byte(new_project, built_toy, tmp_path):
    project = new_project(toy=True)
    project.commit()
    hostile = "text.usetex: True\nfont.size: 40\nsavefig.bbox: tight\nbackend: TkAgg\n"
    kernel = {"argv": ["false"], "display_name": "stale", "language": "python"}
    files = {
        tmp_path / "matplotlibrc": hostile,
        tmp_path / "kernels/python3/kernel.json": json.dumps(kernel),
        tmp_path / "profile_default/startup/exit.py": "import os; os._exit(1)",
        project.root / "matplotlibrc": hostile,
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    places = ("MATPLOTLIBRC", "JUPYTER_PATH", "JUPYTER_DATA_DIR", "IPYTHONDIR")
    (long := tmp_path / ("t" * 150)).mkdir()
    env = dict.fromkeys(places, str(tmp_path)) | {"SOURCE_DATE_EPOCH": "1", "TMPDIR": str(long)}

    project.snakemake(config=["batches=2"], cores=2, env=env)

    assert project.figures() == built_toy.figures()
    record = json.loads((project.results / "figures/toy.provenance.json").read_text())
    assert record["dirty"] is True


def test_an_edit_in_mid_run_is_not_passed_off_as_the_planned_code(toy):
    edit = "\nopen('notebooks/toy.py', 'a').write('# edited in mid-run')\n"
    toy.append("src/eivfit/papers/figures/toy/bounds.py", edit)
    assert "A file that toy reads has changed" in toy.snakemake("toy", status=1)


def test_trace_reports_a_table_that_was_altered_between_two_rules(toy):
    path = toy.results / "data/generated/toy/bounds.parquet"
    pd.read_parquet(path).assign(bound=1.0).to_parquet(path)
    toy.snakemake("toy")
    output = toy.eivfit("trace", "runs/quick/figures/toy.png", status=1)
    assert "bounds.parquet was altered before rule toy read it" in output
