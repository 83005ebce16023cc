import logging
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from firststory.cli import options
from firststory.cli.options import Reading, with_option_groups
from firststory.cli.output import say
from firststory.core.story import Story

app = typer.Typer()


@app.command()
@with_option_groups
def train(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help='Streams whose stories have an "event" label, one a file.')
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="Where to write the model.")],
    reading: Reading,
    storylines: Annotated[
        list[Path] | None, Option(metavar="FILE", help='A stream whose "path" labels teach storylines. Repeatable.')
    ] = None,
    background: Annotated[Path | None, Option(metavar="FILE", help="Unlabelled news to mix in as one-offs.")] = None,
    encoder: Annotated[str | None, Option(metavar="NAME", help="minilm, multilingual or vectors.")] = None,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Do not start from the shipped model. It takes thousands of labels.")
    ] = False,
    tracking: Annotated[bool, Option("--tracking", help="Fit the model of `track`, not that of `detect`.")] = False,
    seed: Annotated[int, Option(metavar="N", min=0, help="The same seed and files give the same model.")] = 0,
) -> None:
    """Fit detect or track to your own labelled streams."""
    from firststory.files.output import atomic_write
    from firststory.training.trainer import labelled, train

    def stories_in(file: Path) -> list[Story]:
        options.refuse_overwriting(output, [file])
        stories = list(read := reading.read(file))
        say(f"{file}: {read.report}")
        return stories

    logging.getLogger("firststory").setLevel(logging.INFO)
    logging.getLogger("firststory").addHandler(logging.StreamHandler())
    with atomic_write(output) as saved:  # opened first, so that a wrong path costs no training
        train(
            [labelled(stories_in(file), str(file)) for file in files],
            storylines=[labelled(stories_in(file), str(file)) for file in storylines or ()],
            background=stories_in(background) if background else (),
            encoder=encoder,
            tracking=tracking,
            from_scratch=from_scratch,
            seed=seed,
        ).save(saved)
    command = "track" if tracking else "detect"
    typer.echo(f"Wrote {output}. Use it with: firststory {command} FILE --model {output}", err=True)
