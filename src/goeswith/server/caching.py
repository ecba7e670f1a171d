"""Tell browsers and CDNs which answers they may keep, and answer 304 when theirs still holds."""

import hashlib
import re
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from goeswith.server.guard import MAY_READ

# These requests tell what one visitor did, or has in their cart.
PERSONAL = re.compile(r"/v1/(events|recommend|widget\S*(basket=|item=\S*item=))")
# A browser asks each time, so it shows a write at once. `s-maxage` forbids a stale answer
# (RFC 9111, 5.2.2.10), so `stale-while-revalidate` goes in the header for CDNs alone (RFC 9213).
PUBLIC = {
    "cache-control": "public, max-age=0, s-maxage=30",
    "cdn-cache-control": "max-age=30, stale-while-revalidate=30",
    "vary": "Authorization, Origin",
}


@dataclass(frozen=True)
class Caching:
    """A route may set its own `Cache-Control`, which then stays."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        asked, held, unchanged = Headers(scope=scope), None, False

        async def send_labelled(message: Message) -> None:
            nonlocal held, unchanged
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                own = headers.get("cache-control")
                if "authorization" in asked or not _is_for_anyone(scope, message["status"]):
                    headers["cache-control"] = f"private, {own or 'no-store'}"
                elif not own:
                    headers.update(PUBLIC)
                    held = message  # until its body gives the ETag
                    return
            elif held:
                headers = MutableHeaders(scope=held)
                tag = headers.get("etag") or headers.setdefault("etag", etag(message["body"]))
                if unchanged := is_unchanged(asked, tag):
                    held["status"], message = 304, {"type": "http.response.body"}
                    del headers["content-length"], headers["content-type"]
                await send(held)
                held = None
            elif unchanged:  # the rest of a file
                return
            await send(message)

        await self.app(scope, receive, send_labelled)


def etag(content: bytes) -> str:
    return f'"{hashlib.sha256(content).hexdigest()[:32]}"'


def is_unchanged(asked: Headers, tag: str) -> bool:
    """A proxy that compresses an answer puts `W/` before its tag, and a cache may list several."""
    known = asked.get("if-none-match", "")
    return known == "*" or tag in known


def is_personal(scope: Scope) -> bool:
    return bool(PERSONAL.match(f"{scope['path']}?{scope['query_string'].decode('latin-1')}"))


def _is_for_anyone(scope: Scope, status: int) -> bool:
    """Without the token, `MAY_READ` is false for all that a wardrobe's server answers."""
    return (
        scope["method"] in ("GET", "HEAD")
        and status in (200, 304)
        and scope[MAY_READ]
        and scope["path"] != "/healthz"
        and not is_personal(scope)
    )
