from dataclasses import replace

import pytest

from gbfs.data import DataFile
from gbfs.export.methods import methods_paragraph
from gbfs.export.rows import training_rows_of
from gbfs.model.parameters import SETTINGS

FILES = ("first.csv", slice(20, 140)), ("second.csv", slice(140, 190))


@pytest.mark.parametrize("name", SETTINGS)
def test_the_methods_state_every_setting(result, name):
    declared, now = SETTINGS[name], getattr(result.recipe.settings, name)
    other = next((word for word in declared.words if word != now), min(7, declared.high))
    changed = replace(result, recipe=result.recipe.with_settings(**{name: other}))
    assert methods_paragraph(changed) != methods_paragraph(result)


def test_a_second_files_rows_are_not_counted_as_the_firsts(source, table):
    first, second = (DataFile(name, table[rows].to_csv(index=False).encode()) for name, rows in FILES)
    dataset = replace(source, file=first, validation=second).dataset()
    assert training_rows_of(dataset) == "the 120 training rows in first.csv"


def test_the_methods_say_how_the_price_was_chosen_and_how_q_was_found(result_of, source):
    result = result_of(source, mu="best", n_estimators=10, learning_rate=0.5)
    text = methods_paragraph(result)
    assert f"within the training rows, and μ = {result.model.mu_:.4g} nats" in text
    assert f"least gain of {result.model.min_split_gain_:g} nats" in text and "a linear term" in text
    assert "q-values were estimated on 598 rows" in text
