"""Run `cluster` on Dask across network namespaces, cut one worker off midway, and compare with a run on one machine.

sudo python tools/cut_a_link.py ../shared/data/other/rss-en.jsonl.xz

It needs Linux, root and iproute2. The scheduler, two workers and the caller each get a namespace. These are joined to
one another and to nothing else, and are removed at the end.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import msgspec

import firststory
from firststory.clustering.hindsight.shards import shards_of

STORIES, FILES, SHARD_SIZE = 6000, 12, 1000
HOSTS = {"scheduler": "10.0.0.1", "caller": "10.0.0.2", "kept": "10.0.0.3", "lost": "10.0.0.4"}
SCHEDULER = f"tcp://{HOSTS['scheduler']}:8786"
PATIENCE_SECONDS = 900


def namespace(host):
    return f"firststory-{os.getpid()}-{host}"


def ip(host, command):
    subprocess.run(["ip", "-n", namespace(host), *command.split()], check=True)


def build_network(cleanup):
    """A bridge in the scheduler's namespace, with a veth pair to each of the others."""
    for host, address in HOSTS.items():
        subprocess.run(["ip", "netns", "add", namespace(host)], check=True)
        cleanup.callback(subprocess.run, ["ip", "netns", "delete", namespace(host)], check=False)
        if host == "scheduler":
            ip(host, "link add eth0 type bridge")
        else:
            ip("scheduler", f"link add to-{host} type veth peer name eth0 netns {namespace(host)}")
            ip("scheduler", f"link set to-{host} master eth0 up")
        for command in (f"address add {address}/24 dev eth0", "link set eth0 up", "link set lo up"):
            ip(host, command)


def start(cleanup, folder, host, *arguments):
    log = cleanup.enter_context((folder / f"{host}.log").open("w"))
    command = ["ip", "netns", "exec", namespace(host), sys.executable, "-m", *map(str, arguments)]
    env = os.environ | {"XDG_CACHE_HOME": str(folder / "cache"), "TMPDIR": str(folder)}
    process = cleanup.enter_context(subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log))
    cleanup.callback(process.kill)
    return process


def wait_until(condition, what, folder):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            fail(f"gave up waiting for {what}", folder)
        time.sleep(0.05)


def fail(message, folder):
    logs = (f"{log.name}:\n{log.read_text()[-3000:]}" for log in sorted(folder.glob("*.log")))
    sys.exit("\n".join([*logs, f"FAILED: {message}."]))


def split(source, folder):
    stories = [story.to_dict() for story in islice(firststory.read(source), STORIES)]
    files = [folder / f"{at}.jsonl" for at in range(FILES)]
    for at, file in enumerate(files):
        file.write_bytes(msgspec.json.Encoder().encode_lines(stories[at::FILES]))  # so every shard needs every file
    return files, len(shards_of(len(stories), SHARD_SIZE))


def main(source):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("stopped"))  # so that the clean-up runs
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        build_network(cleanup)
        files, shards = split(source, folder)
        cluster = ["firststory", "cluster", *files, "--shard-size", SHARD_SIZE]
        if start(cleanup, folder, "caller", *cluster, "-o", "here.jsonl").wait():
            fail("the run on one machine failed", folder)

        def dask(host, program, *arguments):
            listening = "--host", HOSTS[host], "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
            start(cleanup, folder, host, f"distributed.cli.dask_{program}", *listening, *arguments)

        def said(words):
            return (folder / "scheduler.log").read_text().count(words)

        def finished():
            return len(list(folder.glob("cache/firststory/shards/*/shard-*.npz")))

        dask("scheduler", "scheduler")
        for host in ("kept", "lost"):
            dask(host, "worker", SCHEDULER, "--nthreads=1", "--no-nanny", f"--name={host}")
        wait_until(lambda: said("Starting worker compute stream") == 2, "the workers", folder)

        run = start(cleanup, folder, "caller", *cluster, "-o", "there.jsonl", "--scheduler", SCHEDULER)
        wait_until(lambda: finished() or run.poll() is not None, "the first shard", folder)
        ip("scheduler", "link set to-lost down")  # the worker lives on, and nothing tells the others
        done, cut_at = finished(), time.monotonic()
        print(f"Cut one worker's link after {done} of {shards} shards.", flush=True)
        wait_until(lambda: run.poll() is not None, "the run to end", folder)
        if run.returncode:
            fail("the run failed", folder)
        if not (0 < done < shards and said(f"Removing worker 'tcp://{HOSTS['lost']}")):
            fail("the run lost no work, so it shows nothing", folder)
        if (folder / "here.jsonl").read_bytes() != (folder / "there.jsonl").read_bytes():
            fail("the records differ", folder)
        print(f"The run ended {time.monotonic() - cut_at:.0f} s later, with the same bytes as on one machine.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
