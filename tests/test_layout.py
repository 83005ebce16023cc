import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import firststory
from firststory.core.fingerprint import AFTER_KERNELS

SOURCE = Path(firststory.__file__).parent
LAYERS = """sample core kernels files analysis detection tracking summaries clustering training results evaluation store
    monitor distributed api web cli""".split()  # noqa: SIM905
MODULES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in SOURCE.rglob("*.py")
    if path not in (SOURCE / "__init__.py", SOURCE / "__main__.py")
}


def imports_of(module):
    """Also those inside functions, and those that only types need."""
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "firststory":
            for alias in node.names:
                name = f"{node.module}.{alias.name}".removeprefix("firststory.")
                if (found := name if name in MODULES else name.rpartition(".")[0]) in MODULES:
                    yield found


def layer_of(module):
    return LAYERS.index(module.partition(".")[0])


def test_a_package_imports_only_from_those_before_it():
    assert [(ours, other) for ours in MODULES for other in imports_of(ours) if layer_of(other) > layer_of(ours)] == []


def test_the_kernels_fingerprint_skips_only_packages_after_the_last_kernel():
    last = max(layer_of(module) for module in MODULES if "@kernel" in MODULES[module].read_text("utf-8"))
    assert min(map(LAYERS.index, AFTER_KERNELS)) > last


def test_there_is_no_import_circle():
    TopologicalSorter({module: set(imports_of(module)) for module in MODULES}).prepare()  # its error names the circle


def test_no_folder_has_too_many_modules():
    sizes = Counter(path.parent.name for path in MODULES.values() if path.name != "__init__.py")
    assert sizes.pop("firststory") == 1
    assert {folder: size for folder, size in sizes.items() if size > 20} == {}


def test_every_public_name_can_be_imported():
    assert all(getattr(firststory, name).__name__.endswith(name) for name in firststory.__all__)
