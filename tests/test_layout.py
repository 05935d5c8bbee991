"""Imports run one way through the packages, so there are no circles."""

import ast
import graphlib

from tests.conftest import ROOT, process

PACKAGE = ROOT / "sepsiscast"
ORDER = """
toml_quoting errors version forks openmp compiled_cache compiled workers schema utility thresholds
reading records labels events featurising
model writing loading scoring evaluation training drawing explaining reporting service api cli __init__ __main__
""".split()
MODULES = {".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}


def imported_by(module):
    """Wherever the import stands: also inside a function, or only for types."""
    for node in ast.walk(ast.parse(MODULES[module].read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                first, _, name = ".".join(filter(None, [getattr(node, "module", ""), alias.name])).partition(".")
                if first == "sepsiscast":
                    parent = name.rpartition(".")[0]
                    choices = [name, f"{name}.__init__", parent, f"{parent}.__init__", "__init__"]
                    yield next(choice for choice in choices if choice in MODULES)


def test_a_package_imports_only_those_before_it():
    place = {module: ORDER.index(module.partition(".")[0]) for module in MODULES}
    assert [(one, other) for one in MODULES for other in imported_by(one) if place[other] > place[one]] == []


def test_no_modules_import_each_other_in_a_circle():
    graphlib.TopologicalSorter({module: set(imported_by(module)) for module in MODULES}).prepare()


def test_scoring_imports_no_library_that_it_does_not_use(folder, tmp_path):
    said = process("-X", "importtime", ROOT / "driver.py", folder, tmp_path / "out").stderr
    imported = {line.rpartition("|")[2].strip() for line in said.splitlines()}
    assert "polars" in imported
    assert not imported & {"distributed", "lightgbm", "matplotlib", "pandas", "scipy.linalg", "sklearn", "starlette"}
