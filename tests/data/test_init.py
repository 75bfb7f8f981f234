import re
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

import reportgen
from reportgen.cli import main
from reportgen.config.report import Settings
from tests.data.farms import FARMS, csv, saved, with_cell


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def init(frame, *options):
    saved(Path(), csv(frame))
    return CliRunner().invoke(main, ["init", "farms.csv", *options])


def config(name="farms.toml"):
    return Path(name).read_text(encoding="utf-8")


def test_the_config_runs_as_written_from_another_folder():
    odd = 'rain "\\ {{x}} <é>'
    assert init(FARMS.rename(columns={"rain": odd}), "-y", odd, "-o", "a/b.toml").exit_code == 0
    assert tomllib.loads(config("a/b.toml")) == {"data": "../farms.csv", "response": odd}
    assert reportgen.analyze("a/b.toml", resample=False).design.response == odd


def test_every_setting_is_shown_with_a_valid_value():
    init(FARMS)
    shown = tomllib.loads(re.sub(r"^# (?=\w+ = )", "", config(), flags=re.M))
    assert set(shown) == set(Settings.model_fields)
    for key, value in shown.items():
        Settings.of({"response": "yield", key: value})


@pytest.mark.parametrize(("name", "guess"), [("yield", "yield"), ("crop", "cover")])
def test_the_response_is_guessed_and_the_guess_is_said(name, guess):
    assert f"taken to be {guess}" in init(FARMS.rename(columns={"yield": name})).output


def test_likely_group_codes_are_pointed_out():
    init(FARMS.assign(variety=[1, 2, 3] * 8, wet=[0, 1] * 12))
    assert '# categorical = ["variety"]' in config()


def test_a_column_with_a_typo_is_excluded_and_said():
    assert '"5o.2"' in init(with_cell(3, "rain", "5o.2")).output
    assert tomllib.loads(config())["exclude"] == ["rain"]


def test_a_config_is_never_overwritten():
    Path("farms.toml").write_text("mine")
    result = init(FARMS)
    assert (result.exit_code, config()) == (1, "mine")
    assert "exists already" in result.output


def test_a_column_of_names_is_offered_for_labelling_the_rows():
    init(FARMS.assign(owner=[f"Owner {i}" for i in range(24)]))
    assert '# row_labels = "owner"' in config()
    assert "Owner 1" not in config()
