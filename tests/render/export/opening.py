"""Exported files, opened by the programs that their readers use."""

import os
import re
import shutil
import subprocess

import pytest
from pypdf import PdfReader

from reportgen.render.export.pandoc import find_pandoc


def needed(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return program


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    said = done.stdout.decode(errors="replace")
    assert done.returncode == 0, said[-1500:] + done.stderr.decode(errors="replace")
    return said


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def compiled(folder, stem="report"):
    """The text of the PDF that pdflatex makes, which must have nothing amiss in its log."""
    for _ in range(2):
        run(needed("pdflatex"), "-interaction=nonstopmode", "-no-shell-escape", stem, folder=folder)
    log = (folder / f"{stem}.log").read_text(errors="replace")
    assert not re.findall("Missing character.*|.*undefined.*|.*multiply.defined.*", log)
    assert max(map(float, re.findall(r"Overfull \\hbox \(([\d.]+)pt", log)), default=0) < 20
    return pdf_text(folder / f"{stem}.pdf")


def in_libreoffice(folder, stem="report"):
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    options = ["--headless", "--convert-to", "pdf", "--outdir", "opened"]
    run(needed("soffice"), profile, *options, f"{stem}.docx", folder=folder)
    return pdf_text(folder / "opened" / f"{stem}.pdf")


def read_by_pandoc(folder, name, dialect):
    """A whole page of HTML. Every formula must be one that pandoc can read."""
    options = [f"--from={dialect}", "--to=html", "--mathml", "--wrap=none", "--fail-if-warnings"]
    return "<body>" + run(find_pandoc(), *options, name, folder=folder)
