import numpy as np
import pandas as pd
import pytest

from reportgen.config.reading import ReadingSettings
from reportgen.data import find_column, table_from_frame
from tests.data.farms import (
    FARMS,
    assert_is_farms,
    csv,
    design_of,
    kinds,
    names,
    read,
    refusal,
    saved,
    with_cell,
    with_line,
)

COUNT = np.arange(1, 25)


def column(cells, **settings):
    frame = pd.DataFrame({"x": cells})
    return table_from_frame(frame, ReadingSettings.of(settings)).frame.x.tolist()


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("−1.5", -1.5),
        ("(1,234.50)", -1234.5),
        ("$(12.00)", -12),
        ("-$5", -5),
        ("$-5", -5),
        ("12.5-", -12.5),
        ("+.5", 0.5),
        ("7.", 7),
        ("1,23,456.5", 123456.5),
        ("1 234 567", 1234567),
        ("１２.５", 12.5),
        ("1.500E+03", 1500),
        ("12 EUR", 12),
    ],
)
def test_a_number_is_read_however_it_is_written(cell, value):
    assert column(["0.5", cell, "2.5"]) == [0.5, value, 2.5]


@pytest.mark.parametrize(
    "cell", ["1,23", "1_000", "1.2.3", "5²", "1/2", "--5", "(5", "0x10", "None"]
)
def test_what_is_nearly_a_number_is_not_guessed(cell):
    assert f'"{cell}"' in refusal(design_of, with_cell(4, "rain", cell))


@pytest.mark.parametrize("mark", ["", "NA", "n/a", "#N/A", "NaN", "NULL", ".", "?", "-", "#DIV/0!"])
def test_the_usual_marks_are_missing(tmp_path, mark):
    design = design_of(saved(tmp_path, csv(with_cell(4, "rain", mark))))
    assert design.dropped_rows == (5,)
    assert_is_farms(design, FARMS.drop(4))


def test_a_row_of_marks_counts_as_a_row_and_a_blank_one_does_not(tmp_path):
    content = with_line(2, "NA,NA,NA,NA,NA", with_line(2, ",,,,"))
    assert design_of(saved(tmp_path, content)).dropped_rows == (1,)


def test_marks_that_could_be_levels_are_levels():
    cells = ["None", "-", "+", "Na", "missing"] * 2
    assert column(cells) == cells


def test_a_dash_among_words_is_missing():
    np.testing.assert_equal(column(["Deep", "-", "Light"]), ["Deep", np.nan, "Light"])


def test_marks_can_be_added_and_taken_away(tmp_path):
    content = "x,z,g\n-999.0,1,NA\n2,lost,EU\n3,4,lost\n"
    table = read(tmp_path, content, missing=[-999, "lost"], not_missing="NA")
    expected = {"x": [np.nan, 2, 3], "z": [1, np.nan, 4], "g": ["NA", "EU", np.nan]}
    np.testing.assert_equal(table.frame.to_dict("list"), expected)


def test_minus_999_is_a_measurement_among_its_like_or_when_declared():
    assert design_of(FARMS.assign(rain=np.linspace(-999, 500, 24))).dropped_rows == ()
    assert design_of(with_cell(0, "rain", -999), not_missing=-999).rows.x[0, 0] == -999


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("Deep", "DEEP "),
        ("No till", "no  Till"),
        ("No", "no"),
        ("Low", "low"),
        ("Été", "e\u0301te\u0301"),
    ],
)
def test_one_word_in_two_spellings_is_one_level(usual, other):
    assert column([usual, other, usual, "else"]) == [usual, usual, usual, "else"]


@pytest.mark.parametrize(
    "codes", [["AA", "Aa", "aa"], ["M", "m"], ["AAA", "Aaa"], ["AABB", "aabb"], ["abc", "aBc"]]
)
def test_short_codes_that_differ_in_case_stay_apart(codes):
    assert column(codes * 2) == codes * 2


def test_merging_can_be_turned_off():
    assert column(["Deep", "deep"] * 2, merge_levels=False) == ["Deep", "deep"] * 2


@pytest.mark.parametrize(
    "levels",
    [["1", "2", "3+"], ["0", "10", "control"], ["1st", "2nd", "3rd"], ["50-", "55-", "60-"]],
)
def test_recurring_levels_that_are_partly_numbers_make_a_factor(levels):
    assert design_of(FARMS.assign(g=levels * 8)).variables[-1].levels == dict.fromkeys(levels, 8)


def test_one_typo_among_few_numbers_still_stops():
    assert '"l"' in refusal(design_of, with_cell(5, "g", "l", FARMS.assign(g=[0, 1] * 12)))


def test_declared_codes_are_levels_in_numeric_order(tmp_path):
    path = saved(tmp_path, csv(FARMS.assign(site=["10", "2", "2.0", "007"] * 6)))
    levels = design_of(path, categorical="Site").variables[-1].levels
    assert list(levels.items()) == [("2", 12), ("007", 6), ("10", 6)]
    assert 'Did you mean "site"?' in refusal(design_of, path, categorical="sight e")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Obs", COUNT),
        ("#", COUNT),
        ("No.", COUNT[::-1]),
        ("index", COUNT - 1),
        ("row", np.r_[1:10, 12:27]),
        ("HouseNum", COUNT),
        ("PatientID", COUNT * 37 + 1000),
        ("farm_id", COUNT // 2),
        ("subject", COUNT // 4 + 300),
        ("rownames", COUNT / 4),
        ("farm", [f"Farm {i}" for i in COUNT]),
        ("sown", [f"{i % 3 + 1}/5/2024" for i in COUNT]),
        ("month", ["Jan-24", "Feb-24"] * 12),
        ("visit date", COUNT + 20240100),
    ],
)
def test_numbers_ids_names_and_dates_are_set_aside_and_said(name, values):
    design = design_of(FARMS.assign(**{name: values}))
    assert_is_farms(design)
    assert design.ledger[0].facts == {"columns": (name,)}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", COUNT),
        ("X", COUNT),
        ("time", COUNT),
        ("year", COUNT + 1990),
        ("week number", COUNT),
        ("dose", COUNT),
        ("index", COUNT * 7 + 90),
        ("number", COUNT % 7),
        ("obs", COUNT * 1.5),
        ("ID", COUNT / 8),
        ("id", COUNT % 2),
        ("acid", COUNT),
        ("student", COUNT % 2),
    ],
)
def test_a_regressor_is_not_taken_for_an_id(name, values):
    assert name in names(design_of(pd.DataFrame({name: values}).join(FARMS)))


def test_a_first_column_that_counts_the_rows_is_kept_and_pointed_out():
    assert kinds(design_of(pd.DataFrame({"farm": COUNT}).join(FARMS))) == ["sequence"]


def test_rows_keep_their_own_labels_after_others_are_dropped(tmp_path):
    frame = with_cell(0, "rain", "NA").assign(obs=COUNT, id=[f"{i:03}" for i in COUNT * 7])
    rows = design_of(saved(tmp_path, csv(frame)), row_labels="id").rows
    assert (rows.numbers[0], rows.label(0)) == (2, "014")


def test_a_label_is_a_term_when_it_is_named():
    design = design_of(FARMS.assign(obs=COUNT), terms=[".", "obs"])
    assert (design.rows.x[:, -1].tolist(), design.ledger) == (COUNT.tolist(), ())


@pytest.mark.parametrize(
    "layout", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%d.%m.%Y %H:%M"]
)
def test_a_date_that_is_named_counts_days(layout):
    dates = pd.date_range("1970-01-11", periods=24).strftime(layout)
    assert design_of(FARMS.assign(sown=dates), terms="sown").rows.x[:, 0].tolist() == [
        *range(10, 34)
    ]


def test_a_date_that_could_be_read_two_ways_stops_unless_it_is_a_group():
    frame = FARMS.assign(sown=["01/02/2024", "03/04/2024"] * 12)
    assert "day or the month first" in refusal(design_of, frame, terms="sown")
    assert design_of(frame, categorical="sown").terms[-1].columns == ("sown[03/04/2024]",)


def row_of(statistic, label, frame=FARMS):
    return ",".join([*frame.iloc[:, :4].agg(statistic).round(2).astype(str), label])


TOTALS = {
    "labelled": csv() + row_of("sum", "Total"),
    "unlabelled": csv() + row_of("sum", ""),
    "label in a numeric column": csv() + "TOTAL," + row_of("sum", "").partition(",")[2],
    "after a gap": csv() + "\n" + row_of("sum", "Grand total") + "\n\nSource: the survey",
    "one sum": csv() + f",,{FARMS.income.sum()},,",
    "first": with_line(2, row_of("sum", "All")),
    "statistics": csv() + "\n".join(row_of(s, s.title()) for s in ("sum", "mean", "std", "max")),
    "subtotals": with_line(12, row_of("sum", "North total", FARMS[:10]))
    + f"{row_of('sum', 'South total', FARMS[10:])}\n{row_of('sum', 'Total')}",
}


@pytest.mark.parametrize("case", TOTALS)
def test_rows_that_sum_up_the_others_are_dropped_and_said(tmp_path, case):
    design = design_of(saved(tmp_path, TOTALS[case]))
    assert_is_farms(design)
    assert "totals" in kinds(design)


def test_a_total_that_does_not_add_up_stops_until_it_is_declared_an_observation(tmp_path):
    path = saved(tmp_path, csv() + "900,900,900,900,Total")
    assert 'line 26: "Total" in column tillage' in refusal(design_of, path)
    assert len(design_of(path, drop_totals=False).rows.y) == 25


@pytest.mark.parametrize(
    "frame",
    [
        FARMS.assign(tillage=["Partial", "Total"] * 12),
        FARMS.assign(tillage=["Good", "Average"] * 12),
        with_cell(9, "tillage", "Total"),
        with_cell(23, "tillage", "Max"),
    ],
)
def test_a_level_or_a_name_is_not_taken_for_a_total(frame):
    assert len(design_of(frame).rows.y) == 24


def test_a_typed_name_is_forgiven_its_case_and_spaces():
    table = table_from_frame(
        pd.DataFrame({"Unit price": [1], "x": [1], "X": [1], "a b": 1, "AB": 1})
    )
    assert [find_column(table, name) for name in (" unit_PRICE", "x", "X")] == [
        "Unit price",
        "x",
        "X",
    ]
    assert 'Did you mean "Unit price"?' in refusal(find_column, table, "unit prise")
    assert '"a b" or "AB"' in refusal(find_column, table, "ab")
