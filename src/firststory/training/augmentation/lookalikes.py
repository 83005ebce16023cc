"""Invented look-alikes: an event told again in the same words, but in another place or about someone else.

Labelled news seldom holds two such events at once, yet telling them apart is what places and names are for.
"""

import random
from collections import defaultdict
from dataclasses import replace

from firststory.analysis.annotations import Analysis, analyze
from firststory.core.story import Story

MOST_LOOKALIKES = 400
_MOVABLE = ("city", "country")


def with_lookalikes(stream: list[Story], rng: random.Random) -> list[Story]:
    """The stream, with the first story of some events followed by a look-alike."""
    findings = analyze(stream)
    places: defaultdict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for found in findings:
        if (main := found.main_place) and not main.demonym:
            places[main.kind].append((main.id, main.text, main.path[3] if len(main.path) > 3 else main.name))
    names: defaultdict[str, list[str]] = defaultdict(list)
    for name in (name for found in findings for name in found.names):
        names[name.kind].append(name.text)
    firsts = {story.event: at for at, story in reversed(list(enumerate(stream))) if story.event is not None}
    chosen = set(rng.sample(sorted(firsts.values()), min(len(firsts), MOST_LOOKALIKES)))
    extended = []
    for at, (story, found) in enumerate(zip(stream, findings, strict=True)):
        extended.append(story)
        main = found.main_place
        if at in chosen and any(name.field == "title" for name in found.names) and rng.random() < 0.5:
            extended.append(_lookalike(story, found, {}, names, rng))
        elif at in chosen and main and main.kind in _MOVABLE and not main.demonym:
            place, there, region = rng.choice(places[main.kind])
            if place not in {mention.id for mention in found.places}:
                swaps = {main.kind: there, "county": there, "admin": region if rng.random() < 0.8 else ""}
                extended.append(_lookalike(story, found, swaps, {"person": names["person"]}, rng))
    return extended


def _lookalike(
    story: Story, found: Analysis, swaps: dict[str, str], names: dict[str, list[str]], rng: random.Random
) -> Story:
    other_names = {name.name: rng.choice(names[name.kind]) for name in found.names if name.kind in names}
    edits = [(place.field, place.start, place.end, swaps.get(place.kind)) for place in found.places]
    edits += [(name.field, name.start, name.end, other_names.get(name.name)) for name in found.names]
    fields = {"title": story.title, "text": story.text}
    untouched = {field: len(text) for field, text in fields.items()}
    for field, start, end, words in sorted((edit for edit in edits if edit[3]), reverse=True):
        if end <= untouched[field]:
            fields[field], untouched[field] = f"{fields[field][:start]}{words}{fields[field][end:]}", start
    label = f"look-alike of {story.event}"
    return replace(story, id=None, url="", event=label, path=(label,), title=fields["title"], text=fields["text"])
