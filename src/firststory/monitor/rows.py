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
    return intake.Row._make(
        (
            *(fresh.number, decision.event, fresh.placing.lane, fresh.placing.time, arrival.claimed, arrival.arrived),
            *(
                zone.total_seconds(),
                voice,
                found.place,
                decision.event,
                decision.new,
                decision.novelty,
                decision.copy_of,
            ),
            *(decision.revision_of, version, as_json(story.id), story.source, story.url, lang),
            *(as_json(story.tags), decision.why, found.listed, " ".join(facets), story.title, story.text),
        )
    )
