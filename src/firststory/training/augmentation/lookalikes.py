"""Invented look-alikes: an event told again in the same words, but in another place.

Labelled news seldom holds two such events at once, yet telling them apart is what places and names are for.
"""

import random
from collections import defaultdict
from dataclasses import replace

from firststory.analysis.annotations import Analysis, analyze
from firststory.core.story import Story

TWINNED_EVENTS = 400
_MOVABLE = ("city", "country")


def with_twins(stream: list[Story], chance: random.Random) -> list[Story]:
    """The stream, with the first story of some events followed by its twin."""
    findings = analyze(stream)
    places: defaultdict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for found in findings:
        if (main := found.main_place) and not main.demonym:
            places[main.kind].append((main.id, main.text, main.path[3] if len(main.path) > 3 else main.name))
    people = [name.text for found in findings for name in found.names if name.kind == "person"]
    firsts = {story.event: at for at, story in reversed(list(enumerate(stream))) if story.event is not None}
    chosen = set(chance.sample(sorted(firsts.values()), min(len(firsts), TWINNED_EVENTS)))
    twinned = []
    for at, (story, found) in enumerate(zip(stream, findings, strict=True)):
        twinned.append(story)
        main = found.main_place
        if at in chosen and main and main.kind in _MOVABLE and not main.demonym:
            place, there, region = chance.choice(places[main.kind])
            if place not in {mention.id for mention in found.places}:
                swaps = {main.kind: there, "county": there, "admin": region if chance.random() < 0.8 else ""}
                twinned.append(_twin(story, found, swaps, people, chance))
    return twinned


def _twin(story: Story, found: Analysis, swaps: dict[str, str], people: list[str], chance: random.Random) -> Story:
    strangers = {name.name: chance.choice(people) for name in found.names if name.kind == "person"}
    edits = [(place.field, place.start, place.end, swaps.get(place.kind)) for place in found.places]
    edits += [(name.field, name.start, name.end, strangers.get(name.name)) for name in found.names]
    fields = {"title": story.title, "text": story.text}
    untouched = {field: len(text) for field, text in fields.items()}
    for field, start, end, words in sorted((edit for edit in edits if edit[3]), reverse=True):
        if end <= untouched[field]:
            fields[field], untouched[field] = f"{fields[field][:start]}{words}{fields[field][end:]}", start
    label = f"twin of {story.event}"
    return replace(story, id=None, url="", event=label, path=(label,), title=fields["title"], text=fields["text"])
