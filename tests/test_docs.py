"""The manual's examples run, and its links lead somewhere.

A page's `python` and `sh` blocks run in order, in a folder that holds the sample as news.jsonl and news.csv. A block
that needs the network, never ends or is a benchmark is fenced `py` or `console`.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from firststory.sample import PATH as SAMPLE

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    shutil.copy(SAMPLE, tmp_path / "news.jsonl")
    pd.read_json(SAMPLE, lines=True).drop(columns=["path", "tags"]).to_csv(tmp_path / "news.csv", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("MPLBACKEND", "agg")
    for name in [name for name in os.environ if name.startswith(("XDG_", "FIRSTSTORY_"))]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize("page", [page for page in PAGES if EXAMPLE.search(PAGES[page])], ids=lambda page: page.stem)
def test_the_examples_run(page, desk):
    names = {}
    for language, code in EXAMPLE.findall(PAGES[page]):
        if language == "python":
            exec(code, names)
        else:
            done = subprocess.run(["bash", "-exc", code], input="", capture_output=True, encoding="utf-8")
            assert done.returncode == 0, done.stderr


def test_the_files_that_the_architecture_names_exist():
    named = re.findall(r"`([\w/]+\.py)`", PAGES[ROOT / "docs/architecture.md"])
    assert len(named) > 20
    assert [name for name in named if not ((ROOT / name).exists() or (ROOT / "src/firststory" / name).exists())] == []


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", PAGES[page], re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / path).resolve() if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"
