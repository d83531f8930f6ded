"""A visitor's tables, each with its work. Kept on the server, they outlast a page change and a refresh."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self, TypeVar

from gbfs.bags import BagSet
from gbfs.data import DEMOS, DataFile, Dataset, Source
from gbfs.export.workspace_file import SavedWork, read_workspace
from gbfs.model.parameters import Settings
from gbfs.studies.fit import Recipe
from gbfs.studies.pins import Pin
from gbfs.ui.server.copies import MOST_COPY_BYTES, Copies, InUse
from gbfs.ui.server.jobs import Jobs
from gbfs.ui.server.store import MOST_BYTES
from gbfs.ui.server.visitor import workspace_of_tab
from gbfs.ui.work import Desk, Work, table_id

T = TypeVar("T")


@dataclass(frozen=True)
class Opening:
    """Saved work that waits for its data."""

    name: str | None  # of the workspace file; None for the browser's copy
    work: SavedWork
    dropped: tuple[DataFile, ...]  # with it or since, the latest first


@dataclass(frozen=True)
class Undoable:
    """The last drop or closing of a table, and the way back."""

    said: str
    before: "Workspace"
    added: DataFile | None = None  # taken as part of another table, but it may be one of its own
    is_undone: bool = False


class _OfWork(Generic[T]):
    """An attribute of the work on the table in use."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, workspace: "Workspace", owner: type) -> T:
        return getattr(workspace.work, self._name)

    def __set__(self, workspace: "Workspace", value: T) -> None:
        setattr(workspace.work, self._name, value)


@dataclass(eq=False)
class Workspace:
    tables: list[Work]  # the one in use is last
    waiting: dict[str, bytes] = field(default_factory=dict)  # files of bags, until a table matches them
    opening: Opening | None = None
    step: Undoable | None = None
    lesson: str = ""
    lesson_values: dict[str, dict[str, Any]] = field(default_factory=dict)  # each lesson's sliders
    was_shown: bool = False  # on a page that has links
    copies: dict[str, str | None] = field(default_factory=dict)  # the browser's, by table; None to erase one
    keeps_copies: bool = True
    lost: InUse | None = None  # the table that this tab was on when the server lost it

    dataset = _OfWork[Dataset]()  # a page that needs it calls `require_dataset` first
    source = _OfWork[Source | None]()
    desk = _OfWork[Desk]()
    bags = _OfWork[BagSet]()
    bags_on = _OfWork[bool]()
    active_bags = _OfWork[BagSet]()
    settings = _OfWork[Settings]()
    pinned = _OfWork[list[Pin]]()
    options = _OfWork[dict[str, Any]]()
    reported = _OfWork[dict[str, Any]]()
    jobs = _OfWork[Jobs]()

    @classmethod
    def landing(cls) -> Self:
        return cls([_on_demo(next(iter(DEMOS.values())).load())])

    @classmethod
    def recovered(cls, browser: Copies) -> Self:
        """For a tab that the server does not know. Demos come back at once, and files when dropped."""
        workspace = cls.landing()
        workspace.hear(browser)
        in_use = browser.in_use
        for table in sorted(browser.copies, key=lambda table: in_use is not None and table == in_use.id):
            if (saved := workspace.copy_of(table)) and saved.demo:
                with suppress(ValueError):  # another release may not have that demo
                    workspace.use(saved.load_demo())
                    workspace.work.restore(saved)
                    workspace.was_shown = True
        workspace.lost = in_use if in_use and in_use.files else None
        return workspace

    @property
    def work(self) -> Work:
        return self.tables[-1]

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.dataset, self.active_bags, self.settings)

    @property
    def n_bytes(self) -> int:
        return sum(work.n_bytes for work in self.tables)

    def find(self, table: DataFile | Dataset) -> Work | None:
        return next((work for work in self.tables if work.id == table_id(table)), None)

    def switch_to(self, work: Work) -> None:
        """The table that is left keeps its results. Past the cap on memory, the oldest tables are closed."""
        if work is not self.work:
            self.jobs.drop(keep_done=True)
            self.desk.refused = self.desk.refusal = self.step = self.opening = None
            self.tables = [*(other for other in self.tables if other is not work), work]
        self.lost = None
        while self.n_bytes > MOST_BYTES and (old := [one for one in self.tables[:-2] if one.desk.draft]):
            if old[0].source:
                self.copies[old[0].id] = old[0].saved().to_json().decode()
            self.tables.remove(old[0])

    def open_demo(self, demo: Dataset) -> None:
        """Go to a demo, as it was left."""
        self.switch_to(self.find(demo) or _on_demo(demo))

    def use(self, demo: Dataset) -> None:
        """Go to a demo, with this data set's score and positive class."""
        self.open_demo(demo)
        self.work.use(demo)

    def close(self) -> None:
        """Forget the table in use, here and in the browser, and go back to the one before."""
        before, closed = self.copy(), self.work
        self.switch_to(self.tables[-2])
        self.tables.remove(closed)
        self.copies[closed.id] = None
        self.step = Undoable(f"Closed {closed.name}.", before)

    def undo(self) -> None:
        """Go back to before the last step, or forward again. So nothing that was done since is lost."""
        if step := self.step:
            self.jobs.drop(keep_done=True)
            for name in ("tables", "waiting", "opening", "copies", "lost"):
                vars(self)[name], vars(step.before)[name] = vars(step.before)[name], vars(self)[name]
            self.step = replace(step, is_undone=not step.is_undone)

    def for_browser(self) -> Copies:
        """What the browser should keep now."""
        answer = Copies(keeps=self.keeps_copies)
        if self.keeps_copies:
            answer.copies = {table: None for table, text in list(self.copies.items()) if text is None}
            for work in [work for work in self.tables if work.is_ready]:
                content = work.saved().to_json()
                answer.copies[work.id] = content.decode() if len(content) <= MOST_COPY_BYTES else None
        if not self.lost:
            draft = (work := self.work).desk.draft
            answer.in_use = InUse(work.id, [file.name for file in draft.files.values()] if draft else [])
        answer.digest = hashlib.sha256(repr(answer).encode()).hexdigest()
        return answer

    def hear(self, browser: Copies) -> None:
        self.copies |= browser.copies
        self.keep_copies(browser.keeps)

    def keep_copies(self, keeps: bool) -> None:
        self.keeps_copies, self.copies = keeps, self.copies if keeps else {}

    def copy_of(self, table: str) -> SavedWork | None:
        """The browser's copy of the work on a table, if this release can read it."""
        with suppress(ValueError):
            if text := self.copies.get(table):
                return read_workspace(DataFile("", text.encode()))
        return None

    def copy(self) -> Self:
        return replace(
            self,
            tables=[work.copy() for work in self.tables],
            waiting=dict(self.waiting),
            step=None,
            lesson_values={lesson: dict(values) for lesson, values in self.lesson_values.items()},
            copies=dict(self.copies),
        )


def _on_demo(demo: Dataset) -> Work:
    return Work(demo, bags=BagSet.natural_to(demo))


def current_workspace() -> Workspace:
    return workspace_of_tab(Workspace.recovered)
