"""What `regress` returns."""

import html
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from formulaic.errors import FormulaicError
from formulaic.utils.constraints import LinearConstraints

from eivfit.arrays import Array, has_two_levels
from eivfit.formulas.expressions import check_names
from eivfit.formulas.terms import Coding, Formula
from eivfit.inference.effects import LEVEL, false_discovery_rates
from eivfit.inference.fit import Fit
from eivfit.inference.model_matrix import ModelMatrix
from eivfit.inference.obstacles import messages, reasons
from eivfit.inference.regression import Regression
from eivfit.validation import NotIdentifiedWarning, warn_caller

_SHOWN = ["estimate", "stderr", "lower", "upper", "p", "uncorrected"]


@dataclass(frozen=True)
class Test:
    """A test of `constraints` linear constraints. One alone also has its left side's estimate."""

    __test__ = False

    hypothesis: str
    p: float
    constraints: int
    estimate: float = np.nan
    stderr: float = np.nan
    lower: float = np.nan
    upper: float = np.nan


class RegressionResult:
    """A fitted formula. With a family, coefficients are logarithms of odds or rate ratios.

    Attributes
    ----------
    names : list of str
        The coefficients', as formulaic has them.
    messages : tuple of str
        Why some are not identified. Each is also a `NotIdentifiedWarning`.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from eivfit import regress
    >>> rng = np.random.default_rng(0)
    >>> people = pd.DataFrame({"dx": rng.choice([*"abc"], 300), "y": rng.normal(size=300)})
    >>> people["y"] += people["dx"] == "c"
    >>> fit = regress("y ~ dx", people)
    >>> fit.test("dx").p < 0.001, fit.test("`dx[T.c]` - `dx[T.b]` = 1").p < 0.05
    (True, False)
    """

    def __init__(
        self,
        text: str,
        formula: Formula,
        coding: Coding,
        regression: Regression,
        matrix: ModelMatrix,
        response: str,
        event: str,
    ) -> None:
        self._text, self._formula, self._coding = text, formula, coding
        self._regression, self._matrix, self._response, self._event = (
            regression,
            matrix,
            response,
            event,
        )
        self.names = [column.name for column in coding.columns]
        self._fit = fit = self._contrasts(np.eye(len(self.names)))
        self.messages = messages(
            reasons(fit, fit.effects.bounded)[0], "joint", self.names, [response]
        )
        for message in self.messages:
            warn_caller(message, NotIdentifiedWarning)

    def summary(self, level: float = LEVEL) -> pd.DataFrame:
        """A row for each coefficient, with the columns of a study's effects.csv.

        `lower` and `upper` are at this `level`; the standardised sizes' limits are at 95%.
        """
        effects, sizes, terms = (
            self._fit.effects,
            self._fit.sizes,
            [c.term.label for c in self._coding.columns],
        )
        slopes, nothing = np.array(terms)[:, None] != "1", np.full((3, 1), np.nan)
        limits, partial_r, cohen_d = effects.interval(level), nothing, nothing
        if sizes is not None:
            usual = effects.estimate, *(limits if level == LEVEL else effects.interval())
            partial_r = np.where(slopes, sizes.partial_r(*usual), np.nan)
            cohen_d = np.array(sizes.cohen_d(*usual)) * self._steps[:, None]
        columns = {
            "estimate": effects.estimate,
            "stderr": effects.stderr,
            "lower": limits[0],
            "upper": limits[1],
            "p": effects.pvalues,
            "q": false_discovery_rates(np.where(slopes, effects.pvalues, np.nan)),
            "uncorrected": effects.uncorrected,
            "p_familywise": nothing[0],
            "n": self._fit.n,
            "df": effects.df,
        }
        for name, values in (("partial_r", partial_r), ("cohen_d", cohen_d)):
            columns |= zip((name, f"{name}_lower", f"{name}_upper"), values, strict=True)
        if family := self._regression.family:
            name = family.ratio.replace(" ", "_")
            with np.errstate(over="ignore"):
                columns |= zip(
                    (name, f"{name}_lower", f"{name}_upper"),
                    np.exp([effects.estimate, *limits]),
                    strict=True,
                )
        flat = {
            name: np.broadcast_to(own, effects.estimate.shape).ravel()
            for name, own in columns.items()
        }
        labels = {"covariate": self.names, "response": self._response, "kind": "joint"}
        return pd.DataFrame(
            labels | flat | {"term": [t if t != "1" else "Intercept" for t in terms]}
        )

    def cov(self) -> pd.DataFrame:
        """The coefficients' covariance. It is NaN for those that are not identified."""
        known = self._fit.finite[0]
        return pd.DataFrame(
            np.where(known & known.T, self._fit.covariance()[0, 0], np.nan), self.names, self.names
        )

    def test(self, hypothesis: str) -> Test:
        """Test a term's coefficients together, as in `"dx"`, or constraints, as in `"a - b = 0"`.

        Separate several constraints with commas, and put a name like `dx[T.b]` in backticks.
        """
        wanted, terms = _factors(hypothesis), [column.term.label for column in self._coding.columns]
        if own := [j for j, label in enumerate(terms) if _factors(label) == wanted]:
            matrix, values = np.eye(len(terms))[own], np.zeros(len(own))
        elif hypothesis in self.names:
            matrix, values = np.eye(len(terms))[[self.names.index(hypothesis)]], np.zeros(1)
        else:
            try:
                parsed = LinearConstraints.from_spec(hypothesis, self.names)
            except KeyError as error:
                check_names(error.args, {*self.names, *terms}, "the hypothesis")
                raise ValueError(
                    f"{error} is a term, and only its coefficients have contrasts"
                ) from None
            except (FormulaicError, RuntimeError) as error:
                raise ValueError(
                    f"The hypothesis {hypothesis!r} cannot be read: {str(error).splitlines()[0]}"
                ) from None
            matrix, values = (
                np.array(parsed.constraint_matrix, float),
                np.array(parsed.constraint_values, float),
            )
        if np.linalg.matrix_rank(matrix) < len(matrix):
            raise ValueError(f"The constraints of {hypothesis!r} repeat each other.")
        fit = self._contrasts(matrix)
        effects, shifted = fit.effects, fit.effects.estimate - values[:, None]
        fit.effects = replace(effects, estimate=shifted)
        if len(matrix) > 1:
            return Test(hypothesis, fit.test(np.arange(len(matrix))).item(), len(matrix))
        numbers = effects.estimate, effects.stderr, *effects.interval()
        return Test(hypothesis, fit.effects.pvalues.item(), 1, *(own.item() for own in numbers))

    def predict(self, data: pd.DataFrame, exact: bool = False) -> pd.Series:
        """The response's mean, or its chance, for each row; NaN if a row lacks a variable.

        Rows are taken to be as noisy as the fitted ones, for which the uncorrected coefficients are
        the right ones. With `exact` they are taken as free of error.
        """
        formula, family = self._formula, self._regression.family
        check_names(replace(formula, response=None).names, data.columns, "the formula")
        table = [
            column.multiplier * data[list(column.symbols)].to_numpy(float).prod(axis=1)
            for column in self._coding.of(data)
        ]
        predictor = (self._fit.coefficients if exact else self._predictive)[0, :, 0] @ np.array(
            table
        )
        predictor += formula.offset.values(data) if formula.offset else 0
        return pd.Series(
            family.mean(predictor) if family else predictor, data.index, name=self._response
        )

    @cached_property
    def _predictive(self) -> Array:
        if not self._matrix.products.size:
            return self._fit.predictive
        # The fit's products are less their errors' covariance, and a new row's are not.
        plain = replace(self._regression, errors=[])
        return plain.fit(self._matrix, np.eye(len(self.names))[None], 0).coefficients

    @cached_property
    def _steps(self) -> Array:
        """The step between a column's two values, if it is a term by itself; else NaN."""
        x = self._regression.gaps.of_x.original if self._regression.gaps else self._regression.x
        steps = np.where(has_two_levels(x), np.fmax.reduce(x) - np.fmin.reduce(x), np.nan)
        alone = [len(column.term.trees) == 1 for column in self._coding.columns]
        return np.where(alone, steps[self._matrix.first[0]], np.nan)

    def _contrasts(self, matrix: Array) -> Fit:
        return self._regression.fit(self._matrix, matrix[None], 0)

    def _heading(self) -> str:
        regression, rows = self._regression, len(self._fit.rows)
        parts = [f"{rows:,} rows"]
        if rows < len(regression.x):
            parts[0] += f" ({len(regression.x) - rows:,} more lack a variable)"
        if not (clusters := self._fit.scores.clusters).single:
            parts[0] += f" in {clusters.count:,} groups"
        noisy = ", ".join(self._coding.symbols)
        parts.append(f"corrected for the error in {noisy}" if noisy else "no error was given")
        if noisy and (regression.family or self._matrix.products.size):
            parts[-1] += ", taken as normal"
        if family := regression.family:
            event = f" for {self._response} = {self._event}" * (family.name == "logistic")
            parts.append(f"coefficients are log {family.ratio}s{event}")
        return "; ".join(parts) + "."

    def _shown(self) -> pd.DataFrame:
        return self.summary().set_index("covariate").rename_axis(None)[_SHOWN]

    def __repr__(self) -> str:
        table = self._shown().to_string(float_format="{:.3g}".format)
        return "\n".join([self._text, self._heading(), table, *self.messages])

    def _repr_html_(self) -> str:
        heading, notes = (html.escape(text) for text in (self._heading(), " ".join(self.messages)))
        table = self._shown().to_html(float_format="{:.3g}".format)
        return f"<p><code>{html.escape(self._text)}</code><br>{heading}</p>{table}<p>{notes}</p>"


def _factors(label: str) -> set[str]:
    """In any order, and with or without spaces, backticks and C()."""
    parts = label.replace(" ", "").replace("`", "").split(":")
    return {
        part[2:].split(",")[0].removesuffix(")") if part.startswith("C(") else part
        for part in parts
    }
