"""The verbs that ask what goes with one garment, or with a few."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, Unpack, overload

from goeswith.errors import GoeswithError, UnknownItemError
from goeswith.knowledge.day import Day
from goeswith.models.base import Scores
from goeswith.recommend import baskets, lists
from goeswith.recommend.filters import Filters, as_ids, eligible
from goeswith.recommend.queries import outfit_query, partner_slots, query_of
from goeswith.recommend.repair import StoredLook
from goeswith.recommend.request import Request
from goeswith.recommend.results import Matches
from goeswith.recommend.sketches import sketch
from goeswith.stylist.core import Core
from goeswith.stylist.declarations import Count, Id, Ids, LookIds, Photo, Pins, Slot
from goeswith.system.inputs import Input

if TYPE_CHECKING:
    from PIL import Image

MAX_SKETCHES = 6
MAX_BASKET = 100  # ids in one request over HTTP
ASKED = Input(many=True, names_item=True, several=True, positional=False, example=["linen-shirt"])


class Asking(Core):
    def match(
        self,
        items: Ids | None = None,
        *,
        slot: Slot | None = None,
        k: Count = 10,
        photo: Photo | None = None,
        title: str | None = None,
        query_slot: Slot | None = None,
        request: str | None = None,
        pins: Pins | None = None,
        diversity: Annotated[float, Input(least=0, most=1)] = 0.0,
        **filters: Unpack[Filters],
    ) -> Matches:
        """Rank what goes with some stored items, a photo or a title.

        Args:
            items: One id or several.
            slot: The slot wanted; by default every slot that can be worn with the query.
            k: How many of each slot.
            photo: A garment that is not stored. Of a whole outfit, its main piece is taken, or
                the one in `query_slot`.
            title: That garment's title.
            query_slot: That garment's slot; by default its title or its photo tells.
            request: Any words for what is wanted, such as "wedding guest" or "something green".
            pins: Ids to put first, if they are eligible.
            diversity: From 0, plain score order, to 1, the most varied list.
            **filters: See `Filters`.

        Returns:
            The matches, best first, with what the photo or title was taken for in `guesses`.
        """
        index = (state := self.state).index
        query = query_of(state, as_ids(items), photo, title, query_slot)
        slots, pinned = partner_slots(index, query.pieces, slot), index.rows(as_ids(pins))
        offered, day = eligible(index, filters), Day(request=request)
        asked = Request(index, query.pieces, offered, pins=pinned.tolist(), day=day)
        return Matches(lists.find_matches(asked, slots, k, diversity), query.guesses)

    def recommend(
        self,
        items: Annotated[LookIds, Input(http_most=MAX_BASKET)],
        k: Count = 10,
        **filters: Unpack[Filters],
    ) -> Matches:
        """Suggest what completes the most looks with a cart, or with a customer's past orders.

        Args:
            items: Any ids or SKUs. Those that the shop no longer has are passed over. A SKU that
                ends in a size stands for the `size` filter, if that is not given.
            k: How many in all.
            **filters: See `Filters`.

        Returns:
            The matches, best first, each scored with the pieces that it suits best. If nothing on
            offer is worn with any of the items, the pieces that are most like them.
        """
        index, names = self.state.index, as_ids(items)
        if not (rows := StoredLook.named(index, names, only_visible=self._public).rows):
            raise UnknownItemError("None of these is in the catalogue: give an id or a SKU.")
        sizes = {} if filters.get("size") else baskets.sizes_named(index, names)
        return Matches(baskets.for_basket(index, rows, sizes, eligible(index, filters), k))

    def similar(
        self,
        item: Id | None = None,
        k: Count = 10,
        *,
        photo: Photo | None = None,
        query_slot: Slot | None = None,
        **filters: Unpack[Filters],
    ) -> Matches:
        """Find substitutes: the items most like one, in its own slot and for the same wearer.

        Args:
            item: Its id.
            k: How many; for a photo, how many for each piece in it.
            photo: A garment or a whole outfit to look up instead.
            query_slot: Only the photo's piece of this slot.
            **filters: See `Filters`.

        Returns:
            The matches, the most alike first. Their score is a likeness, of 1 at most.
        """
        if (item is None) == (photo is None):
            raise GoeswithError("Substitutes are for one thing: give an item's id, or a photo.")
        index = (state := self.state).index
        if photo is not None and not query_slot:
            query = outfit_query(state, [], [photo])
        else:
            query = query_of(state, as_ids(item), photo, None, query_slot)
        offered, found = eligible(index, filters), Matches([], query.guesses)
        for number in range(len(query.pieces)):
            found += lists.find_substitutes(index, query.pieces[[number]], offered, k)
        return found

    def scores(
        self,
        queries: Annotated[Iterable[Ids], ASKED, Input(kind=list, option="query", http_most=100)],
        candidates: Annotated[Ids, ASKED, Input(option="candidates", http_most=1000)],
    ) -> Scores:
        """Score every query against every candidate, with no filter and no `never` rule.

        Args:
            queries: Each is an id, or a list of ids whose scores are averaged.
            candidates: Ids.

        Returns:
            An array of shape (queries, candidates). Higher is better.
        """
        index = self.state.index
        asked = [as_ids(query) for query in ([queries] if isinstance(queries, str) else queries)]
        if not all(asked):
            raise GoeswithError("One of the queries is empty: give it an id.")
        return index.outfit_scores(list(map(index.rows, asked)), index.rows(as_ids(candidates)))

    @overload
    def sketch(self, items: Ids | None = None, *, k: int, **rest: Any) -> "list[Image.Image]": ...

    @overload
    def sketch(self, items: Ids | None = None, *, k: None = None, **rest: Any) -> "Image.Image": ...

    def sketch(  # type: ignore[misc]
        self,
        items: Ids | None = None,
        *,
        slot: Slot | None = None,
        photo: Photo | None = None,
        title: str | None = None,
        query_slot: Slot | None = None,
        request: str | None = None,
        k: Annotated[int, Input(least=1, most=MAX_SKETCHES)] | None = None,
    ) -> "Image.Image | list[Image.Image]":
        """Draw the ideal partner, or several different ones.

        Args:
            items: One id or several.
            slot: The slot to draw; by default the first that can be worn with the query.
            photo: A garment that is not stored.
            title: That garment's title.
            query_slot: That garment's slot; by default its title or its photo tells.
            request: Any words for what is wanted, such as "wedding guest" or "something green".
            k: How many, each of another kind or colour and the likeliest first. They are drawn side
                by side. A published model draws only one. In Python, they come as a list.

        Returns:
            A PIL image, or with `k` a list of up to so many. Its `info` holds a `caption`, unless a
            published model drew it, and the `guesses`.
        """
        state = self.state
        query = query_of(state, as_ids(items), photo, title, query_slot)
        if not (slots := partner_slots(state.index, query.pieces, slot)):
            raise GoeswithError("No slot is left to sketch: name one.")
        images = sketch(state.index, query.pieces, slots[0], Day(request=request), k or 1)
        for image in images:
            image.info["guesses"] = list(query.guesses)
        return images if k else images[0]
