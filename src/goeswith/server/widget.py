"""The public routes of the widget: what a product's page shows, and what visitors then do."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, FastAPI, HTTPException, Query, Request, Response

from goeswith import Filters
from goeswith.server import answers, schemas
from goeswith.server.answers import described
from goeswith.server.bodies import as_json
from goeswith.server.limits import MAX_EVENTS, MAX_WAITING_QUICK, REPORTS, RateLimit
from goeswith.server.queries import QueryRoute
from goeswith.server.schemas import Id, Strict, about
from goeswith.server.serving import Serving, WorkQueue
from goeswith.stylist.asking import MAX_BASKET
from goeswith.stylist.presenting import Json
from goeswith.stylist.storefront import REASONS, Recorder, Storefront, visit_of
from goeswith.stylist.terms import EVENT_KINDS

PLAIN = {"item", "variant", "count"}  # a request with no other setting gets the look that is ready
WARM_UP_SECONDS = 10  # at most, before a shop's server takes requests
WidgetQuery: Any = schemas.request_model(
    "page",
    "query",
    item=(
        list[Id],
        about(
            "The page's product, or a cart's.", [], example=["linen-shirt"], max_length=MAX_BASKET
        ),
    ),
    basket=(bool, about("Take even one item for a cart, and give what /v1/recommend does.", False)),
    lookbook=(Id | None, about("The name of a saved lookbook, to show in their place.", None)),
)
COUNTS: dict[str | None, int] = {str(n): n for n in range(1, 13)}
COUNTS[None] = WidgetQuery.model_fields["count"].default
SIZE = {
    "size": str | None,
    "price": described(float | None, "Given if its sizes differ in price."),
    "in_stock": bool,
}
Size: Any = answers.answer("Size", **SIZE)
Variant: Any = answers.answer("Variant", id=described(str, "The platform's, for its cart."), **SIZE)
Piece: Any = answers.answer(
    "Piece",
    answers.Item,
    look=described(int, "Which of a lookbook's looks it is in, from 0."),
    link=described(str | None, "Its page, with its colourway chosen if that can be done."),
    variants=described(
        list[Variant] | None,
        "None if they are unknown; empty if a size alone does not choose one.",
    ),
    sizes=described(
        list[Size] | None,
        "In the place of `variants`, if their ids are unknown and their prices differ.",
    ),
)
Shown: Any = answers.answer(
    "Widget",
    page=described(str | None, "The product's handle."),
    kind=Literal["look", "slot", "substitutes", "basket", "lookbook"],
    pieces=list[Piece],
    product=described(Piece | None, "The page's own piece of the look."),
    reasons=described(list[Literal[REASONS] | None], "For each look, what speaks most for it."),  # type: ignore[valid-type]
    swaps=described(bool, "Whether a shopper may swap a piece."),
    platform=Literal["shopify", "woocommerce"] | None,
    holdout=described(float, "The share of visitors who are to be shown nothing."),
)


class Event(Strict):
    kind: Literal[EVENT_KINDS] = about("What happened.", example="click")  # type: ignore[valid-type]
    item: Id | None = about("The piece; by default the page's own product.", None)


class Visit(Strict):
    visitor: str = about(
        "Random, and made up by the browser.", example="9f" * 16, pattern="^[0-9a-f]{32}$"
    )
    page: Id = about("The page's product.", example="linen-shirt")
    events: list[Event] = about(
        "What happened there.", example=[{"kind": "view"}], max_length=MAX_EVENTS
    )


class Widget:
    """Keeps answers ready. One thread makes whatever is not, in the order in which it was asked."""

    def __init__(self, serving: Serving) -> None:
        self._serving, self._queue = serving, WorkQueue(MAX_WAITING_QUICK)
        self._storefront: Storefront | None = None
        self._filling: asyncio.Task[None] | None = None

    def current(self) -> Storefront:
        """The storefront for the store as it is now. A new one starts to fill its pages."""
        if self._storefront is None or not self._storefront.is_current():
            self.stop()
            view, spread = self._serving.view(), self._serving.policy.spread
            self._storefront = Storefront(view, spread, self._storefront)
            self._filling = asyncio.create_task(self._fill(self._storefront))
        return self._storefront

    async def warm_up(self) -> None:
        """The first shoppers would wait far longer than the rest, while their pages were made."""
        self.current()
        await asyncio.wait(filter(None, [self._filling]), timeout=WARM_UP_SECONDS)

    def stop(self) -> None:
        if self._filling:
            self._filling.cancel()

    def ready(self, request: Request) -> Response | None:
        """The answer, if it takes no more than a look-up. The query has not been validated."""
        storefront, query = self.current(), request.query_params
        if kept := self._serving.kept.get(request):
            return kept
        plain = query.keys() <= PLAIN and len(query.multi_items()) == len(query)
        if not (plain and query.get("item") and (count := COUNTS.get(query.get("count")))):
            return None
        page = storefront.ready(query["item"], query.get("variant"), count)
        return self._encoded(storefront.present(page)) if page else None

    async def answer(self, query: Any, request: Request) -> Response:
        if bool(query.item) == bool(query.lookbook):
            raise HTTPException(422, "The widget shows one thing: give item, or lookbook.")
        storefront, arguments = self.current(), schemas.arguments_of("page", "query", query)
        filters = {name: own for name, own in arguments.items() if name in Filters.__annotations__}
        if query.basket or len(query.item) > 1:
            # No cart is kept, and a large one must not hold the pages up.
            slow = self._serving.queues["slow"]
            return self._encoded(
                await slow.run(storefront.basket, query.item, query.count, filters)
            )

        def made() -> Response:
            if query.lookbook:
                return self._encoded(storefront.lookbook(query.lookbook, filters))
            page = storefront.page(arguments | {"item": query.item[0]})
            return self._encoded(storefront.present(page))

        return await self._serving.kept.answer(request, partial(self._queue.run, made))

    def _encoded(self, answer: Json) -> Response:
        # A campaign's page would be empty without its looks, so nobody is held out there.
        holdout = 0 if answer["kind"] == "lookbook" else self._serving.policy.holdout
        return as_json(answer | {"holdout": holdout})

    async def _fill(self, storefront: Storefront) -> None:
        steps = storefront.fill()
        while await self._queue.run(next, steps, False, refusable=False) is None:
            pass


def routes_of(serving: Serving) -> APIRouter:
    widget, writer = Widget(serving), WorkQueue()
    recorder = serving.policy.shared(Recorder, serving.live.folder, serving.policy.holdout)
    limit = serving.policy.shared(RateLimit, *REPORTS)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        if serving.policy.origins:  # a shop is about to ask. Otherwise the first request starts it
            await widget.warm_up()
        yield
        widget.stop()

    routes = APIRouter(tags=["Run a shop"], lifespan=lifespan)

    async def shown(asked: Annotated[WidgetQuery, Query()], request: Request) -> Response:
        """A page's look, a cart's suggestions or a lookbook: each piece with its link and sizes."""
        return await widget.answer(asked, request)

    class ReadyFirst(QueryRoute):
        """Validating a query takes longer than looking its answer up."""

        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def ready_first(request: Request) -> Response:
                return widget.ready(request) or await handle(request)

            return ready_first

    routes.add_api_route("/widget", shown, response_model=Shown, route_class_override=ReadyFirst)

    @routes.post("/events", status_code=204)
    async def events(visit: Visit, request: Request) -> None:
        """Record what a visitor did. A repeat, or a piece that is not on sale here, is ignored."""
        address = request.client.host if request.client else ""
        limit.count(client := ":".join(address.split(":")[:4]))  # one IPv6 customer has a whole /64
        happened = [(event.kind, event.item) for event in visit.events]
        known = visit_of(serving.view(), visit.visitor, visit.page, happened, client)
        await writer.run(recorder.record, known)

    return routes
