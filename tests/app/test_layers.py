import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = sorted([ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("gbfs/**/*.py")])
# A layer may import those after it. The modules at the top of gbfs/ are the estimators' layer.
ORDER = ["pages", "commands", "ui", "export", "lessons", "drawing", "studies", "estimators", "core"]
LEAVES = {"data": {"data"}, "bags": {"bags", "data"}}  # a file of bags is read with the tables' reader
DRAWING = ("gbfs.ui.figures", "gbfs.ui.text", "gbfs.ui.colors")  # the part of ui that needs no running app


def layer(module):
    top, *rest = module.split(".")
    if top in ("app", "pages"):
        return "pages"
    if module.startswith(DRAWING):
        return "drawing"
    if rest[0] in ("cli", "__main__"):
        return "commands"
    return rest[0] if rest[0] in (*ORDER, *LEAVES) else "estimators"


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.fixture(scope="module")
def edges():
    """(importer, imported) for every import in the product."""
    names = {path: ".".join(path.relative_to(ROOT).with_suffix("").parts) for path in SOURCES}
    return [(name, imported) for path, name in names.items() for imported in imports(path)]


def allowed(importer, imported):
    above, below = layer(importer), layer(imported)
    if above in LEAVES:
        return below in LEAVES[above]
    return above != "core" if below in LEAVES else ORDER.index(above) <= ORDER.index(below)


def test_imports_go_one_way(edges):
    ours = [(importer, imported) for importer, imported in edges if imported.startswith("gbfs.")]
    assert ours
    assert [edge for edge in ours if not allowed(*edge)] == []


def test_only_the_app_imports_streamlit(edges):
    users = {importer for importer, imported in edges if imported.startswith("streamlit")}
    # The command line starts the server.
    assert {name for name in users if layer(name) not in ("pages", "ui")} == {"gbfs.cli"}
