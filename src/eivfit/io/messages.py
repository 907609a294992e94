"""Pieces of what users are told."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from tqdm import tqdm


def examples(items: Iterable[object], most: int = 4) -> str:
    """The first few items, and how many follow."""
    texts = [str(item) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def most_often(names: Iterable[str], times: Iterable[int], noun: str) -> str:
    """The first few names by how often something befell them, as "insula (3 scans)"."""
    ranked = sorted(zip(names, map(int, times), strict=True), key=lambda pair: -pair[1])
    return examples(f"{name} ({count(number, noun)})" for name, number in ranked if number)


@contextmanager
def read_as(kind: str, path: object) -> Iterator[None]:
    """Libraries tell of a damaged file by many kinds of error, which seldom name it."""
    try:
        yield
    except Exception as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        raise ValueError(f"{path} cannot be read as {kind}: {cause}") from None


def progress(steps: Iterable | None, label: str, total: int | None = None) -> tqdm:
    """The steps, with a bar once they take a while: in a terminal or a notebook, not in a log."""
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    return tqdm(steps, label, total, leave=False, delay=2, miniters=0, disable=not watched)


@contextmanager
def working(label: str, steps: Iterable | None = None, total: int | None = None) -> Iterator[tqdm]:
    """The same for long steps: the bar appears, and its clock runs, before the first one ends."""
    bar, done = progress(steps, label, total), Event()

    def tick() -> None:
        while not done.wait(1):
            bar.update(0)

    (clock := Thread(target=tick, daemon=True)).start()
    try:
        yield bar
    finally:
        done.set()
        clock.join()
        bar.close()
