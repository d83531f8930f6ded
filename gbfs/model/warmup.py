"""Compile the engine before it is needed. That takes a while once; later starts read it from disk."""

import sys
from pathlib import Path

import numpy as np

from gbfs.core.jit import KERNELS, SOURCE_DIGEST
from gbfs.model.estimators import GBFSClassifier


def is_compiled() -> bool:
    """Whether a fit can start without a long compilation. The longest is also the last."""
    last = next((kernel for kernel in KERNELS if kernel.__name__ == "_coast"), None)
    if last is None or last.signatures:  # the JIT is off, or it has run
        return True
    folder = last.stats.cache_path
    pattern = f"*._coast_{SOURCE_DIGEST}-*.py{sys.version_info.major}{sys.version_info.minor}*.nb[ic]"
    sizes = [path.stat().st_size for path in Path(folder).glob(pattern)] if folder else []
    return len(sizes) > 1 and all(sizes)  # an index and its code


def warm_up() -> None:
    """Run every kernel that a fit on a DataFrame needs."""
    X = np.random.default_rng(0).normal(size=(80, 3))
    y = X[:, 0] > 0
    GBFSClassifier(n_estimators=8).fit(X, y, eval_set=(X, y)).predict(X)
