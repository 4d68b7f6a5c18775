"""The one way in which kernels are compiled."""

import logging
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core import event

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

# Sums may be reordered, so that loops vectorise. NaN and infinity keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


class _FirstCompilation(event.Listener):  # type: ignore[misc]
    """Says why the first run is slow. Loading a kernel from the cache raises no such event."""

    is_announced = False

    def on_start(self, started: Any) -> None:
        if self.is_announced:
            return
        module = started.data["dispatcher"].py_func.__module__
        if module.startswith("clustersense"):
            self.is_announced = True
            logging.getLogger("clustersense").info(
                "Compiling for this computer. That adds some seconds, the first time only."
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


def kernel(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Compile on first use. Kernels are serial: threads call them, which is safe after a fork.

    Numba's cache watches only a kernel's own file, so its helpers must stay in that file.
    """
    try:
        compiled = numba.njit(cache=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    except RuntimeError:  # no folder is writable
        compiled = numba.njit(**_OPTIONS)(function)
    return cast(Callable[Arguments, Returned], compiled)


def helper(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """A function that only kernels call. Having no way in from Python, it compiles much faster."""
    compiled = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    return cast(Callable[Arguments, Returned], compiled)


def inlined(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """A helper in a kernel's innermost loop, which only kernels may call."""
    compiled = numba.njit(
        forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS
    )(function)
    return cast(Callable[Arguments, Returned], compiled)
