"""Names of people stay out of what gets passed on."""

import base64
import re

import pytest

import reportgen
from tests.data.farms import FARMS, csv, design_of, names, refusal, saved, with_cell

PEOPLE = [f"{first} Zyx{last}" for first in ("Ann", "Bo", "Cy", "Di") for last in "abcdef"]
OUTLYING = with_cell(6, "yield", 60).astype({"yield": float})
EMBEDDED = r"data:([\w/+-]+);base64,([\w+/=]+)"
NAMED = OUTLYING.assign(patient=PEOPLE)


def outputs(data, **settings):
    report = reportgen.analyze(data, response="yield", resample=False, **settings)
    files = {name: content.decode() for name, content in report.files("html,json").items()}
    return files | {"terminal": repr(report), "residuals": report.residuals.to_csv()}


def decoded(match):
    return base64.b64decode(match[2]).decode() if "svg" in match[1] else ""


def naming(found):
    unpacked = {name: re.sub(EMBEDDED, decoded, content) for name, content in found.items()}
    return {name for name, content in unpacked.items() if "zyx" in content.lower()}


def test_pages_number_the_rows_and_the_terminal_names_them():
    found = outputs(NAMED, predict=NAMED[:3])
    assert naming(found) == {"terminal", "residuals", "predictions.csv"}
    assert "row 7 is Bo Zyxa" in found["terminal"]


def test_a_setting_puts_names_on_the_pages():
    assert "7 (Bo Zyxa)" in outputs(NAMED, row_labels="Patient")["report.html"]


@pytest.mark.parametrize("exclude", ["patient", "`Patient` + cover"])
@pytest.mark.parametrize("people", [PEOPLE, [*PEOPLE[:2] * 11, "ann zyxa", "NA"]])
def test_an_excluded_column_appears_nowhere(exclude, people):
    frame = OUTLYING.assign(patient=people)
    found = outputs(frame, exclude=exclude, predict=frame, test=frame)
    assert not naming(found)
    assert "patient" not in found["report.html"] + found["terminal"]


@pytest.mark.parametrize("settings", [{}, {"group": "patient"}, {"terms": ["rain*patient"]}])
def test_an_excluded_column_groups_the_rows_all_the_same_and_shows_no_value(settings):
    frame = OUTLYING.assign(patient=PEOPLE[:12] * 2)
    assert design_of(frame, exclude="patient", **settings).structure.dependence.group_count == 12
    assert not naming(outputs(frame, exclude="patient", predict=frame, **settings))


def test_people_who_are_the_groups_are_on_no_page():
    found = outputs(OUTLYING.assign(patient=PEOPLE[:12] * 2), holdout=0.25)
    assert not naming(found) - {"terminal"}


@pytest.mark.parametrize("settings", [{}, {"time": "admitted"}])
def test_an_excluded_column_orders_the_rows_all_the_same_and_shows_no_date(settings):
    frame = OUTLYING.assign(admitted=[f"1887-03-{day:02}" for day in range(1, 25)])
    assert design_of(frame, exclude="admitted", **settings).structure.dependence.serial
    for name, content in outputs(frame, exclude="admitted", **settings).items():
        text = re.sub(EMBEDDED, decoded, content)
        assert not re.search(r"(?<![\d.])1887(?![\d.])", text)
        assert name == "report.json" or "admitted" not in text


def test_settings_quote_no_level_of_an_excluded_column():
    frame = OUTLYING.assign(patient=PEOPLE[:2] * 12)
    assert not naming(outputs(frame, exclude="patient", baseline={"Patient": PEOPLE[1]}))


def test_a_column_cannot_be_both_excluded_and_shown():
    assert "appears nowhere" in refusal(design_of, NAMED, exclude="patient", row_labels="patient")


def test_titles_footnotes_and_respelt_names_are_quoted_on_the_terminal_at_most(tmp_path):
    frame = OUTLYING.assign(who=[*PEOPLE[:18], *map(str.upper, PEOPLE[:6])])
    path = saved(tmp_path, f"Kept by Dr Zyx\n{csv(frame)}\nNote: Ann Zyxa withdrew\n")
    assert naming(outputs(path)) <= {"terminal", "residuals"}


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("patient", ["Ann", "Bo", "Cy", "Di", "Eve", "Fay"]),
        ("Doctor", PEOPLE[:3]),
        ("name", ["Zyx, Ann", "Zyx, Bo", "O'Zyx, Cy"]),
        ("farmer", PEOPLE[:4]),
        ("Sales rep", ["Zyx, Ann", "Wvu, Bo", "O'Tsr, Cy"]),
        ("last_name", ["Zyx", "Wvu"]),
        ("contact", ["a@example.org", "b@example.org"]),
    ],
)
def test_people_with_several_rows_are_no_factor_unless_asked_for(name, levels):
    frame = FARMS.assign(**{name: levels * (24 // len(levels))})
    assert name not in names(design_of(frame))
    assert name in names(design_of(frame, categorical=name))


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("student", ["Yes", "No"]),
        ("patient", ["in", "out", "day case"]),
        ("subject", ["Art", "Latin", "Music", "Maths", "Physics", "French"]),
        ("owner", ["First Owner", "Second Owner", "Test Drive Car"]),
        ("staff", ["Full Time", "Part Time", "Fixed Term"]),
        ("driver", ["Over the limit", "Not tested", "Under the limit"]),
        ("operator", ["A", "B", "C"]),
        ("city", ["New York", "San Diego", "Las Vegas"]),
    ],
)
def test_groups_are_not_taken_for_people(name, levels):
    assert name in names(design_of(FARMS.assign(**{name: levels * (24 // len(levels))})))
