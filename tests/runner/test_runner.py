import logging
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from reportgen.runner import Failure, run
from tests.runner import chores

SLEEPER = """
import os, time
from reportgen.runner import run

def nap(job):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(600)

list(run(nap, range(9), "Naps", 9, workers=2))
"""


def results(function, jobs, **options):
    return dict(run(function, jobs, "Jobs", len(jobs), **options))


@pytest.mark.parametrize("own_executor", [False, True])
def test_each_bad_job_is_blamed_alone(own_executor):
    bad = ["killed", "exits", "refused", "buggy", "unpicklable"]
    with ThreadPoolExecutor(2) as threads:
        executor = threads if own_executor else None
        found = results(chores.misbehave, [*"abc", *bad, *"def"], workers=2, executor=executor)
    assert {job for job, result in found.items() if isinstance(result, Failure)} == set(bad)
    assert [found[job] for job in "abcdef"] == list("abcdef")
    assert "died" in found["killed"].cause
    assert found["refused"].cause == "Mend this."
    assert found["buggy"].cause == "Unexpected KeyError: 'x'"


def test_workers_stay_warm_and_are_gone_afterwards():
    ids = set(results(chores.process_id, range(30), workers=2).values())
    assert 1 <= len(ids) <= 2
    assert not any(map(psutil.pid_exists, ids))


def test_blas_and_numba_get_one_thread(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    counts = results(chores.thread_counts, [0])[0]
    assert len(counts) > 1
    assert set(counts) == {1}


def test_jobs_are_read_only_a_little_ahead():
    taken = []
    jobs = (taken.append(number) or number for number in range(200))
    for finished, _ in enumerate(run(abs, jobs, "Jobs", 200, workers=2)):
        assert len(taken) - finished <= 4
    assert len(taken) == 200


def test_a_log_gets_plain_lines_and_each_warning_once(caplog):
    with caplog.at_level(logging.INFO, "reportgen"):
        results(chores.warn, ["a", "b"], workers=1)
    lines = [line.split("] ")[0] for line in caplog.messages if line.startswith("[")]
    assert lines == ["[1/2", "[2/2"]
    assert sum("No font has 稻." in line for line in caplog.messages) == 1
    assert {"a: Odd a", "b: Odd b"} <= set(caplog.messages)


@pytest.mark.parametrize(
    "stop",
    [lambda pid: os.killpg(pid, signal.SIGINT), lambda pid: os.kill(pid, signal.SIGKILL)],
    ids=["ctrl-c", "killed"],
)
def test_a_script_with_no_main_guard_stops_promptly_and_leaves_no_worker(tmp_path, stop):
    (script := tmp_path / "script.py").write_text(SLEEPER)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, script], start_new_session=True, **pipes) as parent:
        try:
            assert len({parent.stdout.readline() for _ in range(2)}) == 2
            stop(parent.pid)
            # The pipe closes only once the workers, which share it, have gone too.
            assert parent.communicate(timeout=20)[0] == b""
        finally:
            parent.kill()


def test_importing_the_runner_loads_no_heavy_library():
    code = "import sys, reportgen.runner; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "loky", "tqdm"} & set(loaded)
