"""The routes that read what the public may not see: drafts, private columns and sales patterns."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from goeswith import Edit
from goeswith.server import answers, schemas
from goeswith.server.answers import Item, WholeItem, described
from goeswith.server.bodies import as_json, file_of
from goeswith.server.limits import MAX_PAGE
from goeswith.server.schemas import Id, OneItem, Paging, Strict, Text, about
from goeswith.server.serving import Serving
from goeswith.stylist import Stylist, overview
from goeswith.stylist.declarations import result_of

Card: Any = answers.answer(
    "Card",
    Item,
    visible=described(bool, "False for a draft or a hidden item."),
    picture=described(str | None, "Such an item's photo, as a data URL."),
    values=described(dict[str, str | float | None], "Its fields, given or read."),
)
Details: Any = answers.answer(
    "Details",
    Card,
    colourways=described(list[Item], "Those of its style that are on show."),
    edits=described(list[Edit], "Its corrections."),
    wears=int,
    last_worn=str | None,
)
Cards: Any = answers.answer("Cards", cards=described(dict[str, Card], "An unknown name has none."))
Catalog: Any = answers.answer("Catalog", items=list[WholeItem], total=int)
Rules: Any = answers.answer("Rules", rules=result_of(Stylist.rules))
ExportQuery: Any = schemas.request_model(
    "export", "query", format=(Text, about("csv, jsonl, parquet or woocommerce.", "csv"))
)


class CardsQuery(Strict):
    item: list[Id] = about("Ids or handles.", [], example=["chinos"], max_length=MAX_PAGE)


class RulesQuery(Strict):
    mine: int | None = about("Find so many new rules instead.", None, ge=1, le=100)


def routes_of(serving: Serving) -> APIRouter:
    routes = APIRouter(tags=["See and correct items"])
    live, queue = serving.live, serving.queues["owner"]

    @routes.get("/catalog", response_model=Catalog)
    def catalog(query: Annotated[Paging, Query()], request: Request) -> Response:
        """Every item with every column, drafts and hidden ones included."""
        return as_json(overview.catalog_page(serving.view(request), query.offset, query.limit))

    @routes.get("/cards", response_model=Cards)
    def cards(query: Annotated[CardsQuery, Query()], request: Request) -> Response:
        """Several items at once, by the names that were asked for."""
        view = serving.view(request)
        known = list(filter(view.has, query.item))
        return as_json({"cards": dict(zip(known, overview.editor_cards(view, known), strict=True))})

    @routes.get("/details", response_model=Details)
    def details(query: Annotated[OneItem, Query()], request: Request) -> Response:
        """One item, with its colourways, its corrections and how often it was worn."""
        return as_json(overview.details(serving.view(request), query.item))

    @routes.get("/summary", response_model=answers.shape(overview.StoreSummary))
    def summary(request: Request) -> Response:
        """What was read, in a few counts, and what to check."""
        return as_json(overview.summary(serving.view(request), MAX_PAGE))

    @routes.get("/rules", response_model=Rules)
    async def rules(query: Annotated[RulesQuery, Query()]) -> Response:
        """How well each rule holds on the known outfits; with `mine`, so many new rules."""
        found = await (
            queue.run(live.mine_rules, query.mine) if query.mine else queue.run(live.rules)
        )
        return as_json({"rules": found})

    @routes.get("/export", **file_of("application/octet-stream", "application/zip"))
    async def export(query: Annotated[ExportQuery, Query()]) -> Response:
        """Every item's partners, as a file; or as a zip, if a platform's limit makes it several."""

        def exported() -> Response:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "parts", "import.csv")
                done = live.export(path, **schemas.arguments_of("export", "query", query))
                if len(done["files"]) == 1:
                    return Response(path.read_bytes(), media_type="application/octet-stream")
                archive = shutil.make_archive(str(path.parent), "zip", path.parent)
                return Response(Path(archive).read_bytes(), media_type="application/zip")

        return await queue.run(exported)

    return routes
