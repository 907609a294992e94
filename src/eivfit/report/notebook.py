"""A notebook's view of the workflow: the results that it reads and the figure that it saves."""

import io
import os
from functools import cached_property
from itertools import cycle
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure
from PIL import Image as Bitmap
from PIL.PngImagePlugin import PngInfo

from eivfit.report.style import use_style

OWN_COLOURS = ("#882255", "#999933", "#332288", "#44AA99")
STAMP = f"eivfit:{os.environ.get('EIVFIT_DIGEST')}"  # by which a copy of a figure is traced


class Run:
    """The inputs that papermill put in a notebook's `job` parameter."""

    def __init__(self, job: dict[str, Any]) -> None:
        if not job:
            raise ValueError(
                "This notebook has no results to read. Build its figure with Snakemake, "
                "then open the copy in notebooks/executed/."
            )
        use_style()
        self._job = job
        self.name: str = job["name"]
        self.settings: dict[str, Any] = job["settings"]

    @cached_property
    def estimates(self) -> pd.DataFrame:
        return pd.read_parquet(self._job["estimates"])

    @cached_property
    def bounds(self) -> pd.DataFrame:
        return pd.read_parquet(self._job["bounds"])

    @cached_property
    def own(self) -> pd.DataFrame:
        """Rows like those of `estimates`, for the reader's own estimators."""
        files = [file for key, file in self._job.items() if key.startswith("own.")]
        return pd.concat([self.estimates[:0], *map(pd.read_parquet, files)], ignore_index=True)

    def own_styles(self, column: str = "method") -> dict[str, dict[str, Any]]:
        """A line's style for each of those, by its name in that column, unlike any other's."""
        looks = zip(self.own[column].unique(), cycle(OWN_COLOURS), cycle("*PX"))
        return {name: {"label": name, "color": c, "marker": m, "ms": 5} for name, c, m in looks}

    @property
    def results(self) -> Path:
        """The folder of a study's results."""
        return Path(self._job["summary"]).parent

    def say(self, markdown: str) -> None:
        display(Markdown(markdown))

    def save(self, figure: Figure, table: pd.DataFrame) -> None:
        """Show `figure`, and save it with the numbers that it plots."""
        png, pdf = io.BytesIO(), io.BytesIO()
        figure.savefig(png, format="png", metadata={"Software": None, "Comment": STAMP})
        undated = dict.fromkeys(("CreationDate", "Creator", "Producer"))
        figure.savefig(pdf, format="pdf", metadata=undated | {"Keywords": STAMP})
        _publish(png.getvalue(), pdf.getvalue(), table)

    def adopt(self, file: Path, table: pd.DataFrame) -> None:
        """The same for a figure that is drawn already, in this PNG file and in a PDF beside it."""
        png, text = io.BytesIO(), PngInfo()
        text.add_text("Comment", STAMP)
        with Bitmap.open(file) as image:
            image.save(png, "png", pnginfo=text, dpi=image.info.get("dpi"))
        pdf = file.with_suffix(".pdf").read_bytes() + f"%{STAMP}\n".encode()  # a comment
        _publish(png.getvalue(), pdf, table)


def _publish(png: bytes, pdf: bytes, table: pd.DataFrame) -> None:
    """Only the workflow saves: trying a change in Jupyter must not alter a traced figure."""
    display(Image(png, format="png", retina=True))
    if target := os.environ.get("EIVFIT_FIGURE"):
        path = Path(target)
        path.write_bytes(png)
        path.with_suffix(".pdf").write_bytes(pdf)
        table.to_csv(path.with_suffix(".csv"), index=any(table.index.names))
