"""From a batch of photos to their thumbnails and features: the work that can run anywhere."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from goeswith.errors import PhotoError
from goeswith.features.colour import histogram_of
from goeswith.features.decode import decode, pixels_of, to_jpeg
from goeswith.features.encoders.registry import load_encoder
from goeswith.features.encoders.spec import EncoderSpec
from goeswith.features.fetch import CONNECTIONS, Downloader
from goeswith.features.parsing.captions import Description
from goeswith.features.parsing.cutout import Cutout
from goeswith.features.parsing.garments import ParsedPhoto, prepare
from goeswith.features.parsing.shipped import trunk_for
from goeswith.features.pixels import Pixels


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
    slot: str  # the job's, or else the photo's guess
    features: bytes
    descriptions: dict[str | None, Description]  # by the slot asked for
    conditions: dict[str, str]  # headers that ask its link whether it has changed


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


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
            opened[number] = job.digest or digest_of(data), job.thumbnail or to_jpeg(decode(data))
        except PhotoError as error:
            results[number] = error
    thumbnails = [thumbnail for _, thumbnail in opened.values()]
    seen = _see(thumbnails, [jobs[number].slot for number in opened], encoder, device)
    for (number, (digest, thumbnail)), own in zip(opened.items(), seen, strict=True):
        conditions = downloader.conditions.get(jobs[number].url, {})
        results[number] = Encoded(digest, thumbnail, *own, conditions)
    return [results[number] for number in range(len(jobs))]


def _see(
    thumbnails: list[bytes], asked: list[str | None], encoder: EncoderSpec, device: str
) -> Iterator[tuple[str, bytes, dict[str | None, Description]]]:
    """Each photo's slot, features and descriptions.

    They always come from the thumbnail, so that a store can redo them on its own.
    """
    photos = [ParsedPhoto(pixels_of(thumbnail), trunk_for(encoder)) for thumbnail in thumbnails]
    prepare(photos)
    slots = [slot or photo.guess[0] for photo, slot in zip(photos, asked, strict=True)]
    cutouts = list(map(ParsedPhoto.cutout, photos, slots))
    backdrops = [photo.backdrop.colour for photo in photos]
    features = list(map(_features, cutouts, backdrops, _vectors(cutouts, encoder, device)))
    descriptions = map(_descriptions, photos, cutouts, slots, asked)
    return zip(slots, features, descriptions, strict=True)


def _descriptions(
    photo: ParsedPhoto, cutout: Cutout, slot: str, asked: str | None
) -> dict[str | None, Description]:
    descriptions: dict[str | None, Description] = {slot: photo.describe(cutout, slot)}
    if asked is None:
        flat = cutout is photo.alone
        guessed = photo.describe(cutout, slot, guessed=True) if flat else descriptions[slot]
        descriptions[None] = replace(guessed, confidence=round(photo.guess[1], 3))
    return descriptions


def _vectors(cutouts: list[Cutout], encoder: EncoderSpec, device: str) -> list[Pixels]:
    if not cutouts or cutouts[0].trunk == encoder:  # describing them has done the work
        return [cutout.vector for cutout in cutouts]
    pictures, masks = [c.pixels for c in cutouts], [c.mask for c in cutouts]
    return list(load_encoder(encoder, device).encode(pictures, masks))


def _features(cutout: Cutout, backdrop: Pixels, vector: Pixels) -> bytes:
    histogram, lightness = histogram_of(cutout.lab), cutout.lab[:, 0]
    form = [np.log(np.divide(*cutout.mask.shape)), lightness.mean(), lightness.std()]
    return np.concatenate([backdrop, form, histogram, vector]).astype(np.float16).tobytes()
