import unicodedata
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from reportgen.files.names import short_labels, unique_names

AWKWARD = ["..", "../../etc", "/tmp/x", "a\\b", "C:", "CON", "nul.txt", "", " ", ".git", "\0"]


@given(st.lists(st.text() | st.text("aA-2./ ", max_size=4), max_size=12))
@example(AWKWARD)
@example(["é", "e\u0301", "É", "Index.HTML", "稻" * 300, "稻" * 301])
def test_names_are_distinct_single_safe_parts(texts):
    names = unique_names(texts, reserved=["index.html"])
    folded = {unicodedata.normalize("NFD", name).casefold() for name in names}
    assert len(folded - {"index.html"}) == len(texts)
    for name in names:
        assert PureWindowsPath(name).parts == (name,)
        assert name.partition(".")[0].upper() not in ("", "CON", "NUL")
        assert not set(name) & set('<>:"/\\|?*#% \0')
        assert len(name.encode()) < 255


def test_a_safe_text_keeps_its_name():
    assert unique_names(["a/b", "a-b", "a-b-2", "हिन्दी"]) == ["a-b-3", "a-b", "a-b-2", "हिन्दी"]


@pytest.mark.parametrize(
    ("paths", "labels"),
    [
        (["x/a.csv", "x/b.csv"], ["a", "b"]),
        (["x/a.csv", "y/a.csv", "y/b.csv"], ["x/a", "y/a", "b"]),
        (["p/x/a.csv", "q/x/a.csv"], ["p/x/a", "q/x/a"]),
        (["a.csv", "a.xlsx"], ["a.csv", "a.xlsx"]),
    ],
)
def test_labels_are_as_short_as_tells_the_files_apart(paths, labels):
    assert short_labels(list(map(Path, paths))) == labels
