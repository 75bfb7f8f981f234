"""What is rebuilt, what is kept, and what is never touched."""

import json
import os
import shutil
from functools import partial

import pytest

from reportgen import ReportgenError
from reportgen.batch import inputs
from reportgen.files.folder import LOCK, WORK, claim
from reportgen.files.manifest import checksum
from tests.batch.samples import save, summary, tree


@pytest.fixture
def again(tmp_path, batch):
    """Runs two jobs, of which only the first has a config, and has run them once."""
    for name in ("one", "two", "test", "new"):
        save(tmp_path / f"{name}.csv")
    (tmp_path / "look").mkdir()
    (tmp_path / "one.toml").write_text(
        'data = "one.csv"\ntest = "test.csv"\npredict = "new.csv"\ntemplates = "look"\n'
    )
    run = partial(batch, [tmp_path / "one.toml", tmp_path / "two.csv"], response="y")
    assert rebuilt(run()) == ["one", "two"]
    return run


def rebuilt(done):
    return [entry.name for entry in done.entries if entry.rebuilt]


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def test_an_unchanged_batch_writes_nothing_unless_forced(tmp_path, again):
    def times():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "out").rglob("*")}

    before, contents = times(), tree(tmp_path / "out")
    os.utime(tmp_path / "two.csv")
    append(tmp_path / "one.toml", "# A comment.\n")
    assert rebuilt(again()) == []
    assert times() == before
    assert rebuilt(again(force=True)) == ["one", "two"]
    assert tree(tmp_path / "out") == contents


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("one.csv", "1,1,1,3\n"),
        ("test.csv", "1,1,1,3\n"),
        ("new.csv", "1,1,1,3\n"),
        ("one.toml", "digits = 5"),
        ("look/custom.css", "p {}"),
        ("look/report.txt", "x"),
        ("out/one/.reportgen.json", "damaged"),
    ],
)
def test_a_change_rebuilds_its_own_job(tmp_path, again, name, text):
    append(tmp_path / name, text)
    assert rebuilt(again()) == ["one"]


def test_a_new_version_rebuilds_everything(again, monkeypatch):
    monkeypatch.setattr(inputs, "VERSION", "99")
    assert rebuilt(again(executor=None, workers=1)) == ["one", "two"]


def test_a_worker_with_another_version_is_refused(again, monkeypatch):
    monkeypatch.setattr(inputs, "VERSION", "99")
    assert "Install the same release" in again().failures["one"]


def test_other_formats_stay_only_while_they_are_current(tmp_path, again):
    assert rebuilt(again(formats="html")) == ["one", "two"]
    assert rebuilt(again(formats="json,html")) == []
    save(tmp_path / "two.csv", true="b")
    again()
    assert (tmp_path / "out/one/report.html").exists()
    assert not (tmp_path / "out/two/report.html").exists()


def test_a_failed_jobs_older_report_is_set_aside_until_it_is_mended(tmp_path, again):
    out = tmp_path / "out"
    older = (out / "two/report.json").read_bytes()
    (tmp_path / "two.csv").write_text("a,b\n1,2\n")
    for _ in range(2):
        assert list(again().failures) == ["two"]
        assert set(tree(out / "two")) == {".reportgen.json", "outdated-report.json"}
        assert (out / "two/outdated-report.json").read_bytes() == older
    assert 'href="two/' not in (out / "index.html").read_text()
    assert (summary(out)["two"]["status"], summary(out)["two"]["terms"]) == ("failed", "")
    save(tmp_path / "two.csv")
    assert rebuilt(again()) == ["two"]
    assert set(tree(out / "two")) == {".reportgen.json", "report.json"}


def test_files_that_we_did_not_write_are_never_deleted(tmp_path, again):
    theirs = ["notes.txt", "two/report.pdf", "two/outdated-report.json", "one/predictions.csv"]
    for name in theirs:
        (tmp_path / "out" / name).write_text("mine")
    stamp = json.loads((tmp_path / "out/one/.reportgen.json").read_text())
    stamp["outputs"]["report"]["files"]["../../test.csv"] = checksum(tmp_path / "test.csv")
    (tmp_path / "out/one/.reportgen.json").write_text(json.dumps(stamp))
    (tmp_path / "one.toml").write_text('data = "one.csv"')
    (tmp_path / "two.csv").unlink()
    again(force=True)
    assert [(tmp_path / "out" / name).read_text() for name in theirs] == ["mine"] * 4
    assert (tmp_path / "test.csv").exists()


@pytest.mark.parametrize("name", ["index.html", "summary.csv"])
def test_someone_elses_index_or_summary_is_not_overwritten(tmp_path, batch, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ReportgenError, match="would be overwritten"):
        batch(save(tmp_path / "d.csv"), out=tmp_path, response="y")
    assert tree(tmp_path).keys() == {"d.csv", name}
    assert (tmp_path / name).read_text() == "mine"
    batch(tmp_path / "d.csv", out=tmp_path, response="y", force=True)
    assert (tmp_path / name).read_bytes() != b"mine"


def test_an_input_is_not_overwritten(tmp_path, batch):
    new = save(tmp_path / "out/d/predictions.csv")
    before = new.read_bytes()
    done = batch(save(tmp_path / "d.csv"), response="y", predict=new, force=True)
    assert "is an input" in done.failures["d"]
    assert new.read_bytes() == before


@pytest.mark.parametrize("out", ["out", "."])
def test_a_templates_folder_may_hold_the_output(tmp_path, batch, out):
    data = save(tmp_path / "d.csv")
    run = partial(batch, data, out=tmp_path / out, response="y", templates=tmp_path)
    assert [rebuilt(run()), rebuilt(run())] == [["d"], []]


def test_an_edited_report_is_kept_until_it_is_forced(tmp_path, again, caplog):
    append(edited := tmp_path / "out/two/report.json", "My note.")
    done = again()
    assert (rebuilt(done), done.failures) == ([], {})
    assert "changed by hand" in caplog.text
    save(tmp_path / "two.csv", true="b")
    assert "was changed after reportgen wrote it" in again().failures["two"]
    assert edited.read_text().endswith("My note.")
    assert summary(tmp_path / "out")["two"]["status"] == "failed"
    assert not again(force=True).failures
    assert json.loads(edited.read_bytes())["model"]["terms"] == ["b"]


def test_a_deleted_report_is_rebuilt(tmp_path, again):
    (tmp_path / "out/one/predictions.csv").unlink()
    assert rebuilt(again()) == ["one"]


@pytest.mark.parametrize("name", [".note.html", ".parts/note.html"])
def test_a_dot_file_counts_if_a_template_includes_it(tmp_path, again, name):
    look = tmp_path / "look"
    for folder in (".parts", ".git", "report"):
        (look / folder).mkdir()
    (look / "report/report.html").write_text('{% include ".outer.html" %}')
    (look / ".outer.html").write_text(f"{{% include '{name}' %}}")
    for word in ("Marzipan", "Nougat"):
        (look / name).write_text(word)
        assert "one" in rebuilt(again(formats="html"))
        assert word in (tmp_path / "out/one/report.html").read_text()
    for unused in (".git/HEAD", ".env"):
        (look / unused).write_text("private")
    assert rebuilt(again(formats="html")) == []
    assert b"private" not in inputs.Parcel.of({"templates": look}, tmp_path).contents.values()


def test_a_second_batch_is_refused_and_leaves_the_index_true(tmp_path, again, batch):
    before = tree(tmp_path / "out")
    with claim(tmp_path / "out"), pytest.raises(ReportgenError, match="in use"):
        batch(tmp_path / "test.csv", response="y")
    assert tree(tmp_path / "out") == before


def test_shards_in_folders_of_their_own_join_into_one_batch(tmp_path, batch):
    files = [save(tmp_path / f"{seed}.csv", seed=seed) for seed in range(2)]
    for file in files:
        batch(file, out=tmp_path / "shards" / file.stem, response="y")
        shutil.copytree(tmp_path / "shards" / file.stem / file.stem, tmp_path / "out" / file.stem)
    assert rebuilt(batch(files, response="y")) == []
    assert list(summary(tmp_path / "out")) == ["0", "1"]


def test_what_a_killed_run_left_in_an_unchanged_job_is_cleared(tmp_path, again):
    before = tree(tmp_path / "out")
    (tmp_path / "out/one" / LOCK).touch()
    save(tmp_path / "out/one" / WORK / "old/predictions.csv")
    assert rebuilt(again()) == []
    assert tree(tmp_path / "out") == before


def test_the_index_holds_no_absolute_path(tmp_path, batch):
    home = tmp_path / "Ann Lee" / "private study"
    (data := save(home / "d.csv")).with_name("taken.csv").write_bytes(data.read_bytes())
    (home / "typo.toml").write_text('data = "d.csv"\nrespons = "y"')
    (home / "look.toml").write_text('data = "d.csv"\ntemplates = "my looks/absent"')
    (home / "test.toml").write_text(f'data = "d.csv"\ntest = "{tmp_path}/far away/t.csv"')
    save(home / "out/taken/report.json")
    sources = [home / "gone.csv", home / "taken.csv", *sorted(home.glob("*.toml"))]
    done = batch(sources, out=home / "out", response="y")
    assert len(done.failures) == 5
    assert str(home / "gone.csv") in done.failures["gone"]
    assert summary(home / "out")["gone"]["cause"].startswith("Cannot read gone.csv: ")
    for name in ("index.html", "summary.csv"):
        text = (home / "out" / name).read_text()
        parts = [tmp_path.name, "Ann Lee", "Lee/", "private study", "away/"]
        assert [part for part in parts if part in text] == []
