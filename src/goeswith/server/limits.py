"""The limits of size and rate."""

import threading
import time
from collections import Counter

from fastapi import HTTPException

MAX_PAGE = 200  # items in one answer
MAX_TEXT = 500
MAX_FIELDS = 600  # in a query
MAX_BODY_BYTES = 25_000_000
MAX_CATALOG_BYTES = 1_000_000_000  # a request to train or update, which has shown the token
BODY_BYTES = {
    **dict.fromkeys(["/v1/train", "/v1/update", "/v1/retrain", "/v1/imports"], MAX_CATALOG_BYTES),
    "/v1/scores": 500_000,
    "/v1/events": 16_000,
    "/v1/pair": 2_000,
}
MAX_WAITING, MAX_WAITING_QUICK = 16, 128  # requests in a queue
MAX_EVENTS = 50
KEPT_BYTES = 50_000_000  # of answers that may be asked for again
# Rate limits: how many, in how many seconds, and what any more are told. Two are for each address.
PAIRINGS = 20, 60, "Too many tries: wait a minute."
REPORTS = 240, 60, "Too many events from this address."
# Requests are parsed on the thread that answers the widget, so large ones from the public share a
# budget. A field takes as long to parse as so many bytes of JSON.
FIELD_BYTES, SMALL_BYTES = 300, 10_000
LARGE_REQUESTS = 1_000_000, 1, "Too many large requests: try again shortly."


class RateLimit:
    """It counts in memory alone, and forgets everything each period."""

    def __init__(self, most: int, seconds: int, refusal: str) -> None:
        self._most, self._seconds, self._refusal = most, seconds, refusal
        self._period, self._counts = 0, Counter[str]()
        self._counting = threading.Lock()

    def count(self, client: str = "", amount: int = 1) -> None:
        with self._counting:
            if (period := int(time.monotonic() // self._seconds)) != self._period:
                self._period, self._counts = period, Counter()
            self._counts[client] += amount
            if self._counts[client] > self._most:
                raise HTTPException(429, self._refusal, {"retry-after": str(self._seconds)})
