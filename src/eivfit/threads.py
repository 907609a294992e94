"""Independent pieces of work, shared among the cores that the linear algebra may use."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar

from threadpoolctl import ThreadpoolController

MOST_THREADS = 4  # each holds its own piece in memory

_in_worker = ContextVar("in_worker", default=False)


def in_threads[Piece, Result](
    function: Callable[[Piece], Result], pieces: Sequence[Piece], most: int = MOST_THREADS
) -> Iterator[Result]:
    """The results in the order of the pieces, so that no sum depends on the number of cores.

    The threads divide the linear algebra's cores among them. A call inside another starts none.
    """
    if (most := min(most, len(pieces))) < 2 or _in_worker.get():
        yield from map(function, pieces)
        return
    libraries = ThreadpoolController().select(user_api="blas")
    # A library that cannot be seen, as Apple's Accelerate cannot, sets no limit.
    cores = min((library["num_threads"] for library in libraries.info()), default=_allowed_cores())
    if (workers := min(cores, most)) == 1:
        yield from map(function, pieces)
        return
    pool = ThreadPoolExecutor(workers, initializer=_in_worker.set, initargs=(True,))
    with libraries.limit(limits=cores // workers), pool:
        yield from pool.map(function, pieces)


def _allowed_cores() -> int:
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(limit), 1) if limit.isdecimal() else os.process_cpu_count() or 1
