"""Which file a script reads, and that users' text stays text in the script and in a copy."""

import ast
import csv
import shutil

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reportgen
from reportgen.render.scripts import PYTHON, R
from tests.batch.samples import tree
from tests.data.farms import design_of, with_cell
from tests.render.scripts.running import (
    assert_repeats_the_report,
    check,
    has_copy,
    plots,
    run_python,
    run_r,
)

PLOTS = plots(60)
TEXT = PLOTS.to_csv(index=False, lineterminator="\n")
PEOPLE = [f"Ann Zyx{i}" for i in range(60)]
LEVELS = [
    '"); file.create("run"); #',
    "=1+1",
    "'=1+1",
    "back\\slash `x`",
    "Çà 中 \u202e",
    "-",
    "{{ 7 * 7 }} %s",
]
HOSTILE = PLOTS.assign(tillage=np.resize(LEVELS, 60)).rename(
    columns={
        "rain": '") ; open("run", "w") #',
        "dose": "np",
        "noise": "=cmd|x",
        "tillage": "降水 `a` {0}",
        "soil": "if",
        "area": "row",
    }
)


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        (
            PLOTS.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n").encode(
                "utf-8-sig"
            ),
            {},
        ),
        (PLOTS.to_csv(sep="\t").rstrip(), {}),
        (PLOTS.assign(note='a, "b"\nc').to_csv(index=False, quoting=csv.QUOTE_ALL), {}),
        (with_cell(2, "rain", "?", with_cell(5, "dose", -999, PLOTS)), {"missing": [-999]}),
        (with_cell(2, "tillage", "DEEP ", PLOTS), {}),
        (
            PLOTS.assign(soil=PLOTS.soil == "clay", site=np.resize(["01", "02", "10"], 60)),
            {"categorical": "site", "include": "site"},
        ),
        (PLOTS.assign(soil=PLOTS.soil.replace("clay", "NA")), {"not_missing": "NA"}),
        (
            TEXT
            + ",".join(
                f"{PLOTS[c].sum():.3f}" if c not in ("tillage", "soil") else "Total" * (c == "soil")
                for c in PLOTS
            )
            + "\n",
            {},
        ),
    ],
    ids=["Excel's", "tabs", "quotes", "marks", "spellings", "codes", "NA", "totals"],
)
def test_a_plain_file_is_read_itself(tmp_path, content, settings):
    out = check(tmp_path, content, **settings)
    assert not has_copy(out)
    assert '"../plots.csv"' in (out / "report.R").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        ("Trial of 2024\n" + TEXT, {}),
        (TEXT + "\nSource: the farm\n", {}),
        (TEXT.encode("utf-16"), {}),
        (
            PLOTS.assign(
                rain=PLOTS.rain.map("{} mm".format), dose=(PLOTS.dose * 20).map("{:,}".format)
            ),
            {},
        ),
        (TEXT.replace("sand", '5" sand'), {}),
        (PLOTS.to_csv(index_label=False), {}),
        (PLOTS.assign(sown=pd.date_range("2020-01-01", periods=60)), {"include": "sown"}),
        (pd.get_dummies(PLOTS), {"dummies": {"tillage": "tillage_*", "soil": "soil_*"}}),
        (with_cell(2, "rain", "-", PLOTS.assign(soil=np.resize(["-", "+"], 60))), {}),
    ],
    ids=["title", "note", "UTF-16", "units", "inches", "row names", "dates", "dummies", "dash"],
)
def test_any_other_text_gets_a_clean_copy(tmp_path, content, settings):
    assert has_copy(check(tmp_path, content, **settings))


def test_workbooks_labelled_files_and_frames_get_a_copy_without_names_or_excluded_columns(tmp_path):
    frame = with_cell(4, "rain", np.nan, PLOTS).astype({"rain": float})
    frame = frame.assign(patient=PEOPLE, wage=np.arange(60) + 731337.5, site=[1.0, 2, 3] * 20)
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    pyreadstat.write_sav(
        frame, tmp_path / "a.sav", variable_value_labels={"site": {1: "Vale", 2: "Hill", 3: "Fen"}}
    )
    for data in (tmp_path / "a.xlsx", tmp_path / "a.sav", frame):
        out = check(tmp_path, data, name=None, exclude="wage", include="site", row_labels="patient")
        copy = pd.read_csv(out / "report-data.csv")
        assert set(copy.columns) == {"row", *PLOTS.columns, "site"}
        assert len(copy) == 60
        assert not any(
            word in content for word in (b"Zyx", b"73133") for content in tree(out).values()
        )


@pytest.mark.parametrize("name", ['it\'s "a" file.csv', None])
def test_hostile_names_and_levels_stay_text_in_any_locale(tmp_path, name):
    out = check(tmp_path, HOSTILE, name, include=list(HOSTILE.columns[:6]))
    assert_repeats_the_report(out, run_r(out, locale="C"))
    assert not (out / "run").exists()
    assert has_copy(out) == (name is None)
    if name is None:
        texts = pd.read_csv(out / "report-data.csv", header=None, dtype=str).stack()
        assert not texts[pd.to_numeric(texts, errors="coerce").isna()].str.match("[=+@-]").any()


@given(st.text())
def test_any_text_is_one_python_literal_and_has_a_plain_name(text):
    assert ast.literal_eval(PYTHON.string(text)) == text
    assert len(PYTHON.string(text).splitlines()) == len(R.string(text).splitlines()) == 1
    assert isinstance(ast.parse(PYTHON.identifier(text, ["x"]), mode="eval").body, ast.Name)


def test_a_term_is_written_for_r_with_its_columns_own_names():
    frame = PLOTS.rename(columns={"rain": "rain (mm)"}).assign(site=[1, 2, 3] * 20)
    design = design_of(frame, terms=["`rain (mm)`^2:C(site)", "ln(dose)"], hierarchy=False)
    assert [R.term(term.factors) for term in design.terms] == [
        "log(dose)",
        "I(`rain (mm)`^2):factor(site)",
    ]


def test_data_that_changed_after_the_analysis_are_copied_as_they_were(tmp_path):
    (tmp_path / "a.csv").write_text(TEXT)
    report = reportgen.analyze(tmp_path / "a.csv", response="yield", resample=False)
    assert list(report.files("r")) == ["report.R", "report-data.csv"]
    (tmp_path / "a.csv").write_text(TEXT + TEXT.splitlines()[1])
    report.write(tmp_path / "out", "json,py")
    assert_repeats_the_report(tmp_path / "out", run_python(tmp_path / "out"))


def test_a_batchs_scripts_follow_data_that_move_and_a_group_gets_only_its_own_rows(tmp_path):
    def batch(path, **options):
        settings = {"response": "yield", "formats": "json,r,py", "resample": False, "workers": 1}
        return reportgen.run_batch(path, tmp_path / "out", **settings | options).entries

    (first := tmp_path / "a.csv").write_text(TEXT)
    assert (
        batch(first)[0].files == batch(first)[0].files == ("report.json", "report.R", "report.py")
    )
    assert not batch(first)[0].rebuilt
    (tmp_path / "moved").mkdir()
    moved = shutil.move(first, tmp_path / "moved")
    assert batch(moved)[0].rebuilt
    assert not has_copy(tmp_path / "out/a")
    assert_repeats_the_report(tmp_path / "out/a", run_r(tmp_path / "out/a"))

    batch(moved, by="soil")
    clay = tmp_path / "out/a-clay"
    assert_repeats_the_report(clay, run_python(clay))
    assert pd.read_csv(clay / "report-data.csv").row.tolist() == list(
        PLOTS.index[PLOTS.soil == "clay"] + 1
    )
    (clay / "report-data.csv").unlink()
    assert [entry.rebuilt for entry in batch(moved, by="soil")] == [True, False]
