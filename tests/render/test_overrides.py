"""A long-lived process, such as a notebook's, sees a templates folder as it is now."""

import os

import pytest

from reportgen import ReportgenError
from reportgen.config.look import LookSettings
from reportgen.render.environment import render


@pytest.fixture
def look(tmp_path):
    return LookSettings(templates=tmp_path)


def test_an_override_counts_once_it_is_added_and_until_it_is_removed(tmp_path, look):
    def title():
        return render("batch/title.txt", look, responses=[], entries=[], headlines=[])

    built_in = title()
    (tmp_path / "batch").mkdir()
    (tmp_path / "batch/title.txt").write_text("Mine")
    assert title() == "Mine"
    (tmp_path / "batch/title.txt").unlink()
    assert title() == built_in


def test_a_change_is_seen_behind_two_imports_and_under_an_old_date(tmp_path, look):
    (tmp_path / "a.txt").write_text('{% import "b.txt" as b %}{{ b.word }}')
    (tmp_path / "b.txt").write_text('{% import "c.txt" as c %}{% set word = c.word %}')
    for word in ("one", "three"):
        (tmp_path / "c.txt").write_text(f'{{% set word = "{word}" %}}')
        os.utime(tmp_path / "c.txt", (0, 0))
        assert render("a.txt", look) == word


def test_a_dot_file_that_a_batch_could_not_track_is_refused(tmp_path, look):
    (tmp_path / "a.txt").write_text('{% include "." ~ "env" %}')
    (tmp_path / ".env").write_text("private")
    with pytest.raises(ReportgenError, match="name it in full"):
        render("a.txt", look)
