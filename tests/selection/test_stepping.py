import numpy as np
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import reportgen
from reportgen.errors import ReportgenError
from reportgen.selection.printed import PrintedTable, select_printed
from reportgen.selection.rule import Rule
from reportgen.selection.stepping import run
from reportgen.stats.space import Space
from tests.tables import awkward, cement, observations, simulated, stand_in_table


def paths(frame, **settings):
    return reportgen.analyze(frame, response="y", resample=False, **settings).selection.paths


def moves(path):
    return [("+" if step.action == "add" else "-") + step.best.term for step in path.moves]


def by_statsmodels(frame, procedure, rule, enter, remove):
    """The procedures written naively, with a fresh fit for every comparison."""
    names = [name for name in frame if name != "y"]

    def fit(terms):
        return smf.ols("y ~ " + " + ".join(["1", *sorted(terms)]), frame).fit()

    def strength(smaller, larger):
        """Above the threshold is for the larger model."""
        if rule in ("aic", "bic"):
            return getattr(fit(smaller), rule) - getattr(fit(larger), rule)
        f, p, _ = fit(larger).compare_f_test(fit(smaller))
        return f if rule == "f" else -p

    enter, remove = {"f": (enter, remove), "p": (-enter, -remove)}.get(rule, (0, 0))
    held, made = set(names if procedure == "backward" else []), []
    while True:
        out = {t: strength(held - {t}, held) for t in held if procedure != "forward"}
        if out and min(out.values()) < remove:
            made.append("-" + min(out, key=out.get))
        else:
            into = {
                t: strength(held, held | {t}) for t in set(names) - held if procedure != "backward"
            }
            if not into or max(into.values()) <= enter:
                return made
            made.append("+" + max(into, key=into.get))
        held ^= {made[-1][1:]}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("procedure", ["forward", "backward", "stepwise"])
@pytest.mark.parametrize(
    ("key", "enter", "remove"), [("f", 4, 3), ("p", 0.1, 0.15), ("aic", 0, 0), ("bic", 0, 0)]
)
def test_moves_match_a_naive_search_with_statsmodels(seed, procedure, key, enter, remove):
    frame = simulated(seed, n=25, slopes=(2, 2, 0.5, 0), rho=0.2)
    frame["x4"] = frame.x1 + frame.x2 + 0.6 * frame.x4
    path = run(procedure, observations(frame), Space.unconstrained(4, 25), Rule(key, enter, remove))
    assert moves(path) == by_statsmodels(frame, procedure, key, enter, remove)


def test_cement_gives_the_published_paths():
    found = paths(cement())
    assert moves(found["stepwise"]) == ["+x4", "+x1", "+x2", "-x4"]
    f_values = [step.best.test.f for step in found["stepwise"].moves]
    assert f_values == pytest.approx([22.80, 108.22, 5.03, 1.86], abs=0.005)
    assert moves(found["backward"]) == ["-x3", "-x4"]


def test_forward_stops_at_the_proxy_and_misses_the_pair():
    found = select_printed(stand_in_table(), Rule())
    forward, backward = found.paths["forward"], found.paths["backward"]
    f_values = [c.test.f for step in forward.steps for c in step.candidates]
    assert f_values == pytest.approx([87.0, 37.9, 13.3, 1.59, 1.33], rel=3e-3)
    assert (forward.terms, backward.terms) == (("x1",), ("x2", "x3"))
    assert found.search.winners["cp"].value == pytest.approx(2.04, abs=0.005)
    assert found.search.winners["bic"].value == pytest.approx(-3.82, abs=0.005)


def test_a_table_with_a_gap_or_a_rise_names_the_entry():
    with pytest.raises(ReportgenError, match="no SS_Res for the model with b"):
        select_printed(PrintedTable(9, "ab", {(): 9, (0,): 4, (0, 1): 1}), Rule())
    with pytest.raises(ReportgenError, match="the model with a, b is 5, above the 4"):
        PrintedTable(9, "ab", {(): 9, (0,): 4, (0, 1): 5})


def test_a_removed_term_returns_when_it_becomes_useful_again():
    subsets = {"": 1000, "a": 500, "b": 600, "c": 700, "d": 990, "ab": 400, "ac": 450, "ad": 495}
    subsets |= {
        "bc": 201,
        "bd": 590,
        "cd": 690,
        "abc": 200,
        "abd": 395,
        "acd": 440,
        "bcd": 150,
        "abcd": 50,
    }
    table = PrintedTable(30, "abcd", {tuple(map("abcd".index, k)): v for k, v in subsets.items()})
    assert moves(select_printed(table, Rule()).paths["stepwise"]) == [
        "+a",
        "+b",
        "+c",
        "-a",
        "+d",
        "+a",
    ]


def test_the_strongest_term_enters_where_p_values_underflow():
    frame = simulated(0, n=20_000, slopes=(1, 2, 3), sigma=0.1)
    path = paths(frame)["forward"]
    assert [c.test.p_value for c in path.steps[0].candidates] == [0, 0, 0]
    assert moves(path) == ["+x3", "+x2", "+x1"]


def test_a_factor_is_ranked_by_p_value_and_held_to_the_tail_of_the_threshold():
    frame = simulated(3, n=60, slopes=(0.6,)).assign(g=np.resize(list("abcdef"), 60))
    frame["y"] += np.resize([1, -1, 0, 0.7, -0.7, 0], 60)
    step = paths(frame)["forward"].steps[0]
    g, x = (smf.ols(f"y ~ {term}", frame).fit() for term in ("g", "x1"))
    assert g.fvalue < x.fvalue
    assert g.f_pvalue < x.f_pvalue
    assert step.best.term == "g"
    assert step.bar == pytest.approx(stats.f.isf(stats.f.sf(4, 1, 54), 5, 54))


@given(st.integers(0, 1000), st.floats(0.01, 6), st.floats(0.01, 20), st.integers(2, 5))
def test_every_model_on_every_path_keeps_the_constraints_and_none_recurs(seed, enter, remove, cap):
    space = Space(((), (), (0, 1), (), (3,)), forced=(3,), max_size=cap, max_p=39)
    source = observations(simulated(seed, slopes=(0.2, 0.2, 2, 0, 1)))
    for procedure in ("forward", "backward", "stepwise"):
        path = run(procedure, source, space, Rule("f", enter, remove))
        visited = [path.start.subset] + [step.best.after.subset for step in path.moves]
        assert len(set(visited)) == len(visited)
        assert path.fit.size <= cap
        for subset in visited:
            assert {3}.union(*(space.parents[term] for term in subset)) <= set(subset)


def test_ties_go_to_the_earlier_column_and_are_recorded():
    step = paths(awkward()["ties"][0])["forward"].steps[0]
    assert (step.best.term, step.ties) == ("x1", ("x2",))


@pytest.mark.parametrize("rule", ["f", "p", "aic", "press"])
def test_no_procedure_keeps_a_copy_or_junk_beside_an_exact_fit(rule):
    frame = awkward()["exact"][0]
    for path in paths(frame.assign(twin=frame.x1), rule=rule).values():
        assert path.terms == ("x1", "x2")


def test_stepping_passes_an_empty_cell_with_degrees_of_freedom_from_rank():
    frame, settings = awkward()["empty cell"]
    last = paths(frame, **settings)["backward"].steps[-1]
    assert {c.term: c.test.df1 for c in last.candidates}["g:h"] == 1
