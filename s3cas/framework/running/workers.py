"""Doing one task on many documents, here or in worker processes, keeping their order."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import connection
from typing import Any

from cassis import Cas

from s3cas.framework.documents import Document, batches
from s3cas.framework.errors import S3casError, explain
from s3cas.framework.garbage import collect_seldom, collector_paused
from s3cas.framework.pipeline import Pipeline

Task = Callable[[Document], Any]

_MOST_ON_WINDOWS = 61  # A process pool refuses more workers there.
_task: Task


@dataclass(frozen=True)
class Failure:
    """The result for a document on which the task raised an error."""

    problem: str


class Finished(Document):
    """A placeholder that keeps the order for a document that needs no work. Its result is None."""

    def weight(self) -> int:
        return 1


@dataclass(frozen=True)
class Annotating:
    """The usual task, which can be done in batches: run a pipeline, and make data of each CAS."""

    pipeline: Pipeline
    finish: Callable[[Cas, Document], Any]

    def __call__(self, document: Document) -> Any:
        return self.do_batch([document])[0]

    def do_batch(self, batch: list[Document]) -> list[Any]:
        return list(map(self.finish, self.pipeline.annotate_all(batch), batch))


def attempt_all(
    task: Task, documents: Iterable[Document], jobs: int
) -> Iterator[tuple[Document, Any]]:
    """Each document with the task's result or a Failure. `jobs` 0 means one for each core."""
    if jobs < 0:
        raise S3casError(f"the number of workers must be 0 (all cores) or more, not {jobs}")
    jobs = jobs or os.cpu_count() or 1
    if sys.platform == "win32":
        jobs = min(jobs, _MOST_ON_WINDOWS)
    if jobs == 1:
        return (pair for b in batches(documents) for pair in zip(b, _attempt(task, b), strict=True))
    return _in_workers(task, documents, jobs)


def _attempt(task: Task, batch: list[Document]) -> list[Any]:
    results = iter(_results(task, [each for each in batch if not isinstance(each, Finished)]))
    return [None if isinstance(each, Finished) else next(results) for each in batch]


def _results(task: Task, batch: list[Document]) -> list[Any]:
    with collector_paused():
        if isinstance(task, Annotating) and len(batch) > 1:
            with suppress(Exception):  # The documents are then tried singly, to find the bad one.
                return task.do_batch(batch)
        results = []
        for document in batch:
            try:
                results.append(task(document))
            except Exception as error:
                results.append(Failure(explain(error)))
        return results


def _in_workers(
    task: Task, documents: Iterable[Document], jobs: int
) -> Iterator[tuple[Document, Any]]:
    waiting = batches(documents)
    pending: deque[tuple[list[Document], Future[list[Any]]]] = deque()
    pool = _Pool(task, jobs)
    try:
        while True:
            # A bounded queue keeps memory flat however fast the reader is.
            while len(pending) < 4 * jobs and (batch := next(waiting, None)):
                pending.append((batch, pool.submit(batch)))
            if not pending:
                return
            batch, future = pending.popleft()
            if pool.is_lost(future):
                pool.wait(future for _, future in pending)
                yield from ((document, pool.alone(document)) for document in batch)
            else:
                yield from zip(batch, future.result(), strict=True)
    finally:
        pool.close()


class _Pool:
    """A process pool that outlives the death of a worker."""

    def __init__(self, task: Task, jobs: int) -> None:
        self._task, self._jobs = task, jobs
        self._executor = self._start()

    def submit(self, batch: list[Document]) -> Future[list[Any]]:
        if all(isinstance(document, Finished) for document in batch):  # No worker need start.
            finished: Future[list[Any]] = Future()
            finished.set_result([None] * len(batch))
            return finished
        try:
            return self._executor.submit(_work, batch)
        except BrokenProcessPool:
            self.close()
            self._executor = self._start()
            if self._executor.submit(_work, []).exception():
                raise S3casError(
                    "the workers cannot start. In a script, start the run under "
                    '`if __name__ == "__main__":`'
                ) from None
            return self._executor.submit(_work, batch)

    def wait(self, futures: Iterable[Future[list[Any]]]) -> None:
        for future in futures:
            self.is_lost(future)

    def is_lost(self, future: Future[list[Any]]) -> bool:
        """Wait for the future, and tell whether the death of a worker has cost it."""
        while not wait([future], timeout=1).done:
            # The executor waits for ever for the rest of a result whose sender died in the middle
            # of it, unless every end that could write to that pipe is closed.
            executor: Any = self._executor
            workers = list(executor._processes.values())
            if connection.wait([worker.sentinel for worker in workers], timeout=0):
                for worker in workers:
                    worker.kill()
                executor._result_queue._writer.close()
        return isinstance(future.exception(), BrokenProcessPool)

    def alone(self, document: Document) -> Any:
        """Try a document with nothing else running, so that only a guilty one fails."""
        future = self.submit([document])
        if self.is_lost(future):
            return Failure("its worker died twice; it may have run out of memory")
        return future.result()[0]

    def close(self) -> None:
        executor: Any = self._executor
        if sys.version_info < (3, 11, 5) and executor._broken and executor._call_queue:
            # Otherwise it waits for ever to send a batch that no worker is left to take.
            executor._call_queue._reader.close()
        executor.shutdown(cancel_futures=True)

    def _start(self) -> ProcessPoolExecutor:
        # Forking is unsafe beside threads and absent on Windows.
        context = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(self._jobs, context, _begin, (_Quietly(), self._task))


class _Quietly:
    """A marker that silences logging in the worker that unpickles it.

    The task after it loads its models, and would repeat what the main process has already said.
    """

    def __reduce__(self) -> tuple[Callable[[], None], tuple[()]]:
        return logging.disable, ()


def _begin(_: object, task: Task) -> None:
    global _task
    _task = task
    logging.disable(logging.NOTSET)
    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The main process decides how to stop.
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(batch: list[Document]) -> list[Any]:
    return _attempt(_task, batch)
