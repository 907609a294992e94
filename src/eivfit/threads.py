"""Independent pieces of work, shared among the cores that the linear algebra may use."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import current_thread

from threadpoolctl import ThreadpoolController

MOST_THREADS = 4  # each holds its own piece in memory


def in_threads[Piece, Result](
    function: Callable[[Piece], Result], pieces: Sequence[Piece], most: int = MOST_THREADS
) -> Iterator[Result]:
    """The results in the order of the pieces, so that no sum depends on the number of cores.

    The threads divide the linear algebra's cores among them. A call inside another starts none.
    """
    if (most := min(most, len(pieces))) < 2 or current_thread().name.startswith(__name__):
        yield from map(function, pieces)
        return
    libraries = ThreadpoolController().select(user_api="blas")
    cores = min((library["num_threads"] for library in libraries.info()), default=1)
    if (workers := min(cores, most)) == 1:
        yield from map(function, pieces)
        return
    with libraries.limit(limits=cores // workers), ThreadPoolExecutor(workers, __name__) as pool:
        yield from pool.map(function, pieces)
