"""How the numba kernels are compiled, cached and spread over threads."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import numba

T = TypeVar("T")
R = TypeVar("R")

# Kernels are handed all their arrays, so they can do without reference counts (`_nrt`), which
# slow both the compiler and threads that share an array.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function that Python calls. It releases the GIL and is cached on disk.

    The cache is in `NUMBA_CACHE_DIR`, else the user's cache folder, and never in the installation.
    numba notices edits to the kernel's own file only, so keep its steps in that file.
    """

    def compile_lazily(function: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(nogil=True, **_OPTIONS | options)(function)
        config: Any = numba.config
        usual = config.CACHE_LOCATOR_CLASSES
        config.CACHE_LOCATOR_CLASSES = "UserProvidedCacheLocator,UserWideCacheLocator"
        # With no writable folder, each process compiles for itself.
        with suppress(RuntimeError):
            dispatcher.enable_caching()
        config.CACHE_LOCATOR_CLASSES = usual
        return dispatcher

    return compile_lazily


def step(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function that only kernels call."""
    return numba.njit(**_OPTIONS | {"no_cpython_wrapper": True} | options)


def thread_map(work: Callable[[T], R], tasks: Iterable[T], workers: int) -> Iterator[R]:
    """`map` on a pool of threads that belongs to this call, so callers may be threads too."""
    if workers == 1:
        yield from map(work, tasks)
        return
    with ThreadPoolExecutor(workers) as pool:
        yield from pool.map(work, tasks)


def spans(total: int, longest: int, workers: int = 1) -> list[slice]:
    """Cut `range(total)` into spans of at most `longest`, and enough of them for all workers."""
    length = max(1, min(longest, -(-total // workers)))
    return [slice(start, min(start + length, total)) for start in range(0, total, length)]
