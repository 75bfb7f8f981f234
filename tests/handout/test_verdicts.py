import pytest

from reportgen.handout import verdicts
from reportgen.handout.problems.prediction import Judged
from reportgen.selection.printed import PrintedTable
from reportgen.stats.ftest import f_test
from tests.handout.making import TABLE, documents, problems


@pytest.fixture(scope="module")
def table() -> PrintedTable:
    return documents(TABLE + problems("criteria")).variant.problems[0].posed


@pytest.mark.parametrize(
    ("bars", "taken_by", "nearest"),
    [((1, 1.5), ("aic", "bic"), 1.5), ((1, 2), ("aic",), 1), ((3, 2), (), 2)],
)
def test_a_criterion_takes_a_term_whose_f_is_above_its_threshold(table, bars, taken_by, nearest):
    test = f_test(table.fit((0,)), table.fit((0, 1)))  # (39.97 − 32.56)/(32.56/7) = 1.59
    found = verdicts.admission(test, dict(zip(("aic", "bic"), bars, strict=True)))
    assert (found.taken_by, found.nearest_bar) == (taken_by, nearest)


def test_a_cooks_distance_of_one_is_still_within_the_limit():
    assert [verdicts.is_influential(cooks) for cooks in (1.0, 1.001)] == [False, True]


def test_only_a_tie_for_first_place_is_shared():
    def shared(*values):
        return verdicts.best_is_shared([Judged(None, value, 0) for value in values])

    assert (shared(0.9, 0.5, 0.9), shared(0.5, 0.5, 0.9)) == (True, False)


@pytest.mark.parametrize(("rows", "printed"), [(15, True), (16, False)])
def test_a_sheet_prints_up_to_fifteen_rows(rows, printed):
    toml = f'[givens.g]\nlesson = "agreement"\nn = {rows}\n' + problems("test_error")
    assert ("<table" in documents(toml).body("sheet")) == printed


def test_a_data_file_is_described_once():
    toml = '[givens.g]\nlesson = "agreement"\n' + problems("prediction", "test_error", "analysis")
    body = documents(toml).body("sheet")
    assert (body.count("data.csv"), body.count("same data as Problem&nbsp;2")) == (1, 1)
