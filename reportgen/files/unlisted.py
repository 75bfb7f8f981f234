"""Recognises outputs that no manifest lists, by what they hold.

Release 0.1.0 kept a manifest only for batches, and a copy of a folder may lack its hidden files.
The names and signatures here are those of that release, so they stay as the formats change.
"""

import csv
import re
import shutil
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from math import isclose
from pathlib import Path

NAMES = {
    "report": ("report.html", "report.pdf", "report.json", "predictions.csv"),
    "index": ("index.html", "summary.csv"),
    "handout": ("sheet.pdf", "key.pdf", "practice.html", "answers.csv", "moodle.xml"),
    "class": ("instructor/sheets.pdf", "instructor/answers.csv", "instructor/moodle.xml"),
    "student": ("students/{}/sheet.pdf", "instructor/{}/key.pdf", "instructor/{}/practice.html"),
}
PAGE = rb'<!DOCTYPE html>.{,500}<meta name="generator" content="reportgen '
SIGNATURES = {
    "report.html": PAGE,
    "practice.html": PAGE,
    "index.html": PAGE + rb'.*href="summary\.csv"',
    "report.json": rb'\{\n "schema": \d+,\n "version": "[^"]+",\n "settings": \{\n',
    "predictions.csv": rb"\xef\xbb\xbfrow,(label,)?predicted,mean_lower,mean_upper,lower,upper,"
    rb"extrapolates(,nominal_lower,nominal_upper[^\n]*)?\n",
    "summary.csv": rb"\xef\xbb\xbfname,status,source,group,response,rows,candidates,chosen_by,",
    "answers.csv": rb"\xef\xbb\xbfid,name,problem,part,quantity,answer,tolerance,marks(,key)?\n",
    "moodle.xml": rb'<\?xml [^>]*>\n<quiz>\n<question type="category">\n  <category>\n'
    rb"    <text>\$course\$/top/",
    "sheets.pdf": rb"%PDF.{,200}/Producer \(pypdf\).*\+Report-Serif",
}
"""A pattern for the start of each file. The other PDFs name reportgen as their creator."""
SECONDS_APART = 5
"""The most by which the files of one handout differ in age."""


def recognise(folder: Path, key: str) -> list[Path]:
    """The files in `folder` that an earlier run wrote for the output with this key."""
    kind, _, student = key.partition("/")
    paths = [folder / name.format(student) for name in NAMES.get(kind, ())]
    found = list(filter(_is_signed, paths))
    if kind not in ("handout", "student"):
        return found
    beside = folder / "students" / student if student else folder
    data = [path for path in beside.glob("data*.csv") if re.fullmatch(r"data(-\d+)?", path.stem)]
    if data and student and not found:
        quiz = folder / "instructor" / "moodle.xml"
        return [path for path in data if _is_signed(quiz) and _is_data_of([quiz], path)]
    return found + [path for path in data if _is_data_of(found, path)]


def _is_signed(path: Path) -> bool:
    # Anything may lie under one of our names, and pypdf has no one error for what it cannot read.
    with suppress(Exception):
        if path.is_file() and (content := path.read_bytes()):
            if path.suffix == ".pdf" and content.count(b"%%EOF") != 1:
                return False  # A viewer has appended notes to it.
            if path.name in SIGNATURES:
                return re.match(SIGNATURES[path.name], content, re.DOTALL) is not None
            from pypdf import PdfReader

            about = content.rstrip().endswith(b"%%EOF") and PdfReader(BytesIO(content)).metadata
            makers = f"{about.creator}, {about.producer}" if about else ""
            return re.match(r"reportgen \S+, WeasyPrint", makers) is not None
    return False


def _is_data_of(papers: Sequence[Path], data: Path) -> bool:
    """A data file has no signature, so the papers of its handout must vouch for it."""
    with suppress(OSError, ValueError, IndexError, csv.Error):
        content = data.read_bytes()
        for paper in papers:
            if paper.suffix != ".pdf" and f'="{data.name}"'.encode() in (
                page := paper.read_bytes()
            ):
                return bool(content) and b64encode(content) in page
        written = data.stat().st_mtime
        if all(abs(paper.stat().st_mtime - written) > SECONDS_APART for paper in papers):
            return False
        header, first, *others = csv.reader(content.decode().splitlines())
        text = _text(papers[0])
        if data.name in text and len(header) <= 9:
            # A sheet that names the file also prints its first row.
            return all(re.search(rf"(?<![\w.]){re.escape(cell)}(?!\w)", text) for cell in first)
        # Any other sheet gives n, or the total sum of squares of the response, which comes last.
        figures = [float(n) for n in re.findall(r"\d+\.?\d*", re.sub(r"(?<=\d),(?=\d)", "", text))]
        if (n := 1 + len(others)) in figures:
            return True
        from statistics import pvariance

        ss_total = n * pvariance([float(row[-1]) for row in (first, *others)])
        return any(isclose(figure, ss_total, rel_tol=1e-4) for figure in figures)
    return False


def _text(paper: Path) -> str:
    if paper.suffix != ".pdf":
        return paper.read_text(encoding="utf-8")
    from pypdf import PdfReader

    words = " ".join(page.extract_text() for page in PdfReader(paper).pages).split()
    return " ".join(words).replace("\N{MINUS SIGN}", "-")


def clear_leftovers(folder: Path) -> None:
    """Remove the half-written files and the unfinished classes that killed runs of 0.1.0 left."""
    with suppress(OSError):
        for path in folder.iterdir():
            if re.fullmatch(r"\.[0-9a-f]{12}\.part", path.name):
                path.unlink()
            elif re.fullmatch(r"\.handout-[a-z0-9_]{8}", path.name) and _holds_a_class(path):
                shutil.rmtree(path)


def _holds_a_class(path: Path) -> bool:
    return path.is_dir() and {child.name for child in path.iterdir()} <= {"students", "instructor"}
