"""The homework example for a small and a large class: its papers, and then its marking.

    python benchmarks/handouts.py [STUDENTS ...]

The target is 200 students within 2 minutes on two cores, in memory that stays flat, and their
marking within seconds. Run this on an idle machine.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from harness import measure
from pypdf import PdfReader

CONFIG = Path(__file__).parents[1] / "examples" / "homework" / "handout.toml"
CLASSES = (20, 200)


def main() -> None:
    print("Students  Seconds  Peak MB  Pages of sheet and key  Seconds to mark")
    for students in map(int, sys.argv[1:] or CLASSES):
        with TemporaryDirectory() as out:
            command = [sys.executable, "-m", "reportgen", "handout", CONFIG, "-o", out]
            cost = measure([*command, "--variants", students, "-j", 2])
            files = ("students/1/sheet.pdf", "instructor/1/key.pdf")
            sheet, key = (len(PdfReader(Path(out, name)).pages) for name in files)
            answers = pd.read_csv(Path(out, "instructor/answers.csv"), dtype=str)
            typed = Path(out, "typed.csv")
            answers.pivot_table("answer", "id", "key", aggfunc="first").to_csv(typed)
            marking = measure([sys.executable, "-m", "reportgen", "mark", out, typed])
        pages = f"{sheet} and {key}"
        papers = f"{students:8}  {cost.seconds:7.1f}  {cost.megabytes:7.0f}  {pages:22}"
        print(f"{papers}  {marking.seconds:15.1f}")


if __name__ == "__main__":
    main()
