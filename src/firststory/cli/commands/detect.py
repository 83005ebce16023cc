"""`firststory detect`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from firststory.cli import options

ORDER = 10
app = typer.Typer()


@app.command()
def detect(
    files: options.Files,
    output: options.Output = None,
    method: Annotated[
        str, Option(metavar="NAME", help="default, yang, makkonen, skew, cosine or cosine-classes.")
    ] = "default",
    encoder: options.Encoder = None,
    model: options.Model = None,
    granularity: options.Granularity = None,
    places: options.Places = None,
    window: Annotated[int | None, Option(metavar="N", help="How many earlier stories to remember.")] = None,
    decay: Annotated[bool | None, Option(help="yang: let older stories count for less. On unless told.")] = None,
    novelty_threshold: Annotated[
        float | None, Option(metavar="X", help="yang: a story is new up to this similarity. 0.16 unless told.")
    ] = None,
    clustering_threshold: Annotated[
        float | None, Option(metavar="X", help="yang: join a cluster only above this similarity. Off unless told.")
    ] = None,
    terms: Annotated[int | None, Option(metavar="K", help="yang: keep only a story's K heaviest terms.")] = None,
    weighting: Annotated[str | None, Option(metavar="SMART", help="yang: term weights. ltc unless told.")] = None,
    background: Annotated[
        str | None,
        Option(metavar="FILE", help='yang: start IDF from these stories, or "none", not the shipped counts.'),
    ] = None,
    update_idf: Annotated[bool | None, Option(help="yang: count each story towards IDF. On unless told.")] = None,
    stop_words: Annotated[bool | None, Option(help="yang: drop function words. On unless told.")] = None,
    stemming: Annotated[bool | None, Option(help="yang: stem words. On unless told.")] = None,
    threshold: Annotated[
        float | None, Option(metavar="X", help="makkonen, skew and the cosines: join an event only above this score.")
    ] = None,
    class_weights: Annotated[
        tuple[float, float, float, float] | None,
        Option(metavar="PLACES NAMES TERMS TIMES", help="makkonen and cosine-classes: 2 2 0.8 1 unless told."),
    ] = None,
    reward: Annotated[
        float | None,
        Option(metavar="X", help="makkonen: factor for a third shared class, and a fourth. 1.5 unless told."),
    ] = None,
    penalty: Annotated[
        float | None, Option(metavar="X", help="makkonen: factor for sharing no term. 0.5 unless told.")
    ] = None,
    fill_classes: Annotated[
        bool | None,
        Option(
            help="makkonen, skew and cosine-classes: score a class that a story lacks as its terms. On unless told."
        ),
    ] = None,
    shortlist: Annotated[
        int | None, Option(metavar="N", help="makkonen and skew: events to compare in full. 100 unless told.")
    ] = None,
    skew_models: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="skew: labelled stories to fit the models on (repeatable), or a saved .toml pair."),
    ] = None,
    mapping: options.Map = None,
    day_first: options.DayFirst = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Flag first stories and group stories into events, on arrival."""
    batches = options.story_batches(
        files, output=output, mapping=mapping, day_first=day_first, format=format, encoding=encoding
    )
    from firststory.cli.detecting import run_detector
    from firststory.detection.detector import Detector

    detector = Detector(
        method,
        encoder=encoder,
        model=model,
        granularity=granularity,
        places=places,
        window=window,
        decay=decay,
        novelty_threshold=novelty_threshold,
        clustering_threshold=clustering_threshold,
        terms=terms,
        weighting=weighting,
        background=False if background == "none" else background,
        update_idf=update_idf,
        stop_words=stop_words,
        stemming=stemming,
        threshold=threshold,
        class_weights=class_weights,
        reward=reward,
        penalty=penalty,
        fill_classes=fill_classes,
        shortlist=shortlist,
        skew_models=skew_models or None,
    )
    run_detector(detector, batches, output, live=Path("-") in files)
