"""What was guessed or noticed about a data set, each with the other ways to go on."""

import shlex
from dataclasses import dataclass

from gbfs.data.dataset import Dataset
from gbfs.data.source import Source
from gbfs.data.target import may_be_classes
from gbfs.model.tasks import CLASSIFICATION, REGRESSION, SURVIVAL, Task
from gbfs.words import shorten


@dataclass(frozen=True)
class Way:
    action: str  # as on a button
    flags: str  # that do the same on the command line
    source: Source


@dataclass(frozen=True)
class Proposal:
    topic: str  # its key in `Dataset.guesses`, or "confounder"
    headline: str
    note: str  # one of the data set's
    ways: tuple[Way, ...]
    warns: bool = False  # left as it is, the result may mislead


def proposals(source: Source) -> list[Proposal]:
    """The most pressing first."""
    dataset = source.dataset()
    found = [_on_confounder(source, name, note) for name, note in dataset.confounders.items()]

    def propose(topic: str, headline: str, way: Way) -> None:
        found.append(Proposal(topic, headline, dataset.guesses[topic], (way,)))

    if "survival" in dataset.guesses and (pair := source.roles().pair):
        flags = f"--target {shlex.quote(pair.time)} --event {shlex.quote(pair.event)}"
        propose(
            "survival", "Has a follow-up time", Way("Analyse survival", flags, source.with_task(SURVIVAL))
        )
    if dataset.scaling:
        propose("scale", "Counts scaled", Way("Use raw counts", "--no-scale", source.choosing(scale=False)))
    elif "scale" in dataset.guesses:
        propose("scale", "Raw counts", Way("Scale the counts", "--scale", source.choosing(scale=True)))
    if "split" in dataset.guesses:
        way = Way("Split at random", "--random-split", source.choosing(split="random"))
        propose("split", "Split by groups" if dataset.times is None else "Split by time", way)
    if other := _other_task(dataset):
        way = Way(f"Take as {other.taken_as}", f"--task {other}", source.with_task(other))
        propose("task", dataset.task.capitalize(), way)
    return found


def proposed_notes(dataset: Dataset) -> set[str]:
    guesses = (note for topic, note in dataset.guesses.items() if topic != "task" or _other_task(dataset))
    return {*guesses, *dataset.confounders.values()}


def _other_task(dataset: Dataset) -> Task | None:
    """The one that a guessed task could as well have been."""
    y = dataset.y
    if "task" not in dataset.guesses or y.dtype.kind not in "iuf":
        return None
    if dataset.event or (may_be_classes(y) and y.nunique() > 2):
        return CLASSIFICATION if dataset.task.is_quantity else REGRESSION
    return None


def _on_confounder(source: Source, name: str, note: str) -> Proposal:
    flag, column = shlex.quote(name), source.table().profile.loc[name]
    ways = [Way("Adjust for it", f"--adjust-for {flag}", source.with_role(name, "always"))]
    is_measure = column["kind"] == "number" and not column["whole"]
    if not is_measure and column["distinct"] <= len(source.table().frame) / 3:
        held_out = source.choosing(split="group", split_by=name)
        ways.append(Way("Hold out by it", f"--group-by {flag}", held_out))
    return Proposal("confounder", f"{shorten(name, 16)} goes with the target", note, tuple(ways), warns=True)
