"""What every request passes through first: the Host check, the token and the size limit."""

import secrets
from dataclasses import dataclass

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from goeswith.server.policy import MAX_BODY_BYTES, Policy, host_name, is_loopback

WRITES = {"/v1/items", "/v1/outfits"}
TOO_LARGE = f"The request is over {MAX_BODY_BYTES // 10**6} MB: send a smaller photo."
SAFETY = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'",
    ),
]


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    policy: Policy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, TOO_LARGE)
            return message

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *SAFETY]
            await send(message)

        await (self._refusal(scope) or self.app)(scope, receive_within_limit, send_safely)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        if not self.policy.allows_host(headers.get("host", "")):
            return JSONResponse(
                {"detail": "This Host is not allowed: name it with --allow-host."}, 400
            )
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return JSONResponse({"detail": TOO_LARGE}, 413)
        if scope["method"] in {"POST", "PATCH"} and scope["path"] in WRITES:
            given = headers.get("authorization", "").encode("latin-1")
            if not secrets.compare_digest(given, f"Bearer {self.policy.token}".encode()):
                detail = "Writing needs the token: send it as `Authorization: Bearer TOKEN`."
                return JSONResponse({"detail": detail}, 401, {"www-authenticate": "Bearer"})
        return None


def is_local_studio(scope: Scope, policy: Policy) -> bool:
    """Whether a browser on this machine asks, straight from one of this server's own pages."""
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    proxied = any(
        name.startswith(("x-forwarded", "forwarded", "x-real-ip", "via")) for name in headers
    )
    return (
        policy.is_private
        and not proxied
        and scope["http_version"] == "1.1"
        and is_loopback((scope["client"] or [""])[0])
        and is_loopback(host_name(host))
        and headers.get("origin") == f"http://{host}"
        and headers.get("sec-fetch-site") == "same-origin"
    )
