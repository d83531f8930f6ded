from dataclasses import replace

from gbfs.bags import BagSet, by_correlation
from gbfs.data import DEMOS
from gbfs.settings import Settings
from gbfs.ui.workspace import Workspace


def without(dataset, column):
    return replace(dataset, X=dataset.X.drop(columns=column), key=f"without {column}")


def test_the_landing_demo_has_its_bags_switched_off():
    workspace = Workspace.landing()
    assert len(workspace.bags.members) == 10
    assert not workspace.active_bags


def test_another_table_forgets_mu_and_keeps_lambda():
    workspace = Workspace.landing()
    workspace.settings = Settings(mu=50, lam=5)
    workspace.use(without(workspace.dataset, "fan load"))
    assert workspace.settings.mu == 50
    workspace.use(DEMOS["square"].load())
    assert workspace.settings == Settings(lam=5)


def test_bags_get_back_the_columns_that_return():
    workspace = Workspace.landing()
    sensors, mine = workspace.dataset, BagSet({"mine": ("fan load", "fan speed")})
    workspace.bags, workspace.bags_on = mine, True
    workspace.use(without(sensors, "fan load"))
    assert workspace.active_bags.members == {"mine": ("fan speed",)}
    workspace.use(DEMOS["copies"].load())
    assert "heat" in workspace.bags.members
    assert not workspace.bags_on
    workspace.use(sensors)
    assert workspace.active_bags == mine


def test_a_new_split_finds_the_learned_bags_again_from_its_own_training_rows():
    before = DEMOS["sensors"].load()
    after = replace(before, key="another split", train=before.valid, valid=before.train)
    old, new = (by_correlation(data.X.iloc[data.train], 4) for data in (before, after))
    assert set(old.members.values()) != set(new.members.values())
    workspace = Workspace(before, bags=old, bags_on=True)

    workspace.use(replace(before, key="another score", scoring="roc_auc"))
    assert workspace.active_bags == old

    workspace.use(after)
    assert set(workspace.active_bags.members.values()) == set(new.members.values())
    assert workspace.bag_history == [old]
