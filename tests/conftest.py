import json
import lzma
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import firststory
from firststory.sample import PATH as SAMPLE

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("FIRSTSTORY_SHARED", Path(__file__).parents[2] / "shared"))


@pytest.fixture(scope="session")
def shared():
    """The folder of evaluation data and scorers, which cannot be distributed with the project."""
    if not SHARED.is_dir():
        pytest.skip("needs the evaluation data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def shared_rows(shared):
    """Read a file such as "events/politics-train" as dicts."""

    def read(name):
        with lzma.open(shared / "data" / f"{name}.jsonl.xz") as lines:
            return [json.loads(line) for line in lines]

    return read


@pytest.fixture(scope="session")
def run():
    """Run the real command in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "firststory", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)

    return run


@pytest.fixture(scope="session")
def sample():
    """The bundled invented stories."""
    return list(firststory.read(SAMPLE))


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """Where `cluster` keeps its finished shards, so that no test resumes another's run."""
    monkeypatch.setattr(
        "firststory.clustering.hindsight.checkpoints.user_cache_path", lambda *_, **__: tmp_path / "cache"
    )
    return tmp_path / "cache" / "shards"


@pytest.fixture
def skip_without():
    def skip(*models):
        from huggingface_hub import try_to_load_from_cache

        for model in models:
            if not all(try_to_load_from_cache(model.name, file, revision=model.commit) for file in model.files.split()):
                pytest.skip(f"needs {model.name}, which an encoder downloads on first use")

    return skip
