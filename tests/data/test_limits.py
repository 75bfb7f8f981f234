import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from reportgen.data import read_table
from tests.data.farms import design_of, kinds, refusal, saved


def numbered(count, rows=30):
    values = np.random.default_rng(0).normal(size=(rows, count))
    return pd.DataFrame(values).add_prefix("x").rename(columns={"x0": "yield"})


def grouped(rows, **levels):
    groups = {name: (np.arange(rows) % count).astype(str) + "a" for name, count in levels.items()}
    return numbered(2, rows).assign(**{name: pd.Categorical(g) for name, g in groups.items()})


def test_a_file_too_large_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(1_000_000_001)
    assert "1,000,000,000 bytes" in refusal(read_table, tmp_path / "big.csv")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"a" * 1_000_001, "bytes in one line"),
        (b"a," * 20_001 + b"\n" + b"1," * 20_001, "20,000 columns"),
        (b"y,x\n" + b"1,2\n" * 20_000 + b"," * 10_000 + b"3\n", "100,000,000 cells"),
    ],
    ids=["line", "columns", "cells"],
)
def test_a_table_past_a_limit_is_refused(tmp_path, content, words):
    assert words in refusal(read_table, saved(tmp_path, content))


@pytest.mark.parametrize(
    ("frame", "terms", "words"),
    [
        (numbered(1002), None, "1,000 terms"),
        (numbered(60), ".^50", "1,000 terms"),
        (numbered(41), "*".join(f"x{j}" for j in range(1, 41)), "1,000 terms"),
        (numbered(41), ":".join(f"x{j}" for j in range(1, 41)), "1,000 terms"),
        (grouped(1100, g=501), "g", "500 levels"),
        (grouped(1100, g=400, h=399), "g*h", "2,000 coefficients"),
        (grouped(260_000, g=400), "g", "cells in its matrix"),
    ],
    ids=["columns", "power", "crossing", "hierarchy", "levels", "coefficients", "matrix"],
)
def test_a_design_past_a_limit_is_refused(frame, terms, words):
    assert words in refusal(design_of, frame, terms=terms)


def test_a_factor_with_too_many_levels_is_no_candidate_by_default():
    assert kinds(design_of(grouped(3000, g=501))) == ["many_levels"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on data memory")
def test_too_many_cells_are_refused_in_less_memory_than_they_would_take(tmp_path):
    path = saved(tmp_path, b"y" + b",x" * 99 + b"\n" + (b"1" + b"," * 99 + b"\n") * 1_000_100)
    script = (
        "import resource, sys; from pathlib import Path; from reportgen.data import read_table;"
        "used = int(open('/proc/self/statm').read().split()[5]) * resource.getpagesize();"
        "resource.setrlimit(resource.RLIMIT_DATA, (used + 300_000_000,) * 2);"
        "read_table(Path(sys.argv[1]))"
    )
    run = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert "has more than 100,000,000 cells" in run.stderr
