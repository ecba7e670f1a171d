"""Feed, fit and run a published network behind the models' contract."""

import io
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import torch
from PIL import Image

from goeswith.catalog.outfits import Rows, pairs_of
from goeswith.catalog.slots import ALL_SLOTS
from goeswith.errors import GoeswithError
from goeswith.features.items import Items
from goeswith.features.layout import DEEP
from goeswith.knowledge.rules.matching import sides
from goeswith.models import training
from goeswith.models.base import Arrays, Parameters, Scores, TrainingData, stack, take
from goeswith.models.layers import SIDE, as_image
from goeswith.models.published import text_cnn
from goeswith.models.published.network import Batch, Network, Sizes, Tensors
from goeswith.models.published.pairs import BOTTOM, TOP, PairModel
from goeswith.system.devices import pick_device

CHUNK = 256
VALIDATION_SHARE, MIN_VALIDATION, MAX_VALIDATION = 0.1, 10, 2000
VALIDATION_RIVALS = 500


class NeuralModel(PairModel):
    network_class: ClassVar[type[Network]]

    @classmethod
    @abstractmethod
    def reads(cls, settings: Any) -> tuple[set[str], set[str]]:
        """The inputs that it cannot do without, and those that it uses if they are there."""

    @classmethod
    def fit(cls, name: str, settings: Any, data: TrainingData) -> Self:
        model, task = cls.task(name, settings, data)
        key = training.fingerprint(data, name, settings)
        history = training.train(task, name, key, data.seed, settings.epochs, settings.patience)
        weights = model.parameters.weights | training.weights_of(task.network)
        return cls(name, settings, Parameters(weights, model.parameters.notes, history), data.rules)

    @classmethod
    def task(cls, name: str, settings: Any, data: TrainingData) -> tuple[Self, "PairTask"]:
        """The model before training, and the task that trains its network."""
        pairs = pairs_of(data.outfits, data.items.slots, settings.slots)
        if len(pairs) < 2:
            raise GoeswithError(
                f"{name} learns from outfits with a {settings.query_slot} and a "
                f"{settings.partner_slot}, and has fewer than two: add some, or use mgcm-plus."
            )
        rows = np.concatenate([data.items.rows_in(slot) for slot in settings.slots])
        model = cls(name, settings, cls._survey(name, settings, data.items[rows]), data.rules)
        with training.seeded(data.seed) as rng:
            network = model.build()
            for layer in network.modules():
                if isinstance(layer, text_cnn.TextCnn):
                    words, size = model.parameters.notes["words"], settings.word_size
                    layer.words.weight.data = text_cnn.word_vectors(words, size, settings.word2vec)
            if data.validation is None:
                count = min(int(VALIDATION_SHARE * len(pairs)), MAX_VALIDATION)
                held, pairs = np.split(rng.permutation(pairs), [count * (count >= MIN_VALIDATION)])
            else:
                held = pairs_of(data.validation, data.items.slots, settings.slots)
                held = rng.permutation(held)[:MAX_VALIDATION]
        place = np.zeros(len(data.items), np.intp)
        place[rows] = np.arange(len(rows))
        bottoms = place[data.items.rows_in(settings.partner_slot)]
        inputs = stack([model.inputs(data.items[part]) for part in _chunks(rows, 4096)])
        device = pick_device(data.device)
        return model, PairTask(network, inputs, place[pairs], place[held], bottoms, device)

    @classmethod
    def _survey(cls, name: str, settings: Any, items: Items) -> Parameters:
        """What the catalogue gives this model to read."""
        needed, optional = cls.reads(settings)
        words = text_cnn.vocabulary_of(items.words())
        offered = {"rules"} | ({"words"} if words else set())
        offered |= {"pixels", "features"} if items.has_photo.any() else set()
        if missing := needed - offered:
            lacks, instead = ("text", "mgcm-v") if "words" in missing else ("photos", "mgcm-t")
            raise GoeswithError(
                f"{name} needs {lacks}, and the catalogue has none: add them, or use {instead}."
            )
        used = (needed | optional) & offered
        weights = _feature_statistics(items) if "features" in used else {}
        return Parameters(
            weights, {"inputs": sorted(used), "words": words if "words" in used else []}
        )

    def inputs_read(self) -> set[str]:
        sources = {"pixels": "photos", "features": "photos", "words": "text"}
        return {sources[name] for name in set.union(*self.reads(self.settings)) if name in sources}

    def recalibrated(self, items: Items) -> Self:
        items = items[np.concatenate([items.rows_in(slot) for slot in self.slots])]
        if "centre" not in self.parameters.weights or not items.has_photo.any():
            return self
        later = {f"later.{name}": value for name, value in _feature_statistics(items).items()}
        parameters = replace(self.parameters, weights=self.parameters.weights | later)
        return type(self)(self.name, self.settings, parameters, self.rules)

    def build(self) -> Network:
        features = len(self.parameters.weights.get("centre", ()))
        sizes = Sizes(len(self.parameters.notes["words"]), features, len(self.scored_rules()))
        return self.network_class(self.settings, sizes)

    def inputs(self, items: Items) -> Arrays:
        inputs: Arrays = {}
        used = self.parameters.notes["inputs"]
        if "words" in used:
            inputs["words"] = text_cnn.numbered(items.words(), self.parameters.notes["words"])
        if "pixels" in used:
            inputs["pixels"] = np.stack([_square(thumbnail) for thumbnail in items.thumbnails()])
        if "features" in used:
            weights = self.parameters.weights
            centre, spread = (weights.get(f"later.{n}", weights[n]) for n in ("centre", "spread"))
            inputs["features"] = np.zeros((len(items), len(centre)), np.float16)
            if items.has_photo.any():
                inputs["features"][items.has_photo] = (items.features()[:, DEEP] - centre) / spread
        if "rules" in used:
            inputs["rules"] = sides(self.scored_rules(), items.frame)
        return inputs

    @cached_property
    def network(self) -> Network:
        with training.seeded(0):
            network = self.build()
        training.load_weights(network, self.parameters.weights)
        return network

    @torch.no_grad()
    def embed(self, items: Items) -> Arrays:
        vectors: Arrays = {}
        for side, slot in enumerate(self.slots):
            rows = items.rows_in(slot)
            # With no item of the slot, any other one shows the vectors' shapes.
            for part in _chunks(rows, CHUNK) if len(rows) else [np.zeros(1, np.intp)]:
                codes = self.network.encode(as_tensors(self.inputs(items[part])), side)
                for name, code in codes.items():
                    shape = (len(items), *code.shape[1:])
                    whole = vectors.setdefault(name, np.zeros(shape, code.numpy().dtype))
                    if len(rows):
                        whole[part] = code.numpy()
        return vectors

    @torch.no_grad()
    def pair_terms(self, tops: Arrays, bottoms: Arrays) -> dict[str, Scores]:
        terms = self.network.terms(as_tensors(tops), as_tensors(bottoms))
        return {name: term.numpy() for name, term in terms.items()}

    @property
    def has_generator(self) -> bool:
        return hasattr(self.network, "decoder")

    @torch.no_grad()
    def generate(self, query: Items, slot: int) -> Image.Image:
        if not self.has_generator:
            return super().generate(query, slot)
        tops = query[query.rows_in(self.slots[TOP])[:1]]
        if ALL_SLOTS[slot] != self.slots[BOTTOM] or not len(tops):
            raise GoeswithError(
                f"{self.name} knows only the {self.slots[BOTTOM]} for a {self.slots[TOP]}: "
                "ask for that, or train mgcm-plus."
            )
        return as_image(self.network.draw(as_tensors(self.inputs(tops)))[0])


class PairTask(training.TrainingTask):
    """Batches of known pairs. Every top is ranked against all the batch's other bottoms."""

    def __init__(
        self, network: Network, inputs: Arrays, pairs: Rows, held: Rows, bottoms: Rows, device: str
    ) -> None:
        self.network: Network = network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimizers = network.optimizers()
        self.inputs, self.pairs, self.held, self.bottoms = inputs, pairs, held, bottoms
        self.device = device
        self.steps_per_epoch = max(1, round(len(pairs) / network.settings.batch_size))
        self._known = np.unique(_codes(pairs[:, 0], pairs[:, 1]))

    def steps(self, epoch: int, rng: np.random.Generator) -> Iterator[training.Step]:
        for pairs in np.array_split(rng.permutation(self.pairs), self.steps_per_epoch):
            tops = pairs[:, 0]
            bottoms = np.concatenate([pairs[:, 1], rng.choice(self.bottoms, 1 + len(pairs) // 4)])
            codes = _codes(tops[:, None], bottoms)
            known = self._known[np.searchsorted(self._known, codes) % len(self._known)] == codes
            negatives = torch.from_numpy(~known).to(self.device)
            yield from self.network.steps(
                Batch(self._of(tops), self._of(bottoms), negatives, epoch)
            )

    def validate(self) -> float | None:
        """AUC against as many random bottoms as other held-out answers."""
        if not len(self.held):
            return None
        answers = self.held[:, 1]
        random = np.random.default_rng(0).choice(self.bottoms, min(len(answers), VALIDATION_RIVALS))
        tops, true = self._encode(self.held[:, 0], TOP), self._encode(answers, BOTTOM)
        rivals = [self._encode(random, BOTTOM), {k: v[: len(random)] for k, v in true.items()}]
        wins = []
        for start in range(0, len(answers), CHUNK):
            asked, own = ({k: v[start : start + CHUNK] for k, v in s.items()} for s in (tops, true))
            mark = self.network.score(asked, own).diagonal()[:, None]
            against = torch.cat([self.network.score(asked, some) for some in rivals], dim=1)
            wins.append(((mark - against).sign() + 1).mean(dim=1) / 2)
        return float(torch.cat(wins).mean())

    def _of(self, rows: Rows) -> Tensors:
        return {k: v.to(self.device) for k, v in as_tensors(take(self.inputs, rows)).items()}

    def _encode(self, rows: Rows, side: int) -> Tensors:
        distinct, place = np.unique(rows, return_inverse=True)
        parts = [self.network.encode(self._of(part), side) for part in _chunks(distinct, CHUNK)]
        return {name: torch.cat([part[name] for part in parts])[place] for name in parts[0]}


def _feature_statistics(items: Items) -> Arrays:
    sample = items[np.flatnonzero(items.has_photo)[:: 1 + len(items) // 10_000]]
    features = sample.features()[:, DEEP].astype(np.float32)
    return {"centre": features.mean(axis=0), "spread": features.std(axis=0) + 1e-3}


def _codes(tops: Rows, bottoms: Rows) -> Rows:
    return tops << 32 | bottoms


def _chunks(rows: Rows, size: int) -> list[Rows]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def as_tensors(arrays: Arrays) -> Tensors:
    tensors = {name: torch.tensor(array) for name, array in arrays.items()}
    return {k: v.float() if v.dtype == torch.float16 else v for k, v in tensors.items()}


def _square(thumbnail: bytes | None) -> Any:
    """The whole photo, backdrop and all, as the papers use it; mid-grey where there is none."""
    if not thumbnail:
        return np.full((SIDE, SIDE, 3), 128, np.uint8)
    image = Image.open(io.BytesIO(thumbnail))
    image.draft(None, (SIDE, SIDE))
    return np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BILINEAR))
