"""Progress bars."""

import sys
import time

import pytest

from eivfit.io.messages import working


@pytest.mark.slow
def test_a_bar_appears_during_a_long_step(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with working("Filling"):
        assert any(time.sleep(0.1) or "Filling" in capsys.readouterr().err for _ in range(300))


def test_a_log_gets_no_bar_and_every_step(capsys):
    with working("Counting", iter("abc"), 3) as steps:
        assert list(steps) == ["a", "b", "c"]
    assert not capsys.readouterr().err
