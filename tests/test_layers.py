import ast
import re
from collections import defaultdict
from graphlib import TopologicalSorter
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


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.fixture(scope="module")
def trees():
    names = {path: ".".join(path.relative_to(ROOT).with_suffix("").parts) for path in SOURCES}
    return {name: ast.parse(path.read_text(encoding="utf-8")) for path, name in names.items()}


@pytest.fixture(scope="module")
def edges(trees):
    """(importer, imported) for every import in the product, also those in functions or for types only."""
    return [(name, imported) for name, tree in trees.items() for imported in imports(tree)]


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


def test_no_modules_import_each_other_in_a_circle(trees, edges):
    needs = defaultdict(set)
    for importer, imported in edges:
        parent = imported.rpartition(".")[0]
        homes = [imported, f"{imported}.__init__", parent, f"{parent}.__init__"]
        # The package's version is a constant, which is there before anything is imported.
        if imported != "gbfs.__version__":
            needs[importer].update([home for home in homes if home in trees][:1])
    assert needs["gbfs.ui.workspace"] > {"gbfs.ui.work", "gbfs.bags.__init__"}
    TopologicalSorter(needs).prepare()  # raises CycleError, which names the circle


def test_only_the_server_imports_private_parts_of_streamlit(edges):
    private = [edge for edge in edges if re.match(r"streamlit\.(?!typing\b)", edge[1])]
    outside = [edge for edge in private if not edge[0].startswith("gbfs.ui.server.")]
    assert private
    # This one is the `streamlit` command itself.
    assert outside == [("gbfs.commands.main", "streamlit.web.cli.main")]


def test_a_public_class_name_means_one_thing(trees):
    homes = defaultdict(list)
    for name, tree in trees.items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(name)
    assert homes
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}
