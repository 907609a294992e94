import numpy as np
import pandas as pd
import pytest

from eivfit import CorrectedLinearRegression, noise_from_replicates, plan_study
from eivfit.cli import main


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("effect", "n", "rescans", "tests"), [(0.45, 80, 0, 20), (0.25, 300, 40, 50)]
)
def test_a_plan_agrees_with_simulated_studies(rng, effect, n, rescans, tests):
    found = []
    for _ in range(2500):
        x, first, second, residual = rng.normal(size=(4, n))
        first, second = x + first / 2, (x + second / 2)[:rescans]
        options, scale = {"reliability": 0.8}, np.where(np.arange(n) < rescans, 0.5, 1)
        if rescans:
            scans = np.r_[first[:rescans], second][:, None]
            options = {"noise_cov": noise_from_replicates(scans, np.tile(np.arange(rescans), 2))}
            first[:rescans] = (first[:rescans] + second) / 2
        y = effect * x + np.sqrt(1 / 0.9 - effect**2) * residual
        model = CorrectedLinearRegression(**options).fit(first[:, None], y, noise_scale=scale)
        found.append([model.pvalues_[0] <= 0.05 / tests, np.ptp(model.conf_int())])
    row = plan_study(
        effect, n, reliability=0.8, y_reliability=0.9, rescans=rescans, tests=tests
    ).table.iloc[0]
    assert row["power"] == pytest.approx(np.mean(found, axis=0)[0], abs=0.03)
    assert row["width"] == pytest.approx(np.median(found, axis=0)[1], rel=0.1)


def test_the_command_writes_the_table_and_its_plot(tmp_path, capsys):
    words = "plan --effect 0.3 --people 40 200 --reliability 0.7 --rescans 0 100 --out"
    assert main([*words.split(), str(tmp_path / "plan")]) == 0
    table = pd.read_csv(tmp_path / "plan" / "plan.csv")
    assert table[["people", "rescans"]].to_numpy().tolist() == [[40, 0], [200, 0], [200, 100]]
    assert table["power"].is_monotonic_increasing
    assert f"{table['power'][0]:.3f}" in capsys.readouterr().out
    assert {path.suffix for path in (tmp_path / "plan").iterdir()} == {".csv", ".png", ".pdf"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"effect": 3}, "correlation"),
        ({"people": 5}, "people"),
        ({"reliability": 80}, "at most 1"),
        ({"rescans": 200}, "more than people"),
    ],
)
def test_an_impossible_design_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        plan_study(**{"effect": 0.3, "people": 100} | options)
