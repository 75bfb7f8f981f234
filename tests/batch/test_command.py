import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.batch.samples import command, reportgen, save, summary, tree

OPTIONS = ("-y", "y", "-f", "html,json")


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """A folder of three good files and a bad one, and the run that made its `out`."""
    folder = tmp_path_factory.mktemp("command")
    for seed, true in enumerate(["a", "a", "bc"]):
        save(folder / f"site {seed}.csv", seed=seed, true=true)
    (folder / "bad.csv").write_text("a,b\n1,2\n3,5\n4,4\n")
    return folder, reportgen("batch", *sorted(folder.glob("*.csv")), *OPTIONS, "-j2", cwd=folder)


def test_failures_are_listed_and_make_the_status_1(first):
    folder, run = first
    assert run.returncode == 1
    assert 'Failed: bad\n  bad.csv has no column "y"' in run.stderr
    assert run.stdout.startswith("3 built, 0 unchanged, 1 failed.")
    assert [line[:5] for line in run.stderr.splitlines()[:4]] == [f"[{n}/4]" for n in (1, 2, 3, 4)]
    assert [line["terms"] for line in summary(folder / "out").values()] == ["", "a", "a", "b + c"]


def test_one_worker_and_the_report_command_give_the_same_report(first, tmp_path):
    folder, _ = first
    reportgen("batch", *sorted(folder.glob("*.csv")), *OPTIONS, "-j1", "-o", tmp_path / "one")
    assert tree(tmp_path / "one") == tree(folder / "out")
    reportgen("report", folder / "site 2.csv", *OPTIONS, "-o", tmp_path / "alone")
    alone = tree(tmp_path / "alone")
    del alone[".reportgen.json"]
    in_batch = tree(folder / "out/site-2")
    assert sorted(alone) == ["report.html", "report.json"]
    assert alone["report.json"] == in_batch["report.json"]
    # In a batch, a page also has the job's name in its heading, and a link to the index.
    own, batched = (files["report.html"].partition(b"<main>")[2] for files in (alone, in_batch))
    assert own.replace(b"<h1>", b"<h1>site-2: ") == batched != own


@pytest.mark.parametrize("width", [1200, 360])
def test_the_index_links_and_compares_the_reports(first, browser, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto((first[0] / "out/index.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.inner_text(".answer:not(.alert)").strip() == (
        "The 3 reports choose 2 different models. "
        "The most common has a alone, and is chosen 2 times. No term is in every model."
    )
    assert 'bad.csv has no column "y"' in page.inner_text("#failures")
    labels = [text.strip() for text in page.locator("figure text").all_text_contents()]
    assert [text for text in labels if " of " in text] == ["2 of 3", "1 of 3", "1 of 3"]
    page.get_by_role("link", name="site-2").click()
    assert "site 2.csv" in page.inner_text(".subtitle")


def test_an_unchanged_batch_is_checked_quietly_without_pandas_or_workers(tmp_path):
    arguments = ["batch", save(tmp_path / "d.csv"), *OPTIONS, "--quiet", "-o", tmp_path / "out"]
    run = reportgen(*arguments)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")
    run = reportgen(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "reportgen.batch.reports" in loaded
    assert not loaded & {"pandas", "matplotlib", "loky"}


def test_an_interrupted_batch_leaves_no_index_and_resumes(tmp_path, batch):
    files = [save(tmp_path / f"{seed}.csv", seed=seed) for seed in range(12)]
    index = batch(files[0], response="a").index
    arguments = ["batch", *files, *OPTIONS, "--no-resample", "-j1", "-o", tmp_path / "out"]
    pipes = {"stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command(*arguments), start_new_session=True, **pipes) as process:
        assert [process.stderr.readline()[:3] for _ in range(2)] == ["[1/", "[2/"]
        os.killpg(process.pid, signal.SIGINT)
        said = process.communicate(timeout=20)[1]
    assert process.returncode == 1
    assert "resume" in said
    assert "Traceback" not in said
    assert not index.exists()
    done = batch(files, response="y")
    assert 0 < sum(entry.rebuilt for entry in done.entries) < len(files)
    assert not done.failures


def test_a_terminal_gets_a_bar_and_no_lines():
    code = (
        "import logging, time; logging.basicConfig(level=logging.INFO)\n"
        "from reportgen.runner import run\n"
        "list(run(time.sleep, [0.6] * 2, 'Naps', 2, workers=1))"
    )
    screen, terminal = pty.openpty()
    size = {"TQDM_NCOLS": "60", "TQDM_NROWS": "20"}
    subprocess.run([sys.executable, "-c", code], stderr=terminal, env=os.environ | size, check=True)
    os.close(terminal)
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as stream:
        while block := stream.read(4096):
            shown += block
    assert b"Naps: 2/2|" in shown
    assert b"[1/2]" not in shown
