"""`detect`, `cluster`, `track` and `analyze`: each reads stories, runs one job over them all, and returns results."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

from firststory.analysis import annotations
from firststory.analysis.analyzer import OwnPlaces
from firststory.analysis.annotations import Analysis
from firststory.analysis.own_tagger import Tagger
from firststory.core.batches import batched
from firststory.core.errors import OptionError
from firststory.core.story import Decision, Story, StoryId
from firststory.detection.detector import Detector
from firststory.detection.encoders import EncoderChoice
from firststory.detection.linker.model import Model
from firststory.distributed.analyses import analyze_pieces
from firststory.distributed.archive import RemoteArchive
from firststory.files import StoryInput, StrPath, read
from firststory.results.base import Results
from firststory.results.clustering import Clustering, clustering_of
from firststory.results.coverage.attention import Matcher
from firststory.results.events import Events
from firststory.tracking import Match, Tracker
from firststory.tracking.run import Run

if TYPE_CHECKING:
    from distributed import Client


Example: TypeAlias = StoryId | Story | Mapping[str, Any]
"""The id of a story in the stream, or a whole story from elsewhere."""


def detect(
    stories: StoryInput,
    method: str = "default",
    *,
    encoder: EncoderChoice | None = None,
    model: Model | StrPath | None = None,
    granularity: float | None = None,
    window: int | None = None,
    places: "OwnPlaces | None" = None,
    tagger: Tagger | None = None,
    **paper_options: object,
) -> Events[Decision]:
    """Give every story an event, a new or old flag and a novelty, from the stories before it alone.

    Args:
        stories: A file, a data frame, or dicts, strings or `Story` objects. A frame is decided in order of time, and
            answered in the order of its rows.
        method: "default", or one of the papers' methods: "yang", "makkonen", "skew", "cosine" or "cosine-classes".
        encoder: Adds sentence vectors: "minilm", "multilingual", "vectors", or your own function or model.
        model: What `train` made, or its file.
        granularity: Above 0 events get finer, and below it coarser.
        window: How many of the latest stories are remembered.
        places: Your own places, as dicts or a file.
        tagger: Your own function that finds names and places.
        paper_options: The method's other parameters, such as Yang's `novelty_threshold`, or `second_look`.
    """
    given = read(stories)
    options: dict[str, Any] = {"encoder": encoder, "model": model, "granularity": granularity, **paper_options}
    detector = Detector(method, window=window, places=places, tagger=tagger, **options)
    return Events(given.as_given(detector.add_many(given.as_stream())), given, _indexed, places)


def cluster(
    stories: StoryInput,
    method: str = "default",
    *,
    encoder: EncoderChoice | None = None,
    model: Model | StrPath | None = None,
    granularity: float | None = None,
    places: "OwnPlaces | None" = None,
    scheduler: "str | Client | None" = None,
    **method_options: object,
) -> Clustering:
    """Group an archive into events and storylines, with hindsight.

    Args:
        stories: A file, a data frame, or dicts, strings or `Story` objects, in any order.
        method: "default", or one of Yang's methods: "gac" or "incr".
        encoder: Adds sentence vectors: "minilm", "multilingual", "vectors", or your own function or model.
        model: What `train` made, or its file.
        granularity: Above 0 events get finer, and below it coarser.
        places: Your own places, as dicts or a file.
        scheduler: A Dask scheduler's address, or a client. `stories` are then paths, which its workers read.
        method_options: The method's other parameters, such as GAC's `bucket_size`.
    """
    options = {"encoder": encoder, "model": model, "granularity": granularity, "places": places, **method_options}
    if scheduler is None:
        return clustering_of(read(stories), method, options, _indexed)
    paths = _paths(stories)
    return clustering_of(read(*paths), method, options, _indexed, RemoteArchive(paths, scheduler))


def track(
    stories: StoryInput,
    examples: Example | Iterable[Example] = (),
    *,
    negatives: Example | Iterable[Example] = (),
    text: str | Iterable[str] = (),
    each: bool = False,
    threshold: float | None = None,
    encoder: EncoderChoice | None = None,
    model: Model | StrPath | None = None,
    places: "OwnPlaces | None" = None,
) -> Results[Match]:
    """Score the stories after the last example, each from the stories before it alone.

    Args:
        stories: A file, a data frame, or dicts, strings or `Story` objects.
        examples: Stories that are on the topic: ids in the stream, or whole stories from elsewhere.
        negatives: Stories that look as if they were on the topic, but are not.
        text: One pasted example, or several.
        each: Make every example a topic of its own.
        threshold: The score above which a story is on the topic, from 0 to 1.
        encoder: Adds sentence vectors: "minilm", "multilingual", "vectors", or your own function or model.
        model: What `train(tracking=True)` made, or its file.
        places: Your own places, as dicts or a file.
    """
    tracker = Tracker(threshold=threshold, encoder=encoder, model=model, places=places)
    run = Run(tracker, examples, negatives, text, each)
    given = read(stories)
    return Results((match for _, matches in run.batches(batched(given.as_stream())) for match in matches), given)


def analyze(
    stories: StoryInput,
    *,
    lang: str | None = None,
    places: "OwnPlaces | None" = None,
    tagger: Tagger | None = None,
    scheduler: "str | Client | None" = None,
) -> Results[Analysis]:
    """Find the kind, subject, terms, names, places and times of each story.

    Args:
        stories: A file, a data frame, or dicts, strings or `Story` objects.
        lang: The language of all the stories. Without it, each has its own `lang`, or its language is detected.
        places: Your own places, as dicts or a file.
        tagger: Your own function that finds names and places.
        scheduler: A Dask scheduler's address, or a client. `stories` are then paths, which its workers read.
    """
    if scheduler is None:
        given = read(stories)
        return Results(annotations.analyze(given, lang=lang, places=places, tagger=tagger), given)

    paths = _paths(stories)
    pieces = analyze_pieces(RemoteArchive(paths, scheduler), lang=lang, places=places, tagger=tagger)
    return Results((analysis for piece in pieces for analysis in piece), read(*paths))


def _indexed(stories: Sequence[Story], places: "OwnPlaces | None") -> Matcher:
    from firststory.monitor.temporary import TemporaryStore  # only attention needs the monitor

    return TemporaryStore(stories, places).matching


def _paths(files: Any) -> list[StrPath]:
    is_several = isinstance(files, Iterable) and not isinstance(files, str) and not hasattr(files, "columns")
    paths = list(files) if is_several else [files]
    if not all(isinstance(path, str | PathLike) for path in paths):
        raise OptionError("with a scheduler the workers read the stories. Save them to files, and give the paths.")
    return paths
