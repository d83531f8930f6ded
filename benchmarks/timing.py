"""Timing a call, and printing the rows of a Markdown table."""

import time


def timed(function, *arguments, patience=1.0):
    """The best time of as many runs as fit in `patience` seconds, and the last result."""
    times = []
    while not times or (sum(times) < patience and len(times) < 7):
        start = time.perf_counter()
        result = function(*arguments)
        times.append(time.perf_counter() - start)
    return min(times), result


def rounded(value):
    return f"{float(f'{value:.2g}'):,g}"


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_heading(*cells):
    print_row(*cells)
    print("|---" * len(cells) + "|")
