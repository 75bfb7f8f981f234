"""From a text file's bytes to UTF-8 lines with one known separator."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reportgen.data import limits
from reportgen.data.cells import ReadOptions
from reportgen.data.sources.aligned import at_spaces, choose_splitter, is_aligned
from reportgen.data.sources.file_rows import HEAD_ROWS, CellKind, kind
from reportgen.data.table import Note
from reportgen.errors import ReportgenError

if TYPE_CHECKING:
    from _csv import Reader

ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
"""In order of preference. Detectors that may choose any encoding read accents as Arabic."""

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "vertical bars", " ": "spaces", ",": "commas"}
"""In order of preference. Commas come last, since they may be decimal marks."""


class DelimitedText(NamedTuple):
    data: bytes
    separator: str
    aligned: bool
    """Whether the file had columns set apart by spaces, which are tabs in `data`."""
    ledger: tuple[Note, ...]


def prepare(data: bytes, request: ReadOptions) -> DelimitedText:
    data, encoding = _as_utf8(data, request)
    # A line feed ends every line. The parsers take a carriage return before it in their stride.
    if b"\r" in data and data.count(b"\r") != data.count(b"\r\n"):
        data = re.sub(rb"\r+\n|\r", b"\n", data)
    lines = _first_lines(data, request.name)
    declared = re.fullmatch(r'"?sep=([ -~\t])"?[,;\s]*', lines[0], re.I) if lines else None
    separator = request.settings.separator or (
        declared[1] if declared else _likeliest_separator(lines)
    )
    ledger = [Note("encoding", {"encoding": encoding})] if encoding != "UTF-8" else []
    if separator != "," and separator.encode() in data:
        ledger.append(Note("separator", {"separator": SEPARATORS.get(separator, separator)}))
    if separator == " ":
        return DelimitedText(_spaces_to_tabs(data, lines), "\t", True, tuple(ledger))
    return DelimitedText(data, separator, False, tuple(ledger))


def reader(lines: Iterable[str], separator: str) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def lines_of(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="\n")


def _as_utf8(data: bytes, request: ReadOptions) -> tuple[bytes, str]:
    encoding = request.settings.encoding or ("utf_8" if data.isascii() else _detect(data))
    try:
        if encoding != "utf_8" or request.settings.encoding:
            data = data.decode(encoding).encode()
    except (LookupError, ValueError) as error:
        raise ReportgenError(
            f"{request.name} cannot be read as {ENCODINGS.get(encoding, encoding)} text.\n"
            "Unpack it if it is compressed, save it as UTF-8 CSV, or set `encoding` in the config."
        ) from error
    if re.search(rb"[\x01-\x08]", data[:4096]):
        raise ReportgenError(
            f"{request.name} is not a table in a known format.\n"
            "Unpack it if it is compressed, or save it as CSV."
        )
    data = data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a").replace(b"\0", b"")
    return data, ENCODINGS.get(encoding, encoding)


def _detect(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Tables look like noise to the detector, so it is asked only which encodings are possible.
    possible = from_bytes(
        data, cp_isolation=list(ENCODINGS), threshold=np.inf, preemptive_behaviour=False
    )
    return min((match.encoding for match in possible), key=list(ENCODINGS).index, default="cp1252")


def _first_lines(data: bytes, name: str) -> list[str]:
    stream, lines = io.BytesIO(data), []
    for line in islice(iter(lambda: stream.readline(limits.LINE.most + 1), b""), 50 * HEAD_ROWS):
        limits.LINE.check(len(line), name)
        if line.strip() and not line.startswith(b"# "):
            lines.append(line.decode().rstrip("\r\n"))
        if len(lines) == HEAD_ROWS // 2 or (len(lines) > 10 and stream.tell() > limits.LINE.most):
            break
    if lines and re.match(
        r'\s*(\[?\s*\{\s*("|$)|\[\s*$|<(\?xml|!doctype|html|table))', lines[0], re.I
    ):
        raise ReportgenError(f"{name} holds JSON or markup, not a table.\nSave it as CSV.")
    return lines


class SeparatorTrial(NamedTuple):
    """How the first lines split at one separator."""

    agreeing: int
    """The lines that have the commonest number of cells."""
    has_header: bool
    has_numbers: bool


def _likeliest_separator(lines: Sequence[str]) -> str:
    """The separator that gives most lines the same number of cells, with a header to match."""
    trials = {mark: trial for mark in SEPARATORS if (trial := _try_separator(mark, lines))}
    if any(trial.has_numbers for trial in trials.values()):
        trials = {mark: trial for mark, trial in trials.items() if trial.has_numbers}
    headed = {mark: trial.agreeing for mark, trial in trials.items() if trial.has_header}
    if not trials or not (headed or _has_marks(lines[0])):
        return next((mark for mark in ",;\t" if not any(mark in line for line in lines)), "|")
    agreeing = headed or {mark: trial.agreeing for mark, trial in trials.items()}
    return next(mark for mark, count in agreeing.items() if count >= 0.6 * max(agreeing.values()))


def _has_marks(line: str) -> bool:
    return any(mark in line for mark in SEPARATORS)


def _try_separator(separator: str, lines: Sequence[str]) -> SeparatorTrial | None:
    spaced = separator == " "
    try:
        split = list(map(at_spaces, lines) if spaced else reader(lines, separator))
    except csv.Error:
        return None
    rows = [row for row in split if len(row) > 1]
    if not rows or 3 * len(rows) < len(split) or (spaced and not is_aligned(lines)):
        return None
    width, agreeing = Counter(map(len, rows)).most_common(1)[0]
    wordy = [row for row in rows if all(kind(cell.strip()) is not CellKind.NUMBER for cell in row)]
    headers = [row for row in rows[: len(rows) // 2 + 1] if row in wordy]
    # Spaces inside names and values throw the count out; a comma among names is a separator.
    headers = [row for row in headers if "," not in "".join(row)] if spaced else headers
    has_header = any(spaced or abs(len(row) - width) <= 1 for row in headers)
    return SeparatorTrial(agreeing, has_header, 3 * len(wordy) <= 2 * len(rows))


def _spaces_to_tabs(data: bytes, first_lines: Sequence[str]) -> bytes:
    split, tabbed = choose_splitter(first_lines), io.BytesIO()
    for line in lines_of(data):
        tabbed.write(("\t".join(split(line)) + "\n").encode())
    return tabbed.getvalue()
