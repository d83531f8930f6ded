import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = sorted([ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("gbfs/**/*.py")])
# A layer may import those after it.
ORDER = [
    *("pages", "commands", "ui", "export", "lessons", "studies", "figures"),
    *("bags", "data", "read", "model", "validation", "core", "words"),
]


def layer(module):
    top, *rest = module.split(".")
    if top in ("app", "pages"):
        return "pages"
    if rest[0].startswith("__"):  # the package's own names, and `python -m gbfs`
        return "words" if rest[0] == "__version__" else "commands"
    return "read" if rest[:2] == ["data", "read"] else rest[0]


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
    return ORDER.index(layer(importer)) <= ORDER.index(layer(imported))


def test_imports_go_one_way(edges):
    ours = [(importer, imported) for importer, imported in edges if imported.startswith("gbfs.")]
    assert ours
    assert [edge for edge in ours if not allowed(*edge)] == []


def test_only_the_app_imports_streamlit(edges):
    users = {importer for importer, imported in edges if imported.startswith("streamlit")}
    # The command line starts the server.
    assert {name for name in users if layer(name) not in ("pages", "ui")} == {"gbfs.commands.main"}
