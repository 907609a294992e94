"""Running a study's fits side by side."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from eivfit.study.cohort import Cohort
from eivfit.study.memory import memory_of_fit
from eivfit.threads import in_threads

SHARED_BYTES = 300_000_000  # summed over the tasks that run at once
SMALL_BYTES = 1_000_000  # of input: a smaller fit is mostly Python, which threads do not speed up


class Task[T]:
    """A call, and once it has run its result."""

    result: T

    def __init__(self, function: Callable[..., T], *arguments: object) -> None:
        self._function, self._arguments = function, arguments

    def run(self) -> None:
        self.result = self._function(*self._arguments)


def run_all(tasks: Sequence[Task[Any]], cohort: Cohort, cautious: bool) -> Iterator[None]:
    """Run the tasks, and yield as each one ends.

    A large study runs one task at a time, which then uses the cores for its own steps.
    """
    small = cohort.x.nbytes + cohort.y.nbytes < SMALL_BYTES
    most = 1 if small else SHARED_BYTES // memory_of_fit(cohort, cautious)
    return in_threads(Task.run, tasks, most)
