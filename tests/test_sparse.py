"""The sparse matrix agrees with a dense one."""

import numpy as np
import pytest

from goeswith.system.sparse import Sparse


@pytest.mark.parametrize("entries", [0, 1, 30, 400])
def test_every_operation_agrees_with_numpy(entries):
    rng = np.random.default_rng(entries)
    places, values = (
        (rng.integers(9, size=entries), rng.integers(14, size=entries)),
        rng.random(entries),
    )
    sparse, dense = Sparse.of(*places, values, (9, 14)), np.zeros((9, 14))
    np.maximum.at(dense, places, values)
    rows, table = rng.integers(9, size=20), rng.standard_normal((14, 3))
    assert sparse.dense(np.array([5, 0, 13])) == pytest.approx(dense[:, [5, 0, 13]])
    assert sparse.take(rows) @ table == pytest.approx(dense[rows] @ table, abs=1e-5)
    assert sparse.T @ table[:9] == pytest.approx(dense.T @ table[:9], abs=1e-5)
    both = Sparse.maximum([sparse, sparse.take(rows[:9])])
    assert both.dense(np.arange(14)) == pytest.approx(np.maximum(dense, dense[rows[:9]]))
