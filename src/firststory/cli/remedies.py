"""An error's remedy in the words of the command line."""

import shlex

from firststory.core.errors import Command, Option

_COMMANDS = {
    Command.ADD_FEED: "feeds add URL",
    Command.CLUSTER: "cluster FILE",
    Command.DIGEST: "digest -o FILE",
    Command.INGEST: "ingest FILE",
    Command.LIST_EVENTS: "events",
    Command.LIST_EXAMPLES: "evaluate STREAM --list-examples",
    Command.LIST_FEEDS: "feeds list",
    Command.LIST_WATCHES: "watches list",
    Command.SEARCH: "search",
    Command.SET_MODEL: "configure --model FILE",
}
_RENAMED = {"columns": "map", "examples": "example"}


def on_command_line(choice: Option | Command) -> str:
    if isinstance(choice, Command):
        return f"`firststory {_COMMANDS[choice]}`"
    flag = "--" + _RENAMED.get(choice.name, choice.name).replace("_", "-")
    match choice.value:
        case True:
            return flag
        case False:
            return "--month-first" if choice.name == "day_first" else f"leave out {flag}"
        case dict(columns):
            values = [f"{field}={column}" for field, column in columns.items()]
        case list(values):
            pass
        case value:
            values = [str(value)]
    return " ".join(f"{flag} {shlex.quote(value)}" for value in values)
