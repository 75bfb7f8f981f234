"""Compiles the search's kernel as the package is built, so that no first report waits for it."""

import subprocess
import sys
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithKernel(build_py):
    def run(self) -> None:
        super().run()
        root = Path() if self.editable_mode else Path(self.build_lib)
        folder = root / "reportgen/search/kernel/compiled"
        # If this fails, the kernel is compiled when it is first needed.
        subprocess.run(
            [sys.executable, "-m", "reportgen.search.kernel.install", folder], check=False
        )


setup(cmdclass={"build_py": BuildWithKernel})
