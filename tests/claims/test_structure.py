"""How the rows are found to hang together, with no setting."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from benchmarks.kinds_of_rows import grouped, normal, panel, series
from reportgen.data.structure.sorting import sort_keys
from tests.data import farms


def rng(seed=0):
    return np.random.default_rng(seed)


def design_of(frame, **settings):
    return farms.design_of(frame, "y", **settings)


def found(frame, **settings):
    structure = design_of(frame, **settings).structure
    return structure.dependence.kind, structure.group, structure.time


@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize("label", ["subject_id", "ID", "Patient", "school_code", "firmId"])
def test_an_id_that_repeats_makes_groups_and_is_no_candidate(label, text):
    frame = grouped(6, 0.5, label, text)(rng(), 120).sample(frac=1, random_state=0)
    design = design_of(frame)
    assert (design.structure.group, design.structure.dependence.kind) == (label, "groups")
    assert design.structure.dependence.group_count == frame[label].nunique()
    assert [term.name for term in design.terms] == list("abcde")


def test_an_id_is_found_by_its_values_under_any_name():
    assert found(grouped(6, 0.8, "zq")(rng(), 180)) == ("groups", "zq", None)


@pytest.mark.parametrize("name", ["dose", "age", "school", "rooms"])
def test_a_measure_whose_values_repeat_makes_no_groups(name):
    frame = normal()(rng(), 120).assign(**{name: np.sort(rng().integers(1, 13, 120))})
    frame["y"] += frame[name]
    assert found(frame) == ("independent", None, None)


@pytest.mark.parametrize("written", ["%Y-%m-%d", "%d/%m/%Y", "%b %Y"])
def test_dates_make_the_same_series_in_any_order(written):
    frame = series(0.8)(rng(), 60)
    frame["y"] += frame.b
    frame["date"] = (pd.to_datetime(frame.date) + pd.Timedelta(days=14)).dt.strftime(written)
    orders = (frame, frame[::-1], frame.sample(frac=1, random_state=0))
    reports = [reportgen.analyze(rows, response="y", subsamples=10) for rows in orders]
    for report in reports:
        assert report.design.structure.time == "date"
        assert report.claims.p_values == pytest.approx(reports[0].claims.p_values)
        assert report.validation.rmse == pytest.approx(reports[0].validation.rmse)


def test_an_id_and_years_make_a_panel():
    assert found(panel(15)(rng(), 150)) == ("panel", "firm", "year")


def test_a_year_that_unrelated_rows_share_makes_no_series():
    frame = normal()(rng(), 200).assign(year=rng().integers(1990, 2010, 200))
    assert found(frame) == ("independent", None, None)


def test_serial_correlation_in_the_files_order_makes_a_series():
    assert found(series(0.8, dated=False)(rng(), 100)) == ("series", None, None)


@pytest.mark.parametrize("keys", [["y"], ["b"], ["kind"], ["kind", "y"], ["kind", "b"]])
@pytest.mark.parametrize("ascending", [True, False])
def test_a_sorted_file_is_no_series(keys, ascending):
    frame = normal()(rng(), 150).assign(kind=rng().choice(list("uvw"), 150))
    frame["y"] += frame.b + (frame.kind == "v")
    assert found(frame.sort_values(keys, ascending=ascending))[0] == "independent"


def test_settings_override_what_would_be_found():
    frame = panel(15)(rng(), 150)
    assert found(frame, time=False) == ("groups", "firm", None)
    assert found(frame, group=False, time=False) == ("independent", None, None)
    plain = normal()(rng(), 90).assign(k=np.arange(90) % 9, u=np.arange(90.0))
    assert found(plain, group="k")[1] == "k"
    assert found(plain, time="u") == ("series", None, "u")


@pytest.mark.parametrize("key", ["group", "time"])
def test_the_response_cannot_group_or_order_the_rows(key):
    with pytest.raises(reportgen.ReportgenError, match="is the response"):
        design_of(normal()(rng(), 30), **{key: "y"})


@pytest.mark.parametrize("new_ids", [False, True])
def test_copies_add_no_evidence(new_ids):
    frame = normal()(rng(), 40)
    frame["y"] += 0.8 * frame.b
    copies = pd.concat([frame] * 3).sample(frac=1, random_state=0)
    copies = copies.assign(id=np.arange(120) + 1) if new_ids else copies
    once, thrice = (reportgen.analyze(f, response="y", resample=False) for f in (frame, copies))
    assert thrice.design.structure.dependence.copy_count == 80
    assert thrice.chance.joint_p == pytest.approx(once.chance.joint_p)
    assert thrice.claims.confirmed == once.claims.confirmed == ("b",)


@pytest.mark.parametrize(("values", "columns"), [(2, 4), (2, 10), (5, 4), (5, 6), (12, 3)])
def test_discrete_rows_that_agree_by_coincidence_are_no_copies(values, columns):
    for seed in range(10):
        frame = pd.DataFrame(rng(seed).integers(0, values, (300, columns))).add_prefix("q")
        frame["y"] = frame.q0 + rng(seed + 99).integers(0, 3, 300)
        assert design_of(frame).structure.dependence.copy_count == 0


def test_a_holdout_takes_whole_groups():
    frame = grouped(6, 0.5, "subject")(rng(), 120)
    design = design_of(frame, holdout=0.25)
    trained, tested = (set(frame.subject[r.numbers - 1]) for r in (design.rows, design.held_out))
    assert tested
    assert trained.isdisjoint(tested)


def test_a_holdout_takes_the_end_of_a_series_that_is_saved_newest_first():
    design = design_of(series(0.8)(rng(), 80)[::-1], holdout=0.25)
    assert sorted(design.held_out.numbers) == list(range(1, 21))


@pytest.mark.parametrize("last_key", [[], ["y"]])
def test_a_file_sorted_by_several_factors_that_interact_is_no_series(last_key):
    for seed in range(5):
        factors = {name: rng(seed + j).choice(list("uvw"), 200) for j, name in enumerate("fgh")}
        frame = pd.DataFrame(factors).assign(y=rng(seed + 9).normal(size=200))
        frame["y"] += rng(seed).normal(size=27)[frame.groupby(list("fgh")).ngroup()]
        assert found(frame.sort_values([*"fgh", *last_key]))[0] == "independent"


@pytest.mark.parametrize("zeros_first", [True, False])
def test_a_file_that_keeps_its_zeros_apart_is_no_series(zeros_first):
    frame = normal()(rng(), 300).assign(y=rng(1).negative_binomial(1, 0.4, 300))
    filed = frame.sort_values("y", key=lambda y: y > 0, ascending=zeros_first, kind="stable")
    assert found(filed)[0] == "independent"


def test_a_file_in_two_classes_of_the_response_is_no_series():
    frame = normal()(rng(), 300)
    assert found(frame.sort_values("y", key=lambda y: y > 0.4, kind="stable"))[0] == "independent"


@pytest.mark.parametrize("late", [[], ["no", "yes", "no"]])
def test_a_table_of_counts_that_is_written_out_row_by_row_is_no_series(late):
    outcome = [*np.repeat(["yes", "no", "yes", "no"], [330, 1910, 130, 2140]), *late]
    arm = np.repeat(["treated", "control"], [2240, 2270 + len(late)])
    assert found(pd.DataFrame({"arm": arm, "y": outcome}))[0] == "independent"


def test_an_unreplicated_factorial_in_standard_order_is_no_series():
    frame = pd.MultiIndex.from_product([range(4)] * 3, names=list("fgh")).to_frame(index=False)
    frame["y"] = (frame.f - 1.5) * (frame.g - 1.5) * (4 + frame.h) + rng().normal(size=64)
    assert found(frame)[0] == "independent"


def test_a_file_sorted_by_a_score_that_it_omits_is_no_series():
    frame = pd.DataFrame(rng().integers(0, [2, 2, 12], (1500, 3)), columns=["f", "g", "age"])
    frame["y"] = rng(1).poisson(3 + 5 * frame.f)
    influence = (frame.y - 3.1 - 5 * frame.f) * (frame.age - 4.3 + frame.g / 3)
    assert found(frame.iloc[influence.argsort()])[0] == "independent"


def test_a_series_of_a_few_whole_numbers_is_still_one():
    assert found(series(0.9, dated=False)(rng(), 600)[["y", "a"]].round())[0] == "series"


def test_dated_answers_from_groups_of_mostly_one_row_are_no_panel():
    frame = series(0)(rng(), 120).assign(job=[f"job {n}" for n in rng().zipf(1.25, 120)])
    assert found(frame) == ("groups", "job", None)


def test_sort_keys_come_outermost_first():
    for seed in range(20):
        columns = rng(seed).integers(0, [2, 3, 4, 10**6, 10**6], (400, 5)) * 1.0
        keys = [*rng(seed).permutation(3)[: seed % 4], 3]
        columns = columns[np.lexsort(columns[:, keys[::-1]].T)]
        assert np.array_equal([key.values for key in sort_keys(columns)], columns[:, keys].T)


def test_a_series_that_is_kept_by_season_is_still_one():
    frame = series(0.8, dated=False)(rng(), 312).assign(phase=np.arange(312) // 4 % 13)
    assert found(frame.assign(strike=np.arange(312) // 17 % 2))[0] == "series"


def coded(values, letter="L"):
    return [f"{letter}{value:02}" for value in values]


def test_coded_factors_that_cross_each_other_are_candidates():
    factors = {name: coded(rng(j).integers(0, 40, 500)) for j, name in enumerate("fgh")}
    frame = normal()(rng(9), 500).assign(**factors)
    for rows in (frame, frame.sort_values("f")):
        design = design_of(rows)
        assert design.structure.group is None
        assert [term.name for term in design.terms] == list("abcdefgh")


def test_coded_levels_are_subjects_if_they_have_traits_of_their_own():
    subject = rng().permutation(np.repeat(np.arange(20), 15))
    frame = normal()(rng(), 300).assign(zq=coded(subject, "S"))
    assert found(frame)[1] is None
    assert found(frame.assign(sex=np.where(subject % 2, "f", "m")))[1] == "zq"
    assert found(taller := frame.assign(a=frame.a + rng(1).normal(size=20)[subject]))[1] == "zq"
    assert found(taller.rename(columns={"zq": "variety"}))[1] is None


@pytest.mark.parametrize("name", ["townid", "pig", "zq"])
def test_sorted_ids_with_gaps_between_them_make_groups(name):
    frame = grouped(6, 0.6, name)(rng(), 240)
    assert found(frame.assign(**{name: frame[name] * 7 + 4600}))[1] == name


def test_numbers_that_fix_another_column_in_no_order_are_ids():
    number = rng().integers(1, 41, 200)
    frame = normal()(rng(), 200).assign(zq=number)
    assert found(frame.assign(a=rng(1).normal(size=41)[number]))[1] == "zq"
    assert found(frame.assign(a=number**2))[1] is None


def test_row_numbers_do_not_hide_the_groups_of_a_sorted_file():
    frame = grouped(4, 0, "herd")(rng(), 56)
    assert found(frame.assign(row=np.arange(56) + 1))[1] == found(frame)[1] == "herd"


def test_years_of_schooling_that_explain_nothing_are_no_schools():
    years = np.where(rng().uniform(size=300) < 0.4, 12, rng(1).integers(4, 19, 300))
    assert found(normal()(rng(), 300).assign(school=years))[1] is None


def test_a_family_may_be_numbered_136a():
    frame = grouped(4, 0.5, "family")(rng(), 120).astype({"family": str})
    assert found(frame.replace({"family": {"7": "6A"}}))[1] == "family"


def test_decimal_years_have_seasons():
    frame = series(0.5, dated=False)(rng(), 40).assign(time=1955 + np.arange(40) / 4)
    assert design_of(frame).structure.dependence.seasons.tolist() == [0, 1, 2, 3] * 10


def test_a_series_with_a_change_of_regime_is_still_one():
    frame = series(0.8, dated=False)(rng(), 100).assign(after=np.arange(100) // 40)
    assert found(frame)[0] == "series"


def test_a_few_trees_that_are_each_followed_are_groups():
    frame = normal()(rng(), 35).assign(tree=np.repeat(np.arange(1, 6), 7))
    assert found(frame)[1] == "tree"


@pytest.mark.parametrize("response", ["y", "low"])
def test_rare_flags_in_a_sorted_file_make_no_series(response):
    for seed in range(10):
        flags = pd.DataFrame(rng(seed).uniform(size=(190, 5)) < 0.15).add_prefix("f") * 1.0
        weight = rng(seed + 50).normal(size=190) - flags.sum(axis=1) / 2
        frame = flags.assign(age=rng(seed).normal(size=190), y=weight).sort_values("y")
        frame = frame if response == "y" else frame.assign(weight=frame.y, y=(frame.y < -1) * 1)
        excluded = [] if response == "y" else ["weight"]
        assert found(frame, exclude=excluded)[0] == "independent"


def test_a_few_countries_of_origin_are_a_factor():
    origin = np.repeat(list("ABCDEFGH"), [26, 19, 7, 3, 2, 1, 1, 1])
    assert found(normal()(rng(), 60).assign(country=rng().permutation(origin)))[1] is None


def test_a_table_that_is_written_out_cell_by_cell_is_no_series():
    child = rng().normal(68, 2.5, 900).round()
    frame = pd.DataFrame({"child": child, "y": (0.3 * child + rng(1).normal(48, 1.6, 900)).round()})
    assert found(frame.sort_values(["child", "y"], ascending=[True, False]))[0] == "independent"
