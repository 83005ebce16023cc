"""Run the command where it believes that a person is reading."""

import os
import pty
import subprocess
import sys

import pytest


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "firststory", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=theirs, stderr=theirs, env=os.environ | {"COLUMNS": "200"})
    os.close(theirs)
    screen = b""
    with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):  # noqa: PTH123
        while chunk := terminal.read(4096):
            screen += chunk
        raise OSError  # macOS ends quietly where Linux raises
    assert process.wait() == 0
    return screen.decode()
