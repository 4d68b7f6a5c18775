"""One display of progress on standard error, which every step joins."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import TYPE_CHECKING, ParamSpec, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

Item = TypeVar("Item")
Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


class _Display:
    """It is on the screen while any step runs, and leaves nothing behind."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._bars: Progress | None = None

    @property
    def is_on(self) -> bool:
        return self._bars is not None

    @contextmanager
    def step(self, title: str, total: int | None) -> Iterator[tuple["Progress", "TaskID"]]:
        with self._lock:
            bars = self._bars = self._bars or _started()
            task = bars.add_task(title, total=total)
        try:
            yield bars, task
        finally:
            with self._lock:
                if len(bars.tasks) == 1:
                    bars.stop()
                    self._bars = None
                bars.remove_task(task)


def _started() -> "Progress":
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    bars = progress.Progress(
        *columns, console=Console(file=sys.stderr), transient=True, redirect_stdout=False
    )
    bars.start()
    return bars


_display = _Display()


@contextmanager
def working(*, is_shown: bool) -> Iterator[None]:
    """Above any bars: one that only moves, and the time so far. So no step, however long, looks stuck."""
    if not is_shown or _display.is_on:
        yield
        return
    with _display.step("Working", None):
        yield


def shows_progress(verb: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """For a function with a keyword `progress`."""

    @wraps(verb)
    def shown(*arguments: Arguments.args, **options: Arguments.kwargs) -> Returned:
        with working(is_shown=options.get("progress") is True):
            return verb(*arguments, **options)

    return shown


def track(items: Iterable[Item], total: int, title: str) -> Iterator[Item]:
    with _display.step(title, total) as (bars, task):
        for item in items:
            yield item
            bars.advance(task)
