"""Name a photo's slot with a large image-text model, for items whose text cannot tell."""

import io
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from PIL import Image

from goeswith.devices import fast_precision, pick_device
from goeswith.features.bank import chunks
from goeswith.features.hub import locate
from goeswith.features.photos import Photos, cache_bank, slot_key
from goeswith.progress import track

MODEL = "google/siglip-base-patch16-224"
BATCH = 8
SUBJECTS = {
    "top": ["a t-shirt", "a shirt", "a blouse", "a sweater", "a long-sleeved top", "a polo shirt",
            "a tank top", "a sweatshirt"],
    "bottom": ["trousers", "jeans", "shorts", "a skirt", "leggings"],
    "dress": ["a dress", "a jumpsuit"],
    "outerwear": ["a jacket", "a coat", "a blazer", "a padded vest"],
    "shoes": ["shoes", "sneakers", "boots", "sandals"],
    "bag": ["a handbag", "a backpack"],
    "accessory": ["a hat", "a cap", "a scarf", "a belt", "jewellery", "sunglasses", "a watch"],
    "other": ["furniture", "an electronic device", "a bottle", "sports equipment", "a book",
              "food", "an animal", "a landscape", "a gift card"],
}  # fmt: skip


def guess_slots(digests: Sequence[str], photos: Photos, device: str | None) -> list[str]:
    found = photos.get([slot_key(digest) for digest in digests])
    unknown = [digest for digest in dict.fromkeys(digests) if slot_key(digest) not in found]
    for batch in track(chunks(unknown, BATCH), "Telling slots", -(-len(unknown) // BATCH)):
        images = [Image.open(io.BytesIO(jpeg or b"")) for jpeg in photos.thumbnails(batch)]
        slots = _classifier(pick_device(device))(images)
        entries = {
            slot_key(digest): slot.encode() for digest, slot in zip(batch, slots, strict=True)
        }
        cache_bank().put(entries)
        found |= entries
    return [found[slot_key(digest)].decode() for digest in digests]


@cache
def _classifier(device: str) -> Callable[[Sequence[Image.Image]], list[str]]:
    import torch
    from tokenizers import Tokenizer
    from transformers import SiglipModel, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    folder = locate(MODEL)
    model = SiglipModel.from_pretrained(folder).eval().to(device)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_padding(length=64, pad_id=1)  # as the model was trained
    slots = [slot for slot, subjects in SUBJECTS.items() for _ in subjects]
    prompts = [f"a photo of {subject}" for subjects in SUBJECTS.values() for subject in subjects]
    ids = torch.tensor([encoding.ids for encoding in tokenizer.encode_batch(prompts)])
    with torch.inference_mode(), fast_precision(device):
        texts = model.text_model(ids.to(device)).pooler_output.float()
    texts = torch.nn.functional.normalize(texts)

    def classify(images: Sequence[Image.Image]) -> list[str]:
        pixels = np.array([image.resize((224, 224), Image.Resampling.BICUBIC) for image in images])
        batch = torch.from_numpy(pixels).permute(0, 3, 1, 2).to(device) / 127.5 - 1
        with torch.inference_mode(), fast_precision(device):
            seen = model.vision_model(batch).pooler_output.float()
        return [slots[best] for best in (seen @ texts.T).argmax(dim=1).tolist()]

    return classify
