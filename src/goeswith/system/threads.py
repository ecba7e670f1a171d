"""How many threads to work on. They are our own, which sleep while they wait: BLAS's spin."""

import functools
import gc
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, TypeVar

import polars as pl

T = TypeVar("T")
R = TypeVar("R")

if TYPE_CHECKING:
    from functools import cached_property as cached_property  # noqa: PLC0414
else:

    class cached_property(functools.cached_property):  # noqa: N801
        """For objects that one thread makes and uses.

        Python 3.11 holds one lock for all of a class's objects, so the threads would take turns.
        """

        def __get__(self, instance: object, _: type | None = None) -> object:
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))


def cores() -> int:
    """Polars counts them for its own pool, with the affinity and a container's CPU limit."""
    return pl.thread_pool_size()


def in_threads(work: Callable[[T], R], parts: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(work, parts))


def one_blas_thread() -> AbstractContextManager[object]:
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "blas")


def prepare_to_serve() -> None:
    """Answers are small products, which threads only slow; and none should wait long on another."""
    gc.freeze()  # what is imported stays, so no answer need wait while it is searched for garbage
    one_blas_thread()
    sys.setswitchinterval(0.0005)
