"""Execute a figure's notebook with papermill."""

import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import jupytext
import nbformat
import pandas as pd
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager

from eivfit.provenance.job import Job, run
from eivfit.provenance.recipes import Recipe
from eivfit.provenance.record import environment, in_words
from eivfit.report.site.claims_table import judge_figures, words_of

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def main(job: Job) -> None:
    (png, _, _, executed), recipe = job.outputs, job.recipe
    (source,) = (name for name in recipe.files if name.startswith("notebooks/"))
    notebook = jupytext.read(recipe.files[source], fmt="py:percent")
    notebook.metadata = {"kernelspec": KERNEL}
    inputs = {file.stem: file for file in job.inputs}
    closing = {}
    if "estimates" in inputs:
        closing = judgement(recipe.name, pd.read_parquet(inputs.get("bounds", inputs["estimates"])))
    for name, text in (closing | {"provenance": closing_summary(recipe)}).items():
        notebook.cells.append(nbformat.v4.new_markdown_cell(text, id=name))
    # Snakemake removes a failed job's outputs, so the notebook runs under another name.
    working = executed.with_suffix(".unfinished.ipynb")
    nbformat.write(notebook, working)

    results = {key: os.path.relpath(file, working.parent) for key, file in inputs.items()}
    os.environ.update(EIVFIT_FIGURE=str(png.resolve()), EIVFIT_DIGEST=recipe.digest)
    try:
        execute(working, results | {"name": recipe.name, "settings": recipe.settings})
    except papermill.PapermillExecutionError as error:
        sys.exit(
            f"{source} failed in cell In [{error.exec_count}]: {error.ename}: {error.evalue}\n\n"
            f"{error.source}\n\nThe executed copy, with the traceback, is {working}"
        )
    if not png.exists():
        sys.exit(f"{source} never called run.save(figure, table). The executed copy is {working}")
    working.replace(executed)


def execute(notebook: Path, job: dict[str, object]) -> None:
    # Not TMPDIR: the kernel's sockets go here, and a socket's path is limited to about 100 bytes.
    with TemporaryDirectory(dir="/tmp") as scratch:

        class OwnKernel(AsyncKernelManager):
            """This very Python, whatever kernels and start-up files the user has."""

            def __init__(self, **options: object) -> None:
                super().__init__(
                    kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
                    transport="ipc",  # parallel kernels would race for TCP ports
                    connection_file=f"{scratch}/kernel.json",
                    **options,
                )

        os.environ["IPYTHONDIR"] = scratch
        papermill.execute_notebook(
            notebook,
            notebook,
            parameters={"job": job},
            kernel_name=KERNEL["name"],
            cwd=notebook.parent,  # as in Jupyter
            progress_bar=False,
            request_save_on_cell_execute=False,
            kernel_manager_class=OwnKernel,
        )


def judgement(figure: str, table: pd.DataFrame) -> dict[str, str]:
    """The figure's verdicts and caveats, as Markdown. No notebook has to ask for them."""
    verdicts = [
        "## Verdicts",
        "These are for this seed. The rules were written after first runs, and are not "
        "preregistered. The symbols are in the [notation](../../figures/notation.html).",
    ]
    for row in judge_figures({figure: [table]}):
        origin = ", ".join(filter(None, [row.kind, row.source]))
        rest = filter(None, [row.condition and f"{row.condition}.", row.measured, row.plainer])
        verdicts.append(f"{row.claim} ({origin}): **{row.verdict}**. {' '.join(rest)}")
    caveats = ["## Caveats", "", *(f"- {caveat}" for caveat in words_of(figure)["caveats"])]
    return {"verdicts": "\n\n".join(verdicts), "caveats": "\n".join(caveats)}


def closing_summary(recipe: Recipe) -> str:
    commit, software = in_words(environment())
    settings = "\n".join(f"    {key}: {json.dumps(item)}" for key, item in recipe.settings.items())
    return f"""## Provenance

- Root seed: {recipe.seed}
- Digest: `{recipe.digest}`
- Commit: {commit}
- Software: {software}

The settings were:

{settings}

`eivfit trace figures/{recipe.name}.png` prints the whole chain, and says whether it is current."""


if __name__ == "__main__":
    run(main)
