import html
import re

import numpy as np
import pandas as pd
import pytest

from eivfit import fit_study
from eivfit.report.study.page import render_report


@pytest.fixture
def frame():
    def frame(values, prefix):
        values = np.reshape(values, (len(values), -1))
        index = pd.Index([f"sub-{row:02}" for row in range(len(values))], name="participant_id")
        return pd.DataFrame(values, index, [f"{prefix}{j}" for j in range(values.shape[1])])

    return frame


@pytest.fixture
def fit(frame):
    """A study of arrays, whose confounds and groups are in `people`."""

    def fit(x, y, people=None, **options):
        x, y = (frame(v, p) if isinstance(v, np.ndarray) else v for v, p in [(x, "x"), (y, "y")])
        if people:
            options["participants"] = pd.DataFrame(people, x.index)
        return fit_study(x, y, **options)

    return fit


@pytest.fixture
def text_of():
    """A report's words without its figures: all of them, or those under one heading."""

    def text_of(study, heading=""):
        page = render_report(study, pictures=[]).partition("<body>")[2]
        if heading:
            page = page.split(f">{heading}</h")[1].partition(">")[2].partition("<h2")[0]
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())

    return text_of
