"""How many threads to work on. They are our own, which sleep while they wait: BLAS's spin."""

from contextlib import AbstractContextManager

import polars as pl


def cores() -> int:
    """Polars counts them for its own pool, with the affinity and a container's CPU limit."""
    return pl.thread_pool_size()


def one_blas_thread() -> AbstractContextManager[object]:
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "blas")
