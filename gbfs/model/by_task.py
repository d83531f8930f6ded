"""The estimator for each task."""

from typing import Any

from gbfs.model.estimators import GBFSClassifier, GBFSRegressor
from gbfs.model.survival import GBFSSurvival
from gbfs.model.tasks import Task

Model = GBFSClassifier | GBFSRegressor | GBFSSurvival

ESTIMATORS: dict[Task, Any] = {
    estimator.task: estimator for estimator in (GBFSClassifier, GBFSRegressor, GBFSSurvival)
}
