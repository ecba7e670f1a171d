"""Short lists for slots too large to score whole, from a compressed Faiss index."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goeswith.catalog.outfits import Rows
from goeswith.models.base import Arrays, Model, Scores, take

LARGE = 50_000  # items in a slot
SHORT_LIST = 400
SAMPLE = 20_000
CHUNK = 20_000
NUMBERS_A_CODE = 4  # each run of this many numbers is kept as four bits


@dataclass(frozen=True)
class SlotIndexes:
    """An index for each large slot: as bytes, which is how a store holds it, and opened."""

    saved: dict[int, NDArray[np.uint8]] = field(default_factory=dict)
    _opened: dict[int, Any] = field(default_factory=dict)

    def short_list(
        self, slot: int, probe: Scores, eligible: NDArray[np.bool_], k: int
    ) -> Rows | None:
        """Eligible places in the slot that hold the best k; None if scoring all is as quick."""
        count = int(np.count_nonzero(eligible))
        wanted = (SHORT_LIST + 10 * k) * len(eligible) // max(1, count)
        if wanted > count // 2:
            return None
        if slot not in self._opened:
            import faiss

            self._opened[slot] = faiss.deserialize_index(self.saved[slot])
        found = self._opened[slot].search(_padded(probe[None]), wanted)[1][0]
        return np.sort(found[(found >= 0) & eligible[found]])


def build_index(
    model: Model, vectors: Arrays, earlier_places: Rows, earlier: NDArray[np.uint8] | None
) -> NDArray[np.uint8] | None:
    """An index over one slot's vectors, if the slot is large and the model can be searched."""
    size = len(earlier_places)
    if (
        size < LARGE
        or (sample := model.keys(take(vectors, slice(0, size, size // SAMPLE)))) is None
    ):
        return None
    import faiss

    index: faiss.Index
    if earlier is None:
        width = _padded(sample[:1]).shape[1]
        index = faiss.IndexPQFastScan(width, width // NUMBERS_A_CODE, 4, faiss.METRIC_INNER_PRODUCT)
        index.train(_padded(sample))
    else:
        index = faiss.deserialize_index(earlier)
        if np.array_equal(earlier_places, np.arange(index.ntotal)):
            return earlier
        index.reset()
    for start in range(0, size, CHUNK):
        index.add(_padded(model.keys(take(vectors, slice(start, start + CHUNK)))))
    return faiss.serialize_index(index)


def _padded(vectors: Any) -> Scores:
    """Padded to whole codes, and dealt out so that each code gets one of the largest numbers."""
    padded = np.pad(vectors, ((0, 0), (0, -vectors.shape[1] % (2 * NUMBERS_A_CODE))))
    dealt = padded.reshape(len(padded), NUMBERS_A_CODE, -1).swapaxes(1, 2)
    return np.ascontiguousarray(dealt, np.float32).reshape(len(padded), -1)
