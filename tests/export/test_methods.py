from dataclasses import replace

import pytest

from gbfs import __version__
from gbfs.data import DataFile
from gbfs.export.rows import training_rows_of
from gbfs.model.parameters import SETTINGS, Settings
from gbfs.studies import Recipe, final_result
from gbfs.words import amount

FILES = ("first.csv", slice(20, 140)), ("second.csv", slice(140, 190))


@pytest.mark.parametrize("name", sorted(SETTINGS.keys() - {"mu"}))
def test_the_methods_state_every_setting(final, name):
    declared, now = SETTINGS[name], getattr(final.recipe.settings, name)
    other = next((word for word in declared.words if word != now), min(7, declared.high))
    listing = replace(final.listing, recipe=final.recipe.with_settings(**{name: other}))
    assert replace(final, listing=listing).method != final.method


def test_a_second_files_rows_are_not_counted_as_the_firsts(source, table):
    first, second = (DataFile(name, table[rows].to_csv(index=False).encode()) for name, rows in FILES)
    dataset = replace(source, file=first, validation=second).dataset()
    assert training_rows_of(dataset) == "the 120 training rows in first.csv"


def test_the_methods_say_how_the_price_was_chosen_and_how_q_was_found(final):
    assert f"μ = {amount(final.model.mu_)}, was chosen among" in final.method
    assert (
        f"least gain of {final.model.min_split_gain_:g}" in final.method and "a linear term" in final.method
    )
    assert "q-values were estimated on 598 rows" in final.method


def test_the_methods_give_rows_split_settings_seeds_version_and_citation(source):
    dataset = source.choosing(split="group", split_by="patient", seed=5).dataset()
    settings = Settings(2.0, random_state=7, epsilon=0.9, learning_rate=0.3, n_estimators=15)
    text = final_result(Recipe(dataset, settings=settings), n_folds=2, keep_mu=True).method
    for fact in (
        f"GBFS Explorer {__version__}",
        "KDD 2014",
        "598 rows",
        'nested, grouped 2-fold cross-validation (keeping whole groups of "patient")',
        "μ = 2, as given",
        "in up to 3 rounds (ε = 0.9)",
        "λ = 0.4",
        "The seed was 7 for the fits and 5 for the split",
        "jackknife over groups",
    ):
        assert fact in text
