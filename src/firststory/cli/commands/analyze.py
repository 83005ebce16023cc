"""`firststory analyze`: the terms, names, places and times of each story."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from firststory.cli import options
from firststory.cli.options import Inputs, with_option_groups
from firststory.cli.output import inert, progress, record_writer
from firststory.core.wording import one_line

if TYPE_CHECKING:
    from rich.table import Table
    from rich.text import Text

    from firststory.analysis.annotations import Analysis
    from firststory.analysis.mentions import Mention, PlaceMention, TimeMention
    from firststory.distributed.analyses import Piece

app = typer.Typer()

COLUMNS = (
    "id",
    "lang",
    "kind",
    "subject",
    "industries",
    "countries",
    "terms",
    "names",
    "places",
    "times",
    "main_place",
)
STYLES = {"person": "magenta", "organisation": "blue", "place": "green", "time": "yellow"}
WIDEST = 110
SHOWN_TERMS = 12
SHOWN_CHARACTERS = 20_000


@app.command()
@with_option_groups
def analyze(
    inputs: Inputs,
    output: options.Output = None,
    lang: Annotated[
        str | None,
        Option(metavar="CODE", help="The language of all the stories, such as en or fi. Else it is detected."),
    ] = None,
    places: options.Places = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Show the kind, subject, terms, names, places and times of each story."""
    from firststory.analysis.analyzer import Analyzer
    from firststory.analysis.annotations import analyze_batches

    options.refuse_overwriting(output, [places] if places else [])
    stories = inputs.batches(output)
    batches: Iterable[list[Analysis] | Piece]
    if scheduler is None:
        batches = analyze_batches(stories, Analyzer(lang=lang, places=places))
    else:
        from firststory.distributed.analyses import analyze_pieces

        batches = analyze_pieces(inputs.on_workers(scheduler), lang=lang, places=places)
    is_table = output is not None and bool({".csv", ".tsv"} & set(map(str.lower, output.suffixes)))
    with record_writer(output, COLUMNS) as write, progress("Analysing", shown=output is not None) as advance:
        for batch in batches:
            if write:
                write((one.to_row() for one in batch) if is_table or isinstance(batch, list) else batch.json_rows())
            else:
                show(batch)
            advance(len(batch))


def show(analyses: Iterable["Analysis"]) -> None:
    """Each story with its names, places and times highlighted, and under it what they were resolved to."""
    from rich.console import Console
    from rich.padding import Padding

    console = Console(highlight=False)
    console.width = min(console.width, WIDEST)
    for analysis in analyses:
        story = analysis.story
        facts = (analysis.id, analysis.lang, story.time.date() if story.time else "undated", story.source)
        console.rule(inert(" · ".join(str(fact) for fact in facts if fact != ""), "dim"), align="left", style="dim")
        for field, text, style in (("title", story.title, "bold"), ("text", story.text, "")):
            if text.strip():
                console.print(_highlighted(analysis, field, text), style=style)
        console.print(Padding(_resolved(analysis), (1, 0, 1, 2), expand=False))


def _highlighted(analysis: "Analysis", field: str, text: str) -> "Text":
    styled: list[tuple[Mention, str]] = [(name, name.kind) for name in analysis.names]
    styled += [(place, "place") for place in analysis.places] + [(time, "time") for time in analysis.times]
    # Spans count the original's characters, so cut there first and make each piece safe afterwards.
    shown = text[:SHOWN_CHARACTERS].rstrip()
    styles: dict[int, str] = {}
    for mention, kind in styled:
        if mention.field == field:
            styles |= dict.fromkeys(range(mention.start, mention.end), f"{STYLES[kind]} underline")
    cuts = [at for at in range(len(shown)) if not at or styles.get(at) != styles.get(at - 1)]
    result = inert("")
    for start, end in pairwise([*cuts, len(shown)]):
        lines = f"|{shown[start:end]}|".splitlines()  # the bars keep the spaces at its ends
        result.append("\n".join(filter(None, map(one_line, lines)))[1:-1], styles.get(start))
    if len(text) > SHOWN_CHARACTERS:
        result.append(f" … and {len(text) - SHOWN_CHARACTERS:,} more characters", "dim")
    return result


def _resolved(analysis: "Analysis") -> "Table":
    from rich.table import Table

    places = sorted(analysis.places, key=lambda place: not place.main)
    rows = {
        "Kind": inert(analysis.kind),
        "Subject": inert(", ".join([analysis.subject, *analysis.industries])),
        "People": _listed([(name.name, name) for name in analysis.names if name.kind == "person"], "person"),
        "Organisations": _listed(
            [(name.name, name) for name in analysis.names if name.kind != "person"], "organisation"
        ),
        "Countries": inert(", ".join(analysis.countries)),
        "Places": _listed([(_place(place), place) for place in places], "place"),
        "Times": _listed([(_days(time), time) for time in analysis.times], "time"),
        "Terms": inert(", ".join(term.text for term in analysis.terms[:SHOWN_TERMS])),
    }
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", min_width=len("Organisations"))
    table.add_column(overflow="fold")
    for label, cell in rows.items():
        if cell:
            table.add_row(label, cell)
    return table


def _listed(mentions: Sequence[tuple[str, "Mention"]], kind: str) -> "Text":
    """Each meaning once, followed by the other ways in which the story puts it."""
    from rich.text import Text

    forms: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for meaning, mention in mentions:
        forms[meaning][one_line(mention.text)] = None
    items = []
    for meaning, texts in forms.items():
        others = [text for text in texts if text.casefold() != meaning.partition(",")[0].removeprefix("★ ").casefold()]
        items.append(Text.assemble(inert(meaning, STYLES[kind]), (f" ({', '.join(others)})" if others else "", "dim")))
    return Text(" · ").join(items)


def _place(place: "PlaceMention") -> str:
    return f"★ {place.label}" if place.main else place.label


def _days(time: "TimeMention") -> str:
    return str(time.first_day) if time.first_day == time.last_day else f"{time.first_day} to {time.last_day}"
