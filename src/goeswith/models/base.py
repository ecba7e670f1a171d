"""The contract that every model keeps."""

import hashlib
import operator
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import reduce
from itertools import product
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows, pairs_of
from goeswith.catalog.slots import SLOTS, check_slot
from goeswith.errors import GoeswithError
from goeswith.features.items import Items
from goeswith.knowledge.rules.rule import Rule
from goeswith.system.sparse import Sparse

if TYPE_CHECKING:
    from PIL import Image

Arrays = dict[str, NDArray[Any]]
Scores = NDArray[np.float32]
BySlot = list[tuple[int, Rows | slice]]  # each slot that some items hold, and its rows
Runs = list[tuple[int, slice]]  # likewise, for items that are in slot order
History = list[dict[str, float]]
# A model that works out `item_vectors` may keep them under this name, to spare `search` the work.
FOR_SEARCH = "search"


@dataclass(frozen=True)
class TrainingData:
    """What a model is fitted on. Outfits are arrays of rows in `items`."""

    items: Items
    outfits: list[Rows]
    rules: list[Rule]
    validation: list[Rows] | None = None  # None: the model holds some outfits out itself
    seed: int = 0
    device: str | None = None
    weights: Scores | None = None  # how much each outfit counts. None: 1 each
    styled: NDArray[np.bool_] | None = None  # put together to be worn, not just bought. None: all

    def pairs(self, first: str, second: str) -> Rows:
        """[pairs, 2]: the rows of the items of two slots that the outfits put together."""
        return pairs_of(self.outfits, self.items.slots, (check_slot(first), check_slot(second)))

    def fingerprint(self, *choices: object) -> str:
        """Names a training run, so that only the very same run resumes it."""
        digest = hashlib.sha256(repr((choices, self.seed, self.rules)).encode())
        digest.update(self.items.photos.encoder.tag.encode())
        digest.update(self.items.frame.drop("image", "_stamp").hash_rows().to_numpy().tobytes())
        for outfits in (self.outfits, self.validation or []):
            digest.update(b"|".join(outfit.tobytes() for outfit in outfits))
        return digest.hexdigest()[:24]


@dataclass(frozen=True)
class Parameters:
    """All that a fitted model is: JSON and arrays."""

    weights: Arrays = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)
    history: History = field(default_factory=list)


@dataclass(frozen=True)
class ScoreScale:
    """What an ordinary pair scores, and the standard deviation of the scores."""

    middle: float
    unit: float

    def standardised(self, scores: Scores) -> Scores:
        return (scores - self.middle) / self.unit


class Model(ABC):
    """Turns items into vectors once, and scores pairs from those vectors alone."""

    Settings: ClassVar[type]
    shipped_rules: ClassVar[str] = "paper"
    has_template: ClassVar[bool] = False  # its scores are log-odds, from whose modes it sketches
    searchable: ClassVar[bool] = False  # by its `keys`, where a slot is too large to score whole
    scale: ClassVar[ScoreScale | None] = None  # if it is the same for any catalogue

    def __init__(self, name: str, settings: Any, parameters: Parameters, rules: list[Rule]) -> None:
        self.name, self.settings, self.parameters, self.rules = name, settings, parameters, rules

    @classmethod
    @abstractmethod
    def fit(cls, name: str, settings: Any, data: TrainingData) -> Self: ...

    @abstractmethod
    def embed(self, items: Items) -> Arrays:
        """Arrays with a row for each item, which depends on that item alone."""

    @abstractmethod
    def terms(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> dict[str, Scores]:
        """The parts of the score, each [queries, candidates].

        The queries are all of the slot `own` and the candidates of `slot`, as in `ALL_SLOTS`.
        """

    def score(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> Scores:
        first, *rest = self.terms(queries, own, candidates, slot).values()
        return reduce(operator.iadd, rest, first)  # in place: an export adds up large blocks

    def score_slots(self, queries: Arrays, asked: BySlot, candidates: Arrays, runs: Runs) -> Scores:
        """`score`, for queries and candidates of several slots."""
        scores = np.empty((len(next(iter(queries.values()))), runs[-1][1].stop), np.float32)
        for (own, rows), (slot, run) in product(asked, runs):
            scores[rows, run] = self.score(take(queries, rows), own, take(candidates, run), slot)
        return scores

    def blank_scores(self, vectors: Arrays, outfits: list[Rows], choices: Rows) -> Scores | None:
        """How well each of its `choices` completes each outfit, if it reads outfits whole."""
        return None

    def outfit_scores(self, vectors: Arrays, outfits: list[Rows]) -> Scores | None:
        """How good each outfit is, if it reads outfits whole."""
        return None

    def matching_sets(
        self, queries: Arrays, own: int, candidates: Arrays, slot: int
    ) -> Scores | None:
        """How surely each pair is a suit or a bikini, from 0 to 1, if the model can tell."""
        return None

    def rule_terms(self, queries: Arrays, own: int, candidates: Arrays, slot: int) -> Scores | None:
        """The `rules` term by rule: [queries, candidates, scored rules]."""
        return None

    def appearance(self, vectors: Arrays, rows: Rows | slice) -> Scores:
        """Unit vectors that are near one another for items that are alike."""
        parts = [
            v.reshape(len(v), np.prod(v.shape[1:], dtype=int)) for v in take(vectors, rows).values()
        ]
        return unit(np.hstack([part for part in parts if part.dtype.kind == "f"] or parts))

    def keys(self, vectors: Arrays) -> Scores:
        """If it is `searchable`, a score is near the product of a query's probe and a candidate's
        key, plus that of their sparse ones."""
        raise NotImplementedError

    def probes(self, queries: Arrays, own: int, slot: int) -> Scores:
        raise NotImplementedError

    def sparse_keys(self, vectors: Arrays) -> Sparse:
        raise NotImplementedError

    def sparse_probes(self, queries: Arrays, own: int, slot: int) -> Sparse:
        raise NotImplementedError

    def scored_rules(self) -> list[Rule]:
        """The rules that take part in the score."""
        return []

    @property
    def slots(self) -> tuple[str, ...]:
        """The slots that it can rank."""
        return SLOTS

    def recalibrated(self, items: Items) -> Self:
        """The same model, for photos that are now encoded a little otherwise, as these were."""
        return self

    def inputs_read(self) -> set[str]:
        """Which of "photos" and "text" it learns from, given a catalogue that has them."""
        return set()

    @property
    def has_generator(self) -> bool:
        return False

    def generate(self, query: Items, slot: int) -> "Image.Image":
        """A picture of the query's ideal partner in the slot, if it `has_generator`."""
        raise GoeswithError(f"{self.name} has no generator: train mgcm-plus or mgcm to sketch.")


def unit(vectors: NDArray[Any]) -> Scores:
    vectors = vectors.astype(np.float32, copy=False)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)


def take(arrays: Arrays, rows: Rows | slice) -> Arrays:
    if isinstance(rows, slice):
        return {name: array[rows] for name, array in arrays.items()}
    return {name: array.take(rows, axis=0) for name, array in arrays.items()}  # twice as quick


def stack(parts: list[Arrays]) -> Arrays:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
