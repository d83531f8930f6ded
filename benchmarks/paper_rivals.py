"""Two selectors that came to be used beside the paper's baselines: Boruta and recursive elimination."""

import numpy as np
from boruta import BorutaPy
from sklearn.ensemble import RandomForestClassifier

from benchmarks import best_k, peers
from benchmarks.tables import Job
from gbfs.studies.baselines.encoding import Numbers
from gbfs.studies.baselines.methods import Method

BORUTA_ROUNDS, BORUTA_TREES = 15, 50


def as_numbers(training):
    """A column for each feature, with text as the number of its level."""
    return Numbers.learn(training.X).read(training.X).astype(np.float32)


def boruta(training):
    """Boruta gives a set of its own size, so its features are ranked: by its verdict, then by importance."""
    forest = RandomForestClassifier(max_depth=7, n_jobs=1)
    selector = BorutaPy(forest, n_estimators=BORUTA_TREES, max_iter=BORUTA_ROUNDS + 1, random_state=0)
    selector.fit(np.nan_to_num(as_numbers(training), nan=-1), training.y)
    importance = np.nanmean(selector.importance_history_, axis=0)
    verdict = np.where(selector.support_, 0, np.where(selector.support_weak_, 1, 2))
    order = np.lexsort((-importance, verdict))
    for k in training.ks:
        yield order[:k]


def elimination(training):
    """It works from the largest k down, so the time at every k is that of reaching the smallest."""
    peers.THREADS, best_k.KS = 1, sorted(training.ks, reverse=True)
    job = Job(X := as_numbers(training), training.y, X[:0], training.y[:0], training.y.max() + 1)
    for _, columns, _ in reversed(list(best_k.recursive_elimination(job))):
        yield columns


RIVALS = [
    Method(name, choose.__doc__, choose, seconds=lambda _: 0)
    for name, choose in (("Boruta", boruta), ("LightGBM RFE", elimination))
]
