"""Read many files at once."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from joblib import cpu_count

from eivfit.io.messages import progress

MOST_THREADS = 16  # each holds a whole file in memory


def read_each[T](read: Callable[[Path], T], files: Sequence[Path], label: str) -> Iterator[T]:
    """`read` of each file, in order, as is the first error. Few results wait at any time."""
    threads = min(cpu_count(), MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        yield from progress(pool.map(read, files, buffersize=2 * threads), label, len(files))
