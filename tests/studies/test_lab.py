from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from fraudml import progress
from fraudml.errors import FraudmlError
from fraudml.settings import ModelSpec
from fraudml.studies import cache
from fraudml.studies.cache import FitCache
from fraudml.studies.executors import Attempt, Failure, Inline, local_cores
from fraudml.studies.fits import Fit, run_fit
from fraudml.studies.lab import Lab, succeeded
from tests.markets import make_samples
from tests.studies.jobs import Counting, die, total

SAMPLES = make_samples(firms=100, years=6)
COLUMNS = list(range(10))


def jobs_done(folder, samples=SAMPLES, work=total, jobs=COLUMNS):
    executor = Counting()
    Lab(samples, executor=executor, cache=FitCache(folder)).map("Jobs", work, jobs)
    return executor.done


def a_fit(name="logistic", seed=0, **params):
    lab = Lab(SAMPLES)
    train, test = lab.rows[:300], lab.rows[300:]
    return Fit(ModelSpec(name=name, params=params), seed, train, lab.y[train], test)


def test_a_stopped_step_resumes_where_it_was_and_keeps_its_order(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        Lab(SAMPLES, executor=Counting(4), cache=FitCache(tmp_path)).map("Jobs", total, COLUMNS)
    executor = Counting()
    results = Lab(SAMPLES, executor=executor, cache=FitCache(tmp_path)).map("Jobs", total, COLUMNS)
    assert executor.done == 6
    assert [(result.column, result.name) for result in results] == [(c, f"列{c}") for c in COLUMNS]
    sums = np.concatenate([result.values for result in results])
    np.testing.assert_allclose(sums, np.nansum(SAMPLES.X[:, :10], axis=0), rtol=1e-4)


def test_other_data_reuses_nothing(tmp_path):
    jobs_done(tmp_path)
    X = SAMPLES.X.copy()
    X[-1, -1] = 7
    moved = SAMPLES.keys.with_columns(pl.col("industry").reverse())
    assert jobs_done(tmp_path, make_samples(firms=100, years=6)) == 0
    assert jobs_done(tmp_path, replace(SAMPLES, X=X)) == 10
    assert jobs_done(tmp_path, replace(SAMPLES, keys=moved)) == 10


def test_other_settings_labels_or_code_reuse_nothing(tmp_path, monkeypatch):
    assert jobs_done(tmp_path, work=run_fit, jobs=[a_fit()]) == 1
    relabelled = replace(a_fit(), labels=a_fit().labels[::-1].copy())
    assert jobs_done(tmp_path, work=run_fit, jobs=[a_fit()]) == 0
    assert jobs_done(tmp_path, work=run_fit, jobs=[a_fit(seed=1), a_fit(C=2), relabelled]) == 3
    monkeypatch.setattr(cache, "code_versions", lambda: {"source": "newer"})
    assert jobs_done(tmp_path, work=run_fit, jobs=[a_fit()]) == 1


@pytest.mark.parametrize("length", [0, 2, 200])
def test_a_torn_file_is_fitted_again(tmp_path, length):
    jobs_done(tmp_path)
    file = next(tmp_path.iterdir())
    file.write_bytes(file.read_bytes()[:length])
    assert jobs_done(tmp_path) == 1


def test_only_the_results_that_a_study_used_outlive_it(tmp_path):
    jobs_done(tmp_path)
    kept = FitCache(tmp_path)
    Lab(SAMPLES, cache=kept).map("Jobs", total, [0, 1])
    kept.drop_unused()
    assert jobs_done(tmp_path) == 8


def test_a_failure_has_a_reason_and_is_tried_again(tmp_path):
    results = Lab(SAMPLES, cache=FitCache(tmp_path)).map("Jobs", total, [0, 99])
    assert isinstance(results[1], Failure)
    with pytest.raises(FraudmlError, match="IndexError: index 99"):
        succeeded(results)
    assert jobs_done(tmp_path, jobs=[0, 99]) == 1


def test_a_long_step_says_how_long_it_will_take(capsys):
    class Slow(Inline):
        def run(self, calls, samples, digest):
            return (Attempt(call.position, "done", seconds=60) for call in calls)

    with progress.shown():
        Lab(SAMPLES, executor=Slow()).map("Jobs", total, [0] * 100)
    said = capsys.readouterr().err
    assert "Jobs (100 fits)" in said
    assert "89 fits, about 89 minutes" in said


def test_processes_give_the_numbers_of_one_and_a_killed_one_is_explained():
    fits = [a_fit(name, seed) for name in ("logistic", "tree") for seed in (0, 1)]
    alone = Lab(SAMPLES).map("Fits", run_fit, fits)
    with local_cores(2) as executor:
        lab = Lab(SAMPLES, executor=executor)
        for one, many in zip(alone, lab.map("Fits", run_fit, fits), strict=True):
            np.testing.assert_array_equal(one.scores, many.scores)
        with pytest.raises(FraudmlError, match=r"was killed.*resumes"):
            lab.map("Jobs", die, [0])
