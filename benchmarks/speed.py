"""Time GBFS beside LightGBM, XGBoost and CatBoost, from a table in memory to a fitted model.

python -m benchmarks.speed --data DIR [--only WORD ...] [--mu 8] [--enough 5] [--loss-seconds 60]
"""

import argparse
import multiprocessing
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.peers import PEERS, fit_gbfs, held_out_loss
from benchmarks.tables import (
    CLASSIFICATION_SETS,
    REGRESSION_SETS,
    SHAPES,
    generated,
    generated_sparse,
    public,
)
from benchmarks.timing import print_heading, print_row, rounded, timed


def measure(fit, job, mu, patience=1.0, on_fit=lambda: None):
    """Seconds to fit, and the held-out loss."""
    seconds, predict = timed(lambda: (fit(job, mu), on_fit())[0], patience=patience)
    return seconds, held_out_loss(job, predict(job.X_test))


def report(name, job, mu, patience, pipe):
    pipe.send("started")
    pipe.send(measure(PEERS[name], job, mu, patience, lambda: pipe.send("fitted")))


def measure_peer(name, job, mu, limit=None, patience=1.0):
    """`measure` in a process of its own. None if one fit takes more than `limit` seconds."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=report, args=(name, job, mu, patience, theirs))
    process.start()
    theirs.close()
    message = ours.recv()
    if ours.poll(limit):
        while isinstance(message, str):
            message = ours.recv()
    process.kill()
    return None if isinstance(message, str) else message


def compare(name, make_job, options):
    job = make_job(0)
    ours = measure(fit_gbfs, job, options.mu)
    coupled, *others = PEERS
    peers, enough = {coupled: measure_peer(coupled, job, options.mu)}, options.enough * ours[0]
    for peer in others:
        limit = 0.5 + min(enough, *(result[0] for result in peers.values()))
        if result := measure_peer(peer, job, options.mu, limit):
            peers[peer] = result
    seconds = min(result[0] for result in peers.values())
    losses = [(ours[1], peers[coupled][1])]
    for seed in range(1, min(30, int(options.loss_seconds / peers[coupled][0]))):
        job = make_job(seed)
        theirs = measure_peer(coupled, job, options.mu, patience=0)[1]
        losses.append((held_out_loss(job, fit_gbfs(job, options.mu)(job.X_test)), theirs))
    loss, coupled_loss = np.mean(losses, axis=0)
    exact = seconds <= enough + 0.5 or len(peers) == len(PEERS)
    lead = f"{seconds / ours[0]:.1f}×" if exact else f"over {options.enough:g}×"
    print_row(name, rounded(ours[0]), lead, f"{loss / coupled_loss - 1:+.1%}".replace("-", "−"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="*", default=[""])
    parser.add_argument("--mu", type=float, default=8.0)
    parser.add_argument("--enough", type=float, default=np.inf, help="stop a peer that is this much slower")
    parser.add_argument("--loss-seconds", type=float, default=60, help="LightGBM's time for up to 30 seeds")
    options = parser.parse_args()
    jobs = {
        f"{kind} {n_rows:,} × {n_columns:,}": partial(generated, kind, n_rows, n_columns)
        for kind in ("binary", "regression", "classes", "frame", "bags")
        for n_rows, n_columns in SHAPES
    }
    jobs |= {
        f"set {name}": partial(public, options.data, name) for name in CLASSIFICATION_SETS + REGRESSION_SETS
    }
    jobs["sparse 20,000 × 100,000"] = partial(generated_sparse, 20_000, 100_000, 0.001)
    warm_up = generated("binary", *SHAPES[0], 0)
    fit_gbfs(warm_up, options.mu)(warm_up.X_test)
    print_heading("table", "GBFS, seconds", "faster than the fastest peer", "held-out loss")
    for name, make_job in jobs.items():
        if any(word in name for word in options.only):
            compare(name, make_job, options)


if __name__ == "__main__":
    main()
