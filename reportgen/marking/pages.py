"""Each student's feedback, the summary of the class, and the list of what needs a person."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from reportgen.config.look import LookSettings
from reportgen.handout.record import ClassRecord
from reportgen.marking.responses import Query
from reportgen.progress import log
from reportgen.render.environment import render
from reportgen.render.pages import Medium, page
from reportgen.render.semantic import Attachments
from reportgen.render.spreadsheet import to_csv


@dataclass(frozen=True)
class MarkingPages:
    record: ClassRecord
    folder: Path
    """The class's folder, to which the paths in its record are relative."""

    @cached_property
    def look(self) -> LookSettings:
        values = dict(self.record.look)
        for key in {"font", "templates"} & values.keys():
            values[key] = self.folder / values[key]
            if not values[key].exists():
                log.warning("%s is gone, so the pages have the usual look.", values.pop(key))
        return LookSettings.of(values)

    def title(self, kind: str = "sheet") -> str:
        return render("handout/title.txt", self.look, kind=kind).strip()

    def html(self, kind: str, medium: Medium, **facts: object) -> str:
        """`kind` is "feedback" or "summary"."""
        title, record = self.title(kind), self.record
        shared = {"title": title, "course": record.course, "diagnoses": record.diagnoses}
        body = render(f"marking/{kind}.html", self.look, None, **shared, **facts)
        styles = ["handout/handout.css", f"handout/{medium}.css", "marking/marking.css"]
        return page(body, Attachments(), self.look, medium, title, styles)

    def review_csv(self, queries: Sequence[Query]) -> bytes:
        doubts = {query.doubt for query in queries}
        why = {
            doubt: render("marking/doubt.txt", self.look, doubt=doubt).strip() for doubt in doubts
        }
        rows = [(q.id, q.key, q.typed, q.expected, q.where, q.doubt, why[q.doubt]) for q in queries]
        columns = ["id", "key", "typed", "expected", "where", "kind", "what to do"]
        return to_csv(pd.DataFrame(rows, columns=columns, dtype=object))
