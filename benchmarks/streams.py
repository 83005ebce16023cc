"""Streams of any length, made from one real file so that stories stay distinct and the vocabulary keeps growing.

The file is told again and again. Each later round respells the rare words, which are mostly the names, so that its
stories are about other people. It also swaps one in three of the commoner long words for one as common, so that no
story is a copy of its earlier self. Short words and the commonest stay, and with them the grammar and most dates.
"""

import json
import random
import re
import string
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path

START = datetime(2026, 1, 1, tzinfo=UTC)
WORD = re.compile(r"([A-Za-z]{4,})")
RARE = 3
"""A word in at most this many stories."""
COMMONEST, SWAPPED_AMONG = 300, 25


def rows_of(path: Path):
    return map(json.loads, path.read_bytes().splitlines())


def retold(source: Path):
    """The stories of a JSON Lines file, without end."""
    stories = list(rows_of(source))
    pieces = [{name: list(map(sys.intern, WORD.split(story[name]))) for name in ("title", "text")} for story in stories]
    counts = Counter(word for story in pieces for word in {*story["title"][1::2], *story["text"][1::2]})
    for turn in count():
        spelling = respelling(counts, random.Random(turn)) if turn else {}
        for story, split in zip(stories, pieces, strict=True):
            fields = {name: respelled(parts, spelling) for name, parts in split.items()}
            yield {"id": f"{turn}-{story['id']}", **fields, **{name: story[name] for name in ("source", "lang")}}


def respelling(counts: Counter, chance: random.Random) -> dict[str, str]:
    words = sorted(counts, key=lambda word: (-counts[word], word))[COMMONEST:]
    spelling = {
        word: word[0] + "".join(chance.choices(string.ascii_lowercase, k=3)) + word[3:]
        for word in words
        if counts[word] <= RARE
    }
    for capital in (False, True):
        swapped = [word for word in words if counts[word] > RARE and word[0].isupper() == capital]
        swapped = [word for word in swapped if chance.random() < 1 / 3]
        for at in range(0, len(swapped), SWAPPED_AMONG):
            alike = swapped[at : at + SWAPPED_AMONG]
            spelling.update(zip(alike, chance.sample(alike, len(alike)), strict=True))
    return spelling


def respelled(parts: list[str], spelling: dict[str, str]) -> str:
    """`parts` are the words of a text and, in the even places, what stands between them."""
    respelled_parts = parts.copy()
    respelled_parts[1::2] = map(spelling.get, parts[1::2], parts[1::2])
    return "".join(respelled_parts)


def dated(stories, a_day: int):
    for position, story in enumerate(stories):
        yield story | {"time": (START + timedelta(seconds=position * 86400 // a_day)).isoformat()}


def write(stories, size: int, path: Path) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(story, ensure_ascii=False) + "\n" for story in islice(stories, size))
    return path
