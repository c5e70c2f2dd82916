"""Running one function over many items, on this machine's cores or on a Dask cluster."""

import logging
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import cv2

from maianet.errors import InputError, MaianetError, needs_extra

CONNECT_SECONDS = 10


def cores() -> int:
    """How many cores this process may use."""
    return os.process_cpu_count() or 1


@contextmanager
def opencv_threads(count: int) -> Iterator[None]:
    """Limit OpenCV while other work fills the cores: its idle threads spin, and slow that work."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(min(count, before))
    try:
        yield
    finally:
        cv2.setNumThreads(before)


def run_each[Item, Result](
    work: Callable[[Item], Result],
    items: Sequence[Item],
    scheduler: str | None = None,
    workers: int | None = None,
    processes: bool = False,
) -> Iterator[tuple[Item, Result | MaianetError]]:
    """Yield every item, in order, with `work(item)` or with the `MaianetError` that it raised.

    `work` runs in `workers` threads (one a core by default), which suits work inside codecs and
    models; in as many `processes`; or on the Dask cluster at `scheduler`. For the last two it must
    be picklable. On a cluster paths must be absolute, and it may run twice if a worker dies.
    """
    attempt = partial(_attempt, work)
    if scheduler is not None:
        yield from _on_cluster(attempt, items, scheduler)
        return
    with (_process_pool if processes else ThreadPoolExecutor)(workers or cores()) as pool:
        try:
            yield from zip(items, pool.map(attempt, items), strict=True)
        except BrokenExecutor as error:
            raise MaianetError("A worker process died. Free some memory and try again.") from error
        finally:
            pool.shutdown(cancel_futures=True)


def ahead[Item](items: Iterator[Item], depth: int = 3) -> Generator[Item]:
    """Yield `items`, none of which is None, while a thread makes the next `depth` of them."""
    with ThreadPoolExecutor(1) as pool:
        coming = deque(pool.submit(next, items, None) for _ in range(depth))
        while (item := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, items, None))
            yield item


def _process_pool(workers: int) -> Executor:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    return ProcessPoolExecutor(workers, get_context("spawn"), _follow_parent)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _attempt[Item, Result](work: Callable[[Item], Result], item: Item) -> Result | MaianetError:
    try:
        return work(item)
    except MaianetError as error:
        return error.with_traceback(None)  # its frames would keep the item's pictures in memory
    except MemoryError:
        return MaianetError(f"{item}: out of memory. Run fewer at a time, with --workers.")


def _on_cluster[Item, Result](
    attempt: Callable[[Item], Result | MaianetError], items: Sequence[Item], scheduler: str
) -> Iterator[tuple[Item, Result | MaianetError]]:
    with needs_extra("cluster"):
        from distributed import Client, KilledWorker
        from distributed.utils import silence_logging_cmgr

    try:
        client = Client(  # type: ignore[no-untyped-call]
            scheduler, timeout=CONNECT_SECONDS, set_as_default=False
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"{scheduler}: no Dask scheduler answers there. Give the address that "
            "`dask scheduler` printed, such as tcp://HOST:8786."
        ) from error
    with silence_logging_cmgr(logging.CRITICAL), client:  # it would print tracebacks
        for item, future in zip(items, client.map(attempt, items, pure=False), strict=True):
            try:
                yield item, future.result()
            except KilledWorker:
                yield item, MaianetError(f"{item}: its workers died. Give them more memory.")
            except Exception as error:  # a lost scheduler, or whatever a remote machine raised
                raise MaianetError(
                    f"{scheduler}: the cluster failed ({type(error).__name__}). Check that it is "
                    "up, with this version of maianet on every machine, and run this again."
                ) from error
