"""goeswith: what goes with this garment?"""

import importlib
from typing import TYPE_CHECKING, Any

from goeswith.errors import (
    DuplicateItemError,
    GoeswithError,
    ShopError,
    StaleStoreError,
    UnknownItemError,
)

if TYPE_CHECKING:
    from goeswith.evaluation.contract import check_model
    from goeswith.evaluation.experiment import evaluate
    from goeswith.features.finding import Garment, find_garments
    from goeswith.features.frozen import frozen_features
    from goeswith.models.custom import CustomModel
    from goeswith.pipeline.answers import Matches, PhotoRating
    from goeswith.pipeline.deciding import Opinion
    from goeswith.pipeline.editing import Change, Edit
    from goeswith.pipeline.gaps import Gap, Gaps, Unmatched
    from goeswith.pipeline.lift import Lift
    from goeswith.pipeline.outcomes import LinkChange, Publication, Sync
    from goeswith.pipeline.queries import Guess
    from goeswith.pipeline.report import Report, WeakPage
    from goeswith.pipeline.updating import Update
    from goeswith.pipeline.wearing import Wear
    from goeswith.ranking.decisions import Steer
    from goeswith.ranking.filters import Filters
    from goeswith.ranking.packing import Packing, TripDay
    from goeswith.ranking.results import Look, Match, Rating, Reason
    from goeswith.stylist import Stylist

__all__ = [
    "Change",
    "CustomModel",
    "DuplicateItemError",
    "Edit",
    "Filters",
    "Gap",
    "Gaps",
    "Garment",
    "GoeswithError",
    "Guess",
    "Lift",
    "LinkChange",
    "Look",
    "Match",
    "Matches",
    "Opinion",
    "Packing",
    "PhotoRating",
    "Publication",
    "Rating",
    "Reason",
    "Report",
    "ShopError",
    "StaleStoreError",
    "Steer",
    "Stylist",
    "Sync",
    "TripDay",
    "UnknownItemError",
    "Unmatched",
    "Update",
    "WeakPage",
    "Wear",
    "check_model",
    "evaluate",
    "find_garments",
    "frozen_features",
]
_HOMES = {
    "Stylist": "stylist",
    "evaluate": "evaluation.experiment",
    "check_model": "evaluation.contract",
    "CustomModel": "models.custom",
    "frozen_features": "features.frozen",
    "Filters": "ranking.filters",
    "Guess": "pipeline.queries",
    **dict.fromkeys(["Matches", "PhotoRating"], "pipeline.answers"),
    **dict.fromkeys(["Gap", "Gaps", "Unmatched"], "pipeline.gaps"),
    **dict.fromkeys(["Packing", "TripDay"], "ranking.packing"),
    "Wear": "pipeline.wearing",
    "Lift": "pipeline.lift",
    **dict.fromkeys(["LinkChange", "Publication", "Sync"], "pipeline.outcomes"),
    **dict.fromkeys(["Report", "WeakPage"], "pipeline.report"),
    "Opinion": "pipeline.deciding",
    "Steer": "ranking.decisions",
    "Update": "pipeline.updating",
    **dict.fromkeys(["find_garments", "Garment"], "features.finding"),
    **dict.fromkeys(["Change", "Edit"], "pipeline.editing"),
    **dict.fromkeys(["Look", "Match", "Rating", "Reason"], "ranking.results"),
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `goeswith --help` and Ray's workers start quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module 'goeswith' has no attribute {name!r}")
    return getattr(importlib.import_module(f"goeswith.{_HOMES[name]}"), name)
