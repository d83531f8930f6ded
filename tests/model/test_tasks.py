import json
import pickle

import numpy as np
import pandas as pd
import pytest

from gbfs.data import DEMOS
from gbfs.model.by_task import ESTIMATORS
from gbfs.model.tasks import CLASSIFICATION, TASKS


@pytest.mark.parametrize("metric", CLASSIFICATION.metrics, ids=lambda metric: metric.name)
@pytest.mark.parametrize(("counts", "positive"), [((72, 28), 1), ((72, 28), 0), ((10, 60, 30), None)])
def test_guessing_gives_what_one_answer_for_every_row_scores(metric, counts, positive):
    y = pd.Series(np.repeat(np.arange(len(counts)), counts))
    constant = pd.DataFrame(np.tile(np.divide(counts, 100), (100, 1)))
    assert metric.chance(y, positive) == pytest.approx(metric.score(y, constant, positive))


def test_a_task_is_compared_printed_and_saved_as_its_name():
    dataset = DEMOS["diabetes"].load()
    assert (dataset.task, dataset.scoring) == ("regression", "r2")
    assert json.dumps(dataset.task) == '"regression"'
    assert f"{dataset.task} {dataset.task!r}" == "regression 'regression'"
    assert pickle.loads(pickle.dumps(dataset.task)).metrics == dataset.task.metrics


@pytest.mark.parametrize("task", [task for task in TASKS.values() if not task.is_censored])
def test_an_ideal_prediction_is_perfect_by_its_loss_and_its_metrics(task):
    y = task.checked(pd.Series(np.arange(60) % 3, name="y"))
    X = np.arange(60.0)[:, None]
    made = task.predict(ESTIMATORS[task](n_estimators=1).fit(X, y), X)
    ideal = pd.DataFrame(task.ideal(y.to_numpy(), made), columns=made.columns, dtype=float)
    assert task.loss(y, ideal) == 0 < task.loss(y, made)
    assert {metric.score(y, ideal) for metric in task.metrics} == {1}
