import re
import unicodedata
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from eivfit.papers.contract import load_experiment, load_part
from eivfit.report.site.claims_table import FIELD, judge_figures
from eivfit.seeds import named_seed

ROOT = Path(__file__).parents[2]
NOTATION = yaml.safe_load((ROOT / "workflow/papers.yaml").read_bytes())["notation"]
NAMES = {"figure", "name"}  # the columns of claims.csv that are no prose
OPERATORS = r"\\(times|cdot|top|log(_2)?|sqrt|frac|sum|[lg]eq?|infty|Vert|[lr]angle|m(in|ax)(?!}))"
SYMBOL = re.compile(
    r"(?:\\(?:bar|hat|tilde))?(?:\\mathrm{\w+}|\\?[A-Za-z])"
    r"(?:(?<=\\[A-Za-z])[a-z]*)?(?:_(?:{.*?}+|\\[a-z]+|\w))?(?:\^\*|\^\\circ|')?"
)


@pytest.fixture(scope="session")
def quick():
    """Makes a figure's experiment at the quick size, with changes to its settings."""

    def make(name, tables=None, **changes):
        entry = yaml.safe_load((ROOT / f"workflow/experiments/{name}.yaml").read_bytes())
        inputs = {Path(path).stem: pd.read_csv(ROOT / path) for path in entry.get("inputs", [])}
        return load_experiment(name, entry["default"] | entry["quick"] | changes, tables or inputs)

    return make


@pytest.fixture(scope="session")
def run(quick):
    """Gives the table that a figure's notebook would plot, from the cases that `keep` accepts."""

    def table_of(name, keep=lambda case: True, **changes):
        experiment, parts = quick(name, **changes), []
        for case in filter(keep, experiment.cases()):
            data = experiment.draw(case, np.random.default_rng(named_seed(0, name, case)))
            parts.append(experiment.estimate(case, data).assign(**case))
        table = experiment.summarise(pd.concat(parts, ignore_index=True).sort_index(axis="columns"))
        if (ROOT / f"src/eivfit/papers/figures/{name}/bounds.py").exists():
            return load_part(name, "bounds").evaluate(experiment, table)
        return table

    return table_of


@pytest.fixture(scope="session")
def assert_typeset():
    """Checks that texts have no mathematics, and no power of ten, outside their dollar signs."""

    def check(texts):
        for text in texts:
            prose = re.sub(r"\$\$.+?\$\$|\$.+?\$", "", text)
            assert not re.search(r"[$\\_^*‖α-ωΑ-Ω]|\de[-+]\d|\bnan\b", prose), text

    return check


def symbols(text):
    """Those of a text's formulas, each with its accent and its index, spelt in one way."""

    def in_tex(letter):
        _, case, _, name = unicodedata.name(letter[0]).replace("LAMDA", "LAMBDA").split()
        name = name.title() if case == "CAPITAL" else name.lower()
        return rf"\{name.replace('epsilon', 'varepsilon')} "

    tex = " ".join(re.findall(r"\$+(.+?)\$+", text)).replace("′", "'")
    tex = re.sub(r"\\bar{(.)}", r"\\bar\1", tex)
    tex = re.sub(r" (?=[_^'])", "", re.sub("[α-ωΑ-Ω]", in_tex, tex))
    tex = re.sub(r"_{(\w)}", r"_\1", re.sub(rf"{OPERATORS}|(\\\||\\Vert)_F", " ", tex))
    return set(SYMBOL.findall(tex))


@pytest.fixture(scope="session")
def undefined():
    """Gives the symbols of a figure's texts that the notation page lacks, for its paper."""

    def missing(figure, texts):
        entry = yaml.safe_load((ROOT / f"workflow/experiments/{figure}.yaml").read_bytes())
        keys = [*NOTATION["Everywhere"], *NOTATION.get(f"Paper {entry['paper']}", ())]
        return set().union(*map(symbols, texts)) - set().union(*map(symbols, keys))

    return missing


@pytest.fixture(scope="session")
def judged(assert_typeset, undefined):
    """Gives a figure's rows of claims.csv by name, once it has checked that they can be read."""

    def rows_of(figure, *tables):
        rows = judge_figures({figure: tables})
        texts = [text for row in rows for key, text in asdict(row).items() if key not in NAMES]
        assert_typeset(texts)
        assert not undefined(figure, texts)
        assert not any(FIELD.search(text) for text in texts)
        return {row.name: row for row in rows}

    return rows_of


@pytest.fixture(scope="session")
def verdicts_of(judged):
    return lambda *given: {name: row.verdict for name, row in judged(*given).items()}
