import math

import numpy as np
import pytest
from scipy import stats

from benchmarks.intervals import (
    RATES,
    SHAPES,
    difference_coverage,
    false_alarms,
    rate_coverage,
    score_coverage,
)
from mineyard.scoring.statistics import (
    Z,
    mean_rate_interval,
    mean_score_interval,
    mover,
    paired_difference,
    signed,
    wilson,
)


def scipy_wilson(wins, trials):
    return tuple(stats.binomtest(wins, trials).proportion_ci(method="wilson"))


@pytest.mark.parametrize(("wins", "trials"), [(3, 3), (0, 3), (1, 3), (0, 1), (81, 263), (1, 29), (19, 20)])
def test_one_task_has_scipys_wilson_interval(wins, trials):
    expected = pytest.approx(scipy_wilson(wins, trials), abs=1e-12)
    assert wilson(wins / trials, trials) == expected
    assert mean_rate_interval([wins / trials], [trials]) == expected


def test_mover_is_newcombes_hybrid_score_interval():
    """His worked example of 56/70 less 48/80 gives 0.0524 to 0.3339. Here one rate is reversed."""
    low, high = mover([56 / 70, 32 / 80], [scipy_wilson(56, 70), scipy_wilson(32, 80)])
    assert (2 * low - 1, 2 * high - 1) == pytest.approx((0.0524, 0.3339), abs=5e-5)


def test_cells_that_all_agree_still_get_a_width():
    reach = (1 - scipy_wilson(3, 3)[0]) / 2
    assert mean_rate_interval([1] * 4, [3] * 4) == pytest.approx((1 - reach, 1))
    assert mean_rate_interval([0] * 4, [3] * 4) == pytest.approx((0, reach))


def test_tasks_with_one_seed_each_are_no_surer_than_one_task_with_as_many():
    low, high = mean_rate_interval([1, 0] * 20, [1] * 40)
    assert (low, high) == pytest.approx(scipy_wilson(20, 40), abs=0.003)


@pytest.mark.parametrize("rate", [0.05, 0.5, 0.95])
@pytest.mark.parametrize("tasks", [4, 13])
def test_a_suites_interval_covers_about_95_percent_with_three_seeds(tasks, rate):
    assert 0.925 < rate_coverage([rate] * tasks, 3, 1500) < 0.985


@pytest.mark.parametrize(("tasks", "seeds"), SHAPES)
def test_a_scores_interval_covers_92_percent_in_every_case_of_the_manual(tasks, seeds):
    for least, most in RATES.values():
        assert score_coverage(np.linspace(least, most, tasks), seeds, 1000) >= 0.92


def test_scores_of_only_0_and_1_get_agresti_and_coulls_interval():
    wins, trials = 700, 1000
    centre = (wins + Z**2 / 2) / (trials + Z**2)
    reach = Z * math.sqrt(centre * (1 - centre) / (trials + Z**2))
    found = mean_score_interval(np.array([[1.0] * wins + [0.0] * (trials - wins)]))
    assert found == pytest.approx((centre - reach, centre + reach), abs=2e-5)


def test_a_scores_interval_is_not_widened_by_how_the_tasks_differ():
    noise = np.random.default_rng(5).uniform(-0.1, 0.1, (2, 50))
    alike, unlike = (mean_score_interval(noise + means) for means in ([[0.5], [0.5]], [[0.1], [0.9]]))
    assert unlike == pytest.approx(alike)
    assert np.ptp(alike) < 0.05


def test_scores_that_all_agree_claim_no_certainty():
    assert mean_score_interval(np.ones((4, 3))) == pytest.approx((0.718, 1), abs=1e-3)
    assert np.ptp(mean_score_interval(np.array([[0.5], [0.5]]))) > 0.7


@pytest.mark.parametrize(("ahead", "behind"), [(5, 0), (6, 0), (9, 2), (7, 7), (40, 61), (700, 640)])
def test_wins_and_losses_get_mcnemars_exact_test(ahead, behind):
    found = paired_difference([np.array([1.0] * ahead + [-1.0] * behind + [0.0] * 10)])
    assert found.p_value == pytest.approx(stats.binomtest(ahead, ahead + behind).pvalue)
    assert found.significant == (found.p_value < 0.05)


def test_the_paired_interval_is_bonett_and_prices():
    ahead, behind, pairs = 7, 4, 30
    up, down = (ahead + 1) / (pairs + 2), (behind + 1) / (pairs + 2)
    reach = stats.norm.ppf(0.975) * math.sqrt((up + down - (up - down) ** 2) / (pairs + 2))
    found = paired_difference(list(np.array([1.0] * ahead + [-1.0] * behind + [0.0] * 19).reshape(3, 10)))
    assert found.interval == pytest.approx((up - down - reach, up - down + reach))


@pytest.mark.parametrize(("sizes", "tolerance"), [((3, 7), 1e-12), ((20, 25), 0.03)])
def test_scores_get_scipys_sign_flip_test(sizes, tolerance):
    tasks = [np.random.default_rng(size).uniform(-0.4, 0.5, size) for size in sizes]
    terms = np.concatenate([task / len(task) / 2 for task in tasks])
    expected = stats.permutation_test([terms], np.sum, permutation_type="samples", n_resamples=5000, rng=1)
    found = paired_difference(tasks)
    assert found.mean == pytest.approx(expected.statistic)
    assert found.p_value == pytest.approx(expected.pvalue, abs=tolerance)


def test_equal_agents_are_seldom_told_apart():
    assert all(0.005 < share < 0.07 for share in false_alarms([0.5] * 4, 5, 500))
    assert paired_difference([np.zeros(5)]).p_value == 1


@pytest.mark.parametrize("sign", [1, -1])
def test_a_steady_difference_is_found(sign):
    found = paired_difference([np.full(3, sign * 0.2)] * 4)
    assert (found.significant, found.p_value, found.pairs) == (True, 2 / 2**12, 12)
    assert sorted(sign * end for end in found.interval) == pytest.approx([0.0876, 0.3728], abs=1e-4)


def test_the_interval_leaves_out_zero_exactly_when_the_test_says_so():
    random, verdicts = np.random.default_rng(7), []
    for _ in range(400):
        shift, spread = random.uniform(-0.7, 0.7) * random.choice([0.01, 1]), random.choice([0, 0.01, 0.5])
        tasks = [random.normal(shift, spread, size).clip(-1, 1) for size in random.integers(1, 7, 3)]
        for values in (tasks, [task.round() for task in tasks]):
            found = paired_difference(values)
            low, high = found.interval
            assert -1 <= low <= found.mean + 1e-12
            assert found.mean - 1e-12 <= high <= 1
            assert found.significant == (found.p_value < 0.05) == (not low <= 0 <= high)
            verdicts.append(found.significant)
    assert 200 < sum(verdicts) < 600


def test_five_wins_are_too_few_for_the_interval_too():
    found = paired_difference([np.ones(5)])
    assert (found.p_value, found.interval[0] < 0) == (0.0625, True)


def test_a_p_too_small_for_a_float_still_gives_an_interval():
    assert paired_difference([np.ones(2000)]).interval == pytest.approx((0.997, 1), abs=1e-3)


@pytest.mark.parametrize("rate", [0.5, 0.95])
def test_a_differences_interval_covers_on_the_quick_suite(rate):
    assert min(difference_coverage([rate] * 4, 3, 300)) >= 0.92


def test_an_end_near_zero_is_not_shown_as_zero():
    assert [signed(value, 2) for value in (0.2, 0.004, -0.00031, 0, -1e-17)] == [
        "+0.20",
        "+0.004",
        "-0.0003",
        "+0.00",
        "+0.00",
    ]
