import re

import jinja2
import pytest

from reportgen.config.design import DataSettings
from reportgen.data import Note

ROWS = {"unit": "line", "places": (3, 4), "text": "Trial"}
COLUMNS = {"columns": ("a",)}
FACTS = {
    "encoding": {"encoding": "UTF-16"},
    "separator": {"separator": "tabs"},
    "sheet": {"sheet": "North", "sheets": 2},
    "other_sheets": {"others": ("South",)},
    "excerpt": {"unit": "line", "place": 1, "text": "Trial"},
    "row_names": {"rows": (2, 5), "names": ("A", "B")},
    **dict.fromkeys(["group_codes", "curved", "possible_codes"], COLUMNS),
    **dict.fromkeys(["text_above", "text_between", "text_below"], ROWS),
    **dict.fromkeys(["blank_rows", "short_rows", "totals"], ROWS),
    **dict.fromkeys(["unnamed", "decimal_comma", "thousands", "name", "id", "date"], COLUMNS),
    **dict.fromkeys(["row_number", "mixed", "empty", "constant", "days"], COLUMNS),
    **dict.fromkeys(["numbers_and_words", "sequence"], {"column": "a"}),  # noqa: RUF024
    "signs": {**COLUMNS, "signs": ("$",)},
    "missing_marks": {**COLUMNS, "marks": ("NA", ".")},
    "merged_levels": {"column": "a", "spellings": ("deep", "DEEP"), "levels": ("Deep", "Deep")},
    "similar_levels": {"column": "a", "levels": ("M", "m")},
    "sparse": COLUMNS,
    **dict.fromkeys(["stacked_header", "hidden_rows"], ROWS),
    **dict.fromkeys(["durations", "value_labels", "some_labels", "codes_as_numbers"], COLUMNS),
    "nested": {**COLUMNS, "use": "new rows", "file": "new.csv"},
    "cell_errors": {**COLUMNS, "marks": ("#REF!",), "sheet_rows": (4,)},
    "labelled_missing": {**COLUMNS, "marks": ("99 (“Refused”)",)},
    "many_levels": {"column": "a", "levels": 600, "most": 500},
    "parents": {"terms": ("a", "b")},
    "orphans": {"terms": ("a:b",)},
    "incomplete_rows": {"rows": (2,), "total": 9, "costly": ("a",), "counts": (1,)},
    "zero_weights": {"rows": (2, 5), "column": "w"},
    "held_out": {"rows": 6, "total": 24, "way": "groups"},
    "unseen_levels": {"rows": (7,)},
    "group": COLUMNS,
    "dummies": {"column": "a", "dummies": ("b", "c"), "zero_rows": 4},
    "rare_baseline": {"column": "a", "level": "b", "count": 1, "baseline": "c"},
    "absent_baseline": {"column": "a", "level": "b", "baseline": "c"},
    "kept_gaps": {"count": 5, "total": 9, "costly": ("a",), "counts": (5,)},
}


def worded(kind, facts, **options):
    loader = jinja2.PackageLoader("reportgen_templates", ".")
    environment = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, **options)
    return str(environment.get_template("ledger.jinja").module.note(Note(kind, facts)))


@pytest.mark.parametrize("kind", FACTS)
def test_each_kind_is_a_sentence_in_any_environment_and_names_only_real_settings(kind):
    text = worded(kind, FACTS[kind])
    assert re.fullmatch(r"[A-Z].*\.", text)
    assert text == worded(kind, FACTS[kind], autoescape=True, trim_blocks=True, lstrip_blocks=True)
    assert set(re.findall(r"(?:Set|in|or) “([a-z_]+)”", text)) <= set(DataSettings.model_fields)


def test_a_long_list_is_cut_short_with_a_count():
    facts = {
        "rows": tuple(range(1, 2001)),
        "total": 3000,
        "costly": ("a", "b"),
        "counts": (1999, 5),
    }
    assert worded("incomplete_rows", facts) == (
        "Of 3,000 rows, 2,000 were set aside for missing values in a (1,999) and b (5): data rows "
        "1, 2, 3, 4, 5, 6, 7, 8 and 1,992 more. That is most of the data: list the emptiest "
        "candidates in “exclude” to keep more rows."
    )


def test_names_are_escaped_once_and_only_where_the_environment_asks():
    facts = {"columns": ("<b> &",)}
    assert "Column <b> & holds" in worded("id", facts)
    assert "Column &lt;b&gt; &amp; holds" in worded("id", facts, autoescape=True)


def test_a_later_file_is_not_offered_a_setting_that_applies_to_the_data_file_alone():
    assert "header_line" in worded("text_above", ROWS)
    assert worded("text_above", ROWS | {"use": "new rows", "file": "new.csv"}) == (
        "For the new rows in new.csv: Lines 3 and 4, above the header, were skipped."
    )
