import csv
import os
import stat
import subprocess
import sys

import numpy as np
import pytest

from firststory.core.errors import OptionError
from firststory.files import read_rows
from firststory.files.output import atomic_write, open_records

ROWS = [{"id": "007", "why": 'a, "b"\nç'}, {"id": "=1+1", "why": "'-x"}]


def write(path, rows=ROWS):
    with open_records(path, list(rows[0])) as add:
        for row in rows:
            add([row])


@pytest.mark.parametrize("suffix", [".jsonl", ".json", ".csv", ".TSV", ".jsonl.gz", ".csv.xz"])
def test_records_come_back_as_written(tmp_path, suffix):
    write(tmp_path / f"run{suffix}")
    assert [list(read_rows(path)) for path in tmp_path.iterdir()] == [ROWS]


def test_cells_stay_text_in_a_spreadsheet(tmp_path):
    write(tmp_path / "run.csv", [dict(enumerate(["=A1", "\t@x", "+1", -1.5, True, None, ["a"], np.int32(3)]))])
    cells = list(csv.reader((tmp_path / "run.csv").read_text().splitlines()))[1]
    assert cells == ["'=A1", "'\t@x", "'+1", "-1.5", "true", "", '["a"]', "3"]


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "run.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), open_records(path, ["id"]) as add:
        add(ROWS)
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_link_and_the_permissions_survive(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with atomic_write(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), target.read_text(), stat.S_IMODE(target.stat().st_mode)) == (True, "new", 0o600)


def test_a_named_pipe_is_written_to(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    pipe = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    write(path, [{"id": 1}])
    assert (os.read(pipe, 99), path.is_fifo()) == (b'{"id":1}\n', True)
    os.close(pipe)


def test_dev_stdout_adds_to_the_file_that_the_shell_opened(tmp_path):
    (path := tmp_path / "log").write_text("old\n")
    code = "from firststory.files.output import *\nwith open_records('/dev/stdout', []) as add: add([{'id': 1}])"
    with path.open("a") as log:
        subprocess.run([sys.executable, "-c", code], stdout=log, check=True)
    assert path.read_text() == 'old\n{"id":1}\n'


@pytest.mark.parametrize(
    ("name", "cause"), [("run.xlsx", "which format"), ("no/run.csv", "no folder"), ("", "a folder")]
)
def test_a_bad_target_is_refused_before_any_work(tmp_path, name, cause):
    with pytest.raises(OptionError, match=cause), open_records(tmp_path / name, []):
        pytest.fail("the work began")
