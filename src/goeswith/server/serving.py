"""What every route works with: the live store, the policy, and the queues for slow work."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, get_args

from fastapi import HTTPException, Request, Response

from goeswith.server.caching import is_personal
from goeswith.server.guard import TRUSTED
from goeswith.server.limits import KEPT_BYTES, MAX_WAITING, MAX_WAITING_QUICK
from goeswith.server.policy import Policy
from goeswith.stylist import Stylist
from goeswith.stylist.view import View, public_columns
from goeswith.verbs import Queue

T = TypeVar("T")


class WorkQueue:
    """Work that is done one piece at a time, off the event loop, which the widget needs."""

    def __init__(self, limit: int = MAX_WAITING) -> None:
        self._worker, self._waiting, self._limit = ThreadPoolExecutor(1), 0, limit

    async def run(self, work: Callable[..., T], *arguments: Any, refusable: bool = True) -> T:
        if refusable and self._waiting >= self._limit:
            raise HTTPException(429, "The server is busy: try again shortly.", {"retry-after": "1"})
        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._worker.submit(work, *arguments))
        finally:
            self._waiting -= 1


class KeptAnswers:
    """Answers that depend on the store alone, until it changes or they come to `KEPT_BYTES`."""

    def __init__(self, live: Stylist) -> None:
        self._live, self._state = live, live.state
        self._answers, self._bytes = dict[tuple[object, ...], Response](), 0

    def get(self, request: Request) -> Response | None:
        if self._state is not self._live.state or self._bytes > KEPT_BYTES:
            self._state, self._answers, self._bytes = self._live.state, {}, 0
        return self._answers.get(self._key(request))

    async def answer(self, request: Request, make: Callable[[], Awaitable[Response]]) -> Response:
        if response := self.get(request):
            return response
        answers = self._answers  # if the store changes meanwhile, the answer goes out with these
        response = await make()
        if not is_personal(request.scope):
            answers[self._key(request)] = response
            self._bytes += len(request.scope["query_string"]) + len(response.body)
        return response

    @staticmethod
    def _key(request: Request) -> tuple[object, ...]:
        return request.scope[TRUSTED], request.scope["path"], request.scope["query_string"]


class Serving:
    def __init__(self, live: Stylist, policy: Policy) -> None:
        self.live, self.policy, self.kept = live, policy, KeptAnswers(live)
        self.columns = public_columns(live, policy.public_columns)
        self.queues: dict[Queue, WorkQueue] = {name: WorkQueue() for name in get_args(Queue)}
        self.queues["quick"] = WorkQueue(MAX_WAITING_QUICK)

    def view(self, request: Request | None = None) -> View:
        """The store as this request may see it. With no request, as anyone may."""
        public = request is None or not request.scope[TRUSTED]
        return View(self.live, self.columns, public=public)
