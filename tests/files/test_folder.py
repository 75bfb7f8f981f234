"""The rules of an output folder."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import reportgen
from reportgen.errors import ReportgenError
from reportgen.files.folder import claim
from reportgen.files.manifest import MANIFEST
from tests.batch.samples import save, tree, trial

OLD = {"a": b"old a", "sub/b": b"old b", "c": b"old c"}
NEW = {"a": b"new a", "sub/b": b"new b", "deep/er/d": b"new d"}


def write(out, contents, fingerprint="", key="report", **options):
    with claim(out, **options) as folder:
        return folder.write(key, contents, fingerprint)


def visible(out):
    return {name: content for name, content in tree(out).items() if not name.startswith(".")}


@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left"), ReportgenError),
        (PermissionError(errno.EACCES, "Open in another program"), ReportgenError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
@pytest.mark.parametrize(
    ("owner", "function", "calls"), [(Path, "write_bytes", 4), (shutil, "move", 6)]
)
def test_a_failure_at_any_step_leaves_the_folder_as_it_was(
    tmp_path, monkeypatch, fault, raised, owner, function, calls
):
    write(tmp_path, OLD)
    before, real = (tree(tmp_path), set(tmp_path.rglob("*"))), getattr(owner, function)

    def failing_once(*arguments):
        if next(steps) == step:
            raise fault
        return real(*arguments)

    monkeypatch.setattr(owner, function, failing_once)
    for step in range(calls):  # noqa: B007
        steps = iter(range(100))
        with pytest.raises(raised):
            write(tmp_path, NEW)
        assert (tree(tmp_path), set(tmp_path.rglob("*"))) == before


KILLED = f"""
import os, shutil, sys
from pathlib import Path
from reportgen.files.folder import claim
steps, move = iter(range(99)), shutil.move
shutil.move = lambda *paths: os._exit(9) if next(steps) == int(sys.argv[2]) else move(*paths)
with claim(Path(sys.argv[1])) as folder:
    folder.write("report", {NEW})
"""


@pytest.mark.parametrize("step", range(6))
def test_a_killed_run_mixes_nothing_and_hinders_no_later_run(tmp_path, step):
    write(out := tmp_path / "out", OLD)
    assert subprocess.run([sys.executable, "-c", KILLED, out, str(step)]).returncode == 9
    assert visible(out).items() <= OLD.items() or visible(out).items() <= NEW.items()
    for folder in (out, tmp_path / "fresh"):
        write(folder, {"a": b"third"})
    assert tree(out) == tree(tmp_path / "fresh")


NAMES = st.sampled_from(["a", "b", "sub/c"])
RUNS = st.tuples(st.sampled_from(["one", "two"]), st.sets(NAMES), st.sampled_from("xy"))


@given(st.lists(NAMES | RUNS, max_size=12))
def test_no_order_of_runs_and_edits_loses_a_users_file_or_keeps_a_stale_one(tmp_path_factory, acts):
    out, users = tmp_path_factory.mktemp("out"), {}
    for number, act in enumerate(acts):
        if isinstance(act, str):
            (out / act).parent.mkdir(exist_ok=True)
            (out / act).write_bytes(users.setdefault(act, b"user %d" % number))
            continue
        key, names, source = act
        contents = dict.fromkeys(names, f"{key} {source}".encode())
        if names & users.keys():
            with pytest.raises(ReportgenError, match="would be overwritten"):
                write(out, contents, source, key)
        else:
            write(out, contents, source, key)
            assert contents.items() <= tree(out).items()
            own = {content for content in tree(out).values() if content.startswith(key.encode())}
            assert own <= {f"{key} {source}".encode()}
        assert users.items() <= tree(out).items()


def test_outputs_of_other_commands_are_left_alone(tmp_path):
    write(tmp_path, OLD, key="handout")
    write(tmp_path, {"x": b"1"})
    write(tmp_path, {"y": b"2"})
    assert visible(tmp_path) == OLD | {"y": b"2"}


def test_an_edited_file_is_replaced_only_by_force_and_is_never_removed(tmp_path, caplog):
    write(tmp_path, OLD)
    for name in "ac":
        (tmp_path / name).write_bytes(b"edited")
    with pytest.raises(ReportgenError, match="a was changed after reportgen wrote it"):
        write(tmp_path, NEW)
    write(tmp_path, NEW, force=True)
    assert visible(tmp_path) == NEW | {"c": b"edited"}
    assert "c is out of date" in caplog.text


def test_an_input_is_never_overwritten_even_through_a_link_or_removed(tmp_path):
    write(tmp_path, {"data": b"precious"})
    (tmp_path / "link").symlink_to(tmp_path)
    options = {"inputs": [tmp_path / "data"], "force": True}
    with pytest.raises(ReportgenError, match="is an input"):
        write(tmp_path / "link", {"data": b"new"}, **options)
    write(tmp_path / "link", {"other": b"new"}, **options)
    assert (tmp_path / "data").read_bytes() == b"precious"


def test_a_link_is_not_ours_and_force_does_not_write_through_it(tmp_path):
    (tmp_path / "a").symlink_to(tmp_path / "absent")
    with pytest.raises(ReportgenError, match="exists already"):
        write(tmp_path, NEW)
    write(tmp_path, NEW, force=True)
    assert visible(tmp_path) == NEW


@pytest.mark.parametrize("out", ["file", "file/out", "."])
def test_a_file_in_place_of_a_folder_is_a_plain_error(tmp_path, out):
    (tmp_path / "file").touch()
    with pytest.raises(ReportgenError, match="Cannot write"), claim(tmp_path / out) as folder:
        folder.check("report", ["file/a"])


def test_a_subfolder_without_leave_to_write_is_found_before_the_work(tmp_path, monkeypatch):
    (tmp_path / "sub").mkdir()
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != "sub")
    with claim(tmp_path) as folder, pytest.raises(ReportgenError, match="not a writable folder"):
        folder.check("report", NEW)


def test_a_refused_run_disturbs_neither_the_lock_nor_the_work_of_the_first(tmp_path):
    with claim(tmp_path) as folder:
        folder.stage("report", NEW)
        for _ in range(2):
            with pytest.raises(ReportgenError, match="in use"):
                write(tmp_path, OLD, force=True)
        folder.commit()
    assert tree(tmp_path).keys() == {*NEW, MANIFEST}


def test_a_run_that_writes_nothing_leaves_nothing(tmp_path):
    with claim(tmp_path / "new" / "out"):
        pass
    assert list(tmp_path.iterdir()) == []


def test_a_later_releases_folder_is_left_alone(tmp_path):
    (tmp_path / MANIFEST).write_text('{"schema": 99}')
    with pytest.raises(ReportgenError, match="later release"):
        write(tmp_path, NEW)


def test_a_report_keeps_other_formats_only_while_they_are_current(tmp_path):
    def files_after(formats, seed=0, **settings):
        report = reportgen.analyze(trial(seed), response="y", resample=False, **settings)
        report.write(tmp_path / "out", formats)
        return set(visible(tmp_path / "out"))

    (look := tmp_path / "look").mkdir()
    assert len(files_after("html,json", predict=trial(9))) == 3
    assert files_after("html", seed=1) == {"report.html"}
    assert files_after("json", seed=1) == {"report.html", "report.json"}
    assert files_after("html", seed=1, templates=look) == {"report.html"}
    (look / "custom.css").write_text("p {}")
    assert files_after("json", seed=1, templates=look) == {"report.json"}


def test_python_replaces_a_foreign_report_only_by_force(tmp_path):
    report = reportgen.analyze(trial(), response="y", resample=False)
    mine = save(tmp_path / "report.json").read_bytes()
    with pytest.raises(ReportgenError, match="exists already"):
        report.write(tmp_path, "json")
    assert tree(tmp_path) == {"report.json": mine}
    report.write(tmp_path, "json", force=True)
    assert visible(tmp_path) == report.files("json")
