"""Bags: pathways and image regions."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gbfs.bags import BagSet
from gbfs.data import DEMOS
from gbfs.data.generator import Blueprint
from gbfs.figures.colors import bag_colors
from gbfs.figures.lessons import bars, chart
from gbfs.figures.style import CLEAR, Figure
from gbfs.lessons.lesson import PAPER, Control, Exhibit, Lesson, price_knob, summary, validation_score
from gbfs.studies.fit import Recipe, fit

_SIDE = 0.8


def recipe(unit: str, mu: float, seed: int = 0) -> Recipe:
    data = DEMOS[
        "digits" if unit in ("pixels", "regions") else Blueprint("pathways", 800, seed=seed).id
    ].load()
    bags = BagSet.natural_to(data) if unit in ("pathways", "regions") else BagSet()
    return Recipe(data, bags, replace(PAPER, mu=mu, n_estimators=40, learning_rate=0.3, max_depth=3))


def _map(made: Recipe, selected: set[str], is_image: bool) -> Figure:
    """A square for each column: a pixel in its place, or a gene in its pathway's row."""
    bags, names = BagSet.natural_to(made.dataset), np.array(made.columns)
    rows, columns = np.divmod(np.arange(len(names)), 8)
    is_in, traces = np.isin(names, list(selected)), []
    for bag, color in bag_colors(bags).items():
        here = np.isin(names, bags.members[bag])
        squares = bars(bag, pd.Series(_SIDE, columns[here]), np.where(is_in[here], color, CLEAR).tolist())
        squares["marker"]["line"] = {"color": color, "width": 2}
        place = {"base": (rows[here] - _SIDE / 2).tolist(), "width": _SIDE}
        traces.append(squares | place | {"hovertext": names[here].tolist(), "hoverinfo": "text+name"})
    truth = set(made.dataset.truth)
    labels = [
        bag if truth.isdisjoint(held) else f"<b>{bag} matters</b>" for bag, held in bags.members.items()
    ]
    y = {"range": [rows.max() + 0.6, -0.6], "scaleanchor": "x", "showgrid": False, "visible": not is_image}
    y |= {"tickvals": list(range(len(labels))), "ticktext": labels}
    x = {"visible": False, "range": [-0.6, 7.6], "constrain": "domain"}
    title = "64 pixels in nine regions" if is_image else "48 genes in six pathways"
    layout = {"barmode": "overlay", "showlegend": False, "margin": {"t": 36, "b": 4, "l": 8}}
    return chart(f"{title}. Filled: selected", traces, x, y, **layout)


def exhibit(unit: str, mu: float, seed: int = 0) -> Exhibit:
    made = recipe(unit, mu, seed)
    model, is_image = fit(made), unit in ("pixels", "regions")
    selected, bags = set(model.selected_), made.dataset.bags
    touched = sum(not selected.isdisjoint(members) for members in bags.values())
    return Exhibit(
        f"{summary(model)} It needs {touched} of the {len(bags)} {'regions' if is_image else 'pathways'}.",
        is_image and touched <= 4 and validation_score(model) >= 0.88,
        (_map(made, selected, is_image),),
    )


LESSON = Lesson(
    "bags",
    "Bags",
    "Pay for a bag, and its members are free",
    "A *bag* is a group of features with one price, as when one assay reads a whole pathway. Paying "
    "gene by gene buys the strong genes and misses the faint ones. **Pay for pathways**, and the strong "
    "gene opens the bag for the rest. They come in free whether they matter or not, so the result is the "
    "bags. Then try **pixels** and **regions** of handwritten digits.",
    r"\text{penalty} = \mu \textstyle\sum_{\text{bags } b} \min(w_b,\ \varepsilon)",
    (
        Control("unit", "Pay for", ("genes", "pathways", "pixels", "regions"), "genes"),
        replace(price_knob(15), label="Price of each"),
    ),
    "Read 88% of the digits from four regions or fewer.",
    recipe,
    exhibit,
)
