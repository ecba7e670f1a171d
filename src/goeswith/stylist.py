"""The public face."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
import polars as pl

from goeswith.catalog.outfits import outfit_table, rows_of
from goeswith.catalog.slots import ALL_SLOTS, check_slot, open_slots
from goeswith.catalog.tables import TableSource
from goeswith.errors import GoeswithError
from goeswith.features.blobs import BlobStore
from goeswith.features.encoder import DEFAULT_ENCODER, Encoder, PhotoOptions
from goeswith.features.items import Items
from goeswith.features.photos import Photos
from goeswith.knowledge.rules import statistics
from goeswith.knowledge.rules.files import RuleFiles
from goeswith.knowledge.rules.statistics import RuleStatistics
from goeswith.models.base import History, Scores
from goeswith.models.registry import DEFAULT_MODEL, make_settings
from goeswith.pipeline import building, listing
from goeswith.pipeline.keeper import Keeper
from goeswith.pipeline.queries import Photo, newcomer, with_photo
from goeswith.ranking import looks, rating
from goeswith.ranking.filters import Filters, as_ids, eligible
from goeswith.ranking.index import ItemIndex, ItemList
from goeswith.ranking.matches import find_matches
from goeswith.ranking.results import Look, Match, Rating
from goeswith.sources.catalogs import read_catalog
from goeswith.sources.outfits import OutfitSource
from goeswith.store import format as store
from goeswith.store.edits import Edits, checked, read_edits
from goeswith.store.format import Contents

if TYPE_CHECKING:
    from PIL import Image

Ids = str | Iterable[str]
MAX_LOOKS = 100


class Stylist(Keeper):
    """Knows a catalogue, and what goes with what in it. Make one with `train` or `load`."""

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
        """Learn from a catalogue and, if there are any, outfits.

        A model's settings go in `settings`, or as keywords. `edits_from` names a store whose
        corrections and saved outfits to learn from too.
        """
        settings = {**(settings or {}), **more_settings}
        make_settings(model, settings)  # mistakes show before the photos are read
        edits, blobs = Edits(), None
        if edits_from is not None:
            edits, blobs = read_edits(Path(edits_from)), BlobStore(Path(edits_from) / store.PHOTOS)
        photos = Photos(Encoder(str(encoder)), blobs)
        prepared = building.prepare(
            read_catalog(catalog, columns),
            outfits,
            [model],
            rules,
            vocabulary,
            photos,
            PhotoOptions(device, ray),
            edits,
        )
        config = replace(
            prepared.config,
            seed=_whole("seed", seed, 0),
            sketches=sketches,
            columns=dict(columns or {}),
        )
        index = building.fit(
            prepared.items,
            outfit_table(prepared.outfits),
            model,
            settings,
            prepared.rules[model],
            config,
            device,
            edits.outfits,
        )
        return cls(Contents(index, config, edits, building.source_of(prepared.catalog)))

    def update(
        self,
        catalog: TableSource,
        *,
        allow_drop: bool = False,
        refresh_photos: bool = False,
        device: str | None = None,
        ray: str | None = None,
    ) -> None:
        """Take the catalogue as it is now, without a refit: add, change and drop items."""
        with self._writing:
            read = read_catalog(catalog, self.contents.config.columns)
            options = PhotoOptions(device, ray, refresh=refresh_photos)
            self.contents = building.updated(self.contents, read, options, allow_drop=allow_drop)

    def retrain(
        self,
        outfits: OutfitSource | None = None,
        *,
        rules: RuleFiles = None,
        sketches: bool | None = None,
        device: str | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """Refit on what is stored, saved outfits included. What is given replaces its like."""
        with self._writing:
            self.contents = building.refitted(
                self.contents, outfits, rules, sketches, device, settings or {}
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
    ) -> list[Match]:
        """The best k of the slot, or of every slot that can be worn with the query."""
        if not 0 <= diversity <= 1:
            raise GoeswithError(f"diversity cannot be {diversity}: give a number from 0 to 1.")
        contents = self.contents
        index, (query, _) = contents.index, _query(contents, items, photo, title, query_slot)
        slots = [_rankable(index, slot)] if slot else _partner_slots(index, query)
        pinned = index.rows(as_ids(pins))
        passing = eligible(index, filters)
        return find_matches(index, query, slots, passing, _whole("k", k, 1), pinned, diversity)

    def scores(self, queries: Iterable[Ids], candidates: Ids) -> Scores:
        """[queries, candidates]. A query is an id, or a list of ids whose scores are averaged."""
        index = self.contents.index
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
        """A picture of the ideal partner, in the slot given or else the first that is open."""
        contents = self.contents
        index, (query, new) = contents.index, _query(contents, items, photo, title, query_slot)
        if not (slots := [_rankable(index, slot)] if slot else _partner_slots(index, query)):
            raise GoeswithError("No slot is left to sketch: name one.")
        shown = index.items[query.rows[query.rows >= 0]]
        if new is not None:
            shown = Items(pl.concat([shown.frame, new.frame], how="diagonal"), new.photos)
        return index.model.sketch(query.vectors, shown, ALL_SLOTS.index(slots[0]))

    def complete(
        self,
        items: Ids,
        *,
        k: int = 3,
        budget: float | None = None,
        extras: Sequence[str] | None = None,
        pins: Ids | None = None,
        **filters: Unpack[Filters],
    ) -> list[Look]:
        """Varied whole outfits around the items. The budget covers the whole look."""
        contents = self.contents
        anchors, _ = _query(contents, [*as_ids(items), *as_ids(pins)], None, None, None)
        wanted = None if extras is None else [check_slot(s, looks.EXTRAS) for s in as_ids(extras)]
        passing = eligible(contents.index, filters)
        return looks.complete(
            contents.index, anchors, passing, _whole("k", k, 1, MAX_LOOKS), budget, wanted
        )

    def rate(self, items: Ids, **filters: Unpack[Filters]) -> Rating:
        """How good an outfit is, its weakest piece, and a better one that passes the filters."""
        index = self.contents.index
        return rating.rate(index, np.unique(index.rows(as_ids(items))), eligible(index, filters))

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
        """Write every item's partners to a file, and give figures on how widely they spread."""
        from goeswith.pipeline.export import export

        index = self.contents.index
        wanted = [_rankable(index, slot) for slot in as_ids(slots)] or index.ranked_slots
        passing, k = eligible(index, filters), _whole("k", k, 1, MAX_LOOKS)
        return export(self.contents, Path(path), format, passing, k, wanted, spread, replace_links)

    def add(self, item: str, *, photo: Photo | None = None, **fields: Any) -> None:
        """Add an item by hand, or replace these fields of one. It outlasts `update`."""
        if not str(item).strip() or (photo is None and not fields.get("title")):
            raise GoeswithError("A new item needs an id, and a photo or a title: give them.")
        with self._writing:
            changes = {"added": True} | with_photo(
                self.contents, checked(fields), photo, guess=True
            )
            self._edit(Edits({str(item): changes}))

    def edit(self, item: str, *, photo: Photo | None = None, **fields: Any) -> None:
        """Change an item's fields, such as `slot` or `hidden`. This wins over the catalogue."""
        with self._writing:
            index = self.contents.index
            name = index.ids[index.row(str(item))]
            self._edit(
                Edits({name: with_photo(self.contents, checked(fields), photo, guess=False)})
            )

    def save_outfit(self, items: Ids) -> None:
        """Keep an outfit for the next `retrain`."""
        index = self.contents.index
        rows = np.unique(index.rows(as_ids(items)))
        if len(rows) < 2:
            raise GoeswithError("An outfit needs two items or more: add another.")
        looks.check_outfit(index, index.all_items[rows])
        self._edit(Edits(outfits=(tuple(sorted(index.ids[row] for row in rows)),)))

    @property
    def items(self) -> pl.DataFrame:
        """Every item as it was read, with what was decided about it and from what."""
        return listing.readable(self.contents.index.frame)

    def item(self, item: str) -> dict[str, Any]:
        index = self.contents.index
        return listing.readable(index.frame.slice(index.row(item), 1)).row(0, named=True)

    def rules(self) -> list[RuleStatistics]:
        """Each rule, with how often it fires on the known outfits and how often it is right."""
        index = self.contents.index
        return statistics.weigh(index.model.rules, self._known_pairs(), index.frame)

    def mine_rules(self, count: int = 20) -> list[RuleStatistics]:
        """New rules that the known outfits bear out."""
        if (pairs := self._known_pairs()).is_empty():
            raise GoeswithError("Rules are mined from outfits, and this store has none: add some.")
        return statistics.mine(pairs, self.contents.index.frame, _whole("count", count, 1))

    def thumbnail(self, item: str) -> bytes | None:
        """The item's photo as a JPEG, if it has one."""
        index = self.contents.index
        return index.items.photos.thumbnails([index.frame["_photo"][index.row(item)]])[0]

    @property
    def problems(self) -> list[str]:
        """What was wrong with the files at the last `train` or `update`."""
        return self.contents.config.problems

    @property
    def history(self) -> History:
        """The losses and the validation figure of each epoch."""
        return self.contents.index.model.state.history

    def _known_pairs(self) -> pl.DataFrame:
        index = self.contents.index
        return statistics.known_pairs(rows_of(index.known_outfits, index.frame), index.items)


def _query(
    contents: Contents, items: Ids | None, photo: Photo | None, title: str | None, slot: str | None
) -> tuple[ItemList, Items | None]:
    index = contents.index
    stored = index.all_items[np.array(list(dict.fromkeys(index.rows(as_ids(items)))), np.intp)]
    if photo is None and not title:
        if not len(stored):
            raise GoeswithError(
                "There is nothing to go with: give an item's id, a photo or a title."
            )
        return stored, None
    new = newcomer(contents, photo, title, slot)
    return stored + index.new_items(new), new


def _partner_slots(index: ItemIndex, query: ItemList) -> list[str]:
    worn = [ALL_SLOTS[slot] for slot in query.slots]
    if not set(worn) & set(index.model.slots):
        raise GoeswithError(
            f"{index.model.name} finds no partners for an item in the slot {worn[0]!r}: "
            "if that slot is wrong, correct it with `goeswith edit`."
        )
    return [slot for slot in open_slots(worn) if slot in index.ranked_slots]


def _rankable(index: ItemIndex, slot: str) -> str:
    if (name := check_slot(slot)) not in index.model.slots:
        ranked = " and ".join(index.model.slots)
        raise GoeswithError(f"{index.model.name} ranks only {ranked}: use mgcm-plus for {name}.")
    return name


def _whole(name: str, value: int, least: int, most: int = 2**31) -> int:
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        limit = f" to {most}" if most < 2**31 else " up"
        raise GoeswithError(f"{name} cannot be {value!r}: give a whole number from {least}{limit}.")
    return int(value)
