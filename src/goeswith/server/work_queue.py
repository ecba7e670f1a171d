"""Keep slow work from holding up the quick answers."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from fastapi import (
    HTTPException,
)

from goeswith.server.policy import MAX_WAITING

T = TypeVar("T")


class WorkQueue:
    """Slow work, done one piece at a time beside the quick answers, with a short queue."""

    def __init__(self) -> None:
        self._worker, self._waiting = ThreadPoolExecutor(1), 0

    async def run(self, work: Callable[..., T], *arguments: Any) -> T:
        if self._waiting >= MAX_WAITING:
            raise HTTPException(429, "The server is busy: try again shortly.", {"retry-after": "1"})
        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._worker.submit(work, *arguments))
        finally:
            self._waiting -= 1
