import json
import os
import subprocess
import sys

import pytest

from tests.batch.samples import save, tree, trial
from tests.tables import EXAMPLES

CEMENT = EXAMPLES / "cement" / "cement.csv"


def run(*arguments, flags=(), **options):
    command = [sys.executable, *flags, "-m", "reportgen", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_the_same_input_gives_the_same_bytes_wherever_it_runs(tmp_path):
    for seed in "12":
        (folder := tmp_path / seed).mkdir()
        (folder / "cement.csv").write_bytes(CEMENT.read_bytes())
        (folder / "matplotlibrc").write_text(f"font.size: 1{seed}")
        environment = os.environ | {"PYTHONHASHSEED": seed, "OPENBLAS_NUM_THREADS": seed}
        done = run("report", folder / "cement.csv", "-y", "y", cwd=folder, env=environment)
        assert (done.returncode, done.stderr) == (0, "")
        assert "BIC chooses 2 of 4 terms for y, on 13 rows: x1, x2\n" in done.stdout
        assert "report.pdf" in done.stdout
    for name in ("report.html", "report.pdf", "report.json"):
        assert (tmp_path / "1/out" / name).read_bytes() == (tmp_path / "2/out" / name).read_bytes()


def test_errors_go_to_standard_error_with_status_1_and_wrong_usage_gets_2(tmp_path):
    done = run("report", CEMENT, "-y", "x11", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert 'Did you mean "x1"?' in done.stderr
    assert "Traceback" not in done.stderr
    assert run("report", CEMENT, "--respons", "y").returncode == 2
    assert run("report", CEMENT, "-y", "y", "-f", "rtf").returncode == 2
    assert list(tmp_path.iterdir()) == []


def test_help_and_small_reports_load_only_what_they_need(tmp_path):
    def imported(*arguments):
        lines = run(*arguments, flags=["-X", "importtime"], cwd=tmp_path).stderr.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    assert {"click", "numpy", "pydantic"} & imported("--help") == {"click"}
    heavy = {"matplotlib", "numba", "weasyprint", "formulaic", "scipy.stats"}
    assert heavy & imported("report", CEMENT, "-y", "y", "-f", "html") == {"matplotlib"}


def test_a_name_that_the_terminal_cannot_show_stops_nothing(tmp_path):
    data = CEMENT.read_text().replace("x1", "温度")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    options = {"cwd": tmp_path, "env": environment, "encoding": "cp1252"}
    (tmp_path / "d.csv").write_text(data, encoding="utf-8")
    done = run("report", "d.csv", "-y", "y", "-f", "json", **options)
    assert (done.returncode, done.stderr) == (0, "")
    assert "??, x2" in done.stdout


def test_a_fault_of_the_folder_is_found_before_the_data_are_read(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    done = run("report", "absent.csv", "-y", "y", "-f", "html", "-o", ".", cwd=tmp_path)
    assert "report.html exists already" in done.stderr
    done = run("report", "absent.csv", "-y", "y", "-f", "json", "-o", "report.html", cwd=tmp_path)
    assert "Cannot write report.html" in done.stderr
    assert tree(tmp_path) == {"report.html": b"mine"}
    done = run("report", CEMENT, "-y", "y", "-f", "html", "-o", ".", "--force", cwd=tmp_path)
    assert done.returncode == 0
    assert tree(tmp_path)["report.html"].startswith(b"<!DOCTYPE")


def test_init_replaces_a_config_only_by_force_and_leaves_nothing_else(tmp_path):
    (tmp_path / "cement.toml").write_text("mine")
    assert "exists already" in run("init", CEMENT, cwd=tmp_path).stderr
    assert tree(tmp_path) == {"cement.toml": b"mine"}
    assert run("init", CEMENT, "--force", cwd=tmp_path).returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["cement.toml"]
    assert b'response = "y"' in tree(tmp_path)["cement.toml"]


@pytest.mark.parametrize(("command", "folder"), [("report", "out"), ("batch", "out/d")])
def test_group_and_time_pass_to_the_settings(tmp_path, command, folder):
    save(tmp_path / "d.csv", trial().assign(farm=[f"F{row // 4}" for row in range(40)]))
    options = ["-y", "y", "-f", "json", "--group", "farm", "--time", "false"]
    done = run(command, "d.csv", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    settings = json.loads((tmp_path / folder / "report.json").read_bytes())["settings"]
    assert (settings["group"], settings["time"]) == ("farm", False)
