"""Put the API, the studio and their guards together."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from goeswith.errors import GoeswithError, StoreError, UnknownItemError
from goeswith.server import api
from goeswith.server.guard import Guard
from goeswith.server.policy import Policy
from goeswith.stylist import Stylist

log = logging.getLogger("goeswith")
STATIC = Path(__file__).with_name("static")
PAGES = {"/": "studio.html", "/docs": "docs.html", "/widget.js": "widget.js"}
POLL_SECONDS = 0.2


def create_app(stylist: Stylist, policy: Policy) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        follower = asyncio.create_task(_follow(stylist))
        yield
        follower.cancel()

    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(title="goeswith", version="1", docs_url=None, redoc_url=None, lifespan=lifespan)
    app.include_router(api.reading(stylist, policy))
    app.include_router(api.writing(stylist, policy))

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """Whether the server is up."""
        return {"status": "ok"}

    async def page(request: Request) -> FileResponse:
        return FileResponse(STATIC / PAGES[request.scope["path"]])

    for path in PAGES:
        app.add_route(path, page, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_exception_handler(GoeswithError, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse)
    app.add_middleware(Guard, policy=policy)
    if policy.origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=policy.origins, allow_methods=["GET", "POST"]
        )
    return app


async def _refuse(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, StoreError):  # its message names the server's own paths
        log.error("%s", error)
        return JSONResponse(
            {"detail": "The store cannot be used just now: see the server's log."}, 503
        )
    status, detail = 404 if isinstance(error, UnknownItemError) else 400, str(error)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status, detail = (
            422,
            f"{'.'.join(map(str, first['loc'][1:] or first['loc']))}: {first['msg']}.",
        )
    return JSONResponse({"detail": detail.encode(errors="replace").decode()[:1000]}, status)


async def _follow(stylist: Stylist) -> None:
    """Pick up a replaced or edited store. If it cannot be read, the last good one keeps serving."""
    complaint = ""
    while True:
        await asyncio.sleep(POLL_SECONDS)
        try:
            await asyncio.to_thread(stylist.reload)
        except (GoeswithError, OSError) as error:
            if str(error) != complaint:
                log.warning("%s", complaint := str(error))
