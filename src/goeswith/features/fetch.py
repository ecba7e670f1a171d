"""Get a photo's bytes from a file or a URL."""

import time
from collections import Counter
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from goeswith.errors import PhotoError

if TYPE_CHECKING:
    import httpx

MAX_FILE_BYTES = 200_000_000
MAX_DOWNLOAD_BYTES = 30_000_000
CONNECTIONS = 16
TIMEOUT_SECONDS = 15
DEADLINE_SECONDS = 60  # for a whole photo, however slowly it drips
PAUSES = (0.3, 1.5)  # before the second and the third try
HOST_FAILURES = 48  # unanswered tries in a row, after which a host counts as down


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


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


class Downloader:
    """Downloads for one run. It gives up on a host that has stopped answering."""

    def __init__(self) -> None:
        self._failures: Counter[str] = Counter()

    def get(self, url: str) -> bytes:
        import httpx

        host, cause = url.split("/")[2], "its host does not answer"
        for pause in (*PAUSES, 0):
            if self._failures[host] >= HOST_FAILURES:
                break
            try:
                with _client().stream("GET", url) as response:
                    self._failures[host] = 0
                    if response.is_success:
                        return _body(response)
                    cause = f"the server answered {response.status_code}"
                    if not response.is_server_error and response.status_code != 429:
                        break
                    asked = response.headers.get("retry-after", "")
                    time.sleep(min(int(asked), 10) if pause and asked.isdecimal() else 0)
            except (httpx.InvalidURL, UnicodeError):
                raise PhotoError("the link is not a valid URL") from None
            except httpx.HTTPError as error:
                self._failures[host] += 1
                cause = f"the download failed ({type(error).__name__})"
            time.sleep(pause)
        raise PhotoError(cause)


@cache
def _client() -> "httpx.Client":
    import httpx

    headers = {"user-agent": "goeswith"}
    return httpx.Client(timeout=TIMEOUT_SECONDS, follow_redirects=True, headers=headers)


def _body(response: "httpx.Response") -> bytes:
    body, deadline = bytearray(), time.monotonic() + DEADLINE_SECONDS
    for piece in response.iter_bytes():
        body += piece
        if len(body) > MAX_DOWNLOAD_BYTES:
            raise PhotoError(f"it is larger than {MAX_DOWNLOAD_BYTES // 10**6} MB")
        if time.monotonic() > deadline:
            raise PhotoError(f"the download took over {DEADLINE_SECONDS} seconds")
    return bytes(body)
