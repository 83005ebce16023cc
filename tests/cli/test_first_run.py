import sys
from pathlib import Path

import psutil

from firststory.cli.first_run import precompiling
from firststory.kernels import on_first_compile


def helpers():
    return [child for child in psutil.Process().children() if "firststory.detection.precompile" in child.cmdline()]


def test_a_helper_compiles_the_innermost_method_and_ends_with_the_run():
    with precompiling("default"), precompiling("yang"):
        on_first_compile[-1]()
        (helper,) = helpers()
        assert helper.cmdline()[-1] == "yang"
    assert not helper.is_running()
    assert not on_first_compile


def test_a_helper_that_cannot_start_stops_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(Path(tmp_path, "missing")))
    with precompiling("default"):
        on_first_compile[-1]()
        assert helpers() == []
