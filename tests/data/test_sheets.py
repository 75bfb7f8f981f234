"""Headers of several rows, and what a workbook holds besides plain values."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from odf import opendocument, table, text

from reportgen.data import read_table
from tests.data.farms import FARMS, assert_is_farms, csv, design_of, kinds, read, refusal, saved

BODY = FARMS.iloc[:, :4].assign(score=np.arange(24.0) ** 2)
STACKED = {
    "names repeat": (
        [["Before", "", "After", "", "score"], ["weight", "pulse", "weight", "pulse", ""]],
        ["Before weight", "Before pulse", "After weight", "After pulse", "score"],
    ),
    "names are lacking": (
        [["crop", "rain", "Soil", "", "score"], ["", "", "acid", "depth", ""]],
        ["crop", "rain", "acid", "depth", "score"],
    ),
    "headings are years": (
        [["", "2023", "", "2024", ""], ["crop", "low", "high", "low", "high"]],
        ["crop", "2023 low", "2023 high", "2024 low", "2024 high"],
    ),
    "units follow": (
        [["A", "", "B", "", "score"], ["low", "high", "low", "high", ""], ["kg"] * 4 + ["%"]],
        ["A low", "A high", "B low", "B high", "score"],
    ),
    "three rows": (
        [["A", "", "B", "", ""], ["am", "pm", "am", "pm", ""], ["x", "x", "x", "x", "score"]],
        ["A am x", "A pm x", "B am x", "B pm x", "score"],
    ),
    "names need no heading": (
        [["Weather", "", "Soil", "", ""], ["sun", "rain", "acid", "depth", "score"]],
        ["sun", "rain", "acid", "depth", "score"],
    ),
}


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def stored(book, folder):
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def rows_of(frame):
    return [list(frame), *frame.to_numpy().tolist()]


@pytest.mark.parametrize("case", STACKED)
@pytest.mark.parametrize("title", [[], [["Trial of 2024"]]])
def test_a_header_of_several_rows_names_every_column(tmp_path, case, title):
    header, expected = STACKED[case]
    lines = "".join(",".join(row) + "\n" for row in title + header)
    sheet = stored(workbook(title + header + rows_of(BODY)[1:]), tmp_path)
    for path in (saved(tmp_path, lines + csv(BODY, header=False)), sheet):
        pd.testing.assert_frame_equal(read_table(path).frame, BODY.set_axis(expected, axis=1))


def test_merged_cells_in_a_header_read_as_unmerged_ones_do(tmp_path):
    header, expected = STACKED["names repeat"]
    book = workbook(header + rows_of(BODY)[1:])
    for cells in ("A1:B1", "C1:D1", "E1:E2"):
        book.active.merge_cells(cells)
    assert read_table(stored(book, tmp_path)).columns == expected


@pytest.mark.parametrize("frame", [FARMS, FARMS[["tillage"]].assign(again=FARMS.tillage)])
@pytest.mark.parametrize("above", ["", "sep=,\n", "Our survey\n\n"])
def test_a_survey_export_takes_its_names_from_the_first_of_three_rows(tmp_path, frame, above):
    wording = [f"What is your {name}?" for name in frame]
    ids = [f'{{"ImportId":"QID{j}"}}' for j in range(frame.shape[1])]
    export = pd.DataFrame([wording, ids, *rows_of(frame)[1:]], columns=frame.columns)
    assert read(tmp_path, above + csv(export)).frame.to_dict("list") == frame.to_dict("list")


def test_hidden_rows_are_read_and_named(tmp_path):
    book = workbook(rows_of(FARMS))
    book.create_sheet("First", 0).row_dimensions[3].hidden = True
    for row in (5, 9, 40):
        book["Sheet"].row_dimensions[row].hidden = True
    design = design_of(stored(book, tmp_path))
    assert_is_farms(design)
    assert [(n.kind, n.facts["places"]) for n in design.ledger] == [("hidden_rows", (5, 9))]


def test_spreadsheet_errors_are_missing_and_named(tmp_path):
    book = workbook(rows_of(FARMS))
    book.active["B2"], book.active["E25"] = "#DIV/0!", "#REF!"
    design = design_of(stored(book, tmp_path))
    assert_is_farms(design, FARMS.drop([0, 23]))
    assert design.ledger[0].facts == {
        "columns": ("rain", "tillage"),
        "marks": ("#DIV/0!", "#REF!"),
        "sheet_rows": ("2", "25"),
    }


def open_document(folder, rows):
    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Data")
    for options, cells in rows:
        sheet.addElement(row := table.TableRow(**options))
        for cell in cells:
            row.addElement(cell)
    document.spreadsheet.addElement(sheet)
    document.save(folder / "a.ods")
    return folder / "a.ods"


def word(content, **options):
    cell = table.TableCell(valuetype="string", **options)
    cell.addElement(text.P(text=content))
    return cell


def number(value, **options):
    return table.TableCell(valuetype="float", value=value, **options)


def test_opendocument_merged_cells_and_hidden_rows_are_placed_past_repeats(tmp_path):
    rows = [
        ({}, [word("a"), word("b"), word("site")]),
        ({"numberrowsrepeated": 2}, [number(1), number(2), word("North")]),
        ({}, [number(3, numbercolumnsrepeated=2), word("South", numberrowsspanned=2)]),
        ({"visibility": "filter"}, [number(4), number(9), table.CoveredTableCell()]),
    ]
    found = read_table(open_document(tmp_path, rows))
    assert found.frame.site.tolist() == ["North", "North", "South", "South"]
    assert found.ledger[0].facts["places"] == (5,)


def test_opendocument_durations_are_seconds(tmp_path):
    spans = ["PT01H30M00S", "PT25H00M10S", "PT00H00M05S"]
    cells = [
        [number(i), table.TableCell(valuetype="time", timevalue=s)] for i, s in enumerate(spans)
    ]
    path = open_document(tmp_path, [({}, row) for row in [[word("y"), word("t")], *cells]])
    assert read_table(path).frame.t.tolist() == [5400, 90010, 5]


def test_excel_durations_are_seconds(tmp_path):
    spans = [datetime.timedelta(hours=2 * i, seconds=i) for i in range(24)]
    rows = [[*row, span] for row, span in zip(rows_of(FARMS), ["t", *spans], strict=True)]
    design = design_of(stored(workbook(rows), tmp_path))
    assert design.rows.x[:, -1].tolist() == [7201 * i for i in range(24)]
    assert kinds(design) == ["durations"]


def test_times_of_day_are_set_aside_until_they_are_asked_for():
    frame = FARMS.assign(t=[datetime.time(i, 0, 30) for i in range(24)])
    seconds = [3600 * i + 30 for i in range(24)]
    assert_is_farms(design_of(frame))
    assert design_of(frame, "t").rows.y.tolist() == seconds
    for options in ({"numeric": "t"}, {"terms": "t"}):
        design = design_of(frame, **options)
        assert (design.rows.x[:, -1].tolist(), kinds(design)) == (seconds, ["durations"])


def test_nested_parquet_columns_are_set_aside(tmp_path):
    nested = {"tags": [None, *[[1, 2]] * 23], "place": [{"x": i % 2} for i in range(24)]}
    FARMS.assign(**nested).to_parquet(tmp_path / "a.parquet")
    design = design_of(tmp_path / "a.parquet")
    assert_is_farms(design)
    assert design.ledger[0].facts == {"columns": ("tags", "place")}
    assert "lists or records" in refusal(design_of, tmp_path / "a.parquet", terms="tags")
