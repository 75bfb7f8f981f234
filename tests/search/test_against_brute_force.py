from math import inf
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.search import driver, engine, rows, search, winner, workspace
from reportgen.stats.criteria import CRITERIA
from reportgen.stats.fit import Undefined
from tests.search.brute import FEATURES, random_case

seeds = st.integers(0, 10**6)
features = st.sets(st.sampled_from(FEATURES), max_size=5)
methods = pytest.mark.parametrize("most_terms", [12, -1], ids=["enumerating", "branching"])


def assert_right(case, keep=3):
    found = search(case.observations(), case.space, keep=keep)
    assert found.subsets.proven
    expected = [model for size in case.by_size(keep) for model in size]
    assert [(f.subset, f.p) for f in found.subsets.by_size] == [(m.subset, m.p) for m in expected]
    assert [f.ss_res for f in found.subsets.by_size] == pytest.approx([m.ss_res for m in expected])
    for key, best in found.winners.items():
        ranking = [model.subset for model in case.ranking(key)[:5]]
        if not ranking:
            assert isinstance(best, Undefined)
            continue
        assert best.proven
        assert best.limit == best.value
        order = [fit.subset for fit in (best.fit, *best.rivals)]
        if key == "press" and len(case.y) < 15:
            # With leverages close to 1, rounding in PRESS is wider than a tie.
            values = [case.models[subset].press for subset in ranking]
            assert [case.models[subset].press for subset in order] == pytest.approx(values, 1e-7)
        else:
            assert order == ranking, key


@methods
@settings(max_examples=100)
@given(seeds, features)
def test_every_result_is_that_of_fitting_all_subsets(most_terms, seed, features):
    with patch.object(driver, "MOST_TERMS", most_terms):
        assert_right(random_case(seed, features))


@settings(max_examples=100)
@given(seeds, features, st.sampled_from([0.25, 1e-5]))
def test_criteria_that_share_a_proof_or_a_part_of_one_get_the_same_results(seed, features, share):
    with patch.multiple(driver, MOST_TERMS=-1, HARD_PROOF=-1, JOINT_SHARE=share):
        assert_right(random_case(seed, features))


@methods
@given(seeds, features, st.sampled_from(list(CRITERIA)))
def test_a_winner_alone_is_that_of_fitting_all_subsets(most_terms, seed, features, key):
    case = random_case(seed, features)
    with patch.object(driver, "MOST_TERMS", most_terms):
        found = winner(case.observations(), case.space, key)
    if ranking := case.ranking(key):
        assert (found.fit.subset, found.proven) == (ranking[0].subset, True)
    else:
        assert isinstance(found, Undefined)


@settings(max_examples=25)
@given(seeds, features)
def test_stopping_and_resuming_at_every_step_loses_nothing(seed, features):
    with (
        patch.object(driver, "MOST_TERMS", -1),
        patch.multiple(engine, SHORTEST_ROUND=0.002, LONGEST_ROUND=0.02),
        patch.object(workspace, "STACK_CELLS", 1000),
    ):
        assert_right(random_case(seed, features))


@methods
@given(seeds, features)
def test_press_is_exact_when_most_rows_are_only_summarised(most_terms, seed, features):
    case = random_case(seed, features)
    with (
        patch.object(driver, "MOST_TERMS", most_terms),
        patch.multiple(rows, FEW_ROWS=16, SMALL_LEVERAGE=0.6),
    ):
        found = winner(case.observations(), case.space, "press")
    if ranking := case.ranking("press"):
        assert (found.fit.subset, found.proven) == (ranking[0].subset, True)
        assert found.value == pytest.approx(ranking[0].press)


@settings(max_examples=60)
@given(seeds, features, st.sampled_from([0.01, 0.5, 2, 5, 15]))
def test_what_a_search_claims_is_true_on_any_budget(seed, features, budget):
    case = random_case(seed, features)
    obs = case.observations()
    with patch.object(driver, "MOST_TERMS", -1), patch.object(engine, "LONGEST_ROUND", 0.01):
        found = search(obs, case.space, keep=1, budget=budget)
    best = {len(models[0].subset): models[0] for models in case.by_size(1)}
    for size in found.subsets.sizes:
        fit, truth = size.fits[0], best[size.fits[0].size]
        assert case.allows(case.models[fit.subset])
        assert size.floor <= truth.ss_res * (1 + 1e-7)
        assert not size.proven or fit.subset == truth.subset
    for key, claim in found.winners.items():
        if ranking := case.ranking(key):
            truth = CRITERIA[key].value(obs.fit(ranking[0].subset), obs)
            assert case.allows(case.models[claim.fit.subset])
            assert not claim.proven or claim.fit.subset == ranking[0].subset
            sign = -1 if CRITERIA[key].maximise else 1
            limit, truth = (
                -inf if isinstance(v, Undefined) else sign * v for v in (claim.limit, truth)
            )
            assert limit <= truth + 1e-7


@methods
def test_a_large_keep_lists_every_subset(most_terms):
    with patch.object(driver, "MOST_TERMS", most_terms):
        assert_right(random_case(1, {"factors"}, terms=6), keep=1000)


@pytest.mark.parametrize(
    "features",
    [{"factors", "hierarchy"}, {"dependent", "weights"}],
    ids=lambda traits: "-".join(sorted(traits)),
)
def test_thirteen_terms_go_to_the_compiled_search_and_agree(features):
    assert_right(random_case(7, features, terms=13))
