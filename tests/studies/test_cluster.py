import subprocess
import sys
import threading

import joblib
import pandas as pd
import pytest
from distributed import Client, LocalCluster, get_task_stream

from gbfs import GBFSClassifierCV
from gbfs.studies import best_set, drop_each, final_result, mu_path, selection_stability
from gbfs.studies.compare import compare
from gbfs.studies.comparison import Plan
from gbfs.validation.progress import fits_at_once, spread


def run_all(recipe):
    model = GBFSClassifierCV(mus=3, cv=2, n_estimators=10).fit(recipe.dataset.X, recipe.dataset.y)
    return [
        mu_path(recipe, 4, n_folds=2).table,
        drop_each(recipe, n_folds=2).table,
        best_set(recipe, budget=10, n_folds=2).table,
        selection_stability(recipe, 4).table,
        final_result(recipe, 2, n_folds=2).folds,
        model.cv_results_,
    ]


def assert_same(tables, others):
    for table, other in zip(tables, others, strict=True):
        pd.testing.assert_frame_equal(table, other, check_exact=True)


def run_comparison(recipe):
    result = compare(Plan.of(recipe, ks=[1, 3], n_folds=2), ["L1 logistic", "Random forest", "mRMR"])
    assert len(result.finished) >= 4 and not result.failures
    return [pd.DataFrame(result.selections).drop(columns="seconds")]


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(processes=True, **options) as cluster:
        yield cluster


@pytest.mark.parametrize("run", [run_all, run_comparison])
@pytest.mark.slow
def test_a_dask_cluster_of_separate_processes_gives_the_local_results(cluster, priced, run):
    local = run(priced)
    with Client(cluster), get_task_stream() as tasks, joblib.parallel_config(backend="dask", n_jobs=-1):
        remote = run(priced)
    assert len({task["worker"] for task in tasks.data}) == 2
    assert_same(local, remote)


def test_joblibs_configuration_runs_that_many_at_once():
    both = threading.Barrier(2, timeout=20)

    def meet(_):
        yield both.wait()

    with joblib.parallel_config(n_jobs=2):
        assert set(spread(meet, [(0,), (1,)], None)) - {None} == {0, 1}


def test_a_large_table_gets_several_fits_at_once_unless_told_otherwise():
    assert fits_at_once(None, 10**5) == min(4, joblib.cpu_count())
    assert (fits_at_once(None, 100), fits_at_once(1, 10**6)) == (None, 1)
    with joblib.parallel_config(n_jobs=1):
        assert fits_at_once(None, 10**6) is None


def test_threads_give_the_local_results(priced):
    with joblib.parallel_config(n_jobs=2):
        threaded = run_all(priced)
    assert_same(run_all(priced), threaded)


def test_a_program_ends_cleanly_though_it_leaves_a_study_under_way():
    code = """
from gbfs.data import DEMOS
from gbfs.studies import Recipe, iter_selection_stability
steps = iter_selection_stability(Recipe(DEMOS["sensors"].load()), 10**6, n_jobs=3)
while next(steps).done < 2: pass
"""
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert (ended.returncode, ended.stderr) == (0, "")
