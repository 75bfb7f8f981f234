"""Which jobs a batch makes of files, configs, responses and groups."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from reportgen import ReportgenError
from tests.batch.samples import save, summary, trial


def record(tmp_path, name):
    return json.loads((tmp_path / "out" / name / "report.json").read_bytes())


def chosen(done):
    return {entry.name: entry.headline and entry.headline.terms for entry in done.entries}


def sites(*names):
    """The sites' rows take turns. Site k's true term is the k-th of a, b and c."""
    parts = [trial(k, "abc"[k % 3]).assign(site=name) for k, name in enumerate(names)]
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def test_equal_file_names_get_their_own_reports(tmp_path, batch):
    files = [save(tmp_path / term / "data.csv", true=term) for term in "ab"]
    assert chosen(batch([*files, files[0]], response="y")) == {"a-data": ("a",), "b-data": ("b",)}


def test_the_summary_has_the_figures_of_statsmodels(tmp_path, batch):
    frame = trial(true="ab")
    batch(save(tmp_path / "one.csv", frame), response="y")
    fit = sm.OLS(frame.y, sm.add_constant(frame[["a", "b"]])).fit()
    press = np.sum(fit.get_influence().resid_press ** 2)
    line = summary(tmp_path / "out")["one"]
    assert (line["status"], line["terms"], line["rows"]) == ("ok", "a + b", "40")
    assert float(line["r2"]) == pytest.approx(fit.rsquared)
    assert float(line["r2_pred"]) == pytest.approx(1 - press / fit.centered_tss)


def test_a_config_that_names_no_data_is_shared(tmp_path, batch):
    (config := tmp_path / "shared.toml").write_text('response = "y"\ninclude = "c"')
    files = [save(tmp_path / f"{term}.csv", true=term) for term in "ab"]
    assert chosen(batch([config, *files])) == {"a": ("a", "c"), "b": ("b", "c")}


def test_an_own_config_overrides_the_shared_one_whose_paths_stay_its_own(tmp_path, batch):
    save(tmp_path / "common" / "new.csv", n=5)
    shared = tmp_path / "common" / "shared.toml"
    shared.write_text('data = "none.csv"\nresponse = "y"\ninclude = "c"\npredict = "new.csv"')
    save(tmp_path / "own" / "data.csv")
    (own := tmp_path / "own" / "study.toml").write_text('data = "data.csv"\ninclude = "b"')
    done = batch([own, save(tmp_path / "plain.csv")], config=shared)
    assert chosen(done) == {"study": ("a", "b"), "plain": ("a", "c")}
    assert record(tmp_path, "study")["predictions"]["row"] == [1, 2, 3, 4, 5]


def test_one_response_is_no_candidate_for_another(tmp_path, batch):
    frame = trial().assign(z=lambda frame: np.exp(frame.y / 9 + frame.b / 50))
    done = batch(save(tmp_path / "d.csv", frame), response=["y", "log(z)", "typo"])
    candidates = {e.name: e.headline.candidates for e in done.entries if e.headline}
    assert candidates == {"d-y": ("a", "b", "c"), "d-log-z": ("a", "b", "c")}
    assert list(done.failures) == ["d-typo"]


def test_groups_get_their_own_models_and_keep_the_files_row_numbers(tmp_path, batch, caplog):
    frame = sites("10", "9", "North", "")
    frame.loc[6, "site"], frame.loc[5, "c"] = "north ", np.nan
    done = batch(save(tmp_path / "d.csv", frame), response="y", by="Site")
    assert list(chosen(done).items()) == [("d-9", ("b",)), ("d-10", ("a",)), ("d-North", ("c",))]
    assert record(tmp_path, "d-9")["data"]["dropped_rows"] == [6]
    assert record(tmp_path, "d-North")["model"]["diagnostics"]["row"] == list(range(3, 161, 4))
    assert 'rows with no "site" are in no report: 4, 8, 12' in caplog.text


def test_a_groups_value_stays_inside_the_folder_and_stays_text(tmp_path, batch):
    values = ["../../up", str(tmp_path / "root"), "=1+1", "<script>x</script>"]
    done = batch(save(tmp_path / "d.csv", sites(*values)), response="y", by="site")
    assert not done.failures
    assert {path.name for path in tmp_path.iterdir()} == {"d.csv", "out"}
    assert len(list(tmp_path.glob("out/*/report.json"))) == 4
    assert summary(tmp_path / "out")["d-1-1"]["group"] == "'=1+1"
    assert "<script>x" not in done.index.read_text()


def test_a_bad_cell_fails_only_its_own_group(tmp_path, batch):
    frame = sites("east", "west").astype({"a": object})
    frame.loc[3, "a"] = "5o.2"
    done = batch(save(tmp_path / "d.csv", frame), response="y", by="site")
    assert chosen(done) == {"d-east": ("a",), "d-west": None}
    assert 'line 5: "5o.2"' in done.failures["d-west"]


def test_a_group_predicts_only_its_own_new_rows(tmp_path, batch):
    new = save(tmp_path / "new.csv", trial(n=5).assign(site=["West", "east", "West", "east", "x"]))
    data = save(tmp_path / "d.csv", sites("east", "west", "south"))
    batch(data, response="y", by="site", predict=new)
    assert record(tmp_path, "d-east")["predictions"]["row"] == [2, 4]
    assert record(tmp_path, "d-west")["predictions"]["row"] == [1, 3]
    assert record(tmp_path, "d-south")["predictions"] is None


@pytest.mark.parametrize(("by", "words"), [("a", "too small"), ("sight", 'Did you mean "site"')])
def test_a_column_that_cannot_split_fails_once(tmp_path, batch, by, words):
    done = batch(save(tmp_path / "d.csv", sites("east", "west")), response="y", by=by)
    assert list(done.failures) == ["d"]
    assert words in done.failures["d"]


def test_bad_sources_fail_alone_with_their_causes(tmp_path, batch):
    (tmp_path / "broken.toml").write_text("data = ")
    (tmp_path / "typo.toml").write_text('data = "good.csv"\nrul = "p"')
    (tmp_path / "lost.toml").write_text('data = "good.csv"\ntemplates = "nowhere"')
    (tmp_path / "folder").mkdir()
    save(tmp_path / "good.csv")
    causes = {
        "broken.toml": "not valid TOML",
        "typo.toml": 'Did you mean "rule"',
        "lost.toml": "not a folder",
        "folder": "not a file",
        "gone.csv": "No such file",
    }
    done = batch([tmp_path / name for name in (*causes, "good.csv")], response="y")
    assert chosen(done)["good"] == ("a",)
    for words, cause in zip(causes.values(), done.failures.values(), strict=True):
        assert words in cause


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "Which column is the response"),
        ({"response": "y", "rul": "p"}, 'Did you mean "rule"'),
        ({"response": "y", "formats": "htm"}, 'Did you mean "html"'),
    ],
)
def test_a_fault_of_every_job_is_raised_before_any_runs(tmp_path, batch, options, words):
    with pytest.raises(ReportgenError, match=words):
        batch(save(tmp_path / "d.csv"), **options)
    assert not list(tmp_path.glob("out/*"))


def test_a_groups_new_rows_are_read_as_the_whole_file_was(tmp_path, batch):
    frame = sites("north", "south").assign(a=lambda rows: (1500 + 200 * rows["a"]).round(1))
    german = frame.assign(a=frame["a"].map("{:,.1f}".format).str.translate({44: ".", 46: ","}))
    german.to_csv(tmp_path / "d.csv", sep=";", decimal=",", index=False)
    (tmp_path / "new.csv").write_text("a;b;c;site\n1.250;0;0;north\n1.750;1;1;south\n")
    done = batch(tmp_path / "d.csv", response="y", by="site", predict=tmp_path / "new.csv")
    assert not done.failures
    north = frame[frame["site"] == "north"]
    expected = sm.OLS(north["y"], sm.add_constant(north["a"])).fit().predict([1, 1250])
    assert record(tmp_path, "d-north")["predictions"]["predicted"] == pytest.approx(expected)
