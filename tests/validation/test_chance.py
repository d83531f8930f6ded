import numpy as np
import pytest

from gbfs.data.choices import SCORINGS
from gbfs.model.metrics import score
from gbfs.validation.chance import chance_score


@pytest.mark.parametrize("scoring", SCORINGS)
@pytest.mark.parametrize(("counts", "positive"), [((72, 28), 1), ((72, 28), 0), ((10, 60, 30), None)])
def test_guessing_gives_what_one_answer_for_every_row_scores(scoring, counts, positive):
    y = np.repeat(np.arange(len(counts)), counts)
    constant = np.tile(np.divide(counts, 100), (100, 1))
    assert chance_score(scoring, y, positive) == pytest.approx(score(scoring, y, constant, None, positive))
