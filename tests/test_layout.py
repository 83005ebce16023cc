import ast
from pathlib import Path

import firststory

SOURCE = Path(firststory.__file__).parent
LAYERS = [
    "sample",
    "reading",
    "analysis",
    "results",
    "detection",
    "hierarchy",
    "evaluation",
    "store",
    "monitor",
    "distributed",
    "web",
    "cli",
]


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom | ast.Import):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [f"{prefix}{alias.name}".split(".") for alias in node.names]
            yield from (name[1] for name in names if name[0] == "firststory" and len(name) > 1 and name[1] in LAYERS)


def test_a_package_imports_only_from_those_above_it():
    upward = []
    for path in SOURCE.rglob("*.py"):
        package = path.relative_to(SOURCE).parts[0]
        if package not in ("__init__.py", "__main__.py"):
            allowed = LAYERS[: LAYERS.index(package) + 1] if (SOURCE / package).is_dir() else []
            upward += [(path.name, other) for other in imported_packages(path) if other not in allowed]
    assert upward == []


def test_every_public_name_can_be_imported():
    assert all(getattr(firststory, name).__name__.endswith(name) for name in firststory.__all__)
