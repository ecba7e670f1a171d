"""What every request to another machine shares."""

import ipaddress
from functools import cache
from typing import TYPE_CHECKING

from goeswith.errors import GoeswithError

if TYPE_CHECKING:
    import httpx

TIMEOUT_SECONDS = 15


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def is_loopback(name: str) -> bool:
    address = ip_address(name)
    return name == "localhost" or bool(address and address.is_loopback)


def ip_address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


@cache
def client() -> "httpx.Client":
    import httpx

    headers = {"user-agent": "goeswith"}
    try:
        return httpx.Client(timeout=TIMEOUT_SECONDS, follow_redirects=True, headers=headers)
    except (ValueError, httpx.InvalidURL):  # its message can hold the proxy's password
        raise GoeswithError(
            "The proxy in HTTP_PROXY, HTTPS_PROXY, ALL_PROXY or NO_PROXY cannot be used: start a "
            "proxy's address with http://, https:// or socks5://, or unset it."
        ) from None
