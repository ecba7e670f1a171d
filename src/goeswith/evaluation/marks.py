"""Every question's value on every metric, as a table, and the means that come of it."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from goeswith.evaluation.metrics import Estimate, Values, estimate

Marks = pl.DataFrame  # `metric`, `question`, `query`, `value`; and `seed`, once rounds are pooled


def marks_of(metric: str, queries: Sequence[str], values: Values) -> Marks:
    """Less the questions that have no value, for want of rivals."""
    table = pl.DataFrame(
        {"question": np.arange(len(values)), "query": queries, "value": values.astype(float)},
        {"question": pl.Int64, "query": pl.String, "value": pl.Float64},
    )
    return table.select(pl.lit(metric).alias("metric"), pl.all()).drop_nans("value")


def estimates(marks: Marks) -> dict[str, Estimate]:
    return {
        str(metric): estimate(
            own["value"].to_numpy(),
            own["query"].rank("dense").to_numpy(),
            own["seed"].to_numpy() if "seed" in own.columns else None,
        )
        for (metric,), own in marks.group_by("metric", maintain_order=True)
    }
