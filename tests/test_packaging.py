"""What pyproject.toml and the CI scripts say matches the source."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = {k: v for k, v in PROJECT["optional-dependencies"].items() if k not in ("test", "lint")}
REQUIREMENTS = [*PROJECT["dependencies"], *(line for extra in EXTRAS.values() for line in extra)]


def imported_modules():
    for path in ROOT.glob("reportgen/**/*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_library_that_is_imported_is_declared():
    def names(text):
        return set(re.findall(r"[a-z][\w.-]*", text.lower().replace("_", "-")))

    declared, providers = names(" ".join(REQUIREMENTS)), packages_distributions()
    libraries = set(imported_modules()) - sys.stdlib_module_names - {"reportgen"}
    assert "numpy" in libraries
    assert {m for m in libraries if not declared & names(" ".join(providers[m]))} == set()


def test_every_dependency_has_a_floor_and_every_extra_is_tested_at_it():
    assert [line for line in REQUIREMENTS if ">=" not in line] == []
    script = (ROOT / ".ci" / "lowest").read_text(encoding="utf-8")
    assert set(re.findall(r"--extra (\S+)", script)) == EXTRAS.keys()


def test_the_quick_tests_and_the_smoke_jobs_name_files_that_exist():
    paths = (ROOT / ".ci" / "quick-tests").read_text(encoding="utf-8").split()
    workflow = (ROOT / ".github" / "workflows" / "ci.yml").read_text(encoding="utf-8")
    paths += re.findall(r"examples/\S+", workflow)
    assert [path for path in paths if not (ROOT / path).exists()] == []
