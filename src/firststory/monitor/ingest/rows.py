"""A decided story as the store holds it."""

from datetime import tzinfo
from functools import lru_cache

from firststory.core.story import Decision
from firststory.monitor.ingest.identity import Arrival
from firststory.monitor.ingest.planner import NewStory
from firststory.store import days, search
from firststory.store.database import as_json
from firststory.store.ingest import Findings, Row


def row_of(
    arrival: Arrival,
    lang: str,
    new: NewStory,
    decision: Decision,
    event: int,
    source_key: int,
    version: int,
    found: Findings,
    zone: tzinfo,
) -> Row:
    story = arrival.story
    tags, given_facets = _given(story.source, arrival.feed, tuple(story.tags))
    offset = east.total_seconds() if story.time and (east := story.time.utcoffset()) else 0.0
    shift = days.shift(new.when.time, offset, arrival.arrived, zone)
    return Row(
        number=new.number,
        event=event,
        lane=new.when.stream,
        time=new.when.time + shift,
        shift=shift,
        claimed=arrival.claimed,
        arrived=arrival.arrived,
        zone=offset,
        voice=source_key,
        place=found.place,
        decided_event=decision.event,
        new=decision.new,
        novelty=decision.novelty,
        copy_of=None if decision.copy_of is None else int(decision.copy_of),
        revision_of=None if decision.revision_of is None else int(decision.revision_of),
        version=version,
        id=as_json(story.id),
        source=story.source,
        url=story.url,
        lang=lang,
        tags=tags,
        why=decision.why,
        mentions=found.mentions,
        facets=found.facets + given_facets,
        countries=found.countries,
        kind=found.kind,
        subject=found.subject,
        industries=found.industries,
        title=story.title,
        text=story.text,
    )


@lru_cache(1 << 12)
def _given(source: str, feed: int | None, tags: tuple[str, ...]) -> tuple[str, str]:
    """The tags as JSON, and the facets that come with a story, each after a space."""
    facets = [search.facet("source", source)] if source else []
    if feed is not None:
        facets.append(search.facet("feed", feed))
    facets += [search.facet("tag", tag) for tag in tags]
    return as_json(tags), "".join(f" {facet}" for facet in facets)
