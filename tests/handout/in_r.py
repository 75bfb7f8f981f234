"""Running R in a folder, where R is installed."""

import os
import shutil
import subprocess

import pytest


def r_values(code, folder, names):
    """Run the code, and give each of these variables as a student would type it."""
    if not shutil.which("Rscript"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Rscript on the PATH")
    shown = "".join(f'cat("\\n@@", paste({name}, collapse = " + "), "\\n")\n' for name in names)
    (folder / "answers.R").write_text(f"pdf(NULL)\n{code}\n{shown}", encoding="utf-8")
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    command = ["Rscript", "--vanilla", "answers.R"]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if "no package called" in done.stderr and not os.environ.get("CI"):
        pytest.skip(done.stderr)
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr, done.stderr
    lines = [line[2:].strip() for line in done.stdout.splitlines() if line.startswith("@@")]
    return {name: line or "none" for name, line in zip(names, lines, strict=True)}
