"""The public face."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack, cast

import numpy as np
import polars as pl

from goeswith.catalog.outfits import rows_of
from goeswith.catalog.schema import Catalog
from goeswith.catalog.slots import ALL_SLOTS, check_slot
from goeswith.catalog.tables import TableSource
from goeswith.errors import GoeswithError
from goeswith.features.encoders.spec import DEFAULT_ENCODER, EncoderSpec
from goeswith.features.photos import PhotoOptions, Photos
from goeswith.knowledge.day import Day
from goeswith.knowledge.rules import statistics
from goeswith.knowledge.rules.files import RuleFiles
from goeswith.knowledge.rules.statistics import RuleStatistics
from goeswith.models.base import History, Scores
from goeswith.models.registry import DEFAULT_MODEL, make_settings
from goeswith.pipeline import editing, listing, training, updating
from goeswith.pipeline.answers import Matches, PhotoRating
from goeswith.pipeline.editing import Change, Edit
from goeswith.pipeline.export import Selection, export
from goeswith.pipeline.outcomes import Publication, Sync
from goeswith.pipeline.preparing import Inputs, prepare
from goeswith.pipeline.queries import Photo, outfit_query, partner_slots, query_of, rankable
from goeswith.pipeline.report import Report, report
from goeswith.pipeline.session import Session
from goeswith.pipeline.sketches import sketch
from goeswith.pipeline.state import State
from goeswith.pipeline.updating import Update
from goeswith.ranking import looks, rating
from goeswith.ranking.filters import Filters, as_ids, eligible
from goeswith.ranking.matches import find_matches
from goeswith.ranking.results import Look, Rating
from goeswith.ranking.similar import find_similar
from goeswith.sources.catalogs import read_catalog
from goeswith.sources.orders import read_order_values
from goeswith.sources.outfits import OutfitSource
from goeswith.store.edits import Edits, timestamp
from goeswith.store.event_log import KEPT_DAYS, EventLog
from goeswith.store.folder import Store
from goeswith.store.link_log import LinkLog
from goeswith.store.snapshot import Config

if TYPE_CHECKING:
    from PIL import Image

Ids = str | Iterable[str]
MAX_LOOKS = 100


class Stylist:
    """Knows a catalogue, and what goes with what in it. Make one with `train` or `load`.

    Wherever an id is asked for, a variant's SKU or a style's handle will do too. Bad input raises
    `GoeswithError`. Threads can share a stylist, and processes a store.
    """

    def __init__(self, session: Session) -> None:
        self._session = session

    def __copy__(self) -> Self:
        """A stylist that knows the same, and that neither follows nor writes to the store."""
        return type(self)(Session(self.state))

    @property
    def state(self) -> State:
        return self._session.state

    @classmethod
    def train(
        cls,
        catalog: TableSource,
        outfits: OutfitSource | None = None,
        *,
        model: str = DEFAULT_MODEL,
        seed: int = 0,
        device: str | None = None,
        rules: RuleFiles = None,
        sketches: bool = True,
        settings: Mapping[str, Any] | None = None,
        columns: Mapping[str, str] | None = None,
        vocabulary: str | Path | None = None,
        encoder: str | Path = DEFAULT_ENCODER,
        ray: str | None = None,
        edits_from: str | Path | None = None,
        **more_settings: Any,
    ) -> Self:
        """Learn from a catalogue and, if there are any, outfits. Nothing is written until `save`.

        Args:
            catalog: A table, a shop's export, a folder, a data frame, or the address of a shop
                or a feed.
            outfits: A table of outfits or orders, or a list of lists of ids.
            model: The model's name.
            seed: The same seed gives the same result on the same machine.
            device: `cpu`, `cuda` or `mps`; by default the best there is.
            rules: One or more TOML files of style rules.
            sketches: False skips whatever is done only for drawing.
            settings: The model's settings, by name.
            columns: Your header for each of our columns, as in `{"id": "Ref"}`.
            vocabulary: A TOML file of more words for garments, colours and brands.
            encoder: The image encoder's name on the hub, or its folder.
            ray: The address of a Ray cluster to read the photos on.
            edits_from: A store whose edits and saved outfits to learn from too.
            **more_settings: More of the model's settings.

        Returns:
            A stylist for the catalogue.
        """
        settings, time = {**(settings or {}), **more_settings}, timestamp()
        make_settings(model, settings)  # mistakes show before the photos are read
        seed, edits, photos = _whole("seed", seed, 0), Edits(), Photos(EncoderSpec(str(encoder)))
        if edits_from is not None:
            store = Store(edits_from)
            store.version()  # which notices a lost log
            edits, photos = store.edits(), Photos(photos.encoder, store.blobs)
        inputs = Inputs(_read(catalog, columns), outfits, rules, vocabulary, edits)
        prepared = prepare(inputs, [model], photos, PhotoOptions(device, ray), time)
        config = Config(seed, sketches, dict(columns or {}), prepared.words)
        return cls(Session(training.train(prepared, model, settings, config, device)))

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Open a store. One from an earlier release is first migrated, in place.

        Args:
            folder: What `save` or `goeswith train` wrote.

        Returns:
            A stylist that writes its edits to that store.
        """
        return cls(Session.load(folder))

    def save(self, folder: str | Path) -> None:
        """Write the store, all or nothing, keeping what others have written to it meanwhile.

        Args:
            folder: A store, or a new or empty folder.

        Raises:
            StaleStoreError: Saving would undo a later training.
        """
        self._session.save(folder)

    def reload(self) -> bool:
        """Catch up with what others have written to the store. Unsaved changes are kept.

        Returns:
            Whether there was anything.
        """
        return self._session.reload()

    @property
    def folder(self) -> Path | None:
        """The store that it was loaded from or last saved to."""
        return self._session.store.folder if self._session.store else None

    def update(
        self,
        catalog: TableSource,
        *,
        allow_drop: bool = False,
        refresh_photos: bool = False,
        device: str | None = None,
        ray: str | None = None,
    ) -> Update:
        """Take the catalogue as it is now: add, change and drop items. Then call `save`.

        The model is fitted again only if it had hardly any photos, or text, and now gets them.

        Args:
            catalog: The whole catalogue, as for `train`.
            allow_drop: Go on even if over half the items would be dropped.
            refresh_photos: Download known links again.
            device: As for `train`.
            ray: As for `train`.

        Returns:
            The ids that were added and dropped.
        """
        with self._session.writing:
            state, options = self.state, PhotoOptions(device, ray, refresh=refresh_photos)
            time = _now(state)
            read = _read(catalog, state.training.config.columns)
            self._session.state, done = updating.update(
                state, read, options, time, allow_drop=allow_drop
            )
            return done

    def sync(
        self, *, allow_drop: bool = False, device: str | None = None, ray: str | None = None
    ) -> Sync:
        """Read the shop, feed or file that the catalogue came from again, and save the store.

        It notices photos that changed at the same address, and fits the model again once a tenth
        of the items, or of the orders, are new. A read that breaks off changes nothing.

        Args:
            allow_drop: As for `update`.
            device: As for `train`.
            ray: As for `train`.

        Returns:
            What changed.

        Raises:
            ShopError: The source cannot be read just now.
        """
        from goeswith.pipeline.syncing import sync

        with self._session.writing:
            self.reload()
            state, options = self.state, PhotoOptions(device, ray)
            self._session.state, done = sync(state, options, _now(state), allow_drop=allow_drop)
            if self.folder:
                self.save(self.folder)
            return done

    def retrain(
        self,
        outfits: OutfitSource | None = None,
        *,
        rules: RuleFiles = None,
        sketches: bool | None = None,
        device: str | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """Fit the model again on what is stored, saved outfits included. Then call `save`.

        Args:
            outfits: Outfits to replace the stored ones. Those saved by hand stay.
            rules: Files to replace the stored rules, or to join them if they say `keep_stored`.
            sketches: As for `train`; by default as before.
            device: As for `train`.
            settings: The model's settings to change.
        """
        with self._session.writing:
            self._session.state = training.retrain(
                self.state, outfits, rules, sketches, settings or {}, device
            )

    def match(
        self,
        items: Ids | None = None,
        *,
        slot: str | None = None,
        k: int = 10,
        photo: Photo | None = None,
        title: str | None = None,
        query_slot: str | None = None,
        pins: Ids | None = None,
        diversity: float = 0.0,
        **filters: Unpack[Filters],
    ) -> Matches:
        """Rank what goes with some stored items, a photo or a title.

        Args:
            items: One id or several.
            slot: The slot wanted; by default every slot that can be worn with the query.
            k: How many of each slot.
            photo: A garment that is not stored: a path, bytes or a PIL image. Of a whole
                outfit, its main piece is taken, or the one in `query_slot`.
            title: That garment's title.
            query_slot: That garment's slot; by default its title or its photo tells.
            pins: Ids to put first, if they are eligible.
            diversity: From 0, plain score order, to 1, the most varied list.
            **filters: See `Filters`.

        Returns:
            The matches, best first, with what the photo or title was taken for in `guesses`.
        """
        if not 0 <= diversity <= 1:
            raise GoeswithError(f"diversity cannot be {diversity}: give a number from 0 to 1.")
        state = self.state
        index, query = state.index, query_of(state, as_ids(items), photo, title, query_slot)
        slots, pinned = partner_slots(index, query.pieces, slot), index.rows(as_ids(pins))
        passing, k = eligible(index, filters), _whole("k", k, 1)
        found = find_matches(index, query.pieces, slots, passing, k, pinned, diversity)
        return Matches(found, query.guesses)

    def similar(
        self,
        item: str | None = None,
        k: int = 10,
        *,
        photo: Photo | None = None,
        query_slot: str | None = None,
        **filters: Unpack[Filters],
    ) -> Matches:
        """Find substitutes: the items most like one, in its own slot and for the same wearer.

        Args:
            item: Its id.
            k: How many; for a photo, how many for each piece in it.
            photo: A garment or a whole outfit to look up instead: a path, bytes or a PIL image.
            query_slot: Only the photo's piece of this slot.
            **filters: See `Filters`.

        Returns:
            The matches, the most alike first. Their score is a likeness, of 1 at most.
        """
        if (item is None) == (photo is None):
            raise GoeswithError("Substitutes are for one thing: give an item's id, or a photo.")
        state, k = self.state, _whole("k", k, 1)
        if photo is not None and not query_slot:
            query = outfit_query(state, [], [photo])
        else:
            query = query_of(state, as_ids(item), photo, None, query_slot)
        passing, pieces = eligible(state.index, filters), query.pieces
        lists = (
            find_similar(state.index, pieces[n : n + 1], passing, k) for n in range(len(pieces))
        )
        return Matches((match for found in lists for match in found), query.guesses)

    def scores(self, queries: Iterable[Ids], candidates: Ids) -> Scores:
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

    def sketch(
        self,
        items: Ids | None = None,
        *,
        slot: str | None = None,
        photo: Photo | None = None,
        title: str | None = None,
        query_slot: str | None = None,
    ) -> "Image.Image":
        """Draw the ideal partner.

        Args:
            items: One id or several.
            slot: The slot to draw; by default the first that can be worn with the query.
            photo: As for `match`.
            title: As for `match`.
            query_slot: As for `match`.

        Returns:
            A PIL image. Its `info` holds a `caption`, unless a published model drew it, and the
            `guesses`.
        """
        state = self.state
        query = query_of(state, as_ids(items), photo, title, query_slot)
        if not (slots := partner_slots(state.index, query.pieces, slot)):
            raise GoeswithError("No slot is left to sketch: name one.")
        wanted = ALL_SLOTS.index(slots[0])
        image = sketch(state.index, query.pieces, query.items(state.index), wanted)
        image.info["guesses"] = list(query.guesses)
        return image

    def complete(
        self,
        items: Ids | None = None,
        *,
        k: int = 3,
        temperature: float | None = None,
        occasion: str | None = None,
        budget: float | None = None,
        extras: Sequence[str] | None = None,
        pins: Ids | None = None,
        **filters: Unpack[Filters],
    ) -> list[Look]:
        """Build varied whole looks, around some items or for a day.

        Args:
            items: The ids that every look holds, if any.
            k: How many looks, up to 100.
            temperature: The day's, in degrees Celsius.
            occasion: everyday, work, evening, sport, beach, outdoor or lounge, or a word for one.
            budget: The most that a whole look may cost.
            extras: Which of shoes, bag, accessory and outerwear to add; by default what suits.
            pins: More ids that every look holds.
            **filters: See `Filters`.

        Returns:
            The looks, best first; none, and a logged warning that says why, if no look suits.
        """
        state, names = self.state, [*as_ids(items), *as_ids(pins)]
        anchors = query_of(state, names).pieces if names else state.index.all_items[:0]
        wanted = None if extras is None else [check_slot(s, looks.EXTRAS) for s in as_ids(extras)]
        passing, k = eligible(state.index, filters), _whole("k", k, 1, MAX_LOOKS)
        day = Day(temperature, occasion)
        return looks.complete(state.index, anchors, passing, k, budget, wanted, day)

    def rate(
        self,
        items: Ids | None = None,
        *,
        photo: Photo | Sequence[Photo] | None = None,
        **filters: Unpack[Filters],
    ) -> Rating:
        """Say how good an outfit is, which piece is weakest, and what would do better.

        Args:
            items: The ids of the outfit's stored pieces.
            photo: One photo of a whole outfit, or a photo of each piece that is not stored.
            **filters: What the better piece must pass. See `Filters`.

        Returns:
            The rating; with photos, a `PhotoRating`.
        """
        index = (state := self.state).index
        photos = list(photo) if isinstance(photo, list | tuple) else [photo] * (photo is not None)
        query = outfit_query(state, as_ids(items), cast("list[Photo]", photos))
        rated = rating.rate(index, query.pieces, query.items(index).frame, eligible(index, filters))
        return PhotoRating(**vars(rated), guesses=list(query.guesses)) if photos else rated

    def export(
        self,
        path: str | Path,
        format: str | None = None,  # noqa: A002
        *,
        k: int = 10,
        slots: Sequence[str] | None = None,
        spread: float = 0.5,
        replace_links: bool = False,
        **filters: Unpack[Filters],
    ) -> dict[str, Any]:
        """Write every item's partners to a file, all or nothing.

        Args:
            path: The file.
            format: `csv`, `jsonl`, `parquet`, `shopify` or `woocommerce`; by default its suffix.
            k: Partners an item, up to 100.
            slots: Only partners of these slots.
            spread: How far an item gives way as it appears on more pages; 0 is plain score order.
            replace_links: Drop the merchant's links from the products that get ours.
            **filters: See `Filters`.

        Returns:
            `pages`, `pages_without_partners`, `links`, `coverage`, `most_shown_share` and the
            `files`, which are several if a platform's limit needs it; for a platform, also how
            many products are `changed`.
        """
        state, links = self.state, LinkLog(self.folder) if self.folder else None
        selection = _selection(state, k, slots, spread, filters)
        return export(state, Path(path), format, selection, links, replace_links=replace_links)

    def publish(
        self,
        *,
        dry_run: bool = False,
        undo: bool = False,
        to: str | None = None,
        k: int = 10,
        slots: Sequence[str] | None = None,
        spread: float = 0.5,
        replace_links: bool = False,
        **filters: Unpack[Filters],
    ) -> Publication:
        """Write the links that changed to Shopify or WooCommerce, and nothing else.

        The merchant's own links stay first. Credentials come from the environment. If it is cut
        short, the same call does what is left.

        Args:
            dry_run: Work the changes out, and write nothing.
            undo: Take the last run back instead. Each call goes one run further back.
            to: The shop's address; by default the one that the store was read from.
            k: Links a product, the merchant's included. Shopify takes ten at most.
            slots: As for `export`.
            spread: As for `export`.
            replace_links: Drop the merchant's links from the products that get ours.
            **filters: See `Filters`.

        Returns:
            What changed, and what the platform refused.

        Raises:
            ShopError: The shop cannot be read or written just now.
        """
        from goeswith.pipeline import publishing

        state = self.state
        selection = _selection(state, k, slots, spread, filters)
        target = publishing.target_of(state.reading.origin, to, LinkLog(self._saved("publish")))
        if undo:
            return publishing.undo(target, dry_run=dry_run)
        return publishing.publish(
            target, state.index, selection, replace=replace_links, dry_run=dry_run
        )

    def report(self, *, days: int = KEPT_DAYS, orders: TableSource | None = None) -> Report:
        """Say how the widget does: its rates, its lift against the holdout, and its weakest pages.

        Args:
            days: How far back to look, up to 90.
            orders: A file of orders with their visitors; by default those that `sync` read.

        Returns:
            The report.
        """
        state, days = self.state, _whole("days", days, 1, KEPT_DAYS)
        events, holdout = EventLog(self._saved("report")).read(days)
        sold = state.reading.orders if orders is None else read_order_values(orders)
        return report(state.index, events, holdout, sold, days)

    def _saved(self, verb: str) -> Path:
        if self.folder is None:
            raise GoeswithError(f"{verb} needs a store's own records: call save first.")
        return self.folder

    def add(self, item: str, *, photo: Photo | None = None, **fields: Any) -> Change:
        """Add an item by hand. Like every edit, it is in the store when this returns.

        Args:
            item: A new id.
            photo: A path, bytes or a PIL image. The item needs this or a title.
            **fields: Any of an item's fields.

        Returns:
            What changed.

        Raises:
            DuplicateItemError: The id is taken.
        """
        return Change.of(self._session.edit(lambda now: editing.add(now, str(item), photo, fields)))

    def edit(self, item: str, *, photo: Photo | None = None, **fields: Any) -> Change:
        """Change an item. A price or stock set so lasts until the catalogue changes it.

        Args:
            item: An id, or a style's handle for all its colourways.
            photo: A photo to take the place of the catalogue's.
            **fields: Any of an item's fields, such as `slot` or `hidden`.

        Returns:
            What changed.
        """
        return Change.of(
            self._session.edit(lambda now: editing.edit(now, str(item), photo, fields))
        )

    def reset(self, item: str, field: str | None = None) -> Change:
        """Take edits back, so that the item is as the catalogue says.

        Args:
            item: An id, or a style's handle for all its colourways.
            field: One field, or `photo`; by default all of them.

        Returns:
            What changed, which is nothing if the item had no such edit.
        """
        return Change.of(self._session.edit(lambda now: editing.reset(now, str(item), field)))

    def remove(self, item: str) -> Change:
        """Remove an item that was added by hand.

        Args:
            item: Its id.

        Returns:
            What changed.
        """
        return Change.of(self._session.edit(lambda now: editing.remove(now, str(item))))

    def save_outfit(self, items: Ids) -> None:
        """Keep an outfit, which the next `retrain` learns from.

        Args:
            items: Two or more ids that can be worn together.
        """
        names = as_ids(items)
        self._session.edit(lambda now: editing.save_outfit(now, names))

    def forget_outfit(self, items: Ids) -> None:
        """Take back a `save_outfit`.

        Args:
            items: The outfit's ids, in any order.
        """
        names = as_ids(items)
        self._session.edit(lambda now: editing.forget_outfit(now, names))

    @property
    def edits(self) -> list[Edit]:
        """Every field that was set by hand, oldest first."""
        return editing.listed(self.state)

    @property
    def saved_outfits(self) -> list[list[str]]:
        """The ids of every outfit that was saved by hand, oldest first."""
        return [list(outfit) for outfit in self.state.edits.outfits]

    @property
    def items(self) -> pl.DataFrame:
        """Every item as it was read, with what was decided about it and from what."""
        return listing.readable(self.state.index.frame)

    def item(self, item: str) -> dict[str, Any]:
        """Look one item up.

        Args:
            item: Its id.

        Returns:
            Its row of `items`.
        """
        index = self.state.index
        return listing.readable(index.frame.slice(index.row(item), 1)).row(0, named=True)

    def thumbnail(self, item: str) -> bytes | None:
        """Give an item's photo, at most 512 pixels a side.

        Args:
            item: Its id.

        Returns:
            A JPEG, or None if it has no photo.
        """
        index = self.state.index
        return index.items.photos.thumbnails([index.frame["_photo"][index.row(item)]])[0]

    def rules(self) -> list[RuleStatistics]:
        """Check the style rules against the known outfits.

        Returns:
            Each `rule` with its `support`, `lift`, `fires` and `right`.
        """
        state = self.state
        return statistics.weigh(state.index.model.rules, _known_pairs(state), state.items.frame)

    def mine_rules(self, count: int = 20) -> list[RuleStatistics]:
        """Find new rules that the known outfits bear out.

        Args:
            count: The most to give.

        Returns:
            As for `rules`, the surest first.
        """
        state = self.state
        if (pairs := _known_pairs(state)).is_empty():
            raise GoeswithError("Rules are mined from outfits, and this store has none: add some.")
        return statistics.mine(pairs, state.items.frame, _whole("count", count, 1))

    @property
    def problems(self) -> list[str]:
        """What was wrong with the files at the last `train` or `update`."""
        return self.state.reading.problems

    @property
    def history(self) -> History:
        """The losses and the validation figure of each epoch."""
        return self.state.training.model.parameters.history


def _read(catalog: TableSource, columns: Mapping[str, str] | None) -> Catalog:
    return catalog if isinstance(catalog, Catalog) else read_catalog(catalog, columns)


def _now(state: State) -> int:
    return max(timestamp(state.reading.time), state.edits.next_time())


def _selection(
    state: State, k: int, slots: Sequence[str] | None, spread: float, filters: Filters
) -> Selection:
    wanted = [rankable(state.index, slot) for slot in as_ids(slots)] or state.index.ranked_slots
    return Selection(eligible(state.index, filters), _whole("k", k, 1, MAX_LOOKS), wanted, spread)


def _known_pairs(state: State) -> pl.DataFrame:
    return statistics.known_pairs(
        rows_of(state.index.known_outfits, state.items.frame), state.items
    )


def _whole(name: str, value: int, least: int, most: int = 2**31) -> int:
    """Checked without pydantic, whose import would add a third to a `match` command."""
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        limit = f" to {most}" if most < 2**31 else " up"
        raise GoeswithError(f"{name} cannot be {value!r}: give a whole number from {least}{limit}.")
    return int(value)
