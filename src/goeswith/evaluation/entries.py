"""The models that an evaluation is asked to compare, each with the settings to try."""

import hashlib
import inspect
import logging
import os
import pickle
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

from goeswith.errors import GoeswithError
from goeswith.models import custom, registry
from goeswith.models.base import Model, TrainingData
from goeswith.models.custom import CustomModel, ModelSource
from goeswith.system.validation import unknown

log = logging.getLogger("goeswith")
Grid = Mapping[str, Sequence[Any]]  # the values to try, by setting


@dataclass(frozen=True)
class Entry:
    """A model with its settings: one run in each round."""

    name: str
    settings: Any
    own: CustomModel | None = None  # a user's model, not yet fitted
    pair_only: bool = False  # it is shown only the items of the two slots that it is asked about

    @classmethod
    def of(cls, source: ModelSource) -> "Entry":
        if isinstance(source, str) and ":" not in source:
            return cls(source, registry.make_settings(source, {}))
        own = custom.instance_of(custom.load(source) if isinstance(source, str) else source)
        settings = custom.adapter(type(own)).Settings(**custom.settings_of(own))
        return cls(type(own).__name__, settings, own)

    @property
    def rules_of(self) -> str:
        """The model whose shipped rules it starts from."""
        return self.name if self.own is None else registry.DEFAULT_MODEL

    def changed(self, changes: Mapping[str, Any]) -> "Entry":
        """With those of the changes that it has a setting for."""
        own = {name: value for name, value in changes.items() if name in asdict(self.settings)}
        return replace(self, settings=registry.changed(self.settings, own, self.name))

    def fit(self, data: TrainingData) -> Model:
        if self.own is None:
            return registry.model_class(self.name).fit(self.name, self.settings, data)
        return custom.adapter(type(self.own)).fit(self.name, self.settings, data, self.own)

    def for_store(self, model: Model, data: TrainingData) -> Model | None:
        """The model that `fit` gave, as a store holds it; None if no store can."""
        if self.own is None or not isinstance(model, custom.Adapter):
            return model
        try:
            return model.kept(model.own, custom.for_store(self.own)[0], self.settings, data)
        except GoeswithError as error:
            log.warning("This run keeps no store. %s", error)
            return None

    def identity(self) -> str:
        """What changes whenever the same data could give another model."""
        parts = [self.name, self.settings, self.pair_only, version("goeswith")]
        digest = hashlib.sha256(repr(parts).encode())
        if self.own is not None:
            try:
                digest.update(Path(inspect.getfile(type(self.own))).read_bytes())
                digest.update(pickle.dumps(vars(self.own)))
            except (OSError, TypeError, AttributeError, pickle.PicklingError):
                digest.update(os.urandom(8))  # as in a notebook: it may have changed
        return digest.hexdigest()


@dataclass(frozen=True)
class Contender:
    """A row of the report: the best of its trials on validation."""

    name: str
    trials: list[Entry]
    swept: dict[str, Any] = field(default_factory=dict)
    tuned: tuple[str, ...] = ()  # the settings that its trials differ in


def contenders(
    models: Sequence[ModelSource],
    slots: Mapping[str, str],
    settings: Mapping[str, Any],
    sweep: Grid,
    tune: Grid,
) -> list[Contender]:
    """Everything is checked here, before any training starts."""
    entries = [Entry.of(model) for model in models]
    known = {name: None for entry in entries for name in asdict(entry.settings)}
    for setting in {*settings, *sweep, *tune} - known.keys():
        raise unknown("setting", setting, known)
    if empty := [name for name, values in {**sweep, **tune}.items() if not len(values)]:
        raise GoeswithError(f"{empty[0]} has no values to try: give some.")
    if both := sweep.keys() & tune.keys():
        raise GoeswithError(f"{both.pop()} is both swept and tuned: choose one.")
    found, met = [], Counter[str]()
    for entry in entries:
        met[entry.name] += 1
        name = entry.name if met[entry.name] == 1 else f"{entry.name} ({met[entry.name]})"
        for point in _points(entry, sweep):
            start, trials = entry.changed({**slots, **settings, **point}), _points(entry, tune)
            swept = {setting: getattr(start.settings, setting) for setting in point}
            found.append(Contender(name, list(map(start.changed, trials)), swept, tuple(trials[0])))
    return found


def _points(entry: Entry, grid: Grid) -> list[dict[str, Any]]:
    own = {name: values for name, values in grid.items() if name in asdict(entry.settings)}
    return [dict(zip(own, values, strict=True)) for values in product(*own.values())]
