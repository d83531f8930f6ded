"""One HTML file that holds a fit, the studies that were run, and the methods. It needs no network."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from typing import Any

import pandas as pd
from jinja2 import Environment, StrictUndefined
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from gbfs import __version__
from gbfs.export.charts import HEIGHT, fit_charts
from gbfs.export.methods import methods_paragraph
from gbfs.export.result import Result
from gbfs.export.section import Section, Study
from gbfs.export.tables import selected_features
from gbfs.figures.style import TEMPLATE
from gbfs.model.parameters import TABLE
from gbfs.studies.fit import Recipe
from gbfs.studies.story import impasse
from gbfs.words import counted, listed

MOST_ROWS = 500  # of one table
_LONG = 16  # letters: a longer cell may break inside a word, so that no column is pushed off the page


def html_report(result: Result, studies: Sequence[Study] = ()) -> str:
    run = [_study(study, result.recipe) for study in studies]
    sections = [_selection(result), _fit(result), *run, *_inputs(result)]
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "plotly": _figure_json,
        "cell": _cell,
        "is_number": pd.api.types.is_any_real_numeric_dtype,
    }
    environment.tests["long"] = lambda value: len(_cell(value)) > _LONG
    template = environment.from_string((files("gbfs.export") / "report.html").read_text(encoding="utf-8"))
    return template.render(
        result=result,
        sections=sections,
        methods=[methods_paragraph(result), *(section.method for section in run if section.method)],
        files=result.source.files.values() if result.source else (),
        most_rows=MOST_ROWS,
        version=__version__,
        plotly_js=get_plotlyjs(),
        picture_js=(files("gbfs.ui") / "static" / "picture.js").read_text(encoding="utf-8"),
    )


def _selection(result: Result) -> Section:
    if stuck := impasse(result.model):
        return Section("Selected features", [f"Nothing was admitted. {stuck.reason}"])
    table = selected_features(result, most_stand_ins=8).replace({"free rider": {False: None}})
    table = table.rename(columns={"iteration": "tree"})
    paragraphs = []
    if bags := result.model.selected_bags_:
        paragraphs.append(f"The bags, in order of admission: {'; '.join(map(str, bags))}.")
    caption = "In order of admission. Gain and price are in nats, at the split that admitted the feature."
    return Section("Selected features", paragraphs, tables={caption: table.dropna(axis="columns", how="all")})


def _fit(result: Result) -> Section:
    return Section("The fit, tree by tree", figures=[chart.figure for chart in fit_charts(result).values()])


def _study(study: Study, shown: Recipe) -> Section:
    section, then, now = study.describe(study.result), study.recipe.settings, shown.settings
    differences = [
        f"{setting.label.lower()} = {_setting(name, getattr(then, name))}"
        for name, setting in TABLE.items()
        if getattr(then, name) != getattr(now, name)
    ]
    if (bags := study.recipe.bags) != shown.bags:
        differences.append("other bags or costs" if bags else "no bags or costs")
    if not differences:
        return section
    remark = f"When this was run, the knobs were not as for the fit above: {'; '.join(differences)}."
    return replace(section, paragraphs=[*section.paragraphs, remark])


def _setting(name: str, value: Any) -> str:
    if value is None:
        return "the noise floor" if name == "mu" else "not set"
    return _cell(value)


def _inputs(result: Result) -> list[Section]:
    bags, tables = result.recipe.bags, {}
    if ignored := result.dataset.ignored:
        tables["Columns that were left out"] = pd.DataFrame(ignored.items(), columns=["column", "why"])
    if bags.members:
        rows = [
            (name, bags.bag_costs.get(name), len(held), listed(held, 12))
            for name, held in bags.members.items()
        ]
        table = pd.DataFrame(rows, columns=["bag", "cost", "size", "members"])
        tables[counted(len(rows), "bag")] = table.dropna(axis="columns", how="all")
    if bags.feature_costs:
        tables["Features' own costs"] = pd.DataFrame(bags.feature_costs.items(), columns=["feature", "cost"])
    return [Section("What went in", tables=tables)] if tables else []


def _figure_json(figure: Any) -> str:
    spec = figure if isinstance(figure, dict) else figure.to_dict()
    layout = {"height": HEIGHT, **spec.get("layout", {}), "template": TEMPLATE}
    return to_json_plotly({"data": spec["data"], "layout": layout})


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    if pd.isna(value):
        return ""
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if pd.api.types.is_float(value):
        return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:z.3g}"
    return str(value)
