"""What the routes share: the running site, and the parameters that many of them take."""

import asyncio
import re
import threading
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, cast

from fastapi import Depends, Path, Query, Request
from pydantic import AfterValidator

from firststory.core.errors import Wording, in_python
from firststory.files.limits import MEGABYTE
from firststory.monitor import Monitor
from firststory.monitor.feeds.offers import Offer
from firststory.monitor.feeds.subscriptions import EVERY
from firststory.monitor.queries.filters import Filters
from firststory.web.access import Access, Sessions
from firststory.web.connections import Streams
from firststory.web.drafts import Drafts
from firststory.web.uploads import SavedFile

LARGEST_ID = 2**53 - 1
FILE_BYTES = 128 * MEGABYTE


@dataclass(slots=True)
class Site:
    monitor: Monitor
    access: Access
    notice: str = ""
    """Shown on every page."""
    stop: threading.Event = field(default_factory=threading.Event)
    """Set when the server is stopping."""
    polling: bool = False
    every: float = EVERY
    """Seconds from a feed's poll to its next."""
    server_wording: Wording = in_python
    """Words the remedies that only whoever starts the server can apply."""
    starting: bool = False
    """Whether the detector is being loaded, or compiled."""
    poller_error: str = ""
    """Why the poller's last round failed."""
    post_slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(2))
    """Posted stories are decided one batch at a time. Those that wait must not use up the threads that pages need."""
    streams: Streams = field(default_factory=Streams)
    choices: Drafts[tuple[str, dict[str, Offer], list[str], bool]] = field(default_factory=Drafts)
    """Sites with several feeds: the address, its feeds, and the tags and `full_text` that were asked for."""
    uploads: Drafts[SavedFile] = field(default_factory=Drafts)
    """Files that are being previewed."""
    sessions: Sessions = field(init=False)

    def __post_init__(self) -> None:
        self.sessions = Sessions(self.monitor.path, self.access)

    def admits(self, request: Request) -> bool:
        return self.access.admits(request) or self.sessions.has(request)


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


# These are async only so that they need no thread.
async def _monitor(request: Request) -> Monitor:
    return site_of(request).monitor


def _words(description: str) -> Any:
    return Query(max_length=1000, description=description)


async def _story_filters(
    text: Annotated[str | None, _words('Words, "a phrase", this OR that, -without, prefix*.')] = None,
    place: Annotated[str | None, _words('A name such as "Lisbon, Ohio", or an id. It contains its parts.')] = None,
    name: Annotated[str | None, _words("A person or an organisation.")] = None,
    subject: Annotated[str | None, _words('Such as "sport" or "the metal industry".')] = None,
    kind: Annotated[str | None, _words("report, comment, roundup, filler, unknown or any.")] = None,
    source: Annotated[str | None, _words("A publisher.")] = None,
    tag: Annotated[str | None, _words("Of the story or of its feed.")] = None,
) -> dict[str, str]:
    given = {"text": text, "place": place, "name": name, "subject": subject, "kind": kind, "source": source, "tag": tag}
    return {key: value.strip() for key, value in given.items() if value and value.strip()}


def _with_plus(time: str | None) -> str | None:
    """The + of 06:00+02:00 arrives as a space unless it was escaped."""
    return time and re.sub(r"(T[\d:.]+) (\d\d:?\d\d)$", r"\1+\2", time)


Store = Annotated[Monitor, Depends(_monitor)]
WatchFilters = Annotated[dict[str, str], Depends(_story_filters)]
_Time = Annotated[str | None, AfterValidator(_with_plus)]
Since = Annotated[_Time, _words("A date (2026-03-09), a time, or so long ago (12h, 3d).")]
Until = Annotated[_Time, _words("A time, or a day to its end.")]
OfWatch = Annotated[int | None, Query(ge=1, le=LARGEST_ID, description="Matched by this watch or follow.")]
OfFeed = Annotated[int | None, Query(ge=1, le=LARGEST_ID, description="Carried by this feed.")]
Cursor = Annotated[int | None, Query(ge=0, le=LARGEST_ID, description="Only what came after this number.")]


async def _filters(
    given: WatchFilters,
    since: Since = None,
    until: Until = None,
    watch: OfWatch = None,
    feed: OfFeed = None,
    after: Cursor = None,
) -> Filters:
    more = {"since": since or None, "until": until or None, "watch": watch, "feed": feed, "after": after}
    return cast(Filters, given | {key: value for key, value in more.items() if value is not None})


Filtered = Annotated[Filters, Depends(_filters)]
Id = Annotated[int, Path(ge=1, le=LARGEST_ID)]
Named = Annotated[str, _words("A person or an organisation, in any spelling.")]
Limit = Annotated[int, Query(ge=1, le=1000, description="How many to give.")]
Offset = Annotated[int, Query(ge=0, le=LARGEST_ID, description="How many to skip: the last page's `next_offset`.")]
Sources = Annotated[int, Query(ge=1, le=1000, description="With at least this many independent sources.")]
Days = Annotated[int, Query(ge=1, le=3650, description="How many of the store's last days to cover.")]
Order = Literal["sources", "matches", "latest", "newest"]
