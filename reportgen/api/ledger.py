"""The notes on reading that have to wait for the chosen model, or that are about later files."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from reportgen.analysis import Analysis
from reportgen.data import Design, Note, Table
from reportgen.data.names import all_matches, shorten
from reportgen.data.privacy import private_notes, public_notes
from reportgen.progress import log
from reportgen.render.environment import render

MOST_NAMED_ROWS = 5


def with_notes(analysis: Analysis, later: Mapping[str, Table]) -> Analysis:
    """`later` holds the test rows and the new rows, each under that description."""
    design = analysis.design
    public, private = [*design.ledger], [*design.private_ledger]
    if slopes := tuple(name for name in design.possible_codes if name in analysis.model.terms):
        public.append(Note("possible_codes", {"columns": slopes}))
    for use, table in later.items():
        public += _later_notes(table, design, use)
        private += _about(table, use, private_notes(table.ledger))
    private += _names_of_noted_rows(analysis)
    design = replace(design, ledger=tuple(public), private_ledger=tuple(private))
    return replace(analysis, design=design, labels=_variable_labels(design) | analysis.labels)


def tell_of_new_rows(table: Table, analysis: Analysis) -> list[str]:
    """Log the ledger of rows that come after the report is made, and return its sentences."""
    sentences = [
        render("handout/note.txt", analysis.settings, entry=note).strip()
        for note in _later_notes(table, analysis.design, "new rows")
    ]
    for sentence in sentences:
        log.info("%s", sentence)
    return sentences


def _later_notes(table: Table, design: Design, use: str) -> list[Note]:
    """What was done to a later file's layout, and to those of its columns that are needed."""
    needed = [v.name for v in design.variables if use == "test rows" or v.role != "response"]
    used = all_matches(needed, table.columns)
    notes = (note for note in table.ledger if note.columns <= used)
    return _about(table, use, public_notes(notes, used, ()))


def _about(table: Table, use: str, notes: Iterable[Note]) -> list[Note]:
    source = {"use": use, "file": "" if table.name == use else table.name}
    return [Note(note.kind, note.facts | source) for note in notes]


def _names_of_noted_rows(analysis: Analysis) -> list[Note]:
    """Who is behind the rows that the findings single out, where the pages give only numbers."""
    rows = analysis.design.rows
    noted = {getattr(caution, "position", None) for caution in analysis.cautions}
    positions = sorted(position for position in noted if position is not None)[:MOST_NAMED_ROWS]
    if rows.labels is not None or rows.names is None or not positions:
        return []
    numbers = tuple(rows.numbers[positions].tolist())
    names = tuple(shorten(str(name)) for name in rows.names[positions])
    return [Note("row_names", {"rows": numbers, "names": names})]


def _variable_labels(design: Design) -> dict[str, str]:
    """The file's own labels, except where two columns would then go by one name."""
    names = [variable.name for variable in design.variables]
    labels = {name: design.readings[name].label for name in names if name in design.readings}
    taken = [*names, *labels.values()]
    return {name: label for name, label in labels.items() if label and taken.count(label) == 1}
