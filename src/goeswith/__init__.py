"""goeswith: what goes with this garment?"""

import importlib
from typing import TYPE_CHECKING, Any

from goeswith.errors import GoeswithError

if TYPE_CHECKING:
    from goeswith.evaluation.experiment import evaluate
    from goeswith.ranking.results import Look, Match, Rating, Reason
    from goeswith.stylist import Stylist

__all__ = ["GoeswithError", "Look", "Match", "Rating", "Reason", "Stylist", "evaluate"]
_HOMES = {"Stylist": "stylist", "evaluate": "evaluation.experiment"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `goeswith --help` and Ray's workers start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'goeswith' has no attribute {name!r}")
    return getattr(importlib.import_module(f"goeswith.{_HOMES.get(name, 'ranking.results')}"), name)
