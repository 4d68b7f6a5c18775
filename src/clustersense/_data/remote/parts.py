"""The partitions of a remote table, each beside its own labels, and work on all of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeVar

import dask
import pyarrow as pa

_FAN_IN = 8

Outcome = TypeVar("Outcome")
Part = Mapping[str, Any]  # one partition of each input, by the argument's name


class Unread:
    """A partition that is read by the very task that works on it.

    As tasks of their own, reads run ahead of the work, and fill a worker's memory.
    """

    def __init__(self, read: Callable[[], Any]) -> None:
        self.read = read


@dataclass(frozen=True)
class Parts:
    delayed: Mapping[str, Sequence[Any]]

    def __len__(self) -> int:
        return len(next(iter(self.delayed.values())))

    def each(self, work: Callable[..., Outcome], *per_part: Any) -> list[Outcome]:
        return list(dask.compute(*self._tasks(work, *per_part)))

    def one(self, work: Callable[[Part], Outcome], number: int) -> Outcome:
        return Parts({name: [own[number]] for name, own in self.delayed.items()}).each(work)[0]

    def total(
        self, work: Callable[[Part], Outcome], merge: Callable[[Outcome, Outcome], Outcome]
    ) -> Outcome:
        """Merged on the workers, a few at a time and always in the same order."""
        tasks = self._tasks(work)
        while len(tasks) > 1:
            tasks = [
                dask.delayed(reduce)(merge, tasks[at : at + _FAN_IN])
                for at in range(0, len(tasks), _FAN_IN)
            ]
        outcome: Outcome = tasks[0].compute()
        return outcome

    def _tasks(self, work: Callable[..., Any], *per_part: Sequence[Any]) -> list[Any]:
        shared = dask.delayed(_Opaque(work), traverse=False)  # sent once, not once per partition
        return [
            dask.delayed(_call)(
                shared,
                {name: own[at] for name, own in self.delayed.items()},
                *(extra[at] for extra in per_part),
            )
            for at in range(len(self))
        ]


class _Opaque:
    """Keeps Dask from looking inside a function and its data."""

    def __init__(self, work: Callable[..., Any]) -> None:
        self.work = work


def _call(shared: _Opaque, given: Part, *arguments: Any) -> Any:
    part = {name: own.read() if isinstance(own, Unread) else own for name, own in given.items()}
    outcome = shared.work(part, *arguments)
    del part
    pa.default_memory_pool().release_unused()  # Arrow hoards, and Dask pauses a worker that looks full
    return outcome
