"""A class record of version 2 opens whole. record-2.json comes from CONFIG, and never changes."""

import json
import shutil
from pathlib import Path

import pandas as pd

from reportgen import make_handout, mark

RECORD = Path(__file__).with_name("record-2.json")
CONFIG = """
[givens.g]
lesson = "overfitting"
n = 12
[[problem]]
type = "prediction"
[[problem]]
type = "analysis"
parts = ["subsets"]
"""


def test_the_record_alone_marks_a_class_and_gives_back_its_data(tmp_path):
    stored = json.loads(RECORD.read_bytes())
    (tmp_path / "instructor").mkdir()
    shutil.copy(RECORD, tmp_path / "instructor/record.json")
    parts = stored["students"][0]["parts"]
    right = {answer["key"]: answer["text"] for part in parts for answer in part["answers"]}
    pd.DataFrame([{"id": "1"} | right]).to_csv(tmp_path / "typed.csv", index=False)
    (tmp_path / "h.toml").write_text(CONFIG)

    mark(tmp_path, tmp_path / "typed.csv")
    assert list(pd.read_csv(tmp_path / "marks/marks.csv")["total"]) == [6]

    make_handout(tmp_path / "h.toml", tmp_path, variants=2, jobs=1)
    data = pd.read_csv(tmp_path / "students/1/data.csv", dtype=str).to_dict("list")
    assert [data] == list(stored["datasets"].values())
    mark(tmp_path, tmp_path / "typed.csv")
    assert list(pd.read_csv(tmp_path / "marks/marks.csv")["total"]) == [6, 0]
