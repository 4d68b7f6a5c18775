"""Measuring time and memory, and printing tables."""

import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence


def best_time(work: Callable[[], object], budget: float = 4.0, most: int = 7) -> float:
    """The fastest of several runs, in seconds. The first run also warms the caches."""
    times: list[float] = []
    while len(times) < 2 or (len(times) < most and sum(times) < budget):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_memory(work: Callable[[], object]) -> float:
    """The most that the work holds at once beyond its input, in MiB, as tracemalloc sees it."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, each row as soon as it is measured."""
    print("| " + " | ".join(headers) + " |\n" + "|---" * len(headers) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
