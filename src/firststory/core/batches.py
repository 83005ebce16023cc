"""Batches of stories, and a pipeline whose stages each have a thread. Kernels release the GIL, so stages overlap."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import reduce
from typing import Any

from firststory.core.story import Story

MOST_CHARACTERS = 2_000_000


def batched(stories: Iterable[Story], size: int = 512) -> Iterator[list[Story]]:
    batch: list[Story] = []
    characters = 0
    for story in stories:
        batch.append(story)
        characters += len(story.title) + len(story.text)
        if len(batch) >= size or characters >= MOST_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


Stage = Callable[[Any], Any]

IN_FLIGHT = 6


def pipelined(items: Iterable[Any], *stages: Stage) -> Iterator[Any]:
    """Pass each item through the stages, in order. `items` is read on the caller's thread, a few ahead of the results.

    An error is raised after the results of all earlier items. No later item passes the stage that failed.
    """
    with ExitStack() as stack:
        workers = [_Worker(stack.enter_context(ThreadPoolExecutor(1)), stage) for stage in stages]
        pending: deque[Future[Any]] = deque()
        for future in _as_futures(items):
            pending.append(reduce(lambda item, worker: worker.submit(item), workers, future))
            while pending and (len(pending) >= IN_FLIGHT or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


class _Worker:
    def __init__(self, thread: ThreadPoolExecutor, stage: Stage) -> None:
        self._thread, self._stage = thread, stage
        self._latest: Future[Any] | None = None

    def submit(self, item: Future[Any]) -> Future[Any]:
        self._latest = self._thread.submit(self._run, self._latest, item)
        return self._latest

    def _run(self, previous: Future[Any] | None, item: Future[Any]) -> Any:
        if previous:
            previous.result()  # raises again what stopped this stage
        return self._stage(item.result())


def _as_futures(items: Iterable[Any]) -> Iterator[Future[Any]]:
    future: Future[Any] = Future()
    try:
        for item in items:
            future.set_result(item)
            yield future
            future = Future()
    except Exception as error:
        future.set_exception(error)
        yield future
