"""How a study is declared. Python, the app, the report and the command line all read this."""

import inspect
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, ParamSpec, TypeVar

import pandas as pd
from plotly.io import to_html, to_json

from gbfs.figures.style import Figure, styled
from gbfs.studies.fit import Recipe
from gbfs.studies.section import Section
from gbfs.validation.progress import Progress, finish, fits_at_once
from gbfs.validation.shuffles import Rank, rank_of


class Finding(NamedTuple):
    headline: str
    detail: str

    def __str__(self) -> str:
        return " ".join(self)


class Answer:
    """The result of a study. Its text is plain: whatever shows it escapes it."""

    title: ClassVar[str]
    sets_price: ClassVar[bool] = False  # if so, it is as true of one μ or k as of any other
    json_names: ClassVar[tuple[str, ...]] = ()  # properties that the command line prints with its fields
    recipe: Recipe

    if TYPE_CHECKING:  # a real property would not let a dataclass have a field of this name

        @property
        def table(self) -> pd.DataFrame: ...

    @property
    def finding(self) -> Finding:
        raise NotImplementedError

    @property
    def figures(self) -> list[Figure]:
        """Plotly figures as dicts, which `plotly.io.show` draws."""
        return []

    @property
    def notes(self) -> list[str]:
        """What a reader needs besides the finding."""
        return []

    @property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        """For a reader, by caption."""
        return {"": self.table}

    @property
    def method(self) -> str:
        """For a methods paragraph: what was done, on which rows."""
        return ""

    @property
    def section(self) -> Section:
        return Section(self.title, [str(self.finding), *self.notes], self.figures, self.tables, self.method)

    def _repr_html_(self) -> str:
        return self.section.html(for_notebook=True)

    def _ipython_display_(self) -> None:
        """`plotly.io.show` would fail without nbformat, which a bare kernel lacks."""
        from IPython.display import display

        display({"text/html": self._repr_html_(), "text/plain": str(self.finding)}, raw=True)
        for figure in map(styled, self.figures):
            # A notebook that has no Plotly of its own takes the HTML.
            html = to_html(figure, include_plotlyjs="cdn", full_html=False)
            display(
                {"application/vnd.plotly.v1+json": json.loads(to_json(figure)), "text/html": html}, raw=True
            )


class RankedAnswer(Answer):
    """A test by shuffles. Its table has the real `loss`, and then each shuffle's."""

    n_shuffles: int  # at most

    @property
    def rank(self) -> Rank:
        return rank_of(self.table["loss"].to_numpy(), self.n_shuffles)

    @property
    def p_value(self) -> float:
        return self.rank.p_value


class TableAnswer(Answer, pd.DataFrame):
    """A DataFrame with a finding. What is derived from it is a plain one, since the finding may not hold."""

    def __init__(self, table: pd.DataFrame, **facts: Any) -> None:
        """A subclass lists the names of its `facts` in `_metadata`, for pandas."""
        super().__init__(table)
        self.__dict__.update(facts)

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self)


class Option(NamedTuple):
    """An argument of a study's steps, which has its default there. `read` takes one value from text."""

    name: str
    read: Callable[[str], Any]
    help: str
    many: bool = False


N_FOLDS = Option("n_folds", int, "the number of folds")
N_JOBS = Option("n_jobs", int, "fits at once, or -1 for one on each core")

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result", bound=Answer)


@dataclass(eq=False)
class Study(Generic[Arguments, Result]):
    """Call it for its answer. `steps` takes the same arguments and yields progress: leave it to cancel.

    `steps` takes a recipe, then `model` if it is about that recipe's fit, and then the options.
    """

    steps: Callable[Arguments, Iterator[Progress[Result]]]
    answer: type[Result]
    forecast: Callable[..., float]  # of seconds, given every argument of `steps` by name
    options: Sequence[Option] = ()
    unit: str = "fits"  # what progress counts
    spreads: bool = True  # whether a large table gets several fits at once, unasked

    def __post_init__(self) -> None:
        self.name = self.__name__ = self.steps.__name__.removeprefix("iter_")
        self.__signature__ = inspect.signature(self.steps).replace(return_annotation=self.answer)
        explained = "".join(f"\n{option.name}: {option.help}" for option in self.options)
        self.__doc__ = f"{inspect.getdoc(self.steps)}\n{explained}"

    def __repr__(self) -> str:
        bare = (part.replace(annotation=part.empty) for part in self.__signature__.parameters.values())
        return f"{self.name}({', '.join(map(str, bare))})"

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return finish(self.run(*args, **kwargs))

    def run(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Iterator[Progress[Result]]:
        """The steps, for a caller that has the machine to itself."""
        given = self._bound(args, kwargs)
        if self.spreads and "n_jobs" in given.arguments:
            n_values = given.arguments["recipe"].dataset.n_values
            given.arguments["n_jobs"] = fits_at_once(given.arguments["n_jobs"], n_values)
        return self.steps(*given.args, **given.kwargs)

    def seconds(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> float:
        """About how long it will take on one core."""
        return self.forecast(**self._bound(args, kwargs).arguments)

    def _bound(self, args: tuple, kwargs: dict[str, Any]) -> inspect.BoundArguments:
        given = self.__signature__.bind(*args, **kwargs)
        given.apply_defaults()
        return given
