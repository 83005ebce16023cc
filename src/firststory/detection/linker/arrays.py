"""The arrays that the linker's kernels read and write."""

from typing import NamedTuple

import numpy as np

from firststory.kernels.compiler import Array

CANDIDATES = 6
NOVELTY = 2
"""After EVENT and STORYLINE, the third network. From the best candidate's clues, it says whether a story is old."""
SIEVE = 1 << 14

# Channels: the parts of a story that are compared apart. The first six are the kinds of entry.
WORDS, NUMBERS, NAMES, PLACES, TIMES, FRAGMENTS, LEAD, TITLE, PROPER, COMMON = range(10)
CHANNELS = 10
# A story's facts are the length of its vector in each channel, and then:
MAIN_PLACE_FACT = CHANNELS  # its row in the gazetteer
HEADLINED_FACT = CHANNELS + 1  # 1 if the title names that place
DAY_FACT = CHANNELS + 2  # the day that it is about, counted from its publication
PERSON_FACT = CHANNELS + 3  # the weight of its most prominent person
FIT_FACT, VECTOR_FIT_FACT = CHANNELS + 4, CHANNELS + 5  # its mean cosine with the event that it joined
NO_DAY = np.float32(1e6)

RISES, FALLS, FREE = 1, -1, 0
CLUES = {
    # name: (how many, what more of it may do to the odds of a link)
    "best": (CHANNELS, RISES),  # cosine with the most similar member, by channel
    "mean": (CHANNELS, RISES),  # mean cosine with the members
    "covered": (CHANNELS, RISES),  # the share of the story's weight that some member has
    "exclusive": (CHANNELS, RISES),  # the same, with each feature divided among the events that have had it
    "reflected": (CHANNELS, RISES),  # the mean share of a member's weight that the story has
    "comparable": (CHANNELS, FREE),  # how much both sides have to compare
    "centroid": (1, RISES),
    "recent": (1, RISES),  # cosine with the newest member
    "mass": (CHANNELS, RISES),  # the summed IDF of the shared features
    "unmatched": (CHANNELS, FALLS),  # the weight of the heaviest feature that no member has
    "person_shared": (1, RISES),
    "person_conflict": (1, FALLS),
    "place_agrees": (3, RISES),  # country, administrative region, city
    "place_conflicts": (3, FALLS),
    "place_distance": (1, FALLS),
    "place_foreign": (4, FALLS),  # neither mentions the other's main place; both are towns; both in titles; or all that
    "template": (2, FALLS),  # how far the common words outdo the proper ones, where the place, or the town, is foreign
    "place_mentioned": (1, RISES),
    "day_agrees": (1, RISES),
    "day_conflicts": (1, FALLS),
    "day_is_later": (1, FALLS),  # the story tells of a day after the event's last report
    "day_is_start": (1, RISES),  # it looks back to the day on which the event began
    "quiet": (4, FALLS),  # days since the last member, at four scales
    "age": (1, FALLS),  # days since the first
    "nearest_age": (1, FALLS),
    "stories_between": (1, FALLS),  # only where there are no dates: a busy feed's day is no longer than another's
    "undated": (1, FREE),
    "size": (2, RISES),
    "activity": (1, RISES),  # the event's share of the latest stories
    "cohesion": (1, FREE),
    "lengths": (2, FREE),
    "other_language": (1, FREE),
    "is_copy": (1, RISES),
    "margin": (2, RISES),  # over the best other candidate, by centroid and by best member
    "votes": (2, RISES),  # for a storyline: the summed cosines and the summed chances of its candidate events
    "crowd": (1, FREE),  # the similarity of the fourth candidate: high where all stories sound alike
    "stream": (3, FREE),  # how often the latest stories had a close, a fair and a weak match
    "stream_events": (3, FREE),  # how often they opened an event, joined one of five or more, and one of twelve or more
    "stream_seen": (1, FREE),
    "vector": (9, RISES),  # cosine with the best member, the mean and the centroid, each on three scales
    "vector_margin": (1, RISES),
    "vector_cohesion": (1, FREE),
    "vector_context": (3, FREE),
    "same_source": (2, FALLS),  # as the nearest member; the share of the members that have it
    # Of the story's headline and of the nearest member's, the words of names and the other words:
    "headline_found": (4, RISES),
    "headline_missing": (4, FALLS),
    "headline_share": (4, RISES),
    "headline_conflict": (2, FALLS),  # both headlines have names, or other words, that the other side lacks
    "text_only": (2, FALLS),  # neither headline is found; and the two have one source
    "other_actor": (1, FREE),  # the two headlines are the same but for who acts
    "actor_only": (1, FREE),  # the story shares who acts, and no other word
    "founder": (3, RISES),  # cosine with the first member: in terms, in the terms of names, and in places
    "link_odds": (1, RISES),  # only for the network of NOVELTY: the log of the summed odds of all the candidate events
}
CLUE = np.dtype([(name, "f4", size) if size > 1 else (name, "f4") for name, (size, _) in CLUES.items()])
"""What the network is told of one story and one candidate."""
WIDTH = CLUE.itemsize // 4
DIRECTIONS = np.repeat([direction for _, direction in CLUES.values()], [size for size, _ in CLUES.values()])

CANDIDATE = np.dtype(
    [("score", "f4"), ("odds", "f4"), ("group", "i4"), ("row", "i4"), ("lift", "f4"), ("lowered", "?")], align=True
)
"""`row` is that of the member that the search found. `lift` is what a second look adds to the log-odds.

`lowered` says that a rule cut its odds.
"""

SENTENCE_SLOT = np.dtype([("key", "u8"), ("title_bits", "u8"), ("position", "i4"), ("unrelated", "i4"), ("time", "f8")])
SENTENCE_SLOTS = 1 << 19

STREAM = np.dtype(
    [
        ("matches", "f8", 3),
        ("outcomes", "f8", 3),
        ("seen", "f8"),
        ("pairs", "f8", 3),  # of random pairs of vectors: how many, and the sums of their cosines and squared cosines
        ("latest", "f8", 2),  # the first two of those for the current story alone
        ("alike", "f8", 2),  # of pairs that share many words: how many, and the sum of their cosines
    ]
)
"""Sums over the latest stories, with exponential decay."""


class Context(NamedTuple):
    networks: Array  # by level
    shift: float  # added to the log-odds of opening an event
    pauses: bool  # for a second look at each story's candidate events
    paths: Array
    coordinates: Array
    stream: Array
    sentences: Array
    vectors: Array  # a ring of the latest stories' vectors, one a column
    arriving: Array  # the batch's vectors, one a row
    cosines: Array  # of the current story's vector with each in the ring
    support: Array  # by candidate and feature of the current story: how many sampled members have it
    rarities: Array  # by feature of the current story: its IDF, and how many events have had it
    candidates: Array  # by story of the batch, level and rank
    clues: Array  # likewise
    inputs: Array  # the same memory, as plain numbers
    layers: Array
    sums: Array
    sieve: Array  # by term, modulo SIEVE: whether the current story may have it. Unlike `slots` it fits the CPU's cache
    shared: Array  # which features of a member passed the sieve
    ignored: Array
    chosen: Array
    copies_count: bool = False
