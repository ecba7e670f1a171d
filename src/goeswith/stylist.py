"""The public face."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
import polars as pl

from goeswith import building, listing, store
from goeswith.catalog.outfits import OutfitSource
from goeswith.catalog.reading import read_catalog
from goeswith.catalog.tables import TableSource
from goeswith.edits import Edits, checked, read_edits
from goeswith.errors import GoeswithError
from goeswith.features.bank import Bank
from goeswith.features.encoder import DEFAULT_ENCODER, Encoder, Machines
from goeswith.features.items import Items
from goeswith.features.photos import Photos
from goeswith.keeper import Keeper
from goeswith.models.base import History, Scores
from goeswith.models.registry import DEFAULT_MODEL, make_settings
from goeswith.newcomers import Photo, newcomer, with_photo
from goeswith.ranking import looks, rating
from goeswith.ranking.filters import Filters, as_ids, eligible
from goeswith.ranking.matches import find_matches
from goeswith.ranking.results import Look, Match, Rating
from goeswith.ranking.stock import Pieces, Stock, outfit_table, rows_of
from goeswith.rules import evidence
from goeswith.rules.evidence import Evidence
from goeswith.rules.files import RuleFiles
from goeswith.slots import ALL_SLOTS, check_slot, open_slots
from goeswith.store import Contents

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
        edits, bank = Edits(), None
        if edits_from is not None:
            edits, bank = read_edits(Path(edits_from)), Bank(Path(edits_from) / store.PHOTOS)
        photos = Photos(Encoder(str(encoder)), bank)
        prepared = building.prepare(
            read_catalog(catalog, columns),
            outfits,
            [model],
            rules,
            vocabulary,
            photos,
            Machines(device, ray),
            edits,
        )
        recipe = replace(
            prepared.recipe,
            seed=_whole("seed", seed, 0),
            sketches=sketches,
            columns=dict(columns or {}),
        )
        stock = building.fit(
            prepared.items,
            outfit_table(prepared.outfits),
            model,
            settings,
            prepared.rules[model],
            recipe,
            device,
            edits.outfits,
        )
        return cls(Contents(stock, recipe, edits, building.source_of(prepared.catalog)))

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
            read = read_catalog(catalog, self.contents.recipe.columns)
            machines = Machines(device, ray, refresh=refresh_photos)
            self.contents = building.updated(self.contents, read, machines, allow_drop=allow_drop)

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
        stock, (query, _) = contents.stock, _query(contents, items, photo, title, query_slot)
        slots = [_rankable(stock, slot)] if slot else _partner_slots(stock, query)
        pinned = stock.rows(as_ids(pins))
        passing = eligible(stock, filters)
        return find_matches(stock, query, slots, passing, _whole("k", k, 1), pinned, diversity)

    def scores(self, queries: Iterable[Ids], candidates: Ids) -> Scores:
        """[queries, candidates]. A query is an id, or a list of ids whose scores are averaged."""
        stock = self.contents.stock
        asked = [as_ids(query) for query in ([queries] if isinstance(queries, str) else queries)]
        if not all(asked):
            raise GoeswithError("One of the queries is empty: give it an id.")
        return stock.outfit_scores(list(map(stock.rows, asked)), stock.rows(as_ids(candidates)))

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
        stock, (query, new) = contents.stock, _query(contents, items, photo, title, query_slot)
        if not (slots := [_rankable(stock, slot)] if slot else _partner_slots(stock, query)):
            raise GoeswithError("No slot is left to sketch: name one.")
        shown = stock.items[query.rows[query.rows >= 0]]
        if new is not None:
            shown = Items(pl.concat([shown.frame, new.frame], how="diagonal"), new.photos)
        return stock.model.sketch(query.vectors, shown, ALL_SLOTS.index(slots[0]))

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
        passing = eligible(contents.stock, filters)
        return looks.complete(
            contents.stock, anchors, passing, _whole("k", k, 1, MAX_LOOKS), budget, wanted
        )

    def rate(self, items: Ids, **filters: Unpack[Filters]) -> Rating:
        """How good an outfit is, its weakest piece, and a better one that passes the filters."""
        stock = self.contents.stock
        return rating.rate(stock, np.unique(stock.rows(as_ids(items))), eligible(stock, filters))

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
        from goeswith.export.writing import export

        stock = self.contents.stock
        wanted = [_rankable(stock, slot) for slot in as_ids(slots)] or stock.ranked_slots
        passing, k = eligible(stock, filters), _whole("k", k, 1, MAX_LOOKS)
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
            stock = self.contents.stock
            name = stock.ids[stock.row(str(item))]
            self._edit(
                Edits({name: with_photo(self.contents, checked(fields), photo, guess=False)})
            )

    def save_outfit(self, items: Ids) -> None:
        """Keep an outfit for the next `retrain`."""
        stock = self.contents.stock
        rows = np.unique(stock.rows(as_ids(items)))
        if len(rows) < 2:
            raise GoeswithError("An outfit needs two items or more: add another.")
        looks.check_outfit(stock, stock.everything[rows])
        self._edit(Edits(outfits=(tuple(sorted(stock.ids[row] for row in rows)),)))

    @property
    def items(self) -> pl.DataFrame:
        """Every item as it was read, with what was decided about it and from what."""
        return listing.readable(self.contents.stock.frame)

    def item(self, item: str) -> dict[str, Any]:
        stock = self.contents.stock
        return listing.readable(stock.frame.slice(stock.row(item), 1)).row(0, named=True)

    def rules(self) -> list[Evidence]:
        """Each rule, with how often it fires on the known outfits and how often it is right."""
        stock = self.contents.stock
        return evidence.weigh(stock.model.rules, self._known_pairs(), stock.frame)

    def mine_rules(self, count: int = 20) -> list[Evidence]:
        """New rules that the known outfits bear out."""
        if (pairs := self._known_pairs()).is_empty():
            raise GoeswithError("Rules are mined from outfits, and this store has none: add some.")
        return evidence.mine(pairs, self.contents.stock.frame, _whole("count", count, 1))

    def thumbnail(self, item: str) -> bytes | None:
        """The item's photo as a JPEG, if it has one."""
        stock = self.contents.stock
        return stock.items.photos.thumbnails([stock.frame["_photo"][stock.row(item)]])[0]

    @property
    def problems(self) -> list[str]:
        """What was wrong with the files at the last `train` or `update`."""
        return self.contents.recipe.problems

    @property
    def history(self) -> History:
        """The losses and the validation figure of each epoch."""
        return self.contents.stock.model.state.history

    def _known_pairs(self) -> pl.DataFrame:
        stock = self.contents.stock
        return evidence.cross_pairs(rows_of(stock.known_outfits, stock.frame), stock.frame)


def _query(
    contents: Contents, items: Ids | None, photo: Photo | None, title: str | None, slot: str | None
) -> tuple[Pieces, Items | None]:
    stock = contents.stock
    stored = stock.everything[np.array(list(dict.fromkeys(stock.rows(as_ids(items)))), np.intp)]
    if photo is None and not title:
        if not len(stored):
            raise GoeswithError(
                "There is nothing to go with: give an item's id, a photo or a title."
            )
        return stored, None
    new = newcomer(contents, photo, title, slot)
    return stored + stock.new_pieces(new), new


def _partner_slots(stock: Stock, query: Pieces) -> list[str]:
    worn = [ALL_SLOTS[slot] for slot in query.slots]
    if not set(worn) & set(stock.model.slots):
        raise GoeswithError(
            f"{stock.model.name} finds no partners for an item in the slot {worn[0]!r}: "
            "if that slot is wrong, correct it with `goeswith edit`."
        )
    return [slot for slot in open_slots(worn) if slot in stock.ranked_slots]


def _rankable(stock: Stock, slot: str) -> str:
    if (name := check_slot(slot)) not in stock.model.slots:
        ranked = " and ".join(stock.model.slots)
        raise GoeswithError(f"{stock.model.name} ranks only {ranked}: use mgcm-plus for {name}.")
    return name


def _whole(name: str, value: int, least: int, most: int = 2**31) -> int:
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        limit = f" to {most}" if most < 2**31 else " up"
        raise GoeswithError(f"{name} cannot be {value!r}: give a whole number from {least}{limit}.")
    return int(value)
