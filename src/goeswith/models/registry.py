"""Every model by name. A variant is a model with some settings changed."""

import dataclasses
import difflib
import importlib
import math
from collections.abc import Mapping
from typing import Any

from goeswith.errors import GoeswithError
from goeswith.models.base import Model

DEFAULT_MODEL = "mgcm-plus"
MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "mgcm-plus": ("plus.model.MgcmPlus", {}),
    "mgcm": ("published.mgcm.Mgcm", {}),
    "mgcm-v": ("published.mgcm.Mgcm", {"text": False}),
    "mgcm-t": ("published.mgcm.Mgcm", {"photos": False, "template": False}),
    "mgcm-no-pixel": ("published.mgcm.Mgcm", {"gamma": 0.0}),
    "mgcm-no-template": ("published.mgcm.Mgcm", {"template": False}),
    "pix2pix-cm": ("published.mgcm.Mgcm", {"skips": True, "fusion": False}),
    "cyclegan-cm": ("published.cyclegan.CycleGan", {}),
    "farm": ("published.farm.Farm", {}),
    "akd-dbpr-p": ("published.akd_dbpr.AkdDbpr", {"teacher": False}),
    "akd-dbpr-q": ("published.akd_dbpr.AkdDbpr", {}),
    "dbpr": ("published.dbpr.Dbpr", {}),
    "bpr-dae": ("published.bpr_dae.BprDae", {}),
    "ibr": ("published.ibr.Ibr", {}),
    "ibr-vc": ("published.ibr.Ibr", {"text": "cnn"}),
    "exibr": ("published.ibr.Ibr", {"text": "bag"}),
    "bi-lstm": ("published.bi_lstm.BiLstm", {}),
    "pop": ("published.blind.Pop", {}),
    "rand": ("published.blind.Rand", {}),
}


def model_class(name: str) -> type[Model]:
    if name not in MODELS:
        raise GoeswithError(f"There is no model {name!r}: use one of {', '.join(MODELS)}.")
    module, _, attribute = MODELS[name][0].rpartition(".")
    found: type[Model] = getattr(importlib.import_module(f"goeswith.models.{module}"), attribute)
    return found


def setting_names(name: str) -> list[str]:
    return [field.name for field in dataclasses.fields(model_class(name).Settings)]


def make_settings(name: str, changes: Mapping[str, Any]) -> Any:
    """The model's settings with these changes, which may be given as text."""
    settings = model_class(name).Settings(**MODELS[name][1])
    names = setting_names(name)
    for setting in changes.keys() - set(names):
        close = difflib.get_close_matches(setting, names, 1)
        remedy = f"did you mean {close[0]}?" if close else f"it has {', '.join(names)}."
        raise GoeswithError(f"{name} has no setting {setting!r}: {remedy}")
    typed = {key: _like(getattr(settings, key), key, value) for key, value in changes.items()}
    return dataclasses.replace(settings, **typed)


def _like(default: Any, name: str, value: Any) -> Any:
    try:
        if isinstance(default, bool):
            return {"true": True, "false": False, "1": True, "0": False}[str(value).lower()]
        typed = type(default)(str(value))
    except (KeyError, ValueError):
        raise GoeswithError(f"{name} cannot be {value!r}: give a value like {default}.") from None
    least = 1 if isinstance(default, int) and default else 0
    if not isinstance(typed, str) and not (math.isfinite(typed) and typed >= least):
        raise GoeswithError(f"{name} cannot be {value}: give a number of at least {least}.")
    if name in {"alpha", "dropout"} and typed > 1:
        raise GoeswithError(f"{name} cannot be {value}: give a number from 0 to 1.")
    return typed
