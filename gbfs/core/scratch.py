"""Working space for one thread's kernels."""

import numpy as np

from gbfs.core.table import CHUNK

RANK_BUCKETS = 1024

SCRATCH = np.dtype(
    [
        # histograms
        ("destination", np.int64, 256),
        ("dense", np.int64, (256, 2)),  # where a column's histogram begins, and its row of codes
        ("picked", np.uint16, CHUNK + 32),
        ("routes", np.uint8, CHUNK + 64),
        ("starts", np.int64, 256),  # of each slot's rows in `picked`
        # splits
        ("g", np.float64, 256),  # of the node, by output
        ("h", np.float64, 256),
        ("weights", np.float64, 256),
        ("gains", np.float64, 256),
        ("keys", np.float64, 256),
        ("order", np.int64, 256),
        # partitions and ranks
        ("codes", np.uint8, CHUNK),
        ("trial", np.uint8, CHUNK),
        ("tally", np.float64, 2 * RANK_BUCKETS),
    ]
)
