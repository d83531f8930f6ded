from typing import Any


def chance_on(dataset: Any, tested: Any) -> float:  # going
    return dataset.chance(tested)
