"""A time and its event are recognised by their names and values, and ordinary columns are not."""

import numpy as np
import pandas as pd
import pytest

from gbfs.data import Choices, DataFile, Source, load_dataset
from gbfs.data.proposals import proposals

RANDOM = np.random.default_rng(0)
DIED = RANDOM.random(80) < 0.4
LASTED = RANDOM.exponential(np.where(DIED, 100, 900)).round(1)


def source(columns, **choices):
    table = pd.DataFrame({"x": np.sin(np.arange(80) ** 2), **columns})
    return Source(DataFile("t.csv", table.to_csv(index=False).encode()), Choices(**choices))


def coded(event, censored):
    return np.where(DIED, event, censored)


@pytest.mark.parametrize(
    ("time", "event", "values"),
    [
        ("time", "event", (1, 0)),
        ("time", "status", (2, 1)),
        ("futime", "fustat", (True, False)),
        ("T", "E", (1, 0)),
        ("t.tdm", "e.tdm", (1, 0)),
        ("OS.time", "OS", (1, 0)),
        ("OS_MONTHS", "OS_STATUS", ("1:DECEASED", "0:LIVING")),
        ("Disease Free (Months)", "Disease Free Status", ("Recurred/Progressed", "DiseaseFree")),
        ("survival in months", "event indicator", ("event", "censored")),
        ("Follow-up (years)", "Vital status", ("Dead", "Alive")),
        ("time", "DEATH_EVENT", (1, 0)),
        ("TimeToRelapse", "Relapse", ("yes", "no")),
        ("days to readmission", "readmission", ("Y", "N")),
        ("rfs_days", "outcome", ("relapse", "no relapse")),
        ("duration", "censored", (0, 1)),
        ("AVAL", "CNSR", (0, 1)),
        ("survtime", "alive", ("no", "yes")),
        ("time", "cens", (1, 0)),
        ("time", "cens", (0, 1)),
        ("time", "status (0=dead, 1=alive)", (0, 1)),
        ("time", "status (1=alive, 2=dead)", (2, 1)),
    ],
)
def test_a_pair_is_proposed_and_its_coding_read(time, event, values):
    found = source({time: LASTED, event: coded(*values)})
    dataset = found.pruned().dataset()
    assert (dataset.task, dataset.event, dataset.X.columns.tolist()) == ("survival", event, ["x"])
    np.testing.assert_array_equal(dataset.task.columns(dataset.y), np.column_stack([LASTED, DIED]))
    flagged = found.with_target(event).dataset()
    assert (flagged.X.columns.tolist(), (flagged.y == flagged.positive).tolist()) == (["x"], DIED.tolist())


@pytest.mark.parametrize(
    ("time", "flag", "values"),
    [
        ("delivery_time", "delivery_status", (1, 0)),
        ("duration", "status", (1, 0)),
        ("Time", "Status", ("bad", "good")),
        ("smoking_years", "smoking", (1, 0)),
        ("prothrombin time", "death", (1, 0)),
        ("age (years)", "died", (1, 0)),
        ("time", "heart failure", (1, 0)),
        ("time", "marital status", (1, 2)),
        ("days", "diet", ("Germ-free", "Control")),
        ("T1", "E1", (1, 0)),
        ("month", "event", (1, 0)),
    ],
)
def test_ordinary_columns_are_no_pair(time, flag, values):
    found = source({time: LASTED, flag: coded(*values)})
    assert found.likely_target() is None
    assert found.with_target(flag).dataset().X.columns.tolist() == ["x", time]


def test_an_event_as_the_target_leaves_its_time_out_and_proposes_survival():
    found = source({"time": LASTED, "died": DIED}, target="died")
    assert (found.dataset().task, list(found.dataset().ignored)) == ("classification", ["time"])
    assert "time" in found.with_role("time", "feature").dataset().X
    ((way,),) = (proposal.ways for proposal in proposals(found))
    assert (way.source.dataset().task, way.flags) == ("survival", "--target time --event died")


def test_other_endpoints_are_no_features_unless_the_target_is_something_else():
    columns = {"OS": DIED, "OS.time": LASTED, "PFI": ~DIED, "PFI.time": LASTED / 2, "metastasis": DIED[::-1]}
    assert source(columns, target="PFI.time").dataset().event == "PFI"
    assert source(columns, target="OS.time").dataset().X.columns.tolist() == ["x", "metastasis"]
    assert not source(columns, target="x").dataset().ignored


def test_a_time_that_only_the_dead_have_is_left_out_but_not_proposed():
    found = source({"days_to_death": np.where(DIED, LASTED, np.nan), "vital_status": coded("Dead", "Alive")})
    assert found.likely_target() is None
    assert list(found.with_target("vital_status").dataset().ignored) == ["days_to_death"]


def test_a_follow_up_time_with_no_event_in_sight_goes_with_any_flag_that_is_the_target():
    found = source({"follow_up_years": LASTED, "stroke": coded(1, 0)})
    assert found.likely_target() is None
    assert list(found.with_target("stroke").dataset().ignored) == ["follow_up_years"]
    assert found.with_target("stroke").with_task("survival").dataset().event == "stroke"


def test_three_codes_need_the_value_of_the_event():
    found = source({"time": LASTED, "status": np.where(DIED, 2, np.arange(80) % 2)}, target="time")
    with pytest.raises(ValueError, match="Choose the value that stands for the event"):
        found.dataset()
    dataset = found.choosing(positive="2").dataset()
    np.testing.assert_array_equal(dataset.task.columns(dataset.y)["status"], DIED)


def test_any_column_can_be_named_as_the_event_and_a_missing_one_drops_its_row():
    arrest = pd.Series(DIED * 1.0).mask(np.arange(80) < 3)
    dataset = source({"week": LASTED, "arrest": arrest}, target="week", event="ARREST").dataset()
    assert (dataset.event, dataset.event_values, dataset.rows[0]) == ("arrest", ("1",), 3)


def test_a_time_can_be_taken_as_a_quantity_after_all():
    (proposal,) = proposals(source({"time": LASTED, "died": DIED}, target="time"))
    dataset = proposal.ways[0].source.dataset()
    assert (dataset.task, dataset.y.tolist(), list(dataset.ignored)) == ("regression", list(LASTED), ["died"])


@pytest.mark.parametrize(
    ("path", "time", "events"),
    [
        ("sets/gbsg2.parquet", "time", 299),
        ("sets/breast_gse7390.parquet", "time", 51),
        ("field/GSE19161_series_matrix.txt.gz", "survival in months", 32),
    ],
)
def test_public_survival_tables_are_recognised(data_dir, path, time, events):
    dataset = load_dataset(data_dir / path, Choices(time))
    assert dataset.task.columns(dataset.y)[dataset.event].sum() == events
