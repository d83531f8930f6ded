"""Changes to a BagSet. Each returns a new one, so undo is a list of the old ones."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count

from gbfs.bags.bagset import BagSet


def add(bags: BagSet, new: BagSet) -> BagSet:
    """Both sets of bags, with `new`'s costs on top. A different bag under a taken name gets a number.

    Learned bags are one clustering, so new ones take the place of the old ones.
    """
    if new.learned:
        bags = remove(bags, bags.learned)
    members = dict(bags.members)
    names = {}
    for name, columns in new.members.items():
        is_another = name in members and set(members[name]) != set(columns)
        names[name] = free_name(name, members.keys() | new.members.keys()) if is_another else name
        members.setdefault(names[name], columns)
    return BagSet(
        members,
        {**bags.bag_costs, **{names[name]: cost for name, cost in new.bag_costs.items()}},
        {**bags.feature_costs, **new.feature_costs},
        bags.only_bagged or new.only_bagged,
        tuple(names[name] for name in new.learned) or bags.learned,
    )


def free_name(name: str, taken: Container[str]) -> str:
    """`name`, or else the first of "name (2)", "name (3)", ... that is not taken."""
    return next(n for n in chain([name], (f"{name} ({i})" for i in count(2))) if n not in taken)


def rename(bags: BagSet, names: Mapping[str, str]) -> BagSet:
    """Rename bags, old to new. They keep their place and cost."""
    bags.require(names)
    final = {old: names[old].strip() if old in names else old for old in bags.members}
    members = {}
    for old, new in final.items():
        if new in members:
            raise ValueError(f'There is already a bag called "{new}". Choose another name, or merge the two.')
        members[new] = bags.members[old]
    return replace(
        bags,
        members=members,
        bag_costs={final[name]: cost for name, cost in bags.bag_costs.items()},
        learned=tuple(final[name] for name in bags.learned),
    )


def merge(bags: BagSet, names: Sequence[str], into: str) -> BagSet:
    """Replace several bags by one, in the first one's place, that costs what they did together."""
    bags.require(names)
    first, *others = dict.fromkeys(names)
    union = tuple(chain.from_iterable(bags.members[name] for name in names))
    merged = remove(bags, others)
    merged = replace(merged, members={**merged.members, first: union})
    if not bags.bag_costs.keys().isdisjoint(names):
        # In a fit, a bag without a cost takes the mean of those given.
        mean = sum(bags.bag_costs.values()) / len(bags.bag_costs)
        merged = price(merged, {first: sum(bags.bag_costs.get(name, mean) for name in [first, *others])})
    if first not in merged.learned and not set(names).isdisjoint(bags.learned):
        merged = replace(merged, learned=(*merged.learned, first))
    return rename(merged, {first: into})


def remove(bags: BagSet, names: Iterable[str]) -> BagSet:
    """Drop bags. Their members stay in the table, and in any other bag that holds them."""
    dropped = set(names)
    bags.require(dropped)
    return bags.with_members({name: held for name, held in bags.members.items() if name not in dropped})


def price(
    bags: BagSet,
    bag_costs: Mapping[str, float | None] | None = None,
    feature_costs: Mapping[str, float | None] | None = None,
) -> BagSet:
    """Set the costs of bags and of features, in any one unit. None clears a cost."""

    def updated(old: Mapping[str, float], new: Mapping[str, float | None] | None) -> dict[str, float]:
        return {name: cost for name, cost in {**old, **(new or {})}.items() if cost is not None}

    return replace(
        bags,
        bag_costs=updated(bags.bag_costs, bag_costs),
        feature_costs=updated(bags.feature_costs, feature_costs),
    )


def assign(bags: BagSet, homes: Mapping[str, Sequence[str]]) -> BagSet:
    """Put each of these columns in exactly the bags named, making new bags and dropping emptied ones."""
    members = {
        name: [column for column in held if column not in homes or name in homes[column]]
        for name, held in bags.members.items()
    }
    for column, names in homes.items():
        for name in names:
            members.setdefault(name, []).append(column)
    return bags.with_members(members)
