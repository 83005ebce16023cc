import json
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from distributed import Client

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask:
    """A real scheduler and workers, each a process of its own, in another folder than the tests'."""

    def __init__(self, folder, cleanup):
        self._folder, self._cleanup, self.workers = folder, cleanup, {}
        announced = folder / "scheduler.json"
        self.scheduler = self._start("dask_scheduler", "--port", "0", "--scheduler-file", announced)
        deadline = time.monotonic() + 120
        while not (announced.exists() and announced.read_text().endswith("}")):
            assert self.scheduler.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)
        self.address = json.loads(announced.read_text())["address"]
        self.client = cleanup.enter_context(Client(self.address, set_as_default=False))

    def _start(self, program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.{program}", *LOOPBACK, *arguments]
        process = self._cleanup.enter_context(subprocess.Popen(command, cwd=self._folder, stderr=subprocess.DEVNULL))
        self._cleanup.callback(process.kill)
        return process

    def hire(self, count):
        while len(self.workers) < count:
            worker = self._start("dask_worker", self.address, "--nthreads=1", "--no-nanny", "--local-directory=.")
            self.workers[worker.pid] = worker
        self.client.wait_for_workers(count, timeout=120)
        return self

    def kill(self, pid):
        worker = self.workers.pop(pid)
        worker.kill()
        worker.wait()


@pytest.fixture(scope="session")
def started(tmp_path_factory):
    with ExitStack() as cleanup:
        yield Dask(tmp_path_factory.mktemp("dask"), cleanup)


@pytest.fixture
def dask(started):
    return started.hire(2)
