from gbfs.figures.by_tree import loss_figure, score_figure

__all__ = ["loss_figure", "score_figure"]
