"""The file formats, each known by its first bytes, whatever the file is called."""

import importlib
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import NamedTuple

from reportgen.data import limits
from reportgen.data.cells import Cells, ReadOptions
from reportgen.data.sources.delimited import read_delimited
from reportgen.data.sources.frames import cells_of_frame
from reportgen.data.sources.packages import read_readstat, read_stata
from reportgen.errors import ReportgenError

Reader = Callable[[bytes, ReadOptions], Cells]


class InputFormat(NamedTuple):
    signature: bytes
    """A regular expression for the start of a file."""
    read: Reader


def _read_workbook(data: bytes, request: ReadOptions) -> Cells:
    from reportgen.data.sources.workbook import read_workbook

    return read_workbook(data, request)


def _read_parquet(data: bytes, request: ReadOptions) -> Cells:
    file = _extra("pyarrow.parquet", request.name).ParquetFile(io.BytesIO(data))
    limits.CELLS.check(file.metadata.num_rows * file.metadata.num_columns, request.name)
    return cells_of_frame(file.read().to_pandas(), request.name)


def _readstat(function: str) -> Reader:
    def read(data: bytes, request: ReadOptions) -> Cells:
        load = getattr(_extra("pyreadstat", request.name), function)
        return read_readstat(load, data, request.name, spss=function == "read_sav")

    return read


FORMATS = {
    "a workbook": InputFormat(rb"PK\x03\x04|\xd0\xcf\x11\xe0", _read_workbook),
    "Parquet": InputFormat(rb"PAR1[\x00-\x1f]", _read_parquet),
    "Stata": InputFormat(
        rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
        lambda data, request: read_stata(data, request.name),
    ),
    "SPSS": InputFormat(rb"\$FL[23]@", _readstat("read_sav")),
    "SAS": InputFormat(rb"\x00{12}\xc2\xea\x81\x60", _readstat("read_sas7bdat")),
    "SAS transport": InputFormat(rb"HEADER RECORD\*{7}LIB", _readstat("read_xport")),
}


def read_cells(data: bytes, request: ReadOptions) -> Cells:
    for title, (signature, read) in FORMATS.items():
        if re.match(signature, data):
            with explaining_damage(request.name, title):
                return read(data, request)
    return read_delimited(data, request)


@contextmanager
def explaining_damage(name: str, title: str) -> Iterator[None]:
    try:
        yield
    except (ReportgenError, KeyboardInterrupt, SystemExit):
        raise
    # A damaged file can raise anything, and a panic in Rust is not even an Exception.
    except BaseException as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise ReportgenError(
            f"{name} cannot be read as {title}: {reason}.\n"
            "If it opens in the program that made it, save it from there as CSV."
        ) from error


def _extra(module: str, name: str) -> ModuleType:
    package = module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ReportgenError(
            f"Reading {name} needs {package}.\nInstall it with: pip install {package}"
        ) from error
