"""File → cells → typed columns → terms and design matrix, with a ledger of all that was done."""

from reportgen.data.design import Design, Rows, Term, Variable
from reportgen.data.names import find_column
from reportgen.data.prepare import make_design, with_measured_response, without_response
from reportgen.data.read import read_table, table_from_frame
from reportgen.data.table import Note, Table

__all__ = [
    "Design",
    "Note",
    "Rows",
    "Table",
    "Term",
    "Variable",
    "find_column",
    "make_design",
    "read_table",
    "table_from_frame",
    "with_measured_response",
    "without_response",
]
