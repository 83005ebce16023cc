import ast
import pickle
import re
from pathlib import Path

import pytest
from typer.main import get_command

import firststory
from firststory.cli import build_app
from firststory.cli.remedies import on_command_line
from firststory.core.errors import Command, InputError, Option, Remedy

SOURCE = Path(firststory.__file__).parent
COMMANDS = get_command(build_app()).commands


def library_nodes():
    for path in SOURCE.rglob("*.py"):
        if not path.is_relative_to(SOURCE / "cli"):
            nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
            docstrings = {
                node.value for node in nodes if isinstance(node, ast.Expr) and type(node.value) is ast.Constant
            }
            yield from ((path.name, node) for node in nodes if node not in docstrings)


def test_only_the_command_line_names_flags_and_commands():
    names = "|".join(COMMANDS)
    pattern = re.compile(rf"(^|[\s(`])--[a-z]|`(firststory|{names})[ `]|firststory ({names}) [-A-Z]")
    texts = ((name, node.value) for name, node in library_nodes() if isinstance(node, ast.Constant))
    assert [(name, text) for name, text in texts if isinstance(text, str) and pattern.search(text)] == []


def test_every_remedy_names_a_flag_or_a_command_that_exists():
    flags = {flag for command in COMMANDS.values() for one in command.params for flag in one.opts}
    calls = [node for _, node in library_nodes() if isinstance(node, ast.Call) and ast.unparse(node.func) == "Option"]
    assert calls
    assert {on_command_line(Option(call.args[0].value, True)) for call in calls} <= flags
    assert {on_command_line(command).strip("`").split()[1] for command in Command} <= set(COMMANDS)


@pytest.mark.parametrize(
    ("choice", "python", "command_line"),
    [
        (
            Option("columns", {"title": "Kop 1"}),
            "firststory.read(..., columns={'title': 'Kop 1'})",
            "--map 'title=Kop 1'",
        ),
        (Option("day_first", False), "firststory.read(..., day_first=False)", "--month-first"),
        (Option("examples", ["ID"]), "examples=['ID']", "--example ID"),
        (Option("shard_size", 5), "shard_size=5", "--shard-size 5"),
        (Command.LIST_FEEDS, "Monitor.feeds.all()", "`firststory feeds list`"),
    ],
)
def test_each_interface_words_a_remedy_for_itself(choice, python, command_line):
    error = pickle.loads(pickle.dumps(InputError("broken.", Remedy("Try", choice))))  # as a Dask worker sends it
    assert str(error) == f"broken. Try: {python}."
    assert error.worded(on_command_line) == f"broken. Try: {command_line}."
    assert error.worded(lambda choice: "") == "broken."
