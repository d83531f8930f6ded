import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numba.core import caching

from gbfs import GBFSClassifier, GBFSRegressor
from gbfs.core import jit
from gbfs.core.jit import KERNELS
from gbfs.model import warmup
from gbfs.studies.market import market

SMALL_FITS = """
import numpy as np, pandas as pd
from scipy import sparse
from gbfs import GBFSClassifier, GBFSRegressor
random = np.random.default_rng(0)
X = random.normal(size=(120, 7))
y = 3 * X[:, 0] * X[:, 1] + X[:, 2]
X[:, 3] *= X[:, 3] > 1.3
X[::9, 2] = np.nan
frame = pd.DataFrame(X).assign(level=list("abcd") * 30)
settings = dict(mu=0.5, n_estimators=2, max_depth=3, max_bins=8)
print(GBFSRegressor(**settings).fit(sparse.csr_array(X), y).predict(sparse.csr_array(X)).round(6).tolist())
for labels in (y > 0, np.digitize(y, [-1, 1])):
    model = GBFSClassifier(bags={"a": [0, 1], "b": [1, 2]}, **settings)
    print(model.fit(frame, labels).predict(frame).tolist())
"""


def run(code, **variables):
    command = [sys.executable, "-c", code]
    result = subprocess.run(command, env=os.environ | variables, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_kernels_stay_in_bounds_and_agree_when_run_as_plain_python():
    assert run(SMALL_FITS, NUMBA_DISABLE_JIT="1") == run(SMALL_FITS)


def test_the_engine_imports_where_no_cache_can_be_written():
    code = "import numba.core.caching as c; c.CacheImpl._locator_classes = []\n"
    code += "import gbfs.model.warmup as w; print(w.is_compiled())"
    assert run(code).strip() == "False"


@pytest.fixture
def start_anew(tmp_path, monkeypatch):
    """Gives a kernel as a new process has it, which is with nothing but its cache in `tmp_path`."""
    monkeypatch.setattr(caching.config, "CACHE_DIR", str(tmp_path))

    def make():
        def _coast(x):
            return 2 * x

        monkeypatch.setattr(jit, "KERNELS", kernels := [])
        monkeypatch.setattr(warmup, "KERNELS", kernels)
        return jit.kernel(_coast)

    return make


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: bytes(len(data))],
    ids=["emptied", "cut short", "zeroed"],
)
def test_a_damaged_cache_file_is_compiled_again_and_mended(start_anew, tmp_path, suffix, damage):
    start_anew()(1)
    [file] = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert start_anew()(2) == 4
    mended = start_anew()
    assert mended(3) == 6 and mended.stats.cache_hits


def test_an_emptied_cache_does_not_count_as_compiled(start_anew, tmp_path):
    start_anew()(1)
    start_anew()
    assert warmup.is_compiled()
    next(tmp_path.rglob("*.nbc")).write_bytes(b"")
    assert not warmup.is_compiled()


def test_a_kernel_runs_though_the_disk_is_full(start_anew, monkeypatch):
    def refuse(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(caching.IndexDataCacheFile, "_open_for_write", refuse)
    assert start_anew()(2) == 4


def test_one_compilation_serves_every_kind_of_fit():
    warmup.warm_up()
    assert warmup.is_compiled()
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(9000, 4))).assign(level=list("abc") * 3000)
    y = X[0] * X[1]
    for model, target in [
        (GBFSRegressor(max_features=2), y),
        (GBFSRegressor(mu=1e9), y),
        (
            GBFSClassifier(bags={"a": [0, 1], "b": [1, 2]}, step="gradient", n_estimators=3),
            np.digitize(y, [-1, 1]),
        ),
    ]:
        list(model.fit(X, target, X[2].abs(), (X, target)).staged_predict(X))
        next(market(model, X, target, sample_weight=X[2].abs()))
    copies = {kernel.__name__: len(kernel.signatures) for kernel in KERNELS}
    assert copies.pop("_encode_dense") <= 2  # float32 and float64
    assert max(copies.values()) == 1, copies
