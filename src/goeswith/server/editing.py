"""The routes that record, list and take back what people decide."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Query

from goeswith.pipeline.editing import Change
from goeswith.server import answers, schemas
from goeswith.server.bodies import opened
from goeswith.server.work_queue import WorkQueue
from goeswith.stylist import Stylist


def routes_of(live: Stylist) -> APIRouter:
    routes, writer = APIRouter(), WorkQueue()

    async def changed(name: str, change: Callable[[], Change]) -> answers.Changed:
        return answers.Changed(id=name, **(await writer.run(change)).to_dict())

    @routes.post("/items", status_code=201)
    async def add(item: schemas.ItemFields) -> answers.Changed:
        """Add an item. It needs a title or a photo. An id that is taken gets a 409."""
        return await changed(item.id, lambda: live.add(item.id, **_fields(item)))

    @routes.patch("/items")
    async def edit(item: schemas.ItemFields) -> answers.Changed:
        """Change the given fields of an item, or of all the colourways of a style's handle."""
        return await changed(item.id, lambda: live.edit(item.id, **_fields(item)))

    @routes.delete("/items")
    async def remove(query: Annotated[schemas.OneItem, Query()]) -> answers.Changed:
        """Remove an item that was added by hand."""
        return await changed(query.item, lambda: live.remove(query.item))

    @routes.post("/reset")
    async def reset(item: schemas.Reset) -> answers.Changed:
        """Take an item's edits back."""
        return await changed(item.id, lambda: live.reset(item.id, item.field))

    @routes.get("/edits")
    def edits() -> answers.Edits:
        """Every field that was set by hand."""
        return answers.Edits(edits=live.edits)

    @routes.post("/outfits", status_code=201)
    async def save_outfit(outfit: schemas.NewOutfit) -> schemas.NewOutfit:
        """Keep an outfit for the next training."""
        await writer.run(live.save_outfit, outfit.items)
        return outfit

    @routes.delete("/outfits")
    async def forget_outfit(query: Annotated[schemas.Outfit, Query()]) -> answers.Outfit:
        """Take a saved outfit back."""
        await writer.run(live.forget_outfit, query.item)
        return answers.Outfit(items=query.item)

    @routes.get("/outfits")
    def saved_outfits() -> answers.Outfits:
        """The ids of every saved outfit."""
        return answers.Outfits(outfits=live.saved_outfits)

    return routes


def _fields(item: schemas.ItemFields) -> dict[str, Any]:
    given = item.model_dump(exclude={"id", "photo"}, exclude_unset=True)
    return given | {"photo": opened(item.photo)}
