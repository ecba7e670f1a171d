"""DBPR (Song et al., 2018): one hidden layer for tops and one for bottoms, trained with BPR."""

from dataclasses import dataclass

import torch
from torch import nn

from goeswith.models.published.network import LoopSettings, Network, NetworkSettings, Sizes, Tensors
from goeswith.models.published.neural import NeuralModel


@dataclass(frozen=True)
class DbprSettings(NetworkSettings):
    learning_rate: float = 3e-4
    dimensions: int = 1024
    dropout: float = 0.4


class ContentNetwork(Network):
    """A network on the frozen photo features and the TextCNN, whichever the catalogue has."""

    def __init__(self, settings: LoopSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        self.text = self.text_cnn() if sizes.words else None
        widths = {"photo": sizes.features, "text": self.text.size if self.text else 0}
        self.widths = {name: width for name, width in widths.items() if width}

    def content(self, inputs: Tensors) -> Tensors:
        # Scaled so that thousands of standardised features do not drown the words.
        photo = {"photo": inputs["features"] / 4} if self.sizes.features else {}
        return photo | ({"text": self.text(inputs["words"])} if self.text else {})


class ContentModel(NeuralModel):
    @classmethod
    def reads(cls, settings: NetworkSettings) -> tuple[set[str], set[str]]:
        return set(), {"features", "words"}


class DbprNetwork(ContentNetwork):
    settings: DbprSettings

    def __init__(self, settings: DbprSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        self.dropout = nn.Dropout(settings.dropout)
        self.hidden = nn.ModuleList(
            nn.Linear(sum(self.widths.values()), settings.dimensions) for _ in range(2)
        )
        # The two sides start alike, so training begins from "alike goes together".
        self.hidden[1].load_state_dict(self.hidden[0].state_dict())

    def encode(self, inputs: Tensors, side: int) -> Tensors:
        content = self.dropout(torch.cat(list(self.content(inputs).values()), dim=1))
        return {"z": self.hidden[side](content).float().sigmoid()}

    def terms(self, tops: Tensors, bottoms: Tensors) -> Tensors:
        return {"item-item": tops["z"] @ bottoms["z"].T}


class Dbpr(ContentModel):
    Settings = DbprSettings
    network_class = DbprNetwork
