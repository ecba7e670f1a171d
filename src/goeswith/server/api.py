"""The routes under /v1. Ids travel in the query or the body, because they hold slashes."""

import asyncio
import io
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, TypeVar

from fastapi import (
    APIRouter,
    File,
    Form,
    HTTPException,
    Query,
    Request,
    Response,
    Security,
    UploadFile,
)
from fastapi.security import HTTPBearer
from pydantic_core import to_json

from goeswith.errors import PhotoError
from goeswith.features.decode import decode
from goeswith.pipeline.sketches import can_sketch
from goeswith.server import schemas
from goeswith.server.guard import is_local_studio
from goeswith.server.policy import MAX_TEXT, MAX_UPLOAD_PIXELS, MAX_WAITING, Policy
from goeswith.server.public import PublicView
from goeswith.stylist import Stylist

T = TypeVar("T")
Upload = Annotated[UploadFile, File(description="A garment that is not in the catalogue.")]
Title = Annotated[str | None, Form(alias="title", max_length=MAX_TEXT)]
PROBLEMS: dict[int | str, dict[str, Any]] = {"4XX": {"model": schemas.Problem}}
TOKEN = [Security(HTTPBearer(auto_error=False))]  # for the document; `Guard` enforces it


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


def reading(live: Stylist, policy: Policy) -> APIRouter:
    routes, slow = APIRouter(prefix="/v1", responses=PROBLEMS), WorkQueue()

    def matches(query: schemas.MatchQuery, photo: bytes | None = None) -> Response:
        view = PublicView(live, policy)
        found = view.stylist.match(
            view.ids(query.item),
            k=query.k,
            pins=view.ids(query.pin),
            diversity=query.diversity,
            **_asked(query, photo),
            **view.filters(query),
        )
        return _json({"matches": view.describe.matches(found)})

    def drawing(query: schemas.SketchQuery, photo: bytes | None = None) -> Response:
        view, buffer = PublicView(live, policy), io.BytesIO()
        image = view.stylist.sketch(view.ids(query.item), **_asked(query, photo))
        image.save(buffer, "PNG", compress_level=1)
        return Response(buffer.getvalue(), media_type="image/png")

    @routes.get("/match", response_model=schemas.Matches)
    async def match(query: Annotated[schemas.MatchQuery, Query()]) -> Response:
        """What goes with an item, with several, or with a title."""
        return await slow.run(matches, query) if query.title else matches(query)

    @routes.post("/match", response_model=schemas.Matches)
    async def match_photo(
        query: Annotated[schemas.MatchQuery, Query()], photo: Upload, named: Title = None
    ) -> Response:
        """What goes with an uploaded photo, which is not kept."""
        query.title = named or query.title
        return await slow.run(matches, query, await photo.read())

    @routes.get("/complete", response_model=schemas.Looks)
    async def complete(query: Annotated[schemas.CompleteQuery, Query()]) -> Response:
        """Whole looks around some items."""
        view = PublicView(live, policy)
        extras = [slot for slot in query.extra if slot != "none"] if query.extra else None
        options: dict[str, Any] = {"k": query.k, "budget": query.budget, "extras": extras}
        looks = view.stylist.complete(view.ids(query.item), **options, **view.filters(query))
        return _json({"looks": [view.describe.look(look) for look in looks]})

    @routes.get("/rate", response_model=schemas.Rating)
    async def rate(query: Annotated[schemas.RateQuery, Query()]) -> Response:
        """How good an outfit is, its weakest piece and a better swap."""
        view = PublicView(live, policy)
        rating = view.stylist.rate(view.ids(query.item), **view.filters(query))
        return _json(view.describe.rating(rating))

    @routes.get("/sketch", **_picture("image/png"))
    async def sketch(query: Annotated[schemas.SketchQuery, Query()]) -> Response:
        """A picture of the ideal partner."""
        return await slow.run(drawing, query)

    @routes.post("/sketch", **_picture("image/png"))
    async def sketch_photo(
        query: Annotated[schemas.SketchQuery, Query()], photo: Upload, named: Title = None
    ) -> Response:
        """A picture of an uploaded photo's ideal partner."""
        query.title = named or query.title
        return await slow.run(drawing, query, await photo.read())

    @routes.get("/items", response_model=schemas.Page)
    async def search(query: Annotated[schemas.SearchQuery, Query()]) -> Response:
        """Browse and search the catalogue."""
        return _json(PublicView(live, policy).search(query))

    @routes.get("/item", response_model=schemas.Item)
    async def item(query: Annotated[schemas.OneItem, Query()]) -> Response:
        """One item's public fields."""
        view = PublicView(live, policy)
        return _json(view.describe.cards(view.ids([query.item]))[0])

    @routes.get("/thumbnail", **_picture("image/jpeg"))
    def thumbnail(query: Annotated[schemas.OneItem, Query()]) -> Response:
        """An item's photo, at most 512 pixels a side."""
        view = PublicView(live, policy)
        if not (jpeg := view.stylist.thumbnail(*view.ids([query.item]))):
            raise HTTPException(404, f"{query.item} has no photo.")
        return Response(jpeg, media_type="image/jpeg", headers={"cache-control": "max-age=60"})

    @routes.get("/shop", response_model=schemas.Shop)
    async def shop() -> Response:
        """How many items each slot holds, and whether the store can sketch."""
        view = PublicView(live, policy)
        return _json(
            {
                "slots": view.slot_sizes(),
                "can_sketch": can_sketch(view.index),
                "notice": policy.notice,
            }
        )

    return routes


def writing(live: Stylist, policy: Policy) -> APIRouter:
    routes, writer = APIRouter(prefix="/v1", responses=PROBLEMS), WorkQueue()

    async def write(change: Callable[[], object]) -> None:
        def in_turn() -> None:
            live.reload()  # the item may have arrived in a store that replaced ours just now
            change()

        await writer.run(in_turn)

    def fields(change: schemas.Change) -> dict[str, Any]:
        given = change.model_dump(exclude={"id", "photo"}, exclude_unset=True)
        return given | {"photo": _opened(change.photo)}

    @routes.post("/items", status_code=201, dependencies=TOKEN)
    async def add_item(change: schemas.Change) -> dict[str, str]:
        """Add an item. It needs a title or a photo."""
        await write(lambda: live.add(change.id, **fields(change)))
        return {"id": change.id}

    @routes.patch("/items", dependencies=TOKEN)
    async def change_item(change: schemas.Change) -> dict[str, str]:
        """Change the given fields of an item, such as `slot` or `hidden`."""
        await write(lambda: live.edit(change.id, **fields(change)))
        return {"id": change.id}

    @routes.post("/outfits", status_code=201, dependencies=TOKEN)
    async def save_outfit(outfit: schemas.NewOutfit) -> schemas.NewOutfit:
        """Keep an outfit for the next training."""
        await write(lambda: live.save_outfit(outfit.items))
        return outfit

    @routes.post("/session", include_in_schema=False)
    async def session(request: Request) -> dict[str, str]:
        if not is_local_studio(request.scope, policy):
            raise HTTPException(403, "Only the studio on the server's own machine gets the token.")
        return {"token": policy.token}

    return routes


def _asked(query: schemas.SketchQuery, photo: bytes | None) -> dict[str, Any]:
    return {
        "slot": query.slot,
        "photo": _opened(photo),
        "title": query.title,
        "query_slot": query.query_slot,
    }


def _opened(photo: bytes | None) -> Any:
    try:
        return None if photo is None else decode(photo, MAX_UPLOAD_PIXELS)
    except PhotoError as error:
        raise PhotoError(f"Cannot read the photo: {error}.") from None


def _picture(kind: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {kind: {}}}}}


def _json(value: Any) -> Response:
    return Response(to_json(value), media_type="application/json")
