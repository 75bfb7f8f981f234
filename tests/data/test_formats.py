import hashlib
import sys
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from reportgen.data import read_table, table_from_frame
from tests.data.farms import (
    FARMS,
    WRITERS,
    assert_is_farms,
    design_of,
    kinds,
    names,
    refusal,
    with_cell,
)


def written(folder, suffix, frame=FARMS):
    path = folder / f"farms.{suffix}"
    WRITERS[suffix](frame, path)
    return path


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "farms.xlsx")
    return folder / "farms.xlsx"


def rows_of(frame):
    return [list(frame), *frame.to_numpy().tolist()]


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_design_whatever_the_file_is_called(tmp_path, suffix):
    path = written(tmp_path, suffix, with_cell(2, "rain", np.nan).astype({"rain": float}))
    design = design_of(path.rename(tmp_path / "farms.xls"))
    assert_is_farms(design, FARMS.drop(2))
    assert design.dropped_rows == (3,)


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "parquet", "dta", "sav"])
def test_half_a_file_is_refused(tmp_path, suffix):
    path = written(tmp_path, suffix)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert f"farms.{suffix} cannot be read as" in refusal(read_table, path)


def test_the_checksum_is_that_of_the_file(tmp_path):
    path = written(tmp_path, "csv")
    assert read_table(path).checksum == hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize(
    ("suffix", "module"), [("parquet", "pyarrow.parquet"), ("sav", "pyreadstat")]
)
def test_a_missing_extra_gives_the_install_line(tmp_path, monkeypatch, suffix, module):
    path = written(tmp_path, suffix)
    monkeypatch.setitem(sys.modules, module, None)
    assert refusal(read_table, path).endswith(f"pip install {module.split('.')[0]}")


def test_value_labels_become_levels(tmp_path):
    labels = {1: "Deep", 2: "Light", 3: "None"}
    coded = FARMS.assign(tillage=FARMS.tillage.map({name: code for code, name in labels.items()}))
    coded.to_stata(tmp_path / "a.dta", write_index=False, value_labels={"tillage": labels})
    pyreadstat.write_sav(coded, tmp_path / "a.sav", variable_value_labels={"tillage": labels})
    assert_is_farms(design_of(tmp_path / "a.dta"))
    assert_is_farms(design_of(tmp_path / "a.sav"))


def test_one_labelled_value_does_not_make_a_measurement_a_factor(tmp_path):
    frame = with_cell(3, "cover", 999).astype({"cover": int})
    frame.to_stata(tmp_path / "a.dta", write_index=False, value_labels={"cover": {999: "refused"}})
    assert_is_farms(design_of(tmp_path / "a.dta"), FARMS.drop(3))
    assert_is_farms(design_of(tmp_path / "a.dta", missing="refused"), FARMS.drop(3))


def test_a_table_is_found_among_titles_gaps_and_notes(tmp_path):
    table = [[None, *row] for row in rows_of(FARMS)]
    rows = [["Trial"], [], *table[:9], [], *table[9:], [], [None, "Source: the survey"]]
    design = design_of(workbook(tmp_path, Data=rows))
    assert_is_farms(design)
    assert kinds(design) == ["text_above", "text_below", "blank_rows"]


def test_the_sheet_with_the_data_is_chosen_unless_one_is_named(tmp_path):
    path = workbook(
        tmp_path, Cover=[["Trial"], ["Year", 2024]], North=rows_of(FARMS), South=rows_of(FARMS[:9])
    )
    assert_is_farms(design_of(path))
    assert design_of(path).ledger[0].facts == {"sheet": "North", "sheets": 3}
    assert design_of(path).private_ledger[0].facts == {"others": ("Cover", "South")}
    for sheet in ("south", 3, "3"):
        assert_is_farms(design_of(path, sheet=sheet), FARMS[:9])
    assert 'Did you mean "South"?' in refusal(design_of, path, sheet="Suoth")


def test_a_typo_in_a_workbook_is_placed_by_sheet_and_row(tmp_path):
    path = workbook(tmp_path, Data=[["Trial"], *rows_of(with_cell(4, "rain", "5o.2"))])
    assert 'sheet "Data", row 7: "5o.2" in column rain' in refusal(design_of, path)


def test_numbers_stored_as_text_are_judged_by_the_whole_sheet(tmp_path):
    rows = [["yield", "price"], ["1,5", "1.201"], ["2,5", "3.451"], ["2,1", "2.302"]]
    assert '"1.201" in column price is ambiguous' in refusal(design_of, workbook(tmp_path, A=rows))


def test_a_cell_merged_down_a_column_stands_in_each_row(tmp_path):
    grouped = FARMS.sort_values("tillage")
    grouped.set_index(["tillage", "cover"]).to_excel(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").frame.tillage.tolist() == grouped.tillage.tolist()


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_takes_the_memory(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path, Data=rows_of(FARMS)))
    book.active["XFD1048576"] = 1
    book.save(path)
    assert "cells in a sheet" in refusal(read_table, path)


def test_a_row_repeated_ten_million_times_is_refused_before_it_takes_the_memory(tmp_path):
    with (
        zipfile.ZipFile(written(tmp_path, "ods")) as old,
        zipfile.ZipFile(tmp_path / "a", "w") as new,
    ):
        repeated = b'<table:table-row table:number-rows-repeated="10000000">'
        for part in old.namelist():
            new.writestr(part, old.read(part).replace(b"<table:table-row>", repeated, 1))
    assert "cells in a sheet" in refusal(read_table, tmp_path / "a")


def test_a_frame_of_any_dtypes_is_typed_and_left_as_it_was():
    frame = pd.DataFrame(
        {
            0: pd.array([1, None, 3, 4], dtype="Int64"),
            "flag": pd.array([True, False, None, True], dtype="boolean"),
            "codes": pd.Categorical([10, 2, 10, None]),
            "objects": [Decimal("1.1"), 2, None, np.float32(0.5)],
            "texts": ["1.5", 2, "NA", pd.NA],
            "when": pd.to_datetime(["2024-01-05", None, "2024-03-01", "2024-03-01"]),
            "wait": pd.to_timedelta([1, 2, None, 3], unit="min"),
            "lists": [[1], [1], [2], [2]],
            "arrow": pd.array([1.5, None, 2, 3], dtype="double[pyarrow]"),
        }
    )
    before, nan = frame.copy(), np.nan
    table = table_from_frame(frame)
    expected = {
        "0": [1, nan, 3, 4],
        "flag": ["True", "False", nan, "True"],
        "codes": ["10", "2", "10", nan],
        "objects": [1.1, 2, nan, 0.5],
        "texts": [1.5, 2, nan, nan],
        "when": ["2024-01-05", nan, "2024-03-01", "2024-03-01"],
        "wait": [60, 120, nan, 180],
        "lists": [nan] * 4,
        "arrow": [1.5, nan, 2, 3],
    }
    np.testing.assert_equal(table.frame.to_dict("list"), expected)
    assert table.roles == {"when": "date", "lists": "nested"}
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("index", "label"),
    [
        (pd.RangeIndex(24), "2"),
        (pd.Index([f"farm {i}" for i in range(24)]), "farm 1"),
        (pd.Index(range(100, 148, 2)), "102"),
        (pd.Index(range(1, 25), name="rain"), "2"),
        (pd.date_range("2024-01-01", periods=24), "2024-01-02"),
        (pd.MultiIndex.from_product([["a", "b"], range(12)]), "a, 1"),
    ],
)
def test_an_index_names_the_rows_and_is_no_candidate(index, label):
    design = design_of(FARMS.set_axis(index))
    assert_is_farms(design)
    assert str(2 if design.rows.names is None else design.rows.names[1]) == label


def test_a_frame_has_a_checksum_of_its_contents():
    same, changed = FARMS.astype({"cover": int}), with_cell(0, "tillage", "Deep")
    checksums = [table_from_frame(frame).checksum for frame in (FARMS, same, changed)]
    assert checksums[0] == checksums[1] != checksums[2]


def test_columns_on_two_levels_get_both_names():
    frame = FARMS[["yield", "rain"]].set_axis(
        pd.MultiIndex.from_tuples([("yield", ""), ("rain", "May")]), axis=1
    )
    assert names(design_of(frame)) == ["rain May"]


def test_an_empty_frame_or_a_repeated_name_is_refused():
    assert "no rows" in refusal(table_from_frame, FARMS[:0])
    assert '"rain"' in refusal(table_from_frame, FARMS.rename(columns={"cover": "rain"}))


@pytest.mark.parametrize("zone", [None, "UTC"])
@pytest.mark.parametrize("last", ["2024-03-01 08:05:09", "2024-03-01 08:05:09.250000"])
def test_a_frames_dates_are_written_as_they_are_typed(last, zone):
    typed = ["1969-12-31", None, last]
    stamps = pd.to_datetime(pd.Series(typed), format="ISO8601").dt.tz_localize(zone)
    read = table_from_frame(pd.DataFrame({"at": stamps, "y": [1, 4, 2]})).frame["at"]
    expected = ["1969-12-31 00:00:00+00:00", f"{last}+00:00"] if zone else ["1969-12-31", last]
    assert read.dropna().tolist() == expected
    assert read.isna().tolist() == [False, True, False]
