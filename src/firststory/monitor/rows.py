"""A story and its decision as a row of the store."""

from datetime import timedelta

from firststory.monitor.identity import Arrival
from firststory.monitor.mentions import Mentions
from firststory.monitor.planning import Fresh
from firststory.store import intake, search
from firststory.store.database import as_json
from firststory.story import Decision, Story
from firststory.urls import canonical_url


def voice_of(story: Story, number: int) -> int:
    """The same number for all of one publisher's stories. A story of unknown origin stands for itself."""
    source = story.source or (story.url and canonical_url(story.url).partition("/")[0])
    return int(search.facet("source", source)[1:-1], 16) if source else -number


def row_of(
    arrival: Arrival, lang: str, fresh: Fresh, decision: Decision, voice: int, version: int, found: Mentions
) -> intake.Row:
    story, facets = arrival.story, [found.facets]
    if story.source:
        facets.append(search.facet("source", story.source))
    if arrival.feed is not None:
        facets.append(search.facet("feed", arrival.feed))
    facets += [search.facet("tag", tag) for tag in story.tags]
    zone = (story.time.utcoffset() if story.time else None) or timedelta()
    return intake.Row(
        number=fresh.number,
        event=decision.event,
        lane=fresh.placing.lane,
        time=fresh.placing.time,
        claimed=arrival.claimed,
        arrived=arrival.arrived,
        zone=zone.total_seconds(),
        voice=voice,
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
        tags=as_json(story.tags),
        why=decision.why,
        mentions=found.listed,
        facets=" ".join(facets),
        title=story.title,
        text=story.text,
    )
