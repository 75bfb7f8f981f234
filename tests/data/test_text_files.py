import io
import sys
from csv import reader
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.data import read_table
from reportgen.data.sources import delimited
from reportgen.data.sources.dialect import DelimitedText
from reportgen.data.sources.records import scan
from tests.data.farms import (
    FARMS,
    assert_is_farms,
    csv,
    design_of,
    farms,
    kinds,
    names,
    read,
    refusal,
    saved,
    with_cell,
    with_line,
)

CLEAN = csv()
EUROPEAN = csv(sep=";", decimal=",")
ALIGNED = FARMS.to_string(index=False) + "\n"
HEADER, *LINES = CLEAN.splitlines()
NAMED = FARMS.set_axis([f"Farm {'x' * (i % 3)}{i}" for i in range(24)])


def lines(*parts):
    return "\n".join(parts) + "\n"


def formatted(**formats):
    return FARMS.assign(**{name: FARMS[name].map(how) for name, how in formats.items()})


def european(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


FORMS = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": csv(sep="\t").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "windows-1252": ("Récolte d'été\n" + CLEAN).encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "double spaced": CLEAN.replace("\n", "\n\n"),
    "no last line end": CLEAN.strip(),
    "end-of-file mark": CLEAN + "\x1a",
    "bars": csv(sep="|"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "spaces around commas": CLEAN.replace(",", " , "),
    "all quoted": csv(quoting=1),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": csv(sep="\t", decimal=","),
    "decimal commas in quotes": csv(decimal=","),
    "decimal commas aligned": ALIGNED.replace(".", ","),
    "thousands commas": csv(formatted(income="{:,.2f}".format)),
    "thousands points": csv(formatted(income=european), sep=";", decimal=","),
    "thousands apostrophes": csv(formatted(income=lambda v: f"{v:_.2f}".replace("_", "'"))),
    "euros": csv(formatted(income=lambda v: european(v).replace(".", "\u202f") + " €"), sep=";"),
    "dollars and percent": csv(formatted(income="$ {:,.2f}".format, cover="{:.0f} %".format)),
    "units in cells": csv(formatted(rain="{} mm".format)),
    "sep line": "sep=;\n" + EUROPEAN,
    "title": "Field trial, spring\n\n" + CLEAN,
    "title with as many commas": "Field trial, spring, north, wheat, dry\n" + CLEAN,
    "padded title": "Field trial,,,,\n,,,,\n" + CLEAN,
    "title with commas over semicolons": "Trial, spring, 2024\n" + EUROPEAN,
    "export details": "Exported:,2024-01-05\nRows:,24\nYear,2024\n\n" + CLEAN,
    "comments": "# made by hand, in 2024\n#no space\n" + CLEAN,
    "long preamble": "# a comment\n" * 400 + CLEAN,
    "comment amid the data": with_line(7, "# the second field, after rain"),
    "header as a comment": "# " + CLEAN,
    "header as a comment aligned": "# " + csv(sep=" "),
    "group names": "Response,Weather,Money,,\n" + CLEAN,
    "units row": with_line(2, "t/ha,mm,EUR,%,"),
    "units row in words": with_line(2, "bushels,inches,dollars,percent,kind"),
    "note": CLEAN + "Source: the survey\n",
    "notes with commas": CLEAN + "\nSource: survey, 2020, 3, 4, 5, 6\n* estimated\nAll in tonnes\n",
    "padded note": CLEAN + ",,,,\nMeasured by hand,,,,\n",
    "numbered note": CLEAN + "1) measured by hand\n\n2024-01-05\n",
    "row count": CLEAN + "(24 rows)\n",
    "empty rows": with_line(9, ",,,,", with_line(5, "   ")) + ",,,,\n\n",
    "empty columns": lines(*(f",{line.replace(',', ',,', 1)},," for line in (HEADER, *LINES))),
    "separators after data": lines(HEADER, *(f"{line}," for line in LINES)),
    "separator after header": lines(f"{HEADER},", *LINES),
    "separators after one row": lines(HEADER, *LINES[:-1], f"{LINES[-1]},,,"),
    "header in other case": lines(" YIELD , Rain,Income ,COVER,Tillage", *LINES),
    "pandas index": csv(index=True),
    "pandas index saved again": csv(FARMS.rename_axis("Unnamed: 0"), index=True),
    "pandas index of two frames": csv(FARMS.set_axis([*range(12)] * 2), index=True),
    "row names from R": csv(NAMED, index=True, index_label=False, sep=" ", quoting=2),
    "row numbers from R": csv(index=True, index_label=False),
    "names last": csv(FARMS.assign(farm=NAMED.index)),
    "comments left off": lines(f"{HEADER},remark", f"{LINES[0]},hail", *LINES[1:]),
    "aligned": ALIGNED,
    "aligned with title and notes": f"Field trial of 2024\n\n{ALIGNED}\nSource: the survey\n",
    "aligned with a rule": with_line(2, "------ ---- ------- ----- -------", ALIGNED),
    "aligned with spaced names": NAMED.rename_axis("farm name")
    .reset_index()
    .to_string(index=False),
    "aligned as pandas prints": NAMED.to_string(),
    "aligned to the left": lines(
        *(
            "".join(f"{cell:13}" for cell in line.split(","))
            for line in csv(NAMED, index=True).splitlines()
        )
    ),
    "semicolons in every cell": csv(FARMS.assign(tags=[f"a;b{i}" for i in range(24)])),
    "comment like a header": "# a, b, c, d, e\n" + CLEAN,
    "aligned by tabs": CLEAN.replace(",", "\t\t"),
    "markdown": lines(
        *(f"| {x.replace(',', ' | ')} |" for x in (HEADER, "---," * 4 + "---", *LINES))
    ),
    "code fence": f"```csv\n{CLEAN}```\n",
    "line break in a cell": csv(FARMS.assign(remark=["a, b\nc"] + [None] * 23)),
    "level in other case": csv(with_cell(4, "tillage", " deep ")),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_gives_the_clean_design(tmp_path, form):
    design = design_of(saved(tmp_path, FORMS[form]))
    assert_is_farms(design)
    assert design.rows.numbers.tolist() == list(range(1, 25))


def test_a_clean_file_has_an_empty_ledger(tmp_path):
    assert design_of(saved(tmp_path, CLEAN)).ledger == ()


STOPS = {
    "typo": (csv(with_cell(7, "rain", "5o.2")), ["line 9", "rain", '"5o.2"', "`missing`"]),
    "typo in the first row": (csv(with_cell(0, "rain", "5o")), ["line 2", '"5o"']),
    "typo in the last row": (csv(with_cell(23, "yield", "lost")), ["line 25", '"lost"']),
    "typo in the only numeric column": ("yield,g\nx5,a\n2,b\n3,a\n4,b\n5,a\n", ["line 2", "x5"]),
    "typo below a title": ("Trial\n\n" + csv(with_cell(7, "rain", "<5")), ["line 11", '"<5"']),
    "typo below a broken cell": (
        csv(with_cell(7, "rain", "x", with_cell(1, "tillage", "a\nb"))),
        ["line 10"],
    ),
    "comma among points": (csv(with_cell(3, "rain", "44,4")), ["line 5", '"44,4"']),
    "point among commas": (EUROPEAN.replace("\n", "\n1,5;1.200;3,5;4;Deep\n", 1), ['"1.200"']),
    "fraction among percentages": (
        csv(with_cell(2, "cover", "0.8", formatted(cover="{:.0f}%".format))),
        ["line 4", '"0.8"'],
    ),
    "two currencies": (
        csv(with_cell(2, "income", "€5", formatted(income="${}".format))),
        ["line 4", "€5"],
    ),
    "infinity": (csv(with_cell(2, "rain", "inf")), ["line 4", "rain"]),
    "overflow": (csv(with_cell(2, "rain", "1e999")), ["line 4", "rain", "infinite"]),
    "code for missing": (
        csv(with_cell(2, "rain", -999)),
        ["line 4", "-999", "`not_missing = [-999]`"],
    ),
    "name twice": (CLEAN.replace("cover", "rain "), ["line 1", "2 and 4", '"rain"']),
    "header twice": (with_line(12, HEADER), ["line 12", "header is repeated"]),
    "too many cells": (with_line(6, "1,2,3,4,5,Deep"), ["line 6", "6 cells", "Deep", "tillage"]),
    "too many cells at once": (with_line(2, "1,2,3,4,5,Deep"), ["line 2", "6 cells"]),
    "too few cells": (with_line(6, "1,2,3"), ["line 6", "too few", "cover"]),
    "cut short": (CLEAN + "21.5,6", ["line 26", "too few"]),
    "unquoted decimal commas": (CLEAN.replace(".", ","), ["line 2", "cells"]),
    "open quote": (with_line(6, '1,2,3,4,"Deep'), ["line 6", "quotation mark"]),
    "two stray quotes": (
        with_line(12, '1,2,3,4,Deep"', with_line(6, '1,2,3,4,"Deep')),
        ["line 6", "quotation mark"],
    ),
    "1.200 beside decimal commas": (
        "yield;price\n1,5;1.200\n2,5;3.451\n2,1;2.300\n",
        ["line 2", "price", '"1.200"', "`decimal"],
    ),
    "1.200 between semicolons": ("yield;price\n1;1.201\n2;3.451\n4;2.302\n", ['"1.201"']),
    "1.200 beside 950": ("yield,price\n1.5,950\n2.5,1.200\n2.1,2.300\n", ["line 3", '"1.200"']),
    "1,200 between tabs": ("yield\tprice\n1\t1,200\n2\t3,451\n4\t2,300\n", ['"1,200"']),
    "no header": (lines(*LINES), ["line 1", "`header_line = 0`"]),
    "mean that is not": (CLEAN + "1,2,3,4,Average", ["line 26", "Average", "`drop_totals"]),
    "no rows": (HEADER, ["no rows"]),
    "nothing": ("\n \n", ["empty"]),
    "json": (FARMS.to_json(orient="records"), ["JSON"]),
    "binary": (bytes(range(256)) * 4, ["farms.csv"]),
}


@pytest.mark.parametrize("case", STOPS)
def test_an_ambiguous_file_stops_with_the_place_and_the_cause(tmp_path, case):
    content, words = STOPS[case]
    message = refusal(design_of, saved(tmp_path, content))
    assert [word for word in words if word not in message] == [], message


def test_a_typo_does_not_matter_in_a_column_that_is_not_used(tmp_path):
    path = saved(tmp_path, csv(with_cell(7, "cover", "5o")))
    assert names(design_of(path, exclude="cover")) == ["rain", "income", "tillage"]


@pytest.mark.parametrize(("decimal", "first"), [(",", 1200), (".", 1.2)])
def test_decimal_settles_what_a_point_means(tmp_path, decimal, first):
    table = read(tmp_path, "y;price\n1,5;1.200\n2,5;950\n", decimal=decimal)
    assert table.frame.to_dict("list") == {"y": [1.5, 2.5], "price": [first, 950]}


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("y,x\n1,1.200\n2,3.450\n", [1.2, 3.45]),
        ("y;x\n0.125;1.200\n2;3.450\n", [1.2, 3.45]),
        ("y;x\n1,5;1,200\n2;3,450\n", [1.2, 3.45]),
        ('y,x\n1,"1,200"\n2,950\n', [1200, 950]),
        ("y;x\n1;1.200\n2;3.450.000\n", [1200, 3450000]),
    ],
)
def test_the_rest_of_the_file_settles_three_digits_after_a_mark(tmp_path, content, values):
    assert read(tmp_path, content).frame.x.tolist() == values


def test_settings_override_each_guess_about_the_layout(tmp_path):
    body = csv(sep="~").replace("yield", "урожай")
    content = "a~b~c~d~e\n" + with_line(2, "1~1~1~1~Deep", body) + "9~9~9~9~Deep\n"
    path = saved(tmp_path, content.encode("cp1251"))
    layout = {"header_line": 2, "first_line": 4, "last_line": 27}
    design = design_of(path, "урожай", encoding="cp1251", separator="~", **layout)
    assert_is_farms(design)
    assert kinds(design)[2:] == ["text_above", "text_between", "text_below"]


def test_columns_are_numbered_when_there_is_no_header(tmp_path):
    table = read(tmp_path, lines(*LINES), header_line=0)
    assert table.columns == ["V1", "V2", "V3", "V4", "V5"]
    assert table.frame.V2.tolist() == FARMS.rain.tolist()


@pytest.mark.parametrize("header", ["y,1,2,3", "0,1,2,3", "1990,2000,2010,2020", "# of cars,a,b,c"])
def test_names_may_look_like_numbers_or_comments(tmp_path, header):
    table = read(tmp_path, lines(header, "5,3,8,1", "2,9,4,4", "7,1,1,6"))
    assert (table.columns, len(table.rows)) == (header.split(","), 3)


def test_a_blank_cell_among_aligned_columns_is_missing_and_moves_nothing(tmp_path):
    gappy = with_cell(3, "rain", np.nan).astype({"rain": float})
    design = design_of(saved(tmp_path, gappy.to_string(index=False, na_rep="")))
    assert design.dropped_rows == (4,)
    assert_is_farms(design, FARMS.drop(3))


def test_accents_and_symbols_survive_in_every_encoding(tmp_path):
    for encoding in ("utf-8", "utf-16", "cp1252"):
        assert read(tmp_path, "größe,°C,€\n1,2,4\n".encode(encoding)).columns == [
            "größe",
            "°C",
            "€",
        ]
    odd = ["<b>", "{{x}}", "$a_$", "\\frac", "=1+1", "降雨✅"]
    assert read(tmp_path, lines(",".join(odd), "1,5,2,7,3,9")).columns == odd


def test_numbers_are_correctly_rounded(tmp_path):
    rng = np.random.default_rng(1)
    texts = [f"{rng.integers(10**18)}.{rng.integers(10**18)}e{e}" for e in range(-320, 280, 3)]
    for sign, mark in (("", "."), ("", ","), ("$", ".")):
        cells = (f"{sign}{text.replace('.', mark)};1" for text in texts)
        assert read(tmp_path, lines("x;y", *cells)).frame.x.tolist() == list(map(float, texts))


@pytest.mark.parametrize(
    ("cell", "value"), [("$1,200.50", 1200.5), ("missing", np.nan), ("−3", -3), (" NA ", np.nan)]
)
def test_a_cell_far_below_the_first_rows_is_read_like_any_other(tmp_path, monkeypatch, cell, value):
    monkeypatch.setattr(delimited, "CHUNK_CELLS", 1)
    long = farms(700)
    table = read(tmp_path, csv(with_cell(500, "income", cell, long)))
    np.testing.assert_array_equal(table.frame.income, long.income.mask(long.index == 500, value))


def test_a_mark_far_below_the_first_rows_is_in_the_ledger(tmp_path):
    table = read(tmp_path, csv(with_cell(500, "rain", "?", farms(700))))
    assert table.ledger[0].facts == {"columns": ("rain",), "marks": ("?",)}


@pytest.mark.parametrize("line", [201, 202, 203, 650])
def test_a_long_row_is_found_wherever_it_falls_among_the_chunks(tmp_path, monkeypatch, line):
    monkeypatch.setattr(delimited, "CHUNK_CELLS", 1)
    content = with_line(line, "1,2,3,4,Deep,6,7", csv(farms(700)))
    assert f"line {line}:" in refusal(read, tmp_path, content)


def test_one_column_of_decimal_commas_is_not_two_columns(tmp_path):
    assert read(tmp_path, "x\n1,5\n2,25\n3\n").frame.to_dict("list") == {"x": [1.5, 2.25, 3]}


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(EUROPEAN.encode("utf-16"))))
    assert_is_farms(design_of(Path("-")))


def test_a_missing_file_gets_the_nearest_name(tmp_path):
    saved(tmp_path, CLEAN)
    assert 'Did you mean "farms.csv"?' in refusal(read_table, tmp_path / "frams.csv")
    assert "Cannot read" in refusal(read_table, tmp_path)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            ["1,2", '"a,b",2', '"a ""b""",', '"a\nb",2', "1", "1,2,3", "", " , ", "# c"]
        ),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_rows_have_the_widths_that_the_csv_module_gives(lines, ending, ends_last_line):
    text = ending.join([*lines, "8,9"]) + ending * ends_last_line
    rows = list(reader(io.StringIO(text, newline="")))
    found = scan(DelimitedText(text.encode(), ",", False, ()), 1, 2, "a.csv")
    assert found.widths.tolist() == [
        len(row) if "".join(row).strip() not in ("", "# c") else 0 for row in rows
    ]
    assert found.tail[-1] == (text.rstrip().count("\n") + 1, ["8", "9"])
