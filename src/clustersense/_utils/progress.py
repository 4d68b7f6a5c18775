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
        self._n_steps = 0

    @property
    def is_on(self) -> bool:
        return self._bars is not None

    @contextmanager
    def step(
        self, title: str, total: int | None, *, takes_prints: bool = False
    ) -> Iterator[tuple["Progress", "TaskID"]]:
        with self._lock:
            bars = self._bars = self._bars or _new_bars(takes_prints)
            self._n_steps += 1
        task = None
        try:  # nothing is drawn before this, so that Ctrl-C always clears up
            task = bars.add_task(title, total=total)
            bars.start()
            bars.console.show_cursor()  # or a killed process would leave it hidden
            yield bars, task
        finally:
            with self._lock:
                self._n_steps -= 1
                if not self._n_steps:
                    self._bars = None
                    bars.stop()
                elif task is not None:
                    bars.remove_task(task)


def _new_bars(takes_prints: bool) -> "Progress":
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    console = Console(file=sys.stderr)
    return progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=takes_prints
    )


_display = _Display()


@contextmanager
def working(*, is_shown: bool, takes_prints: bool = False) -> Iterator[None]:
    """Above any bars: one that only moves, and the time so far. So no step, however long, looks stuck.

    With `takes_prints`, what is printed meanwhile appears above the bars.
    """
    if not is_shown or _display.is_on:
        yield
        return
    with _display.step("Working", None, takes_prints=takes_prints):
        yield


def shows_progress(verb: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """For a function with a keyword `progress`."""

    @wraps(verb)
    def shown(*arguments: Arguments.args, **options: Arguments.kwargs) -> Returned:
        is_shown = options.get("progress") is True
        with working(
            is_shown=is_shown, takes_prints=is_shown and bool(sys.stdout) and sys.stdout.isatty()
        ):
            return verb(*arguments, **options)

    return shown


def track(items: Iterable[Item], total: int, title: str) -> Iterator[Item]:
    with _display.step(title, total) as (bars, task):
        for item in items:
            yield item
            bars.advance(task)
