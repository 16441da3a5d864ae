"""Hands a dataset's models to threads or to Dask, a few at a time.

A task holds kilobytes for as long as it is known, so only enough are given out to keep the workers
busy, and each is forgotten once its outcome is passed on.
"""

import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import lru_cache, partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple

from ._trilane import Dataset

if TYPE_CHECKING:
    from distributed import Client

# A thread has others waiting behind the model in hand, so that it need not wait for the driver.
TASKS_PER_THREAD = 4
# A cluster that grows with its queue needs one before it has any worker.
LEAST_TASKS = 64
SECONDS_BETWEEN_COUNTS = 5


class Outcome(NamedTuple):
    """What became of a model."""

    is_made: bool = False
    notes: Sequence[str] = ()
    failure: str | None = None


Outcomes = Generator[tuple[str, Outcome], None, None]


def run_here(files: Mapping[str, str], options: Mapping[str, Any]) -> Outcomes:
    """Each thread takes whole models, unless there are threads to spare for their views."""
    workers = min(options["threads"], len(files))
    dataset = Dataset(**{**options, "threads": options["threads"] // workers})
    pool, task = ThreadPoolExecutor(workers), partial(attempt, dataset)
    try:
        for name, future in completed(pool, task, files.items(), lambda: 2 * workers):
            yield name, future.result()
    finally:
        dataset.cancel()
        pool.shutdown(cancel_futures=True)


def run_on_cluster(
    files: Mapping[str, str], options: Mapping[str, Any], client: "Client"
) -> Outcomes:
    """Dask gives the tasks of a worker that dies to another, until they have seen several die."""
    from distributed import KilledWorker

    @lru_cache(maxsize=1)
    def most_tasks(_period: float) -> int:
        return max(LEAST_TASKS, TASKS_PER_THREAD * sum(client.nthreads().values()))

    def window() -> int:
        return most_tasks(time.monotonic() // SECONDS_BETWEEN_COUNTS)

    pool, task = client.get_executor(pure=False), partial(make_views, options)
    try:
        suspects = {}
        for name, future in completed(pool, task, files.items(), window):
            if isinstance(future.exception(), KilledWorker):
                suspects[name] = files[name]
            else:
                yield name, future.result()
        # Dask also gives up on the models that waited beside one that kills its workers.
        for name, future in completed(pool, task, suspects.items(), lambda: 1):
            if isinstance(future.exception(), KilledWorker):
                failure = f"{files[name]}: each worker that took it died, perhaps out of memory"
                yield name, Outcome(failure=failure)
            else:
                yield name, future.result()
    finally:
        pool.shutdown(wait=False)


def completed(
    pool: Executor,
    task: Callable[[str, str], Outcome],
    files: Iterable[tuple[str, str]],
    window: Callable[[], int],
) -> Iterator[tuple[str, Future[Outcome]]]:
    """Each model's task as it ends, with at most `window()` under way."""
    names: dict[Future[Outcome], str] = {}
    ended: SimpleQueue[Future[Outcome]] = SimpleQueue()
    here = os.getcwd()

    def take() -> tuple[str, Future[Outcome]]:
        future = ended.get()
        return names.pop(future), future

    for name, file in files:
        while len(names) >= window():
            yield take()
        future = pool.submit(task, name, os.path.join(here, file))
        names[future] = name
        future.add_done_callback(ended.put)
    while names:
        yield take()


def make_views(options: Mapping[str, Any], name: str, file: str) -> Outcome:
    """What a worker of Dask runs, and what its dashboard calls that."""
    return attempt(Dataset(**options), name, file)


def attempt(dataset: Dataset, name: str, file: str) -> Outcome:
    try:
        return Outcome(*dataset.make(file, name))
    except (OSError, ValueError) as error:
        return Outcome(failure=str(error))
