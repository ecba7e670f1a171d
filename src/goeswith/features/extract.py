"""From a batch of photos to their thumbnails and features: the work that can run anywhere."""

import hashlib
import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from goeswith.errors import PhotoError
from goeswith.features.colour import describe_colours
from goeswith.features.decode import decode, to_jpeg
from goeswith.features.encoders.registry import load_encoder
from goeswith.features.encoders.spec import EncoderSpec
from goeswith.features.fetch import CONNECTIONS, Downloader
from goeswith.features.garment import Garment, isolate, resize

SWATCH_SIDE = 24


@dataclass(frozen=True)
class Job:
    """A photo to encode, from the first of these that is known."""

    slot: str | None
    thumbnail: bytes | None = None
    data: bytes | None = None
    url: str = ""
    digest: str = ""


@dataclass(frozen=True)
class Encoded:
    digest: str
    thumbnail: bytes
    features: bytes


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def pixels_of(thumbnail: bytes) -> NDArray[np.uint8]:
    return np.asarray(Image.open(io.BytesIO(thumbnail)))


def extract(
    jobs: Sequence[Job], encoder: EncoderSpec, device: str, downloader: Downloader
) -> list[Encoded | PhotoError]:
    """Each job's result, or what is wrong with its photo."""
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        downloads = {job.url: pool.submit(downloader.get, job.url) for job in jobs if job.url}
    results: dict[int, Encoded | PhotoError] = {}
    opened = {}
    for number, job in enumerate(jobs):
        try:
            data = downloads[job.url].result() if job.url else job.data or b""
            thumbnail = job.thumbnail or to_jpeg(decode(data))
        except PhotoError as error:
            results[number] = error
            continue
        # Features always come from the thumbnail, so that a store can redo them on its own.
        garment = isolate(pixels_of(thumbnail), job.slot)
        opened[number] = job.digest or digest_of(data), thumbnail, garment
    if opened:
        garments = [garment for *_, garment in opened.values()]
        vectors = load_encoder(encoder, device).encode(
            [g.pixels for g in garments], [g.mask for g in garments]
        )
        for (number, (digest, thumbnail, garment)), own in zip(
            opened.items(), vectors, strict=True
        ):
            results[number] = Encoded(digest, thumbnail, _features(garment, own).tobytes())
    return [results[number] for number in range(len(jobs))]


def _features(garment: Garment, vector: NDArray[np.float32]) -> NDArray[np.float16]:
    cover = resize(garment.mask, SWATCH_SIDE, SWATCH_SIDE)
    swatch = resize(garment.pixels, SWATCH_SIDE, SWATCH_SIDE)[cover >= int(cover.max()) - 5]
    lab = cv2.cvtColor(swatch[None].astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[0]
    histogram, name = describe_colours(lab)
    form = [np.log(np.divide(*garment.mask.shape)), lab[:, 0].mean(), lab[:, 0].std()]
    return np.r_[name, garment.backdrop, form, histogram, vector].astype(np.float16)
