"""One space for requests and items, whatever their language and whether they have words or photos.

The dot product of two vectors says how alike their meanings are. Each is of unit length, or zero
where nothing was understood. The model is distilled from SigLIP 2 by recipes/embedding/distil.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from goeswith.catalog.describe import first_value, last_value
from goeswith.catalog.slots import OTHER
from goeswith.features.appearance import colour_of, texture_of
from goeswith.features.encoders.spec import EncoderSpec
from goeswith.features.hub import SIGLIP2
from goeswith.features.items import Items
from goeswith.knowledge.lexicon import DATA
from goeswith.knowledge.subwords import Subwords

Vectors = NDArray[np.float32]
WEIGHTS = DATA / "embedding.npz"
WORLD_WORDS = {"swim": "swimwear", "sleep": "sleepwear", "underwear": "underwear"}
# What each of an item's texts counts for. Descriptions and tags are not public, so are not read.
TEXTS = (
    (pl.col("title"), 0.8),
    (pl.col("category"), 0.3),
    (pl.col("category").str.extract("([^>]*)$"), 0.5),  # the last step of a path
    (last_value("category"), 0.3),
    (pl.col("slot").replace({"bottom": "bottoms", OTHER: None}), 0.2),
    (first_value("world").replace_strict(WORLD_WORDS, default=None), 0.5),
    (pl.col("color"), 0.5),
    (pl.col("_color"), 0.3),
    (pl.col("material"), 0.3),
    (pl.col("pattern"), 0.5),
    (pl.col("_caption"), 0.4),
)
PHOTO, SIGLIP2_PHOTO = 0.8, 2.0
FULL_LENGTH = 1.2  # a text whose tokens add up to less, such as a bare name, counts for less
BATCH = 4_000  # items
FEW_TEXTS, KEPT_TEXTS = 12, 4096
TINY = 1e-9


def text_vectors(texts: Sequence[str | None] | pl.Series) -> Vectors:
    """A vector for each text."""
    if 0 < len(texts) <= FEW_TEXTS:  # as in a request, whose words come up again and again
        return np.array(list(map(_text_vector, texts)))
    return _encode(pl.Series(texts, dtype=pl.String))


@lru_cache(KEPT_TEXTS)
def _text_vector(text: str | None) -> Vectors:
    return _unit(_sums(pl.Series([text], dtype=pl.String)))[0]


@lru_cache(KEPT_TEXTS)
def is_filler(word: str) -> bool:
    """Whether a word is known to say nothing, as "for", "mit" and "outfit" are."""
    rows = _model().subwords.bags(pl.Series([word])).columns
    return len(rows) > 0 and not _model().scales[rows].any()


def item_vectors(items: Items) -> Vectors:
    """A vector for each item, from its public fields and its photo. It depends on no other item."""
    vectors = np.zeros((len(items), _model().vectors.shape[1]), np.float32)
    photo_weight = SIGLIP2_PHOTO if items.photos.encoder.name == SIGLIP2 else PHOTO
    for start in range(0, len(items), BATCH):
        batch = items[start : start + BATCH]
        sums = photo_weight * photo_vectors(batch)
        # Read together, since for one new item each call costs more than its words do.
        texts = batch.frame.select(pl.concat(text.cast(pl.String) for text, _ in TEXTS)).to_series()
        parts = np.split(_encode(texts, FULL_LENGTH), len(TEXTS))
        for part, (_, weight) in zip(parts, TEXTS, strict=True):
            sums += weight * part
        vectors[start : start + BATCH] = _unit(sums)
    return vectors


def photo_vectors(items: Items) -> Vectors:
    """A vector for each item's photo alone. Only the default encoder and SigLIP 2 give one."""
    encoder, model = items.photos.encoder, _model()
    vectors = np.zeros((len(items), model.vectors.shape[1]), np.float32)
    if items.has_photo.any() and (encoder.is_default or encoder.name == SIGLIP2):
        parts = photo_inputs(items.features(), encoder)
        inputs = np.hstack(parts) if encoder.is_default else parts[1]
        head = model.photo_head if encoder.is_default else model.siglip2_head
        vectors[items.has_photo] = _unit(inputs @ head[:-1] + head[-1])
    return vectors


def photo_inputs(features: NDArray[np.float16], encoder: EncoderSpec) -> list[Vectors]:
    """What a head reads of the photos' features: their colours, and the encoder's vector."""
    return [colour_of(features), texture_of(features, encoder)]


def _encode(texts: pl.Series, full_length: float = TINY) -> Vectors:
    """A text that repeats is read once."""
    texts = texts.fill_null("")
    return _unit(_sums(texts.unique().sort()), full_length)[texts.rank("dense").to_numpy() - 1]


def _sums(texts: pl.Series) -> Vectors:
    """The sum of each text's tokens' vectors."""
    bags = _model().subwords.bags(texts)
    return bags.times(_model().scales[bags.columns]) @ _model().vectors


def _unit(vectors: Vectors, full_length: float = TINY) -> Vectors:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(full_length)


@dataclass(frozen=True)
class _Model:
    subwords: Subwords
    vectors: NDArray[np.int8]
    scales: NDArray[np.float16]  # of each row of `vectors`
    photo_head: Vectors  # a linear map, whose last row is its bias
    siglip2_head: Vectors


@cache
def _model() -> _Model:
    with np.load(WEIGHTS) as saved:
        tokens = saved["tokens"].tobytes().decode().split("\n")
        return _Model(
            Subwords(tokens, saved["costs"], saved["rows"]),
            saved["vectors"],
            saved["scales"],
            saved["photo_head"].astype(np.float32),
            saved["siglip2_head"].astype(np.float32),
        )
