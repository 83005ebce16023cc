"""The tables, as each version of the store made or changed them. A released version is never edited.

Times are seconds since 1970, in UTC. The numbers of stories and the ids of everything else are never used twice.
"""

APPLICATION_ID = int.from_bytes(b"FSty", "big")

FIRST = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO settings VALUES ('uid', json_quote(lower(hex(randomblob(12)))));

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    storyline INTEGER NOT NULL,
    name TEXT,                           -- given by the user
    merged_into INTEGER,
    stories INTEGER NOT NULL DEFAULT 0,  -- this and the rest are derived from its stories
    sources INTEGER NOT NULL DEFAULT 0,
    first_time REAL,
    last_time REAL,
    first_number INTEGER,
    last_number INTEGER,                 -- of a live story, or 0
    place TEXT
);
CREATE INDEX events_by_rank ON events (sources, last_time, first_time, first_number, last_number);
CREATE INDEX events_by_time ON events (last_time, first_time);
CREATE INDEX events_by_start ON events (first_time, last_time);
CREATE INDEX events_by_storyline ON events (storyline);

CREATE TABLE stories (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    event INTEGER NOT NULL,
    lane INTEGER NOT NULL,               -- which detector decided it: 0 is live, the others are backfills
    time REAL NOT NULL,                  -- effective
    claimed REAL,
    arrived REAL,
    zone INTEGER NOT NULL,               -- of the claimed time, in seconds east
    voice INTEGER NOT NULL,              -- whose report it is: a copy has its original's voice
    place TEXT,
    decided_event INTEGER NOT NULL,
    new INTEGER NOT NULL,
    novelty REAL NOT NULL,
    copy_of INTEGER,
    revision_of INTEGER,
    version INTEGER NOT NULL,
    id TEXT NOT NULL,                    -- JSON, so that 7 and "7" stay apart
    source TEXT NOT NULL,
    url TEXT NOT NULL,
    lang TEXT NOT NULL,
    tags TEXT NOT NULL,
    why TEXT NOT NULL,
    mentions TEXT NOT NULL,
    facets TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX stories_by_event ON stories (event, time, voice, lane, place);
CREATE INDEX stories_by_time ON stories (time);
CREATE INDEX stories_in_brief ON stories (number, event, time);

CREATE TABLE revisions (
    id INTEGER PRIMARY KEY, story INTEGER NOT NULL, replaced REAL NOT NULL, title TEXT NOT NULL, text TEXT NOT NULL
);
CREATE INDEX revisions_by_story ON revisions (story);

-- Hashes that a story is known again by. They outlive a forgotten story, so that the next poll does not bring it back.
CREATE TABLE keys (key INTEGER, story INTEGER, PRIMARY KEY (key, story)) WITHOUT ROWID;

CREATE VIRTUAL TABLE search USING fts5 (
    title, text, facets, content='', columnsize=0, tokenize='porter unicode61 remove_diacritics 2'
);
INSERT INTO search (search, rank) VALUES ('automerge', 8);

CREATE TABLE places (
    id TEXT PRIMARY KEY, label TEXT NOT NULL, kind TEXT NOT NULL, country TEXT NOT NULL, lat REAL, lon REAL
) WITHOUT ROWID;

CREATE TABLE feeds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL DEFAULT '',
    tags TEXT NOT NULL DEFAULT '[]',
    full_text INTEGER NOT NULL DEFAULT 0,
    added REAL NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0,
    link TEXT NOT NULL DEFAULT '',
    moved TEXT NOT NULL DEFAULT '',      -- where permanent redirects lead
    etag TEXT NOT NULL DEFAULT '',
    modified TEXT NOT NULL DEFAULT '',
    ttl REAL NOT NULL DEFAULT 0,
    newest REAL,                         -- the latest believable date among its items
    tried REAL,
    succeeded REAL,
    due REAL NOT NULL DEFAULT 0,
    not_before REAL NOT NULL DEFAULT 0,  -- from Retry-After
    failures INTEGER NOT NULL DEFAULT 0,
    error TEXT NOT NULL DEFAULT '',
    stories INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE carried (story INTEGER, feed INTEGER, PRIMARY KEY (story, feed)) WITHOUT ROWID;
CREATE TABLE inbox (id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, item TEXT NOT NULL);
CREATE TABLE gaps (feed INTEGER NOT NULL, since REAL NOT NULL, until REAL NOT NULL, cause TEXT NOT NULL);
CREATE INDEX gaps_by_end ON gaps (until);

CREATE TABLE watches (id INTEGER PRIMARY KEY AUTOINCREMENT, created REAL NOT NULL, rule TEXT NOT NULL);
CREATE TABLE topics (watch INTEGER PRIMARY KEY, state BLOB NOT NULL);
CREATE TABLE matches (
    story INTEGER,
    watch INTEGER,
    reason TEXT NOT NULL,
    settled INTEGER NOT NULL DEFAULT 0,  -- its event has had its alert, or is not to have one
    PRIMARY KEY (story, watch)
) WITHOUT ROWID;
CREATE INDEX matches_by_watch ON matches (watch, story);
CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    watch INTEGER NOT NULL,
    event INTEGER NOT NULL,
    story INTEGER NOT NULL,
    time REAL NOT NULL,
    reason TEXT NOT NULL,
    UNIQUE (watch, event)
);
CREATE TABLE outbox (
    alert INTEGER,
    target TEXT,
    attempts INTEGER NOT NULL DEFAULT 0,
    due REAL NOT NULL DEFAULT 0,
    error TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (alert, target)
) WITHOUT ROWID;

CREATE TABLE corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    event INTEGER NOT NULL,
    description TEXT NOT NULL,
    before TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);

-- Stories that were moved or forgotten, for every detector to catch up with.
CREATE TABLE edits (id INTEGER PRIMARY KEY AUTOINCREMENT, story INTEGER NOT NULL);
CREATE TABLE snapshots (
    token TEXT PRIMARY KEY, lane INTEGER NOT NULL, story INTEGER NOT NULL, edit INTEGER NOT NULL, model TEXT NOT NULL
)
"""

SECOND = """
CREATE TABLE option_files (option TEXT PRIMARY KEY, digest TEXT NOT NULL, content BLOB NOT NULL);
CREATE TABLE vectors (story INTEGER PRIMARY KEY, digest BLOB NOT NULL, vector BLOB NOT NULL);

-- From this version on, `stories.place` holds the path to the main place, which `migrations` fills in.
ALTER TABLE stories ADD countries TEXT NOT NULL DEFAULT '';
ALTER TABLE stories ADD pruned INTEGER NOT NULL DEFAULT 0;
-- Version 1 kept no record of pruning, which would also have taken the text of an earlier arrival that is no newer.
UPDATE stories SET pruned = 1 WHERE number IN (
    SELECT number FROM (
        SELECT number, time, text = '' bare, min(time) FILTER (WHERE text != '') OVER (ORDER BY number) oldest_text
        FROM stories
    ) WHERE bare AND coalesce(time < oldest_text, true)
) AND mentions != '[[],[],[]]';

DROP TABLE topics;
ALTER TABLE matches ADD likeness REAL;
CREATE TABLE lessons (
    id INTEGER PRIMARY KEY,
    watch INTEGER NOT NULL,
    story INTEGER NOT NULL,
    time REAL NOT NULL,
    cursor INTEGER NOT NULL,
    added TEXT NOT NULL,
    removed TEXT NOT NULL,
    UNIQUE (watch, story)
);
-- An event may now raise further alerts, so its constraint gives way to a partial index.
ALTER TABLE alerts RENAME TO first_alerts;
CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    watch INTEGER NOT NULL,
    event INTEGER NOT NULL,
    story INTEGER NOT NULL,
    time REAL NOT NULL,
    reason TEXT NOT NULL,
    development TEXT                     -- the sentence that is new in the event
);
UPDATE sqlite_sequence SET name = 'alerts' WHERE name = 'first_alerts';
INSERT INTO alerts SELECT *, NULL FROM first_alerts;
DROP TABLE first_alerts;
CREATE UNIQUE INDEX alerts_by_event ON alerts (watch, event) WHERE development IS NULL;
CREATE INDEX alerts_by_watch ON alerts (watch);

DROP TABLE search;
CREATE VIRTUAL TABLE search USING fts5 (
    text, text_stems, title, title_stems, facets, content='', columnsize=0, tokenize='ascii'
);
INSERT INTO search (search, rank) VALUES ('automerge', 8);

ALTER TABLE stories ADD kind TEXT NOT NULL DEFAULT 'unknown';
ALTER TABLE stories ADD subject TEXT NOT NULL DEFAULT 'unknown';
ALTER TABLE stories ADD industries TEXT NOT NULL DEFAULT '';
CREATE INDEX filler_by_event ON stories (event) WHERE kind = 'filler';
ALTER TABLE events ADD filler INTEGER NOT NULL DEFAULT 0;
DROP INDEX events_by_rank;
DROP INDEX events_by_time;
DROP INDEX events_by_start;
CREATE INDEX events_by_rank ON events (sources, last_time, first_time, first_number, last_number, filler);
CREATE INDEX events_by_time ON events (last_time, first_time, id, filler);
CREATE INDEX events_by_start ON events (first_time, last_time, id, filler);

ALTER TABLE events ADD kept TEXT;

ALTER TABLE events ADD corrected INTEGER NOT NULL DEFAULT 0;
ALTER TABLE events ADD decided_storyline INTEGER NOT NULL DEFAULT 0;
UPDATE events SET decided_storyline = storyline;
CREATE INDEX moved_stories ON stories (decided_event) WHERE decided_event != event;
CREATE INDEX alerts_by_story ON alerts (story);
-- The latest stories of each lane, which mending may still move.
CREATE TABLE links (
    lane INTEGER,
    story INTEGER,
    event INTEGER NOT NULL,              -- this and the next: as the last full round of mending left them
    storyline INTEGER NOT NULL,
    may_alert INTEGER NOT NULL,
    candidates BLOB NOT NULL,
    PRIMARY KEY (lane, story)
) WITHOUT ROWID;

-- The seconds added to `time`, to put a story that has only a day on that day in the store's zone.
ALTER TABLE stories ADD shift INTEGER NOT NULL DEFAULT 0;

CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,                -- of its files, or empty
    settings TEXT NOT NULL,              -- how they were read
    cursor INTEGER NOT NULL,             -- this and the calendar are as they were before it
    calendar TEXT NOT NULL,
    stored INTEGER NOT NULL DEFAULT 0,
    revised INTEGER NOT NULL DEFAULT 0,
    undone INTEGER NOT NULL DEFAULT 0
);
-- The runs of story numbers that an import held, whether it stored them or found them there.
CREATE TABLE imported (import INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL, stored INTEGER NOT NULL);
-- A copy of `links` as it was when an import began, with each story's groups as they were shown.
CREATE TABLE links_before (
    cursor INTEGER NOT NULL,             -- the import's
    lane INTEGER NOT NULL,
    story INTEGER NOT NULL,
    event INTEGER NOT NULL,
    storyline INTEGER NOT NULL,
    may_alert INTEGER NOT NULL,
    candidates BLOB NOT NULL,
    shown_event INTEGER NOT NULL,
    shown_storyline INTEGER NOT NULL,
    fresh INTEGER NOT NULL               -- it came after the last full round
);
ALTER TABLE revisions ADD url TEXT;
-- The import that replaced this wording, and the key of the wording that it brought.
ALTER TABLE revisions ADD import INTEGER;
ALTER TABLE revisions ADD version INTEGER;

ALTER TABLE feeds ADD paused INTEGER NOT NULL DEFAULT 0;
ALTER TABLE feeds ADD listing TEXT NOT NULL DEFAULT '';
CREATE TABLE pauses (host TEXT PRIMARY KEY, since REAL NOT NULL, until REAL NOT NULL) WITHOUT ROWID;

ALTER TABLE inbox ADD feed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE inbox ADD version INTEGER;
ALTER TABLE inbox ADD attempts INTEGER NOT NULL DEFAULT 0;
ALTER TABLE inbox ADD error TEXT NOT NULL DEFAULT '';
UPDATE inbox SET feed = coalesce(json_extract(item, '$.feed'), 0), version = json_extract(item, '$.version')
    WHERE json_valid(item);
CREATE INDEX inbox_by_feed ON inbox (feed, error, version);
CREATE INDEX inbox_by_time ON inbox (error, time, id, attempts);

-- Its event would have had its alert, but for the sources that the watch waits for.
ALTER TABLE matches ADD waiting INTEGER NOT NULL DEFAULT 0;
UPDATE matches SET waiting = 1 WHERE NOT settled AND (SELECT created FROM watches WHERE id = watch)
    < (SELECT arrived FROM stories WHERE number = story AND lane = 0);
-- How many addresses accepted it, and how many were removed before they had.
ALTER TABLE alerts ADD sent INTEGER NOT NULL DEFAULT 0;
ALTER TABLE alerts ADD unsent INTEGER NOT NULL DEFAULT 0;

ALTER TABLE outbox DROP due;
ALTER TABLE outbox ADD tried REAL;
ALTER TABLE outbox ADD blame INTEGER NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD outages INTEGER NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD rejections INTEGER NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD overtaken INTEGER NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD given_up INTEGER NOT NULL DEFAULT 0;
CREATE INDEX outbox_by_target ON outbox (target, attempts, alert);
"""
