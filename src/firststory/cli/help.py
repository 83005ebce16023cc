"""The list of commands in `--help`. It is plain text, because rich's help screen takes three times as long."""

from typing import Any

from typer.core import TyperGroup

PANELS = {
    "Work on files": ("demo", "detect", "cluster", "track", "analyze", "evaluate", "train"),
    "Compare sources, in files or the store": ("coverage", "attention"),
    "Collect news in the monitor's store": ("serve", "feeds", "poll", "ingest", "imports"),
    "Read the news": ("digest", "events", "show", "entity", "search", "export"),
    "Get alerts": ("watch", "follow", "watches", "alerts", "schedule"),
    "Correct events": ("merge", "split", "move", "rename", "undo", "corrections"),
    "Maintain the store": ("status", "check", "backup", "prune", "forget", "configure"),
}


class CommandGroup(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Each command with the whole first sentence of its help, which Typer would cut off at the line's end."""
        sentences = {name: (one.help or "").partition(". ")[0].removesuffix(".") for name, one in self.commands.items()}
        width = max(map(len, sentences))
        for title, names in ({"Commands": tuple(sentences)} if ctx.parent else PANELS).items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), f"{sentences[name]}.") for name in names])
