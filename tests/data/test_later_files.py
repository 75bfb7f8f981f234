"""Test rows and new rows are read as the data were."""

import json

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.config.reading import ReadingSettings
from reportgen.data import read_table
from reportgen.data.read import part_of
from tests.data.farms import FARMS, csv, read, refusal, saved, with_cell

X = np.arange(1, 21) * 101.5
STYLES = {
    "plain": lambda x: f"{x}",
    "small, with commas": lambda x: f"{x / 1000}".replace(".", ","),
    "German": lambda x: f"{x:,}".translate(str.maketrans(".,", ",.")),
    "English": lambda x: f"{x:,}",
    "kg": lambda x: f"{x} kg",
    "dollars": lambda x: f"${x}",
    "percent": lambda x: f"{x / 25:.2f}%",
    "hours": lambda x: f"{x // 60:.0f}:00:00",
}


def later(folder, style, content):
    data = "y\tx\n" + "".join(f"{i % 7}\t{STYLES[style](x)}\n" for i, x in enumerate(X))
    return read_table(saved(folder, content, "new.csv"), like=read(folder, data).readings)


@pytest.mark.parametrize(
    ("style", "content", "values"),
    [
        ("German", "x\n1.250\n2.500\n", [1250, 2500]),
        ("German", "k;X\na;1.250\nb;3,5\n", [1250, 3.5]),
        ("German", "x\n1.250\n12.5\n", [1.25, 12.5]),
        ("German", "z,x\n0.5,1.250\n0.25,2.500\n", [1.25, 2.5]),
        ("English", "k;x\na;1,250\nb;2,500\n", [1250, 2500]),
        ("plain", "k;x\na;1.250\nb;950\n", [1.25, 950]),
        ("small, with commas", "k;x\na;1,250\nb;2,500\n", [1.25, 2.5]),
        ("kg", "x\n12.5 kg\n", [12.5]),
        ("kg", "Farm,Mass\nk,x\na,12.5 kg\nb,3 kg\n", [12.5, 3]),
        ("plain", "Farm,Mass\nk,x\na,12.5\nb,3\n", [12.5, 3]),
        ("kg", "x\n12.5 kg\n7\nNA\n", [12.5, 7, np.nan]),
        ("percent", "x\n12\n50\n", [12, 50]),
        ("hours", "x\n02:00:00\n", [7200]),
        ("plain", "x\n1\n2\n1\n2\n3\n2\n1\n2\n999\n", [1, 2, 1, 2, 3, 2, 1, 2, 999]),
    ],
)
def test_a_number_is_read_as_in_the_data(tmp_path, style, content, values):
    table = later(tmp_path, style, content)
    assert not table.faults
    np.testing.assert_array_equal(table.frame.iloc[:, -1], values)


@pytest.mark.parametrize(
    ("style", "cell", "cause"),
    [
        ("kg", "30 lb", "is in lb, but in the data that column is in kg"),
        ("dollars", "€30", "is in €, but in the data that column is in $"),
        ("plain", "30%", "written with no unit"),
        ("plain", "00:30:00", "is not a number"),
        ("percent", "0.87", "may be a share or a percentage"),
        ("small, with commas", "1.250", "is ambiguous"),
        ("plain", "99999", "looks like a code"),
    ],
)
def test_a_number_that_the_data_would_not_hold_is_refused(tmp_path, style, cell, cause):
    assert cause in later(tmp_path, style, f"k\tx\n1\t{cell}\n").faults["x"]


def test_a_dash_that_was_a_level_is_one_in_new_rows():
    frame = FARMS.assign(sign=["-", "+"] * 12)
    report = reportgen.analyze(
        frame, response="yield", terms="sign", include="sign", resample=False
    )
    predicted = report.predict(pd.DataFrame({"sign": ["-"]})).predicted
    assert predicted.tolist() == pytest.approx([frame["yield"][::2].mean()])


@pytest.mark.parametrize(("response", "cell"), [("yield", "TBD"), ("log(yield)", 0)])
def test_the_response_of_new_rows_is_ignored_and_that_of_test_rows_is_not(response, cell):
    new = FARMS[:3].assign(**{"yield": cell})
    report = reportgen.analyze(FARMS, response=response, predict=new, resample=False)
    np.testing.assert_allclose(report.forecast.predictions.predicted, report.residuals.fitted[:3])
    assert "yield" in refusal(reportgen.analyze, FARMS, response=response, test=new)


def test_the_ledgers_of_later_files_reach_the_page_the_terminal_and_the_record(tmp_path):
    new = saved(tmp_path, "Next year\n" + csv(with_cell(1, "rain", "n/a")), "new.csv")
    report = reportgen.analyze(FARMS, response="yield", predict=new, test=new, resample=False)
    files = report.files("html,json")
    for use in ("new rows", "test rows"):
        sentence = f"For the {use} in new.csv: In column rain, “n/a” was read as missing."
        assert sentence in repr(report)
        assert sentence in files["report.html"].decode()
    ledger = json.loads(files["report.json"])["data"]["ledger"]
    assert [note["facts"]["file"] for note in ledger] == ["new.csv"] * 4


def test_a_bad_cell_is_the_fault_of_its_own_part_and_is_placed_there(tmp_path):
    frame = FARMS.assign(rain=[f"{value} mm" for value in FARMS.rain])
    table = read(tmp_path, csv(with_cell(22, "rain", "dry", with_cell(0, "rain", "wet", frame))))
    parts = [part_of(table, np.arange(24) // 4 == k, ReadingSettings()) for k in (1, 5)]
    assert (parts[0].frame.rain.tolist(), parts[0].faults) == (FARMS.rain[4:8].tolist(), {})
    assert 'line 24: "dry"' in parts[1].faults["rain"]


def test_predict_reads_as_the_data_were_read_and_keeps_its_ledger():
    frame = FARMS.assign(rain=[f"{value} mm" for value in FARMS.rain])
    report = reportgen.analyze(frame, response="yield", resample=False)
    found = report.predict(frame[:2])
    np.testing.assert_allclose(found.predicted, report.residuals.fitted[:2])
    assert found.attrs["ledger"][0].startswith("For the new rows: In column rain, “mm” was removed")
    assert "is in cm" in refusal(report.predict, frame[:1].assign(rain="6 cm"))


def test_each_group_of_a_batch_reads_new_rows_as_the_data_were_read(tmp_path):
    rows = [f"{'AB'[i % 2]};{STYLES['German'](x)};{2 * x:.0f}\n" for i, x in enumerate(X)]
    data = saved(tmp_path, "site;x;y\n" + "".join(rows))
    new = saved(tmp_path, "site\tx\nA\t1.250\nB\t2.500\n", "new.tsv")
    options = {"response": "y", "by": "site", "formats": "json", "workers": 1, "resample": False}
    reportgen.run_batch(data, tmp_path / "out", predict=new, **options)
    written = sorted((tmp_path / "out").glob("*/predictions.csv"))
    assert [pd.read_csv(path).predicted[0] for path in written] == pytest.approx([2500, 5000])
