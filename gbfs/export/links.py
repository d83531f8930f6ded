"""A demo's fit, or a lesson, as the query of a URL. It leaves out what can go without saying."""

import base64
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlencode

import msgspec

from gbfs.bags import BagSet
from gbfs.data import DEMOS, Dataset
from gbfs.data.demos import demo_id, demo_of, scored_by
from gbfs.lessons import LESSONS
from gbfs.lessons.lesson import Values
from gbfs.model.parameters import SETTINGS, Settings
from gbfs.words import quoted

MOST_CHARACTERS = 8000  # what servers and mail programs pass on whole
_MOST_BAG_BYTES = 1_000_000  # unpacked
_FIT_NAMES = ("data", "score", "positive", "bags", "own_bags", "tree", "times_paid")

Query = Mapping[str, str]


@dataclass(frozen=True)
class FitLink:
    """The Fit page's state, for a demo or for generated data. Reading raises ValueError with the cause."""

    dataset: Dataset
    bags: BagSet
    bags_on: bool
    settings: Settings
    tree: int | None = None  # the cursor, which the browser writes
    is_old: bool = False  # written by 0.2.0, which knew no slopes

    def query(self) -> str:
        dataset, usual = self.dataset, demo_of(self.dataset).load()
        parts: dict[str, Any] = {"data": demo_id(dataset)}
        if (dataset.scoring, dataset.positive) != (usual.scoring, usual.positive):
            parts |= {"score": dataset.scoring, "positive": dataset.positive}
        values = vars(self.settings).items()
        parts |= {name: value for name, value in values if value != SETTINGS[name].unwritten}
        parts["slopes"] = self.settings.slopes  # on or off, since its absence tells an old link
        if self.bags_on:
            parts["bags"] = "on"
        if self.bags != BagSet.natural_to(dataset):
            packed = zlib.compress(msgspec.json.encode(self.bags.to_dict()))
            parts["own_bags"] = base64.urlsafe_b64encode(packed).decode().rstrip("=")
        return urlencode({name: value for name, value in parts.items() if value is not None})

    @classmethod
    def read(cls, query: Query) -> Self:
        dataset = DEMOS[query.get("data", next(iter(DEMOS)))].load()
        if "score" in query:
            dataset = scored_by(dataset, query["score"], query.get("positive"))
        bags = _unpacked(query["own_bags"], dataset) if "own_bags" in query else BagSet.natural_to(dataset)
        if query.get("bags", "on") != "on":
            raise ValueError(f'"bags" can only be "on", not {quoted(query["bags"])}.')
        settings, tree = Settings.restored(query), query.get("tree")
        if tree is not None and tree not in map(str, range(settings.n_estimators + 1)):
            raise ValueError(f"There is no round {tree}.")
        bags_on, cursor = "bags" in query and bool(bags), int(tree) if tree else None
        return cls(dataset, bags, bags_on, settings, cursor, is_old="slopes" not in query)


@dataclass(frozen=True)
class LessonLink:
    lesson: str
    values: Values

    def query(self) -> str:
        start = LESSONS[self.lesson].start
        moved = {name: value for name, value in self.values.items() if value != start[name]}
        return urlencode({"lesson": self.lesson} | moved)

    @classmethod
    def read(cls, query: Query) -> Self:
        """A control can only be at one of its stops, which bounds the work that a link can ask for."""
        if (lesson := LESSONS.get(query.get("lesson", ""))) is None:
            raise ValueError(f"There is no lesson {quoted(query.get('lesson', ''))}.")
        values = lesson.start
        for control in lesson.controls:
            stops = {str(stop): stop for stop in control.stops}
            if (text := query.get(control.name, str(control.start))) not in stops:
                raise ValueError(f"{quoted(control.name)} cannot be {quoted(text)} in this lesson.")
            values[control.name] = stops[text]
        return cls(lesson.id, values)


def own_part(query: Query) -> Query:
    """Without what mail, chat and advertising add to a link, after an "&" or a second "?"."""
    controls = (name for lesson in LESSONS.values() for name in lesson.start)
    names = {*_FIT_NAMES, *SETTINGS, "lesson", *controls}
    return {name: value.partition("?")[0] for name, value in query.items() if name in names}


def _unpacked(text: str, dataset: Dataset) -> BagSet:
    try:
        content = zlib.decompressobj().decompress(base64.urlsafe_b64decode(text + "=="), _MOST_BAG_BYTES)
        bags = msgspec.json.decode(content, type=BagSet)
    except (ValueError, RecursionError, zlib.error, msgspec.DecodeError) as error:
        raise ValueError("Its bags are damaged or cut short.") from error
    if bags.within(dataset.X.columns) != bags:
        raise ValueError("Its bags name columns that the data does not have.")
    return bags
