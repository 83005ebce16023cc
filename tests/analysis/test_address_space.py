"""Odd text under a real limit on address space."""

import subprocess
import sys

import pytest

PROGRAM = """
import re, resource
from pathlib import Path
from babel import Locale
from firststory import Detector, Story

detector = Detector()
detector.add_many([Story(text="Fire in Lisbon on Monday", lang=lang) for lang in ("en", "zh")])
used = int(re.search(r"VmSize:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) << 10
resource.setrlimit(resource.RLIMIT_AS, (used + (700 << 20),) * 2)
for lang, words in ("zh", "中国北京"), ("en", "US,"), ("en", "May 3. "), ("en", "A."):
    for copies, length in (1, 1_000_000), (200, 5_000):
        stories = [Story(text=words * (length // len(words)), lang=lang)] * copies
        assert len(detector.decide(detector.analyze(stories))) == copies
codes = [code for code in Locale("en").languages if len(code) == 2]
assert len(detector.decide(detector.analyze([Story(text="Fire in Lisbon", lang=code) for code in codes]))) > 150
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on address space")
def test_texts_of_nothing_but_mentions_or_in_many_languages_need_little_memory():
    result = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
