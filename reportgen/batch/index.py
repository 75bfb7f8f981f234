"""The page and the spreadsheet that compare a batch's reports."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import partial
from typing import Any

import pandas as pd

from reportgen.batch.picture import ChoiceGrid, choices
from reportgen.batch.results import Entry, Headline, by_cause
from reportgen.config.look import LookSettings
from reportgen.config.report import Settings
from reportgen.render.environment import render
from reportgen.render.names import Names
from reportgen.render.pages import page
from reportgen.render.plots import plot_style
from reportgen.render.semantic import Attachments
from reportgen.render.spreadsheet import to_csv


@dataclass(frozen=True)
class ModelAgreement:
    """How far the reports agree on a model."""

    models: int
    commonest: tuple[str, ...] | None
    """None if several models are chosen equally often."""
    times: int
    everywhere: tuple[str, ...]


def index_page(entries: Sequence[Entry]) -> bytes:
    headlines = {entry.name: entry.headline for entry in entries if entry.headline}
    settings = [e.job.settings for e in entries if e.headline]
    look = LookSettings(
        **{key: v for key in LookSettings.model_fields if (v := _common(settings, key))}
    )
    names = Names((_common(settings, "labels") or {}) | _common_labels(list(headlines.values())))
    picture, attachments = ChoiceGrid.of(headlines), Attachments()
    context = {
        "entries": entries,
        "headlines": list(headlines.values()),
        "responses": list(dict.fromkeys(found.response for found in headlines.values())),
        "failures": by_cause(entries),
        "agreement": _agreement(list(headlines.values())) if headlines else None,
        "picture": picture,
        "attachments": attachments,
        "plot": partial(choices, picture, names, look.accent),
    }
    title = look.title or render("batch/title.txt", look, names, **context).strip()
    with plot_style(look.templates):
        body = render("batch/index.html", look, names, title=title, **context)
    return page(body, attachments, look, "screen", title, ["batch/index.css"]).encode()


def _common(settings: Sequence[object], key: str) -> Any:
    """The value that all the jobs give to a setting, if they agree."""
    values = [getattr(one, key) for one in settings]
    return values[0] if values and values.count(values[0]) == len(values) else None


def _common_labels(headlines: Sequence[Headline]) -> dict[str, str]:
    """The labels on which all the reports that have the term agree."""
    seen: dict[str, set[str]] = {}
    for found in headlines:
        for name in (found.response, *found.candidates):
            seen.setdefault(name, set()).add(found.labels.get(name, name))
    return {name: labels.pop() for name, labels in seen.items() if len(labels) == 1}


def _agreement(headlines: Sequence[Headline]) -> ModelAgreement:
    counts = Counter(frozenset(found.terms) for found in headlines)
    (top, times), *others = counts.most_common()
    terms = next(found.terms for found in headlines if frozenset(found.terms) == top)
    return ModelAgreement(
        models=len(counts),
        commonest=None if others and others[0][1] == times else terms,
        times=times,
        everywhere=tuple(term for term in terms if all(term in model for model in counts)),
    )


def summary_csv(entries: Sequence[Entry]) -> bytes:
    return to_csv(pd.DataFrame(list(map(_summary_row, entries)), dtype=object))


def _summary_row(entry: Entry) -> dict[str, object]:
    job = entry.job
    found = dict.fromkeys(field.name for field in fields(Headline))
    if entry.headline:
        found |= asdict(entry.headline)
    elif isinstance(job.settings, Settings):
        found["response"] = job.settings.response
    return {
        "name": entry.name,
        "status": "ok" if entry.headline else "failed",
        "source": job.source.name,
        "group": job.group and job.group.value,
        **{key: _cell(value) for key, value in found.items() if key != "labels"},
        "report": f"{entry.name}/{entry.files[0]}" if entry.files else None,
        "cause": entry.cause and " ".join(entry.cause.splitlines()),
    }


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        return " + ".join(value)
    # In a column with blanks, pandas would print a count as 60.0.
    return str(value) if isinstance(value, int) else value
