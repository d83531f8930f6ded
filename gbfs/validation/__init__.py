"""The statistics of held-out scores: what guessing gives, intervals, and means over folds."""
