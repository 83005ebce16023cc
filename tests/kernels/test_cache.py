"""On a copy of the package with a kernel of its own, which compiles in a moment."""

import os
import shutil
import subprocess
import sys

import pytest

from firststory.core.fingerprint import PACKAGE

KERNEL = """
from firststory.constant import ANSWER
from firststory.kernels.compiler import kernel

@kernel
def answer():
    return ANSWER
"""


@pytest.fixture
def package(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__", "*.npz", "web")
    copy = shutil.copytree(PACKAGE, tmp_path / "firststory", ignore=ignored)
    (copy / "question.py").write_text(KERNEL)
    (copy / "constant.py").write_text("ANSWER = 1")
    return copy


def ask(package, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | variables
    command = [sys.executable, "-B", "-c", "from firststory.question import answer; print(answer())"]
    done = subprocess.run(command, cwd=package.parent, env=environment, capture_output=True, text=True, check=True)
    return int(done.stdout), done.stderr


def test_a_change_in_another_file_compiles_again_and_drops_what_is_stale(package):
    (package / "__pycache__").mkdir()
    (package / "__pycache__" / "question.answer-5.py311.nbi").touch()
    assert "Compiling" in ask(package)[1]
    assert ask(package) == (1, "")
    (package / "cli" / "help.py").write_text("")
    assert ask(package) == (1, "")
    (package / "constant.py").write_text("ANSWER = 2")
    assert ask(package)[0] == 2
    assert len(list(package.rglob("*.nbi"))) == 1


def test_a_read_only_installation_runs_with_or_without_a_home(package, tmp_path):
    # Permissions do not stop root, but nobody can make a folder where a file is.
    (blocked := package / "__pycache__").touch()
    answer, said = ask(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert (answer, "NUMBA_CACHE_DIR" in said) == (1, True)
    home = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path / "home")}
    assert [ask(package, **home)[1] == "" for _ in range(2)] == [False, True]
