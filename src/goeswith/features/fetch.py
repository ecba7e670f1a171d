"""Get a photo's bytes from a file or a URL."""

import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from goeswith.errors import PhotoError
from goeswith.system.web import client

if TYPE_CHECKING:
    import httpx

MAX_FILE_BYTES = 200_000_000
MAX_DOWNLOAD_BYTES = 30_000_000
CONNECTIONS = 16
DEADLINE_SECONDS = 60  # for a whole photo, however slowly it drips
TRIES, MAX_PAUSE_SECONDS = 3, 10
HOST_FAILURES = 48  # unanswered tries in a row, after which a host counts as down
CONDITIONS = {"etag": "if-none-match", "last-modified": "if-modified-since"}


def read_file(source: str | Path) -> bytes:
    path = Path(source)
    try:
        if not path.is_file():
            raise PhotoError("there is no such file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise PhotoError(f"it is larger than {MAX_FILE_BYTES // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise PhotoError(str(error.strerror).lower()) from None


class _TransientError(PhotoError):
    """A failure that another try may not meet."""

    def __init__(self, cause: str, retry_after: str = "") -> None:
        super().__init__(cause)
        self.pause = int(retry_after) if retry_after.isdecimal() else 0


class Downloader:
    """Downloads for one run. It gives up on a host that has stopped answering."""

    def __init__(self) -> None:
        self._failures: Counter[str] = Counter()
        self.conditions: dict[str, dict[str, str]] = {}  # headers that ask if a link has changed

    def get(self, url: str, conditions: dict[str, str] | None = None) -> bytes:
        """The photo; or nothing, if it is still the one that the `conditions` came with."""
        import tenacity

        def asked_pause(state: Any) -> float:
            return min(state.outcome.exception().pause, MAX_PAUSE_SECONDS)

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_TransientError),
            stop=tenacity.stop_after_attempt(TRIES),
            wait=tenacity.wait_combine(tenacity.wait_exponential(0.3, exp_base=5), asked_pause),
            reraise=True,
        )
        return retrying(self._try, url, conditions)

    def _try(self, url: str, conditions: dict[str, str] | None) -> bytes:
        import httpx
        from socksio import SOCKSError

        host = url.split("/")[2]
        if self._failures[host] >= HOST_FAILURES:
            raise PhotoError("its host does not answer")
        try:
            with client().stream("GET", url, headers=conditions) as response:
                self._failures[host] = 0
                if conditions and response.status_code == 304:
                    return b""
                if response.is_success:
                    said = {name: response.headers.get(name, "") for name in CONDITIONS}
                    self.conditions[url] = {
                        CONDITIONS[name]: text
                        for name, text in said.items()
                        if text and text.isascii()
                    }
                    return _body(response)
        except (httpx.InvalidURL, UnicodeError):
            raise PhotoError("the link is not a valid URL") from None
        except (httpx.HTTPError, SOCKSError) as error:
            self._failures[host] += 1
            raise _TransientError(f"the download failed ({type(error).__name__})") from None
        cause = f"the server answered {response.status_code}"
        if response.is_server_error or response.status_code == 429:
            raise _TransientError(cause, response.headers.get("retry-after", ""))
        raise PhotoError(cause)


def _body(response: "httpx.Response") -> bytes:
    body, deadline = bytearray(), time.monotonic() + DEADLINE_SECONDS
    for piece in response.iter_bytes():
        body += piece
        if len(body) > MAX_DOWNLOAD_BYTES:
            raise PhotoError(f"it is larger than {MAX_DOWNLOAD_BYTES // 10**6} MB")
        if time.monotonic() > deadline:
            raise PhotoError(f"the download took over {DEADLINE_SECONDS} seconds")
    return bytes(body)
