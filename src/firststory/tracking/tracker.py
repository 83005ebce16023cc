"""The stateful tracker."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from firststory.analysis.analyzer import Analyzer, OwnPlaces
from firststory.analysis.evidence import IN_NAME, IN_TITLE, NAME, PLACE, Evidence
from firststory.core.batches import batched, pipelined
from firststory.core.clock import Clock
from firststory.core.errors import InputError, NotFoundError, OptionError
from firststory.core.records import Records
from firststory.core.story import Story, StoryId
from firststory.detection import snapshot
from firststory.detection.encoders import EncoderChoice, make_encoder
from firststory.detection.linker.model import Model
from firststory.detection.method import check_number
from firststory.detection.reasons import explain
from firststory.files import StoryInput, as_stories, as_story
from firststory.tracking.arrays import BLEND, Profiles
from firststory.tracking.model import TrackingModel
from firststory.tracking.profiles import Draft, Stream, draft, vectors_of
from firststory.tracking.topic import Topic

MOST_REASONS = 6
BY_ENCODER = "similar in meaning"
_BLEND = np.array(BLEND) + 0.005  # any channel may be all that is shared


def why(story: Story, evidence: Evidence, profiles: Profiles, at: int, topic: Topic) -> str:
    span, entries = slice(profiles.bounds[at], profiles.bounds[at + 1]), evidence.of(at)
    traits = profiles.traits[span]
    shares = np.bincount(profiles.origins[span] - evidence.bounds[at], topic.shares(traits) * _BLEND[traits["channel"]])
    best = (-shares).argsort(kind="stable")[: 2 * MOST_REASONS]
    flags, starts, ends, kinds = (entries[field].tolist() for field in ("flags", "start", "end", "kind"))
    spelled = {
        index: (story.title if flags[index] & IN_TITLE else story.text)[starts[index] : ends[index]].casefold()
        for index in [*(index for index, kind in enumerate(kinds) if kind in (NAME, PLACE)), *best.tolist()]
    }
    wholes = [index for kind in (PLACE, NAME) for index in spelled if kinds[index] == kind]
    told: dict[str, int] = {}
    for index in best[shares[best] > shares[best[0]] / 10].tolist():
        if flags[index] & IN_NAME:  # a word of a place or name is told as the whole of it
            index = next((whole for whole in wholes if spelled[index] in spelled[whole]), index)
        told.setdefault(spelled[index], index)
    if not told and profiles.vectors.shape[1]:
        return BY_ENCODER
    reasons = np.array([list(told.values())[:MOST_REASONS]], np.int64)
    return explain([story], evidence._replace(bounds=evidence.bounds[at : at + 2]), reasons)[0]


FORMAT = 1
THRESHOLD = 0.09
"""Where a miss, at TDT's ten times the cost of a false alarm, is expected to cost as much as one."""
TopicName = StoryId | None
Examples: TypeAlias = Story | Mapping[str, Any] | StoryInput
_Drafted = tuple[Sequence[Story], Evidence, Draft]


class Match(NamedTuple):
    """How one story stands to one topic."""

    id: StoryId
    score: float
    """The chance that the story is on topic, comparable between topics."""
    on_topic: bool
    why: str = ""
    """What a story on topic shares with the topic."""
    example: TopicName = None
    """The topic's name, if it has one. `track(each=True)` names each topic after its example."""

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {"id": self.id, "score": self.score, "on_topic": self.on_topic}
        if self.example is not None:
            record["example"] = self.example
        if self.why:
            record["why"] = self.why
        return record


class Analyzed(NamedTuple):
    """A batch of stories, ready to be compared with any topic."""

    stories: Sequence[Story]
    ids: list[StoryId]
    evidence: Evidence
    profiles: Profiles


class Tracker:
    """Scores each story on arrival against every topic that it follows. Use it from one thread at a time.

    The scores are the same whether stories come one by one or in batches, and across a `save` and `load`.
    """

    def __init__(
        self,
        examples: Examples = (),
        negatives: Examples = (),
        *,
        threshold: float | None = None,
        encoder: EncoderChoice | None = None,
        model: snapshot.File | Model | None = None,
        places: "OwnPlaces | None" = None,
        analyzer: Analyzer | None = None,
    ) -> None:
        """The parameters are those of `firststory.track`, but `examples` and `negatives` are whole stories or texts.

        They start a topic without a name. `analyzer` is the one that made any `evidence` that is given later.
        """
        self.threshold = THRESHOLD if threshold is None else threshold
        check_number("threshold", self.threshold, 0, 1)
        if analyzer and places is not None:
            raise OptionError("both places and an analyzer are given. Give the places to the analyzer.")
        self.topics: dict[TopicName, Topic] = {}
        self._model = TrackingModel.chosen(model, encoder is not None)
        self._encoder_choice, self._encoder = encoder, None if encoder is None else make_encoder(encoder)
        self._analyzer = analyzer or Analyzer(places=places)
        self._stream = Stream()
        examples, negatives = _listed(examples), _listed(negatives)
        if examples or negatives:
            self.follow(examples, negatives)

    @property
    def position(self) -> int:
        """How many stories it has been given."""
        return self._stream.position

    def follow(self, examples: Examples = (), negatives: Examples = (), *, name: TopicName = None) -> None:
        """Start a topic, or give one more examples or negative examples: texts, dicts or `Story` objects."""
        examples, negatives = _listed(examples), _listed(negatives)
        if not examples and name not in self.topics:
            raise OptionError("a topic needs an example. Give a story or a text that is about it.")
        if not examples and not negatives:
            return
        analyzed = self.analyze(examples + negatives, counting=False)
        for at in range(len(examples)):
            check_example(analyzed, at)
        topic = self.topics.setdefault(name, Topic())
        for at in range(len(analyzed.ids)):
            (topic.add_example if at < len(examples) else topic.add_negative)(analyzed.profiles.of(at))

    def unfollow(self, name: TopicName = None) -> None:
        self._topic(name)
        del self.topics[name]

    def _topic(self, name: TopicName) -> Topic:
        if name not in self.topics:
            raise NotFoundError(f"no topic is named {name!r}. Start it with follow().")
        return self.topics[name]

    def add(self, story: Story | Mapping[str, Any] | str) -> Records[Match]:
        """Score one story: a match for each topic."""
        return self.add_many([as_story(story)])

    def add_many(self, stories: StoryInput, evidence: Evidence | None = None) -> Records[Match]:
        """Score dicts, `Story` objects, a data frame or a file. `evidence` spares analysing them a second time."""
        matches: Records[Match] = Records()
        for analyzed in self._batches(stories, evidence, counting=True):
            matches += self.matches(analyzed, 0, len(analyzed.ids))
        return matches

    def look_back(
        self, stories: StoryInput, evidence: Evidence | None = None, *, name: TopicName = None
    ) -> Records[Match]:
        """Score earlier stories against a topic as it is now. Nothing changes."""
        topic = deepcopy(self._topic(name))
        matches: Records[Match] = Records()
        for analyzed in self._batches(stories, evidence, counting=False):
            matches += self._read(analyzed, 0, len(analyzed.ids), name, topic, learning=False)
        return matches

    def _batches(self, stories: Any, evidence: Evidence | None, counting: bool) -> Iterator[Analyzed]:
        if evidence is None:
            return (self.analyze(batch, counting=counting) for batch in batched(as_stories(stories)))
        stories = list(as_stories(stories))
        if len(stories) != len(evidence.digests):
            raise InputError(
                f"there are {len(stories)} stories and evidence of {len(evidence.digests)}. Give the same."
            )
        return iter([self.analyze(stories, evidence, counting=counting)] if stories else [])

    def analyze(self, stories: Sequence[Story], evidence: Evidence | None = None, *, counting: bool = True) -> Analyzed:
        """Analyse a batch for `matches`. The result depends on no topic."""
        return self._weighed(self._drafted(stories, evidence), counting)

    def analyze_ahead(self, batches: Iterable[list[Story]]) -> Iterator[Analyzed]:
        """As `analyze`, with the next few batches analysed meanwhile on another thread."""
        return (self._weighed(drafted, counting=True) for drafted in pipelined(batches, self._drafted))

    def _drafted(self, stories: Sequence[Story], evidence: Evidence | None = None) -> _Drafted:
        evidence = self._analyzer.evidence(stories) if evidence is None else evidence
        return stories, evidence, draft(stories, evidence, vectors_of(stories, self._encoder), self._analyzer)

    def _weighed(self, batch: _Drafted, counting: bool) -> Analyzed:
        stories, evidence, drafted = batch
        first = self.position + 1 if counting else 1
        ids = [number if story.id is None else story.id for number, story in enumerate(stories, first)]
        profiles = self._stream.advance(stories, drafted) if counting else self._stream.weigh(drafted)
        return Analyzed(stories, ids, evidence, profiles)

    def matches(self, analyzed: Analyzed, start: int, stop: int) -> list[Match]:
        """Score some of an analysed batch: story by story, and for each story topic by topic."""
        columns = [self._read(analyzed, start, stop, name, topic, learning=True) for name, topic in self.topics.items()]
        return [match for row in zip(*columns, strict=True) for match in row]

    def _read(
        self, analyzed: Analyzed, start: int, stop: int, name: TopicName, topic: Topic, learning: bool
    ) -> list[Match]:
        matches = []
        stories = analyzed.profiles.part(start, stop)
        for stretch, out in topic.stretches(stories, self._model.networks, learning=learning):
            for at, score in enumerate(out.scores[stretch].round(6).tolist(), start + stretch.start):
                if score > self.threshold:
                    reasons = why(analyzed.stories[at], analyzed.evidence, analyzed.profiles, at, topic)
                    matches.append(Match(analyzed.ids[at], score, True, reasons, name))
                else:
                    matches.append(Match(analyzed.ids[at], score, False, "", name))
        return matches

    def save(self, file: snapshot.File) -> None:
        """Write the whole state to a path or a binary stream. `Topic.to_bytes` saves one topic alone."""
        stream, encoder = asdict(self._stream), self._encoder_choice if isinstance(self._encoder_choice, str) else None
        header = {"threshold": self.threshold, "encoder": encoder, "stream": stream, "names": list(self.topics)}
        header["reads_vectors"] = self._model.reads_vectors
        topics = {
            f"topic{at}": np.frombuffer(topic.to_bytes(), np.uint8) for at, topic in enumerate(self.topics.values())
        }
        arrays = {"counts": stream.pop("counts"), **self._model.arrays(), **topics}
        snapshot.write(file, "tracker", FORMAT, header, arrays)

    @classmethod
    def load(cls, file: snapshot.File, **options: Any) -> Self:
        """Go on where `save` left off. Pass `places`, `analyzer` and an `encoder` of your own again."""
        header, arrays = snapshot.read(file, "tracker", FORMAT)
        model = TrackingModel.from_arrays(arrays, header["reads_vectors"])
        saved = {"threshold": header["threshold"], "encoder": header["encoder"], "model": model}
        tracker = cls(**saved | options)
        tracker._stream = Stream(arrays["counts"], Clock(**header["stream"].pop("clock")), **header["stream"])
        for at, name in enumerate(header["names"]):
            tracker.topics[name] = Topic.from_bytes(arrays[f"topic{at}"].tobytes())
        return tracker


def check_example(analyzed: Analyzed, at: int) -> None:
    if not len(analyzed.profiles.of(at).traits):
        story = analyzed.stories[at]
        shown = story.headline if story.id is None else story.id
        raise InputError(f"the example {shown!r} has no words to follow. Give one that says what happened.")


def _listed(stories: Any) -> list[Story]:
    return list(as_stories([stories] if isinstance(stories, str | Story | Mapping) else stories))
