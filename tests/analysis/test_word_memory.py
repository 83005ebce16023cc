import gc
import weakref

from firststory.analysis import analyzer
from firststory.core.story import Story


def test_dropped_word_tables_are_freed_without_a_collection(monkeypatch):
    monkeypatch.setattr(analyzer, "MOST_WORDS", 3)
    stories, reader = [Story(text="A ferry sank off Lombok on Tuesday.", lang="en")], analyzer.Analyzer()
    reader.evidence(stories)  # compiling leaves cycles of its own
    gc.disable()
    try:
        groups = reader.groups(stories)
        analyzer.extract(groups)
        words = weakref.ref(groups.pop().words)
        reader.evidence(stories)
        assert words() is None
    finally:
        gc.enable()
