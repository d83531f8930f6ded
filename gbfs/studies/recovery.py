"""On generated data: how well the selection matches the features that the target was made from."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from gbfs.model.story import Story


def recovery(story: Story, truth: Collection[str]) -> pd.DataFrame:
    """A row per tree: the features `selected` by then, the `true` ones among them, and the two ratios."""
    trees = np.arange(story.trees + 1)
    admitted = sorted(entry.tree for entry in story.admissions)
    found = sorted(entry.tree for entry in story.admissions if entry.feature in truth)
    selected, true = (pd.Series(np.searchsorted(at, trees, "right")) for at in (admitted, found))
    return pd.DataFrame(
        {
            "tree": trees,
            "selected": selected,
            "true": true,
            "precision": true / selected,
            "recall": true / len(truth),
        }
    )
