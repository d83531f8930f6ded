"""The axis of trees. It runs by square root, to give room to the early trees, where most admissions come."""

import math
from dataclasses import dataclass
from typing import Any, Self

from gbfs.figures.style import GUTTER, fixed_range, note
from gbfs.studies.story import Story

_ROUND = (0, 1, 2, 5, 10, 25, 50, 100, 200, 500, 1000)
MARGIN = {"l": 48, "r": GUTTER, "t": 56, "b": 24}

# In the gutter, where it takes no height from the chart.
AXIS_NAME = note(
    "trees", xref="paper", x=1, xanchor="left", xshift=16, yref="paper", y=0, yanchor="top", yshift=1
)


@dataclass(frozen=True)
class TreeAxis:
    span: int

    @classmethod
    def for_story(cls, story: Story, most_trees: int) -> Self:
        if story.stop_reason is None:
            return cls(most_trees)
        needed = max(story.trees + story.refused_a_tree, 5)
        return cls(min([most_trees, *(span for span in _ROUND if span >= needed)]))

    @staticmethod
    def place(tree: float) -> float:
        return round(math.sqrt(tree), 3)

    def layout(self) -> dict[str, Any]:
        end, ticks = self.place(self.span), [0]
        for tree in _ROUND:
            if tree <= self.span and self.place(tree) - self.place(ticks[-1]) > end / 15:
                ticks.append(tree)
        return fixed_range(0, end * 1.01) | {
            "tickvals": [self.place(tree) for tree in ticks],
            "ticktext": [str(tree) for tree in ticks],
            "tickangle": 0,
        }
