"""`firststory cluster`."""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from firststory.cli import options
from firststory.cli.options import Scheduler, remote_archive

ORDER = 20
app = typer.Typer()


@app.command()
def cluster(
    files: options.Files,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write a .html page, or records as .jsonl, .json, .csv or .tsv."),
    ] = None,
    tree: Annotated[Path | None, Option(metavar="FILE", help="Write the whole tree, with summaries, as JSON.")] = None,
    level: Annotated[
        str | None,
        Option(metavar="NAME", help="Show storylines, events, sub-events, or the tree cut into a number of clusters."),
    ] = None,
    find: Annotated[str | None, Option(metavar="WORDS", help="Show the clusters that match these words.")] = None,
    method: Annotated[str, Option(metavar="NAME", help="default, gac or incr.")] = "default",
    encoder: options.Encoder = None,
    model: options.Model = None,
    granularity: options.Granularity = None,
    places: options.Places = None,
    shard_size: Annotated[
        int | None, Option(metavar="N", help="default: stories read together. 100,000 unless told.")
    ] = None,
    clusters: Annotated[int | None, Option(metavar="K", help="gac: make K top-level clusters, as storylines.")] = None,
    bucket_size: Annotated[int | None, Option(metavar="N", help="gac: clusters a bucket. 400 unless told.")] = None,
    reduction: Annotated[
        float | None, Option(metavar="X", help="gac: the share of a bucket left by a pass. 0.5 unless told.")
    ] = None,
    recluster_every: Annotated[
        int | None, Option(metavar="N", help="gac: passes between re-clusterings, or 0 for none. 5 unless told.")
    ] = None,
    window: Annotated[int | None, Option(metavar="N", help="incr: stories to look back. 2000 unless told.")] = None,
    threshold: Annotated[
        float | None, Option(metavar="X", help="gac, incr: the least cosine that joins. 0.2 and 0.23 unless told.")
    ] = None,
    terms: Annotated[
        int | None, Option(metavar="K", help="gac, incr: terms kept in a vector. 100 and 125 unless told.")
    ] = None,
    weighting: Annotated[str | None, Option(metavar="SMART", help="gac, incr: term weights. ltc unless told.")] = None,
    background: Annotated[
        bool | None, Option(help="gac, incr: add the shipped word counts to IDF. On unless told.")
    ] = None,
    stop_words: Annotated[bool | None, Option(help="gac, incr: drop function words. On unless told.")] = None,
    stemming: Annotated[bool | None, Option(help="gac, incr: stem words. On unless told.")] = None,
    scheduler: Scheduler = None,
    mapping: options.Map = None,
    day_first: options.DayFirst = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Find out what happened in an archive: group its stories with hindsight."""
    options.refuse_overwriting(tree, files)
    batches = options.story_batches(
        files, output=output, mapping=mapping, day_first=day_first, format=format, encoding=encoding
    )
    from firststory.cli.clustering import run_clustering

    chosen: dict[str, object] = {
        "encoder": encoder,
        "model": model,
        "granularity": granularity,
        "places": places,
        "clusters": clusters,
        "bucket_size": bucket_size,
        "reduction": reduction,
        "recluster_every": recluster_every,
        "window": window,
        "threshold": threshold,
        "terms": terms,
        "weighting": weighting,
        "background": background,
        "stop_words": stop_words,
        "stemming": stemming,
        "shard_size": shard_size,
    }
    archive = None if scheduler is None else remote_archive(scheduler, files, mapping, day_first, format, encoding)
    run_clustering(chain.from_iterable(batches), method, chosen, archive, output, tree, level, find)
