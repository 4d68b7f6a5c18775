"""Steps that do not depend on each other share their passes over a remote table.

Each step runs on a thread of its own. One that asks for a statistic waits until all the others have
asked too, or have ended; then a single pass computes everything that was asked for.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextvars import ContextVar, copy_context
from typing import Any, NamedTuple, TypeAlias

Pass: TypeAlias = Callable[
    [Callable[[Any], Any], Callable[[Any, Any], Any]], Any
]  # statistic, merge


class _Request(NamedTuple):
    statistic: Callable[[Any], Any]
    merge: Callable[[Any, Any], Any]
    make_pass: Pass
    outcome: Future[Any]


class _Schedule:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._n_running = 1
        self._requests: list[_Request] = []

    def change(self, by: int, request: _Request | None = None) -> None:
        """Count the steps that are running. The last to stop makes the pass."""
        with self._lock:
            self._n_running += by
            self._requests += filter(None, [request])
            if self._n_running or not self._requests:
                return
            requests, self._requests = self._requests, []
            self._n_running = len(requests)
        _answer(requests)


_schedule: ContextVar[_Schedule | None] = ContextVar("schedule", default=None)


def _answer(requests: Sequence[_Request]) -> None:
    statistics, merges = [own.statistic for own in requests], [own.merge for own in requests]

    def compute(rows: Any) -> list[Any]:
        return [statistic(rows) for statistic in statistics]

    def merge(first: list[Any], second: list[Any]) -> list[Any]:
        return [own(a, b) for own, a, b in zip(merges, first, second, strict=True)]

    try:
        outcomes = requests[0].make_pass(compute, merge)
    except BaseException as error:  # every step that waits must hear of it
        for request in requests:
            request.outcome.set_exception(error)
    else:
        for request, outcome in zip(requests, outcomes, strict=True):
            request.outcome.set_result(outcome)


def in_next_pass(
    make_pass: Pass, statistic: Callable[[Any], Any], merge: Callable[[Any, Any], Any]
) -> Any:
    schedule = _schedule.get()
    if schedule is None:
        return make_pass(statistic, merge)
    request = _Request(statistic, merge, make_pass, Future())
    schedule.change(-1, request)
    return request.outcome.result()


def sharing_passes(steps: Sequence[Callable[[], Any]]) -> list[Any]:
    """Each step's outcome. All must work on the same table; a step may itself have steps."""
    schedule = _schedule.get() or _Schedule()
    outcomes: list[Future[Any]] = [Future() for _ in steps]
    places_to_give_up = threading.Semaphore(max(len(steps) - 1, 0))

    def run(step: Callable[[], Any], outcome: Future[Any]) -> None:
        _schedule.set(schedule)
        try:
            outcome.set_result(step())
        except BaseException as error:
            outcome.set_exception(error)
        if places_to_give_up.acquire(blocking=False):  # the last step hands its place to the caller
            schedule.change(-1)

    schedule.change(max(len(steps) - 1, 0))
    for step, outcome in zip(steps, outcomes, strict=True):
        threading.Thread(target=copy_context().run, args=(run, step, outcome), daemon=True).start()
    for outcome in outcomes:
        outcome.exception()  # waits, so that none is still running when an error is raised
    return [outcome.result() for outcome in outcomes]
