"""Compilation, caching, memory and interruption."""

import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numba
import pytest

from reportgen import best_subset
from reportgen.search import engine
from reportgen.search.kernel import jit
from reportgen.search.kernel.cache import source_digest
from reportgen.search.kernel.install import install
from reportgen.search.kernel.tree import explore
from tests.search.brute import simulated

PACKAGE = Path(jit.__file__).parents[2]
SCRIPT = """
import logging, sys
import numpy as np
from reportgen import best_subset
logging.basicConfig(level=logging.INFO)
def run(terms, criterion):
    data = np.random.default_rng(0).normal(size=(3 * terms, terms + 1))
    best_subset(data[:, 1:], data[:, 0], criterion)
"""


@pytest.fixture
def compiled():
    best_subset(*simulated(0, 40, 13, 2))


def python(code):
    command = [sys.executable, "-c", SCRIPT + code]
    return subprocess.run(command, capture_output=True, text=True, check=True)


def test_twelve_terms_never_import_numba():
    assert python("run(12, 'press'); print('numba' in sys.modules)").stdout == "False\n"


@pytest.mark.usefixtures("compiled")
def test_a_later_run_compiles_nothing():
    assert python("run(13, 'press')").stderr == ""


def test_processes_that_start_together_compile_once(tmp_path):
    (script := tmp_path / "job.py").write_text(
        "import logging, time\n"
        "from reportgen.search.kernel import cache, jit\n"
        "logging.basicConfig(level=logging.INFO)\n"
        "save = cache.KernelCache.save_overload\n"
        "cache.KernelCache.save_overload = lambda *given: (time.sleep(1), save(*given))\n"
        "@jit.entry\n"
        "def double(x): return 2 * x\n"
        "print(double(4), len(double.stats.cache_misses))\n"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    jobs = [subprocess.Popen([sys.executable, script], **pipes) for _ in range(3)]
    printed, said = zip(*(job.communicate() for job in jobs), strict=True)
    assert sorted(printed) == ["8 0\n", "8 0\n", "8 1\n"]
    assert "".join(said).count("Compiling") == 1


@pytest.mark.parametrize(("level", "notices"), [("INFO", 1), ("WARNING", 0)])
def test_workers_announce_their_one_compilation_unless_quiet(tmp_path, level, notices):
    (tmp_path / "job.py").write_text(
        "from reportgen.search.kernel import jit\n"
        "@jit.entry\n"
        "def double(x): return 2 * x\n"
        "def misses(x): return double(x) and len(double.stats.cache_misses)\n"
    )
    code = (
        f"import job, logging; logging.getLogger('reportgen').setLevel('{level}')\n"
        "from reportgen.runner import run\n"
        "print(max(found for _, found in run(job.misses, [1, 2], 'Jobs', 2, workers=2)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, cwd=tmp_path
    )
    assert (done.stdout, done.stderr.count("Compiling")) == ("1\n", notices)


def test_code_from_the_build_serves_a_copy_that_is_installed_elsewhere(tmp_path, monkeypatch):
    ignored = shutil.ignore_patterns("__pycache__", "compiled")
    package = shutil.copytree(PACKAGE, tmp_path / "reportgen", ignore=ignored)
    install(package / "search/kernel/compiled")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "empty"))
    done = python("run(13, 'press'); print(sys.modules['reportgen'].__file__)")
    assert (done.stdout.strip(), done.stderr) == (str(package / "__init__.py"), "")


@pytest.mark.parametrize("edited", ["search/kernel/vectors.py", "search/rows.py", "stats/basis.py"])
def test_an_edit_to_any_compiled_source_renames_the_cache(tmp_path, edited):
    copy = shutil.copytree(PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    assert source_digest(copy) == explore._cache.digest
    (copy / edited).write_text("")
    assert source_digest(copy) != explore._cache.digest


def test_the_queue_of_open_tasks_stays_small(monkeypatch):
    heights, plan_round = [], engine.Engine._plan_round

    def watched(self, tasks, meter):
        heights.append(tasks)
        return plan_round(self, tasks, meter)

    monkeypatch.setattr(engine.Engine, "_plan_round", watched)
    monkeypatch.setattr(engine, "LONGEST_ROUND", 0.5)
    best_subset(*simulated(0, 160, 80, 0, rho=0.9), "adj_r2", budget=1500)
    assert len(heights) > 50
    assert max(heights) < engine.MOST_CHUNKS * 80 * 2


@pytest.mark.usefixtures("compiled")
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_an_interrupt_stops_a_search_of_minutes():
    code = "run(13, 'bic'); print(flush=True); run(150, 'adj_r2')"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", SCRIPT + code], **pipes) as process:
        try:
            process.stdout.readline()
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=10)
        finally:
            process.kill()
    assert b"KeyboardInterrupt" in errors


def test_a_function_with_nowhere_to_be_cached_still_runs():
    namespace = {}
    exec("def double(x): return 2 * x", namespace)
    assert jit.entry(namespace["double"])(4) == 8


def flip_a_byte(data):
    """In the machine code, where unpickling notices nothing."""
    at = data.index(b"\x7fELF") + 80 if b"\x7fELF" in data else len(data) // 2
    return data[:at] + bytes([data[at] ^ 255]) + data[at + 1 :]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:200], flip_a_byte])
def test_a_damaged_cache_is_rebuilt(tmp_path, monkeypatch, damage):
    def was_cached():
        def double(x):
            return 2 * x

        dispatcher = jit.entry(double)
        assert dispatcher(4) == 8
        return bool(dispatcher.stats.cache_hits)

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert (was_cached(), was_cached()) == (False, True)
    (path,) = tmp_path.rglob("*.code")
    path.write_bytes(damage(path.read_bytes()))
    assert (was_cached(), was_cached()) == (False, True)
