"""How far the studies' forecasts are from the time that they then take.

python -m benchmarks.forecasts (--table FILE TARGET ... | --data DIR) [--most-seconds 25]
"""

import argparse
import time

from benchmarks.features import K, parse_options
from benchmarks.timing import print_heading, print_row
from gbfs import studies
from gbfs.studies.forecast import UNDER_WAY, seconds_left

STUDIES = {
    studies.mu_path: lambda case: (case.recipe, {}),
    studies.selection_stability: lambda case: (case.recipe, {}),
    studies.drop_each: lambda case: (case.recipe, {}),
    studies.best_set: lambda case: (case.recipe, {"budget": K}),
    studies.bags_alone: lambda case: (case.bagged, {}),
    studies.shuffle_test: lambda case: (case.bagged, {}),
    studies.final_result: lambda case: (case.recipe, {}),
    studies.permutation_test: lambda case: (case.recipe, {"n_shuffles": 19}),
}


def ratios(study, recipe, options, limit):
    """Forecast over time taken: before the start, and then the lowest and highest once it is under way."""
    forecast, start, done, totals = study.seconds(recipe, **options), time.perf_counter(), 0, []
    for progress in study.run(recipe, **options):
        if (spent := time.perf_counter() - start) > limit:
            return f"over {limit:g} s"
        if progress.done > done and progress.share_done >= UNDER_WAY:
            totals.append(spent + seconds_left(forecast, spent, progress.share_done))
        done = progress.done
    return f"{forecast / spent:.1f}, then {min(totals) / spent:.1f} to {max(totals) / spent:.1f}"


def main():
    options, cases = parse_options(argparse.ArgumentParser(description=__doc__))
    print_heading("forecast / time taken", *(case.file.stem for case in cases))
    for study, given in STUDIES.items():
        print_row(study.name, *(ratios(study, *given(case), options.most_seconds) for case in cases))


if __name__ == "__main__":
    main()
