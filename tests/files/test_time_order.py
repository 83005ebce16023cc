import json
import os
import tempfile
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firststory.core.batches import MOST_CHARACTERS
from firststory.core.errors import InputError
from firststory.files import as_story, read, read_batches, time_order


def save(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


times = st.sampled_from([None, "2026-03-01", "2026-03-02T01:00:00+02:00", "2026-03-01T23:00:00Z", "2026-03-03"])


@given(st.lists(st.lists(times, max_size=6), min_size=1, max_size=4), st.sampled_from([1, 2000, 10**7]))
def test_files_merge_as_a_stable_sort_would_however_little_is_held(tmp_path_factory, files, held):
    folder = tmp_path_factory.getbasetemp()
    rows = [
        [{"id": 10**20 + 10 * file + row, "time": time, "text": "é", "path": ["a", 1]} for row, time in enumerate(all)]
        for file, all in enumerate(files)
    ]
    keyed, key = [], 0
    for story in (as_story(row) for file in rows for row in file):
        key = story.time.timestamp() if story.time else key
        keyed.append((key, story))
    with patch.object(time_order, "HELD_CHARACTERS", held):
        stories = list(read(*(save(folder / f"{number}.jsonl", file) for number, file in enumerate(rows))))
    assert list(map(repr, stories)) == [repr(story) for _, story in sorted(keyed, key=lambda pair: pair[0])]


@pytest.mark.parametrize(("step", "spills"), [(1, False), (-1, True)])
def test_memory_does_not_follow_the_file_and_only_disorder_spills(tmp_path, monkeypatch, step, spills):
    monkeypatch.setattr(time_order, "HELD_CHARACTERS", 500_000)
    path = save(tmp_path / "a.jsonl", ({"time": 1.7e9 + step * row, "text": "x" * 5000} for row in range(3000)))
    with patch.object(tempfile, "TemporaryFile", wraps=tempfile.TemporaryFile) as temporary:
        tracemalloc.start()
        seen = [story.time for story in read(path)]
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert (seen, len(seen), temporary.called) == (sorted(seen), 3000, spills)
    assert peak < path.stat().st_size / 4


def test_batches_are_capped_by_count_and_by_characters(tmp_path):
    path = save(tmp_path / "a.jsonl", [{"text": "x" * (MOST_CHARACTERS * 2 // 5)}] * 4 + [{"text": "x"}] * 6)
    assert list(map(len, read_batches([path], 5))) == [3, 5, 2]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ('{"id": "a", "time": "2026-03-02", "text": "x"}\n{"id": "b", "text": "x"}\n\n{"id": "c", ', '"text": "x"}\n'),
        ('{\n"id": "a", "text": "x"\n}\n{\n"id": "b", "text": "x"\n}\n', '{\n"id": "c", "text": "x"\n}\n'),
        ("id,time,text\na,2026-03-02,x\nb,2026-03-01,x\n", 'c,,"x\ny"\n'),
    ],
)
def test_a_pipe_hands_over_what_has_arrived(monkeypatch, first, second):
    source, sink = os.pipe()
    with open(source) as stdin, ThreadPoolExecutor(1) as pool, open(sink, "wb", buffering=0) as pipe:  # noqa: PTH123
        monkeypatch.setattr("sys.stdin", stdin)
        batches = read_batches(["-"])
        for text, ids in ((first, ["a", "b"]), (second, ["c"])):
            pipe.write(text.encode())
            assert [story.id for story in pool.submit(next, batches).result(timeout=10)] == ids


def test_stories_before_a_broken_line_of_a_pipe_are_handed_over(tmp_path, monkeypatch):
    with save(tmp_path / "a", [{"text": "x"}, 5]).open() as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        batches = read_batches(["-"])
        assert len(next(batches)) == 1
        with pytest.raises(InputError, match="stdin, line 2"):
            next(batches)
