import io
import sys
import time

from reportgen import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_one_long_step_shows_its_name_and_a_running_clock(monkeypatch, caplog):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with caplog.at_level("INFO", "reportgen"), progress.stage("Fitting"):
        deadline = time.monotonic() + 30
        while terminal.getvalue().count("Fitting: 00:") < 2 and time.monotonic() < deadline:
            time.sleep(0.05)
    assert terminal.getvalue().count("Fitting: 00:") >= 2


def test_a_main_stage_shows_at_once(monkeypatch, caplog):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with caplog.at_level("INFO", "reportgen"), progress.stage("Reading"):
        assert "Reading: 00:00" in terminal.getvalue()
