"""Sketch ideal partners: with a model's own generator, or from the modes of its template.

The template is a distribution over a slot's items, given the anchors and any request: an item's
odds grow with its score. A mode is one kind of piece in one group of colours.
"""

from typing import TYPE_CHECKING

import numpy as np

from goeswith.catalog.outfits import Rows
from goeswith.catalog.slots import SLOT_CODES
from goeswith.errors import GoeswithError
from goeswith.index.item_index import ItemIndex
from goeswith.index.item_list import ItemList
from goeswith.knowledge.day import ANY_DAY, Day
from goeswith.models.base import Scores
from goeswith.recommend.constraints import same_wearer, suitability
from goeswith.recommend.look_costs import SECOND_FOCAL_POINT
from goeswith.recommend.rerank import AVOIDED, CLASH
from goeswith.recommend.selection import top_k

if TYPE_CHECKING:
    from PIL import Image

SHARPNESS = 1.3  # nats for each standard deviation of the scores


def can_sketch(index: ItemIndex) -> bool:
    model = index.model
    return model.has_generator or (model.has_template and bool(index.items.has_photo.any()))


def sketch(
    index: ItemIndex, anchors: ItemList, slot: str, day: Day = ANY_DAY, k: int = 1
) -> list["Image.Image"]:
    """Up to k different partners, the likeliest first. A generator has only one."""
    if not index.model.has_template:
        if day.words:
            raise GoeswithError(f"{index.model.name} draws from photos alone: drop the request.")
        return [index.model.generate(anchors.items, SLOT_CODES[slot])]
    if not len(sources := index[index.rows_in(slot, index.items.has_photo & index.visible)]):
        raise GoeswithError(f"There is no {slot} with a photo to draw from: add some.")
    from goeswith.sketching.compose import compose

    # A man's shirt gets no skirt, unless skirts are all there is to draw from.
    if (wearable := same_wearer(anchors, sources).all(axis=0)).any():
        sources = sources[np.flatnonzero(wearable)]
    odds = template(index, anchors, sources, day)
    order, kinds = np.argsort(-odds, kind="stable"), sources.traits.kinds
    return [
        compose(sources[mode].items, sources[order[kinds[order] == kinds[mode[0]]]].items)
        for mode in modes(sources, odds, k)
    ]


def template(index: ItemIndex, anchors: ItemList, sources: ItemList, day: Day) -> Scores:
    """Each source's odds of being the partner."""
    # Anyone may ask for a sketch, so it does not show what was saved or rejected.
    scores = [
        index.model.score(anchors[own].vectors, code, sources.vectors, int(sources.slots[0]))
        for code, own in anchors.by_slot()
    ]
    values = index.scale.standardised(np.vstack(scores).mean(axis=0))
    values -= CLASH * anchors.traits.clash_with(sources.traits).any(axis=0)
    values -= SECOND_FOCAL_POINT * anchors.traits.compete_with(sources.traits).any(axis=0)
    if day.words:
        values += suitability(index, day)[sources.rows].clip(-AVOIDED)
    return np.exp(SHARPNESS * (values - values.max()))


def modes(sources: ItemList, odds: Scores, k: int) -> list[Rows]:
    """The k likeliest modes, each as positions among the sources, the likeliest first."""
    _, mode_of = np.unique(sources.traits.modes, return_inverse=True)
    order = np.argsort(-odds, kind="stable")
    return [order[mode_of[order] == mode] for mode in top_k(np.bincount(mode_of, odds), k)]
