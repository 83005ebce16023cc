import importlib.metadata
import shutil

import pytest

from firststory.core import fingerprint


@pytest.fixture
def fresh_fingerprint():
    def compute():
        fingerprint.package_fingerprint.cache_clear()
        fingerprint.analysis_fingerprint.cache_clear()
        return fingerprint.analysis_fingerprint()

    with pytest.MonkeyPatch.context() as patch:
        yield compute, patch
    compute()


def test_it_changes_with_a_language_file_or_a_library_but_not_with_the_folder(fresh_fingerprint, tmp_path):
    compute, patch = fresh_fingerprint
    seen = [compute()]
    copy = shutil.copytree(fingerprint.PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    patch.setattr(fingerprint, "PACKAGE", copy)
    assert compute() == seen[0]
    with (copy / "analysis/languages/fi/words.toml").open("a") as file:
        file.write("\n")
    seen.append(compute())
    patch.setattr(importlib.metadata, "version", lambda name: "99")
    assert len({*seen, compute()}) == 3
