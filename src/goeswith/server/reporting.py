"""The routes that read what the public may not see: drafts, private columns and sales patterns."""

import tempfile
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Response

from goeswith.models.base import History
from goeswith.pipeline.listing import readable
from goeswith.ranking.filters import parse_filters
from goeswith.server import schemas
from goeswith.server.bodies import as_json, file_of
from goeswith.server.policy import MAX_K
from goeswith.server.work_queue import WorkQueue
from goeswith.stylist import Stylist


def routes_of(live: Stylist) -> APIRouter:
    routes, slow = APIRouter(), WorkQueue()

    @routes.get("/catalog")
    def catalog(query: Annotated[schemas.Paging, Query()]) -> Response:
        """Every item with every column, drafts and hidden ones included."""
        frame = live.state.index.frame
        page = readable(frame.slice(query.offset, query.limit))
        return as_json({"items": page.to_dicts(), "total": frame.height})

    @routes.get("/problems")
    def problems() -> dict[str, list[str]]:
        """What was wrong with the files at the last training or update."""
        return {"problems": live.problems}

    @routes.get("/history")
    def history() -> dict[str, History]:
        """The losses and the validation figure of each epoch."""
        return {"history": live.history}

    @routes.get("/rules")
    async def rules(mine: Annotated[int | None, Query(ge=1, le=MAX_K)] = None) -> Response:
        """How well each rule holds on the known outfits; with `mine`, so many new rules."""
        found = await (slow.run(live.mine_rules, mine) if mine else slow.run(live.rules))
        return as_json({"rules": found})

    @routes.get("/export", **file_of("application/octet-stream"))
    async def export(query: Annotated[schemas.ExportQuery, Query()]) -> Response:
        """Every item's partners, as a file."""

        def exported() -> bytes:
            options = query.model_dump(include={"format", "k", "spread", "replace_links"})
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "export")
                live.export(path, slots=query.slot, **options, **parse_filters(query))
                return path.read_bytes()

        return Response(await slow.run(exported), media_type="application/octet-stream")

    return routes
