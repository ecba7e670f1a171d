"""Name a photo's kind of garment with a large image-text model, where text cannot tell."""

import io
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from PIL import Image

from goeswith.features.blobs import chunks
from goeswith.features.hub import MODEL_FILES, locate
from goeswith.features.photos import Photos, cache_blobs, kind_key
from goeswith.system.devices import fast_precision, pick_device
from goeswith.system.progress import track

MODEL = "google/siglip-base-patch16-224"
BATCH = 8
# What the model is asked about, by the vocabulary's kind of garment.
SUBJECTS = {
    "a t-shirt": "t-shirt", "a shirt": "shirt", "a blouse": "blouse", "a sweater": "sweater",
    "a long-sleeved top": "top", "a polo shirt": "polo", "a tank top": "tank top",
    "a sweatshirt": "sweatshirt", "trousers": "trousers", "jeans": "jeans", "shorts": "shorts",
    "a skirt": "skirt", "leggings": "leggings", "a dress": "dress", "a jumpsuit": "jumpsuit",
    "a jacket": "jacket", "a coat": "coat", "a blazer": "blazer", "a padded vest": "vest",
    "shoes": "shoes", "sneakers": "sneakers", "boots": "boots", "sandals": "sandals",
    "high heels": "heels", "a handbag": "bag", "a backpack": "backpack", "a hat": "hat",
    "a cap": "hat", "a scarf": "scarf", "a belt": "belt", "jewellery": "jewellery",
    "sunglasses": "sunglasses", "a watch": "watch", "furniture": "homeware",
    "an electronic device": "electronics", "a bottle": "beauty", "sports equipment": "equipment",
    "a book": "media", "food": "homeware", "an animal": "media", "a landscape": "media",
    "a gift card": "service",
}  # fmt: skip


def guess_kinds(digests: Sequence[str], photos: Photos, device: str | None) -> list[str]:
    found = photos.get([kind_key(digest) for digest in digests])
    unknown = [digest for digest in dict.fromkeys(digests) if kind_key(digest) not in found]
    for batch in track(chunks(unknown, BATCH), "Telling slots", -(-len(unknown) // BATCH)):
        images = [Image.open(io.BytesIO(jpeg or b"")) for jpeg in photos.thumbnails(batch)]
        kinds = _classifier(pick_device(device))(images)
        entries = {
            kind_key(digest): kind.encode() for digest, kind in zip(batch, kinds, strict=True)
        }
        cache_blobs().put(entries)
        found |= entries
    return [found[kind_key(digest)].decode() for digest in digests]


@cache
def _classifier(device: str) -> Callable[[Sequence[Image.Image]], list[str]]:
    import torch
    from tokenizers import Tokenizer
    from transformers import SiglipModel, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    folder = locate(MODEL, files=(*MODEL_FILES, "tokenizer.json"))
    model = SiglipModel.from_pretrained(folder).eval().to(device)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_padding(length=64, pad_id=1)  # as the model was trained
    kinds, prompts = list(SUBJECTS.values()), [f"a photo of {subject}" for subject in SUBJECTS]
    ids = torch.tensor([encoding.ids for encoding in tokenizer.encode_batch(prompts)])
    with torch.inference_mode(), fast_precision(device):
        texts = model.text_model(ids.to(device)).pooler_output.float()
    texts = torch.nn.functional.normalize(texts)

    def classify(images: Sequence[Image.Image]) -> list[str]:
        pixels = np.array([image.resize((224, 224), Image.Resampling.BICUBIC) for image in images])
        batch = torch.from_numpy(pixels).permute(0, 3, 1, 2).to(device) / 127.5 - 1
        with torch.inference_mode(), fast_precision(device):
            seen = model.vision_model(batch).pooler_output.float()
        return [kinds[best] for best in (seen @ texts.T).argmax(dim=1).tolist()]

    return classify
