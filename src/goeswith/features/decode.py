"""Turn a photo's bytes into the upright sRGB picture that a person sees."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from goeswith.errors import PhotoError

SIDE = 512  # photos are kept, shown and analysed at no more than this
MAX_PIXELS = 260_000_000
OTHER_FORMATS = ["WEBP", "AVIF", "GIF", "BMP", "TIFF"]
HEIC_BRANDS = {b"heic", b"heix", b"hevc", b"mif1", b"msf1"}
SRGB = ImageCms.createProfile("sRGB")
_RAISING_THE_LIMIT = threading.Lock()


def decode(data: bytes, max_pixels: int = MAX_PIXELS, side: int = SIDE) -> Image.Image:
    """The photo in RGB, on white where it was transparent, at most `side` pixels a side."""
    if not data:
        raise PhotoError("the file is empty")
    try:
        image = _open(data)
        # JPEG decodes at 1/2, 1/4 or 1/8 size for little; accept a result a bit below that.
        scale = 0.75 * side / max(image.size)
        image.draft(None, (max(1, int(image.width * scale)), max(1, int(image.height * scale))))
        if image.width * image.height > max_pixels:
            raise Image.DecompressionBombError
        ImageOps.exif_transpose(image, in_place=True)
        profile = image.info.get("icc_profile")
        return _srgb_on_white(_within(_eight_bit(image), side), profile)
    except Image.DecompressionBombError:
        cause = f"it has more than {max_pixels // 10**6} megapixels; scale it down"
        raise PhotoError(cause) from None
    except UnidentifiedImageError:
        raise PhotoError("it is not a JPEG, PNG, WebP, AVIF, HEIC, GIF, BMP or TIFF") from None
    except Exception as error:  # damaged files make Pillow's decoders raise nearly any type
        raise PhotoError(f"the file is damaged ({error})") from None


def upright_size(data: bytes) -> tuple[int, int]:
    """The full width and height of a photo that `decode` has read."""
    image = _open(data)
    turned = image.getexif().get(ExifTags.Base.Orientation) in {5, 6, 7, 8}
    turned &= image.format != "TIFF"  # whose reader gives the upright size already
    return (image.height, image.width) if turned else image.size


def to_jpeg(image: Image.Image) -> bytes:
    """The picture alone: no location, comment or other metadata comes along."""
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=88, comment=b"")
    return buffer.getvalue()


def pixels_of(thumbnail: bytes) -> NDArray[np.uint8]:
    bgr = cv2.imdecode(np.frombuffer(thumbnail, np.uint8), cv2.IMREAD_COLOR)  # quicker than Pillow
    if bgr is None:
        raise PhotoError("a stored thumbnail is damaged: train again from the catalogue")
    return np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), np.uint8)


@contextmanager
def _own_limit() -> Iterator[None]:
    """Pillow refuses the 200 MP that phones take, by a limit that the whole process shares."""
    with _RAISING_THE_LIMIT:
        usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = usual


def _open(data: bytes) -> Image.Image:
    for reader in (JpegImageFile, PngImageFile):
        with suppress(SyntaxError), _own_limit():  # the error is Pillow's for "another format"
            return reader(io.BytesIO(data))
    try:
        return Image.open(io.BytesIO(data), formats=OTHER_FORMATS)
    except (UnidentifiedImageError, RuntimeError):  # AVIF's reader takes some HEICs for its own
        if data[8:12] not in HEIC_BRANDS:
            raise
    from pi_heif import HeifImageFile

    return HeifImageFile(io.BytesIO(data))


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        return Image.fromarray((np.asarray(image) >> 8).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        return image.convert("RGBA")
    return image if image.mode in {"RGB", "L", "CMYK"} else image.convert("RGB")


def _within(image: Image.Image, side: int) -> Image.Image:
    """`Image.thumbnail` would leave a sliver with no pixels at all."""
    scale = min(1, side / max(image.size))
    width, height = (max(1, round(length * scale)) for length in image.size)
    return image.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=1.5)


def _srgb_on_white(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile and image.mode != "L":
        mode = "RGBA" if image.mode == "RGBA" else "RGB"
        with suppress(ImageCms.PyCMSError):  # viewers, too, ignore a profile they cannot read
            source = io.BytesIO(profile)
            image = ImageCms.profileToProfile(image, source, SRGB, outputMode=mode) or image
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return image if image.mode == "RGB" else image.convert("RGB")
