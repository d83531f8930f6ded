import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbfs.data import DEMOS
from gbfs.data.demos import demo_id
from gbfs.data.generator import SHAPES, Blueprint
from gbfs.studies.fit import Recipe, fit

blueprints = st.builds(
    Blueprint,
    st.sampled_from(list(SHAPES)),
    *(st.integers(*span) for span in ((50, 200), (0, 5), (0, 2), (0, 50), (0, 9999))),
)


@given(blueprints)
def test_an_id_gives_the_table_that_was_asked_for(blueprint):
    data, plain = DEMOS[blueprint.id].load(), Blueprint(blueprint.shape).sample()
    assert data.X.shape == (
        blueprint.rows,
        plain.X.shape[1] + blueprint.noise + blueprint.copies * len(plain.truth),
    )
    assert data.X.equals(blueprint.sample().X)
    assert Blueprint.from_id(demo_id(data)) == blueprint


def test_noise_copies_and_flips_leave_the_rest_of_the_table_alone():
    clean, messy = Blueprint("disc", 5000).sample(), Blueprint("disc", 5000, 3, 2, 20).sample()
    assert messy.X[clean.X.columns].equals(clean.X)
    assert (messy.y != clean.y).mean() == pytest.approx(0.2, abs=0.02)
    assert 0.98 < messy.X["x"].corr(messy.X["x copy 2"]) < 1


@pytest.mark.parametrize("name", ["sensors", "square", "xor", "harvest", "copies"])
def test_a_generated_demos_default_fit_takes_one_column_for_each_cause_and_no_other(name):
    data = DEMOS[name].load()
    assert sorted(column.split(" copy")[0] for column in fit(Recipe(data)).selected_) == sorted(data.truth)
